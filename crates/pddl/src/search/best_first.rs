//! Searches best first. A state is estimated only once it is taken from the queue, and the states that the relaxed plan
//! leads to have a queue of their own (Richter and Helmert).
//!
//! An abstract operator is one move of it: a search of its own finds each way out, and only those are queued.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::relaxation::DeleteRelaxation;
use super::space::{SearchSpace, SuccessorGenerator};
use super::{NoPlan, Plan, PlanningTask};

/// How many turns the helpful states get after each gain.
const BOOST: usize = 1000;
/// An abstract operator's own search takes at most this many states, and leaves the rest to the heuristic.
const MAX_INSIDE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchMode {
    /// Finds any plan quickly.
    Greedy,
    /// Finds a plan that is nearly the cheapest.
    WeightedAStar,
    UniformCost,
}

pub struct BestFirstSearch<'t> {
    task: &'t PlanningTask,
    index: SuccessorGenerator,
    relaxation: DeleteRelaxation,
}

/// Each entry is a rank, an estimate and a state.
type OpenList = BinaryHeap<Reverse<(u32, u32, u32)>>;

struct SearchProgress {
    mode: SearchMode,
    space: SearchSpace,
    costs: Vec<u32>,
    is_closed: Vec<bool>,
    all: OpenList,
    helpful: OpenList,
    /// The turns that the helpful states are owed.
    credit: usize,
}

impl SearchProgress {
    fn pop(&mut self) -> Option<usize> {
        loop {
            let is_owed = self.credit > 0 && !self.helpful.is_empty();
            let Reverse((.., number)) = if is_owed { self.helpful.pop() } else { self.all.pop() }?;
            if !std::mem::replace(&mut self.is_closed[number as usize], true) {
                self.credit = if is_owed { self.credit - 1 } else { self.credit.max(1) };
                return Some(number as usize);
            }
        }
    }

    /// Returns the state's number if this is the best path to it so far.
    fn reach(&mut self, state: &[u64], parent: usize, operator: usize, cost: u32) -> Option<usize> {
        let ((number, is_new), cost) = (self.space.add(state, parent, operator), self.costs[parent] + cost);
        if is_new {
            self.costs.push(cost);
            self.is_closed.push(false);
        } else if cost < self.costs[number] && !self.is_closed[number] && self.mode != SearchMode::Greedy {
            self.costs[number] = cost;
            self.space.reroute(number, parent, operator);
        } else {
            return None;
        }
        Some(number)
    }

    fn push(&mut self, number: usize, estimate: u32, is_helpful: bool) {
        let rank = match self.mode {
            SearchMode::Greedy => estimate,
            SearchMode::WeightedAStar => self.costs[number] + 2 * estimate,
            SearchMode::UniformCost => self.costs[number],
        };
        let entry = Reverse((rank, estimate, number as u32));
        self.all.push(entry);
        if is_helpful && self.mode == SearchMode::Greedy {
            self.helpful.push(entry);
        }
    }
}

impl<'t> BestFirstSearch<'t> {
    pub fn new(task: &'t PlanningTask) -> Self {
        let relaxation = DeleteRelaxation::new(task, &task.goals);
        Self { task, index: SuccessorGenerator::new(task), relaxation }
    }

    /// Returns `None` if there is no plan without the operators that are `banned`.
    pub fn search(
        &mut self,
        mode: SearchMode,
        banned: &[usize],
        is_late: &dyn Fn() -> bool,
    ) -> Result<Option<Plan>, NoPlan> {
        let mut is_banned = vec![false; self.task.operators.len()];
        banned.iter().for_each(|&operator| is_banned[operator] = true);
        let (space, [all, helpful]) = (SearchSpace::new(&self.task.start), Default::default());
        let (costs, is_closed) = (vec![0], vec![false]);
        let mut search = SearchProgress { mode, space, costs, is_closed, all, helpful, credit: 0 };
        search.push(0, 0, false);
        let mut best = u32::MAX;
        while let Some(number) = search.pop() {
            if self.task.is_goal(search.space.state(number)) {
                return Ok(Some(search.space.plan_to(number)));
            }
            search.space.check_limits(is_late)?;
            let Some(estimate) = self.relaxation.estimate(search.space.state(number), &is_banned) else {
                continue;
            };
            if estimate < best {
                (best, search.credit) = (estimate, search.credit + BOOST);
            }
            self.expand(&mut search, number, estimate, &is_banned);
        }
        Ok(None)
    }

    fn expand(&self, search: &mut SearchProgress, first: usize, estimate: u32, is_banned: &[bool]) {
        let (task, mut allowed, mut room) = (self.task, Vec::new(), 0..MAX_INSIDE);
        let (mut next, mut inner) = (task.start.to_vec(), VecDeque::from([(first, estimate)]));
        while let Some((number, estimate)) = inner.pop_front() {
            let state = search.space.state(number).to_vec();
            self.index.allowed(task, &state, &mut allowed);
            for &index in allowed.iter().filter(|&&index| !is_banned[index]) {
                let (operator, is_helpful) = (&task.operators[index], self.relaxation.is_helpful(index));
                task.apply(index, &state, &mut next);
                let Some(reached) = search.reach(&next, number, index, operator.cost) else { continue };
                let gain =
                    if is_helpful && search.mode == SearchMode::WeightedAStar { operator.cost } else { 0 };
                let is_inside = task.inside.is_some_and(|inside| inside.holds(&next)) && !task.is_goal(&next);
                if is_inside && room.next().is_some() {
                    inner.push_back((reached, estimate.saturating_sub(gain)));
                } else {
                    search.push(reached, estimate.saturating_sub(gain), is_helpful);
                }
            }
        }
    }
}
