//! Failures, and what is known about reproducing them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Frame, Path, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailureKind {
    Crash,
    Hang,
    Exception,
    Http,
    DeadEnd,
    Property,
    ConsoleError,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crash => "crash",
            Self::Hang => "hang",
            Self::Exception => "exception",
            Self::Http => "http",
            Self::DeadEnd => "dead-end",
            Self::Property => "property",
            Self::ConsoleError => "console-error",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Equal for equal failures, in any run and on any server.
    pub id: String,
    pub kind: FailureKind,
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Vec<Frame>,
}

impl Failure {
    /// The name of its test.
    pub fn title(&self) -> String {
        format!("{} {}: {}", self.id, self.kind, crate::text::one_line(&self.message, 100))
    }
}

/// How much is restored before an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reset {
    /// Cookies, storage and history. The server keeps what was done to it.
    Client,
    /// The server's data too, by the user's command.
    Server,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    #[serde(flatten)]
    pub failure: Failure,
    pub steps: Path,
    /// How many of the `attempts` to replay `steps` failed in this way.
    pub reproduced: u32,
    pub attempts: u32,
    pub reset: Reset,
    /// Whether the steps may fail only with what exploring left on the server.
    #[serde(default)]
    pub needs_data: bool,
    /// Whether the baseline has it too.
    #[serde(default)]
    pub known: bool,
}

impl Finding {
    /// How reliable the steps are, in words.
    pub fn reliability(&self) -> String {
        let from = match self.reset {
            Reset::Client => "a fresh start",
            Reset::Server => "a fresh start and a restored server",
        };
        match self.attempts {
            0 => "not replayed".to_owned(),
            attempts if self.needs_data => format!(
                "reproduced {} of {attempts} times, on a server that exploring had changed (use --reset to get steps for a fresh one)",
                self.reproduced
            ),
            attempts => format!("reproduced {} of {attempts} times from {from}", self.reproduced),
        }
    }
}

/// Something worth knowing that is no failure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Note {
    pub kind: String,
    pub message: String,
}

impl Note {
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), message: message.into() }
    }
}
