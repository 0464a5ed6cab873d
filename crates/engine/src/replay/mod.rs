//! Follows a path from a reset, and tells whether a failure shows again.

mod film;

use std::ops::ControlFlow;

use statewalk_ui::{Failure, Finding, Step};

use crate::follow::{FollowPolicy, FollowResult, ObservedAfter, PathEnd, PathObserver, follow};
use crate::{
    App, Observation, PathStep, Result, SameFailure, SeenFailure, Session, SessionMode, Settings, oracle_of,
    probe, recheck,
};

pub use film::{MOST_PICTURES, film};

/// How sure a replay must be that a flaky failure would have shown, before it says "fixed".
const CONFIDENCE: f64 = 0.99;
/// Steps that have never shown their failure get this many tries. No number of misses would prove anything.
const UNPROVEN_ATTEMPTS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplayVerdict {
    Reproduced,
    /// Every step was taken, and the failure did not show.
    Fixed,
    /// The step with this index could not be taken.
    Diverged(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReplayResult {
    pub verdict: ReplayVerdict,
    pub attempts: u32,
    /// The other failures that the steps met, except those that are known or ignored.
    pub others: Vec<Failure>,
    /// Whether the server turned away the last step of some attempt, which then may not have reached the failure.
    pub was_unserved: bool,
    /// Why the last attempt that diverged could not take its step.
    pub hindrance: Option<String>,
}

/// Replays a finding as often as its flakiness needs.
pub fn replay(app: App, settings: &Settings, finding: &Finding) -> Result<ReplayResult> {
    let session = &mut Session::new(app, settings, SessionMode::REPLAYING, None);
    let (path, needed) = (PathStep::all(&finding.steps), attempts_needed(finding));
    let mut result = ReplayResult {
        verdict: ReplayVerdict::Fixed,
        attempts: 0,
        others: Vec::new(),
        was_unserved: false,
        hindrance: None,
    };
    let mut completed = 0;
    while completed < needed && result.attempts < completed + 2 {
        result.attempts += 1;
        let mut seeker = FailureSeeker::new(&finding.failure, FollowPolicy::REPLAY);
        match seeker.seek(session, &path)? {
            ReplayVerdict::Reproduced => {
                return Ok(ReplayResult { verdict: ReplayVerdict::Reproduced, ..result });
            }
            ReplayVerdict::Fixed => {
                completed += 1;
                result.was_unserved |= seeker.was_unserved;
            }
            ReplayVerdict::Diverged(index) => {
                result.verdict = ReplayVerdict::Diverged(index);
                result.hindrance = Some(crate::hindrance(&finding.steps[index], session));
            }
        }
    }
    if completed == needed {
        result.verdict = ReplayVerdict::Fixed;
    }
    let others = reportable_failures(session, |failure| settings.is_known(failure));
    Ok(ReplayResult { others: others.into_iter().map(|other| other.failure).collect(), ..result })
}

/// How many attempts must all miss, for the chance of that to be below what [`CONFIDENCE`] leaves if the failure is
/// still there. The chance of each miss is taken by Laplace's rule, from the replays before it.
fn attempts_needed(finding: &Finding) -> u32 {
    if finding.reproduced == 0 {
        return UNPROVEN_ATTEMPTS;
    }
    let (attempts, mut all_miss, mut needed) = (finding.attempts.max(finding.reproduced), 1.0, 0);
    while all_miss > 1.0 - CONFIDENCE {
        all_miss *= f64::from(attempts - finding.reproduced + needed + 1) / f64::from(attempts + needed + 2);
        needed += 1;
    }
    needed
}

/// Follows the path once, until the failure shows.
pub fn reproduce(
    session: &mut Session<'_>,
    path: &[PathStep],
    failure: &Failure,
    policy: FollowPolicy,
) -> Result<ReplayVerdict> {
    FailureSeeker::new(failure, policy).seek(session, path)
}

/// Whether the failure shows each time that the app's clock is moved on, and not at the app's own pace.
pub fn needs_moved_clock(session: &mut Session<'_>, steps: &[Step], failure: &Failure) -> Result<bool> {
    let path = PathStep::all(steps);
    for moves_clock in [false, true, true] {
        let mode = SessionMode { moves_clock, signs_in_again: true, ..session.mode() };
        let verdict =
            session.in_mode(mode, |session| reproduce(session, &path, failure, FollowPolicy::REPLAY))?;
        let expected = if moves_clock { ReplayVerdict::Reproduced } else { ReplayVerdict::Fixed };
        if verdict != expected || session.status().episode_moved_clock != moves_clock {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The session's failures that are neither known nor ignored. Each is replayed, to leave out the ones that exploring
/// would leave out too: those that need the moved clock, and those that a busy machine only seemed to have.
pub fn new_failures(
    session: &mut Session<'_>,
    is_known: impl Fn(&Failure) -> bool,
) -> Result<Vec<SeenFailure>> {
    let mut confirmed = Vec::new();
    for seen in reportable_failures(session, is_known) {
        let SeenFailure { failure, steps, .. } = &seen;
        let is_real = if oracle_of(failure.kind).is_some_and(|oracle| oracle.needs_replay()) {
            let mode = SessionMode { signs_in_again: true, ..session.mode() };
            let path = PathStep::all(steps);
            session.in_mode(mode, |session| reproduce(session, &path, failure, FollowPolicy::REPLAY))?
                != ReplayVerdict::Fixed
        } else {
            !needs_moved_clock(session, steps, failure)?
        };
        if is_real {
            confirmed.push(seen);
        }
    }
    Ok(confirmed)
}

fn reportable_failures(session: &Session<'_>, is_known: impl Fn(&Failure) -> bool) -> Vec<SeenFailure> {
    let is_new = |failure| {
        !is_known(failure) && !session.settings().ignores(failure) && !session.is_provisional(failure)
    };
    session.seen_failures().iter().filter(|seen| is_new(&seen.failure)).cloned().collect()
}

/// Ends a path as soon as one failure shows.
struct FailureSeeker<'f> {
    failure: &'f Failure,
    policy: FollowPolicy,
    /// Whether the server turned the last step away.
    was_unserved: bool,
}

impl<'f> FailureSeeker<'f> {
    fn new(failure: &'f Failure, policy: FollowPolicy) -> Self {
        Self { failure, policy, was_unserved: false }
    }

    fn is_in(&self, seen: &Observation) -> bool {
        seen.all_failures().any(|each| each.is_same(self.failure))
    }

    fn seek(&mut self, session: &mut Session<'_>, path: &[PathStep]) -> Result<ReplayVerdict> {
        let end = follow(session, path, self.policy, self)?;
        self.verdict(session, end)
    }

    /// After the last step, the failure may still show in its oracle's probe, or once the app's late work is done.
    fn verdict(&self, session: &mut Session<'_>, end: PathEnd) -> Result<ReplayVerdict> {
        let late = match end {
            PathEnd::Stopped => return Ok(ReplayVerdict::Reproduced),
            PathEnd::Diverged(index) => return Ok(ReplayVerdict::Diverged(index)),
            PathEnd::Completed => self.after_last_step(session)?,
        };
        let shows_late = late.is_some_and(|seen| self.is_in(&seen));
        Ok(if shows_late { ReplayVerdict::Reproduced } else { ReplayVerdict::Fixed })
    }

    fn after_last_step(&self, session: &mut Session<'_>) -> Result<Option<Observation>> {
        if let Some(rechecked) = recheck(session, Some(self.failure))? {
            return Ok(Some(rechecked));
        }
        match probe(session, self.failure.kind)? {
            None if self.policy.waits => session.wait(),
            probed => Ok(probed),
        }
    }
}

impl PathObserver for FailureSeeker<'_> {
    fn observe(&mut self, _: &mut Session, after: ObservedAfter, seen: &Observation) -> FollowResult {
        let needs_session = oracle_of(self.failure.kind).is_some_and(|oracle| oracle.judges_server());
        match after {
            ObservedAfter::Reset => self.was_unserved = seen.lacks_answer,
            ObservedAfter::Step(_) => {
                self.was_unserved = seen.lacks_answer || (seen.lacks_session && needs_session)
            }
            ObservedAfter::Wait | ObservedAfter::Refusal => {}
        }
        Ok(if self.is_in(seen) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

#[cfg(test)]
mod tests {
    use statewalk_ui::{FailureKind, ResetKind};

    use super::*;

    #[test]
    fn a_rare_failure_needs_as_many_replays_as_the_certainty_asks() {
        let needed = |reproduced, attempts| {
            let failure = crate::oracles::failure(FailureKind::EXCEPTION, String::new(), "");
            let (steps, reset) = (Vec::new(), ResetKind::Client);
            let (needs_data, known, diverged) = (false, false, None);
            attempts_needed(&Finding {
                failure,
                steps,
                reproduced,
                attempts,
                reset,
                needs_data,
                known,
                diverged,
            })
        };
        // After 3 of 3, five misses in a row have a chance of 1 in 126. After 1 of 8, n have 72 in (8 + n)(9 + n).
        assert_eq!((needed(3, 3), needed(1, 8)), (5, 77));
    }
}
