//! The settings of `learn`, in the same groups as in its help.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use statewalk_learn::active::feedback::FeedbackMethod;
use statewalk_learn::active::{AND, ActiveAlgorithm};
use statewalk_learn::passive::{PassiveAlgorithm, PassiveSettings};
use strum::VariantNames;

use crate::files::logs::LogOptions;
use crate::settings::{AppOptions, flag_defaults, one_of, parse_duration, parse_share};

#[derive(Clone, Debug, clap::Args)]
pub struct LearnSettings {
    /// Runs, or logs: CSV, TSV, JSON Lines, XES, Abbadingo, or one trace a line; gzipped or not
    #[arg(required_unless_present = "active")]
    pub traces: Vec<PathBuf>,
    /// [default: k-tails; with --active, lsharp]
    #[arg(long, value_name = "A", value_parser = algorithm())]
    pub algorithm: Option<LearningAlgorithm>,
    /// Write the model: as DOT, or by the name's ending as .svg, .mmd, .graphml or .json
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Draw the trace of this name as a Mermaid sequence diagram, in place of learning
    #[arg(long, value_name = "TRACE", conflicts_with_all = ["algorithm", "active"])]
    pub sequence: Option<String>,
    /// The source of all random choices
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u64,
    #[command(flatten)]
    pub logs: LogOptions,
    #[command(flatten)]
    pub passive: TraceLearningSettings,
    #[command(flatten)]
    pub experiments: ExperimentSettings,
    #[command(flatten)]
    pub app: AppOptions,
}

impl Default for LearnSettings {
    fn default() -> Self {
        flag_defaults()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LearningAlgorithm {
    Passive(PassiveAlgorithm),
    Active(ActiveAlgorithm),
    Laws,
}

fn algorithm() -> impl TypedValueParser<Value = LearningAlgorithm> {
    let names = [PassiveAlgorithm::VARIANTS, ActiveAlgorithm::VARIANTS, &["laws"]].concat();
    PossibleValuesParser::new(names).map(|name| {
        let passive = name.parse().map(LearningAlgorithm::Passive);
        passive.or(name.parse().map(LearningAlgorithm::Active)).unwrap_or(LearningAlgorithm::Laws)
    })
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Learning from traces")]
pub struct TraceLearningSettings {
    /// The length of the tails and strings that are compared
    #[arg(long, short, value_name = "N", default_value_t = PassiveSettings::default().k as u8, value_parser = clap::value_parser!(u8).range(..=32))]
    pub k: u8,
    /// For sk-strings, how much of a state's probability the compared strings hold
    #[arg(long, value_name = "SHARE", default_value_t = PassiveSettings::default().share, value_parser = parse_share)]
    pub share: f64,
    /// For sk-strings and markov, drop edges with less of their state's departures [default: 0.01 and 0]
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub rare: Option<f64>,
    /// For markov, how many events a state remembers
    #[arg(long, value_name = "N", default_value_t = PassiveSettings::default().order as u8, value_parser = clap::value_parser!(u8).range(1..=8))]
    pub order: u8,
    /// For scenarios and markov-clusters, how much the traces of a cluster may differ
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    pub distance: Option<f64>,
    /// Learn once more without this share of the traces, and measure the fitness on them
    #[arg(long, value_name = "SHARE", default_value = "0.2", value_parser = parse_share)]
    pub hold_out: f64,
    /// Measure the fitness on these traces instead
    #[arg(long, value_name = "TRACES", conflicts_with = "active")]
    pub test_traces: Vec<PathBuf>,
    /// For markov-clusters, ask on standard input for the class of each trace that is not recognised
    #[arg(long)]
    pub ask: bool,
}

/// If `active` is empty, the app options or the settings file name the app.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Learning by experiment")]
pub struct ExperimentSettings {
    /// Experiment on an app, or on a Mealy machine, a Moore machine or a DFA in a .dot file; with --stdio, on a command
    #[arg(long, value_name = "TARGET", num_args = 0..=1, default_missing_value = "")]
    pub active: Option<String>,
    /// The target is a command that answers each line of input with one line
    #[arg(long, requires = "active")]
    pub stdio: bool,
    /// The line that resets that command [default: it is started again]
    #[arg(long, value_name = "LINE", requires = "stdio")]
    pub reset_line: Option<String>,
    /// An input: a line for a command; for an app, a control's name or #id, or words of a step [default: all that the
    /// start offers]
    #[arg(long = "input", value_name = "NAME", requires = "active", allow_hyphen_values = true)]
    pub inputs: Vec<String>,
    /// Take only the widgets with these words, or this #id, as output [default: all, without numbers]
    #[arg(long, value_name = "WORDS", requires = "active")]
    pub observe: Vec<String>,
    /// Leave the widgets with these words, or this #id, out of the output
    #[arg(long, value_name = "WORDS", requires = "active")]
    pub leave_out: Vec<String>,
    /// What looks for a flaw in a hypothesis [default: perfect for a file, else random-wp]
    #[arg(long, value_name = "O", requires = "active")]
    pub oracle: Option<EquivalenceOracleName>,
    /// How many steps beyond the known states wp, frontier and model-tests look [default: 2, 8 and 8]
    #[arg(long, value_name = "N", requires = "active")]
    pub lookahead: Option<u8>,
    /// For random-wp and model-tests, how many tests for each transition [default: 5 for an app, else more]
    #[arg(long, value_name = "N", requires = "active", value_parser = clap::value_parser!(u32).range(1..))]
    pub tests: Option<u32>,
    /// Inputs with one of these words in their names have no bearing on those with another
    #[arg(long, value_name = "WORD,WORD,...", requires = "active")]
    pub independent: Vec<String>,
    /// These words can be swapped in all inputs and outputs
    #[arg(long, value_name = "WORD,WORD,...", requires = "active")]
    pub symmetric: Vec<String>,
    /// Write an input/output transition system; an output is several where this parts it
    #[arg(long, value_name = "MARK", num_args = 0..=1, default_missing_value = AND, requires = "active")]
    pub iots: Option<String>,
    /// Get more traces for a passive algorithm from the target [default: frontier]
    #[arg(long, value_name = "F", value_parser = one_of::<FeedbackMethod>(), requires = "active")]
    pub feedback: Vec<FeedbackMethod>,
    /// Give up at this many states [default: 50 for an app, else 1000]
    #[arg(long, value_name = "N", requires = "active")]
    pub max_states: Option<usize>,
    /// How long to experiment [default: 5m for an app, 1m for its laws, else no limit]
    #[arg(long, value_parser = parse_duration)]
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum EquivalenceOracleName {
    Wp,
    RandomWp,
    Perfect,
}
