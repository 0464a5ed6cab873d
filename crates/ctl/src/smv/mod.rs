//! Reads the finite subset of SMV, and lists the states that it can reach.
//!
//! It has modules with parameters; boolean, range and enumerated variables; `ASSIGN`, `DEFINE`, `FAIRNESS` and `SPEC`.
//! Any other construct is refused by name.

mod compiling;
mod modules;
mod scopes;
mod space;
mod terms;

use itertools::Itertools;
use statewalk_diagnostic::Result;

use crate::{Expr, Formula, KripkeStructure, Proposition, StateIndex};
use compiling::ExprContext;
use modules::SmvModule;
use scopes::SymbolTable;
use space::StateSpace;

/// A file's modules, as they are written.
pub struct SmvProgram<'t> {
    source: &'t str,
    modules: Vec<SmvModule>,
}

/// A program with its states.
pub struct SmvModel<'p> {
    source: &'p str,
    table: SymbolTable<'p>,
    space: StateSpace,
    pub structure: KripkeStructure,
}

impl<'t> SmvProgram<'t> {
    pub fn read(source: &'t str) -> Result<Self> {
        Ok(Self { source, modules: modules::read(source)? })
    }

    pub fn model(&self) -> Result<SmvModel<'_>> {
        let mut table = SymbolTable::new(&self.modules)?;
        let (space, structure) = space::explore(&mut table)?;
        Ok(SmvModel { source: self.source, table, space, structure })
    }
}

impl SmvModel<'_> {
    /// Returns the file's specifications, each with its text.
    pub fn specifications(&mut self) -> Result<Vec<(String, Formula<Proposition>)>> {
        let all = self.table.each(|module| &module.specifications);
        let lower = |(scope, (expr, span)): (usize, &(Expr, std::ops::Range<usize>))| {
            let formula = Formula::of(expr, &mut |leaf| self.atom(leaf, scope, self.source))?;
            Ok((in_one_line(&self.source[span.clone()]), formula))
        };
        all.into_iter().map(lower).collect()
    }

    pub fn fairness(&mut self) -> Result<Vec<Formula<Proposition>>> {
        let all = self.table.each(|module| &module.fairness);
        let lower =
            |(scope, expr)| Formula::of_constraint(expr, &mut |leaf| self.atom(leaf, scope, self.source));
        all.into_iter().map(lower).collect()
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
        let states = space::states_where(&term, &self.space, &self.table)?;
        Ok(Formula::Atom(Proposition::new(in_one_line(&source[leaf.span.clone()]), states)))
    }

    /// Each variable, with its value in a state.
    pub fn values(&self, state: StateIndex) -> Vec<(&str, String)> {
        let values = self.table.variables.iter().zip(&self.space[state as usize]);
        values.map(|(variable, &value)| (variable.name.as_str(), self.table.show(value))).collect()
    }
}

/// Removes comments and line ends.
fn in_one_line(text: &str) -> String {
    let code = text.lines().map(|line| line.split("--").next().unwrap_or_default());
    code.flat_map(str::split_whitespace).join(" ")
}
