//! Failures, and what is known about reproducing them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::text::one_line;
use crate::{Path, StackFrame, is_default};

/// The name of a kind of failure, such as `exception`.
// Each oracle names its own kind. The constants are only those that code outside their oracle asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FailureKind(pub &'static str);

impl FailureKind {
    pub const CRASH: Self = Self("crash");
    pub const HANG: Self = Self("hang");
    pub const EXCEPTION: Self = Self("exception");
    pub const HTTP: Self = Self("http");
    pub const DEAD_END: Self = Self("dead-end");
    pub const PROPERTY: Self = Self("property");
    pub const CONSOLE_ERROR: Self = Self("console-error");
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl<'de> Deserialize<'de> for FailureKind {
    /// Each name that is read is kept once, for the life of the program.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let name = String::deserialize(deserializer)?;
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
            return Err(de::Error::invalid_value(de::Unexpected::Str(&name), &"a kind of failure"));
        }
        let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        Ok(Self(kept))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// Equal for equal failures, in any run and on any server.
    pub id: String,
    pub kind: FailureKind,
    pub message: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Vec<StackFrame>,
    /// The step that set it off, without its data. It is empty if that was opening the app, and absent if not known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: Option<String>,
}

impl Failure {
    /// The name of its test.
    pub fn title(&self) -> String {
        format!("{} {}: {}", self.id, self.kind, one_line(&self.message, 100))
    }
}

/// How much is restored before an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResetKind {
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
    pub reset: ResetKind,
    /// Whether the steps may fail only with what exploring left on the server.
    #[serde(default)]
    pub needs_data: bool,
    /// Whether the baseline has it too.
    #[serde(default)]
    pub known: bool,
    /// Where the last replay ended, if none has shown the failure and that one could not take every step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub diverged: Option<Divergence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    /// The number of the step that could not be taken, from 1.
    pub step: usize,
    pub reason: String,
}

impl Finding {
    /// How reliable the steps are, in words.
    pub fn reliability(&self) -> String {
        let times = format!("reproduced {} of {} times", self.reproduced, self.attempts);
        if let Some(Divergence { step, reason }) = &self.diverged {
            return format!(
                "not reproduced, since its replay stopped at step {step}: {}",
                one_line(reason, 200)
            );
        }
        match self.reset {
            _ if self.attempts == 0 => "not replayed".to_owned(),
            _ if self.needs_data => {
                times + ", on a server that exploring had changed (use --reset to get steps for a fresh one)"
            }
            ResetKind::Client => times + " from a fresh start",
            ResetKind::Server => times + " from a fresh start and a restored server",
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
    /// No screen fitted what the user asked for with `--focus`.
    pub const FOCUS: &str = "focus";
    /// Whether the request that the user has named was sent.
    pub const REQUEST: &str = "request";
    /// The kind of the one that says why a run could not go on.
    pub const ERROR: &str = "error";

    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), message: message.into() }
    }
}
