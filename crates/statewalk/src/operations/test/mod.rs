//! `test`: runs a suite, and with `update` accepts what has changed.

mod result;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use statewalk_engine::{KnownFailures, Session};
use statewalk_model::Model;
use statewalk_report::{SuiteReport, suite_html, suite_junit, suite_markdown};
use statewalk_store::write_whole;
use statewalk_suites::{SuiteResults, TestUpdate};
use statewalk_ui::text::words;
use statewalk_ui::{Digest, FailedStep, Mismatch, Suite, TestOutcome, Wildcard};

use super::{LIVE_CHECK_TIME, OperationResult, ReportFiles};
use crate::files::run::OUTPUT_FOLDER;
use crate::files::suite;
use crate::settings::AppOptions;
use crate::settings::property::{Property, questions};
use crate::targets::AppUnderTest;
use crate::{Context, Error, Progress, Result};

pub use result::TestResults;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct TestSettings {
    /// The suite's file
    pub suite: PathBuf,
    /// Run only the tests whose names contain this; * stands for anything
    #[arg(long, value_name = "NAME")]
    pub filter: Vec<String>,
    /// Run only every Nth test, from the Ith on
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(NonZeroUsize, NonZeroUsize)>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Rewrite the tests that fail, so that they expect what the app now does
    #[arg(long)]
    pub update: bool,
    /// With --update, show what would change, and leave the suite as it is
    #[arg(long, requires = "update")]
    pub dry_run: bool,
    /// Where the screenshots of failures go [default: statewalk-out/failures]
    #[arg(long, value_name = "FOLDER")]
    pub screenshots: Option<PathBuf>,
    /// Measure how much of the app's JavaScript the tests run
    #[arg(long)]
    pub coverage: bool,
    #[command(flatten)]
    pub reports: ReportFiles,
    #[command(flatten)]
    pub app: AppOptions,
}

fn shard(text: &str) -> Result<(NonZeroUsize, NonZeroUsize), &'static str> {
    let numbers = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
    numbers
        .filter(|(number, of)| number <= of)
        .ok_or("a shard reads like 2/5, with its first number from 1 to the second")
}

pub fn test(settings: &TestSettings, context: &Context) -> Result<OperationResult<TestResults>> {
    let (mut value, mut error) = run_suite(settings, context)?;
    let (suite, outcomes) = (settings.suite.display().to_string(), &value.results.outcomes);
    let folder = settings.screenshots.clone().unwrap_or_else(|| Path::new(OUTPUT_FOLDER).join("failures"));
    value.screenshots = outcomes.iter().map(|outcome| save_screenshot(outcome, &folder, context)).collect();
    if let Some(file) = &settings.junit {
        let junit = suite_junit(&suite, outcomes.iter().zip(value.screenshots.clone()));
        error = error.or(write_whole(file, junit).err().map(Error::from));
    }
    let tested = SuiteReport { suite, target: value.target.clone(), outcomes };
    let (report, report_error) =
        settings.reports.write("test", suite_html(&tested), suite_markdown(&tested), context);
    value.report = report;
    Ok(OperationResult { found_fault: value.failed() > 0, value, error: error.or(report_error) })
}

/// Writes no screenshot and no report. The error is one that kept some of the tests from running.
pub(crate) fn run_suite(settings: &TestSettings, context: &Context) -> Result<(TestResults, Option<Error>)> {
    let (file, (header, mut suite)) = (context.read_settings()?, suite::read(&settings.suite)?);
    let chosen = choose_tests(&suite, settings)?;
    let mut app = AppUnderTest::stored(&header.target, &header.app, &settings.app, &file, context)?;
    app.needs.coverage = settings.coverage;
    if header.app.reset.is_some() && app.options.reset.is_none() {
        context.warn(
            "the suite was made with --reset, and this target has none; tests may meet each other's data",
        );
    }
    context.progress(Progress::Starting);
    let (mut results, mut updates) = (SuiteResults::default(), Vec::new());
    let properties = header.properties(&file)?;
    let ran = app.with_session(&properties, &file, context, |session| {
        run(session, &chosen, &mut results, context)?;
        if settings.dry_run {
            updates = update(session, &mut suite.clone(), &results, context)?;
        } else if settings.update {
            let made = update(session, &mut suite, &results, context)?;
            run_updated(session, &suite, &made, &mut results, context)?;
            updates = made;
        }
        // An update may have changed the tests, or left none that fits the filter.
        let chosen = choose_tests(&suite, settings).unwrap_or_default();
        results.outcomes.extend(test_properties(session, &chosen, &properties)?);
        Ok(())
    });
    let mut error = ran.err();
    match error {
        Some(error) if results.outcomes.is_empty() => return Err(error),
        Some(ref error) => add_unrun(&mut results.outcomes, &chosen, &updates, error),
        None => {}
    }
    if !updates.is_empty() && !settings.dry_run {
        error = error.or(suite::update(&settings.suite, &suite).err());
    }
    let (target, is_dry_run) = (app.target.to_string(), settings.dry_run);
    Ok((TestResults { target, results, updates, is_dry_run, ..TestResults::default() }, error))
}

/// A run of no test at all would pass, so it is refused. Only a shard may be empty.
fn choose_tests(suite: &Suite, settings: &TestSettings) -> Result<Suite> {
    let TestSettings { suite: file, filter, shard, .. } = settings;
    let mut chosen = suite.clone();
    let fits = |name: &str| filter.iter().any(|wanted| Wildcard(wanted.clone()).matches(name));
    chosen.tests.retain(|test| filter.is_empty() || fits(&test.name));
    if suite.tests.is_empty() {
        return Err(usage!("{} has no test", file.display()));
    } else if chosen.tests.is_empty() {
        let names = filter.join("\" or \"");
        return Err(usage!("{} has no test whose name has {names:?} in it", file.display()));
    }
    if let Some((number, of)) = shard {
        chosen.tests = chosen.tests.into_iter().skip(number.get() - 1).step_by(of.get()).collect();
    }
    Ok(chosen)
}

fn run(session: &mut Session, suite: &Suite, results: &mut SuiteResults, context: &Context) -> Result<()> {
    let (mut done, mut failed) = (0, 0);
    Ok(statewalk_suites::run(session, suite, results, &mut |outcome| {
        (done, failed) = (done + 1, failed + usize::from(outcome.fault.is_some()));
        context.progress(Progress::Testing { done, failed, tests: suite.tests.len() });
    })?)
}

/// Judges the properties that no single step can break, once the tests have run.
fn test_properties(session: &mut Session, suite: &Suite, all: &[Property]) -> Result<Vec<TestOutcome>> {
    let mut open = questions(all);
    open.retain(|each| {
        !each.is_invariant() && !suite.knows(&each.failure()) && !session.settings().ignores(&each.failure())
    });
    if open.is_empty() {
        return Ok(Vec::new());
    }
    session.use_model(Model::default());
    Ok(statewalk_inquiry::test_properties(session, suite, &open, LIVE_CHECK_TIME)?)
}

/// Rewrites the tests that failed.
fn update(
    session: &mut Session<'_>,
    suite: &mut Suite,
    results: &SuiteResults,
    context: &Context,
) -> Result<Vec<TestUpdate>> {
    let is_stale = |outcome: &&TestOutcome| outcome.fault.as_ref().is_some_and(|it| it.failures.is_empty());
    let failed: Vec<_> = results.outcomes.iter().filter(is_stale).map(|outcome| &*outcome.name).collect();
    let updates = statewalk_suites::update(session, suite, &failed, &mut context.suite_progress())?;
    if suite.tests.is_empty() {
        return Err(usage!(
            "--update would leave no test, so the suite is left as it is; if the app has changed that much, generate a new one"
        ));
    }
    Ok(updates)
}

/// Replaces the outcomes of the updated tests with those of a new run.
fn run_updated(
    session: &mut Session<'_>,
    suite: &Suite,
    updates: &[TestUpdate],
    results: &mut SuiteResults,
    context: &Context,
) -> Result<()> {
    let is_updated = |name: &String| updates.iter().any(|update| update.name == *name);
    let (mut again, mut changed) = (SuiteResults::default(), suite.clone());
    changed.tests.retain(|test| is_updated(&test.name));
    run(session, &changed, &mut again, context)?;
    results.outcomes.retain(|outcome| !is_updated(&outcome.name));
    for outcome in results.outcomes.iter().filter(|outcome| outcome.fault.is_some()) {
        context.warn(format!(
            "{:?} is not updated, since the app fails in it, lacks an answer of its server, or opens elsewhere",
            outcome.name
        ));
    }
    results.outcomes.append(&mut again.outcomes);
    Ok(())
}

/// A report must not read as a pass where an error has kept tests from running.
fn add_unrun(outcomes: &mut Vec<TestOutcome>, chosen: &Suite, updates: &[TestUpdate], error: &Error) {
    let mismatches = vec![Mismatch { expected: "a run of this test".to_owned(), seen: error.to_string() }];
    let unrun =
        FailedStep { path: Vec::new(), mismatches, failures: Vec::new(), screenshot: None, before: None };
    for name in chosen.tests.iter().map(|test| test.name.clone()) {
        if outcomes.iter().all(|each| each.name != name) && updates.iter().all(|each| each.name != name) {
            let fault = Some(unrun.clone());
            outcomes.push(TestOutcome { name, time: Duration::ZERO, fault, flake: None });
        }
    }
}

/// Returns the screenshot's path. The screenshot of an earlier failure is removed once the test passes.
fn save_screenshot(outcome: &TestOutcome, folder: &Path, context: &Context) -> Option<String> {
    let stem: String = words(&outcome.name).join("-").to_lowercase().chars().take(40).collect();
    let file: PathBuf = folder.join(format!("{stem}-{:.6}.jpg", Digest::of(&outcome.name).to_string()));
    let Some(jpeg) = outcome.fault.as_ref().and_then(|fault| fault.screenshot.as_ref()) else {
        let _ = std::fs::remove_file(&file);
        return None;
    };
    write_whole(&file, jpeg).inspect_err(|error| context.warn(error)).ok()?;
    Some(file.display().to_string())
}
