//! Writes the report of the differences between two runs.

use askama::Template;
use statewalk_model::{Difference, ScreenId};

use super::pictures::{Picture, PictureTable};
use super::{all_said, name, said};
use crate::DiffReport;

struct DifferenceEntry {
    kind: String,
    name: String,
    screen: String,
    steps: Vec<String>,
    /// For each run: its picture of the screen, and what only it saw.
    sides: [(Option<Picture>, Vec<String>); 2],
}

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    report: &'a DiffReport<'a>,
    pictures: &'a PictureTable,
    changes: Vec<DifferenceEntry>,
}

fn pictured(difference: &Difference, run: usize) -> ScreenId {
    difference.leads[run].unwrap_or(difference.screen_id)
}

/// `shot` gives the first or the second run's screenshot of a screen.
pub fn diff_html(report: &DiffReport<'_>, shot: &dyn Fn(usize, ScreenId) -> Option<Vec<u8>>) -> String {
    let differences = &report.comparison.differences;
    let screens: std::collections::HashSet<_> =
        differences.iter().flat_map(|each| [0, 1].map(|run| (run, pictured(each, run)))).collect();
    let pictures = &PictureTable::new(
        screens.into_iter().filter_map(|(run, screen)| shot(run, screen)).map(|jpeg| jpeg.len()).sum(),
    );
    let changes = differences.iter().map(|each| DifferenceEntry {
        kind: format!("{} {}", each.subject, each.verb),
        name: said(&each.name),
        screen: name(&each.screen),
        steps: all_said(&each.path),
        sides: [0, 1].map(|run| {
            (shot(run, pictured(each, run)).and_then(|jpeg| pictures.large(&jpeg)), all_said(&each.only[run]))
        }),
    });
    DiffPage { report, pictures, changes: changes.collect() }.render().expect("writing to memory cannot fail")
}
