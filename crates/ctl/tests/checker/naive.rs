//! CTL by the textbook's fixed points, with no thought of speed.

use statewalk_ctl::*;

use crate::models::TestGraph;

pub type TruthByState = Vec<bool>;

fn fix(mut set: TruthByState, step: impl Fn(&TruthByState) -> TruthByState) -> TruthByState {
    loop {
        match step(&set) {
            same if same == set => return set,
            next => set = next,
        }
    }
}

impl TestGraph {
    fn each(&self, holds: impl Fn(usize) -> bool) -> TruthByState {
        (0..self.size()).map(holds).collect()
    }

    fn some_next(&self, state: usize, set: &TruthByState) -> bool {
        self.successors(state).iter().any(|&next| set[next])
    }

    fn until(&self, hold: &TruthByState, goal: &TruthByState) -> TruthByState {
        fix(goal.clone(), |z| self.each(|s| goal[s] || (hold[s] && self.some_next(s, z))))
    }

    /// Emerson and Lei's.
    fn fair_globally(&self, keep: &TruthByState) -> TruthByState {
        fix(keep.clone(), |z| {
            let ways: Vec<_> = self
                .fairness
                .iter()
                .map(|&atom| self.until(keep, &self.each(|s| z[s] && self.has(s, atom))))
                .collect();
            self.each(|s| keep[s] && self.some_next(s, z) && ways.iter().all(|way| self.some_next(s, way)))
        })
    }

    pub fn fair(&self) -> TruthByState {
        self.fair_globally(&self.each(|_| true))
    }

    fn next(&self, quantifier: PathQuantifier, set: &TruthByState) -> TruthByState {
        let fair = self.fair();
        self.each(|s| {
            let mut next = self.successors(s).into_iter().filter(|&next| fair[next]);
            if quantifier == PathQuantifier::Exists {
                next.any(|next| set[next])
            } else {
                next.all(|next| set[next])
            }
        })
    }

    fn any_until(
        &self,
        quantifier: PathQuantifier,
        bounds: Option<StepBounds>,
        hold: &TruthByState,
        goal: &TruthByState,
    ) -> TruthByState {
        let fair = self.fair();
        match (quantifier, bounds) {
            (_, Some(bounds)) => (0..bounds.last).rev().fold(goal.clone(), |later, step| {
                let next = self.next(quantifier, &later);
                self.each(|s| (step >= bounds.first && goal[s]) || (hold[s] && next[s]))
            }),
            (PathQuantifier::Exists, None) => self.until(hold, &self.each(|s| goal[s] && fair[s])),
            (PathQuantifier::ForAll, None) => {
                let waits = self.each(|s| !goal[s]);
                let breaks = self.until(&waits, &self.each(|s| !goal[s] && !hold[s] && fair[s]));
                let never = self.fair_globally(&waits);
                self.each(|s| !breaks[s] && !never[s])
            }
        }
    }

    /// It means something only in fair states.
    pub fn truth(&self, formula: &Formula<u8>) -> TruthByState {
        let both = |sides: &[Formula<u8>; 2], join: fn(bool, bool) -> bool| {
            let (left, right) = (self.truth(&sides[0]), self.truth(&sides[1]));
            self.each(|s| join(left[s], right[s]))
        };
        match formula {
            Formula::Constant(value) => self.each(|_| *value),
            Formula::Atom(atom) => self.each(|s| self.has(s, *atom)),
            Formula::Not(inner) => self.truth(inner).iter().map(|value| !value).collect(),
            Formula::All(parts) => both(parts[..].try_into().unwrap(), |a, b| a && b),
            Formula::Any(parts) => both(parts[..].try_into().unwrap(), |a, b| a || b),
            Formula::Implies(sides) => both(sides, |a, b| !a || b),
            Formula::Iff(sides) => both(sides, |a, b| a == b),
            Formula::Until(q, bounds, sides) => {
                self.any_until(*q, *bounds, &self.truth(&sides[0]), &self.truth(&sides[1]))
            }
            Formula::Temporal(q, TemporalOperator::Next, inner) => self.next(*q, &self.truth(inner)),
            Formula::Temporal(q, TemporalOperator::Finally(bounds), inner) => {
                self.any_until(*q, *bounds, &self.each(|_| true), &self.truth(inner))
            }
            Formula::Temporal(PathQuantifier::Exists, TemporalOperator::Globally(None), inner) => {
                self.fair_globally(&self.truth(inner))
            }
            Formula::Temporal(q, TemporalOperator::Globally(None), inner) => {
                let keep = self.truth(inner);
                fix(keep.clone(), |z| {
                    self.next(*q, z).iter().zip(&keep).map(|(next, keep)| next & keep).collect()
                })
            }
            Formula::Temporal(q, TemporalOperator::Globally(Some(bounds)), inner) => {
                let keep = self.truth(inner);
                (0..bounds.last).rev().fold(keep.clone(), |later, step| {
                    let next = self.next(*q, &later);
                    self.each(|s| (step < bounds.first || keep[s]) && next[s])
                })
            }
        }
    }

    pub fn holds(&self, formula: &Formula<u8>) -> bool {
        let (truth, fair) = (self.truth(formula), self.fair());
        self.initial.iter().all(|&state| truth[state] || !fair[state])
    }
}
