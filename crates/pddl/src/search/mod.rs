//! Finds plans for a [`PlanningTask`]: facts that are true or false, and operators with conditional effects.
//!
//! [`solve`] is the whole planner. Its parts serve the planning of tests too, which searches one task many times.
//!
//! The searches are our own because they must hold millions of states: they pack all states into one array, and stop
//! at a limit of time or memory. `pathfinding` does neither.

mod alternatives;
mod best_first;
mod breadth_first;
mod cheapest_first;
mod pruning;
mod relaxation;
mod space;
mod task;

use itertools::Itertools;

pub use alternatives::{forbidding, linearisations, solve_in_several_ways, within};
pub use best_first::{BestFirstSearch, SearchMode};
pub use task::{
    FactId, GroundAxiom, GroundCondition, GroundEffect, GroundLiteral, GroundOperator, PlanningState,
    PlanningTask, Subgoal,
};

/// The indices of operators in a task.
pub type Plan = Vec<usize>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoPlan {
    /// No plan exists, because no state meets `goal` together with the parts that are named in `with`.
    #[error("No plan exists: {goal} cannot be reached{}", together(with))]
    Unreachable { goal: String, with: Vec<String> },
    #[error("Out of time after {states} states; a plan may exist")]
    OutOfTime { states: usize },
    #[error("Out of memory after {states} states; a plan may exist")]
    OutOfMemory { states: usize },
}

fn together(goals: &[String]) -> String {
    match goals.len() {
        0 => String::new(),
        1..=4 => format!(" together with {}", goals.join(" and ")),
        many => format!(" together with the {many} parts of the goal before it"),
    }
}

/// An optimal plan has the least cost.
pub fn solve(task: &PlanningTask, is_optimal: bool, is_late: &dyn Fn() -> bool) -> Result<Plan, NoPlan> {
    let mut pruned = task.pruned(&task.start, &task.goals, None)?;
    search(&mut pruned, is_optimal, is_late)?.ok_or_else(|| explain_no_plan(&pruned, is_late))
}

fn search_without(
    task: &PlanningTask,
    banned: &[usize],
    is_optimal: bool,
    is_late: &dyn Fn() -> bool,
) -> Option<Plan> {
    let mut pruned =
        task.pruned(&task.start, &task.goals, Some(&|operator| !banned.contains(&operator.id))).ok()?;
    search(&mut pruned, is_optimal, is_late).ok()?
}

/// The plan is in the operators of the task before pruning.
fn search(
    pruned: &mut PlanningTask,
    is_optimal: bool,
    is_late: &dyn Fn() -> bool,
) -> Result<Option<Plan>, NoPlan> {
    let found = if !is_optimal {
        // A heuristic of costs gives no lead where steps are free.
        pruned.operators.iter_mut().for_each(|operator| operator.cost = 1);
        BestFirstSearch::new(pruned).search(SearchMode::Greedy, &[], is_late)?
    } else if pruned.operators.iter().map(|operator| operator.cost).all_equal() {
        Some(breadth_first::search(pruned, is_late)?)
    } else {
        cheapest_first::search(pruned, is_late)?
    };
    let steps = |plan| {
        pruned.without_redundant_steps(plan).into_iter().map(|step| pruned.operators[step].id).collect()
    };
    Ok(found.map(steps))
}

/// Says why a task has no plan. A heuristic search cannot, because it skips dead ends.
pub fn explain_no_plan(task: &PlanningTask, is_late: &dyn Fn() -> bool) -> NoPlan {
    match breadth_first::search(task, is_late) {
        Err(known @ NoPlan::Unreachable { .. }) => known,
        _ => task.unreachable(task.goals.len().saturating_sub(1), true),
    }
}
