//! Makes tests that end at a goal, by planning with a run's operators and trying each plan on its app.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use statewalk_engine::KnownFailures;
use statewalk_inquiry::operators::DomainEdits;
use statewalk_inquiry::planning::{PlannedTests, Planner};
use statewalk_model::criteria::AppModel;
use statewalk_pddl::Domain;

use super::{PlanResult, read_problem};
use crate::files::run::{RebuiltRun, RunWithOperators, open_run};
use crate::files::source::SourceText;
use crate::operations::generate::{SuiteFormat, SuiteProblems, SuiteWriter};
use crate::operations::{NewFailure, OperationResult, WrittenFile};
use crate::settings::AppOptions;
use crate::targets::AppUnderTest;
use crate::{Context, Error, Progress, Result};

/// The fields are the flags of `statewalk plan --goal`.
#[derive(Clone, Debug)]
pub struct PlanSettings {
    /// By default it is the latest run.
    pub run: Option<PathBuf>,
    pub goal: String,
    pub from: Vec<String>,
    pub alternatives: NonZeroUsize,
    pub out: PathBuf,
    pub format: SuiteFormat,
    /// The run's exported domain and problem, as the user has corrected them.
    pub domain: Option<PathBuf>,
    pub problem: Option<PathBuf>,
    pub time: Duration,
    pub app: AppOptions,
}

pub fn plan_tests(settings: &PlanSettings, context: &Context) -> Result<OperationResult<PlanResult>> {
    let (file, writer) = (context.read_settings()?, SuiteWriter::new(&settings.out, settings.format)?);
    let mut sources: Vec<_> = settings.from.iter().map(|text| SourceText::new("from", text)).collect();
    sources.push(SourceText::new("goal", &settings.goal));
    let learned = RunWithOperators::read(&open_run(settings.run.as_deref())?, &sources)?;
    let corrections = read_corrections(settings, &learned, context)?;
    let RunWithOperators {
        run: RebuiltRun { metadata, model, step_log, findings },
        history,
        operators,
        goals,
    } = learned;
    let (counts, wanted) = (operators.census(&history), settings.alternatives.get());
    let planner = Planner::new(history, operators, goals, step_log.keeps_data, corrections);
    let mut planner = planner.map_err(|refusal| Error::usage(refusal.to_string()))?;
    let app = AppUnderTest::of_run(&metadata, &settings.app, &file, context)?;
    let (header, app_model) = (writer.header(&app, metadata.properties), AppModel::new(&model, &step_log));

    context.progress(Progress::Starting);
    let (began, properties) = (Instant::now(), header.properties(&file)?);
    let is_late = || began.elapsed() > settings.time || context.cancel.is_set();
    let (mut planned, mut problems, mut out) = (PlannedTests::default(), SuiteProblems::default(), None);
    let tried = app.with_session(&properties, &file, context, |session| {
        session.use_model(model);
        let limits = (wanted, &is_late as &dyn Fn() -> bool);
        let ended = statewalk_inquiry::planning::plan(
            session,
            &app_model,
            &mut planner,
            limits,
            &mut planned,
            &mut context.inquiry_progress(),
        );
        planned.suite.know(findings.iter().map(|finding| &finding.failure));
        if planned.suite.tests.is_empty() {
            return Ok(ended?);
        }
        problems.incomplete = writer.write(session, header, &planned.suite, context)?;
        out = Some(WrittenFile(settings.out.clone()));
        ended?;
        problems.failures = NewFailure::all(&statewalk_engine::new_failures(session, |failure| {
            planned.suite.knows(failure)
        })?);
        Ok(())
    });
    match tried {
        Err(error) if planned.suite.tests.is_empty() => Err(error),
        tried => {
            let value = PlanResult::new(&planned, &planner, counts, wanted, problems, out);
            let found_fault = value.plans.is_empty() || value.problems.has_fault();
            Ok(OperationResult { value, found_fault, error: tried.err() })
        }
    }
}

fn read_corrections(
    settings: &PlanSettings,
    run: &RunWithOperators,
    context: &Context,
) -> Result<Option<DomainEdits>> {
    let Some(file) = &settings.domain else { return Ok(None) };
    let source = SourceText::read(file, context)?;
    let (domain, places) = source.parse(Domain::read_with_spans)?;
    let problem = settings.problem.as_deref().map(|file| read_problem(file, &domain, context)).transpose()?;
    let learned = run.operators.write(&run.history, false);
    DomainEdits::new(domain, &places, problem, &learned).map(Some).map_err(|fault| source.error(fault))
}
