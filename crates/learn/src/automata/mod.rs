//! Defines the automaton that every passive learner gives. It may be nondeterministic.

pub(crate) mod accepting_path;
pub mod diagram;
pub(crate) mod guard;
mod reduction;

use std::ops::Range;

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use crate::automata::accepting_path::AcceptingPathSearch;
use crate::automata::guard::ArgumentGuard;
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Letter, TraceSample};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// It is empty if the learner knows no name for the state.
    pub name: String,
    pub is_initial: bool,
    /// Whether a trace may end here.
    pub is_final: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Edge {
    pub from: usize,
    pub letter: Letter,
    pub to: usize,
    pub output: Symbol,
    pub guard: ArgumentGuard,
    /// How often the traces took it.
    pub count: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Automaton {
    pub(crate) states: Vec<State>,
    /// The edges are sorted by source, and then by letter.
    pub(crate) edges: Vec<Edge>,
    /// Where each state's edges start, and where the last one's end.
    starts: Vec<usize>,
    /// Whether its counts are meant as probabilities.
    pub(crate) is_stochastic: bool,
}

impl Automaton {
    /// Joins equal edges, drops unreachable states and those that reach no end, and numbers the rest breadth first.
    pub(crate) fn new(states: Vec<State>, edges: Vec<Edge>) -> Self {
        let raw = Self::indexed(states, edges);
        let is_alive = raw.alive();
        let successors = |state| raw.leaving(state).iter().map(|edge| edge.to).filter(|&to| is_alive[to]);
        let order = raw.breadth_first(raw.initial(), successors);
        let mut numbers = vec![usize::MAX; raw.states.len()];
        order.iter().enumerate().for_each(|(number, &state)| numbers[state] = number);
        let kept = raw.edges.into_iter().filter(|edge| numbers[edge.from] != usize::MAX && is_alive[edge.to]);
        let edges =
            kept.map(|edge| Edge { from: numbers[edge.from], to: numbers[edge.to], ..edge }).collect();
        Self::indexed(order.into_iter().map(|state| raw.states[state].clone()).collect(), edges)
    }

    fn indexed(states: Vec<State>, mut edges: Vec<Edge>) -> Self {
        let key = |edge: &Edge| (edge.from, edge.letter, edge.to, edge.output);
        edges.sort_unstable_by_key(key);
        edges.dedup_by(|later, kept| {
            let is_same = key(later) == key(kept);
            if is_same {
                kept.count += later.count;
                kept.guard.join(&later.guard);
            }
            is_same
        });
        let starts =
            (0..=states.len()).map(|state| edges.partition_point(|edge| edge.from < state)).collect();
        Self { states, edges, starts, is_stochastic: false }
    }

    /// The states from which a final state can be reached.
    fn alive(&self) -> FixedBitSet {
        let arrivals = self.edges.iter().map(|edge| (edge.to, edge.from)).sorted_unstable().collect_vec();
        let sources = |state| {
            let from_here = arrivals[arrivals.partition_point(|&(to, _)| to < state)..].iter();
            from_here.take_while(move |&&(to, _)| to == state).map(|&(_, from)| from)
        };
        let finals = self.states.iter().positions(|state| state.is_final);
        self.breadth_first(finals, sources).into_iter().collect()
    }

    /// Lists the starts, and then the states that they lead to. With `bfs_reach` of `pathfinding` here, learning from
    /// small logs took about a tenth longer.
    fn breadth_first<I: Iterator<Item = usize>>(
        &self,
        starts: impl Iterator<Item = usize>,
        next: impl Fn(usize) -> I,
    ) -> Vec<usize> {
        let mut seen = FixedBitSet::with_capacity(self.states.len());
        let (mut order, mut done) = (starts.filter(|&state| !seen.put(state)).collect_vec(), 0);
        while let Some(&state) = order.get(done) {
            order.extend(next(state).filter(|&to| !seen.put(to)));
            done += 1;
        }
        order
    }

    pub fn states(&self) -> usize {
        self.states.len()
    }

    pub fn transitions(&self) -> usize {
        self.edges.len()
    }

    pub(crate) fn initial(&self) -> impl Iterator<Item = usize> {
        self.states.iter().positions(|state| state.is_initial)
    }

    pub(crate) fn leaving(&self, state: usize) -> &[Edge] {
        &self.edges[self.starts[state]..self.starts[state + 1]]
    }

    /// The indices of the edges that leave a state by a letter.
    pub(crate) fn by(&self, state: usize, letter: Letter) -> Range<usize> {
        let (edges, start) = (self.leaving(state), self.starts[state]);
        start + edges.partition_point(|edge| edge.letter < letter)
            ..start + edges.partition_point(|edge| edge.letter <= letter)
    }

    /// Whether it has these events as a whole trace, whatever their arguments and outputs.
    pub fn accepts(&self, events: &[Letter]) -> bool {
        AcceptingPathSearch::new(self).find(events, |_, _| true).is_some()
    }

    /// Follows one accepting path for each trace, and calls `see` with each edge, the trace and the event's index.
    pub(crate) fn replay(&self, sample: &TraceSample<'_>, mut see: impl FnMut(usize, &AbstractTrace, usize)) {
        let mut search = AcceptingPathSearch::new(self);
        for trace in sample.possible() {
            let path = search.find(&trace.events, |_, _| true).unwrap_or_default();
            path.iter().enumerate().for_each(|(index, &edge)| see(edge, trace, index));
        }
    }

    /// For each edge, its share of all departures from its state.
    pub(crate) fn shares(&self) -> Vec<f64> {
        let of_state = |state| {
            let total = self.leaving(state).iter().map(|edge| edge.count).sum::<u64>().max(1);
            self.leaving(state).iter().map(move |edge| edge.count as f64 / total as f64)
        };
        (0..self.states.len()).flat_map(of_state).collect()
    }

    /// Takes the counts as probabilities, and drops the edges that have under this share of their state's departures.
    pub(crate) fn stochastic(self, rare: f64) -> Self {
        let shares = self.shares();
        let kept = self.edges.into_iter().zip(shares).filter(|&(_, share)| share >= rare);
        Self { is_stochastic: true, ..Self::new(self.states, kept.map(|(edge, _)| edge).collect()) }
    }
}

/// Gathers the states and edges that traces pass. A state is identified by a key.
pub(crate) struct AutomatonBuilder<K> {
    numbers: rustc_hash::FxHashMap<K, usize>,
    pub states: Vec<State>,
    counts: rustc_hash::FxHashMap<(usize, Letter, usize, Symbol), u64>,
}

impl<K: Eq + std::hash::Hash> AutomatonBuilder<K> {
    pub fn new() -> Self {
        Self { numbers: Default::default(), states: Vec::new(), counts: Default::default() }
    }

    pub fn state(&mut self, key: K, name: impl FnOnce() -> String) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.states.push(State { name: name(), ..State::default() });
            self.states.len() - 1
        })
    }

    pub fn link(&mut self, from: usize, letter: Letter, to: usize, output: Symbol) {
        *self.counts.entry((from, letter, to, output)).or_default() += 1;
    }

    pub fn finish(mut self, sample: &TraceSample<'_>) -> Automaton {
        self.states.iter_mut().for_each(|state| state.is_final |= sample.corpus.has_prefixes);
        let edge =
            |((from, letter, to, output), count)| Edge { from, letter, to, output, count, ..Edge::default() };
        Automaton::new(self.states, self.counts.into_iter().map(edge).collect())
    }
}
