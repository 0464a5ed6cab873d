//! The flags of the commands that make, run and measure suites, and draw views.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use statewalk_model::ViewName;
use statewalk_testgen::{Aim, Criterion, LONGEST};

use super::arguments::{App, one_of};
use crate::config::parse_duration;

#[derive(Args)]
pub struct Generate {
    /// A run's folder, a learned .dot file, or a suite to write for Playwright [default: the latest run]
    pub model: Option<PathBuf>,
    /// The suite's file; for Playwright, a folder, or a .js, .mjs or .ts file
    #[arg(long, value_name = "SUITE")]
    pub out: PathBuf,
    /// regression, event, event-interaction, length-N, invocation, invocation-termination, inter-length-N, screen,
    /// transition, edge-pair, or from a recording usage or novice [default: regression]
    #[arg(long, value_name = "C")]
    pub criterion: Option<Aim>,
    #[arg(long, value_name = "F", default_value = "json")]
    pub format: SuiteFormat,
    /// Write a Playwright test for each of the run's findings, in place of a suite
    #[arg(long, conflicts_with_all = ["criterion", "max_tests", "time"])]
    pub findings: bool,
    /// For a model that was learned from a run, that run: the model's walks then become a suite for its app
    #[arg(long, value_name = "RUN", conflicts_with_all = ["criterion", "findings"])]
    pub run: Option<PathBuf>,
    /// Stop at this many tests
    #[arg(long, value_name = "N")]
    pub max_tests: Option<NonZeroUsize>,
    /// How long to draft tests; checking them follows [default: 3m for regression, else no limit]
    #[arg(long, value_parser = parse_duration)]
    pub time: Option<Duration>,
    #[command(flatten)]
    pub app: App,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum SuiteFormat {
    Json,
    Playwright,
}

#[derive(Args)]
pub struct Test {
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
    /// Where the screenshots of failures go [default: statewalk-out/failures]
    #[arg(long, value_name = "FOLDER")]
    pub screenshots: Option<PathBuf>,
    /// Measure how much of the app's JavaScript the tests run
    #[arg(long)]
    pub coverage: bool,
    #[command(flatten)]
    pub reports: super::reports::Reports,
    #[command(flatten)]
    pub app: App,
}

fn shard(text: &str) -> Result<(NonZeroUsize, NonZeroUsize), &'static str> {
    let numbers = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
    numbers
        .filter(|(number, of)| number <= of)
        .ok_or("a shard reads like 2/5, with its first number from 1 to the second")
}

#[derive(Args)]
pub struct Coverage {
    /// The run's folder [default: the latest]
    pub run: Option<PathBuf>,
    /// The suite to measure [default: the run's own steps]
    pub suite: Option<PathBuf>,
    /// Measure this criterion, in place of the usual ten
    #[arg(long, value_name = "C")]
    pub criterion: Vec<Criterion>,
    /// How many of a criterion's uncovered requirements to list
    #[arg(long, value_name = "N", default_value = "5")]
    pub list: usize,
    /// Count the event sequences of each component, for each length up to this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=LONGEST as i64))]
    pub count: Option<u8>,
}

#[derive(Args)]
pub struct Export {
    /// A run's folder, or a .dot, .fill or .pnml file [default: the latest run]
    pub model: Option<PathBuf>,
    /// [default: screens, or navigation for specsharp and smv]
    #[arg(long, value_name = "V", value_parser = one_of::<ViewName>())]
    pub view: Option<ViewName>,
    #[arg(long, value_name = "F")]
    pub format: GraphFormat,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// For PDDL, the goal of the problem that is written beside the domain [default: the last screen that was found]
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "out")]
    pub goal: Option<String>,
    #[command(flatten, next_help_heading = "For the states as SMV")]
    pub formulas: super::check::Formulas,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GraphFormat {
    Json,
    Dot,
    Mermaid,
    Graphml,
    Svg,
    Specsharp,
    Smv,
    Pddl,
    Fill,
    Pnml,
    Renew,
}
