//! One test on the app, a step at a time. Running, checking, updating and transcribing all go through here.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use statewalk_engine::{
    FollowPolicy, FollowResult, FoundStep, Observation, ObservedAfter, PathObserver, Result, Session, follow,
    probe_all,
};
use statewalk_model::ObservedScreen;
use statewalk_ui::{Action, Expectation, Failure, Locator, Snapshot, Test, number_in};

pub struct TestRun<'s, 'a> {
    pub session: &'s mut Session<'a>,
    /// The test with the made-up words of this run.
    pub test: Test,
    pub log: TestLog,
    /// Each stored word, and the one that stands in for it.
    renamed: Vec<(String, String)>,
    /// The number that each counting widget had when the test first looked at it.
    first_numbers: HashMap<Locator, i64>,
}

/// What has happened in a test so far.
#[derive(Default)]
pub struct TestLog {
    pub failures: Vec<Failure>,
    pub has_written: bool,
    /// Whether a request of the app has gone without its answer.
    pub lacks_answer: bool,
    /// Whether a request of the app has been answered with 401.
    pub lacks_session: bool,
    /// Whether the last step loaded a new page.
    pub step_loaded: bool,
    /// Whether the last step sent data to the server.
    pub step_wrote: bool,
}

impl TestLog {
    fn add(&mut self, seen: &Observation) {
        self.failures.extend_from_slice(&seen.failures);
        self.has_written |= seen.wrote;
        self.lacks_answer |= seen.lacks_answer;
        self.lacks_session |= seen.lacks_session;
    }
}

/// An action, and the screen that it was taken on.
pub type TakenAction = (Action, Arc<ObservedScreen>);

/// Is called once a step's control is found. It keeps the step from being taken by returning `Break`.
pub type BeforeStep<'f> = &'f mut dyn FnMut(&mut Session<'_>, &FoundStep) -> FollowResult;

struct StepObserver<'o, 'f> {
    log: &'o mut TestLog,
    before_step: BeforeStep<'f>,
    /// The state that the step's box is to have.
    ticks: Option<bool>,
    taken: Option<TakenAction>,
}

impl PathObserver for StepObserver<'_, '_> {
    fn before_step(&mut self, session: &mut Session<'_>, step: &FoundStep) -> FollowResult {
        let flow = (self.before_step)(session, step)?;
        let is_so_already = self.ticks.is_some()
            && step.action.target.is_some_and(|it| step.before.snapshot[it].checked == self.ticks);
        if flow.is_break() || !is_so_already {
            return Ok(flow);
        }
        (self.log.step_loaded, self.log.step_wrote) = (false, false);
        self.taken = Some((step.action.clone(), step.before.clone()));
        Ok(ControlFlow::Break(()))
    }

    fn observe(&mut self, _: &mut Session, after: ObservedAfter, seen: &Observation) -> FollowResult {
        self.log.add(seen);
        if let ObservedAfter::Step(step) = after {
            self.taken = Some((step.action.clone(), step.before.clone()));
            (self.log.step_loaded, self.log.step_wrote) = (seen.loaded, seen.wrote);
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl<'s, 'a> TestRun<'s, 'a> {
    /// Restores the server where that can be done, and resets the client.
    pub fn begin(session: &'s mut Session<'a>, test: &Test) -> Result<Self> {
        session.restore_server()?;
        let renews_words = !session.restores_server();
        Self::begin_on_same_server(session, test, renews_words)
    }

    /// Resets only the client. If it `renews` words, a test that writes types some that the server has not seen.
    pub fn begin_on_same_server(session: &'s mut Session<'a>, test: &Test, renews: bool) -> Result<Self> {
        let (mut test, mut renamed, mut log) = (test.clone(), Vec::new(), TestLog::default());
        if renews && test.writes {
            renamed.extend(test.words().into_iter().map(|old| (old, session.new_word())));
            renamed.iter().for_each(|(old, new)| test.replace(old, new));
        }
        log.add(&session.reset_client()?);
        // What the app sends as it opens is not the test's doing.
        log.has_written = false;
        Ok(Self { session, test, log, renamed, first_numbers: HashMap::new() })
    }

    /// The test as it is now, with its stored words.
    pub fn finish(mut self) -> Test {
        self.renamed.iter().for_each(|(old, new)| self.test.replace(new, old));
        self.test
    }

    /// Returns nothing if the step could not be taken.
    pub fn step(&mut self, index: usize) -> Result<Option<TakenAction>> {
        self.step_with(index, &mut |_, _| Ok(ControlFlow::Continue(())))
    }

    pub fn step_with(&mut self, index: usize, before_step: BeforeStep<'_>) -> Result<Option<TakenAction>> {
        let ticks = self.test.steps[index].ticks;
        let mut observer = StepObserver { log: &mut self.log, before_step, ticks, taken: None };
        let path = [self.test.steps[index].step.clone().into()];
        follow(self.session, &path, FollowPolicy::CONTINUE, &mut observer)?;
        Ok(observer.taken)
    }

    /// The expectations that do not hold after this many steps, even once the app's late work is done.
    pub fn unmet_expectations(&mut self, steps: usize) -> Result<Vec<Expectation>> {
        let mut waits = 0;
        loop {
            let (observed, mut unmet) = (self.session.observed(), self.test.expected(steps).to_vec());
            unmet.retain(|each| {
                !observed.as_ref().is_some_and(|observed| self.holds(each, &observed.snapshot))
            });
            if unmet.is_empty() || waits == FollowPolicy::MOST_WAITS {
                return Ok(unmet);
            }
            let Some(seen) = self.session.wait()? else { return Ok(unmet) };
            self.log.add(&seen);
            waits += 1;
        }
    }

    fn holds(&mut self, expectation: &Expectation, snapshot: &Snapshot) -> bool {
        let Expectation::Number { of, plus } = expectation else { return expectation.holds(snapshot) };
        number_in(of, snapshot).is_some_and(|number| {
            *self.first_numbers.entry(of.clone()).or_insert(number - plus) + plus == number
        })
    }

    /// What is expected, in words.
    pub fn described(&self, expectation: &Expectation) -> String {
        match expectation {
            Expectation::Number { of, plus } if let Some(first) = self.first_numbers.get(of) => {
                format!("{of} has the number {}", first + plus)
            }
            _ => expectation.to_string(),
        }
    }

    /// Ends the test with the oracles' probes, such as whether a dialog that it has left open can be closed.
    pub fn probe(&mut self, is_known: impl Fn(&Failure) -> bool) -> Result<()> {
        probe_all(self.session, is_known).map(|seen| self.log.add(&seen))
    }
}
