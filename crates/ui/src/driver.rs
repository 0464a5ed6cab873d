//! The one interface to an app.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use crate::{
    Action, CodeCoverage, Handle, Selector, SelectorQuery, Signal, Snapshot, Violation, WidgetOutline,
};

/// Uses one instance of an app. Every call has a deadline, and ends early once its [`Cancel`] is set.
pub trait Driver {
    /// Forgets what the client has stored, and opens the start.
    fn reset(&mut self) -> Result<(), DriverError>;

    /// Brings back the session that was last saved. Returns whether there was one.
    fn restore_session(&mut self) -> Result<bool, DriverError> {
        Ok(false)
    }

    /// Has the driver keep what now signs the client in, for [`Driver::restore_session`]. By default, nothing is kept.
    fn save_session(&mut self) -> Result<(), DriverError> {
        Ok(())
    }

    /// Those that the client now holds, so that their values can be kept out of all that is written.
    fn cookies(&mut self) -> Vec<Cookie> {
        Vec::new()
    }

    /// Waits for the work that the last action caused, and returns what is then shown.
    fn observe(&mut self) -> Result<Snapshot, DriverError>;

    /// Acts on handles from the last snapshot.
    fn perform(&mut self, action: &Action) -> Result<ActionResult, DriverError>;

    /// Waits for work that [`Driver::observe`] did not think worth it. Returns whether there was any.
    fn wait(&mut self) -> Result<bool, DriverError>;

    /// Whether [`Driver::observe`] may move the app's clock on, where it would only wait for a timer.
    fn hurry(&mut self, _hurries: bool) {}

    /// The signals since the last call.
    fn signals(&mut self) -> Vec<Signal>;

    /// Makes the driver fit for a reset after a hang, a crash or a loss.
    fn recover(&mut self) -> Result<(), DriverError>;

    /// A JPEG of the top window, if one can be taken.
    fn screenshot(&mut self) -> Result<Option<Vec<u8>>, DriverError>;

    /// All the text that a screenshot could show, uncut, if the driver can read more than its snapshots hold.
    fn visible_text(&mut self) -> Result<String, DriverError> {
        Ok(String::new())
    }

    /// Brings a widget of the last snapshot into sight, and says where a screenshot would show it.
    fn outline(&mut self, _handle: Handle) -> Result<Option<WidgetOutline>, DriverError> {
        Ok(None)
    }

    /// The rules of accessibility that the top window breaks. There is nothing if the driver cannot tell.
    fn audit(&mut self) -> Result<Option<Vec<Violation>>, DriverError> {
        Ok(None)
    }

    /// Moves the focus through the top window by the keyboard, and says where it is trapped. The app sees those keys.
    fn focus_traps(&mut self) -> Result<Vec<Violation>, DriverError> {
        Ok(Vec::new())
    }

    /// Texts of the app's own that may name its pages, such as its code and its sitemap. Each is given once.
    fn sources(&mut self) -> Result<Vec<String>, DriverError> {
        Ok(Vec::new())
    }

    /// How a web test tool would find a widget of the last snapshot, if the app is a web app.
    fn selector(&mut self, _handle: Handle, _query: &SelectorQuery) -> Result<Option<Selector>, DriverError> {
        Ok(None)
    }

    /// How many elements such a tool would find now.
    fn count(&mut self, _selector: &Selector, _query: &SelectorQuery) -> Result<Option<usize>, DriverError> {
        Ok(None)
    }

    /// Leaves the app to a person, or takes it back. Returns whether the driver can tell what they do.
    fn hand_over(&mut self, _to_person: bool) -> Result<bool, DriverError> {
        Ok(false)
    }

    /// Waits a moment for what the person does next.
    fn watch_person(&mut self) -> Result<PersonActivity, DriverError> {
        Ok(PersonActivity::Left)
    }

    /// How the app's API has stopped serving, if it has.
    fn api_outage(&mut self) -> Option<String> {
        None
    }

    /// The code that has run so far, if the driver was told to watch it.
    fn coverage(&mut self) -> Option<CodeCoverage> {
        None
    }
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    #[serde(default)]
    pub http_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionResult {
    Done,
    /// The target had gone, or was covered or disabled by then. Nothing was pressed.
    Refused,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PersonActivity {
    Nothing,
    /// They are in the middle of a gesture, such as typing.
    Busy,
    /// The screen may differ from the last snapshot. If they did something there, the next one is from just before.
    Changed,
    /// On handles from the last snapshot.
    Did(Action),
    /// They closed the app.
    Left,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DriverError {
    #[error("the app stopped responding")]
    Hung,
    #[error("the app crashed")]
    Crashed,
    #[error("interrupted")]
    Cancelled,
    #[error("cannot reach {url}: {reason}")]
    Unreachable { url: String, reason: String },
    /// The browser, the node or the device has gone, through no fault of the app. Another may take its place.
    #[error("{0}")]
    Lost(String),
    /// The browser or desktop failed, and not the app.
    #[error("{0}")]
    Environment(String),
}

/// A flag by which any thread can end a run, and a deadline that ends every wait of its drivers.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_interrupted: Arc<AtomicBool>,
    is_aborted: Arc<AtomicBool>,
    deadline: Arc<Mutex<Option<Instant>>>,
}

impl Cancel {
    /// Ends the work. A run then still takes some seconds to confirm what it has found.
    pub fn set(&self) {
        self.is_interrupted.store(true, Ordering::Relaxed);
    }

    /// Ends the work at once, and for good. A run is kept, with its findings as they are.
    pub fn abort(&self) {
        self.is_aborted.store(true, Ordering::Relaxed);
    }

    pub fn clear(&self) {
        self.is_interrupted.store(false, Ordering::Relaxed);
    }

    pub fn set_deadline(&self, deadline: Option<Instant>) {
        *self.deadline.lock().unwrap_or_else(PoisonError::into_inner) = deadline;
    }

    /// Whether a wait is to end, for either reason.
    pub fn is_set(&self) -> bool {
        self.is_interrupted() || self.is_overdue()
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed) || self.is_aborted()
    }

    pub fn is_aborted(&self) -> bool {
        self.is_aborted.load(Ordering::Relaxed)
    }

    pub fn is_overdue(&self) -> bool {
        let deadline = *self.deadline.lock().unwrap_or_else(PoisonError::into_inner);
        deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}
