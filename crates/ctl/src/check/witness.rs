//! Finds the path that shows a verdict.
//!
//! One breadth-first search runs over pairs of a claim and a state, so that a stem is the shortest for the formula as
//! a whole, and not only operator by operator. A bounded operator ends a search, and the next starts where its steps
//! end. Of several claims about one state, a path shows the first that it can.
//!
//! The search is our own, since it runs over millions of states. It keeps its parents in arrays where `pathfinding`
//! hashes each node, and its moves that take no step go to the front of the queue.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;

use crate::check::circuit::{FormulaCircuit, FormulaGate, GateId};
use crate::check::cycles::FairCycles;
use crate::check::operators::FairPaths;
use crate::graph::{StateIndex, StateSet, TransitionGraph, states};
use crate::{StepBounds, TruthSets};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WitnessPath {
    /// The first state is an initial one.
    pub states: Vec<StateIndex>,
    /// In a lasso, the index at which the last state came before. The path loops from there for ever.
    pub loop_start: Option<usize>,
}

/// The claim that a gate has this value.
pub type GateClaim = (GateId, bool);
/// The claim that is left to show where a path now ends, if any. The outer `None` means that there is no path.
type NextClaim = Option<Option<GateClaim>>;
/// A claim's number, and a state in which it is true.
type SearchNode = (u32, StateIndex);

/// What a search also needs when it runs on a tree of runs.
pub struct RunTreePaths<'t> {
    /// The gates whose paths may hold jumps.
    pub jump_gates: &'t [GateId],
    pub with_jumps: &'t TransitionGraph,
    /// A tree has no cycles, so this gives the rest of a loop that keeps a release true, if one starts at the node.
    pub lap: &'t dyn Fn(GateId, StateIndex) -> Option<Vec<StateIndex>>,
}

pub struct WitnessSearch<'s> {
    gates: &'s [FormulaGate],
    values: &'s [TruthSets],
    paths: &'s FairPaths<'s>,
    has_path: Vec<[bool; 2]>,
    pub run_tree: Option<RunTreePaths<'s>>,
}

/// The nodes that a search has met, each with its parent.
struct SearchFrontier {
    size: usize,
    /// By claim and state, the parent's claim (from 1) and its state. Memory that stays zero is never touched.
    parents: Vec<Vec<[u32; 2]>>,
    queue: VecDeque<(SearchNode, SearchNode)>,
}

impl SearchFrontier {
    /// Takes the next node that has not been met before.
    fn take(&mut self) -> Option<SearchNode> {
        while let Some((point, parent)) = self.queue.pop_front() {
            if self.parents[point.0 as usize].is_empty() {
                self.parents[point.0 as usize] = vec![[0; 2]; self.size];
            }
            if self.parent(point).is_none() {
                self.parents[point.0 as usize][point.1 as usize] = [parent.0 + 1, parent.1];
                return Some(point);
            }
        }
        None
    }

    /// A source is its own parent, and a node that has not been met has none.
    fn parent(&self, (claim, state): SearchNode) -> Option<SearchNode> {
        let &[claim, state] = self.parents[claim as usize].get(state as usize)?;
        Some((claim.checked_sub(1)?, state))
    }
}

fn point((id, value): GateClaim, state: StateIndex) -> SearchNode {
    ((2 * id + usize::from(value)) as u32, state)
}

fn claim_of((number, _): SearchNode) -> GateClaim {
    (number as usize / 2, number % 2 == 1)
}

impl<'s> WitnessSearch<'s> {
    pub fn new(circuit: &'s FormulaCircuit<'_>, values: &'s [TruthSets], paths: &'s FairPaths<'s>) -> Self {
        Self { gates: &circuit.gates, values, paths, has_path: circuit.has_path(), run_tree: None }
    }

    /// Finds the path that shows a verdict, if one path can show it.
    pub fn find(&self, initial: &StateSet, holds: bool) -> Option<WitnessPath> {
        let mut claim = (self.gates.len() - 1, holds);
        if !self.shows(claim) && (holds || self.shows((claim.0, true))) {
            return None;
        }
        let mut path = WitnessPath::default();
        let mut sources = states(initial).filter(|&state| self.is_true(claim, state)).collect_vec();
        while let Some(rest) = self.extend(&mut path, claim, &sources)? {
            (claim, sources) = (rest, path.states.pop().into_iter().collect());
        }
        Some(path)
    }

    /// Finds the path that makes one temporal gate true in a state, and shows nothing of the gates that it reads.
    pub fn for_one_gate(mut self, id: GateId, state: StateIndex) -> Option<WitnessPath> {
        self.has_path = (0..self.gates.len()).map(|other| [false, other == id]).collect();
        let mut path = WitnessPath::default();
        self.extend(&mut path, (id, true), &[state])?;
        Some(path)
    }

    fn successors(&self, id: GateId, state: StateIndex) -> &[StateIndex] {
        match &self.run_tree {
            Some(run_tree) if run_tree.jump_gates.contains(&id) => run_tree.with_jumps.successors(state),
            _ => self.paths.graph.successors(state),
        }
    }

    fn is_true(&self, (id, value): GateClaim, state: StateIndex) -> bool {
        self.values[id].side(value).contains(state as usize) && self.paths.fair.contains(state as usize)
    }

    fn shows(&self, (id, value): GateClaim) -> bool {
        self.has_path[id][usize::from(value)]
    }

    /// Adds the steps for a claim, and returns the claim that is left to show where they end.
    fn extend(&self, path: &mut WitnessPath, first: GateClaim, sources: &[StateIndex]) -> NextClaim {
        let FairPaths { graph, constraints, .. } = self.paths;
        let mut frontier = SearchFrontier {
            size: graph.size(),
            parents: vec![Vec::new(); 2 * self.gates.len()],
            queue: sources.iter().map(|&state| (point(first, state), point(first, state))).collect(),
        };
        let (mut cycles, mut lap) = (HashMap::new(), None);
        let last = loop {
            let here = frontier.take()?;
            let (claim, state) = (claim_of(here), here.1);
            let (now, next) = match self.gates[claim.0] {
                _ if !self.shows(claim) => break here,
                FormulaGate::Not(inner) => (vec![(inner, !claim.1)], None),
                FormulaGate::All(ref parts) if claim.1 => {
                    let first = parts.iter().map(|&part| (part, true)).find(|&part| self.shows(part));
                    (Vec::from_iter(first), None)
                }
                FormulaGate::All(ref parts) => (parts.iter().map(|&part| (part, false)).collect(), None),
                FormulaGate::Next(inner) => (Vec::new(), Some((inner, true))),
                FormulaGate::Until { hold, goal, bounds: None } => {
                    (vec![(goal, true)], self.is_true((hold, true), state).then_some(claim))
                }
                FormulaGate::Release { stop, keep, bounds: None } if self.is_true((stop, true), state) => {
                    (vec![self.at_stop(stop, keep)], None)
                }
                FormulaGate::Release { keep, bounds: None, .. } => {
                    lap = if let Some(run_tree) = &self.run_tree {
                        (run_tree.lap)(claim.0, state)
                    } else {
                        let new = || FairCycles::new(graph, &self.values[keep].yes, constraints);
                        let cycles = cycles.entry(claim.0).or_insert_with(new);
                        cycles.has(state).then(|| cycles.fair_loop(graph, state, constraints))
                    };
                    if lap.is_some() {
                        break here;
                    }
                    (Vec::new(), Some(claim))
                }
                _ => break here,
            };
            for now in now.into_iter().rev().filter(|&now| self.is_true(now, state)) {
                frontier.queue.push_front((point(now, state), here));
            }
            let Some(next) = next else { continue };
            for &successor in self.successors(claim.0, state) {
                if self.is_true(next, successor) && frontier.parent(point(next, successor)).is_none() {
                    frontier.queue.push_back((point(next, successor), here));
                }
            }
        };
        path.states.extend(self.stem(&frontier, last));
        let claim = claim_of(last);
        match self.gates[claim.0] {
            _ if !self.shows(claim) => Some(None),
            FormulaGate::Until { hold, goal, bounds: Some(bounds) } => self.until(path, hold, goal, bounds),
            FormulaGate::Release { stop, keep, bounds: Some(bounds) } => {
                self.release(path, stop, keep, bounds)
            }
            _ => {
                path.loop_start = Some(path.states.len() - 1);
                path.states.extend(lap?);
                Some(None)
            }
        }
    }

    /// Both gates hold where a release ends. This picks the one that a path can show.
    fn at_stop(&self, stop: GateId, keep: GateId) -> GateClaim {
        if self.shows((stop, true)) { (stop, true) } else { (keep, true) }
    }

    fn stem(&self, frontier: &SearchFrontier, mut last: SearchNode) -> Vec<StateIndex> {
        let mut stem = vec![last.1];
        while let Some(parent) = frontier.parent(last).filter(|&parent| parent != last) {
            if parent.0 == last.0 || matches!(self.gates[claim_of(parent).0], FormulaGate::Next(_)) {
                stem.push(parent.1);
            }
            last = parent;
        }
        stem.reverse();
        stem
    }

    fn start_of_layers(&self, path: &mut WitnessPath) -> Option<Vec<StateSet>> {
        let mut start = StateSet::with_capacity(self.paths.graph.size());
        start.insert(path.states.pop()? as usize);
        Some(vec![start])
    }

    /// Picks one state of each layer, so that they form a path that ends in `last`.
    fn through(&self, layers: &[StateSet], last: StateIndex) -> Option<Vec<StateIndex>> {
        let (mut path, before) = (vec![last], self.paths.graph.reversed());
        for layer in layers.iter().rev().skip(1) {
            let mut earlier = before.successors(path[path.len() - 1]).iter();
            path.push(*earlier.find(|&&state| layer.contains(state as usize))?);
        }
        path.reverse();
        Some(path)
    }

    fn until(&self, path: &mut WitnessPath, hold: GateId, goal: GateId, bounds: StepBounds) -> NextClaim {
        let (graph, mut layers) = (self.paths.graph, self.start_of_layers(path)?);
        for step in 0..bounds.first as usize {
            layers[step].intersect_with(&self.values[hold].yes);
            layers.push(graph.image(&layers[step]));
        }
        let is = |id: GateId| move |state: StateIndex| self.is_true((id, true), state);
        let rest = graph.shortest_path(states(layers.last()?), is(hold), is(goal))?;
        path.states.extend(self.through(&layers, rest[0])?.into_iter().chain(rest.into_iter().skip(1)));
        Some(Some((goal, true)))
    }

    /// Adds the steps of a bounded release. If its span is too long to list, the release must also hold unbounded.
    fn release(&self, path: &mut WitnessPath, stop: GateId, keep: GateId, bounds: StepBounds) -> NextClaim {
        let (graph, mut layers) = (self.paths.graph, self.start_of_layers(path)?);
        let [stops, keeps] = [stop, keep].map(|id| &self.values[id].yes & &self.paths.fair);
        let is_endless = bounds.span() >= StepBounds::LATEST_FIRST.min(graph.size() as u64);
        for step in 0..=bounds.last {
            let layer = layers.last_mut()?;
            layer.intersect_with(if step < bounds.first { &self.paths.fair } else { &keeps });
            if let Some(end) = layer.intersection(&stops).next() {
                path.states.extend(self.through(&layers, end as StateIndex)?);
                return Some(Some(if step < bounds.first { (stop, true) } else { self.at_stop(stop, keep) }));
            }
            if step == bounds.last
                && let Some(end) = layer.minimum()
            {
                path.states.extend(self.through(&layers, end as StateIndex)?);
                return Some(None);
            }
            if is_endless && step == bounds.first {
                return self.lasso(path, &layers, &stops, &keeps);
            }
            let next = graph.image(layer);
            layers.push(next);
        }
        None
    }

    fn lasso(
        &self,
        path: &mut WitnessPath,
        layers: &[StateSet],
        stops: &StateSet,
        keeps: &StateSet,
    ) -> NextClaim {
        let graph = self.paths.graph;
        let (cycles, is_kept) =
            (FairCycles::new(graph, keeps, &[]), |state: StateIndex| keeps.contains(state as usize));
        let is_end =
            |state: StateIndex| is_kept(state) && (stops.contains(state as usize) || cycles.has(state));
        let rest = graph.shortest_path(states(layers.last()?), is_kept, is_end)?;
        let end = *rest.last()?;
        path.states.extend(self.through(layers, rest[0])?.into_iter().chain(rest.into_iter().skip(1)));
        if !stops.contains(end as usize) {
            path.loop_start = Some(path.states.len() - 1);
            path.states.extend(cycles.fair_loop(graph, end, &[]));
        }
        Some(None)
    }
}
