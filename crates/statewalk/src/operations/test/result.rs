//! The results of a suite's tests, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use statewalk_suites::{SuiteResults, TestUpdate};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailedStep, FailedTests, TestOutcome};

use crate::operations::WrittenFile;
use crate::operations::coverage::CoveredCount;
use crate::operations::result::{described, numbered, write_lines};

/// The text shows this many of the steps up to the one that failed.
const MOST_STEPS: usize = 5;

#[derive(Default)]
pub struct TestResults {
    pub target: String,
    pub results: SuiteResults,
    /// For each outcome, the file of its screenshot.
    pub screenshots: Vec<Option<String>>,
    pub updates: Vec<TestUpdate>,
    /// Whether the updates were only worked out, and not written.
    pub is_dry_run: bool,
    pub report: Option<WrittenFile>,
}

impl TestResults {
    pub fn failed(&self) -> usize {
        self.results.outcomes.iter().filter(|outcome| outcome.fault.is_some()).count()
    }

    fn screenshot_of(&self, test: &TestOutcome) -> Option<&String> {
        let place = self.results.outcomes.iter().position(|outcome| outcome.name == test.name)?;
        self.screenshots.get(place)?.as_ref()
    }

    /// Leads with the one difference.
    fn write_failed(&self, f: &mut Formatter<'_>, failed: &FailedTests<'_>) -> fmt::Result {
        let FailedTests { first, fault, others } = failed;
        writeln!(f, "FAILED {}", one_line(&first.name, 200))?;
        write_lines(f, fault.lines().take(2).map(|line| format!("  {line}")))?;
        writeln!(
            f,
            "  {}",
            if fault.path.is_empty() { "As the app opens." } else { "At the last of these steps:" }
        )?;
        write_lines(f, numbered(&fault.path).skip(fault.path.len().saturating_sub(MOST_STEPS)))?;
        if fault.mismatches.len() > 1 {
            writeln!(f, "  The report has {} there.", count(fault.mismatches.len() - 1, "more difference"))?;
        }
        write_lines(f, self.screenshot_of(first).map(|file| format!("  screenshot: {file}")))?;
        if !others.is_empty() {
            writeln!(f, "  {} failed for the same cause:", count(others.len(), "more test"))?;
            write_lines(f, others.iter().map(|other| format!("    {}", one_line(&other.name, 200))))?;
        }
        writeln!(f)
    }
}

impl Serialize for TestResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut failures, mut flaky) = (Vec::new(), Vec::new());
        let causes = TestOutcome::by_cause(&self.results.outcomes);
        for (outcome, screenshot) in self.results.outcomes.iter().zip(&self.screenshots) {
            if let Some(fault) = &outcome.fault {
                let cause = causes.iter().find(|cause| cause.others.iter().any(|it| it.name == outcome.name));
                let mut failure = fault_json(&outcome.name, fault, screenshot);
                failure["same_cause_as"] = json!(cause.map(|cause| &cause.first.name));
                failures.push(failure);
            }
            flaky.extend(outcome.flake.iter().map(|fault| fault_json(&outcome.name, fault, &None)));
        }
        let updated = self.updates.iter().map(|TestUpdate { name, dropped, is_removed, changes }| {
            json!({ "test": name, "removed": is_removed, "dropped": described(dropped), "changes": changes })
        });
        let mut all = json!({
            "passed": self.results.outcomes.len() - failures.len(), "failed": failures.len(),
            "failures": failures, "flaky": flaky, "updated": updated.collect::<Value>(), "dry_run": self.is_dry_run,
            "code_coverage": self.results.coverage.as_ref().map(CoveredCount::of_code),
        });
        if let Some(report) = &self.report {
            all["report"] = json!(report);
        }
        all.serialize(serializer)
    }
}

/// `step` is the number of the step that failed, or 0 if the app did not open as expected.
fn fault_json(test: &str, fault: &FailedStep, screenshot: &Option<String>) -> Value {
    let FailedStep { path, mismatches, .. } = fault;
    let pairs = mismatches.iter().map(|each| json!({ "expected": each.expected, "seen": each.seen }));
    json!({
        "test": test, "step": path.len(), "steps": described(path),
        "expected": mismatches[0].expected, "seen": mismatches[0].seen,
        "mismatches": pairs.collect::<Value>(), "screenshot": screenshot,
    })
}

impl Display for TestResults {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for failed in TestOutcome::by_cause(&self.results.outcomes) {
            self.write_failed(f, &failed)?;
        }
        for outcome in &self.results.outcomes {
            if let Some(place) = outcome.flake.as_ref().map(FailedStep::place) {
                let name = one_line(&outcome.name, 200);
                writeln!(f, "flaky: {name} passed only at its second attempt, after failing at {place}")?;
            }
        }
        for TestUpdate { name, is_removed, changes, .. } in &self.updates {
            let would = if self.is_dry_run { "would be " } else { "" };
            writeln!(
                f,
                "{would}{}: {}",
                if *is_removed { "removed" } else { "updated" },
                one_line(name, 200)
            )?;
            write_lines(f, changes.iter().map(|line| format!("  {line}")))?;
        }
        writeln!(f, "{} passed, {} failed.", self.results.outcomes.len() - self.failed(), self.failed())?;
        if let Some(code) = &self.results.coverage {
            writeln!(f, "{} of {} of JavaScript ran.", code.lines_run(), count(code.lines(), "line"))?;
        }
        write_lines(f, self.report.iter().map(|report| format!("The report: {report}")))
    }
}
