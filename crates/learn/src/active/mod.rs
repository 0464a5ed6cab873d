//! Learning by experiment: a Mealy machine from queries, more traces from feedback, and algebraic laws.
//!
//! All of them reach a [`System`] and nothing else. The learners ask a `Teacher`, which keeps every answer, so that no
//! query is run twice and a changed answer is noticed.

mod comparing;
pub mod feedback;
pub mod laws;
mod lsharp;
mod lstar;
mod mealy;
mod observations;
mod oracle;
mod shortcuts;
mod teacher;

use strum::{Display, EnumString, VariantNames};

pub use mealy::{Mealy, Simulation};
pub use oracle::Oracle;
pub use shortcuts::Shortcuts;
use teacher::Teacher;

/// A place among a system's inputs.
pub type Input = usize;
pub type Word = Vec<Input>;

/// The parts of an output that is several.
pub const AND: &str = " & ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub output: String,
    /// What can be seen of the state afterwards, part by part. It may be nothing.
    pub state: Vec<String>,
    /// Whether the input is not possible here.
    pub is_refused: bool,
}

pub trait System {
    fn inputs(&self) -> &[String];

    /// Returns what can be seen of the state.
    fn reset(&mut self) -> Result<Vec<String>, Stop>;

    fn step(&mut self, input: Input) -> Result<Answer, Stop>;
}

/// Inputs from a reset, each with its output.
pub type Dialogue = Vec<(String, String)>;

#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the same inputs gave two answers")]
    Nondeterministic(Dialogue, Dialogue),
    /// With what the system answered, and what the declarations promise.
    #[error("the declared independence or symmetry does not hold")]
    WrongShortcut(Dialogue, Dialogue),
    #[error("the time is up")]
    Time,
    #[error("the system has over {0} states")]
    TooLarge(usize),
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Algorithm {
    Lstar,
    Lsharp,
}

pub struct Settings<'m> {
    pub algorithm: Algorithm,
    pub oracle: Oracle<'m>,
    pub shortcuts: Shortcuts,
    /// A system that counts has no end of states.
    pub most_states: usize,
}

pub struct Outcome {
    /// The last hypothesis. It has passed the oracle unless something stopped the learner.
    pub machine: Option<Mealy>,
    pub stop: Option<Stop>,
    /// The resets, and the inputs, that reached the system.
    pub queries: u64,
    pub steps: u64,
    /// How many hypotheses the oracle was asked about.
    pub rounds: usize,
}

/// Builds hypotheses from what the teacher says.
trait Learner {
    fn hypothesis(&mut self, teacher: &mut Teacher<'_>) -> Result<Mealy, Stop>;

    /// `word` gives another last output than the last hypothesis says, and none before.
    fn refine(&mut self, teacher: &mut Teacher<'_>, hypothesis: &Mealy, word: &[Input]) -> Result<(), Stop>;
}

pub fn learn(system: &mut dyn System, settings: Settings<'_>) -> Outcome {
    let (inputs, most) = (system.inputs().len(), settings.most_states);
    let mut learner: Box<dyn Learner> = match settings.algorithm {
        Algorithm::Lstar => Box::new(lstar::Table::new(inputs, most)),
        Algorithm::Lsharp => Box::new(lsharp::Lsharp::new(inputs, most)),
    };
    let (mut teacher, mut machine, mut rounds) = (Teacher::new(system, settings.shortcuts), None, 0);
    let mut run = || loop {
        let hypothesis: &Mealy = machine.insert(learner.hypothesis(&mut teacher)?);
        let counterexample = match teacher.known_counterexample(hypothesis) {
            Some(word) => Some(word),
            None => {
                rounds += 1;
                settings.oracle.counterexample(&mut teacher, hypothesis, rounds)?
            }
        };
        match counterexample {
            Some(word) => learner.refine(&mut teacher, hypothesis, &word)?,
            None => return teacher.test_shortcuts(hypothesis),
        }
    };
    let stop = run().err();
    let machine = machine.map(|machine| teacher.named(machine));
    Outcome { machine, stop, queries: teacher.queries, steps: teacher.steps, rounds }
}
