//! What a new test is for, which decides how much of it is worth keeping, and what it is called.

use itertools::Itertools;
use statewalk_model::ScreenId;
use statewalk_model::criteria::AppModel;
use statewalk_ui::Test;
use statewalk_ui::text::{is_made_up, one_line, words};

/// How many controls a test's name lists.
const MOST_NAMED: usize = 3;

pub struct TestPurpose {
    /// Each goal that the test was the first to meet, after so many steps.
    pub met: Vec<(usize, usize)>,
    /// That of its start, and the one that each step led to.
    pub screens: Vec<ScreenId>,
    /// Whether its name says what it does, so that it is of no use without its last step and what that expects.
    pub is_one_job: bool,
}

impl TestPurpose {
    /// For a test that people have kept, and whose goals are not known.
    pub fn of_each_step(test: &Test) -> Self {
        let steps = test.steps.len();
        Self {
            met: (steps.min(1)..=steps).map(|steps| (steps, steps)).collect(),
            screens: Vec::new(),
            is_one_job: false,
        }
    }

    /// Of a test that checking has cut short, keeps the steps up to the last goal, and forgets the goals beyond.
    pub fn trim(&mut self, mut test: Test) -> Test {
        if self.met.last().is_some_and(|&(steps, _)| steps > test.steps.len()) {
            self.met.retain(|&(steps, _)| steps <= test.steps.len());
            test.steps.truncate(self.met.last().map_or(0, |&(steps, _)| steps));
        }
        test
    }

    /// The screen on which the test does most that is new, and what it uses there. No test of `others` has that name.
    pub fn name(&self, test: &Test, app: &AppModel<'_>, others: &[Test]) -> String {
        let useful = self.met.iter().filter_map(|&(steps, _)| steps.checked_sub(1)).dedup().collect_vec();
        let on = |screen: ScreenId| useful.iter().filter(move |&&step| self.screens[step] == screen);
        let screens = useful.iter().rev().map(|&step| self.screens[step]);
        let main = screens.max_by_key(|&screen| on(screen).count()).unwrap_or(self.screens[0]);
        let targets = on(main).filter_map(|&step| test.steps[step].step.target.as_ref());
        let names = targets.filter_map(|target| Some(one_line(target.name.as_ref()?.text(), 30)));
        let names = names.filter(|name| !name.is_empty() && !words(name).any(is_made_up));
        let names = names.unique().take(MOST_NAMED).join(", ");
        let place = Some(app.name(main)).filter(|name| !name.is_empty()).unwrap_or("The app");
        let name = if names.is_empty() { place.to_owned() } else { format!("{place}: {names}") };
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} ({number})")));
        names.find(|name| others.iter().all(|other| other.name != *name)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use statewalk_ui::{Gesture, Step, TestStep};

    use super::*;

    #[test]
    fn a_test_that_was_cut_ends_at_its_last_goal() {
        let kept = |steps: usize| {
            let test =
                Test { steps: vec![TestStep::from(Step::global(Gesture::Reload)); steps], ..Test::default() };
            let mut purpose =
                TestPurpose { met: vec![(2, 0), (5, 1)], screens: Vec::new(), is_one_job: false };
            (purpose.trim(test).steps.len(), purpose.met.len())
        };
        assert_eq!([kept(6), kept(4), kept(1)], [(6, 2), (2, 1), (0, 0)]);
    }
}
