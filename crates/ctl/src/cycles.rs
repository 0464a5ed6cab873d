//! Where a path can stay for ever and be fair: Tarjan's components, found without recursion.

use crate::graph::{Graph, Set, State, set_of, states};

const NONE: u32 = u32::MAX;

/// The components within a set of states that have a cycle and meet every fairness constraint.
pub struct Cycles {
    /// For each state, its component if that is such a one.
    components: Vec<u32>,
}

impl Cycles {
    pub fn new(graph: &Graph, within: &Set, fairness: &[Set]) -> Self {
        let mut components = vec![NONE; graph.size()];
        let mut take = |members: &[State]| {
            let first = members[0];
            let has_cycle = members.len() > 1 || graph.after(first).contains(&first);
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

    pub fn has(&self, state: State) -> bool {
        self.components[state as usize] != NONE
    }

    pub fn states(&self) -> Set {
        set_of(self.components.len(), |state| self.has(state as State))
    }

    /// The states after `entry` on a way that meets each constraint and ends at `entry` again.
    pub fn round(&self, graph: &Graph, entry: State, fairness: &[Set]) -> Vec<State> {
        let is_inside = |state: State| self.components[state as usize] == self.components[entry as usize];
        let mut round = vec![entry];
        let go_to = |round: &mut Vec<State>, is_goal: &dyn Fn(State) -> bool| {
            let next = graph.after(round[round.len() - 1]).iter().copied();
            let way = graph.shortest(next, is_inside, |state| is_inside(state) && is_goal(state));
            round.extend(way.expect("a component is connected"));
        };
        for set in fairness {
            if !round.iter().any(|&state| set.contains(state as usize)) {
                go_to(&mut round, &|state| set.contains(state as usize));
            }
        }
        go_to(&mut round, &|state| state == entry);
        round.split_off(1)
    }
}

/// That of the state with the most edges. It is mostly far the largest, and two searches by breadth find it with few of
/// the cache misses that one by depth has (Slota, Rajamanickam and Madduri).
fn hub_component(graph: &Graph, within: &Set) -> Option<Set> {
    let degree = |graph: &Graph, state: State| {
        graph.after(state).iter().filter(|&&next| within.contains(next as usize)).count()
    };
    let hub = states(within).max_by_key(|&state| degree(graph, state) * degree(graph.reversed(), state))?;
    let hub = set_of(graph.size(), |state| state == hub as usize);
    let after = graph.reach(hub.clone(), within, u64::MAX);
    Some(graph.reversed().reach(hub, &after, u64::MAX))
}

fn each_component(graph: &Graph, within: &Set, mut take: impl FnMut(&[State])) {
    // A state's place on the stack, from 1. With 0 it has not been met, and with `NONE` it is done with.
    let mut places: Vec<u32> =
        (0..graph.size()).map(|state| if within.contains(state) { 0 } else { NONE }).collect();
    let mut stack: Vec<State> = Vec::new();
    // Each state that is being searched, its successors that are left, and the lowest place that it leads to.
    let mut calls: Vec<(State, &[State], u32)> = Vec::new();
    for root in states(within) {
        let mut entering = Some(root).filter(|&root| places[root as usize] == 0);
        loop {
            if let Some(state) = entering.take() {
                stack.push(state);
                places[state as usize] = stack.len() as u32;
                calls.push((state, graph.after(state), stack.len() as u32));
            }
            let Some((state, left, lowest)) = calls.last_mut() else { break };
            if let Some(&next) = left.split_off_first() {
                match places[next as usize] {
                    0 => entering = Some(next),
                    place => *lowest = place.min(*lowest),
                }
                continue;
            }
            let (place, lowest) = (places[*state as usize], *lowest);
            calls.pop();
            if lowest == place {
                take(&stack[place as usize - 1..]);
                stack.drain(place as usize - 1..).for_each(|member| places[member as usize] = NONE);
            } else if let Some((.., callers)) = calls.last_mut() {
                *callers = lowest.min(*callers);
            }
        }
    }
}
