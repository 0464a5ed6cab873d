//! The commands, and the flags that several of them share.

use std::num::NonZeroU8;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use encoding_rs::Encoding;
use statewalk::operations::setup::SchemaName;
use statewalk::settings::{AppOptions, TargetName, parse_duration};
use strum::VariantNames;

use super::explore::{ExploreFlags, RunOutputFlags};
use super::learn::LearnFlags;
use super::models::{CheckFlags, ExportFlags, PlanFlags, VerifyFlags};
use super::suites::{CoverageFlags, GenerateFlags, ReportFlags, TestFlags};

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
pub enum Command {
    /// Explore an app, and report its map and its failures
    Explore {
        /// An address, a local HTML file or folder, or android:PACKAGE
        #[arg(id = "place", value_name = "TARGET", conflicts_with_all = ["target", "program", "attach"])]
        target: Option<String>,
        /// Go on with the run in --out, or else the latest, for another --time or --steps
        #[arg(long, conflicts_with_all = ["prior", "equivalence"])]
        resume: bool,
        #[command(flatten)]
        exploring: ExploreFlags,
        #[command(flatten)]
        app: AppFlags,
    },
    /// Open an app in a browser, and record what you do there as a run
    Record {
        /// An address, or a local HTML file or folder
        #[arg(id = "place", value_name = "TARGET", conflicts_with_all = ["target", "program", "attach"])]
        target: Option<String>,
        /// A new or empty folder for the run [default: statewalk-out/N]
        #[arg(long, value_name = "RUN")]
        out: Option<PathBuf>,
        /// Stop after this long [default: when you close the window, or press Ctrl-C]
        #[arg(long, value_parser = parse_duration)]
        time: Option<Duration>,
        #[command(flatten)]
        outputs: RunOutputFlags,
        #[command(flatten)]
        app: AppFlags,
    },
    /// Explore a small Notepad that is built in, and find its bug
    Demo {
        #[command(flatten)]
        exploring: ExploreFlags,
        #[command(flatten)]
        browser: BrowserFlags,
    },
    /// Write a run's report again from its trace
    Report {
        /// The run's folder [default: the latest]
        run: Option<PathBuf>,
        #[command(flatten)]
        outputs: RunOutputFlags,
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
        outputs: RunOutputFlags,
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
        app: AppFlags,
    },
    /// Make a regression suite from a run, or write one for Playwright
    Generate(GenerateFlags),
    /// Run a suite
    Test(TestFlags),
    /// Measure a run or a suite by the coverage criteria, or count event sequences
    Coverage(CoverageFlags),
    /// List the screens, controls and transitions in which two runs differ
    Diff {
        /// The earlier run's folder
        #[arg(value_name = "RUN")]
        before: PathBuf,
        /// The later run's folder
        #[arg(value_name = "RUN")]
        after: PathBuf,
        #[command(flatten)]
        reports: ReportFlags,
    },
    /// Answer questions in CTL about a run; with no formula, check its usability
    Check(CheckFlags),
    /// Make tests that end at a goal, or solve a problem in PDDL
    Plan(PlanFlags),
    /// Learn a state model from logs or runs, or by experiment
    Learn(Box<LearnFlags>),
    /// Prove the invariants of a model of interaction logic for every input, or find events that break them
    Verify(VerifyFlags),
    /// Write a run or a model as a graph, or as Spec#, SMV, PDDL, a net or interaction logic
    Export(ExportFlags),
    /// Write a statewalk.toml with the usual settings, as comments
    Init {
        /// The app that it is to name
        target: Option<String>,
    },
    /// Print the JSON Schema of a suite, or of statewalk.toml
    Schema {
        #[arg(value_name = "OF", default_value = "suite", value_parser = one_of::<SchemaName>())]
        of: SchemaName,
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
    Doctor {
        #[command(flatten)]
        browser: BrowserFlags,
    },
}

#[derive(Args)]
#[command(next_help_heading = "The app")]
pub struct AppFlags {
    /// The app's address, a local HTML file or folder, or android:PACKAGE
    #[arg(long)]
    target: Option<String>,
    /// A desktop program and its arguments, in place of a web app
    #[arg(last = true, value_name = "PROGRAM", conflicts_with = "target")]
    program: Vec<String>,
    /// Use a program that is running on your desktop; with no name, the one whose window you click
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["target", "program"])]
    attach: Option<String>,
    /// Run a desktop program with no sandbox, so that it can change or delete your files
    #[arg(long)]
    no_sandbox: bool,
    /// A command that serves the app; it is stopped at the end
    #[arg(long, value_name = "CMD")]
    start: Option<String>,
    /// A command that restores the server's data before each attempt
    #[arg(long, value_name = "CMD")]
    reset: Option<String>,
    /// Sign in as this user whenever the app asks, by a form or by HTTP authentication
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// The environment variable that holds the password
    #[arg(long, value_name = "VAR")]
    password_env: Option<String>,
    /// Stop every request to another origin, and not only navigation
    #[arg(long)]
    block_third_party: bool,
    /// Another origin to which the app may lead and write, as for single sign-on or an API
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Accept TLS certificates that are not trusted
    #[arg(long)]
    insecure: bool,
    /// Use a target on another machine, a phone or an attached program without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    browser: BrowserFlags,
}

#[derive(Args)]
pub struct BrowserFlags {
    /// The path or name of Chromium, Chrome, Edge or Firefox [default: $CHROME, else the first Chromium that is found]
    #[arg(long)]
    browser: Option<String>,
    /// Get the browser or the app from this WebDriver server, Selenium Grid or Appium
    #[arg(long, value_name = "URL")]
    webdriver: Option<String>,
    /// What to ask that server for, as JSON or a file of it
    #[arg(long, value_name = "JSON")]
    capabilities: Option<String>,
    /// Use the Chromium or Electron app that listens here; with no target, the page that is open in it
    #[arg(long, value_name = "URL", conflicts_with_all = ["browser", "webdriver", "capabilities"])]
    cdp: Option<String>,
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// How many browsers explore, or run tests, at once [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    jobs: Option<u8>,
}

pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

impl AppFlags {
    pub fn options(self) -> AppOptions {
        self.options_for(None)
    }

    /// `location` is the target of a command that takes one with no flag.
    pub fn options_for(self, location: Option<String>) -> AppOptions {
        let program = (!self.program.is_empty()).then_some(TargetName::Command(self.program));
        let location = location.or(self.target).map(TargetName::Location);
        AppOptions {
            target: location.or(program).or(self.attach.map(TargetName::RunningProgram)),
            start: self.start,
            reset: self.reset,
            username: self.username,
            password_env: self.password_env,
            block_third_party: self.block_third_party,
            allow_origin: self.allow_origin,
            insecure: self.insecure,
            no_sandbox: self.no_sandbox,
            allow_data_loss: self.yes,
            ..self.browser.options()
        }
    }
}

impl BrowserFlags {
    pub fn options(self) -> AppOptions {
        AppOptions {
            browser: self.browser,
            webdriver: self.webdriver,
            capabilities: self.capabilities,
            cdp: self.cdp,
            headed: self.headed,
            jobs: self.jobs.and_then(NonZeroU8::new),
            ..AppOptions::default()
        }
    }
}
