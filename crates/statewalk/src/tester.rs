//! A builder that runs a stored suite, and its results.

use std::num::NonZeroU8;
use std::path::PathBuf;

use statewalk_ui::{FailedStep, TestOutcome};

use crate::operations::test::{TestSettings, run_suite};
use crate::targets::TargetName;
use crate::{Context, Result};

/// Sets up a run of a suite that `statewalk generate` has written. What is set here overrides the suite.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tester(TestSettings);

impl Tester {
    pub fn new(suite: impl Into<PathBuf>) -> Self {
        Self(TestSettings { suite: suite.into(), ..TestSettings::default() })
    }

    /// An address on this machine, or a local HTML file or folder.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.0.app.target = Some(TargetName::Location(target.into()));
        self
    }

    /// Keeps to the tests whose names contain this text, or another that was given. A `*` stands for anything.
    pub fn filter(mut self, name: impl Into<String>) -> Self {
        self.0.filter.push(name.into());
        self
    }

    /// How many browsers run tests at once.
    pub fn jobs(mut self, jobs: NonZeroU8) -> Self {
        self.0.app.browser.jobs = Some(jobs);
        self
    }

    /// Allows a target on another machine, whose data may then be changed or deleted.
    pub fn allow_remote(mut self) -> Self {
        self.0.app.allow_data_loss = true;
        self
    }

    /// A test that fails is no error. No report is written.
    pub fn run(self) -> Result<Tested> {
        let (run, error) = run_suite(&self.0, &Context::default())?;
        error.map_or(Ok(Tested(run.results.outcomes)), Err)
    }
}

/// The results of the tests of a suite.
#[derive(Debug)]
pub struct Tested(Vec<TestOutcome>);

impl Tested {
    pub fn passed(&self) -> usize {
        self.0.iter().filter(|outcome| outcome.fault.is_none()).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = TestFailure<'_>> {
        self.0.iter().filter_map(|test| Some(TestFailure { name: &test.name, fault: test.fault.as_ref()? }))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TestFailure<'a> {
    name: &'a str,
    fault: &'a FailedStep,
}

impl<'a> TestFailure<'a> {
    /// The test's name.
    pub fn test(&self) -> &'a str {
        self.name
    }

    /// In plain words, up to the one that failed.
    pub fn steps(&self) -> Vec<String> {
        self.fault.path.iter().map(ToString::to_string).collect()
    }

    /// The first expectation that was not met.
    pub fn expected(&self) -> &'a str {
        &self.fault.mismatches[0].expected
    }

    /// What was seen in its place.
    pub fn seen(&self) -> &'a str {
        &self.fault.mismatches[0].seen
    }

    /// A JPEG.
    pub fn screenshot(&self) -> Option<&'a [u8]> {
        self.fault.screenshot.as_deref()
    }
}
