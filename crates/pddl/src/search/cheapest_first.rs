//! Finds a plan of the least cost, by Dijkstra's algorithm.
//!
//! A domain often spells one move out as a row of free steps, each of which is the only one possible. The states in such
//! a row are passed through and not stored.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::space::{SearchSpace, SuccessorGenerator};
use super::{NoPlan, Plan, PlanningTask};

/// Forced steps may go round for ever.
const MAX_FORCED: usize = 256;

struct Stepper<'t> {
    task: &'t PlanningTask,
    index: SuccessorGenerator,
    /// The steps of the last move, and the state after them.
    steps: Plan,
    reached: Vec<u64>,
    before: Vec<u64>,
    allowed: Vec<usize>,
}

impl Stepper<'_> {
    /// Takes a step, and then each step that is the only one possible. Returns false at a dead end.
    fn make_move(&mut self, from: &[u64], mut operator: usize) -> bool {
        self.steps.clear();
        self.before.copy_from_slice(from);
        loop {
            self.task.apply(operator, &self.before, &mut self.reached);
            self.steps.push(operator);
            if self.task.is_goal(&self.reached) || self.steps.len() > MAX_FORCED {
                return true;
            }
            self.index.allowed(self.task, &self.reached, &mut self.allowed);
            let [only] = self.allowed[..] else { return !self.allowed.is_empty() };
            operator = only;
            std::mem::swap(&mut self.before, &mut self.reached);
        }
    }

    /// Puts the forced steps back into a plan of moves.
    fn spell_out(&mut self, moves: Plan) -> Plan {
        let (mut state, mut plan) = (self.task.start.to_vec(), Plan::new());
        for first in moves {
            self.make_move(&state, first);
            plan.extend(&self.steps);
            state.clone_from(&self.reached);
        }
        plan
    }
}

/// Returns `None` if there is no plan.
pub fn search(task: &PlanningTask, is_late: &dyn Fn() -> bool) -> Result<Option<Plan>, NoPlan> {
    let (index, start) = (SuccessorGenerator::new(task), task.start.to_vec());
    let (mut space, mut state, mut allowed) = (SearchSpace::new(&start), start.clone(), Vec::new());
    let mut stepper = Stepper {
        task,
        index,
        steps: Plan::new(),
        reached: start.clone(),
        before: start,
        allowed: Vec::new(),
    };
    // Of the states with one cost, those that meet the goal come first.
    let (mut costs, mut open) =
        (vec![0], BinaryHeap::from([(Reverse(0), task.is_goal(&state), Reverse(0_u32))]));
    while let Some((Reverse(cost), is_goal, Reverse(number))) = open.pop() {
        let number = number as usize;
        if is_goal {
            return Ok(Some(stepper.spell_out(space.plan_to(number))));
        } else if cost > costs[number] {
            continue;
        }
        space.check_limits(is_late)?;
        state.copy_from_slice(space.state(number));
        stepper.index.allowed(task, &state, &mut allowed);
        for &operator in &allowed {
            if !stepper.make_move(&state, operator) {
                continue;
            }
            let (cost, (reached, _)) =
                (cost + task.cost_of(&stepper.steps), space.add(&stepper.reached, number, operator));
            costs.resize(space.len(), u64::MAX);
            if cost < costs[reached] {
                costs[reached] = cost;
                space.reroute(reached, number, operator);
                open.push((Reverse(cost), task.is_goal(&stepper.reached), Reverse(reached as u32)));
            }
        }
    }
    Ok(None)
}
