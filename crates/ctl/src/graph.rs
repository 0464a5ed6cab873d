//! Stores a directed graph in two flat arrays, and searches it.
//!
//! These searches are the inner loop of the checker. They mark states in bit sets, where `pathfinding` would hash each one.

use std::sync::OnceLock;

const BLOCK: usize = 1 << 13;

pub type StateIndex = u32;
pub type StateSet = fixedbitset::FixedBitSet;

/// Collects the states below `size` that fit.
pub fn set_of(size: usize, mut fits: impl FnMut(usize) -> bool) -> StateSet {
    let mut set = StateSet::with_capacity(size);
    (0..size).filter(|&state| fits(state)).for_each(|state| set.insert(state));
    set
}

pub(crate) fn everything(size: usize) -> StateSet {
    complement(&StateSet::with_capacity(size))
}

pub(crate) fn complement(set: &StateSet) -> StateSet {
    let mut others = set.clone();
    others.toggle_range(..);
    others
}

pub(crate) fn states(set: &StateSet) -> impl Iterator<Item = StateIndex> {
    set.ones().map(|state| state as StateIndex)
}

#[derive(Debug)]
pub struct TransitionGraph {
    /// Where each state's successors start, and where the last one's end.
    starts: Vec<u32>,
    successors: Vec<StateIndex>,
    reversed: OnceLock<Box<Self>>,
}

impl TransitionGraph {
    pub fn new(size: usize, edges: impl Iterator<Item = (StateIndex, StateIndex)> + Clone) -> Self {
        let mut starts = vec![0_u32; size + 2];
        edges.clone().for_each(|(from, _)| starts[from as usize + 2] += 1);
        (2..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut successors = vec![0; starts[size + 1] as usize];
        edges.for_each(|(from, to)| {
            let next = &mut starts[from as usize + 1];
            successors[*next as usize] = to;
            *next += 1;
        });
        starts.pop();
        Self { starts, successors, reversed: OnceLock::new() }
    }

    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn successors(&self, state: StateIndex) -> &[StateIndex] {
        &self.successors[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    pub fn edges(&self) -> impl Iterator<Item = (StateIndex, StateIndex)> + Clone {
        (0..self.size() as StateIndex)
            .flat_map(|from| self.successors(from).iter().map(move |&to| (from, to)))
    }

    pub(crate) fn reversed(&self) -> &Self {
        self.reversed.get_or_init(|| Box::new(self.reverse()))
    }

    /// The edges are first split into blocks by their targets, so that sorting each block fits in the cache.
    fn reverse(&self) -> Self {
        let mut ends = vec![0; self.size().div_ceil(BLOCK) + 1];
        self.successors.iter().for_each(|&to| ends[to as usize / BLOCK + 1] += 1);
        (1..ends.len()).for_each(|block| ends[block] += ends[block - 1]);
        let (mut sources, mut indices) = (vec![0; self.successors.len()], vec![0_u16; self.successors.len()]);
        self.edges().for_each(|(from, to)| {
            let end = &mut ends[to as usize / BLOCK];
            (sources[*end], indices[*end]) = (from, (to as usize % BLOCK) as u16);
            *end += 1;
        });
        let (mut starts, mut start) = (Vec::with_capacity(self.starts.len()), 0);
        starts.push(0);
        for (first, end) in (0..self.size()).step_by(BLOCK).zip(ends) {
            let targets = indices[start..end].iter().map(|&index| index.into());
            let edges = targets.zip(sources[start..end].iter().copied());
            let block = Self::new(BLOCK.min(self.size() - first), edges);
            sources[start..end].copy_from_slice(&block.successors);
            starts.extend(block.starts[1..].iter().map(|offset| offset + start as u32));
            start = end;
        }
        Self { starts, successors: sources, reversed: OnceLock::new() }
    }

    /// The successors of a set.
    pub(crate) fn image(&self, of: &StateSet) -> StateSet {
        let mut image = StateSet::with_capacity(self.size());
        states(of).flat_map(|state| self.successors(state)).for_each(|&next| image.insert(next as usize));
        image
    }

    /// The states with a successor in a set.
    pub(crate) fn preimage(&self, of: &StateSet) -> StateSet {
        set_of(self.size(), |state| {
            self.successors(state as StateIndex).iter().any(|&next| of.contains(next as usize))
        })
    }

    /// Finds the sources, and all that they reach in at most `max` steps without leaving `within`.
    pub fn reachable(&self, sources: StateSet, within: &StateSet, max: u64) -> StateSet {
        let mut unseen = within.clone();
        unseen.difference_with(&sources);
        self.breadth_first(&sources, max, |next| {
            let is_new = unseen.contains(next as usize);
            unseen.remove(next as usize);
            is_new
        });
        let mut reached = within.clone();
        reached.difference_with(&unseen);
        &reached | &sources
    }

    /// Searches for `max` rounds. `enters` is given the target of each edge, and says whether to go on from there.
    pub(crate) fn breadth_first(
        &self,
        sources: &StateSet,
        max: u64,
        mut enters: impl FnMut(StateIndex) -> bool,
    ) {
        let mut level: Vec<StateIndex> = states(sources).collect();
        for _ in 0..max {
            level = self.level_after(&level, |_| true, &mut enters);
            if level.is_empty() {
                break;
            }
        }
    }

    fn level_after(
        &self,
        level: &[StateIndex],
        pass: impl Fn(StateIndex) -> bool,
        mut enters: impl FnMut(StateIndex) -> bool,
    ) -> Vec<StateIndex> {
        let passing = level.iter().filter(|&&state| pass(state));
        if level.len() < self.size() / 256 {
            let next = passing.flat_map(|&state| self.successors(state));
            return next.copied().filter(|&next| enters(next)).collect();
        }
        // A large level is sorted, so that it reads the arrays from end to end and seldom misses the cache.
        let mut next = StateSet::with_capacity(self.size());
        for &state in passing {
            self.successors(state).iter().filter(|&&to| enters(to)).for_each(|&to| next.insert(to as usize));
        }
        states(&next).collect()
    }

    /// Finds a shortest path from a source to a goal. It goes on only from states that `pass`.
    pub fn shortest_path(
        &self,
        sources: impl IntoIterator<Item = StateIndex>,
        pass: impl Fn(StateIndex) -> bool,
        is_goal: impl Fn(StateIndex) -> bool,
    ) -> Option<Vec<StateIndex>> {
        let mut seen = StateSet::with_capacity(self.size());
        let mut level: Vec<StateIndex> =
            sources.into_iter().filter(|&state| !seen.put(state as usize)).collect();
        let mut earlier = Vec::new();
        let goal = loop {
            if let Some(&goal) = level.iter().find(|&&state| is_goal(state)) {
                break goal;
            }
            let next = self.level_after(&level, &pass, |next| !seen.put(next as usize));
            if next.is_empty() {
                return None;
            }
            earlier.push(std::mem::replace(&mut level, next));
        };
        let mut path = vec![goal];
        for level in earlier.iter().rev() {
            let target = path[path.len() - 1];
            path.push(*level.iter().find(|&&state| pass(state) && self.successors(state).contains(&target))?);
        }
        path.reverse();
        Some(path)
    }
}
