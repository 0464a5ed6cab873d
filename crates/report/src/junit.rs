//! A run as JUnit XML: one case for exploring, and one for each finding.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use statewalk_ui::Finding;
use statewalk_ui::text::one_line;

use crate::RunReport;

pub fn junit(report: &RunReport) -> String {
    let mut status = TestCaseStatus::success();
    if let Some(error) = report.error() {
        status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(error);
    }
    let mut exploring = TestCase::new("explore", status);
    exploring.set_classname("statewalk").set_time(report.time).set_system_out(report.extent());
    let mut suite = TestSuite::new(report.target.as_str());
    suite
        .add_test_case(exploring)
        .add_test_cases(report.findings.iter().map(|finding| case(report, finding)));
    let mut xml = Report::new("statewalk");
    xml.add_test_suite(suite);
    xml.to_string().expect("writing to memory cannot fail")
}

/// A finding that the baseline has is a skipped case.
fn case(report: &RunReport, finding: &Finding) -> TestCase {
    let failure = &finding.failure;
    let steps = finding.steps.iter().enumerate().map(|(index, step)| format!("{}. {step}", index + 1));
    let stack = failure.stack.iter().map(|frame| one_line(&frame.to_string(), 300));
    let lines: Vec<String> =
        steps.chain(stack).chain([finding.reliability(), report.replay_command(finding)]).collect();
    let mut status = if finding.known {
        TestCaseStatus::skipped()
    } else {
        TestCaseStatus::non_success(NonSuccessKind::Failure)
    };
    status
        .set_type(failure.kind.to_string())
        .set_message(failure.message.as_str())
        .set_description(lines.join("\n"));
    let mut case = TestCase::new(format!("{} {}", failure.id, one_line(&failure.message, 100)), status);
    case.set_classname(format!("statewalk.{}", failure.kind));
    case
}
