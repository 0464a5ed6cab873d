//! `plan`: makes tests that end at a goal, or solves a problem in PDDL.

mod goal;
mod problem;
mod result;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use statewalk_pddl::{Domain, Problem};

use super::OperationResult;
use super::generate::SuiteFormat;
use crate::files::source::SourceText;
use crate::settings::{AppOptions, parse_duration};
use crate::{Context, Result};
pub use problem::{PddlPlan, PddlSolution};
pub use result::{GoalTests, PlanOutcome, PlannedTest, UnreachableGoal};

#[derive(Clone, Debug, clap::Args)]
pub struct PlanSettings {
    /// A run's folder [default: the latest]
    #[arg(requires = "goal")]
    pub run: Option<PathBuf>,
    /// Where the tests are to end up, such as 'enabled("Cut") & checked("Word Wrap")'
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "out")]
    pub goal: Option<String>,
    /// Where they are to be before that; if it is given several times, in that order
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "goal")]
    pub from: Vec<String>,
    /// How many different tests to make, or plans to find
    #[arg(long, value_name = "N", default_value = "1")]
    pub alternatives: NonZeroUsize,
    /// The suite's file; for Playwright, a folder or a .js file
    #[arg(long, value_name = "SUITE", requires = "goal")]
    pub out: Option<PathBuf>,
    #[arg(long, value_name = "F", default_value = "json", requires = "goal")]
    pub format: SuiteFormat,
    /// A domain in PDDL; with --goal, the run's exported one as you have corrected it
    #[arg(long, value_name = "FILE")]
    pub domain: Option<PathBuf>,
    /// A problem in PDDL to solve; with --goal, only its start counts
    #[arg(long, value_name = "FILE", requires = "domain")]
    pub problem: Option<PathBuf>,
    /// Find a shortest plan for the problem, or a cheapest one if it has costs
    #[arg(long, conflicts_with = "goal")]
    pub optimal: bool,
    /// When to give up
    #[arg(long, value_parser = parse_duration, default_value = "5m")]
    pub time: Duration,
    #[command(flatten)]
    pub app: AppOptions,
}

one_of_results! {
    pub enum PlanResult {
        Tests(GoalTests),
        Pddl(PddlSolution),
    }
}

pub fn plan(settings: &PlanSettings, context: &Context) -> Result<OperationResult<PlanResult>> {
    if let (Some(goal), Some(out)) = (&settings.goal, &settings.out) {
        Ok(goal::plan_tests(goal, out, settings, context)?.map(PlanResult::Tests))
    } else if let (Some(domain), Some(problem)) = (&settings.domain, &settings.problem) {
        Ok(problem::solve_pddl(domain, problem, settings, context)?.map(PlanResult::Pddl))
    } else {
        Err(usage!("give --goal and --out, or --domain and --problem"))
    }
}

fn read_problem(file: &Path, domain: &Domain, context: &Context) -> Result<Problem> {
    SourceText::read(file, context)?.parse(|text| Problem::read(text, domain))
}
