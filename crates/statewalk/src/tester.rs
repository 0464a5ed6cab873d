//! Runs a stored suite.

use std::num::{NonZeroU8, NonZeroUsize};
use std::path::{Path, PathBuf};

use statewalk_explore::{Player, Settings};
use statewalk_jobs::Results;
use statewalk_model::Model;
use statewalk_model::asking::Question;
use statewalk_ui::{Cancel, Fault, Outcome, Suite, Wildcard};

use crate::asking::LIVE_TIME;
use crate::config::Config;
use crate::launch::launch;
use crate::options::{AppOptions, remembered};
use crate::property::{Property, questions};
use crate::target::{Named, Target};
use crate::{Error, suite};

/// Sets up a run of a suite that `statewalk generate` has written. What is set here overrides the suite.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tester {
    pub(crate) file: PathBuf,
    pub(crate) target: Option<Named>,
    pub(crate) names: Vec<String>,
    pub(crate) shard: Option<(NonZeroUsize, NonZeroUsize)>,
    pub(crate) app: AppOptions,
}

impl Tester {
    pub fn new(suite: impl Into<PathBuf>) -> Self {
        Self { file: suite.into(), ..Self::default() }
    }

    /// An address on this machine, or a local HTML file or folder.
    pub fn target(self, target: impl Into<String>) -> Self {
        Self { target: Some(Named::Place(target.into())), ..self }
    }

    /// Keeps to the tests whose names contain this text, or another that was given. A `*` stands for anything.
    pub fn filter(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// How many browsers run tests at once.
    pub fn jobs(mut self, jobs: NonZeroU8) -> Self {
        self.app.jobs = Some(jobs);
        self
    }

    /// Allows a target on another machine, whose data may then be changed or deleted.
    pub fn allow_remote(mut self) -> Self {
        self.app.yes = true;
        self
    }

    /// A test that fails is no error.
    pub fn run(self) -> Result<Tested, Error> {
        let (config, mut results) = (Config::default(), Results::default());
        let (reach, suite) = suite::read(&self.file)?;
        let properties = reach.properties(&config)?;
        let (target, options) =
            remembered(self.target.as_ref(), self.app.clone(), reach.target, reach.app, &config)?;
        let chosen = self.chosen(&suite)?;
        play_judging(&properties, (&target, &options), &config, &Cancel::default(), |player| {
            statewalk_jobs::run(player, &chosen, &mut results, &mut |_| {})?;
            test_properties(player, &chosen, &properties, &mut results)
        })?;
        Ok(Tested(results.outcomes))
    }

    /// A run of no test at all would pass, so it is refused. Only a shard may be empty.
    pub(crate) fn chosen(&self, suite: &Suite) -> Result<Suite, Error> {
        let (mut chosen, file): (_, &Path) = (suite.clone(), &self.file);
        let fits = |name: &str| self.names.iter().any(|wanted| Wildcard(wanted.clone()).matches(name));
        chosen.tests.retain(|test| self.names.is_empty() || fits(&test.name));
        if chosen.tests.is_empty() {
            let such = if suite.tests.is_empty() {
                String::new()
            } else {
                format!(" whose name has {:?} in it", self.names.join("\" or \""))
            };
            return Err(Error::usage(format!("{} has no test{such}", file.display())));
        }
        if let Some((number, of)) = self.shard {
            chosen.tests = chosen.tests.into_iter().skip(number.get() - 1).step_by(of.get()).collect();
        }
        Ok(chosen)
    }
}

/// Judges the properties that no single step can break, once the tests have run.
pub(crate) fn test_properties(
    player: &mut Player<'_>,
    suite: &Suite,
    properties: &[Property],
    results: &mut Results,
) -> Result<(), Error> {
    let mut open = questions(properties);
    open.retain(|each| {
        !each.is_invariant() && !suite.knows(&each.failure()) && !player.settings().ignores(&each.failure())
    });
    if !open.is_empty() {
        player.read_with(Model::default());
        results.outcomes.extend(statewalk_jobs::test_properties(player, suite, &open, LIVE_TIME)?);
    }
    Ok(())
}

/// Launches the app for tests, and ends it once `work` is done.
pub(crate) fn play<T>(
    target: &Target,
    options: &AppOptions,
    config: &Config,
    cancel: &Cancel,
    work: impl FnOnce(&mut Player<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    play_judging(&[], (target, options), config, cancel, work)
}

/// The same, where a step that breaks one of the properties is a failure. One step can break only an invariant.
pub(crate) fn play_judging<T>(
    properties: &[Property],
    (target, options): (&Target, &AppOptions),
    config: &Config,
    cancel: &Cancel,
    work: impl FnOnce(&mut Player<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (app, settings, _servers) = launch(target, &AppOptions { patient: true, ..options.clone() }, cancel)?;
    let settings = Settings {
        seed: crate::launch::unused_seed(),
        jobs: options.jobs.map_or(1, |jobs| jobs.get().into()),
        ignore: config.ignore.clone(),
        invariants: questions(properties).into_iter().filter(Question::is_invariant).collect(),
        real_time: config.real_time,
        values: config.values(),
        ..settings
    };
    work(&mut Player::new(app, &settings))
}

/// How the tests of a suite fared.
#[derive(Debug)]
pub struct Tested(Vec<Outcome>);

impl Tested {
    pub fn passed(&self) -> usize {
        self.0.iter().filter(|outcome| outcome.fault.is_none()).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = TestFailure<'_>> {
        self.0
            .iter()
            .filter_map(|outcome| Some(TestFailure { name: &outcome.name, fault: outcome.fault.as_ref()? }))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TestFailure<'a> {
    name: &'a str,
    fault: &'a Fault,
}

impl<'a> TestFailure<'a> {
    /// The test's name.
    pub fn test(&self) -> &'a str {
        self.name
    }

    /// In plain words, up to the one that failed.
    pub fn steps(&self) -> Vec<String> {
        self.fault.path.iter().map(ToString::to_string).collect()
    }

    /// The first thing that was expected in vain.
    pub fn expected(&self) -> &'a str {
        &self.fault.mismatches[0].expected
    }

    /// What was seen in its place.
    pub fn seen(&self) -> &'a str {
        &self.fault.mismatches[0].seen
    }

    /// A JPEG.
    pub fn screenshot(&self) -> Option<&'a [u8]> {
        self.fault.screenshot.as_deref()
    }
}
