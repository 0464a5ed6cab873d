//! Learns a model from traces, with or without feedback from a running system.

use std::path::{Path, PathBuf};

use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::active::StopReason;
use statewalk_learn::active::feedback::{ExperimentRunner, FeedbackMethod, ModelRefutation};
use statewalk_learn::passive::fitness::{ModelFitness, UnusualTrace, held_out};
use statewalk_learn::passive::{LearnedModel, PassiveAlgorithm, PassiveLearner, PassiveSettings};
use statewalk_learn::{ColumnRole, EventLog, InputError, TraceCorpus, TraceSample, traces::sequence_diagram};
use statewalk_ui::text::{count, one_line};

use super::discoveries::ask_for_labels;
use super::system::{stop_error, with_system};
use super::{
    FeedbackSummary, LearnSettings, LearnerDiscoveries, LogSummary, PassiveLearningResult, RefutingTest,
    TraceLearningSettings, UnusualTraceSummary, write_model,
};
use crate::files::logs::{self, LogFile};
use crate::operations::TextOutput;
use crate::{Context, Error, Result};

/// How many times a model may be refuted and learned again.
const MOST_ROUNDS: usize = 10;
const FRONTIER_MOVES: u8 = 8;

/// The logs that have been read, and the learner that makes a model of them.
struct LearningPipeline<'s> {
    settings: &'s LearnSettings,
    algorithm: PassiveAlgorithm,
    learner: Box<dyn PassiveLearner>,
    /// First come the logs to learn from, then those to test on, and last the log of any experiments.
    logs: Vec<EventLog>,
    read: Vec<LogSummary>,
}

fn usage(fault: InputError) -> Error {
    Error::usage(fault.message)
}

/// Also tells the user what was guessed and what was left out.
fn summarize_log(path: &Path, LogFile { log, kind, unmatched }: &LogFile, context: &Context) -> LogSummary {
    let mut remarks = vec![format!("{}: read as {kind}", path.display())];
    if log.is_guessed() {
        let guessed =
            log.roles().filter(|(_, role)| !matches!(role, ColumnRole::Argument | ColumnRole::Ignore));
        remarks.extend(guessed.map(|(name, role)| format!("{role}={name:?}")));
    }
    if log.roles().all(|(_, role)| role != ColumnRole::Case) {
        remarks.push("no case column, so it is one trace".to_owned());
    }
    for (number, noun, remark) in [
        (log.skipped, "row", "with no event left out"),
        (*unmatched, "line", "not matched"),
        (log.reordered, "trace", "put in the order of the times"),
    ] {
        if number > 0 {
            remarks.push(format!("{} {remark}", count(number, noun)));
        }
    }
    context.notify(remarks.join(", "));
    let columns = log.roles().map(|(name, role)| (name.to_owned(), role.to_string())).collect();
    LogSummary {
        file: path.display().to_string(),
        format: kind.clone(),
        columns,
        skipped: log.skipped + unmatched,
    }
}

impl<'s> LearningPipeline<'s> {
    fn new(settings: &'s LearnSettings, algorithm: PassiveAlgorithm, context: &Context) -> Result<Self> {
        let (mut logs, mut read) = (Vec::new(), Vec::new());
        for path in settings.traces.iter().chain(&settings.passive.test_traces) {
            let file = logs::read(path, &settings.logs, context)?;
            read.push(summarize_log(path, &file, context));
            logs.push(file.log);
        }
        let TraceLearningSettings { k, order, share, rare, distance, .. } = settings.passive;
        let learner =
            algorithm.learner(PassiveSettings { k: k.into(), order: order.into(), share, rare, distance });
        Ok(Self { settings, algorithm, learner, logs, read })
    }

    fn path(&self, log: usize) -> Option<&PathBuf> {
        self.settings.traces.iter().chain(&self.settings.passive.test_traces).nth(log)
    }

    fn corpus(&self) -> Result<TraceCorpus> {
        let LearnSettings { traces, logs, experiments, .. } = self.settings;
        let recipe = AbstractionSettings {
            abstractions: logs.abstractions.clone(),
            keeps_arguments: self.algorithm.reads_arguments(),
            has_prefixes: logs.prefixes
                || experiments.active.is_some()
                || traces.iter().any(|path| path.is_dir()),
        };
        recipe.apply(&self.logs).map_err(|(log, fault)| {
            logs::error(self.path(log).map_or(Path::new("the experiments"), AsRef::as_ref), fault)
        })
    }

    /// The traces to learn from, and those to test on.
    fn split<'c>(&self, corpus: &'c TraceCorpus) -> (TraceSample<'c>, TraceSample<'c>) {
        let tested =
            self.settings.traces.len()..self.settings.traces.len() + self.settings.passive.test_traces.len();
        let (tests, own) = corpus.traces.iter().partition(|trace| tested.contains(&trace.log));
        (TraceSample { corpus, traces: own }, TraceSample { corpus, traces: tests })
    }

    fn name(&self, log: usize, trace: &str) -> String {
        match self.path(log) {
            Some(file) if self.read.len() > 1 => format!("{}:{trace}", file.display()),
            _ => trace.to_owned(),
        }
    }

    fn learn(&self, corpus: &TraceCorpus) -> Result<(LearnedModel, Option<ModelFitness>)> {
        let ((own, tests), learner, seed) = (self.split(corpus), &*self.learner, self.settings.seed);
        let share = if tests.traces.is_empty() && self.settings.experiments.active.is_none() {
            self.settings.passive.hold_out
        } else {
            0.0
        };
        std::thread::scope(|scope| {
            let measuring = scope.spawn(|| held_out(learner, &own, share, seed));
            let (began, learned) = (std::time::Instant::now(), learner.learn(&own).map_err(usage)?);
            tracing::debug!(seconds = began.elapsed().as_secs_f64(), "learned");
            let measured = measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let tested = (!tests.traces.is_empty()).then(|| learned.judge(&tests).0);
            Ok((learned, tested.or(measured.map_err(usage)?)))
        })
    }

    /// Learns the model, and writes it.
    fn finish(
        &self,
        corpus: &TraceCorpus,
        feedback: Option<FeedbackSummary>,
        context: &Context,
    ) -> Result<PassiveLearningResult> {
        let ((learned, fitness), (own, _)) = (self.learn(corpus)?, self.split(corpus));
        if let Some(caveat) = self.algorithm.caveat(&own) {
            context.notify(caveat);
        }
        let (diagram, (_, unusual)) = (learned.automaton.diagram(corpus), learned.judge(&corpus.all()));
        let ModelFitness { traces: held_out, fitting } = fitness.unwrap_or_default();
        let named = |UnusualTrace { name, log, reason, probability }| UnusualTraceSummary {
            trace: self.name(log, name),
            reason,
            probability,
        };
        Ok(PassiveLearningResult {
            algorithm: self.algorithm.to_string(),
            states: diagram.states.len(),
            transitions: diagram.edges.len(),
            traces: own.traces.len(),
            events: own.traces.iter().map(|trace| trace.events.len()).sum(),
            alphabet: corpus.alphabet.clone(),
            read: self.read.clone(),
            fitness: (held_out > 0).then(|| fitting as f64 / held_out as f64),
            held_out,
            fitting,
            unusual: unusual.into_iter().map(named).collect(),
            discoveries: LearnerDiscoveries::new(learned.facts, corpus, |trace| {
                self.name(trace.log, &trace.name)
            }),
            feedback,
            out: write_model(&diagram, self.settings)?,
        })
    }
}

pub fn learn(
    settings: &LearnSettings,
    algorithm: PassiveAlgorithm,
    context: &Context,
) -> Result<PassiveLearningResult> {
    if settings.passive.ask && algorithm != PassiveAlgorithm::MarkovClusters {
        return Err(Error::usage("--ask goes with --algorithm markov-clusters"));
    }
    let mut pipeline = LearningPipeline::new(settings, algorithm, context)?;
    let mut corpus = pipeline.corpus()?;
    if settings.passive.ask {
        ask_for_labels(&mut corpus, &*pipeline.learner, context).map_err(usage)?;
    }
    // The logs take more memory than all that follows.
    pipeline.logs.clear();
    pipeline.finish(&corpus, None, context)
}

/// Draws one trace as a sequence diagram.
pub fn draw(settings: &LearnSettings, name: &str, context: &Context) -> Result<TextOutput> {
    let pipeline = LearningPipeline::new(settings, PassiveAlgorithm::KTails, context)?;
    let corpus = pipeline.corpus()?;
    let named = corpus
        .traces
        .iter()
        .find(|trace| trace.name == name || pipeline.name(trace.log, &trace.name) == name);
    let trace = named.or_else(|| {
        corpus.traces.iter().find(|trace| trace.name.split([' ', '(', ')']).any(|part| part == name))
    });
    let trace = trace.ok_or_else(|| {
        let names: Vec<_> =
            corpus.traces.iter().take(5).map(|trace| format!("{:?}", one_line(&trace.name, 40))).collect();
        Error::usage(format!("no trace is named {name:?}; the first are {}", names.join(", ")))
    })?;
    TextOutput::new(sequence_diagram::draw(&corpus, trace), settings.out.as_deref(), "The diagram")
}

pub fn learn_with_feedback(
    settings: &LearnSettings,
    algorithm: PassiveAlgorithm,
    context: &Context,
) -> Result<PassiveLearningResult> {
    let mut pipeline = LearningPipeline::new(settings, algorithm, context)?;
    let given = pipeline.logs.len();
    let first = match given {
        0 => None,
        _ => Some(AbstractionSettings::default().apply(&pipeline.logs).map_err(|(_, fault)| usage(fault))?),
    };
    let inputs = first.as_ref().map(|corpus| corpus.alphabet.clone()).unwrap_or_default();
    with_system(settings, inputs, context, |system, _| {
        let (mut runner, mut refuted) = (ExperimentRunner::new(system), Vec::new());
        let seeds = first.as_ref().map_or(Ok(Vec::new()), |corpus| runner.words(corpus)).map_err(usage)?;
        // Makes one round of experiments, and says whether it refuted the model.
        let mut gather = |pipeline: &mut LearningPipeline<'_>, feedback| -> Result<bool> {
            let (moves, known) =
                (settings.experiments.lookahead.unwrap_or(FRONTIER_MOVES).into(), refuted.len());
            let done = if feedback == FeedbackMethod::ModelTests && !pipeline.logs.is_empty() {
                let corpus = pipeline.corpus()?;
                runner.test(&pipeline.learn(&corpus)?.0.automaton.diagram(&corpus), &mut refuted)
            } else {
                runner.explore(&seeds, feedback, moves).map(drop)
            };
            match done {
                Err(StopReason::Timeout) => {
                    context.notify("the time was up before the experiments were done")
                }
                other => other.map_err(stop_error)?,
            }
            pipeline.logs.truncate(given);
            pipeline.logs.extend(runner.log().ok());
            Ok(refuted.len() > known)
        };
        let asked = if settings.experiments.feedback.is_empty() {
            &[FeedbackMethod::Frontier][..]
        } else {
            &settings.experiments.feedback
        };
        for &feedback in asked {
            for _ in 0..MOST_ROUNDS {
                if !gather(&mut pipeline, feedback)? {
                    break;
                }
            }
        }
        let test = |ModelRefutation { inputs, expected, seen }| RefutingTest { inputs, expected, seen };
        let refuted = refuted.into_iter().map(test).collect();
        let feedback = FeedbackSummary { queries: runner.queries(), steps: runner.steps, refuted };
        pipeline.finish(&pipeline.corpus()?, Some(feedback), context)
    })
}
