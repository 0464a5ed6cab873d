//! Writes the report of a suite's outcomes.

use askama::Template;
use itertools::Itertools;
use statewalk_ui::{FailedStep, TestOutcome};

use super::pictures::{Picture, PictureTable};
use crate::SuiteReport;

struct FailedTest<'a> {
    outcome: &'a TestOutcome,
    fault: &'a FailedStep,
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

fn fault_of(outcome: &TestOutcome) -> Option<(&TestOutcome, &FailedStep)> {
    Some((outcome, outcome.fault.as_ref().or(outcome.flake.as_ref())?))
}

pub fn suite_html(report: &SuiteReport<'_>) -> String {
    let faults = report.outcomes.iter().filter_map(fault_of).sorted_by_key(|(own, _)| own.fault.is_none());
    let befores = faults.clone().filter_map(|(_, fault)| Some(&fault.before.as_ref()?.0));
    let pictures = &PictureTable::new(faults.clone().flat_map(|(_, fault)| &fault.screenshot).chain(befores));
    let failed = faults.map(|(outcome, fault)| FailedTest {
        outcome,
        fault,
        before: fault.before.as_ref().and_then(|(jpeg, outline)| Some(pictures.large(jpeg)?.with(*outline))),
        after: fault.screenshot.as_ref().and_then(|jpeg| pictures.large(jpeg)),
    });
    SuitePage { report, pictures, failed: failed.collect() }.to_string()
}
