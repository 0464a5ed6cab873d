//! Measures how many traces fit a model, and finds those that are unusual.

use rand::seq::SliceRandom;

use crate::automata::Edge;
use crate::automata::accepting_path::AcceptingPathSearch;
use crate::passive::{LearnedModel, PassiveLearner};
use crate::{AbstractTrace, Automaton, Result, TraceCorpus, TraceSample};

/// A step is rare if its share is under this, and under a fifth of an even share.
const RARE: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ModelFitness {
    pub traces: usize,
    /// The traces that the model accepts if they are possible, or rejects if they are not.
    pub fitting: usize,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct UnusualTrace {
    #[serde(rename = "trace")]
    pub name: String,
    #[serde(skip)]
    pub log: usize,
    pub reason: String,
    /// The probability of its rarest step, or 0 if the model does not fit the trace.
    pub probability: f64,
}

/// The share of the rarest step on the likeliest path to a state, and that step's index in the trace.
type RarestStep = (f64, usize);

struct FitnessChecker<'m> {
    automaton: &'m Automaton,
    corpus: &'m TraceCorpus,
    initial: Vec<(usize, RarestStep)>,
    /// The share of each rare edge, and 1 for every other edge.
    shares: Vec<f64>,
    search: AcceptingPathSearch<'m>,
}

impl<'m> FitnessChecker<'m> {
    fn new(automaton: &'m Automaton, corpus: &'m TraceCorpus) -> Self {
        // Edges that differ only in where they lead are one step.
        let shares = (0..automaton.states()).flat_map(|state| {
            let leaving = automaton.leaving(state);
            let steps =
                leaving.chunk_by(|one, other| (one.letter, one.output) == (other.letter, other.output));
            let count = |edges: &[Edge]| edges.iter().map(|edge| edge.count).sum::<u64>() as f64;
            let (total, even) = (count(leaving), 1.0 / steps.clone().count() as f64);
            steps.flat_map(move |edges| {
                let share =
                    Some(count(edges) / total).filter(|&share| share > 0.0 && share < RARE.min(even / 5.0));
                std::iter::repeat_n(share.unwrap_or(1.0), edges.len())
            })
        });
        let initial = automaton.initial().map(|state| (state, (1.0, 0))).collect();
        let search = AcceptingPathSearch::new(automaton);
        Self { automaton, corpus, initial, shares: shares.collect(), search }
    }

    /// Fails with the index of the event that the model lacks, or at which it cannot end.
    fn read(&mut self, trace: &AbstractTrace) -> Result<RarestStep, usize> {
        let admits = |number: usize, index: usize| {
            let edge = &self.automaton.edges[number];
            let (output, arguments) = (trace.output(index), trace.arguments.get(index));
            (output.is_blank() || edge.output.is_blank() || output == edge.output)
                && arguments.is_none_or(|values| edge.guard.admits(values, &self.corpus.texts))
        };
        let is_usual = |edge: usize, index| self.shares[edge] == 1.0 && admits(edge, index);
        if self.search.find(&trace.events, is_usual).is_some() {
            return Ok((1.0, 0));
        }
        let (mut here, mut next) = (self.initial.clone(), Vec::new());
        for (index, &letter) in trace.events.iter().enumerate() {
            for (state, rarest) in here.drain(..) {
                for number in self.automaton.by(state, letter) {
                    let (edge, share) = (&self.automaton.edges[number], self.shares[number]);
                    if admits(number, index) {
                        next.push((edge.to, if share < rarest.0 { (share, index) } else { rarest }));
                    }
                }
            }
            if next.is_empty() {
                return Err(index);
            }
            next.sort_unstable_by(|one, other| one.0.cmp(&other.0).then(other.1.0.total_cmp(&one.1.0)));
            next.dedup_by_key(|(state, _)| *state);
            std::mem::swap(&mut here, &mut next);
        }
        let ends = here.into_iter().filter(|&(state, _)| self.automaton.states[state].is_final);
        let rarest = ends.map(|(_, rarest)| rarest);
        rarest.max_by(|one, other| one.0.total_cmp(&other.0)).ok_or(trace.events.len())
    }

    fn step(&self, trace: &AbstractTrace, index: usize) -> String {
        let name = |index: usize| self.corpus.name(trace.events[index]);
        let after =
            index.checked_sub(1).map_or("at the start".to_owned(), |last| format!("after {:?}", name(last)));
        match trace.events.get(index) {
            Some(_) => format!("{:?} {after} (event {})", name(index), index + 1),
            None => format!("an end {after}"),
        }
    }
}

impl LearnedModel {
    /// Measures the fitness on the traces, and lists the unusual ones. The most unusual come first.
    pub fn judge(&self, sample: &TraceSample<'_>) -> (ModelFitness, Vec<UnusualTrace>) {
        let (mut judge, mut fitness, mut unusual) =
            (FitnessChecker::new(&self.automaton, sample.corpus), ModelFitness::default(), vec![]);
        for &trace in &sample.traces {
            let Some(is_possible) = sample.corpus.is_possible(trace) else { continue };
            let (rejection, rarest) = match self.facts.rejection(sample.corpus, trace) {
                Some(reason) => (reason, None),
                None => match judge.read(trace) {
                    Err(index) => (Some(format!("the model lacks {}", judge.step(trace, index))), None),
                    Ok(rarest) => (None, Some(rarest).filter(|&(share, _)| share < 1.0)),
                },
            };
            fitness.traces += 1;
            fitness.fitting += usize::from(rejection.is_none() == is_possible);
            let (probability, reason) = match (rejection, rarest) {
                (Some(reason), _) if is_possible => (0.0, reason),
                (None, _) if !is_possible => (0.0, "it is impossible, and the model accepts it".to_owned()),
                (_, Some((share, index))) => {
                    (share, format!("{} has a probability of {share:.4}", judge.step(trace, index)))
                }
                _ => continue,
            };
            unusual.push(UnusualTrace { name: trace.name.clone(), log: trace.log, reason, probability });
        }
        unusual.sort_by(|one, other| {
            let [ours, theirs] = [one, other].map(|trace| (trace.log, trace.name.len(), &trace.name));
            one.probability.total_cmp(&other.probability).then(ours.cmp(&theirs))
        });
        (fitness, unusual)
    }
}

/// Learns without a share of the traces, and measures on those. It gives `None` if either part would be empty.
pub fn held_out(
    learner: &PassiveLearner,
    sample: &TraceSample<'_>,
    share: f64,
    seed: u64,
) -> Result<Option<ModelFitness>> {
    let count = (sample.traces.len() as f64 * share) as usize;
    if count == 0 || count >= sample.traces.len() {
        return Ok(None);
    }
    let mut traces = sample.traces.clone();
    traces.sort_by_key(|trace| (trace.log, trace.name.len(), &trace.name));
    traces.shuffle(&mut crate::random(seed));
    let kept = TraceSample { corpus: sample.corpus, traces: traces.split_off(count) };
    Ok(Some(learner.learn(&kept)?.judge(&TraceSample { corpus: sample.corpus, traces }).0))
}
