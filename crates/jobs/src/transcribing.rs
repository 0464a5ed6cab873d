//! Takes a test on the app, and asks the page at each step how Playwright would find what it names.

use std::collections::HashMap;

use statewalk_explore::Player;
use statewalk_model::Scene;
use statewalk_testgen::playwright::{Check, Script, Stop};
use statewalk_ui::{
    Expectation, Finding, Handle, Locator, Pattern, Role, Selector, Test, TestStep, Transcribed, Way, Widget,
    WindowKind, heading,
};

use crate::Result;
use crate::performance::Performance;

pub fn transcribe_finding(player: &mut Player<'_>, finding: &Finding) -> Result<Script> {
    let failure = &finding.failure;
    let name = failure.title();
    let steps = finding.steps.iter().cloned().map(TestStep::from).collect();
    let script = transcribe(player, &Test { name, writes: true, steps, ..Test::default() })?;
    Ok(Script { failure: Some(failure.clone()), ..script })
}

/// A test that is cut short gets a second attempt at the app's own pace, as when it is run.
pub fn transcribe(player: &mut Player<'_>, test: &Test) -> Result<Script> {
    let first = attempt(player, test)?;
    if first.cut.is_none() {
        return Ok(first);
    }
    player.hurry(false);
    let second = attempt(player, test);
    player.hurry(true);
    second
}

/// It ends before a step that cannot be taken or located, or after which an expectation fails.
fn attempt(player: &mut Player<'_>, test: &Test) -> Result<Script> {
    let renews = test.writes && !player.restores_server();
    let mut scribe = Scribe { performance: Performance::begin_afresh(player, test)?, seen: HashMap::new() };
    let words = if renews { scribe.performance.test.words() } else { Vec::new() };
    let mut script = Script { name: test.name.clone(), words, ..Script::default() };
    for steps in 0..=test.steps.len() {
        match scribe.stop(steps)? {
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

/// Or why the script cannot go on.
type OrReason<T> = std::result::Result<T, String>;

struct Scribe<'p, 'a> {
    performance: Performance<'p, 'a>,
    /// For what is later expected to be gone, how it was found while it was there.
    seen: HashMap<Locator, Selector>,
}

impl Scribe<'_, '_> {
    fn stop(&mut self, steps: usize) -> Result<OrReason<Stop>> {
        let step = match steps.checked_sub(1).map(|index| self.step(index)).transpose()?.transpose() {
            Ok(step) => step,
            Err(reason) => return Ok(Err(reason)),
        };
        if let Some(broken) = self.performance.broken(steps)?.first() {
            return Ok(Err(format!("it is not so that {broken}")));
        }
        let mut stop = Stop { step, ..Stop::default() };
        let Some(scene) = self.performance.player.scene() else { return Ok(Ok(stop)) };
        stop.window = scene.snapshot.window;
        stop.leaves_page = stop.window == WindowKind::Native && scene.snapshot.title() == "beforeunload";
        for expectation in self.performance.test.expected(steps).to_vec() {
            let found = self.find(&expectation, &scene)?;
            let is_title =
                matches!(&expectation, Expectation::Screen(name) if name.matches(scene.snapshot.title()));
            if found.is_some() || is_title || !matches!(expectation, Expectation::Screen(_)) {
                stop.checks.push(Check { expectation, found });
            }
        }
        self.look_ahead(steps, &scene)?;
        Ok(Ok(stop))
    }

    fn step(&mut self, index: usize) -> Result<OrReason<Transcribed>> {
        let refused = || Ok(Err("the app does not take it".to_owned()));
        let step = self.performance.test.steps[index].step.clone();
        let Some(action) = self.performance.resolve(&step)? else { return refused() };
        let is_native =
            self.performance.player.scene().is_some_and(|scene| scene.snapshot.window == WindowKind::Native);
        let taken = self.performance.player.transcribe(&action, step)?;
        let is_lost = (action.target.is_some() && taken.target.is_none())
            || (action.onto.is_some() && taken.onto.is_none());
        if is_lost && !is_native {
            return Ok(Err("Playwright has no way to find its control".to_owned()));
        }
        let Some(happened) = self.performance.take(&action)? else { return refused() };
        let covers_target = !happened.loaded && self.is_overlaid(&taken)?;
        Ok(Ok(Transcribed { loads: happened.loaded, covers_target, ..taken }))
    }

    /// Whether the middle of the step's target was free, and no longer is.
    fn is_overlaid(&mut self, taken: &Transcribed) -> Result<bool> {
        let scene = self.performance.player.scene().filter(|scene| scene.snapshot.modal().is_none());
        let was_free = taken.target.as_ref().is_some_and(|selector| selector.element.position.is_none());
        let Some((scene, locator)) = scene.zip(taken.step.target.as_ref()).filter(|_| was_free) else {
            return Ok(false);
        };
        let is_same = |widget: &Widget| {
            widget.role == locator.role
                && locator.name.as_ref().is_some_and(|name| name.matches(&widget.name))
        };
        Ok(match locator.find(&scene.snapshot) {
            Some(handle) => self
                .performance
                .player
                .selector(handle, locator)?
                .is_some_and(|now| now.element.position.is_some()),
            None => scene.snapshot.widgets().iter().any(|widget| widget.covered && is_same(widget)),
        })
    }

    fn look_ahead(&mut self, steps: usize, scene: &Scene) -> Result<()> {
        let later = self.performance.test.steps[steps..].iter().flat_map(|step| &step.expect);
        for expectation in later {
            if let Expectation::Gone(locator) = expectation
                && !self.seen.contains_key(locator)
                && let Some(&handle) = locator.candidates(&scene.snapshot).first()
                && let Some(selector) = self.performance.player.selector(handle, locator)?
            {
                self.seen.insert(locator.clone(), selector);
            }
        }
        Ok(())
    }

    fn find(&mut self, expectation: &Expectation, scene: &Scene) -> Result<Option<(Selector, Locator)>> {
        let snapshot = &scene.snapshot;
        let named = |handle: Handle, name: &Pattern| {
            (handle, Locator::new(snapshot[handle].role, Some(name.clone())))
        };
        let widget = match expectation {
            Expectation::Screen(name) => heading(snapshot, name)
                .filter(|&handle| handle != Handle::ROOT)
                .map(|handle| named(handle, name)),
            Expectation::Dialog(name) => snapshot.modal().map(|handle| named(handle, name)),
            Expectation::Shows(of) | Expectation::Count { of, .. } => {
                of.sighted(snapshot).first().map(|&handle| (handle, of.clone()))
            }
            Expectation::State { of, .. } | Expectation::Value { of, .. } => {
                of.one(snapshot).map(|handle| (handle, of.clone()))
            }
            Expectation::Gone(locator) => return self.absent(locator.clone()),
            Expectation::Nowhere(word) => {
                return self.absent(Locator::new(Role::Text, Some(Pattern::Exact(word.clone()))));
            }
            Expectation::Order(_) => None,
        };
        let Some((handle, locator)) = widget else { return Ok(None) };
        let is_telling = |selector: &Selector| match expectation {
            Expectation::Count { is, .. } => selector.count == *is,
            // A tag and its classes do not show that the words are there.
            Expectation::Shows(_) | Expectation::Screen(_) => {
                !matches!(selector.way, Way::Css(_)) && selector.element.has_box
            }
            Expectation::Dialog(_) => selector.element.has_box,
            _ => true,
        };
        Ok(self
            .performance
            .player
            .selector(handle, &locator)?
            .filter(is_telling)
            .map(|selector| (selector, locator)))
    }

    /// Playwright still finds what is only covered or transparent, and then nothing is said of it.
    fn absent(&mut self, locator: Locator) -> Result<Option<(Selector, Locator)>> {
        let known = self.seen.get(&locator).filter(|selector| !matches!(selector.way, Way::Css(_))).cloned();
        let selector = known.unwrap_or_else(|| Selector::by(Way::PartOfText));
        let selector = Selector { visible: !matches!(selector.way, Way::Role(_)), ..selector };
        Ok((self.performance.player.count(&selector, &locator)? == Some(0)).then_some((selector, locator)))
    }
}
