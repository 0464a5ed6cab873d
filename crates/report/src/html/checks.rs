//! Prepares the page with the verdicts on a run and its coverage.

use itertools::Itertools;
use statewalk_model::criteria::{AppModel, CoverageRequirements, Criterion, TransitionPath};
use statewalk_model::queries::CtlAnswer;
use statewalk_ui::Path;

use super::{name, said};
use crate::RunReport;

const MOST_UNCOVERED: usize = 8;
const MOST_FILES: usize = 40;

pub struct CheckRow<'a> {
    pub answer: &'a CtlAnswer,
    pub tone: &'static str,
    pub name: String,
    pub formula: String,
    /// What is wrong, if it fails.
    pub complaint: Option<String>,
    /// Its counterexample: the steps, and the numbers of the screens on the way.
    pub steps: Option<&'a Path>,
    pub screens: Vec<usize>,
}

pub struct CoverageRow {
    pub name: String,
    pub covered: usize,
    pub total: String,
    pub percent: usize,
    pub uncovered: Vec<String>,
}

pub struct ChecksPage<'a> {
    pub checks: Vec<CheckRow<'a>>,
    pub criteria: Vec<CoverageRow>,
    /// The files with the most lines that did not run.
    pub files: Vec<CoverageRow>,
}

fn share(title: &str, covered: usize, total: String, uncovered: Vec<String>) -> CoverageRow {
    let percent = total.parse::<f64>().map_or(0.0, |total| 100.0 * covered as f64 / total.max(1.0)) as usize;
    CoverageRow { name: name(title), covered, total, percent, uncovered }
}

/// The run's own steps may come back to a screen many times, which a map cannot show.
fn without_detours(screens: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut route = Vec::new();
    for screen in screens {
        route.truncate(route.iter().position(|&known| known == screen).unwrap_or(route.len()));
        route.push(screen);
    }
    route
}

impl<'a> ChecksPage<'a> {
    pub fn of(report: &'a RunReport, app: &AppModel<'_>) -> Self {
        let checks = report.checks.iter().map(|(question, answer)| {
            let evidence = if answer.holds { None } else { answer.evidence.as_ref() };
            let screens = evidence.iter().flat_map(|evidence| &evidence.screens);
            let screens = screens.map(|screen| report.analysis.model.screens[screen].number).dedup();
            let is_lasso = evidence.is_some_and(|evidence| evidence.loop_start.is_some());
            let has_formula = question.name.is_some() && question.text != "TRUE";
            CheckRow {
                answer,
                tone: match (answer.holds, answer.conclusive) {
                    (true, _) => "good",
                    (false, true) => "bad",
                    (false, false) => "warn",
                },
                name: name(question.name.as_ref().unwrap_or(&question.text)),
                formula: if has_formula { said(&question.text) } else { String::new() },
                complaint: (!answer.holds).then(|| said(&question.complaint(answer))),
                steps: evidence.map(|evidence| &evidence.steps),
                screens: if is_lasso { screens.collect() } else { without_detours(screens) },
            }
        });
        let paths: Vec<_> = report.analysis.log.episodes.iter().map(TransitionPath::of).collect();
        let criteria = Criterion::USUAL.iter().map(|&criterion| {
            // The screens of signing in count here as they do on the map, though no suite needs to cover them.
            if criterion == Criterion::Screen {
                let screens = report.analysis.model.screens.len();
                return share(&criterion.to_string(), screens, screens.to_string(), Vec::new());
            }
            let measure = CoverageRequirements::new(criterion, app).measure(&paths, MOST_UNCOVERED);
            share(&criterion.to_string(), measure.covered, measure.total.to_string(), measure.uncovered)
        });
        let files = report.coverage.iter().flat_map(|coverage| &coverage.0);
        let files =
            files.map(|(file, lines)| (file, lines.values().filter(|run| **run).count(), lines.len()));
        let files = files.sorted_by_key(|&(_, run, all)| std::cmp::Reverse(all - run)).take(MOST_FILES);
        Self {
            checks: checks.collect(),
            criteria: criteria.filter(|share| share.total != "0").collect(),
            files: files.map(|(file, run, all)| share(file, run, all.to_string(), Vec::new())).collect(),
        }
    }

    pub fn failing(&self) -> usize {
        self.checks.iter().filter(|check| check.tone != "good").count()
    }
}
