//! The flags of `learn`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use regex::Regex;
use statewalk::operations::learn::{
    EquivalenceOracleName, ExperimentSettings, LearnSettings, LearningAlgorithm, LogOptions,
    TraceLearningSettings, learn,
};
use statewalk::settings::parse_duration;
use statewalk::{Context, Result};
use statewalk_learn::abstraction::Abstraction;
use statewalk_learn::active::feedback::FeedbackMethod;
use statewalk_learn::logs::formats::LogFormat;
use statewalk_learn::{ColumnChoice, DateOrder, active, passive};
use strum::VariantNames;

use super::arguments::{AppFlags, one_of};
use super::output::CommandOutput;

fn algorithm() -> impl TypedValueParser<Value = LearningAlgorithm> {
    let names = [passive::PassiveAlgorithm::VARIANTS, active::ActiveAlgorithm::VARIANTS, &["laws"]].concat();
    PossibleValuesParser::new(names).map(|name| {
        name.parse()
            .map(LearningAlgorithm::Passive)
            .or(name.parse().map(LearningAlgorithm::Active))
            .unwrap_or(LearningAlgorithm::Laws)
    })
}

fn share(text: &str) -> Result<f64, &'static str> {
    let value =
        text.strip_suffix('%').map_or(text.parse(), |percent| percent.parse().map(|own: f64| own / 100.0));
    value.ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("write a share from 0 to 1, or one like 20%")
}

#[derive(Args)]
pub struct LearnFlags {
    /// Runs, or logs: CSV, TSV, JSON Lines, XES, Abbadingo, or one trace a line; gzipped or not
    #[arg(required_unless_present = "active")]
    traces: Vec<PathBuf>,
    /// [default: k-tails; with --active, lsharp]
    #[arg(long, value_name = "A", value_parser = algorithm())]
    algorithm: Option<LearningAlgorithm>,
    /// Write the model: as DOT, or by the name's ending as .svg, .mmd, .graphml or .json
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Draw the trace of this name as a Mermaid sequence diagram, in place of learning
    #[arg(long, value_name = "TRACE", conflicts_with_all = ["algorithm", "active"])]
    sequence: Option<String>,
    /// The source of all random choices
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    #[command(flatten)]
    logs: LogFlags,
    #[command(flatten)]
    passive: PassiveFlags,
    #[command(flatten)]
    experiments: ExperimentFlags,
    #[command(flatten)]
    app: AppFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Reading traces")]
struct LogFlags {
    /// [default: by the file's name and content]
    #[arg(long, value_name = "F", value_parser = one_of::<LogFormat>(), conflicts_with = "pattern")]
    input_format: Option<LogFormat>,
    /// Read a text log: each group is a column, as in '(?<case>\S+) (?<event>\w+)'
    #[arg(long, value_name = "REGEX")]
    pattern: Option<Regex>,
    /// Say what columns are for, by name or number. Roles: case, event, time, label, output, object, argument,
    /// state, before, observer, branch, reference, ignore
    #[arg(long, value_name = "ROLE=COLUMN,...")]
    column: Vec<ColumnChoice>,
    /// How to read 03/04/2024, where the file does not show it
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>())]
    dates: Option<DateOrder>,
    /// Traces were cut off anywhere, so where one ends means nothing; so it is for runs
    #[arg(long)]
    prefixes: bool,
    /// Of states: whole, hash, slice:COLUMN,..., observers, branches, roles. Of events: signature, calls, outputs,
    /// filter:REGEX, drop:REGEX, depends:REGEX[:N], standardise, origins
    #[arg(long = "abstract", value_name = "HOW")]
    abstractions: Vec<Abstraction>,
}

#[derive(Args)]
#[command(next_help_heading = "Learning from traces")]
struct PassiveFlags {
    /// The length of the tails and strings that are compared
    #[arg(long, short, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u8).range(..=32))]
    k: u8,
    /// For sk-strings, how much of a state's probability the compared strings hold
    #[arg(long, value_name = "SHARE", default_value = "0.9", value_parser = share)]
    share: f64,
    /// For sk-strings and markov, drop edges with less of their state's departures [default: 0.01 and 0]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    rare: Option<f64>,
    /// For markov, how many events a state remembers
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=8))]
    order: u8,
    /// For scenarios and markov-clusters, how much the traces of a cluster may differ
    #[arg(long, value_name = "SHARE", value_parser = share)]
    distance: Option<f64>,
    /// Learn once more without this share of the traces, and measure the fitness on them
    #[arg(long, value_name = "SHARE", default_value = "0.2", value_parser = share)]
    hold_out: f64,
    /// Measure the fitness on these traces instead
    #[arg(long = "test-traces", value_name = "TRACES", conflicts_with = "active")]
    test: Vec<PathBuf>,
    /// For markov-clusters, ask on standard input for the class of each trace that is not recognised
    #[arg(long)]
    ask: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Learning by experiment")]
struct ExperimentFlags {
    /// Experiment on an app, or on a Mealy machine in a .dot file; with --stdio, on a command
    #[arg(long, value_name = "TARGET", num_args = 0..=1, default_missing_value = "")]
    active: Option<String>,
    /// The target is a command that answers each line of input with one line
    #[arg(long, requires = "active")]
    stdio: bool,
    /// The line that resets that command [default: it is started again]
    #[arg(long, value_name = "LINE", requires = "stdio")]
    reset_line: Option<String>,
    /// An input: a line for a command; for an app, a control's name or #id, or words of a step [default: all that the
    /// start offers]
    #[arg(long, value_name = "NAME", requires = "active", allow_hyphen_values = true)]
    input: Vec<String>,
    /// Take only the widgets with these words, or this #id, as output [default: all, without numbers]
    #[arg(long, value_name = "WORDS", requires = "active")]
    observe: Vec<String>,
    /// Leave the widgets with these words, or this #id, out of the output
    #[arg(long, value_name = "WORDS", requires = "active")]
    leave_out: Vec<String>,
    /// What looks for a flaw in a hypothesis [default: perfect for a file, else random-wp]
    #[arg(long, value_name = "O", value_parser = one_of::<EquivalenceOracleName>(), requires = "active")]
    oracle: Option<EquivalenceOracleName>,
    /// How many steps beyond the known states wp and frontier look [default: 2 and 8]
    #[arg(long = "lookahead", value_name = "N", requires = "active")]
    depth: Option<u8>,
    /// For random-wp, how many tests for each transition [default: 5 for an app, else more]
    #[arg(long, value_name = "N", requires = "active", value_parser = clap::value_parser!(u32).range(1..))]
    tests: Option<u32>,
    /// Inputs with one of these words in their names have no bearing on those with another
    #[arg(long, value_name = "WORD,WORD,...", requires = "active")]
    independent: Vec<String>,
    /// These words can be swapped in all inputs and outputs
    #[arg(long, value_name = "WORD,WORD,...", requires = "active")]
    symmetric: Vec<String>,
    /// Write an input/output transition system; an output is several where this parts it
    #[arg(long, value_name = "MARK", num_args = 0..=1, default_missing_value = active::AND, requires = "active")]
    iots: Option<String>,
    /// Get more traces for a passive algorithm from the target [default: frontier]
    #[arg(long, value_name = "F", value_parser = one_of::<FeedbackMethod>(), requires = "active")]
    feedback: Vec<FeedbackMethod>,
    /// Give up at this many states [default: 50 for an app, else 1000]
    #[arg(long, value_name = "N", requires = "active")]
    max_states: Option<usize>,
    /// How long to experiment [default: 5m for an app, 1m for its laws, else no limit]
    #[arg(long, value_parser = parse_duration)]
    time: Option<Duration>,
}

impl LearnFlags {
    pub fn run(self, context: &Context) -> Result<CommandOutput> {
        let Self { traces, algorithm, out, sequence, seed, .. } = self;
        let LogFlags { input_format, pattern, column, dates, prefixes, abstractions } = self.logs;
        let PassiveFlags { k, share, rare, order, distance, hold_out, test, ask } = self.passive;
        let logs = LogOptions { format: input_format, pattern, columns: column, dates };
        let learner = passive::PassiveSettings { k: k.into(), order: order.into(), share, rare, distance };
        let passive =
            TraceLearningSettings { prefixes, abstractions, learner, hold_out, test_traces: test, ask };
        let (experiments, app) = (self.experiments.settings(), self.app.options());
        let settings =
            LearnSettings { traces, algorithm, out, sequence, seed, logs, passive, experiments, app };
        learn(&settings, context).map(CommandOutput::from)
    }
}

impl ExperimentFlags {
    fn settings(self) -> ExperimentSettings {
        ExperimentSettings {
            active: self.active,
            stdio: self.stdio,
            reset_line: self.reset_line,
            inputs: self.input,
            observe: self.observe,
            leave_out: self.leave_out,
            oracle: self.oracle,
            lookahead: self.depth,
            tests: self.tests,
            independent: self.independent,
            symmetric: self.symmetric,
            iots: self.iots,
            feedback: self.feedback,
            max_states: self.max_states,
            time: self.time,
        }
    }
}
