//! A whole run: workers explore until something says stop, and then the first confirms alone what was found.

use std::sync::{Mutex, OnceLock, RwLock};
use std::time::{Duration, Instant};

use statewalk_store::{End, TraceWriter};
use statewalk_ui::{Driver, Note, Stop};

use crate::confirm::Sighting;
use crate::session::Session;
use crate::worker::{Crew, Worker};
use crate::{App, ExploreError, Person, Result, Settings, lock, strategy};

/// The bound on confirming after an interrupt.
const HURRIED: Duration = Duration::from_secs(8);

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
    let explored = explore_together(&mut lead, &crew, show);
    let mut session = lead.session;
    let stopped = match &explored {
        Err(error) if !error.is_cancelled() => Stop::Error,
        _ => crew.stop.get().copied().unwrap_or(Stop::Interrupted),
    };
    let ms = session.began.elapsed().as_millis() as u64;
    session.write_coverage()?;
    session.ledger().write(|writer| writer.end(End { stopped, ms }))?;
    let mut sightings = lock(&crew.sightings);
    for doubted in sightings.extract_if(.., |sighting| session.doubts(&sighting.failure)) {
        session.ledger().write(|writer| writer.withdraw(&doubted.failure.id))?;
    }
    let confirmed = match explored {
        Err(error) if stopped == Stop::Error => Err(error),
        // The window may be gone, and steps that a person took need no replay to be believed.
        _ if settings.person == Person::Records => Ok(()),
        _ => confirm(&mut session, &sightings, stopped == Stop::Interrupted, show),
    };
    confirmed.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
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

fn confirm(
    session: &mut Session<'_>,
    sightings: &[Sighting],
    hurried: bool,
    show: &mut dyn FnMut(Progress),
) -> Result<()> {
    let mut time = session.settings.confirm_time;
    if hurried && !sightings.is_empty() {
        time = time.min(HURRIED);
        session.app.cancel.clear();
        session.app.driver.recover()?;
    }
    let deadline = Instant::now() + time;
    for (index, sighting) in sightings.iter().enumerate() {
        let Some(left) = deadline.checked_duration_since(Instant::now()) else { break };
        show(progress(session, Phase::Confirming(index), sightings.len()));
        // Most need far less than their share, so one may take that of another.
        let share = left.mul_f32((1.5 / (sightings.len() - index) as f32).min(1.0));
        session.confirm(sighting, share)?;
    }
    Ok(())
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
