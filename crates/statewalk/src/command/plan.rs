//! `plan`: tests that end at a goal, or a plan for a problem in PDDL.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::{Value, json};
use statewalk_jobs::Planned;
use statewalk_testgen::Chart;
use statewalk_testgen::operators::{Amendments, Census};
use statewalk_testgen::pddl::{Domain, Grounding, Problem, Refusal};
use statewalk_testgen::planning::{Itinerary, Planner};
use statewalk_testgen::search::{NoPlan, solve};
use statewalk_ui::text::{count, one_line};

use super::arguments::App;
use super::playwright::Project;
use super::progress::ProgressLine;
use super::suite_arguments::SuiteFormat;
use super::summary::step_json;
use super::{Answer, cancel_on_interrupt, reach, run_folder};
use crate::config::{Config, parse_duration};
use crate::source::Source;
use crate::studied::Studied;
use crate::suite::{self, Reach};
use crate::tester::play;
use crate::{Error, text_file};

#[derive(Args)]
pub struct Plan {
    /// A run's folder [default: the latest]
    #[arg(requires = "goal")]
    run: Option<PathBuf>,
    /// Where the tests are to end up, such as 'enabled("Cut") & checked("Word Wrap")'
    #[arg(
        long,
        value_name = "QUERY",
        allow_hyphen_values = true,
        requires = "out",
        required_unless_present = "problem"
    )]
    goal: Option<String>,
    /// Where they are to be before that; if it is given several times, in that order
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, requires = "goal")]
    from: Vec<String>,
    /// How many different tests to make
    #[arg(long, value_name = "N", default_value = "1", requires = "goal")]
    alternatives: NonZeroUsize,
    /// The suite's file; for Playwright, a folder or a .js file
    #[arg(long, value_name = "SUITE", requires = "goal")]
    out: Option<PathBuf>,
    #[arg(long, value_name = "F", default_value = "json", requires = "goal")]
    format: SuiteFormat,
    /// A domain in PDDL; with --goal, the run's exported one as you have corrected it
    #[arg(long, value_name = "FILE")]
    domain: Option<PathBuf>,
    /// A problem in PDDL to solve; with --goal, only its start counts
    #[arg(long, value_name = "FILE", requires = "domain")]
    problem: Option<PathBuf>,
    /// Find a shortest plan for the problem
    #[arg(long, conflicts_with = "goal")]
    optimal: bool,
    /// When to give up
    #[arg(long, value_parser = parse_duration, default_value = "5m")]
    time: Duration,
    #[command(flatten)]
    app: App,
}

fn source(file: &Path) -> Result<Source, Error> {
    Ok(Source::new(file.display().to_string(), &text_file::read(file)?))
}

fn problem(file: &Path, domain: &Domain) -> Result<Problem, Error> {
    source(file).and_then(|source| Problem::read(source.text(), domain).map_err(|fault| source.error(fault)))
}

pub fn plan(flags: Plan, config: Option<&Path>) -> Result<Answer, Error> {
    match (flags.goal.clone().zip(flags.out.clone()), flags.domain.as_ref().zip(flags.problem.as_ref())) {
        (Some((goal, out)), _) => for_goal(&goal, &out, flags, &Config::load(config)?),
        (None, Some((domain, problem))) => for_problem(domain, problem, &flags),
        (None, None) => Err(Error::usage("give --goal and --out, or --domain and --problem")),
    }
}

fn lack_as_json(lack: &NoPlan) -> Value {
    match lack {
        NoPlan::Unreachable { goal, with } => {
            json!({ "outcome": "no-plan", "unreachable": goal, "together_with": with })
        }
        NoPlan::OutOfTime { .. } => json!({ "outcome": "out-of-time" }),
        NoPlan::OutOfMemory { .. } => json!({ "outcome": "out-of-memory" }),
    }
}

fn for_problem(domain: &Path, problem_file: &Path, flags: &Plan) -> Result<Answer, Error> {
    let began = Instant::now();
    let (is_late, source) = (|| began.elapsed() > flags.time, source(domain)?);
    let domain = Domain::read(source.text()).map_err(|fault| source.error(fault))?;
    let found = match Grounding::new(&domain, &problem(problem_file, &domain)?, &is_late) {
        Ok(Grounding { task, .. }) => solve(&task, flags.optimal, &is_late)
            .map(|plan| plan.iter().map(|&step| task.operators[step].name.clone()).collect::<Vec<_>>()),
        Err(Refusal::OutOfTime) => Err(NoPlan::OutOfTime { states: 0 }),
        Err(refusal) => return Err(Error::usage(refusal.to_string())),
    };
    Ok(match found {
        Ok(plan) => {
            let lines = plan.iter().map(|step| one_line(step, 10_000) + "\n").collect::<String>();
            let text = format!(
                "{lines}; {}{}\n",
                count(plan.len(), "step"),
                if flags.optimal { ", and no plan has fewer" } else { "" }
            );
            Answer::fine(text, json!({ "plan": plan, "outcome": "found" }))
        }
        Err(lack) => {
            let mut json = lack_as_json(&lack);
            json["plan"] = Value::Null;
            Answer {
                found_fault: true,
                ..Answer::fine(format!("{}.\n", one_line(&lack.to_string(), 2000)), json)
            }
        }
    })
}

fn amendments(flags: &Plan, run: &Studied) -> Result<Option<Amendments>, Error> {
    let Some(source) = flags.domain.as_deref().map(source).transpose()? else { return Ok(None) };
    let (domain, places) = Domain::read_with_places(source.text()).map_err(|fault| source.error(fault))?;
    let problem = flags.problem.as_deref().map(|file| problem(file, &domain)).transpose()?;
    let learned = run.operators.write(&run.chronicle, false);
    Amendments::new(domain, &places, problem, &learned).map(Some).map_err(|fault| source.error(fault))
}

fn for_goal(goal: &str, out: &Path, flags: Plan, config: &Config) -> Result<Answer, Error> {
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
    let (reach, chart, cancel) =
        (Reach { schema, target, app }, Chart::new(&model, &journal), cancel_on_interrupt());
    let (mut planned, mut line, began) = (Planned::default(), ProgressLine::new(), Instant::now());
    let is_late = || began.elapsed() > flags.time || cancel.is_set();
    let played = play(&reach.target, &reach.app, config, &cancel, |player| {
        player.read_with(model);
        let limits = (flags.alternatives.get(), &is_late as &dyn Fn() -> bool);
        let ended = statewalk_jobs::plan(player, &chart, &mut planner, limits, &mut planned, &mut |done| {
            line.show_job(done)
        });
        planned.suite.know(findings.iter().map(|finding| &finding.failure));
        match &project {
            _ if planned.suite.tests.is_empty() => {}
            Some(project) => drop(project.write_suite(player, &reach, &planned.suite, &mut line)?),
            None => suite::write(out, reach.clone(), planned.suite.clone())?,
        }
        Ok(ended?)
    });
    match played {
        Err(error) if planned.suite.tests.is_empty() => Err(error),
        played => Ok(Answer {
            error: played.err(),
            ..summary(&planned, &planner, census, (out, flags.alternatives.get()))
        }),
    }
}

/// Each operator in words. That of a dialog has several moves.
fn operators(itinerary: &Itinerary, planner: &Planner) -> Vec<Vec<String>> {
    let say = |&made: &usize| planner.chronicle.describe(&planner.chronicle.moves[made]);
    itinerary
        .stages
        .iter()
        .flat_map(|stage| &stage.operators)
        .map(|moves| moves.iter().map(say).collect())
        .collect()
}

fn summary(planned: &Planned, planner: &Planner, census: Census, (out, wanted): (&Path, usize)) -> Answer {
    let Census { events, system_interaction, dialogs } = census;
    let mut lines = vec![format!(
        "{} before the hierarchy, and {} after it: {system_interaction} of system interaction and {dialogs} abstract.",
        count(events, "operator"),
        system_interaction + dialogs
    )];
    let mut plans = Vec::new();
    for (test, itinerary) in planned.suite.tests.iter().zip(&planned.itineraries) {
        let operators = operators(itinerary, planner);
        lines.push(format!(
            "\n{} ({}, {})",
            one_line(&test.name, 300),
            itinerary.source,
            count(test.steps.len(), "step")
        ));
        for (number, moves) in operators.iter().enumerate() {
            lines.push(format!("{:>4}. {}", number + 1, moves.join("\n        ")));
        }
        let steps: Vec<_> = test.steps.iter().map(|each| step_json(&each.step)).collect();
        plans.push(json!({ "name": test.name, "source": itinerary.source.to_string(), "operators": operators, "steps": steps }));
    }
    let tries = format!(
        "{} failed, and it made {}",
        count(planned.failed_plans, "plan"),
        count(planned.experiments, "experiment")
    );
    let mut json = planned
        .lack
        .as_ref()
        .filter(|_| plans.is_empty())
        .map_or(json!({ "outcome": "no-plan" }), lack_as_json);
    let reason = match &planned.lack {
        Some(lack @ NoPlan::Unreachable { .. }) if planned.is_out_of_time => {
            format!("Out of time, with controls left to try. By what is known so far: {lack}")
        }
        _ if planned.is_out_of_time => "Out of time; a plan may exist".to_owned(),
        Some(lack) if plans.is_empty() => lack.to_string(),
        _ if plans.is_empty() => "No plan worked".to_owned(),
        _ => "No other plan worked".to_owned(),
    };
    lines.push(String::new());
    lines.extend((plans.len() < wanted).then(|| format!("{}.", one_line(&reason, 2000))));
    lines.push(format!("On the way, {tries}."));
    lines.extend((!plans.is_empty()).then(|| format!("{}: {}", count(plans.len(), "test"), out.display())));
    if !plans.is_empty() || planned.is_out_of_time {
        json["outcome"] = if plans.is_empty() { "out-of-time" } else { "found" }.into();
    }
    json["out"] = json!((!plans.is_empty()).then_some(out));
    json["operators"] =
        json!({ "before": events, "after": system_interaction + dialogs, "abstract": dialogs });
    json["visited"] = planner.has_visited().into();
    (json["failed_plans"], json["experiments"]) = (planned.failed_plans.into(), planned.experiments.into());
    json["planning_ms"] =
        planned.times.iter().map(|time| (time.as_secs_f64() * 1e5).round() / 100.0).collect();
    let found_fault = plans.is_empty();
    json["plans"] = plans.into();
    Answer { found_fault, ..Answer::fine(lines.join("\n") + "\n", json) }
}
