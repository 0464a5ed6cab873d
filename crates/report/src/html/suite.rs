//! Writes the report of a suite's outcomes.

use askama::Template;
use statewalk_ui::{FailedStep, TestOutcome};

use super::pictures::{Picture, PictureTable};
use super::{all_said, name, said};
use crate::SuiteReport;

struct FailedTest {
    name: String,
    is_flaky: bool,
    place: String,
    steps: Vec<String>,
    /// What was expected, and what was seen.
    mismatches: Vec<(String, String)>,
    before: Option<Picture>,
    after: Option<Picture>,
}

#[derive(Template)]
#[template(path = "suite.html")]
struct SuitePage<'a> {
    report: &'a SuiteReport<'a>,
    pictures: &'a PictureTable,
    failed: Vec<FailedTest>,
}

fn fault_of(outcome: &TestOutcome) -> Option<&FailedStep> {
    outcome.fault.as_ref().or(outcome.flake.as_ref())
}

pub fn suite_html(report: &SuiteReport<'_>) -> String {
    let mut faults: Vec<_> =
        report.outcomes.iter().filter_map(|outcome| Some((outcome, fault_of(outcome)?))).collect();
    faults.sort_by_key(|(outcome, _)| outcome.fault.is_none());
    let jpegs = faults
        .iter()
        .flat_map(|(_, fault)| fault.screenshot.iter().chain(fault.before.iter().map(|(jpeg, _)| jpeg)));
    let pictures = &PictureTable::new(jpegs.map(Vec::len).sum());
    let failed = faults.iter().map(|(outcome, fault)| FailedTest {
        name: name(&outcome.name),
        is_flaky: outcome.fault.is_none(),
        place: said(&fault.place()),
        steps: all_said(&fault.path),
        mismatches: fault.mismatches.iter().map(|each| (said(&each.expected), said(&each.seen))).collect(),
        before: fault.before.as_ref().and_then(|(jpeg, outline)| Some(pictures.large(jpeg)?.with(*outline))),
        after: fault.screenshot.as_ref().and_then(|jpeg| pictures.large(jpeg)),
    });
    SuitePage { report, pictures, failed: failed.collect() }.render().expect("writing to memory cannot fail")
}
