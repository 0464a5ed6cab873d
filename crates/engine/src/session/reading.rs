//! What can be read from the app without taking a step.

use statewalk_ui::text::without_origin;
use statewalk_ui::{
    Action, CodeCoverage, Driver, DriverError, Handle, Locator, ScreenAudit, Selector, SelectorQuery, Step,
    TranscribedStep, Violation, WidgetOutline,
};

use super::Session;
use crate::{Observation, Result};

impl Session<'_> {
    pub(super) fn driver(&mut self) -> &mut dyn Driver {
        self.stepper.app.driver.as_mut()
    }

    /// A JPEG of the top window. There is none of a screen that shows a secret.
    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.stepper.screenshot()
    }

    /// Where a screenshot would show the widget. An error is left to show at the next step.
    pub fn outline(&mut self, widget: Handle) -> Option<WidgetOutline> {
        self.driver().outline(widget).ok().flatten()
    }

    /// How Playwright would find the widget.
    pub fn selector(&mut self, widget: Handle, locator: &Locator) -> Result<Option<Selector>> {
        Ok(self.driver().selector(widget, &SelectorQuery::of(locator))?)
    }

    /// How Playwright would find the widget and all that the locator also fits.
    pub fn selector_of_all(&mut self, widget: Handle, locator: &Locator) -> Result<Option<Selector>> {
        Ok(self.driver().selector(widget, &SelectorQuery { is_one: false, ..SelectorQuery::of(locator) })?)
    }

    /// How many elements Playwright would find now.
    pub fn count_matches(&mut self, selector: &Selector, locator: &Locator) -> Result<Option<usize>> {
        Ok(self.driver().count(selector, &SelectorQuery::of(locator))?)
    }

    /// The step as Playwright would take it. Call this before the step is taken.
    pub fn transcribe(&mut self, action: &Action, step: Step) -> Result<TranscribedStep> {
        self.stepper.transcribe(action, step)
    }

    /// Resets, and also returns the steps that signed in. The password in them is [`crate::HIDDEN`].
    pub fn reset_and_transcribe(&mut self) -> Result<(Observation, Vec<TranscribedStep>)> {
        self.sign_in.transcript = Some(Vec::new());
        let seen = self.reset();
        let transcript = self.sign_in.transcript.take().unwrap_or_default();
        Ok((seen?, transcript))
    }

    /// Writes into the trace which rules of accessibility the screen breaks, if the driver can tell. If the page stops
    /// responding meanwhile, that is the audit's doing, and only a reset may follow.
    ///
    /// Returns whether the driver could tell.
    pub fn audit(&mut self) -> Result<bool> {
        self.write_violations(|driver| driver.audit())
    }

    /// As [`Self::audit`], for the traps that pressing Tab meets. Those keys are no steps, so only a reset may follow.
    pub fn audit_focus(&mut self) -> Result<bool> {
        self.write_violations(|driver| Ok(Some(driver.focus_traps()?).filter(|traps| !traps.is_empty())))
    }

    fn write_violations(
        &mut self,
        find: impl FnOnce(&mut dyn Driver) -> Result<Option<Vec<Violation>>, DriverError>,
    ) -> Result<bool> {
        let Some(observed) = self.observed() else { return Ok(false) };
        let mut violations = match find(self.driver()) {
            Ok(Some(violations)) => violations,
            Ok(None) => return Ok(false),
            Err(DriverError::Hung | DriverError::Crashed | DriverError::Lost(_)) => {
                self.stepper.observed = None;
                return self.recover().map(|()| false);
            }
            Err(error) => return Err(error.into()),
        };
        self.stepper
            .secrets
            .hide(violations.iter_mut().flat_map(|each| [&mut each.component, &mut each.example]));
        let (screen, address) =
            (observed.name().to_owned(), without_origin(&observed.snapshot.url).to_owned());
        self.recorder().write(|writer| writer.audit(&ScreenAudit { screen, address, violations }))?;
        Ok(true)
    }

    /// The app's code that has run so far, if the driver measures it.
    pub fn coverage(&mut self) -> Option<CodeCoverage> {
        let mut coverage = CodeCoverage::default();
        for (file, lines) in self.driver().coverage()?.0 {
            coverage.add(&self.without_secrets(file), lines);
        }
        Some(coverage)
    }

    /// The app's own texts that may name its pages, such as its code and its sitemap. Each is given once.
    pub fn sources(&mut self) -> Result<Vec<String>> {
        match self.driver().sources() {
            // The loss shows again at the next step.
            Err(DriverError::Lost(_)) => Ok(Vec::new()),
            sources => Ok(sources?.into_iter().map(|source| self.without_secrets(source)).collect()),
        }
    }

    /// How the app's API has stopped serving, if it has.
    pub fn api_outage(&mut self) -> Option<String> {
        self.driver().api_outage().map(|outage| self.without_secrets(outage))
    }

    pub fn without_secrets(&self, mut text: String) -> String {
        self.stepper.secrets.hide([&mut text]);
        text
    }
}
