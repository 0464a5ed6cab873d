//! `generate`: a suite from a run, a recording or a learned model.

use std::time::{Duration, Instant};

use serde_json::json;
use statewalk_explore::Met;
use statewalk_jobs::{Ending, Generated, Limits, Strayed, stray};
use statewalk_testgen::{Aim, Chart, Criterion, Goals, Measure, Requirements, Scripted, Walk, likeliest};
use statewalk_ui::text::count;

use super::coverage::{number, share};
use super::playwright::{self, Project};
use super::progress::ProgressLine;
use super::suite_arguments::{Generate, SuiteFormat};
use super::{Answer, cancel_on_interrupt, failures, reach, run_folder, walks};
use crate::config::Config;
use crate::rebuilt::Rebuilt;
use crate::suite::{self, Reach};
use crate::tester::play_judging;
use crate::{Error, model_file};

/// A large app has more to see than a suite that is run with each change should take.
const DRAFTING_TIME: Duration = Duration::from_secs(180);
/// How many tests are drawn from recorded use, unless `--max-tests` says.
const USUAL_SCRIPTS: usize = 20;
const MOST_LISTED: usize = 10;

pub fn generate(flags: Generate, config: &Config) -> Result<Answer, Error> {
    let learned =
        flags.model.as_deref().filter(|file| model_file::is_one(file)).map(model_file::read).transpose()?;
    let run = match &learned {
        Some(_)
            if flags.findings
                || flags.criterion.is_some_and(|aim| aim != Aim::Cover(Criterion::Transition)) =>
        {
            return Err(Error::usage("the tests of a learned model cover its transitions, and nothing else"));
        }
        Some(model) => match flags.run.as_ref().or(model.run.as_ref()) {
            Some(run) => Some(run.clone()),
            None => return walks::write(&model.diagram, &flags),
        },
        None if flags.run.is_some() => return Err(Error::usage("--run goes with a learned .dot file")),
        None if flags.findings || flags.model.as_ref().is_some_and(|model| model.is_file()) => {
            return playwright::convert(flags, config);
        }
        None => flags.model.clone(),
    };
    let project = (flags.format == SuiteFormat::Playwright).then(|| Project::new(&flags.out)).transpose()?;
    let schema = if project.is_some() { None } else { suite::check_free(&flags.out)? };
    let Rebuilt { about, model, journal, findings } = Rebuilt::read(&run_folder(run.as_deref())?)?;
    let (aim, chart) =
        (learned.is_none().then(|| flags.criterion.unwrap_or_default()), Chart::new(&model, &journal));
    let limits = Limits {
        tests: flags.max_tests.map(Into::into),
        time: flags.time.or((aim == Some(Aim::Regression)).then_some(DRAFTING_TIME)),
        reloads: aim == Some(Aim::Regression),
    };
    let most = limits.tests.unwrap_or(USUAL_SCRIPTS);
    let scripted = |scripts| Box::new(Scripted::new(&journal, scripts));
    let mut goals: Box<dyn Goals> = match (&learned, aim) {
        (Some(model), _) => scripted(walks::scripts(&model.diagram, &journal)?),
        (_, Some(Aim::Usage)) => scripted(likeliest(&journal, most)),
        (_, Some(Aim::Novice)) => scripted(Vec::new()),
        (_, Some(Aim::Cover(criterion))) => required(Some(criterion), &chart)?,
        _ => required(None, &chart)?,
    };
    let (target, mut app) = reach(flags.app, about.target, about.app, config)?;
    app.bounds = about.abstraction.equivalence.needs_bounds();
    let reach = Reach { schema, target, app, properties: about.properties };
    let (properties, cancel) = (reach.properties(config)?, cancel_on_interrupt());
    let (mut line, mut met, mut cuts) = (ProgressLine::new(), Vec::new(), Vec::new());
    let (generated, new) =
        play_judging(&properties, (&reach.target, &reach.app), config, &cancel, |player| {
            player.read_with(model);
            if aim == Some(Aim::Novice) {
                let began = Instant::now();
                let is_late = || limits.time.is_some_and(|time| began.elapsed() > time);
                let Strayed { mut scripts, failures } =
                    stray(player, &chart, &is_late, &mut |done| line.show_job(done))?;
                scripts.truncate(most);
                (goals, met) = (
                    scripted(scripts),
                    failures.into_iter().map(|(failure, steps)| Met { failure, steps }).collect(),
                );
            }
            let mut generated = statewalk_jobs::generate(player, &chart, &mut *goals, limits, &mut |done| {
                line.show_job(done)
            })?;
            generated.suite.know(findings.iter().map(|finding| &finding.failure));
            match &project {
                _ if generated.suite.tests.is_empty() => {}
                Some(project) => {
                    cuts = project.write_suite(player, &reach, &generated.suite, &mut line)?.cuts
                }
                None => suite::write(&flags.out, reach.clone(), generated.suite.clone())?,
            }
            let new = player.new_failures(|failure| generated.suite.knows(failure))?;
            Ok((generated, new))
        })?;
    let mut answer = summary(aim, &generated, &*goals, &chart);
    met.retain(|met| !new.iter().any(|new| new.failure.is_same(&met.failure)));
    failures::list(&mut answer, "A detour met a failure", &met);
    failures::add(&mut answer, &new);
    playwright::add_cuts(&mut answer, &cuts);
    if generated.suite.tests.is_empty() {
        answer.text += "No test could be made, so no suite was written.\n";
        return Ok(Answer { found_fault: true, ..answer });
    }
    answer.text += &format!("The suite: {}\n", flags.out.display());
    answer.json["out"] = flags.out.display().to_string().into();
    Ok(answer)
}

fn required<'c>(criterion: Option<Criterion>, chart: &'c Chart<'c>) -> Result<Box<dyn Goals + 'c>, Error> {
    statewalk_testgen::goals(criterion, chart).map_err(|count| {
        let aim = criterion.map_or(Aim::Regression, Aim::Cover);
        Error::usage(format!(
            "{aim} asks for {count} sequences, more than any suite can run; choose a shorter length (`statewalk coverage --count N` counts them)"
        ))
    })
}

/// The tests of a learned model have no aim.
fn summary(aim: Option<Aim>, generated: &Generated, goals: &dyn Goals, chart: &Chart<'_>) -> Answer {
    let Generated { suite, unmet, unsteady, ending } = generated;
    let walks: Vec<_> = suite.tests.iter().map(|test| Walk::of_test(test, chart)).collect();
    let measure = |criterion| Requirements::new(criterion, chart).measure(&walks, 0);
    let (own, unmet) = match aim {
        None | Some(Aim::Regression | Aim::Usage | Aim::Novice) => {
            let own = Measure {
                covered: goals.count() - unmet.len(),
                total: goals.count().into(),
                uncovered: Vec::new(),
            };
            (own, unmet.iter().map(|&goal| goals.describe(goal)).collect())
        }
        Some(Aim::Cover(criterion)) => {
            let own = Requirements::new(criterion, chart).measure(&walks, usize::MAX);
            let unmet = own.uncovered.clone();
            (own, unmet)
        }
    };
    let (stopped, verdict) = match ending {
        Ending::Exhausted => ("exhausted", "left, since no steady way was found"),
        Ending::Tests => ("max-tests", "left at --max-tests"),
        Ending::Time => ("time", "left when the --time was up"),
    };
    let name = aim.map_or("walks".to_owned(), |aim| aim.to_string());
    let mut lines = vec![
        format!("{} with {}.", count(suite.tests.len(), "test"), count(suite.steps(), "step")),
        format!("{name}: {}", share(&own)),
    ];
    lines.extend(
        (aim != Some(Aim::Cover(Criterion::Event)))
            .then(|| format!("event: {}", share(&measure(Criterion::Event)))),
    );
    lines.extend((!unmet.is_empty()).then(|| format!("{} {verdict}:", count(unmet.len(), "requirement"))));
    lines.extend(unmet.iter().take(MOST_LISTED).map(|said| format!("  {said}")));
    lines.extend(
        (unmet.len() > MOST_LISTED)
            .then(|| format!("  and {} more, which --json lists", unmet.len() - MOST_LISTED)),
    );
    lines.extend(suite.keeps_data.then(|| {
        "The server keeps what tests do, so they expect less of its data. With --reset they would expect all of it.".to_owned()
    }));
    let entry = |measure: &Measure| json!({ "covered": measure.covered, "total": number(&measure.total) });
    let mut coverage = json!({ name: entry(&own) });
    Criterion::USUAL
        .iter()
        .for_each(|&criterion| coverage[criterion.to_string()] = entry(&measure(criterion)));
    // The other aims ask only for what the run has done, and a draft has done what was unsteady.
    let has_tried_all = *ending == Ending::Exhausted && matches!(aim, Some(Aim::Cover(_)));
    let unsteady: Vec<_> = unsteady.iter().map(|&goal| goals.describe(goal)).collect();
    let (infeasible, left): (Vec<_>, Vec<_>) =
        unmet.into_iter().partition(|said| has_tried_all && !unsteady.contains(said));
    let json = json!({
        "tests": suite.tests.len(),
        "steps": suite.steps(),
        "coverage": coverage,
        "stopped": stopped,
        "infeasible": infeasible,
        "left": left,
    });
    Answer::fine(lines.join("\n") + "\n", json)
}
