//! Runs a suite, and says how each test fared.

use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use statewalk_explore::Player;
use statewalk_ui::{
    Coverage, Expectation, Failure, Fault, Mismatch, Outcome, Step, Suite, Test, in_place_of,
};

use crate::Result;
use crate::performance::Performance;

const STOPPED: &str = "the app has stopped";

/// The tests that were run, in the suite's order.
#[derive(Default)]
pub struct Results {
    pub outcomes: Vec<Outcome>,
    pub coverage: Option<Coverage>,
}

/// `results` is filled as it goes, so that an error loses nothing. A test that fails is run once more, alone and at
/// the app's own pace. An expectation that then holds was flaky; a failure of the app counts in either attempt.
pub fn run(
    player: &mut Player<'_>,
    suite: &Suite,
    results: &mut Results,
    show: &mut dyn FnMut(&Outcome),
) -> Result<()> {
    let shares_data = player.restores_server() || suite.keeps_data;
    let is_parallel = player.settings().jobs > 1 && player.app().launch_another.is_some();
    let (together, mut alone): (Vec<_>, Vec<_>) = suite
        .tests
        .iter()
        .map(|test| (test, None))
        .partition(|(test, _)| is_parallel && !(shares_data && test.writes));
    let mut done = |outcome: Outcome| {
        show(&outcome);
        results.outcomes.push(outcome);
    };
    let tests = together.into_iter().map(|(test, _)| test).collect();
    let mut others = Coverage::default();
    let mut ran = run_together(player, suite, tests, &mut others, &mut |test, outcome| match outcome.fault {
        Some(fault) => alone.push((test, Some(fault))),
        None => done(outcome),
    });
    if ran.is_ok() {
        ran = alone
            .into_iter()
            .try_for_each(|(test, fault)| run_alone(player, suite, test, fault).map(&mut done));
    }
    results.outcomes.sort_by_key(|outcome| suite.tests.iter().position(|test| test.name == outcome.name));
    results.coverage = player.coverage();
    results.coverage.iter_mut().for_each(|own| own.merge(others.clone()));
    ran
}

fn run_alone(player: &mut Player<'_>, suite: &Suite, test: &Test, earlier: Option<Fault>) -> Result<Outcome> {
    let attempt = |player: &mut Player<'_>, suspect: usize| {
        let began = Instant::now();
        outcome(Performance::begin_afresh(player, test)?, suite, began, suspect)
    };
    let (first, time) = match earlier {
        Some(fault) => (fault, Duration::ZERO),
        None => match attempt(player, 0)? {
            Outcome { fault: Some(fault), time, .. } => (fault, time),
            passed => return Ok(passed),
        },
    };
    player.hurry(false);
    let second = attempt(player, first.path.len());
    player.hurry(true);
    let second = second?;
    let second = Outcome { time: time + second.time, ..second };
    if second.fault.as_ref().is_some_and(|fault| !fault.failures.is_empty()) {
        return Ok(second);
    }
    for failure in &first.failures {
        if !player.needs_moved_clock(&first.path, failure)? {
            return Ok(Outcome { fault: Some(first), ..second });
        }
    }
    let is_flaky = second.fault.is_none() && first.failures.is_empty();
    Ok(Outcome { flake: is_flaky.then_some(first), ..second })
}

/// Each browser takes the next test that is left. This thread's is one of them.
fn run_together<'s>(
    player: &mut Player<'_>,
    suite: &Suite,
    tests: Vec<&'s Test>,
    coverage: &mut Coverage,
    done: &mut dyn FnMut(&'s Test, Outcome),
) -> Result<()> {
    let Some(launch) = player.app().launch_another.take().filter(|_| !tests.is_empty()) else {
        return Ok(());
    };
    player.restore_server()?;
    let (jobs, renews) = (usize::from(player.settings().jobs).min(tests.len()), !player.restores_server());
    let queue = Mutex::new(tests.into_iter());
    let work = |player: &mut Player<'_>, report: &mut dyn FnMut(&'s Test, Outcome)| -> Result<()> {
        while let Some(test) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let began = Instant::now();
            report(test, outcome(Performance::begin(player, test, renews)?, suite, began, 0)?);
        }
        Ok(())
    };
    let (sender, reports) = channel();
    std::thread::scope(|scope| {
        let spawn = |number| {
            let (sibling, sender, launch, work) =
                (player.sibling(number as u16), sender.clone(), &launch, &work);
            scope.spawn(move || -> Result<_> {
                let mut player = sibling(launch()?);
                work(&mut player, &mut |test, outcome| drop(sender.send((test, outcome))))?;
                Ok(player.coverage())
            })
        };
        let threads: Vec<_> = (1..jobs).map(spawn).collect();
        let mut result = work(player, &mut |test, outcome| {
            reports.try_iter().chain([(test, outcome)]).for_each(|(test, outcome)| done(test, outcome));
        });
        for thread in threads {
            match thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                Ok(more) => coverage.merge(more.unwrap_or_default()),
                Err(error) => result = result.and(Err(error)),
            }
        }
        reports.try_iter().for_each(|(test, outcome)| done(test, outcome));
        result
    })
}

/// It takes a picture before the step with the number `suspect`, which counts from 1.
fn outcome(
    mut performance: Performance<'_, '_>,
    suite: &Suite,
    began: Instant,
    suspect: usize,
) -> Result<Outcome> {
    let (mut fault, last) = (None, performance.test.steps.len());
    for steps in 0..=last {
        let step = steps
            .checked_sub(1)
            .filter(|_| steps == suspect)
            .map(|index| &performance.test.steps[index].step);
        let before = step.and_then(|step| performance.player.picture(step));
        let unmet = unmet_expectations(&mut performance, steps)?;
        let mut failures = new_failures(&mut performance, suite);
        let has_failed = !unmet.is_empty() || !failures.is_empty();
        let mut screenshot = has_failed.then(|| performance.player.screenshot()).flatten();
        if failures.is_empty() && (has_failed || steps == last) {
            performance.look_for_dead_end()?;
            failures = new_failures(&mut performance, suite);
        }
        if !unmet.is_empty() || !failures.is_empty() {
            screenshot = screenshot.or_else(|| performance.player.screenshot());
            let path = performance.test.steps[..steps].iter().map(|each| each.step.clone()).collect();
            let mismatches = failures.iter().map(mismatch_of).chain(unmet).collect();
            fault = Some(Fault { path, mismatches, failures, before, screenshot });
            break;
        }
    }
    Ok(Outcome { name: performance.test.name.clone(), time: began.elapsed(), fault, flake: None })
}

/// Takes the last of this many steps, and judges what is then seen.
fn unmet_expectations(performance: &mut Performance<'_, '_>, steps: usize) -> Result<Vec<Mismatch>> {
    if steps > 0 && performance.step(steps - 1)?.is_none() {
        let seen = hindrance(&performance.test.steps[steps - 1].step, performance.player);
        return Ok(vec![Mismatch { expected: "a step that can be taken".to_owned(), seen }]);
    }
    let broken = performance.broken(steps)?;
    let mismatch = |each: &Expectation| {
        let scene = performance.player.scene();
        let seen = scene.map_or(STOPPED.to_owned(), |scene| each.seen(&scene.snapshot));
        Mismatch { expected: each.to_string(), seen }
    };
    Ok(broken.iter().map(mismatch).collect())
}

/// Those since the last call. One that has stopped the app counts even if it is known.
fn new_failures(performance: &mut Performance<'_, '_>, suite: &Suite) -> Vec<Failure> {
    let has_stopped = performance.player.scene().is_none();
    performance.failures.drain(..).filter(|failure| has_stopped || !suite.knows(failure)).collect()
}

pub fn mismatch_of(failure: &Failure) -> Mismatch {
    Mismatch { expected: "no failure".to_owned(), seen: format!("[{}] {}", failure.kind, failure.message) }
}

fn hindrance(step: &Step, player: &Player<'_>) -> String {
    let Some(scene) = player.scene() else { return STOPPED.to_owned() };
    let missing =
        step.target.iter().chain(&step.onto).find(|locator| locator.find(&scene.snapshot).is_none());
    match (missing, step.resolve(&scene.snapshot)) {
        (Some(locator), _) => in_place_of(locator, &scene.snapshot),
        (None, Some(action)) if !player.may(&action) => {
            "an avoid rule, or the guard of the account, forbids it".to_owned()
        }
        _ => "the app does not take it".to_owned(),
    }
}
