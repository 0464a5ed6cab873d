//! Turns a run into what people and CI systems read. This crate does no I/O.
//!
//! Any text may come from the app. So HTML is made only by templates, which escape it, and XML by a library.

mod accessibility;
mod formal;
mod graphs;
mod html;
mod junit;
mod lcov;
mod map;
mod markdown;
mod verdict;

use std::collections::BTreeMap;
use std::time::Duration;

use statewalk_model::queries::{CtlAnswer, CtlQuestion};
use statewalk_model::{PredictionAccuracy, RunAnalysis, RunComparison};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{CodeCoverage, FailureKind, Filmstrip, Finding, Note, RunStopReason, TestOutcome};

pub use accessibility::{AccessibilityEntry, AccessibilityReport};
pub use formal::smv::{SMV_HEADER, UNEXPLORED, navigation_smv, states_smv};
pub use formal::specsharp::specsharp;
pub use formal::state_machine::StateMachine;
pub use formal::views::{logic_view, net_view};
pub use graphs::{dot, graphml, mermaid, svg};
pub use html::{diff_html, html, scaled_to_fit, suite_html};
pub use junit::{junit, suite_junit};
pub use lcov::lcov;
pub use markdown::{diff_markdown, run_markdown, suite_markdown};

/// Everything that the reports of a run show.
pub struct RunReport {
    pub target: String,
    /// The run's folder, as a command would name it.
    pub folder: String,
    pub analysis: RunAnalysis,
    pub findings: Vec<Finding>,
    pub films: Vec<Filmstrip>,
    /// The Playwright test of each finding, by the finding's id.
    pub tests: BTreeMap<String, String>,
    pub notes: Vec<Note>,
    pub accessibility: AccessibilityReport,
    /// The built-in checks, and then the user's properties.
    pub checks: Vec<(CtlQuestion, CtlAnswer)>,
    pub stopped: RunStopReason,
    pub time: Duration,
    pub coverage: Option<CodeCoverage>,
}

impl RunReport {
    /// Says in one sentence how much was explored.
    pub fn extent(&self) -> String {
        format!(
            "{} in {:.1} s reached {} and {}; exploring stopped because {}.",
            count(self.analysis.model.steps, "step"),
            self.time.as_secs_f64(),
            count(self.analysis.model.screens.len(), "screen"),
            count(self.analysis.model.states.len(), "state"),
            self.stopped.reason()
        )
    }

    /// Returns the notes on what the run could not see, such as blocked hosts and the server's outages.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let is_warning = |kind: &str| {
            matches!(kind, Note::BLOCKED_WRITE | Note::FOCUS | Note::REQUEST | "server" | "lost")
        };
        let notes = self.notes.iter().filter(move |note| is_warning(&note.kind));
        notes.map(|note| format!("{}.", one_line(&note.message, 400)))
    }

    /// Returns why the run could not go on, if it could not.
    pub fn error(&self) -> Option<&str> {
        let cause = self.notes.iter().find(|note| note.kind == Note::ERROR);
        (self.stopped == RunStopReason::Error)
            .then(|| cause.map_or("the run could not go on", |note| &note.message))
    }

    /// Returns a sentence each on the records made, the model's accuracy, code coverage and accessibility, where that is known.
    pub fn measures(&self) -> Vec<String> {
        let PredictionAccuracy { predicted, repeated } = self.analysis.model.accuracy();
        let mut sentences = Vec::new();
        let records = &self.analysis.model.records;
        if !records.made.is_empty() {
            let (made, kinds) = (count(records.made.len(), "record"), count(records.kinds.len(), "kind"));
            sentences.push(format!("It made {made} of {kinds}."));
        }
        if repeated > 0 {
            let (share, steps) = (percent(predicted, repeated), count(repeated, "repeated step"));
            sentences.push(format!("The model predicted {share} of {steps}."));
        }
        if let Some(coverage) = &self.coverage {
            let (share, lines) = (percent(coverage.lines_run(), coverage.lines()), coverage.lines());
            sentences
                .push(format!("{share} of {} of JavaScript ran; lcov.info has them.", count(lines, "line")));
        }
        sentences.extend(self.accessibility.sentence(self.analysis.model.screens.len()));
        sentences
    }

    pub fn check_command(&self) -> String {
        format!("statewalk check {} --live", quoted(&self.folder))
    }

    pub fn replay_command(&self, finding: &Finding) -> String {
        format!("statewalk replay {} {}", quoted(&self.folder), quoted(&finding.failure.id))
    }
}

/// The outcomes of a suite's tests.
pub struct SuiteReport<'t> {
    /// The suite's file.
    pub suite: String,
    pub target: String,
    pub outcomes: &'t [TestOutcome],
}

impl SuiteReport<'_> {
    pub fn failed(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.fault.is_some()).count()
    }

    pub fn verdict(&self) -> String {
        match self.failed() {
            0 => format!("{} passed", count(self.outcomes.len(), "test")),
            failed => format!("{failed} of {} failed", count(self.outcomes.len(), "test")),
        }
    }
}

/// The differences between two runs.
pub struct DiffReport<'c> {
    pub folders: [String; 2],
    pub comparison: &'c RunComparison,
}

impl DiffReport<'_> {
    pub fn verdict(&self) -> String {
        match self.comparison.differences.len() {
            0 => "No differences".to_owned(),
            differences => count(differences, "difference"),
        }
    }

    pub fn extent(&self) -> String {
        let comparison = self.comparison;
        let [first, second] = comparison.not_compared.each_ref().map(Vec::len);
        format!(
            "Both runs tried {} of {} ({}%). Not compared: {first} that only the first tried, and {second} that only the second did.",
            comparison.compared,
            count(comparison.events(), "event"),
            (100.0 * comparison.share()) as usize,
        )
    }
}

fn percent(part: usize, whole: usize) -> String {
    format!("{}%", 100 * part / whole.max(1))
}

/// Quotes a path or an id for a POSIX shell. On Windows it suits cmd.exe, PowerShell and Git Bash alike.
fn quoted(word: &str) -> String {
    let word = word.replace(std::path::MAIN_SEPARATOR, "/");
    if word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        word
    } else if cfg!(windows) && !word.contains(['"', '$', '`']) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Returns the sentence that replaces the steps of a finding that needs none.
pub fn no_steps(finding: &Finding) -> &'static str {
    match finding.failure.kind {
        FailureKind::PROPERTY => "It fails from the start.",
        _ => "It happens as the app opens.",
    }
}
