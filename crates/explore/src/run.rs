//! A whole run: explore until something says stop, and then confirm what was found.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::SeedableRng;
use statewalk_model::{Scene, ScreenId};
use statewalk_store::{End, TraceWriter};
use statewalk_ui::{Failure, Note, Stop};

use crate::confirm::Sighting;
use crate::dead_end::Suspects;
use crate::guard::Guard;
use crate::guided::{Choice, Effect, Guided};
use crate::moves::{Move, moves};
use crate::session::Session;
use crate::{App, Random, Result, Settings};

/// The bound on confirming after an interrupt.
const HURRIED: Duration = Duration::from_secs(8);
/// The start is given up on after it has hung or crashed this many times in a row.
const MOST_FAILED_STARTS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Exploring,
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
    let mut run = Run {
        session: Session::new(app, settings, Some(writer)),
        strategy: Guided::new(Random::seed_from_u64(!settings.seed)),
        suspects: Suspects::default(),
        sightings: Vec::new(),
        waited: HashSet::new(),
        failed_starts: 0,
        show,
    };
    let explored = run.explore();
    let stopped = match &explored {
        Ok(stop) => *stop,
        Err(error) if error.is_cancelled() => Stop::Interrupted,
        Err(_) => Stop::Error,
    };
    let ms = run.session.began.elapsed().as_millis() as u64;
    run.session.write(|writer| writer.end(End { stopped, ms }))?;
    let confirmed = match explored {
        Err(error) if stopped == Stop::Error => Err(error),
        _ => run.confirm(stopped == Stop::Interrupted),
    };
    confirmed.or_else(|error| if error.is_cancelled() { Ok(()) } else { Err(error) })
}

struct Run<'a> {
    session: Session<'a>,
    strategy: Guided,
    suspects: Suspects,
    sightings: Vec<Sighting>,
    /// The screens on which late work has been waited for.
    waited: HashSet<ScreenId>,
    failed_starts: usize,
    show: &'a mut dyn FnMut(Progress),
}

impl Run<'_> {
    fn explore(&mut self) -> Result<Stop> {
        self.reset()?;
        loop {
            self.report(Phase::Exploring);
            if let Some(stop) = self.reason_to_stop() {
                return Ok(stop);
            }
            self.wait_if_stalled()?;
            match self.strategy.choose(self.session.trail.len()) {
                Choice::Reset => self.reset()?,
                Choice::Move(chosen) => self.make(&chosen)?,
            }
        }
    }

    fn reason_to_stop(&self) -> Option<Stop> {
        let settings = self.session.settings;
        let is_new = |sighting: &Sighting| !settings.baseline.contains(&sighting.failure.id);
        let reasons = [
            (self.session.app.cancel.is_set(), Stop::Interrupted),
            (settings.fail_fast && self.sightings.iter().any(is_new), Stop::FailFast),
            (self.session.is_out_of_steps(), Stop::Steps),
            (settings.time.is_some_and(|time| self.session.began.elapsed() >= time), Stop::Time),
            (self.strategy.is_exhausted() || self.failed_starts >= MOST_FAILED_STARTS, Stop::Exhausted),
        ];
        reasons.into_iter().find(|(holds, _)| *holds).map(|(_, stop)| stop)
    }

    fn reset(&mut self) -> Result<()> {
        let effect = Effect { seen: self.session.reset()?, ..Effect::default() };
        self.failed_starts = if self.session.scene.is_some() { 0 } else { self.failed_starts + 1 };
        self.strategy.learn(&effect, self.now());
        self.sight(effect.seen.failures)
    }

    fn make(&mut self, chosen: &Move) -> Result<()> {
        let before = self.session.scene.clone();
        let effect = self.session.make(chosen)?;
        let now = self.now();
        let is_suspect = before
            .zip(now.as_ref())
            .is_some_and(|(before, (now, open))| self.suspects.add(&before, chosen, now, open));
        self.strategy.learn(&effect, now);
        self.sight(effect.seen.failures)?;
        if is_suspect && self.reason_to_stop().is_none() {
            match self.session.examine_dialog()? {
                Some(dead_end) => {
                    self.sight(vec![dead_end])?;
                    // The trail no longer holds all that was done.
                    self.strategy.look_again(None);
                }
                None => self.strategy.look_again(self.now()),
            }
        }
        Ok(())
    }

    /// A reply that no step waited for may be what the screen still has to offer.
    fn wait_if_stalled(&mut self) -> Result<()> {
        let screen =
            self.session.scene.as_ref().map(|scene| scene.screen).filter(|_| self.strategy.is_stalled());
        if screen.is_some_and(|screen| self.waited.insert(screen))
            && let Some(seen) = self.session.wait()?
        {
            self.strategy.look_again(self.now());
            self.sight(seen.failures)?;
        }
        Ok(())
    }

    fn now(&self) -> Option<(Arc<Scene>, Vec<Move>)> {
        let scene = self.session.scene.clone()?;
        let moves = moves(&scene, &Guard::new(&scene.snapshot, self.session.settings));
        Some((scene, moves))
    }

    /// A failure goes into the trace at once, so that it is there even if the run is killed.
    fn sight(&mut self, failures: Vec<Failure>) -> Result<()> {
        for failure in failures {
            if self.session.settings.ignore.iter().any(|rule| rule.covers(&failure)) {
                self.session.note(Note::new("ignored", format!("Ignored by a rule: {}", failure.message)))?;
            } else if let Some(known) = self.sightings.iter_mut().find(|known| known.failure.id == failure.id)
            {
                known.add(&self.session.trail);
            } else {
                let sighting = Sighting::new(failure, &self.session);
                let finding = self.session.unconfirmed(&sighting);
                self.session.write(|writer| writer.finding(&finding))?;
                self.sightings.push(sighting);
            }
        }
        Ok(())
    }

    fn confirm(&mut self, hurried: bool) -> Result<()> {
        let mut time = self.session.settings.confirm_time;
        if hurried && !self.sightings.is_empty() {
            time = time.min(HURRIED);
            self.session.app.cancel.clear();
            self.session.app.driver.recover()?;
        }
        let deadline = Instant::now() + time;
        for index in 0..self.sightings.len() {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { break };
            self.report(Phase::Confirming(index));
            // Most need far less than their share, so one may take that of another.
            let share = left.mul_f32((1.5 / (self.sightings.len() - index) as f32).min(1.0));
            self.session.confirm(&self.sightings[index], share)?;
        }
        Ok(())
    }

    fn report(&mut self, phase: Phase) {
        let model = &self.session.model;
        let (elapsed, findings) = (self.session.began.elapsed(), self.sightings.len());
        (self.show)(Progress { phase, elapsed, steps: model.steps, screens: model.screens.len(), findings });
    }
}
