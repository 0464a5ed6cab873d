//! What the workers share besides the trace and the model. Whoever needs both locks the session's recorder last.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, RwLock};

use itertools::Itertools;
use statewalk_engine::{Experiments, Observation, Result, SameFailure, Session, lock};
use statewalk_ui::{Failure, Note, RunStopReason};

use crate::audits::AuditSchedule;
use crate::findings::UnconfirmedFinding;
use crate::strategies::{self, Strategy};
use crate::{ExploreSettings, WantedRequest};

/// A note gives at most this many of the steps before a request.
const MOST_STEPS_NOTED: usize = 10;

pub struct SharedState<'a> {
    pub settings: &'a ExploreSettings,
    pub strategy: Mutex<Box<dyn Strategy>>,
    pub audits: Mutex<AuditSchedule>,
    pub experiments: Mutex<Experiments>,
    pub findings: Mutex<Vec<UnconfirmedFinding>>,
    /// How often the server has been restored. A worker holds this for reading while it uses the app, so the one that
    /// restores the server, and holds it for writing, is alone.
    pub server_restores: RwLock<u32>,
    /// Whether the app has sent the request that the user wants.
    pub has_sent_request: AtomicBool,
    stop: OnceLock<RunStopReason>,
}

impl<'a> SharedState<'a> {
    pub fn new(settings: &'a ExploreSettings) -> Self {
        Self {
            settings,
            strategy: Mutex::new(strategies::make(settings)),
            audits: Mutex::default(),
            experiments: Mutex::default(),
            findings: Mutex::default(),
            server_restores: RwLock::default(),
            has_sent_request: AtomicBool::new(false),
            stop: OnceLock::new(),
        }
    }

    /// Ends exploring for all workers. The first reason counts.
    pub fn stop(&self, reason: RunStopReason) {
        self.stop.get_or_init(|| reason);
    }

    pub fn stop_reason(&self) -> Option<RunStopReason> {
        self.stop.get().copied()
    }

    /// One worker's error ends the run for all. One that has lost its browser for good leaves the run to the others.
    pub fn end_worker(&self, result: Result<()>) -> Result<()> {
        match &result {
            Err(error) if error.is_cancelled() => self.stop(RunStopReason::Interrupted),
            Err(error) if !error.is_lost_driver() => self.stop(RunStopReason::Error),
            _ => {}
        }
        result
    }

    /// Notes the first time that the session's last move has sent the request that the user wants.
    pub fn note_request(&self, session: &Session<'_>, seen: &Observation) -> Result<()> {
        let is_sent =
            |request: &&WantedRequest| seen.sent.iter().any(|(method, url)| request.is(method, url));
        let Some(request) = self.settings.request.as_ref().filter(is_sent) else { return Ok(()) };
        if self.has_sent_request.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let path = session.history().path();
        let left_out = if path.len() > MOST_STEPS_NOTED { "…; " } else { "" };
        let steps = path.iter().skip(path.len().saturating_sub(MOST_STEPS_NOTED)).join("; ");
        session.note(Note::new(Note::REQUEST, format!("{request} was sent by: {left_out}{steps}")))
    }

    /// Takes in the failures of the session's last step.
    pub fn add_failures(&self, session: &Session<'_>, seen: &Observation) -> Result<()> {
        for ignored in &seen.ignored {
            session.note(Note::new("ignored", format!("Ignored by a rule: {}", ignored.message)))?;
        }
        seen.failures.iter().try_for_each(|failure| self.add_failure(session, failure))
    }

    /// A new failure goes into the trace at once, so that it is there even if the run is killed.
    fn add_failure(&self, session: &Session<'_>, failure: &Failure) -> Result<()> {
        if self.settings.found.iter().any(|found| found.failure.is_same(failure) && found.reproduced > 0) {
            return Ok(());
        }
        let mut findings = lock(&self.findings);
        if let Some(known) = findings.iter_mut().find(|known| known.failure.is_same(failure)) {
            known.add_occurrence(session);
        } else {
            let new = UnconfirmedFinding::new(failure.clone(), session);
            let finding = new.as_finding(session);
            session.recorder().write(|writer| writer.finding(&finding))?;
            findings.push(new);
        }
        Ok(())
    }
}
