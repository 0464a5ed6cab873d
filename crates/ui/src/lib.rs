//! The vocabulary that every other crate shares. It knows no platform and does no I/O.
//!
//! A [`Driver`] shows an app as [`Snapshot`]s and performs [`Action`]s on [`Handle`]s, which are good
//! for one snapshot only. Whatever outlives a snapshot names its controls by [`Locator`]: a [`Path`] is
//! a list of such steps, and a [`Finding`] is a failure with its path. A [`Test`] is a path with
//! [`Expectation`]s.

mod action;
mod coverage;
mod digest;
mod driver;
mod expectation;
mod film;
mod finding;
mod locator;
mod outcome;
mod record;
mod selector;
mod signal;
mod snapshot;
mod suite;
pub mod text;
mod widget;
mod wildcard;

pub use action::{Action, Gesture, Path, Step, SystemEvent, ValueClass, WAYS_OUT};
pub use coverage::Coverage;
pub use digest::Digest;
pub use driver::{Cancel, Cookie, Driver, DriverError, Followed, Performed};
pub use expectation::{Expectation, Flag, heading, in_place_of};
pub use film::{Film, Outline, Still};
pub use finding::{Failure, FailureKind, Finding, Note, Reset};
pub use locator::{Locator, Pattern, Place, row_texts};
pub use outcome::{Fault, Mismatch, Outcome};
pub use record::{Cause, Purpose, Record, Stop};
pub use selector::{Element, Selector, Sought, Transcribed, Way};
pub use signal::{Frame, Resource, Signal};
pub use snapshot::{Handle, Snapshot, WindowKind};
pub use suite::{KnownFailure, Suite, Test, TestStep};
pub use widget::{Abilities, Field, Role, Widget};
pub use wildcard::Wildcard;

/// For `skip_serializing_if`: what is stored leaves its defaults out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
