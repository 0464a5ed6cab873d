//! Tests: paths whose steps each say what is then to be seen.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Expectation, Failure, FailureKind, Gesture, Step, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suite {
    /// Whether the server keeps what a test did, so that no test may rely on its data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keeps_data: bool,
    /// Failures that the app had when the suite was made. Any other fails the test that meets it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known_failures: Vec<KnownFailure>,
    pub tests: Vec<Test>,
}

impl Suite {
    pub fn steps(&self) -> usize {
        self.tests.iter().map(|test| test.steps.len()).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct KnownFailure {
    pub id: String,
    pub kind: FailureKind,
    pub message: String,
    /// The step that sets it off. Without one, any step may.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: Option<String>,
}

impl KnownFailure {
    pub fn of(failure: &Failure) -> Self {
        let Failure { id, kind, message, trigger, .. } = failure.clone();
        Self { id, kind, message, trigger }
    }

    pub fn failure(&self) -> Failure {
        let Self { id, kind, message, trigger } = self.clone();
        Failure { id, kind, message, trigger, stack: Vec::new() }
    }
}

/// Steps from a reset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    pub name: String,
    /// The kind of record or the part of the app that it is about. An export has a file for each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub area: String,
    /// Whether it sends data to the server. Its made-up words are then new in each run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub writes: bool,
    /// What is to be seen before the first step.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Vec<Expectation>,
    /// The model's id for the state in which it starts. Only `statewalk coverage` reads it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: String,
    pub steps: Vec<TestStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TestStep {
    #[serde(rename = "do")]
    pub step: Step,
    /// For a click on a box: the state that the box is to have. The click is left out if it has that already.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ticks: Option<bool>,
    /// What this step and its neighbours do together, such as "create contact". An export names a function after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Vec<Expectation>,
    /// The model's ids for the event, the state after it and, if that is new, its screen. Only `statewalk coverage` reads them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: String,
}

impl From<Step> for TestStep {
    fn from(step: Step) -> Self {
        Self { step, ticks: None, task: String::new(), expect: Vec::new(), model: String::new() }
    }
}

impl Test {
    /// The made-up words that it types, each once.
    pub fn words(&self) -> Vec<String> {
        let typed = self.steps.iter().filter_map(|each| match &each.step.gesture {
            Gesture::Type { fresh, .. } => fresh.clone(),
            _ => None,
        });
        typed.filter(|word| !word.is_empty()).unique().collect()
    }

    /// Replaces a made-up word wherever it is typed or quoted.
    pub fn replace(&mut self, old: &str, new: &str) {
        for each in &mut self.steps {
            each.step.replace(old, new);
            each.expect.iter_mut().for_each(|expectation| expectation.replace(old, new));
        }
    }

    /// What is to be seen after this many steps.
    pub fn expected(&self, steps: usize) -> &[Expectation] {
        steps.checked_sub(1).map_or(&self.expect, |index| &self.steps[index].expect)
    }

    pub fn expected_mut(&mut self, steps: usize) -> &mut Vec<Expectation> {
        match steps.checked_sub(1) {
            Some(index) => &mut self.steps[index].expect,
            None => &mut self.expect,
        }
    }
}
