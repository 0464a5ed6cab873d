//! Drafts the tests that meet a suite's goals, by the attempts that the goals propose.

use std::time::Instant;

use statewalk_engine::Result;
use statewalk_model::StateId;
use statewalk_model::criteria::AppModel;

use super::TestDraft;
use super::single::SingleTests;
use crate::goals::{AttemptStep, GoalAttempt, Navigator, PlannedPath};
use crate::{PlannedStep, SuiteGoals};

/// A chained test takes on no more attempts at goals once it has this many steps. A long test costs fewer resets, and a
/// short one is easier to read when it fails.
const FULL: usize = 25;
const LONGEST: usize = 45;

pub struct GoalDrafter<'t> {
    app: &'t AppModel<'t>,
    goals: &'t mut dyn SuiteGoals,
    navigator: Navigator<'t>,
    /// With this, a test has one attempt. Without it, a test chains as many as fit.
    pub single: Option<SingleTests<'t>>,
    pub deadline: Option<Instant>,
}

impl<'t> GoalDrafter<'t> {
    pub fn new(
        app: &'t AppModel<'t>,
        goals: &'t mut dyn SuiteGoals,
        single: Option<SingleTests<'t>>,
    ) -> Self {
        Self { navigator: Navigator::new(app, goals), app, goals, single, deadline: None }
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Runs attempts at goals until the test is long enough. Returns whether another test may find more to do.
    pub fn fill(&mut self, draft: &mut TestDraft<'_, '_>) -> Result<bool> {
        self.navigator.start_test();
        draft.meet(self.goals.note(&draft.episode));
        while !self.is_late() && draft.observed().is_some() {
            let next = match self.goals.sequel(&draft.episode) {
                Some(attempt) if draft.step_count() < LONGEST => Some((PlannedPath::new(), attempt)),
                _ if draft.step_count() >= FULL => break,
                _ => self.navigator.nearest(draft, |state| self.goals.attempt(state)),
            };
            let room = if draft.is_fresh { usize::MAX } else { LONGEST.saturating_sub(draft.step_count()) };
            let (route, attempt) = match next {
                Some((route, attempt)) if route.len() + attempt.moves.len() <= room => (route, attempt),
                _ if !draft.is_fresh => break,
                _ if self.goals.try_harder() => continue,
                _ => match self.goals.replay() {
                    Some(attempt) => (PlannedPath::new(), attempt),
                    None => return Ok(false),
                },
            };
            let detour = self.single.as_ref().map_or(0, |single| single.detour(draft, &route, &attempt));
            let has_arrived = self.travel(draft, &route[detour..])?;
            draft.cut_detours();
            if has_arrived {
                let whole = self.run(draft, &attempt)?;
                let (route, moves) = (route.len(), attempt.moves.len());
                tracing::trace!(route, moves, whole, met = draft.met.len(), "attempt");
                draft.meet(self.goals.close(&attempt, whole));
                draft.cut_detours();
            }
            if let Some(single) = self.single.as_mut().filter(|_| !draft.is_fresh) {
                single.looks_again = attempt.moves.iter().any(|each| matches!(each, AttemptStep::Return(_)));
                break;
            }
        }
        Ok(true)
    }

    /// Returns whether the step was taken.
    fn take(&mut self, draft: &mut TestDraft<'_, '_>, planned: &PlannedStep) -> Result<bool> {
        if self.single.as_ref().is_some_and(|single| !single.allows(draft, planned)) {
            return Ok(false);
        }
        draft.take(planned, self.goals)
    }

    /// Goes on even where a step leads to another state than it should, since most differences do not matter.
    fn travel(&mut self, draft: &mut TestDraft<'_, '_>, route: &[(StateId, PlannedStep)]) -> Result<bool> {
        for (place, (state, planned)) in route.iter().enumerate() {
            if !self.take(draft, planned)? {
                self.navigator.close(*state, planned.event);
                // The step before may be the one that went astray.
                if let Some((state, planned)) = route[..place].last() {
                    self.navigator.doubt(*state, planned.event);
                }
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn run(&mut self, draft: &mut TestDraft<'_, '_>, attempt: &GoalAttempt) -> Result<bool> {
        for each in &attempt.moves {
            let is_done = match each {
                AttemptStep::Prepare(planned) if draft.is_needless(planned) => true,
                // A box that is already as the step would leave it is first turned the other way.
                AttemptStep::Do(planned) if planned.ticks.is_some() && draft.is_needless(planned) => {
                    self.take(draft, planned)? && self.take(draft, planned)?
                }
                AttemptStep::Prepare(planned) | AttemptStep::Do(planned) => self.take(draft, planned)?,
                AttemptStep::OneOf(alternatives) => {
                    let mut tries = alternatives.iter().map(|planned| self.take(draft, planned));
                    tries.find(|taken| !matches!(taken, Ok(false))).unwrap_or(Ok(false))?
                }
                AttemptStep::Change(edits) => {
                    let edit = edits.iter().find(|edit| !draft.has_changed(edit) && !draft.is_needless(edit));
                    edit.map_or(Ok(true), |edit| self.take(draft, edit))?
                }
                AttemptStep::Return(screen) => {
                    let is_there = |state| (self.app.screen(state) == Some(*screen)).then_some(());
                    let Some((route, ())) = self.navigator.nearest(draft, is_there) else { return Ok(false) };
                    self.travel(draft, &route)? && draft.episode.end().screen == *screen
                }
            };
            if !is_done {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
