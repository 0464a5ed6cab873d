//! `generate --format playwright`: the files of a Playwright project.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use statewalk_explore::Player;
use statewalk_jobs::{Progress, transcribe, transcribe_finding};
use statewalk_store::{Trace, write_whole};
use statewalk_testgen::playwright::{self, HEADER, Script, Setup};
use statewalk_ui::text::{count, one_line};
use statewalk_ui::{FailureKind, Finding, KnownFailure, Suite};

use super::progress::ProgressLine;
use super::suite_arguments::{Generate, SuiteFormat};
use super::{Answer, cancel_on_interrupt, failures, reach, run_folder, tell};
use crate::Error;
use crate::config::Config;
use crate::options::About;
use crate::scripts::{DEMO_FOLDER, setup};
use crate::suite::{self, Reach, beside};
use crate::target::Target;
use crate::tester::play;

pub struct Project {
    folder: PathBuf,
    /// The one file to write, with no configuration beside it.
    file: Option<PathBuf>,
}

#[derive(Default)]
pub struct Exported {
    scripts: Vec<Script>,
    pub cuts: Vec<Cut>,
}

/// A test that could not be exported whole.
#[derive(serde::Serialize)]
pub struct Cut {
    test: String,
    reason: String,
}

impl Cut {
    fn of(script: &Script) -> Option<Self> {
        Some(Self { test: script.name.clone(), reason: script.cut.clone()? })
    }
}

/// Writes a stored suite, or a run's findings.
pub fn convert(flags: Generate, config: &Config) -> Result<Answer, Error> {
    let chooses_tests = flags.criterion.is_some() || flags.max_tests.is_some() || flags.time.is_some();
    if flags.format != SuiteFormat::Playwright || chooses_tests {
        let source = if flags.findings { "--findings" } else { "a suite in place of a run" };
        return Err(Error::usage(format!(
            "{source} needs --format playwright, and takes no flag that chooses tests"
        )));
    }
    let project = Project::new(&flags.out)?;
    let (stored, suite, findings) = match &flags.model {
        Some(file) if !flags.findings => {
            suite::read(file).map(|(stored, suite)| (stored, suite, Vec::new()))?
        }
        run => {
            let folder = run_folder(run.as_deref())?;
            let (About { target, app, .. }, findings) = (folder.about()?, Trace::read(&folder)?.findings);
            (Reach { schema: None, target, app, properties: Vec::new() }, Suite::default(), findings)
        }
    };
    let (target, app) = reach(flags.app, stored.target, stored.app, config)?;
    let (reach, mut line) = (Reach { target, app, ..stored }, ProgressLine::new());
    let (Exported { scripts, cuts }, new) =
        play(&reach.target, &reach.app, config, &cancel_on_interrupt(), |player| {
            if flags.findings {
                return Ok((project.write_findings(player, &reach, &findings)?, Vec::new()));
            }
            let exported = project.write_suite(player, &reach, &suite, &mut line)?;
            Ok((exported, player.new_failures(|failure| suite.knows(failure))?))
        })?;
    let steps: usize = scripts.iter().map(|script| script.stops.len().saturating_sub(1)).sum();
    let text =
        format!("{} with {}: {}\n", count(scripts.len(), "test"), count(steps, "step"), flags.out.display());
    let mut answer = Answer::fine(
        text,
        json!({ "tests": scripts.len(), "steps": steps, "coverage": {}, "out": flags.out }),
    );
    failures::add(&mut answer, &new);
    add_cuts(&mut answer, &cuts);
    Ok(answer)
}

/// A test that could not be exported whole gives status 1.
pub fn add_cuts(answer: &mut Answer, cuts: &[Cut]) {
    for Cut { test, reason } in cuts {
        answer.text += &format!("INCOMPLETE {}\n  {}\n", one_line(test, 200), one_line(reason, 600));
    }
    answer.json["incomplete"] = json!(cuts);
    answer.found_fault |= !cuts.is_empty();
}

/// Only what statewalk wrote is ever replaced.
fn check_free(file: &Path) -> Result<(), Error> {
    match fs::read(file) {
        Ok(old) if !old.is_empty() && !old.starts_with(HEADER.as_bytes()) => Err(Error::usage(format!(
            "{} is there already, and statewalk did not write it; give --out another name",
            file.display()
        ))),
        _ => Ok(()),
    }
}

impl Project {
    pub fn new(out: &Path) -> Result<Self, Error> {
        let is_file =
            out.extension().is_some_and(|end| ["js", "mjs", "ts"].iter().any(|known| end == *known));
        if !is_file && out.is_file() {
            return Err(Error::usage(format!(
                "{} is a file; for Playwright, give --out a folder or a .js file",
                out.display()
            )));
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
        player: &mut Player<'_>,
        reach: &Reach,
        suite: &Suite,
        line: &mut ProgressLine,
    ) -> Result<Exported, Error> {
        let (mut setup, mut exported) = (self.prepare(player, reach)?, Exported::default());
        for (done, test) in suite.tests.iter().enumerate() {
            line.show_job(Progress::Transcribing { done, tests: suite.tests.len() });
            let script = transcribe(player, test)?;
            exported.cuts.extend(Cut::of(&script));
            exported.scripts.push(script);
        }
        setup.known = suite.known_failures.iter().map(KnownFailure::failure).collect();
        let met = player.met().iter().map(|met| met.failure.clone());
        setup.known.extend(met.filter(|failure| player.settings().ignores(failure)));
        write_whole(&self.spec("statewalk"), playwright::spec(&setup, &exported.scripts))?;
        Ok(exported)
    }

    fn write_findings(
        &self,
        player: &mut Player<'_>,
        reach: &Reach,
        findings: &[Finding],
    ) -> Result<Exported, Error> {
        let (setup, mut scripts, mut cuts) = (self.prepare(player, reach)?, Vec::new(), Vec::new());
        for finding in findings {
            if finding.failure.kind == FailureKind::Property {
                tell(&format!(
                    "warning: finding {} has no test, since only statewalk can judge a property",
                    finding.failure.id
                ));
                continue;
            }
            let (script, id) = (transcribe_finding(player, finding)?, &finding.failure.id);
            if let Some(cut) = Cut::of(&script) {
                cuts.push(cut);
                continue;
            }
            scripts.push(script);
            let (file, from) = (
                self.spec(&format!("finding-{id}")),
                if self.file.is_some() { 0 } else { scripts.len() - 1 },
            );
            check_free(&file)?;
            write_whole(&file, playwright::spec(&setup, &scripts[from..]))?;
        }
        Ok(Exported { scripts, cuts })
    }

    /// Learns how to sign in, and writes what the tests need beside them.
    fn prepare(&self, player: &mut Player<'_>, reach: &Reach) -> Result<Setup, Error> {
        let mut setup =
            setup(&reach.target, &reach.app, |path| beside(&self.spec("any"), path).display().to_string())?;
        for (name, content) in crate::demo::FILES.iter().filter(|_| reach.target == Target::Demo) {
            write_whole(&self.folder.join(DEMO_FOLDER).join(name), content)?;
        }
        player.restore_server()?;
        setup.sign_in = player.transcribe_start()?;
        let has_config = ["js", "mjs", "ts"]
            .iter()
            .any(|end| self.folder.join(format!("playwright.config.{end}")).exists());
        if self.file.is_none() && !has_config {
            write_whole(&self.folder.join("playwright.config.js"), playwright::config(&setup))?;
        }
        Ok(setup)
    }
}
