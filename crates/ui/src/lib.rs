//! The vocabulary that every other crate shares. It knows no platform and does no I/O.
//!
//! A [`Driver`] shows an app as [`Snapshot`]s and performs [`Action`]s on [`Handle`]s, which are good
//! for one snapshot only. Whatever outlives a snapshot names its controls by [`Locator`]: a [`Path`] is
//! a list of such steps, and a [`Finding`] is a failure with its path. A [`Test`] is a path with
//! [`Expectation`]s.

mod accessibility;
mod action;
mod coverage;
mod digest;
mod driver;
mod expectation;
mod film;
mod finding;
mod locator;
mod outcome;
mod pattern;
mod selector;
mod signal;
mod snapshot;
mod suite;
pub mod text;
mod trace_entry;
mod widget;
mod wildcard;

pub use accessibility::{Impact, ScreenAudit, Violation};
pub use action::{Action, Gesture, Path, Step, SystemEvent, ValueClass, WAYS_OUT};
pub use coverage::CodeCoverage;
pub use digest::Digest;
pub use driver::{ActionResult, Cancel, Cookie, Driver, DriverError, PersonActivity};
pub use expectation::{Expectation, WidgetFlag, heading, in_order, in_place_of, number_in};
pub use film::{Filmstrip, FilmstripFrame, WidgetOutline};
pub use finding::{Divergence, Failure, FailureKind, Finding, Note, ResetKind};
pub use locator::{Locator, NthMatch, row_texts};
pub use outcome::{FailedStep, FailedTests, Mismatch, TestOutcome};
pub use pattern::Pattern;
pub use selector::{ElementInfo, Selector, SelectorKind, SelectorQuery, TranscribedStep};
pub use signal::{ResourceKind, Signal, StackFrame};
pub use snapshot::{Handle, Snapshot, WindowKind};
pub use suite::{KnownFailure, Suite, Test, TestStep};
pub use trace_entry::{ObservationCause, RunStopReason, StepPurpose, TraceEntry};
pub use widget::{Abilities, Field, Role, Widget};
pub use wildcard::Wildcard;

/// For `skip_serializing_if`: what is stored leaves its defaults out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
