//! Explores a target into a new run folder.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use statewalk_drivers::webdriver::Firefox;
use statewalk_explore::{Person, Progress, Settings, StrategyName, explore};
use statewalk_model::asking::Question;
use statewalk_model::{Abstraction, Equivalence};
use statewalk_store::{RunFolder, Trace, TraceWriter};
use statewalk_ui::Cancel;

use crate::asking::follow_up;
use crate::config::Config;
use crate::launch::launch;
use crate::options::{About, AppOptions, configured};
use crate::property::{Property, questions};
use crate::target::{Named, Target};
use crate::{Error, Run};

/// Where runs go unless they are told.
pub const RUNS: &str = "statewalk-out";
const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_SEED: u64 = 1;
/// The bound on confirming where nothing is shrunk.
const BRIEF_CONFIRMING: Duration = Duration::from_secs(15);

/// Sets up a run. What is set here overrides the configuration file, if one is given.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Explorer {
    pub(crate) target: Option<Named>,
    pub(crate) config: Option<PathBuf>,
    pub(crate) out: Option<PathBuf>,
    /// The run that it goes on with.
    pub(crate) resumed: Option<(RunFolder, Abstraction)>,
    pub(crate) time: Option<Duration>,
    pub(crate) steps: Option<usize>,
    pub(crate) seed: Option<u64>,
    pub(crate) fail_fast: bool,
    pub(crate) least_steps: usize,
    pub(crate) no_shrink: bool,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) prior: Option<PathBuf>,
    pub(crate) strategy: Option<StrategyName>,
    pub(crate) equivalence: Option<Equivalence>,
    pub(crate) system_events: bool,
    pub(crate) real_time: bool,
    pub(crate) coverage: bool,
    pub(crate) person: Person,
    pub(crate) app: AppOptions,
}

/// A run, and the error that cut it short if one did.
pub struct Explored {
    pub run: Run,
    pub error: Option<Error>,
}

pub fn new_run(out: Option<&Path>, about: &About) -> Result<RunFolder, Error> {
    let (target, app) = (about.target.without_secrets(), about.app.clone().without_secrets());
    let about = &About { target, app, ..about.clone() };
    Ok(out.map_or_else(
        || RunFolder::create_next(Path::new(RUNS), about),
        |out| RunFolder::create(out, about),
    )?)
}

impl Explorer {
    /// The target is an address on this machine, or a local HTML file or folder.
    pub fn new(target: impl Into<String>) -> Self {
        Self { target: Some(Named::Place(target.into())), ..Self::default() }
    }

    /// The target is a Linux desktop program, with its arguments. It runs in a sandbox.
    pub fn program(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            target: Some(Named::Command(command.into_iter().map(Into::into).collect())),
            ..Self::default()
        }
    }

    /// A `statewalk.toml` to read. None is read otherwise.
    pub fn config(self, file: impl Into<PathBuf>) -> Self {
        Self { config: Some(file.into()), ..self }
    }

    /// A new or empty folder for the run. By default it is the next one under `statewalk-out`.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// How long to explore: a minute, unless this or the steps are set.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    pub fn steps(self, steps: usize) -> Self {
        Self { steps: Some(steps), ..self }
    }

    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// How many browsers explore at once.
    pub fn jobs(mut self, jobs: NonZeroU8) -> Self {
        self.app.jobs = Some(jobs);
        self
    }

    /// Allows a target on another machine, whose data may then be changed or deleted.
    pub fn allow_remote(mut self) -> Self {
        self.app.yes = true;
        self
    }

    /// Explores, confirms what was found, and writes the report.
    pub fn run(self) -> Result<Run, Error> {
        let config =
            self.config.as_deref().map(|file| Config::load(Some(file))).transpose()?.unwrap_or_default();
        let explored = self.explore(self.target(&config)?, config, &Cancel::default(), &mut |_| {})?;
        explored.error.map_or(Ok(explored.run), Err)
    }

    pub(crate) fn target(&self, config: &Config) -> Result<Target, Error> {
        match (&self.target, &config.target) {
            (Some(named), _) => named.target(Path::new("")),
            (None, Some(named)) => named.target(&config.folder),
            (None, None) => Target::implied(&self.app.clone().over(config.app()))?.ok_or_else(|| Error::usage(
                "give a target: an address such as http://127.0.0.1:3000/, an HTML file or folder, android:PACKAGE, or -- PROGRAM",
            )),
        }
    }

    pub(crate) fn explore(
        &self,
        target: Target,
        config: Config,
        cancel: &Cancel,
        show: &mut dyn FnMut(Progress),
    ) -> Result<Explored, Error> {
        let resumed = match &self.resumed {
            Some((folder, _)) => Some((folder.clone(), TraceWriter::resume(folder)?)),
            None => self.out.as_deref().map(RunFolder::check_free).transpose().map(|_| None)?,
        };
        let earlier = resumed.as_ref().map(|(folder, _)| Run::read(folder.clone())).transpose()?;
        let baseline = self.baseline.as_ref().or(config.baseline.as_ref());
        let known = baseline
            .map(|folder| Trace::read(&RunFolder::open(folder)?))
            .transpose()?
            .unwrap_or_default()
            .findings;
        let strategy = self.strategy.unwrap_or(config.strategy);
        let prior = self.prior.as_ref().or(config.prior.as_ref());
        if prior.is_some() && strategy != StrategyName::Guided {
            return Err(Error::usage("only the guided strategy can start from a prior run"));
        }
        let (found, steps_before) =
            earlier.as_ref().map(|run| (run.account.findings.clone(), run.steps())).unwrap_or_default();
        let prior = earlier.map(Ok).or_else(|| prior.map(Run::open)).transpose()?;
        let prior = prior.map(|run| Arc::new(run.account.survey.model));
        let abstraction = self.resumed.as_ref().map_or(
            Abstraction {
                equivalence: self.equivalence.unwrap_or(config.equivalence),
                weights: config.weights,
                never_restarts: matches!(target, Target::Attached(_)),
            },
            |(_, abstraction)| *abstraction,
        );
        // A run that goes on has been through the file's options.
        let lower = if self.resumed.is_some() {
            AppOptions::default()
        } else {
            configured(&config, &target, &target, &self.app)
        };
        let mut options = AppOptions {
            coverage: self.coverage || config.coverage,
            bounds: abstraction.equivalence.needs_bounds(),
            ..self.app.clone().over(lower)
        };
        options.in_firefox = options.browser.as_deref().is_some_and(Firefox::is_named);
        if strategy == StrategyName::Regui && options.jobs.is_some_and(|jobs| jobs.get() > 1) {
            return Err(Error::usage(
                "the regui strategy goes through the menus in order, and so takes only one job",
            ));
        }
        if target.is_desktop() && (self.system_events || config.system_events) {
            return Err(Error::usage("system events are for web apps, and the target is a desktop program"));
        }
        let (has_person, records) = (self.person != Person::Absent, self.person == Person::Records);
        if has_person && (target.is_desktop() || target.is_on_device()) {
            return Err(Error::usage("a person's steps can be followed only in a browser"));
        }
        options.jobs = options.jobs.filter(|_| !has_person);
        let shown = AppOptions { headed: options.headed || has_person, has_person, ..options.clone() };
        let (app, settings, servers) = launch(&target, &shown, cancel)?;

        let (steps, shrink) = (self.steps.or(config.steps), !self.no_shrink && !config.no_shrink);
        let settings = Settings {
            time: self.time.or(config.time.or(steps.is_none().then_some(DEFAULT_TIME)).filter(|_| !records)),
            steps: steps.filter(|_| !records),
            person: self.person,
            // A run that goes on would otherwise make the same choices, and the same names, again.
            seed: self.seed.or(config.seed).unwrap_or(DEFAULT_SEED).wrapping_add((steps_before as u64) << 32),
            found,
            fail_fast: self.fail_fast || config.fail_fast,
            least_steps: self.least_steps,
            shrink,
            confirm_time: config.confirm_time.unwrap_or(if shrink {
                settings.confirm_time
            } else {
                BRIEF_CONFIRMING
            }),
            ignore: config.ignore.clone(),
            invariants: questions(&config.properties).into_iter().filter(Question::is_invariant).collect(),
            baseline: known.into_iter().map(|finding| finding.failure).collect(),
            abstraction,
            strategy,
            prior,
            jobs: options.jobs.map_or(1, |jobs| jobs.get().into()),
            system_events: self.system_events || config.system_events,
            real_time: self.real_time || config.real_time,
            values: config.values(),
            ..settings
        };
        let about = About {
            statewalk: env!("CARGO_PKG_VERSION").to_owned(),
            target,
            seed: settings.seed,
            app: options,
            abstraction,
            properties: config.properties.iter().map(Property::written).collect(),
            checks: config.checks.unwrap_or_default(),
        };
        let (folder, mut writer) = match resumed {
            Some(resumed) => resumed,
            None => {
                let folder = new_run(self.out.as_deref(), &about)?;
                (folder.clone(), TraceWriter::create(&folder)?)
            }
        };
        let mut error = explore(app, &settings, &mut writer, show).err().map(Error::from);
        drop(servers);
        if !config.properties.is_empty() && !records {
            error = error.or(follow_up(&folder, &mut writer, (&config, &settings), &about, cancel).err());
        }
        let run = Run::read(folder.clone())?;
        match error {
            Some(error) if run.screens() == 0 && run.findings().len() == 0 && self.resumed.is_none() => {
                folder.discard();
                Err(error)
            }
            error => Ok(Explored { error: error.or(run.write_report().err()), run }),
        }
    }
}
