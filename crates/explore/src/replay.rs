//! Takes a path on the app from a reset, and tells whether a failure shows again.

use statewalk_ui::text::mask;
use statewalk_ui::{Action, Failure, FailureKind, Finding, Purpose, Step, ValueClass};

use crate::guard::Guard;
use crate::session::{Seen, Session};
use crate::trail::Proposal;
use crate::{App, Result, Settings};

/// How sure a replay must be that a flaky failure would have shown, before it says "fixed".
const CONFIDENCE: f64 = 0.99;
const MOST_REPLAYS: u32 = 20;
/// Work that is waited for may start more, this many times over.
const MOST_WAITS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Reproduced,
    /// Every step was taken, and the failure did not show.
    Fixed,
    /// The step with this index could not be taken.
    Diverged(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replayed {
    pub verdict: Verdict,
    pub attempts: u32,
}

/// How a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Every step must be found, and late work is waited for.
    Strict,
    /// The same in code that may have changed, where a failure may come from another place.
    Later,
    /// A look-alike may stand in for a control, and steps that cannot be found are left out.
    Lenient { waits: bool },
}

impl Manner {
    fn is_strict(self) -> bool {
        !matches!(self, Self::Lenient { .. })
    }
}

/// Replays a finding as often as its flakiness needs.
pub fn replay(app: App, settings: &Settings, finding: &Finding) -> Result<Replayed> {
    let mut session = Session::new(app, settings, None);
    session.purpose = Purpose::Confirm;
    let path: Vec<Proposal> = finding.steps.iter().cloned().map(Proposal::from).collect();
    let mut replayed = Replayed { verdict: Verdict::Fixed, attempts: 0 };
    let mut whole = 0;
    while whole < attempts_needed(finding) && replayed.attempts < whole + 2 {
        replayed.attempts += 1;
        match session.follow(&path, &finding.failure, Manner::Later)? {
            Verdict::Reproduced => return Ok(Replayed { verdict: Verdict::Reproduced, ..replayed }),
            Verdict::Fixed => whole += 1,
            diverged => replayed.verdict = diverged,
        }
    }
    Ok(if whole == attempts_needed(finding) {
        Replayed { verdict: Verdict::Fixed, ..replayed }
    } else {
        replayed
    })
}

/// The chance that one attempt shows the failure is taken by Laplace's rule.
fn attempts_needed(finding: &Finding) -> u32 {
    let chance = f64::from(finding.reproduced + 1) / f64::from(finding.attempts.max(finding.reproduced) + 2);
    (((1.0 - CONFIDENCE).ln() / (1.0 - chance).ln()).ceil() as u32).clamp(1, MOST_REPLAYS)
}

impl Session<'_> {
    /// Follows a path until the failure shows. The session's trail then holds the steps that were taken.
    pub fn follow(&mut self, path: &[Proposal], failure: &Failure, manner: Manner) -> Result<Verdict> {
        let says_same =
            |each: &Failure| each.kind == failure.kind && mask(&each.message) == mask(&failure.message);
        let is_it = |each: &Failure| each.id == failure.id || (manner == Manner::Later && says_same(each));
        let shows = |seen: &Seen| seen.failures.iter().any(is_it);
        let waits = manner != Manner::Lenient { waits: false };
        let mut renamed = Vec::new();
        if shows(&self.reset()?) {
            return Ok(Verdict::Reproduced);
        }
        for (index, proposal) in path.iter().enumerate() {
            let steps: Vec<Step> = [&proposal.exact]
                .into_iter()
                .chain(&proposal.loose)
                .map(|step| step.freshened(&mut renamed, || self.values.renew().to_owned()))
                .collect();
            let mut action = self.resolve(&steps, manner);
            for _ in 0..if waits { MOST_WAITS } else { 0 } {
                if action.is_some() || self.scene.is_none() {
                    break;
                }
                match self.wait()? {
                    Some(seen) if shows(&seen) => return Ok(Verdict::Reproduced),
                    Some(_) => action = self.resolve(&steps, manner),
                    None => break,
                }
            }
            action.iter().try_for_each(|action| self.shoot(Some((action, &steps[0]))))?;
            let seen = action.map(|action| self.act(&action, ValueClass::Valid)).transpose()?;
            seen.iter().for_each(|seen| self.note_load(seen.loaded));
            if seen.as_ref().is_some_and(shows) {
                return Ok(Verdict::Reproduced);
            }
            if manner.is_strict() && seen.is_none_or(|seen| seen.refused) {
                return Ok(Verdict::Diverged(index));
            }
        }
        let shows_late = match failure.kind {
            FailureKind::DeadEnd => self.examine_dialog()?.is_some_and(|found| found.id == failure.id),
            _ => waits && self.scene.is_some() && self.wait()?.is_some_and(|seen| shows(&seen)),
        };
        Ok(if shows_late { Verdict::Reproduced } else { Verdict::Fixed })
    }

    fn resolve(&self, steps: &[Step], manner: Manner) -> Option<Action> {
        let snapshot = &self.scene.as_ref()?.snapshot;
        // The steps that were cut may have made or removed its look-alikes.
        let guess = || {
            let loosest = steps.last().filter(|_| !manner.is_strict())?;
            loosest.try_map(|locator| locator.guess(snapshot))
        };
        let action = steps.iter().find_map(|step| step.resolve(snapshot)).or_else(guess)?;
        Guard::new(snapshot, self.settings).allows(&action).then_some(action)
    }
}
