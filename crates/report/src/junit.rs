//! Writes runs and the outcomes of suites as JUnit XML.

use itertools::Itertools;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use statewalk_ui::text::one_line;
use statewalk_ui::{FailedStep, Finding, Step, TestOutcome};

use crate::RunReport;

/// A run has one case for exploring, and one for each finding.
pub fn junit(report: &RunReport) -> String {
    let mut status = TestCaseStatus::success();
    if let Some(error) = report.error() {
        status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(error);
    }
    let mut exploring = TestCase::new("explore", status);
    exploring.set_classname("statewalk").set_time(report.time).set_system_out(report.extent());
    let mut suite = TestSuite::new(report.target.as_str());
    suite.add_test_case(exploring);
    suite.add_test_cases(report.findings.iter().map(|finding| case(report, finding)));
    xml(suite)
}

fn xml(suite: TestSuite) -> String {
    Report::new("statewalk").add_test_suite(suite).to_string().expect("writing to memory cannot fail")
}

fn numbered(steps: &[Step]) -> impl Iterator<Item = String> {
    steps.iter().enumerate().map(|(index, step)| format!("{}. {step}", index + 1))
}

/// A finding that the baseline has is a skipped case.
fn case(report: &RunReport, finding: &Finding) -> TestCase {
    let failure = &finding.failure;
    let stack = failure.stack.iter().map(|frame| one_line(&frame.to_string(), 300));
    let ending = [finding.reliability(), report.replay_command(finding)];
    let mut status = match finding.known {
        true => TestCaseStatus::skipped(),
        false => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    status.set_type(failure.kind.to_string()).set_message(failure.message.as_str());
    status.set_description(numbered(&finding.steps).chain(stack).chain(ending).join("\n"));
    let mut case = TestCase::new(format!("{} {}", failure.id, one_line(&failure.message, 100)), status);
    case.set_classname(format!("statewalk.{}", failure.kind));
    case
}

/// Each outcome comes with the path of its screenshot.
pub fn suite_junit<'o>(
    name: &str,
    outcomes: impl Iterator<Item = (&'o TestOutcome, Option<String>)>,
) -> String {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(outcomes.map(|(outcome, screenshot)| outcome_case(outcome, screenshot)));
    xml(suite)
}

fn description(fault: &FailedStep) -> String {
    numbered(&fault.path).chain(fault.lines()).join("\n")
}

fn outcome_case(outcome: &TestOutcome, screenshot: Option<String>) -> TestCase {
    let mut status = TestCaseStatus::success();
    if let Some(fault) = &outcome.fault {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(fault.place()).set_description(description(fault));
    }
    if let Some(flake) = &outcome.flake {
        let mut rerun = TestRerun::new(NonSuccessKind::Failure);
        rerun.set_message(flake.place()).set_description(description(flake));
        status.add_rerun(rerun);
    }
    let mut case = TestCase::new(outcome.name.as_str(), status);
    case.set_classname("statewalk").set_time(outcome.time);
    // Jenkins and GitLab show a file that is named in this way.
    if let Some(path) = screenshot {
        case.set_system_out(format!("[[ATTACHMENT|{path}]]"));
    }
    case
}
