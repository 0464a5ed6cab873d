//! Evaluates the three existential operators, to which all others reduce, on sets of states.
//!
//! Only fair paths count: those that go on for ever, and meet each constraint again and again.

use crate::StepBounds;
use crate::check::cycles::FairCycles;
use crate::graph::{StateIndex, StateSet, TransitionGraph, everything, states};

pub struct FairPaths<'g> {
    pub graph: &'g TransitionGraph,
    pub constraints: Vec<StateSet>,
    /// The states in which a fair path starts.
    pub fair: StateSet,
}

impl<'g> FairPaths<'g> {
    /// With no constraints every state is fair: one that has no successor here has some that are not known.
    pub fn new(graph: &'g TransitionGraph, constraints: Vec<StateSet>) -> Self {
        let mut paths = Self { graph, constraints, fair: everything(graph.size()) };
        if !paths.constraints.is_empty() {
            paths.fair = paths.globally(&paths.fair);
        }
        paths
    }

    pub fn next(&self, goal: &StateSet) -> StateSet {
        self.graph.preimage(&(goal & &self.fair))
    }

    pub fn until(&self, hold: &StateSet, goal: &StateSet, bounds: Option<StepBounds>) -> StateSet {
        let (first, span) = bounds.map_or((0, u64::MAX), |bounds| (bounds.first, bounds.span()));
        let within_span = self.graph.reversed().reachable(goal & &self.fair, hold, span);
        repeat(first, within_span, |later| hold & &self.graph.preimage(later))
    }

    /// Finds where `keep` can hold for ever, or up to and including a state where `stop` holds.
    pub fn release(&self, stop: &StateSet, keep: &StateSet, bounds: Option<StepBounds>) -> StateSet {
        let (stop, keep) = (stop & &self.fair, keep & &self.fair);
        match bounds {
            Some(bounds) => {
                let within_span = self.lasts_for(&stop, &keep, bounds.span());
                repeat(bounds.first, within_span, |later| &stop | &self.graph.preimage(later))
            }
            None if self.constraints.is_empty() => self.lasts_for(&stop, &keep, u64::MAX),
            None => &self.globally(&keep) | &self.until(&keep, &(&stop & &keep), None),
        }
    }

    fn globally(&self, keep: &StateSet) -> StateSet {
        let cycles = FairCycles::new(self.graph, keep, &self.constraints);
        self.graph.reversed().reachable(cycles.states(), keep, u64::MAX)
    }

    /// Finds where `keep` can hold for this many steps, or until `stop`, by removing states with no successor left.
    fn lasts_for(&self, stop: &StateSet, keep: &StateSet, steps: u64) -> StateSet {
        let Some(more_rounds) = steps.checked_sub(1) else { return keep.clone() };
        let (mut left, mut gone) = (keep.clone(), StateSet::with_capacity(keep.len()));
        let mut successors = vec![0_u32; keep.len()];
        for state in states(keep).filter(|&state| !stop.contains(state as usize)) {
            let kept =
                self.graph.successors(state).iter().filter(|&&next| keep.contains(next as usize)).count();
            successors[state as usize] = kept as u32;
            gone.set(state as usize, kept == 0);
        }
        left.difference_with(&gone);
        self.graph.reversed().breadth_first(&gone, more_rounds, |earlier: StateIndex| {
            let count = &mut successors[earlier as usize];
            let is_last = *count == 1;
            *count = count.saturating_sub(1);
            if is_last {
                left.remove(earlier as usize);
            }
            is_last
        });
        left
    }
}

fn repeat(times: u64, mut set: StateSet, step: impl Fn(&StateSet) -> StateSet) -> StateSet {
    for _ in 0..times {
        let next = step(&set);
        if next == set {
            break;
        }
        set = next;
    }
    set
}
