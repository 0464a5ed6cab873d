//! Opens the app after a reset, and fails if what comes is not the app.

use statewalk_ui::{Cause, DriverError, Reset};

use crate::outage::{Suspicion, is_bare};
use crate::session::{Seen, Session};
use crate::{ExploreError, Result};

/// A server that comes back and goes again this often, while the app is being opened, is given up on.
const MOST_OUTAGES: usize = 4;

impl Session<'_> {
    /// Opens the start page, and signs in.
    pub fn open_app(&mut self, kind: Reset) -> Result<Seen> {
        let mut seen = self.open_start(kind)?;
        let is_bare = self.scene.as_ref().is_none_or(|scene| is_bare(&scene.snapshot));
        self.sign_in_if_asked(&mut seen, true)?;
        match seen.status {
            // The refusal came with the form.
            Some(401 | 403) if seen.signed_in => {}
            // Exploring has deleted the start page, and the rest of the app is there.
            Some(404 | 410) if self.has_opened && !is_bare => {}
            Some(401) if self.settings.account.is_some() => {
                let reason = "the start page answered 401; check the username and the password";
                return Err(ExploreError::SignIn(reason.to_owned()));
            }
            Some(status @ ..500) => {
                return Err(ExploreError::Unusable(format!(
                    "the start page answered {status}{}",
                    self.advice(status)
                )));
            }
            _ => {}
        }
        if let (Some(server), None, Some(_)) =
            (&self.settings.server, seen.status.filter(|status| *status >= 500), &self.scene)
        {
            server.note_usual_answer();
        }
        self.has_opened = true;
        Ok(seen)
    }

    fn advice(&self, status: u16) -> &'static str {
        match status {
            404 | 410 if self.has_opened => "; if a step has deleted it, give --reset, or start elsewhere",
            404 | 410 => "; check the address",
            401 | 403 if self.settings.account.is_some() || self.settings.has_given_session => {
                "; the account or the session may not use it"
            }
            401 | 403 => "; give --username and --password-env, or a session",
            429 => "; turn off the limit on requests",
            _ => "",
        }
    }

    fn open_start(&mut self, kind: Reset) -> Result<Seen> {
        let outages = self.outages;
        while self.outages - outages < MOST_OUTAGES {
            let mut opened = self.app.driver.reset();
            // The page that was left may be the one that is stuck.
            if self.scene.take().is_some() && matches!(opened, Err(DriverError::Hung | DriverError::Crashed))
            {
                self.app.driver.recover()?;
                opened = self.app.driver.reset();
            }
            let is_unreachable = matches!(opened, Err(DriverError::Unreachable { .. }));
            if is_unreachable && self.has_opened && self.sit_out_outage(Suspicion::Strong)? {
                continue;
            }
            let seen = self.record(opened, Cause::Reset(kind), self.purpose)?;
            // After a lost browser or an outage, nothing has been seen.
            if !seen.refused {
                return Ok(seen);
            }
        }
        Err(ExploreError::Unusable("the server is out again each time that the app is opened".to_owned()))
    }
}
