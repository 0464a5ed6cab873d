//! Runs a suite, and says how each test fared.

mod test_run;

use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use statewalk_engine::{KnownFailures, Launcher, Result, STOPPED, Session, hindrance, needs_moved_clock};
use statewalk_ui::{
    CodeCoverage, Expectation, FailedStep, Failure, Mismatch, Step, Suite, Test, TestOutcome, WidgetOutline,
};

pub use test_run::{TakenAction, TestRun};

/// The tests that were run, in the suite's order.
#[derive(Default)]
pub struct SuiteResults {
    pub outcomes: Vec<TestOutcome>,
    pub coverage: Option<CodeCoverage>,
}

/// `results` is filled as it goes, so that an error loses nothing. A test that fails is run once more, alone and at
/// the app's own pace. An expectation that then holds was flaky; a failure of the app counts in either attempt.
pub fn run(
    session: &mut Session<'_>,
    suite: &Suite,
    results: &mut SuiteResults,
    show: &mut dyn FnMut(&TestOutcome),
) -> Result<()> {
    let shares_data = session.restores_server() || suite.keeps_data;
    let launcher = if session.settings().jobs > 1 { session.take_launcher() } else { None };
    let may_run_together = |test: &&Test| launcher.is_some() && !(shares_data && test.writes);
    let (together, alone): (Vec<_>, Vec<_>) = suite.tests.iter().partition(may_run_together);
    let mut alone: Vec<_> = alone.into_iter().map(|test| (test, None)).collect();
    let mut done = |outcome: TestOutcome| {
        show(&outcome);
        results.outcomes.push(outcome);
    };
    let mut done_unless_failed = |test, outcome: TestOutcome| match outcome.fault {
        Some(fault) => alone.push((test, Some(fault))),
        None => done(outcome),
    };
    let mut others = CodeCoverage::default();
    let ran = run_together(session, launcher, suite, together, &mut others, &mut done_unless_failed);
    let finish = |(test, fault)| run_alone(session, suite, test, fault).map(&mut done);
    let ran = ran.and_then(|()| alone.into_iter().try_for_each(finish));
    results.outcomes.sort_by_key(|outcome| suite.tests.iter().position(|test| test.name == outcome.name));
    results.coverage = session.coverage();
    results.coverage.iter_mut().for_each(|own| own.merge(others.clone()));
    ran
}

fn run_alone(
    session: &mut Session<'_>,
    suite: &Suite,
    test: &Test,
    earlier: Option<FailedStep>,
) -> Result<TestOutcome> {
    let attempt = |session: &mut Session<'_>, suspect: usize| {
        let began = Instant::now();
        outcome(TestRun::begin(session, test)?, suite, began, suspect)
    };
    let (first, time) = match earlier {
        Some(fault) => (fault, Duration::ZERO),
        None => match attempt(session, 0)? {
            TestOutcome { fault: Some(fault), time, .. } => (fault, time),
            passed => return Ok(passed),
        },
    };
    let second =
        session.in_mode(session.mode().in_real_time(), |session| attempt(session, first.path.len()))?;
    let second = TestOutcome { time: time + second.time, ..second };
    if second.fault.as_ref().is_some_and(|fault| !fault.failures.is_empty()) {
        return Ok(second);
    }
    for failure in &first.failures {
        if !needs_moved_clock(session, &first.path, failure)? {
            return Ok(TestOutcome { fault: Some(first), ..second });
        }
    }
    let is_flaky = second.fault.is_none() && first.failures.is_empty();
    Ok(TestOutcome { flake: is_flaky.then_some(first), ..second })
}

/// Each browser takes the next test that is left. This thread's is one of them.
fn run_together<'s>(
    session: &mut Session<'_>,
    launcher: Option<Launcher>,
    suite: &Suite,
    tests: Vec<&'s Test>,
    coverage: &mut CodeCoverage,
    done: &mut dyn FnMut(&'s Test, TestOutcome),
) -> Result<()> {
    let (Some(launch), false) = (launcher, tests.is_empty()) else { return Ok(()) };
    session.restore_server()?;
    let (jobs, renews) = (usize::from(session.settings().jobs).min(tests.len()), !session.restores_server());
    let queue = Mutex::new(tests.into_iter());
    let work = |session: &mut Session<'_>, report: &mut dyn FnMut(&'s Test, TestOutcome)| -> Result<()> {
        while let Some(test) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let began = Instant::now();
            report(test, outcome(TestRun::begin_on_same_server(session, test, renews)?, suite, began, 0)?);
        }
        Ok(())
    };
    let (sender, reports) = channel();
    std::thread::scope(|scope| {
        let spawn = |number| {
            let (sibling, sender, launch, work) =
                (session.for_worker(number as u16), sender.clone(), &launch, &work);
            scope.spawn(move || -> Result<_> {
                let mut session = sibling(launch()?);
                work(&mut session, &mut |test, outcome| drop(sender.send((test, outcome))))?;
                Ok(session.coverage())
            })
        };
        let threads: Vec<_> = (1..jobs).map(spawn).collect();
        let mut result = work(session, &mut |test, outcome| {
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
fn outcome(mut run: TestRun<'_, '_>, suite: &Suite, began: Instant, suspect: usize) -> Result<TestOutcome> {
    let (mut fault, last) = (None, run.test.steps.len());
    for steps in 0..=last {
        let is_suspect = steps > 0 && steps == suspect;
        let before = if is_suspect { picture(run.session, &run.test.steps[steps - 1].step) } else { None };
        let unmet = unmet_expectations(&mut run, steps)?;
        let mut failures = new_failures(&mut run, suite);
        let has_failed = !unmet.is_empty() || !failures.is_empty();
        let screenshot = if has_failed { run.session.screenshot() } else { None };
        if failures.is_empty() && (has_failed || steps == last) {
            run.probe(|failure| suite.knows(failure))?;
            failures = new_failures(&mut run, suite);
        }
        if !unmet.is_empty() || !failures.is_empty() {
            let screenshot = screenshot.or_else(|| run.session.screenshot());
            let path = run.test.steps[..steps].iter().map(|each| each.step.clone()).collect();
            let mismatches = failures.iter().map(mismatch_of).chain(unmet).collect();
            fault = Some(FailedStep { path, mismatches, failures, before, screenshot });
            break;
        }
    }
    Ok(TestOutcome { name: run.test.name.clone(), time: began.elapsed(), fault, flake: None })
}

/// A screenshot, and where the step's control is in it.
fn picture(session: &mut Session<'_>, step: &Step) -> Option<(Vec<u8>, Option<WidgetOutline>)> {
    let target = step.resolve(&session.observed()?.snapshot).and_then(|action| action.target);
    let outline = target.and_then(|target| session.outline(target));
    Some((session.screenshot()?, outline))
}

/// Takes the last of this many steps, and judges what is then seen.
fn unmet_expectations(run: &mut TestRun<'_, '_>, steps: usize) -> Result<Vec<Mismatch>> {
    if steps > 0 && run.step(steps - 1)?.is_none() {
        let seen = hindrance(&run.test.steps[steps - 1].step, run.session);
        return Ok(vec![Mismatch { expected: Mismatch::STEP.to_owned(), seen }]);
    }
    let (broken, observed) = (run.unmet_expectations(steps)?, run.session.observed());
    let seen =
        |each: &Expectation| observed.as_ref().map_or(STOPPED.to_owned(), |now| each.seen(&now.snapshot));
    Ok(broken.iter().map(|each| Mismatch { expected: run.described(each), seen: seen(each) }).collect())
}

/// Those since the last call. One that has stopped the app counts even if it is known.
fn new_failures(run: &mut TestRun<'_, '_>, suite: &Suite) -> Vec<Failure> {
    let has_stopped = run.session.observed().is_none();
    run.log.failures.drain(..).filter(|failure| has_stopped || !suite.knows(failure)).collect()
}

pub fn mismatch_of(failure: &Failure) -> Mismatch {
    Mismatch { expected: "no failure".to_owned(), seen: format!("[{}] {}", failure.kind, failure.message) }
}
