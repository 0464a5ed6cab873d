//! Formulas on an SMV model or a labelled graph.

use std::path::Path;

use serde_json::{Map, Value, json};
use statewalk_ctl::dot::Labelled;
use statewalk_ctl::smv::{Machine, Program};
use statewalk_ctl::{Expr, Formula, Proposition, Structure, parse};
use statewalk_diagnostic::Fault;
use statewalk_model::asking::Distances;
use statewalk_report::{SMV_HEADER, UNEXPLORED};

use super::Formulas;
use super::results::{self, Checked};
use crate::Error;
use crate::command::Answer;
use crate::source::Source;
use crate::text_file::has_ending;

type Lowered = Result<Formula<Proposition>, Fault>;
type Lowering = fn(&Expr, &mut dyn FnMut(&Expr) -> Lowered) -> Lowered;
/// The formulas, each with its text, and the constraints.
type Asked = (Vec<(String, Formula<Proposition>)>, Vec<Formula<Proposition>>);

pub fn is_known(file: &Path) -> bool {
    ["smv", "dot", "gv", "fill", "pnml"].iter().any(|ending| has_ending(file, ending))
}

pub fn check(file: &Path, formulas: &Formulas, distances: Distances) -> Result<Answer, Error> {
    if !is_known(file) {
        return Err(Error::usage(format!(
            "{} is neither a run's folder nor an .smv, .dot or .pnml file",
            file.display()
        )));
    }
    if has_ending(file, "fill") {
        return Err(Error::usage("interaction logic has its properties in its file; use `statewalk verify`"));
    }
    if has_ending(file, "pnml") {
        return super::net::check(file, formulas);
    }
    let source = Source::read(file)?;
    if has_ending(file, "smv") {
        check_smv(&source, formulas)
    } else {
        check_dot(&source, formulas, distances)
    }
}

pub(super) fn lower(
    [formulas, fairness]: [Vec<Source>; 2],
    mut leaf: impl FnMut(&Expr, &str) -> Lowered,
) -> Result<Asked, Error> {
    let mut read = |source: &Source, of: Lowering| {
        let text = source.text();
        parse(text)
            .and_then(|expr| of(&expr, &mut |each| leaf(each, text)))
            .map_err(|fault| source.error(fault))
    };
    let formulas = formulas.iter().map(|source| Ok((source.text().to_owned(), read(source, Formula::of)?)));
    let formulas = formulas.collect::<Result<_, Error>>()?;
    Ok((
        formulas,
        fairness.iter().map(|source| read(source, Formula::of_constraint)).collect::<Result<_, _>>()?,
    ))
}

fn check_smv(source: &Source, given: &Formulas) -> Result<Answer, Error> {
    let in_file = |fault| source.error(fault);
    let program = Program::read(source.text()).map_err(in_file)?;
    let mut machine = program.machine().map_err(in_file)?;
    let (mut formulas, mut fairness) = lower(given.sources(), |leaf, text| machine.leaf(leaf, text))?;
    fairness.extend(machine.fairness().map_err(in_file)?);
    if formulas.is_empty() {
        formulas = machine.specifications().map_err(in_file)?;
    }
    if formulas.is_empty() {
        return Err(Error::usage("the model has no SPEC; give a --formula"));
    }
    let partial = if source.text().starts_with(SMV_HEADER) { as_explored(&mut machine) } else { None };
    let structure = partial.as_ref().unwrap_or(&machine.structure);
    let describe = |_, state| {
        let values = machine.values(state);
        let said: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let typed = |value: &str| match value {
            "TRUE" | "FALSE" => json!(value == "TRUE"),
            _ => value.parse::<i64>().map_or(json!(value), Value::from),
        };
        let values: Map<_, _> =
            values.iter().map(|(name, value)| ((*name).to_owned(), typed(value))).collect();
        json!({ "values": values, "description": said.join(", ") })
    };
    let check =
        |(text, formula): (String, _)| Checked::on_file(text, structure.check(&formula, &fairness), describe);
    Ok(results::answer(
        machine.structure.graph().size(),
        &formulas.into_iter().map(check).collect::<Vec<_>>(),
        false,
    ))
}

/// Of an exported run, in which what was never tried may lead anywhere. A state that leads only to itself was written so
/// because SMV wants a successor.
fn as_explored(machine: &mut Machine<'_>) -> Option<Structure> {
    let Formula::Atom(unexplored) = machine.leaf(&parse(UNEXPLORED).ok()?, UNEXPLORED).ok()? else {
        return None;
    };
    let graph = machine.structure.graph();
    let edges: Vec<_> = graph.edges().filter(|&(from, _)| graph.after(from) != [from]).collect();
    Some(Structure::partial(
        graph.size(),
        &edges,
        machine.structure.initial().clone(),
        unexplored.label.yes.clone(),
    ))
}

fn check_dot(source: &Source, given: &Formulas, distances: Distances) -> Result<Answer, Error> {
    let graph = Labelled::read(source.text()).map_err(|fault| source.error(fault))?;
    let [mut formulas, fairness] = given.sources();
    let is_usual = formulas.is_empty();
    if is_usual {
        let near_home = format!("AG EBF 0..{} home", distances.home_within);
        // A model of traces that end has no need to come home.
        let usual = match graph.nodes.iter().any(|node| node.is_final) {
            true => vec!["AG EF final"],
            false => vec!["AG EF home", "AG (home | !deadlock)", &near_home],
        };
        formulas = usual.iter().map(|text| Source::new("formula", text)).collect();
    }
    let (formulas, fairness) = lower([formulas, fairness], |leaf, text| {
        let word = &text[leaf.span.clone()];
        let own = graph
            .built_in(word)
            .filter(|_| is_usual)
            .map(|states| Formula::Atom(Proposition::new(word, states)));
        own.map_or_else(|| graph.leaf(leaf, text), Ok)
    })?;
    let describe = |before: Option<_>, state| {
        let (node, edge) =
            (&graph.nodes[state as usize], before.and_then(|before| graph.label(before, state)));
        let name =
            if node.label == node.id { node.id.clone() } else { format!("{} ({})", node.id, node.label) };
        let said =
            edge.filter(|edge| !edge.is_empty()).map_or(name.clone(), |edge| format!("{edge} -> {name}"));
        json!({ "state": node.id, "label": node.label, "edge": edge, "description": said })
    };
    let check = |(text, formula): (String, _)| {
        Checked::on_file(text, graph.structure.check(&formula, &fairness), describe)
    };
    Ok(results::answer(graph.nodes.len(), &formulas.into_iter().map(check).collect::<Vec<_>>(), false))
}
