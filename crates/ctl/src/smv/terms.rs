//! Evaluates compiled SMV expressions in a state.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use statewalk_diagnostic::Diagnostic;

use super::values::{Scalar, ValueSet};
use crate::BinaryOperator;

/// A range that stands for a set is spelled out, so its size is limited.
const MAX_MEMBERS: u64 = 10_000_000;

/// Why an expression has no value.
pub enum NoValue {
    /// This slot is not set yet.
    Needs(usize),
    Fault(Box<Diagnostic>),
}

impl From<Diagnostic> for NoValue {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(Box::new(fault))
    }
}

pub type Evaluated<T> = Result<T, NoValue>;

#[derive(Clone, Copy)]
pub enum Function {
    Abs,
    Min,
    Max,
    /// How many of its arguments are TRUE.
    Count,
    ToInteger,
    ToBoolean,
}

impl Function {
    pub const ALL: &str = "abs(n), min(m, n), max(m, n), count(p, ...), toint(p) and bool(n)";

    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        match (name, arguments) {
            ("abs", 1) => Some(Self::Abs),
            ("min", 2) => Some(Self::Min),
            ("max", 2) => Some(Self::Max),
            ("count", 1..) => Some(Self::Count),
            ("toint", 1) => Some(Self::ToInteger),
            ("bool", 1) => Some(Self::ToBoolean),
            _ => None,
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
    /// A variable of the present or the next state, or an input.
    Slot(usize),
    Shared(Rc<CachedDefinition>),
    Not(Box<CompiledExpr>),
    /// This is `&` if the deciding value is FALSE, and `|` if it is TRUE.
    DecidedBy(bool, Vec<CompiledExpr>),
    Binary(BinaryOperator, Box<[CompiledExpr; 2]>),
    Set(Vec<CompiledExpr>),
    Case(Rc<CaseExpr>),
    /// An index, and then the elements of an array, of which the first has this index.
    Element(i64, Vec<CompiledExpr>),
    Call(Function, Vec<CompiledExpr>),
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
    table: Option<(usize, usize, FxHashMap<Scalar, usize>)>,
}

impl CaseExpr {
    pub fn new(branches: Vec<[CompiledExpr; 2]>) -> Self {
        let table = branches.first().and_then(|[first, _]| first.as_test()).map(|(slot, _)| {
            let tests = branches.iter().map_while(|[test, _]| test.as_test().filter(|test| test.0 == slot));
            let (mut count, mut indices) = (0, FxHashMap::default());
            for (_, values) in tests {
                values.iter().for_each(|&value| _ = indices.entry(value).or_insert(count));
                count += 1;
            }
            (slot, count, indices)
        });
        Self { branches, table }
    }

    /// The value of the first branch whose condition is true. `whole` is the expression that this is.
    pub fn choose(&self, whole: &CompiledExpr, slots: &[Scalar]) -> Evaluated<&CompiledExpr> {
        let first = match &self.table {
            Some((slot, count, indices)) => match indices.get(&read(slots, *slot)?) {
                Some(&index) => return Ok(&self.branches[index][1]),
                None => *count,
            },
            None => 0,
        };
        for [condition, value] in &self.branches[first..] {
            if condition.is_true(slots)? {
                return Ok(value);
            }
        }
        let keyword = whole.span.start..whole.span.start + "case".len();
        Err(Diagnostic::new(keyword, "no condition of this case is true").into())
    }
}

fn read(slots: &[Scalar], slot: usize) -> Evaluated<Scalar> {
    if slots[slot] == Scalar::Unset { Err(NoValue::Needs(slot)) } else { Ok(slots[slot]) }
}

/// The place of an element among those of its array.
pub fn place_of(index: i64, first_index: i64) -> Option<usize> {
    index.checked_sub(first_index)?.try_into().ok()
}

impl CompiledExpr {
    pub fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    fn fault(&self, message: &str) -> NoValue {
        self.error(message).into()
    }

    pub fn constant(&self) -> Option<Scalar> {
        if let CompiledKind::Constant(ValueSet::One(value)) = self.kind { Some(value) } else { None }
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
            CompiledKind::DecidedBy(_, parts)
            | CompiledKind::Set(parts)
            | CompiledKind::Element(_, parts)
            | CompiledKind::Call(_, parts) => parts,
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

    pub fn value(&self, slots: &[Scalar]) -> Evaluated<ValueSet> {
        let truth = |value: bool| ValueSet::One(Scalar::Boolean(value));
        Ok(match &self.kind {
            CompiledKind::Constant(value) => value.clone(),
            CompiledKind::Slot(slot) => ValueSet::One(read(slots, *slot)?),
            CompiledKind::Shared(shared) => shared.value(slots)?,
            CompiledKind::Not(inner) => truth(!inner.is_true(slots)?),
            CompiledKind::DecidedBy(decider, parts) => {
                for part in parts {
                    if part.is_true(slots)? == *decider {
                        return Ok(truth(*decider));
                    }
                }
                truth(!decider)
            }
            CompiledKind::Set(parts) => union(parts, slots)?,
            CompiledKind::Binary(BinaryOperator::Union, sides) => union(&sides[..], slots)?,
            CompiledKind::Binary(BinaryOperator::Range, sides) => self.range(sides, slots)?,
            CompiledKind::Binary(operator, sides) => ValueSet::One(self.operation(*operator, sides, slots)?),
            CompiledKind::Case(case) => case.choose(self, slots)?.value(slots)?,
            CompiledKind::Element(first_index, parts) => {
                let index = parts[0].number(slots)?;
                let element = place_of(index, *first_index).and_then(|place| parts[1..].get(place));
                element
                    .ok_or_else(|| self.fault(&format!("this array has no element {index}")))?
                    .value(slots)?
            }
            CompiledKind::Call(function, arguments) => ValueSet::One(self.call(*function, arguments, slots)?),
        })
    }

    fn range(&self, [first, last]: &[Self; 2], slots: &[Scalar]) -> Evaluated<ValueSet> {
        let (min, max) = (first.number(slots)?, last.number(slots)?);
        if min > max || max.abs_diff(min) >= MAX_MEMBERS {
            return Err(self.fault(&format!("a set has from 1 to {MAX_MEMBERS} members")));
        }
        Ok(ValueSet::AnyOf((min..=max).map(Scalar::Number).collect()))
    }

    fn call(&self, function: Function, arguments: &[Self], slots: &[Scalar]) -> Evaluated<Scalar> {
        let number = |place: usize| arguments[place].number(slots);
        Ok(Scalar::Number(match function {
            Function::Abs => number(0)?.checked_abs().ok_or_else(|| self.fault("this overflows"))?,
            Function::Min => number(0)?.min(number(1)?),
            Function::Max => number(0)?.max(number(1)?),
            Function::Count => {
                arguments.iter().map(|each| each.is_true(slots).map(i64::from)).sum::<Evaluated<_>>()?
            }
            Function::ToInteger => match arguments[0].scalar(slots)? {
                Scalar::Boolean(value) => value.into(),
                _ => number(0)?,
            },
            Function::ToBoolean => match arguments[0].scalar(slots)? {
                Scalar::Number(number) => return Ok(Scalar::Boolean(number != 0)),
                _ => return arguments[0].is_true(slots).map(Scalar::Boolean),
            },
        }))
    }

    fn scalar(&self, slots: &[Scalar]) -> Evaluated<Scalar> {
        match &self.kind {
            CompiledKind::Slot(slot) => read(slots, *slot),
            CompiledKind::Constant(ValueSet::One(value)) => Ok(*value),
            _ => match self.value(slots)?.members() {
                [only] => Ok(*only),
                _ => Err(self.fault("this is a set, where one value is needed; `in` tests a set")),
            },
        }
    }

    pub fn is_true(&self, slots: &[Scalar]) -> Evaluated<bool> {
        match self.scalar(slots)? {
            Scalar::Boolean(value) => Ok(value),
            _ => Err(self.fault("this is neither TRUE nor FALSE")),
        }
    }

    fn number(&self, slots: &[Scalar]) -> Evaluated<i64> {
        match self.scalar(slots)? {
            Scalar::Number(number) => Ok(number),
            _ => Err(self.fault("this is not a number")),
        }
    }

    fn operation(&self, operator: BinaryOperator, sides: &[Self; 2], slots: &[Scalar]) -> Evaluated<Scalar> {
        let [left, right] = sides;
        let arithmetic = |work: fn(i64, i64) -> Option<i64>| {
            let result = work(left.number(slots)?, right.number(slots)?);
            result.map(Scalar::Number).ok_or_else(|| self.fault("this divides by zero, or overflows"))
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
                    return Err(self.fault("this compares TRUE or FALSE with another kind of value"));
                }
                (sides[0] == sides[1]) == (operator == BinaryOperator::Equal)
            }
            _ => operator.accepts(left.number(slots)?.cmp(&right.number(slots)?)) == Some(true),
        }))
    }
}

fn union(parts: &[CompiledExpr], slots: &[Scalar]) -> Evaluated<ValueSet> {
    let mut members = Vec::new();
    for part in parts {
        members.extend(part.value(slots)?.members());
    }
    Ok(ValueSet::any_of(members))
}

impl CachedDefinition {
    fn value(&self, slots: &[Scalar]) -> Evaluated<ValueSet> {
        let inputs = || self.reads.iter().map(|&slot| slots[slot]);
        if let Some((_, value)) =
            self.last.borrow().as_ref().filter(|(known, _)| inputs().eq(known.iter().copied()))
        {
            return Ok(value.clone());
        }
        let value = self.term.value(slots)?;
        let mut last = self.last.borrow_mut();
        let (known, known_value) = last.get_or_insert_with(|| (Vec::new(), value.clone()));
        known.clear();
        known.extend(inputs());
        *known_value = value.clone();
        Ok(value)
    }
}
