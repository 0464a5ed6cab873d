//! A builder that explores a target into a new run folder.

use std::num::NonZeroU8;
use std::path::PathBuf;
use std::time::Duration;

use crate::operations::explore::{Exploration, ExploreSettings};
use crate::targets::TargetName;
use crate::{Context, Result, Run};

/// Sets up a run. What is set here overrides the settings file, if one is given.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Explorer {
    settings: ExploreSettings,
    settings_file: Option<PathBuf>,
}

impl Explorer {
    /// The target is an address on this machine, or a local HTML file or folder.
    pub fn new(target: impl Into<String>) -> Self {
        Self::default().target(TargetName::Location(target.into()))
    }

    /// The target is a Linux desktop program, with its arguments. It runs in a sandbox.
    pub fn program(command: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::default().target(TargetName::Command(command.into_iter().map(Into::into).collect()))
    }

    fn target(mut self, target: TargetName) -> Self {
        self.settings.app.target = Some(target);
        self
    }

    /// A `statewalk.toml` to read. None is read otherwise.
    pub fn config(self, file: impl Into<PathBuf>) -> Self {
        Self { settings_file: Some(file.into()), ..self }
    }

    /// A new or empty folder for the run. By default it is the next one under `statewalk-out`.
    pub fn out(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.out = Some(folder.into());
        self
    }

    /// How long to explore: a minute, unless this or the steps are set.
    pub fn time(mut self, time: Duration) -> Self {
        self.settings.time = Some(time);
        self
    }

    pub fn steps(mut self, steps: usize) -> Self {
        self.settings.steps = Some(steps);
        self
    }

    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = Some(seed);
        self
    }

    /// How many browsers explore at once.
    pub fn jobs(mut self, jobs: NonZeroU8) -> Self {
        self.settings.app.browser.jobs = Some(jobs);
        self
    }

    /// Allows a target on another machine, whose data may then be changed or deleted.
    pub fn allow_remote(mut self) -> Self {
        self.settings.app.allow_data_loss = true;
        self
    }

    /// Explores, confirms what was found, and writes the report.
    pub fn run(self) -> Result<Run> {
        let context = Context { settings_file: self.settings_file, ..Context::default() };
        let (run, error) =
            Exploration::new(self.settings, &context.read_settings()?, &context)?.run(&context)?;
        error.map_or(Ok(run), Err)
    }
}
