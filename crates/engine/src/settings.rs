//! What a session is told about the app, and about how to use it.

use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use statewalk_model::queries::CtlQuestion;
use statewalk_model::{AbstractionSettings, Model};
use statewalk_ui::{Failure, FailureKind, Wildcard};
use url::Origin;

use crate::{SameFailure, Server, oracles};

pub type Warn = Arc<dyn Fn(&str) + Send + Sync>;

#[derive(Clone)]
pub struct Settings {
    pub seed: u64,
    pub account: Option<Account>,
    /// Whether the driver brings a session that signing out would end for good.
    pub has_given_session: bool,
    /// Texts that must reach no output, besides the account's password.
    pub secrets: Vec<String>,
    /// Links that lead anywhere else are not pressed.
    pub origins: Vec<Origin>,
    pub server: Option<Server>,
    pub avoid: Vec<Avoid>,
    pub ignore: Vec<Ignore>,
    /// The properties that are judged after every step.
    pub invariants: Vec<CtlQuestion>,
    /// The failures that are already known.
    pub baseline: Vec<Failure>,
    pub abstraction: AbstractionSettings,
    /// How many workers use the app at once.
    pub jobs: u16,
    /// Whether every step waits for the app's timers, as replays always do.
    pub real_time: bool,
    /// The model of an earlier run.
    pub prior: Option<Arc<Model>>,
    /// For the fields whose label fits, the texts to use in turn.
    pub values: Vec<(Wildcard, Vec<String>)>,
    /// Shows a warning, where there is no run to hold it as a note.
    pub warn: Option<Warn>,
}

impl Settings {
    pub fn is_known(&self, failure: &Failure) -> bool {
        self.baseline.iter().any(|known| known.is_same(failure))
    }

    pub fn ignores(&self, failure: &Failure) -> bool {
        self.ignore.iter().any(|rule| rule.covers(failure))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            account: None,
            has_given_session: false,
            secrets: Vec::new(),
            origins: Vec::new(),
            server: None,
            avoid: Vec::new(),
            ignore: Vec::new(),
            invariants: Vec::new(),
            baseline: Vec::new(),
            abstraction: AbstractionSettings::default(),
            jobs: 1,
            real_time: false,
            prior: None,
            values: Vec::new(),
            warn: None,
        }
    }
}

#[derive(Clone, Default)]
pub struct Account {
    pub username: String,
    pub password: String,
    /// With none, the sign-in form is recognised by itself.
    pub steps: Vec<SignInStep>,
}

/// One step of signing in. Controls go by their names; `{username}` and `{password}` stand for the account's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a step has the keys `click`, or `type` and `into`, or `choose` and `in`, or `press`"
)]
pub enum SignInStep {
    Click { click: String },
    Type { r#type: String, into: String },
    Choose { choose: String, r#in: String },
    Press { press: String },
}

/// With `control` alone, such controls are avoided everywhere; with `url` alone, such addresses; with both,
/// such controls at such addresses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Avoid {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Wildcard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<Wildcard>,
}

impl Avoid {
    /// The addresses that the rule forbids outright.
    pub fn address(&self) -> Option<&Wildcard> {
        if self.control.is_none() { self.url.as_ref() } else { None }
    }
}

/// Silences the failures that fit all that it gives.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub id: Option<String>,
    #[serde(default, deserialize_with = "registered_kind")]
    #[schemars(schema_with = "registered_kinds", skip_serializing_if = "Option::is_none")]
    pub kind: Option<FailureKind>,
    pub message: Option<Wildcard>,
    /// A file of the stack.
    pub source: Option<Wildcard>,
}

/// A rule for a misspelt kind would silently fit nothing.
fn registered_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<FailureKind>, D::Error> {
    let name = String::deserialize(deserializer)?;
    oracles::kinds().find(|kind| kind.0 == name).map(Some).ok_or_else(|| {
        let kinds: Vec<_> = oracles::kinds().map(|kind| format!("`{kind}`")).collect();
        de::Error::custom(format!("unknown variant `{name}`, expected one of {}", kinds.join(", ")))
    })
}

fn registered_kinds(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": oracles::kinds().collect::<Vec<_>>() })
}

impl Ignore {
    pub fn covers(&self, failure: &Failure) -> bool {
        let is_in_stack = |source: &Wildcard| failure.stack.iter().any(|frame| source.matches(&frame.file));
        self.id.as_ref().is_none_or(|id| *id == failure.id)
            && self.kind.is_none_or(|kind| kind == failure.kind)
            && self.message.as_ref().is_none_or(|message| message.matches(&failure.message))
            && self.source.as_ref().is_none_or(is_in_stack)
    }
}
