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

use crate::fill::WidgetEvent;

pub use claims::VerificationProblem;
pub use proving::prove;
pub use sequences::by_sequences;

/// A solver that reads SMT-LIB 2, and keeps what it was told.
pub trait Solver {
    /// The options that this solver needs for a logic.
    fn options(&self, logic: &str) -> &str;

    /// Returns all that it says to these commands.
    fn ask(&mut self, commands: &str) -> Result<String>;
}

type Result<T, E = SolverError> = std::result::Result<T, E>;

#[derive(Debug, PartialEq, Eq)]
pub enum SolverError {
    /// The time is up, or the user has cancelled.
    Timeout,
    /// The solver crashed, or gave an unexpected answer.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PropertyVerdict {
    Proved,
    Violated,
    /// No path of this many events or fewer violates it.
    #[strum(to_string = "no violation up to depth {0}")]
    NoViolationUpTo(usize),
    Unknown,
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
    /// The intermediate results, each with its title.
    pub stages: Vec<(&'static str, String)>,
    /// Why a solver failed. The results that were settled before that still stand.
    pub failure: Option<String>,
}
