//! Finds the strongly connected components in which a fair path can stay for ever, by Tarjan's algorithm.

use crate::graph::{StateIndex, StateSet, TransitionGraph, set_of, states};

const NONE: u32 = u32::MAX;

/// The components within a set of states that have a cycle and meet every fairness constraint.
pub struct FairCycles {
    /// The component of each state, or `NONE` if the state is on no fair cycle.
    components: Vec<u32>,
}

impl FairCycles {
    pub fn new(graph: &TransitionGraph, within: &StateSet, fairness: &[StateSet]) -> Self {
        let mut components = vec![NONE; graph.size()];
        let mut take = |members: &[StateIndex]| {
            let first = members[0];
            let has_cycle = members.len() > 1 || graph.successors(first).contains(&first);
            if has_cycle
                && fairness.iter().all(|set| members.iter().any(|&state| set.contains(state as usize)))
            {
                members.iter().for_each(|&state| components[state as usize] = first);
            }
        };
        let mut rest = within.clone();
        if let Some(hub) = hub_component(graph, within) {
            take(&states(&hub).collect::<Vec<_>>());
            rest.difference_with(&hub);
        }
        each_component(graph, &rest, take);
        Self { components }
    }

    pub fn has(&self, state: StateIndex) -> bool {
        self.components[state as usize] != NONE
    }

    pub fn states(&self) -> StateSet {
        set_of(self.components.len(), |state| self.has(state as StateIndex))
    }

    /// Returns the states after `entry` on a path that meets each constraint and comes back to `entry`.
    pub fn fair_loop(
        &self,
        graph: &TransitionGraph,
        entry: StateIndex,
        fair: &[StateSet],
    ) -> Vec<StateIndex> {
        let is_inside =
            |state: StateIndex| self.components[state as usize] == self.components[entry as usize];
        let mut lap = vec![entry];
        let go_to = |lap: &mut Vec<StateIndex>, is_goal: &dyn Fn(StateIndex) -> bool| {
            let next = graph.successors(lap[lap.len() - 1]).iter().copied();
            let path = graph.shortest_path(next, is_inside, |state| is_inside(state) && is_goal(state));
            lap.extend(path.expect("a component is connected"));
        };
        for set in fair {
            if !lap.iter().any(|&state| set.contains(state as usize)) {
                go_to(&mut lap, &|state| set.contains(state as usize));
            }
        }
        go_to(&mut lap, &|state| state == entry);
        lap.split_off(1)
    }
}

/// Finds the component of the state with the most edges, which is usually by far the largest. Two breadth-first
/// searches find it with fewer cache misses than one depth-first search (Slota, Rajamanickam and Madduri).
fn hub_component(graph: &TransitionGraph, within: &StateSet) -> Option<StateSet> {
    let degree = |graph: &TransitionGraph, state: StateIndex| {
        graph.successors(state).iter().filter(|&&next| within.contains(next as usize)).count()
    };
    let hub = states(within).max_by_key(|&state| degree(graph, state) * degree(graph.reversed(), state))?;
    let hub = set_of(graph.size(), |state| state == hub as usize);
    let after = graph.reachable(hub.clone(), within, u64::MAX);
    Some(graph.reversed().reachable(hub, &after, u64::MAX))
}

fn each_component(graph: &TransitionGraph, within: &StateSet, mut take: impl FnMut(&[StateIndex])) {
    // Each state's position on the stack, from 1. It is 0 before the state is met, and `NONE` once it is done.
    let mut indices: Vec<u32> =
        (0..graph.size()).map(|state| if within.contains(state) { 0 } else { NONE }).collect();
    let mut stack: Vec<StateIndex> = Vec::new();
    // This replaces recursion. A call has a state, its remaining successors, and the lowest position that it reaches.
    let mut calls: Vec<(StateIndex, &[StateIndex], u32)> = Vec::new();
    for root in states(within) {
        let mut entering = Some(root).filter(|&root| indices[root as usize] == 0);
        loop {
            if let Some(state) = entering.take() {
                stack.push(state);
                indices[state as usize] = stack.len() as u32;
                calls.push((state, graph.successors(state), stack.len() as u32));
            }
            let Some((state, left, lowest)) = calls.last_mut() else { break };
            if let Some(&next) = left.split_off_first() {
                match indices[next as usize] {
                    0 => entering = Some(next),
                    index => *lowest = index.min(*lowest),
                }
                continue;
            }
            let (index, lowest) = (indices[*state as usize], *lowest);
            calls.pop();
            if lowest == index {
                take(&stack[index as usize - 1..]);
                stack.drain(index as usize - 1..).for_each(|member| indices[member as usize] = NONE);
            } else if let Some((.., callers)) = calls.last_mut() {
                *callers = lowest.min(*callers);
            }
        }
    }
}
