//! Writes the report of a run.

use askama::Template;
use itertools::Itertools;
use statewalk_model::criteria::AppModel;

use super::checks::ChecksPage;
use super::finding::FindingPage;
use super::map::MapPage;
use super::overview::OverviewPage;
use super::pictures::PictureTable;
use super::views::ViewPage;
use crate::RunReport;

#[derive(Template)]
#[template(path = "run.html")]
struct RunPage<'a> {
    report: &'a RunReport,
    pictures: &'a PictureTable,
    overview: OverviewPage,
    findings: Vec<FindingPage<'a>>,
    map: MapPage,
    views: Vec<ViewPage>,
    checks: ChecksPage<'a>,
}

impl RunPage<'_> {
    fn findings_that(&self, are_reproduced: &bool) -> Vec<&FindingPage<'_>> {
        self.findings.iter().filter(|page| (page.finding.reproduced > 0) == *are_reproduced).collect()
    }
}

/// `shot` gives the screenshot of a name that the trace holds.
pub fn html(report: &RunReport, shot: &dyn Fn(&str) -> Option<Vec<u8>>) -> String {
    let analysis = &report.analysis;
    let stills = report.films.iter().flat_map(|film| &film.stills).map(|still| &still.shot);
    let names = analysis.model.screens.values().map(|screen| &screen.shot).chain(stills).flatten();
    let pictures = &PictureTable::new(names.unique().filter_map(|name| shot(name)));
    let findings = report.findings.iter().map(|finding| FindingPage::of(report, finding, pictures, shot));
    let app = AppModel::new(&analysis.model, &analysis.log);
    let page = RunPage {
        report,
        pictures,
        overview: OverviewPage::of(report),
        findings: findings.collect(),
        map: MapPage::of(analysis, pictures, shot),
        views: ViewPage::all(report, &app.flow),
        checks: ChecksPage::of(report, &app),
    };
    page.to_string()
}
