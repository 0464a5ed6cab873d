//! Failures, and what is known about reproducing them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{mask, status_in};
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
    /// The step that set it off, without its data. It is empty if that was opening the app, and absent if not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: Option<String>,
}

impl Failure {
    /// What "the same failure" means to findings, baselines, replays and suites.
    ///
    /// The id of what is thrown rests on a function and a file, which a new build may rename. Such a failure is still
    /// the same if the same step brings the same message.
    pub fn is_same(&self, other: &Self) -> bool {
        let may_move =
            matches!(self.kind, FailureKind::Exception | FailureKind::ConsoleError | FailureKind::Crash);
        let has_same_trigger = match (&self.trigger, &other.trigger) {
            (Some(one), Some(other)) => one == other,
            _ => true,
        };
        self.id == other.id
            || (may_move
                && self.kind == other.kind
                && has_same_trigger
                && mask(&self.message) == mask(&other.message)
                && status_in(&self.message) == status_in(&other.message))
    }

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
    /// The kind of those that name a host to which a write was not sent.
    pub const BLOCKED_WRITE: &str = "blocked-write";
    /// The kind of the one that says why a run could not go on.
    pub const ERROR: &str = "error";

    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), message: message.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(id: &str, kind: FailureKind, message: &str, trigger: &str) -> Failure {
        Failure {
            id: id.into(),
            kind,
            message: message.into(),
            stack: Vec::new(),
            trigger: Some(trigger.into()),
        }
    }

    #[test]
    fn an_exception_that_has_moved_is_the_same_only_at_the_same_step() {
        let thrown = |id, message, trigger| failure(id, FailureKind::Exception, message, trigger);
        let known = thrown("a", "no item 7", "Save");
        assert!(known.is_same(&thrown("a", "no item 7", "Print")));
        assert!(known.is_same(&thrown("b", "no item 12", "Save")));
        assert!(!known.is_same(&thrown("b", "no item 7", "Print")));
    }

    #[test]
    fn another_status_is_another_failure() {
        let answer = |id, message| failure(id, FailureKind::Http, message, "Terms");
        assert!(!answer("a", "GET /terms answered 404").is_same(&answer("b", "GET /terms answered 500")));
    }
}
