//! How to reach an app and sign in to it. Flags, `statewalk.toml` and a stored run each give a layer of this.

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_explore::{Avoid, SignInStep};
use statewalk_model::Abstraction;
use statewalk_model::asking::Distances;
use statewalk_ui::is_default;

use crate::Error;
use crate::config::Config;
use crate::credentials::{hidden, is_incomplete};
use crate::desktop::DesktopOptions;
use crate::property::{Property, Written};
use crate::source::Source;
use crate::target::{Named, Target};

/// A run remembers all that is serialised, once [`AppOptions::without_secrets`] has been through the commands.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
pub struct AppOptions {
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
    /// These three belong to a machine, and may hold a service's key.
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
    /// What the driver is to watch besides widgets and failures.
    #[serde(skip)]
    pub coverage: bool,
    #[serde(skip)]
    pub bounds: bool,
    #[serde(skip)]
    pub ids: bool,
    /// Whether every timer is waited for, as a test needs.
    #[serde(skip)]
    pub patient: bool,
    /// Whether a person's steps are to be followed.
    #[serde(skip)]
    pub has_person: bool,
    /// Whether a target on another machine may be used.
    #[serde(skip)]
    pub yes: bool,
    /// Tells the user of something that stops nothing.
    #[serde(skip)]
    pub warn: Option<fn(&str)>,
}

impl AppOptions {
    /// These options, with `lower` for what they leave open. Rules and origins add up.
    pub fn over(self, lower: Self) -> Self {
        fn joined<T: PartialEq>(mut ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            ours.retain(|each| !theirs.contains(each));
            ours.extend(theirs);
            ours
        }
        // A choice of browser replaces the lower one whole.
        let is_chosen = self.browser.is_some() || self.webdriver.is_some() || self.cdp.is_some();
        Self {
            webdriver: self.webdriver.or(lower.webdriver.filter(|_| !is_chosen)),
            cdp: self.cdp.or(lower.cdp.filter(|_| !is_chosen)),
            capabilities: self.capabilities.or(lower.capabilities.filter(|_| !is_chosen)),
            in_firefox: self.in_firefox || lower.in_firefox,
            has_person: self.has_person || lower.has_person,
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
            no_sandbox: self.no_sandbox || lower.no_sandbox,
            headed: self.headed || lower.headed,
            browser: self.browser.or(lower.browser.filter(|_| !is_chosen)),
            browser_args: [lower.browser_args, self.browser_args].concat(),
            jobs: self.jobs.or(lower.jobs),
            coverage: self.coverage || lower.coverage,
            bounds: self.bounds || lower.bounds,
            ids: self.ids || lower.ids,
            patient: self.patient || lower.patient,
            yes: self.yes || lower.yes,
            warn: self.warn.or(lower.warn),
        }
    }

    pub fn without_secrets(self) -> Self {
        Self { start: self.start.as_deref().map(hidden), reset: self.reset.as_deref().map(hidden), ..self }
    }

    /// Without what belongs to one app: only the choice of browser is left.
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

/// The settings file's options for a target. Its commands go with the target that it names, or else with `usual`.
pub fn configured(config: &Config, target: &Target, usual: &Target, flags: &AppOptions) -> AppOptions {
    let is_meant = match &config.target {
        Some(named) => named.target(&config.folder).is_ok_and(|meant| meant.has_server_of(target)),
        None => usual.has_server_of(target),
    };
    let options = config.app();
    if *target == Target::Demo {
        return options.for_any_app();
    } else if is_meant {
        return options;
    }
    let is_left_out = |own: &Option<String>, flag: &Option<String>| own.is_some() && flag.is_none();
    if let Some(warn) = flags.warn
        && (is_left_out(&options.start, &flags.start) || is_left_out(&options.reset, &flags.reset))
    {
        warn(
            "the `start` and `reset` of the settings file are for another target, and are not run; --start and --reset give them for this one",
        );
    }
    AppOptions { start: None, reset: None, ..options }
}

/// The target and options of a run or a suite, under what the flags say. A secret that was not stored must come again
/// from those, or from the settings file.
pub fn remembered(
    given: Option<&Named>,
    flags: AppOptions,
    stored_target: Target,
    mut stored: AppOptions,
    config: &Config,
) -> Result<(Target, AppOptions), Error> {
    let is_stored = |target: &Target| target.without_secrets() == stored_target.without_secrets();
    let target = match given {
        Some(named) => named.target(Path::new(""))?,
        None if is_incomplete(&stored_target.text()) => {
            let named = config.target.as_ref().and_then(|named| named.target(&config.folder).ok());
            named.filter(is_stored).ok_or_else(|| {
                Error::usage(format!("the secret in {stored_target} was not stored; give the target again"))
            })?
        }
        None => stored_target.clone(),
    };
    // The commands that are remembered serve and restore the old target.
    if !is_stored(&target) {
        (stored.start, stored.reset) = (None, None);
    }
    let configured = configured(config, &target, &stored_target, &flags);
    for (command, whole) in [(&mut stored.start, &configured.start), (&mut stored.reset, &configured.reset)] {
        command.take_if(|command| is_incomplete(command) && whole.is_some());
    }
    let options = flags.over(stored).over(configured);
    match &options.reset {
        Some(reset) if is_incomplete(reset) => Err(Error::usage(format!(
            "the secret in the reset command ({reset}) was not stored; give --reset again, or have the command read a variable"
        ))),
        _ => Ok((target, options)),
    }
}

/// What `run.json` says of a run.
#[derive(Clone, Serialize, Deserialize)]
pub struct About {
    /// The version that made it.
    pub statewalk: String,
    pub target: Target,
    pub seed: u64,
    #[serde(default)]
    pub app: AppOptions,
    #[serde(flatten)]
    pub abstraction: Abstraction,
    #[serde(default, skip_serializing_if = "is_default")]
    pub properties: Vec<Written>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Distances,
}

impl About {
    pub fn properties(&self) -> Result<Vec<Property>, Error> {
        self.properties
            .iter()
            .map(|written| written.read(|text| Source::new("the run's property", text)))
            .collect()
    }
}
