//! Finds what a name with dots and indices refers to.

use itertools::Itertools;
use statewalk_diagnostic::Result;

use super::compiling::ExprContext;
use super::scopes::{ResolvedName, SymbolTable};
use super::terms::{CompiledExpr, place_of};
use super::values::Scalar;
use crate::{Expr, ExprKind};

pub enum Referent<'p> {
    Fixed(ResolvedName<'p>),
    /// One of the elements of an array, by an index that depends on the state.
    Indexed {
        index: CompiledExpr,
        first_index: i64,
        elements: Vec<Self>,
    },
}

/// One step into an instance or an array.
#[derive(Clone, Copy)]
enum Selector<'s> {
    Member(&'s str),
    Index(&'s CompiledExpr),
}

impl<'p> SymbolTable<'p> {
    /// There is nothing if the expression is no name, or if no variable, definition or instance has that name.
    pub fn referent(&mut self, expr: &Expr, at: ExprContext) -> Result<Option<Referent<'p>>> {
        let (whole, path) = match &expr.kind {
            ExprKind::Name(path) => (Some(Referent::Fixed(ResolvedName::Instance(at.scope))), path),
            ExprKind::Member(whole, path) => (self.nested(whole, |table| table.referent(whole, at))?, path),
            ExprKind::Element(parts) => {
                let (array, index) =
                    (self.nested(expr, |table| table.referent(&parts[0], at))?, self.compile(&parts[1], at)?);
                return array.map_or(Ok(None), |array| self.select(array, Selector::Index(&index), at));
            }
            _ => return Ok(None),
        };
        path.split('.').try_fold(whole, |whole, name| {
            whole.map_or(Ok(None), |whole| self.select(whole, Selector::Member(name), at))
        })
    }

    /// What the name means in every state. A parameter or a definition that only passes a name on is looked through.
    pub fn fixed_referent(&mut self, expr: &Expr, scope: usize) -> Result<Option<ResolvedName<'p>>> {
        match self.referent(expr, ExprContext { scope, is_next: false })? {
            Some(Referent::Fixed(ResolvedName::Expression(passed, scope))) => {
                self.nested(expr, |table| table.fixed_referent(passed, scope))
            }
            Some(Referent::Fixed(name)) => Ok(Some(name)),
            Some(Referent::Indexed { index, .. }) => {
                Err(index.error("this index must be a fixed number within the array"))
            }
            None => Ok(None),
        }
    }

    fn select(
        &mut self,
        whole: Referent<'p>,
        part: Selector<'_>,
        at: ExprContext,
    ) -> Result<Option<Referent<'p>>> {
        Ok(match (whole, part) {
            (Referent::Indexed { index, first_index, elements }, _) => {
                let parts: Vec<_> =
                    elements.into_iter().map(|each| self.select(each, part, at)).try_collect()?;
                let parts: Option<_> = parts.into_iter().collect();
                parts.map(|elements| Referent::Indexed { index, first_index, elements })
            }
            (Referent::Fixed(ResolvedName::Expression(passed, scope)), _) => {
                self.nested(passed, |table| {
                    let whole = table.referent(passed, ExprContext { scope, ..at })?;
                    whole.map_or(Ok(None), |whole| table.select(whole, part, at))
                })?
            }
            (Referent::Fixed(ResolvedName::Instance(scope)), Selector::Member(name)) => {
                self.member(scope, name).map(Referent::Fixed)
            }
            (Referent::Fixed(ResolvedName::Array(array)), Selector::Index(index)) => {
                Some(self.element(array, index))
            }
            (Referent::Fixed(_), Selector::Index(index)) => {
                return Err(index.error("only an array has an index"));
            }
            (Referent::Fixed(_), Selector::Member(_)) => None,
        })
    }

    fn member(&self, scope: usize, name: &str) -> Option<ResolvedName<'p>> {
        let instance = &self.instances[scope];
        instance.names.get(name).copied().or(match name {
            "self" => Some(ResolvedName::Instance(scope)),
            "running" if self.processes.len() > 1 && !self.symbols.contains(name) => {
                Some(ResolvedName::Running(instance.process))
            }
            _ => None,
        })
    }

    /// A fixed index beyond the bounds is an error only where it is evaluated, since a `case` may guard it.
    fn element(&self, array: usize, index: &CompiledExpr) -> Referent<'p> {
        let (first_index, elements) = (self.arrays[array].first_index, &self.arrays[array].elements);
        if let Some(Scalar::Number(number)) = index.constant()
            && let Some(&element) = place_of(number, first_index).and_then(|place| elements.get(place))
        {
            return Referent::Fixed(element);
        }
        let elements = elements.iter().copied().map(Referent::Fixed).collect();
        Referent::Indexed { index: index.clone(), first_index, elements }
    }
}
