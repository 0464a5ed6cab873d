//! What can go wrong, sorted by who can mend it.

use statewalk_explore::ExploreError;
use statewalk_store::StoreError;
use statewalk_ui::DriverError;

/// Its message names the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    is_usage: bool,
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_usage: true }
    }

    pub(crate) fn environment(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_usage: false }
    }

    /// Whether the input was at fault, rather than the browser, the server or the disk.
    pub fn is_usage(&self) -> bool {
        self.is_usage
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self { message: error.to_string(), is_usage: !matches!(error, StoreError::Io { .. }) }
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::environment(error.to_string())
    }
}

impl From<ExploreError> for Error {
    fn from(error: ExploreError) -> Self {
        Self { message: error.to_string(), is_usage: matches!(error, ExploreError::SignIn(_)) }
    }
}
