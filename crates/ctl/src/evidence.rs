//! Finds the path that shows a verdict.
//!
//! One breadth-first search runs over pairs of a claim and a state, so that a stem is the shortest for the formula as
//! a whole, and not only operator by operator. A bounded operator ends a search, and the next starts where its steps
//! end. Of several claims about one state, a path shows the first that it can.

use std::collections::{HashMap, VecDeque};

use crate::circuit::{Circuit, Gate, Wire};
use crate::cycles::Cycles;
use crate::graph::{Graph, Set, State, states};
use crate::operators::Paths;
use crate::{Bounds, Label};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The first is initial.
    pub states: Vec<State>,
    /// In a lasso, the earlier place of the last state. The path goes round from there for ever.
    pub loop_start: Option<usize>,
}

/// That a gate has a value.
pub type Claim = (Wire, bool);
/// A claim's number, and a state in which it is true.
type Point = (u32, State);

pub fn find(
    circuit: &Circuit<'_>,
    values: &[Label],
    paths: &Paths<'_>,
    initial: &Set,
    holds: bool,
) -> Option<Path> {
    show(&Search::new(circuit, values, paths), initial, holds)
}

/// What a search needs besides, on a tree of runs.
pub struct Taken<'t> {
    /// The gates whose paths may hold jumps.
    pub stems: &'t [Wire],
    pub with_jumps: &'t Graph,
    /// A tree has no cycles. This gives the rest of a loop that keeps a release, if one starts here.
    pub round: &'t dyn Fn(Wire, State) -> Option<Vec<State>>,
}

pub fn find_taken(
    circuit: &Circuit<'_>,
    values: &[Label],
    paths: &Paths<'_>,
    initial: &Set,
    holds: bool,
    taken: Taken<'_>,
) -> Option<Path> {
    show(&Search { taken: Some(taken), ..Search::new(circuit, values, paths) }, initial, holds)
}

/// The path that shows one temporal gate to be true in a state, with nothing of the gates that it reads.
pub fn of_gate(
    circuit: &Circuit<'_>,
    values: &[Label],
    paths: &Paths<'_>,
    wire: Wire,
    state: State,
) -> Option<Path> {
    let has_path = (0..circuit.gates.len()).map(|other| [false, other == wire]).collect();
    let mut path = Path { states: Vec::new(), loop_start: None };
    Search { has_path, ..Search::new(circuit, values, paths) }.extend(&mut path, (wire, true), &[state])?;
    Some(path)
}

fn show(search: &Search<'_>, initial: &Set, holds: bool) -> Option<Path> {
    let mut claim = (search.gates.len() - 1, holds);
    let is_temporal = search.has_path[claim.0].contains(&true);
    if !search.has_path[claim.0][usize::from(holds)] && (holds || is_temporal) {
        return None;
    }
    let mut path = Path { states: Vec::new(), loop_start: None };
    let mut sources: Vec<State> = states(initial).filter(|&state| search.is_true(claim, state)).collect();
    while let Some(rest) = search.extend(&mut path, claim, &sources)? {
        (claim, sources) = (rest, path.states.pop().into_iter().collect());
    }
    Some(path)
}

/// For each gate, whether steps can show that it is false, and whether that it is true.
fn has_path(gates: &[Gate]) -> Vec<[bool; 2]> {
    let mut all: Vec<[bool; 2]> = Vec::new();
    for gate in gates {
        all.push(match gate {
            Gate::Given(_) => [false; 2],
            Gate::Not(inner) => [all[*inner][1], all[*inner][0]],
            Gate::All(parts) => [0, 1].map(|value| parts.iter().any(|&part| all[part][value])),
            _ => [false, true],
        });
    }
    all
}

struct Search<'s> {
    gates: &'s [Gate],
    values: &'s [Label],
    paths: &'s Paths<'s>,
    has_path: Vec<[bool; 2]>,
    taken: Option<Taken<'s>>,
}

/// The points that a search has met, each with the one before it.
struct Frontier {
    size: usize,
    /// By claim and state: the parent's claim, counted from 1, and its state. Memory that stays zero is never touched.
    parents: Vec<Vec<[u32; 2]>>,
    queue: VecDeque<(Point, Point)>,
}

impl Frontier {
    /// The next point that is new.
    fn take(&mut self) -> Option<Point> {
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

    /// A source is its own, and a new point has none.
    fn parent(&self, (claim, state): Point) -> Option<Point> {
        let &[claim, state] = self.parents[claim as usize].get(state as usize)?;
        Some((claim.checked_sub(1)?, state))
    }
}

fn point((wire, value): Claim, state: State) -> Point {
    ((2 * wire + usize::from(value)) as u32, state)
}

fn claim_of((number, _): Point) -> Claim {
    (number as usize / 2, number % 2 == 1)
}

impl<'s> Search<'s> {
    fn new(circuit: &'s Circuit<'_>, values: &'s [Label], paths: &'s Paths<'s>) -> Self {
        Self { gates: &circuit.gates, values, paths, has_path: has_path(&circuit.gates), taken: None }
    }

    fn after(&self, wire: Wire, state: State) -> &[State] {
        match &self.taken {
            Some(taken) if taken.stems.contains(&wire) => taken.with_jumps.after(state),
            _ => self.paths.graph.after(state),
        }
    }

    fn is_true(&self, (wire, value): Claim, state: State) -> bool {
        self.values[wire].side(value).contains(state as usize) && self.paths.fair.contains(state as usize)
    }

    fn shows(&self, (wire, value): Claim) -> bool {
        self.has_path[wire][usize::from(value)]
    }

    /// Adds the steps for a claim, and returns the claim that is left to show where they end.
    fn extend(&self, path: &mut Path, first: Claim, sources: &[State]) -> Option<Option<Claim>> {
        let graph = self.paths.graph;
        let mut frontier = Frontier {
            size: graph.size(),
            parents: vec![Vec::new(); 2 * self.gates.len()],
            queue: sources.iter().map(|&state| (point(first, state), point(first, state))).collect(),
        };
        let (mut cycles, mut round) = (HashMap::new(), None);
        let last = loop {
            let here = frontier.take()?;
            let (claim, state) = (claim_of(here), here.1);
            let (now, next) = match self.gates[claim.0] {
                _ if !self.shows(claim) => break here,
                Gate::Not(inner) => (vec![(inner, !claim.1)], None),
                Gate::All(ref parts) if claim.1 => (
                    parts
                        .iter()
                        .map(|&part| (part, true))
                        .find(|&part| self.shows(part))
                        .into_iter()
                        .collect(),
                    None,
                ),
                Gate::All(ref parts) => (parts.iter().map(|&part| (part, false)).collect(), None),
                Gate::Next(inner) => (Vec::new(), Some((inner, true))),
                Gate::Until { hold, goal, bounds: None } => {
                    (vec![(goal, true)], self.is_true((hold, true), state).then_some(claim))
                }
                Gate::Release { stop, keep, bounds: None } => {
                    let within = &self.values[keep].yes;
                    let new = || Cycles::new(graph, within, &self.paths.constraints);
                    if self.is_true((stop, true), state) {
                        (vec![self.at_stop(stop, keep)], None)
                    } else {
                        round = match &self.taken {
                            Some(taken) => (taken.round)(claim.0, state),
                            None => {
                                let cycles = cycles.entry(claim.0).or_insert_with(new);
                                cycles.has(state).then(|| cycles.round(graph, state, &self.paths.constraints))
                            }
                        };
                        if round.is_some() {
                            break here;
                        }
                        (Vec::new(), Some(claim))
                    }
                }
                _ => break here,
            };
            for now in now.into_iter().rev().filter(|&now| self.is_true(now, state)) {
                frontier.queue.push_front((point(now, state), here));
            }
            for (next, &successor) in
                next.iter().flat_map(|&next| self.after(claim.0, state).iter().map(move |to| (next, to)))
            {
                if self.is_true(next, successor) && frontier.parent(point(next, successor)).is_none() {
                    frontier.queue.push_back((point(next, successor), here));
                }
            }
        };
        path.states.extend(self.stem(&frontier, last));
        let claim = claim_of(last);
        match self.gates[claim.0] {
            _ if !self.shows(claim) => Some(None),
            Gate::Until { hold, goal, bounds: Some(bounds) } => self.until(path, hold, goal, bounds),
            Gate::Release { stop, keep, bounds: Some(bounds) } => self.release(path, stop, keep, bounds),
            _ => {
                path.loop_start = Some(path.states.len() - 1);
                path.states.extend(round?);
                Some(None)
            }
        }
    }

    /// Both hold where a release ends.
    fn at_stop(&self, stop: Wire, keep: Wire) -> Claim {
        if self.shows((stop, true)) { (stop, true) } else { (keep, true) }
    }

    fn stem(&self, frontier: &Frontier, mut last: Point) -> Vec<State> {
        let mut stem = vec![last.1];
        while let Some(parent) = frontier.parent(last).filter(|&parent| parent != last) {
            let is_step = parent.0 == last.0 || matches!(self.gates[claim_of(parent).0], Gate::Next(_));
            stem.extend(is_step.then_some(parent.1));
            last = parent;
        }
        stem.reverse();
        stem
    }

    fn start_of_layers(&self, path: &mut Path) -> Option<Vec<Set>> {
        let mut start = Set::with_capacity(self.paths.graph.size());
        start.insert(path.states.pop()? as usize);
        Some(vec![start])
    }

    /// One state of each layer, such that they lead to `last` in the last.
    fn through(&self, layers: &[Set], last: State) -> Option<Vec<State>> {
        let (mut way, before) = (vec![last], self.paths.graph.reversed());
        for layer in layers.iter().rev().skip(1) {
            way.push(
                *before.after(way[way.len() - 1]).iter().find(|&&state| layer.contains(state as usize))?,
            );
        }
        way.reverse();
        Some(way)
    }

    fn until(&self, path: &mut Path, hold: Wire, goal: Wire, bounds: Bounds) -> Option<Option<Claim>> {
        let (graph, mut layers) = (self.paths.graph, self.start_of_layers(path)?);
        for step in 0..bounds.first as usize {
            layers[step].intersect_with(&self.values[hold].yes);
            layers.push(graph.image(&layers[step]));
        }
        let is = |wire: Wire| move |state: State| self.is_true((wire, true), state);
        let rest = graph.shortest(states(layers.last()?), is(hold), is(goal))?;
        path.states.extend(self.through(&layers, rest[0])?.into_iter().chain(rest.into_iter().skip(1)));
        Some(Some((goal, true)))
    }

    /// A span too long to spell out has a path only if the release holds with no end, too.
    fn release(&self, path: &mut Path, stop: Wire, keep: Wire, bounds: Bounds) -> Option<Option<Claim>> {
        let (graph, mut layers) = (self.paths.graph, self.start_of_layers(path)?);
        let (stops, keeps) =
            (&self.values[stop].yes & &self.paths.fair, &self.values[keep].yes & &self.paths.fair);
        let is_endless = bounds.span() >= Bounds::LATEST_FIRST.min(graph.size() as u64);
        for step in 0..=bounds.last {
            let layer = layers.last_mut()?;
            layer.intersect_with(if step < bounds.first { &self.paths.fair } else { &keeps });
            let (stopped, any) = (layer.intersection(&stops).next(), layer.minimum());
            if let Some(end) = stopped.or(any.filter(|_| step == bounds.last)) {
                path.states.extend(self.through(&layers, end as State)?);
                return Some(
                    stopped
                        .map(|_| if step < bounds.first { (stop, true) } else { self.at_stop(stop, keep) }),
                );
            }
            if is_endless && step == bounds.first {
                return self.without_end(path, &layers, &stops, &keeps);
            }
            let next = graph.image(layer);
            layers.push(next);
        }
        None
    }

    fn without_end(
        &self,
        path: &mut Path,
        layers: &[Set],
        stops: &Set,
        keeps: &Set,
    ) -> Option<Option<Claim>> {
        let graph = self.paths.graph;
        let (cycles, is_kept) =
            (Cycles::new(graph, keeps, &[]), |state: State| keeps.contains(state as usize));
        let is_end = |state: State| is_kept(state) && (stops.contains(state as usize) || cycles.has(state));
        let rest = graph.shortest(states(layers.last()?), is_kept, is_end)?;
        let end = *rest.last()?;
        path.states.extend(self.through(layers, rest[0])?.into_iter().chain(rest.into_iter().skip(1)));
        if !stops.contains(end as usize) {
            path.loop_start = Some(path.states.len() - 1);
            path.states.extend(cycles.round(graph, end, &[]));
        }
        Some(None)
    }
}
