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

use std::fmt;

pub use best_first::{BestFirstSearch, SearchMode};
pub use task::{
    FactId, GroundCondition, GroundEffect, GroundLiteral, GroundOperator, PlanningState, PlanningTask,
    Subgoal,
};

/// The indices of operators in a task.
pub type Plan = Vec<usize>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoPlan {
    /// No plan exists, because no state meets `goal` together with the parts that are named in `with`.
    Unreachable {
        goal: String,
        with: Vec<String>,
    },
    OutOfTime {
        states: usize,
    },
    OutOfMemory {
        states: usize,
    },
}

impl fmt::Display for NoPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable { goal, with } => {
                write!(f, "No plan exists: {goal} cannot be reached")?;
                match &with[..] {
                    [] => Ok(()),
                    few if few.len() <= 4 => write!(f, " together with {}", few.join(" and ")),
                    many => write!(f, " together with the {} parts of the goal before it", many.len()),
                }
            }
            Self::OutOfTime { states } => write!(f, "Out of time after {states} states; a plan may exist"),
            Self::OutOfMemory { states } => {
                write!(f, "Out of memory after {states} states; a plan may exist")
            }
        }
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
