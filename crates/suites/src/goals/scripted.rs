//! Treats tests that were written beforehand as goals. Such a goal is met if the app lets its test run to the end.

use std::collections::BTreeMap;

use itertools::Itertools;
use statewalk_model::StepLog;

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
        let steps = log.episodes.iter().flat_map(|episode| &episode.steps);
        let mut planned_steps = BTreeMap::<_, Vec<_>>::new();
        for logged in steps.unique_by(|logged| logged.event).sorted_by_key(|logged| logged.event) {
            let (event, planned) = (logged.event, PlannedStep::new(logged.event, &logged.step));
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
        firsts.map(|planned| &self.log.events[&planned.event]).join("; ")
    }

    fn replay(&mut self) -> Option<GoalAttempt> {
        let moves = self.scripts.get(self.next)?.iter().cloned().map(AttemptStep::OneOf).collect();
        self.next += 1;
        Some(GoalAttempt { id: self.next - 1, moves })
    }

    fn close(&mut self, attempt: &GoalAttempt, whole: bool) -> Vec<usize> {
        if whole { vec![attempt.id] } else { Vec::new() }
    }
}
