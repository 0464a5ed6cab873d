//! The commands. Most of their flags are the fields of an operation's settings.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};
use encoding_rs::Encoding;
use statewalk::operations::explore::ExploreSettings;
use statewalk::operations::report::RunOutputs;
use statewalk::operations::{
    ReportFiles, check, cluster, coverage, export, generate, init, learn, plan, schema, test, verify,
};
use statewalk::settings::{AppOptions, BrowserOptions, TargetName, parse_duration};

/// Explores a running app as a person would, maps it, and gives each failure with the steps that reproduce it
#[derive(Parser)]
#[command(name = "statewalk", version)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    /// Print exactly one JSON object on standard output
    #[arg(long, global = true, help_heading = "Output and settings")]
    pub json: bool,
    /// Read this file in place of ./statewalk.toml
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output and settings")]
    pub config: Option<PathBuf>,
    /// The encoding of logs and models that have no byte order mark, such as windows-1252 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME", value_parser = encoding, help_heading = "Output and settings")]
    pub encoding: Option<&'static Encoding>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("name an encoding that browsers know, such as utf-8, utf-16le, windows-1252, shift_jis or gbk")
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only one")]
pub enum Command {
    /// Explore an app, and report its map and its failures
    Explore {
        /// An address, a local HTML file or folder, or android:PACKAGE
        #[arg(id = "place", value_name = "TARGET", conflicts_with_all = ["target", "program", "attach"])]
        target: Option<TargetName>,
        /// Go on with the run in --out, or else the latest, for another --time or --steps
        #[arg(long, conflicts_with_all = ["prior", "equivalence"])]
        resume: bool,
        #[command(flatten)]
        exploring: ExploreSettings,
        #[command(flatten)]
        app: AppOptions,
    },
    /// Open an app in a browser, and record what you do there as a run
    Record {
        /// An address, or a local HTML file or folder
        #[arg(id = "place", value_name = "TARGET", conflicts_with_all = ["target", "program", "attach"])]
        target: Option<TargetName>,
        /// A new or empty folder for the run [default: statewalk-out/N]
        #[arg(long, value_name = "RUN")]
        out: Option<PathBuf>,
        /// Stop after this long [default: when you close the window, or press Ctrl-C]
        #[arg(long, value_parser = parse_duration)]
        time: Option<Duration>,
        #[command(flatten)]
        outputs: RunOutputs,
        #[command(flatten)]
        app: AppOptions,
    },
    /// Explore a small Notepad that is built in, and find its bug
    Demo {
        #[command(flatten)]
        exploring: ExploreSettings,
        #[command(flatten)]
        browser: BrowserOptions,
    },
    /// Write a run's report again from its trace
    Report {
        /// The run's folder [default: the latest]
        run: Option<PathBuf>,
        #[command(flatten)]
        outputs: RunOutputs,
    },
    /// Join runs, as from several machines, into one
    Merge {
        /// The runs' folders, in any order
        #[arg(value_name = "RUN", required = true)]
        runs: Vec<PathBuf>,
        /// A new or empty folder for the joined run [default: statewalk-out/N]
        #[arg(long, value_name = "RUN")]
        out: Option<PathBuf>,
        #[command(flatten)]
        outputs: RunOutputs,
    },
    /// Replay a finding, to see whether it is fixed
    #[command(override_usage = "statewalk replay [OPTIONS] [RUN] <FINDING_ID> [-- <PROGRAM>...]")]
    Replay {
        /// The run's folder [default: the latest]
        #[arg(value_name = "RUN")]
        first: PathBuf,
        /// The finding's id, or the start of it
        #[arg(value_name = "FINDING_ID")]
        second: Option<String>,
        #[command(flatten)]
        app: AppOptions,
    },
    /// Replay a run's new findings on an older build, and mark those that it has too as known
    Triage {
        /// The run's folder [default: the latest]
        run: Option<PathBuf>,
        #[command(flatten)]
        outputs: RunOutputs,
        #[command(flatten)]
        app: AppOptions,
    },
    /// Make a regression suite from a run, or write one for Playwright
    Generate(generate::GenerateSettings),
    /// Run a suite
    Test(test::TestSettings),
    /// Measure a run or a suite by the coverage criteria, or count event sequences
    Coverage(coverage::CoverageSettings),
    /// List the screens, controls and transitions in which two runs differ
    Diff {
        /// The earlier run's folder
        #[arg(value_name = "RUN")]
        before: PathBuf,
        /// The later run's folder
        #[arg(value_name = "RUN")]
        after: PathBuf,
        #[command(flatten)]
        reports: ReportFiles,
    },
    /// Group the apps of several runs by the shapes of their models
    Cluster(cluster::ClusterSettings),
    /// Answer questions in CTL about a run; with no formula, check its usability
    Check(check::CheckSettings),
    /// Make tests that end at a goal, or solve a problem in PDDL
    Plan(plan::PlanSettings),
    /// Learn a state model from logs or runs, or by experiment
    Learn(learn::LearnSettings),
    /// Prove the invariants of a model of interaction logic for every input, or find events that break them
    Verify(verify::VerifySettings),
    /// Write a run or a model as a graph, or as Spec#, SMV, PDDL, a net or interaction logic
    Export(export::ExportSettings),
    /// Write a statewalk.toml for this project, and offer a CI workflow and a skill for coding agents
    Init(init::InitSettings),
    /// Serve a coding agent by the Model Context Protocol, over standard input and output
    Mcp(crate::mcp::ServerSettings),
    /// Print the JSON Schema of a suite, or of statewalk.toml
    Schema {
        #[arg(value_name = "OF", default_value = "suite")]
        of: schema::SchemaName,
    },
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man {
        /// Write one for each command into this folder instead
        #[arg(long, value_name = "FOLDER")]
        out: Option<PathBuf>,
    },
    /// Say what is installed and what is missing
    Doctor(BrowserOptions),
}
