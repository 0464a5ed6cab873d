//! Typed expressions and their values. Every function is total, and means what it does in SMT-LIB.

use std::collections::BTreeSet;
use std::ops::Range;

use num_traits::{Signed, Zero};

use super::{Number, Scalar, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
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
    /// A number, and the least and the most that it may be.
    Within,
    /// It joins texts too.
    Plus,
    Minus,
    Negative,
    Times,
    /// Of ints it leaves a remainder that is not negative. By zero it gives zero.
    Divide,
    Modulo,
    /// Conditions, each with its value, and then the value otherwise.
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
    /// A text, a start from 0, and a length.
    Slice,
    Text,
    /// It gives -1 unless the text is all digits.
    Number,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: Type,
    pub(crate) form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Literal(Value),
    Variable(String),
    Record(Vec<Term>),
    Field(Box<Term>, Range<usize>),
    Apply(Function, Vec<Term>),
}

impl Term {
    pub(crate) fn apply(kind: Type, function: Function, arguments: Vec<Self>) -> Self {
        Self { kind, form: Form::Apply(function, arguments) }
    }

    pub fn variables(&self) -> BTreeSet<&str> {
        match &self.form {
            Form::Literal(_) => BTreeSet::new(),
            Form::Variable(name) => BTreeSet::from([name.as_str()]),
            Form::Field(record, _) => record.variables(),
            Form::Record(parts) | Form::Apply(_, parts) => parts.iter().flat_map(Self::variables).collect(),
        }
    }

    pub fn value(&self, variable: &dyn Fn(&str) -> Value) -> Value {
        match &self.form {
            Form::Literal(value) => value.clone(),
            Form::Variable(name) => variable(name),
            Form::Record(fields) => fields.iter().flat_map(|field| field.value(variable)).collect(),
            Form::Field(record, range) => record.value(variable)[range.clone()].to_vec(),
            Form::Apply(Function::If, parts) => {
                let chosen = parts.chunks(2).find(|part| part.len() == 1 || part[0].holds(variable));
                chosen.and_then(<[Self]>::last).expect("an `if` has its `else`").value(variable)
            }
            Form::Apply(function @ (Function::Equal | Function::Unequal), sides) => {
                let is_equal = sides[0].value(variable) == sides[1].value(variable);
                vec![Scalar::Bool(is_equal == (*function == Function::Equal))]
            }
            Form::Apply(function, arguments) => {
                let scalars: Value = arguments.iter().flat_map(|argument| argument.value(variable)).collect();
                vec![of_scalars(*function, &self.kind, &scalars)]
            }
        }
    }

    pub fn holds(&self, variable: &dyn Fn(&str) -> Value) -> bool {
        self.value(variable)[0].is_true()
    }
}

fn quotient(kind: &Type, dividend: &Number, divisor: &Number) -> Number {
    match kind {
        _ if divisor.is_zero() => Number::zero(),
        Type::Real => dividend / divisor,
        _ => (dividend / divisor.abs()).floor() * divisor.signum(),
    }
}

fn of_scalars(function: Function, kind: &Type, all: &[Scalar]) -> Scalar {
    let (number, text) = (|index: usize| all[index].number(), |index: usize| all[index].text());
    match function {
        Function::Not => Scalar::Bool(!all[0].is_true()),
        Function::And => Scalar::Bool(all.iter().all(Scalar::is_true)),
        Function::Or => Scalar::Bool(all.iter().any(Scalar::is_true)),
        Function::Implies => Scalar::Bool(!all[0].is_true() || all[1].is_true()),
        Function::Less => Scalar::Bool(all[0] < all[1]),
        Function::AtMost => Scalar::Bool(all[0] <= all[1]),
        Function::Greater => Scalar::Bool(all[0] > all[1]),
        Function::AtLeast => Scalar::Bool(all[0] >= all[1]),
        Function::Within => Scalar::Bool(all[1] <= all[0] && all[0] <= all[2]),
        Function::Plus if *kind == Type::Text => Scalar::Text([text(0), text(1)].concat()),
        Function::Plus => Scalar::Number(number(0) + number(1)),
        Function::Minus => Scalar::Number(number(0) - number(1)),
        Function::Negative => Scalar::Number(-number(0)),
        Function::Times => Scalar::Number(number(0) * number(1)),
        Function::Divide => Scalar::Number(quotient(kind, number(0), number(1))),
        Function::Modulo => Scalar::Number(number(0) - number(1) * quotient(kind, number(0), number(1))),
        Function::Min => (&all[0]).min(&all[1]).clone(),
        Function::Max => (&all[0]).max(&all[1]).clone(),
        Function::Abs => Scalar::Number(number(0).abs()),
        Function::Floor => Scalar::Number(number(0).floor()),
        Function::Real => all[0].clone(),
        Function::Len => Scalar::whole(text(0).chars().count()),
        Function::Contains => Scalar::Bool(text(0).contains(text(1))),
        Function::StartsWith => Scalar::Bool(text(0).starts_with(text(1))),
        Function::EndsWith => Scalar::Bool(text(0).ends_with(text(1))),
        Function::Slice => {
            let length = if number(2).is_negative() { 0 } else { all[2].index().unwrap_or(usize::MAX) };
            Scalar::Text(text(0).chars().skip(all[1].index().unwrap_or(usize::MAX)).take(length).collect())
        }
        Function::Text => Scalar::Text(number(0).to_string()),
        Function::Number => Some(text(0))
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
            .and_then(Scalar::decimal)
            .map_or(Scalar::whole(-1), Scalar::Number),
        Function::If | Function::Equal | Function::Unequal => unreachable!("these take whole values"),
    }
}
