//! Runs Bruchertseifer and Weyers' algorithm, which adds the negated invariant to a formula for each firing sequence.
//!
//! It deletes repeated transitions, and with them what a loop does. So it never proves an invariant, and a model of its
//! formula may be no behaviour of the net.

use std::collections::HashMap;

use itertools::{Itertools, chain};

use super::claims::{ProofStatus, VerificationProblem};
use super::encoding::{self, SymbolicMarking};
use super::firings::{FiringGraph, simplified};
use super::script::{SmtScript, equal, not};
use super::session::{SolverSession, SymbolicEvent};
use super::terms::ExprEncoder;
use super::{Result, Solver, SolverError, VerificationReport};
use crate::fill::{FillModel, WidgetEvent};
use crate::reference::{ArcKind, FlatArc, FlatNet};

pub fn by_sequences(model: &FillModel, solver: &mut dyn Solver, depth: usize) -> VerificationReport {
    let problem = VerificationProblem::of(model);
    let mut session = SolverSession::new(solver, problem.logic());
    let (flat, mut stages) = (&problem.sides[0], Vec::new());
    let transitions = lines((0..flat.steps.len()).map(|step| describe_transition(flat, step)));
    stages.push(("1. the net without inscriptions", transitions));
    let mut found: Vec<Option<Vec<WidgetEvent>>> = vec![None; problem.claims.len()];
    let (mut why, mut failure) = ("the reachability graph is too large".to_owned(), None);
    if let Some(graph) = FiringGraph::of(flat) {
        let (all, events) = graph.sequences(depth);
        stages.push(("2. its initial marking", names(flat, graph.nodes[0].marked.iter().copied()) + "\n"));
        let nodes = lines((0..graph.nodes.len()).map(|node| describe_node(flat, &graph, node)));
        stages.push(("3. the reachability graph", nodes));
        stages.push(("4. the firing sequences", list_sequences(&all)));
        let sequences = simplified(flat, all);
        stages.push(("5. the simplified sequences", list_sequences(&sequences)));
        let mut tried = 0;
        let ended = sequences.iter().try_for_each(|sequence| {
            tried += 1;
            try_sequence(&problem, &mut session, sequence, &mut found)
        });
        why = match ended {
            Ok(()) => format!(
                "nothing in {tried} sequences of up to {events} events; this method misses what needs a loop"
            ),
            Err(SolverError::Timeout) => format!("the time was up after {} sequences", tried - 1),
            Err(SolverError::Failed(cause)) => failure.insert(cause).clone(),
        };
        stages.push(("6 to 8. the assertions and the negated invariants, in SMT-LIB", session.transcript));
    }
    let confirmed = "a firing sequence, which the simulator has confirmed";
    let results = problem.claims.iter().zip(found).filter_map(|(claim, found)| match found {
        Some(events) => claim.result_of(ProofStatus::Violated(events), confirmed.to_owned()),
        None => claim.result_of(ProofStatus::Unknown, why.clone()),
    });
    VerificationReport { results: results.collect(), stages, failure }
}

fn try_sequence(
    problem: &VerificationProblem<'_>,
    session: &mut SolverSession<'_>,
    sequence: &[usize],
    found: &mut [Option<Vec<WidgetEvent>>],
) -> Result<()> {
    if !found.contains(&None) {
        return Ok(());
    }
    session.script.comment(&format!("the sequence {}", format_sequence(sequence)));
    session.assuming(super::script::TRUE, |session| {
        let (marking, inputs) = assert_sequence(&problem.sides[0], &mut session.script, sequence);
        let state = [marking];
        for (claim, found) in problem.claims.iter().zip(found).filter(|(_, found)| found.is_none()) {
            let holds = problem.formula(claim, &mut session.script, "end", &state);
            let events = session.assuming(&not(&holds), |session| match session.check()? {
                Some(true) => session.typable_events(&inputs, super::script::TRUE),
                _ => Ok(None),
            })?;
            *found = events.filter(|events| problem.is_violated_by(claim, events));
        }
        Ok(())
    })
}

/// This is step 6. A variable is named for its transition, and is left free if its token's transition was deleted.
fn assert_sequence(
    flat: &FlatNet<'_>,
    script: &mut SmtScript,
    sequence: &[usize],
) -> (SymbolicMarking, Vec<SymbolicEvent>) {
    let (mut marking, mut inputs) = (encoding::initial(flat), Vec::new());
    let (mut values, mut due) = (HashMap::<usize, Vec<String>>::new(), std::collections::HashSet::new());
    for &index in sequence {
        let (step, scope) = (&flat.steps[index], format!("t{index}"));
        let name = |variable: usize| {
            step.variables.iter().find(|(_, number)| **number == variable).map_or("", |(name, _)| name)
        };
        if let Some((widget, _, variable)) = flat.events.iter().find(|(_, steps, _)| steps.start == index) {
            let symbols = script.declare_value(&widget.name, &scope, &widget.kind);
            values.insert(*variable, symbols.clone());
            inputs.push(SymbolicEvent { widget: widget.name.clone(), kind: widget.kind.clone(), symbols });
        }
        for FlatArc { effect, place, variable } in step.inputs() {
            let is_known = flat.is_state(place)
                || if effect == ArcKind::Take { due.remove(&place) } else { due.contains(&place) };
            if let Some(variable) = variable {
                let symbols = script.declare_value(name(variable), &scope, flat.places[place].kind);
                if is_known {
                    script.assert(&equal(&symbols, &marking[place].value));
                }
                values.insert(variable, symbols);
            }
        }
        let guard = step.guard.map(|guard| (None, guard));
        for (target, inscription) in chain(guard, step.lets.iter().map(|(name, value)| (Some(name), value))) {
            let variable = |name: &str| values[&step.variables[name]].clone();
            let value = ExprEncoder { script, scope: &scope, variable: &variable }.value(&inscription.term);
            let Some(target) = target else {
                script.assert(&value.concat());
                continue;
            };
            let symbols = script.declare_value(target, &scope, &inscription.term.kind);
            script.assert(&equal(&symbols, &value));
            values.insert(step.variables[target.as_str()], symbols);
        }
        for FlatArc { place, variable, .. } in step.outputs() {
            marking[place].value = variable.map(|variable| values[&variable].clone()).unwrap_or_default();
            due.insert(place);
        }
    }
    (marking, inputs)
}

fn lines(all: impl Iterator<Item = String>) -> String {
    all.map(|line| line + "\n").collect()
}

fn format_sequence(sequence: &[usize]) -> String {
    if sequence.is_empty() {
        return "of no transition".to_owned();
    }
    sequence.iter().map(|step| format!("t{step}")).join(" ")
}

fn list_sequences(sequences: &[Vec<usize>]) -> String {
    lines(sequences.iter().filter(|sequence| !sequence.is_empty()).map(|sequence| format_sequence(sequence)))
}

fn names(flat: &FlatNet<'_>, places: impl Iterator<Item = usize>) -> String {
    format!("[{}]", places.map(|place| flat.places[place].name.as_str()).join(", "))
}

fn describe_transition(flat: &FlatNet<'_>, index: usize) -> String {
    let step = &flat.steps[index];
    let side = |kind: ArcKind| {
        let arcs = step.arcs.iter().filter(|arc| [kind, ArcKind::Test].contains(&arc.effect));
        names(flat, arcs.map(|arc| arc.place))
    };
    let joined = if step.leader == index { String::new() } else { format!(", with t{}", step.leader) };
    format!("t{index} ({}{joined}): {} -> {}", step.name, side(ArcKind::Take), side(ArcKind::Put))
}

/// Leaves out the places that are always marked.
fn describe_node(flat: &FlatNet<'_>, graph: &FiringGraph, node: usize) -> String {
    let marked = graph.nodes[node].marked.difference(&graph.nodes[0].marked).copied();
    let mut edges = graph.edges[node].iter().map(|(step, target)| format!("t{step} -> m{target}"));
    format!("m{node} {}: {}", names(flat, marked), edges.join(", "))
}
