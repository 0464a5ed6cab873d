//! Resolves the names in an SMV expression, and folds its constants.

use std::rc::Rc;

use statewalk_diagnostic::{Diagnostic, Result};

use super::references::Referent;
use super::scopes::{ResolvedName, SymbolTable};
use super::terms::{CachedDefinition, CaseExpr, CompiledExpr, CompiledKind, Function};
use super::values::{Scalar, ValueSet};
use crate::syntax::MAX_DEPTH;
use crate::{BinaryOperator, Expr, ExprKind};

pub const ONLY_IN_STEPS: &str =
    "`next`, `running` and an input stand only in TRANS and in a `next` assignment";

/// The module instance in which an expression is read, and whether its variables are those of the next state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprContext {
    pub scope: usize,
    pub is_next: bool,
}

fn constant(value: Scalar) -> CompiledKind {
    CompiledKind::Constant(ValueSet::One(value))
}

impl<'p> SymbolTable<'p> {
    pub fn compile(&mut self, expr: &Expr, at: ExprContext) -> Result<CompiledExpr> {
        let kind = self.nested(expr, |table| table.compile_kind(expr, at))?;
        Ok(CompiledExpr { kind, span: expr.span.clone() }.folded())
    }

    /// Does work that may recurse, unless that has gone too deep.
    pub fn nested<T>(&mut self, expr: &Expr, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting > MAX_DEPTH {
            return Err(too_deep(expr));
        }
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        result
    }

    fn compile_each(&mut self, parts: &[Expr], at: ExprContext) -> Result<Vec<CompiledExpr>> {
        parts.iter().map(|part| self.compile(part, at)).collect()
    }

    fn compile_pair(&mut self, [left, right]: &[Expr; 2], at: ExprContext) -> Result<[CompiledExpr; 2]> {
        Ok([self.compile(left, at)?, self.compile(right, at)?])
    }

    fn compile_kind(&mut self, expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        Ok(match &expr.kind {
            ExprKind::Boolean(value) => constant(Scalar::Boolean(*value)),
            ExprKind::Number(number) => constant(Scalar::Number(*number)),
            ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Element(_) => self.named(expr, at)?,
            ExprKind::Not(inner) => CompiledKind::Not(Box::new(self.compile(inner, at)?)),
            ExprKind::Negative(inner) => {
                let zero = CompiledExpr { kind: constant(Scalar::Number(0)), span: expr.span.clone() };
                CompiledKind::Binary(BinaryOperator::Minus, Box::new([zero, self.compile(inner, at)?]))
            }
            ExprKind::All(parts) => CompiledKind::DecidedBy(false, self.compile_each(parts, at)?),
            ExprKind::Any(parts) => CompiledKind::DecidedBy(true, self.compile_each(parts, at)?),
            ExprKind::Set(parts) if !parts.is_empty() => CompiledKind::Set(self.compile_each(parts, at)?),
            ExprKind::Binary(operator, sides) => {
                CompiledKind::Binary(*operator, Box::new(self.compile_pair(sides, at)?))
            }
            ExprKind::Case(branches) => self.case(branches, at)?,
            ExprKind::Call(name, parts) => self.call(name, parts, expr, at)?,
            _ => return Err(unsupported(expr)),
        })
    }

    /// Collecting from an iterator would put several more frames on the stack for each level of nesting.
    fn case(&mut self, branches: &[[Expr; 2]], at: ExprContext) -> Result<CompiledKind> {
        let mut compiled = Vec::with_capacity(branches.len());
        for branch in branches {
            compiled.push(self.compile_pair(branch, at)?);
        }
        Ok(CompiledKind::Case(Rc::new(CaseExpr::new(compiled))))
    }

    fn call(&mut self, name: &str, parts: &[Expr], expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        match (name, parts) {
            ("next", _) if at.is_next => Err(expr.error(ONLY_IN_STEPS)),
            ("next", [inner]) => Ok(self.compile(inner, ExprContext { is_next: true, ..at })?.kind),
            _ => match Function::named(name, parts.len()) {
                Some(function) => Ok(CompiledKind::Call(function, self.compile_each(parts, at)?)),
                None => Err(unsupported(expr)),
            },
        }
    }

    fn named(&mut self, expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        if let Some(referent) = self.referent(expr, at)? {
            return self.value_of(referent, expr, at);
        }
        let ExprKind::Name(name) = &expr.kind else { return Err(expr.error("this is not declared")) };
        match self.symbols.get_index_of(name.as_str()) {
            Some(symbol) => Ok(constant(Scalar::Symbol(symbol as u32))),
            None => Err(expr.error(format!("`{name}` is not declared{}", self.suggestion(name, at.scope)))),
        }
    }

    fn value_of(&mut self, referent: Referent<'p>, expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        let part = |kind| CompiledExpr { kind, span: expr.span.clone() };
        let name = match referent {
            Referent::Fixed(name) => name,
            Referent::Indexed { index, first_index, elements } => {
                let elements = elements.into_iter().map(|each| self.value_of(each, expr, at).map(part));
                let parts = [Ok(index)].into_iter().chain(elements).collect::<Result<_>>()?;
                return Ok(CompiledKind::Element(first_index, parts));
            }
        };
        match name {
            ResolvedName::Variable(index) => {
                Ok(CompiledKind::Slot(index + usize::from(at.is_next) * self.variables.len()))
            }
            ResolvedName::Expression(defined, scope) => {
                self.share(defined, ExprContext { scope, ..at }, expr)
            }
            ResolvedName::Input(_) | ResolvedName::Running(_) if at.is_next => Err(expr.error(ONLY_IN_STEPS)),
            ResolvedName::Input(input) => Ok(CompiledKind::Slot(self.input_slot(input))),
            ResolvedName::Running(process) => {
                let sides =
                    [CompiledKind::Slot(self.process_slot()), constant(Scalar::Number(process as i64))];
                Ok(CompiledKind::Binary(BinaryOperator::Equal, Box::new(sides.map(part))))
            }
            ResolvedName::Instance(_) => Err(expr.error("this is a module, and has no value")),
            ResolvedName::Array(_) => {
                Err(expr.error("the value of a whole array is not supported; give an index"))
            }
        }
    }

    fn share(&mut self, defined: &Expr, at: ExprContext, used: &Expr) -> Result<CompiledKind> {
        let key = (defined.span.start, at);
        if let Some(known) = self.shared.get(&key) {
            let term = known.as_ref().ok_or_else(|| used.error("this is defined by itself"))?;
            return Ok(term.kind.clone());
        }
        self.shared.insert(key, None);
        let mut term = self.compile(defined, at)?;
        let (span, height) = (term.span.clone(), term.height());
        if height > MAX_DEPTH {
            return Err(too_deep(defined));
        } else if height > 0 {
            let shared = CachedDefinition { reads: term.reads(), height, term, last: None.into() };
            term = CompiledExpr { kind: CompiledKind::Shared(Rc::new(shared)), span };
        }
        self.shared.insert(key, Some(term.clone()));
        Ok(term.kind)
    }
}

fn too_deep(expr: &Expr) -> Diagnostic {
    expr.error(format!("with its definitions, this is nested more than {MAX_DEPTH} deep"))
}

fn unsupported(expr: &Expr) -> Diagnostic {
    expr.error(match &expr.kind {
        ExprKind::Call(name, _) if name == "next" => "`next` takes one value of the present state".to_owned(),
        ExprKind::Call(name, _) => {
            format!("the function `{name}` is not supported; there are {}", Function::ALL)
        }
        ExprKind::Text(_) => "SMV has no texts".to_owned(),
        ExprKind::Set(_) => "a set has at least one member".to_owned(),
        _ => "a temporal operator stands only in a SPEC, under nothing but connectives".to_owned(),
    })
}
