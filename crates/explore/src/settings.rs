//! What the explorer is told.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statewalk_model::asking::Question;
use statewalk_model::{Abstraction, Model};
use statewalk_ui::{Failure, FailureKind, Finding, Wildcard};
use url::Origin;

use crate::{Server, StrategyName};

#[derive(Clone)]
pub struct Settings {
    pub time: Option<Duration>,
    pub steps: Option<usize>,
    pub seed: u64,
    pub fail_fast: bool,
    /// A failure ends exploring only after this many steps.
    pub least_steps: usize,
    pub shrink: bool,
    /// The bound on confirming and shrinking, for all findings together.
    pub confirm_time: Duration,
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
    pub invariants: Vec<Question>,
    /// The failures that are already known.
    pub baseline: Vec<Failure>,
    /// The findings of the run so far, if it goes on after an end.
    pub found: Vec<Finding>,
    pub abstraction: Abstraction,
    pub strategy: StrategyName,
    /// How many workers explore at once.
    pub jobs: u16,
    pub system_events: bool,
    /// Whether exploring sits out the app's timers, as replays always do.
    pub real_time: bool,
    pub person: Person,
    /// The model of an earlier run.
    pub prior: Option<Arc<Model>>,
    /// For the fields whose label fits, the texts to use in turn.
    pub values: Vec<(Wildcard, Vec<String>)>,
    /// Tells the user what no run is there to note.
    pub warn: Option<fn(&str)>,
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
            time: None,
            steps: None,
            seed: 1,
            fail_fast: false,
            least_steps: 0,
            shrink: true,
            confirm_time: Duration::from_secs(90),
            account: None,
            has_given_session: false,
            secrets: Vec::new(),
            origins: Vec::new(),
            server: None,
            avoid: Vec::new(),
            found: Vec::new(),
            ignore: Vec::new(),
            invariants: Vec::new(),
            baseline: Vec::new(),
            abstraction: Abstraction::default(),
            strategy: StrategyName::default(),
            jobs: 1,
            system_events: false,
            real_time: false,
            person: Person::Absent,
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
        self.url.as_ref().filter(|_| self.control.is_none())
    }
}

/// Silences the failures that fit all that it gives.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub id: Option<String>,
    pub kind: Option<FailureKind>,
    pub message: Option<Wildcard>,
    /// A file of the stack.
    pub source: Option<Wildcard>,
}

impl Ignore {
    pub fn covers(&self, failure: &Failure) -> bool {
        self.id.as_ref().is_none_or(|id| *id == failure.id)
            && self.kind.is_none_or(|kind| kind == failure.kind)
            && self.message.as_ref().is_none_or(|message| message.matches(&failure.message))
            && self
                .source
                .as_ref()
                .is_none_or(|source| failure.stack.iter().any(|frame| source.matches(&frame.file)))
    }
}

/// What a person has to do with a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Person {
    #[default]
    Absent,
    /// They take over where exploring is stuck.
    Assists,
    /// All steps are theirs.
    Records,
}
