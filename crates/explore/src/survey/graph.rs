//! States, the moves that are untried in each, and where the others last led.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use statewalk_model::{ScreenId, StateId};
use statewalk_ui::{Digest, Gesture};

use crate::strategy::Outlook;

#[derive(Clone, PartialEq, Eq)]
pub enum Leg {
    Make(Digest),
    Open(String),
    Reset,
}

struct Node {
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
pub struct Graph {
    nodes: HashMap<StateId, Node>,
    /// The states with untried moves, by their numbers.
    frontier: BTreeMap<usize, StateId>,
    pub start: Option<StateId>,
    /// The states to which opening an address has led.
    pub openings: BTreeMap<StateId, String>,
}

impl Graph {
    pub fn visit(&mut self, outlook: &Outlook) {
        let (state, number) = (outlook.scene.part, self.nodes.len());
        let blank = || Node {
            number,
            screen: outlook.scene.screen,
            is_read: false,
            untried: Vec::new(),
            edges: BTreeMap::new(),
        };
        let node = self.nodes.entry(state).or_insert_with(blank);
        if outlook.forced().is_none() && !std::mem::replace(&mut node.is_read, true) {
            let mut distinct = HashSet::new();
            node.untried =
                outlook.moves.iter().map(|each| each.id).filter(|&id| distinct.insert(id)).collect();
            self.frontier.extend(node.untried.first().map(|_| (node.number, state)));
        }
    }

    /// Returns whether the move had not been made in that state.
    pub fn connect(&mut self, before: &Outlook, index: usize, after: Option<&Outlook>) -> bool {
        let (state, made) = (before.scene.part, &before.moves[index]);
        self.claim(state, made.id);
        let to = after.filter(|_| made.action.gesture != Gesture::Back).map(|after| after.scene.part);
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
        let id = *self.untried(state).first()?;
        Some(self.claim(state, id))
    }

    /// The states with untried moves, from the oldest.
    pub fn frontier(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator {
        self.frontier.values().copied()
    }

    /// The states that known moves lead to from this one, and itself, nearest first. Each comes with the state
    /// and the move before it.
    pub fn reachable(&self, from: StateId) -> impl Iterator<Item = (StateId, Option<(StateId, Digest)>)> {
        let mut seen = HashSet::from([from]);
        let mut open = VecDeque::from([(from, None)]);
        std::iter::from_fn(move || {
            let (state, by) = open.pop_front()?;
            for (&id, to) in self.nodes.get(&state).into_iter().flat_map(|node| &node.edges) {
                open.extend(to.filter(|&to| seen.insert(to)).map(|to| (to, Some((state, id)))));
            }
            Some((state, by))
        })
    }

    /// The shortest known way from `here`, or else one that begins with a reset or an address.
    pub fn way(&self, here: Option<StateId>, to: StateId) -> Option<Vec<Leg>> {
        let from = |from: StateId| {
            let mut came_by = HashMap::new();
            self.reachable(from).find(|&(state, by)| came_by.insert(state, by).is_none() && state == to)?;
            let backwards = std::iter::successors(came_by[&to], |(state, _)| came_by[state]);
            let mut way: Vec<_> = backwards.map(|(_, id)| Leg::Make(id)).collect();
            way.reverse();
            Some(way)
        };
        let by_reset = || Some([vec![Leg::Reset], from(self.start?)?].concat());
        let by_address = || {
            self.openings
                .iter()
                .find_map(|(&state, address)| Some([vec![Leg::Open(address.clone())], from(state)?].concat()))
        };
        here.and_then(from).or_else(by_reset).or_else(by_address)
    }
}
