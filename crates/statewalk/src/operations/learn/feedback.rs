//! Learns a model from the traces that experiments on a running system give.
//!
//! The user's own traces only seed the experiments. The learner sees them as the system has answered them again, so that
//! all its traces have the same states and outputs.

use itertools::Itertools;
use statewalk_learn::abstraction::AbstractionSettings;
use statewalk_learn::active::feedback::{ExperimentRunner, FeedbackMethod, ModelRefutation, ModelTests};
use statewalk_learn::active::{InputWord, StopReason};
use statewalk_learn::automata::diagram::StateDiagram;
use statewalk_learn::passive::PassiveAlgorithm;

use super::passive::{LearningPipeline, input_error};
use super::system::{stop_error, with_system};
use super::{FeedbackSummary, LearnSettings, PassiveLearningResult};
use crate::operations::OperationResult;
use crate::{Context, Result};

/// How many times a model may be refuted and learned again.
const MOST_ROUNDS: usize = 200;
const LOOKAHEAD: u8 = 8;
const WALKS: u32 = 5;

struct FeedbackLoop<'s, 'r> {
    pipeline: LearningPipeline<'s>,
    runner: ExperimentRunner<'r>,
    refuted: Vec<ModelRefutation>,
    /// The last of them, if the model has not been learned anew since.
    standing: Option<ModelRefutation>,
    is_out_of_time: bool,
}

pub fn learn(
    settings: &LearnSettings,
    algorithm: PassiveAlgorithm,
    context: &Context,
) -> Result<OperationResult<PassiveLearningResult>> {
    let pipeline = LearningPipeline::new(settings, algorithm, context)?;
    let given = (!pipeline.logs.is_empty()).then(|| AbstractionSettings::default().apply(&pipeline.logs));
    let given = given.transpose().map_err(|(_, fault)| input_error(fault))?;
    let inputs = given.as_ref().map(|corpus| corpus.alphabet.clone()).unwrap_or_default();
    with_system(settings, inputs, context, |system, _| {
        let runner = ExperimentRunner::new(system);
        let seeds =
            given.as_ref().map_or(Ok(Vec::new()), |corpus| runner.words(corpus)).map_err(input_error)?;
        FeedbackLoop { pipeline, runner, refuted: Vec::new(), standing: None, is_out_of_time: false }
            .run(&seeds)
    })
}

impl FeedbackLoop<'_, '_> {
    fn run(mut self, seeds: &[InputWord]) -> Result<OperationResult<PassiveLearningResult>> {
        let experiments = &self.pipeline.settings.experiments;
        let (asked, lookahead) = (&experiments.feedback, experiments.lookahead.unwrap_or(LOOKAHEAD).into());
        self.experiment(|runner| runner.run_all(seeds))?;
        if asked.is_empty() || asked.contains(&FeedbackMethod::Frontier) {
            self.experiment(|runner| runner.explore(seeds, lookahead))?;
        } else if asked.contains(&FeedbackMethod::OrigStates) {
            self.experiment(|runner| runner.explore(seeds, 1))?;
        }
        if asked.contains(&FeedbackMethod::ModelTests) {
            let (walks, seed) = (experiments.tests.unwrap_or(WALKS) as usize, self.pipeline.settings.seed);
            let are_logged = !self.pipeline.learner.algorithm.compares_tails();
            self.test_until_unrefuted(ModelTests { repeats: lookahead, walks, seed, are_logged })?;
        }
        if self.is_out_of_time {
            self.pipeline.context.notify("the time was up before the experiments were done");
        }
        self.take_log()?;
        let Self { pipeline, runner, refuted, standing, is_out_of_time } = self;
        let (found_fault, complete) = (standing.is_some(), standing.is_none() && !is_out_of_time);
        let feedback = FeedbackSummary {
            queries: runner.queries(),
            steps: runner.steps,
            refuted,
            still_refuted: standing,
            complete,
        };
        Ok(OperationResult::new(found_fault, pipeline.finish(&pipeline.corpus()?, Some(feedback))?))
    }

    /// There is no result once the time is up.
    fn experiment<T>(
        &mut self,
        work: impl FnOnce(&mut ExperimentRunner<'_>) -> Result<T, StopReason>,
    ) -> Result<Option<T>> {
        match work(&mut self.runner) {
            Err(StopReason::Timeout) => {
                self.is_out_of_time = true;
                Ok(None)
            }
            done => done.map(Some).map_err(stop_error),
        }
    }

    fn take_log(&mut self) -> Result<()> {
        let log = self
            .runner
            .log()
            .map_err(|_| usage!("no experiment was made; give more --time or --lookahead"))?;
        self.pipeline.logs = vec![log];
        Ok(())
    }

    /// Also returns the inputs that the abstraction has left as they are.
    fn model(&mut self) -> Result<(StateDiagram, Vec<usize>)> {
        self.take_log()?;
        let corpus = self.pipeline.corpus()?;
        let model = self.pipeline.learn(&corpus)?.0.automaton.diagram(&corpus);
        let is_named = |input: &String| {
            corpus.alphabet.contains(input) || model.edges.iter().any(|edge| edge.event == *input)
        };
        let inputs = self.runner.inputs().iter().positions(is_named).collect_vec();
        if inputs.is_empty() {
            return Err(usage!(
                "no test can be drawn from the model, since --abstract has renamed all its inputs"
            ));
        }
        Ok((model, inputs))
    }

    /// A learner that compares tails is given all the words of one more length, in place of the test that has failed.
    fn test_until_unrefuted(&mut self, tests: ModelTests) -> Result<()> {
        self.experiment(|runner| runner.complete_tails())?;
        for round in 1.. {
            let ((model, inputs), earlier) = (self.model()?, self.refuted.clone());
            let Some(Some(refutation)) =
                self.experiment(|runner| tests.refute(&model, &inputs, &earlier, runner))?
            else {
                break;
            };
            let is_known = self.refuted.contains(&refutation);
            if !is_known {
                self.refuted.push(refutation.clone());
            }
            let may_improve = match tests.are_logged {
                true => !is_known,
                false => self.experiment(|runner| runner.complete_tails())? != Some(false),
            };
            if !may_improve || round == MOST_ROUNDS {
                self.standing = Some(refutation);
                break;
            }
        }
        Ok(())
    }
}
