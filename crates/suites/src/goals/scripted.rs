//! Treats tests that were written beforehand as goals. Such a goal is met if the app lets its test run to the end.

use std::collections::BTreeMap;

use statewalk_model::{Episode, StateId, StepLog};

use crate::goals::{AttemptStep, GoalAttempt};
use crate::{PlannedStep, SuiteGoals};

/// Each step of the test is a list of alternatives.
pub type ScriptedTest = Vec<Vec<PlannedStep>>;

pub struct ScriptedGoals<'j> {
    log: &'j StepLog,
    scripts: Vec<ScriptedTest>,
    next: usize,
}

impl<'j> ScriptedGoals<'j> {
    pub fn new(log: &'j StepLog, scripts: Vec<ScriptedTest>) -> Self {
        Self { log, scripts, next: 0 }
    }

    /// Returns the steps that were tried, by the names that they have in a learned model.
    pub fn steps_by_name(log: &StepLog) -> BTreeMap<String, Vec<PlannedStep>> {
        let steps = log.episodes.iter().rev().flat_map(|episode| episode.steps.iter().rev());
        let firsts: BTreeMap<_, _> = steps.map(|logged| (logged.event, logged)).collect();
        let mut planned_steps = BTreeMap::<_, Vec<_>>::new();
        for (event, logged) in firsts {
            let planned = PlannedStep { ticks: None, ..PlannedStep::of(logged) };
            planned_steps.entry(log.events[&event].to_string()).or_default().push(planned);
        }
        planned_steps
    }
}

impl SuiteGoals for ScriptedGoals<'_> {
    fn count(&self) -> usize {
        self.scripts.len()
    }

    fn describe(&self, goal: usize) -> String {
        let firsts = self.scripts[goal].iter().filter_map(|planned_steps| planned_steps.first());
        firsts.map(|planned| self.log.events[&planned.event].to_string()).collect::<Vec<_>>().join("; ")
    }

    fn note(&mut self, _: &Episode) -> Vec<usize> {
        Vec::new()
    }

    fn attempt(&mut self, _: StateId) -> Option<GoalAttempt> {
        None
    }

    fn try_harder(&mut self) -> bool {
        false
    }

    fn replay(&mut self) -> Option<GoalAttempt> {
        let moves = self.scripts.get(self.next)?.iter().cloned().map(AttemptStep::OneOf).collect();
        self.next += 1;
        Some(GoalAttempt { id: self.next - 1, moves })
    }

    fn close(&mut self, attempt: &GoalAttempt, whole: bool) -> Vec<usize> {
        whole.then_some(attempt.id).into_iter().collect()
    }
}
