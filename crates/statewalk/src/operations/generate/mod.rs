//! `generate`: makes a suite from a run, a recording or a learned model, or writes one for Playwright.

mod output;
mod playwright;
mod result;
mod transition_tour;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use statewalk_engine::{KnownFailures, SameFailure};
use statewalk_learn::automata::diagram::StateDiagram;
pub use statewalk_model::criteria::SuiteKind;
use statewalk_model::criteria::{AppModel, Criterion};
use statewalk_suites::{
    GenerateLimits, NoviceScripts, ScriptedGoals, SuiteGoals, evolve_novice_scripts, likeliest_tests,
};

use super::{NewFailure, OperationResult, WrittenFile};
use crate::files::learned_model;
use crate::files::run::{RebuiltRun, open_run};
use crate::settings::{AppOptions, SettingsFile, parse_duration};
use crate::targets::AppUnderTest;
use crate::{Context, Progress, Result};
pub(super) use output::SuiteWriter;
pub use output::{IncompleteTest, SuiteFormat, SuiteProblems};
pub use playwright::PlaywrightExport;
pub use result::{SuiteSize, SuiteSummary};
pub use transition_tour::TransitionTour;

/// A large app has more to see than a suite that is run with each change should take.
const USUAL_TIME: Duration = Duration::from_secs(600);
/// This is left for a test that runs longer than it did before, for closing the browser and for writing the files.
const CLOSING_TIME: Duration = Duration::from_secs(8);
/// How many tests are drawn from recorded use, unless `max_tests` says.
const USUAL_SCRIPTS: usize = 20;

#[derive(Clone, Debug, clap::Args)]
pub struct GenerateSettings {
    /// A run's folder, a learned .dot file, or a suite to write for Playwright [default: the latest run]
    pub model: Option<PathBuf>,
    /// The suite's file; for Playwright, a folder, or a .js, .mjs or .ts file
    #[arg(long, value_name = "SUITE")]
    pub out: PathBuf,
    /// regression, event, event-interaction, length-N, invocation, invocation-termination, inter-length-N, screen,
    /// transition, edge-pair, or from a recording usage or novice [default: regression]
    #[arg(long, value_name = "C")]
    pub criterion: Option<SuiteKind>,
    #[arg(long, value_name = "F", default_value = "json")]
    pub format: SuiteFormat,
    /// Write a Playwright test for each of the run's findings, in place of a suite
    #[arg(long, conflicts_with_all = ["criterion", "max_tests", "time"])]
    pub findings: bool,
    /// For a model that was learned from a run, that run: the model's walks then become a suite for its app
    #[arg(long, value_name = "RUN", conflicts_with_all = ["criterion", "findings"])]
    pub run: Option<PathBuf>,
    /// Stop at this many tests
    #[arg(long, value_name = "N")]
    pub max_tests: Option<NonZeroUsize>,
    /// How long it may take to draft and check the tests [default: 10m for regression, else no limit]
    #[arg(long, value_parser = parse_duration)]
    pub time: Option<Duration>,
    #[command(flatten)]
    pub app: AppOptions,
}

one_of_results! {
    pub enum GenerateResult {
        Suite(SuiteSummary),
        Playwright(PlaywrightExport),
        Tour(TransitionTour),
    }
}

pub fn generate(settings: &GenerateSettings, context: &Context) -> Result<OperationResult<GenerateResult>> {
    let (file, model) = (context.read_settings()?, settings.model.as_deref());
    if let Some(path) = model.filter(|path| learned_model::is_dot_file(path)) {
        let learned = learned_model::read(path, context)?;
        let transitions = SuiteKind::Cover(Criterion::Transition);
        if settings.findings || settings.criterion.is_some_and(|aim| aim != transitions) {
            return Err(usage!("the tests of a learned model cover its transitions, and nothing else"));
        }
        match settings.run.as_ref().or(learned.run.as_ref()) {
            Some(run) => draft(Some(run), Some(&learned.diagram), settings, &file, context),
            None => Ok(GenerateResult::Tour(transition_tour::write(&learned.diagram, settings)?).into()),
        }
    } else if settings.run.is_some() {
        Err(usage!("--run goes with a learned .dot file"))
    } else if settings.findings || model.is_some_and(Path::is_file) {
        Ok(playwright::convert(settings, &file, context)?.map(GenerateResult::Playwright))
    } else {
        draft(model, None, settings, &file, context)
    }
}

/// Drafts tests on the run's app. They follow the learned model if there is one, and else aim at the criterion.
fn draft(
    run: Option<&Path>,
    learned: Option<&StateDiagram>,
    settings: &GenerateSettings,
    file: &SettingsFile,
    context: &Context,
) -> Result<OperationResult<GenerateResult>> {
    let began = Instant::now();
    let writer = SuiteWriter::new(&settings.out, settings.format)?;
    let RebuiltRun { metadata, model, step_log, findings } = RebuiltRun::read(&open_run(run)?)?;
    let (aim, app_model) =
        (learned.is_none().then(|| settings.criterion.unwrap_or_default()), AppModel::new(&model, &step_log));
    let is_regression = aim == Some(SuiteKind::Regression);
    let time = settings.time.or(is_regression.then_some(USUAL_TIME));
    let limits = GenerateLimits {
        tests: settings.max_tests.map(Into::into),
        end: time.map(|time| began + (time - CLOSING_TIME.min(time / 10))),
        exports: settings.format == SuiteFormat::Playwright,
        is_default: is_regression,
    };
    let most_scripts = limits.tests.unwrap_or(USUAL_SCRIPTS);
    let scripted = |scripts| Box::new(ScriptedGoals::new(&step_log, scripts));
    let mut goals: Box<dyn SuiteGoals> = match (learned, aim) {
        (Some(learned), _) => scripted(transition_tour::scripts(learned, &step_log)?),
        (_, Some(SuiteKind::Usage)) => scripted(likeliest_tests(&step_log, most_scripts)),
        (_, Some(SuiteKind::Novice)) => scripted(Vec::new()),
        (_, Some(SuiteKind::Cover(criterion))) => goals_of(Some(criterion), &app_model)?,
        _ => goals_of(None, &app_model)?,
    };
    let app = AppUnderTest::of_run(&metadata, &settings.app, file, context)?;
    let header = writer.header(&app, metadata.properties);
    let (properties, mut on_detours, mut incomplete) = (header.properties(file)?, Vec::new(), Vec::new());
    context.progress(Progress::Starting);
    let (generated, new) = app.with_session(&properties, file, context, |session| {
        session.use_model(model);
        if aim == Some(SuiteKind::Novice) {
            let is_late = || time.is_some_and(|time| began.elapsed() > time / 2);
            let NoviceScripts { mut scripts, failures } =
                evolve_novice_scripts(session, &app_model, &is_late, &mut context.suite_progress())?;
            scripts.truncate(most_scripts);
            (goals, on_detours) = (scripted(scripts), failures);
        }
        let progress = &mut context.suite_progress();
        let mut generated = statewalk_suites::generate(session, &app_model, &mut *goals, limits, progress)?;
        generated.suite.know(findings.iter().map(|finding| &finding.failure));
        if !generated.suite.tests.is_empty() {
            incomplete = writer.write(session, header, &generated.suite, context)?;
        }
        let new = statewalk_engine::new_failures(session, |failure| generated.suite.knows(failure))?;
        Ok((generated, new))
    })?;

    on_detours.retain(|(failure, _)| !new.iter().any(|new| new.failure.is_same(failure)));
    let on_detours = on_detours.iter().map(|(failure, steps)| NewFailure::new(failure, steps));
    let on_detours = on_detours.map(|failure| NewFailure { is_on_detour: true, ..failure });
    let problems = SuiteProblems { failures: on_detours.chain(NewFailure::all(&new)).collect(), incomplete };
    let out = (!generated.suite.tests.is_empty()).then(|| WrittenFile(settings.out.clone()));
    let found_fault = out.is_none() || problems.has_fault();
    let suite = SuiteSummary::new(aim, &generated, &*goals, &app_model, problems, out);
    Ok(OperationResult::new(found_fault, GenerateResult::Suite(suite)))
}

fn goals_of<'c>(criterion: Option<Criterion>, model: &'c AppModel<'c>) -> Result<Box<dyn SuiteGoals + 'c>> {
    statewalk_suites::goals(criterion, model).map_err(|count| {
        let aim = criterion.map_or(SuiteKind::Regression, SuiteKind::Cover);
        usage!("{aim} asks for {count} sequences, more than any suite can run; choose a shorter length (`statewalk coverage --count N` counts them)")
    })
}
