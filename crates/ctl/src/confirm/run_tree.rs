//! Holds the runs that were really seen as a tree, in which runs with the same beginning share their nodes.
//!
//! A structure joins the steps of all runs wherever their states look alike. A path of this tree was taken in one piece.

use std::collections::{HashMap, HashSet};

use crate::graph::{StateIndex, StateSet, TransitionGraph, set_of};

pub(crate) type RunNodeId = StateIndex;

/// How a run came to a state. `from` is the index of an earlier visit.
#[derive(Clone, Copy, Debug)]
pub enum VisitOrigin {
    Reset,
    /// The run took an action that is an edge of the structure, or that changed nothing.
    Step {
        from: usize,
        action: u64,
    },
    /// The run took an action that the structure leaves out.
    Jump {
        from: usize,
        action: u64,
    },
    Unknown,
}

struct RunNode {
    state: StateIndex,
    /// A root is its own parent.
    parent: RunNodeId,
    action: u64,
    is_jump: bool,
    depth: usize,
    latest: usize,
}

#[derive(Default)]
pub struct RunTree {
    nodes: Vec<RunNode>,
}

impl RunTree {
    pub fn new(visits: impl IntoIterator<Item = (VisitOrigin, StateIndex)>) -> Self {
        let (mut nodes, mut known) = (Vec::<RunNode>::new(), HashMap::new());
        let mut points: Vec<Option<RunNodeId>> = Vec::new();
        for (visit, (origin, state)) in visits.into_iter().enumerate() {
            let path = match origin {
                VisitOrigin::Reset => Some((None, 0)),
                VisitOrigin::Step { from, action } | VisitOrigin::Jump { from, action } => {
                    points[from].map(|parent| (Some(parent), action))
                }
                VisitOrigin::Unknown => None,
            };
            points.push(path.map(|(parent, action)| {
                let point = *known.entry((parent, action, state)).or_insert_with(|| {
                    let id = nodes.len() as RunNodeId;
                    let depth = parent.map_or(0, |parent| nodes[parent as usize].depth + 1);
                    let is_jump = matches!(origin, VisitOrigin::Jump { .. });
                    let parent = parent.unwrap_or(id);
                    nodes.push(RunNode { state, parent, action, is_jump, depth, latest: 0 });
                    id
                });
                nodes[point as usize].latest = visit;
                point
            }));
        }
        Self { nodes }
    }

    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn state(&self, point: RunNodeId) -> StateIndex {
        self.nodes[point as usize].state
    }

    pub(crate) fn depth(&self, point: RunNodeId) -> usize {
        self.nodes[point as usize].depth
    }

    /// The last of the visits that a node stands for.
    pub(crate) fn visit(&self, point: RunNodeId) -> usize {
        self.nodes[point as usize].latest
    }

    pub(crate) fn has_jumps(&self) -> bool {
        self.nodes.iter().any(|node| node.is_jump)
    }

    pub(crate) fn roots(&self) -> StateSet {
        set_of(self.size(), |point| self.nodes[point].depth == 0)
    }

    /// The nodes that are in these states.
    pub(crate) fn points(&self, states: &StateSet) -> StateSet {
        set_of(self.size(), |point| states.contains(self.nodes[point].state as usize))
    }

    /// The states of these nodes, as a set with room for `size` states.
    pub(crate) fn states(&self, points: &StateSet, size: usize) -> StateSet {
        let mut states = StateSet::with_capacity(size);
        states.extend(points.ones().map(|point| self.nodes[point].state as usize));
        states
    }

    /// Turns the tree into a graph, in which the nodes of `terminal` states lead to themselves.
    pub(crate) fn graph(&self, terminal: &StateSet, with_jumps: bool) -> TransitionGraph {
        let nodes = self.nodes.iter().zip(0..);
        let run_tree = nodes.clone().filter(|(node, _)| node.depth > 0 && (with_jumps || !node.is_jump));
        let stays = nodes.filter(|(node, _)| terminal.contains(node.state as usize));
        let edges = run_tree.map(|(node, point)| (node.parent, point));
        TransitionGraph::new(self.size(), edges.chain(stays.map(|(_, point)| (point, point))))
    }

    /// The nodes from `first` down to `last`.
    pub(crate) fn between(&self, first: RunNodeId, last: RunNodeId) -> Vec<RunNodeId> {
        let upward = std::iter::successors(Some(last), |&point| Some(self.nodes[point as usize].parent));
        let mut points: Vec<_> = upward.take(self.depth(last) - self.depth(first) + 1).collect();
        points.reverse();
        points
    }

    /// Maps each node from which a run came back to the same state along `edges` to the node where it did. A loop stays
    /// `within` and meets each constraint. A loop does not count if one of its steps was ever seen to end in a `broken`
    /// state, because it might not go on for ever.
    pub(crate) fn loops(
        &self,
        edges: &TransitionGraph,
        within: &StateSet,
        broken: &StateSet,
        constraints: &[StateSet],
    ) -> HashMap<RunNodeId, RunNodeId> {
        let step = |node: &RunNode| (self.state(node.parent), node.action);
        let breaking =
            self.nodes.iter().filter(|node| node.depth > 0 && broken.contains(node.state as usize));
        let breaking: HashSet<_> = breaking.map(step).collect();
        let goes_on = |node: &RunNode| {
            node.depth > 0
                && !node.is_jump
                && within.contains(node.parent as usize)
                && edges.successors(self.state(node.parent)).contains(&node.state)
                && !breaking.contains(&step(node))
        };
        let mut loops = HashMap::new();
        for last in within.ones() {
            let (mut node, mut unmet): (_, Vec<_>) = (&self.nodes[last], constraints.iter().collect());
            while goes_on(node) {
                unmet.retain(|states| !states.contains(node.state as usize));
                if unmet.is_empty() && self.state(node.parent) == self.nodes[last].state {
                    let end = loops.entry(node.parent).or_insert(last as RunNodeId);
                    if self.nodes[last].depth < self.depth(*end) {
                        *end = last as RunNodeId;
                    }
                    break;
                }
                node = &self.nodes[node.parent as usize];
            }
        }
        loops
    }
}
