//! The flags of the commands that write a run.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use statewalk::operations::explore::{ExploreSettings, PersonRole, StateEquivalence, StrategyName};
use statewalk::operations::report::RunOutputs;
use statewalk::settings::{AppOptions, parse_duration};

use super::arguments::one_of;

#[derive(Args)]
pub struct ExploreFlags {
    /// A new or empty folder for the run [default: statewalk-out/N]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// How long to explore; confirming and shrinking follow [default: 60s, unless --steps is given]
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
    /// Stop exploring after this many steps
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    steps: Option<u32>,
    /// The source of all random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop exploring at the first finding
    #[arg(long)]
    fail_fast: bool,
    /// Replay findings, but do not shorten their steps
    #[arg(long)]
    no_shrink: bool,
    /// An earlier run, whose findings do not count as new
    #[arg(long, value_name = "RUN")]
    baseline: Option<PathBuf>,
    /// An earlier run of the app: what has changed since is tried first
    #[arg(long, value_name = "RUN")]
    prior: Option<PathBuf>,
    /// How the next move is chosen [default: guided]
    #[arg(long, value_name = "S", value_parser = one_of::<StrategyName>())]
    strategy: Option<StrategyName>,
    /// When two views of a screen are one state [default: adaptive]
    #[arg(long, value_name = "E", value_parser = one_of::<StateEquivalence>())]
    equivalence: Option<StateEquivalence>,
    /// Also go offline and online, narrow the window, and hide the tab
    #[arg(long)]
    system_events: bool,
    /// Sit out the app's timers, in place of moving its clock on
    #[arg(long)]
    real_time: bool,
    /// Show the browser, and hand it to you when exploring is stuck
    #[arg(long, conflicts_with = "jobs")]
    assist: bool,
    /// Measure which of the app's JavaScript runs, and write RUN/lcov.info
    #[arg(long)]
    coverage: bool,
    #[command(flatten)]
    pub outputs: RunOutputFlags,
}

#[derive(Args)]
pub struct RunOutputFlags {
    /// Also write the findings as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a summary in Markdown, as for a pull request; the run's folder always has one
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Open the report in the browser
    #[arg(long)]
    pub open: bool,
}

impl ExploreFlags {
    pub fn settings(&self, app: AppOptions, resume: bool) -> ExploreSettings {
        ExploreSettings {
            app,
            resume,
            out: self.out.clone(),
            time: self.time,
            steps: self.steps.map(|steps| steps as usize),
            seed: self.seed,
            fail_fast: self.fail_fast,
            no_shrink: self.no_shrink,
            baseline: self.baseline.clone(),
            prior: self.prior.clone(),
            strategy: self.strategy,
            equivalence: self.equivalence,
            system_events: self.system_events,
            real_time: self.real_time,
            coverage: self.coverage,
            person: if self.assist { PersonRole::Assists } else { PersonRole::Absent },
            outputs: self.outputs.files(),
        }
    }
}

impl RunOutputFlags {
    pub fn files(&self) -> RunOutputs {
        RunOutputs { junit: self.junit.clone(), markdown: self.markdown.clone() }
    }
}
