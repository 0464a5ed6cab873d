//! The results of a suite's tests, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use statewalk_suites::{SuiteResults, TestUpdate};
use statewalk_ui::FailedStep;
use statewalk_ui::text::{count, one_line};

use crate::operations::WrittenFile;
use crate::operations::coverage::CoveredCount;
use crate::operations::result::{described, numbered, write_lines};

/// The text shows this many of the steps up to the one that failed.
const MOST_STEPS: usize = 5;
const MOST_MISMATCHES: usize = 4;

#[derive(Default)]
pub struct TestResults {
    pub target: String,
    pub results: SuiteResults,
    /// For each outcome, the file of its screenshot.
    pub screenshots: Vec<Option<String>>,
    pub updates: Vec<TestUpdate>,
    pub report: Option<WrittenFile>,
}

impl TestResults {
    pub fn failed(&self) -> usize {
        self.results.outcomes.iter().filter(|outcome| outcome.fault.is_some()).count()
    }
}

impl Serialize for TestResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut failures, mut flaky) = (Vec::new(), Vec::new());
        for (outcome, screenshot) in self.results.outcomes.iter().zip(&self.screenshots) {
            failures.extend(outcome.fault.iter().map(|fault| fault_json(&outcome.name, fault, screenshot)));
            flaky.extend(outcome.flake.iter().map(|fault| fault_json(&outcome.name, fault, &None)));
        }
        let updated = self.updates.iter().map(|TestUpdate { name, dropped, is_removed }| {
            json!({ "test": name, "removed": is_removed, "dropped": described(dropped) })
        });
        let mut all = json!({
            "passed": self.results.outcomes.len() - failures.len(), "failed": failures.len(),
            "failures": failures, "flaky": flaky, "updated": updated.collect::<Value>(),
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
        for (outcome, screenshot) in self.results.outcomes.iter().zip(&self.screenshots) {
            let name = one_line(&outcome.name, 200);
            if let Some(fault) = &outcome.fault {
                writeln!(f, "FAILED {name}")?;
                write_fault(f, fault)?;
                write_lines(f, screenshot.iter().map(|file| format!("  screenshot: {file}")))?;
                writeln!(f)?;
            }
            if let Some(place) = outcome.flake.as_ref().map(FailedStep::place) {
                writeln!(f, "flaky: {name} passed only at its second attempt, after failing at {place}")?;
            }
        }
        for TestUpdate { name, dropped, is_removed } in &self.updates {
            writeln!(f, "{}: {}", if *is_removed { "removed" } else { "updated" }, one_line(name, 200))?;
            write_lines(f, dropped.iter().map(|step| format!("  dropped: {step}")))?;
        }
        writeln!(f, "{} passed, {} failed.", self.results.outcomes.len() - self.failed(), self.failed())?;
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
