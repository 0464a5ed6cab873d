//! Signs in whenever the app asks for it: after a reset, when a session expires, or after signing out.
//!
//! The password is typed only here, and only into a form that is recognised as the sign-in form or named
//! by the user's steps.

use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_ui::text::one_line;
use statewalk_ui::{Action, Gesture, Role, Snapshot, StepPurpose, TranscribedStep, ValueClass};

use super::sign_in_form::{SignInForm, SignedOutControls, given_action};
use super::stepper::Stepper;
use crate::guard::leads_to_sign_in;
use crate::observation::Observation;
use crate::secrets::HIDDEN;
use crate::{Account, EngineError, Result, SignInStep};

/// Signing in may take this many pages.
const MOST_PAGES: usize = 3;

/// What a session has learned about signing in to its app.
#[derive(Default)]
pub struct SignIn {
    known: SignedOutControls,
    has_worked: bool,
    /// Where the steps of signing in are written down, if they are wanted.
    pub transcript: Option<Vec<TranscribedStep>>,
}

impl SignIn {
    /// Signs in if there is an account and the app asks for it. What that brings is added to `seen`.
    pub fn if_asked(
        &mut self,
        stepper: &mut Stepper<'_>,
        seen: &mut Observation,
        after_reset: bool,
    ) -> Result<()> {
        let (Some(account), Some(_)) = (&stepper.settings.account, &stepper.observed) else { return Ok(()) };
        SignInAttempt { sign_in: self, stepper, account, seen, after_reset }.run()
    }
}

struct SignInAttempt<'s, 'a> {
    sign_in: &'s mut SignIn,
    stepper: &'s mut Stepper<'a>,
    account: &'a Account,
    seen: &'s mut Observation,
    after_reset: bool,
}

impl SignInAttempt<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let refusal = if self.account.steps.is_empty() { self.by_form()? } else { self.by_given_steps()? };
        let has_worked = self.sign_in.has_worked;
        match refusal {
            None if self.seen.signed_in => {
                self.sign_in.has_worked = true;
                self.stepper.app.driver.save_session()?;
            }
            // The server may only have been busy, or the form stale. The next reset will tell.
            Some(_) if has_worked && !self.after_reset => self.stepper.observed = None,
            _ if has_worked && self.after_reset => self.use_earlier_session(refusal)?,
            Some(reason) => return Err(EngineError::SignIn(reason)),
            None if self.after_reset => {
                self.stepper.note("sign-in", "The start page has no sign-in form and no link to one")?;
            }
            None => {}
        }
        Ok(())
    }

    fn observed(&self) -> Option<Arc<ObservedScreen>> {
        self.stepper.observed.clone()
    }

    fn form(&self, expected: bool) -> Option<SignInForm> {
        SignInForm::find(self.stepper.observed.as_ref()?, &self.sign_in.known, expected)
    }

    /// Exploring can break signing in by what it deletes on the server. The last session may still be good.
    fn use_earlier_session(&mut self, refusal: Option<String>) -> Result<()> {
        if self.observed().is_some() && self.stepper.app.driver.restore_session()? {
            self.stepper.note("sign-in", "Signing in stopped working, so an earlier session was used")?;
            self.take(Action::global(Gesture::Home))?;
        }
        let is_asked = self.observed().is_some_and(|now| self.sign_in.known.first_on(&now).is_some());
        match refusal {
            Some(reason) if is_asked => Err(EngineError::SignIn(reason)),
            _ => Ok(()),
        }
    }

    /// Returns the reason if the app refuses.
    fn by_form(&mut self) -> Result<Option<String>> {
        let (mut expected, mut sent_password) = (self.after_reset, false);
        for page in 0..=MOST_PAGES {
            let Some(observed) = self.observed() else { break };
            let Some(form) = self.form(expected && !sent_password) else {
                if page > 0 || !self.follow_link(&observed)? {
                    break;
                }
                expected = true;
                continue;
            };
            if sent_password || page == MOST_PAGES {
                // A slow answer may still be on its way.
                let has_gone = self.wait()? && self.form(false).is_none();
                return Ok((!has_gone).then(|| refusal(&observed.snapshot, self.account)));
            }
            for field in form.username.into_iter().chain(form.password) {
                self.sign_in.known.add(&observed, field);
            }
            sent_password = form.password.is_some();
            (expected, self.seen.signed_in) = (true, true);
            self.send_form()?;
        }
        Ok(None)
    }

    /// Presses the control that leads to the form. Returns whether there is one.
    fn follow_link(&mut self, observed: &ObservedScreen) -> Result<bool> {
        let link = if self.after_reset {
            observed.snapshot.usable().find(|(_, widget)| leads_to_sign_in(widget)).map(|(link, _)| link)
        } else {
            self.sign_in.known.first_on(observed)
        };
        let Some(link) = link else { return Ok(false) };
        self.take(Action::on(link, Gesture::Click))?;
        if self.form(true).is_some() {
            self.sign_in.known.add(observed, link);
        }
        Ok(true)
    }

    /// Each step may redraw the page, so the form is looked for again before the next.
    fn send_form(&mut self) -> Result<()> {
        for part in 0..3 {
            let Some((observed, form)) = self.observed().zip(self.form(false)) else { break };
            let (target, gesture) = match (part, form.button(&observed.snapshot)) {
                (0, _) => (form.username, Gesture::typing(&self.account.username)),
                (1, _) => (form.password, Gesture::typing(&self.account.password)),
                (_, Some(button)) => (Some(button), Gesture::Click),
                (_, None) => (form.password.or(form.username), Gesture::key("Enter")),
            };
            if let Some(target) = target {
                self.take(Action::on(target, gesture))?;
            }
        }
        Ok(())
    }

    /// Returns the reason if the app refuses.
    fn by_given_steps(&mut self) -> Result<Option<String>> {
        let steps = &self.account.steps;
        let first_control = |this: &Self| Some((this.observed()?, this.action_for(&steps[0])?.target?));
        let is_asked = |this: &Self| {
            first_control(this).is_some_and(|(observed, control)| this.sign_in.known.has(&observed, control))
        };
        if !self.after_reset && !is_asked(self) {
            return Ok(None);
        }
        if let Some((observed, control)) = first_control(self) {
            self.sign_in.known.add(&observed, control);
        }
        self.seen.signed_in = true;
        for (index, step) in steps.iter().enumerate() {
            if self.action_for(step).is_none() {
                self.wait()?;
            }
            match self.action_for(step) {
                Some(action) => self.take(action)?,
                None => return Ok(Some(no_such_control(index, self.observed().as_deref()))),
            }
        }
        Ok(match self.observed() {
            Some(observed) if is_asked(self) => Some(refusal(&observed.snapshot, self.account)),
            _ => None,
        })
    }

    fn action_for(&self, step: &SignInStep) -> Option<Action> {
        given_action(&self.observed()?.snapshot, step, self.account)
    }

    fn take(&mut self, action: Action) -> Result<()> {
        let (mut recorded, password) = (action.clone(), &self.account.password);
        if let (Gesture::Type { text, .. }, false) = (&mut recorded.gesture, password.is_empty()) {
            *text = text.replace(password, HIDDEN);
        }
        let transcribed = match (self.observed(), &self.sign_in.transcript) {
            (Some(observed), Some(_)) => {
                Some(self.stepper.transcribe(&action, recorded.located(&observed.snapshot))?)
            }
            _ => None,
        };
        // The steps of signing in do not count as explored ones.
        let purpose = match self.stepper.mode.purpose {
            StepPurpose::Explore => StepPurpose::SignIn,
            other => other,
        };
        let done = self.stepper.perform(&action, &recorded, ValueClass::Valid, purpose)?;
        if let Some((transcript, transcribed)) = self.sign_in.transcript.as_mut().zip(transcribed) {
            transcript.push(TranscribedStep { loads: done.loaded, writes: done.wrote, ..transcribed });
        }
        self.seen.failures.extend(done.failures);
        Ok(())
    }

    /// Returns whether there was late work to wait for.
    fn wait(&mut self) -> Result<bool> {
        let Some(late) = self.stepper.wait()? else { return Ok(false) };
        self.seen.failures.extend(late.failures);
        Ok(true)
    }
}

fn no_such_control(index: usize, observed: Option<&ObservedScreen>) -> String {
    let controls = observed.iter().flat_map(|observed| observed.snapshot.usable());
    let names: Vec<_> = controls.map(|(_, widget)| format!("{:?}", widget.name)).collect();
    let shown = one_line(&names.join(", "), 300);
    format!("sign-in step {} names no control on the page, which has: {shown}", index + 1)
}

fn refusal(snapshot: &Snapshot, account: &Account) -> String {
    let alert = snapshot.iter().find(|(_, widget)| widget.role == Role::Alert);
    let mut texts = alert.into_iter().flat_map(|(alert, _)| snapshot.subtree(alert));
    let said = texts.find(|(_, text)| !text.name.is_empty()).map(|(_, text)| one_line(&text.name, 200));
    let quote = said.map(|said| format!(" (the app says {said:?})")).unwrap_or_default();
    let username = &account.username;
    format!("the sign-in form came back for {username:?}{quote}; check the username and the password")
}
