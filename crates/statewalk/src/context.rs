//! What every operation gets from its caller: where the settings are, how to cancel it, and whom to tell of progress.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use statewalk_ui::{Cancel, DriverError};

use crate::settings::SettingsFile;
use crate::{Progress, Result};

/// The default context reads no settings file and tells nobody anything.
#[derive(Clone)]
pub struct Context {
    /// The `statewalk.toml` to read. Only the operations that need it open it.
    pub settings_file: Option<PathBuf>,
    /// The encoding of logs and models that have no byte order mark.
    pub encoding: &'static Encoding,
    /// Any thread may set this to end the operation early. Learning from traces and checking a file end at their next
    /// stage, such as the next log or formula, and then give an error and write nothing.
    pub cancel: Cancel,
    pub frontend: Arc<dyn Frontend>,
}

/// The callbacks of the program that calls an operation, such as the command line or a server.
pub trait Frontend: Send + Sync {
    fn progress(&self, _progress: Progress) {}

    /// Receives one line for the user that is not part of the result, such as a warning.
    fn notify(&self, _message: &str) {}

    /// Whether a person is there to confirm that an app's data may be lost.
    fn is_interactive(&self) -> bool {
        false
    }

    /// Returns the user's reply, if there is one.
    fn ask(&self, _question: &str) -> Option<String> {
        None
    }

    /// Called before work that has processes to end or results to keep. From here on, it is better to set the
    /// cancel flag than to end the process.
    fn prefer_cancel(&self, _cancel: &Cancel) {}
}

struct SilentFrontend;

impl Frontend for SilentFrontend {}

impl Default for Context {
    fn default() -> Self {
        let frontend = Arc::new(SilentFrontend);
        Self { settings_file: None, encoding: UTF_8, cancel: Cancel::default(), frontend }
    }
}

impl Context {
    pub(crate) fn read_settings(&self) -> Result<SettingsFile> {
        self.settings_file.as_deref().map_or_else(|| Ok(SettingsFile::default()), SettingsFile::read)
    }

    /// The cancel flag, for work that should not be killed.
    pub(crate) fn graceful_cancel(&self) -> &Cancel {
        self.frontend.prefer_cancel(&self.cancel);
        &self.cancel
    }

    /// Asks a question of yes or no. Anything but a yes is a no.
    pub(crate) fn confirm(&self, question: &str) -> bool {
        let reply = self.frontend.ask(&format!("{question} [y/N]")).unwrap_or_default();
        matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")
    }

    pub(crate) fn stop_if_cancelled(&self) -> Result<()> {
        if self.cancel.is_interrupted() { Err(DriverError::Cancelled.into()) } else { Ok(()) }
    }

    pub(crate) fn progress(&self, progress: Progress) {
        self.frontend.progress(progress);
    }

    pub(crate) fn suite_progress(&self) -> impl FnMut(statewalk_suites::SuiteProgress) {
        |progress| self.progress(Progress::Suite(progress))
    }

    pub(crate) fn inquiry_progress(&self) -> impl FnMut(statewalk_inquiry::InquiryProgress) {
        |progress| self.progress(Progress::Inquiry(progress))
    }

    pub(crate) fn notify(&self, message: impl Display) {
        self.frontend.notify(&message.to_string());
    }

    pub(crate) fn warn(&self, warning: impl Display) {
        self.notify(format!("warning: {warning}"));
    }
}
