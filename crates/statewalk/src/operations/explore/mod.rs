//! `explore`, `record` and `demo`: use an app, write its trace to a run folder, and report on it.

mod properties;
mod restart;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{BoolValueParser, TypedValueParser};
use statewalk_drivers::webdriver::Firefox;
use statewalk_engine::Settings;
pub use statewalk_explore::{AccessibilityMode, PersonRole, StrategyName};
use statewalk_explore::{ExploreSettings as MergedSettings, Focus, WantedRequest};
use statewalk_model::AbstractionSettings;
pub use statewalk_model::StateEquivalence;
use statewalk_store::{RunFolder, Trace, TraceWriter};
use statewalk_ui::RunStopReason;

use super::OperationResult;
use super::report::{RunOutputs, RunSummary, summarize};
use crate::files::run::{RunMetadata, create_run, open_run};
use crate::settings::property::{Property, invariants};
use crate::settings::{AppOptions, SettingsFile, one_of, parse_duration};
use crate::targets::{AppUnderTest, Target, confirm_risk, options_from_file};
use crate::{Context, Error, Progress, Result, Run};

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_SEED: u64 = 1;
/// The time for confirming findings when none is shrunk.
const BRIEF_CONFIRMING: Duration = Duration::from_secs(15);
/// Confirming gets a third of the time for exploring, but a short run would then leave its paths long.
const LEAST_CONFIRMING: Duration = Duration::from_secs(20);
/// The demo stops at its bug, so this limit matters only on a very slow machine.
const DEMO_TIME: Duration = Duration::from_secs(180);
/// This many steps give the demo's map its dialogs too.
const DEMO_STEPS: usize = 600;

/// The settings file gives whatever is left open.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ExploreSettings {
    #[arg(skip)]
    pub app: AppOptions,
    /// Whether to go on with the run in `out`, or else with the latest.
    #[arg(skip)]
    pub resume: bool,
    /// A new or empty folder for the run [default: statewalk-out/N]
    #[arg(long, value_name = "RUN")]
    pub out: Option<PathBuf>,
    /// How long to explore; confirming and shrinking follow [default: 60s, unless --steps is given]
    #[arg(long, value_parser = parse_duration)]
    pub time: Option<Duration>,
    /// Stop exploring after this many steps
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..).map(|steps| steps as usize))]
    pub steps: Option<usize>,
    /// The source of all random choices [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop exploring at the first finding
    #[arg(long)]
    pub fail_fast: bool,
    /// Replay findings, but do not shorten their steps
    #[arg(long)]
    pub no_shrink: bool,
    /// An earlier run, whose findings do not count as new
    #[arg(long, value_name = "RUN")]
    pub baseline: Option<PathBuf>,
    /// An earlier run of the app: what has changed since is tried first; for the strategy imitate, the recording
    #[arg(long, value_name = "RUN")]
    pub prior: Option<PathBuf>,
    /// Spend most of the time on the pages under this route, or on those with these words; may be repeated
    #[arg(long, value_name = "ROUTE|WORDS")]
    pub focus: Vec<String>,
    /// Head for the control that sends this request, such as 'POST /api/orders/*/pay'
    #[arg(long, value_name = "REQUEST")]
    pub request: Option<String>,
    /// How the next move is chosen [default: guided]
    #[arg(long, value_name = "S", value_parser = one_of::<StrategyName>())]
    pub strategy: Option<StrategyName>,
    /// When two views of a screen are one state [default: adaptive]
    #[arg(long, value_name = "E", value_parser = one_of::<StateEquivalence>())]
    pub equivalence: Option<StateEquivalence>,
    /// Also go offline and online, narrow the window, and hide the tab
    #[arg(long)]
    pub system_events: bool,
    /// Whether to audit each screen's accessibility, and whether a violation fails the run [default: report]
    #[arg(long, value_name = "MODE", value_parser = one_of::<AccessibilityMode>())]
    pub accessibility: Option<AccessibilityMode>,
    /// Sit out the app's timers, in place of moving its clock on
    #[arg(long)]
    pub real_time: bool,
    /// Show the browser, and hand it to you when exploring is stuck
    #[arg(long = "assist", action = clap::ArgAction::SetTrue, conflicts_with = "jobs")]
    #[arg(value_parser = BoolValueParser::new().map(|assists| if assists { PersonRole::Assists } else { PersonRole::Absent }))]
    pub person: PersonRole,
    /// Measure which of the app's JavaScript runs, and write RUN/lcov.info
    #[arg(long)]
    pub coverage: bool,
    #[command(flatten)]
    pub outputs: RunOutputs,
}

pub fn explore(settings: ExploreSettings, context: &Context) -> Result<OperationResult<RunSummary>> {
    Exploration::new(settings, &context.read_settings()?, context)?.run_and_summarize(context)
}

/// Explores the Notepad that is built in. Of the settings file, only the choice of browser counts.
pub fn demo(mut settings: ExploreSettings, context: &Context) -> Result<OperationResult<RunSummary>> {
    settings.app.browser = settings.app.browser.over(context.read_settings()?.app().browser);
    let mut least_steps = 0;
    if settings.time.is_none() && settings.steps.is_none() {
        least_steps = if settings.fail_fast { 0 } else { DEMO_STEPS };
        (settings.time, settings.fail_fast) = (Some(DEMO_TIME), true);
    }
    let file = SettingsFile::default();
    Exploration { least_steps, ..Exploration::of(Target::Demo, settings, &file, context) }
        .run_and_summarize(context)
}

/// A run that is about to be made, with its target known and its options merged.
pub(crate) struct Exploration<'f> {
    settings: ExploreSettings,
    file: &'f SettingsFile,
    app: AppUnderTest,
    abstraction: AbstractionSettings,
    resumed: Option<RunFolder>,
    least_steps: usize,
}

impl<'f> Exploration<'f> {
    pub fn new(mut settings: ExploreSettings, file: &'f SettingsFile, context: &Context) -> Result<Self> {
        if settings.resume {
            // The run says which app it is, and how states are told apart.
            let folder = open_run(settings.out.as_deref())?.resumed()?;
            let run: RunMetadata = folder.about()?;
            let app = AppUnderTest::of_run(&run, &settings.app, file, context)?;
            settings.seed.get_or_insert(run.seed);
            let (abstraction, resumed) = (run.abstraction, Some(folder));
            return Ok(Self { settings, file, app, abstraction, resumed, least_steps: 0 });
        }
        let target = Target::choose(&settings.app, file, context)?;
        // While a person records, statewalk presses nothing, so no target is too risky.
        settings.app.allow_data_loss |= settings.person == PersonRole::Records;
        confirm_risk(&target, &mut settings.app, context);
        Ok(Self::of(target, settings, file, context))
    }

    pub fn of(target: Target, settings: ExploreSettings, file: &'f SettingsFile, context: &Context) -> Self {
        let abstraction = AbstractionSettings {
            equivalence: settings.equivalence.unwrap_or(file.equivalence),
            weights: file.weights,
            never_restarts: matches!(target, Target::Attached(_)),
        };
        let from_file = options_from_file(file, &target, &target, &settings.app, context);
        let app = AppUnderTest::new(target, settings.app.clone().over(from_file));
        Self { settings, file, app, abstraction, resumed: None, least_steps: 0 }
    }

    fn run_and_summarize(self, context: &Context) -> Result<OperationResult<RunSummary>> {
        let outputs = self.settings.outputs.clone();
        let tolerated =
            (self.accessibility() == AccessibilityMode::Fail).then(|| self.baseline()).transpose()?;
        let (mut run, error) = self.run(context)?;
        // A trace that could not be written to its end reads like that of a run which was killed.
        let has_failed = error.is_some() && !context.cancel.is_set();
        if has_failed && run.report_data.stopped == RunStopReason::Interrupted {
            run.report_data.stopped = RunStopReason::Error;
        }
        let is_inaccessible =
            tolerated.is_some_and(|baseline| run.report_data.accessibility.has_other_than(&baseline.audits));
        let summary = summarize(run, &outputs, error);
        Ok(OperationResult { found_fault: summary.found_fault || is_inaccessible, ..summary })
    }

    /// Returns the run, and the error that cut it short if one did.
    pub fn run(mut self, context: &Context) -> Result<(Run, Option<Error>)> {
        context.progress(Progress::Starting);
        context.graceful_cancel();
        let resumed_writer = self.resumed.as_ref().map(TraceWriter::resume).transpose()?;
        if let (None, Some(out)) = (&self.resumed, &self.settings.out) {
            RunFolder::check_free(out)?;
        }
        let earlier = self.read_earlier_runs()?;
        self.complete_options()?;

        let mut shown = self.app.clone();
        shown.needs.has_person = self.settings.person != PersonRole::Absent;
        shown.options.browser.headed |= shown.needs.has_person;
        let (app, launched, servers) = shown.launch(context)?;
        let settings = self.merge_settings(earlier, launched);
        let folder = match &self.resumed {
            Some(folder) => folder.clone(),
            None => create_run(self.settings.out.as_deref(), &self.metadata(settings.session.seed))?,
        };
        let mut writer = resumed_writer.map_or_else(|| TraceWriter::create(&folder), Ok)?;
        let show = &mut |progress| context.progress(Progress::Exploring(progress));
        let mut error = statewalk_explore::explore(app, &settings, &mut writer, show).err().map(Error::from);
        // A server may take seconds to stop, so after a cancel it ends once the report is written.
        let may_restart = servers.has_start_command() && self.app.options.reset.is_none();
        let _servers = context.cancel.is_aborted().then_some(servers);
        let goes_on = self.settings.person != PersonRole::Records && !context.cancel.is_aborted();
        if goes_on && !self.file.properties.is_empty() {
            error = error.or(self.check_properties(&folder, &mut writer, &settings, context).err());
        }

        let mut run = Run::read(folder.clone())?;
        let doubtful = restart::doubtful_findings(&run);
        if goes_on && may_restart && error.is_none() && !context.cancel.is_set() && !doubtful.is_empty() {
            let checked =
                restart::check_on_new_server(doubtful, &self.app, &settings.session, &mut writer, context);
            if let Some(error) = checked.err().filter(|_| !context.cancel.is_set()) {
                context.warn(format!("the findings were not tried on a restarted server: {error}"));
            }
            run = Run::read(folder.clone())?;
        }
        let is_empty = run.screens() == 0 && run.findings().len() == 0 && self.resumed.is_none();
        if is_empty && let Some(error) = error {
            folder.discard();
            return Err(error);
        }
        let error = error.or(run.write_report().err());
        Ok((run, error))
    }

    fn strategy(&self) -> StrategyName {
        let for_request = self.settings.request.as_ref().map(|_| StrategyName::Request);
        self.settings.strategy.or(for_request).unwrap_or(self.file.strategy)
    }

    fn request(&self) -> Option<&str> {
        self.settings.request.as_deref().or(self.file.request.as_deref())
    }

    fn accessibility(&self) -> AccessibilityMode {
        self.settings.accessibility.unwrap_or(self.file.accessibility)
    }

    fn baseline(&self) -> Result<Trace> {
        let folder = self.settings.baseline.as_ref().or(self.file.baseline.as_ref());
        folder.map_or(Ok(Trace::default()), |folder| Ok(Trace::read(&RunFolder::open(folder)?)?))
    }

    fn focus(&self) -> &[String] {
        if self.settings.focus.is_empty() { &self.file.focus } else { &self.settings.focus }
    }

    fn read_earlier_runs(&self) -> Result<EarlierRuns> {
        let resumed = self.resumed.clone().map(Run::read).transpose()?;
        let baseline = self.baseline()?;
        let prior = self.settings.prior.as_ref().or(self.file.prior.as_ref());
        match (self.strategy(), prior.is_some()) {
            (StrategyName::Imitate, false) if resumed.is_none() => {
                return Err(usage!(
                    "the imitate strategy needs a recording; make one with `statewalk record`, and give it as --prior"
                ));
            }
            (StrategyName::Guided | StrategyName::Imitate, _) | (_, false) => {}
            _ => return Err(usage!("only the guided and imitate strategies can start from a prior run")),
        }
        let (found, steps) =
            resumed.as_ref().map(|run| (run.report_data.findings.clone(), run.steps())).unwrap_or_default();
        let prior = resumed.map(Ok).or_else(|| prior.map(Run::open)).transpose()?;
        let prior = prior.map(|run| run.report_data.analysis.model);
        Ok(EarlierRuns { baseline: baseline.findings, prior, found, steps })
    }

    /// Adds what the settings ask of the app and its driver, and refuses those that do not fit together.
    fn complete_options(&mut self) -> Result<()> {
        if let Some(text) = self.focus().iter().find(|text| Focus::parse(text).is_none()) {
            return Err(usage!(
                "the focus {text:?} has no word in it; give a route such as /orders, or some words"
            ));
        }
        if !self.focus().is_empty() && self.strategy() != StrategyName::Guided {
            return Err(usage!("only the guided strategy can keep to a focus"));
        }
        if self
            .request()
            .map_or(self.strategy() == StrategyName::Request, |text| WantedRequest::parse(text).is_none())
        {
            return Err(usage!(
                "give --request an address, perhaps after a method, such as 'POST /api/orders'"
            ));
        }
        let is_regui = self.strategy() == StrategyName::Regui;
        let AppUnderTest { target, options, needs } = &mut self.app;
        needs.coverage = self.settings.coverage || self.file.coverage;
        needs.bounds = self.abstraction.equivalence.needs_bounds();
        options.in_firefox = options.browser.name.as_deref().is_some_and(Firefox::is_named);
        if is_regui && options.job_count() > 1 {
            return Err(usage!(
                "the regui strategy goes through the menus in order, and so takes only one job"
            ));
        }
        if target.is_desktop() && (self.settings.system_events || self.file.system_events) {
            return Err(usage!("system events are for web apps, and the target is a desktop program"));
        }
        if self.settings.person != PersonRole::Absent {
            if target.is_native() {
                return Err(usage!("a person's steps can be followed only in a browser"));
            }
            options.browser.jobs = None;
        }
        Ok(())
    }

    /// Merges the caller's settings over the file's, and adds both to those that launching gave.
    fn merge_settings(&self, earlier: EarlierRuns, launched: Settings) -> MergedSettings {
        let (given, file) = (&self.settings, self.file);
        let (time, steps) = match (given.time.or(file.time), given.steps.or(file.steps)) {
            _ if given.person == PersonRole::Records => (given.time, None),
            (None, None) => (Some(DEFAULT_TIME), None),
            limits => limits,
        };
        let shrink = !given.no_shrink && !file.no_shrink;
        let session = Settings {
            // A run that goes on would otherwise make the same choices, and the same names, again.
            seed: given.seed.or(file.seed).unwrap_or(DEFAULT_SEED).wrapping_add((earlier.steps as u64) << 32),
            ignore: file.ignore.clone(),
            invariants: invariants(&file.properties),
            baseline: earlier.baseline.into_iter().map(|finding| finding.failure).collect(),
            abstraction: self.abstraction,
            prior: earlier.prior.map(Arc::new),
            jobs: self.app.options.job_count(),
            real_time: given.real_time || file.real_time,
            values: file.values(),
            ..launched
        };
        let confirm_time = match time {
            _ if !shrink => BRIEF_CONFIRMING,
            Some(time) => (time / 3).max(LEAST_CONFIRMING),
            None => MergedSettings::default().confirm_time,
        };
        MergedSettings {
            session,
            time,
            steps,
            person: given.person,
            found: earlier.found,
            fail_fast: given.fail_fast || file.fail_fast,
            least_steps: self.least_steps,
            shrink,
            confirm_time: file.confirm_time.unwrap_or(confirm_time),
            strategy: self.strategy(),
            focus: self.focus().iter().filter_map(|text| Focus::parse(text)).collect(),
            request: self.request().and_then(WantedRequest::parse),
            accessibility: self.accessibility(),
            system_events: given.system_events || file.system_events,
        }
    }

    fn metadata(&self, seed: u64) -> RunMetadata {
        RunMetadata {
            statewalk: env!("CARGO_PKG_VERSION").to_owned(),
            target: self.app.target.clone(),
            seed,
            app: self.app.options.clone(),
            abstraction: self.abstraction,
            properties: self.file.properties.iter().map(Property::to_text).collect(),
            checks: self.file.checks.unwrap_or_default(),
        }
    }
}

/// What a run takes from its baseline, from its prior run, and from its own first part if it is resumed.
struct EarlierRuns {
    baseline: Vec<statewalk_ui::Finding>,
    prior: Option<statewalk_model::Model>,
    /// The findings and the number of steps of the first part.
    found: Vec<statewalk_ui::Finding>,
    steps: usize,
}
