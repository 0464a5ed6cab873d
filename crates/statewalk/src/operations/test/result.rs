//! The results of a suite's tests, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use statewalk_suites::{SuiteResults, TestUpdate};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailedStep, Mismatch, TestOutcome};

use crate::operations::coverage::CoveredCount;
use crate::operations::result::{described, numbered, write_lines};
use crate::operations::{DescribedStep, WrittenFile};

/// The text shows this many of the steps up to the one that failed.
const MOST_STEPS: usize = 5;
const MOST_MISMATCHES: usize = 4;

#[derive(Serialize)]
pub struct TestResults {
    pub passed: usize,
    pub failed: usize,
    pub failures: Vec<FailedTest>,
    /// The tests that passed only at their second attempt.
    pub flaky: Vec<FailedTest>,
    pub updated: Vec<UpdatedTest>,
    pub code_coverage: Option<CoveredCount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<WrittenFile>,
    #[serde(skip)]
    results: SuiteResults,
}

#[derive(Serialize)]
pub struct FailedTest {
    pub test: String,
    /// The number of the step that failed, or 0 if the app did not open as expected.
    pub step: usize,
    pub steps: Vec<DescribedStep>,
    #[serde(flatten)]
    pub first_mismatch: ExpectedAndSeen,
    pub mismatches: Vec<ExpectedAndSeen>,
    pub screenshot: Option<String>,
}

#[derive(Serialize)]
pub struct ExpectedAndSeen {
    pub expected: String,
    pub seen: String,
}

#[derive(Serialize)]
pub struct UpdatedTest {
    pub test: String,
    pub removed: bool,
    pub dropped: Vec<DescribedStep>,
}

impl TestResults {
    /// There is one entry of `screenshots` for each outcome.
    pub(super) fn new(
        results: SuiteResults,
        screenshots: Vec<Option<String>>,
        updates: &[TestUpdate],
        report: Option<WrittenFile>,
    ) -> Self {
        let (mut failures, mut flaky) = (Vec::new(), Vec::new());
        for (TestOutcome { name, fault, flake, .. }, screenshot) in results.outcomes.iter().zip(screenshots) {
            failures.extend(fault.as_ref().map(|fault| FailedTest::new(name, fault, screenshot)));
            flaky.extend(flake.as_ref().map(|fault| FailedTest::new(name, fault, None)));
        }
        let updated = |TestUpdate { name, dropped, is_removed }: &TestUpdate| UpdatedTest {
            test: name.clone(),
            removed: *is_removed,
            dropped: described(dropped),
        };
        let (failed, updated) = (failures.len(), updates.iter().map(updated).collect());
        let code_coverage = results.coverage.as_ref().map(CoveredCount::of_code);
        Self {
            passed: results.outcomes.len() - failed,
            failed,
            failures,
            flaky,
            updated,
            code_coverage,
            report,
            results,
        }
    }
}

impl FailedTest {
    fn new(test: &str, fault: &FailedStep, screenshot: Option<String>) -> Self {
        let pair =
            |each: &Mismatch| ExpectedAndSeen { expected: each.expected.clone(), seen: each.seen.clone() };
        Self {
            test: test.to_owned(),
            step: fault.path.len(),
            steps: described(&fault.path),
            first_mismatch: pair(&fault.mismatches[0]),
            mismatches: fault.mismatches.iter().map(pair).collect(),
            screenshot,
        }
    }
}

impl Display for TestResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut screenshots = self.failures.iter().map(|failure| failure.screenshot.as_ref());
        for outcome in &self.results.outcomes {
            let name = one_line(&outcome.name, 200);
            if let Some(fault) = &outcome.fault {
                writeln!(f, "FAILED {name}")?;
                write_fault(f, fault)?;
                write_lines(f, screenshots.next().flatten().map(|file| format!("  screenshot: {file}")))?;
                writeln!(f)?;
            }
            if let Some(flake) = &outcome.flake {
                writeln!(
                    f,
                    "flaky: {name} passed only at its second attempt, after failing at {}",
                    flake.place()
                )?;
            }
        }
        for UpdatedTest { test, removed, dropped } in &self.updated {
            writeln!(f, "{}: {}", if *removed { "removed" } else { "updated" }, one_line(test, 200))?;
            write_lines(f, dropped.iter().map(|step| format!("  dropped: {}", step.description)))?;
        }
        writeln!(f, "{} passed, {} failed.", self.passed, self.failed)?;
        if let Some(code) = &self.results.coverage {
            writeln!(f, "{} of {} of JavaScript ran.", code.lines_run(), count(code.lines(), "line"))?;
        }
        write_lines(f, self.report.iter().map(|report| format!("The report: {report}")))
    }
}

fn write_fault(f: &mut Formatter<'_>, fault: &FailedStep) -> fmt::Result {
    if fault.path.is_empty() {
        writeln!(f, "  As the app opens:")?;
    }
    write_lines(f, numbered(&fault.path).skip(fault.path.len().saturating_sub(MOST_STEPS)))?;
    write_lines(f, fault.lines().take(2 * MOST_MISMATCHES).map(|line| format!("     {line}")))?;
    if fault.mismatches.len() > MOST_MISMATCHES {
        writeln!(f, "     and {} more", fault.mismatches.len() - MOST_MISMATCHES)?;
    }
    Ok(())
}
