//! The report of a run.

use askama::Template;
use statewalk_testgen::Chart;

use super::album::Album;
use super::checks::Checks;
use super::finding::FindingPage;
use super::map::MapPage;
use super::overview::Overview;
use super::views::ViewPage;
use crate::Account;

#[derive(Template)]
#[template(path = "run.html")]
struct Page<'a> {
    account: &'a Account,
    album: &'a Album,
    overview: Overview,
    findings: Vec<FindingPage<'a>>,
    map: MapPage,
    views: Vec<ViewPage>,
    checks: Checks,
}

/// `shot` gives the screenshot of a name that the trace holds.
pub fn html(account: &Account, shot: &dyn Fn(&str) -> Option<Vec<u8>>) -> String {
    let survey = &account.survey;
    let stills = account.films.iter().flat_map(|film| &film.stills).map(|still| &still.shot);
    let names: std::collections::HashSet<_> =
        survey.model.screens.values().map(|screen| &screen.shot).chain(stills).flatten().collect();
    let album = &Album::new(names.into_iter().filter_map(|name| Some(shot(name)?.len())).sum());
    let chart = Chart::new(&survey.model, &survey.journal);
    let page = Page {
        account,
        album,
        overview: Overview::of(account),
        findings: account
            .findings
            .iter()
            .map(|finding| FindingPage::of(account, finding, album, shot))
            .collect(),
        map: MapPage::of(survey, album, shot),
        views: ViewPage::all(account, &chart.flow),
        checks: Checks::of(account, &chart),
    };
    page.render().expect("writing to memory cannot fail")
}
