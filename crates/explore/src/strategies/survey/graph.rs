//! States, the moves that are untried in each, and where the others last led.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use pathfinding::prelude::{bfs, bfs_reach};
use statewalk_model::{ScreenId, StateId};
use statewalk_ui::{Digest, Gesture};

use crate::strategies::AvailableMoves;

#[derive(Clone, PartialEq, Eq)]
pub enum RouteStep {
    Make(Digest),
    Open(String),
    Reset,
}

struct StateNode {
    /// How many states were seen before it.
    number: usize,
    screen: ScreenId,
    /// Whether its moves have been listed.
    is_read: bool,
    /// From the top of the screen down. A move leaves this list as it is chosen, so no two workers take it.
    untried: Vec<Digest>,
    /// Nothing is known of where a move leads that stopped the app, or that depends on the way there.
    edges: BTreeMap<Digest, Option<StateId>>,
}

#[derive(Default)]
pub struct StateGraph {
    nodes: HashMap<StateId, StateNode>,
    /// The states with untried moves, by their numbers.
    frontier: BTreeMap<usize, StateId>,
    pub start: Option<StateId>,
    /// The states to which opening an address has led.
    pub openings: BTreeMap<StateId, String>,
}

impl StateGraph {
    pub fn visit(&mut self, available: &AvailableMoves) {
        let (state, screen, number) = (available.observed.part, available.observed.screen, self.nodes.len());
        let unread = StateNode { number, screen, is_read: false, untried: vec![], edges: BTreeMap::new() };
        let node = self.nodes.entry(state).or_insert(unread);
        if available.forced().is_none() && !std::mem::replace(&mut node.is_read, true) {
            node.untried = available.moves.iter().map(|each| each.id).unique().collect();
            if !node.untried.is_empty() {
                self.frontier.insert(node.number, state);
            }
        }
    }

    /// Returns whether the move had not been made in that state.
    pub fn connect(&mut self, before: &AvailableMoves, index: usize, after: Option<&AvailableMoves>) -> bool {
        let (state, made) = (before.observed.part, &before.moves[index]);
        self.claim(state, made.id);
        let to =
            if made.action.gesture == Gesture::Back { None } else { after.map(|after| after.observed.part) };
        self.nodes.get_mut(&state).is_some_and(|node| node.edges.insert(made.id, to).is_none())
    }

    pub fn screen(&self, state: StateId) -> ScreenId {
        self.nodes[&state].screen
    }

    pub fn untried(&self, state: StateId) -> &[Digest] {
        &self.nodes[&state].untried
    }

    /// Takes a move off the untried ones, and returns it.
    pub fn claim(&mut self, state: StateId, id: Digest) -> Digest {
        if let Some(node) = self.nodes.get_mut(&state) {
            node.untried.retain(|&other| other != id);
            if node.untried.is_empty() {
                self.frontier.remove(&node.number);
            }
        }
        id
    }

    /// Claims the first untried move of a state.
    pub fn claim_first(&mut self, state: StateId) -> Option<Digest> {
        self.untried(state).first().copied().map(|id| self.claim(state, id))
    }

    /// The states with untried moves, from the oldest.
    pub fn frontier(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator {
        self.frontier.values().copied()
    }

    /// The moves that are known to lead somewhere from a state, each with where it leads.
    fn edges(&self, from: StateId) -> impl Iterator<Item = (Digest, StateId)> {
        let edges = self.nodes.get(&from).into_iter().flat_map(|node| &node.edges);
        edges.filter_map(|(&id, &to)| Some((id, to?)))
    }

    /// This state and those that known moves lead to from it, nearest first.
    pub fn reachable(&self, from: StateId) -> impl Iterator<Item = StateId> {
        bfs_reach(from, |&state| self.edges(state).map(|(_, to)| to))
    }

    /// The shortest known way from `here`, or else one that begins with a reset or an address.
    pub fn way(&self, here: Option<StateId>, to: StateId) -> Option<Vec<RouteStep>> {
        let from = |from: StateId| {
            let states = bfs(&from, |&state| self.edges(state).map(|(_, to)| to), |&state| state == to)?;
            let step = |(&from, &next)| {
                self.edges(from).find(|&(_, to)| to == next).map(|(id, _)| RouteStep::Make(id))
            };
            states.iter().tuple_windows().map(step).collect::<Option<Vec<_>>>()
        };
        let by_reset = || Some([vec![RouteStep::Reset], from(self.start?)?].concat());
        let by_address = |(&state, address): (_, &String)| {
            Some([vec![RouteStep::Open(address.clone())], from(state)?].concat())
        };
        here.and_then(from).or_else(by_reset).or_else(|| self.openings.iter().find_map(by_address))
    }
}
