//! Finds other plans for one task: with other operators, or with the same ones in another order.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet, VecDeque};

use itertools::iproduct;

use super::{NoPlan, Plan, PlanningTask, search_without, solve};

/// For each plan that is wanted, this many searches may be made.
const SEARCHES_PER_PLAN: usize = 30;
/// A search for another plan may take this many times the work of the first, and this much besides. Without a limit,
/// all the time could go into proving that one operator is needed.
const WORK_FACTOR: usize = 10;
const LEAST_WORK: usize = 10_000;

/// Returns a deadline check that also fires once it has been called this often. A search calls it for each state, or
/// for each batch of them.
pub fn within(calls: usize, is_late: &dyn Fn() -> bool) -> impl Fn() -> bool {
    let asked = Cell::new(0);
    move || asked.replace(asked.get() + 1) > calls || is_late()
}

/// Up to `wanted` different plans, none of which has a step that it could do without. Those with other operators come
/// before other orders.
pub fn solve_in_several_ways(
    task: &PlanningTask,
    wanted: usize,
    is_optimal: bool,
    is_late: &dyn Fn() -> bool,
) -> Result<Vec<Plan>, NoPlan> {
    let work = Cell::new(0);
    let first = solve(task, is_optimal, &|| {
        work.set(work.get() + 1);
        is_late()
    })?;
    let search = |banned: &[usize]| {
        let limit = within(LEAST_WORK + WORK_FACTOR * work.get(), is_late);
        (!is_late()).then(|| search_without(task, banned, is_optimal, &limit)).flatten()
    };
    let others = forbidding(first.clone(), Vec::new(), &Plan::clone, search)
        .take(SEARCHES_PER_PLAN.saturating_mul(wanted));
    let mut plans: Vec<Plan> = [first].into_iter().chain(others.flatten()).take(wanted).collect();
    if is_optimal {
        plans.sort_by_key(|plan| task.cost_of(plan));
    }
    for index in 0..plans.len() {
        if plans.len() == wanted {
            break;
        }
        let orders =
            linearisations(task, &plans[index], wanted, &|plan| vec![plan.chunks(1).collect()], is_late);
        let new: Vec<_> =
            orders.into_iter().filter(|order| !plans.contains(order)).take(wanted - plans.len()).collect();
        plans.extend(new);
    }
    Ok(plans)
}

/// Each plan that is found gives new searches, with one more of its `choices` forbidden. There is an item for each
/// search, which holds its plan if that is new.
pub fn forbidding(
    first: Plan,
    banned: Vec<usize>,
    choices: &dyn Fn(&Plan) -> Vec<usize>,
    mut search: impl FnMut(&[usize]) -> Option<Plan>,
) -> impl Iterator<Item = Option<Plan>> {
    let mut tried = HashSet::new();
    let mut further = move |plan: &Plan, banned: &[usize]| {
        let longer = choices(plan).into_iter().rev().map(|step| [banned, &[step]].concat());
        longer
            .filter(|banned| tried.insert(banned.iter().copied().collect::<BTreeSet<_>>()))
            .collect::<Vec<_>>()
    };
    let (mut open, mut found) = (VecDeque::from(further(&first, &banned)), HashSet::from([first]));
    std::iter::from_fn(move || {
        let banned = open.pop_front()?;
        let plan = search(&banned).inspect(|plan| open.extend(further(plan, &banned)));
        Some(plan.filter(|plan| found.insert(plan.clone())))
    })
}

/// The ways to cut a plan into the units that may change places.
pub type Groupings<'g> = &'g dyn Fn(&[usize]) -> Vec<Vec<&[usize]>>;

/// Up to `most` other orders of a plan. Two units are unordered where the plan still works with one moved past the other.
pub fn linearisations(
    task: &PlanningTask,
    plan: &Plan,
    most: usize,
    groupings: Groupings<'_>,
    is_late: &dyn Fn() -> bool,
) -> Vec<Plan> {
    let (mut found, mut done) = (vec![plan.clone()], 0);
    while let Some(plan) = found.get(done).cloned() {
        for units in groupings(&plan) {
            for (from, to) in iproduct!(0..units.len(), 0..units.len()) {
                if found.len() > most || is_late() {
                    return found.split_off(1);
                }
                let mut order = units.clone();
                let unit = order.remove(from);
                order.insert(to, unit);
                let order = order.concat();
                if !found.contains(&order) && task.is_minimal_plan(&order) {
                    found.push(order);
                }
            }
        }
        done += 1;
    }
    found.split_off(1)
}
