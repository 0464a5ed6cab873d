//! Plans with a step that the goal does not need, for where there is no other way to it.
//!
//! A detour is worth most where it changes what the plan rests on, as turning an option on and off does.

use std::collections::{BTreeSet, HashSet};

use super::alternatives::{Candidate, Finder, MOST_OTHER, Source, within};
use crate::search::{Goal, Lit, Manner, Plan, Searcher, State, Task};

const MOST_DETOURS: usize = 6;
const MOST_TRIES: usize = 24;

/// A cheap plan, by the operators of the whole task.
pub fn way(whole: &Task, from: &State, goals: &[Goal], is_late: &dyn Fn() -> bool) -> Option<Plan> {
    let task = whole.narrowed(from, goals, None).ok()?;
    let plan = Searcher::new(&task).search(Manner::Thrifty, &[], is_late).ok()??;
    Some(task.without_waste(plan).iter().map(|&step| task.operators[step].id).collect())
}

impl Finder<'_> {
    pub(super) fn detours(&self, best: &Plan) -> Vec<Candidate> {
        let (task, mut needed) = (self.whole, HashSet::new());
        let tests = best
            .iter()
            .map(|&step| &task.operators[step].precondition)
            .chain(self.goals.iter().map(|goal| &goal.test));
        tests.for_each(|test| {
            test.for_each(&mut |lit| {
                needed.extend((!self.located.contains(&lit.fact())).then_some(lit.fact()))
            })
        });
        let mut turns = BTreeSet::new();
        for place in 0..best.len().max(1) {
            let Some(state) = task.after(self.start, &best[..place]) else { break };
            for (step, operator) in
                task.operators.iter().enumerate().filter(|(step, _)| best.get(place) != Some(step))
            {
                let Some(next) = operator.after(&state).filter(|next| *next != state) else { continue };
                let changed = operator
                    .changes
                    .iter()
                    .flat_map(|change| &change.literals)
                    .filter(|lit| lit.holds(&next) && !lit.holds(&state));
                let rank = |lit: &Lit| {
                    if needed.contains(&lit.fact()) {
                        0
                    } else {
                        1 + usize::from(self.located.contains(&lit.fact()))
                    }
                };
                turns.insert((changed.map(rank).min().unwrap_or(2), best.len() - place, step));
            }
        }
        let (mut found, mut first_rank) = (Vec::new(), None);
        for (rank, left, step) in turns.into_iter().take(MOST_TRIES) {
            if found.len() == MOST_DETOURS || first_rank.is_some_and(|first| first < rank) {
                break;
            }
            let stem = [&best[..best.len() - left], &[step]].concat();
            let rest = task
                .after(self.start, &stem)
                .and_then(|state| way(task, &state, self.goals, &within(MOST_OTHER, self.is_late)));
            if let Some(plan) =
                rest.map(|rest| [stem, rest].concat()).filter(|plan| (self.is_open)(&self.moves_of(plan)))
            {
                first_rank = Some(rank);
                found.push(Candidate { plan, source: Source::Detour });
            }
        }
        found
    }
}
