//! Replaces variables by objects, and evaluates at once whatever no action changes.
//!
//! An action's instances are counted before any is made, so that one which would not fit is refused with its size.

use std::ops::ControlFlow;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::compiling::{
    CompiledCondition, CompiledCost, CompiledEffect, CompiledTerm, LiftedLiteral, PredicateKind,
    SchemaCompiler, SymbolId,
};
use super::schema::{ActionSchema, BindingLevel};
use super::strata::strata;
use super::{Action, Atom, Condition, Derivation, Domain, Problem};
use crate::search::{
    FactId, GroundAxiom, GroundCondition, GroundEffect, GroundLiteral, GroundOperator, PlanningState,
    PlanningTask, Subgoal,
};

/// At these limits, a grounding takes about 3 GB.
const MAX_OPERATORS: f64 = 3e6;
const MAX_LITERALS: f64 = 5e7;
/// A goal with more parts than this is not split into named subgoals.
const MAX_GOALS: usize = 10_000;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum GroundingError {
    /// It names the part that goes past a limit, and counts the actions and literals up to there.
    #[error(
        "the grounding is too large for memory: with {part} it has {operators:.0} actions and up to \
         {literals:.0} literals, and the limits are {MAX_OPERATORS:.0} and {MAX_LITERALS:.0}"
    )]
    TooLarge { part: String, operators: f64, literals: f64 },
    #[error("the time ran out while grounding")]
    OutOfTime,
}

/// A task, and what is needed to ground more conditions on its facts.
pub struct Grounding {
    pub task: PlanningTask,
    compiler: SchemaCompiler,
    init: HashSet<Vec<SymbolId>>,
    function_values: HashMap<Vec<SymbolId>, u32>,
    facts: HashMap<Vec<SymbolId>, FactId>,
    /// Once the operators are made, a fact that none of them has is a constant.
    is_closed: bool,
    values: Vec<SymbolId>,
    key: Vec<SymbolId>,
    rounds: usize,
}

impl Grounding {
    pub fn new(
        domain: &Domain,
        problem: &Problem,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Self, GroundingError> {
        let mut compiler = SchemaCompiler::new(domain, problem);
        let init = problem.init.iter().map(|atom| key_of(&mut compiler, atom)).collect();
        let function_values = problem
            .values
            .iter()
            .map(|(function, value)| (key_of(&mut compiler, function), *value))
            .collect();
        let (task, facts, values, key) = Default::default();
        let mut this =
            Self { task, compiler, init, function_values, facts, is_closed: false, values, key, rounds: 0 };
        let derivations = domain.derivations.iter().map(Derivation::as_action).collect_vec();
        let mut schemas = Vec::new();
        for (number, action) in domain.actions.iter().chain(&derivations).enumerate() {
            let schema = ActionSchema::new(action, &mut this.compiler);
            this.grow_values();
            if this.passes(&schema.first_checks) {
                schemas.push((number, action, schema));
            }
        }
        this.check_size(&schemas, &problem.goal, is_late)?;
        for (number, action, schema) in &schemas {
            let mut make =
                |this: &mut Self| this.instantiate(schema, *number, action, problem.minimises_cost);
            if this.bind(&schema.levels, is_late, &mut make).is_break() {
                return Err(GroundingError::OutOfTime);
            }
        }
        this.split_off_axioms(domain);
        this.is_closed = true;
        this.task.start = PlanningState::new(this.facts.len());
        for (_, &fact) in this.facts.iter().filter(|(key, _)| this.init.contains(*key)) {
            this.task.start.set(GroundLiteral::new(fact, true));
        }
        this.task.start = this.task.with_derived_facts(this.task.start.clone());
        this.task.goals = this.goals(&problem.goal);
        Ok(this)
    }

    /// The instances of the derivations have been made as operators, after those of the actions.
    fn split_off_axioms(&mut self, domain: &Domain) {
        let strata = strata(&domain.derivations).expect("the reader has refused other derivations");
        let first = self.task.operators.partition_point(|operator| operator.action < domain.actions.len());
        self.task.axioms = vec![Vec::new(); strata.iter().max().map_or(0, |last| last + 1)];
        for GroundOperator { action, precondition, changes, .. } in self.task.operators.split_off(first) {
            let axiom = GroundAxiom { fact: changes[0].literals[0].fact(), condition: precondition };
            self.task.axioms[strata[action - domain.actions.len()]].push(axiom);
        }
    }

    fn passes(&mut self, checks: &[CompiledCondition]) -> bool {
        checks.iter().all(|check| match check {
            CompiledCondition::Literal(literal) => self.holds(literal),
            _ => self.test(check).is_some(),
        })
    }

    fn grow_values(&mut self) {
        self.values.resize(self.values.len().max(self.compiler.slots), 0);
    }

    fn check_size(
        &mut self,
        schemas: &[(usize, &Action, ActionSchema)],
        goal: &Condition,
        is_late: &dyn Fn() -> bool,
    ) -> Result<(), GroundingError> {
        let (mut operators, mut literals) = (0.0, self.compiler.form(goal, true).size());
        let too_large = |part: String, operators: f64, literals: f64| {
            let fits = operators <= MAX_OPERATORS && literals <= MAX_LITERALS;
            if fits { Ok(()) } else { Err(GroundingError::TooLarge { part, operators, literals }) }
        };
        too_large("the goal".to_owned(), operators, literals)?;
        for (_, action, schema) in schemas {
            let checked =
                schema.levels.iter().rposition(|level| !level.checks.is_empty()).map_or(0, |last| last + 1);
            let product = |levels: &[BindingLevel]| {
                levels.iter().map(|level| level.range.len() as f64).product::<f64>()
            };
            let (copies, so_far) = (product(&schema.levels[checked..]), std::cell::Cell::new(0.0));
            let ends = || so_far.get() > MAX_OPERATORS || is_late();
            let mut add_copies = |_: &mut Self| so_far.set(so_far.get() + copies);
            let count = match self.bind(&schema.levels[..checked], &ends, &mut add_copies) {
                ControlFlow::Continue(()) => so_far.get(),
                ControlFlow::Break(()) if is_late() => return Err(GroundingError::OutOfTime),
                ControlFlow::Break(()) => product(&schema.levels),
            };
            operators += count;
            literals += count * schema.size();
            too_large(format!("the action `{}`", action.name), operators, literals)?;
        }
        Ok(())
    }

    fn bind(
        &mut self,
        levels: &[BindingLevel],
        ends: &dyn Fn() -> bool,
        visit: &mut dyn FnMut(&mut Self),
    ) -> ControlFlow<()> {
        let Some((BindingLevel { slot, range, checks }, deeper)) = levels.split_first() else {
            visit(self);
            return ControlFlow::Continue(());
        };
        for &object in range.iter() {
            self.rounds += 1;
            if self.rounds.is_multiple_of(1024) && ends() {
                return ControlFlow::Break(());
            }
            self.values[*slot] = object;
            if self.passes(checks) {
                self.bind(deeper, ends, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn instantiate(&mut self, schema: &ActionSchema, number: usize, action: &Action, has_costs: bool) {
        let cost = if has_costs { self.cost(&schema.costs) } else { Some(1) };
        let (Some(cost), Some(precondition)) = (cost, self.test(&schema.precondition)) else { return };
        let mut changes = Vec::new();
        schema.rules.iter().for_each(|rule| self.expand(rule, 0, &mut changes));
        let name = self.format_call(&action.name, &self.values[..action.parameters.len()]);
        let id = self.task.operators.len();
        self.task.operators.push(GroundOperator { id, action: number, name, precondition, changes, cost });
    }

    /// An action cannot be taken if its cost has no value.
    fn cost(&mut self, costs: &[CompiledCost]) -> Option<u32> {
        costs.iter().try_fold(0_u32, |sum, cost| {
            let amount = match cost {
                CompiledCost::Number(amount) => *amount,
                CompiledCost::Function(function) => {
                    self.set_key(function);
                    *self.function_values.get(&self.key)?
                }
            };
            Some(sum.saturating_add(amount))
        })
    }

    fn expand(&mut self, rule: &CompiledEffect, depth: usize, changes: &mut Vec<GroundEffect>) {
        if let Some((slot, range)) = rule.variables.get(depth) {
            for &object in range.iter() {
                self.values[*slot] = object;
                self.expand(rule, depth + 1, changes);
            }
        } else if let Some(condition) = self.test(&rule.condition) {
            let literals = rule.literals.iter().filter_map(|literal| self.lit(literal).ok());
            match changes.last_mut().filter(|last| last.condition == condition) {
                Some(last) => last.literals.extend(literals),
                None => changes.push(GroundEffect { condition, literals: literals.collect() }),
            }
        }
    }

    fn format_call(&self, head: &str, objects: &[SymbolId]) -> String {
        let names = objects.iter().map(|&object| &self.compiler.names[object as usize]);
        names.fold(format!("({head}"), |text, name| text + " " + name) + ")"
    }

    fn set_key(&mut self, literal: &LiftedLiteral) {
        self.key.clear();
        self.key.extend(literal.terms.iter().map(|&term| match term {
            CompiledTerm::Fixed(symbol) => symbol,
            CompiledTerm::Bound(slot) => self.values[slot],
        }));
    }

    /// Says whether a literal holds at the start, and leaves its atom in `key`.
    fn holds(&mut self, literal: &LiftedLiteral) -> bool {
        self.set_key(literal);
        let is_equality = literal.kind == PredicateKind::Equality;
        literal.value == if is_equality { self.key[1] == self.key[2] } else { self.init.contains(&self.key) }
    }

    /// The error is the value of a literal that never changes.
    fn lit(&mut self, literal: &LiftedLiteral) -> Result<GroundLiteral, bool> {
        let holds = self.holds(literal);
        let fact = match self.facts.get(&self.key) {
            Some(&fact) => fact,
            None if self.is_closed || literal.kind != PredicateKind::Fluent => return Err(holds),
            None => {
                let name = self.format_call(&self.compiler.names[self.key[0] as usize], &self.key[1..]);
                self.task.facts.push(name);
                self.facts.insert(self.key.clone(), self.facts.len() as FactId);
                self.facts.len() as FactId - 1
            }
        };
        Ok(GroundLiteral::new(fact, literal.value))
    }

    /// Grounds a condition. `None` stands for false.
    fn test(&mut self, form: &CompiledCondition) -> Option<GroundCondition> {
        match form {
            CompiledCondition::Literal(literal) => GroundCondition::of_literal(self.lit(literal)),
            CompiledCondition::Joined { is_all, parts } => {
                GroundCondition::joined(*is_all, parts.iter().map(|part| self.test(part)))
            }
            CompiledCondition::Quantified { is_all, slot, range, body } => {
                let parts = range.iter().map(|&object| {
                    self.values[*slot] = object;
                    self.test(body)
                });
                GroundCondition::joined(*is_all, parts)
            }
        }
    }

    pub fn condition(&mut self, condition: &Condition) -> GroundCondition {
        let form = self.compiler.form(condition, true);
        self.grow_values();
        self.test(&form).unwrap_or_else(GroundCondition::never)
    }

    pub fn fact(&mut self, atom: &Atom) -> Option<FactId> {
        self.facts.get(&key_of(&mut self.compiler, atom)).copied()
    }

    /// Splits a goal into its parts, each under its own name.
    pub fn goals(&mut self, goal: &Condition) -> Vec<Subgoal> {
        let is_small = self.compiler.form(goal, true).size() <= MAX_GOALS as f64;
        match goal {
            Condition::And(parts) => parts.iter().flat_map(|part| self.goals(part)).collect(),
            Condition::Forall(variables, body) if is_small => {
                let Some((first, others)) = variables.split_first() else { return self.goals(body) };
                let (rest, range) =
                    (Condition::Forall(others.to_vec(), body.clone()), self.compiler.range(first));
                let names = range.iter().map(|&object| &self.compiler.names[object as usize]);
                let parts = names.map(|object| substitute(&rest, &first.name, object)).collect_vec();
                parts.iter().flat_map(|part| self.goals(part)).collect()
            }
            _ => vec![Subgoal { name: goal.to_string(), test: self.condition(goal) }],
        }
    }
}

fn key_of(compiler: &mut SchemaCompiler, atom: &Atom) -> Vec<SymbolId> {
    [&atom.predicate].into_iter().chain(&atom.terms).map(|name| compiler.symbol(name)).collect()
}

/// Puts an object in place of a variable.
fn substitute(condition: &Condition, variable: &str, object: &str) -> Condition {
    let inner = |part: &Condition| substitute(part, variable, object);
    match condition {
        Condition::Atom(atom) => {
            let terms = atom.terms.iter().map(|term| if term == variable { object } else { term });
            Condition::Atom(Atom::new(&atom.predicate, &terms.collect::<Vec<_>>()))
        }
        Condition::Not(part) => Condition::Not(Box::new(inner(part))),
        Condition::And(parts) => Condition::And(parts.iter().map(inner).collect()),
        Condition::Or(parts) => Condition::Or(parts.iter().map(inner).collect()),
        Condition::Imply(sides) => Condition::Imply(Box::new(sides.each_ref().map(inner))),
        Condition::Exists(bound, _) | Condition::Forall(bound, _)
            if bound.iter().any(|typed| typed.name == variable) =>
        {
            condition.clone()
        }
        Condition::Exists(bound, body) => Condition::Exists(bound.clone(), Box::new(inner(body))),
        Condition::Forall(bound, body) => Condition::Forall(bound.clone(), Box::new(inner(body))),
    }
}
