//! Makes a suite: drafts tests on the app until no goal is in reach, and then checks them.

mod checking;
mod draft;
mod purpose;

use std::time::{Duration, Instant};

use statewalk_engine::{EngineError, Result, Session};
use statewalk_model::criteria::AppModel;
use statewalk_ui::{Suite, Test};

use crate::goals::{AttemptStep, GoalAttempt, Navigator, PlannedPath};
use crate::{ExpectationBuilder, SuiteGoals, SuiteProgress};

pub use checking::{CandidateTest, keep_stable};
pub use draft::TestDraft;
pub use purpose::TestPurpose;

/// A test takes on no more attempts at goals once it has this many steps. A long test costs fewer resets, and a short one is
/// easier to read when it fails.
const FULL: usize = 25;
const LONGEST: usize = 45;

#[derive(Clone, Copy, Debug, Default)]
pub struct GenerateLimits {
    pub tests: Option<usize>,
    /// For drafting. Checking follows it.
    pub time: Option<Duration>,
    /// Whether a test may end with a reload, which meets no goal.
    pub reloads: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenerateStop {
    /// Every goal that was not met has been tried, or has no way to it.
    Exhausted,
    Tests,
    Time,
}

pub struct GeneratedSuite {
    pub suite: Suite,
    /// The goals that no test meets.
    pub unmet: Vec<usize>,
    /// Those of them that a draft had met, though its test was not steady.
    pub unsteady: Vec<usize>,
    pub ending: GenerateStop,
}

struct SuiteBuilder<'t> {
    app: &'t AppModel<'t>,
    goals: &'t mut dyn SuiteGoals,
    navigator: Navigator<'t>,
    deadline: Option<Instant>,
}

pub fn generate(
    session: &mut Session<'_>,
    app: &AppModel<'_>,
    goals: &mut dyn SuiteGoals,
    limits: GenerateLimits,
    show: &mut dyn FnMut(SuiteProgress),
) -> Result<GeneratedSuite> {
    let mut suite =
        Suite { keeps_data: app.log.keeps_data && !session.restores_server(), ..Suite::default() };
    let (total, deadline) = (goals.count(), limits.time.map(|time| Instant::now() + time));
    let mut builder = SuiteBuilder { navigator: Navigator::new(app, goals), app, goals, deadline };
    let (mut expectations, mut drafted) = (ExpectationBuilder::new(app), Vec::<CandidateTest>::new());
    let ending = loop {
        let done = drafted.iter().map(|each| each.purpose.met.len()).sum();
        show(SuiteProgress::Drafting { tests: drafted.len(), met: done, goals: total });
        match limits.tests {
            _ if done == total => break GenerateStop::Exhausted,
            Some(most) if drafted.len() >= most => break GenerateStop::Tests,
            _ if builder.is_late() => break GenerateStop::Time,
            _ => {}
        }
        let Some(mut draft) = TestDraft::begin(session, app, suite.keeps_data)? else {
            return Err(EngineError::Unusable("it hangs or crashes as it opens".to_owned()));
        };
        let goes_on = builder.fill(&mut draft)?;
        tracing::debug!(steps = draft.step_count(), met = draft.met.len(), "drafted");
        if let Some(steps) = draft.close(limits.reloads)? {
            let test = draft.test(steps, &mut expectations, &mut []);
            drafted.push(draft.into_candidate(test));
        }
        if !goes_on {
            break GenerateStop::Exhausted;
        }
    };
    let mut unsteady: Vec<_> =
        drafted.iter().flat_map(|each| &each.purpose.met).map(|&(_, goal)| goal).collect();
    let mut is_met = vec![false; total];
    for CandidateTest { test, purpose, .. } in keep_stable(session, suite.keeps_data, drafted, show)? {
        purpose.met.iter().for_each(|&(_, goal)| is_met[goal] = true);
        suite.tests.push(Test { name: purpose.name(&test, app, &suite.tests), ..test });
    }
    unsteady.retain(|&goal| !is_met[goal]);
    Ok(GeneratedSuite { suite, unsteady, unmet: (0..total).filter(|&goal| !is_met[goal]).collect(), ending })
}

impl SuiteBuilder<'_> {
    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Runs attempts at goals until the test is long enough. Returns whether another test may find more to do.
    fn fill(&mut self, draft: &mut TestDraft<'_, '_>) -> Result<bool> {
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
            let has_arrived = self.travel(draft, &route)?;
            draft.cut_detours();
            if has_arrived {
                let whole = self.run(draft, &attempt)?;
                let (route, moves) = (route.len(), attempt.moves.len());
                tracing::trace!(route, moves, whole, met = draft.met.len(), "attempt");
                draft.meet(self.goals.close(&attempt, whole));
                draft.cut_detours();
            }
        }
        Ok(true)
    }

    /// Goes on even where a step leads to another state than it should, since most differences do not matter.
    fn travel(&mut self, draft: &mut TestDraft<'_, '_>, route: &PlannedPath) -> Result<bool> {
        for (place, (state, planned)) in route.iter().enumerate() {
            if !draft.take(planned, self.goals)? {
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
                    draft.take(planned, self.goals)? && draft.take(planned, self.goals)?
                }
                AttemptStep::Prepare(planned) | AttemptStep::Do(planned) => {
                    draft.take(planned, self.goals)?
                }
                AttemptStep::OneOf(alternatives) => {
                    let mut tries = alternatives.iter().map(|planned| draft.take(planned, self.goals));
                    tries.find(|taken| !matches!(taken, Ok(false))).unwrap_or(Ok(false))?
                }
                AttemptStep::Change(edits) => {
                    let edit = edits.iter().find(|edit| !draft.has_changed(edit) && !draft.is_needless(edit));
                    edit.map_or(Ok(true), |edit| draft.take(edit, self.goals))?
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
