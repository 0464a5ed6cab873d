//! What can go wrong, sorted by who can mend it.

use statewalk_explore::ExploreError;
use statewalk_store::StoreError;
use statewalk_ui::DriverError;

use crate::credentials::hidden_in_addresses;
use crate::source::Excerpt;

/// Its message names the cause and, where there is one, the cure.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    is_usage: bool,
    pub(crate) excerpt: Option<Box<Excerpt>>,
}

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self { message: hidden_in_addresses(&message.into()), is_usage: true, excerpt: None }
    }

    pub(crate) fn with(self, excerpt: Excerpt) -> Self {
        Self { excerpt: Some(Box::new(excerpt)), ..self }
    }

    pub(crate) fn environment(message: impl Into<String>) -> Self {
        Self { is_usage: false, ..Self::usage(message) }
    }

    /// Whether the input was at fault, rather than the browser, the server or the disk.
    pub fn is_usage(&self) -> bool {
        self.is_usage
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self { is_usage: !matches!(error, StoreError::Io { .. }), ..Self::usage(error.to_string()) }
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        Self::environment(error.to_string())
    }
}

impl From<ExploreError> for Error {
    fn from(error: ExploreError) -> Self {
        Self { is_usage: matches!(error, ExploreError::SignIn(_)), ..Self::usage(error.to_string()) }
    }
}
