//! Takes what the app now does as what is intended. Only what no longer holds is rewritten.

mod correcting;

use itertools::Itertools;
use similar::TextDiff;
use statewalk_engine::{EngineError, KnownFailures, Result, Session, is_bare};
use statewalk_model::criteria::AppModel;
use statewalk_model::{Episode, Model, StepLog};
use statewalk_ui::{Expectation, Gesture, Role, Step, Suite, Test, ValueClass};

use crate::generating::{CandidateTest, TestPurpose, keep_stable};
use crate::running::{TakenAction, TestRun};
use crate::{ExpectationBuilder, SuiteProgress, TypedWords};
use correcting::ChangedScreen;

/// What became of one test.
#[derive(Debug, Default)]
pub struct TestUpdate {
    pub name: String,
    /// The steps that can no longer be taken, and are gone.
    pub dropped: Vec<Step>,
    /// Whether none of it is left.
    pub is_removed: bool,
    /// Its steps and expectations that differ, as the lines of a diff.
    pub changes: Vec<String>,
}

/// Rewrites the named tests. A failure of the app, such as an exception, is never taken for intended, nor is what the
/// app does without its server. The suite is left as it is if this fails.
pub fn update(
    session: &mut Session<'_>,
    suite: &mut Suite,
    names: &[&str],
    show: &mut dyn FnMut(SuiteProgress),
) -> Result<Vec<TestUpdate>> {
    let log = StepLog::default();
    let app = AppModel::new(&Model::default(), &log);
    let (mut expectations, mut updates) = (ExpectationBuilder::new(&app), Vec::new());
    let (mut changed, outages) = (Vec::new(), session.status().outages);
    for test in suite.tests.iter().filter(|test| names.contains(&test.name.as_str())) {
        show(SuiteProgress::Checking { done: updates.len(), tests: names.len() });
        if let Some((test, dropped)) = rewritten(session, test, suite, &mut expectations)? {
            updates.push(TestUpdate { name: test.name.clone(), dropped, ..TestUpdate::default() });
            changed.push(test);
        }
    }
    let candidates =
        changed.iter().map(|test| CandidateTest::new(test.clone(), TestPurpose::of_each_step(test)));
    let checked = keep_stable(session, suite.keeps_data, candidates.collect(), None, show)?;
    if session.status().outages > outages {
        return Err(EngineError::Unusable("the server was out for a time, so no test is updated".to_owned()));
    }
    for (update, before) in updates.iter_mut().zip(changed) {
        let Some(place) = suite.tests.iter().position(|test| test.name == update.name) else { continue };
        let is_left =
            |test: &&Test| test.name == update.name && (!test.steps.is_empty() || update.dropped.is_empty());
        if let Some(test) = checked.iter().map(|each| &each.test).find(is_left) {
            update.dropped.extend(before.steps[test.steps.len()..].iter().map(|each| each.step.clone()));
            update.changes = changes(&suite.tests[place], test);
            suite.tests[place] = test.clone();
        } else {
            update.is_removed = true;
            suite.tests.remove(place);
        }
    }
    Ok(updates)
}

/// Each step and each expectation, in words.
fn lines(test: &Test) -> Vec<String> {
    let after = |steps: usize| {
        let step = steps.checked_sub(1).map(|index| test.steps[index].step.to_string());
        step.into_iter().chain(test.expected(steps).iter().map(|each| format!("  expect: {each}")))
    };
    (0..=test.steps.len()).flat_map(after).collect()
}

fn changes(old: &Test, new: &Test) -> Vec<String> {
    let (old, new) = (lines(old), lines(new));
    let [old, new] = [&old, &new].map(|lines| lines.iter().map(String::as_str).collect_vec());
    let diff = TextDiff::from_slices(&old, &new);
    let changed =
        diff.grouped_ops(1).into_iter().flatten().flat_map(|op| diff.iter_changes(&op).collect_vec());
    changed.map(|change| format!("{} {}", change.tag(), change.value())).collect()
}

/// Takes a step. If its control is gone, it takes the step on the control that has come in its place.
fn step_or_renamed(
    run: &mut TestRun<'_, '_>,
    index: usize,
    words: &TypedWords,
) -> Result<Option<TakenAction>> {
    if let Some(taken) = run.step(index)? {
        return Ok(Some(taken));
    }
    let (Some(observed), Some(old)) = (run.session.observed(), run.test.steps[index].step.target.clone())
    else {
        return Ok(None);
    };
    let screen = ChangedScreen { observed: &observed, words };
    let ends_form = run.test.steps[..index].last().is_some_and(|last| {
        last.ticks.is_some() || matches!(last.step.gesture, Gesture::Type { .. } | Gesture::Select { .. })
    });
    let Some(new) = screen.renamed(&old).or_else(|| screen.submit_button(&old).filter(|_| ends_form)) else {
        return Ok(None);
    };
    run.test.steps[index].step.target = Some(new);
    run.test.steps[index].model.clear();
    let taken = run.step(index)?;
    if taken.is_none() {
        run.test.steps[index].step.target = Some(old);
    }
    Ok(taken)
}

/// Whether the app opens on something else altogether, such as a notice of maintenance.
fn is_elsewhere(expected: &[Expectation], broken: &[Expectation]) -> bool {
    broken.iter().any(|each| matches!(each, Expectation::Screen(_))) || broken.len() == expected.len().max(1)
}

/// Nothing if the app fails, lacks an answer of its server, or has nothing in common with the test.
fn rewritten(
    session: &mut Session<'_>,
    test: &Test,
    suite: &Suite,
    expectations: &mut ExpectationBuilder<'_>,
) -> Result<Option<(Test, Vec<Step>)>> {
    let mut run = TestRun::begin(session, test)?;
    let Some(start) = run.session.observed() else { return Ok(None) };
    let (mut episode, mut screens_seen, mut dropped) = (Episode::new(&start, true), Vec::new(), Vec::new());
    let (words, mut taken) = (TypedWords { own: run.test.words(), keeps_data: suite.keeps_data }, None);
    let opens_elsewhere = is_elsewhere(&test.expect, &run.unmet_expectations(0)?);
    loop {
        let (steps, broken) = (screens_seen.len(), run.unmet_expectations(screens_seen.len())?);
        let Some(observed) = run.session.observed() else { return Ok(None) };
        if let Some((action, before)) = &taken {
            episode.push(std::sync::Arc::as_ref(before), action, ValueClass::Valid, &observed, false);
        }
        screens_seen.push(observed);
        let mut news = expectations.after(&screens_seen, &episode, &words);
        if !broken.is_empty() {
            let screen = ChangedScreen { observed: &screens_seen[steps], words: &words };
            let expected = run.test.expected_mut(steps);
            news.retain(|each| !expected.contains(each));
            let corrected =
                |each| if broken.contains(&each) { screen.corrected(&each, &news) } else { Some(each) };
            let kept = expected.drain(..).filter_map(corrected).unique().collect_vec();
            *expected = if kept.is_empty() { news } else { kept };
        }
        // The model knows nothing of where a changed app leads.
        if !broken.is_empty() || !dropped.is_empty() {
            run.test.steps.iter_mut().skip(steps.saturating_sub(1)).for_each(|each| each.model.clear());
        }
        taken = None;
        while taken.is_none() && steps < run.test.steps.len() {
            taken = step_or_renamed(&mut run, steps, &words)?;
            if taken.is_none() {
                dropped.push(run.test.steps.remove(steps).step);
            }
        }
        if taken.is_none() {
            break;
        }
    }
    run.probe(|failure| suite.knows(failure))?;
    let has_failed = run.log.lacks_answer || run.log.failures.iter().any(|failure| !suite.knows(failure));
    // A notice of maintenance may keep a link of the app's.
    let mut found = run.test.steps.iter().filter_map(|each| each.step.target.as_ref());
    let has_found_controls = found.any(|target| target.role != Role::Link || !is_bare(&start.snapshot));
    let is_shut_out = run.log.lacks_session || (opens_elsewhere && !has_found_controls);
    let is_intended = !has_failed && (!is_shut_out || dropped.is_empty());
    Ok(is_intended.then(|| (run.finish(), dropped)))
}
