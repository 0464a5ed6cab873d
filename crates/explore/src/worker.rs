//! One driver's part in exploring: ask the strategy, make the move, and tell what came of it.
//!
//! A worker holds the floor while it uses the app. The server is restored only by one who holds it alone,
//! and every other worker then begins a new episode.

use std::collections::HashSet;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};
use std::time::Instant;

use statewalk_model::ScreenId;
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Failure, Gesture, Note, Purpose, Reset, Stop, ValueClass};

use crate::assisting::Help;
use crate::confirm::Sighting;
use crate::dead_end::Suspects;
use crate::guard::Guard;
use crate::moves::{Move, moves};
use crate::replay::{Manner, Verdict};
use crate::session::Session;
use crate::strategy::{Choice, Effect, Outlook, Strategy};
use crate::trail::Proposal;
use crate::{Result, addresses, lock, system};

/// The start is given up on after it has hung or crashed this many times in a row.
const MOST_FAILED_STARTS: usize = 2;

/// Restoring the server cuts the others' episodes short, so it waits for this many steps for each of them.
const STEPS_BETWEEN_RESTORES: usize = 100;

/// What the workers share besides the ledger. Whoever needs both locks the ledger last.
pub struct Crew {
    pub strategy: Mutex<Box<dyn Strategy>>,
    pub sightings: Mutex<Vec<Sighting>>,
    /// Counts the times that the server has been restored.
    pub floor: RwLock<u32>,
    pub stop: OnceLock<Stop>,
}

impl Crew {
    /// One worker's error ends the run for all. One that has lost its browser for good leaves the run to the others.
    pub fn ended(&self, result: Result<()>) -> Result<()> {
        if let Some(error) = result.as_ref().err().filter(|error| !error.is_loss()) {
            self.stop.get_or_init(|| if error.is_cancelled() { Stop::Interrupted } else { Stop::Error });
        }
        result
    }
}

pub struct Worker<'c, 'a> {
    pub session: Session<'a>,
    pub crew: &'c Crew,
    pub help: Help,
    suspects: Suspects,
    /// The screens on which late work has been waited for.
    waited: HashSet<ScreenId>,
    failed_starts: usize,
    /// The floor's count when its episode began.
    restored: Option<u32>,
    /// The steps of the run when it last restored the server.
    last_restored: Option<usize>,
}

/// Without this, the others would use up the run's time before a panic showed.
struct StopOnPanic<'c>(&'c Crew);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop.get_or_init(|| Stop::Error);
        }
    }
}

impl<'c, 'a> Worker<'c, 'a> {
    pub fn new(session: Session<'a>, crew: &'c Crew) -> Self {
        Self {
            session,
            crew,
            help: Help::default(),
            suspects: Suspects::default(),
            waited: HashSet::new(),
            failed_starts: 0,
            restored: None,
            last_restored: None,
        }
    }

    pub fn work(&mut self, show: &mut dyn FnMut(&Session<'a>)) -> Result<()> {
        let _guard = StopOnPanic(self.crew);
        loop {
            show(&self.session);
            self.ask_for_help(show)?;
            if let Some(stop) = self.reason_to_stop() {
                self.crew.stop.get_or_init(|| stop);
                return Ok(());
            }
            let floor = self.crew.floor.read().unwrap_or_else(PoisonError::into_inner);
            let choice = if self.restored == Some(*floor) { self.choose()? } else { Choice::Reset };
            match choice {
                Choice::Move(chosen) => self.make(&chosen)?,
                Choice::Open(address) => self.open(address)?,
                Choice::Reset => {
                    drop(floor);
                    self.reset()?;
                    self.repeat_lesson()?;
                }
            }
        }
    }

    fn number(&self) -> usize {
        self.session.worker.into()
    }

    pub fn reason_to_stop(&self) -> Option<Stop> {
        let settings = self.session.settings;
        let is_new = |Sighting { failure, .. }: &Sighting| {
            !settings.is_known(failure) && !self.session.doubts(failure)
        };
        let may_fail = settings.fail_fast && self.session.ledger().model.steps >= settings.least_steps;
        let has_failed = may_fail && lock(&self.crew.sightings).iter().any(is_new);
        let is_exhausted = lock(&self.crew.strategy).is_exhausted() && !self.is_freshly_helped();
        let reasons = [
            (self.session.app.cancel.is_interrupted(), Stop::Interrupted),
            (has_failed, Stop::FailFast),
            (self.session.is_out_of_steps(), Stop::Steps),
            (
                settings.time.is_some_and(|time| self.session.began.elapsed() >= time + self.help.time),
                Stop::Time,
            ),
            (is_exhausted || self.failed_starts >= MOST_FAILED_STARTS, Stop::Exhausted),
        ];
        self.crew.stop.get().copied().or(reasons.into_iter().find(|(holds, _)| *holds).map(|(_, stop)| stop))
    }

    pub fn reset(&mut self) -> Result<()> {
        let began = Instant::now();
        let (steps, helpers) =
            (self.session.ledger().model.steps, usize::from(self.session.settings.jobs) - 1);
        let is_due =
            self.last_restored.is_none_or(|last| steps - last.min(steps) >= helpers * STEPS_BETWEEN_RESTORES);
        let kind = if is_due { self.session.kind_of_reset() } else { Reset::Client };
        if kind == Reset::Server {
            self.last_restored = Some(steps);
            let mut alone = self.crew.floor.write().unwrap_or_else(PoisonError::into_inner);
            *alone += 1;
            self.session.restore_server()?;
        }
        let floor = self.crew.floor.read().unwrap_or_else(PoisonError::into_inner);
        self.restored = Some(*floor);
        let effect = Effect { seen: self.session.restart(kind)?, time: began.elapsed(), ..Effect::default() };
        self.failed_starts = if self.session.scene.is_some() { 0 } else { self.failed_starts + 1 };
        let now = self.outlook()?;
        lock(&self.crew.strategy).begin_episode(self.number(), &effect, now);
        self.sight(effect.seen.failures)
    }

    /// A run that was cut off has findings that were never replayed. Each that shows again is a sighting.
    pub fn seek_unconfirmed(&mut self) -> Result<()> {
        let found = self.session.settings.found.iter();
        for finding in found.filter(|finding| finding.attempts == 0) {
            let path: Vec<Proposal> = finding.steps.iter().cloned().map(Proposal::from).collect();
            self.session.purpose = Purpose::Confirm;
            let verdict = self.session.follow(&path, &finding.failure, Manner::Lenient { waits: true });
            self.session.purpose = Purpose::Explore;
            self.sight(Vec::from_iter((verdict? == Verdict::Reproduced).then(|| finding.failure.clone())))?;
        }
        Ok(())
    }

    /// A reply that no step waited for may be what the screen still has to offer, so a stall waits for it.
    fn choose(&mut self) -> Result<Choice> {
        let is_stalled = lock(&self.crew.strategy).is_stalled();
        let screen = self.session.scene.as_ref().map(|scene| scene.screen).filter(|_| is_stalled);
        if screen.is_some_and(|screen| self.waited.insert(screen))
            && let Some(seen) = self.session.wait()?
        {
            self.look_again()?;
            self.sight(seen.failures)?;
        }
        Ok(lock(&self.crew.strategy).choose(self.number(), self.session.trail.len()))
    }

    fn make(&mut self, chosen: &Move) -> Result<()> {
        let before = self.session.scene.clone();
        let effect = self.session.make(chosen)?;
        let now = self.outlook()?;
        let is_suspect = before
            .zip(now.as_ref())
            .is_some_and(|(before, now)| self.suspects.add(&before, chosen, &now.scene, &now.moves));
        lock(&self.crew.strategy).learn(self.number(), &effect, now);
        self.sight(effect.seen.failures)?;
        if is_suspect && self.reason_to_stop().is_none() {
            match self.session.examine_dialog()? {
                Some(dead_end) => {
                    self.sight(vec![dead_end])?;
                    // The trail no longer holds all that was done.
                    self.restored = None;
                }
                None => self.look_again()?,
            }
        }
        Ok(())
    }

    fn open(&mut self, address: String) -> Result<()> {
        let began = Instant::now();
        let seen = self.session.act(&Action::global(Gesture::Open { address }), ValueClass::Valid)?;
        let effect = Effect { seen, steps: 1, time: began.elapsed(), ..Effect::default() };
        let now = self.outlook()?;
        lock(&self.crew.strategy).learn(self.number(), &effect, now);
        self.sight(effect.seen.failures)
    }

    pub fn look_again(&mut self) -> Result<()> {
        let now = self.outlook()?;
        lock(&self.crew.strategy).look_again(self.number(), now);
        Ok(())
    }

    fn outlook(&mut self) -> Result<Option<Outlook>> {
        let Some(scene) = self.session.scene.clone() else { return Ok(None) };
        let settings = self.session.settings;
        let guard = Guard::new(&scene.snapshot, settings);
        let mut moves = moves(&scene, &guard);
        if settings.system_events || scene.snapshot.is_mobile() {
            system::offer(&scene, &self.session.trail, settings.strategy, &mut moves);
        }
        let may_open = guard.may_open() && !self.session.trail.is_offline();
        let mut addresses = Vec::new();
        if settings.strategy.reads_addresses() {
            addresses = addresses::read(&scene.snapshot, &self.session.sources()?, &guard);
        }
        Ok(Some(Outlook {
            scene: scene.clone(),
            moves,
            may_open,
            may_return: guard.may_open_address(without_origin(&scene.snapshot.url)),
            addresses,
        }))
    }

    /// A failure goes into the trace at once, so that it is there even if the run is killed.
    pub fn sight(&mut self, failures: Vec<Failure>) -> Result<()> {
        let (session, mut sightings) = (&self.session, lock(&self.crew.sightings));
        for failure in failures {
            if session.settings.ignores(&failure) {
                session.note(Note::new("ignored", format!("Ignored by a rule: {}", failure.message)))?;
            } else if session
                .settings
                .found
                .iter()
                .any(|found| found.failure.is_same(&failure) && found.reproduced > 0)
            {
                continue;
            } else if let Some(known) = sightings.iter_mut().find(|known| known.failure.is_same(&failure)) {
                known.add(session);
            } else {
                let sighting = Sighting::new(failure, session);
                let finding = session.unconfirmed(&sighting);
                session.ledger().write(|writer| writer.finding(&finding))?;
                sightings.push(sighting);
            }
        }
        Ok(())
    }
}
