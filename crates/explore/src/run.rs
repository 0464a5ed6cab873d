//! A whole run: workers explore until something says stop, and then the first confirms alone what was found.

use std::sync::{Mutex, OnceLock, RwLock};
use std::time::{Duration, Instant};

use statewalk_store::{End, TraceWriter};
use statewalk_ui::{Driver, Note, Stop};

use crate::confirm::Sighting;
use crate::outage::Suspicion;
use crate::session::Session;
use crate::worker::{Crew, Worker};
use crate::{App, ExploreError, Person, Result, Settings, lock, strategy};

/// The bound on confirming after an interrupt.
const HURRIED: Duration = Duration::from_secs(8);
/// How long a step that is under way may go on once the time is up.
const OVERTIME: Duration = Duration::from_secs(3);
/// No step takes longer while the app and the driver work.
const LONGEST_STEP: Duration = Duration::from_millis(8500);
/// How many notes an error quotes, since one may be its cause.
const MOST_HINTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Exploring,
    /// A person uses the app until they close it.
    Recording,
    /// A person is asked to show a way on.
    Assisted,
    /// Replaying and shrinking the finding with this index.
    Confirming(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub phase: Phase,
    pub elapsed: Duration,
    pub steps: usize,
    pub screens: usize,
    pub findings: usize,
}

/// Explores an app into a trace. However it ends, the trace holds all that was seen until then.
///
/// Setting the app's cancel flag ends exploring and hurries confirming. Setting it again ends that too.
pub fn explore(
    app: App,
    settings: &Settings,
    writer: &mut TraceWriter,
    show: &mut dyn FnMut(Progress),
) -> Result<()> {
    let crew = Crew {
        strategy: Mutex::new(strategy::make(settings)),
        sightings: Mutex::default(),
        floor: RwLock::default(),
        stop: OnceLock::new(),
    };
    let mut lead = Worker::new(Session::new(app, settings, Some(writer)), &crew);
    let cancel = lead.session.app.cancel.clone();
    // The time that a person takes does not count.
    if let (Some(time), Person::Absent) = (settings.time, settings.person) {
        cancel.set_deadline(Some(lead.session.began + time + OVERTIME));
    }
    let mut explored = explore_together(&mut lead, &crew, show);
    let mut session = lead.session;
    let ms = session.began.elapsed().as_millis() as u64;
    let is_cut_short = cancel.is_overdue();
    let mut stopped = match crew.stop.get().copied().unwrap_or(Stop::Interrupted) {
        Stop::Interrupted if is_cut_short && !cancel.is_interrupted() => Stop::Time,
        stop => stop,
    };
    let is_whole =
        matches!(stopped, Stop::Time | Stop::Steps | Stop::Exhausted) && settings.person != Person::Records;
    explored = unless_cancelled(explored);
    if is_whole && explored.is_ok() {
        // The last steps may have needed no server.
        explored = unless_cancelled(session.sit_out_outage(Suspicion::Strong).map(drop));
    }
    cancel.set_deadline(None);
    if explored.is_err() {
        stopped = Stop::Error;
    }
    session.write_coverage()?;
    session.ledger().write(|writer| writer.end(End { stopped, ms }))?;
    let mut sightings = lock(&crew.sightings);
    let is_void = |sighting: &mut Sighting| {
        session.doubts(&sighting.failure) || (sighting.is_cut_short && explored.is_err())
    };
    for void in sightings.extract_if(.., is_void) {
        session.ledger().write(|writer| writer.withdraw(&void.failure.id))?;
    }
    let unused = if is_whole { why_unused(&mut session) } else { None };
    let concluded = explored.and_then(|()| {
        // The window may be gone, and steps that a person took need no replay to be believed.
        if settings.person == Person::Records {
            return Ok(());
        }
        if (stopped == Stop::Interrupted || is_cut_short) && !sightings.is_empty() {
            cancel.clear();
            session.app.driver.recover()?;
        }
        let findings = confirm(&mut session, &sightings, stopped == Stop::Interrupted, show)?;
        match unused {
            Some(reason) if findings == 0 => Err(ExploreError::Unusable(reason)),
            _ => Ok(()),
        }
    });
    unless_cancelled(concluded).inspect_err(|error| {
        let mut message = error.to_string();
        session.secrets.hide([&mut message]);
        // The error may be that the trace cannot be written.
        let _ = session.note(Note::new(Note::ERROR, message));
        let _ = session.ledger().write(|writer| writer.end(End { stopped: Stop::Error, ms }));
    })
}

fn unless_cancelled(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
}

/// Why a run that came to its end has seen too little for a verdict, if it has.
fn why_unused(session: &mut Session<'_>) -> Option<String> {
    if let Some(mut outage) = session.app.driver.api_outage() {
        session.secrets.hide([&mut outage]);
        return Some(outage);
    }
    let is_most_of_time = |lasted: Duration| session.settings.time.is_some_and(|time| lasted > time / 2);
    let ledger = session.ledger();
    let reason = match session.cut_short_after {
        Some(lasted) if lasted > LONGEST_STEP && is_most_of_time(lasted) => {
            format!(
                "one step was stuck for {} s, until the time was up: {}",
                lasted.as_secs(),
                session.last_step()
            )
        }
        _ if session.lost_time > LONGEST_STEP && is_most_of_time(session.lost_time) => {
            format!("steps were stuck for {} s, which is most of the time", session.lost_time.as_secs())
        }
        _ if !session.has_opened => {
            "the start page was still loading when the time was up, with nothing that a person could use"
                .to_owned()
        }
        _ if !ledger.has_seen_controls => "it showed nothing that a person could use".to_owned(),
        None if ledger.model.steps == 0 => "no step could be taken in the time".to_owned(),
        _ => return None,
    };
    let hints = ledger.notes.iter().take(MOST_HINTS).map(|note| format!(". {}", note.message));
    Some(reason + &hints.collect::<String>())
}

/// The others start once the lead has shown that the app can be reached and signed in to.
fn explore_together(lead: &mut Worker<'_, '_>, crew: &Crew, show: &mut dyn FnMut(Progress)) -> Result<()> {
    lead.seek_unconfirmed()?;
    lead.reset()?;
    let launch = lead.session.app.launch_another.take();
    let jobs = lead.session.settings.jobs;
    std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..jobs)
            .filter_map(|number| Some((launch.as_ref()?, lead.session.sibling(number))))
            .map(|(launch, join)| {
                scope.spawn(move || crew.ended(help(launch().map_err(ExploreError::from), join, crew)))
            })
            .collect();
        let mut show = |session: &Session<'_>| {
            let findings = lock(&crew.sightings).len();
            let phase = match session.settings.person {
                Person::Records => Phase::Recording,
                Person::Assists if session.is_handed_over => Phase::Assisted,
                _ => Phase::Exploring,
            };
            show(progress(session, phase, findings));
        };
        let records = lead.session.settings.person == Person::Records;
        let led = crew.ended(if records { lead.record(&mut show) } else { lead.work(&mut show) });
        let helped = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        let lead_is_lost = led.is_err();
        let (lost, ended): (Vec<_>, Vec<_>) =
            helped.chain([led]).partition(|ended| ended.as_ref().is_err_and(ExploreError::is_loss));
        if ended.is_empty() {
            return lost.into_iter().collect();
        }
        ended.into_iter().rev().collect::<Result<()>>()?;
        for error in lost.into_iter().filter_map(Result::err) {
            lead.session.note(Note::new("lost", format!("A worker ended early: {error}")))?;
        }
        // The others have freed their browsers by now.
        if lead_is_lost && !lock(&crew.sightings).is_empty() {
            Ok(lead.session.app.driver.recover()?)
        } else {
            Ok(())
        }
    })
}

fn help<'a>(
    driver: Result<Box<dyn Driver>>,
    join: impl FnOnce(Box<dyn Driver>) -> Session<'a>,
    crew: &Crew,
) -> Result<()> {
    let mut worker = Worker::new(join(driver?), crew);
    let worked = worker.work(&mut |_| {});
    worker.session.write_coverage().and(worked)
}

/// Returns how many findings stand.
fn confirm(
    session: &mut Session<'_>,
    sightings: &[Sighting],
    hurried: bool,
    show: &mut dyn FnMut(Progress),
) -> Result<usize> {
    let time = session.settings.confirm_time;
    let deadline = Instant::now() + if hurried { time.min(HURRIED) } else { time };
    let mut findings = sightings.len();
    for (index, sighting) in sightings.iter().enumerate() {
        let left = deadline.saturating_duration_since(Instant::now());
        // A mere suspicion does not stand without a replay.
        if left.is_zero() && !sighting.is_cut_short {
            continue;
        }
        show(progress(session, Phase::Confirming(index), sightings.len()));
        // Most need far less than their share, so one may take that of another.
        let share = left.mul_f32((1.5 / (sightings.len() - index) as f32).min(1.0));
        findings -= usize::from(!session.confirm(sighting, share)?);
    }
    Ok(findings)
}

fn progress(session: &Session<'_>, phase: Phase, findings: usize) -> Progress {
    let model = &session.ledger().model;
    Progress {
        phase,
        elapsed: session.began.elapsed(),
        steps: model.steps,
        screens: model.screens.len(),
        findings,
    }
}
