//! Expressions with their names resolved, and their values in a state.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use statewalk_diagnostic::Fault;

use crate::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Boolean(bool),
    Number(i64),
    Symbol(u32),
}

#[derive(Clone, Debug)]
pub enum Value {
    One(Scalar),
    /// In order.
    AnyOf(Rc<[Scalar]>),
}

impl Value {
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
pub struct Term {
    pub shape: Shape,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub enum Shape {
    Constant(Value),
    /// A variable. The slots of the next state follow those of the present one.
    Slot(usize),
    Shared(Rc<Shared>),
    Not(Box<Term>),
    /// `&`, which FALSE decides, or `|`, which TRUE does.
    DecidedBy(bool, Vec<Term>),
    Binary(Operator, Box<[Term; 2]>),
    Set(Vec<Term>),
    Case(Box<Case>),
}

/// A definition or a parameter. It is worked out once for each valuation, however often it is used.
pub struct Shared {
    pub term: Term,
    pub reads: Vec<usize>,
    pub height: usize,
    pub last: RefCell<Option<(Vec<Scalar>, Value)>>,
}

#[derive(Clone)]
pub struct Case {
    branches: Vec<[Term; 2]>,
    /// The first branches all test one slot for constants: the slot, how many they are, and which each value takes.
    table: Option<(usize, usize, HashMap<Scalar, usize>)>,
}

impl Case {
    pub fn new(branches: Vec<[Term; 2]>) -> Self {
        let mut table = branches
            .first()
            .and_then(|[first, _]| first.as_test())
            .map(|(slot, _)| (slot, 0, HashMap::new()));
        if let Some((slot, count, places)) = &mut table {
            let tests = branches
                .iter()
                .map_while(|[condition, _]| condition.as_test().filter(|test| test.0 == *slot));
            for (_, values) in tests {
                values.iter().for_each(|&value| _ = places.entry(value).or_insert(*count));
                *count += 1;
            }
        }
        Self { branches, table }
    }

    fn choose(&self, slots: &[Scalar]) -> Result<Option<&Term>, Fault> {
        let first = self
            .table
            .as_ref()
            .map_or(0, |(slot, count, places)| *places.get(&slots[*slot]).unwrap_or(count));
        for [condition, value] in &self.branches[first..] {
            if condition.is_true(slots)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

impl Term {
    fn fault(&self, message: &str) -> Fault {
        Fault::new(self.span.clone(), message)
    }

    fn as_test(&self) -> Option<(usize, &[Scalar])> {
        let Shape::Binary(Operator::Equal | Operator::In, sides) = &self.shape else { return None };
        match (&sides[0].shape, &sides[1].shape) {
            (Shape::Slot(slot), Shape::Constant(value)) => Some((*slot, value.members())),
            _ => None,
        }
    }

    fn parts(&self) -> &[Self] {
        match &self.shape {
            Shape::Constant(_) | Shape::Slot(_) | Shape::Shared(_) => &[],
            Shape::Not(inner) => std::slice::from_ref(inner),
            Shape::DecidedBy(_, parts) | Shape::Set(parts) => parts,
            Shape::Binary(_, sides) => &sides[..],
            Shape::Case(case) => case.branches.as_flattened(),
        }
    }

    /// How deep working it out recurses.
    pub fn height(&self) -> usize {
        match &self.shape {
            Shape::Shared(shared) => shared.height + 1,
            _ => self.parts().iter().map(|part| part.height() + 1).max().unwrap_or(0),
        }
    }

    /// The slots that it reads, in order.
    pub fn reads(&self) -> Vec<usize> {
        let mut slots = match &self.shape {
            Shape::Slot(slot) => vec![*slot],
            Shape::Shared(shared) => shared.reads.clone(),
            _ => self.parts().iter().flat_map(Self::reads).collect(),
        };
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// A constant, if all its parts are.
    pub fn folded(self) -> Self {
        let is_fixed = !self.parts().is_empty()
            && self.parts().iter().all(|part| matches!(part.shape, Shape::Constant(_)));
        match is_fixed.then(|| self.value(&[])) {
            Some(Ok(value)) => Self { shape: Shape::Constant(value), span: self.span },
            _ => self,
        }
    }

    pub fn value(&self, slots: &[Scalar]) -> Result<Value, Fault> {
        let truth = |value: bool| Value::One(Scalar::Boolean(value));
        Ok(match &self.shape {
            Shape::Constant(value) => value.clone(),
            Shape::Slot(slot) => Value::One(slots[*slot]),
            Shape::Shared(shared) => shared.value(slots)?,
            Shape::Not(inner) => truth(!inner.is_true(slots)?),
            Shape::DecidedBy(decider, parts) => {
                let decisive =
                    parts.iter().map(|part| part.is_true(slots)).find(|value| *value != Ok(!decider));
                truth(decisive.unwrap_or(Ok(!decider))?)
            }
            Shape::Set(parts) => union(parts, slots)?,
            Shape::Binary(Operator::Union, sides) => union(&sides[..], slots)?,
            Shape::Binary(operator, sides) => Value::One(self.operation(*operator, sides, slots)?),
            Shape::Case(case) => {
                let none =
                    || Fault::new(self.span.start..self.span.start + 4, "no condition of this case is true");
                case.choose(slots)?.ok_or_else(none)?.value(slots)?
            }
        })
    }

    fn scalar(&self, slots: &[Scalar]) -> Result<Scalar, Fault> {
        match self.value(slots)?.members() {
            [only] => Ok(*only),
            _ => Err(self.fault("this is a set, where one value is needed; `in` tests a set")),
        }
    }

    pub fn is_true(&self, slots: &[Scalar]) -> Result<bool, Fault> {
        match self.scalar(slots)? {
            Scalar::Boolean(value) => Ok(value),
            _ => Err(self.fault("this is neither TRUE nor FALSE")),
        }
    }

    fn number(&self, slots: &[Scalar]) -> Result<i64, Fault> {
        match self.scalar(slots)? {
            Scalar::Number(number) => Ok(number),
            _ => Err(self.fault("this is not a number")),
        }
    }

    fn operation(
        &self,
        operator: Operator,
        [left, right]: &[Self; 2],
        slots: &[Scalar],
    ) -> Result<Scalar, Fault> {
        let arithmetic = |work: fn(i64, i64) -> Option<i64>| {
            let result = work(left.number(slots)?, right.number(slots)?);
            result.map(Scalar::Number).ok_or_else(|| self.fault("this divides by zero, or overflows"))
        };
        Ok(Scalar::Boolean(match operator {
            Operator::Plus => return arithmetic(i64::checked_add),
            Operator::Minus => return arithmetic(i64::checked_sub),
            Operator::Times => return arithmetic(i64::checked_mul),
            Operator::Divide => return arithmetic(i64::checked_div),
            Operator::Modulo => return arithmetic(i64::checked_rem),
            Operator::Implies => !left.is_true(slots)? || right.is_true(slots)?,
            Operator::Iff => left.is_true(slots)? == right.is_true(slots)?,
            Operator::Xor => left.is_true(slots)? != right.is_true(slots)?,
            Operator::In => {
                let (some, all) = (left.value(slots)?, right.value(slots)?);
                some.members().iter().all(|member| all.members().binary_search(member).is_ok())
            }
            Operator::Equal | Operator::Unequal => {
                let sides = [left.scalar(slots)?, right.scalar(slots)?];
                if sides.iter().filter(|side| matches!(side, Scalar::Boolean(_))).count() == 1 {
                    return Err(self.fault("this compares TRUE or FALSE with another kind of value"));
                }
                (sides[0] == sides[1]) == (operator == Operator::Equal)
            }
            _ => operator.accepts(left.number(slots)?.cmp(&right.number(slots)?)) == Some(true),
        }))
    }
}

fn union(parts: &[Term], slots: &[Scalar]) -> Result<Value, Fault> {
    let mut members = Vec::new();
    for part in parts {
        members.extend(part.value(slots)?.members());
    }
    Ok(Value::any_of(members))
}

impl Shared {
    fn value(&self, slots: &[Scalar]) -> Result<Value, Fault> {
        let inputs = || self.reads.iter().map(|&slot| slots[slot]);
        if let Some((_, value)) =
            self.last.borrow().as_ref().filter(|(known, _)| inputs().eq(known.iter().copied()))
        {
            return Ok(value.clone());
        }
        let value = self.term.value(slots)?;
        self.last.replace(Some((inputs().collect(), value.clone())));
        Ok(value)
    }
}
