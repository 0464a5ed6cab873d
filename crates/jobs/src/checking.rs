//! Runs new tests again, and takes out whatever does not hold a second time.

use std::collections::HashSet;

use statewalk_explore::Player;
use statewalk_ui::text::mask;
use statewalk_ui::{Expectation, Pattern, Role, Suite, Test};

use crate::performance::Performance;
use crate::{Progress, Result};

/// A test that still changes after this many runs is dropped.
const MOST_ROUNDS: usize = 5;

/// The texts that came in one run and not in another. They may have held elsewhere only by luck.
type Fickle = HashSet<String>;

fn text_of(expectation: &Expectation) -> Option<String> {
    let locator = expectation.locator().filter(|locator| locator.role == Role::Text)?;
    Some(mask(locator.name.as_ref()?.text())).filter(|text| text.contains(char::is_alphabetic))
}

/// Repeats each test until a run changes nothing of it. Where tests share the server's data, all are run twice, in
/// both orders. Returns the former place of each test that is left.
pub fn check(
    player: &mut Player<'_>,
    suite: &mut Suite,
    show: &mut dyn FnMut(Progress),
) -> Result<Vec<usize>> {
    let (mut fickle, mut due) = (Fickle::new(), (0..suite.tests.len()).collect::<Vec<_>>());
    let had_steps: Vec<_> = suite.tests.iter().map(|test| !test.steps.is_empty()).collect();
    for round in 0..MOST_ROUNDS {
        due.sort_by_key(|&place| if round % 2 == 0 { usize::MAX - place } else { place });
        let mut changed = Vec::new();
        for (done, &place) in due.iter().enumerate() {
            show(Progress::Checking { done, tests: due.len() });
            let mut performance = Performance::begin_afresh(player, &suite.tests[place])?;
            mend(&mut performance, &mut fickle)?;
            suite.know(&performance.failures);
            let test = performance.finish();
            if test != suite.tests[place] || (suite.keeps_data && round == 0) {
                changed.push(place);
            }
            suite.tests[place] = test;
        }
        due = changed;
    }
    let is_kept =
        |place: &usize| !due.contains(place) && had_steps[*place] != suite.tests[*place].steps.is_empty();
    let places: Vec<_> = (0..suite.tests.len()).filter(is_kept).collect();
    suite.tests = places.iter().map(|&place| trusted(suite.tests[place].clone(), &fickle)).collect();
    Ok(places)
}

fn trusted(mut test: Test, fickle: &Fickle) -> Test {
    for steps in 0..=test.steps.len() {
        test.expected_mut(steps).retain(|each| text_of(each).is_none_or(|text| !fickle.contains(&text)));
    }
    test
}

/// What fails with its exact numbers is kept without them, if it then holds. A test ends before a step that fails.
fn mend(performance: &mut Performance<'_, '_>, fickle: &mut Fickle) -> Result<()> {
    for steps in 0..=performance.test.steps.len() {
        let is_taken = steps == 0 || performance.step(steps - 1)?.is_some() || {
            performance.test.steps[steps - 1].step.patterns_mut().for_each(Pattern::loosen);
            performance.step(steps - 1)?.is_some()
        };
        let broken = if is_taken { performance.broken(steps)? } else { Vec::new() };
        let is_astray = steps > 0
            && broken.iter().any(|each| matches!(each, Expectation::Screen(_) | Expectation::Dialog(_)));
        let Some(scene) = performance.player.scene().filter(|_| is_taken && !is_astray) else {
            tracing::debug!(test = performance.test.name, steps, is_taken, "cut");
            performance.test.steps.truncate(steps.saturating_sub(1));
            break;
        };
        let has_wording = |pattern: &&mut Pattern| pattern.text().contains(char::is_alphabetic);
        performance.test.expected_mut(steps).retain_mut(|each| {
            if !broken.contains(each) {
                return true;
            }
            tracing::debug!(%each, seen = each.seen(&scene.snapshot), "did not hold");
            each.patterns_mut().into_iter().for_each(Pattern::loosen);
            let holds = each.holds(&scene.snapshot) && each.patterns_mut().iter().all(has_wording);
            fickle.extend(text_of(each).filter(|_| !holds && matches!(each, Expectation::Shows(_))));
            holds
        });
    }
    performance.test.writes |= performance.has_written;
    Ok(())
}
