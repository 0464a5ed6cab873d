//! The one error type. It says whether the input or the environment is at fault.

use serde::Serialize;
use statewalk_engine::EngineError;
use statewalk_store::StoreError;
use statewalk_ui::DriverError;

use crate::files::source::ErrorExcerpt;
use crate::settings::secrets::hidden_in_addresses;

/// Formats an [`Error::usage`].
macro_rules! usage {
    ($($message:tt)+) => { $crate::Error::usage(format!($($message)+)) };
}

/// Formats an [`Error::environment`].
macro_rules! environment {
    ($($message:tt)+) => { $crate::Error::environment(format!($($message)+)) };
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Its message names the cause and, where there is one, the cure.
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    #[serde(rename = "error")]
    message: String,
    #[serde(skip)]
    is_usage: bool,
    #[serde(flatten)]
    excerpt: Option<Box<ErrorExcerpt>>,
}

impl Error {
    /// An error in what the user gave.
    pub fn usage(message: impl Into<String>) -> Self {
        Self { message: hidden_in_addresses(&message.into()), is_usage: true, excerpt: None }
    }

    pub(crate) fn with_excerpt(self, excerpt: ErrorExcerpt) -> Self {
        Self { excerpt: Some(Box::new(excerpt)), ..self }
    }

    /// An error of the browser, the server or the disk.
    pub fn environment(message: impl Into<String>) -> Self {
        Self { is_usage: false, ..Self::usage(message) }
    }

    /// Whether the input was at fault, rather than the browser, the server or the disk.
    pub fn is_usage(&self) -> bool {
        self.is_usage
    }

    /// The message above the line of input that caused it, with a mark under the place.
    pub fn with_source_line(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|excerpt| excerpt.rendered.as_str())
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

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Self {
        Self { is_usage: matches!(error, EngineError::SignIn(_)), ..Self::usage(error.to_string()) }
    }
}
