//! Takes steps that others have chosen, one at a time: for making and running tests.
//!
//! It signs in after a reset and later only when told to, so that a test sees where signing out leads.

use std::sync::Arc;

use statewalk_model::{Model, Scene};
use statewalk_ui::{
    Action, Coverage, Driver, Failure, FailureKind, Gesture, Handle, Locator, Outline, Path, Purpose, Reset,
    Selector, Sought, Step, Transcribed, ValueClass,
};

use crate::guard::Guard;
use crate::replay::{Manner, Verdict};
use crate::session::{Seen, Session};
use crate::trail::Proposal;
use crate::{App, Result, Settings};

pub struct Player<'a> {
    session: Session<'a>,
    /// The steps since the start, each with the scene on which it was taken.
    taken: Vec<(Arc<Scene>, Action)>,
    /// Each failure once, those that the settings ignore too.
    met: Vec<Met>,
}

/// A failure, and the steps after which it was first met.
#[derive(Clone, Debug)]
pub struct Met {
    pub failure: Failure,
    pub steps: Path,
}

/// What a reset, a step or a wait brought.
#[derive(Debug, Default)]
pub struct Happened {
    /// Without those that the settings ignore.
    pub failures: Vec<Failure>,
    pub loaded: bool,
    pub wrote: bool,
    /// Whether a request of the app's was blocked, got no answer, or was told to come back later.
    pub lacks_answer: bool,
    /// Whether one was answered with 401.
    pub lacks_session: bool,
}

impl<'a> Player<'a> {
    pub fn new(app: App, settings: &'a Settings) -> Self {
        Self::of(Session::new(app, settings, None))
    }

    fn of(mut session: Session<'a>) -> Self {
        (session.purpose, session.hurries) = (Purpose::Confirm, true);
        Self { session, taken: Vec::new(), met: Vec::new() }
    }

    /// From now on its scenes have this model's ids, and it knows what the model takes for noise.
    pub fn read_with(&mut self, model: Model) {
        self.session.ledger().model = model;
        self.session.purpose = Purpose::Probe;
    }

    pub fn settings(&self) -> &'a Settings {
        self.session.settings
    }

    pub fn app(&mut self) -> &mut App {
        &mut self.session.app
    }

    /// Makes another player, on the thread that will use it. That one never restores the server.
    pub fn sibling(&self, number: u16) -> impl FnOnce(Box<dyn Driver>) -> Self + Send + use<'a> {
        let session = self.session.sibling(number);
        move |driver| Self::of(session(driver))
    }

    /// Whether it moves the app's clock on, where it would only wait for a timer.
    pub fn hurry(&mut self, hurries: bool) {
        self.session.hurries = hurries;
    }

    pub fn restores_server(&self) -> bool {
        self.session.kind_of_reset() == Reset::Server
    }

    pub fn restore_server(&mut self) -> Result<()> {
        self.session.restore_server()
    }

    /// Resets the client, and signs in.
    pub fn start(&mut self) -> Result<Happened> {
        self.taken.clear();
        let seen = self.session.restart(Reset::Client)?;
        Ok(self.happened(seen))
    }

    /// Starts, and returns the steps by which it signed in. The password in them is [`crate::HIDDEN`].
    pub fn transcribe_start(&mut self) -> Result<Vec<Transcribed>> {
        self.session.entrance.transcript = Some(Vec::new());
        self.start()?;
        Ok(self.session.entrance.transcript.take().unwrap_or_default())
    }

    /// Returns whether the app asked.
    pub fn sign_in_if_asked(&mut self) -> Result<bool> {
        let mut seen = Seen::default();
        self.session.sign_in_if_asked(&mut seen, false).map(|()| seen.signed_in)
    }

    /// What is shown. There is nothing after a hang or a crash.
    pub fn scene(&self) -> Option<Arc<Scene>> {
        self.session.scene.clone()
    }

    /// Whether the rules for what must not be pressed let it.
    pub fn may(&self, action: &Action) -> bool {
        self.session
            .scene
            .as_ref()
            .is_some_and(|scene| Guard::new(&scene.snapshot, self.session.settings).allows(action))
    }

    /// Returns nothing if the step could not be taken.
    pub fn take(&mut self, action: &Action, class: ValueClass) -> Result<Option<Happened>> {
        if !self.may(action) {
            return Ok(None);
        }
        let before = self.scene();
        let mut seen = self.session.perform(action, action, class, self.session.purpose)?;
        if seen.refused {
            return Ok(None);
        }
        self.taken.extend(before.map(|before| (before, action.clone())));
        self.session.check_invariants(&mut seen);
        Ok(Some(self.happened(seen)))
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Happened>> {
        if self.session.scene.is_none() {
            return Ok(None);
        }
        let Some(mut seen) = self.session.wait_only()? else { return Ok(None) };
        self.session.check_invariants(&mut seen);
        Ok(Some(self.happened(seen)))
    }

    /// Tries to close the modal dialog that is shown, if there is one. No step can follow this.
    pub fn look_for_dead_end(&mut self) -> Result<Happened> {
        let failures = Vec::from_iter(self.session.examine_dialog()?);
        Ok(self.happened(Seen { failures, ..Seen::default() }))
    }

    fn happened(&mut self, mut seen: Seen) -> Happened {
        for failure in &seen.failures {
            if !self.met.iter().any(|met| met.failure.is_same(failure)) {
                let steps = self.taken.iter().map(|(before, action)| action.located(&before.snapshot));
                self.met.push(Met { failure: failure.clone(), steps: steps.collect() });
            }
        }
        seen.failures.retain(|failure| !self.session.settings.ignores(failure));
        Happened {
            failures: seen.failures,
            loaded: seen.loaded,
            wrote: seen.wrote,
            lacks_answer: seen.lacks_answer,
            lacks_session: seen.lacks_session,
        }
    }

    /// Each failure so far, those that the settings ignore too.
    pub fn met(&self) -> &[Met] {
        &self.met
    }

    /// The failures so far that are neither known nor ignored. It replays each, to leave out what exploring would too:
    /// those that need the moved clock, and those that a busy machine has only seemed to have.
    pub fn new_failures(&mut self, is_known: impl Fn(&Failure) -> bool) -> Result<Vec<Met>> {
        let mut new = Vec::new();
        for met in self.met.clone() {
            let Met { failure, steps } = &met;
            if is_known(failure) || self.session.settings.ignores(failure) || self.session.doubts(failure) {
                continue;
            }
            let stands = if matches!(failure.kind, FailureKind::Hang | FailureKind::DeadEnd) {
                let path: Vec<Proposal> = steps.iter().cloned().map(Proposal::from).collect();
                self.session.follow(&path, failure, Manner::Strict)? != Verdict::Fixed
            } else {
                !self.needs_moved_clock(steps, failure)?
            };
            if stands {
                new.push(met);
            }
        }
        Ok(new)
    }

    /// Whether the failure shows each time that the app's clock is moved on, and not at the app's own pace.
    pub fn needs_moved_clock(&mut self, steps: &[Step], failure: &Failure) -> Result<bool> {
        self.session.needs_moved_clock(steps, failure)
    }

    /// How often the server has been out, and come back.
    pub fn outages(&self) -> usize {
        self.session.outages
    }

    /// Makes up a word that the server has not seen. [`Player::typing`] then uses it.
    pub fn new_word(&mut self) -> String {
        self.session.values.renew().to_owned()
    }

    pub fn typing(&mut self, scene: &Scene, handle: Handle, class: ValueClass) -> Gesture {
        self.session.values.typing(&scene.snapshot, handle, class)
    }

    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.session.screenshot()
    }

    /// A screenshot, and where the step's control is in it.
    pub fn picture(&mut self, step: &Step) -> Option<(Vec<u8>, Option<Outline>)> {
        let target = step.resolve(&self.session.scene.as_ref()?.snapshot).and_then(|action| action.target);
        let outline = target.and_then(|target| self.session.app.driver.outline(target).ok().flatten());
        Some((self.screenshot()?, outline))
    }

    pub fn coverage(&mut self) -> Option<Coverage> {
        self.session.app.driver.coverage()
    }

    /// How Playwright would find the widget.
    pub fn selector(&mut self, handle: Handle, locator: &Locator) -> Result<Option<Selector>> {
        Ok(self.session.app.driver.selector(handle, &Sought::of(locator))?)
    }

    /// How many elements Playwright would find now.
    pub fn count(&mut self, selector: &Selector, locator: &Locator) -> Result<Option<usize>> {
        Ok(self.session.app.driver.count(selector, &Sought::of(locator))?)
    }

    /// Before it is taken.
    pub fn transcribe(&mut self, action: &Action, step: Step) -> Result<Transcribed> {
        self.session.transcribe(action, step)
    }
}

impl Session<'_> {
    pub fn transcribe(&mut self, action: &Action, step: Step) -> Result<Transcribed> {
        let mut selector =
            |handle: Option<Handle>, locator: &Option<Locator>| match handle.zip(locator.as_ref()) {
                Some((handle, locator)) => self.app.driver.selector(handle, &Sought::of(locator)),
                None => Ok(None),
            };
        let (target, onto) = (selector(action.target, &step.target)?, selector(action.onto, &step.onto)?);
        Ok(Transcribed { step, target, onto, loads: false, covers_target: false })
    }
}
