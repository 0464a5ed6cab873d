//! Cuts a task down to what can be reached from a start and can matter to a goal. No cheapest plan is lost.

use itertools::Itertools;

use super::relaxation::DeleteRelaxation;
use super::{
    FactId, GroundAxiom, GroundCondition, GroundEffect, GroundLiteral, GroundOperator, NoPlan, PlanningState,
    PlanningTask, Subgoal,
};

struct NeededLiterals {
    /// It is indexed by literal.
    is_needed: Vec<bool>,
    open: Vec<GroundLiteral>,
}

impl NeededLiterals {
    /// Notes the literals that are needed for the test to have this value.
    fn add(&mut self, test: &GroundCondition, value: bool) {
        test.for_each(&mut |lit| {
            let lit = if value { lit } else { !lit };
            if !std::mem::replace(&mut self.is_needed[lit.index()], true) {
                self.open.push(lit);
            }
        });
    }
}

/// What becomes of each fact: its new number, or the value that it always has.
struct FactRenumbering(Vec<Result<FactId, bool>>);

impl FactRenumbering {
    fn lit(&self, lit: GroundLiteral) -> Result<GroundLiteral, bool> {
        let fact = self.0[lit.fact() as usize].map_err(|value| value == lit.value())?;
        Ok(GroundLiteral::new(fact, lit.value()))
    }

    fn test(&self, test: &GroundCondition) -> Option<GroundCondition> {
        let literals = test.literals.iter().map(|&lit| GroundCondition::of_literal(self.lit(lit)));
        let any =
            |options: &Vec<_>| GroundCondition::joined(false, options.iter().map(|option| self.test(option)));
        GroundCondition::joined(true, literals.chain(test.choices.iter().map(any)))
    }

    fn axiom(&self, axiom: &GroundAxiom) -> Option<GroundAxiom> {
        Some(GroundAxiom { fact: self.0[axiom.fact as usize].ok()?, condition: self.test(&axiom.condition)? })
    }

    fn operator(&self, operator: &GroundOperator) -> Option<GroundOperator> {
        let change = |change: &GroundEffect| {
            let literals: Vec<_> = change.literals.iter().filter_map(|&lit| self.lit(lit).ok()).collect();
            if literals.is_empty() {
                return None;
            }
            Some(GroundEffect { condition: self.test(&change.condition)?, literals })
        };
        Some(GroundOperator {
            precondition: self.test(&operator.precondition)?,
            changes: operator.changes.iter().filter_map(change).collect(),
            name: operator.name.clone(),
            ..*operator
        })
    }
}

impl PlanningTask {
    /// `keeps` says which operators may be used.
    pub fn pruned(
        &self,
        start: &PlanningState,
        goals: &[Subgoal],
        keeps: Option<&dyn Fn(&GroundOperator) -> bool>,
    ) -> Result<Self, NoPlan> {
        let banned: Vec<_> =
            self.operators.iter().map(|operator| keeps.is_some_and(|keeps| !keeps(operator))).collect();
        let mut relaxation = DeleteRelaxation::new(self, goals);
        relaxation.spread(start, &banned, false);
        if let Some(goal) = (0..goals.len()).find(|&goal| !relaxation.reaches_goal(goal)) {
            return Err(NoPlan::Unreachable { goal: goals[goal].name.clone(), with: Vec::new() });
        }
        let (is_needed, is_useful) =
            self.needs(goals, |operator| !banned[operator] && relaxation.reaches_operator(operator));
        let mut pruned = Self::default();
        let renumbering = (0..self.facts.len() as FactId).map(|fact| {
            let [yes, no] = [true, false].map(|value| GroundLiteral::new(fact, value));
            let matters = is_needed[yes.index()] || is_needed[no.index()];
            if !(matters && relaxation.reaches(yes) && relaxation.reaches(no)) {
                return Err(yes.holds(start));
            }
            pruned.facts.push(self.facts[fact as usize].clone());
            Ok(pruned.facts.len() as FactId - 1)
        });
        let renumbering = FactRenumbering(renumbering.collect());
        pruned.start = PlanningState::new(pruned.facts.len());
        let facts = (0..self.facts.len() as FactId).map(|fact| GroundLiteral::new(fact, true));
        let held = facts.filter(|lit| lit.holds(start)).filter_map(|lit| renumbering.lit(lit).ok());
        held.for_each(|lit| pruned.start.set(lit));
        let useful = self.operators.iter().zip(is_useful).filter(|(_, is_useful)| *is_useful);
        pruned.operators = useful.filter_map(|(operator, _)| renumbering.operator(operator)).collect();
        pruned.operators.retain(|operator| !operator.changes.is_empty());
        let stratum = |axioms: &Vec<_>| axioms.iter().filter_map(|axiom| renumbering.axiom(axiom)).collect();
        pruned.axioms = self.axioms.iter().map(stratum).collect();
        let goal = |goal: &Subgoal| Subgoal {
            name: goal.name.clone(),
            test: renumbering.test(&goal.test).unwrap_or_else(GroundCondition::never),
        };
        pruned.goals = goals.iter().map(goal).collect();
        pruned.inside = self.inside.and_then(|lit| renumbering.lit(lit).ok());
        Ok(pruned)
    }

    /// Says of each literal whether it may be needed, and of each operator whether it may achieve a needed one.
    fn needs(&self, goals: &[Subgoal], is_possible: impl Fn(usize) -> bool) -> (Vec<bool>, Vec<bool>) {
        let mut achievers = vec![Vec::new(); 2 * self.facts.len()];
        for (index, operator) in self.operators.iter().enumerate().filter(|(index, _)| is_possible(*index)) {
            for change in &operator.changes {
                change.literals.iter().for_each(|lit| achievers[lit.index()].push((index, change)));
            }
        }
        let mut needs = NeededLiterals { is_needed: vec![false; achievers.len()], open: Vec::new() };
        let mut is_useful = vec![false; self.operators.len()];
        goals.iter().for_each(|goal| needs.add(&goal.test, true));
        let axioms = self.axioms.iter().flatten().into_group_map_by(|axiom| axiom.fact);
        while let Some(lit) = needs.open.pop() {
            for axiom in axioms.get(&lit.fact()).into_iter().flatten() {
                needs.add(&axiom.condition, lit.value());
            }
            for &(index, change) in &achievers[lit.index()] {
                needs.add(&change.condition, true);
                if std::mem::replace(&mut is_useful[index], true) {
                    continue;
                }
                let operator = &self.operators[index];
                needs.add(&operator.precondition, true);
                for change in &operator.changes {
                    if change.literals.iter().any(|&made| needs.is_needed[(!made).index()]) {
                        needs.add(&change.condition, false);
                    }
                }
            }
            // A side effect that would undo it may have to be kept from happening.
            let deleters = achievers[(!lit).index()].iter().filter(|(index, _)| is_useful[*index]);
            deleters.for_each(|(_, change)| needs.add(&change.condition, false));
        }
        (needs.is_needed, is_useful)
    }
}
