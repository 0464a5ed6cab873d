//! Sets up the system that experiments are made on: a machine in a file, a command, or an app.

use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_engine::EngineError;
use statewalk_inquiry::{AppAsMealyMachine, InputsAndOutputs};
use statewalk_learn::active::{MealyMachine, SimulatedSystem, StopReason, SystemUnderLearning};
use statewalk_ui::Wildcard;

use super::{LearnSettings, LearningAlgorithm};
use crate::files::{learned_model, logs};
use crate::processes::stdio::StdioSystem;
use crate::settings::SettingsFile;
use crate::targets::{AppUnderTest, Target, TargetName};
use crate::{Context, Error, Progress, Result};

const APP_TIME: Duration = Duration::from_secs(300);

/// A line that resets a command is far cheaper than starting it again.
#[derive(Clone, Copy)]
pub enum LearnedSystemKind<'m> {
    File(&'m MealyMachine),
    Command { has_reset_line: bool },
    App,
}

pub fn stop_error(stop: StopReason) -> Error {
    let StopReason::Failed(cause) = stop else { return Error::usage(stop.to_string()) };
    match cause.downcast::<EngineError>().map_err(|other| other.downcast::<Error>()) {
        Ok(error) => (*error).into(),
        Err(Ok(error)) => *error,
        Err(Err(other)) => Error::environment(other.to_string()),
    }
}

pub fn is_app(settings: &LearnSettings) -> bool {
    let is_file = |target: &String| learned_model::is_dot_file(Path::new(target));
    !settings.experiments.stdio && !settings.experiments.active.as_ref().is_some_and(is_file)
}

/// The app that the caller or the settings file names.
pub fn named_app(settings: &LearnSettings, file: &SettingsFile, context: &Context) -> Result<AppUnderTest> {
    let mut options = settings.app.clone();
    if let Some(target) = settings.experiments.active.clone().filter(|target| !target.is_empty()) {
        options.target = Some(TargetName::Location(target));
    }
    Ok(AppUnderTest::with_file_options(Target::choose(&options, file, context)?, &options, file, context))
}

/// Starts the system, and ends it once `work` is done. A command gets the inputs of the user's traces besides those that
/// the settings name. An app gets them only if the settings name none.
pub fn with_system<T>(
    settings: &LearnSettings,
    traced_inputs: Vec<String>,
    context: &Context,
    work: impl FnOnce(&mut dyn SystemUnderLearning, LearnedSystemKind<'_>) -> Result<T>,
) -> Result<T> {
    let experiments = &settings.experiments;
    let target = experiments.active.clone().unwrap_or_default();
    let traced = traced_inputs.iter().filter(|_| experiments.stdio || experiments.inputs.is_empty());
    let inputs: Vec<_> = experiments.inputs.iter().chain(traced).unique().cloned().collect();
    if is_app(settings) {
        return with_app(settings, inputs, context, work);
    }
    if !experiments.observe.is_empty() || !experiments.leave_out.is_empty() {
        return Err(usage!("--observe and --leave-out choose among an app's widgets"));
    }
    if experiments.stdio {
        if inputs.is_empty() || target.is_empty() {
            return Err(usage!(
                "--stdio needs --active COMMAND, and an --input for each line that it may be sent"
            ));
        }
        let (reset, cancel) = (experiments.reset_line.clone(), context.graceful_cancel().clone());
        let kind = LearnedSystemKind::Command { has_reset_line: reset.is_some() };
        return work(&mut StdioSystem::new(target, inputs, reset, experiments.time, cancel), kind);
    }
    if !experiments.inputs.is_empty() {
        return Err(usage!("a machine's inputs are those of its edges; leave out --input"));
    }
    let file = Path::new(&target);
    let machine = MealyMachine::read(&learned_model::read(file, context)?.diagram)
        .map_err(|fault| logs::error(file, fault))?;
    let shows_state =
        matches!(settings.algorithm, Some(LearningAlgorithm::Passive(_) | LearningAlgorithm::Laws))
            || !experiments.feedback.is_empty();
    work(&mut SimulatedSystem::new(&machine, shows_state), LearnedSystemKind::File(&machine))
}

fn with_app<T>(
    settings: &LearnSettings,
    inputs: Vec<String>,
    context: &Context,
    work: impl FnOnce(&mut dyn SystemUnderLearning, LearnedSystemKind<'_>) -> Result<T>,
) -> Result<T> {
    let (experiments, file) = (&settings.experiments, context.read_settings()?);
    let patterns = |words: &[String]| words.iter().cloned().map(Wildcard).collect();
    let (observed, left_out) = (patterns(&experiments.observe), patterns(&experiments.leave_out));
    let interface = InputsAndOutputs { inputs, observed, left_out };
    let may_begin = &mut experiment_counter(Instant::now() + experiments.time.unwrap_or(APP_TIME), context);
    let mut app = named_app(settings, &file, context)?;
    app.needs.ids = true;
    app.with_session(&[], &file, context, |session| {
        let mut machine = AppAsMealyMachine::new(session, interface, may_begin).map_err(stop_error)?;
        if machine.inputs().is_empty() {
            return Err(usage!("the app's start offers nothing to do; name inputs with --input"));
        }
        context.notify(format!("the inputs: {}", machine.inputs().join("; ")));
        context.progress(Progress::Starting);
        let done = work(&mut machine, LearnedSystemKind::App);
        for pattern in machine.idle_patterns() {
            context.notify(format!("nothing in the app ever matched {pattern:?}"));
        }
        done
    })
}

/// Reports each experiment on an app as progress, and says whether there is still time for it.
pub fn experiment_counter(deadline: Instant, context: &Context) -> impl FnMut() -> bool {
    let mut experiments = 0;
    move || {
        experiments += 1;
        context.progress(Progress::Experiment(experiments));
        Instant::now() <= deadline
    }
}
