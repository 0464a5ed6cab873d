//! Runs a system to get more traces for a passive learner, which Ali, Bogdanov and Walkinshaw call feedback.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::iproduct;
use strum::{Display, EnumString, VariantNames};

use super::{InputId, InputWord, Result, SystemResponse, SystemUnderLearning};
use crate::{ColumnRole, EventLog, InputError, Letter, LogTable, TraceCorpus};

pub use super::model_tests::{ModelRefutation, ModelTests};

/// Where no state can be seen, each word counts as a state of its own, so their number multiplies with each step. The
/// frontier moves on only if that takes at most this many experiments.
const MOST_AT_FRONTIER: usize = 300;
/// The same, for tails that a refuted model needs.
const MOST_FOR_TAILS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum FeedbackMethod {
    /// Tries every input from every state that the traces reach, and again from each new one (Rostra).
    Frontier,
    /// Tries every input from the states that the traces reach, and goes no further (Xie and Notkin).
    OrigStates,
    /// Runs tests that are drawn from the model, and learns it again until none refutes it.
    ModelTests,
}

pub(super) struct Experiment {
    start: Vec<String>,
    /// The answers end at the first refusal.
    pub answers: Vec<SystemResponse>,
    /// Whether the learner is to see it.
    is_logged: bool,
}

impl Experiment {
    /// How many of its inputs the system has taken.
    fn taken(&self) -> usize {
        self.answers.iter().take_while(|answer| !answer.is_refused).count()
    }
}

/// Runs a system, and keeps all that it answered.
pub struct ExperimentRunner<'s> {
    system: &'s mut dyn SystemUnderLearning,
    runs: IndexMap<InputWord, Experiment>,
    /// The possible words of the greatest length up to which every word has been run.
    longest_complete: Vec<InputWord>,
    pub steps: u64,
}

impl<'s> ExperimentRunner<'s> {
    pub fn new(system: &'s mut dyn SystemUnderLearning) -> Self {
        Self { system, runs: IndexMap::new(), longest_complete: vec![InputWord::new()], steps: 0 }
    }

    pub fn queries(&self) -> usize {
        self.runs.len()
    }

    pub fn inputs(&self) -> &[String] {
        self.system.inputs()
    }

    pub fn sees_states(&self) -> bool {
        self.runs
            .values()
            .any(|run| !run.start.is_empty() || run.answers.iter().any(|answer| !answer.state.is_empty()))
    }

    /// A word is run only once.
    pub(super) fn run(&mut self, word: &[InputId], is_logged: bool) -> Result<&Experiment> {
        if !self.runs.contains_key(word) {
            let mut run = Experiment { start: self.system.reset()?, answers: Vec::new(), is_logged };
            for &input in word {
                self.steps += 1;
                run.answers.push(self.system.step(input)?);
                if run.answers.last().is_some_and(|answer| answer.is_refused) {
                    break;
                }
            }
            self.runs.insert(word.to_vec(), run);
        }
        let run = &mut self.runs[word];
        run.is_logged |= is_logged;
        Ok(run)
    }

    pub fn run_all(&mut self, words: &[InputWord]) -> Result<()> {
        words.iter().try_for_each(|word| self.run(word, true).map(drop))
    }

    /// Turns the traces of a corpus into words of the system.
    pub fn words(&self, corpus: &TraceCorpus) -> Result<Vec<InputWord>, InputError> {
        let inputs = corpus.alphabet.iter().map(|name| self.input(name)).collect::<Result<Vec<_>, _>>()?;
        let word = |events: &[Letter]| events.iter().map(|event| inputs[event.index()]).collect();
        Ok(corpus.traces.iter().map(|trace| word(&trace.events)).collect())
    }

    fn input(&self, name: &str) -> Result<InputId, InputError> {
        let inputs = self.system.inputs();
        let missing =
            || format!("the event {name:?} is no input of the system, which has {}", inputs.join(", "));
        inputs.iter().position(|input| input == name).ok_or_else(|| InputError::new(missing()))
    }

    fn one_longer(&self, words: &[InputWord]) -> Vec<InputWord> {
        iproduct!(words, 0..self.inputs().len()).map(|(word, input)| [&word[..], &[input]].concat()).collect()
    }

    /// Tries every input from each state that the seeds reach, and so on from the new states, `moves` times in all. It
    /// returns the shortest word that it found to each state.
    pub fn explore(&mut self, seeds: &[InputWord], moves: usize) -> Result<Vec<InputWord>> {
        let (mut seen, mut reached) = (HashSet::new(), Vec::new());
        let mut open: Vec<_> = [InputWord::new()].into_iter().chain(seeds.iter().cloned()).collect();
        for moved in 0..=moves {
            if moved > 1 && open.len() > MOST_AT_FRONTIER && !self.sees_states() {
                break;
            }
            let known = reached.len();
            for word in &open {
                let run = self.run(word, true)?;
                let states = [&run.start].into_iter().chain(run.answers.iter().map(|answer| &answer.state));
                for (length, state) in states.take(run.taken() + 1).enumerate() {
                    if seen.insert(if state.is_empty() {
                        Err(word[..length].to_vec())
                    } else {
                        Ok(state.clone())
                    }) {
                        reached.push(word[..length].to_vec());
                    }
                }
            }
            open = self.one_longer(&reached[known..]);
        }
        Ok(reached)
    }

    /// Runs every possible word that is one input longer than the last time. Returns false if there are too many or none.
    pub fn complete_tails(&mut self) -> Result<bool> {
        let (longer, mut possible) = (self.one_longer(&self.longest_complete), Vec::new());
        if longer.is_empty() || longer.len() > MOST_FOR_TAILS {
            return Ok(false);
        }
        for word in longer {
            if self.run(&word, true)?.taken() == word.len() {
                possible.push(word);
            }
        }
        self.longest_complete = possible;
        Ok(true)
    }

    /// Writes the runs as a log. A refused run gives two traces: one up to the refusal, and an impossible one.
    pub fn log(&self) -> Result<EventLog, InputError> {
        let mut table = LogTable::with_columns(&[
            ("trace", ColumnRole::Case),
            ("label", ColumnRole::Label),
            ("event", ColumnRole::Event),
            ("output", ColumnRole::Output),
            ("state", if self.sees_states() { ColumnRole::State } else { ColumnRole::Ignore }),
        ]);
        for (number, (word, run)) in (1..).zip(&self.runs).filter(|(_, (_, run))| run.is_logged) {
            let refused = (run.taken() < run.answers.len()).then_some(("rejected", run.answers.len()));
            for (label, length) in [("accepted", run.taken())].into_iter().chain(refused) {
                let name = format!("experiment {number}, {label}");
                table.push(number, [&name, label, "", "", &run.start.join(", ")]);
                for (&input, answer) in word.iter().zip(&run.answers).take(length) {
                    let (input, state) = (&self.system.inputs()[input], answer.state.join(", "));
                    table.push(number, [&name, "", input, &answer.output, &state]);
                }
            }
        }
        EventLog::new(table, &[], None)
    }
}
