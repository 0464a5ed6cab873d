//! Finds plans for a [`PlanningTask`]: facts that are true or false, and operators with conditional effects.
//!
//! [`solve`] is the whole planner. Its parts serve the planning of tests too, which searches one task many times.
//!
//! The searches are our own because they must hold millions of states: they pack all states into one array, and stop
//! at a limit of time or memory. `pathfinding` does neither.

mod best_first;
mod breadth_first;
mod pruning;
mod relaxation;
mod space;
mod task;

pub use best_first::{BestFirstSearch, SearchMode};
pub use task::{
    FactId, GroundCondition, GroundEffect, GroundLiteral, GroundOperator, PlanningState, PlanningTask,
    Subgoal,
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

/// An optimal plan has the fewest operators.
pub fn solve(task: &PlanningTask, is_optimal: bool, is_late: &dyn Fn() -> bool) -> Result<Plan, NoPlan> {
    let pruned = task.pruned(&task.start, &task.goals, None)?;
    let plan = match is_optimal {
        true => breadth_first::search(&pruned, is_late)?,
        false => {
            let found = BestFirstSearch::new(&pruned).search(SearchMode::Greedy, &[], is_late)?;
            pruned.without_redundant_steps(found.ok_or_else(|| explain_no_plan(&pruned, is_late))?)
        }
    };
    Ok(plan.into_iter().map(|step| pruned.operators[step].id).collect())
}

/// Says why a task has no plan. A heuristic search cannot, because it skips dead ends.
pub fn explain_no_plan(task: &PlanningTask, is_late: &dyn Fn() -> bool) -> NoPlan {
    match breadth_first::search(task, is_late) {
        Err(known @ NoPlan::Unreachable { .. }) => known,
        _ => task.unreachable(task.goals.len().saturating_sub(1), true),
    }
}
