//! Learns by experiment: a Mealy machine from queries, more traces from feedback, and algebraic laws.
//!
//! All of them reach a [`SystemUnderLearning`] and nothing else. The learners ask a `MembershipOracle`, which keeps every answer, so that no
//! query is run twice and a changed answer is noticed.

mod comparing;
mod equivalence;
pub mod feedback;
mod filters;
pub mod laws;
mod lsharp;
mod lstar;
mod mealy;
mod membership;
mod model_tests;
mod moore;
mod observation_tree;

use strum::{Display, EnumString, VariantNames};

use membership::MembershipOracle;

pub use equivalence::EquivalenceOracle;
pub use filters::QueryFilters;
pub use mealy::{MealyMachine, SimulatedSystem};
pub use moore::MooreForm;

/// The index of one of a system's inputs.
pub type InputId = usize;
pub type InputWord = Vec<InputId>;

/// This separates the parts of an output that has several.
pub const AND: &str = " & ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SystemResponse {
    pub output: String,
    /// What can be seen of the state afterwards, part by part. It may be nothing.
    pub state: Vec<String>,
    /// Whether the input is not possible here.
    pub is_refused: bool,
}

pub trait SystemUnderLearning {
    fn inputs(&self) -> &[String];

    /// Returns what can be seen of the state.
    fn reset(&mut self) -> Result<Vec<String>>;

    fn step(&mut self, input: InputId) -> Result<SystemResponse>;
}

/// Inputs from a reset, each with its output.
pub type IoTrace = Vec<(String, String)>;

type Result<T, E = StopReason> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StopReason {
    #[error("the same inputs gave two answers")]
    Nondeterministic(IoTrace, IoTrace),
    /// It holds what the system answered, and what the filters promised.
    #[error("the declared independence or symmetry does not hold")]
    WrongFilter(IoTrace, IoTrace),
    #[error("the time is up")]
    Timeout,
    #[error("the system has over {0} states")]
    TooLarge(usize),
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum ActiveAlgorithm {
    Lstar,
    Lsharp,
}

pub struct ActiveSettings<'m> {
    pub algorithm: ActiveAlgorithm,
    pub oracle: EquivalenceOracle<'m>,
    pub filters: QueryFilters,
    /// The learner gives up beyond this, since a system with a counter has endless states.
    pub max_states: usize,
}

pub struct LearningOutcome {
    /// The last hypothesis. It has passed the oracle unless something stopped the learner.
    pub machine: Option<MealyMachine>,
    pub stop: Option<StopReason>,
    /// How many resets, and how many inputs, reached the system.
    pub queries: u64,
    pub steps: u64,
    /// How many hypotheses the oracle was asked about.
    pub rounds: usize,
}

/// Builds hypotheses from the answers to membership queries.
trait ActiveLearner<'s> {
    fn oracle(&mut self) -> &mut MembershipOracle<'s>;

    fn hypothesis(&mut self) -> Result<MealyMachine>;

    /// Takes a counterexample, in which only the last output differs from what the hypothesis says.
    fn refine(&mut self, hypothesis: &MealyMachine, word: &[InputId]) -> Result<()>;
}

/// Gives `two` for `one`, `one` for `two`, and any other index as it is.
fn swapped(index: usize, one: usize, two: usize) -> usize {
    if index == one || index == two { one + two - index } else { index }
}

pub fn learn(system: &mut dyn SystemUnderLearning, settings: ActiveSettings<'_>) -> LearningOutcome {
    let membership = MembershipOracle::new(system, settings.filters);
    let learner: &mut dyn ActiveLearner<'_> = match settings.algorithm {
        ActiveAlgorithm::Lstar => &mut lstar::LStar::new(membership, settings.max_states),
        ActiveAlgorithm::Lsharp => &mut lsharp::LSharp::new(membership, settings.max_states),
    };
    let (mut machine, mut rounds) = (None, 0);
    let mut run = || loop {
        let hypothesis: &MealyMachine = machine.insert(learner.hypothesis()?);
        let mut counterexample = learner.oracle().known_counterexample(hypothesis);
        if counterexample.is_none() {
            rounds += 1;
            counterexample = settings.oracle.counterexample(learner.oracle(), hypothesis, rounds)?;
        }
        let Some(word) = counterexample else { return learner.oracle().verify_filters(hypothesis) };
        learner.refine(hypothesis, &word)?;
    };
    let (stop, membership) = (run().err(), learner.oracle());
    let machine = machine.map(|machine| membership.named(machine));
    LearningOutcome { machine, stop, queries: membership.queries, steps: membership.steps, rounds }
}
