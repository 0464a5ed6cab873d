//! The values of SMV, and the sets of them that expressions and variables have.

use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Boolean(bool),
    Number(i64),
    Symbol(u32),
    /// It stands in a slot for which no value has been chosen yet.
    Unset,
}

#[derive(Clone, Debug)]
pub enum ValueSet {
    One(Scalar),
    /// The members are sorted.
    AnyOf(Rc<[Scalar]>),
}

impl ValueSet {
    pub fn any_of(mut members: Vec<Scalar>) -> Self {
        members.sort_unstable();
        members.dedup();
        Self::AnyOf(members.into())
    }

    pub fn members(&self) -> &[Scalar] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::AnyOf(members) => members,
        }
    }
}

#[derive(Clone)]
pub enum VariableDomain {
    Range(i64, i64),
    Values(ValueSet),
}

impl VariableDomain {
    pub fn get(&self, index: u64) -> Option<Scalar> {
        match self {
            Self::Values(values) => values.members().get(index as usize).copied(),
            Self::Range(min, max) => {
                min.checked_add_unsigned(index).filter(|sum| sum <= max).map(Scalar::Number)
            }
        }
    }

    pub fn index_of(&self, value: Scalar) -> Option<u64> {
        match (self, value) {
            (Self::Values(values), _) => {
                values.members().binary_search(&value).ok().map(|index| index as u64)
            }
            (&Self::Range(min, max), Scalar::Number(number)) if (min..=max).contains(&number) => {
                Some(number.abs_diff(min))
            }
            _ => None,
        }
    }

    pub fn last_index(&self) -> u64 {
        match self {
            Self::Values(values) => values.members().len() as u64 - 1,
            Self::Range(min, max) => max.abs_diff(*min),
        }
    }
}
