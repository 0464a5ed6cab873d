//! Describes a step so that it can be understood, and taken again, without the snapshot on which it was taken.

use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{Action, Digest, Gesture, Pattern, Role, Step, ValueClass};

use crate::observation::menus::full_name;
use crate::{ControlId, Event, EventId, ObservedScreen, only_unfolds};

/// A step as it was taken, without its result. A log keeps equal steps once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TakenStep {
    pub event: EventId,
    /// Unlike `event`, this tells Escape in one dialog from Escape in another.
    pub(crate) event_in_window: EventId,
    pub step: Arc<Step>,
    pub class: ValueClass,
    /// The controls stand in for the step's locators where those name data that is no longer there.
    pub controls: Action<ControlId>,
    pub(crate) only_unfolds: bool,
    /// Whether the box that it clicked was then ticked.
    pub(crate) ticks: Option<bool>,
    /// For a click on a menu item, the names of its menus and its own.
    menu_path: Option<String>,
}

impl TakenStep {
    pub fn new(before: &ObservedScreen, action: &Action, class: ValueClass) -> Self {
        let snapshot = &before.snapshot;
        let is_clicked_item =
            |&target: &_| action.gesture == Gesture::Click && snapshot[target].role == Role::MenuItem;
        Self {
            event: before.event(action, class),
            event_in_window: Event::id(before, action, class),
            step: Arc::new(action.located(snapshot)),
            class,
            controls: action.map(|&handle| before.identity(handle).control),
            only_unfolds: only_unfolds(snapshot, action),
            ticks: action.target.and_then(|target| snapshot[target].checked).map(|was| !was),
            menu_path: action.target.filter(is_clicked_item).map(|item| full_name(snapshot, item)),
        }
    }

    /// Replaces the locators by others that have found the same widgets.
    pub fn with_locators(self, step: Step) -> Self {
        Self { step: Arc::new(step), ..self }
    }

    pub(crate) fn describe(&self) -> String {
        self.menu_path.clone().unwrap_or_else(|| self.step.to_string())
    }
}

/// Returns a hash of the name of the step's target, without the data in that name.
pub fn target_label(step: &Step) -> Digest {
    let name = step.target.as_ref().and_then(|target| target.name.as_ref());
    Digest::of(&mask(name.map_or("", Pattern::text)))
}
