//! The flags of the commands that make, run and measure suites.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use statewalk::operations::ReportFiles;
use statewalk::operations::coverage::{CoverageSettings, Criterion, LONGEST, coverage};
use statewalk::operations::generate::{GenerateSettings, SuiteFormat, SuiteKind, generate};
use statewalk::operations::test::{TestSettings, test};
use statewalk::settings::parse_duration;
use statewalk::{Context, Result};

use super::arguments::{AppFlags, one_of};
use super::output::CommandOutput;

#[derive(Args)]
pub struct GenerateFlags {
    /// A run's folder, a learned .dot file, or a suite to write for Playwright [default: the latest run]
    model: Option<PathBuf>,
    /// The suite's file; for Playwright, a folder, or a .js, .mjs or .ts file
    #[arg(long, value_name = "SUITE")]
    out: PathBuf,
    /// regression, event, event-interaction, length-N, invocation, invocation-termination, inter-length-N, screen,
    /// transition, edge-pair, or from a recording usage or novice [default: regression]
    #[arg(long, value_name = "C")]
    criterion: Option<SuiteKind>,
    #[arg(long, value_name = "F", default_value = "json", value_parser = one_of::<SuiteFormat>())]
    format: SuiteFormat,
    /// Write a Playwright test for each of the run's findings, in place of a suite
    #[arg(long, conflicts_with_all = ["criterion", "max_tests", "time"])]
    findings: bool,
    /// For a model that was learned from a run, that run: the model's walks then become a suite for its app
    #[arg(long, value_name = "RUN", conflicts_with_all = ["criterion", "findings"])]
    run: Option<PathBuf>,
    /// Stop at this many tests
    #[arg(long, value_name = "N")]
    max_tests: Option<NonZeroUsize>,
    /// How long to draft tests; checking them follows [default: 3m for regression, else no limit]
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    #[command(flatten)]
    app: AppFlags,
}

impl GenerateFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { model, out, criterion, format, findings, run, max_tests, time, app } = self;
        let app = app.options();
        let settings =
            GenerateSettings { model, out, criterion, format, findings, run, max_tests, time, app };
        generate(&settings, context).map(CommandOutput::from)
    }
}

#[derive(Args)]
pub struct TestFlags {
    /// The suite's file
    suite: PathBuf,
    /// Run only the tests whose names contain this; * stands for anything
    #[arg(long, value_name = "NAME")]
    filter: Vec<String>,
    /// Run only every Nth test, from the Ith on
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(NonZeroUsize, NonZeroUsize)>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Rewrite the tests that fail, so that they expect what the app now does
    #[arg(long)]
    update: bool,
    /// Where the screenshots of failures go [default: statewalk-out/failures]
    #[arg(long, value_name = "FOLDER")]
    screenshots: Option<PathBuf>,
    /// Measure how much of the app's JavaScript the tests run
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    app: AppFlags,
}

impl TestFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { suite, filter, shard, junit, update, screenshots, coverage, .. } = self;
        let (app, reports) = (self.app.options(), self.reports.files());
        let settings =
            TestSettings { suite, app, filter, shard, update, coverage, junit, screenshots, reports };
        let result = test(&settings, context)?;
        let report = result.value.report.as_ref().map(|report| report.0.clone());
        Ok(CommandOutput::from(result).opening(report, self.reports.open))
    }
}

fn shard(text: &str) -> Result<(NonZeroUsize, NonZeroUsize), &'static str> {
    let numbers = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
    numbers
        .filter(|(number, of)| number <= of)
        .ok_or("a shard reads like 2/5, with its first number from 1 to the second")
}

#[derive(Args)]
pub struct CoverageFlags {
    /// The run's folder [default: the latest]
    run: Option<PathBuf>,
    /// The suite to measure [default: the run's own steps]
    suite: Option<PathBuf>,
    /// Measure this criterion, in place of the usual ten
    #[arg(long, value_name = "C")]
    criterion: Vec<Criterion>,
    /// How many of a criterion's uncovered requirements to list
    #[arg(long, value_name = "N", default_value = "5")]
    list: usize,
    /// Count the event sequences of each component, for each length up to this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=LONGEST as i64))]
    count: Option<u8>,
}

impl CoverageFlags {
    pub fn run(self) -> Result<CommandOutput> {
        let (run, suite) = match (self.run, self.suite) {
            (Some(only), None) if only.is_file() => (None, Some(only)),
            both => both,
        };
        let (criteria, most_listed, count_up_to) = (self.criterion, self.list, self.count.map(Into::into));
        coverage(CoverageSettings { run, suite, criteria, most_listed, count_up_to }).map(CommandOutput::of)
    }
}

#[derive(Args)]
pub struct ReportFlags {
    /// Where the HTML report goes [default: statewalk-out/COMMAND.html]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    pub open: bool,
}

impl ReportFlags {
    pub fn files(&self) -> ReportFiles {
        ReportFiles { html: self.report.clone(), markdown: self.markdown.clone() }
    }
}
