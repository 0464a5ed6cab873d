//! A person's part in a run: they take all the steps, or they help where exploring is stuck, as the ReGUI paper proposes.
//!
//! The steps that a helping person takes from the start are a demonstration. The strategy could not find them, so they
//! are repeated after every other reset, and whenever nothing new has come for a while. It explores on from their end.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use statewalk_engine::{
    FollowPolicy, FollowResult, Observation, ObservedAfter, PathObserver, PathStep, PersonTurn, Result,
    Session, follow,
};
use statewalk_ui::RunStopReason;

use super::shared::SharedState;
use super::worker::Worker;

/// Exploring is stuck after this many steps with no new state.
const STUCK_STEPS: usize = 150;
/// After this many steps with no new state, a demonstration is repeated.
const REPEAT_STEPS: usize = 25;
/// How long the person has for their first step.
const FIRST_STEP_TIME: Duration = Duration::from_secs(60);
const NEXT_STEP_TIME: Duration = Duration::from_secs(8);

/// Records a person's steps until they close the app, or there is another reason to stop.
pub fn record_person(worker: &mut Worker<'_>, show: &mut dyn FnMut(&Session)) -> Result<()> {
    let mut has_left = !worker.session.hand_over(true)?;
    loop {
        show(&worker.session);
        if let Some(reason) = if has_left { Some(RunStopReason::Closed) } else { worker.reason_to_stop() } {
            worker.shared.stop(reason);
            return Ok(());
        }
        has_left = watch(worker)? == PersonTurn::Left;
    }
}

fn watch(worker: &mut Worker<'_>) -> Result<PersonTurn> {
    let (turn, seen) = worker.session.watch_person()?;
    worker.add_failures(&seen).map(|()| turn)
}

/// Asks a person for demonstrations, and repeats them.
#[derive(Default)]
pub struct Assistance {
    demonstrations: Vec<Vec<PathStep>>,
    resets: usize,
    known_states: usize,
    /// The run's steps when a state was last new.
    last_new_state: usize,
    /// The run's steps when a demonstration was last repeated.
    last_repeat: usize,
    /// Whether the person had nothing more to show.
    is_over: bool,
}

impl Assistance {
    pub fn help_if_stuck(&mut self, worker: &mut Worker<'_>, show: &mut dyn FnMut(&Session)) -> Result<()> {
        let states = worker.session.recorder().model.states.len();
        let steps = worker.run_steps();
        if states > self.known_states {
            (self.known_states, self.last_new_state) = (states, steps);
        }
        let stop = worker.reason_to_stop();
        let is_stuck =
            stop.map_or(steps > self.last_new_state + STUCK_STEPS, |stop| stop == RunStopReason::Exhausted);
        let is_repeat_due = steps > self.last_new_state.max(self.last_repeat) + REPEAT_STEPS;
        if is_stuck && !self.is_over {
            self.ask_person(worker, show)?;
        } else if is_repeat_due && stop.is_none() && !self.demonstrations.is_empty() {
            worker.reset()?;
            self.repeat(worker)?;
        }
        Ok(())
    }

    pub fn after_reset(&mut self, worker: &mut Worker<'_>) -> Result<()> {
        self.resets += 1;
        if self.resets % 2 == 1 { self.repeat(worker) } else { Ok(()) }
    }

    fn ask_person(&mut self, worker: &mut Worker<'_>, show: &mut dyn FnMut(&Session)) -> Result<()> {
        let began = Instant::now();
        worker.reset()?;
        watch_until_pause(worker, show)?;
        worker.person_time += began.elapsed();
        self.known_states = worker.session.recorder().model.states.len();
        self.last_new_state = worker.run_steps();
        let taken = &worker.session.history().0;
        self.is_over = taken.is_empty();
        if !self.is_over {
            let steps = taken.iter().map(|taken| PathStep { class: taken.class, ..taken.step().into() });
            self.demonstrations.push(steps.collect());
            // The strategy has yet to find out that there is more to try.
            worker.goes_on_until = self.last_new_state + STUCK_STEPS;
        }
        worker.look_again()
    }

    /// Repeats the demonstration whose turn it is.
    fn repeat(&mut self, worker: &mut Worker<'_>) -> Result<()> {
        let Some(steps) = self.demonstrations.last().cloned() else { return Ok(()) };
        self.demonstrations.rotate_right(1);
        self.last_repeat = worker.run_steps();
        follow(&mut worker.session, &steps, FollowPolicy::CONTINUE, &mut FailureCollector(worker.shared))?;
        worker.look_again()
    }
}

/// If the person closes the window, the run ends.
fn watch_until_pause(worker: &mut Worker<'_>, show: &mut dyn FnMut(&Session)) -> Result<()> {
    let mut deadline = Instant::now() + FIRST_STEP_TIME;
    worker.session.hand_over(true)?;
    while Instant::now() < deadline {
        show(&worker.session);
        match watch(worker)? {
            PersonTurn::Idle => {}
            PersonTurn::Stepped | PersonTurn::Busy => deadline = Instant::now() + NEXT_STEP_TIME,
            PersonTurn::Left => {
                worker.shared.stop(RunStopReason::Closed);
                return worker.session.recover();
            }
        }
    }
    worker.session.hand_over(false).map(drop)
}

/// Adds the failures along a path to the run's findings.
struct FailureCollector<'a>(&'a SharedState<'a>);

impl PathObserver for FailureCollector<'_> {
    fn observe(&mut self, session: &mut Session, _: ObservedAfter, seen: &Observation) -> FollowResult {
        self.0.add_failures(session, seen).map(ControlFlow::Continue)
    }
}
