//! NuSMV's expressions, with its precedence, and with texts and calls for the queries about an app.

mod expression;
mod tokens;

use std::ops::Range;

pub(crate) use expression::{MOST_DEPTH, Parser};
pub(crate) use tokens::Token;

use crate::{Bounds, Quantifier, Tense};

const MOST_SUGGESTIONS: usize = 3;

/// What is wrong with a text, and at which of its bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub message: String,
    pub span: Range<usize>,
}

impl Fault {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Bounded, so that any function may recurse over an expression.
    depth: usize,
}

impl Expr {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }
}

#[derive(Clone, Debug)]
pub enum Kind {
    Boolean(bool),
    Number(i64),
    Text(String),
    /// Perhaps with dots.
    Name(String),
    Call(String, Vec<Expr>),
    Range(i64, i64),
    Set(Vec<Expr>),
    /// Conditions, each with its value.
    Case(Vec<[Expr; 2]>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Temporal(Quantifier, Tense, Box<Expr>),
    Until(Quantifier, Option<Bounds>, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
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
    Plus,
    Minus,
    Times,
    Divide,
    Modulo,
}

impl Operator {
    /// For a comparison, whether two values in this order meet it.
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

impl std::fmt::Display for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let spelled = expression::OPERATORS.iter().find(|(_, operator, _)| operator == self);
        f.write_str(spelled.map_or("", |(sign, ..)| sign))
    }
}

/// One formula, which is all of the text.
pub fn parse(text: &str) -> Result<Expr, Fault> {
    let mut parser = Parser::new(text)?;
    let expr = parser.expression()?;
    parser.eat(";")?;
    if parser.token == Token::End {
        Ok(expr)
    } else {
        Err(parser.unexpected("an operator, or the end of the formula"))
    }
}

/// The end of a message about a name that is not known: the likeliest of the `known`, or else the first few.
pub fn did_you_mean<'k>(name: &str, known: impl IntoIterator<Item = &'k str>, quote: char) -> String {
    let name = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let is_part = name.len().min(other.len()) > 2 && (other.contains(&name) || name.contains(&other));
        let likeness = strsim::normalized_damerau_levenshtein(&name, &other);
        if is_part { 0.5 + likeness / 2.0 } else { likeness }
    };
    let mut ranked: Vec<(f64, &str)> = known.into_iter().map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let list = |names: &[(f64, &str)], by: &str| {
        names.iter().map(|(_, name)| format!("{quote}{name}{quote}")).collect::<Vec<_>>().join(by)
    };
    match ranked.iter().take(MOST_SUGGESTIONS).filter(|(likeness, _)| *likeness >= 0.5).count() {
        0 if ranked.is_empty() => String::new(),
        0 if ranked.len() <= 3 * MOST_SUGGESTIONS => format!("; there are only {}", list(&ranked, ", ")),
        0 => format!("; the nearest are {}", list(&ranked[..MOST_SUGGESTIONS], ", ")),
        likely => format!("; did you mean {}?", list(&ranked[..likely], " or ")),
    }
}
