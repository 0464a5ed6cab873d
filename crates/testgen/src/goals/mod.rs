//! What a suite is still to do, and where to go for it. Goals only propose: one is met when a step on the app meets it.

mod navigator;
mod planned_step;
mod regression;
mod scripted;
mod sequences;
mod usage;

use num_bigint::BigUint;
use statewalk_model::{Episode, LoggedStep, ScreenId, StateId, StepLog};
use statewalk_ui::Gesture;

use crate::{AppModel, CoverageRequirements, Criterion};
use regression::RegressionGoals;
use sequences::SequenceGoals;

pub use navigator::{Navigator, PlannedPath};
pub use planned_step::{PlannedStep, choose_among};
pub use scripted::{ScriptedGoals, ScriptedTest};
pub use usage::likeliest_tests;

/// With this many requirements, a suite would take weeks to run.
pub const TOO_MANY: u32 = 1_000_000;
/// The longest way from a reset that is taken over from an episode.
pub(crate) const LONGEST_REPLAY: usize = 40;

#[derive(Clone, Debug)]
pub enum AttemptStep {
    Do(PlannedStep),
    /// The first of these that can be done.
    OneOf(Vec<PlannedStep>),
    /// A step in a form, which is left out if it is not needed or not possible.
    Prepare(PlannedStep),
    /// Sees to it that a field is not as it was when its screen opened, by one of these edits of it.
    Change(Vec<PlannedStep>),
    /// Goes back by any way.
    Return(ScreenId),
}

/// A few moves that should meet a goal.
#[derive(Clone, Debug)]
pub struct GoalAttempt {
    pub(crate) id: usize,
    pub moves: Vec<AttemptStep>,
}

/// Goals go by their numbers, from 0.
pub trait SuiteGoals {
    fn count(&self) -> usize;

    fn describe(&self, goal: usize) -> String;

    /// Whether they are paths of the state graph, and not of events.
    fn are_of_states(&self) -> bool {
        false
    }

    /// Returns the goals that the episode's last step, or its start, is the first to meet.
    fn note(&mut self, episode: &Episode) -> Vec<usize>;

    /// An errand that builds on the episode's last steps.
    fn sequel(&mut self, _episode: &Episode) -> Option<GoalAttempt> {
        None
    }

    /// An errand that starts in this state.
    fn attempt(&mut self, state: StateId) -> Option<GoalAttempt>;

    /// Told once no errand can be reached. Returns whether there are now others, which are less promising.
    fn try_harder(&mut self) -> bool;

    /// The last resort: an errand that repeats an episode from its reset.
    fn replay(&mut self) -> Option<GoalAttempt>;

    /// Counts a try. Returns the goals that it meets merely by being `whole`.
    fn close(&mut self, attempt: &GoalAttempt, whole: bool) -> Vec<usize>;
}

/// Those of a criterion, or else of a regression suite. The error is the number of requirements, if they are
/// [`TOO_MANY`].
pub fn goals<'c>(
    criterion: Option<Criterion>,
    app: &'c AppModel<'c>,
) -> Result<Box<dyn SuiteGoals + 'c>, BigUint> {
    let Some(criterion) = criterion else { return Ok(Box::new(RegressionGoals::new(app))) };
    let requirements = CoverageRequirements::new(criterion, app);
    match requirements.count() {
        count if count >= TOO_MANY.into() => Err(count),
        _ => Ok(Box::new(SequenceGoals::new(requirements, app))),
    }
}

/// The places in an episode of the steps that may have led up to step `end`: detours that only looked are cut.
pub(crate) fn lead_up(log: &StepLog, episode: &Episode, end: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for (index, logged) in episode.steps[..end].iter().enumerate() {
        kept.push(index);
        let looks = kept.iter().rev().take_while(|&&step| log.only_looks(&episode.steps[step]));
        let detour = looks
            .filter(|&&step| episode.summary(step).unsplit_state == logged.to.unsplit_state)
            .last()
            .copied();
        kept.retain(|&step| detour.is_none_or(|start| step < start));
    }
    kept
}

/// Whether a test may take the step. Where Back leads depends on the detours that were cut.
pub(crate) fn is_repeatable(logged: &LoggedStep) -> bool {
    !matches!(logged.step.gesture, Gesture::System { .. } | Gesture::Back)
}
