//! Parses NuSMV's expressions, extended with texts and calls for the queries about an app.

mod expression;
mod tokens;

use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, Result};

use crate::{PathQuantifier, StepBounds, TemporalOperator};

pub(crate) use expression::{MAX_DEPTH, SmvParser};
pub(crate) use tokens::Token;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Range<usize>,
    /// The depth is limited, so that any function may recurse over an expression.
    depth: usize,
}

impl Expr {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    /// Splits `a.b.c` into `a.b` and `c`. A plain name has no first part, and what is no name has neither.
    pub(crate) fn split_last_name(&self) -> Option<(Option<Self>, String)> {
        let with = |kind| Some(Self { kind, span: self.span.clone(), depth: self.depth });
        let (ExprKind::Name(path) | ExprKind::Member(_, path)) = &self.kind else { return None };
        let (first, last) = path.rsplit_once('.').unwrap_or(("", path));
        let owner = match &self.kind {
            ExprKind::Member(whole, _) if first.is_empty() => Some(Self::clone(whole)),
            ExprKind::Member(whole, _) => with(ExprKind::Member(whole.clone(), first.to_owned())),
            _ if first.is_empty() => None,
            _ => with(ExprKind::Name(first.to_owned())),
        };
        Some((owner, last.to_owned()))
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Boolean(bool),
    Number(i64),
    Text(String),
    /// A name may contain dots.
    Name(String),
    Call(String, Vec<Expr>),
    /// An array and an index.
    Element(Box<[Expr; 2]>),
    /// A name within a module that is an element of an array, as in `cells[1].value`.
    Member(Box<Expr>, String),
    Set(Vec<Expr>),
    /// Conditions, each with its value.
    Case(Vec<[Expr; 2]>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    Temporal(PathQuantifier, TemporalOperator, Box<Expr>),
    Until(PathQuantifier, Option<StepBounds>, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOperator {
    Implies,
    Iff,
    Xor,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Union,
    Range,
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
}

impl BinaryOperator {
    /// Says whether two values in this order meet the comparison. It is `None` for other operators.
    pub fn accepts(self, order: std::cmp::Ordering) -> Option<bool> {
        match self {
            Self::Equal => Some(order.is_eq()),
            Self::Unequal => Some(order.is_ne()),
            Self::Less => Some(order.is_lt()),
            Self::AtMost => Some(order.is_le()),
            Self::Greater => Some(order.is_gt()),
            Self::AtLeast => Some(order.is_ge()),
            _ => None,
        }
    }
}

impl std::fmt::Display for BinaryOperator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let spelled = expression::OPERATORS.iter().find(|(_, operator, _)| operator == self);
        f.write_str(spelled.map_or("", |(sign, ..)| sign))
    }
}

/// Parses a text that holds exactly one formula.
pub fn parse(text: &str) -> Result<Expr> {
    let mut parser = SmvParser::new(text)?;
    let expr = parser.expression()?;
    parser.eat(";")?;
    if parser.token == Token::End {
        Ok(expr)
    } else {
        Err(parser.unexpected("an operator, or the end of the formula"))
    }
}
