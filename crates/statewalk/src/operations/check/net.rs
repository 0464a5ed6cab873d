//! Checks formulas on the reachability graph of a place/transition net.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use statewalk_nets::petri::{PetriNet, ReachabilityError, ReachabilityGraph};

use super::file::ResolvedFormulas;
use super::{CheckResult, CheckVerdicts, PathEntry, PathEntryKind};
use crate::files::nets::read_net;
use crate::files::source::SourceText;
use crate::operations::OperationResult;
use crate::settings::Formulas;
use crate::{Context, Result};

#[derive(Serialize)]
pub struct NetStatistics {
    pub edges: usize,
    pub deadlocks: usize,
    pub most_tokens: u32,
}

/// A net that cannot be checked, since it has no end of markings. After the transitions of `start`, the tokens in
/// `places` grow each time that those of `pump` fire.
#[derive(Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum UnboundedNet {
    /// It has no text, since the error that comes with it says all of it.
    #[strum(to_string = "")]
    Unbounded { places: Vec<String>, start: Vec<String>, pump: Vec<String> },
}

pub fn check(file: &Path, given: &Formulas, context: &Context) -> Result<OperationResult<CheckResult>> {
    let (net, shown) = (read_net(file, context)?, file.display());
    let graph = match ReachabilityGraph::of(&net) {
        Ok(graph) => graph,
        Err(ReachabilityError::Unbounded { places, start, pump }) => {
            return Ok(unbounded(file, &net, [places, start, pump]));
        }
        Err(ReachabilityError::Overflow { place }) => {
            return Err(usage!("{shown}: \"{}\" gets over {} tokens", net.places[place].name, u32::MAX));
        }
        Err(ReachabilityError::TooLarge { markings }) => {
            return Err(usage!("{shown}: the net has over {markings} markings, whose graph fills 3 GB"));
        }
    };
    let [mut formulas, fairness] = given.sources();
    if formulas.is_empty() {
        formulas.push(SourceText::new("formula", "AG !deadlock"));
    }
    let asked = ResolvedFormulas::new([formulas, fairness], |leaf, text| graph.leaf(leaf, text))?;
    let verdicts = asked.check(&graph.structure, context, |before, state| {
        let (tokens, fired) =
            (graph.marking(state), before.and_then(|before| graph.transition(before, state)));
        let marked = net.places.iter().zip(&tokens).filter(|(_, tokens)| **tokens > 0);
        let marking = marked.map(|(place, tokens)| (place.id.clone(), (*tokens).into())).collect();
        let description =
            fired.map(|fired| format!("{} -> ", fired.name)).unwrap_or_default() + &net.describe(&tokens);
        let edge = fired.map(|fired| fired.id.clone());
        PathEntry { kind: PathEntryKind::NetMarking { marking, edge }, description }
    })?;
    let (edges, deadlocks, most_tokens) = (graph.edges, graph.dead.count_ones(..), graph.most_tokens);
    Ok(CheckVerdicts { net: Some(NetStatistics { edges, deadlocks, most_tokens }), ..verdicts }.into_result())
}

fn unbounded(
    file: &Path,
    net: &PetriNet,
    [places, start, pump]: [Vec<usize>; 3],
) -> OperationResult<CheckResult> {
    let names = |all: Vec<usize>| all.iter().map(|&each| net.transitions[each].name.clone()).collect_vec();
    let places = places.iter().map(|&place| net.places[place].name.clone()).collect_vec();
    let (start, pump) = (names(start), names(pump));
    let after = if start.is_empty() { String::new() } else { format!(", after {}", start.join(", ")) };
    let growth = format!("\"{}\" grow with each firing of {}{after}", places.join("\", \""), pump.join(", "));
    let error = Some(usage!("{}: the net is unbounded: the tokens in {growth}", file.display()));
    let value = CheckResult::Unbounded(UnboundedNet::Unbounded { places, start, pump });
    OperationResult { value, found_fault: false, error }
}
