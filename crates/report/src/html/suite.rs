//! Writes the report of a suite's outcomes.

use askama::Template;
use statewalk_ui::{FailedStep, FailedTests, TestOutcome};

use super::pictures::{Picture, PictureTable};
use crate::SuiteReport;

struct FailedTest<'a> {
    outcome: &'a TestOutcome,
    fault: &'a FailedStep,
    /// The other tests that failed for this cause.
    others: Vec<&'a TestOutcome>,
    before: Option<Picture>,
    after: Option<Picture>,
}

#[derive(Template)]
#[template(path = "suite.html")]
struct SuitePage<'a> {
    report: &'a SuiteReport<'a>,
    pictures: &'a PictureTable,
    failed: Vec<FailedTest<'a>>,
}

fn flake_of(first: &TestOutcome) -> Option<FailedTests<'_>> {
    let fault = first.flake.as_ref().filter(|_| first.fault.is_none())?;
    Some(FailedTests { first, fault, others: Vec::new() })
}

pub fn suite_html(report: &SuiteReport<'_>) -> String {
    let mut causes = TestOutcome::by_cause(report.outcomes);
    causes.extend(report.outcomes.iter().filter_map(flake_of));
    let faults = causes.iter().map(|cause| cause.fault);
    let befores = faults.clone().filter_map(|fault| Some(&fault.before.as_ref()?.0));
    let pictures = &PictureTable::new(faults.flat_map(|fault| &fault.screenshot).chain(befores));
    let failed = causes.into_iter().map(|FailedTests { first, fault, others }| FailedTest {
        outcome: first,
        fault,
        others,
        before: fault.before.as_ref().and_then(|(jpeg, outline)| Some(pictures.large(jpeg)?.with(*outline))),
        after: fault.screenshot.as_ref().and_then(|jpeg| pictures.large(jpeg)),
    });
    SuitePage { report, pictures, failed: failed.collect() }.to_string()
}
