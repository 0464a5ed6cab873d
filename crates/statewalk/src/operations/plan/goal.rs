//! Makes tests that end at a goal, by planning with a run's operators and trying each plan on its app.

use std::path::Path;
use std::time::Instant;

use statewalk_engine::KnownFailures;
use statewalk_inquiry::operators::DomainEdits;
use statewalk_inquiry::planning::{PlanSearch, PlannedTests, Planner};
use statewalk_model::criteria::AppModel;
use statewalk_pddl::Domain;

use super::{GoalTests, PlanSettings, read_problem};
use crate::files::run::{RebuiltRun, RunWithOperators, open_run};
use crate::files::source::SourceText;
use crate::operations::generate::{SuiteProblems, SuiteWriter};
use crate::operations::{NewFailure, OperationResult, WrittenFile};
use crate::targets::AppUnderTest;
use crate::{Context, Progress, Result};

pub(super) fn plan_tests(
    goal: &str,
    out: &Path,
    settings: &PlanSettings,
    context: &Context,
) -> Result<OperationResult<GoalTests>> {
    let (file, writer) = (context.read_settings()?, SuiteWriter::new(out, settings.format)?);
    let mut sources: Vec<_> = settings.from.iter().map(|text| SourceText::new("from", text)).collect();
    sources.push(SourceText::new("goal", goal));
    let learned = RunWithOperators::read(&open_run(settings.run.as_deref())?, &sources)?;
    let corrections = read_corrections(settings, &learned, context)?;
    let RunWithOperators { run, history, operators, goals } = learned;
    let RebuiltRun { metadata, model, step_log, findings } = run;
    let (counts, wanted) = (operators.census(&history), settings.alternatives.get());
    let planner = Planner::new(history, operators, goals, step_log.keeps_data, corrections);
    let mut planner = planner.map_err(|refusal| usage!("{refusal}"))?;
    let app = AppUnderTest::of_run(&metadata, &settings.app, &file, context)?;
    let (header, app_model) = (writer.header(&app, metadata.properties), AppModel::new(&model, &step_log));

    context.progress(Progress::Starting);
    let (began, properties) = (Instant::now(), header.properties(&file)?);
    let is_late = &|| began.elapsed() > settings.time || context.cancel.is_set();
    let (mut planned, mut problems, mut written) = (PlannedTests::default(), SuiteProblems::default(), None);
    let tried = app.with_session(&properties, &file, context, |session| {
        session.use_model(model);
        let mut search =
            PlanSearch { session, app: &app_model, planner: &mut planner, planned: &mut planned, is_late };
        let ended = search.run(wanted, &mut context.inquiry_progress());
        planned.suite.know(findings.iter().map(|finding| &finding.failure));
        if planned.suite.tests.is_empty() {
            return Ok(ended?);
        }
        problems.incomplete = writer.write(session, header, &planned.suite, context)?;
        written = Some(WrittenFile(out.to_owned()));
        ended?;
        let new = statewalk_engine::new_failures(session, |failure| planned.suite.knows(failure))?;
        problems.failures = NewFailure::all(&new);
        Ok(())
    });
    let error = if planned.suite.tests.is_empty() { tried.map(|()| None)? } else { tried.err() };
    let value = GoalTests::new(&planned, &planner, counts, wanted, problems, written);
    Ok(OperationResult { found_fault: value.plans.is_empty() || value.problems.has_fault(), value, error })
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
