//! Writes the report of a run.

use askama::Template;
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
    checks: ChecksPage,
}

/// `shot` gives the screenshot of a name that the trace holds.
pub fn html(report: &RunReport, shot: &dyn Fn(&str) -> Option<Vec<u8>>) -> String {
    let analysis = &report.analysis;
    let stills = report.films.iter().flat_map(|film| &film.stills).map(|still| &still.shot);
    let names: std::collections::HashSet<_> =
        analysis.model.screens.values().map(|screen| &screen.shot).chain(stills).flatten().collect();
    let pictures = &PictureTable::new(names.into_iter().filter_map(|name| Some(shot(name)?.len())).sum());
    let app = AppModel::new(&analysis.model, &analysis.log);
    let page = RunPage {
        report,
        pictures,
        overview: OverviewPage::of(report),
        findings: report
            .findings
            .iter()
            .map(|finding| FindingPage::of(report, finding, pictures, shot))
            .collect(),
        map: MapPage::of(analysis, pictures, shot),
        views: ViewPage::all(report, &app.flow),
        checks: ChecksPage::of(report, &app),
    };
    page.render().expect("writing to memory cannot fail")
}
