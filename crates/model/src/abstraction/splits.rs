//! Splits a state where one event has led from it to two different states, as APE does (ICSE 2019).
//!
//! Each step leaves a sample: the state's features, the event, and where it led. A state is split by the few features
//! that settle most disagreements among its samples with the fewest parts. A split that would make too many parts is
//! not made, and one that grows too many is undone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use statewalk_ui::Digest;
use strum::VariantArray;

use crate::abstraction::features::{FeatureValues, SplitFeature};
use crate::{EventId, StateEquivalence, StateId};

const MOST_PARTS: usize = 12;
const MOST_FEATURES: usize = 3;
/// A split makes the states before it disagree, and so may spread this many steps back.
const ROUNDS: usize = 3;
/// While exploring, a state is judged by this many of its latest distinct samples.
const MOST_SAMPLES: usize = 96;

/// A state before any split, with the features by which it could be split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UnsplitState {
    pub state: StateId,
    /// The kinds of control that are visible.
    pub controls: Digest,
    pub features: FeatureValues,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TransitionSample {
    pub from: UnsplitState,
    pub event: EventId,
    pub to: UnsplitState,
}

/// How often the model, as it was at the time, predicted where a step would lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PredictionAccuracy {
    /// The steps that had been taken before in their state.
    pub repeated: usize,
    /// The repeated steps that led to the expected state and the expected visible controls.
    pub predicted: usize,
}

impl PredictionAccuracy {
    /// Returns a share from 0 to 1, or nothing until a step has been repeated.
    pub fn share(self) -> Option<f64> {
        (self.repeated > 0).then(|| self.predicted as f64 / self.repeated as f64)
    }
}

#[derive(Default)]
pub(crate) struct StateSplits {
    allowed: &'static [SplitFeature],
    by: HashMap<StateId, Vec<SplitFeature>>,
    /// Each sample comes with how often it was seen. The latest is last.
    samples: HashMap<StateId, VecDeque<(TransitionSample, u32)>>,
    pub accuracy: PredictionAccuracy,
}

impl StateSplits {
    pub fn new(equivalence: StateEquivalence) -> Self {
        let allowed: &[SplitFeature] = match equivalence {
            StateEquivalence::Adaptive => SplitFeature::VARIANTS,
            StateEquivalence::Bounds => &SplitFeature::HISTORY,
            StateEquivalence::Ids | StateEquivalence::Properties | StateEquivalence::Cosine => &[],
        };
        Self { allowed, ..Self::default() }
    }

    /// Makes the splits that all the samples call for. Only the accuracy depends on the order of the samples.
    pub fn of(equivalence: StateEquivalence, samples: &[TransitionSample]) -> Self {
        let mut splits = Self::new(equivalence);
        let mut by_state: BTreeMap<StateId, BTreeSet<&TransitionSample>> = BTreeMap::new();
        for sample in samples {
            splits.add(*sample);
            by_state.entry(sample.from.state).or_default().insert(sample);
        }
        let mut settled = Self { by: HashMap::new(), samples: HashMap::new(), ..splits };
        for _ in 0..ROUNDS {
            let split =
                by_state.iter().map(|(&state, samples)| (state, settled.best_split(samples.iter().copied())));
            settled.by = split.collect();
        }
        settled
    }

    pub fn state(&self, unsplit: &UnsplitState) -> StateId {
        StateId(self.by.get(&unsplit.state).map_or(unsplit.state.0, |by| part(unsplit, by)))
    }

    pub fn add(&mut self, sample: TransitionSample) {
        let (state, from) = (sample.from.state, self.state(&sample.from));
        let outcome = |to: &UnsplitState| (self.state(to), to.controls);
        let known = self.samples.get(&state).into_iter().flatten();
        let in_part = known.filter(|(known, _)| self.state(&known.from) == from);
        let is_new_part = in_part.clone().next().is_none();
        let mut votes: BTreeMap<_, (u32, usize)> = BTreeMap::new();
        for (age, (known, count)) in in_part.filter(|(known, _)| known.event == sample.event).enumerate() {
            let vote = votes.entry(outcome(&known.to)).or_default();
            *vote = (vote.0 + count, age);
        }
        let expected = votes.into_iter().max_by_key(|&(_, vote)| vote).map(|(outcome, _)| outcome);
        let is_right = expected == Some(outcome(&sample.to));
        self.accuracy.repeated += usize::from(expected.is_some());
        self.accuracy.predicted += usize::from(is_right);

        let samples = self.samples.entry(state).or_default();
        let earlier =
            samples.iter().position(|(known, _)| *known == sample).and_then(|index| samples.remove(index));
        if samples.len() == MOST_SAMPLES {
            samples.pop_front();
        }
        samples.push_back((sample, earlier.map_or(1, |(_, count)| count + 1)));
        let samples = self.samples[&state].iter().map(|(sample, _)| sample);
        let explodes =
            |by: &Vec<SplitFeature>| parts(samples.clone().map(|sample| &sample.from), by) > MOST_PARTS;
        if (expected.is_some() && !is_right) || (is_new_part && self.by.get(&state).is_some_and(explodes)) {
            self.by.insert(state, self.best_split(samples));
        }
    }

    /// Where two features settle as much, a visible one goes before history, and then the one with fewer parts wins.
    fn best_split<'s>(&self, samples: impl Iterator<Item = &'s TransitionSample>) -> Vec<SplitFeature> {
        let edges: Vec<SampleEdge<'_>> =
            samples.map(|sample| (&sample.from, sample.event, self.state(&sample.to))).collect();
        let mut chosen = Vec::new();
        let mut left = disagreements(&edges, &chosen);
        while left > 0 && chosen.len() < MOST_FEATURES {
            let merits = self.allowed.iter().filter_map(|&feature| {
                let by = [&chosen[..], &[feature]].concat();
                let parts =
                    Some(parts(edges.iter().map(|edge| edge.0), &by)).filter(|&parts| parts <= MOST_PARTS)?;
                Some((disagreements(&edges, &by), SplitFeature::HISTORY.contains(&feature), parts, feature))
            });
            let Some((fewer, .., feature)) = merits.min().filter(|&(fewer, ..)| fewer < left) else { break };
            chosen.push(feature);
            left = fewer;
        }
        chosen
    }
}

type SampleEdge<'s> = (&'s UnsplitState, EventId, StateId);

fn part(unsplit: &UnsplitState, by: &[SplitFeature]) -> Digest {
    by.iter().fold(unsplit.state.0, |part, &feature| part.and(unsplit.features[feature as usize]))
}

fn parts<'s>(states: impl Iterator<Item = &'s UnsplitState>, by: &[SplitFeature]) -> usize {
    states.map(|unsplit| part(unsplit, by)).collect::<HashSet<_>>().len()
}

/// Counts the outcomes that the events have beyond one each.
fn disagreements(edges: &[SampleEdge<'_>], by: &[SplitFeature]) -> usize {
    let mut edges: Vec<_> = edges.iter().map(|&(from, event, to)| (part(from, by), event, to)).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.windows(2).filter(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1)).count()
}
