//! Runs a system to get more traces for a passive learner, which Ali, Bogdanov and Walkinshaw call feedback.

use std::collections::{BTreeSet, HashSet};

use itertools::iproduct;
use strum::{Display, EnumString, VariantNames};

use super::{InputId, InputWord, Result, SystemResponse, SystemUnderLearning};
use crate::automata::diagram::StateDiagram;
use crate::{ColumnRole, EventLog, InputError, Letter, LogTable, TraceCorpus};

/// How long a test that is drawn from a model grows.
const TEST_LENGTH: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum FeedbackMethod {
    /// Tries every input from every state that the traces reach, and again from each new one (Rostra).
    Frontier,
    /// Tries the traces' own inputs from the states that they reach, and goes no further (Xie and Notkin).
    OrigStates,
    /// Runs tests that are drawn from the model, to refute it.
    ModelTests,
}

struct Experiment {
    word: InputWord,
    start: Vec<String>,
    /// The answers end at the first refusal.
    answers: Vec<SystemResponse>,
}

/// A test of the model that the system failed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct ModelRefutation {
    pub inputs: Vec<String>,
    pub expected: String,
    pub seen: String,
}

/// Runs a system, and keeps all that it answered.
pub struct ExperimentRunner<'s> {
    system: &'s mut dyn SystemUnderLearning,
    runs: Vec<Experiment>,
    tried: HashSet<InputWord>,
    pub steps: u64,
}

impl<'s> ExperimentRunner<'s> {
    pub fn new(system: &'s mut dyn SystemUnderLearning) -> Self {
        Self { system, runs: Vec::new(), tried: HashSet::new(), steps: 0 }
    }

    pub fn queries(&self) -> usize {
        self.runs.len()
    }

    /// Returns `None` if the word has been run before.
    fn run(&mut self, word: InputWord) -> Result<Option<&Experiment>> {
        if !self.tried.insert(word.clone()) {
            return Ok(None);
        }
        let mut run = Experiment { start: self.system.reset()?, word, answers: Vec::new() };
        for &input in &run.word {
            self.steps += 1;
            run.answers.push(self.system.step(input)?);
            if run.answers.last().is_some_and(|answer| answer.is_refused) {
                break;
            }
        }
        self.runs.push(run);
        Ok(self.runs.last())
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

    /// Tries inputs from each state that the seeds reach, and moves on to the new states `moves` times. It returns
    /// the shortest word that it found to each state.
    pub fn explore(
        &mut self,
        seeds: &[InputWord],
        feedback: FeedbackMethod,
        moves: usize,
    ) -> Result<Vec<InputWord>> {
        let is_narrow = feedback == FeedbackMethod::OrigStates;
        let used: BTreeSet<_> = seeds.iter().flatten().copied().collect();
        let inputs =
            if is_narrow && !used.is_empty() { used } else { (0..self.system.inputs().len()).collect() };
        let (mut seen, mut reached) = (HashSet::new(), Vec::new());
        let mut open: Vec<_> = [InputWord::new()].into_iter().chain(seeds.iter().cloned()).collect();
        for _ in 0..=if is_narrow { 1 } else { moves } {
            let known = reached.len();
            for word in std::mem::take(&mut open) {
                let Some(run) = self.run(word)? else { continue };
                let taken = run.answers.iter().take_while(|answer| !answer.is_refused);
                // Where no state can be seen, the last output stands in for it.
                let states = taken.map(|answer| {
                    if answer.state.is_empty() { vec![answer.output.clone()] } else { answer.state.clone() }
                });
                for (length, state) in [run.start.clone()].into_iter().chain(states).enumerate() {
                    if seen.insert(state) {
                        reached.push(run.word[..length].to_vec());
                    }
                }
            }
            let longer = iproduct!(&reached[known..], &inputs);
            open.extend(longer.map(|(word, &input)| [&word[..], &[input]].concat()));
        }
        Ok(reached)
    }

    /// Runs walks that take every edge of a model, and adds each that the system does not follow to `refutations`.
    pub fn test(&mut self, model: &StateDiagram, refutations: &mut Vec<ModelRefutation>) -> Result<()> {
        for walk in model.tour(TEST_LENGTH) {
            let edges: Vec<_> = walk.iter().map(|&edge| &model.edges[edge]).collect();
            let word = edges.iter().map_while(|edge| self.input(&edge.event).ok()).collect();
            let Some(run) = self.run(word)? else { continue };
            let wrong = edges.iter().zip(&run.answers).position(|(edge, answer)| {
                answer.is_refused || edge.output.as_ref().is_some_and(|output| *output != answer.output)
            });
            refutations.extend(wrong.map(|last| ModelRefutation {
                inputs: edges[..=last].iter().map(|edge| edge.event.clone()).collect(),
                expected: edges[last].output.clone().unwrap_or_else(|| "that it is possible".to_owned()),
                seen: run.answers[last].output.clone(),
            }));
        }
        Ok(())
    }

    /// Writes the runs as a log. A refused run gives two traces: one up to the refusal, and an impossible one.
    pub fn log(&self) -> Result<EventLog, InputError> {
        let has_states = self.runs.iter().flat_map(|run| &run.answers).any(|answer| !answer.state.is_empty());
        let mut table = LogTable::with_columns(&[
            ("trace", ColumnRole::Case),
            ("label", ColumnRole::Label),
            ("event", ColumnRole::Event),
            ("output", ColumnRole::Output),
            ("state", if has_states { ColumnRole::State } else { ColumnRole::Ignore }),
        ]);
        for (number, run) in (1..).zip(&self.runs) {
            let taken = run.answers.iter().take_while(|answer| !answer.is_refused).count();
            let refused = (taken < run.answers.len()).then_some(("rejected", taken + 1));
            for (label, length) in [("accepted", taken)].into_iter().chain(refused) {
                let name = format!("experiment {number}, {label}");
                table.push(number, [&name, label, "", "", &run.start.join(", ")]);
                for (&input, answer) in run.word.iter().zip(&run.answers).take(length) {
                    let (input, state) = (&self.system.inputs()[input], answer.state.join(", "));
                    table.push(number, [&name, "", input, &answer.output, &state]);
                }
            }
        }
        EventLog::new(table, &[], None)
    }
}
