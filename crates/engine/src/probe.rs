//! Takes the further steps that an oracle needs to settle a suspicion.

use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_ui::{Action, Failure, FailureKind, StepPurpose, ValueClass};

use crate::oracles::{self, ProbedApp, Suspicion};
use crate::{
    FollowPolicy, Move, Observation, ReplayVerdict, Result, Session, Settings, make_move, reproduce,
};

/// Runs the probe of this kind's oracle, if it has one. After a failure, only a reset may follow.
pub fn probe(session: &mut Session<'_>, kind: FailureKind) -> Result<Option<Observation>> {
    let Some(probe) = session.probe_for(kind) else { return Ok(None) };
    let steps = session.history().len();
    Ok(Some(probe(session)?.map(|failure| session.fail_after(steps, failure)).unwrap_or_default()))
}

/// Rechecks what the oracles suspect of the screen that is shown, if anything. With a `sought` failure, only that
/// counts. After a failure, only a reset may follow.
pub fn recheck(session: &mut Session<'_>, sought: Option<&Failure>) -> Result<Option<Observation>> {
    let Some(Suspicion { failure, recheck, .. }) = session.suspicions.take(sought) else { return Ok(None) };
    let steps = session.history().len();
    session.suspicions.is_paused = true;
    let is_confirmed = recheck(session);
    session.suspicions.is_paused = false;
    let is_confirmed = is_confirmed?;
    tracing::debug!(failure.message, is_confirmed, "rechecked");
    if session.mode().purpose == StepPurpose::Explore {
        session.suspicions.settle(&failure, is_confirmed);
    }
    Ok(Some(if is_confirmed { session.fail_after(steps, failure) } else { Observation::default() }))
}

/// Settles all that the steps since the reset have left open, until a failure is found that is not known. Only a reset
/// may follow.
pub fn probe_all(session: &mut Session<'_>, is_known: impl Fn(&Failure) -> bool) -> Result<Observation> {
    let (history, overtaken) = (session.history().clone(), session.suspicions.take_overtaken());
    if let Some(seen) = recheck(session, None)?.filter(|seen| !seen.failures.iter().all(&is_known)) {
        return Ok(seen);
    }
    for kind in oracles::kinds() {
        if let Some(seen) = probe(session, kind)?.filter(Observation::has_failed) {
            return Ok(seen);
        }
    }
    // A recheck in the middle would have disturbed the later steps, so the steps up to there are taken again.
    for (failure, steps) in overtaken {
        if is_known(&failure) || session.settings().ignores(&failure) {
            continue;
        }
        session.reset_client()?;
        let policy = FollowPolicy { resets: false, ..FollowPolicy::REPLAY };
        if reproduce(session, &history.path_steps(0..steps), &failure, policy)? == ReplayVerdict::Reproduced {
            return Ok(Observation { failures: vec![failure], ..Observation::default() });
        }
    }
    Ok(Observation::default())
}

impl ProbedApp for Session<'_> {
    fn observed(&self) -> Option<Arc<ObservedScreen>> {
        Session::observed(self)
    }

    fn settings(&self) -> &Settings {
        Session::settings(self)
    }

    fn make(&mut self, chosen: &Move) -> Result<()> {
        make_move(self, chosen).map(drop)
    }

    fn act(&mut self, action: &Action) -> Result<Observation> {
        Session::act(self, action, ValueClass::Valid)
    }

    fn wait(&mut self) -> Result<()> {
        Session::wait(self).map(drop)
    }
}
