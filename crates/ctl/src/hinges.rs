//! What a verdict hangs on: follows the gates that are neither true nor false, from the root down to their causes.

use crate::Label;
use crate::circuit::{Circuit, Gate};
use crate::graph::{Graph, Set, everything};

/// The open states, and those with an unknown atom, that leave the root undecided in one of `initial`.
pub fn find(circuit: &Circuit<'_>, values: &[Label], graph: &Graph, open: &Set, initial: Set) -> Set {
    let mut hinges = Set::with_capacity(graph.size());
    let mut asked = vec![hinges.clone(); values.len()];
    asked[circuit.root()] = initial;
    for (wire, gate) in circuit.gates.iter().enumerate().rev() {
        let unknown = values[wire].unknown();
        let here = &asked[wire] & &unknown;
        let (inputs, at) = match *gate {
            Gate::Given(_) => {
                hinges.union_with(&here);
                continue;
            }
            Gate::Not(inner) => (vec![inner], here),
            Gate::All(ref parts) => (parts.clone(), here),
            Gate::Next(inner) => {
                hinges.extend(here.intersection(open));
                (vec![inner], graph.image(&here))
            }
            Gate::Until { hold: left, goal: right, bounds }
            | Gate::Release { stop: left, keep: right, bounds } => {
                let region = match bounds {
                    Some(bounds) => graph.reach(here, &everything(graph.size()), bounds.last),
                    None => graph.reach(here, &unknown, u64::MAX),
                };
                hinges.extend(region.intersection(open));
                (vec![left, right], region)
            }
        };
        inputs.into_iter().for_each(|input| asked[input].union_with(&at));
    }
    hinges
}
