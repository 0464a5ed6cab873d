//! A directed graph in two flat arrays, and the searches over it.

use std::collections::VecDeque;
use std::sync::OnceLock;

pub type State = u32;
pub type Set = fixedbitset::FixedBitSet;

/// Those of the first `size` states that fit.
pub fn set_of(size: usize, mut fits: impl FnMut(usize) -> bool) -> Set {
    let mut set = Set::with_capacity(size);
    (0..size).filter(|&state| fits(state)).for_each(|state| set.insert(state));
    set
}

pub(crate) fn everything(size: usize) -> Set {
    complement(&Set::with_capacity(size))
}

pub(crate) fn complement(set: &Set) -> Set {
    let mut others = set.clone();
    others.toggle_range(..);
    others
}

pub(crate) fn states(set: &Set) -> impl Iterator<Item = State> {
    set.ones().map(|state| state as State)
}

#[derive(Debug)]
pub struct Graph {
    /// Where each state's successors start, and where the last one's end.
    starts: Vec<u32>,
    successors: Vec<State>,
    reversed: OnceLock<Box<Self>>,
}

impl Graph {
    pub fn new(size: usize, edges: impl Iterator<Item = (State, State)> + Clone) -> Self {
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

    pub fn after(&self, state: State) -> &[State] {
        &self.successors[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    pub fn edges(&self) -> impl Iterator<Item = (State, State)> + Clone {
        (0..self.size() as State).flat_map(|from| self.after(from).iter().map(move |&to| (from, to)))
    }

    pub(crate) fn reversed(&self) -> &Self {
        self.reversed
            .get_or_init(|| Box::new(Self::new(self.size(), self.edges().map(|(from, to)| (to, from)))))
    }

    /// The successors of a set.
    pub(crate) fn image(&self, of: &Set) -> Set {
        let mut image = Set::with_capacity(self.size());
        states(of).flat_map(|state| self.after(state)).for_each(|&next| image.insert(next as usize));
        image
    }

    /// The states with a successor in a set.
    pub(crate) fn preimage(&self, of: &Set) -> Set {
        set_of(self.size(), |state| self.after(state as State).iter().any(|&next| of.contains(next as usize)))
    }

    /// The sources, and what they lead to in at most `most` steps that each end `within`.
    pub fn reach(&self, sources: Set, within: &Set, most: u64) -> Set {
        let mut unseen = within.clone();
        unseen.difference_with(&sources);
        self.spread(&sources, most, |next| {
            let is_new = unseen.contains(next as usize);
            unseen.remove(next as usize);
            is_new
        });
        let mut reached = within.clone();
        reached.difference_with(&unseen);
        &reached | &sources
    }

    /// Breadth first for `most` rounds. `enters` hears of each edge that is followed, and says whether to go on.
    pub(crate) fn spread(&self, sources: &Set, most: u64, mut enters: impl FnMut(State) -> bool) {
        let (mut level, mut next): (Vec<State>, _) = (states(sources).collect(), Vec::new());
        let mut sorter = Set::with_capacity(self.size());
        for _ in 0..most {
            for &state in &level {
                next.extend(self.after(state).iter().filter(|&&successor| enters(successor)));
            }
            level.clear();
            if next.is_empty() {
                break;
            } else if next.len() < self.size() / 256 {
                std::mem::swap(&mut level, &mut next);
            } else {
                // In order, a large level reads the arrays from end to end, and so seldom misses the cache.
                next.drain(..).for_each(|state| sorter.insert(state as usize));
                level.extend(states(&sorter));
                sorter.clear();
            }
        }
    }

    /// A shortest path from a source to a goal. It goes on only from states that `pass`.
    pub fn shortest(
        &self,
        sources: impl IntoIterator<Item = State>,
        pass: impl Fn(State) -> bool,
        is_goal: impl Fn(State) -> bool,
    ) -> Option<Vec<State>> {
        const UNSEEN: State = State::MAX;
        let mut parents = vec![UNSEEN; self.size()];
        let mut queue: VecDeque<State> = sources.into_iter().collect();
        queue.iter().for_each(|&source| parents[source as usize] = source);
        while let Some(state) = queue.pop_front() {
            if is_goal(state) {
                let earlier =
                    |&state: &State| Some(parents[state as usize]).filter(|&parent| parent != state);
                let mut path: Vec<_> = std::iter::successors(Some(state), earlier).collect();
                path.reverse();
                return Some(path);
            }
            for &next in self.after(state).iter().filter(|_| pass(state)) {
                if parents[next as usize] == UNSEEN {
                    parents[next as usize] = state;
                    queue.push_back(next);
                }
            }
        }
        None
    }
}
