//! Takes a path on the app from a reset, and tells whether a failure shows again.

use statewalk_ui::{Action, Failure, FailureKind, Finding, Purpose, Step, ValueClass};

use crate::guard::Guard;
use crate::session::{Seen, Session};
use crate::trail::Proposal;
use crate::{App, Result, Settings};

/// How sure a replay must be that a flaky failure would have shown, before it says "fixed".
const CONFIDENCE: f64 = 0.99;
const UNPROVEN_ATTEMPTS: u32 = 8;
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

#[derive(Clone, Debug, PartialEq)]
pub struct Replayed {
    pub verdict: Verdict,
    pub attempts: u32,
    /// The other failures that the steps met, but for those that are known or ignored.
    pub others: Vec<Failure>,
    /// Whether the server did not serve the last step of some attempt, which so may not have got as far as the failure.
    pub was_unserved: bool,
}

/// How a path is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Every step must be found, and late work is waited for.
    Strict,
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
    let mut replayed =
        Replayed { verdict: Verdict::Fixed, attempts: 0, others: Vec::new(), was_unserved: false };
    let mut whole = 0;
    while whole < attempts_needed(finding) && replayed.attempts < whole + 2 {
        replayed.attempts += 1;
        match session.follow(&path, &finding.failure, Manner::Strict)? {
            Verdict::Reproduced => return Ok(Replayed { verdict: Verdict::Reproduced, ..replayed }),
            Verdict::Fixed => {
                whole += 1;
                replayed.was_unserved |= session.was_unserved;
            }
            diverged => replayed.verdict = diverged,
        }
    }
    for failure in std::mem::take(&mut session.met_on_the_way) {
        if !settings.is_known(&failure) && !settings.ignores(&failure) && !session.doubts(&failure) {
            replayed.others.push(failure);
        }
    }
    Ok(if whole == attempts_needed(finding) {
        Replayed { verdict: Verdict::Fixed, ..replayed }
    } else {
        replayed
    })
}

/// So many attempts all miss a failure that is still there with a chance below what [`CONFIDENCE`] leaves. The chance of
/// each miss is taken by Laplace's rule, from the replays before it. Of steps that never showed the failure, no number
/// of misses proves anything, so they are merely given a few tries.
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

impl Session<'_> {
    /// Whether the failure shows each time that the app's clock is moved on, and not at the app's own pace.
    pub fn needs_moved_clock(&mut self, path: &[Step], failure: &Failure) -> Result<bool> {
        let path: Vec<Proposal> = path.iter().cloned().map(Proposal::from).collect();
        let hurried = self.hurries;
        for (hurries, expected) in
            [(false, Verdict::Fixed), (true, Verdict::Reproduced), (true, Verdict::Reproduced)]
        {
            self.hurries = hurries;
            let verdict = self.follow(&path, failure, Manner::Strict);
            self.hurries = hurried;
            if verdict? != expected || self.has_moved_clock != hurries {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the failure is among those that were seen. The others are kept.
    fn shows(&mut self, seen: &Seen, failure: &Failure) -> bool {
        for other in seen.failures.iter().filter(|other| !other.is_same(failure)) {
            if !self.met_on_the_way.iter().any(|met| met.is_same(other)) {
                self.met_on_the_way.push(other.clone());
            }
        }
        seen.failures.iter().any(|each| each.is_same(failure))
    }

    /// Follows a path until the failure shows. The session's trail then holds the steps that were taken.
    pub fn follow(&mut self, path: &[Proposal], failure: &Failure, manner: Manner) -> Result<Verdict> {
        let waits = manner != Manner::Lenient { waits: false };
        let mut renamed = Vec::new();
        let opened = self.reset()?;
        self.was_unserved = opened.lacks_answer;
        if self.shows(&opened, failure) {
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
                    Some(seen) if self.shows(&seen, failure) => return Ok(Verdict::Reproduced),
                    Some(_) => action = self.resolve(&steps, manner),
                    None => break,
                }
            }
            action.iter().try_for_each(|action| self.shoot(Some((action, &steps[0]))))?;
            let seen = action.map(|action| self.act(&action, ValueClass::Valid)).transpose()?;
            seen.iter().for_each(|seen| self.note_load(seen.loaded));
            self.was_unserved = seen.as_ref().is_some_and(|seen| {
                seen.lacks_answer || (seen.lacks_session && failure.kind == FailureKind::Http)
            });
            if seen.as_ref().is_some_and(|seen| self.shows(seen, failure)) {
                return Ok(Verdict::Reproduced);
            }
            if manner.is_strict() && seen.is_none_or(|seen| seen.refused) {
                return Ok(Verdict::Diverged(index));
            }
        }
        let shows_late = match failure.kind {
            FailureKind::DeadEnd => self.examine_dialog()?.is_some_and(|found| found.is_same(failure)),
            _ => waits && self.scene.is_some() && self.wait()?.is_some_and(|seen| self.shows(&seen, failure)),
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

#[cfg(test)]
mod tests {
    use statewalk_ui::Reset;

    use super::*;

    #[test]
    fn a_rare_failure_needs_as_many_replays_as_the_certainty_asks() {
        let needed = |reproduced, attempts| {
            let failure = crate::oracle::failure(FailureKind::Exception, String::new(), "");
            let (steps, reset) = (Vec::new(), Reset::Client);
            attempts_needed(&Finding {
                failure,
                steps,
                reproduced,
                attempts,
                reset,
                needs_data: false,
                known: false,
            })
        };
        // After 3 of 3, five misses in a row have a chance of 1 in 126. After 1 of 8, n have 72 in (8 + n)(9 + n).
        assert_eq!((needed(3, 3), needed(1, 8)), (5, 77));
    }
}
