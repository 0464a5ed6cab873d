//! Takes steps that others have chosen, one at a time: for making and running tests.
//!
//! It signs in after a reset and later only when told to, so that a test sees where signing out leads.

use std::sync::Arc;

use statewalk_model::{Model, Scene};
use statewalk_ui::{
    Action, Coverage, Driver, Failure, Gesture, Handle, Locator, Outline, Purpose, Reset, Selector, Sought,
    Step, Transcribed, ValueClass,
};

use crate::guard::Guard;
use crate::session::{Seen, Session};
use crate::{App, Result, Settings};

pub struct Player<'a>(Session<'a>);

/// What a reset, a step or a wait brought.
#[derive(Debug, Default)]
pub struct Happened {
    /// Without those that the settings ignore.
    pub failures: Vec<Failure>,
    pub loaded: bool,
    pub wrote: bool,
}

impl<'a> Player<'a> {
    pub fn new(app: App, settings: &'a Settings) -> Self {
        let mut session = Session::new(app, settings, None);
        (session.purpose, session.hurries) = (Purpose::Confirm, true);
        Self(session)
    }

    /// From now on its scenes have this model's ids, and it knows what the model takes for noise.
    pub fn read_with(&mut self, model: Model) {
        self.0.ledger().model = model;
        self.0.purpose = Purpose::Probe;
    }

    pub fn settings(&self) -> &'a Settings {
        self.0.settings
    }

    pub fn app(&mut self) -> &mut App {
        &mut self.0.app
    }

    /// Makes another player, on the thread that will use it. That one never restores the server.
    pub fn sibling(&self, number: u16) -> impl FnOnce(Box<dyn Driver>) -> Self + Send + use<'a> {
        let session = self.0.sibling(number);
        move |driver| {
            let mut session = session(driver);
            (session.purpose, session.hurries) = (Purpose::Confirm, true);
            Self(session)
        }
    }

    /// Whether it moves the app's clock on, where it would only wait for a timer.
    pub fn hurry(&mut self, hurries: bool) {
        self.0.hurries = hurries;
    }

    pub fn restores_server(&self) -> bool {
        self.0.kind_of_reset() == Reset::Server
    }

    pub fn restore_server(&mut self) -> Result<()> {
        self.0.restore_server()
    }

    /// Resets the client, and signs in.
    pub fn start(&mut self) -> Result<Happened> {
        let seen = self.0.restart(Reset::Client)?;
        Ok(self.happened(seen))
    }

    /// Starts, and returns the steps by which it signed in. The password in them is [`crate::HIDDEN`].
    pub fn transcribe_start(&mut self) -> Result<Vec<Transcribed>> {
        self.0.entrance.transcript = Some(Vec::new());
        self.start()?;
        Ok(self.0.entrance.transcript.take().unwrap_or_default())
    }

    /// Returns whether the app asked.
    pub fn sign_in_if_asked(&mut self) -> Result<bool> {
        let mut seen = Seen::default();
        self.0.sign_in_if_asked(&mut seen, false).map(|()| seen.signed_in)
    }

    /// What is shown. There is nothing after a hang or a crash.
    pub fn scene(&self) -> Option<Arc<Scene>> {
        self.0.scene.clone()
    }

    /// Whether the rules for what must not be pressed let it.
    pub fn may(&self, action: &Action) -> bool {
        self.0.scene.as_ref().is_some_and(|scene| Guard::new(&scene.snapshot, self.0.settings).allows(action))
    }

    /// Returns nothing if the step could not be taken.
    pub fn take(&mut self, action: &Action, class: ValueClass) -> Result<Option<Happened>> {
        if !self.may(action) {
            return Ok(None);
        }
        let seen = self.0.perform(action, action, class, self.0.purpose)?;
        Ok((!seen.refused).then(|| self.happened(seen)))
    }

    /// Waits for work that earlier steps left running. Returns nothing if there was none.
    pub fn wait(&mut self) -> Result<Option<Happened>> {
        if self.0.scene.is_none() {
            return Ok(None);
        }
        let seen = self.0.wait_only()?;
        Ok(seen.map(|seen| self.happened(seen)))
    }

    fn happened(&self, mut seen: Seen) -> Happened {
        seen.failures.retain(|failure| !self.0.settings.ignore.iter().any(|rule| rule.covers(failure)));
        Happened { failures: seen.failures, loaded: seen.loaded, wrote: seen.wrote }
    }

    /// Makes up a word that the server has not seen. [`Player::typing`] then uses it.
    pub fn new_word(&mut self) -> String {
        self.0.values.renew().to_owned()
    }

    pub fn typing(&mut self, scene: &Scene, handle: Handle, class: ValueClass) -> Gesture {
        self.0.values.typing(&scene.snapshot, handle, class)
    }

    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.0.screenshot()
    }

    /// A screenshot, and where the step's control is in it.
    pub fn picture(&mut self, step: &Step) -> Option<(Vec<u8>, Option<Outline>)> {
        let target = step.resolve(&self.0.scene.as_ref()?.snapshot).and_then(|action| action.target);
        let outline = target.and_then(|target| self.0.app.driver.outline(target).ok().flatten());
        Some((self.screenshot()?, outline))
    }

    pub fn coverage(&mut self) -> Option<Coverage> {
        self.0.app.driver.coverage()
    }

    /// How Playwright would find the widget.
    pub fn selector(&mut self, handle: Handle, locator: &Locator) -> Result<Option<Selector>> {
        Ok(self.0.app.driver.selector(handle, &Sought::of(locator))?)
    }

    /// How many elements Playwright would find now.
    pub fn count(&mut self, selector: &Selector, locator: &Locator) -> Result<Option<usize>> {
        Ok(self.0.app.driver.count(selector, &Sought::of(locator))?)
    }

    /// Before it is taken.
    pub fn transcribe(&mut self, action: &Action, step: Step) -> Result<Transcribed> {
        self.0.transcribe(action, step)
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
