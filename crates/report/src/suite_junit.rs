//! The outcomes of a suite as JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use statewalk_ui::{Fault, Outcome};

/// Each outcome comes with the path of its screenshot.
pub fn suite_junit<'o>(name: &str, outcomes: impl Iterator<Item = (&'o Outcome, Option<String>)>) -> String {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(outcomes.map(|(outcome, screenshot)| case(outcome, screenshot)));
    let mut report = Report::new("statewalk");
    report.add_test_suite(suite);
    report.to_string().expect("writing to memory cannot fail")
}

fn description(fault: &Fault) -> String {
    let steps = fault.path.iter().enumerate().map(|(index, step)| format!("{}. {step}", index + 1));
    steps.chain(fault.lines()).collect::<Vec<_>>().join("\n")
}

fn case(outcome: &Outcome, screenshot: Option<String>) -> TestCase {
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
