//! Prepares the page with the verdicts on a run and its coverage.

use statewalk_model::criteria::{AppModel, CoverageRequirements, Criterion, TransitionPath};

use super::{all_said, name, said};
use crate::RunReport;

const MOST_UNCOVERED: usize = 8;
const MOST_FILES: usize = 40;

pub struct CheckRow {
    pub verdict: &'static str,
    pub tone: &'static str,
    pub name: String,
    pub formula: String,
    pub vacuity: Option<String>,
    /// Its counterexample: the steps, and the numbers of the screens on the way.
    pub steps: Option<Vec<String>>,
    pub screens: Vec<usize>,
}

pub struct CoverageRow {
    pub name: String,
    pub covered: usize,
    pub total: String,
    pub percent: usize,
    pub uncovered: Vec<String>,
}

pub struct ChecksPage {
    pub checks: Vec<CheckRow>,
    pub criteria: Vec<CoverageRow>,
    /// The files with the most lines that did not run.
    pub files: Vec<CoverageRow>,
}

fn share(title: &str, covered: usize, total: String, uncovered: &[String]) -> CoverageRow {
    let percent = total.parse::<f64>().map_or(0.0, |total| 100.0 * covered as f64 / total.max(1.0)) as usize;
    CoverageRow { name: name(title), covered, total, percent, uncovered: all_said(uncovered) }
}

/// The run's own steps may come back to a screen many times, which a map cannot show.
fn without_detours(screens: Vec<usize>) -> Vec<usize> {
    let mut route = Vec::new();
    for screen in screens {
        route.truncate(route.iter().position(|&known| known == screen).unwrap_or(route.len()));
        route.push(screen);
    }
    route
}

impl ChecksPage {
    pub fn of(report: &RunReport, app: &AppModel<'_>) -> Self {
        let checks = report.checks.iter().map(|(question, answer)| {
            let evidence = if answer.holds { None } else { answer.evidence.as_ref() };
            let screens = evidence.iter().flat_map(|evidence| &evidence.screens);
            let mut screens: Vec<_> =
                screens.map(|screen| report.analysis.model.screens[screen].number).collect();
            screens.dedup();
            if evidence.is_some_and(|evidence| evidence.loop_start.is_none()) {
                screens = without_detours(screens);
            }
            CheckRow {
                verdict: answer.verdict(),
                tone: if answer.holds {
                    "good"
                } else if answer.conclusive {
                    "bad"
                } else {
                    "warn"
                },
                name: name(question.name.as_ref().unwrap_or(&question.text)),
                formula: Some(&question.text)
                    .filter(|text| question.name.is_some() && *text != "TRUE")
                    .map(said)
                    .unwrap_or_default(),
                vacuity: answer.vacuity.as_ref().map(said),
                steps: evidence.map(|evidence| all_said(&evidence.steps)),
                screens,
            }
        });
        let paths: Vec<_> = report.analysis.log.episodes.iter().map(TransitionPath::of).collect();
        let criteria = Criterion::USUAL.iter().map(|&criterion| {
            let measure = CoverageRequirements::new(criterion, app).measure(&paths, MOST_UNCOVERED);
            share(&criterion.to_string(), measure.covered, measure.total.to_string(), &measure.uncovered)
        });
        let files = report.coverage.iter().flat_map(|coverage| &coverage.0);
        let mut files: Vec<_> = files
            .map(|(file, lines)| (file, lines.values().filter(|&&has_run| has_run).count(), lines.len()))
            .collect();
        files.sort_by_key(|&(_, run, all)| std::cmp::Reverse(all - run));
        Self {
            checks: checks.collect(),
            criteria: criteria.filter(|share| share.total != "0").collect(),
            files: files
                .iter()
                .take(MOST_FILES)
                .map(|(file, run, all)| share(file, *run, all.to_string(), &[]))
                .collect(),
        }
    }

    /// Counts the checks that fail conclusively.
    pub fn failed(&self) -> usize {
        self.checks.iter().filter(|check| check.tone == "bad").count()
    }

    pub fn failing(&self) -> usize {
        self.checks.iter().filter(|check| check.tone != "good").count()
    }
}
