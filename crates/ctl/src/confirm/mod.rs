//! Checks whether the runs that were really seen confirm a verdict.
//!
//! A path of a structure may be spurious. So each claim that some path exists is worked out again on the [`RunTree`],
//! and counts only where a run took such a path. A claim about all paths is still the structure's to decide, and what
//! it needs of a state has to be shown at one visit to that state.

pub mod run_tree;

use std::collections::HashMap;

use crate::check::circuit::GateSemantics::{ThreeValued, TwoValued};
use crate::check::circuit::{FormulaCircuit, FormulaGate, GateId, temporal, value};
use crate::check::operators::FairPaths;
use crate::check::witness::{GateClaim, RunTreePaths, WitnessSearch};
use crate::confirm::run_tree::{RunNodeId, RunTree};
use crate::graph::{StateIndex, StateSet, TransitionGraph, complement, everything, set_of, states};
use crate::{Formula, KripkeStructure, Proposition, TruthSets};

/// A loop is unrolled to confirm a bounded operator of up to this many steps.
const MAX_UNROLLED: u64 = 200;

pub enum VerdictConfirmation {
    /// The runs show this verdict. If they contain a jump, it may differ from the structure's verdict.
    Confirmed {
        holds: bool,
        path: Option<ObservedPath>,
    },
    /// A run should repeat the steps to `visit`, and then go through `states`, which start with that visit's state.
    NeedsRun {
        visit: usize,
        states: Vec<StateIndex>,
    },
    Undecided,
}

/// The steps from a reset to a visit.
pub struct ObservedPath {
    pub visit: usize,
    /// In a lasso, how many steps come before the loop.
    pub loop_start: Option<usize>,
}

impl KripkeStructure {
    /// `was_seen` says whether an atom's value was seen at a visit, rather than copied from other visits to its state.
    pub fn confirm(
        &self,
        formula: &Formula<Proposition>,
        fairness: &[Formula<Proposition>],
        runs: &RunTree,
        was_seen: &dyn Fn(&Proposition, usize) -> bool,
    ) -> VerdictConfirmation {
        let [must, may] = self.must_and_may_paths(&self.constraints(fairness));
        let circuit = self.circuit(formula);
        let sure = circuit.values(Vec::new(), ThreeValued { must: &must, may: &may });
        let seen = FormulaCircuit::new(formula, runs.size(), &|atom: &Proposition| {
            let seen = set_of(runs.size(), |point| was_seen(atom, runs.visit(point as RunNodeId)));
            TruthSets { yes: &runs.points(&atom.label.yes) & &seen, no: &runs.points(&atom.label.no) & &seen }
        });
        let graphs = [false, true].map(|with_jumps| runs.graph(&self.terminal, with_jumps));
        let steps = FairPaths { graph: &graphs[0], constraints: Vec::new(), fair: runs.points(&must.fair) };
        let context =
            ConfirmationInputs { circuit, seen, sure, must, may, runs, steps, with_jumps: &graphs[1] };

        let confirmed =
            ConfirmedValues::new(&context, if runs.has_jumps() { context.jump_gates() } else { Vec::new() });
        let Some(holds) = confirmed.verdict() else { return confirmed.missing_run() };
        // A path with no jump is the better one to show.
        let plain = (!confirmed.jump_gates.is_empty()).then(|| ConfirmedValues::new(&context, Vec::new()));
        let best = plain.filter(|plain| plain.verdict() == Some(holds)).unwrap_or(confirmed);
        VerdictConfirmation::Confirmed { holds, path: best.path(holds) }
    }
}

struct ConfirmationInputs<'f> {
    circuit: FormulaCircuit<'f>,
    /// The same gates, with the atoms as they were seen at each point.
    seen: FormulaCircuit<'f>,
    /// The three-valued result of each gate on the structure.
    sure: Vec<TruthSets>,
    must: FairPaths<'f>,
    may: FairPaths<'f>,
    runs: &'f RunTree,
    steps: FairPaths<'f>,
    with_jumps: &'f TransitionGraph,
}

impl ConfirmationInputs<'_> {
    /// Finds the outermost `EF` and `AG` gates. They cover all that a run can reach, even by a jump.
    fn jump_gates(&self) -> Vec<GateId> {
        let (gates, mut jump_gates) = (&self.circuit.gates, Vec::new());
        let is_truth = |id: GateId| matches!(&gates[id], FormulaGate::All(parts) if parts.is_empty());
        let mut outer = set_of(gates.len(), |id| id == self.circuit.root());
        for (id, gate) in gates.iter().enumerate().rev() {
            match gate {
                _ if !outer.contains(id) => {}
                FormulaGate::Not(inner) => outer.insert(*inner),
                FormulaGate::All(parts) => outer.extend(parts.iter().copied()),
                FormulaGate::Until { hold, bounds: None, .. } if is_truth(*hold) => jump_gates.push(id),
                _ => {}
            }
        }
        jump_gates
    }

    fn is_sure(&self, (id, value): GateClaim, state: StateIndex) -> bool {
        self.sure[id].side(value).contains(state as usize)
    }

    /// Finds a run that went on from a point through these states. The first state is that of the point.
    fn follow(&self, point: RunNodeId, path: &[StateIndex]) -> Option<Vec<RunNodeId>> {
        let mut ends = vec![point];
        for &state in &path[1..] {
            let next = ends.iter().flat_map(|&end| self.steps.graph.successors(end)).copied();
            ends = next.filter(|&next| self.runs.state(next) == state).collect();
        }
        let last = ends.into_iter().max_by_key(|&end| self.runs.visit(end))?;
        Some(self.runs.between(point, last))
    }
}

/// Each gate's value, as far as the runs show it.
struct ConfirmedValues<'p> {
    context: &'p ConfirmationInputs<'p>,
    /// The gates whose paths may hold jumps.
    jump_gates: Vec<GateId>,
    at_points: Vec<TruthSets>,
    at_states: Vec<TruthSets>,
    /// For each unbounded release, the loops that keep it true.
    loops: HashMap<GateId, HashMap<RunNodeId, RunNodeId>>,
}

impl<'p> ConfirmedValues<'p> {
    fn new(context: &'p ConfirmationInputs<'p>, jump_gates: Vec<GateId>) -> Self {
        let mut confirmed =
            Self { context, jump_gates, at_points: Vec::new(), at_states: Vec::new(), loops: HashMap::new() };
        for (id, gate) in context.circuit.gates.iter().enumerate() {
            let (at_points, at_states) = match gate {
                FormulaGate::Given(_) | FormulaGate::Not(_) | FormulaGate::All(_) => (
                    value(&context.seen.gates[id], &confirmed.at_points, TwoValued(&context.steps)),
                    value(gate, &confirmed.at_states, TwoValued(&context.must)),
                ),
                _ => {
                    let yes = confirmed.confirmed_points(id);
                    let may_hold = |input: GateId| complement(&confirmed.at_states[input].no);
                    let no = complement(&temporal(gate, &context.may, may_hold));
                    let at_points = TruthSets { no: &context.runs.points(&no) & &complement(&yes), yes };
                    let yes = context.runs.states(&at_points.yes, no.len());
                    (at_points, TruthSets { yes, no })
                }
            };
            confirmed.at_points.push(at_points);
            confirmed.at_states.push(at_states);
        }
        confirmed
    }

    /// The points from which a run has shown a temporal gate to be true.
    fn confirmed_points(&mut self, id: GateId) -> StateSet {
        let ConfirmationInputs { circuit, runs, steps, must, sure, with_jumps, .. } = self.context;
        let (yes, agreed) = (|input: GateId| &self.at_points[input].yes, runs.points(&sure[id].yes));
        match circuit.gates[id] {
            FormulaGate::Until { goal, .. } if self.jump_gates.contains(&id) => {
                let all = everything(runs.size());
                let reaching = with_jumps.reversed().reachable(yes(goal) & &steps.fair, &all, u64::MAX);
                // A goal about one state needs no structure. For a temporal goal, jumps only confirm the structure.
                let is_temporal = circuit.has_path()[goal].contains(&true);
                if is_temporal { &reaching & &(&agreed | &complement(&runs.roots())) } else { reaching }
            }
            FormulaGate::Release { stop, keep, bounds: None } => {
                let within = yes(keep) & &steps.fair;
                let mut loops = runs.loops(must.graph, &within, &sure[keep].no, &must.constraints);
                let terminal = states(&within).filter(|point| steps.graph.successors(*point).contains(point));
                loops.extend(terminal.map(|point| (point, point)));
                let mut ends = yes(stop) & &within;
                ends.extend(loops.keys().map(|&point| point as usize));
                self.loops.insert(id, loops);
                &steps.until(&within, &ends, None) & &agreed
            }
            ref gate => &temporal(gate, steps, |input| yes(input).clone()) & &agreed,
        }
    }

    /// The roots that count for a verdict.
    fn roots(&self, holds: bool) -> StateSet {
        let ConfirmationInputs { runs, must, may, .. } = self.context;
        &runs.roots() & &runs.points(if holds { &may.fair } else { &must.fair })
    }

    fn verdict(&self) -> Option<bool> {
        let root = &self.at_points[self.context.circuit.root()];
        if self.roots(false).is_disjoint(&root.no) {
            self.roots(true).is_subset(&root.yes).then_some(true)
        } else {
            Some(false)
        }
    }

    fn path(&self, holds: bool) -> Option<ObservedPath> {
        let ConfirmationInputs { circuit, runs, steps, with_jumps, .. } = self.context;
        let lap = |id: GateId, point: RunNodeId| {
            let last = *self.loops[&id].get(&point)?;
            Some(runs.between(point, last).split_off(1))
        };
        let mut search = WitnessSearch::new(circuit, &self.at_points, steps);
        search.run_tree = Some(RunTreePaths { jump_gates: &self.jump_gates, with_jumps, lap: &lap });
        let path = search.find(&self.roots(holds), holds)?;
        Some(ObservedPath {
            visit: runs.visit(*path.states.last()?),
            loop_start: path.loop_start.map(|start| runs.depth(path.states[start])),
        })
    }

    fn missing_run(&self) -> VerdictConfirmation {
        let ConfirmationInputs { circuit, runs, .. } = self.context;
        let lacking = [false, true].into_iter().find_map(|holds| {
            states(&self.roots(holds)).find_map(|root| self.missing_run_at((circuit.root(), holds), root))
        });
        let Some((point, states)) = lacking else { return VerdictConfirmation::Undecided };
        VerdictConfirmation::NeedsRun { visit: runs.visit(point), states }
    }

    /// Says where and how a run should go on, to confirm a claim that so far only the structure makes of a point.
    fn missing_run_at(
        &self,
        claim @ (id, value): GateClaim,
        point: RunNodeId,
    ) -> Option<(RunNodeId, Vec<StateIndex>)> {
        let (context, state) = (self.context, self.context.runs.state(point));
        if !context.is_sure(claim, state) || self.at_points[id].side(value).contains(point as usize) {
            return None;
        }
        let (along, at_end) = match context.circuit.gates[id] {
            FormulaGate::Given(_) => return Some((point, vec![state])),
            FormulaGate::Not(inner) => return self.missing_run_at((inner, !value), point),
            FormulaGate::All(ref parts) => {
                return parts.iter().find_map(|&part| self.missing_run_at((part, value), point));
            }
            FormulaGate::Next(goal) => (None, vec![goal]),
            FormulaGate::Until { hold, goal, .. } if value => (Some(hold), vec![goal]),
            FormulaGate::Until { hold, goal, .. } => (None, vec![goal, hold]),
            FormulaGate::Release { stop, keep, .. } => (value.then_some(keep), vec![stop, keep]),
        };
        let path = if value { self.witness(id, state)? } else { self.path_to_unconfirmed(&at_end, state)? };
        let Some(mut points) = context.follow(point, &path) else { return Some((point, path)) };
        let last = points.pop()?;
        let at_end = at_end.into_iter().find_map(|input| self.missing_run_at((input, value), last));
        at_end
            .or_else(|| points.into_iter().find_map(|earlier| self.missing_run_at((along?, value), earlier)))
    }

    /// The structure's path for one operator.
    fn witness(&self, id: GateId, state: StateIndex) -> Option<Vec<StateIndex>> {
        let ConfirmationInputs { circuit, sure, must, .. } = self.context;
        let mut path = WitnessSearch::new(circuit, sure, must).for_one_gate(id, state)?;
        if let (FormulaGate::Release { bounds: Some(bounds), .. }, Some(start)) =
            (&circuit.gates[id], path.loop_start)
        {
            let lap = path.states[start + 1..].to_vec();
            let more = (bounds.last.min(MAX_UNROLLED) as usize + 1).saturating_sub(path.states.len());
            path.states.extend(lap.into_iter().cycle().take(more));
        }
        Some(path.states)
    }

    /// Finds a path to the nearest state where one of these gates is false, although no run has shown that.
    fn path_to_unconfirmed(&self, inputs: &[GateId], state: StateIndex) -> Option<Vec<StateIndex>> {
        let lacks = |input: GateId, state: StateIndex| {
            self.context.is_sure((input, false), state) && !self.at_states[input].no.contains(state as usize)
        };
        let is_goal = |state| inputs.iter().any(|&input| lacks(input, state));
        self.context.must.graph.shortest_path([state], |_| true, is_goal)
    }
}
