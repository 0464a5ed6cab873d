//! Makes plans with a step that the goal does not need, for goals that have no other alternative.
//!
//! A detour is worth most if it changes what the plan depends on, as turning an option on and off does. After misses,
//! the detours that change least come first.

use std::collections::{BTreeSet, HashSet};

use statewalk_pddl::search::{
    BestFirstSearch, GroundLiteral, Plan, PlanningState, PlanningTask, SearchMode, Subgoal, within,
};

use super::alternatives::{CandidatePlan, MOST_OTHER, PlanFinder, PlanSource, unnamed_goal};

const MOST_DETOURS: usize = 6;
const MOST_TRIES: usize = 24;

/// Returns a cheap plan in the operators of the whole task.
pub fn cheap_plan(
    whole: &PlanningTask,
    from: &PlanningState,
    goals: &[Subgoal],
    is_late: &dyn Fn() -> bool,
) -> Option<Plan> {
    let task = whole.pruned(from, goals, None).ok()?;
    let plan = BestFirstSearch::new(&task).search(SearchMode::WeightedAStar, &[], is_late).ok()??;
    Some(task.without_redundant_steps(plan).iter().map(|&step| task.operators[step].id).collect())
}

impl PlanFinder<'_> {
    pub(super) fn detours(&self, best: &Plan) -> Vec<CandidatePlan> {
        let (task, mut needed) = (self.whole, HashSet::new());
        let preconditions = best.iter().map(|&step| &task.operators[step].precondition);
        let tests = preconditions.chain(self.goals.iter().map(|goal| &goal.test));
        tests.for_each(|test| test.for_each(&mut |lit| _ = needed.insert(lit.fact())));
        needed.retain(|fact| !self.located.contains(fact));
        let mut turns = BTreeSet::new();
        for place in 0..best.len().max(1) {
            let Some(state) = task.after(self.start, &best[..place]) else { break };
            let others = task.operators.iter().enumerate().filter(|(step, _)| best.get(place) != Some(step));
            for (step, operator) in others {
                let Some(next) = operator.after(&state).filter(|next| *next != state) else { continue };
                let literals = operator.changes.iter().flat_map(|change| &change.literals);
                let changed = literals.filter(|lit| lit.holds(&next) && !lit.holds(&state));
                let rank = |lit: &GroundLiteral| match needed.contains(&lit.fact()) {
                    true => 0,
                    false => 1 + usize::from(self.located.contains(&lit.fact())),
                };
                let rank = changed.map(rank).min().unwrap_or(2);
                let (rank, order) =
                    if self.daring > 0.0 { (rank, best.len() - place) } else { (2 - rank, place) };
                turns.insert((rank, order, place, step));
            }
        }
        let (mut found, mut first_rank) = (Vec::new(), None);
        for (rank, _, place, step) in turns.into_iter().take(MOST_TRIES) {
            if found.len() == MOST_DETOURS || first_rank.is_some_and(|first| first < rank) {
                break;
            }
            let stem = [&best[..place], &[step]].concat();
            let Some(state) = task.after(self.start, &stem) else { continue };
            let Some(rest) = self.path_back(&state, best, place) else { continue };
            let plan = [stem, rest].concat();
            if (self.is_open)(&self.moves_of(&plan)) {
                first_rank = Some(rank);
                found.push(CandidatePlan { plan, source: PlanSource::Detour });
            }
        }
        found
    }

    /// Returns a path back to where the plan was left and on along the plan, or else any path to the goal.
    fn path_back(&self, state: &PlanningState, plan: &Plan, place: usize) -> Option<Plan> {
        let (task, rest) = (self.whole, &plan[place..]);
        let ends_well = |plan: &Plan| {
            task.after(state, plan).is_some_and(|end| self.goals.iter().all(|goal| goal.test.holds(&end)))
        };
        let search = |goals: &[Subgoal]| cheap_plan(task, state, goals, &within(MOST_OTHER, self.is_late));
        let next = rest.first().map(|&step| unnamed_goal(task.operators[step].precondition.clone()));
        let back = next.and_then(|goal| search(&[goal])).map(|back| [&back, rest].concat());
        back.filter(ends_well).or_else(|| search(self.goals))
    }
}
