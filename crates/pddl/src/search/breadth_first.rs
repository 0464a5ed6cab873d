//! Finds a plan with the fewest operators, or else the part of the goal that no state meets.

use super::space::{SearchSpace, SuccessorGenerator};
use super::{NoPlan, Plan, PlanningTask};

pub fn search(task: &PlanningTask, is_late: &dyn Fn() -> bool) -> Result<Plan, NoPlan> {
    if task.is_goal(&task.start) {
        return Ok(Plan::new());
    }
    let (mut space, index) = (SearchSpace::new(&task.start), SuccessorGenerator::new(task));
    let (mut state, mut next, mut allowed) = (task.start.to_vec(), task.start.to_vec(), Vec::new());
    let mut number = 0;
    while number < space.len() {
        if number % 256 == 0 {
            space.check_limits(is_late)?;
        }
        state.copy_from_slice(space.state(number));
        index.allowed(task, &state, &mut allowed);
        for &operator in &allowed {
            task.apply(operator, &state, &mut next);
            if let (reached, true) = space.add(&next, number, operator)
                && task.is_goal(&next)
            {
                return Ok(space.plan_to(reached));
            }
        }
        number += 1;
    }
    let states = || (0..space.len()).map(|number| space.state(number));
    if let Some(goal) = task.goals.iter().position(|goal| !states().any(|state| goal.test.holds(state))) {
        return Err(task.unreachable(goal, false));
    }
    let met = states().map(|state| task.goals.iter().take_while(|goal| goal.test.holds(state)).count());
    Err(task.unreachable(met.max().unwrap_or(0), true))
}
