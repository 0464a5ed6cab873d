//! The settings of `learn`. The fields are its flags, in the same groups as in its help.

use std::path::PathBuf;
use std::time::Duration;

use statewalk_learn::abstraction::Abstraction;
use statewalk_learn::active::feedback::FeedbackMethod;
use statewalk_learn::{active, passive};

use crate::files::logs::LogOptions;
use crate::settings::AppOptions;

#[derive(Clone, Debug, Default)]
pub struct LearnSettings {
    /// Runs and logs.
    pub traces: Vec<PathBuf>,
    pub algorithm: Option<LearningAlgorithm>,
    pub out: Option<PathBuf>,
    /// The name of a trace to draw as a sequence diagram, in place of learning.
    pub sequence: Option<String>,
    pub seed: u64,
    pub logs: LogOptions,
    pub passive: TraceLearningSettings,
    pub experiments: ExperimentSettings,
    pub app: AppOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LearningAlgorithm {
    Passive(passive::PassiveAlgorithm),
    Active(active::ActiveAlgorithm),
    Laws,
}

/// How to learn from traces.
#[derive(Clone, Debug, Default)]
pub struct TraceLearningSettings {
    pub prefixes: bool,
    pub abstractions: Vec<Abstraction>,
    pub learner: passive::PassiveSettings,
    pub hold_out: f64,
    pub test_traces: Vec<PathBuf>,
    /// Whether the frontend is asked for the class of each trace that is not recognised.
    pub ask: bool,
}

/// How to learn by experiment.
#[derive(Clone, Debug, Default)]
pub struct ExperimentSettings {
    /// An app, a `.dot` file or a command. If it is empty, the app options or the settings file name the app.
    pub active: Option<String>,
    pub stdio: bool,
    pub reset_line: Option<String>,
    pub inputs: Vec<String>,
    pub observe: Vec<String>,
    pub leave_out: Vec<String>,
    pub oracle: Option<EquivalenceOracleName>,
    pub lookahead: Option<u8>,
    pub tests: Option<u32>,
    pub independent: Vec<String>,
    pub symmetric: Vec<String>,
    pub iots: Option<String>,
    pub feedback: Vec<FeedbackMethod>,
    pub max_states: Option<usize>,
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum EquivalenceOracleName {
    Wp,
    RandomWp,
    Perfect,
}
