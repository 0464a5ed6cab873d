//! Checks formulas on the reachability graph of a place/transition net.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use serde::Serialize;
use statewalk_nets::petri::{PetriNet, ReachabilityError, ReachabilityGraph};

use super::file::ResolvedFormulas;
use super::{CheckResult, CheckVerdicts, PathEntry, PathEntryKind};
use crate::files::nets::read_net;
use crate::files::source::SourceText;
use crate::operations::OperationResult;
use crate::settings::Formulas;
use crate::{Context, Error, Result};

#[derive(Serialize)]
pub struct NetStatistics {
    pub edges: usize,
    pub deadlocks: usize,
    pub most_tokens: u32,
}

/// A net that cannot be checked, since it has no end of markings.
#[derive(Serialize)]
pub struct UnboundedNet {
    pub unbounded: UnboundedGrowth,
}

/// After the transitions of `start`, the tokens in `places` grow each time that those of `pump` fire.
#[derive(Serialize)]
pub struct UnboundedGrowth {
    pub places: Vec<String>,
    pub start: Vec<String>,
    pub pump: Vec<String>,
}

/// It has no text, since the error that comes with it says all of it.
impl Display for UnboundedNet {
    fn fmt(&self, _: &mut Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

pub fn check(file: &Path, given: &Formulas, context: &Context) -> Result<OperationResult<CheckResult>> {
    let net = read_net(file, context)?;
    let graph = match ReachabilityGraph::of(&net) {
        Ok(graph) => graph,
        Err(refusal) => return explain_refusal(file, &net, refusal),
    };
    let [mut formulas, fairness] = given.sources();
    if formulas.is_empty() {
        formulas.push(SourceText::new("formula", "AG !deadlock"));
    }
    let asked = ResolvedFormulas::new([formulas, fairness], |leaf, text| graph.leaf(leaf, text))?;
    let verdicts = asked.check(&graph.structure, |before, state| {
        let (tokens, fired) =
            (graph.marking(state), before.and_then(|before| graph.transition(before, state)));
        let marked = net.places.iter().zip(&tokens).filter(|(_, tokens)| **tokens > 0);
        let marking = marked.map(|(place, tokens)| (place.id.clone(), *tokens)).collect();
        let description =
            fired.map(|fired| format!("{} -> ", fired.name)).unwrap_or_default() + &net.describe(&tokens);
        PathEntry {
            kind: PathEntryKind::NetMarking { marking, edge: fired.map(|fired| fired.id.clone()) },
            description,
        }
    });
    let (edges, deadlocks, most_tokens) = (graph.edges, graph.dead.count_ones(..), graph.most_tokens);
    Ok(CheckVerdicts { net: Some(NetStatistics { edges, deadlocks, most_tokens }), ..verdicts }.into_result())
}

fn explain_refusal(
    file: &Path,
    net: &PetriNet,
    refusal: ReachabilityError,
) -> Result<OperationResult<CheckResult>> {
    let error = |cause: String| Error::usage(format!("{}: {cause}", file.display()));
    match refusal {
        ReachabilityError::Unbounded { places, start, pump } => {
            let names = |all: Vec<usize>| {
                all.iter().map(|&each| net.transitions[each].name.clone()).collect::<Vec<_>>()
            };
            let places: Vec<_> = places.iter().map(|&place| net.places[place].name.clone()).collect();
            let (start, pump) = (names(start), names(pump));
            let after =
                if start.is_empty() { String::new() } else { format!(", after {}", start.join(", ")) };
            let error = error(format!(
                "the net is unbounded: the tokens in \"{}\" grow with each firing of {}{after}",
                places.join("\", \""),
                pump.join(", ")
            ));
            let value =
                CheckResult::Unbounded(UnboundedNet { unbounded: UnboundedGrowth { places, start, pump } });
            Ok(OperationResult { value, found_fault: false, error: Some(error) })
        }
        ReachabilityError::Overflow { place } => {
            Err(error(format!("\"{}\" gets over {} tokens", net.places[place].name, u32::MAX)))
        }
        ReachabilityError::TooLarge { markings } => {
            Err(error(format!("the net has over {markings} markings, whose graph fills 3 GB")))
        }
    }
}
