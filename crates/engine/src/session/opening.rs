//! Opens the app after a reset, and fails if what comes is not the app.

use statewalk_ui::{DriverError, ObservationCause, ResetKind};

use super::sign_in::SignIn;
use super::stepper::Stepper;
use crate::observation::Observation;
use crate::server::{OutageSign, is_bare};
use crate::{EngineError, Result};

/// A server that comes back and goes again this often, while the app is being opened, is given up on.
const MOST_OUTAGES: usize = 4;

/// Opens the start page, and signs in.
pub fn open_app(stepper: &mut Stepper<'_>, sign_in: &mut SignIn, kind: ResetKind) -> Result<Observation> {
    let mut seen = open_start_page(stepper, kind)?;
    let is_bare = stepper.observed.as_ref().is_none_or(|observed| is_bare(&observed.snapshot));
    sign_in.if_asked(stepper, &mut seen, true)?;
    match seen.status {
        // The refusal came with the sign-in form.
        Some(401 | 403) if seen.signed_in => {}
        // Exploring has deleted the start page, and the rest of the app is there.
        Some(404 | 410) if stepper.status.has_opened && !is_bare => {}
        Some(401) if stepper.settings.account.is_some() => {
            let reason = "the start page answered 401; check the username and the password";
            return Err(EngineError::SignIn(reason.to_owned()));
        }
        Some(status @ ..500) => {
            let advice = advice(stepper, status);
            return Err(EngineError::Unusable(format!("the start page answered {status}{advice}")));
        }
        _ => {}
    }
    let is_working = stepper.observed.is_some() && seen.status.is_none_or(|status| status < 500);
    if is_working && let Some(server) = &stepper.settings.server {
        server.note_usual_answer();
    }
    stepper.status.has_opened = true;
    Ok(seen)
}

fn advice(stepper: &Stepper<'_>, status: u16) -> &'static str {
    let has_credentials = stepper.settings.account.is_some() || stepper.settings.has_given_session;
    match status {
        404 | 410 if stepper.status.has_opened => {
            "; if a step has deleted it, give --reset, or start elsewhere"
        }
        404 | 410 => "; check the address",
        401 | 403 if has_credentials => "; the account or the session may not use it",
        401 | 403 => "; give --username and --password-env, or a session",
        429 => "; turn off the limit on requests",
        _ => "",
    }
}

fn open_start_page(stepper: &mut Stepper<'_>, kind: ResetKind) -> Result<Observation> {
    let outages = stepper.status.outages;
    while stepper.status.outages - outages < MOST_OUTAGES {
        let mut opened = stepper.app.driver.reset();
        // The page that was left may be the one that is stuck.
        let is_stuck = matches!(opened, Err(DriverError::Hung | DriverError::Crashed));
        if stepper.observed.take().is_some() && is_stuck {
            stepper.app.driver.recover()?;
            opened = stepper.app.driver.reset();
        }
        let is_unreachable = matches!(opened, Err(DriverError::Unreachable { .. }));
        if is_unreachable && stepper.status.has_opened && stepper.wait_out_outage(OutageSign::Strong)? {
            continue;
        }
        let seen = stepper.observe(opened, ObservationCause::Reset(kind), stepper.mode.purpose)?;
        // After a lost browser or an outage, nothing has been seen.
        if !seen.refused {
            return Ok(seen);
        }
    }
    Err(EngineError::Unusable("the server is out again each time that the app is opened".to_owned()))
}
