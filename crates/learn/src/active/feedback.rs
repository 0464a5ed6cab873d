//! The survey's other feedback, which runs a system to get more traces for a passive learner.

use std::collections::{BTreeSet, HashSet};

use strum::{Display, EnumString, VariantNames};

use super::{Answer, Input, Stop, System, Word};
use crate::diagram::Diagram;
use crate::{Corpus, Fault, Log, Role, Sheet};

/// How long a test that is drawn from a model grows.
const LONG: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Feedback {
    /// Tries every input from every state that the traces reach, and again from each new one (Rostra).
    Frontier,
    /// Tries the traces' own inputs from the states that they reach, and goes no further (Xie and Notkin).
    OrigStates,
    /// Runs tests that are drawn from the model, to refute it.
    ModelTests,
}

struct Run {
    word: Word,
    start: Vec<String>,
    /// They end at the first refusal.
    answers: Vec<Answer>,
}

/// A test of the model that the system failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refutation {
    pub inputs: Vec<String>,
    pub expected: String,
    pub seen: String,
}

/// Runs a system, and keeps all that it answered.
pub struct Laboratory<'s> {
    system: &'s mut dyn System,
    runs: Vec<Run>,
    tried: HashSet<Word>,
    pub steps: u64,
}

impl<'s> Laboratory<'s> {
    pub fn new(system: &'s mut dyn System) -> Self {
        Self { system, runs: Vec::new(), tried: HashSet::new(), steps: 0 }
    }

    pub fn queries(&self) -> usize {
        self.runs.len()
    }

    /// `None` if the word has been run before.
    fn run(&mut self, word: Word) -> Result<Option<&Run>, Stop> {
        if !self.tried.insert(word.clone()) {
            return Ok(None);
        }
        let mut run = Run { start: self.system.reset()?, word, answers: Vec::new() };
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

    /// A corpus's traces as words of the system.
    pub fn words(&self, corpus: &Corpus) -> Result<Vec<Word>, Fault> {
        let inputs = corpus.alphabet.iter().map(|name| self.input(name)).collect::<Result<Vec<_>, _>>()?;
        Ok(corpus
            .traces
            .iter()
            .map(|trace| trace.events.iter().map(|event| inputs[event.index()]).collect())
            .collect())
    }

    fn input(&self, name: &str) -> Result<Input, Fault> {
        let inputs = self.system.inputs();
        inputs.iter().position(|own| own == name).ok_or_else(|| {
            Fault::new(format!(
                "the event {name:?} is no input of the system, which has {}",
                inputs.join(", ")
            ))
        })
    }

    /// Tries inputs from each state that the seeds reach, and moves on to the new states `moves` times. It returns
    /// the shortest word that it found to each state.
    pub fn explore(&mut self, seeds: &[Word], feedback: Feedback, moves: usize) -> Result<Vec<Word>, Stop> {
        let is_narrow = feedback == Feedback::OrigStates;
        let own: BTreeSet<_> = seeds.iter().flatten().copied().filter(|_| is_narrow).collect();
        let inputs = if own.is_empty() { (0..self.system.inputs().len()).collect() } else { own };
        let (mut seen, mut reached) = (HashSet::new(), Vec::new());
        let mut open: Vec<_> = [Word::new()].into_iter().chain(seeds.iter().cloned()).collect();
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
                    reached.extend(seen.insert(state).then(|| run.word[..length].to_vec()));
                }
            }
            open.extend(
                reached[known..]
                    .iter()
                    .flat_map(|word| inputs.iter().map(|&input| [&word[..], &[input]].concat())),
            );
        }
        Ok(reached)
    }

    /// Runs walks that take every edge of a model, and adds those that the system does not follow.
    pub fn test(&mut self, model: &Diagram, refutations: &mut Vec<Refutation>) -> Result<(), Stop> {
        for walk in model.tour(LONG) {
            let links: Vec<_> = walk.iter().map(|&link| &model.links[link]).collect();
            let Some(run) =
                self.run(links.iter().map_while(|link| self.input(&link.event).ok()).collect())?
            else {
                continue;
            };
            let wrong = links.iter().zip(&run.answers).position(|(link, answer)| {
                answer.is_refused || link.output.as_ref().is_some_and(|output| *output != answer.output)
            });
            refutations.extend(wrong.map(|last| Refutation {
                inputs: links[..=last].iter().map(|link| link.event.clone()).collect(),
                expected: links[last].output.clone().unwrap_or_else(|| "that it is possible".to_owned()),
                seen: run.answers[last].output.clone(),
            }));
        }
        Ok(())
    }

    /// A run that was refused is two traces: one up to there, and an impossible one.
    pub fn log(&self) -> Result<Log, Fault> {
        let has_states =
            self.runs.iter().any(|run| run.answers.iter().any(|answer| !answer.state.is_empty()));
        let mut sheet = Sheet::with_columns(&[
            ("trace", Role::Case),
            ("label", Role::Label),
            ("event", Role::Event),
            ("output", Role::Output),
            ("state", if has_states { Role::State } else { Role::Ignore }),
        ]);
        for (number, run) in (1..).zip(&self.runs) {
            let taken = run.answers.iter().take_while(|answer| !answer.is_refused).count();
            let refused = (taken < run.answers.len()).then_some(("rejected", taken + 1));
            for (label, length) in [("accepted", taken)].into_iter().chain(refused) {
                let name = format!("experiment {number}, {label}");
                sheet.push(number, [&name, label, "", "", &run.start.join(", ")]);
                for (&input, answer) in run.word.iter().zip(&run.answers).take(length) {
                    sheet.push(
                        number,
                        [&name, "", &self.system.inputs()[input], &answer.output, &answer.state.join(", ")],
                    );
                }
            }
        }
        Log::new(sheet, &[], None)
    }
}
