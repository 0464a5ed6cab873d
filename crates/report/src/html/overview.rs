//! Prepares the overview: how the run progressed, what it did with each kind of record, and what it did not try.

use itertools::Itertools;
use statewalk_model::records::{Job, RecordKind};
use statewalk_model::{ControlUsage, Model, ProgressPoint, RunAnalysis, ScreenId};
use statewalk_ui::{Finding, RunStopReason};

use super::name;
use crate::{RunReport, percent};

/// A curve is drawn in a box of this size, with at most a point for each unit of its width.
const BOX: (f64, f64) = (300.0, 80.0);
const MOST_LISTED: usize = 60;

pub struct ProgressCurve {
    pub title: &'static str,
    pub value: String,
    /// The points of an SVG polyline. They are empty if the value was not measured.
    pub points: String,
}

pub struct UntriedControls {
    pub title: &'static str,
    pub reason: &'static str,
    pub count: usize,
    /// Each control's kind and name, and the number and name of its screen.
    pub controls: Vec<(&'static str, String, usize, String)>,
}

pub struct RecordKindRow {
    pub name: String,
    pub fields: String,
    pub made: usize,
    /// Whether each of [`Job::ALL`] was finished.
    pub finished: [bool; 4],
    /// The number and name of a screen that makes one, and of one that lists them.
    pub screens: [Option<(usize, String)>; 2],
}

/// Something that is wrong, with the id of the page that says more.
pub struct Problem {
    pub page: String,
    pub words: String,
}

pub struct OverviewPage {
    /// What to fix first.
    pub first: Option<Problem>,
    pub record_kinds: Vec<RecordKindRow>,
    pub curves: [ProgressCurve; 3],
    pub omissions: Vec<UntriedControls>,
}

fn points(report: &RunReport, progress: &[ProgressPoint], measure: fn(&ProgressPoint) -> usize) -> String {
    let last = progress.last().copied().unwrap_or_default();
    let (time, most) =
        (last.ms.max(report.time.as_millis() as u64).max(1) as f64, measure(&last).max(1) as f64);
    let mut points = vec![(0, BOX.1 as u32)];
    for reached in progress.iter().chain([&ProgressPoint { ms: time as u64, ..last }]) {
        let x = (reached.ms as f64 / time * BOX.0) as u32;
        let y = (BOX.1 * (1.0 - measure(reached) as f64 / most)) as u32;
        let before = points[points.len() - 1];
        if before.0 == x && points.len() > 1 {
            points.pop();
        } else {
            points.push((x, before.1));
        }
        points.push((x, y));
    }
    points.iter().dedup().map(|(x, y)| format!("{x},{y}")).join(" ")
}

fn record_kinds(model: &Model) -> Vec<RecordKindRow> {
    let named = |screen: Option<&ScreenId>| {
        let screen = &model.screens[screen?];
        Some((screen.number, name(&screen.name)))
    };
    let row = |(kind_name, kind): (&String, &RecordKind)| RecordKindRow {
        name: name(kind_name),
        fields: name(&kind.fields.iter().join(", ")),
        made: kind.made,
        finished: Job::ALL.map(|job| kind.finished.contains(&job)),
        screens: [named(kind.made_on.first()), named(kind.listed_on.first())],
    };
    model.records.kinds.iter().map(row).collect()
}

/// The findings come worst first. One that did not reproduce is no place to start.
fn first_problem(report: &RunReport) -> Option<Problem> {
    let finding = report.findings.iter().find(|finding| !finding.known && finding.reproduced > 0);
    let finding =
        finding.map(|Finding { failure, .. }| (format!("finding-{}", failure.id), failure.message.clone()));
    let check =
        report.failed_checks().map(|(question, answer)| ("checks".to_owned(), question.complaint(answer)));
    finding.into_iter().chain(check).map(|(page, words)| Problem { page, words: name(&words) }).next()
}

impl OverviewPage {
    pub fn of(report: &RunReport) -> Self {
        let RunAnalysis { model, log, .. } = &report.analysis;
        let progress = log.progress();
        let last = progress.last().copied().unwrap_or_default();
        let curve = |title, value, measure| ProgressCurve {
            title,
            value,
            points: points(report, &progress, measure),
        };
        let code = match &report.coverage {
            Some(code) => curve("Code run", percent(code.lines_run(), code.lines()), |reached| reached.code),
            None => ProgressCurve { title: "Code run", value: "–".to_owned(), points: String::new() },
        };
        let curves = [
            curve("Screens", model.screens.len().to_string(), |reached| reached.screens),
            curve("Events tried", last.events.to_string(), |reached| reached.events),
            code,
        ];
        let untried = match report.stopped {
            RunStopReason::Time => ("Out of time", "The time was up before these were tried."),
            RunStopReason::Exhausted => {
                ("Passed over", "These were like others that were tried, or could not be reached again.")
            }
            _ => ("Not reached", "Exploring stopped before these were tried."),
        };
        let avoided = ("Avoided", "An avoid rule, or the guard of the account, forbids these.");
        let kinds = [
            (ControlUsage::Untried, untried),
            (ControlUsage::Avoided, avoided),
            (ControlUsage::OutOfScope, ("Out of scope", "These lead out of the app.")),
            (ControlUsage::NeverEnabled, ("Never enabled", "These were disabled whenever they were seen.")),
        ];
        let omissions = kinds.into_iter().map(|(usage, (title, reason))| {
            let controls = log.controls.values().filter(|control| control.usage == usage);
            let rows = controls.map(|control| {
                let screen = &model.screens[&control.screen];
                (control.role.noun(), name(&control.name), screen.number, name(&screen.name))
            });
            let rows = rows.sorted_by(|a, b| (a.1.is_empty(), a.2, &a.1).cmp(&(b.1.is_empty(), b.2, &b.1)));
            UntriedControls { title, reason, count: rows.len(), controls: rows.take(MOST_LISTED).collect() }
        });
        Self {
            first: first_problem(report),
            curves,
            record_kinds: record_kinds(model),
            omissions: omissions.filter(|omission| omission.count > 0).collect(),
        }
    }
}
