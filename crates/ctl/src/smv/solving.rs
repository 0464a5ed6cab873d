//! Lists the solutions of a transition relation in one state, by backtracking.
//!
//! The constraints lead the search, as in TLC: each part of a disjunction is a branch, and `next(x) = 3` sets `x`. Any
//! other slot gets its values only when something reads it, so an input that a step ignores costs nothing.

use std::slice::from_ref;

use statewalk_diagnostic::{Diagnostic, Result};

use super::relation::{AssignmentRule, TransitionRelation};
use super::scopes::SymbolTable;
use super::terms::{CompiledExpr, CompiledKind, Evaluated, NoValue};
use super::values::{Scalar, ValueSet, VariableDomain};
use crate::BinaryOperator;

/// This limits the steps of all searches in a model, so that one with too many choices is refused.
pub const MAX_WORK: usize = 600_000_000;
/// This limits the search for the successors of one state.
const MAX_WORK_AT_ONCE: usize = MAX_WORK / 10;

/// Expressions that must all have one value, and the goal that comes after them.
#[derive(Clone, Copy)]
struct Goal<'r> {
    parts: &'r [CompiledExpr],
    wanted: bool,
    next: Option<usize>,
}

/// What is left to do: a goal with those after it, and then the rules from this one on.
#[derive(Clone, Copy, Default)]
struct Agenda {
    goal: Option<usize>,
    rule: usize,
}

enum Alternatives<'r> {
    Values { slot: usize, values: VariableDomain },
    Parts { parts: Vec<&'r CompiledExpr>, wanted: bool },
}

struct ChoicePoint<'r> {
    alternatives: Alternatives<'r>,
    tried: u64,
    agenda: Agenda,
    goals: usize,
    trail: usize,
}

enum Progress<'r> {
    GoesOn,
    Branches(Alternatives<'r>),
    Fails,
    Solved,
}

pub struct Solver<'r, 'p> {
    table: &'r SymbolTable<'p>,
    /// Each solution gives these a value too.
    observed: &'r [CompiledExpr],
    /// The caller sets those of the present state.
    pub slots: Vec<Scalar>,
    agenda: Agenda,
    goals: Vec<Goal<'r>>,
    /// The slots that have been set, in order.
    trail: Vec<usize>,
    choices: Vec<ChoicePoint<'r>>,
    pub work: usize,
}

impl<'r, 'p> Solver<'r, 'p> {
    pub fn new(table: &'r SymbolTable<'p>, observed: &'r [CompiledExpr]) -> Self {
        let slots = vec![Scalar::Unset; table.input_slot(table.inputs.len())];
        let (agenda, goals, trail, choices) = Default::default();
        Self { table, observed, slots, agenda, goals, trail, choices, work: 0 }
    }

    /// Gives `take` the slots of each solution. One may come more than once.
    pub fn solve(
        &mut self,
        relation: &'r TransitionRelation,
        take: &mut dyn FnMut(&[Scalar]) -> Result<()>,
    ) -> Result<()> {
        self.return_to(Agenda::default(), 0, 0);
        self.slots[self.table.process_slot()] = Scalar::Number(relation.process as i64);
        self.add_goal(&relation.constraints, true);
        let most_work = MAX_WORK.min(self.work + MAX_WORK_AT_ONCE);
        loop {
            self.work += 1;
            match self.advance(relation).or_else(|reason| self.values_to_try(reason, relation))? {
                Progress::GoesOn => continue,
                Progress::Branches(alternatives) => {
                    let (agenda, goals, trail) = (self.agenda, self.goals.len(), self.trail.len());
                    self.choices.push(ChoicePoint { alternatives, tried: 0, agenda, goals, trail });
                }
                Progress::Fails => {}
                Progress::Solved => {
                    self.work += self.table.variables.len() / 4;
                    take(&self.slots)?;
                }
            }
            if self.work > most_work {
                return Err(self.table.too_large("has too many choices of a next state"));
            } else if !self.try_next_alternative() {
                return Ok(());
            }
        }
    }

    fn add_goal(&mut self, parts: &'r [CompiledExpr], wanted: bool) {
        if !parts.is_empty() {
            self.goals.push(Goal { parts, wanted, next: self.agenda.goal });
            self.agenda.goal = Some(self.goals.len() - 1);
        }
    }

    fn set(&mut self, slot: usize, value: Scalar) {
        self.slots[slot] = value;
        self.trail.push(slot);
    }

    fn return_to(&mut self, agenda: Agenda, goals: usize, trail: usize) {
        self.agenda = agenda;
        self.goals.truncate(goals);
        self.trail.drain(trail..).for_each(|slot| self.slots[slot] = Scalar::Unset);
    }

    fn try_next_alternative(&mut self) -> bool {
        while let Some(mut choice) = self.choices.pop() {
            self.return_to(choice.agenda, choice.goals, choice.trail);
            let is_taken = match &choice.alternatives {
                Alternatives::Values { slot, values } => {
                    values.get(choice.tried).map(|value| self.set(*slot, value))
                }
                Alternatives::Parts { parts, wanted } => {
                    parts.get(choice.tried as usize).map(|&part| self.add_goal(from_ref(part), *wanted))
                }
            };
            if is_taken.is_some() {
                choice.tried += 1;
                self.choices.push(choice);
                return true;
            }
        }
        false
    }

    /// The agenda stays as it is if a slot is needed.
    fn advance(&mut self, relation: &'r TransitionRelation) -> Evaluated<Progress<'r>> {
        if let Some(goal) = self.agenda.goal {
            return self.pursue(self.goals[goal]);
        }
        let Some(rule) = relation.rules.get(self.agenda.rule) else {
            return self
                .observed
                .iter()
                .try_for_each(|each| each.is_true(&self.slots).map(drop))
                .map(|()| Progress::Solved);
        };
        let (slot, values) = (self.table.variables.len() + rule.variable, self.values_by(rule)?);
        self.agenda.rule += 1;
        Ok(match (self.slots[slot], values) {
            (Scalar::Unset, VariableDomain::Values(ValueSet::One(only))) => {
                self.set(slot, only);
                Progress::GoesOn
            }
            (Scalar::Unset, values) => Progress::Branches(Alternatives::Values { slot, values }),
            (chosen, values) if values.index_of(chosen).is_some() => Progress::GoesOn,
            _ => Progress::Fails,
        })
    }

    fn pursue(&mut self, Goal { parts, wanted, next }: Goal<'r>) -> Evaluated<Progress<'r>> {
        let (expr, mut progress) = (&parts[0], Progress::GoesOn);
        let (inner, inner_wanted): (&[CompiledExpr], bool) = match &expr.kind {
            CompiledKind::Not(inner) => (from_ref(inner), !wanted),
            CompiledKind::DecidedBy(decider, all) if *decider != wanted => (all, wanted),
            CompiledKind::DecidedBy(_, any) => {
                progress = self.one_of(any, wanted)?;
                (&[], wanted)
            }
            CompiledKind::Case(case) => (from_ref(case.choose(expr, &self.slots)?), wanted),
            CompiledKind::Binary(BinaryOperator::Implies, sides) if wanted => {
                (if sides[0].is_true(&self.slots)? { &sides[1..] } else { &[] }, true)
            }
            kind => match (expr.is_true(&self.slots), kind) {
                (Ok(value), _) if value == wanted => (&[], wanted),
                (Ok(_), _) => return Ok(Progress::Fails),
                (Err(NoValue::Needs(_)), CompiledKind::Shared(definition)) => {
                    (from_ref(&definition.term), wanted)
                }
                (Err(reason), _) => return self.values_given_by(expr).filter(|_| wanted).ok_or(reason),
            },
        };
        self.agenda.goal = next;
        self.add_goal(&parts[1..], wanted);
        self.add_goal(inner, inner_wanted);
        Ok(progress)
    }

    /// Branches over the parts that may yet have the wanted value, unless one has it already. Those branches may overlap,
    /// and repeat each other's solutions. So a slot with at most two values is set first, if one is needed.
    fn one_of(&mut self, parts: &'r [CompiledExpr], wanted: bool) -> Evaluated<Progress<'r>> {
        let (mut open, mut binary) = (Vec::new(), None);
        self.work += parts.len();
        for part in parts {
            match part.is_true(&self.slots) {
                Ok(value) if value == wanted => return Ok(Progress::GoesOn),
                Ok(_) => {}
                Err(NoValue::Needs(slot)) => {
                    open.push(part);
                    binary = binary.or(self.domain_of(slot).get(2).is_none().then_some(slot));
                }
                Err(fault) => return Err(fault),
            }
        }
        match binary {
            Some(slot) if open.len() > 1 => Err(NoValue::Needs(slot)),
            _ => Ok(Progress::Branches(Alternatives::Parts { parts: open, wanted })),
        }
    }

    /// The values that `x = 3` or `x in {3, 4}` leaves to a slot that is not set.
    fn values_given_by(&self, expr: &CompiledExpr) -> Option<Progress<'r>> {
        let CompiledKind::Binary(operator @ (BinaryOperator::Equal | BinaryOperator::In), sides) = &expr.kind
        else {
            return None;
        };
        let unset = |side: &CompiledExpr| match side.kind {
            CompiledKind::Slot(slot) if self.slots[slot] == Scalar::Unset => Some(slot),
            _ => None,
        };
        let (slot, other) = match (unset(&sides[0]), unset(&sides[1])) {
            (Some(slot), _) => (slot, &sides[1]),
            (_, Some(slot)) if *operator == BinaryOperator::Equal => (slot, &sides[0]),
            _ => return None,
        };
        let (given, domain) = (other.value(&self.slots).ok()?, self.domain_of(slot));
        let is_boolean = |value: Option<Scalar>| matches!(value, Some(Scalar::Boolean(_)));
        // A value of the wrong type is left to the evaluation, which names that fault.
        if is_boolean(given.members().first().copied()) != is_boolean(domain.get(0)) {
            return None;
        }
        let fitting = given.members().iter().copied().filter(|&value| domain.index_of(value).is_some());
        let values = VariableDomain::Values(ValueSet::AnyOf(fitting.collect()));
        Some(Progress::Branches(Alternatives::Values { slot, values }))
    }

    fn domain_of(&self, slot: usize) -> &'r VariableDomain {
        match slot.checked_sub(self.table.input_slot(0)) {
            Some(input) => &self.table.inputs[input].domain,
            None => &self.table.variables[slot - self.table.variables.len()].domain,
        }
    }

    /// Branches over the values of the slot that is needed, or else of one that the rule of that slot needs first.
    fn values_to_try(
        &self,
        mut reason: NoValue,
        relation: &TransitionRelation,
    ) -> Result<Progress<'r>, Diagnostic> {
        loop {
            let slot = match reason {
                NoValue::Needs(slot) => slot,
                NoValue::Fault(fault) => return Err(*fault),
            };
            let values = match relation.rule_places.get(slot - self.table.variables.len()) {
                Some(&place) => self.values_by(&relation.rules[place]),
                None => Ok(self.domain_of(slot).clone()),
            };
            match values {
                Ok(values) => return Ok(Progress::Branches(Alternatives::Values { slot, values })),
                Err(earlier) => reason = earlier,
            }
        }
    }

    fn values_by(&self, rule: &AssignmentRule) -> Evaluated<VariableDomain> {
        let variable = &self.table.variables[rule.variable];
        let Some(term) = &rule.term else { return Ok(variable.domain.clone()) };
        let values = term.value(&self.slots)?;
        match values.members().iter().find(|&&value| variable.domain.index_of(value).is_none()) {
            Some(&misfit) => {
                Err(term.error(&format!("`{}` cannot be {}", variable.name, self.table.show(misfit))).into())
            }
            None => Ok(VariableDomain::Values(values)),
        }
    }
}
