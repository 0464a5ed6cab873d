//! What the drivers of browsers share: everything that can be done through the page script.
//!
//! A protocol implements [`BrowserPages`] and [`BrowserInput`]. [`PageObserver`] then takes snapshots through it, and
//! [`gestures`] performs actions.

mod dialog;
pub(crate) mod gestures;
pub(crate) mod network;
mod observer;
pub(crate) mod protocol;
pub(crate) mod sample_files;
pub(crate) mod selectors;
mod settings;
pub(crate) mod socket;
mod sources;

pub(crate) use dialog::NativeDialog;
pub use network::TRACKING;
pub(crate) use observer::PageObserver;
pub(crate) use protocol::{BrowserInput, BrowserPages};
pub(crate) use settings::{CALL_LIMIT, CODE_LIMIT, HAS_MOUSE, MOST_WINDOWS, NARROW_WIDTH, POSITION};
pub use settings::{Cookie, Settings, StorageState, VIEWPORT, is_loopback};
pub(crate) use sources::{SourceReader, fetch_map, visible_text};
