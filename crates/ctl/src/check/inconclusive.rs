//! Explains an inconclusive verdict, by following the undecided gates from the root down to their causes.

use crate::TruthSets;
use crate::check::circuit::{FormulaCircuit, FormulaGate};
use crate::graph::{StateSet, TransitionGraph, everything};

/// Finds the open states, and the states with an unknown atom, that leave the root undecided in an `initial` state.
pub fn find(
    circuit: &FormulaCircuit<'_>,
    values: &[TruthSets],
    graph: &TransitionGraph,
    open: &StateSet,
    initial: StateSet,
) -> StateSet {
    let mut states_to_explore = StateSet::with_capacity(graph.size());
    let mut asked = vec![states_to_explore.clone(); values.len()];
    asked[circuit.root()] = initial;
    for (id, gate) in circuit.gates.iter().enumerate().rev() {
        let unknown = values[id].unknown();
        let here = &asked[id] & &unknown;
        let (inputs, at) = match *gate {
            FormulaGate::Given(_) => {
                states_to_explore.union_with(&here);
                continue;
            }
            FormulaGate::Not(inner) => (vec![inner], here),
            FormulaGate::All(ref parts) => (parts.clone(), here),
            FormulaGate::Next(inner) => {
                states_to_explore.extend(here.intersection(open));
                (vec![inner], graph.image(&here))
            }
            FormulaGate::Until { hold: left, goal: right, bounds }
            | FormulaGate::Release { stop: left, keep: right, bounds } => {
                let region = match bounds {
                    Some(bounds) => graph.reachable(here, &everything(graph.size()), bounds.last),
                    None => graph.reachable(here, &unknown, u64::MAX),
                };
                states_to_explore.extend(region.intersection(open));
                (vec![left, right], region)
            }
        };
        inputs.into_iter().for_each(|input| asked[input].union_with(&at));
    }
    states_to_explore
}
