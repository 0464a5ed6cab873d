//! Reads the finite subset of SMV, and lists the states that it can reach.
//!
//! `modules` parses a file, and `scopes` makes the instances below `main`. Their expressions are compiled into the
//! `relation` of each process, whose solutions `space` collects. A construct that is not supported is refused by name.

mod compiling;
mod modules;
mod references;
mod relation;
mod scopes;
mod solving;
mod space;
mod states;
mod terms;
mod values;

use itertools::Itertools;
use statewalk_diagnostic::Result;

use crate::graph::complement;
use crate::{Expr, Formula, KripkeStructure, Proposition, StateIndex};
use compiling::ExprContext;
use modules::SmvModule;
use scopes::SymbolTable;
use space::StateSpace;
use terms::CompiledExpr;
use values::Scalar;

/// A file's modules, as they are written.
pub struct SmvProgram<'t> {
    source: &'t str,
    modules: Vec<SmvModule>,
}

/// A program with its states. One state may be several in the structure, if fairness names `running` or an input.
pub struct SmvModel<'p> {
    source: &'p str,
    table: SymbolTable<'p>,
    space: StateSpace,
    /// The fairness constraints that are about states.
    state_constraints: Vec<CompiledExpr>,
    pub structure: KripkeStructure,
}

impl<'t> SmvProgram<'t> {
    pub fn read(source: &'t str) -> Result<Self> {
        Ok(Self { source, modules: modules::read(source)? })
    }

    pub fn has_specifications(&self) -> bool {
        self.modules.iter().any(|module| !module.specifications.is_empty())
    }

    /// The text of each query that is no formula in CTL, which starts with its kind.
    pub fn skipped_queries(&self) -> Vec<String> {
        let spans = self.modules.iter().flat_map(|module| &module.skipped);
        spans.map(|span| in_one_line(&self.source[span.clone()])).collect()
    }

    pub fn model(&self) -> Result<SmvModel<'_>> {
        let mut table = SymbolTable::new(&self.modules)?;
        let (mut step_constraints, mut state_constraints) = (Vec::new(), Vec::new());
        for (scope, expr) in table.each(|module| &module.fairness) {
            Formula::<()>::of_constraint(expr, &mut |_| Ok(Formula::Atom(())))?;
            let term = table.compile(expr, ExprContext { scope, is_next: false })?;
            if relation::is_about_step(&term, &table)? {
                &mut step_constraints
            } else {
                &mut state_constraints
            }
            .push(term);
        }
        let (space, structure) = StateSpace::explore(&mut table, step_constraints)?;
        Ok(SmvModel { source: self.source, table, space, state_constraints, structure })
    }
}

impl SmvModel<'_> {
    pub fn states(&self) -> usize {
        self.space.states.len()
    }

    /// How many states have no successor.
    pub fn dead_ends(&self) -> usize {
        self.structure.terminal.ones().map(|node| self.space.state_of(node as StateIndex)).unique().count()
    }

    /// Returns the file's specifications, each with its text. That names the instance, unless it is `main`.
    pub fn specifications(&mut self) -> Result<Vec<(String, Formula<Proposition>)>> {
        let all = self.table.each(|module| &module.specifications);
        let lower = |(scope, (expr, span)): (usize, &(Expr, std::ops::Range<usize>))| {
            let formula = Formula::of(expr, &mut |leaf| self.atom(leaf, scope, self.source))?;
            let instance = self.table.instances[scope].prefix.strip_suffix('.');
            let place = instance.map(|name| format!(" IN {name}")).unwrap_or_default();
            Ok((in_one_line(&self.source[span.clone()]) + &place, formula))
        };
        all.into_iter().map(lower).collect()
    }

    /// As in NuSMV, only paths that go on for ever count. So one constraint is to stay out of the dead ends.
    pub fn fairness(&self) -> Result<Vec<Formula<Proposition>>> {
        let mut sets: Vec<_> = self
            .state_constraints
            .iter()
            .map(|term| self.space.nodes_where(term, &self.table))
            .try_collect()?;
        sets.extend(self.space.fair_nodes());
        if !self.structure.terminal.is_clear() {
            sets.push(complement(&self.structure.terminal));
        }
        Ok(sets.into_iter().map(|set| Formula::Atom(Proposition::new("FAIRNESS", set))).collect())
    }

    /// Turns a leaf of a formula from outside the file into an atom of `main`. `source` is that formula's text.
    pub fn leaf(&mut self, leaf: &Expr, source: &str) -> Result<Formula<Proposition>> {
        self.atom(leaf, 0, source).map_err(|error| {
            // An error within a definition points into the file, and not into the formula.
            let is_own = leaf.span.start <= error.span.start && error.span.end <= leaf.span.end;
            let fits = source.is_char_boundary(error.span.start) && source.is_char_boundary(error.span.end);
            if is_own && fits { error } else { leaf.error(error.message) }
        })
    }

    fn atom(&mut self, leaf: &Expr, scope: usize, source: &str) -> Result<Formula<Proposition>> {
        let term = self.table.compile(leaf, ExprContext { scope, is_next: false })?;
        let nodes = self.space.nodes_where(&term, &self.table)?;
        Ok(Formula::Atom(Proposition::new(in_one_line(&source[leaf.span.clone()]), nodes)))
    }

    /// Each variable, with its value in a state of the structure.
    pub fn values(&self, state: StateIndex) -> Vec<(&str, String)> {
        let values = self.table.variables.iter().zip(self.space.states.values(self.space.state_of(state)));
        values.map(|(variable, value)| (variable.name.as_str(), self.table.show(value))).collect()
    }

    /// The process that takes a step of the structure, if there are several, and the inputs that the step depends on.
    pub fn inputs(&self, from: StateIndex, to: StateIndex) -> Vec<(&str, String)> {
        let table = &self.table;
        let has_any = table.processes.len() > 1 || !table.inputs.is_empty();
        let Some(slots) = has_any.then(|| self.space.step_between(from, to, table)).flatten() else {
            return Vec::new();
        };
        let mut inputs = Vec::new();
        if let (Scalar::Number(process), [_, _, ..]) = (slots[table.process_slot()], &table.processes[..]) {
            inputs.push(("running", table.processes[process as usize].clone()));
        }
        let set = table
            .inputs
            .iter()
            .zip(&slots[table.input_slot(0)..])
            .filter(|(_, value)| **value != Scalar::Unset);
        inputs.extend(set.map(|(input, &value)| (input.name.as_str(), table.show(value))));
        inputs
    }
}

/// Removes comments and line ends.
fn in_one_line(text: &str) -> String {
    let code = text.lines().map(|line| line.split("--").next().unwrap_or_default());
    code.flat_map(str::split_whitespace).join(" ")
}
