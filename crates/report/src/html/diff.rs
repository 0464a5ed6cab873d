//! Writes the report of the differences between two runs.

use askama::Template;
use itertools::Itertools;
use statewalk_model::{Difference, ScreenId};

use super::pictures::{Picture, PictureTable};
use crate::DiffReport;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    report: &'a DiffReport<'a>,
    pictures: &'a PictureTable,
    /// Each difference, with each run's picture of the screen.
    changes: Vec<(&'a Difference, [Option<Picture>; 2])>,
}

fn pictured(difference: &Difference, run: usize) -> ScreenId {
    difference.leads[run].unwrap_or(difference.screen_id)
}

/// `shot` gives the first or the second run's screenshot of a screen.
pub fn diff_html(report: &DiffReport<'_>, shot: &dyn Fn(usize, ScreenId) -> Option<Vec<u8>>) -> String {
    let differences = &report.comparison.differences;
    let screens = differences.iter().flat_map(|each| [0, 1].map(|run| (run, pictured(each, run))));
    let pictures = &PictureTable::new(screens.unique().filter_map(|(run, screen)| shot(run, screen)));
    let picture = |each, run| pictures.large(&shot(run, pictured(each, run))?);
    let changes = differences.iter().map(|each| (each, [0, 1].map(|run| picture(each, run)))).collect();
    DiffPage { report, pictures, changes }.to_string()
}
