//! Sets up what `--active` names: a machine in a file, a command, or an app.

use std::path::Path;
use std::time::{Duration, Instant};

use statewalk_explore::ExploreError;
use statewalk_jobs::{Interface, Subject};
use statewalk_learn::active::{Mealy, Simulation, Stop, System};
use statewalk_ui::Wildcard;

use super::Learn;
use super::arguments::Method;
use crate::command::progress::ProgressLine;
use crate::command::{ask_if_risky, cancel_on_interrupt, tell};
use crate::config::Config;
use crate::options::AppOptions;
use crate::stdio::{Conversation, Program};
use crate::target::{Named, Target};
use crate::tester::play;
use crate::{Error, Explorer, logs, model_file};

const APP_TIME: Duration = Duration::from_secs(300);

#[derive(Clone, Copy)]
pub enum Kind<'m> {
    File(&'m Mealy),
    /// With whether a line resets it, which is far cheaper than starting it again.
    Command(bool),
    App,
}

pub fn error(stop: Stop) -> Error {
    let Stop::Failed(cause) = stop else { return Error::usage(stop.to_string()) };
    match cause.downcast::<ExploreError>().map_err(|other| other.downcast::<Error>()) {
        Ok(error) => (*error).into(),
        Err(Ok(error)) => *error,
        Err(Err(other)) => Error::environment(other.to_string()),
    }
}

pub fn is_app(flags: &Learn) -> bool {
    !flags.asking.stdio
        && !flags.asking.active.as_ref().is_some_and(|target| model_file::is_one(Path::new(target)))
}

/// The app that the flags or the configuration name.
pub fn app(flags: &Learn, config: &Config) -> Result<(Target, AppOptions), Error> {
    let place = flags.asking.active.clone().filter(|target| !target.is_empty());
    let named = place.map(Named::Place).map_or_else(|| flags.app.named(), |named| Ok(Some(named)))?;
    let target = Explorer { target: named, ..Explorer::default() }.target(config)?;
    let mut options = flags.app.clone().options().over(config.app());
    ask_if_risky(&target, &mut options);
    Ok((target, options))
}

/// `usual_inputs` stand in for those that the flags do not name.
pub fn with<T>(
    flags: &Learn,
    config: Option<&Path>,
    usual_inputs: Vec<String>,
    work: impl FnOnce(&mut dyn System, Kind<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (asking, target) = (&flags.asking, flags.asking.active.clone().unwrap_or_default());
    let mut inputs = if asking.input.is_empty() { usual_inputs } else { asking.input.clone() };
    let mut seen = std::collections::HashSet::new();
    inputs.retain(|input| seen.insert(input.clone()));
    let deadline = |time: Option<Duration>| time.map(|time| Instant::now() + time);
    if is_app(flags) {
        let patterns = |words: &[String]| words.iter().cloned().map(Wildcard).collect();
        let interface =
            Interface { inputs, observed: patterns(&asking.observe), left_out: patterns(&asking.leave_out) };
        return with_app(
            flags,
            &Config::load(config)?,
            interface,
            deadline(asking.time.or(Some(APP_TIME))),
            work,
        );
    }
    if !asking.observe.is_empty() || !asking.leave_out.is_empty() {
        return Err(Error::usage("--observe and --leave-out choose among an app's widgets"));
    }
    if asking.stdio {
        if inputs.is_empty() || target.is_empty() {
            return Err(Error::usage(
                "--stdio needs --active COMMAND, and an --input for each line that it may be sent",
            ));
        }
        let (reset, deadline) = (asking.reset_line.clone(), deadline(asking.time));
        let program = Program { command: target, inputs, reset, deadline, cancel: cancel_on_interrupt() };
        return work(&mut Conversation::new(program), Kind::Command(asking.reset_line.is_some()));
    }
    if !asking.input.is_empty() {
        return Err(Error::usage("a machine's inputs are those of its edges; leave out --input"));
    }
    let file = Path::new(&target);
    let machine = Mealy::read(&model_file::read(file)?.diagram).map_err(|fault| logs::error(file, fault))?;
    let shows_state =
        matches!(flags.algorithm, Some(Method::Passive(_) | Method::Laws)) || !asking.feedback.is_empty();
    work(&mut Simulation::new(&machine, shows_state), Kind::File(&machine))
}

fn with_app<T>(
    flags: &Learn,
    config: &Config,
    interface: Interface,
    deadline: Option<Instant>,
    work: impl FnOnce(&mut dyn System, Kind<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (target, options) = app(flags, config)?;
    let options = AppOptions { ids: true, ..options };
    play(&target, &options, config, &cancel_on_interrupt(), |player| {
        let mut subject = Subject::new(player, interface, deadline).map_err(error)?;
        if subject.inputs().is_empty() {
            return Err(Error::usage("the app's start offers nothing to do; name inputs with --input"));
        }
        tell(&format!("the inputs: {}", subject.inputs().join("; ")));
        let done = work(&mut Shown::new(&mut subject), Kind::App);
        subject
            .idle_patterns()
            .for_each(|pattern| tell(&format!("nothing in the app ever matched {pattern:?}")));
        done
    })
}

/// Counts a slow system's experiments on the progress line.
pub struct Shown<'s> {
    system: &'s mut dyn System,
    line: ProgressLine,
    experiments: usize,
}

impl<'s> Shown<'s> {
    pub fn new(system: &'s mut dyn System) -> Self {
        Self { system, line: ProgressLine::new(), experiments: 0 }
    }
}

impl System for Shown<'_> {
    fn inputs(&self) -> &[String] {
        self.system.inputs()
    }

    fn reset(&mut self) -> Result<Vec<String>, Stop> {
        self.experiments += 1;
        self.line.say(format!("experiment {}", self.experiments));
        self.system.reset()
    }

    fn step(&mut self, input: usize) -> Result<statewalk_learn::active::Answer, Stop> {
        self.system.step(input)
    }
}
