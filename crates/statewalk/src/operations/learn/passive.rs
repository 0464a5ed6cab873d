//! Learns a model from traces.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::passive::fitness::{ModelFitness, held_out};
use statewalk_learn::passive::{LearnedModel, PassiveAlgorithm, PassiveLearner, PassiveSettings};
use statewalk_learn::{
    AbstractTrace, EventLog, InputError, TraceCorpus, TraceSample, traces::sequence_diagram,
};
use statewalk_ui::text::one_line;

use super::discoveries::ask_for_labels;
use super::{
    FeedbackSummary, LearnSettings, LearnerDiscoveries, LogSummary, PassiveLearningResult,
    TraceLearningSettings, write_model,
};
use crate::files::logs;
use crate::operations::TextOutput;
use crate::{Context, Error, Result};

/// The logs that have been read, and the learner that makes a model of them.
pub struct LearningPipeline<'s> {
    pub settings: &'s LearnSettings,
    pub context: &'s Context,
    pub learner: PassiveLearner,
    /// First come the logs to learn from, and then those to test on. With feedback, there is only that of the experiments.
    pub logs: Vec<EventLog>,
    read: Vec<LogSummary>,
}

pub fn input_error(fault: InputError) -> Error {
    Error::usage(fault.message)
}

impl<'s> LearningPipeline<'s> {
    pub fn new(
        settings: &'s LearnSettings,
        algorithm: PassiveAlgorithm,
        context: &'s Context,
    ) -> Result<Self> {
        let (mut logs, mut read) = (Vec::new(), Vec::new());
        for path in settings.traces.iter().chain(&settings.passive.test_traces) {
            context.stop_if_cancelled()?;
            let (log, summary) = logs::read(path, &settings.logs, context)?;
            logs.push(log);
            read.push(summary);
        }
        let TraceLearningSettings { k, order, share, rare, distance, .. } = settings.passive;
        let learner =
            algorithm.learner(PassiveSettings { k: k.into(), order: order.into(), share, rare, distance });
        Ok(Self { settings, context, learner, logs, read })
    }

    fn path(&self, log: usize) -> Option<&PathBuf> {
        let paths = self.settings.traces.iter().chain(&self.settings.passive.test_traces);
        paths.filter(|_| self.settings.experiments.active.is_none()).nth(log)
    }

    pub fn corpus(&self) -> Result<TraceCorpus> {
        let LearnSettings { traces, logs, experiments, .. } = self.settings;
        let has_prefixes =
            logs.prefixes || experiments.active.is_some() || traces.iter().any(|path| path.is_dir());
        let keeps_arguments = self.learner.algorithm.reads_arguments();
        let recipe =
            AbstractionSettings { abstractions: logs.abstractions.clone(), keeps_arguments, has_prefixes };
        recipe.apply(&self.logs).map_err(|(log, fault)| {
            logs::error(self.path(log).map_or(Path::new("the experiments"), AsRef::as_ref), fault)
        })
    }

    /// The traces to learn from, and those to test on.
    fn split<'c>(&self, corpus: &'c TraceCorpus) -> (TraceSample<'c>, TraceSample<'c>) {
        let first = self.settings.traces.len();
        let tested = first..first + self.settings.passive.test_traces.len();
        let (tests, own) = corpus.traces.iter().partition(|trace| tested.contains(&trace.log));
        (TraceSample { corpus, traces: own }, TraceSample { corpus, traces: tests })
    }

    fn name(&self, log: usize, trace: &str) -> String {
        match self.path(log) {
            Some(file) if self.read.len() > 1 => format!("{}:{trace}", file.display()),
            _ => trace.to_owned(),
        }
    }

    pub fn learn(&self, corpus: &TraceCorpus) -> Result<(LearnedModel, Option<ModelFitness>)> {
        let ((own, tests), learner, seed) = (self.split(corpus), &self.learner, self.settings.seed);
        let holds_out = tests.traces.is_empty() && self.settings.experiments.active.is_none();
        let share = if holds_out { self.settings.passive.hold_out } else { 0.0 };
        std::thread::scope(|scope| {
            let measuring = scope.spawn(|| held_out(learner, &own, share, seed));
            let (began, learned) = (std::time::Instant::now(), learner.learn(&own).map_err(input_error)?);
            tracing::debug!(seconds = began.elapsed().as_secs_f64(), "learned");
            let measured = measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            let tested = (!tests.traces.is_empty()).then(|| learned.judge(&tests).0);
            Ok((learned, tested.or(measured.map_err(input_error)?)))
        })
    }

    /// Learns the model, and writes it.
    pub fn finish(
        &self,
        corpus: &TraceCorpus,
        feedback: Option<FeedbackSummary>,
    ) -> Result<PassiveLearningResult> {
        let ((learned, fitness), (own, _)) = (self.learn(corpus)?, self.split(corpus));
        // What experiments have cost is worth keeping.
        if feedback.is_none() {
            self.context.stop_if_cancelled()?;
        }
        if let Some(caveat) = self.learner.algorithm.caveat(&own) {
            self.context.notify(caveat);
        }
        let (diagram, (_, mut unusual)) = (learned.automaton.diagram(corpus), learned.judge(&corpus.all()));
        let ModelFitness { traces: held_out, fitting } = fitness.unwrap_or_default();
        unusual.iter_mut().for_each(|each| each.name = self.name(each.log, &each.name));
        let name = |each: &AbstractTrace| self.name(each.log, &each.name);
        Ok(PassiveLearningResult {
            algorithm: self.learner.algorithm.to_string(),
            states: diagram.states.len(),
            transitions: diagram.edges.len(),
            traces: own.traces.len(),
            events: own.traces.iter().map(|trace| trace.events.len()).sum(),
            alphabet: corpus.alphabet.clone(),
            read: self.read.clone(),
            fitness: (held_out > 0).then(|| fitting as f64 / held_out as f64),
            held_out,
            fitting,
            unusual,
            discoveries: LearnerDiscoveries::new(learned.facts, corpus, name),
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
        return Err(usage!("--ask goes with --algorithm markov-clusters"));
    }
    let mut pipeline = LearningPipeline::new(settings, algorithm, context)?;
    let mut corpus = pipeline.corpus()?;
    if settings.passive.ask {
        ask_for_labels(&mut corpus, &pipeline.learner, context).map_err(input_error)?;
    }
    // The logs take more memory than all that follows.
    pipeline.logs.clear();
    context.stop_if_cancelled()?;
    pipeline.finish(&corpus, None)
}

/// Draws one trace as a sequence diagram.
pub fn draw(settings: &LearnSettings, name: &str, context: &Context) -> Result<TextOutput> {
    let pipeline = LearningPipeline::new(settings, PassiveAlgorithm::KTails, context)?;
    let corpus = pipeline.corpus()?;
    let traces = || corpus.traces.iter();
    let named = traces().find(|trace| trace.name == name || pipeline.name(trace.log, &trace.name) == name);
    let in_part = || traces().find(|trace| trace.name.split([' ', '(', ')']).contains(&name));
    let trace = named.or_else(in_part).ok_or_else(|| {
        let mut names = traces().take(5).map(|trace| format!("{:?}", one_line(&trace.name, 40)));
        usage!("no trace is named {name:?}; the first are {}", names.join(", "))
    })?;
    TextOutput::new(sequence_diagram::draw(&corpus, trace), settings.out.as_deref(), "The diagram")
}
