//! How long to explore, by which strategy, and what to do with failures.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use statewalk_engine::Settings;
use statewalk_ui::Finding;
use strum::{EnumString, VariantNames};

use crate::{Focus, StrategyName, WantedRequest};

#[derive(Clone)]
pub struct ExploreSettings {
    /// Those of each worker's session.
    pub session: Settings,
    pub time: Option<Duration>,
    pub steps: Option<usize>,
    pub fail_fast: bool,
    /// A failure ends exploring only after this many steps.
    pub least_steps: usize,
    pub shrink: bool,
    /// The time for confirming and shrinking, for all findings together.
    pub confirm_time: Duration,
    /// The findings that the run already has, if it is being resumed.
    pub found: Vec<Finding>,
    pub strategy: StrategyName,
    pub focus: Vec<Focus>,
    /// What the `request` strategy heads for.
    pub request: Option<WantedRequest>,
    pub system_events: bool,
    pub accessibility: AccessibilityMode,
    pub person: PersonRole,
}

impl Default for ExploreSettings {
    fn default() -> Self {
        Self {
            session: Settings::default(),
            time: None,
            steps: None,
            fail_fast: false,
            least_steps: 0,
            shrink: true,
            confirm_time: Duration::from_secs(90),
            found: Vec::new(),
            strategy: StrategyName::default(),
            focus: Vec::new(),
            request: None,
            system_events: false,
            accessibility: AccessibilityMode::default(),
            person: PersonRole::Absent,
        }
    }
}

/// The part that a person has in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PersonRole {
    #[default]
    Absent,
    /// They take over where exploring is stuck.
    Assists,
    /// All steps are theirs.
    Records,
}

/// What a run does about the rules of accessibility.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AccessibilityMode {
    Off,
    #[default]
    Report,
    /// A violation that the baseline lacks also fails the run.
    Fail,
}
