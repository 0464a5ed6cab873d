//! `generate`: a suite from a run.

use std::time::Duration;

use serde_json::json;
use statewalk_jobs::{Ending, Generated, Limits};
use statewalk_testgen::{Aim, Chart, Criterion, Goals, Measure, Requirements, Walk};
use statewalk_ui::text::count;

use super::coverage::{number, share};
use super::playwright::{self, Project};
use super::progress::ProgressLine;
use super::suite_arguments::{Generate, SuiteFormat};
use super::{Answer, cancel_on_interrupt, reach, run_folder};
use crate::Error;
use crate::config::Config;
use crate::run::Learned;
use crate::suite::{self, Reach};
use crate::tester::play;

/// A large app has more to see than a suite that is run with each change should take.
const DRAFTING_TIME: Duration = Duration::from_secs(180);
const MOST_LISTED: usize = 10;

pub fn generate(flags: Generate, config: &Config) -> Result<Answer, Error> {
    if flags.findings || flags.model.as_ref().is_some_and(|model| model.is_file()) {
        return playwright::convert(flags, config);
    }
    let project = (flags.format == SuiteFormat::Playwright).then(|| Project::new(&flags.out)).transpose()?;
    let schema = if project.is_some() { None } else { suite::check_free(&flags.out)? };
    let Learned { about, model, journal, findings } = Learned::read(&run_folder(flags.model.as_deref())?)?;
    let (aim, chart) = (flags.criterion.unwrap_or_default(), Chart::new(&model, &journal));
    let mut goals = statewalk_testgen::goals(aim, &chart).map_err(|count| {
        Error::usage(format!(
            "{aim} asks for {count} sequences, more than any suite can run; choose a shorter length (`statewalk coverage --count N` counts them)"
        ))
    })?;
    let limits = Limits {
        tests: flags.max_tests.map(Into::into),
        time: flags.time.or((aim == Aim::Regression).then_some(DRAFTING_TIME)),
        reloads: aim == Aim::Regression,
    };
    let (target, mut app) = reach(flags.app, about.target, about.app, config)?;
    app.bounds = about.abstraction.equivalence.needs_bounds();
    let reach = Reach { schema, target, app };
    let mut line = ProgressLine::new();
    let generated = play(&reach.target, &reach.app, config, &cancel_on_interrupt(), |player| {
        player.read_with(model);
        let mut generated =
            statewalk_jobs::generate(player, &chart, &mut *goals, limits, &mut |done| line.show_job(done))?;
        generated.suite.know(findings.iter().map(|finding| &finding.failure));
        match &project {
            Some(project) => drop(project.write_suite(player, &reach, &generated.suite, &mut line)?),
            None => suite::write(&flags.out, reach.clone(), generated.suite.clone())?,
        }
        Ok(generated)
    })?;
    let mut answer = summary(aim, &generated, &*goals, &chart);
    answer.text += &format!("The suite: {}\n", flags.out.display());
    answer.json["out"] = flags.out.display().to_string().into();
    Ok(answer)
}

fn summary(aim: Aim, generated: &Generated, goals: &dyn Goals, chart: &Chart<'_>) -> Answer {
    let Generated { suite, unmet, ending } = generated;
    let walks: Vec<_> = suite.tests.iter().map(|test| Walk::of_test(test, chart)).collect();
    let measure = |criterion| Requirements::new(criterion, chart).measure(&walks, 0);
    let (own, unmet) = match aim {
        Aim::Regression => {
            let own = Measure {
                covered: goals.count() - unmet.len(),
                total: goals.count().into(),
                uncovered: Vec::new(),
            };
            (own, unmet.iter().map(|&goal| goals.describe(goal)).collect())
        }
        Aim::Cover(criterion) => {
            let own = Requirements::new(criterion, chart).measure(&walks, usize::MAX);
            let unmet = own.uncovered.clone();
            (own, unmet)
        }
    };
    let (stopped, verdict) = match ending {
        Ending::Exhausted => ("exhausted", "proved infeasible"),
        Ending::Tests => ("max-tests", "left at --max-tests"),
        Ending::Time => ("time", "left when the --time was up"),
    };
    let mut lines = vec![
        format!("{} with {}.", count(suite.tests.len(), "test"), count(suite.steps(), "step")),
        format!("{aim}: {}", share(&own)),
    ];
    lines.extend(
        (aim != Aim::Cover(Criterion::Event))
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
    let mut coverage = json!({ aim.to_string(): entry(&own) });
    Criterion::USUAL
        .iter()
        .for_each(|&criterion| coverage[criterion.to_string()] = entry(&measure(criterion)));
    let [infeasible, left] =
        if *ending == Ending::Exhausted { [unmet, Vec::new()] } else { [Vec::new(), unmet] };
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
