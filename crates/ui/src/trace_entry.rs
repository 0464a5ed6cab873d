//! What a trace is made of. An entry holds what happened and never a conclusion, such as a state id.

use serde::{Deserialize, Serialize};

use crate::{Action, ResetKind, Signal, ValueClass, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StepPurpose {
    Explore,
    Probe,
    SignIn,
    Confirm,
    Shrink,
}

/// What led to an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ObservationCause {
    Reset(ResetKind),
    /// The action's handles point into the worker's previous snapshot.
    Act {
        action: Action,
        #[serde(default, skip_serializing_if = "is_default")]
        class: ValueClass,
    },
    Wait,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceEntry {
    pub worker: u16,
    /// Counts the worker's resets.
    pub episode: u32,
    /// Milliseconds since the run began.
    pub ms: u64,
    pub purpose: StepPurpose,
    pub cause: ObservationCause,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signals: Vec<Signal>,
    /// The name of a screenshot in the run folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shot: Option<String>,
}

/// Why exploring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunStopReason {
    Time,
    Steps,
    Exhausted,
    FailFast,
    Interrupted,
    /// The person who used the app closed it.
    Closed,
    /// The browser, the server, the disk or signing in failed.
    Error,
}

impl RunStopReason {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Time => "the time was up",
            Self::Steps => "the steps were used up",
            Self::Exhausted => "nothing was left to try",
            Self::FailFast => "a failure was found",
            Self::Interrupted => "it was interrupted",
            Self::Closed => "the window was closed",
            Self::Error => "it could not go on",
        }
    }
}
