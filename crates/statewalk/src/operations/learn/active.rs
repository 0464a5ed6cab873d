//! Learns a Mealy machine by experiment, with L* or L#.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use serde::Serialize;
use statewalk_learn::active::{
    ActiveAlgorithm, ActiveSettings, EquivalenceOracle, IoTrace, LearningOutcome, MealyMachine, MooreForm,
    QueryFilters, StopReason,
};
use statewalk_ui::text::count;

use super::EquivalenceOracleName::{Perfect, RandomWp, Wp};
use super::system::{LearnedSystemKind, stop_error, with_system};
use super::{ExperimentSettings, LearnSettings, size, write_model, write_text};
use crate::operations::result::numbered;
use crate::operations::{OperationResult, WrittenFile};
use crate::{Context, Result};

const WP_DEPTH: u8 = 2;

#[derive(Serialize)]
pub struct ActiveLearningResult {
    pub algorithm: String,
    pub queries: u64,
    pub steps: u64,
    pub rounds: usize,
    #[serde(flatten)]
    pub outcome: ActiveLearningOutcome,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ActiveLearningOutcome {
    /// The same inputs gave two answers.
    Nondeterministic { first: Vec<InputAndOutput>, second: Vec<InputAndOutput> },
    /// The system broke an independence or a symmetry that was declared.
    Contradiction { seen: Vec<InputAndOutput>, declared: Vec<InputAndOutput> },
    #[serde(untagged)]
    Hypothesis {
        /// Whether it has passed the oracle.
        complete: bool,
        #[serde(flatten)]
        machine: Option<LearnedMachine>,
    },
}

#[derive(Serialize)]
pub struct InputAndOutput {
    pub input: String,
    pub output: String,
}

#[derive(Serialize)]
pub struct LearnedMachine {
    pub states: usize,
    pub transitions: usize,
    pub inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out: Option<WrittenFile>,
}

pub fn learn(
    settings: &LearnSettings,
    algorithm: ActiveAlgorithm,
    context: &Context,
) -> Result<OperationResult<ActiveLearningResult>> {
    let experiments = &settings.experiments;
    let learned = with_system(settings, Vec::new(), context, |system, kind| {
        let usual_limit = if matches!(kind, LearnedSystemKind::App) { 50 } else { 1000 };
        let max_states = experiments.max_states.unwrap_or(usual_limit);
        let oracle = oracle(settings, kind)?;
        let filters = filters(experiments, system.inputs())?;
        let form =
            if let LearnedSystemKind::File(machine) = kind { machine.moore_form.clone() } else { None };
        Ok((
            statewalk_learn::active::learn(system, ActiveSettings { algorithm, oracle, filters, max_states }),
            form,
        ))
    });
    let (LearningOutcome { machine, stop, queries, steps, rounds }, form) = learned?;
    let pairs =
        |all: &IoTrace| all.iter().cloned().map(|(input, output)| InputAndOutput { input, output }).collect();
    let outcome = match &stop {
        Some(StopReason::Nondeterministic(first, second)) => {
            ActiveLearningOutcome::Nondeterministic { first: pairs(first), second: pairs(second) }
        }
        Some(StopReason::WrongFilter(seen, declared)) => {
            ActiveLearningOutcome::Contradiction { seen: pairs(seen), declared: pairs(declared) }
        }
        _ => ActiveLearningOutcome::Hypothesis {
            complete: stop.is_none(),
            machine: machine
                .as_ref()
                .map(|machine| write_machine(machine, form.as_ref(), settings))
                .transpose()?,
        },
    };
    let found_fault = matches!(stop, Some(StopReason::Nondeterministic(..)));
    let error = stop.and_then(|stop| match stop {
        StopReason::Nondeterministic(..) => None,
        StopReason::Timeout if machine.is_some() => None,
        StopReason::Timeout => {
            Some(usage!("the time was up before the first hypothesis; give more --time, or fewer inputs"))
        }
        StopReason::TooLarge(_) => {
            Some(usage!("{stop}; leave what counts out of its output, or raise --max-states"))
        }
        other => Some(stop_error(other)),
    });
    let value = ActiveLearningResult { algorithm: algorithm.to_string(), queries, steps, rounds, outcome };
    Ok(OperationResult { value, found_fault, error })
}

/// A Moore machine or a DFA is written as one.
fn write_machine(
    machine: &MealyMachine,
    form: Option<&MooreForm>,
    settings: &LearnSettings,
) -> Result<LearnedMachine> {
    let mealy = machine.diagram();
    let diagram = form.map_or_else(|| mealy.clone(), |form| form.restore(&mealy));
    let out = match settings.experiments.iots.as_deref() {
        None | Some("") => write_model(&diagram, settings)?,
        Some(separator) => write_model(&mealy.with_single_messages(separator), settings)?,
    };
    let (states, transitions) = (diagram.states.len(), diagram.edges.len());
    Ok(LearnedMachine { states, transitions, inputs: machine.inputs.clone(), out })
}

impl Display for ActiveLearningResult {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let queries = if self.queries == 1 { "query" } else { "queries" };
        let cost = format!("{} {queries}, {}", self.queries, count(self.steps as usize, "step"));
        let list = |name: &str, pairs: &[InputAndOutput]| -> Vec<_> {
            let pairs = numbered(pairs.iter().map(|pair| format!("{} -> {}", pair.input, pair.output)));
            [format!("{name}:")].into_iter().chain(pairs).collect()
        };
        match &self.outcome {
            ActiveLearningOutcome::Nondeterministic { first, second } => {
                let advice = "Leave what varies out of the output, or make the reset complete.";
                writeln!(f, "The same inputs gave two answers, after {cost}. {advice}")?;
                write_text(f, &[list("first", first), list("second", second)].concat(), None)
            }
            ActiveLearningOutcome::Contradiction { seen, declared } => {
                write_text(f, &[list("seen", seen), list("declared", declared)].concat(), None)
            }
            ActiveLearningOutcome::Hypothesis { machine: None, .. } => Ok(()),
            ActiveLearningOutcome::Hypothesis { complete, machine: Some(machine) } => {
                let doubt = if *complete { "" } else { " This hypothesis has not passed the oracle." };
                let (algorithm, size) = (&self.algorithm, size(machine.states, machine.transitions));
                write_text(f, &[format!("{algorithm}: {size}, after {cost}.{doubt}")], machine.out.as_ref())
            }
        }
    }
}

fn oracle<'m>(settings: &LearnSettings, kind: LearnedSystemKind<'m>) -> Result<EquivalenceOracle<'m>> {
    let (seed, settings) = (settings.seed, &settings.experiments);
    // The default is as many tests as take some seconds on a system of that speed.
    let tests = settings.tests.unwrap_or(match kind {
        LearnedSystemKind::File(machine) => (3 * machine.inputs.len().pow(2)).clamp(500, 2000) as u32,
        LearnedSystemKind::Command { has_reset_line: true } => 100,
        LearnedSystemKind::Command { has_reset_line: false } | LearnedSystemKind::App => 5,
    });
    let depth = settings.lookahead.unwrap_or(WP_DEPTH).into();
    match (settings.oracle, kind) {
        (None | Some(Perfect), LearnedSystemKind::File(machine)) => Ok(EquivalenceOracle::Perfect(machine)),
        (Some(Perfect), _) => {
            Err(usage!("only a machine in a .dot file has a perfect oracle; take wp or random-wp"))
        }
        (Some(Wp), _) => Ok(EquivalenceOracle::Wp { depth }),
        (None | Some(RandomWp), _) => Ok(EquivalenceOracle::RandomWp { tests: tests as usize, seed }),
    }
}

fn filters(settings: &ExperimentSettings, inputs: &[String]) -> Result<QueryFilters> {
    let words = |list: &String| {
        let words: Vec<_> =
            list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        if words.len() < 2 {
            return Err(usage!("{list:?} needs two words or more, parted by commas"));
        }
        Ok(words)
    };
    let group = |word: String| {
        let is_whole = inputs.contains(&word);
        let fits = |input: &String| if is_whole { *input == word } else { input.contains(&word) };
        let group: Vec<_> = inputs.iter().positions(fits).collect();
        if group.is_empty() { Err(usage!("no input has {word:?} in its name")) } else { Ok(group) }
    };
    let independent = settings.independent.iter().map(|list| words(list)?.into_iter().map(group).collect());
    let independent = independent.collect::<Result<Vec<_>>>()?;
    let symmetric = settings.symmetric.iter().map(words).collect::<Result<Vec<_>, _>>()?;
    QueryFilters::new(inputs, &independent, &symmetric).map_err(|fault| usage!("{}", fault.message))
}
