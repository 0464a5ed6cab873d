//! Writes tests as files for `@playwright/test`, which need nothing else of statewalk.
//!
//! Each [`PlaywrightTest`] has just been taken on the app, where the page said how Playwright would find each widget.
//! Whatever Playwright could not see there is left out rather than guessed at.

mod body;
mod failures;
mod files;
mod fixtures;
mod literals;
mod statements;
mod tasks;
mod transcribing;

use statewalk_ui::{Expectation, Failure, Locator, Selector, TranscribedStep, WindowKind};

pub use failures::can_judge;
pub use files::{ProjectFile, SIGN_IN_FILE, config, project, spec};
pub use transcribing::{transcribe, transcribe_finding};

/// A file that begins like this may be written again by statewalk.
pub const HEADER: &str = "// Written by statewalk.";

#[derive(Clone, Debug, Default)]
pub struct PlaywrightTest {
    pub name: String,
    pub area: String,
    /// The made-up words, which are new in each run.
    pub words: Vec<String>,
    /// The start, and then each step.
    pub stops: Vec<PlaywrightStep>,
    /// For a finding, the failure that must not show.
    pub failure: Option<Failure>,
    /// Why the test lacks its last steps, if it does. It then fails at that point.
    pub cut: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct PlaywrightStep {
    pub step: Option<TranscribedStep>,
    pub task: String,
    /// Whether one of its checks holds only once the step has had its effect, and so waits for that.
    pub is_awaited: bool,
    /// The kind of window that is then on top.
    pub window: WindowKind,
    pub popups: usize,
    /// Whether that window is the browser's question before a page is left, which has no message from the app.
    pub leaves_page: bool,
    pub checks: Vec<LocatedExpectation>,
}

#[derive(Clone, Debug)]
pub struct LocatedExpectation {
    pub expectation: Expectation,
    /// The widget that it is about.
    pub found: Option<LocatedWidget>,
}

type LocatedWidget = (Selector, Locator);

/// How the app is reached. Secrets are given by the names of their environment variables.
#[derive(Clone, Debug, Default)]
pub struct PlaywrightSetup {
    /// If the address has a secret in it, this is empty and it comes from `BASE_URL`.
    pub start: Option<String>,
    /// A folder to serve at the start's origin, relative to the folder of the tests.
    pub folder: Option<String>,
    pub start_command: Option<ShellCommand>,
    pub reset_command: Option<ShellCommand>,
    pub username: Option<String>,
    pub sign_in: Vec<TranscribedStep>,
    /// Whether a set-up project signs in once for all tests. Otherwise each signs in for itself.
    pub shares_sign_in: bool,
    /// What stands for the password in those steps, and the variable that holds it.
    pub password: Option<(String, String)>,
    pub header_variables: Vec<(String, String)>,
    /// This path is relative to the folder of the tests.
    pub storage_state: Option<String>,
    /// The origins that are allowed besides the start's.
    pub allowed: Vec<String>,
    /// Whether all requests to others are stopped, and not only writes.
    pub blocks_third_parties: bool,
    /// The pattern of the addresses whose failures are not the app's.
    pub tracking: String,
    /// The patterns of the exceptions that are not the app's.
    pub harmless: Vec<String>,
    /// The failures that fail no test of a suite.
    pub known: Vec<Failure>,
    pub insecure: bool,
    pub viewport: (u32, u32),
}

#[derive(Clone, Debug)]
pub enum ShellCommand {
    Line(String),
    /// The command has a secret in it, and so comes from this variable.
    Variable(&'static str),
}

/// The lines between braces. A blank line stays blank.
fn block(head: &str, lines: &[String], end: &str) -> String {
    let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") };
    let indented: String = lines.iter().flat_map(|lines| lines.split('\n')).map(indent).collect();
    format!("{head}{{\n{indented}{end}\n")
}
