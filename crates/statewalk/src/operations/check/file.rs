//! Checks formulas on an SMV model or a labelled graph.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;
use statewalk_ctl::dot::DotGraph;
use statewalk_ctl::smv::{SmvModel, SmvProgram};
use statewalk_ctl::{Expr, Formula, KripkeStructure, Proposition, StateIndex, parse};
use statewalk_diagnostic::Diagnostic;
use statewalk_model::queries::UsabilityLimits;
use statewalk_report::{SMV_HEADER, UNEXPLORED};

use super::{CheckResult, CheckVerdicts, FormulaVerdict, PathEntry, PathEntryKind};
use crate::files::source::SourceText;
use crate::files::text::has_extension;
use crate::operations::OperationResult;
use crate::settings::Formulas;
use crate::{Context, Error, Result};

type FormulaResult = Result<Formula<Proposition>, Diagnostic>;
type FormulaBuilder = fn(&Expr, &mut dyn FnMut(&Expr) -> FormulaResult) -> FormulaResult;

/// Formulas whose names have been looked up in a model.
pub(super) struct ResolvedFormulas {
    /// Each formula, after its text.
    pub formulas: Vec<(String, Formula<Proposition>)>,
    pub fairness: Vec<Formula<Proposition>>,
}

pub fn is_known(file: &Path) -> bool {
    ["smv", "dot", "gv", "fill", "pnml"].iter().any(|extension| has_extension(file, extension))
}

pub fn check(
    file: &Path,
    formulas: &Formulas,
    distances: UsabilityLimits,
    context: &Context,
) -> Result<OperationResult<CheckResult>> {
    if !is_known(file) {
        return Err(usage!("{} is neither a run's folder nor an .smv, .dot or .pnml file", file.display()));
    }
    if has_extension(file, "fill") {
        return Err(usage!("interaction logic has its properties in its file; use `statewalk verify`"));
    }
    if has_extension(file, "pnml") {
        return super::net::check(file, formulas, context);
    }
    let source = SourceText::read(file, context)?;
    let verdicts = if has_extension(file, "smv") {
        check_smv(&source, formulas, context)
    } else {
        check_dot(&source, formulas, distances, context)
    };
    Ok(verdicts?.into_result())
}

impl ResolvedFormulas {
    /// `leaf` looks up a name or a comparison, and gets the text of the formula that holds it.
    pub fn new(
        [formulas, fairness]: [Vec<SourceText>; 2],
        mut leaf: impl FnMut(&Expr, &str) -> FormulaResult,
    ) -> Result<Self> {
        let mut read = |source: &SourceText, build: FormulaBuilder| {
            source.parse(|text| build(&parse(text)?, &mut |each| leaf(each, text)))
        };
        let formulas =
            formulas.iter().map(|source| Ok((source.text().to_owned(), read(source, Formula::of)?)));
        let formulas = formulas.collect::<Result<_>>()?;
        let fairness = fairness.iter().map(|source| read(source, Formula::of_constraint));
        Ok(Self { formulas, fairness: fairness.collect::<Result<_, _>>()? })
    }

    /// `describe` gets each state of a path, after the state before it.
    pub fn check(
        self,
        structure: &KripkeStructure,
        context: &Context,
        describe: impl Fn(Option<StateIndex>, StateIndex) -> PathEntry,
    ) -> Result<CheckVerdicts> {
        let verdict = |(text, formula)| {
            context.stop_if_cancelled()?;
            Ok(FormulaVerdict::on_file(text, structure.check(&formula, &self.fairness), &describe))
        };
        let results = self.formulas.into_iter().map(verdict).collect::<Result<_>>()?;
        Ok(CheckVerdicts { states: structure.graph().size(), results, ..CheckVerdicts::default() })
    }
}

fn nothing_to_check(program: &SmvProgram<'_>) -> Error {
    let skipped = program.skipped_queries();
    let kinds = skipped.iter().filter_map(|query| query.split([' ', '(']).next()).unique().join(" and ");
    let other =
        if kinds.is_empty() { kinds } else { format!(", only {kinds}, which statewalk does not check") };
    usage!("the model has no SPEC{other}; give a --formula")
}

fn check_smv(source: &SourceText, given: &Formulas, context: &Context) -> Result<CheckVerdicts> {
    let in_file = |fault| source.error(fault);
    let program = SmvProgram::read(source.text()).map_err(in_file)?;
    if given.formulas.is_empty() && !program.has_specifications() {
        return Err(nothing_to_check(&program));
    }
    let mut machine = program.model().map_err(in_file)?;
    let mut asked = ResolvedFormulas::new(given.sources(), |leaf, text| machine.leaf(leaf, text))?;
    asked.fairness.extend(machine.fairness().map_err(in_file)?);
    let mut skipped = Vec::new();
    if asked.formulas.is_empty() {
        (asked.formulas, skipped) = (machine.specifications().map_err(in_file)?, program.skipped_queries());
    }
    if asked.formulas.is_empty() {
        return Err(nothing_to_check(&program));
    }
    let partial = if source.text().starts_with(SMV_HEADER) { as_explored(&mut machine) } else { None };
    let verdicts =
        asked.check(partial.as_ref().unwrap_or(&machine.structure), context, |before, state| {
            smv_path_entry(
                &before.map(|before| machine.inputs(before, state)).unwrap_or_default(),
                &machine.values(state),
            )
        })?;
    Ok(CheckVerdicts { states: machine.states(), dead_ends: machine.dead_ends(), skipped, ..verdicts })
}

fn smv_path_entry(inputs: &[(&str, String)], values: &[(&str, String)]) -> PathEntry {
    let said =
        |all: &[(&str, String)]| all.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
    let typed = |value: &str| match value {
        "TRUE" | "FALSE" => Value::from(value == "TRUE"),
        _ => value.parse::<i64>().map_or(value.into(), Value::from),
    };
    let by_name =
        |all: &[(&str, String)]| all.iter().map(|(name, value)| ((*name).to_owned(), typed(value))).collect();
    let description =
        if inputs.is_empty() { said(values) } else { format!("{} -> {}", said(inputs), said(values)) };
    PathEntry {
        kind: PathEntryKind::SmvState { values: by_name(values), inputs: by_name(inputs) },
        description,
    }
}

/// Restores the partial graph of an exported run, in which an untried action may lead anywhere. A state that leads only
/// to itself was written so because SMV needs a successor.
fn as_explored(machine: &mut SmvModel<'_>) -> Option<KripkeStructure> {
    let Formula::Atom(unexplored) = machine.leaf(&parse(UNEXPLORED).ok()?, UNEXPLORED).ok()? else {
        return None;
    };
    let graph = machine.structure.graph();
    let edges: Vec<_> = graph.edges().filter(|&(from, _)| graph.successors(from) != [from]).collect();
    let initial = machine.structure.initial().clone();
    Some(KripkeStructure::partial(graph.size(), &edges, initial, unexplored.label.yes.clone()))
}

fn check_dot(
    source: &SourceText,
    given: &Formulas,
    distances: UsabilityLimits,
    context: &Context,
) -> Result<CheckVerdicts> {
    let graph = source.parse(DotGraph::read)?;
    let [mut formulas, fairness] = given.sources();
    let is_usual = formulas.is_empty();
    if is_usual {
        let near_home = format!("AG EBF 0..{} home", distances.home_within);
        // A model of traces that end has no need to come home.
        let usual = match graph.nodes.iter().any(|node| node.is_final) {
            true => vec!["AG EF final"],
            false => vec!["AG EF home", "AG (home | !deadlock)", &near_home],
        };
        formulas = usual.iter().map(|text| SourceText::new("formula", text)).collect();
    }
    let asked = ResolvedFormulas::new([formulas, fairness], |leaf, text| {
        let word = &text[leaf.span.clone()];
        match graph.built_in(word) {
            Some(states) if is_usual => Ok(Formula::Atom(Proposition::new(word, states))),
            _ => graph.leaf(leaf, text),
        }
    })?;
    asked.check(&graph.structure, context, |before, state| {
        let (node, edge) =
            (&graph.nodes[state as usize], before.and_then(|before| graph.label(before, state)));
        let name =
            if node.label == node.id { node.id.clone() } else { format!("{} ({})", node.id, node.label) };
        let description =
            edge.filter(|edge| !edge.is_empty()).map_or(name.clone(), |edge| format!("{edge} -> {name}"));
        let (state, label, edge) = (node.id.clone(), node.label.clone(), edge.map(str::to_owned));
        PathEntry { kind: PathEntryKind::GraphNode { state, label, edge }, description }
    })
}
