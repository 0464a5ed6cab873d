//! `test`: runs a suite, and perhaps accepts what has changed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use statewalk_explore::Player;
use statewalk_jobs::{Results, Update};
use statewalk_report::{Tested, suite_html, suite_markdown};
use statewalk_store::write_whole;
use statewalk_ui::text::{count, one_line, words};
use statewalk_ui::{Digest, Fault, Mismatch, Outcome, Suite};

use super::progress::ProgressLine;
use super::suite_arguments::Test;
use super::summary::step_json;
use super::{Answer, cancel_on_interrupt, reach, tell};
use crate::config::Config;
use crate::explorer::RUNS;
use crate::tester::{Tester, play_judging, test_properties};
use crate::{Error, suite};

/// Of the steps before the one that failed, and of its mismatches.
const MOST_STEPS: usize = 5;
const MOST_MISMATCHES: usize = 4;

pub fn test(flags: Test, config: &Config) -> Result<Answer, Error> {
    let (stored, mut suite) = suite::read(&flags.suite)?;
    let tester =
        Tester { file: flags.suite.clone(), names: flags.filter, shard: flags.shard, ..Tester::default() };
    let chosen = tester.chosen(&suite)?;
    let (target, mut options) = reach(flags.app, stored.target.clone(), stored.app.clone(), config)?;
    options.coverage = flags.coverage;
    if stored.app.reset.is_some() && options.reset.is_none() {
        tell(
            "warning: the suite was made with --reset, and this target has none; tests may meet each other's data",
        );
    }
    let (mut results, mut updates, mut line) = (Results::default(), Vec::new(), ProgressLine::new());
    let properties = stored.properties(config)?;
    let mut error =
        play_judging(&properties, (&target, &options), config, &cancel_on_interrupt(), |player| {
            run(player, &chosen, &mut results, &mut line)?;
            if flags.update {
                updates = update(player, &mut suite, &mut results, &mut line)?;
            }
            // An update may have changed the tests, or left none that fits the filter.
            test_properties(player, &tester.chosen(&suite).unwrap_or_default(), &properties, &mut results)
        })
        .err();
    drop(line);
    if let Some(error) = error.take_if(|_| results.outcomes.is_empty()) {
        return Err(error);
    }
    if let Some(error) = &error {
        add_unrun(&mut results.outcomes, &chosen, &updates, error);
    }
    if !updates.is_empty() {
        error = error.or(suite::rewrite(&flags.suite, stored, suite).err());
    }
    let folder = flags.screenshots.unwrap_or_else(|| Path::new(RUNS).join("failures"));
    let shots: Vec<_> = results.outcomes.iter().map(|outcome| save_screenshot(outcome, &folder)).collect();
    if let Some(file) = &flags.junit {
        let junit = statewalk_report::suite_junit(
            &flags.suite.display().to_string(),
            results.outcomes.iter().zip(shots.clone()),
        );
        error = error.or(write_whole(file, junit).err().map(Error::from));
    }
    let tested = Tested {
        suite: flags.suite.display().to_string(),
        target: target.to_string(),
        outcomes: &results.outcomes,
    };
    let answer = Answer { error, ..answer(&results, &shots, &updates) };
    Ok(flags.reports.write("test", suite_html(&tested), suite_markdown(&tested), answer))
}

/// A report must not read as a pass where an error has kept tests from running.
fn add_unrun(outcomes: &mut Vec<Outcome>, chosen: &Suite, updates: &[Update], error: &Error) {
    for name in chosen.tests.iter().map(|test| &test.name) {
        if outcomes.iter().any(|outcome| outcome.name == *name)
            || updates.iter().any(|update| update.name == *name)
        {
            continue;
        }
        let mismatches =
            vec![Mismatch { expected: "a run of this test".to_owned(), seen: error.to_string() }];
        let fault =
            Fault { path: Vec::new(), mismatches, failures: Vec::new(), screenshot: None, before: None };
        outcomes.push(Outcome { name: name.clone(), time: Duration::ZERO, fault: Some(fault), flake: None });
    }
}

fn run(
    player: &mut Player<'_>,
    suite: &Suite,
    results: &mut Results,
    line: &mut ProgressLine,
) -> Result<(), Error> {
    let (mut done, mut failed) = (0, 0);
    Ok(statewalk_jobs::run(player, suite, results, &mut |outcome| {
        (done, failed) = (done + 1, failed + usize::from(outcome.fault.is_some()));
        line.say(format!("{done} of {} run, {failed} failed", count(suite.tests.len(), "test")));
    })?)
}

/// Rewrites the tests that failed, and runs them again.
fn update(
    player: &mut Player<'_>,
    suite: &mut Suite,
    results: &mut Results,
    line: &mut ProgressLine,
) -> Result<Vec<Update>, Error> {
    let failed: Vec<_> = results
        .outcomes
        .iter()
        .filter(|outcome| outcome.fault.as_ref().is_some_and(|fault| fault.failures.is_empty()))
        .map(|outcome| &*outcome.name)
        .collect();
    let updates = statewalk_jobs::update(player, suite, &failed, &mut |progress| line.show_job(progress))?;
    if suite.tests.is_empty() {
        return Err(Error::usage(
            "--update would leave no test, so the suite is left as it is; if the app has changed that much, generate a new one",
        ));
    }
    let is_updated = |name: &String| updates.iter().any(|update| update.name == *name);
    let (mut again, mut changed) = (Results::default(), suite.clone());
    changed.tests.retain(|test| is_updated(&test.name));
    run(player, &changed, &mut again, line)?;
    results.outcomes.retain(|outcome| !is_updated(&outcome.name));
    for outcome in results.outcomes.iter().filter(|outcome| outcome.fault.is_some()) {
        tell(&format!(
            "warning: {:?} is not updated, since the app fails in it, lacks an answer of its server, or opens elsewhere",
            outcome.name
        ));
    }
    results.outcomes.append(&mut again.outcomes);
    Ok(updates)
}

/// Returns its path. That of an earlier failure is removed once the test passes.
fn save_screenshot(outcome: &Outcome, folder: &Path) -> Option<String> {
    let stem: String =
        words(&outcome.name).collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect();
    let file: PathBuf = folder.join(format!("{stem}-{:.6}.jpg", Digest::of(&outcome.name).to_string()));
    let Some(jpeg) = outcome.fault.as_ref().and_then(|fault| fault.screenshot.as_ref()) else {
        let _ = std::fs::remove_file(&file);
        return None;
    };
    write_whole(&file, jpeg).inspect_err(|error| tell(&format!("warning: {error}"))).ok()?;
    Some(file.display().to_string())
}

fn answer(results: &Results, shots: &[Option<String>], updates: &[Update]) -> Answer {
    let (mut lines, mut failures, mut flaky) = (Vec::new(), Vec::new(), Vec::new());
    for (outcome, shot) in results.outcomes.iter().zip(shots) {
        let name = one_line(&outcome.name, 200);
        if let Some(fault) = &outcome.fault {
            lines.push(format!("FAILED {name}"));
            lines.extend(
                fault_lines(fault)
                    .chain(shot.iter().map(|file| format!("  screenshot: {file}")))
                    .chain([String::new()]),
            );
            failures.push(fault_json(outcome, fault, shot.as_ref()));
        }
        if let Some(flake) = &outcome.flake {
            lines.push(format!(
                "flaky: {name} passed only at its second attempt, after failing at {}",
                flake.place()
            ));
            flaky.push(fault_json(outcome, flake, None));
        }
    }
    for Update { name, dropped, is_removed } in updates {
        lines.push(format!("{}: {}", if *is_removed { "removed" } else { "updated" }, one_line(name, 200)));
        lines.extend(dropped.iter().map(|step| format!("  dropped: {step}")));
    }
    let passed = results.outcomes.len() - failures.len();
    lines.push(format!("{passed} passed, {} failed.", failures.len()));
    let code = results.coverage.as_ref().map(|coverage| (coverage.lines_run(), coverage.lines()));
    lines.extend(code.map(|(run, all)| format!("{run} of {} of JavaScript ran.", count(all, "line"))));
    let update_json = |update: &Update| json!({ "test": update.name, "removed": update.is_removed, "dropped": update.dropped.iter().map(step_json).collect::<Vec<_>>() });
    let json = json!({
        "passed": passed,
        "failed": failures.len(),
        "failures": failures,
        "flaky": flaky,
        "updated": updates.iter().map(update_json).collect::<Vec<_>>(),
        "code_coverage": code.map(|(covered, total)| json!({ "covered": covered, "total": total })),
    });
    Answer { found_fault: passed < results.outcomes.len(), ..Answer::fine(lines.join("\n") + "\n", json) }
}

fn fault_lines(fault: &Fault) -> impl Iterator<Item = String> {
    let steps = fault.path.iter().enumerate().skip(fault.path.len().saturating_sub(MOST_STEPS));
    let steps = steps.map(|(index, step)| format!("  {}. {step}", index + 1));
    let start = fault.path.is_empty().then(|| "  As the app opens:".to_owned());
    let more = fault.mismatches.len().saturating_sub(MOST_MISMATCHES);
    let mismatches =
        fault.lines().take(2 * MOST_MISMATCHES).chain((more > 0).then(|| format!("and {more} more")));
    steps.chain(start).chain(mismatches.map(|line| format!("     {line}")))
}

fn fault_json(outcome: &Outcome, fault: &Fault, screenshot: Option<&String>) -> Value {
    let all: Vec<_> =
        fault.mismatches.iter().map(|each| json!({ "expected": each.expected, "seen": each.seen })).collect();
    json!({
        "test": outcome.name,
        "step": fault.path.len(),
        "steps": fault.path.iter().map(step_json).collect::<Vec<_>>(),
        "expected": all[0]["expected"],
        "seen": all[0]["seen"],
        "mismatches": all,
        "screenshot": screenshot,
    })
}
