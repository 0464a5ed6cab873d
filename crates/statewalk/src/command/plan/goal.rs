//! Tests that end at a goal, from a run and its app.

use std::path::Path;
use std::time::Instant;

use statewalk_jobs::Planned;
use statewalk_pddl::Domain;
use statewalk_testgen::Chart;
use statewalk_testgen::operators::Amendments;
use statewalk_testgen::planning::Planner;

use super::summary::summary;
use super::{Plan, read_problem};
use crate::Error;
use crate::command::playwright::{Project, add_cuts};
use crate::command::progress::ProgressLine;
use crate::command::suite_arguments::SuiteFormat;
use crate::command::{Answer, cancel_on_interrupt, failures, reach, run_folder};
use crate::config::Config;
use crate::source::Source;
use crate::studied::Studied;
use crate::suite::{self, Reach};
use crate::tester::play_judging;

fn amendments(flags: &Plan, run: &Studied) -> Result<Option<Amendments>, Error> {
    let Some(source) = flags.domain.as_deref().map(Source::read).transpose()? else { return Ok(None) };
    let (domain, places) = Domain::read_with_places(source.text()).map_err(|fault| source.error(fault))?;
    let problem = flags.problem.as_deref().map(|file| read_problem(file, &domain)).transpose()?;
    let learned = run.operators.write(&run.chronicle, false);
    Amendments::new(domain, &places, problem, &learned).map(Some).map_err(|fault| source.error(fault))
}

pub fn plan(goal: &str, out: &Path, flags: Plan, config: &Config) -> Result<Answer, Error> {
    let project = (flags.format == SuiteFormat::Playwright).then(|| Project::new(out)).transpose()?;
    let schema = if project.is_some() { None } else { suite::check_free(out)? };
    let sources = flags.from.iter().map(|text| Source::new("from", text)).chain([Source::new("goal", goal)]);
    let run = Studied::read(&run_folder(flags.run.as_deref())?, &sources.collect::<Vec<_>>())?;
    let (amendments, census) = (amendments(&flags, &run)?, run.operators.census(&run.chronicle));
    let Studied { about, model, journal, findings, chronicle, operators, goals } = run;
    let planner = Planner::new(chronicle, operators, goals, journal.keeps_data, amendments);
    let mut planner = planner.map_err(|refusal| Error::usage(refusal.to_string()))?;
    let (target, mut app) = reach(flags.app, about.target, about.app, config)?;
    app.bounds = about.abstraction.equivalence.needs_bounds();
    let (reach, chart, cancel) = (
        Reach { schema, target, app, properties: about.properties },
        Chart::new(&model, &journal),
        cancel_on_interrupt(),
    );
    let (mut planned, mut line, began) = (Planned::default(), ProgressLine::new(), Instant::now());
    let is_late = || began.elapsed() > flags.time || cancel.is_set();
    let (properties, mut new, mut cuts) = (reach.properties(config)?, Vec::new(), Vec::new());
    let mut written = None;
    let played = play_judging(&properties, (&reach.target, &reach.app), config, &cancel, |player| {
        player.read_with(model);
        let limits = (flags.alternatives.get(), &is_late as &dyn Fn() -> bool);
        let ended = statewalk_jobs::plan(player, &chart, &mut planner, limits, &mut planned, &mut |done| {
            line.show_job(done)
        });
        planned.suite.know(findings.iter().map(|finding| &finding.failure));
        match &project {
            _ if planned.suite.tests.is_empty() => return Ok(ended?),
            Some(project) => cuts = project.write_suite(player, &reach, &planned.suite, &mut line)?.cuts,
            None => suite::write(out, reach.clone(), planned.suite.clone())?,
        }
        written = Some(out);
        ended?;
        new = player.new_failures(|failure| planned.suite.knows(failure))?;
        Ok(())
    });
    match played {
        Err(error) if planned.suite.tests.is_empty() => Err(error),
        played => {
            let mut answer = summary(&planned, &planner, census, (written, flags.alternatives.get()));
            failures::add(&mut answer, &new);
            add_cuts(&mut answer, &cuts);
            Ok(Answer { error: played.err(), ..answer })
        }
    }
}
