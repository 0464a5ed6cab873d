//! Other ways to one goal, from the three sources of Memon, Pollack and Soffa, and which of them to try next.

use std::collections::{BTreeSet, VecDeque};

use super::IsLate;
use crate::search::{Goal, Manner, NoPlan, Plan, Searcher, State, Task, why_not};

/// For each source.
const MOST_SEARCHES: usize = 16;
const MOST_ORDERS: usize = 24;
/// How much of its difference from the tests a plan loses for each unit of cost.
const THRIFT: f64 = 0.015;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The planner has chosen other operators.
    Plan,
    /// A dialog has another sub-plan.
    Decomposition,
    /// The same operators come in another order.
    Linearisation,
    /// It passes through a state that the goal does not need.
    Detour,
}

impl std::fmt::Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// By the operators of the whole task.
pub struct Candidate {
    pub plan: Plan,
    pub source: Source,
}

pub struct Finder<'f> {
    pub whole: &'f Task,
    pub start: &'f State,
    pub goals: &'f [Goal],
    pub narrow: &'f Task,
    /// By operator of the whole task. Several may stand for one move.
    pub moves: &'f [usize],
    /// Whether these moves are still worth a try.
    pub is_open: &'f dyn Fn(&[usize]) -> bool,
    pub is_late: IsLate<'f>,
}

/// The plan at its top level: a step that leads into a dialog, and those in it, are one abstract operator.
pub fn fold<'p>(task: &Task, start: &State, plan: &'p [usize]) -> Vec<&'p [usize]> {
    let (mut state, mut units, mut first) = (start.clone(), Vec::new(), 0);
    for (place, &step) in plan.iter().enumerate() {
        state = task.operators[step].after(&state).unwrap_or(state);
        if place + 1 == plan.len() || !task.inside.is_some_and(|inside| inside.holds(&state)) {
            units.push(&plan[std::mem::replace(&mut first, place + 1)..=place]);
        }
    }
    units
}

/// From 0 to 1: mostly by the moves, and a little by which follows which.
fn distance(one: &[usize], other: &[usize]) -> f64 {
    let apart = |length: usize| {
        let [one, other] = [one, other].map(|moves| moves.windows(length).collect::<BTreeSet<_>>());
        one.symmetric_difference(&other).count() as f64 / one.union(&other).count().max(1) as f64
    };
    0.7 * apart(1) + 0.3 * apart(2)
}

impl Finder<'_> {
    pub fn next(&self, tests: &[Vec<usize>], may_detour: bool) -> Result<Option<Candidate>, NoPlan> {
        let mut searcher = Searcher::new(self.narrow);
        let best = self.search(&mut searcher, &[])?.ok_or_else(|| why_not(self.narrow, self.is_late))?;
        let candidate = |plan: &Plan, source| Candidate {
            plan: plan.iter().map(|&step| self.narrow.operators[step].id).collect(),
            source,
        };
        let is_open = |candidate: &Candidate| (self.is_open)(&self.moves_of(&candidate.plan));
        let mut pool = vec![candidate(&best, Source::Plan)];
        if may_detour {
            pool = self.detours()?;
        } else if !tests.is_empty() || !is_open(&pool[0]) {
            let plans = self.plans(&mut searcher, best)?;
            pool = plans.iter().map(|plan| candidate(plan, Source::Plan)).collect();
            for plan in plans.iter().take(3) {
                pool.extend(
                    self.decompositions(&mut searcher, plan)?
                        .iter()
                        .map(|plan| candidate(plan, Source::Decomposition)),
                );
                pool.extend(
                    self.linearisations(plan).iter().map(|plan| candidate(plan, Source::Linearisation)),
                );
            }
        }
        let worth = |candidate: &Candidate| {
            let (moves, cost) = (
                self.moves_of(&candidate.plan),
                candidate.plan.iter().map(|&step| self.whole.operators[step].cost),
            );
            tests.iter().map(|test| distance(test, &moves)).fold(1.0, f64::min)
                - THRIFT * f64::from(cost.sum::<u32>())
        };
        Ok(pool.into_iter().filter(is_open).min_by(|a, b| worth(b).total_cmp(&worth(a))))
    }

    fn moves_of(&self, plan: &[usize]) -> Vec<usize> {
        plan.iter().map(|&step| self.moves[step]).collect()
    }

    fn search(&self, searcher: &mut Searcher<'_>, banned: &[usize]) -> Result<Option<Plan>, NoPlan> {
        let made = |step: usize| self.moves[self.narrow.operators[step].id];
        let banned: BTreeSet<_> = banned.iter().map(|&step| made(step)).collect();
        let banned: Vec<_> =
            (0..self.narrow.operators.len()).filter(|&step| banned.contains(&made(step))).collect();
        Ok(searcher
            .search(Manner::Thrifty, &banned, self.is_late)?
            .map(|plan| self.narrow.without_waste(plan)))
    }

    /// Each plan that is found gives new searches, with one more of its `choices` forbidden.
    fn forbidding(
        &self,
        searcher: &mut Searcher<'_>,
        first: Plan,
        banned: Vec<usize>,
        choices: &dyn Fn(&Plan) -> Vec<usize>,
    ) -> Result<Vec<Plan>, NoPlan> {
        let further = |plan: &Plan, banned: &[usize]| {
            choices(plan).into_iter().rev().map(|step| [banned, &[step]].concat()).collect::<Vec<_>>()
        };
        let (mut open, mut found) = (VecDeque::from(further(&first, &banned)), vec![first]);
        for _ in 0..MOST_SEARCHES {
            let Some(banned) = open.pop_front() else { break };
            if let Some(plan) = self.search(searcher, &banned)? {
                open.extend(further(&plan, &banned));
                found.extend((!found.contains(&plan)).then_some(plan));
            }
        }
        Ok(found)
    }

    fn tops(&self, plan: &Plan) -> Vec<usize> {
        fold(self.narrow, &self.narrow.start, plan).iter().map(|unit| unit[0]).collect()
    }

    fn plans(&self, searcher: &mut Searcher<'_>, best: Plan) -> Result<Vec<Plan>, NoPlan> {
        self.forbidding(searcher, best, Vec::new(), &|plan| self.tops(plan))
    }

    /// With the plan's own operators at the top level.
    fn decompositions(&self, searcher: &mut Searcher<'_>, plan: &Plan) -> Result<Vec<Plan>, NoPlan> {
        let (tops, outside) = (self.tops(plan), self.narrow.inside.map(|inside| !inside));
        let is_outer = |step: &usize| {
            outside
                .is_none_or(|outside| self.narrow.operators[*step].precondition.literals.contains(&outside))
        };
        let is_own = |step: &usize| {
            tops.iter().any(|&top| {
                self.moves[self.narrow.operators[top].id] == self.moves[self.narrow.operators[*step].id]
            })
        };
        let others =
            (0..self.narrow.operators.len()).filter(|step| is_outer(step) && !is_own(step)).collect();
        let inner = |plan: &Plan| plan.iter().copied().filter(|step| !is_outer(step)).collect();
        Ok(self.forbidding(searcher, plan.clone(), others, &inner)?.split_off(1))
    }

    /// Two operators are unordered where the plan still works with one moved past the other. That is tried at the top
    /// level, and among all steps.
    fn linearisations(&self, plan: &Plan) -> Vec<Plan> {
        let (mut found, mut done) = (vec![plan.clone()], 0);
        while let Some(plan) = found.get(done).cloned().filter(|_| found.len() < MOST_ORDERS) {
            for units in [fold(self.narrow, &self.narrow.start, &plan), plan.chunks(1).collect()] {
                for (from, to) in (0..units.len()).flat_map(|from| (0..units.len()).map(move |to| (from, to)))
                {
                    let mut order = units.clone();
                    let unit = order.remove(from);
                    order.insert(to, unit);
                    let order = order.concat();
                    let is_new = !found.contains(&order) && self.narrow.is_plan(&order);
                    found.extend(
                        (is_new && self.narrow.without_waste(order.clone()) == order).then_some(order),
                    );
                }
            }
            done += 1;
        }
        found.split_off(1)
    }

    /// Each first makes a move that changes a fact on which the goal may rest.
    fn detours(&self) -> Result<Vec<Candidate>, NoPlan> {
        let way = |from: &State, goals: &[Goal]| -> Result<Option<Plan>, NoPlan> {
            let Ok(task) = self.whole.narrowed(from, goals, None) else { return Ok(None) };
            let plan = Searcher::new(&task).search(Manner::Thrifty, &[], self.is_late)?;
            Ok(plan
                .map(|plan| task.without_waste(plan).iter().map(|&step| task.operators[step].id).collect()))
        };
        let matters: BTreeSet<_> = self.narrow.facts.iter().collect();
        let touched = |step: &usize| {
            let changed = self.whole.operators[*step].changes.iter().flat_map(|change| &change.literals);
            changed.filter(|lit| matters.contains(&self.whole.facts[lit.fact() as usize])).count()
        };
        let mut steps: Vec<_> = (0..self.whole.operators.len()).filter(|step| touched(step) > 0).collect();
        steps.sort_by_key(|step| {
            (!self.whole.operators[*step].precondition.holds(self.start), self.whole.operators[*step].cost)
        });
        let mut found = Vec::new();
        for step in steps {
            let operator = &self.whole.operators[step];
            let before =
                way(self.start, &[Goal { name: String::new(), test: operator.precondition.clone() }])?;
            let Some(stem) = before.map(|before| [before, vec![step]].concat()) else { continue };
            let Some(rest) =
                self.whole.after(self.start, &stem).map_or(Ok(None), |state| way(&state, self.goals))?
            else {
                continue;
            };
            let plan = [stem, rest].concat();
            found.extend(
                (self.is_open)(&self.moves_of(&plan)).then_some(Candidate { plan, source: Source::Detour }),
            );
            if found.len() == MOST_SEARCHES / 2 {
                break;
            }
        }
        Ok(found)
    }
}
