//! The flags of the commands that ask about a run or a model, or export it.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use statewalk::operations::check::{CheckSettings, check};
use statewalk::operations::export::{ExportFormat, ExportSettings, ViewName, export};
use statewalk::operations::generate::SuiteFormat;
use statewalk::operations::plan::{PddlSettings, PlanSettings, plan_tests, solve_pddl};
use statewalk::operations::verify::{ProofMethod, SolverName, VerifySettings, simulate, verify};
use statewalk::settings::{Formulas, parse_duration};
use statewalk::{Context, Error, Result};

use super::arguments::{AppFlags, one_of};
use super::output::CommandOutput;

#[derive(Args)]
pub struct CheckFlags {
    /// A run's folder, or an .smv, .dot or .pnml file [default: the latest run]
    model: Option<PathBuf>,
    #[command(flatten)]
    formulas: FormulaFlags,
    /// Replay each path on the app, and try the actions that a verdict hangs on
    #[arg(long)]
    live: bool,
    /// How long --live may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    time: Duration,
    #[command(flatten)]
    app: AppFlags,
}

impl CheckFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let (formulas, live) = (self.formulas.formulas(), self.live.then_some(self.time));
        check(&CheckSettings { model: self.model, formulas, live, app: self.app.options() }, context)
            .map(CommandOutput::from)
    }
}

#[derive(Args)]
struct FormulaFlags {
    /// A formula in CTL, such as 'AG EF screen("Cart")'; it may be given several times
    #[arg(long, value_name = "F", allow_hyphen_values = true)]
    formula: Vec<String>,
    /// Count only the paths on which this holds again and again
    #[arg(long, value_name = "F")]
    fairness: Vec<String>,
}

impl FormulaFlags {
    fn formulas(self) -> Formulas {
        Formulas { formulas: self.formula, fairness: self.fairness }
    }
}

#[derive(Args)]
pub struct PlanFlags {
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
    #[arg(long, value_name = "F", default_value = "json", value_parser = one_of::<SuiteFormat>(), requires = "goal")]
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
    app: AppFlags,
}

impl PlanFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { run, goal, from, alternatives, out, format, domain, problem, optimal, time, app } = self;
        if let Some((goal, out)) = goal.zip(out) {
            let app = app.options();
            let settings =
                PlanSettings { run, goal, from, alternatives, out, format, domain, problem, time, app };
            plan_tests(&settings, context).map(CommandOutput::from)
        } else if let Some((domain, problem)) = domain.zip(problem) {
            solve_pddl(&PddlSettings { domain, problem, optimal, time }, context).map(CommandOutput::from)
        } else {
            Err(Error::usage("give --goal and --out, or --domain and --problem"))
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum ProofMethodFlag {
    /// Bounded model checking and k-induction
    Induction,
    /// The paper's algorithm, which proves no invariant
    Sequences,
}

#[derive(Args)]
pub struct VerifyFlags {
    /// A .fill file, or reference nets in a .pnml file
    model: PathBuf,
    #[arg(long, value_name = "M", default_value = "induction")]
    method: ProofMethodFlag,
    /// [default: z3, else cvc5]
    #[arg(long, value_name = "S", value_parser = one_of::<SolverName>())]
    solver: Option<SolverName>,
    /// The most user events on a path
    #[arg(long, value_name = "N", default_value = "30", value_parser = clap::value_parser!(u16).range(..=10_000))]
    depth: u16,
    /// How long the solver may take
    #[arg(long, value_parser = parse_duration, default_value = "60s")]
    time: Duration,
    /// Show each stage, with the text that the solver gets
    #[arg(long)]
    emit: bool,
    /// Look for events on which the model and this older one differ, in place of its properties
    #[arg(long, value_name = "OLD", conflicts_with = "method")]
    against: Option<PathBuf>,
    /// Step through these events with no solver, as in 'up, up, amount = 12'
    #[arg(long, value_name = "EVENTS", conflicts_with_all = ["method", "solver", "depth", "time", "against"])]
    simulate: Option<String>,
    #[command(flatten)]
    app: AppFlags,
}

impl VerifyFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { model, solver, time, emit, against, .. } = self;
        let (app, depth) = (self.app.options(), self.depth.into());
        if let Some(events) = &self.simulate {
            return simulate(&model, events, emit, &app, context).map(CommandOutput::from);
        }
        let method = match self.method {
            ProofMethodFlag::Induction => ProofMethod::Induction,
            ProofMethodFlag::Sequences => ProofMethod::Sequences,
        };
        verify(&VerifySettings { model, method, solver, depth, time, emit, against, app }, context)
            .map(CommandOutput::from)
    }
}

#[derive(Args)]
pub struct ExportFlags {
    /// A run's folder, or a .dot, .fill or .pnml file [default: the latest run]
    model: Option<PathBuf>,
    /// [default: screens, or navigation for specsharp and smv]
    #[arg(long, value_name = "V", value_parser = one_of::<ViewName>())]
    view: Option<ViewName>,
    #[arg(long, value_name = "F", value_parser = one_of::<ExportFormat>())]
    format: ExportFormat,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// For PDDL, the goal of the problem that is written beside the domain [default: the last screen that was found]
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "out")]
    goal: Option<String>,
    #[command(flatten, next_help_heading = "For the states as SMV")]
    formulas: FormulaFlags,
}

impl ExportFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { model, view, format, out, goal, formulas } = self;
        export(&ExportSettings { model, view, format, out, goal, formulas: formulas.formulas() }, context)
            .map(CommandOutput::of)
    }
}
