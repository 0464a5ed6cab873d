//! Defines a ground task, and what its operators do to a state.

use super::{NoPlan, Plan};

pub type FactId = u32;

/// A fact with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroundLiteral(u32);

impl GroundLiteral {
    pub fn new(fact: FactId, value: bool) -> Self {
        Self(2 * fact + u32::from(value))
    }

    pub fn fact(self) -> FactId {
        self.0 / 2
    }

    pub fn value(self) -> bool {
        self.0 % 2 == 1
    }

    /// The index is below twice the number of facts.
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    pub fn holds(self, state: &[u64]) -> bool {
        (state[self.fact() as usize / 64] >> (self.fact() % 64)) & 1 == u64::from(self.0 % 2)
    }

    fn write(self, state: &mut [u64]) {
        let (word, bit) = (&mut state[self.fact() as usize / 64], 1 << (self.fact() % 64));
        *word = if self.value() { *word | bit } else { *word & !bit };
    }
}

impl std::ops::Not for GroundLiteral {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A bit for each fact.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanningState(pub(super) Vec<u64>);

impl PlanningState {
    pub fn new(facts: usize) -> Self {
        Self(vec![0; facts / 64 + 1])
    }

    pub fn set(&mut self, lit: GroundLiteral) {
        lit.write(&mut self.0);
    }
}

impl std::ops::Deref for PlanningState {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

/// It holds where all its literals do, and one part of each of its choices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroundCondition {
    pub literals: Vec<GroundLiteral>,
    pub choices: Vec<Vec<GroundCondition>>,
}

impl From<GroundLiteral> for GroundCondition {
    fn from(lit: GroundLiteral) -> Self {
        Self { literals: vec![lit], choices: Vec::new() }
    }
}

impl GroundCondition {
    /// Takes a literal, or the value that it always has. `None` stands for false.
    pub(crate) fn of_literal(lit: Result<GroundLiteral, bool>) -> Option<Self> {
        lit.map_or_else(|holds| holds.then(Self::default), |lit| Some(lit.into()))
    }

    pub fn never() -> Self {
        Self { literals: Vec::new(), choices: vec![Vec::new()] }
    }

    /// Joins the parts by `and` or by `or`. `None` stands for false.
    pub fn joined(is_all: bool, parts: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let mut whole = Self::default();
        if is_all {
            for part in parts {
                let Self { literals, choices } = part?;
                whole.literals.extend(literals);
                whole.choices.extend(choices);
            }
            return Some(whole);
        }
        let mut options = Vec::new();
        for part in parts.flatten() {
            if part == whole {
                return Some(whole);
            }
            options.push(part);
        }
        if options.len() > 1 { Some(Self { choices: vec![options], ..whole }) } else { options.pop() }
    }

    pub fn holds(&self, state: &[u64]) -> bool {
        self.literals.iter().all(|lit| lit.holds(state))
            && self.choices.iter().all(|options| options.iter().any(|option| option.holds(state)))
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(GroundLiteral)) {
        self.literals.iter().for_each(|&lit| visit(lit));
        self.choices.iter().flatten().for_each(|option| option.for_each(visit));
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroundEffect {
    pub condition: GroundCondition,
    pub literals: Vec<GroundLiteral>,
}

#[derive(Clone, Debug)]
pub struct GroundOperator {
    /// Its index in the task before any pruning.
    pub id: usize,
    /// The index of its action in the domain.
    pub action: usize,
    pub name: String,
    pub precondition: GroundCondition,
    pub changes: Vec<GroundEffect>,
    pub cost: u32,
}

impl GroundOperator {
    pub(super) fn apply(&self, state: &[u64], next: &mut [u64]) {
        next.copy_from_slice(state);
        let mut added = [0; 4];
        let is_small = state.len() <= added.len();
        for change in self.changes.iter().filter(|change| change.condition.holds(state)) {
            for &lit in &change.literals {
                lit.write(if is_small && lit.value() { &mut added } else { next });
            }
        }
        // What is both added and deleted is added.
        if is_small {
            next.iter_mut().zip(added).for_each(|(word, added)| *word |= added);
        } else {
            let changes = self.changes.iter().filter(|change| change.condition.holds(state));
            let literals = changes.flat_map(|change| &change.literals);
            literals.filter(|lit| lit.value()).for_each(|lit| lit.write(next));
        }
    }

    /// It derives no facts, as [`PlanningTask::after`] does.
    pub fn after(&self, state: &PlanningState) -> Option<PlanningState> {
        self.precondition.holds(state).then(|| {
            let mut next = state.clone();
            self.apply(state, &mut next.0);
            next
        })
    }
}

/// A derived fact holds where one of its axioms does, and nowhere else.
#[derive(Clone, Debug)]
pub struct GroundAxiom {
    pub fact: FactId,
    pub condition: GroundCondition,
}

#[derive(Clone, Debug)]
pub struct Subgoal {
    pub name: String,
    pub test: GroundCondition,
}

#[derive(Clone, Debug, Default)]
pub struct PlanningTask {
    /// The names of the facts.
    pub facts: Vec<String>,
    pub operators: Vec<GroundOperator>,
    /// They are in strata. An axiom needs a derived fact to be false only if that is of an earlier one.
    pub axioms: Vec<Vec<GroundAxiom>>,
    pub start: PlanningState,
    /// A plan must meet all of them.
    pub goals: Vec<Subgoal>,
    /// Where it holds, an abstract operator is under way, and only its sub-plan goes on.
    pub inside: Option<GroundLiteral>,
}

impl PlanningTask {
    pub fn is_goal(&self, state: &[u64]) -> bool {
        self.goals.iter().all(|goal| goal.test.holds(state))
    }

    /// Writes the state that an operator leads to into `next`.
    pub(super) fn apply(&self, operator: usize, state: &[u64], next: &mut [u64]) {
        self.operators[operator].apply(state, next);
        self.derive(next);
    }

    fn derive(&self, state: &mut [u64]) {
        for stratum in &self.axioms {
            stratum.iter().for_each(|axiom| GroundLiteral::new(axiom.fact, false).write(state));
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for axiom in stratum {
                    let derived = GroundLiteral::new(axiom.fact, true);
                    if !derived.holds(state) && axiom.condition.holds(state) {
                        derived.write(state);
                        has_grown = true;
                    }
                }
            }
        }
    }

    pub(crate) fn with_derived_facts(&self, mut state: PlanningState) -> PlanningState {
        self.derive(&mut state.0);
        state
    }

    fn step(&self, state: &PlanningState, operator: usize) -> Option<PlanningState> {
        self.operators[operator].after(state).map(|next| self.with_derived_facts(next))
    }

    pub fn cost_of(&self, plan: &[usize]) -> u64 {
        plan.iter().map(|&step| u64::from(self.operators[step].cost)).sum()
    }

    /// Returns `None` if one of the steps cannot be taken.
    pub fn after(&self, from: &PlanningState, plan: &[usize]) -> Option<PlanningState> {
        plan.iter().try_fold(from.clone(), |state, &step| self.step(&state, step))
    }

    pub fn is_plan(&self, plan: &[usize]) -> bool {
        self.after(&self.start, plan).is_some_and(|end| self.is_goal(&end))
    }

    /// Leaves out each step that the goal does not need, together with the later steps that depend on it.
    pub fn without_redundant_steps(&self, mut plan: Plan) -> Plan {
        let (mut index, mut before) = (0, self.start.clone());
        while index < plan.len() {
            let mut state = before.clone();
            let can_take = |step: &usize| self.step(&state, *step).map(|next| state = next).is_some();
            let rest: Plan = plan[index + 1..].iter().copied().filter(can_take).collect();
            if self.is_goal(&state) {
                plan.splice(index.., rest);
            } else {
                before = self.step(&before, plan[index]).unwrap_or(before);
                index += 1;
            }
        }
        plan
    }

    pub fn is_minimal_plan(&self, plan: &Plan) -> bool {
        self.is_plan(plan) && self.without_redundant_steps(plan.clone()) == *plan
    }

    pub(super) fn unreachable(&self, goal: usize, with_earlier: bool) -> NoPlan {
        let mut names = self.goals.iter().map(|goal| goal.name.clone());
        let earlier = names.by_ref().take(goal).collect();
        let with = if with_earlier { earlier } else { Vec::new() };
        NoPlan::Unreachable { goal: names.next().unwrap_or_default(), with }
    }
}
