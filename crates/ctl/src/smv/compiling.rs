//! Resolves the names in an SMV expression, and folds its constants.

use std::rc::Rc;

use statewalk_diagnostic::{Diagnostic, Result};

use super::scopes::{ResolvedName, SymbolTable};
use super::terms::{CachedDefinition, CaseExpr, CompiledExpr, CompiledKind, Scalar, ValueSet};
use crate::syntax::MAX_DEPTH;
use crate::{BinaryOperator, Expr, ExprKind};

/// A range that stands for a set is spelled out, so its size is limited.
const MAX_MEMBERS: u64 = 10_000_000;

/// The module instance in which an expression is read, and whether its variables are those of the next state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprContext {
    pub scope: usize,
    pub is_next: bool,
}

impl SymbolTable<'_> {
    pub fn compile(&mut self, expr: &Expr, at: ExprContext) -> Result<CompiledExpr> {
        if self.nesting > MAX_DEPTH {
            return Err(too_deep(expr));
        }
        self.nesting += 1;
        let kind = self.compile_kind(expr, at);
        self.nesting -= 1;
        Ok(CompiledExpr { kind: kind?, span: expr.span.clone() }.folded())
    }

    fn compile_each(&mut self, parts: &[Expr], at: ExprContext) -> Result<Vec<CompiledExpr>> {
        parts.iter().map(|part| self.compile(part, at)).collect()
    }

    fn compile_pair(&mut self, [left, right]: &[Expr; 2], at: ExprContext) -> Result<[CompiledExpr; 2]> {
        Ok([self.compile(left, at)?, self.compile(right, at)?])
    }

    fn compile_kind(&mut self, expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        let constant = |value: Scalar| CompiledKind::Constant(ValueSet::One(value));
        Ok(match &expr.kind {
            ExprKind::Boolean(value) => constant(Scalar::Boolean(*value)),
            ExprKind::Number(number) => constant(Scalar::Number(*number)),
            &ExprKind::Range(min, max) if min <= max && max.abs_diff(min) < MAX_MEMBERS => {
                CompiledKind::Constant(ValueSet::any_of((min..=max).map(Scalar::Number).collect()))
            }
            ExprKind::Name(name) => self.named(name, expr, at)?,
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
            ExprKind::Case(branches) => {
                let branches = branches.iter().map(|branch| self.compile_pair(branch, at));
                CompiledKind::Case(Box::new(CaseExpr::new(branches.collect::<Result<_, _>>()?)))
            }
            ExprKind::Call(name, parts) if name == "next" && parts.len() == 1 && !at.is_next => {
                self.compile(&parts[0], ExprContext { is_next: true, ..at })?.kind
            }
            _ => return Err(unsupported(expr)),
        })
    }

    fn named(&mut self, name: &str, expr: &Expr, at: ExprContext) -> Result<CompiledKind> {
        match (self.resolve(name, at.scope, MAX_DEPTH), self.symbols.get_index_of(name)) {
            (Some(ResolvedName::Variable(index)), _) => {
                Ok(CompiledKind::Slot(index + usize::from(at.is_next) * self.variables.len()))
            }
            (Some(ResolvedName::Expression(defined, scope)), _) => {
                self.share(defined, ExprContext { scope, ..at }, expr)
            }
            (Some(ResolvedName::Instance(_)), _) => {
                Err(expr.error(format!("`{name}` is a module, and has no value")))
            }
            (None, Some(symbol)) => Ok(CompiledKind::Constant(ValueSet::One(Scalar::Symbol(symbol as u32)))),
            (None, None) if name.split('.').next() == Some("self") => {
                Err(expr.error("`self` is not supported"))
            }
            (None, None) => {
                Err(expr.error(format!("`{name}` is not declared{}", self.suggestion(name, at.scope))))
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
        ExprKind::Call(name, _) => format!("the function `{name}` is not supported in an SMV model"),
        ExprKind::Text(_) => "SMV has no texts".to_owned(),
        ExprKind::Range(..) | ExprKind::Set(_) => format!("a set has from 1 to {MAX_MEMBERS} members"),
        _ => "a temporal operator stands only in a SPEC, under nothing but connectives".to_owned(),
    })
}
