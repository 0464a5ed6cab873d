//! Describes a step that a test should take, and picks its widget once the screen is known.

use statewalk_model::{ControlId, Event, EventId, LoggedStep, ObservedScreen};
use statewalk_ui::{Action, Handle, Locator, Role, Step};

use crate::TypedWords;
use crate::expectations::may_leave_page;

#[derive(Clone, Debug)]
pub struct PlannedStep {
    pub event: EventId,
    /// The step as it was once taken.
    pub step: Step,
    /// Whether the box that it clicks is then to be ticked.
    pub ticks: Option<bool>,
}

/// Returns the widget's own texts, or those of its row.
fn whole(observed: &ObservedScreen, handle: Handle) -> impl Iterator<Item = &str> {
    let row =
        if observed.identity(handle).repeats { observed.snapshot.enclosing(handle, Role::Row) } else { None };
    observed.snapshot.subtree(row.unwrap_or(handle)).map(|(_, widget)| widget.name.as_str())
}

fn may_use(observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> bool {
    observed.snapshot[handle].is_usable()
        && !whole(observed, handle).any(|text| words.has_foreign(text))
        && !may_leave_page(observed, handle, words)
}

fn is_own(observed: &ObservedScreen, handle: Handle, words: &TypedWords) -> bool {
    whole(observed, handle).any(|text| words.has_own(text))
}

/// Chooses a widget that a test may use among look-alikes. It prefers an unticked one that the test has made.
pub fn choose_among(
    observed: &ObservedScreen,
    handles: impl Iterator<Item = Handle>,
    words: &TypedWords,
) -> Option<Handle> {
    let rank = |&handle: &Handle| {
        (!is_own(observed, handle, words), observed.snapshot[handle].checked == Some(true))
    };
    handles.filter(|&handle| may_use(observed, handle, words)).min_by_key(rank)
}

impl PlannedStep {
    pub fn new(event: EventId, step: &Step) -> Self {
        Self { event, step: step.clone(), ticks: None }
    }

    pub fn of(logged: &LoggedStep) -> Self {
        Self { event: logged.event, step: Step::clone(&logged.step), ticks: logged.ticks }
    }

    /// Among several rows, this prefers one that the test has made, and then the original one. It never touches what
    /// other tests or exploring have left on a server, since a fresh server lacks that.
    pub fn action(&self, event: &Event, observed: &ObservedScreen, words: &TypedWords) -> Option<Action> {
        let snapshot = &observed.snapshot;
        let choose = |control: ControlId, former: &Locator, other: Option<Handle>| {
            let former = former.candidates(snapshot);
            let handles = snapshot.iter().map(|(handle, _)| handle).filter(|&handle| Some(handle) != other);
            let fitting = handles.filter(|&handle| observed.identity(handle).control == control);
            fitting.filter(|&handle| may_use(observed, handle, words)).min_by_key(|&handle| {
                let is_done = self.ticks.is_some() && snapshot[handle].checked == self.ticks;
                (is_done, !is_own(observed, handle, words), !former.contains(&handle))
            })
        };
        let mut action = Action::global(self.step.gesture.clone());
        if let Some(former) = &self.step.target {
            action.target = Some(choose(event.control, former, None)?);
        }
        if let Some((former, control)) = self.step.onto.as_ref().zip(event.onto) {
            action.onto = Some(choose(control, former, action.target)?);
        }
        (Event::id(observed, &action, event.class) == self.event).then_some(action)
    }
}
