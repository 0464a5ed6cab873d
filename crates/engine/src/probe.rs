//! Takes the further steps that an oracle needs to settle a suspicion.

use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_ui::FailureKind;

use crate::oracles::{self, ProbedApp};
use crate::{Move, Observation, Result, Session, Settings, make_move};

/// Runs the probe of this kind's oracle, if it has one. After a failure, only a reset may follow.
pub fn probe(session: &mut Session<'_>, kind: FailureKind) -> Result<Option<Observation>> {
    let Some(probe) = session.probe_for(kind) else { return Ok(None) };
    let steps = session.history().len();
    Ok(Some(probe(session)?.map(|failure| session.fail_after(steps, failure)).unwrap_or_default()))
}

/// Runs every oracle's probe until one finds a failure. Only a reset may follow.
pub fn probe_all(session: &mut Session<'_>) -> Result<Observation> {
    for kind in oracles::kinds() {
        if let Some(seen) = probe(session, kind)?.filter(Observation::has_failed) {
            return Ok(seen);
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

    fn wait(&mut self) -> Result<()> {
        Session::wait(self).map(drop)
    }
}
