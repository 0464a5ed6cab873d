//! Defines types and values. A value is a flat list of scalars, and its type says what they mean.

use std::fmt;
use std::rc::Rc;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};
use serde_json::json;

use super::quoted;

/// Numbers are exact, as a solver's are.
pub type Rational = num_rational::BigRational;
pub type Value = Vec<Scalar>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool(bool),
    /// This also holds the index of an enum's variant, or the number of a net instance.
    Number(Rational),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SmtSort {
    Bool,
    Int,
    /// An int from 0 to just below this.
    Below(usize),
    Real,
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// A black token, such as the press of a button.
    Signal,
    Bool,
    Int,
    Real,
    Text,
    Enum(Rc<str>, Rc<[String]>),
    Record(Rc<str>, Rc<[(String, Self)]>),
    /// A reference to the instance of the net with this name.
    Net(Rc<str>),
}

impl Scalar {
    pub fn whole(number: impl Into<BigInt>) -> Self {
        Self::Number(Rational::from_integer(number.into()))
    }

    /// Reads digits, which may have a decimal point among them.
    pub fn decimal(text: &str) -> Option<Rational> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let denominator = BigInt::from(10).pow(fraction.len() as u32);
        Some(Rational::new(format!("{whole}{fraction}").parse().ok()?, denominator))
    }

    pub fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub(crate) fn number(&self) -> &Rational {
        let Self::Number(number) = self else { unreachable!("terms are typed") };
        number
    }

    pub(crate) fn text(&self) -> &str {
        let Self::Text(text) = self else { unreachable!("terms are typed") };
        text
    }

    pub(crate) fn index(&self) -> Option<usize> {
        self.number().to_integer().to_usize()
    }
}

/// Writes a decimal if that is exact, and a fraction if not.
fn format_real(number: &Rational) -> String {
    let scaled = |places: u32| number.abs() * BigInt::from(10).pow(places);
    let Some(places) = (1..=30).find(|&places| scaled(places).denom().is_one()) else {
        return format!("{}.0 / {}", number.numer(), number.denom());
    };
    let digits = format!("{:0>1$}", scaled(places).to_integer().to_string(), places as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places as usize);
    format!("{}{whole}.{fraction}", if number.is_negative() { "-" } else { "" })
}

impl ValueType {
    pub(crate) fn is_net(&self) -> bool {
        matches!(self, Self::Net(_))
    }

    /// Lists the sorts of the scalars that make up a value of this type.
    pub fn sorts(&self) -> Vec<SmtSort> {
        match self {
            Self::Signal => Vec::new(),
            Self::Bool => vec![SmtSort::Bool],
            Self::Int | Self::Net(_) => vec![SmtSort::Int],
            Self::Real => vec![SmtSort::Real],
            Self::Text => vec![SmtSort::Text],
            Self::Enum(_, variants) => vec![SmtSort::Below(variants.len())],
            Self::Record(_, fields) => fields.iter().flat_map(|(_, kind)| kind.sorts()).collect(),
        }
    }

    /// The default is false, zero, the empty text or the first variant.
    pub fn default_value(&self) -> Value {
        let blank = |sort| match sort {
            SmtSort::Bool => Scalar::Bool(false),
            SmtSort::Text => Scalar::Text(String::new()),
            _ => Scalar::Number(Rational::zero()),
        };
        self.sorts().into_iter().map(blank).collect()
    }

    /// A record's fields, each with the range of its scalars.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&str, &Self, std::ops::Range<usize>)> {
        let fields = if let Self::Record(_, fields) = self { &fields[..] } else { &[] };
        fields.iter().scan(0, |end, (name, kind)| {
            let start = std::mem::replace(end, *end + kind.sorts().len());
            Some((name.as_str(), kind, start..*end))
        })
    }

    /// Writes a value as a model would.
    pub fn format(&self, value: &[Scalar]) -> String {
        match (self, value) {
            (Self::Record(name, _), _) => {
                let mut fields = self
                    .fields()
                    .map(|(name, kind, range)| format!("{name}: {}", kind.format(&value[range])));
                format!("{name}({})", fields.join(", "))
            }
            (Self::Enum(_, variants), [place]) => variants[place.index().unwrap_or_default()].clone(),
            (Self::Real, [number]) => format_real(number.number()),
            (_, [Scalar::Bool(truth)]) => truth.to_string(),
            (_, [Scalar::Number(number)]) => number.to_string(),
            (_, [Scalar::Text(text)]) => quoted(text),
            _ => "[]".to_owned(),
        }
    }

    /// A number that JSON cannot hold exactly is a string.
    pub fn json(&self, value: &[Scalar]) -> serde_json::Value {
        match (self, value) {
            (Self::Record(..), _) => {
                self.fields().map(|(name, kind, range)| (name, kind.json(&value[range]))).collect()
            }
            (Self::Signal, _) => json!(null),
            (_, [Scalar::Bool(truth)]) => json!(truth),
            (_, [Scalar::Text(text)]) => json!(text),
            _ => {
                let text = self.format(value);
                let number =
                    text.parse::<serde_json::Number>().ok().filter(|number| number.to_string() == text);
                number.map_or(json!(text), serde_json::Value::Number)
            }
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Signal => "signal",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Real => "real",
            Self::Text => "string",
            Self::Enum(name, _) | Self::Record(name, _) | Self::Net(name) => name,
        })
    }
}
