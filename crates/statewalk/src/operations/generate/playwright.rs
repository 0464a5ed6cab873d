//! Writes a suite, or a run's findings, as the files of a Playwright project.

use std::fmt::{self, Display, Formatter};
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use statewalk_engine::{KnownFailures, Session};
use statewalk_store::{Trace, write_whole};
use statewalk_suites::SuiteProgress;
use statewalk_suites::playwright::{
    self, HEADER, PlaywrightSetup, PlaywrightTest, ProjectFile, SIGN_IN_FILE, transcribe, transcribe_finding,
};
use statewalk_ui::{Finding, Gesture, KnownFailure, Suite};

use super::{GenerateSettings, IncompleteTest, SuiteFormat, SuiteProblems, SuiteSize};
use crate::files::playwright::{DEMO_FOLDER, setup};
use crate::files::run::{RunMetadata, open_run};
use crate::files::suite::{self, relative_to};
use crate::operations::{NewFailure, OperationResult, WrittenFile};
use crate::settings::SettingsFile;
use crate::targets::{AppUnderTest, Target, demo};
use crate::{Context, Progress, Result};

const EXTENSIONS: [&str; 3] = ["js", "mjs", "ts"];

#[derive(Serialize)]
pub struct PlaywrightExport {
    #[serde(flatten)]
    pub size: SuiteSize,
    pub out: WrittenFile,
    #[serde(flatten)]
    pub problems: SuiteProblems,
}

impl Display for PlaywrightExport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}\n{}", self.size, self.out, self.problems)
    }
}

/// Exports tests that exist already: those of a stored suite, or the steps of a run's findings.
pub(super) fn convert(
    settings: &GenerateSettings,
    file: &SettingsFile,
    context: &Context,
) -> Result<OperationResult<PlaywrightExport>> {
    let chooses_tests =
        settings.criterion.is_some() || settings.max_tests.is_some() || settings.time.is_some();
    if settings.format != SuiteFormat::Playwright || chooses_tests {
        let source = if settings.findings { "--findings" } else { "a suite in place of a run" };
        return Err(usage!("{source} needs --format playwright, and takes no flag that chooses tests"));
    }
    let project = PlaywrightProject::new(&settings.out)?;
    let (target, options, suite, findings) = match &settings.model {
        Some(file) if !settings.findings => {
            let (header, suite) = suite::read(file)?;
            (header.target, header.app, suite, Vec::new())
        }
        run => {
            let folder = open_run(run.as_deref())?;
            let RunMetadata { target, app, .. } = folder.about()?;
            (target, app, Suite::default(), Trace::read(&folder)?.findings)
        }
    };
    let app = AppUnderTest::stored(&target, &options, &settings.app, file, context)?;
    context.progress(Progress::Starting);
    let ((scripts, incomplete), new) = app.with_session(&[], file, context, |session| {
        if settings.findings {
            return Ok((project.write_findings(session, &app, &findings, context)?, Vec::new()));
        }
        let written = project.write_suite(session, &app, &suite, context)?;
        Ok((written, statewalk_engine::new_failures(session, |failure| suite.knows(failure))?))
    })?;
    let steps = scripts.iter().map(|script| script.stops.len().saturating_sub(1)).sum();
    let size = SuiteSize { tests: scripts.len(), steps, coverage: Vec::new() };
    let problems = SuiteProblems { failures: NewFailure::all(&new), incomplete };
    let value = PlaywrightExport { size, out: WrittenFile(settings.out.clone()), problems };
    Ok(OperationResult::new(value.problems.has_fault(), value))
}

pub(in crate::operations) struct PlaywrightProject {
    folder: PathBuf,
    /// The one file to write, if the tests are to have no configuration beside them.
    file: Option<PathBuf>,
}

fn incomplete(script: &PlaywrightTest) -> Option<IncompleteTest> {
    Some(IncompleteTest { test: script.name.clone(), reason: script.cut.clone()? })
}

/// Only what statewalk wrote is ever replaced.
fn check_free(file: &Path) -> Result<()> {
    match fs::read(file) {
        Ok(old) if !old.is_empty() && !old.starts_with(HEADER.as_bytes()) => Err(usage!(
            "{} is there already, and statewalk did not write it; give --out another name",
            file.display()
        )),
        _ => Ok(()),
    }
}

impl PlaywrightProject {
    pub fn new(out: &Path) -> Result<Self> {
        let is_file = out.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end == *known));
        if !is_file && out.is_file() {
            return Err(usage!(
                "{} is a file; for Playwright, give --out a folder or a .js file",
                out.display()
            ));
        }
        let folder = if is_file { out.parent().unwrap_or(out) } else { out }.to_owned();
        let project = Self { folder, file: is_file.then(|| out.to_owned()) };
        check_free(&project.spec("statewalk")).map(|()| project)
    }

    fn spec(&self, name: &str) -> PathBuf {
        self.file.clone().unwrap_or_else(|| self.folder.join(format!("{name}.spec.js")))
    }

    pub fn write_suite(
        &self,
        session: &mut Session<'_>,
        app: &AppUnderTest,
        suite: &Suite,
        context: &Context,
    ) -> Result<(Vec<PlaywrightTest>, Vec<IncompleteTest>)> {
        // Where each sign-in has data of its own, as a shop's has its cart, tests must not share one.
        let may_share = suite.keeps_data || suite.tests.iter().all(|test| !test.writes);
        let (mut setup, mut scripts) = (self.prepare(session, app, may_share)?, Vec::new());
        for (done, test) in suite.tests.iter().enumerate() {
            context.progress(Progress::Suite(SuiteProgress::Transcribing { done, tests: suite.tests.len() }));
            scripts.push(transcribe(session, test)?);
        }
        setup.known = suite.known_failures.iter().map(KnownFailure::failure).collect();
        let met = session.seen_failures().iter().map(|met| met.failure.clone());
        setup.known.extend(met.filter(|failure| session.settings().ignores(failure)));
        match &self.file {
            Some(file) => write_whole(file, playwright::spec(&setup, &scripts))?,
            None => self.write_project(playwright::project(&setup, &scripts), context)?,
        }
        let incomplete = scripts.iter().filter_map(incomplete).collect();
        Ok((scripts, incomplete))
    }

    /// Writes no file unless all are free. An area's tests get another name where the user has a file of theirs.
    fn write_project(&self, files: Vec<ProjectFile>, context: &Context) -> Result<()> {
        let placed = files.into_iter().map(|file| match file {
            ProjectFile::Support { path, code } => (self.folder.join(path), code),
            ProjectFile::Spec { name, code } if check_free(&self.spec(&name)).is_ok() => {
                (self.spec(&name), code)
            }
            ProjectFile::Spec { name, code } => (self.spec(&format!("{name}.statewalk")), code),
        });
        let files: Vec<_> = placed.collect();
        files.iter().try_for_each(|(path, _)| check_free(path))?;
        files.iter().try_for_each(|(path, code)| write_whole(path, code))?;
        for path in fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_ours = || fs::read(&path).is_ok_and(|code| code.starts_with(HEADER.as_bytes()));
            if !name.starts_with("finding-") && files.iter().all(|(new, _)| *new != path) && is_ours() {
                context.warn(format!(
                    "{} is from an earlier export; delete it if this one replaces it",
                    path.display()
                ));
            }
        }
        Ok(())
    }

    fn write_findings(
        &self,
        session: &mut Session<'_>,
        app: &AppUnderTest,
        findings: &[Finding],
        context: &Context,
    ) -> Result<(Vec<PlaywrightTest>, Vec<IncompleteTest>)> {
        let (setup, mut scripts, mut left_out) = (self.prepare(session, app, false)?, Vec::new(), Vec::new());
        for finding in findings {
            let id = &finding.failure.id;
            if !playwright::can_judge(&finding.failure) {
                let kind = finding.failure.kind;
                context.warn(format!(
                    "finding {id} has no test, since only statewalk can judge a {kind} finding"
                ));
                continue;
            }
            let script = transcribe_finding(session, finding)?;
            if let Some(test) = incomplete(&script) {
                left_out.push(test);
                continue;
            }
            // A single file holds all of the findings. In a folder, each has a file of its own.
            let (file, first) =
                (self.spec(&format!("finding-{id}")), if self.file.is_some() { 0 } else { scripts.len() });
            scripts.push(script);
            check_free(&file)?;
            write_whole(&file, playwright::spec(&setup, &scripts[first..]))?;
        }
        Ok((scripts, left_out))
    }

    /// Learns how to sign in, and writes the files that the tests need beside them.
    fn prepare(
        &self,
        session: &mut Session<'_>,
        app: &AppUnderTest,
        may_share_sign_in: bool,
    ) -> Result<PlaywrightSetup> {
        let from_spec = |path: &Path| relative_to(&self.spec("any"), path).display().to_string();
        let mut setup = setup(&app.target, &app.options, from_spec)?;
        if app.target == Target::Demo {
            for (name, content) in demo::FILES {
                write_whole(&self.folder.join(DEMO_FOLDER).join(name), content)?;
            }
        }
        (_, setup.sign_in) = session.reset_and_transcribe()?;
        let config = EXTENSIONS
            .iter()
            .find_map(|end| fs::read(self.folder.join(format!("playwright.config.{end}"))).ok());
        let runs_set_up =
            config.as_ref().is_none_or(|config| String::from_utf8_lossy(config).contains(SIGN_IN_FILE));
        let types = setup
            .sign_in
            .iter()
            .any(|taken| matches!(taken.step.gesture, Gesture::Type { .. }) && taken.target.is_some());
        // A reset ends every session.
        setup.shares_sign_in =
            may_share_sign_in && self.file.is_none() && runs_set_up && types && setup.reset_command.is_none();
        if self.file.is_none() && config.is_none() {
            write_whole(&self.folder.join("playwright.config.js"), playwright::config(&setup))?;
        }
        Ok(setup)
    }
}
