//! How to reach an app and sign in to it. The caller, a stored run and `statewalk.toml` each give one layer of these options.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_engine::{Avoid, SignInStep};
use statewalk_ui::is_default;

use super::secrets::hidden;
use crate::targets::TargetName;

/// A run remembers all that is serialised, once [`AppOptions::without_secrets`] has been through the commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct AppOptions {
    /// The app to use, in place of the one that the run, the suite or the settings file names.
    #[serde(skip)]
    pub target: Option<TargetName>,
    #[serde(skip_serializing_if = "is_default")]
    pub start: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub reset: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub username: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub password_env: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sign_in: Vec<SignInStep>,
    /// Each header's name, and the variable that holds its value.
    #[serde(skip_serializing_if = "is_default")]
    pub header_variables: BTreeMap<String, String>,
    #[serde(skip)]
    pub headers: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub storage_state: Option<PathBuf>,
    #[serde(skip_serializing_if = "is_default")]
    pub block_third_party: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub allow_origin: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub insecure: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub avoid: Vec<Avoid>,
    #[serde(skip_serializing_if = "is_default")]
    pub hang_after: Option<Duration>,
    #[serde(skip_serializing_if = "is_default")]
    pub desktop: DesktopOptions,
    /// Whether Firefox is used where no browser is named.
    #[serde(skip_serializing_if = "is_default")]
    pub in_firefox: bool,
    #[serde(skip)]
    pub no_sandbox: bool,
    #[serde(skip)]
    pub headed: bool,
    #[serde(skip)]
    pub browser: Option<String>,
    /// This and the next two belong to one machine, and may hold a service's key.
    #[serde(skip)]
    pub webdriver: Option<String>,
    #[serde(skip)]
    pub capabilities: Option<String>,
    #[serde(skip)]
    pub cdp: Option<String>,
    #[serde(skip)]
    pub browser_args: Vec<String>,
    #[serde(skip)]
    pub jobs: Option<NonZeroU8>,
    /// Whether an app may be used although its data may matter, as on another machine.
    #[serde(skip)]
    pub allow_data_loss: bool,
}

impl AppOptions {
    /// Merges two layers: `lower` gives whatever these options leave open. Lists and tables add up.
    pub fn over(self, mut lower: Self) -> Self {
        fn joined<T: PartialEq>(mut ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            ours.retain(|each| !theirs.contains(each));
            ours.extend(theirs);
            ours
        }
        // A choice of browser replaces the lower one whole.
        if self.browser.is_some() || self.webdriver.is_some() || self.cdp.is_some() {
            (lower.browser, lower.webdriver, lower.cdp, lower.capabilities) = (None, None, None, None);
        }
        Self {
            webdriver: self.webdriver.or(lower.webdriver),
            cdp: self.cdp.or(lower.cdp),
            capabilities: self.capabilities.or(lower.capabilities),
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
            headed: self.headed || lower.headed,
            browser: self.browser.or(lower.browser),
            browser_args: [lower.browser_args, self.browser_args].concat(),
            jobs: self.jobs.or(lower.jobs),
            // Only the caller gives the rest.
            ..self
        }
    }

    pub(crate) fn job_count(&self) -> u16 {
        self.jobs.map_or(1, |jobs| jobs.get().into())
    }

    pub fn without_secrets(self) -> Self {
        Self { start: self.start.as_deref().map(hidden), reset: self.reset.as_deref().map(hidden), ..self }
    }

    /// Keeps only the choice of browser, which does not belong to any one app.
    pub fn for_any_app(self) -> Self {
        Self {
            headed: self.headed,
            browser: self.browser,
            webdriver: self.webdriver,
            capabilities: self.capabilities,
            cdp: self.cdp,
            browser_args: self.browser_args,
            jobs: self.jobs,
            ..Self::default()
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
