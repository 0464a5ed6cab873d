//! `plan`: tests that end at a goal, or a plan for a problem in PDDL.

mod goal;
mod problem;
mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};
use statewalk_pddl::search::NoPlan;
use statewalk_pddl::{Domain, Problem};

use super::Answer;
use super::arguments::App;
use super::suite_arguments::SuiteFormat;
use crate::Error;
use crate::config::{Config, parse_duration};
use crate::source::Source;

#[derive(Args)]
pub struct Plan {
    /// A run's folder [default: the latest]
    #[arg(requires = "goal")]
    run: Option<PathBuf>,
    /// Where the tests are to end up, such as 'enabled("Cut") & checked("Word Wrap")'
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "out")]
    goal: Option<String>,
    /// Where they are to be before that; if it is given several times, in that order
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "goal")]
    from: Vec<String>,
    /// How many different tests to make
    #[arg(long, value_name = "N", default_value = "1", requires = "goal")]
    alternatives: NonZeroUsize,
    /// The suite's file; for Playwright, a folder or a .js file
    #[arg(long, value_name = "SUITE", requires = "goal")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "F", default_value = "json", requires = "goal")]
    format: SuiteFormat,
    /// A domain in PDDL; with --goal, the run's exported one as you have corrected it
    #[arg(long, value_name = "FILE")]
    domain: Option<PathBuf>,
    /// A problem in PDDL to solve; with --goal, only its start counts
    #[arg(long, value_name = "FILE", requires = "domain")]
    problem: Option<PathBuf>,
    /// Find a shortest plan for the problem
    #[arg(long, conflicts_with = "goal")]
    optimal: bool,
    /// When to give up
    #[arg(long, value_parser = parse_duration, default_value = "5m")]
    time: Duration,
    #[command(flatten)]
    app: App,
}

fn read_problem(file: &Path, domain: &Domain) -> Result<Problem, Error> {
    Source::read(file)
        .and_then(|source| Problem::read(source.text(), domain).map_err(|fault| source.error(fault)))
}

pub fn plan(flags: Plan, config: Option<&Path>) -> Result<Answer, Error> {
    match (flags.goal.clone().zip(flags.out.clone()), flags.domain.as_ref().zip(flags.problem.as_ref())) {
        (Some((goal, out)), _) => goal::plan(&goal, &out, flags, &Config::load(config)?),
        (None, Some((domain, problem))) => problem::plan(domain, problem, &flags),
        (None, None) => Err(Error::usage("give --goal and --out, or --domain and --problem")),
    }
}

fn lack_as_json(lack: &NoPlan) -> Value {
    match lack {
        NoPlan::Unreachable { goal, with } => {
            json!({ "outcome": "no-plan", "unreachable": goal, "together_with": with })
        }
        NoPlan::OutOfTime { .. } => json!({ "outcome": "out-of-time" }),
        NoPlan::OutOfMemory { .. } => json!({ "outcome": "out-of-memory" }),
    }
}
