//! Lists the firing sequences of a net without inscriptions: steps 2 to 5 of Bruchertseifer and Weyers' algorithm.
//!
//! Their marking has one transition active at a time. Here that is the first in order that has its tokens, or one that
//! competes with it for them. At rest it is any widget's.

use std::collections::{BTreeSet, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;

use crate::reference::{FlatNet, FlatTransition};

/// These limit the nodes of the reachability graph, and the sequences of the path tree.
const MAX_NODES: usize = 200_000;
const MAX_SEQUENCES: usize = 3000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FiringState {
    pub marked: BTreeSet<usize>,
    /// The steps of the event under way that are yet to be tried.
    pub due: std::ops::Range<usize>,
}

pub struct FiringGraph {
    pub nodes: IndexSet<FiringState>,
    /// For each node, the steps that leave it, each with its target.
    pub edges: Vec<Vec<(usize, usize)>>,
}

fn inputs(step: &FlatTransition<'_>) -> impl Iterator<Item = usize> {
    step.inputs().map(|arc| arc.place)
}

/// The steps that can fire next, each with where its event ends.
fn active(flat: &FlatNet<'_>, node: &FiringState) -> Vec<(usize, usize)> {
    let is_enabled = |index: &usize| inputs(&flat.steps[*index]).all(|place| node.marked.contains(&place));
    if node.due.is_empty() {
        let events = flat.events.iter().map(|(_, steps, _)| (steps.start, steps.end));
        return events.filter(|(first, _)| is_enabled(first)).collect();
    }
    let first = &flat.steps[node.due.start];
    let competes = |index: &usize| first.guard.is_some() && inputs(&flat.steps[*index]).eq(inputs(first));
    let rivals = (node.due.start + 1..node.due.end).take_while(competes);
    [node.due.start].into_iter().chain(rivals).map(|index| (index, node.due.end)).collect()
}

fn fired(flat: &FlatNet<'_>, node: &FiringState, index: usize, end: usize) -> FiringState {
    let (mut marked, step) = (node.marked.clone(), &flat.steps[index]);
    marked.retain(|&place| !step.arcs.iter().any(|arc| arc.place == place && arc.effect.empties()));
    marked.extend(step.outputs().map(|arc| arc.place));
    let mut next = index + 1;
    while next < end && !inputs(&flat.steps[next]).all(|place| marked.contains(&place)) {
        next = flat.steps[next].end;
    }
    FiringState { marked, due: if next < end { next..end } else { 0..0 } }
}

impl FiringGraph {
    /// Returns `None` if the graph would be too large.
    pub fn of(flat: &FlatNet<'_>) -> Option<Self> {
        let marked = flat.places.iter().positions(|place| place.initial.is_some() && !place.kind.is_net());
        let start = FiringState { marked: marked.collect(), due: 0..0 };
        let mut graph = Self { nodes: IndexSet::from([start]), edges: Vec::new() };
        while let Some(node) = graph.nodes.get_index(graph.edges.len()).cloned() {
            let edge = |(step, end)| (step, graph.nodes.insert_full(fired(flat, &node, step, end)).0);
            graph.edges.push(active(flat, &node).into_iter().map(edge).collect());
            if graph.nodes.len() > MAX_NODES {
                return None;
            }
        }
        Some(graph)
    }

    /// Lists the paths that end at rest, for as many events as keep the tree small, and returns that number too.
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

/// Sorts the sequences by their number of events. It then deletes repeated transitions, and repeated sequences.
pub fn simplified(flat: &FlatNet<'_>, mut sequences: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let starts: HashSet<_> = flat.events.iter().map(|(_, steps, _)| steps.start).collect();
    sequences.sort_by_cached_key(|sequence| {
        (sequence.iter().filter(|step| starts.contains(step)).count(), sequence.clone())
    });
    sequences.into_iter().map(|sequence| sequence.into_iter().unique().collect()).unique().collect()
}
