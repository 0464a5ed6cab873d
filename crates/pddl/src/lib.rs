//! Reads and writes PDDL with ADL, action costs and derived predicates, grounds it into a [`search::PlanningTask`], and finds plans for that.
//!
//! Names are kept in lower case. What has been read is well formed: each name is declared, and each variable bound.

mod compiling;
mod grounding;
mod schema;
pub mod search;
mod strata;
mod syntax;

use std::collections::HashSet;

use itertools::Itertools;
use pathfinding::prelude::bfs_reach;

pub use grounding::{Grounding, GroundingError};

/// The type of all objects.
pub const OBJECT: &str = "object";
const EQUALS: &str = "=";
/// The one function that an action may change.
const TOTAL_COST: &str = "total-cost";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Domain {
    pub name: String,
    /// Each type comes with its direct supertypes.
    pub types: Vec<TypedName>,
    pub constants: Vec<TypedName>,
    pub predicates: Vec<Predicate>,
    /// They give the costs of actions, and have fixed values.
    pub functions: Vec<Predicate>,
    pub derivations: Vec<Derivation>,
    pub actions: Vec<Action>,
}

impl Domain {
    /// Returns a function that gives a type together with all of its supertypes.
    fn supertypes<'d>(&'d self) -> impl Fn(&'d str) -> HashSet<&'d str> {
        let pairs =
            self.types.iter().flat_map(|typed| typed.types.iter().map(|parent| (&*typed.name, &**parent)));
        let parents = pairs.into_group_map();
        move |kind| {
            bfs_reach(kind, |kind| parents.get(kind).into_iter().flatten().copied().chain([OBJECT])).collect()
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub name: String,
    pub domain: String,
    pub objects: Vec<TypedName>,
    pub init: Vec<Atom>,
    /// The value of each function for some objects.
    pub values: Vec<(Atom, u32)>,
    pub goal: Condition,
    /// Whether its metric is the total cost. If not, each step counts as 1.
    pub minimises_cost: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypedName {
    pub name: String,
    /// There are several if the text says `either`.
    pub types: Vec<String>,
}

impl TypedName {
    pub fn new(name: &str, kind: &str) -> Self {
        Self { name: name.to_owned(), types: vec![kind.to_owned()] }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Predicate {
    pub name: String,
    pub parameters: Vec<TypedName>,
    /// It is written as a comment, and is not read back.
    pub remark: String,
}

/// A derived predicate holds exactly where one of its derivations does.
#[derive(Clone, Debug, PartialEq)]
pub struct Derivation {
    pub predicate: String,
    pub parameters: Vec<TypedName>,
    pub condition: Condition,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub name: String,
    pub parameters: Vec<TypedName>,
    pub precondition: Condition,
    pub effect: Effect,
    /// They are written as comments before the action, and are not read back.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub predicate: String,
    /// A variable starts with `?`.
    pub terms: Vec<String>,
}

impl Atom {
    pub fn new(predicate: &str, terms: &[&str]) -> Self {
        Self { predicate: predicate.to_owned(), terms: terms.iter().map(|&term| term.to_owned()).collect() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Atom(Atom),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Imply(Box<[Self; 2]>),
    Exists(Vec<TypedName>, Box<Self>),
    Forall(Vec<TypedName>, Box<Self>),
}

impl Condition {
    pub const TRUE: Self = Self::And(Vec::new());
    pub const FALSE: Self = Self::Or(Vec::new());

    pub fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// Joins the parts by `and`, without needless brackets, constants or repeats.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts, false)
    }

    fn joined(parts: impl IntoIterator<Item = Self>, is_all: bool) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            let inner = match part {
                _ if part == Self::constant(!is_all) => return part,
                Self::And(inner) if is_all => inner,
                Self::Or(inner) if !is_all => inner,
                other => vec![other],
            };
            for operand in inner {
                if !kept.contains(&operand) {
                    kept.push(operand);
                }
            }
        }
        match kept.len() {
            1 => kept.remove(0),
            _ if is_all => Self::And(kept),
            _ => Self::Or(kept),
        }
    }

    /// Returns the condition if `value` is true, and its negation if not.
    pub fn is(self, value: bool) -> Self {
        match self {
            _ if value => self,
            _ if self == Self::TRUE || self == Self::FALSE => Self::constant(self == Self::FALSE),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

/// Where one step both adds and deletes a fact, it is added.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Set(Atom, bool),
    And(Vec<Self>),
    When(Condition, Box<Self>),
    Forall(Vec<TypedName>, Box<Self>),
    /// It adds to the total cost, and stands under no `when` or `forall`.
    Cost(Cost),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cost {
    Number(u32),
    Function(Atom),
}

impl Effect {
    pub fn all(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::And(parts) }
    }
}
