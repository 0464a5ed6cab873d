//! The report of a suite's run.

use askama::Template;
use statewalk_ui::{Fault, Outcome};

use super::album::{Album, Picture};
use super::{all_said, name, said};
use crate::Tested;

struct Failed {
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
struct Page<'a> {
    tested: &'a Tested<'a>,
    album: &'a Album,
    failed: Vec<Failed>,
}

fn fault_of(outcome: &Outcome) -> Option<&Fault> {
    outcome.fault.as_ref().or(outcome.flake.as_ref())
}

pub fn suite_html(tested: &Tested<'_>) -> String {
    let mut faults: Vec<_> =
        tested.outcomes.iter().filter_map(|outcome| Some((outcome, fault_of(outcome)?))).collect();
    faults.sort_by_key(|(outcome, _)| outcome.fault.is_none());
    let jpegs = faults
        .iter()
        .flat_map(|(_, fault)| fault.screenshot.iter().chain(fault.before.iter().map(|(jpeg, _)| jpeg)));
    let album = &Album::new(jpegs.map(Vec::len).sum());
    let failed = faults.iter().map(|(outcome, fault)| Failed {
        name: name(&outcome.name),
        is_flaky: outcome.fault.is_none(),
        place: said(&fault.place()),
        steps: all_said(&fault.path),
        mismatches: fault.mismatches.iter().map(|each| (said(&each.expected), said(&each.seen))).collect(),
        before: fault.before.as_ref().and_then(|(jpeg, outline)| Some(album.large(jpeg)?.with(*outline))),
        after: fault.screenshot.as_ref().and_then(|jpeg| album.large(jpeg)),
    });
    Page { tested, album, failed: failed.collect() }.render().expect("writing to memory cannot fail")
}
