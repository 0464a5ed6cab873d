//! A whole run. The workers explore until there is a reason to stop, and then the first one confirms what was found.

use std::panic::resume_unwind;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use statewalk_engine::{App, EngineError, Result, Session, SessionMode, lock};
use statewalk_store::{RunEnd, TraceWriter};
use statewalk_ui::Note;
use statewalk_ui::RunStopReason::{Error, Exhausted, Interrupted, Steps, Time};

use crate::findings::{Confirmation, UnconfirmedFinding};
use crate::unusable::why_unusable;
use crate::workers::{SharedState, Worker, work};
use crate::{ExploreSettings, PersonRole};

/// The time for confirming after an interrupt.
const TIME_AFTER_INTERRUPT: Duration = Duration::from_secs(8);
/// The first replays may take this share of the time for confirming.
const FIRST_REPLAYS: f32 = 0.6;
/// How long a step that is under way may go on once the time is up.
const OVERTIME: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExplorePhase {
    Exploring,
    /// A person uses the app until they close it.
    Recording,
    /// A person is asked to show how to go on.
    Assisted,
    /// Replaying the finding with this index for the first time.
    Replaying(usize),
    /// Shrinking it, and counting how often it shows.
    Confirming(usize),
    /// Opening the pages whose accessibility has not been audited, and looking for focus traps.
    Auditing,
}

#[derive(Clone, Copy, Debug)]
pub struct ExploreProgress {
    pub phase: ExplorePhase,
    pub elapsed: Duration,
    pub steps: usize,
    pub screens: usize,
    pub findings: usize,
}

impl ExploreProgress {
    fn of(session: &Session<'_>, phase: ExplorePhase, findings: usize) -> Self {
        let (elapsed, model) = (session.began().elapsed(), &session.recorder().model);
        Self { phase, elapsed, steps: model.steps, screens: model.screens.len(), findings }
    }
}

/// Explores an app into a trace. However it ends, the trace holds all that was seen until then.
///
/// Setting the app's cancel flag ends exploring and shortens confirming. Setting it again, or aborting, ends that too.
pub fn explore(
    app: App,
    settings: &ExploreSettings,
    writer: &mut TraceWriter,
    show: &mut dyn FnMut(ExploreProgress),
) -> Result<()> {
    let mode = SessionMode { step_limit: settings.steps, ..SessionMode::EXPLORING };
    let (cancel, shared) = (app.cancel.clone(), SharedState::new(settings));
    let mut lead = Worker::new(Session::new(app, &settings.session, mode, Some(writer)), &shared);
    let began = lead.session.began();
    // The time that a person takes does not count.
    if let (Some(time), PersonRole::Absent) = (settings.time, settings.person) {
        cancel.set_deadline(Some(began + time + OVERTIME));
    }
    let mut explored =
        unless_cancelled(tracing::debug_span!("explore").in_scope(|| explore_together(&mut lead, show)));
    let (session, ms, is_cut_short) =
        (&mut lead.session, began.elapsed().as_millis() as u64, cancel.is_overdue());
    let stopped = match shared.stop_reason().unwrap_or(Interrupted) {
        Interrupted if is_cut_short && !cancel.is_interrupted() => Time,
        stop => stop,
    };
    let is_recording = settings.person == PersonRole::Records;
    let is_complete = matches!(stopped, Time | Steps | Exhausted) && !is_recording;
    if is_complete && explored.is_ok() {
        // The last steps may have needed no server.
        explored = unless_cancelled(session.check_server());
    }
    cancel.set_deadline(None);
    let stopped = if explored.is_ok() { stopped } else { Error };
    if lock(&shared.strategy).has_missed_focus() {
        session.note(Note::new(Note::FOCUS, "No screen fitted the focus, so the whole app was explored"))?;
    }
    if let Some(request) = settings.request.as_ref().filter(|_| !shared.has_sent_request.load(Relaxed)) {
        session.note(Note::new(Note::REQUEST, format!("No step has sent {request}")))?;
    }
    write_coverage(session)?;
    session.recorder().write(|writer| writer.end(RunEnd { stopped, ms }))?;
    let mut found = lock(&shared.findings);
    // A failure is withdrawn if its oracle still does not trust it, or if no replay can now settle a suspicion.
    let is_unfounded = |each: &mut UnconfirmedFinding| {
        session.is_provisional(&each.failure) || (each.is_cut_short && explored.is_err())
    };
    for unfounded in found.extract_if(.., is_unfounded) {
        session.recorder().write(|writer| writer.withdraw(&unfounded.failure.id))?;
    }
    let unusable = if is_complete { why_unusable(session, settings.time) } else { None };
    let concluded = explored.and_then(|()| {
        // The window may be gone, and steps that a person took need no replay to be believed.
        if is_recording {
            return Ok(());
        }
        let is_interrupted = stopped == Interrupted;
        if (is_interrupted || is_cut_short) && !found.is_empty() && !cancel.is_aborted() {
            cancel.clear();
            session.recover()?;
        }
        let deadline = Instant::now()
            + if cancel.is_aborted() {
                Duration::ZERO
            } else if is_interrupted {
                settings.confirm_time.min(TIME_AFTER_INTERRUPT)
            } else {
                settings.confirm_time
            };
        match (confirm_all(session, settings, &found, deadline, is_interrupted, show)?, unusable) {
            (0, Some(reason)) => Err(EngineError::Unusable(reason)),
            _ if is_complete && !is_cut_short => {
                show(ExploreProgress::of(session, ExplorePhase::Auditing, found.len()));
                lock(&shared.audits).finish(session, deadline)
            }
            _ => Ok(()),
        }
    });
    unless_cancelled(concluded).inspect_err(|error| {
        // These may fail too, since the error may be that the trace cannot be written.
        let _ = session.note(Note::new(Note::ERROR, session.without_secrets(error.to_string())));
        let _ = session.recorder().write(|writer| writer.end(RunEnd { stopped: Error, ms }));
    })
}

fn unless_cancelled(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
}

fn write_coverage(session: &mut Session<'_>) -> Result<()> {
    let Some(coverage) = session.coverage() else { return Ok(()) };
    session.recorder().write(|writer| writer.coverage(coverage))
}

/// The other workers start once the lead has shown that the app can be reached and signed in to.
fn explore_together(lead: &mut Worker<'_>, show: &mut dyn FnMut(ExploreProgress)) -> Result<()> {
    lead.replay_unconfirmed()?;
    lead.reset()?;
    let (shared, launcher) = (lead.shared, lead.session.take_launcher());
    std::thread::scope(|scope| {
        let mut others = Vec::new();
        for (number, launch) in (1..shared.settings.session.jobs).zip(launcher.iter().cycle()) {
            let new_session = lead.session.for_worker(number);
            let run = move || {
                let mut worker = Worker::new(new_session(launch()?), shared);
                let worked = work(&mut worker, &mut |_| {});
                write_coverage(&mut worker.session).and(worked)
            };
            others.push(scope.spawn(move || shared.end_worker(run())));
        }
        let led = shared.end_worker(work(lead, &mut |session| {
            let phase = match shared.settings.person {
                PersonRole::Records => ExplorePhase::Recording,
                PersonRole::Assists if session.status().is_handed_over => ExplorePhase::Assisted,
                _ => ExplorePhase::Exploring,
            };
            let findings = lock(&shared.findings).len();
            show(ExploreProgress::of(session, phase, findings));
        }));
        let lead_is_lost = led.is_err();
        let joined =
            others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        let (lost, ended): (Vec<_>, Vec<_>) =
            joined.chain([led]).partition(|ended| ended.as_ref().is_err_and(EngineError::is_lost_driver));
        if ended.is_empty() {
            return lost.into_iter().collect();
        }
        ended.into_iter().rev().collect::<Result<()>>()?;
        for error in lost.into_iter().filter_map(Result::err) {
            lead.session.note(Note::new("lost", format!("A worker ended early: {error}")))?;
        }
        // The others have freed their browsers by now.
        if lead_is_lost && !lock(&shared.findings).is_empty() { lead.session.recover() } else { Ok(()) }
    })
}

/// Returns how many findings stand.
fn confirm_all(
    session: &mut Session<'_>,
    settings: &ExploreSettings,
    found: &[UnconfirmedFinding],
    deadline: Instant,
    is_interrupted: bool,
    show: &mut dyn FnMut(ExploreProgress),
) -> Result<usize> {
    // Most findings need far less than their share of the time, so each may take more.
    let share_of = |time: Duration, waiting: usize| time.mul_f32((1.5 / waiting as f32).min(1.0));
    let left = || deadline.saturating_duration_since(Instant::now());
    let mut confirmations: Vec<_> =
        found.iter().map(|each| Confirmation::new(each, settings.shrink)).collect();
    let mut finished = 0;
    let standing = session.in_mode(SessionMode::REPLAYING, |session| {
        for (index, each) in confirmations.iter_mut().enumerate() {
            show(ExploreProgress::of(session, ExplorePhase::Replaying(index), found.len()));
            if !(is_interrupted && left().is_zero()) {
                each.replay(session, share_of(left().mul_f32(FIRST_REPLAYS), found.len() - index))?;
            }
        }
        let (mut standing, mut confirmed) = (0, Vec::new());
        for (index, each) in confirmations.iter_mut().enumerate() {
            show(ExploreProgress::of(session, ExplorePhase::Confirming(index), found.len()));
            // A mere suspicion does not stand without a replay.
            if !left().is_zero() || (each.found.is_cut_short && !each.has_reproduced()) {
                let time = share_of(left(), found.len() - index);
                standing += usize::from(each.finish(session, time, deadline, &mut confirmed)?);
            } else if each.is_suspicion() {
                each.withdraw(session)?;
            } else {
                standing += 1;
            }
            finished += 1;
        }
        Ok(standing)
    });
    if standing.as_ref().is_err_and(EngineError::is_cancelled) {
        let mut suspicions = confirmations[finished..].iter().filter(|each| each.is_suspicion());
        suspicions.try_for_each(|each| each.withdraw(session))?;
    }
    standing
}
