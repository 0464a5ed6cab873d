//! Compiles an action, and chooses the order in which its parameters are bound.

use crate::compiling::{CompiledCondition, CompiledCost, CompiledEffect, ObjectList, SchemaCompiler};
use crate::{Action, Atom, Derivation, Effect};

/// A parameter, with the static parts of the precondition that can be tested once it is bound.
pub struct BindingLevel {
    pub slot: usize,
    pub range: ObjectList,
    pub checks: Vec<CompiledCondition>,
}

pub struct ActionSchema {
    /// The static parts of the precondition that use no parameter.
    pub first_checks: Vec<CompiledCondition>,
    pub levels: Vec<BindingLevel>,
    /// The rest of the precondition.
    pub precondition: CompiledCondition,
    pub rules: Vec<CompiledEffect>,
    pub costs: Vec<CompiledCost>,
}

impl ActionSchema {
    pub fn new(action: &Action, compiler: &mut SchemaCompiler) -> Self {
        compiler.slots = 0;
        let (mut free, precondition, rules, costs) =
            compiler.binding(&action.parameters, |compiler, bound| {
                (
                    bound,
                    compiler.form(&action.precondition, true),
                    compiler.rules(&action.effect),
                    compiler.costs(&action.effect),
                )
            });
        let (mut checks, parts): (Vec<_>, _) =
            precondition.conjuncts().into_iter().partition(CompiledCondition::is_static);
        let waits = |check: &CompiledCondition, free: &[(usize, ObjectList)]| {
            free.iter().filter(|(slot, _)| check.uses(*slot)).count()
        };
        let (first_checks, mut levels) =
            (checks.extract_if(.., |check| waits(check, &free) == 0).collect(), Vec::new());
        while !free.is_empty() {
            // The parameter that comes nearest to completing a check goes first, so that few bindings are tried in vain.
            let nearness = |index: &usize| {
                let is_negative =
                    |check: &CompiledCondition| check.literals().iter().all(|literal| !literal.value);
                let using = checks.iter().filter(|check| check.uses(free[*index].0));
                using
                    .map(|check| (waits(check, &free), is_negative(check)))
                    .min()
                    .unwrap_or((usize::MAX, true))
            };
            let (slot, range) = free.remove((0..free.len()).min_by_key(nearness).unwrap_or(0));
            levels.push(BindingLevel {
                slot,
                range,
                checks: checks.extract_if(.., |check| waits(check, &free) == 0).collect(),
            });
        }
        Self {
            first_checks,
            levels,
            precondition: CompiledCondition::Joined { is_all: true, parts },
            rules,
            costs,
        }
    }

    /// The most literals that one of its instances has.
    pub fn size(&self) -> f64 {
        self.precondition.size() + self.rules.iter().map(CompiledEffect::size).sum::<f64>()
    }
}

impl Derivation {
    /// It is grounded like an action whose only effect is the derived fact.
    pub(crate) fn as_action(&self) -> Action {
        let terms = self.parameters.iter().map(|variable| variable.name.clone()).collect();
        Action {
            name: self.predicate.clone(),
            parameters: self.parameters.clone(),
            precondition: self.condition.clone(),
            effect: Effect::Set(Atom { predicate: self.predicate.clone(), terms }, true),
            remarks: Vec::new(),
        }
    }
}
