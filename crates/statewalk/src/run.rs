//! A stored run, with its findings and verdicts. All of it is rebuilt from its trace.

use std::path::{Path, PathBuf};
use std::time::Duration;

use statewalk_engine::{Account, Settings};
use statewalk_model::RunAnalysis;
use statewalk_model::queries::{CtlAnswer, CtlQuestion, usability};
use statewalk_report::{AccessibilityReport, RunReport};
use statewalk_store::{RunFolder, Trace, write_whole};
use statewalk_ui::text::one_line;
use statewalk_ui::{Filmstrip, Handle, Note, Snapshot};

use crate::Result;
use crate::files::playwright;
use crate::files::run::{QueriedRun, RunMetadata};
use crate::files::source::SourceText;
use crate::settings::property::{Property, questions};

/// What exploring an app has shown.
pub struct Run {
    folder: RunFolder,
    pub(crate) report_data: RunReport,
}

impl Run {
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::read(RunFolder::open(folder.as_ref())?)
    }

    pub(crate) fn read(folder: RunFolder) -> Result<Self> {
        let (metadata, trace) = (folder.about::<RunMetadata>()?, Trace::read(&folder)?);
        let (properties, rules, end) =
            (questions(&metadata.properties()?), guard_settings(&metadata), trace.end());
        let forbidden = |snapshot: &Snapshot, controls: &[Handle]| {
            statewalk_engine::forbidden(snapshot, controls, &rules)
        };
        let visits = metadata.checks.visits(&properties);
        let mut analysis = RunAnalysis::new(trace.entries(), metadata.abstraction, visits, &forbidden);
        let mut asked = usability(&mut analysis.visits, metadata.checks);
        let is_known = |each: &CtlQuestion| each.queries().all(|it| analysis.visits.fault(it).is_none());
        asked.extend(properties.into_iter().filter(is_known));
        if analysis.visits.is_empty() {
            asked.clear();
        }
        let answer = |question: CtlQuestion| {
            let answer = question.examine(&analysis.visits).answer.given(&question, &trace.findings);
            (question, answer)
        };
        let checks = asked.into_iter().map(answer).collect();
        let setup =
            playwright::setup(&metadata.target, &metadata.app, |path| path.display().to_string()).ok();
        let test = |film: &Filmstrip| {
            let finding = trace.findings.iter().find(|finding| finding.failure.id == film.id)?;
            Some((film.id.clone(), playwright::test_of_finding(setup.as_ref()?, finding, film)?))
        };
        let tests = trace.films.iter().filter_map(test).collect();
        let (mut findings, mut notes) = (trace.findings, trace.notes);
        findings.sort_by_key(|finding| {
            (finding.known, finding.reproduced == 0, statewalk_engine::rank_of(finding.failure.kind))
        });
        for screen in analysis.screens_without_exit() {
            let (name, route) = (one_line(&screen.name, 100), one_line(&screen.route.to_string(), 100));
            notes.push(Note::new("no-way-out", format!("No control led away from \"{name}\" ({route})")));
        }
        notes.sort();
        let (target, time) = (metadata.target.to_string(), Duration::from_millis(end.ms));
        let report_data = RunReport {
            target,
            folder: folder.path().display().to_string(),
            analysis,
            findings,
            films: trace.films,
            tests,
            notes,
            accessibility: AccessibilityReport::of(&trace.audits),
            checks,
            stopped: end.stopped,
            coverage: trace.coverage,
            time,
        };
        Ok(Self { folder, report_data })
    }

    pub(crate) fn write_report(&self) -> Result<()> {
        if let Some(coverage) = &self.report_data.coverage {
            write_whole(&self.folder.lcov(), statewalk_report::lcov(coverage))?;
        }
        write_whole(&self.folder.summary(), statewalk_report::run_markdown(&self.report_data))?;
        let html = statewalk_report::html(&self.report_data, &|name| self.folder.shot(name));
        Ok(write_whole(&self.folder.report(), html)?)
    }

    pub(crate) fn shot(&self, name: &str) -> Option<Vec<u8>> {
        self.folder.shot(name)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The HTML report.
    pub fn report(&self) -> PathBuf {
        self.folder.report()
    }

    pub fn steps(&self) -> usize {
        self.report_data.analysis.model.steps
    }

    pub fn screens(&self) -> usize {
        self.report_data.analysis.model.screens.len()
    }

    /// Answers a formula in CTL from what the run has seen, with no app running.
    pub fn check(&self, formula: &str) -> Result<Verdict> {
        let property = Property::new(SourceText::new("formula", formula), Vec::new())?;
        let run = QueriedRun::read(&self.folder, std::slice::from_ref(&property))?;
        Ok(Verdict(property.question.examine(&run.visits).answer))
    }

    /// The most serious come first.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding<'_>> {
        self.report_data.findings.iter().map(Finding)
    }
}

/// The part of a run's settings that says which controls it was not to press.
fn guard_settings(metadata: &RunMetadata) -> Settings {
    let app = &metadata.app;
    let account = app.username.clone().map(|username| Account { username, ..Account::default() });
    let has_given_session = app.storage_state.is_some();
    Settings { avoid: app.avoid.clone(), account, has_given_session, ..Settings::default() }
}

/// A failure, and the steps that lead to it.
#[derive(Clone, Copy, Debug)]
pub struct Finding<'a>(&'a statewalk_ui::Finding);

impl<'a> Finding<'a> {
    /// Equal for the same failure in any run.
    pub fn id(&self) -> &'a str {
        &self.0.failure.id
    }

    /// As in the JSON output, such as `exception` or `http`.
    pub fn kind(&self) -> String {
        self.0.failure.kind.to_string()
    }

    pub fn message(&self) -> &'a str {
        &self.0.failure.message
    }

    /// In plain words.
    pub fn steps(&self) -> Vec<String> {
        self.0.steps.iter().map(ToString::to_string).collect()
    }

    /// How many of the [`attempts`](Self::attempts) to replay the steps showed the failure.
    pub fn reproduced(&self) -> u32 {
        self.0.reproduced
    }

    pub fn attempts(&self) -> u32 {
        self.0.attempts
    }
}

/// The answer to a question about a run.
#[derive(Clone, Debug)]
pub struct Verdict(CtlAnswer);

impl Verdict {
    /// Whether the formula is true of what the run has seen.
    pub fn holds(&self) -> bool {
        self.0.holds
    }

    /// Whether it stays the same whatever the untried actions do, and is not [unconfirmed](Self::is_unconfirmed).
    pub fn is_conclusive(&self) -> bool {
        self.0.conclusive
    }

    /// Whether it rests on a path that the app was not seen to take in one piece from a reset.
    pub fn is_unconfirmed(&self) -> bool {
        self.0.is_unconfirmed
    }

    /// Whether it holds only because a part of it never matters.
    pub fn is_vacuous(&self) -> bool {
        self.0.vacuity.is_some()
    }

    /// The steps of its counterexample or witness, in plain words.
    pub fn steps(&self) -> Vec<String> {
        self.0.evidence.iter().flat_map(|evidence| &evidence.steps).map(ToString::to_string).collect()
    }
}
