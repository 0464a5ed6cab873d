//! What a trace is made of. A record holds what happened and never a conclusion, such as a state id.

use serde::{Deserialize, Serialize};

use crate::{Action, Reset, Signal, ValueClass, is_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Explore,
    Probe,
    SignIn,
    Confirm,
    Shrink,
}

/// What led to an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Reset(Reset),
    /// The action's handles point into the worker's previous snapshot.
    Act {
        action: Action,
        #[serde(default, skip_serializing_if = "is_default")]
        class: ValueClass,
    },
    Wait,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub worker: u16,
    /// Counts the worker's resets.
    pub episode: u32,
    /// Milliseconds since the run began.
    pub ms: u64,
    pub purpose: Purpose,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "is_default")]
    pub signals: Vec<Signal>,
    /// The name of a screenshot in the run folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shot: Option<String>,
}

/// Why exploring ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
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

impl Stop {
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
