//! Replays a failure, shrinks the path to it, and counts how often the failure shows.

use std::time::{Duration, Instant};

use statewalk_engine::{
    FollowPolicy, MOST_PICTURES, PathStep, ReplayVerdict, Result, SameFailure, Session, SessionMode,
    StepHistory, film, hindrance, needs_moved_clock, oracle_of, reproduce,
};
use statewalk_ui::{Divergence, Failure, FailureKind, Finding, Note};

use super::shrink::{Shrinker, ShrinkerMemory};
use super::unconfirmed::{UnconfirmedFinding, path_of};

const ATTEMPTS: u32 = 3;
/// A failure that shows only some of the time is counted over this many attempts.
const FLAKY_ATTEMPTS: u32 = 8;
/// The time for shrinking and counting a failure that each replay has to wait for.
const SLOW_TIME: Duration = Duration::from_secs(10);

/// The work on one failure. All failures get their first replay before any is shrunk.
pub struct Confirmation<'f> {
    pub found: &'f UnconfirmedFinding,
    shrinks: bool,
    /// The steps of a replay that has shown the failure.
    failing: Option<StepHistory>,
    memory: ShrinkerMemory,
}

impl<'f> Confirmation<'f> {
    pub fn new(found: &'f UnconfirmedFinding, shrinks: bool) -> Self {
        Self { found, shrinks, failing: None, memory: ShrinkerMemory::default() }
    }

    pub fn has_reproduced(&self) -> bool {
        self.failing.is_some()
    }

    /// Whether it counts only once a replay has shown it, and none has.
    pub fn is_suspicion(&self) -> bool {
        let needs_replay = oracle_of(self.found.failure.kind).is_some_and(|oracle| oracle.needs_replay());
        (needs_replay || self.found.is_cut_short) && !self.has_reproduced()
    }

    fn limited(&self, time: Duration) -> Duration {
        if self.found.is_slow { time.min(SLOW_TIME) } else { time }
    }

    /// Looks for steps that show the failure again, and writes the finding with them.
    pub fn replay(&mut self, session: &mut Session<'_>, time: Duration) -> Result<()> {
        if !self.shrinks {
            return Ok(());
        }
        let deadline = Instant::now() + self.limited(time);
        self.failing = session.in_mode(SessionMode::SHRINKING, |session| {
            Shrinker::new(session, &self.found.failure, &mut self.memory, deadline)
                .reproduce(&self.found.histories)
        })?;
        let Some(failing) = &self.failing else { return Ok(()) };
        let steps = path_of(session, failing, false);
        let needs_data =
            !session.restores_server() && session.recorder().provenance.lacking(failing).is_some();
        let finding =
            Finding { steps, reproduced: 1, attempts: 1, needs_data, ..self.found.as_finding(session) };
        session.recorder().write(|writer| writer.finding(&finding))
    }

    /// Writes the finding again as it proves to be, and returns whether it stands. `time` is its share of the
    /// time until `end`. `confirmed` gathers the failures that shrunk steps have shown.
    pub fn finish(
        &mut self,
        session: &mut Session<'_>,
        time: Duration,
        end: Instant,
        confirmed: &mut Vec<Failure>,
    ) -> Result<bool> {
        let (found, time, began) = (self.found, self.limited(time), Instant::now());
        let (mut finding, mut shrunk) = (found.as_finding(session), None);
        if self.shrinks {
            let deadline = began + time.mul_f32(0.7);
            shrunk = session
                .in_mode(SessionMode::SHRINKING, |session| self.shrink(session, deadline, &mut finding))?;
        }
        if self.shrinks && shrunk.is_none() && found.is_silent() {
            return self.withdraw(session).map(|()| false);
        }
        finding.steps = path_of(session, shrunk.as_ref().unwrap_or(&found.histories[0]), false);
        let quotes_its_path = found.is_silent() || found.failure.kind == FailureKind::HTTP;
        if let Some(message) = self.memory.message.take().filter(|_| quotes_its_path) {
            finding.failure.message = message;
        }
        // Shrinking may bring two findings to one failure.
        if shrunk.is_some() && confirmed.iter().any(|earlier| earlier.is_same(&finding.failure)) {
            return session.recorder().write(|writer| writer.withdraw(&found.failure.id)).map(|()| false);
        }
        let deadline = began + time.mul_f32(0.9);
        // Shrinking has replayed these very steps, so counting need not go on beyond the time.
        let cut_off = shrunk.as_ref().map(|_| end);
        let counting = Instant::now();
        count_replays(session, &mut finding, deadline, cut_off)?;
        let replay_time = counting.elapsed() / finding.attempts.max(1);
        // Names may hold data that is new with every load.
        if let (Some(shrunk), Some(_)) = (&shrunk, &finding.diverged) {
            let mut loose = Finding { steps: path_of(session, shrunk, true), attempts: 0, ..finding.clone() };
            count_replays(session, &mut loose, deadline, cut_off)?;
            if loose.reproduced > 0 {
                finding = loose;
            }
        }
        // A replay may have used up the data of these steps since they last worked, as a removal does.
        let may_be_used_up = found.is_silent() || session.has_used_server();
        let is_used_up = shrunk.is_some() && may_be_used_up && finding.diverged.take().is_some();
        finding.needs_data |= is_used_up && !found.is_silent();
        if is_used_up || finding.attempts == 0 {
            (finding.reproduced, finding.attempts) = (1, 1);
        }
        let only_reads = shrunk.as_ref().is_some_and(|history| history.0.iter().all(|taken| !taken.wrote));
        if found.is_silent() && only_reads && finding.reproduced == 0 {
            return self.withdraw(session).map(|()| false);
        }
        if shrunk.is_none() && finding.reproduced == 0 && is_false_alarm(session, found, &finding)? {
            return self.withdraw(session).map(|()| false);
        }
        session.recorder().write(|writer| writer.finding(&finding))?;
        if finding.reproduced > 0 {
            confirmed.push(finding.failure.clone());
        }
        let has_time = finding.steps.len() <= MOST_PICTURES || began.elapsed() + replay_time < time;
        if finding.reproduced > 0 && has_time && !found.is_slow {
            film(session, &finding)?;
        }
        Ok(true)
    }

    pub fn withdraw(&self, session: &Session<'_>) -> Result<()> {
        let failure = &self.found.failure;
        session.recorder().write(|writer| writer.withdraw(&failure.id))?;
        if self.found.is_cut_short {
            return Ok(());
        }
        session.note(Note::new("unconfirmed", format!("Seen once, and not on replay: {}", failure.message)))
    }

    /// Returns the shortest history that shows the failure, if any does. The finding is marked if that history may work
    /// only with what exploring left on the server.
    fn shrink(
        &mut self,
        session: &mut Session<'_>,
        deadline: Instant,
        finding: &mut Finding,
    ) -> Result<Option<StepHistory>> {
        let (found, shares_data, restores_server) =
            (self.found, session.shares_data(), session.restores_server());
        let mut shrinker = Shrinker::new(session, &found.failure, &mut self.memory, deadline);
        let mut failing = match self.failing.clone() {
            None => shrinker.reproduce(&found.histories)?,
            failing => failing,
        };
        // Another worker may have made its data, which a reset of the server takes away.
        if failing.is_none() && shares_data && restores_server {
            let first = &found.histories[0];
            failing =
                match shrinker.with_its_data(first.clone())?.filter(|history| history.len() > first.len()) {
                    None => shrinker.after_any_write(first, found.writes)?,
                    complete => complete,
                };
        }
        let Some(failing) = failing else { return Ok(None) };
        if shrinker.is_silent_on_used_server() {
            let (shortest, needs_data) = shrinker.shrink_on_used_server(failing)?;
            finding.needs_data = needs_data;
            return Ok(Some(shortest));
        }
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
}

/// Whether a failure that no replay has shown may have come from the machine, or from statewalk itself.
fn is_false_alarm(session: &mut Session<'_>, found: &UnconfirmedFinding, finding: &Finding) -> Result<bool> {
    let Some(oracle) = oracle_of(found.failure.kind) else { return Ok(false) };
    // A timer that fired early may have overtaken work that no driver sees.
    let may_be_moved_clock = found.moved_clock && finding.diverged.is_none() && !oracle.judges_server();
    Ok(oracle.needs_replay()
        || may_be_moved_clock
        || needs_moved_clock(session, &finding.steps, &found.failure)?)
}

/// Replays the finding's steps and counts. No replay but the first begins after `deadline`, and one that is under way at
/// `cut_off` is given up.
fn count_replays(
    session: &mut Session<'_>,
    finding: &mut Finding,
    deadline: Instant,
    cut_off: Option<Instant>,
) -> Result<()> {
    let path = PathStep::all(&finding.steps);
    loop {
        let policy = FollowPolicy { deadline: cut_off, ..FollowPolicy::REPLAY };
        let verdict = reproduce(session, &path, &finding.failure, policy)?;
        if matches!(verdict, ReplayVerdict::Diverged(_)) && cut_off.is_some_and(|end| Instant::now() > end) {
            return Ok(());
        }
        finding.attempts += 1;
        finding.reproduced += u32::from(verdict == ReplayVerdict::Reproduced);
        finding.diverged = match verdict {
            ReplayVerdict::Diverged(index) if finding.reproduced == 0 => {
                Some(Divergence { step: index + 1, reason: hindrance(&finding.steps[index], session) })
            }
            _ => None,
        };
        let is_steady = finding.reproduced == finding.attempts || finding.diverged.is_some();
        let needed = if is_steady { ATTEMPTS } else { FLAKY_ATTEMPTS };
        if finding.attempts >= needed || Instant::now() > deadline {
            return Ok(());
        }
    }
}
