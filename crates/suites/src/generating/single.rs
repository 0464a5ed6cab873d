//! Makes the default suite's tests of what is no job of a record. Each goes to a screen and does one thing there.

use std::collections::HashSet;

use itertools::Itertools;
use statewalk_engine::{MoveIntent, Result, intent_of_press, signs_out};
use statewalk_model::criteria::AppModel;
use statewalk_model::records::own_words;
use statewalk_model::words::{Meanings, SETTINGS};
use statewalk_model::{Effect, EventId, LoggedStep, Route, ScreenId};
use statewalk_ui::{Expectation, Gesture, Locator, NthMatch, Role, Test};

use super::naming::{NAVIGATION, TestNames};
use super::{CandidateTest, TestDraft};
use crate::expectations::{FirstSights, place, turns_page};
use crate::goals::{AttemptStep, GoalAttempt, PlannedPath};
use crate::jobs::JobQueue;
use crate::{ExpectationBuilder, PlannedStep, step_locator};

/// Enough to make a record, mark it, and press a button that acts on the list.
const MOST_STEPS_ON_LIST: usize = 5;

pub struct SingleTests<'t> {
    app: &'t AppModel<'t>,
    sights: FirstSights<'t>,
    /// The events that have sent data to the server.
    writes: HashSet<EventId>,
    /// The screens whose forms the jobs have tested.
    job_forms: HashSet<ScreenId>,
    /// The screens that list their records.
    lists: HashSet<ScreenId>,
    has_jobs: bool,
    /// Whether the last attempt left a form and came back to it.
    pub looks_again: bool,
}

impl<'t> SingleTests<'t> {
    pub fn new(app: &'t AppModel<'t>, jobs: &JobQueue<'_>, has_jobs: bool) -> Self {
        let (job_forms, lists) = (jobs.form_screens.clone(), jobs.lists());
        let writing = app.log.transitions().filter(|(_, logged)| logged.has(Effect::Writes));
        let writes = writing.map(|(_, logged)| logged.event).collect();
        Self { app, sights: FirstSights::of(app.log), writes, job_forms, lists, has_jobs, looks_again: false }
    }

    /// A test takes only steps that a person would write down, and that neither rely on shared data nor change it.
    pub fn allows(&self, draft: &TestDraft<'_, '_>, planned: &PlannedStep) -> bool {
        let Some((now, action)) = draft.action(planned) else { return false };
        let event = &self.app.log.events[&planned.event];
        let Some(target) = action.target else {
            return action.gesture != Gesture::Home || draft.step_count() > 0;
        };
        let (widget, locator) = (&now.snapshot[target], step_locator(&now, target, &draft.words));
        let is_placed = locator.place.is_some_and(|place| place != NthMatch::FIRST_OF_ANY);
        let is_nameless = widget.name.is_empty() && !widget.role.is_field() && self.has_jobs;
        let is_tested =
            self.job_forms.contains(&now.screen) && (event.is_edit() || event.sends) && !event.is_furniture;
        if widget.role == Role::Backdrop
            || is_nameless
            || is_tested
            || (is_placed && (self.has_jobs || draft.words.keeps_data))
        {
            return false;
        }
        let is_own = now.own_word_at(target).is_some_and(|word| draft.words.has_own(word));
        let is_on_data = !is_own && now.identity(target).repeats && Route::of(&widget.link).has_id();
        let is_for_good = intent_of_press(&now, target) == MoveIntent::Remove
            || widget.checked.is_some()
            || Meanings::of(&Route::of(&now.snapshot.url).to_string()).contains(SETTINGS);
        let changes_shared =
            self.writes.contains(&planned.event) && (self.has_jobs || (is_for_good && !is_own));
        let needs_shared = !draft.is_lasting(target, &self.sights) || (is_on_data && self.has_jobs);
        !(draft.words.keeps_data && (needs_shared || changes_shared || signs_out(widget)))
    }

    /// Counts the first steps of the route that only look around, and lead to a control that is already in sight.
    pub fn detour(&self, draft: &TestDraft<'_, '_>, route: &PlannedPath, attempt: &GoalAttempt) -> usize {
        let first = attempt
            .moves
            .first()
            .and_then(|each| if let AttemptStep::Do(planned) = each { Some(planned) } else { None });
        let event = |planned: &PlannedStep| &self.app.log.events[&planned.event];
        let works_anywhere = |planned: &PlannedStep| {
            event(planned).is_furniture || matches!(planned.step.gesture, Gesture::Open { .. })
        };
        let only_looks = |planned: &PlannedStep| {
            !self.writes.contains(&planned.event)
                && (works_anywhere(planned) || event(planned).role() == Some(Role::Link))
        };
        let looks = route.iter().take_while(|(_, planned)| only_looks(planned)).count();
        let steps = route.iter().map(|(_, planned)| planned).chain(first).take(looks + 1);
        let in_sight = steps.positions(|planned| works_anywhere(planned) && self.allows(draft, planned));
        in_sight.last().unwrap_or(0)
    }

    /// Whether a test whose last step of use is the one with this number does something that no job does.
    fn adds_to_jobs(&self, draft: &TestDraft<'_, '_>, acting: usize) -> bool {
        let (steps, last) = (&draft.episode.steps[..acting], draft.step(acting - 1));
        if last.target.as_ref().is_some_and(is_of_record) {
            return false;
        }
        // Only a way through the app is sure not to depend on the server's data.
        if draft.words.keeps_data {
            let opens_menu =
                |logged: &LoggedStep| self.app.log.events.get(&logged.event).is_some_and(|it| it.expands);
            return steps[acting - 1].changes_screen()
                && steps.iter().all(|each| each.changes_screen() || opens_menu(each));
        }
        let (from, logged) = (draft.episode.summary(acting - 1), &steps[acting - 1]);
        if !self.lists.contains(&from.screen) {
            return true;
        }
        // The jobs search, sort and filter a list, which leaves its pages, its links, and what acts on all its records.
        let Some(pressed) =
            last.target.as_ref().filter(|it| last.gesture == Gesture::Click && it.role != Role::Combobox)
        else {
            return false;
        };
        let has_made = !draft.words.own.is_empty();
        let is_action = has_made && pressed.role != Role::Link && acting <= MOST_STEPS_ON_LIST;
        is_action
            || logged.has(Effect::Writes)
            || (!has_made
                && (logged.changes_screen()
                    || pressed.name.as_ref().is_some_and(|name| turns_page(name.text()))))
    }

    /// Adds the draft's test, if it checks something and can be told from the others by its name.
    pub fn add(
        &self,
        mut draft: TestDraft<'_, '_>,
        expectations: &mut ExpectationBuilder<'_>,
        tests: &mut Vec<CandidateTest>,
    ) -> Result<()> {
        let has_written = draft.episode.steps.iter().any(|logged| logged.has(Effect::Writes));
        let only_looks = self.has_jobs && !has_written && draft.words.own.is_empty();
        let acting = draft.useful_steps();
        let (Some(acting), Some(steps)) = (acting, if only_looks { acting } else { draft.close()? }) else {
            return Ok(());
        };
        let is_opening = acting == 0;
        if self.has_jobs && !is_opening && !self.adds_to_jobs(&draft, acting) {
            return Ok(());
        }
        let mut test = draft.written_test(steps, |steps| {
            let (before, now) = (draft.screen_after(steps.saturating_sub(1)), draft.screen_after(steps));
            if steps >= acting || steps == 0 || draft.met.iter().any(|&(met, _)| met == steps) {
                let mut expected = draft.expected_after(steps, expectations);
                expected.retain(|each| steps == 0 || !only_echoes(each, &draft, steps));
                if self.lists.contains(&now.screen) && draft.words.own.is_empty() {
                    // Which rows have gone is a matter of the app's own data.
                    expected.retain(|each| !matches!(each, Expectation::Gone(_) | Expectation::Count { .. }));
                }
                return expected;
            }
            Vec::from_iter(
                place(Some(&before), &now, draft.words.keeps_data).filter(|_| before.screen != now.screen),
            )
        });
        // A button that shows nothing may still come to throw an error. Any other step must show something.
        let presses =
            !is_opening && draft.step(acting - 1).target.as_ref().is_some_and(|it| it.role == Role::Button);
        if presses && test.expected(acting).is_empty() {
            let button = test.steps[acting - 1].step.target.clone().map(Expectation::Shows);
            test.expected_mut(acting)
                .extend(button.filter(|it| it.holds(&draft.screen_after(acting).snapshot)));
        }
        let is_news = |each: &Expectation| {
            is_opening || presses || !each.holds(&draft.screen_after(acting - 1).snapshot)
        };
        if !self.looks_again && !test.expected(acting).iter().any(is_news) {
            return Ok(());
        }
        while test.steps.len() > acting && test.expected(test.steps.len()).is_empty() {
            test.steps.pop();
        }
        let names =
            TestNames { app: self.app, draft: &draft, test: &test, acting, looks_again: self.looks_again };
        // The same step elsewhere adds little to the jobs, or where the server's data cannot be expected.
        let most_names = if draft.words.keeps_data || self.has_jobs { 1 } else { usize::MAX };
        let is_free = |name: &String| tests.iter().all(|other| other.test.name != *name);
        let name = if is_opening {
            Some("The app opens".to_owned())
        } else {
            names.candidates().into_iter().take(most_names).find(is_free)
        };
        let (Some(name), false) = (name.filter(is_free), test.expected(acting).is_empty()) else {
            return Ok(());
        };
        let area = if self.has_jobs && draft.words.keeps_data { NAVIGATION.to_owned() } else { names.area() };
        let task = names.way();
        if let Some((way, task)) = task {
            test.steps[..way].iter_mut().for_each(|step| step.task.clone_from(&task));
        }
        let mut candidate = draft.into_candidate(Test { name, area, ..test }).for_one_job();
        // A way to a screen needs no test of its own once another test goes there and says so.
        for covered in tests
            .extract_if(.., |other| {
                other.test.area == NAVIGATION && is_start_of(&other.test, &candidate.test)
            })
            .collect::<Vec<_>>()
        {
            for steps in 1..=covered.test.steps.len() {
                covered.test.expected(steps).clone_into(candidate.test.expected_mut(steps));
            }
            candidate.purpose.met.splice(0..0, covered.purpose.met);
        }
        tests.push(candidate);
        Ok(())
    }
}

/// Whether it names a record of the test's or a part of its row, which the jobs see to, or names no control at all.
fn is_of_record(target: &Locator) -> bool {
    own_words(&target.to_string()).next().is_some() || matches!(target.role, Role::Text | Role::Element)
}

/// Whether it only says that a field holds what has just been entered.
fn only_echoes(expectation: &Expectation, draft: &TestDraft<'_, '_>, steps: usize) -> bool {
    let step = draft.step(steps - 1);
    match (expectation, &step.gesture) {
        (Expectation::Value { of, is }, Gesture::Type { text, .. } | Gesture::Select { option: text }) => {
            Some(of) == step.target.as_ref() && is.matches(text)
        }
        (Expectation::Screen(_) | Expectation::Dialog(_), Gesture::Type { .. } | Gesture::Select { .. }) => {
            draft.screen_after(steps - 1).screen == draft.screen_after(steps).screen
        }
        _ => false,
    }
}

fn is_start_of(short: &Test, long: &Test) -> bool {
    let is_same = short.steps.iter().zip(&long.steps).all(|(one, other)| one.step == other.step);
    is_same && short.steps.len() < long.steps.len() && short.steps.iter().all(|step| step.expect.len() <= 1)
}
