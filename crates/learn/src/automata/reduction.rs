//! Makes an automaton smaller without changing which traces it accepts.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::automata::{Edge, State};
use crate::{Automaton, Letter, TraceSample};

/// Refinement needs a round for each step that tells two states apart, so a long chain takes quadratic time.
const MAX_WORK: usize = 20_000_000;
/// Reducing a larger automaton takes longer than learning it, and seldom makes it small enough to read.
const MAX_STATES: usize = 10_000;

impl Automaton {
    /// Returns the minimal deterministic automaton unless that is larger, and counts how often the traces take each
    /// edge.
    pub(crate) fn reduced(self, sample: &TraceSample<'_>) -> Self {
        if self.states() > MAX_STATES {
            return self;
        }
        let minimal = self.minimised();
        let other = minimal.determinised(4 * minimal.states() + 1000).map(Self::minimised);
        let mut best = other.filter(|other| other.states() <= minimal.states()).unwrap_or(minimal);
        let mut counts = vec![0; best.transitions()];
        best.replay(sample, |edge, _, _| counts[edge] += 1);
        best.edges.iter_mut().zip(counts).for_each(|(edge, count)| edge.count = count);
        best
    }

    /// Runs the subset construction, and gives up beyond `max` states.
    fn determinised(&self, max: usize) -> Option<Self> {
        let mut sets: IndexSet<_, FxBuildHasher> = [self.initial().collect_vec()].into_iter().collect();
        let (mut states, mut edges, mut work) = (Vec::new(), Vec::new(), 0);
        while let Some(set) = sets.get_index(states.len()) {
            let (from, mut targets) = (states.len(), BTreeMap::<Letter, Vec<usize>>::new());
            let is_final = set.iter().any(|&state| self.states[state].is_final);
            states.push(State { is_initial: from == 0, is_final, ..State::default() });
            for edge in set.iter().flat_map(|&state| self.leaving(state)) {
                targets.entry(edge.letter).or_default().push(edge.to);
                work += 1;
            }
            for (letter, set) in targets {
                let (to, _) = sets.insert_full(set.into_iter().sorted_unstable().dedup().collect());
                edges.push(Edge { from, letter, to, ..Edge::default() });
            }
            if sets.len() > max || work > MAX_WORK {
                return None;
            }
        }
        Some(Self::new(states, edges))
    }

    /// Merges the states that no trace tells apart, by Moore's refinement.
    fn minimised(self) -> Self {
        let mut classes: Vec<_> = self.states.iter().map(|state| usize::from(state.is_final)).collect();
        let mut count = 0;
        for _ in 0..MAX_WORK / (self.states() + self.transitions() + 1) {
            let mut numbers = FxHashMap::default();
            let refined = (0..self.states()).map(|state| {
                let moves = self.leaving(state).iter().map(|edge| (edge.letter, classes[edge.to]));
                let moves = moves.sorted_unstable().dedup().collect_vec();
                let next = numbers.len();
                *numbers.entry((classes[state], moves)).or_insert(next)
            });
            classes = refined.collect();
            if std::mem::replace(&mut count, numbers.len()) == count {
                return self.quotient(&classes);
            }
        }
        self
    }

    /// Makes one state of each class. A class is a number below the number of states.
    pub(crate) fn quotient(self, classes: &[usize]) -> Self {
        let mut states = vec![State::default(); classes.iter().max().map_or(0, |last| last + 1)];
        for (state, &class) in self.states.into_iter().zip(classes) {
            let joint = &mut states[class];
            joint.is_initial |= state.is_initial;
            joint.is_final |= state.is_final;
            if joint.name.is_empty() {
                joint.name = state.name;
            }
        }
        let renumbered = |edge: Edge| Edge { from: classes[edge.from], to: classes[edge.to], ..edge };
        Self::new(states, self.edges.into_iter().map(renumbered).collect())
    }
}
