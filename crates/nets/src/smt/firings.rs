//! Steps 2 to 5 of Bruchertseifer and Weyers' algorithm: from a net without inscriptions to its firing sequences.
//!
//! Their marking has one transition active at a time. Here that is the first in order that has its tokens, or one that
//! competes with it for them. At rest it is any widget's.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::fill::ValueType;
use crate::reference::{ArcKind, FlatNet, FlatTransition};

/// Of the reachability graph, and of the path tree's sequences.
const MAX_NODES: usize = 200_000;
const MAX_SEQUENCES: usize = 3000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FiringState {
    pub marked: BTreeSet<usize>,
    /// The steps of the event under way that are yet to be tried.
    pub due: std::ops::Range<usize>,
}

pub struct FiringGraph {
    pub nodes: Vec<FiringState>,
    /// From each node, steps with where they lead.
    pub edges: Vec<Vec<(usize, usize)>>,
}

fn inputs<'s>(step: &'s FlatTransition<'_>) -> impl Iterator<Item = usize> + 's {
    step.arcs
        .iter()
        .filter(|(effect, ..)| matches!(effect, ArcKind::Take | ArcKind::Test))
        .map(|&(_, place, _)| place)
}

/// The steps that can fire next, each with where its event ends.
fn active(flat: &FlatNet<'_>, node: &FiringState) -> Vec<(usize, usize)> {
    let is_enabled = |index: &usize| inputs(&flat.steps[*index]).all(|place| node.marked.contains(&place));
    if node.due.is_empty() {
        return flat
            .events
            .iter()
            .map(|(_, steps, _)| (steps.start, steps.end))
            .filter(|(first, _)| is_enabled(first))
            .collect();
    }
    let first = &flat.steps[node.due.start];
    let competes = |index: &usize| first.guard.is_some() && inputs(&flat.steps[*index]).eq(inputs(first));
    let rivals = (node.due.start + 1..node.due.end).take_while(competes);
    [node.due.start].into_iter().chain(rivals).map(|index| (index, node.due.end)).collect()
}

fn fired(flat: &FlatNet<'_>, node: &FiringState, index: usize, end: usize) -> FiringState {
    let (mut marked, arcs) = (node.marked.clone(), &flat.steps[index].arcs);
    marked.retain(|place| {
        !arcs.iter().any(|(effect, own, _)| own == place && matches!(effect, ArcKind::Take | ArcKind::Clear))
    });
    marked.extend(arcs.iter().filter(|(effect, ..)| *effect == ArcKind::Put).map(|&(_, place, _)| place));
    let mut next = index + 1;
    while next < end && !inputs(&flat.steps[next]).all(|place| marked.contains(&place)) {
        next = flat.steps[next].end;
    }
    FiringState { marked, due: if next < end { next..end } else { 0..0 } }
}

impl FiringGraph {
    /// There is none if it would be too large.
    pub fn of(flat: &FlatNet<'_>) -> Option<Self> {
        let is_marked = |place: &usize| {
            flat.places[*place].initial.is_some() && !matches!(flat.places[*place].kind, ValueType::Net(_))
        };
        let start = FiringState { marked: (0..flat.places.len()).filter(is_marked).collect(), due: 0..0 };
        let (mut graph, mut numbers) =
            (Self { nodes: vec![start.clone()], edges: Vec::new() }, HashMap::from([(start, 0)]));
        while let Some(node) = graph.nodes.get(graph.edges.len()).cloned() {
            let edges = active(flat, &node).into_iter().map(|(step, end)| {
                let number = numbers.entry(fired(flat, &node, step, end)).or_insert_with_key(|next| {
                    graph.nodes.push(next.clone());
                    graph.nodes.len() - 1
                });
                (step, *number)
            });
            let edges = edges.collect();
            graph.edges.push(edges);
            if graph.nodes.len() > MAX_NODES {
                return None;
            }
        }
        Some(graph)
    }

    /// The paths that end at rest, for as many events as the tree stays small; with that number.
    pub fn sequences(&self, most_events: usize) -> (Vec<Vec<usize>>, usize) {
        let (mut all, mut level) = (vec![Vec::new()], vec![(Vec::new(), 0)]);
        for events in 0..most_events {
            let (mut open, mut next): (Vec<(Vec<usize>, usize)>, _) = (level, Vec::new());
            while let Some((path, node)) = open.pop() {
                for &(step, target) in &self.edges[node] {
                    let list = if self.nodes[target].due.is_empty() { &mut next } else { &mut open };
                    list.push(([&path[..], &[step]].concat(), target));
                }
                if all.len() + next.len() > MAX_SEQUENCES {
                    return (all, events);
                }
            }
            all.extend(next.iter().map(|(path, _)| path.clone()));
            level = next;
        }
        (all, most_events)
    }
}

/// Sorts them, the fewest events first, and deletes repeated transitions and then repeated sequences.
pub fn simplified(flat: &FlatNet<'_>, mut sequences: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let starts: HashSet<_> = flat.events.iter().map(|(_, steps, _)| steps.start).collect();
    sequences.sort_by_cached_key(|sequence| {
        (sequence.iter().filter(|step| starts.contains(step)).count(), sequence.clone())
    });
    for sequence in &mut sequences {
        let mut seen = HashSet::new();
        sequence.retain(|&step| seen.insert(step));
    }
    let mut seen = HashSet::new();
    sequences.retain(|sequence| seen.insert(sequence.clone()));
    sequences
}
