//! Takes a test on the app, and asks the page at each step how Playwright would find what it names.

use std::collections::HashMap;
use std::ops::ControlFlow;

use statewalk_engine::{FoundStep, Result, Session};
use statewalk_ui::{
    Expectation, Finding, Gesture, Handle, Locator, Pattern, Role, Selector, SelectorKind, Snapshot, Test,
    TestStep, TranscribedStep, Widget, WindowKind, heading,
};

use crate::playwright::{LocatedExpectation, LocatedWidget, PlaywrightStep, PlaywrightTest};
use crate::running::TestRun;

const REFUSED: &str = "the app does not take it";

pub fn transcribe_finding(session: &mut Session<'_>, finding: &Finding) -> Result<PlaywrightTest> {
    let steps = finding.steps.iter().cloned().map(TestStep::from).collect();
    let test = Test { name: finding.failure.title(), writes: true, steps, ..Test::default() };
    Ok(PlaywrightTest { failure: Some(finding.failure.clone()), ..transcribe(session, &test)? })
}

/// A test that is cut short gets a second attempt at the app's own pace, as when it is run.
pub fn transcribe(session: &mut Session<'_>, test: &Test) -> Result<PlaywrightTest> {
    let first = attempt(session, test)?;
    if first.cut.is_none() {
        return Ok(first);
    }
    session.in_mode(session.mode().in_real_time(), |session| attempt(session, test))
}

/// It ends before a step that cannot be taken or located, or after which an expectation fails.
fn attempt(session: &mut Session<'_>, test: &Test) -> Result<PlaywrightTest> {
    let mut transcriber = Transcriber { run: TestRun::begin(session, test)?, seen: HashMap::new() };
    let (name, area, words) = (test.name.clone(), test.area.clone(), transcriber.run.test.words());
    let mut script = PlaywrightTest { name, area, words, ..PlaywrightTest::default() };
    for steps in 0..=test.steps.len() {
        match transcriber.stop(steps)? {
            Ok(stop) => script.stops.push(stop),
            Err(reason) => {
                let place = match steps.checked_sub(1) {
                    Some(index) => format!("at step {steps} ({})", test.steps[index].step),
                    None => "as the app opens".to_owned(),
                };
                script.cut = Some(format!("The export of this test ends {place}: {reason}"));
                break;
            }
        }
    }
    Ok(script)
}

/// Whether Playwright might find what is expected on the screen before the step, too.
fn is_foreshadowed(expectation: &Expectation, before: &Snapshot) -> bool {
    let name = expectation.locator().and_then(|locator| locator.name.as_ref());
    let is_there = |name: &Pattern| {
        before.widgets().iter().any(|widget| name.matches(&widget.name) || widget.name.contains(name.text()))
    };
    expectation.holds(before) || name.is_some_and(is_there)
}

fn has_enabled(before: &Snapshot, now: &Snapshot) -> bool {
    let mut disabled = before.widgets().iter().filter(|widget| widget.disabled);
    disabled.any(|old| now.usable().any(|(_, new)| (new.role, &new.name) == (old.role, &old.name)))
}

/// Or why the script cannot go on.
type OrReason<T> = std::result::Result<T, String>;

struct Transcriber<'p, 'a> {
    run: TestRun<'p, 'a>,
    /// For what is later expected to be gone, how it was found while it was there.
    seen: HashMap<Locator, Selector>,
}

impl Transcriber<'_, '_> {
    fn stop(&mut self, steps: usize) -> Result<OrReason<PlaywrightStep>> {
        let before = self.run.session.observed();
        let step = match steps.checked_sub(1).map(|index| self.step(index)).transpose()?.transpose() {
            Ok(step) => step,
            Err(reason) => return Ok(Err(reason)),
        };
        if let Some(broken) = self.run.unmet_expectations(steps)?.first() {
            return Ok(Err(format!("it is not so that {broken}")));
        }
        let task =
            steps.checked_sub(1).map(|index| self.run.test.steps[index].task.clone()).unwrap_or_default();
        let mut stop = PlaywrightStep { step, task, ..PlaywrightStep::default() };
        let Some(observed) = self.run.session.observed() else { return Ok(Ok(stop)) };
        let snapshot = &observed.snapshot;
        (stop.window, stop.popups) = (snapshot.window, snapshot.popups);
        stop.leaves_page = stop.window == WindowKind::Native && snapshot.title() == "beforeunload";
        for expectation in self.run.test.expected(steps).to_vec() {
            let found = self.find(&expectation, snapshot)?;
            let needs_widget =
                matches!(&expectation, Expectation::Screen(name) if !name.matches(snapshot.title()));
            // The next step waits for its own control, which reads better than the classes of a dialog with no role.
            let is_by_css = |(selector, _): &LocatedWidget| {
                matches!(selector.way, SelectorKind::Css(_) | SelectorKind::CssWithText(_))
            };
            let is_needless = matches!(expectation, Expectation::Dialog(_))
                && found.as_ref().is_some_and(is_by_css)
                && steps < self.run.test.steps.len();
            if (found.is_some() || !needs_widget) && !is_needless {
                let is_sighting = matches!(expectation, Expectation::Shows(_) | Expectation::Screen(_));
                let is_new =
                    || before.as_ref().is_some_and(|before| !is_foreshadowed(&expectation, &before.snapshot));
                stop.is_awaited |= is_sighting
                    && (found.is_some() || !matches!(expectation, Expectation::Shows(_)))
                    && is_new();
                stop.checks.push(LocatedExpectation { expectation, found });
            }
        }
        self.look_ahead(steps, snapshot)?;
        Ok(Ok(stop))
    }

    fn step(&mut self, index: usize) -> Result<OrReason<TranscribedStep>> {
        let mut transcribed = Err(REFUSED);
        let taken = self.run.step_with(index, &mut |session, FoundStep { step, action, before, .. }| {
            let step = session.transcribe(action, step.clone())?;
            let is_lost = (action.target.is_some() && step.target.is_none())
                || (action.onto.is_some() && step.onto.is_none());
            let can_take = !is_lost || before.snapshot.window == WindowKind::Native;
            transcribed = if can_take { Ok(step) } else { Err("Playwright has no way to find its control") };
            Ok(if can_take { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        let (step, loads) = match transcribed {
            Ok(step) if taken.is_some() => (step, self.run.log.step_loaded),
            other => return Ok(Err(other.err().unwrap_or(REFUSED).to_owned())),
        };
        let covers_target = !loads && self.is_overlaid(&step)?;
        let (writes, ticks) = (self.run.log.step_wrote, self.run.test.steps[index].ticks);
        let screens = taken.zip(self.run.session.observed());
        let enables = screens.is_some_and(|((_, before), now)| has_enabled(&before.snapshot, &now.snapshot));
        Ok(Ok(TranscribedStep { loads, writes, ticks, covers_target, enables, ..step }))
    }

    /// Whether the middle of the step's target was free, and no longer is.
    fn is_overlaid(&mut self, taken: &TranscribedStep) -> Result<bool> {
        let observed = self.run.session.observed().filter(|observed| observed.snapshot.modal().is_none());
        let was_free = taken.target.as_ref().is_some_and(|selector| selector.element.position.is_none());
        let (Some(observed), Some(locator), true) = (observed, &taken.step.target, was_free) else {
            return Ok(false);
        };
        // A list of choices that the press has opened was not in its way.
        if observed.snapshot.usable().any(|(_, widget)| matches!(widget.role, Role::Option | Role::MenuItem))
            && taken.step.gesture != Gesture::Hover
        {
            return Ok(false);
        }
        let Some(handle) = locator.find(&observed.snapshot) else {
            let is_named =
                |widget: &Widget| locator.name.as_ref().is_some_and(|name| name.matches(&widget.name));
            let mut covered = observed.snapshot.widgets().iter().filter(|widget| widget.covered);
            return Ok(covered.any(|widget| widget.role == locator.role && is_named(widget)));
        };
        Ok(self.run.session.selector(handle, locator)?.is_some_and(|now| now.element.position.is_some()))
    }

    fn look_ahead(&mut self, steps: usize, snapshot: &Snapshot) -> Result<()> {
        for expectation in self.run.test.steps[steps..].iter().flat_map(|step| &step.expect) {
            if let Expectation::Gone(locator) = expectation
                && !self.seen.contains_key(locator)
                && let Some(&handle) = locator.candidates(snapshot).first()
                && let Some(selector) = self.run.session.selector_of_all(handle, locator)?
            {
                self.seen.insert(locator.clone(), selector);
            }
        }
        Ok(())
    }

    fn find(&mut self, expectation: &Expectation, snapshot: &Snapshot) -> Result<Option<LocatedWidget>> {
        let named = |handle: Handle, name: &Pattern| {
            (handle, Locator::new(snapshot[handle].role, Some(name.clone())))
        };
        let widget = match expectation {
            Expectation::Screen(name) => {
                heading(snapshot, name).filter(|&each| each != Handle::ROOT).map(|each| named(each, name))
            }
            Expectation::Dialog(name) => snapshot.modal().map(|handle| named(handle, name)),
            Expectation::Shows(of) | Expectation::Count { of, .. } => {
                of.sighted(snapshot).first().map(|&handle| (handle, of.clone()))
            }
            Expectation::State { of, .. }
            | Expectation::Value { of, .. }
            | Expectation::Number { of, .. } => of.one(snapshot).map(|handle| (handle, of.clone())),
            Expectation::Gone(locator) => return self.absent(locator.clone()),
            Expectation::Nowhere(word) => {
                return self.absent(Locator::new(Role::Text, Some(Pattern::Exact(word.clone()))));
            }
            Expectation::Order(names) => names.first().and_then(|first| {
                let mut named = snapshot.top().filter(|(_, widget)| widget.name == *first);
                let (handle, widget) = named.rfind(|&(it, _)| snapshot.enclosing(it, Role::Row).is_some())?;
                let name = Some(Pattern::Exact(first.clone()));
                Some((handle, Locator { row: name.clone(), ..Locator::new(widget.role, name) }))
            }),
        };
        let Some((handle, locator)) = widget else { return Ok(None) };
        let is_telling = |selector: &Selector| match expectation {
            Expectation::Count { is, .. } => selector.count == *is,
            // A tag and its classes do not show that the words are there.
            Expectation::Shows(_) | Expectation::Screen(_) => {
                !matches!(selector.way, SelectorKind::Css(_)) && selector.element.has_box
            }
            Expectation::Dialog(_) => selector.element.has_box,
            _ => true,
        };
        let selector = match expectation {
            Expectation::Count { .. } | Expectation::Shows(_) => {
                self.run.session.selector_of_all(handle, &locator)?
            }
            _ => self.run.session.selector(handle, &locator)?,
        };
        Ok(selector.filter(is_telling).map(|selector| (selector, locator)))
    }

    /// Playwright still finds what is only covered or transparent, and then nothing is said of it.
    fn absent(&mut self, locator: Locator) -> Result<Option<LocatedWidget>> {
        let known = self.seen.get(&locator).filter(|selector| !matches!(selector.way, SelectorKind::Css(_)));
        let selector = known.cloned().unwrap_or_else(|| Selector::by(SelectorKind::PartOfText));
        let selector = Selector {
            visible: !matches!(selector.way, SelectorKind::Role(_) | SelectorKind::RoleAndName(..)),
            ..selector
        };
        Ok((self.run.session.count_matches(&selector, &locator)? == Some(0)).then_some((selector, locator)))
    }
}
