//! Finds other plans for one goal, from the three sources of Memon, Pollack and Soffa, and picks the next to try.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use statewalk_pddl::search::{
    BestFirstSearch, FactId, GroundCondition, NoPlan, Plan, PlanningState, PlanningTask, SearchMode, Subgoal,
    explain_no_plan, forbidding, linearisations, within,
};

use super::DeadlineCheck;

/// These limits apply to each source of plans.
const MOST_SEARCHES: usize = 12;
const MOST_ORDERS: usize = 24;
/// A search may expand this many states, and far fewer if it is only for an alternative.
pub const MOST_STATES: usize = 3000;
pub const MOST_OTHER: usize = 150;
/// A move that is made again is less likely to do anything new.
const REPEAT_COST: f64 = 5.0;
/// How much of its difference from the tests a plan loses for each unit of cost.
const THRIFT: f64 = 0.015;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum PlanSource {
    /// The planner has chosen other operators.
    #[default]
    Plan,
    /// A dialog has another sub-plan.
    Decomposition,
    /// The same operators come in another order.
    Linearisation,
    /// It passes through a state that the goal does not need.
    Detour,
}

/// How far to look for the next plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchBreadth {
    Best,
    Alternatives,
    Detours,
}

/// A goal for a search whose failure nobody is told of.
pub fn unnamed_goal(test: GroundCondition) -> Subgoal {
    Subgoal { name: String::new(), test }
}

/// A plan in the operators of the whole task.
pub struct CandidatePlan {
    pub plan: Plan,
    pub source: PlanSource,
}

pub struct PlanFinder<'f> {
    pub whole: &'f PlanningTask,
    pub start: &'f PlanningState,
    pub goals: &'f [Subgoal],
    pub narrow: &'f PlanningTask,
    /// The move of each operator of the whole task. Several operators may stand for one move.
    pub moves: &'f [usize],
    /// The facts that say which page and dialog are on top.
    pub located: &'f HashSet<FactId>,
    /// The moves of each test so far.
    pub tests: &'f [Vec<usize>],
    /// The tests so far, as far as the operators allow them.
    pub worked: &'f [Plan],
    /// What a difference from the tests is worth. It is at most 1, and may be below 0.
    pub daring: f64,
    /// Whether these moves are still worth a try.
    pub is_open: &'f dyn Fn(&[usize]) -> bool,
    pub is_late: DeadlineCheck<'f>,
}

/// Groups a plan into abstract operators. A step that opens a dialog and the steps in that dialog are one.
pub fn fold<'p>(task: &PlanningTask, start: &PlanningState, plan: &'p [usize]) -> Vec<&'p [usize]> {
    let (mut state, mut units, mut first) = (start.clone(), Vec::new(), 0);
    for (place, &step) in plan.iter().enumerate() {
        state = task.operators[step].after(&state).unwrap_or(state);
        if place + 1 == plan.len() || !task.inside.is_some_and(|inside| inside.holds(&state)) {
            units.push(&plan[std::mem::replace(&mut first, place + 1)..=place]);
        }
    }
    units
}

/// The first step of each abstract operator.
fn tops(task: &PlanningTask, start: &PlanningState, plan: &[usize]) -> Vec<usize> {
    fold(task, start, plan).iter().map(|unit| unit[0]).collect()
}

/// Returns a distance from 0 to 1. It depends mostly on the moves, and a little on their order.
fn distance(one: &[usize], other: &[usize]) -> f64 {
    let apart = |length: usize| {
        let [one, other] = [one, other].map(|moves| moves.windows(length).collect::<BTreeSet<_>>());
        one.symmetric_difference(&other).count() as f64 / one.union(&other).count().max(1) as f64
    };
    0.7 * apart(1) + 0.3 * apart(2)
}

impl PlanFinder<'_> {
    pub fn next(&self, breadth: SearchBreadth) -> Result<Option<CandidatePlan>, NoPlan> {
        let mut searcher = BestFirstSearch::new(self.narrow);
        let limit = || within(MOST_STATES, self.is_late);
        let best = searcher
            .search(SearchMode::WeightedAStar, &[], &limit())
            .or_else(|_| searcher.search(SearchMode::Greedy, &[], &limit()))?;
        let best = best.ok_or_else(|| explain_no_plan(self.narrow, &limit()))?;
        let best = self.narrow.without_redundant_steps(best);
        let pool = match breadth {
            SearchBreadth::Best => vec![self.candidate(&best)],
            SearchBreadth::Alternatives => self.alternatives(&mut searcher, best),
            SearchBreadth::Detours => self.detours(self.worked.first().unwrap_or(&self.widened(&best))),
        };
        let worth = |CandidatePlan { plan, .. }: &CandidatePlan| {
            let (moves, cost) =
                (self.moves_of(plan), plan.iter().map(|&step| self.whole.operators[step].cost).sum::<u32>());
            let repeats = moves.len() - moves.iter().collect::<BTreeSet<_>>().len();
            let apart = self.tests.iter().map(|test| distance(test, &moves)).fold(1.0, f64::min);
            self.daring * apart - THRIFT * (f64::from(cost) + REPEAT_COST * repeats as f64)
        };
        let open = pool.into_iter().filter(|candidate| (self.is_open)(&self.moves_of(&candidate.plan)));
        Ok(open.min_by(|a, b| worth(b).total_cmp(&worth(a))))
    }

    /// Turns a plan of the narrow task into one of the whole task.
    fn widened(&self, plan: &Plan) -> Plan {
        plan.iter().map(|&step| self.narrow.operators[step].id).collect()
    }

    /// The move of an operator of the narrow task.
    fn move_of(&self, step: usize) -> usize {
        self.moves[self.narrow.operators[step].id]
    }

    /// The candidate's source says how it differs from the most similar test.
    fn candidate(&self, plan: &Plan) -> CandidatePlan {
        let plan = self.widened(plan);
        let sorted = |plan: &Plan| self.moves_of(plan).into_iter().sorted().collect_vec();
        let tops = |plan: &Plan| self.moves_of(&tops(self.whole, self.start, plan));
        let source = match self.worked {
            tests if tests.iter().any(|test| sorted(test) == sorted(&plan)) => PlanSource::Linearisation,
            tests if tests.iter().any(|test| tops(test) == tops(&plan)) => PlanSource::Decomposition,
            _ => PlanSource::Plan,
        };
        CandidatePlan { plan, source }
    }

    pub(super) fn moves_of(&self, plan: &[usize]) -> Vec<usize> {
        plan.iter().map(|&step| self.moves[step]).collect()
    }

    fn alternatives(&self, searcher: &mut BestFirstSearch<'_>, best: Plan) -> Vec<CandidatePlan> {
        let top_steps = |plan: &Plan| tops(self.narrow, &self.narrow.start, plan);
        let mut plans = self.forbidding(searcher, best, Vec::new(), &top_steps);
        let narrow_step = |&id: &usize| self.narrow.operators.iter().position(|operator| operator.id == id);
        let worked = self.worked.iter().filter_map(|plan| plan.iter().map(narrow_step).collect());
        plans.extend(worked.filter(|plan| !plans.contains(plan)).collect_vec());
        plans.extend(plans.iter().flat_map(|plan| self.substitutions(plan)).collect_vec());
        let is_test = |plan: &Plan| self.tests.contains(&self.moves_of(&self.widened(plan)));
        let mut others = Vec::new();
        for (_, plan) in plans.iter().enumerate().filter(|(rank, plan)| *rank < 2 || is_test(plan)) {
            others.extend([self.decompositions(searcher, plan), self.linearisations(plan)].concat());
        }
        plans.iter().chain(&others).map(|plan| self.candidate(plan)).collect()
    }

    fn search(&self, searcher: &mut BestFirstSearch<'_>, banned: &[usize]) -> Option<Plan> {
        let moves: BTreeSet<_> = banned.iter().map(|&step| self.move_of(step)).collect();
        let steps = 0..self.narrow.operators.len();
        let banned = steps.filter(|&step| moves.contains(&self.move_of(step))).collect_vec();
        let found = searcher.search(SearchMode::WeightedAStar, &banned, &within(MOST_OTHER, self.is_late));
        Some(self.narrow.without_redundant_steps(found.ok()??))
    }

    /// Exchanges one step of the plan. That stays near the plan, and forbidding cannot tell two uses of a move apart.
    fn substitutions(&self, plan: &Plan) -> Vec<Plan> {
        let exchanged = |place: usize| {
            let others = (0..self.narrow.operators.len()).filter(|other| !plan.contains(other));
            others.map(move |other| [&plan[..place], &[other], &plan[place + 1..]].concat())
        };
        let others = (0..plan.len()).rev().flat_map(exchanged);
        others.filter(|other| self.narrow.is_minimal_plan(other)).take(MOST_ORDERS).collect()
    }

    /// The first plan, and those that do without some of its `choices`.
    fn forbidding(
        &self,
        searcher: &mut BestFirstSearch<'_>,
        first: Plan,
        banned: Vec<usize>,
        choices: &dyn Fn(&Plan) -> Vec<usize>,
    ) -> Vec<Plan> {
        let others = forbidding(first.clone(), banned, choices, |banned| self.search(searcher, banned));
        [first].into_iter().chain(others.take(MOST_SEARCHES).flatten()).collect()
    }

    /// Keeps the plan's top-level operators, and varies the steps inside its dialogs.
    fn decompositions(&self, searcher: &mut BestFirstSearch<'_>, plan: &Plan) -> Vec<Plan> {
        let (operators, tops) = (&self.narrow.operators, tops(self.narrow, &self.narrow.start, plan));
        let is_outer = |&step: &usize| {
            self.narrow.inside.is_none_or(|inside| operators[step].precondition.literals.contains(&!inside))
        };
        let is_own = |&step: &usize| tops.iter().any(|&top| self.move_of(top) == self.move_of(step));
        let others = (0..operators.len()).filter(|step| is_outer(step) && !is_own(step)).collect();
        let inner = |plan: &Plan| plan.iter().copied().filter(|step| !is_outer(step)).collect();
        self.forbidding(searcher, plan.clone(), others, &inner).split_off(1)
    }

    /// Other orders are tried at the top level, and among all steps.
    fn linearisations(&self, plan: &Plan) -> Vec<Plan> {
        let task = self.narrow;
        linearisations(
            task,
            plan,
            MOST_ORDERS,
            &|plan| vec![fold(task, &task.start, plan), plan.chunks(1).collect()],
            self.is_late,
        )
    }
}
