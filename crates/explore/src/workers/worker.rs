//! One worker's part in exploring: it asks the strategy, makes the move, and tells the strategy what came of it.

use std::collections::HashSet;
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use statewalk_engine::{
    CompletedMove, FollowPolicy, Guard, Move, MoveResult, Observation, PathStep, ReplayVerdict, Result,
    Session, SessionMode, lock, make_move, moves, probe, recheck, reproduce,
};
use statewalk_model::ScreenId;
use statewalk_ui::text::without_origin;
use statewalk_ui::{Action, Gesture, RunStopReason, ValueClass};

use super::shared::SharedState;
use crate::findings::UnconfirmedFinding;
use crate::strategies::{AvailableMoves, Strategy, StrategyChoice, addresses, system_events};
use crate::{AccessibilityMode, StrategyName};

/// The start is given up on after it has hung or crashed this many times in a row.
const MOST_FAILED_STARTS: usize = 2;
/// An episode ends after this many moves in a row that could not be made. Something unseen is then in the way.
const MOST_REFUSALS: usize = 10;
/// Restoring the server cuts the other workers' episodes short, so it waits for this many steps for each of them.
const STEPS_BETWEEN_RESTORES: usize = 100;

pub struct Worker<'a> {
    pub session: Session<'a>,
    pub shared: &'a SharedState<'a>,
    /// The time that a person has taken, which does not count as the run's.
    pub person_time: Duration,
    /// Until the run has this many steps, it goes on even if the strategy sees nothing left to try.
    pub goes_on_until: usize,
    /// The screens on which late work has been waited for.
    waited: HashSet<ScreenId>,
    failed_starts: usize,
    refusals_in_a_row: usize,
    /// How often the server had been restored when this episode began. There is nothing if the episode must end.
    episode_restores: Option<u32>,
    /// The run's steps when this worker last restored the server.
    last_restored: Option<usize>,
}

impl<'a> Worker<'a> {
    pub fn new(session: Session<'a>, shared: &'a SharedState<'a>) -> Self {
        Self {
            session,
            shared,
            person_time: Duration::ZERO,
            goes_on_until: 0,
            waited: HashSet::new(),
            failed_starts: 0,
            refusals_in_a_row: 0,
            episode_restores: None,
            last_restored: None,
        }
    }

    fn number(&self) -> usize {
        self.session.status().worker.into()
    }

    fn strategy(&self) -> MutexGuard<'a, Box<dyn Strategy>> {
        lock(&self.shared.strategy)
    }

    /// The steps of all workers so far.
    pub fn run_steps(&self) -> usize {
        self.session.recorder().model.steps
    }

    pub fn reason_to_stop(&self) -> Option<RunStopReason> {
        let (settings, session, steps) = (self.shared.settings, &self.session, self.run_steps());
        let is_new = |found: &UnconfirmedFinding| {
            !settings.session.is_known(&found.failure) && !session.is_provisional(&found.failure)
        };
        let may_fail = settings.fail_fast && steps >= settings.least_steps;
        let has_failed = may_fail && lock(&self.shared.findings).iter().any(is_new);
        let is_late = settings.time.is_some_and(|time| session.began().elapsed() >= time + self.person_time);
        let is_exhausted = self.strategy().is_exhausted() && steps >= self.goes_on_until;
        let reasons = [
            (session.cancel().is_interrupted(), RunStopReason::Interrupted),
            (has_failed, RunStopReason::FailFast),
            (session.is_out_of_steps(), RunStopReason::Steps),
            (is_late, RunStopReason::Time),
            (is_exhausted || self.failed_starts >= MOST_FAILED_STARTS, RunStopReason::Exhausted),
        ];
        self.shared.stop_reason().or(reasons.into_iter().find(|(holds, _)| *holds).map(|(_, stop)| stop))
    }

    /// Begins a new episode. If that restores the server, every other worker begins a new one too.
    pub fn reset(&mut self) -> Result<()> {
        let (began, steps) = (Instant::now(), self.run_steps());
        let pause = (usize::from(self.session.settings().jobs) - 1) * STEPS_BETWEEN_RESTORES;
        if self.session.restores_server()
            && self.last_restored.is_none_or(|last| steps.saturating_sub(last) >= pause)
        {
            self.last_restored = Some(steps);
            let mut alone = self.shared.server_restores.write().unwrap_or_else(PoisonError::into_inner);
            *alone += 1;
            self.session.restore_server()?;
        }
        let restores = self.shared.server_restores.read().unwrap_or_else(PoisonError::into_inner);
        self.episode_restores = Some(*restores);
        let result =
            MoveResult { seen: self.session.reset_client()?, time: began.elapsed(), ..MoveResult::default() };
        self.failed_starts = if self.session.observed().is_some() { 0 } else { self.failed_starts + 1 };
        let now = self.available_moves()?;
        self.strategy().begin_episode(self.number(), &result, now);
        self.add_failures(&result.seen)
    }

    /// A run that was cut off has findings that were never replayed. Each that shows again counts as found anew.
    pub fn replay_unconfirmed(&mut self) -> Result<()> {
        for finding in self.shared.settings.found.iter().filter(|finding| finding.attempts == 0) {
            let (path, failure) = (PathStep::all(&finding.steps), finding.failure.clone());
            let verdict = self.session.in_mode(SessionMode::REPLAYING, |session| {
                reproduce(session, &path, &failure, FollowPolicy::LENIENT)
            })?;
            if verdict == ReplayVerdict::Reproduced {
                let (ignored, failures) =
                    [failure].into_iter().partition(|each| self.session.settings().ignores(each));
                self.add_failures(&Observation { failures, ignored, ..Observation::default() })?;
            }
        }
        Ok(())
    }

    /// Returns false, and makes no move, if a reset must come first.
    pub fn make_next_move(&mut self) -> Result<bool> {
        let restores = self.shared.server_restores.read().unwrap_or_else(PoisonError::into_inner);
        if self.episode_restores != Some(*restores) {
            return Ok(false);
        }
        self.wait_if_stalled()?;
        if !self.audit()? {
            return Ok(false);
        }
        if self.recheck()? || self.experiment()? {
            return Ok(true);
        }
        let choice = self.strategy().choose(self.number(), self.session.history().len());
        match choice {
            StrategyChoice::Move(chosen) => self.make(&chosen)?,
            StrategyChoice::Open(address) => self.open(address)?,
            StrategyChoice::Reset => return Ok(false),
        }
        Ok(true)
    }

    /// A reply that no step waited for may be what the screen still has to offer.
    fn wait_if_stalled(&mut self) -> Result<()> {
        let is_stalled = self.strategy().is_stalled();
        if is_stalled
            && self.session.observed().is_some_and(|observed| self.waited.insert(observed.screen))
            && let Some(seen) = self.session.wait()?
        {
            self.look_again()?;
            self.add_failures(&seen)?;
        }
        Ok(())
    }

    /// Audits the screen if that is due. Returns whether exploring can go on from it.
    fn audit(&mut self) -> Result<bool> {
        let (settings, began) = (self.shared.settings, Instant::now());
        if settings.accessibility == AccessibilityMode::Off
            || !lock(&self.shared.audits).claim(&self.session, settings.time)
        {
            return Ok(true);
        }
        if self.session.audit()? {
            lock(&self.shared.audits).remember_way(&self.session);
        }
        lock(&self.shared.audits).spent += began.elapsed();
        Ok(self.session.observed().is_some())
    }

    /// Settles what an oracle suspects of the screen that is shown. Returns whether any did.
    fn recheck(&mut self) -> Result<bool> {
        let Some(seen) = recheck(&mut self.session, None)? else { return Ok(false) };
        if seen.has_failed() {
            // The history no longer holds all that was done.
            self.episode_restores = None;
            return self.add_failures(&seen).map(|()| true);
        }
        self.look_again().map(|()| true)
    }

    /// Makes an experiment, if one is due here and the strategy can spare the steps. Returns whether it did.
    fn experiment(&mut self) -> Result<bool> {
        let experiment = {
            let (strategy, mut experiments) = (self.strategy(), lock(&self.shared.experiments));
            let shown = strategy.spare_screen(self.number(), experiments.steps).zip(self.session.observed());
            shown.and_then(|(spare, now)| experiments.next(&self.session.history().0, &now, &spare))
        };
        let Some(experiment) = experiment else { return Ok(false) };
        self.strategy().interrupt(self.number());
        let known_failures = lock(&self.shared.experiments).known_failures.clone();
        let result = experiment.run(&mut self.session, &known_failures)?;
        lock(&self.shared.experiments).finish(&result);
        self.look_again()?;
        self.add_failures(&result.steps.seen).map(|()| true)
    }

    fn make(&mut self, made: &Move) -> Result<()> {
        let before = self.session.observed();
        let steps_before = self.session.history().len();
        let result = make_move(&mut self.session, made)?;
        self.refusals_in_a_row =
            if self.session.history().len() == steps_before { self.refusals_in_a_row + 1 } else { 0 };
        if self.refusals_in_a_row == MOST_REFUSALS {
            (self.episode_restores, self.refusals_in_a_row) = (None, 0);
        }
        self.shared.note_request(&self.session, &result.seen)?;
        let now = self.available_moves()?;
        let mut suspected = Vec::new();
        if let (Some(before), Some(now)) = (&before, &now) {
            let completed = CompletedMove { before, made, after: &now.observed, next_moves: &now.moves };
            suspected = self.session.suspected_failures(&completed);
            lock(&self.shared.experiments).learn(&self.session.history().0, &completed, &result);
        }
        self.strategy().learn(self.number(), &result, now);
        self.add_failures(&result.seen)?;
        for kind in suspected {
            if self.reason_to_stop().is_some() {
                break;
            }
            if let Some(seen) = probe(&mut self.session, kind)?.filter(Observation::has_failed) {
                // The history no longer holds all that was done.
                self.episode_restores = None;
                return self.add_failures(&seen);
            }
            self.look_again()?;
        }
        Ok(())
    }

    fn open(&mut self, address: String) -> Result<()> {
        let (began, action) = (Instant::now(), Action::global(Gesture::Open { address }));
        if !self.session.allows(&action) {
            // The strategy must not take the address for a way to this screen.
            self.strategy().learn(self.number(), &MoveResult::default(), None);
            return self.look_again();
        }
        let seen = self.session.act(&action, ValueClass::Valid)?;
        let result = MoveResult { seen, steps: 1, time: began.elapsed(), ..MoveResult::default() };
        let now = self.available_moves()?;
        self.strategy().learn(self.number(), &result, now);
        self.add_failures(&result.seen)
    }

    pub fn add_failures(&self, seen: &Observation) -> Result<()> {
        self.shared.add_failures(&self.session, seen)
    }

    /// Tells the strategy of a screen that none of its moves has led to.
    pub fn look_again(&mut self) -> Result<()> {
        let now = self.available_moves()?;
        self.strategy().look_again(self.number(), now);
        Ok(())
    }

    fn available_moves(&mut self) -> Result<Option<AvailableMoves>> {
        let Some(observed) = self.session.observed() else { return Ok(None) };
        let settings = self.shared.settings;
        let guard = Guard::new(&observed.snapshot, &settings.session);
        let mut moves = moves(&observed, &guard);
        if self.session.shares_data() && self.session.recorder().provenance.count() > 0 {
            moves.retain(|each| !each.makes_twins);
        }
        if settings.system_events || observed.snapshot.is_mobile() {
            system_events::offer(&observed, self.session.history(), settings.strategy, &mut moves);
        }
        let (mut addresses, mut sources) = (Vec::new(), Vec::new());
        match settings.strategy {
            StrategyName::Targeted => {
                addresses = addresses::read(&observed.snapshot, &self.session.sources()?, &guard)
            }
            StrategyName::Request => sources = self.session.sources()?,
            _ => {}
        }
        let may_open = guard.may_open() && !self.session.status().is_offline;
        let may_return = guard.may_open_address(without_origin(&observed.snapshot.url));
        Ok(Some(AvailableMoves { observed, moves, may_open, may_return, addresses, sources }))
    }
}
