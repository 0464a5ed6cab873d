//! What the drivers of browsers share: all that can be said in terms of the page script.
//!
//! A protocol implements [`Tabs`] and [`Controls`]. [`Eyes`] then observes through it, and [`hand`] performs gestures.

mod api_health;
mod dialog;
mod eyes;
pub(crate) mod hand;
mod reading;
pub(crate) mod samples;
pub(crate) mod selectors;
mod settings;
pub(crate) mod socket;
pub(crate) mod source_maps;
mod third_parties;
mod traffic;
pub(crate) mod writes;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use statewalk_ui::{Signal, WindowKind};

pub(crate) use dialog::Dialog;
pub(crate) use eyes::{Eyes, Source};
pub(crate) use hand::Controls;
pub(crate) use reading::{Reading, visible_text};
pub use settings::{Cookie, Settings, StorageState, is_loopback};
pub use third_parties::TRACKING;
pub(crate) use traffic::{BLANK_PAGE, BLANK_PATH, Request, Traffic, dead_end_port, origin_of};

use crate::Result;

/// The width and height of a page, in pixels.
pub const VIEWPORT: (u32, u32) = (1280, 720);
pub(crate) const NARROW: u32 = 390;
/// The longest that any one call may take while the page still answers.
pub(crate) const CALL_LIMIT: Duration = Duration::from_secs(30);
/// How long code and style that an action loads may hold up its step.
pub(crate) const CODE_LIMIT: Duration = Duration::from_secs(5);
/// Windows beyond this many are closed as they open.
pub(crate) const MOST_WINDOWS: usize = 6;

/// A browser's windows and frames. Each frame has an id, and a window goes by that of its main frame.
pub(crate) trait Tabs {
    fn settings(&self) -> &Settings;

    fn signals(&mut self) -> &mut Vec<Signal>;

    fn top(&self) -> Option<String>;

    fn kind_of_top(&self) -> WindowKind;

    fn dialog(&self) -> Option<&Dialog>;

    /// Calls a function of the page script, and returns the JSON of its answer. There is none if the frame has gone, or
    /// a dialog has opened.
    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>>;

    /// Whether the app's makers answer for the frame's document.
    fn is_own(&mut self, frame: &str, parent: &str) -> Result<bool>;

    /// Whether this is the first time that it is asked of the frame's document.
    fn is_new(&mut self, frame: &str) -> bool;

    /// Until the windows, documents and code that are on their way have come, or a dialog has opened.
    fn await_loading(&mut self) -> Result<()>;

    /// Tells each page script the ids of its frames, unless the script makes them up.
    fn name_frames(&mut self) -> Result<()> {
        Ok(())
    }

    /// Rises whenever a window, a document or code comes or goes.
    fn changes(&self) -> u64;

    /// Whether a look that began at this count of changes is still true.
    fn is_at_rest(&mut self, changes: u64, saw_page: bool) -> Result<bool>;

    /// Whether Back leads to a page of the app.
    fn can_go_back(&mut self) -> Result<bool>;

    /// One of the app's own files.
    fn download(&mut self, url: &str) -> source_maps::Download;

    fn ask<T: DeserializeOwned>(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<T>> {
        let Some(answer) = self.call_page(frame, name, arguments)? else { return Ok(None) };
        Ok(serde_json::from_str(&answer).unwrap_or_else(|error| {
            tracing::warn!(%error, name, "the page script's answer is malformed");
            None
        }))
    }
}
