//! Verifies a model with an SMT solver. Whatever path the solver finds counts only once the simulator has taken it.

mod answers;
mod claims;
mod encoding;
mod firings;
mod proving;
mod script;
mod sequences;
mod session;
mod terms;

pub use claims::VerificationProblem;
pub use proving::prove;
pub use sequences::by_sequences;

use crate::fill::WidgetEvent;

/// A solver that reads SMT-LIB 2, and keeps what it was told.
pub trait Solver {
    /// The options of its own that it needs for a logic.
    fn options(&self, _logic: &str) -> &str {
        ""
    }

    /// Returns all that it says to these commands.
    fn ask(&mut self, commands: &str) -> Result<String, SolverError>;
}

#[derive(Debug, PartialEq, Eq)]
pub enum SolverError {
    /// The time is up, or the user has had enough.
    Timeout,
    /// It crashed, or said what it should not.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PropertyVerdict {
    Proved,
    Violated,
    /// By this many events or fewer.
    NoViolationUpTo(usize),
    Unknown,
}

impl std::fmt::Display for PropertyVerdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Proved => f.write_str("proved"),
            Self::Violated => f.write_str("violated"),
            Self::NoViolationUpTo(depth) => write!(f, "no violation up to depth {depth}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct PropertyResult {
    pub property: String,
    pub is_goal: bool,
    pub verdict: PropertyVerdict,
    /// How the verdict came about.
    pub reason: String,
    /// The events that break an invariant, or reach a goal.
    pub path: Option<Vec<WidgetEvent>>,
}

#[derive(Debug)]
pub struct VerificationReport {
    pub results: Vec<PropertyResult>,
    /// What was made along the way, each with its title.
    pub stages: Vec<(&'static str, String)>,
    /// Why a solver failed. What had been settled by then stands.
    pub failure: Option<String>,
}
