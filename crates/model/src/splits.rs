//! Splits a state where one event has led two ways from it, after APE (ICSE 2019).
//!
//! Each step leaves a sample: the state's aspects, the event, and where it led. A state is split by the few
//! aspects that settle most of its samples' disagreements with the fewest parts. A split that would make too
//! many parts is not made, and one that comes to have too many is undone.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use statewalk_ui::Digest;

use crate::aspects::{Aspect, Aspects};
use crate::{Equivalence, EventId, StateId};

const MOST_PARTS: usize = 12;
const MOST_ASPECTS: usize = 3;
/// A split makes the states before it disagree, and so may spread this many steps back.
const ROUNDS: usize = 3;
/// While exploring, a state is judged by this many of its latest distinct samples.
const MOST_SAMPLES: usize = 96;

/// Where a worker stands, before any split.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stand {
    pub state: StateId,
    /// The kinds of control in sight.
    pub controls: Digest,
    pub aspects: Aspects,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sample {
    pub from: Stand,
    pub event: EventId,
    pub to: Stand,
}

/// How often the model, as it stood, foresaw where a step would lead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    /// The steps that had been taken before in their state.
    pub repeated: usize,
    /// Those of them whose next state and visible controls were the expected ones.
    pub predicted: usize,
}

impl Accuracy {
    /// From 0 to 1. There is none until a step has been repeated.
    pub fn share(self) -> Option<f64> {
        (self.repeated > 0).then(|| self.predicted as f64 / self.repeated as f64)
    }
}

#[derive(Default)]
pub(crate) struct Splits {
    allowed: &'static [Aspect],
    by: HashMap<StateId, Vec<Aspect>>,
    /// Each with how often it was seen, the latest last.
    samples: HashMap<StateId, VecDeque<(Sample, u32)>>,
    pub accuracy: Accuracy,
}

impl Splits {
    pub fn new(equivalence: Equivalence) -> Self {
        let allowed: &[Aspect] = match equivalence {
            Equivalence::Adaptive => &Aspect::ALL,
            Equivalence::Bounds => &Aspect::HISTORY,
            Equivalence::Ids | Equivalence::Properties | Equivalence::Cosine => &[],
        };
        Self { allowed, ..Self::default() }
    }

    /// The splits that all the samples call for, in whatever order they came. Only the accuracy rests on that.
    pub fn of(equivalence: Equivalence, samples: &[Sample]) -> Self {
        let mut splits = Self::new(equivalence);
        let mut by_state: BTreeMap<StateId, BTreeSet<&Sample>> = BTreeMap::new();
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

    pub fn state(&self, stand: &Stand) -> StateId {
        StateId(self.by.get(&stand.state).map_or(stand.state.0, |by| part(stand, by)))
    }

    pub fn add(&mut self, sample: Sample) {
        let (state, from) = (sample.from.state, self.state(&sample.from));
        let outcome = |to: &Stand| (self.state(to), to.controls);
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
        let explodes = |by: &Vec<Aspect>| parts(samples.clone().map(|sample| &sample.from), by) > MOST_PARTS;
        if (expected.is_some() && !is_right) || (is_new_part && self.by.get(&state).is_some_and(explodes)) {
            self.by.insert(state, self.best_split(samples));
        }
    }

    /// Where two aspects settle as much, one that can be seen goes before history, and then the fewer parts win.
    fn best_split<'s>(&self, samples: impl Iterator<Item = &'s Sample>) -> Vec<Aspect> {
        let ways: Vec<Way<'_>> =
            samples.map(|sample| (&sample.from, sample.event, self.state(&sample.to))).collect();
        let mut chosen = Vec::new();
        let mut left = disagreements(&ways, &chosen);
        while left > 0 && chosen.len() < MOST_ASPECTS {
            let merits = self.allowed.iter().filter_map(|&aspect| {
                let by = [&chosen[..], &[aspect]].concat();
                let parts =
                    Some(parts(ways.iter().map(|way| way.0), &by)).filter(|&parts| parts <= MOST_PARTS)?;
                Some((disagreements(&ways, &by), Aspect::HISTORY.contains(&aspect), parts, aspect))
            });
            let Some((fewer, .., aspect)) = merits.min().filter(|&(fewer, ..)| fewer < left) else { break };
            chosen.push(aspect);
            left = fewer;
        }
        chosen
    }
}

type Way<'s> = (&'s Stand, EventId, StateId);

fn part(stand: &Stand, by: &[Aspect]) -> Digest {
    by.iter().fold(stand.state.0, |part, &aspect| part.and(stand.aspects[aspect]))
}

fn parts<'s>(stands: impl Iterator<Item = &'s Stand>, by: &[Aspect]) -> usize {
    stands.map(|stand| part(stand, by)).collect::<HashSet<_>>().len()
}

/// How many more ways the events lead than one each.
fn disagreements(ways: &[Way<'_>], by: &[Aspect]) -> usize {
    let mut ways: Vec<_> = ways.iter().map(|&(from, event, to)| (part(from, by), event, to)).collect();
    ways.sort_unstable();
    ways.dedup();
    ways.windows(2).filter(|pair| (pair[0].0, pair[0].1) == (pair[1].0, pair[1].1)).count()
}
