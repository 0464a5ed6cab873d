//! Turns failures into findings: each is replayed, shrunk, and replayed again to count how often it shows.

use std::time::{Duration, Instant};

use statewalk_ui::{Failure, FailureKind, Finding, Locator, Note, Path, Purpose, Reset};

use crate::Result;
use crate::filming::MOST_PICTURES;
use crate::replay::{Manner, Verdict};
use crate::session::Session;
use crate::shrink::Shrinker;
use crate::trail::{Proposal, Trail};

const ATTEMPTS: u32 = 3;
/// A failure that shows only some of the time is counted over this many.
const FLAKY_ATTEMPTS: u32 = 8;
/// The time for shrinking and counting a failure that each replay has to sit out.
const SLOW_TIME: Duration = Duration::from_secs(10);
/// Of the ways in which a failure was met, this many are kept.
const MOST_TRAILS: usize = 2;

/// A failure and the ways in which exploring met it, shortest first.
pub struct Sighting {
    pub failure: Failure,
    trails: Vec<Trail>,
    /// The ways to the writes between the last time that its step went well and the first time that it failed.
    suspects: Vec<Vec<Proposal>>,
    /// How many writes there had been when it was first met, with one under way for each other worker.
    writes: usize,
    /// Whether it has been met only in steps that moved the app's clock on.
    was_hurried: bool,
    /// Whether its step took too long, as each replay of it then will.
    is_slow: bool,
    /// Whether the end of the run's time cut its step short, so that it is a mere suspicion.
    pub is_cut_short: bool,
}

impl Sighting {
    pub fn new(failure: Failure, session: &Session<'_>) -> Self {
        let provenance = &session.ledger().provenance;
        Self {
            failure,
            trails: vec![session.trail.clone()],
            suspects: provenance.suspects(&session.trail),
            writes: provenance.count() + usize::from(session.settings.jobs) - 1,
            was_hurried: session.has_hurried,
            is_slow: session.was_too_slow,
            is_cut_short: session.cut_short_after.is_some(),
        }
    }

    pub fn add(&mut self, session: &Session<'_>) {
        let trail = &session.trail;
        self.was_hurried &= session.has_hurried;
        if self.trails.len() < MOST_TRAILS || self.trails.iter().any(|known| trail.len() < known.len()) {
            self.trails.push(trail.clone());
            self.trails.sort_by_key(Trail::len);
            self.trails.truncate(MOST_TRAILS);
        }
    }
}

impl Session<'_> {
    /// The finding as it stands before any replay.
    pub fn unconfirmed(&self, sighting: &Sighting) -> Finding {
        Finding {
            failure: sighting.failure.clone(),
            steps: self.path_of(&sighting.trails[0], false),
            reproduced: 0,
            attempts: 0,
            reset: self.kind_of_reset(),
            needs_data: false,
            known: self.settings.is_known(&sighting.failure),
        }
    }

    /// Writes the finding again as it proves to be, and returns whether it stands. A replay that is under way when
    /// `time` is up is finished.
    pub fn confirm(&mut self, sighting: &Sighting, time: Duration) -> Result<bool> {
        let time = if sighting.is_slow { time.min(SLOW_TIME) } else { time };
        let (began, failure) = (Instant::now(), &sighting.failure);
        let mut finding = self.unconfirmed(sighting);
        self.purpose = Purpose::Shrink;
        let best = self.best_trail(sighting, began + time.mul_f32(0.75), &mut finding)?;

        self.purpose = Purpose::Confirm;
        let trail = best.as_ref().unwrap_or(&sighting.trails[0]);
        let mut diverged = false;
        for loose in [false, true] {
            let mut counted =
                Finding { steps: self.path_of(trail, loose), reproduced: 0, attempts: 0, ..finding.clone() };
            diverged = self.count(&mut counted, began + time)?;
            if !loose || counted.reproduced > 0 {
                finding = counted;
            }
            // Names may hold data that is new with every load.
            if !diverged || finding.reproduced > 0 || best.is_none() {
                break;
            }
        }
        // A busy machine looks like a hang, and a slow dialog like a dead end.
        let may_be_slowness = matches!(failure.kind, FailureKind::Hang | FailureKind::DeadEnd);
        // A timer that fired early may have overtaken work that no driver sees.
        let may_be_haste = sighting.was_hurried && !diverged && failure.kind != FailureKind::Http;
        let has_never_shown = best.is_none() && finding.reproduced == 0;
        if has_never_shown
            && (may_be_slowness || may_be_haste || self.needs_moved_clock(&finding.steps, failure)?)
        {
            self.ledger().write(|writer| writer.withdraw(&failure.id))?;
            if !sighting.is_cut_short {
                self.note(Note::new(
                    "unconfirmed",
                    format!("Seen once, and not on replay: {}", failure.message),
                ))?;
            }
            return Ok(false);
        }
        self.ledger().write(|writer| writer.finding(&finding))?;
        let has_time = finding.steps.len() <= MOST_PICTURES || began.elapsed() < time;
        if finding.reproduced > 0 && has_time && !sighting.is_slow && self.ledger().is_written() {
            self.film(&finding)?;
        }
        Ok(true)
    }

    /// Marks the finding if the trail may work only with what exploring left on the server.
    fn best_trail(
        &mut self,
        sighting: &Sighting,
        deadline: Instant,
        finding: &mut Finding,
    ) -> Result<Option<Trail>> {
        if !self.settings.shrink {
            return Ok(None);
        }
        let shares_data = self.shares_data();
        let mut shrinker = Shrinker::new(self, &sighting.failure, deadline);
        let mut found = shrinker.reproduce(&sighting.trails)?;
        // Another worker may have made its data, which a reset of the server takes away.
        if found.is_none() && shares_data && finding.reset == Reset::Server {
            let first = &sighting.trails[0];
            found = match shrinker.ground(first.clone())?.filter(|trail| trail.len() > first.len()) {
                None => shrinker.after_any_write(first, sighting.writes)?,
                grounded => grounded,
            };
        }
        let Some(found) = found else { return Ok(None) };
        let shortest = shrinker.shrink(found)?;
        if finding.reset == Reset::Server {
            return Ok(Some(shortest));
        }
        let grounded = match shrinker.ground(shortest.clone())? {
            Some(grounded) => shrinker
                .shrink(grounded)
                .and_then(|trail| shrinker.after_suspects(trail, &sighting.suspects))?,
            None => None,
        };
        finding.needs_data = grounded.is_none();
        Ok(grounded.or(Some(shortest)))
    }

    /// Replays the finding's steps and counts. Returns whether the last attempt diverged.
    fn count(&mut self, finding: &mut Finding, deadline: Instant) -> Result<bool> {
        let path: Vec<Proposal> = finding.steps.iter().cloned().map(Proposal::from).collect();
        loop {
            let verdict = self.follow(&path, &finding.failure, Manner::Strict)?;
            finding.attempts += 1;
            finding.reproduced += u32::from(verdict == Verdict::Reproduced);
            let diverged = matches!(verdict, Verdict::Diverged(_));
            let is_steady = finding.reproduced == finding.attempts || (diverged && finding.reproduced == 0);
            if finding.attempts >= if is_steady { ATTEMPTS } else { FLAKY_ATTEMPTS }
                || Instant::now() > deadline
            {
                return Ok(diverged);
            }
        }
    }

    /// A wildcard goes in wherever the name was seen to change and the locator still finds the same widget.
    fn path_of(&self, trail: &Trail, loose: bool) -> Path {
        let steps = trail.0.iter().map(|taken| {
            let snapshot = &taken.before.snapshot;
            let exact = if loose {
                taken.action.map(|&handle| Locator::loose(snapshot, handle))
            } else {
                taken.step()
            };
            let mut general = exact.clone();
            self.ledger().model.generalise(&mut general);
            if general.resolve(snapshot).as_ref() == Some(&taken.action) { general } else { exact }
        });
        steps.collect()
    }
}
