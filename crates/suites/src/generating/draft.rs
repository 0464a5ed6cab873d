//! A test while it is being made: each planned step is taken on the app, and written down as it turned out.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use statewalk_engine::{Result, Session};
use statewalk_model::criteria::{AppModel, StateTransition};
use statewalk_model::{ControlId, Effect, Episode, EventId, ObservedScreen, WidgetFact};
use statewalk_ui::text::{is_made_up, words};
use statewalk_ui::{
    Action, Expectation, Failure, Gesture, Handle, Step, Test, TestStep, ValueClass, WindowKind,
};

use super::checking::{CandidateTest, row_texts};
use super::purpose::TestPurpose;
use crate::expectations::FirstSights;
use crate::{ExpectationBuilder, PlannedStep, SuiteGoals, TypedWords, step_locator};

pub struct TestDraft<'d, 'a> {
    pub(crate) session: &'d mut Session<'a>,
    app: &'d AppModel<'d>,
    pub episode: Episode,
    pub words: TypedWords,
    /// The start, and what each step led to.
    screens_seen: Vec<Arc<ObservedScreen>>,
    steps: Vec<Step>,
    /// Each goal that it was the first to meet, after so many steps.
    pub met: Vec<(usize, usize)>,
    pub failures: Vec<Failure>,
    /// The word for the form that is being filled.
    word: String,
    /// The last edit of each field since the screen was entered.
    edits: HashMap<ControlId, EventId>,
    /// Whether something was changed since the page was loaded, which a reload may lose.
    has_changes: bool,
    /// Whether no step has been taken, not even one that was cut again.
    pub is_fresh: bool,
    began: Instant,
}

impl<'d, 'a> TestDraft<'d, 'a> {
    /// Returns nothing if the app hangs or crashes as it opens.
    pub fn begin(
        session: &'d mut Session<'a>,
        app: &'d AppModel<'d>,
        keeps_data: bool,
    ) -> Result<Option<Self>> {
        let began = Instant::now();
        let failures = session.reset()?.failures;
        Ok(session.observed().map(|observed| Self {
            word: session.new_word(),
            session,
            app,
            episode: Episode::new(&observed, true),
            words: TypedWords { own: Vec::new(), keeps_data },
            screens_seen: vec![observed],
            steps: Vec::new(),
            met: Vec::new(),
            failures,
            edits: HashMap::new(),
            has_changes: false,
            is_fresh: true,
            began,
        }))
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Nothing once the app has stopped.
    pub fn observed(&self) -> Option<Arc<ObservedScreen>> {
        self.session.observed()
    }

    pub(crate) fn screen_after(&self, steps: usize) -> Arc<ObservedScreen> {
        Arc::clone(&self.screens_seen[steps])
    }

    pub(crate) fn step(&self, index: usize) -> &Step {
        &self.steps[index]
    }

    /// Whether a fresh server would show this control of the last screen too. A page or a row of the test's own is the
    /// same on any server.
    pub(crate) fn is_lasting(&self, control: Handle, sights: &FirstSights<'_>) -> bool {
        let now = &self.screens_seen[self.step_count()];
        let mut titles = now.titles().into_iter().chain([now.snapshot.title()]);
        let is_own = titles.any(|title| self.words.has_own(title))
            || now.own_word_at(control).is_some_and(|word| self.words.has_own(word));
        let last = self.episode.transitions().last().map(|(from, logged)| (from.screen, logged.event));
        let was_there =
            WidgetFact::of(now, control).is_some_and(|fact| sights.has(now.screen, last, fact.id()));
        !self.words.keeps_data || is_own || was_there
    }

    /// Waits for the app's late work, whose result then counts as the last step's. Returns whether there was any.
    pub(crate) fn wait(&mut self) -> Result<bool> {
        let (Some(mut seen), Some(after)) = (self.session.wait()?, self.observed()) else { return Ok(false) };
        self.failures.append(&mut seen.failures);
        self.screens_seen[self.steps.len()] = after;
        Ok(true)
    }

    /// Tells the goals of the first steps, which were taken without them.
    pub(crate) fn meet_afterwards(&mut self, steps: usize, goals: &mut dyn SuiteGoals) {
        let mut episode = Episode { steps: Vec::new(), ..self.episode.clone() };
        for (index, logged) in self.episode.steps[..steps].iter().enumerate() {
            episode.steps.push(logged.clone());
            self.met.extend(goals.note(&episode).into_iter().map(|goal| (index + 1, goal)));
        }
    }

    /// Forgets steps.
    pub(crate) fn cut(&mut self, steps: Range<usize>) {
        self.screens_seen.drain(steps.start + 1..=steps.end);
        self.episode.steps.drain(steps.clone());
        self.steps.drain(steps);
    }

    pub fn meet(&mut self, goals: Vec<usize>) {
        let steps = self.step_count();
        self.met.extend(goals.into_iter().map(|goal| (steps, goal)));
    }

    /// The screen that is shown and the step's action on it, if it can be taken there.
    pub(crate) fn action(&self, planned: &PlannedStep) -> Option<(Arc<ObservedScreen>, Action)> {
        let (observed, event) = (self.observed()?, &self.app.log.events[&planned.event]);
        planned.action(event, &observed, &self.words).map(|action| (observed, action))
    }

    /// Whether an edit, or sending its form, would change nothing.
    pub fn is_needless(&self, planned: &PlannedStep) -> bool {
        let event = &self.app.log.events[&planned.event];
        let Some((observed, Action { target: Some(target), .. })) = self.action(planned) else { return true };
        let widget = &observed.snapshot[target];
        match &planned.step.gesture {
            Gesture::Select { option } => widget.value == *option,
            Gesture::Type { .. } if event.class == ValueClass::Empty => widget.value.is_empty(),
            Gesture::Type { .. } => {
                self.edits.get(&event.control) == Some(&planned.event) && !widget.value.is_empty()
            }
            _ if event.sends => self.episode.steps.last().is_some_and(|last| last.event == planned.event),
            _ => planned.ticks.is_some() && widget.checked == planned.ticks,
        }
    }

    /// Whether the field of an edit is not as it was when its screen opened. A dialog over the screen does not close it.
    pub fn has_changed(&self, planned: &PlannedStep) -> bool {
        let (now, control) =
            (&self.screens_seen[self.step_count()], self.app.log.events[&planned.event].control);
        let content = |observed: &Arc<ObservedScreen>| {
            let (_, field) =
                observed.snapshot.iter().find(|(each, _)| observed.identity(*each).control == control)?;
            Some((field.checked, field.value.clone()))
        };
        let backwards = self.screens_seen.iter().rev();
        let stay = backwards.take_while(|seen| seen.screen == now.screen || seen.snapshot.modal().is_some());
        stay.filter(|seen| seen.screen == now.screen).filter_map(content).last() != content(now)
    }

    /// Returns whether the step was taken.
    pub fn take(&mut self, planned: &PlannedStep, goals: &mut dyn SuiteGoals) -> Result<bool> {
        let event = &self.app.log.events[&planned.event];
        let Some((observed, mut action)) = self.action(planned) else { return Ok(false) };
        if let (Gesture::Type { .. }, Some(target)) = (&action.gesture, action.target) {
            action.gesture = self.typing(&observed, target, &planned.step.gesture, event.class);
        }
        if let Gesture::Select { option: text } | Gesture::Open { address: text } = &action.gesture
            && self.words.has_foreign(text)
        {
            return Ok(false);
        }
        if !self.perform(&observed, &action, event.class)? {
            return Ok(false);
        }
        if event.is_edit() {
            self.edits.insert(event.control, planned.event);
        }
        let logged = &self.episode.steps[self.step_count() - 1];
        let has_arrived = logged.to.screen != observed.screen;
        if has_arrived || logged.has(Effect::AddsRows) {
            self.edits.clear();
        }
        if has_arrived || event.sends {
            self.renew_word();
        }
        self.meet(goals.note(&self.episode));
        Ok(true)
    }

    /// The next form gets a word of its own.
    pub fn renew_word(&mut self) {
        if self.words.own.contains(&self.word) {
            self.word = self.session.new_word();
        }
    }

    /// What was once typed, with this test's words, or else a new value of the class.
    pub fn typing(
        &mut self,
        observed: &ObservedScreen,
        field: Handle,
        former: &Gesture,
        class: ValueClass,
    ) -> Gesture {
        let (text, fresh) = match former {
            Gesture::Type { text, fresh } if !text.is_empty() || class != ValueClass::Valid => (text, fresh),
            _ => return self.session.typing(observed, field, class),
        };
        let new = if fresh.is_some() { &self.word } else { self.words.own.last().unwrap_or(&self.word) };
        let old = words(text).filter(|word| is_made_up(word)).chain(fresh.as_deref());
        let retyped = old.fold(text.clone(), |text, old| text.replace(old, new));
        let fresh = retyped.contains(new).then(|| new.clone());
        Gesture::Type { text: retyped, fresh }
    }

    /// Returns whether the step was taken, and the app still answers.
    pub fn perform(&mut self, observed: &ObservedScreen, action: &Action, class: ValueClass) -> Result<bool> {
        let step = action.map(|&handle| step_locator(observed, handle, &self.words));
        let mut seen = self.session.act(action, class)?;
        let (Some(after), false) = (self.observed(), seen.refused) else { return Ok(false) };
        if let Gesture::Type { fresh: Some(word), .. } = &action.gesture
            && !self.words.own.contains(word)
        {
            self.words.own.push(word.clone());
        }
        self.failures.append(&mut seen.failures);
        self.episode.push(observed, action, class, &after, seen.wrote);
        let logged = &self.episode.steps[self.step_count()];
        let changes =
            logged.has(Effect::Writes) || logged.has(Effect::AddsRows) || logged.has(Effect::RemovesRows);
        self.has_changes = !seen.loaded && (self.has_changes || changes);
        self.is_fresh = false;
        self.steps.push(step);
        self.screens_seen.push(after);
        Ok(true)
    }

    pub(crate) fn useful_steps(&self) -> Option<usize> {
        self.met.last().map(|&(steps, _)| steps)
    }

    /// Forgets the steps since the last goal that only came back to where they began. The model often promises
    /// another state where the app stays as it is.
    pub fn cut_detours(&mut self) {
        let mut start = self.useful_steps().unwrap_or(0);
        while start < self.step_count() {
            let spare = (start..self.step_count()).take_while(|&step| self.leaves_no_mark(step));
            let returns =
                spare.filter(|&step| self.screens_seen[start].reads_as(&self.screens_seen[step + 1]));
            if let Some(last) = returns.last() {
                self.cut(start..last + 1);
            } else {
                start += 1;
            }
        }
    }

    /// A write that shows nothing is taken to do nothing only the second time in a row.
    fn leaves_no_mark(&self, step: usize) -> bool {
        let logged = &self.episode.steps[step];
        let may_store = logged.has(Effect::Writes) && self.steps[..step].last() != Some(&self.steps[step]);
        let is_idle = self.screens_seen[step].reads_as(&self.screens_seen[step + 1]) && !may_store;
        is_idle || self.app.log.only_looks(logged)
    }

    /// Ends with a reload, if that shows whether the last changes were stored. Returns how many steps to keep.
    pub(crate) fn close(&mut self) -> Result<Option<usize>> {
        let is_plain = |observed: &ObservedScreen| {
            observed.snapshot.modal().is_none() && observed.snapshot.window == WindowKind::Main
        };
        let is_due = self.has_changes && self.screens_seen[0].snapshot.has_browser();
        if let Some(observed) = self.observed().filter(|observed| is_due && is_plain(observed))
            && self.useful_steps() == Some(self.step_count())
            && self.perform(&observed, &Action::global(Gesture::Reload), ValueClass::Valid)?
        {
            let steps = self.step_count();
            return Ok(Some(if is_plain(&self.screens_seen[steps]) { steps } else { steps - 1 }));
        }
        Ok(self.useful_steps())
    }

    /// `musts` are expected too, each after so many steps. They are given the test's stored words.
    pub fn test(
        &self,
        steps: usize,
        expectations: &mut ExpectationBuilder<'_>,
        musts: &mut [(usize, Expectation)],
    ) -> Test {
        let test = self.written_test(steps, |steps| {
            let musts = musts.iter().filter(|(own, _)| *own == steps).map(|(_, must)| must.clone());
            self.expected_after(steps, expectations).into_iter().chain(musts).unique().collect()
        });
        for (number, word) in self.words_until(steps).iter().enumerate() {
            musts.iter_mut().for_each(|(_, must)| must.replace(word, &stored_word(number)));
        }
        test
    }

    pub(crate) fn expected_after(
        &self,
        steps: usize,
        expectations: &mut ExpectationBuilder<'_>,
    ) -> Vec<Expectation> {
        expectations.after(&self.screens_seen[..=steps], &self.episode, &self.words)
    }

    fn words_until(&self, steps: usize) -> Vec<String> {
        Test { steps: self.steps[..steps].iter().cloned().map(TestStep::from).collect(), ..Test::default() }
            .words()
    }

    /// The first steps as a test, with its stored words. `expected` says what is expected after so many steps.
    pub(crate) fn written_test(
        &self,
        steps: usize,
        mut expected: impl FnMut(usize) -> Vec<Expectation>,
    ) -> Test {
        let expect = expected(0);
        let taken = self.episode.transitions().zip(&self.steps).take(steps).enumerate();
        let taken = taken.map(|(index, ((from, logged), step))| TestStep {
            expect: expected(index + 1),
            model: StateTransition::of(from, logged).label(self.app),
            ..step.clone().into()
        });
        let mut test = Test {
            writes: self.episode.steps[..steps].iter().any(|logged| logged.has(Effect::Writes)),
            expect,
            model: self.episode.start.state.0.to_string(),
            steps: taken.collect(),
            ..Test::default()
        };
        for (number, word) in test.words().iter().enumerate() {
            test.replace(word, &stored_word(number));
        }
        test
    }

    /// The draft's test, ready to be run again.
    pub fn into_candidate(self, test: Test) -> CandidateTest {
        let screens = self.screens_seen.iter().map(|observed| observed.screen).collect();
        let row_texts = self.screens_seen.iter().map(|observed| row_texts(observed)).collect();
        let purpose = TestPurpose { met: self.met, screens, is_one_job: false };
        CandidateTest { row_texts, run_time: self.began.elapsed(), ..CandidateTest::new(test, purpose) }
    }
}

/// A suite's own made-up words are always the same, so that two suites differ only where the app does.
fn stored_word(number: usize) -> String {
    let letter = |place: usize| char::from(b'a' + (number / place % 26) as u8);
    format!("z{}{}{}x", 1 + number % 9, letter(1), letter(26))
}
