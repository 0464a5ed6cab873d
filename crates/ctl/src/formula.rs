//! Defines the formulas of CTL, with SMV's bounded operators, over any type of atom.

use std::fmt;

use itertools::Itertools;
use statewalk_diagnostic::Result;

use crate::syntax::{BinaryOperator, Expr, ExprKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum PathQuantifier {
    #[strum(to_string = "E")]
    Exists,
    #[strum(to_string = "A")]
    ForAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalOperator {
    Next,
    Finally(Option<StepBounds>),
    Globally(Option<StepBounds>),
}

/// The steps from `first` to `last`, where step 0 is the present state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepBounds {
    pub first: u64,
    pub last: u64,
}

impl StepBounds {
    /// Each step before the first costs a pass over the graph, and a set of states in a path's search.
    pub const LATEST_FIRST: u64 = 10_000;

    pub(crate) fn span(self) -> u64 {
        self.last - self.first
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Formula<A> {
    Constant(bool),
    Atom(A),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Implies(Box<[Self; 2]>),
    Iff(Box<[Self; 2]>),
    Temporal(PathQuantifier, TemporalOperator, Box<Self>),
    Until(PathQuantifier, Option<StepBounds>, Box<[Self; 2]>),
}

impl<A> Formula<A> {
    /// Converts an expression. `leaf` converts each part that is neither a connective nor a temporal operator.
    pub fn of(expr: &Expr, leaf: &mut dyn FnMut(&Expr) -> Result<Self>) -> Result<Self> {
        let mut pair =
            |[left, right]: &[Expr; 2]| Ok(Box::new([Self::of(left, leaf)?, Self::of(right, leaf)?]));
        Ok(match &expr.kind {
            ExprKind::Boolean(value) => Self::Constant(*value),
            ExprKind::Not(inner) => !Self::of(inner, leaf)?,
            ExprKind::All(parts) => Self::All(parts.iter().map(|part| Self::of(part, leaf)).try_collect()?),
            ExprKind::Any(parts) => Self::Any(parts.iter().map(|part| Self::of(part, leaf)).try_collect()?),
            ExprKind::Binary(BinaryOperator::Implies, sides) => Self::Implies(pair(sides)?),
            ExprKind::Binary(BinaryOperator::Iff, sides) => Self::Iff(pair(sides)?),
            ExprKind::Binary(BinaryOperator::Xor, sides) => !Self::Iff(pair(sides)?),
            ExprKind::Until(quantifier, bounds, sides) => Self::Until(*quantifier, *bounds, pair(sides)?),
            ExprKind::Temporal(quantifier, operator, inner) => {
                Self::Temporal(*quantifier, *operator, Box::new(Self::of(inner, leaf)?))
            }
            _ => leaf(expr)?,
        })
    }

    /// Does what [`Formula::of`] does, for a fairness constraint.
    pub fn of_constraint(expr: &Expr, leaf: &mut dyn FnMut(&Expr) -> Result<Self>) -> Result<Self> {
        match Self::of(expr, leaf)? {
            formula if !formula.is_temporal() => Ok(formula),
            _ => Err(expr.error("a fairness constraint speaks of one state, with no temporal operator")),
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Atom(_) => &[],
            Self::Not(inner) | Self::Temporal(.., inner) => std::slice::from_ref(inner),
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Implies(sides) | Self::Iff(sides) | Self::Until(.., sides) => &sides[..],
        }
    }

    pub fn is_temporal(&self) -> bool {
        matches!(self, Self::Temporal(..) | Self::Until(..)) || self.parts().iter().any(Self::is_temporal)
    }

    /// Lists the atoms from left to right.
    pub fn atoms(&self) -> Vec<&A> {
        match self {
            Self::Atom(atom) => vec![atom],
            _ => self.parts().iter().flat_map(Self::atoms).collect(),
        }
    }

    pub fn map<B>(&self, change: &mut dyn FnMut(&A) -> B) -> Formula<B> {
        let mut pair = |[left, right]: &[Self; 2]| Box::new([left.map(change), right.map(change)]);
        match self {
            Self::Implies(sides) => Formula::Implies(pair(sides)),
            Self::Iff(sides) => Formula::Iff(pair(sides)),
            Self::Until(quantifier, bounds, sides) => Formula::Until(*quantifier, *bounds, pair(sides)),
            Self::Constant(value) => Formula::Constant(*value),
            Self::Atom(atom) => Formula::Atom(change(atom)),
            Self::Not(inner) => !inner.map(change),
            Self::All(parts) => Formula::All(parts.iter().map(|part| part.map(change)).collect()),
            Self::Any(parts) => Formula::Any(parts.iter().map(|part| part.map(change)).collect()),
            Self::Temporal(quantifier, operator, inner) => {
                Formula::Temporal(*quantifier, *operator, Box::new(inner.map(change)))
            }
        }
    }

    /// Returns `f` if the formula is `AG f`.
    pub fn as_invariant(&self) -> Option<&Self> {
        match self {
            Self::Temporal(PathQuantifier::ForAll, TemporalOperator::Globally(None), inner) => Some(inner),
            _ => None,
        }
    }

    /// Builds `AG (condition -> self)`.
    pub fn always_when(self, condition: A) -> Self {
        let inner = Self::Implies(Box::new([Self::Atom(condition), self]));
        Self::Temporal(PathQuantifier::ForAll, TemporalOperator::Globally(None), Box::new(inner))
    }

    /// Evaluates it in one state by Kleene's logic. The value of a temporal operator is unknown there.
    pub fn value(&self, atom: &dyn Fn(&A) -> Option<bool>) -> Option<bool> {
        let decided_by = |decider: bool, values: Vec<Option<bool>>| {
            let undecided = if values.contains(&None) { None } else { Some(!decider) };
            if values.contains(&Some(decider)) { Some(decider) } else { undecided }
        };
        let values = || self.parts().iter().map(|part| part.value(atom)).collect_vec();
        let negated = |part: &Self| part.value(atom).map(|value| !value);
        match self {
            Self::Constant(value) => Some(*value),
            Self::Atom(leaf) => atom(leaf),
            Self::Not(inner) => negated(inner),
            Self::All(_) => decided_by(false, values()),
            Self::Any(_) => decided_by(true, values()),
            Self::Implies(sides) => decided_by(true, vec![negated(&sides[0]), sides[1].value(atom)]),
            Self::Iff(sides) => Some(sides[0].value(atom)? == sides[1].value(atom)?),
            Self::Temporal(..) | Self::Until(..) => None,
        }
    }
}

impl<A> std::ops::Not for Formula<A> {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl fmt::Display for StepBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}

/// Writes the formula in NuSMV's syntax.
impl<A: fmt::Display> fmt::Display for Formula<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |part: &Self| match part {
            Self::All(_) | Self::Any(_) | Self::Implies(_) | Self::Iff(_) => format!("({part})"),
            _ => part.to_string(),
        };
        let joined = |by: &str| self.parts().iter().map(operand).join(by);
        match self {
            Self::Constant(value) => f.write_str(if *value { "TRUE" } else { "FALSE" }),
            Self::Atom(atom) => atom.fmt(f),
            Self::Not(inner) => match operand(inner) {
                plain if plain.starts_with('(') && !matches!(**inner, Self::Atom(_)) => write!(f, "!{plain}"),
                plain if !plain.contains([' ', '=', '<', '>']) => write!(f, "!{plain}"),
                compound => write!(f, "!({compound})"),
            },
            Self::All(_) => f.write_str(&joined(" & ")),
            Self::Any(_) => f.write_str(&joined(" | ")),
            Self::Implies(_) => f.write_str(&joined(" -> ")),
            Self::Iff(_) => f.write_str(&joined(" <-> ")),
            Self::Until(quantifier, None, _) => write!(f, "{quantifier} [{}]", joined(" U ")),
            Self::Until(quantifier, Some(bounds), _) => {
                write!(f, "{quantifier} [{}]", joined(&format!(" BU {bounds} ")))
            }
            Self::Temporal(quantifier, operator, inner) => match (operator, operand(inner)) {
                (TemporalOperator::Next, inner) => write!(f, "{quantifier}X {inner}"),
                (TemporalOperator::Finally(None), inner) => write!(f, "{quantifier}F {inner}"),
                (TemporalOperator::Globally(None), inner) => write!(f, "{quantifier}G {inner}"),
                (TemporalOperator::Finally(Some(steps)), inner) => {
                    write!(f, "{quantifier}BF {steps} {inner}")
                }
                (TemporalOperator::Globally(Some(steps)), inner) => {
                    write!(f, "{quantifier}BG {steps} {inner}")
                }
            },
        }
    }
}
