//! How to reach an app and sign in to it. The caller, a stored run and `statewalk.toml` each give one layer of these options.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::TypedValueParser;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_engine::{Avoid, SignInStep};
use statewalk_ui::is_default;

use super::secrets::hidden;
use crate::targets::TargetName;

// The doc comment of a serialised field shows in the JSON Schema, so such a flag has its help in `help`.
/// A run remembers all that is serialised, once [`AppOptions::without_secrets`] has been through the commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "The app")]
pub struct AppOptions {
    /// The app's address, a local HTML file or folder, or android:PACKAGE
    #[arg(long)]
    #[serde(skip)]
    pub target: Option<TargetName>,
    /// A desktop program and its arguments, in place of a web app
    #[arg(last = true, value_name = "PROGRAM", conflicts_with = "target")]
    #[serde(skip)]
    pub program: Vec<String>,
    /// Use a program that is running on your desktop; with no name, the one whose window you click
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["target", "program"])]
    #[serde(skip)]
    pub attach: Option<String>,
    /// Run a desktop program with no sandbox, so that it can change or delete your files
    #[arg(long)]
    #[serde(skip)]
    pub no_sandbox: bool,
    #[arg(long, value_name = "CMD", help = "A command that serves the app; it is stopped at the end")]
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<String>,
    #[arg(long, value_name = "CMD", help = "A command that restores the server's data before each attempt")]
    #[serde(skip_serializing_if = "is_default")]
    pub reset: Option<String>,
    #[arg(long, value_name = "NAME")]
    #[arg(help = "Sign in as this user whenever the app asks, by a form or by HTTP authentication")]
    #[serde(skip_serializing_if = "is_default")]
    pub username: Option<String>,
    #[arg(long, value_name = "VAR", help = "The environment variable that holds the password")]
    #[serde(skip_serializing_if = "is_default")]
    pub password_env: Option<String>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub sign_in: Vec<SignInStep>,
    /// Each header's name, and the variable that holds its value.
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub header_variables: BTreeMap<String, String>,
    #[arg(skip)]
    #[serde(skip)]
    pub headers: BTreeMap<String, String>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub storage_state: Option<PathBuf>,
    #[arg(long, help = "Stop every request to another origin, and not only navigation")]
    #[serde(skip_serializing_if = "is_default")]
    pub block_third_party: bool,
    #[arg(long, value_name = "ORIGIN")]
    #[arg(help = "Another origin to which the app may lead and write, as for single sign-on or an API")]
    #[serde(skip_serializing_if = "is_default")]
    pub allow_origin: Vec<String>,
    #[arg(long, help = "Accept TLS certificates that are not trusted")]
    #[serde(skip_serializing_if = "is_default")]
    pub insecure: bool,
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub avoid: Vec<Avoid>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub hang_after: Option<Duration>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub desktop: DesktopOptions,
    /// Whether Firefox is used where no browser is named.
    #[arg(skip)]
    #[serde(skip_serializing_if = "is_default")]
    pub in_firefox: bool,
    /// Use a target on another machine, a phone or an attached program without asking
    #[arg(long = "yes", short = 'y')]
    #[serde(skip)]
    pub allow_data_loss: bool,
    /// Whether a run or a suite may come from someone other than the user, so that only its restrictions count.
    #[arg(skip)]
    #[serde(skip)]
    pub distrusts_stored: bool,
    #[command(flatten)]
    #[serde(skip)]
    pub browser: BrowserOptions,
}

impl AppOptions {
    /// Merges two layers: `lower` gives whatever these options leave open. Lists and tables add up.
    pub fn over(self, lower: Self) -> Self {
        fn joined<T: PartialEq>(mut ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            ours.retain(|each| !theirs.contains(each));
            ours.extend(theirs);
            ours
        }
        Self {
            in_firefox: self.in_firefox || lower.in_firefox,
            start: self.start.or(lower.start),
            reset: self.reset.or(lower.reset),
            username: self.username.or(lower.username),
            password_env: self.password_env.or(lower.password_env),
            sign_in: if self.sign_in.is_empty() { lower.sign_in } else { self.sign_in },
            header_variables: lower.header_variables.into_iter().chain(self.header_variables).collect(),
            headers: lower.headers.into_iter().chain(self.headers).collect(),
            storage_state: self.storage_state.or(lower.storage_state),
            block_third_party: self.block_third_party || lower.block_third_party,
            allow_origin: joined(self.allow_origin, lower.allow_origin),
            insecure: self.insecure || lower.insecure,
            avoid: joined(self.avoid, lower.avoid),
            hang_after: self.hang_after.or(lower.hang_after),
            desktop: DesktopOptions {
                fixtures: joined(self.desktop.fixtures, lower.desktop.fixtures),
                readable: joined(self.desktop.readable, lower.desktop.readable),
                network: self.desktop.network || lower.desktop.network,
                variables: lower.desktop.variables.into_iter().chain(self.desktop.variables).collect(),
            },
            browser: self.browser.over(lower.browser),
            // Only the caller gives the rest.
            ..self
        }
    }

    /// The options that give no power: no command, no account, no variable, no file and no further host.
    pub(crate) fn harmless(&self) -> Self {
        let Self { block_third_party, hang_after, in_firefox, .. } = *self;
        Self { avoid: self.avoid.clone(), block_third_party, hang_after, in_firefox, ..Self::default() }
    }

    pub(crate) fn job_count(&self) -> u16 {
        self.browser.jobs.map_or(1, |jobs| jobs.get().into())
    }

    pub fn without_secrets(self) -> Self {
        Self { start: self.start.as_deref().map(hidden), reset: self.reset.as_deref().map(hidden), ..self }
    }
}

/// The choice of browser. It belongs to one machine and not to an app, and may hold a service's key, so it is not stored.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct BrowserOptions {
    /// The path or name of Chromium, Chrome, Edge or Firefox [default: $CHROME, else the first Chromium that is found]
    #[arg(long = "browser", value_name = "BROWSER")]
    pub name: Option<String>,
    /// Get the browser or the app from this WebDriver server, Selenium Grid or Appium
    #[arg(long, value_name = "URL")]
    pub webdriver: Option<String>,
    /// What to ask that server for, as JSON or a file of it
    #[arg(long, value_name = "JSON")]
    pub capabilities: Option<String>,
    /// Use the Chromium or Electron app that listens here; with no target, the page that is open in it
    #[arg(long, value_name = "URL", conflicts_with_all = ["name", "webdriver", "capabilities"])]
    pub cdp: Option<String>,
    /// Show the browser
    #[arg(long)]
    pub headed: bool,
    /// How many browsers explore, or run tests, at once [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..).try_map(NonZeroU8::try_from))]
    pub jobs: Option<NonZeroU8>,
    #[arg(skip)]
    pub arguments: Vec<String>,
}

impl BrowserOptions {
    pub fn over(self, mut lower: Self) -> Self {
        // A choice of browser replaces the lower one whole.
        if self.name.is_some() || self.webdriver.is_some() || self.cdp.is_some() {
            (lower.name, lower.webdriver, lower.cdp, lower.capabilities) = (None, None, None, None);
        }
        Self {
            name: self.name.or(lower.name),
            webdriver: self.webdriver.or(lower.webdriver),
            capabilities: self.capabilities.or(lower.capabilities),
            cdp: self.cdp.or(lower.cdp),
            headed: self.headed || lower.headed,
            jobs: self.jobs.or(lower.jobs),
            arguments: [lower.arguments, self.arguments].concat(),
        }
    }
}

/// What a desktop program gets in its sandbox.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DesktopOptions {
    /// Files and folders that are copied into its home at each start.
    #[serde(skip_serializing_if = "is_default")]
    pub fixtures: Vec<PathBuf>,
    /// Files and folders that it may read, though they lie where the sandbox hides.
    #[serde(skip_serializing_if = "is_default")]
    pub readable: Vec<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub network: bool,
    /// They may be secret, so no run or suite remembers them.
    #[serde(skip_serializing)]
    pub variables: BTreeMap<String, String>,
}

impl DesktopOptions {
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.fixtures.iter_mut().chain(&mut self.readable)
    }
}
