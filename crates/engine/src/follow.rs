//! The one way to take the steps of a path on the app.
//!
//! Replays, shrinking, tests, plans and live checks differ only in their [`FollowPolicy`], and in the [`PathObserver`] that is
//! told of each step. They find controls, wait, obey the guard and ask the oracles in the same way.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use statewalk_model::ObservedScreen;
use statewalk_ui::{Action, Step, ValueClass, in_place_of};

use crate::{Observation, PathStep, Result, Session};

/// A widget that is drawn anew between the look and the press is gone, but its successor is not.
const MOST_PRESSES: usize = 2;
/// What is seen after a hang or a crash.
pub const STOPPED: &str = "the app has stopped";

#[derive(Clone, Copy)]
pub struct FollowPolicy {
    /// Whether the path begins with a reset. Otherwise it goes on from the screen that is shown.
    pub resets: bool,
    /// Whether made-up words are replaced by new ones, since a server may refuse a name that it has seen.
    pub renews_words: bool,
    /// Whether the app's late work is waited for when a control is missing.
    pub waits: bool,
    /// Whether a look-alike may stand in for a control, and a step that cannot be taken is left out.
    pub is_lenient: bool,
    /// No step is begun after this, and the path then counts as diverged.
    pub deadline: Option<Instant>,
}

impl FollowPolicy {
    /// Work that is waited for may start more work, this many times over.
    pub const MOST_WAITS: usize = 3;

    /// Takes every step from a reset.
    pub const REPLAY: Self =
        Self { resets: true, renews_words: true, waits: true, is_lenient: false, deadline: None };
    /// Takes those steps from a reset that can be taken.
    pub const LENIENT: Self = Self { is_lenient: true, ..Self::REPLAY };
    /// Takes every step as it is written, from the screen that is shown.
    pub const CONTINUE: Self = Self { resets: false, renews_words: false, ..Self::REPLAY };
}

/// A step of the path whose control has been found.
pub struct FoundStep {
    /// The step with the words that are typed this time.
    pub step: Step,
    pub action: Action,
    pub class: ValueClass,
    pub before: Arc<ObservedScreen>,
}

/// What an observation came after.
#[derive(Clone, Copy)]
pub enum ObservedAfter<'s> {
    Reset,
    /// A wait for the app's late work.
    Wait,
    /// A press that did not happen, because its control had gone or was covered by then.
    Refusal,
    Step(&'s FoundStep),
}

/// `Break` ends the path early.
pub type FollowResult = Result<ControlFlow<()>>;

/// Is told what happens along a path, and may end it.
pub trait PathObserver {
    /// Finds the control of a step in another way, when its locators find none.
    fn stand_in(&self, _step: &Step, _scene: &ObservedScreen) -> Option<Action> {
        None
    }

    /// Is called again for the same step if the app refuses the first press.
    fn before_step(&mut self, _session: &mut Session<'_>, _step: &FoundStep) -> FollowResult {
        Ok(ControlFlow::Continue(()))
    }

    fn observe(&mut self, session: &mut Session, after: ObservedAfter, seen: &Observation) -> FollowResult;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    Completed,
    /// The observer ended it.
    Stopped,
    /// The step with this index could not be taken.
    Diverged(usize),
}

/// Takes the steps in order. The session's history then holds those that were taken.
pub fn follow(
    session: &mut Session<'_>,
    path: &[PathStep],
    policy: FollowPolicy,
    observer: &mut dyn PathObserver,
) -> Result<PathEnd> {
    if policy.resets {
        let seen = session.reset()?;
        if observer.observe(session, ObservedAfter::Reset, &seen)?.is_break() {
            return Ok(PathEnd::Stopped);
        }
    }
    for (index, step) in path.iter().enumerate() {
        if policy.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Ok(PathEnd::Diverged(index));
        }
        let step = if policy.renews_words { session.with_new_words(step) } else { step.clone() };
        match take(session, &step, policy, observer)? {
            ControlFlow::Break(()) => return Ok(PathEnd::Stopped),
            ControlFlow::Continue(false) if !policy.is_lenient => return Ok(PathEnd::Diverged(index)),
            ControlFlow::Continue(_) => {}
        }
    }
    Ok(PathEnd::Completed)
}

/// Returns whether the step was taken, unless the observer ends the path.
fn take(
    session: &mut Session<'_>,
    step: &PathStep,
    policy: FollowPolicy,
    observer: &mut dyn PathObserver,
) -> Result<ControlFlow<(), bool>> {
    let (mut presses, mut waits) = (0, 0);
    while presses < MOST_PRESSES {
        let (after, seen) = if let Some(found) = find(session, step, policy, observer) {
            if observer.before_step(session, &found)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
            let seen = session.act(&found.action, found.class)?;
            if !seen.refused {
                let flow = observer.observe(session, ObservedAfter::Step(&found), &seen)?;
                return Ok(flow.map_continue(|()| true));
            }
            presses += 1;
            (ObservedAfter::Refusal, seen)
        } else if policy.waits
            && waits < FollowPolicy::MOST_WAITS
            && let Some(seen) = session.wait()?
        {
            waits += 1;
            (ObservedAfter::Wait, seen)
        } else {
            break;
        };
        if observer.observe(session, after, &seen)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(false))
}

/// A control that the guard forbids counts as missing.
fn find(
    session: &Session<'_>,
    step: &PathStep,
    policy: FollowPolicy,
    observer: &dyn PathObserver,
) -> Option<FoundStep> {
    let before = session.observed()?;
    let (snapshot, loosest) = (&before.snapshot, step.loose.as_ref().unwrap_or(&step.exact));
    let mut action = step.exact.resolve(snapshot).or_else(|| step.loose.as_ref()?.resolve(snapshot));
    if action.is_none() && policy.is_lenient {
        // The steps that shrinking has cut may have made or removed the control's look-alikes.
        action = loosest.try_map(|locator| locator.guess(snapshot));
    }
    let action = action.or_else(|| observer.stand_in(&step.exact, &before))?;
    session.allows(&action).then(|| FoundStep { step: step.exact.clone(), action, class: step.class, before })
}

/// Says why the step cannot be taken on the screen that is shown.
pub fn hindrance(step: &Step, session: &Session<'_>) -> String {
    let Some(observed) = session.observed() else { return STOPPED.to_owned() };
    let missing =
        step.target.iter().chain(&step.onto).find(|locator| locator.find(&observed.snapshot).is_none());
    match (missing, step.resolve(&observed.snapshot)) {
        (Some(locator), _) => in_place_of(locator, &observed.snapshot),
        (None, Some(action)) if !session.allows(&action) => {
            "an avoid rule, or the guard of the account, forbids it".to_owned()
        }
        (None, Some(action)) if action.target.is_some_and(|target| observed.snapshot[target].disabled) => {
            "it is disabled".to_owned()
        }
        _ => "the app does not take it".to_owned(),
    }
}
