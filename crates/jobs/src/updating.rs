//! Takes what the app now does as what is intended. Only what no longer holds is rewritten.

use statewalk_explore::{ExploreError, Player, is_bare};
use statewalk_model::{Episode, Journal, Model};
use statewalk_testgen::{Chart, Expecter, Words};
use statewalk_ui::{Expectation, Role, Step, Suite, Test, ValueClass};

use crate::checking::{Candidate, check};
use crate::performance::Performance;
use crate::purpose::Purpose;
use crate::{Progress, Result};

/// What became of one test.
#[derive(Debug, Default)]
pub struct Update {
    pub name: String,
    /// The steps that can no longer be taken, and are gone.
    pub dropped: Vec<Step>,
    /// Whether none of it is left.
    pub is_removed: bool,
}

/// Rewrites the named tests. A failure of the app, such as an exception, is never taken for intended, nor is what the
/// app does without its server. The suite is left as it is if this fails.
pub fn update(
    player: &mut Player<'_>,
    suite: &mut Suite,
    names: &[&str],
    show: &mut dyn FnMut(Progress),
) -> Result<Vec<Update>> {
    let journal = Journal::default();
    let chart = Chart::new(&Model::default(), &journal);
    let (mut expecter, mut updates) = (Expecter::new(&chart), Vec::new());
    let (mut changed, outages) = (Vec::new(), player.outages());
    for test in suite.tests.iter().filter(|test| names.contains(&test.name.as_str())) {
        show(Progress::Checking { done: updates.len(), tests: names.len() });
        let Some((test, dropped)) = rewritten(player, test, suite, &mut expecter)? else {
            continue;
        };
        updates.push(Update { name: test.name.clone(), dropped, is_removed: false });
        changed.push(test);
    }
    let candidates = changed.iter().map(|test| Candidate::new(test.clone(), Purpose::of_each_step(test)));
    let checked = check(player, suite.keeps_data, candidates.collect(), show)?;
    if player.outages() > outages {
        return Err(ExploreError::Unusable(
            "the server was out for a time, so no test is updated".to_owned(),
        ));
    }
    for (update, before) in updates.iter_mut().zip(changed) {
        let Some(place) = suite.tests.iter().position(|test| test.name == update.name) else { continue };
        let is_left =
            |test: &&Test| test.name == update.name && (!test.steps.is_empty() || update.dropped.is_empty());
        match checked.iter().map(|each| &each.test).find(is_left) {
            Some(test) => {
                update.dropped.extend(before.steps[test.steps.len()..].iter().map(|each| each.step.clone()));
                suite.tests[place] = test.clone();
            }
            None => {
                update.is_removed = true;
                suite.tests.remove(place);
            }
        }
    }
    Ok(updates)
}

/// Whether the app opens on something else altogether, such as a notice of maintenance.
fn is_elsewhere(expected: &[Expectation], broken: &[Expectation]) -> bool {
    broken.iter().any(|each| matches!(each, Expectation::Screen(_))) || broken.len() == expected.len().max(1)
}

/// Nothing if the app fails, lacks an answer of its server, or has nothing in common with the test.
fn rewritten(
    player: &mut Player<'_>,
    test: &Test,
    suite: &Suite,
    expecter: &mut Expecter<'_>,
) -> Result<Option<(Test, Vec<Step>)>> {
    let mut performance = Performance::begin_afresh(player, test)?;
    let Some(start) = performance.player.scene() else { return Ok(None) };
    let (mut episode, mut scenes, mut dropped) = (Episode::new(&start, true), Vec::new(), Vec::new());
    let (words, mut taken) = (Words { own: performance.test.words(), keeps_data: suite.keeps_data }, None);
    let opens_elsewhere = is_elsewhere(&test.expect, &performance.broken(0)?);
    loop {
        let (steps, broken) = (scenes.len(), performance.broken(scenes.len())?);
        let Some(scene) = performance.player.scene() else { return Ok(None) };
        if let Some((action, before)) = &taken {
            episode.push(std::sync::Arc::as_ref(before), action, ValueClass::Valid, &scene, false);
        }
        scenes.push(scene);
        let (seen, expected) =
            (expecter.after(&scenes, &episode, &words), performance.test.expected_mut(steps));
        if !broken.is_empty() {
            expected.retain(|each| !broken.contains(each) && !seen.contains(each));
            expected.splice(0..0, seen);
        }
        // The model knows nothing of where a changed app leads.
        if !broken.is_empty() || !dropped.is_empty() {
            performance
                .test
                .steps
                .iter_mut()
                .skip(steps.saturating_sub(1))
                .for_each(|each| each.model.clear());
        }
        taken = None;
        while taken.is_none() && steps < performance.test.steps.len() {
            taken = performance.step(steps)?;
            if taken.is_none() {
                dropped.push(performance.test.steps.remove(steps).step);
            }
        }
        if taken.is_none() {
            break;
        }
    }
    performance.look_for_dead_end()?;
    let has_failed =
        performance.lacks_answer || performance.failures.iter().any(|failure| !suite.knows(failure));
    // A notice of maintenance may keep a link of the app's.
    let mut found = performance.test.steps.iter().filter_map(|each| each.step.target.as_ref());
    let has_found_controls = found.any(|target| target.role != Role::Link || !is_bare(&start.snapshot));
    let is_shut_out = performance.lacks_session || (opens_elsewhere && !has_found_controls);
    if has_failed || (is_shut_out && !dropped.is_empty()) {
        return Ok(None);
    }
    Ok(Some((performance.finish(), dropped)))
}
