//! Tracks what a suite still has to cover, and proposes attempts. A goal is met only when a step on the app meets it.

mod navigator;
mod planned_step;
mod regression;
mod scripted;
mod sequences;
mod usage;

use statewalk_model::criteria::{AppModel, BigUint, CoverageRequirements, Criterion};
use statewalk_model::{Episode, LoggedStep, ScreenId, StateId, StepLog};
use statewalk_ui::Gesture;

use regression::RegressionGoals;
use sequences::SequenceGoals;

pub use navigator::{Navigator, PlannedPath};
pub use planned_step::{PlannedStep, choose_among};
pub use scripted::{ScriptedGoals, ScriptedTest};
pub use usage::likeliest_tests;

/// With this many requirements, a suite would take weeks to run.
pub const TOO_MANY: u32 = 1_000_000;

#[derive(Clone, Debug)]
pub enum AttemptStep {
    Do(PlannedStep),
    /// Takes the first of these steps that is possible.
    OneOf(Vec<PlannedStep>),
    /// Edits a form. The step is left out if it is not needed or not possible.
    Prepare(PlannedStep),
    /// Makes a field differ from how it was when its screen opened, by one of these edits.
    Change(Vec<PlannedStep>),
    /// Goes back to the screen by any path.
    Return(ScreenId),
}

/// A few steps that should meet a goal.
#[derive(Clone, Debug)]
pub struct GoalAttempt {
    pub(crate) id: usize,
    pub moves: Vec<AttemptStep>,
}

/// The goals of one suite, which are numbered from 0.
pub trait SuiteGoals {
    fn count(&self) -> usize;

    fn describe(&self, goal: usize) -> String;

    /// Whether the goals are paths of the state graph rather than sequences of events.
    fn are_of_states(&self) -> bool {
        false
    }

    /// Returns the goals that the episode's last step, or its start, is the first to meet.
    fn note(&mut self, _episode: &Episode) -> Vec<usize> {
        Vec::new()
    }

    /// Returns an attempt that builds on the episode's last steps.
    fn sequel(&mut self, _episode: &Episode) -> Option<GoalAttempt> {
        None
    }

    /// Returns an attempt that starts in this state.
    fn attempt(&mut self, _state: StateId) -> Option<GoalAttempt> {
        None
    }

    /// This is called once no attempt can be reached. Returns whether there are now other, less promising ones.
    fn try_harder(&mut self) -> bool {
        false
    }

    /// Returns an attempt that repeats an episode from its reset, which is the last resort.
    fn replay(&mut self) -> Option<GoalAttempt>;

    /// Counts a finished attempt. Returns the goals that it meets merely by having been taken `whole`.
    fn close(&mut self, attempt: &GoalAttempt, whole: bool) -> Vec<usize>;
}

/// Returns the goals of a criterion, or else of a regression suite. If they are too many, the error says how many.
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

/// Returns the indices of the steps that may have led up to step `end`. Detours that only looked are cut.
pub(crate) fn lead_up(log: &StepLog, episode: &Episode, end: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for (index, logged) in episode.steps[..end].iter().enumerate() {
        kept.push(index);
        let looks = kept.iter().rev().take_while(|&&step| log.only_looks(&episode.steps[step]));
        let starts = looks.filter(|&&step| episode.summary(step).unsplit_state == logged.to.unsplit_state);
        if let Some(&start) = starts.last() {
            kept.retain(|&step| step < start);
        }
    }
    kept
}

/// Whether a test may take the step. Where Back leads depends on the detours that were cut.
pub(crate) fn is_repeatable(logged: &LoggedStep) -> bool {
    !matches!(logged.step.gesture, Gesture::System { .. } | Gesture::Back)
}
