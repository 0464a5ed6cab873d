//! Every path that is returned is one of the model, and shows what it claims.

use proptest::prelude::*;
use statewalk_ctl::*;

use crate::models::*;

struct PathChecker<'r> {
    model: &'r TestGraph,
    path: &'r WitnessPath,
}

impl PathChecker<'_> {
    /// The place in the list after this many steps, round the loop if need be.
    fn place(&self, step: usize) -> Option<usize> {
        let last = self.path.states.len() - 1;
        match self.path.loop_start {
            Some(start) if step > last => Some(start + (step - start) % (last - start)),
            _ => (step <= last).then_some(step),
        }
    }

    fn is(&self, formula: &Formula<u8>, value: bool, step: usize) -> bool {
        self.place(step)
            .is_some_and(|place| self.model.truth(formula)[self.path.states[place] as usize] == value)
    }

    /// Whether the steps from here are those that the formula's outermost existential operator asks for, and so on
    /// inwards along one branch.
    fn shows(&self, formula: &Formula<u8>, value: bool, at: usize) -> bool {
        let truth = Formula::Constant(true);
        let is_existential = |quantifier: &PathQuantifier| (*quantifier == PathQuantifier::Exists) == value;
        self.is(formula, value, at)
            && match formula {
                Formula::Not(inner) => self.shows(inner, !value, at),
                Formula::All(parts) | Formula::Any(parts) => {
                    parts.iter().any(|part| self.shows(part, value, at))
                }
                Formula::Implies(sides) => {
                    self.shows(&sides[0], !value, at) || self.shows(&sides[1], value, at)
                }
                Formula::Temporal(q, TemporalOperator::Next, inner) if is_existential(q) => {
                    self.shows(inner, value, at + 1)
                }
                Formula::Temporal(q, TemporalOperator::Finally(bounds), inner) if is_existential(q) => {
                    self.until(&truth, inner, *bounds, value, at)
                }
                Formula::Temporal(q, TemporalOperator::Globally(bounds), inner) if is_existential(q) => {
                    self.until(&truth, &!(**inner).clone(), *bounds, !value, at)
                }
                Formula::Until(q, bounds, sides) if is_existential(q) => {
                    self.until(&sides[0], &sides[1], *bounds, value, at)
                }
                _ => true,
            }
    }

    fn until(
        &self,
        hold: &Formula<u8>,
        goal: &Formula<u8>,
        bounds: Option<StepBounds>,
        value: bool,
        at: usize,
    ) -> bool {
        let (first, last) = bounds
            .map_or((0, 2 * self.path.states.len()), |bounds| (bounds.first as usize, bounds.last as usize));
        for step in 0..=last {
            if step >= first && value && self.shows(goal, true, at + step) {
                return true;
            } else if self.place(at + step).is_none()
                || (step >= first && !value && self.is(goal, true, at + step))
            {
                return false;
            } else if self.is(hold, false, at + step) {
                return !value;
            }
        }
        let meets =
            |round: &[StateIndex], atom: u8| round.iter().any(|&state| self.model.has(state as usize, atom));
        let is_fair =
            |start: usize| self.model.fairness.iter().all(|&atom| meets(&self.path.states[start..], atom));
        !value && (bounds.is_some() || self.path.loop_start.is_some_and(is_fair))
    }
}

fn distance(model: &TestGraph, is_goal: impl Fn(usize) -> bool) -> usize {
    let levels = std::iter::successors(Some(model.initial.clone()), |level| {
        Some(level.iter().flat_map(|&state| model.successors(state)).collect())
    });
    levels.take(model.size()).position(|level| level.into_iter().any(&is_goal)).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_path_is_one_of_the_model_and_shows_its_verdict(model in models(), formula in formulas(), open in prop::collection::vec(0..8_usize, 0..2)) {
        let verdict = model.check_with(&open, &formula);
        if let Some(path) = &verdict.path {
            prop_assert!(model.initial.contains(&(path.states[0] as usize)));
            prop_assert!(path.states.windows(2).all(|step| model.successors(step[0] as usize).contains(&(step[1] as usize))));
            prop_assert!(path.loop_start.is_none_or(|start| path.states[..path.states.len() - 1].get(start) == path.states.last()));
            prop_assert!(model.fair()[*path.states.last().unwrap() as usize]);
            prop_assert!(PathChecker { model: &model, path }.shows(&formula, verdict.holds, 0), "{:?}", path);
        } else if let Formula::Temporal(quantifier, ..) | Formula::Until(quantifier, ..) = formula {
            prop_assert!((quantifier == PathQuantifier::Exists) != verdict.holds || verdict.vacuity.is_some());
        }
    }

    #[test]
    fn a_stem_is_the_shortest_for_the_whole_formula(model in models()) {
        let model = TestGraph { fairness: Vec::new(), ..model };
        if let Some(path) = model.check(&formula("AG p0 & AG p1")).path {
            prop_assert_eq!(path.states.len() - 1, distance(&model, |state| !model.has(state, 0) || !model.has(state, 1)));
        }
        if let Some(path) = model.check(&formula("AG AF p0")).path {
            let is_on_cycle = |state: usize| {
                let labels = (0..model.size()).map(|other| model.labels[other] & 1 | u8::from(other == state) << 1).collect();
                TestGraph { labels, ..model.clone() }.truth(&formula("!p0 & EX E [!p0 U p1]"))[state]
            };
            prop_assert_eq!(path.loop_start, Some(distance(&model, is_on_cycle)));
        }
    }
}
