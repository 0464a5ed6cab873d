//! Whether a verdict is borne out by what the system was seen to do.
//!
//! A path of a structure may be spurious. So each claim that some path exists is worked out again on the [`RunTree`],
//! and counts only where a run took such a path. A claim about all paths is still the structure's to decide, and what
//! it needs of a state has to be shown at one visit to that state.

pub mod run_tree;

use std::collections::HashMap;

use crate::check::circuit::{FormulaCircuit, FormulaGate, GateId, Semantics, temporal, value};
use crate::check::operators::FairPaths;
use crate::check::witness::{GateClaim, RunTreePaths, WitnessSearch};
use crate::confirm::run_tree::{RunNodeId, RunTree};
use crate::graph::{StateIndex, StateSet, TransitionGraph, complement, everything, set_of, states};
use crate::{Formula, KripkeStructure, Proposition, TruthSets};

/// A loop is spelled out to confirm a bounded operator of up to this many steps.
const MAX_UNROLLED: u64 = 200;

pub enum VerdictConfirmation {
    /// The runs show this verdict, whatever is not known. With a jump, they may show what the structure denies.
    Confirmed {
        holds: bool,
        path: Option<ObservedPath>,
    },
    /// They would show more of the structure's verdict if a run went as that to this visit did, and then through these
    /// states. The first is the visit's own.
    NeedsRun {
        visit: usize,
        states: Vec<StateIndex>,
    },
    Undecided,
}

/// The steps from a reset to a visit.
pub struct ObservedPath {
    pub visit: usize,
    /// In a lasso, how many of them come before the loop.
    pub loop_start: Option<usize>,
}

impl KripkeStructure {
    /// `was_seen` says whether an atom's value at a visit was seen, and not only taken from others of its state.
    pub fn confirm(
        &self,
        formula: &Formula<Proposition>,
        fairness: &[Formula<Proposition>],
        history: &RunTree,
        was_seen: &dyn Fn(&Proposition, usize) -> bool,
    ) -> VerdictConfirmation {
        let [must, may] = self.sure_paths(&self.constraints(fairness));
        let circuit = self.circuit(formula);
        let sure = circuit.values(Vec::new(), Semantics::ThreeValued { must: &must, may: &may });
        let seen = FormulaCircuit::new(formula, history.size(), &|atom: &Proposition| {
            let seen = set_of(history.size(), |point| was_seen(atom, history.visit(point as RunNodeId)));
            TruthSets {
                yes: &history.points(&atom.label.yes) & &seen,
                no: &history.points(&atom.label.no) & &seen,
            }
        });
        let graphs = [false, true].map(|with_jumps| history.graph(&self.staying, with_jumps));
        let steps =
            FairPaths { graph: &graphs[0], constraints: Vec::new(), fair: history.points(&must.fair) };
        let facts =
            ConfirmationInputs { circuit, seen, sure, must, may, history, steps, with_jumps: &graphs[1] };

        let proof =
            ConfirmedValues::new(&facts, if history.has_jumps() { facts.stems() } else { Vec::new() });
        let Some(holds) = proof.verdict() else { return proof.lack() };
        // A path with no jump is the better one to show.
        let plain = (!proof.stems.is_empty()).then(|| ConfirmedValues::new(&facts, Vec::new()));
        let best = plain.filter(|plain| plain.verdict() == Some(holds)).unwrap_or(proof);
        VerdictConfirmation::Confirmed { holds, path: best.path(holds) }
    }
}

struct ConfirmationInputs<'f> {
    circuit: FormulaCircuit<'f>,
    /// The same gates, with the atoms as they were seen at each point.
    seen: FormulaCircuit<'f>,
    /// By gate, the structure's values whatever is not known.
    sure: Vec<TruthSets>,
    must: FairPaths<'f>,
    may: FairPaths<'f>,
    history: &'f RunTree,
    steps: FairPaths<'f>,
    with_jumps: &'f TransitionGraph,
}

impl ConfirmationInputs<'_> {
    /// The outermost `EF`s and `AG`s. They speak of all that a run can come to, and so by a jump too.
    fn stems(&self) -> Vec<GateId> {
        let (gates, mut stems) = (&self.circuit.gates, Vec::new());
        let mut outer = set_of(gates.len(), |wire| wire == self.circuit.root());
        for (wire, gate) in gates.iter().enumerate().rev() {
            match gate {
                _ if !outer.contains(wire) => {}
                FormulaGate::Not(inner) => outer.insert(*inner),
                FormulaGate::All(parts) => outer.extend(parts.iter().copied()),
                FormulaGate::Until { hold, bounds: None, .. } if gates[*hold].is_truth() => stems.push(wire),
                _ => {}
            }
        }
        stems
    }

    fn is_sure(&self, (wire, value): GateClaim, state: StateIndex) -> bool {
        self.sure[wire].side(value).contains(state as usize)
    }

    /// The points of a run that went on from a point through these states, of which the first is the point's own.
    fn follow(&self, point: RunNodeId, path: &[StateIndex]) -> Option<Vec<RunNodeId>> {
        let mut ends = vec![point];
        for &state in &path[1..] {
            let next = ends.iter().flat_map(|&end| self.steps.graph.successors(end)).copied();
            ends = next.filter(|&next| self.history.state(next) == state).collect();
        }
        let last = ends.into_iter().max_by_key(|&end| self.history.visit(end))?;
        Some(self.history.between(point, last))
    }
}

/// Each gate's value, as far as the runs show it.
struct ConfirmedValues<'p> {
    facts: &'p ConfirmationInputs<'p>,
    /// The gates whose paths may hold jumps.
    stems: Vec<GateId>,
    at_points: Vec<TruthSets>,
    at_states: Vec<TruthSets>,
    /// For each release with no bounds, the loops that keep it.
    rounds: HashMap<GateId, HashMap<RunNodeId, RunNodeId>>,
}

impl<'p> ConfirmedValues<'p> {
    fn new(facts: &'p ConfirmationInputs<'p>, stems: Vec<GateId>) -> Self {
        let mut proof =
            Self { facts, stems, at_points: Vec::new(), at_states: Vec::new(), rounds: HashMap::new() };
        for (wire, gate) in facts.circuit.gates.iter().enumerate() {
            let (at_points, at_states) = match gate {
                FormulaGate::Given(_) | FormulaGate::Not(_) | FormulaGate::All(_) => (
                    value(&facts.seen.gates[wire], &proof.at_points, Semantics::TwoValued(&facts.steps)),
                    value(gate, &proof.at_states, Semantics::TwoValued(&facts.must)),
                ),
                _ => {
                    let yes = proof.taken(wire);
                    let no = complement(&temporal(gate, &facts.may, |input| {
                        complement(&proof.at_states[input].no)
                    }));
                    let at_points = TruthSets { no: &facts.history.points(&no) & &complement(&yes), yes };
                    let yes = facts.history.states(&at_points.yes, no.len());
                    (at_points, TruthSets { yes, no })
                }
            };
            proof.at_points.push(at_points);
            proof.at_states.push(at_states);
        }
        proof
    }

    /// The points from which a run has shown a temporal gate to be true.
    fn taken(&mut self, wire: GateId) -> StateSet {
        let ConfirmationInputs { circuit, history, steps, must, sure, with_jumps, .. } = self.facts;
        let (yes, agreed) = (|input: GateId| &self.at_points[input].yes, history.points(&sure[wire].yes));
        match circuit.gates[wire] {
            FormulaGate::Until { goal, .. } if self.stems.contains(&wire) => {
                let all = everything(history.size());
                let reaching = with_jumps.reversed().reachable(yes(goal) & &steps.fair, &all, u64::MAX);
                // What one state shows needs no structure. Of more, jumps only confirm what the structure says.
                if circuit.is_temporal(goal) {
                    &reaching & &(&agreed | &complement(&history.roots()))
                } else {
                    reaching
                }
            }
            FormulaGate::Release { stop, keep, bounds: None } => {
                let within = yes(keep) & &steps.fair;
                let mut rounds = history.rounds(must.graph, &within, &sure[keep].no, &must.constraints);
                let staying = states(&within).filter(|point| steps.graph.successors(*point).contains(point));
                rounds.extend(staying.map(|point| (point, point)));
                let mut ends = yes(stop) & &within;
                ends.extend(rounds.keys().map(|&point| point as usize));
                self.rounds.insert(wire, rounds);
                &steps.until(&within, &ends, None) & &agreed
            }
            ref gate => &temporal(gate, steps, |input| yes(input).clone()) & &agreed,
        }
    }

    /// The roots that count for a verdict.
    fn roots(&self, holds: bool) -> StateSet {
        let facts = self.facts;
        &facts.history.roots() & &facts.history.points(if holds { &facts.may.fair } else { &facts.must.fair })
    }

    fn verdict(&self) -> Option<bool> {
        let root = &self.at_points[self.facts.circuit.root()];
        if self.roots(false).is_disjoint(&root.no) {
            self.roots(true).is_subset(&root.yes).then_some(true)
        } else {
            Some(false)
        }
    }

    fn path(&self, holds: bool) -> Option<ObservedPath> {
        let ConfirmationInputs { circuit, history, steps, with_jumps, .. } = self.facts;
        let round = |wire: GateId, point: RunNodeId| {
            let last = *self.rounds[&wire].get(&point)?;
            Some(history.between(point, last).split_off(1))
        };
        let taken = RunTreePaths { stems: &self.stems, with_jumps, round: &round };
        let mut search = WitnessSearch::new(circuit, &self.at_points, steps);
        search.taken = Some(taken);
        let path = search.find(&self.roots(holds), holds)?;
        Some(ObservedPath {
            visit: history.visit(*path.states.last()?),
            loop_start: path.loop_start.map(|start| history.depth(path.states[start])),
        })
    }

    fn lack(&self) -> VerdictConfirmation {
        let ConfirmationInputs { circuit, history, .. } = self.facts;
        let lacking = [false, true].into_iter().find_map(|holds| {
            states(&self.roots(holds)).find_map(|root| self.lack_at((circuit.root(), holds), root))
        });
        lacking.map_or(VerdictConfirmation::Undecided, |(point, states)| VerdictConfirmation::NeedsRun {
            visit: history.visit(point),
            states,
        })
    }

    /// For a claim that the structure makes of a point's state and the runs do not show: where a run should go on, and how.
    fn lack_at(
        &self,
        claim @ (wire, value): GateClaim,
        point: RunNodeId,
    ) -> Option<(RunNodeId, Vec<StateIndex>)> {
        let (facts, state) = (self.facts, self.facts.history.state(point));
        if !facts.is_sure(claim, state) || self.at_points[wire].side(value).contains(point as usize) {
            return None;
        }
        let (along, at_end) = match facts.circuit.gates[wire] {
            FormulaGate::Given(_) => return Some((point, vec![state])),
            FormulaGate::Not(inner) => return self.lack_at((inner, !value), point),
            FormulaGate::All(ref parts) => {
                return parts.iter().find_map(|&part| self.lack_at((part, value), point));
            }
            FormulaGate::Next(goal) => (None, vec![goal]),
            FormulaGate::Until { hold, goal, .. } if value => (Some(hold), vec![goal]),
            FormulaGate::Until { hold, goal, .. } => (None, vec![goal, hold]),
            FormulaGate::Release { stop, keep, .. } => (value.then_some(keep), vec![stop, keep]),
        };
        let path = if value { self.witness(wire, state)? } else { self.way_to_lack(&at_end, state)? };
        let Some(mut points) = facts.follow(point, &path) else { return Some((point, path)) };
        let last = points.pop()?;
        let at_end = at_end.into_iter().find_map(|input| self.lack_at((input, value), last));
        at_end.or_else(|| points.into_iter().find_map(|earlier| self.lack_at((along?, value), earlier)))
    }

    /// The structure's path for one operator.
    fn witness(&self, wire: GateId, state: StateIndex) -> Option<Vec<StateIndex>> {
        let ConfirmationInputs { circuit, sure, must, .. } = self.facts;
        let mut path = WitnessSearch::new(circuit, sure, must).for_one_gate(wire, state)?;
        if let (FormulaGate::Release { bounds: Some(bounds), .. }, Some(start)) =
            (&circuit.gates[wire], path.loop_start)
        {
            let round = path.states[start + 1..].to_vec();
            let more = (bounds.last.min(MAX_UNROLLED) as usize + 1).saturating_sub(path.states.len());
            path.states.extend(round.into_iter().cycle().take(more));
        }
        Some(path.states)
    }

    /// To the nearest state where one of these gates is false, and no run has shown that.
    fn way_to_lack(&self, inputs: &[GateId], state: StateIndex) -> Option<Vec<StateIndex>> {
        let lacks = |state: StateIndex| {
            inputs.iter().any(|&input| {
                self.facts.is_sure((input, false), state)
                    && !self.at_states[input].no.contains(state as usize)
            })
        };
        self.facts.must.graph.shortest_path([state], |_| true, lacks)
    }
}
