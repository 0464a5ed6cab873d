//! Evaluates typed expressions. Every function is total, and means what it does in SMT-LIB.

use std::collections::BTreeSet;
use std::ops::Range;

use num_traits::{Signed, Zero};

use super::{Rational, Scalar, Value, ValueType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Not,
    And,
    Or,
    Implies,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// It takes a number, and the least and the most that the number may be.
    Within,
    /// It joins texts too.
    Plus,
    Minus,
    Negative,
    Times,
    /// Dividing ints leaves a remainder that is not negative. Dividing by zero gives zero.
    Divide,
    Modulo,
    /// It takes conditions, each followed by its value, and then the value for all other cases.
    If,
    Min,
    Max,
    Abs,
    Floor,
    Real,
    Len,
    Contains,
    StartsWith,
    EndsWith,
    /// It takes a text, a start that counts from 0, and a length.
    Slice,
    Text,
    /// It gives -1 unless the text is all digits.
    Number,
}

#[derive(Clone, Debug)]
pub struct TypedExpr {
    pub kind: ValueType,
    pub(crate) form: TypedExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum TypedExprKind {
    Literal(Value),
    Variable(String),
    Record(Vec<TypedExpr>),
    Field(Box<TypedExpr>, Range<usize>),
    Apply(Builtin, Vec<TypedExpr>),
}

impl TypedExpr {
    pub(crate) fn apply(kind: ValueType, function: Builtin, arguments: Vec<Self>) -> Self {
        Self { kind, form: TypedExprKind::Apply(function, arguments) }
    }

    pub fn variables(&self) -> BTreeSet<&str> {
        match &self.form {
            TypedExprKind::Literal(_) => BTreeSet::new(),
            TypedExprKind::Variable(name) => BTreeSet::from([name.as_str()]),
            TypedExprKind::Field(record, _) => record.variables(),
            TypedExprKind::Record(parts) | TypedExprKind::Apply(_, parts) => {
                parts.iter().flat_map(Self::variables).collect()
            }
        }
    }

    pub fn value(&self, variable: &dyn Fn(&str) -> Value) -> Value {
        match &self.form {
            TypedExprKind::Literal(value) => value.clone(),
            TypedExprKind::Variable(name) => variable(name),
            TypedExprKind::Record(fields) => fields.iter().flat_map(|field| field.value(variable)).collect(),
            TypedExprKind::Field(record, range) => record.value(variable)[range.clone()].to_vec(),
            TypedExprKind::Apply(Builtin::If, parts) => {
                let chosen = parts.chunks(2).find(|part| part.len() == 1 || part[0].holds(variable));
                chosen.and_then(<[Self]>::last).expect("an `if` has its `else`").value(variable)
            }
            TypedExprKind::Apply(function @ (Builtin::Equal | Builtin::Unequal), sides) => {
                let is_equal = sides[0].value(variable) == sides[1].value(variable);
                vec![Scalar::Bool(is_equal == (*function == Builtin::Equal))]
            }
            TypedExprKind::Apply(function, arguments) => {
                let scalars: Value = arguments.iter().flat_map(|argument| argument.value(variable)).collect();
                vec![of_scalars(*function, &self.kind, &scalars)]
            }
        }
    }

    pub fn holds(&self, variable: &dyn Fn(&str) -> Value) -> bool {
        self.value(variable)[0].is_true()
    }
}

fn quotient(kind: &ValueType, dividend: &Rational, divisor: &Rational) -> Rational {
    match kind {
        _ if divisor.is_zero() => Rational::zero(),
        ValueType::Real => dividend / divisor,
        _ => (dividend / divisor.abs()).floor() * divisor.signum(),
    }
}

fn of_scalars(function: Builtin, kind: &ValueType, all: &[Scalar]) -> Scalar {
    let (number, text) = (|index: usize| all[index].number(), |index: usize| all[index].text());
    match function {
        Builtin::Not => Scalar::Bool(!all[0].is_true()),
        Builtin::And => Scalar::Bool(all.iter().all(Scalar::is_true)),
        Builtin::Or => Scalar::Bool(all.iter().any(Scalar::is_true)),
        Builtin::Implies => Scalar::Bool(!all[0].is_true() || all[1].is_true()),
        Builtin::Less => Scalar::Bool(all[0] < all[1]),
        Builtin::AtMost => Scalar::Bool(all[0] <= all[1]),
        Builtin::Greater => Scalar::Bool(all[0] > all[1]),
        Builtin::AtLeast => Scalar::Bool(all[0] >= all[1]),
        Builtin::Within => Scalar::Bool(all[1] <= all[0] && all[0] <= all[2]),
        Builtin::Plus if *kind == ValueType::Text => Scalar::Text([text(0), text(1)].concat()),
        Builtin::Plus => Scalar::Number(number(0) + number(1)),
        Builtin::Minus => Scalar::Number(number(0) - number(1)),
        Builtin::Negative => Scalar::Number(-number(0)),
        Builtin::Times => Scalar::Number(number(0) * number(1)),
        Builtin::Divide => Scalar::Number(quotient(kind, number(0), number(1))),
        Builtin::Modulo => Scalar::Number(number(0) - number(1) * quotient(kind, number(0), number(1))),
        Builtin::Min => (&all[0]).min(&all[1]).clone(),
        Builtin::Max => (&all[0]).max(&all[1]).clone(),
        Builtin::Abs => Scalar::Number(number(0).abs()),
        Builtin::Floor => Scalar::Number(number(0).floor()),
        Builtin::Real => all[0].clone(),
        Builtin::Len => Scalar::whole(text(0).chars().count()),
        Builtin::Contains => Scalar::Bool(text(0).contains(text(1))),
        Builtin::StartsWith => Scalar::Bool(text(0).starts_with(text(1))),
        Builtin::EndsWith => Scalar::Bool(text(0).ends_with(text(1))),
        Builtin::Slice => {
            let length = if number(2).is_negative() { 0 } else { all[2].index().unwrap_or(usize::MAX) };
            Scalar::Text(text(0).chars().skip(all[1].index().unwrap_or(usize::MAX)).take(length).collect())
        }
        Builtin::Text => Scalar::Text(number(0).to_string()),
        Builtin::Number => Some(text(0))
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
            .and_then(Scalar::decimal)
            .map_or(Scalar::whole(-1), Scalar::Number),
        Builtin::If | Builtin::Equal | Builtin::Unequal => unreachable!("these take whole values"),
    }
}
