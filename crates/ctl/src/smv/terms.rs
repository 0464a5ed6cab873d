//! Evaluates compiled SMV expressions in a state.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Result};

use crate::BinaryOperator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Boolean(bool),
    Number(i64),
    Symbol(u32),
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
pub struct CompiledExpr {
    pub kind: CompiledKind,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub enum CompiledKind {
    Constant(ValueSet),
    /// A variable. The slots of the next state follow those of the present one.
    Slot(usize),
    Shared(Rc<CachedDefinition>),
    Not(Box<CompiledExpr>),
    /// This is `&` if the deciding value is FALSE, and `|` if it is TRUE.
    DecidedBy(bool, Vec<CompiledExpr>),
    Binary(BinaryOperator, Box<[CompiledExpr; 2]>),
    Set(Vec<CompiledExpr>),
    Case(Box<CaseExpr>),
}

/// A definition or a parameter. It is evaluated once for each valuation, however often it is used.
pub struct CachedDefinition {
    pub term: CompiledExpr,
    pub reads: Vec<usize>,
    pub height: usize,
    pub last: RefCell<Option<(Vec<Scalar>, ValueSet)>>,
}

#[derive(Clone)]
pub struct CaseExpr {
    branches: Vec<[CompiledExpr; 2]>,
    /// If the first branches all test one slot for constants: the slot, their number, and the branch for each value.
    table: Option<(usize, usize, HashMap<Scalar, usize>)>,
}

impl CaseExpr {
    pub fn new(branches: Vec<[CompiledExpr; 2]>) -> Self {
        let table = branches.first().and_then(|[first, _]| first.as_test()).map(|(slot, _)| {
            let tests = branches.iter().map_while(|[test, _]| test.as_test().filter(|test| test.0 == slot));
            let (mut count, mut indices) = (0, HashMap::new());
            for (_, values) in tests {
                values.iter().for_each(|&value| _ = indices.entry(value).or_insert(count));
                count += 1;
            }
            (slot, count, indices)
        });
        Self { branches, table }
    }

    fn choose(&self, slots: &[Scalar]) -> Result<Option<&CompiledExpr>> {
        let first = match &self.table {
            Some((slot, count, indices)) => *indices.get(&slots[*slot]).unwrap_or(count),
            None => 0,
        };
        for [condition, value] in &self.branches[first..] {
            if condition.is_true(slots)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

impl CompiledExpr {
    pub fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    fn as_test(&self) -> Option<(usize, &[Scalar])> {
        let CompiledKind::Binary(BinaryOperator::Equal | BinaryOperator::In, sides) = &self.kind else {
            return None;
        };
        match (&sides[0].kind, &sides[1].kind) {
            (CompiledKind::Slot(slot), CompiledKind::Constant(value)) => Some((*slot, value.members())),
            _ => None,
        }
    }

    fn parts(&self) -> &[Self] {
        match &self.kind {
            CompiledKind::Constant(_) | CompiledKind::Slot(_) | CompiledKind::Shared(_) => &[],
            CompiledKind::Not(inner) => std::slice::from_ref(inner),
            CompiledKind::DecidedBy(_, parts) | CompiledKind::Set(parts) => parts,
            CompiledKind::Binary(_, sides) => &sides[..],
            CompiledKind::Case(case) => case.branches.as_flattened(),
        }
    }

    /// How deep the evaluation recurses.
    pub fn height(&self) -> usize {
        match &self.kind {
            CompiledKind::Shared(shared) => shared.height + 1,
            _ => self.parts().iter().map(|part| part.height() + 1).max().unwrap_or(0),
        }
    }

    /// The slots that it reads, in order.
    pub fn reads(&self) -> Vec<usize> {
        match &self.kind {
            CompiledKind::Slot(slot) => vec![*slot],
            CompiledKind::Shared(shared) => shared.reads.clone(),
            _ => self.parts().iter().flat_map(Self::reads).sorted_unstable().dedup().collect(),
        }
    }

    /// Turns it into a constant, if all its parts are constants.
    pub fn folded(self) -> Self {
        let is_fixed = !self.parts().is_empty()
            && self.parts().iter().all(|part| matches!(part.kind, CompiledKind::Constant(_)));
        if is_fixed && let Ok(value) = self.value(&[]) {
            return Self { kind: CompiledKind::Constant(value), ..self };
        }
        self
    }

    pub fn value(&self, slots: &[Scalar]) -> Result<ValueSet> {
        let truth = |value: bool| ValueSet::One(Scalar::Boolean(value));
        Ok(match &self.kind {
            CompiledKind::Constant(value) => value.clone(),
            CompiledKind::Slot(slot) => ValueSet::One(slots[*slot]),
            CompiledKind::Shared(shared) => shared.value(slots)?,
            CompiledKind::Not(inner) => truth(!inner.is_true(slots)?),
            CompiledKind::DecidedBy(decider, parts) => {
                let decisive =
                    parts.iter().map(|part| part.is_true(slots)).find(|value| *value != Ok(!decider));
                truth(decisive.unwrap_or(Ok(!decider))?)
            }
            CompiledKind::Set(parts) => union(parts, slots)?,
            CompiledKind::Binary(BinaryOperator::Union, sides) => union(&sides[..], slots)?,
            CompiledKind::Binary(operator, sides) => ValueSet::One(self.operation(*operator, sides, slots)?),
            CompiledKind::Case(case) => {
                let keyword = self.span.start..self.span.start + 4;
                let none = || Diagnostic::new(keyword, "no condition of this case is true");
                case.choose(slots)?.ok_or_else(none)?.value(slots)?
            }
        })
    }

    fn scalar(&self, slots: &[Scalar]) -> Result<Scalar> {
        match self.value(slots)?.members() {
            [only] => Ok(*only),
            _ => Err(self.error("this is a set, where one value is needed; `in` tests a set")),
        }
    }

    pub fn is_true(&self, slots: &[Scalar]) -> Result<bool> {
        match self.scalar(slots)? {
            Scalar::Boolean(value) => Ok(value),
            _ => Err(self.error("this is neither TRUE nor FALSE")),
        }
    }

    fn number(&self, slots: &[Scalar]) -> Result<i64> {
        match self.scalar(slots)? {
            Scalar::Number(number) => Ok(number),
            _ => Err(self.error("this is not a number")),
        }
    }

    fn operation(&self, operator: BinaryOperator, sides: &[Self; 2], slots: &[Scalar]) -> Result<Scalar> {
        let [left, right] = sides;
        let arithmetic = |work: fn(i64, i64) -> Option<i64>| {
            let result = work(left.number(slots)?, right.number(slots)?);
            result.map(Scalar::Number).ok_or_else(|| self.error("this divides by zero, or overflows"))
        };
        Ok(Scalar::Boolean(match operator {
            BinaryOperator::Plus => return arithmetic(i64::checked_add),
            BinaryOperator::Minus => return arithmetic(i64::checked_sub),
            BinaryOperator::Times => return arithmetic(i64::checked_mul),
            BinaryOperator::Divide => return arithmetic(i64::checked_div),
            BinaryOperator::Modulo => return arithmetic(i64::checked_rem),
            BinaryOperator::Implies => !left.is_true(slots)? || right.is_true(slots)?,
            BinaryOperator::Iff => left.is_true(slots)? == right.is_true(slots)?,
            BinaryOperator::Xor => left.is_true(slots)? != right.is_true(slots)?,
            BinaryOperator::In => {
                let (some, all) = (left.value(slots)?, right.value(slots)?);
                some.members().iter().all(|member| all.members().binary_search(member).is_ok())
            }
            BinaryOperator::Equal | BinaryOperator::Unequal => {
                let sides = [left.scalar(slots)?, right.scalar(slots)?];
                if sides.iter().filter(|side| matches!(side, Scalar::Boolean(_))).count() == 1 {
                    return Err(self.error("this compares TRUE or FALSE with another kind of value"));
                }
                (sides[0] == sides[1]) == (operator == BinaryOperator::Equal)
            }
            _ => operator.accepts(left.number(slots)?.cmp(&right.number(slots)?)) == Some(true),
        }))
    }
}

fn union(parts: &[CompiledExpr], slots: &[Scalar]) -> Result<ValueSet> {
    let mut members = Vec::new();
    for part in parts {
        members.extend(part.value(slots)?.members());
    }
    Ok(ValueSet::any_of(members))
}

impl CachedDefinition {
    fn value(&self, slots: &[Scalar]) -> Result<ValueSet> {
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
