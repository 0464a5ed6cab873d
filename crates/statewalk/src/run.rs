//! A stored run. All that it tells is rebuilt from its trace.

use std::path::{Path, PathBuf};
use std::time::Duration;

use statewalk_model::asking::usability;
use statewalk_model::{Journal, Model};
use statewalk_report::Account;
use statewalk_store::{RunFolder, Trace};
use statewalk_ui::Note;
use statewalk_ui::text::one_line;

use crate::Error;
use crate::asking::{Questioned, Verdict};
use crate::options::About;
use crate::property::Property;
use crate::source::Source;

/// What exploring an app has shown.
pub struct Run {
    folder: RunFolder,
    pub(crate) account: Account,
}

impl Run {
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(RunFolder::open(folder.as_ref())?)
    }

    pub(crate) fn read(folder: RunFolder) -> Result<Self, Error> {
        let trace = Trace::read(&folder)?;
        let (Questioned { about, model, mut walks, .. }, end) =
            (Questioned::new(&folder, &trace, &[])?, trace.end());
        let checks = usability(&mut walks, about.checks).into_iter().filter(|_| !walks.is_empty());
        let checks = checks.map(|question| (question.clone(), question.examine(&walks).answer)).collect();
        let (mut findings, mut notes) = (trace.findings, trace.notes);
        findings.sort_by_key(|finding| (finding.known, finding.reproduced == 0, finding.failure.kind));
        notes.extend(model.screens_without_exit().map(|screen| {
            Note::new(
                "no-way-out",
                format!(
                    "No control led away from \"{}\" ({})",
                    one_line(&screen.name, 100),
                    one_line(&screen.route.to_string(), 100)
                ),
            )
        }));
        notes.sort();
        let (target, time) = (about.target.to_string(), Duration::from_millis(end.ms));
        let account = Account {
            target,
            folder: folder.path().display().to_string(),
            model,
            findings,
            notes,
            checks,
            stopped: end.stopped,
            coverage: trace.coverage,
            time,
        };
        Ok(Self { folder, account })
    }

    pub(crate) fn write_report(&self) -> Result<(), Error> {
        if let Some(coverage) = &self.account.coverage {
            self.folder.write_lcov(&statewalk_report::lcov(coverage))?;
        }
        Ok(self.folder.write_report(&statewalk_report::html(&self.account, |name| self.folder.shot(name)))?)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The HTML report.
    pub fn report(&self) -> PathBuf {
        self.folder.report()
    }

    pub fn steps(&self) -> usize {
        self.account.model.steps
    }

    pub fn screens(&self) -> usize {
        self.account.model.screens.len()
    }

    /// Answers a formula in CTL from what the run has seen, with no app running.
    pub fn check(&self, formula: &str) -> Result<Verdict, Error> {
        let property = Property::new(Source::new("formula", formula), Vec::new())?;
        let run = Questioned::read(&self.folder, std::slice::from_ref(&property))?;
        Ok(Verdict(property.question.examine(&run.walks).answer))
    }

    /// The gravest first.
    pub fn findings(&self) -> impl ExactSizeIterator<Item = Finding<'_>> {
        self.account.findings.iter().map(Finding)
    }
}

/// A run, with the order of its steps.
pub(crate) struct Learned {
    pub about: About,
    pub model: Model,
    pub journal: Journal,
    pub findings: Vec<statewalk_ui::Finding>,
}

impl Learned {
    pub fn read(folder: &RunFolder) -> Result<Self, Error> {
        let (about, trace) = (folder.about::<About>()?, Trace::read(folder)?);
        let (model, journal) = Model::with_journal(trace.records(), about.abstraction);
        Ok(Self { about, model, journal, findings: trace.findings })
    }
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
