//! How a test fared.

use std::time::Duration;

use itertools::Itertools;

use crate::text::{mask, one_line};
use crate::{Failure, Path, WidgetOutline};

#[derive(Clone, Debug)]
pub struct TestOutcome {
    pub name: String,
    pub time: Duration,
    pub fault: Option<FailedStep>,
    /// What was expected in vain at a first attempt, though the second passed.
    pub flake: Option<FailedStep>,
}

#[derive(Clone, Debug)]
pub struct FailedStep {
    /// The steps up to the one that failed, and that. With none, the app opened wrongly.
    pub path: Path,
    /// At least one.
    pub mismatches: Vec<Mismatch>,
    /// The failures of the app among them.
    pub failures: Vec<Failure>,
    /// A JPEG.
    pub screenshot: Option<Vec<u8>>,
    /// One from before the step, with its control. Only an attempt that knows where the last one failed takes it.
    pub before: Option<(Vec<u8>, Option<WidgetOutline>)>,
}

#[derive(Clone, Debug)]
pub struct Mismatch {
    pub expected: String,
    pub seen: String,
}

impl Mismatch {
    /// What is expected where a step could not be taken.
    pub const STEP: &str = "a step that can be taken";
}

/// The tests that have failed for one cause. The first stands for them all.
pub struct FailedTests<'o> {
    pub first: &'o TestOutcome,
    pub fault: &'o FailedStep,
    pub others: Vec<&'o TestOutcome>,
}

impl TestOutcome {
    /// Groups the tests that have failed by their cause, in the order of the first test of each.
    pub fn by_cause(outcomes: &[Self]) -> Vec<FailedTests<'_>> {
        let failed = || outcomes.iter().filter_map(|outcome| Some((outcome, outcome.fault.as_ref()?)));
        let mut groups = failed().map(|(outcome, fault)| (fault.cause(), outcome)).into_group_map();
        let groups = failed().filter_map(|(first, fault)| {
            Some(FailedTests { first, fault, others: groups.remove(&fault.cause())?.split_off(1) })
        });
        groups.collect()
    }
}

impl FailedStep {
    /// Is equal for tests that meet one failure of the app, miss one control, or expect one thing in vain. Each test
    /// has made-up words of its own, so those do not count.
    fn cause(&self) -> String {
        let Mismatch { expected, seen } = &self.mismatches[0];
        match (self.failures.first(), self.path.last()) {
            (Some(failure), _) => failure.id.clone(),
            (None, Some(step)) if expected == Mismatch::STEP => mask(&format!("{:?}", step.target)),
            _ => mask(&format!("{expected}\n{seen}")),
        }
    }

    /// The step that failed, in words.
    pub fn place(&self) -> String {
        let number = self.path.len();
        self.path.last().map_or("as the app opens".to_owned(), |step| format!("step {number}: {step}"))
    }

    /// The first mismatch, which can be read without the steps.
    pub fn difference(&self) -> Mismatch {
        let first = self.mismatches[0].clone();
        match self
            .path
            .last()
            .filter(|_| first.expected == Mismatch::STEP)
            .and_then(|step| step.target.as_ref())
        {
            Some(control) => Mismatch { expected: format!("{control} can be used"), ..first },
            None => first,
        }
    }

    /// Each mismatch as two lines.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let all = [self.difference()].into_iter().chain(self.mismatches[1..].iter().cloned());
        all.flat_map(|Mismatch { expected, seen }| {
            [format!("expected: {}", one_line(&expected, 400)), format!("seen:     {}", one_line(&seen, 400))]
        })
    }
}
