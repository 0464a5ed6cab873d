//! Shrinks the path to a failure, and replays it to count how often the failure shows.

use std::time::{Duration, Instant};

use statewalk_engine::{
    FollowPolicy, MOST_PICTURES, PathStep, ReplayVerdict, Result, Session, SessionMode, StepHistory, film,
    needs_moved_clock, oracle_of, reproduce,
};
use statewalk_ui::{Finding, Note};

use super::shrink::Shrinker;
use super::unconfirmed::{UnconfirmedFinding, path_of};

const ATTEMPTS: u32 = 3;
/// A failure that shows only some of the time is counted over this many attempts.
const FLAKY_ATTEMPTS: u32 = 8;
/// The time for shrinking and counting a failure that each replay has to wait for.
const SLOW_TIME: Duration = Duration::from_secs(10);

/// Writes the finding again as it proves to be, and returns whether it stands. A replay that is under way when `time`
/// is up is finished.
pub fn confirm(
    session: &mut Session<'_>,
    found: &UnconfirmedFinding,
    time: Duration,
    shrinks: bool,
) -> Result<bool> {
    let time = if found.is_slow { time.min(SLOW_TIME) } else { time };
    let (began, failure) = (Instant::now(), &found.failure);
    let (mut finding, mut shrunk) = (found.as_finding(session), None);
    if shrinks {
        let deadline = began + time.mul_f32(0.75);
        shrunk = session
            .in_mode(SessionMode::SHRINKING, |session| shrink(session, found, deadline, &mut finding))?;
    }
    finding.steps = path_of(session, shrunk.as_ref().unwrap_or(&found.histories[0]), false);
    let mut diverged = count_replays(session, &mut finding, began + time)?;
    // Names may hold data that is new with every load.
    if let (Some(shrunk), true, 0) = (&shrunk, diverged, finding.reproduced) {
        let mut loose = Finding { steps: path_of(session, shrunk, true), attempts: 0, ..finding.clone() };
        diverged = count_replays(session, &mut loose, began + time)?;
        if loose.reproduced > 0 {
            finding = loose;
        }
    }
    if shrunk.is_none() && finding.reproduced == 0 && is_false_alarm(session, found, &finding, diverged)? {
        session.recorder().write(|writer| writer.withdraw(&failure.id))?;
        if !found.is_cut_short {
            let message = format!("Seen once, and not on replay: {}", failure.message);
            session.note(Note::new("unconfirmed", message))?;
        }
        return Ok(false);
    }
    session.recorder().write(|writer| writer.finding(&finding))?;
    let has_time = finding.steps.len() <= MOST_PICTURES || began.elapsed() < time;
    if finding.reproduced > 0 && has_time && !found.is_slow {
        film(session, &finding)?;
    }
    Ok(true)
}

/// Whether a failure that no replay has shown may have come from the machine, or from statewalk itself.
fn is_false_alarm(
    session: &mut Session<'_>,
    found: &UnconfirmedFinding,
    finding: &Finding,
    diverged: bool,
) -> Result<bool> {
    let Some(oracle) = oracle_of(found.failure.kind) else { return Ok(false) };
    // A timer that fired early may have overtaken work that no driver sees.
    let may_be_moved_clock = found.moved_clock && !diverged && !oracle.judges_server();
    Ok(oracle.may_be_slowness()
        || may_be_moved_clock
        || needs_moved_clock(session, &finding.steps, &found.failure)?)
}

/// Returns the shortest history that shows the failure, if any does. The finding is marked if that history may work
/// only with what exploring left on the server.
fn shrink(
    session: &mut Session<'_>,
    found: &UnconfirmedFinding,
    deadline: Instant,
    finding: &mut Finding,
) -> Result<Option<StepHistory>> {
    let (shares_data, restores_server) = (session.shares_data(), session.restores_server());
    let mut shrinker = Shrinker::new(session, &found.failure, deadline);
    let mut failing = shrinker.reproduce(&found.histories)?;
    // Another worker may have made its data, which a reset of the server takes away.
    if failing.is_none() && shares_data && restores_server {
        let first = &found.histories[0];
        failing = match shrinker.with_its_data(first.clone())?.filter(|history| history.len() > first.len()) {
            None => shrinker.after_any_write(first, found.writes)?,
            complete => complete,
        };
    }
    let Some(failing) = failing else { return Ok(None) };
    let shortest = shrinker.shrink(failing)?;
    if restores_server {
        return Ok(Some(shortest));
    }
    let mut complete = None;
    if let Some(history) = shrinker.with_its_data(shortest.clone())? {
        let history = shrinker.shrink(history)?;
        complete = shrinker.after_suspects(history, &found.suspected_writes)?;
    }
    finding.needs_data = complete.is_none();
    Ok(complete.or(Some(shortest)))
}

/// Replays the finding's steps and counts. Returns whether the last attempt diverged.
fn count_replays(session: &mut Session<'_>, finding: &mut Finding, deadline: Instant) -> Result<bool> {
    let path = PathStep::all(&finding.steps);
    loop {
        let verdict = reproduce(session, &path, &finding.failure, FollowPolicy::REPLAY)?;
        finding.attempts += 1;
        finding.reproduced += u32::from(verdict == ReplayVerdict::Reproduced);
        let diverged = matches!(verdict, ReplayVerdict::Diverged(_));
        let is_steady = finding.reproduced == finding.attempts || (diverged && finding.reproduced == 0);
        let needed = if is_steady { ATTEMPTS } else { FLAKY_ATTEMPTS };
        if finding.attempts >= needed || Instant::now() > deadline {
            return Ok(diverged);
        }
    }
}
