//! Describes something that a person can do, so that it can be done again on any screen that offers it.

use std::fmt;

use statewalk_ui::{Abilities, Action, Gesture, Handle, Locator, Role, Step, ValueClass, Widget};
use url::Url;

use crate::observation::menus::path_of;
use crate::{ControlId, EventId, ObservedScreen};

#[derive(Clone, Debug)]
pub struct Event {
    /// The step as it was first seen. If it types and was never tried, its text is empty.
    pub step: Step,
    pub class: ValueClass,
    /// For a gesture with no target, this is the modal dialog or else the window.
    pub control: ControlId,
    pub onto: Option<ControlId>,
    /// The form or dialog that holds its control.
    pub form: Option<ControlId>,
    /// The menus that lead to its control, and the control's own name.
    pub path: Vec<String>,
    /// Whether its control sends a form, or it is Enter in a field.
    pub sends: bool,
    /// Whether it is in a header, menu, sidebar or the like.
    pub is_furniture: bool,
    /// Whether its control says that it opens and closes something.
    pub expands: bool,
    /// Whether its control is in a row of the content.
    pub repeats: bool,
    /// What its control has in common with those of other kinds of row.
    pub in_any_row: ControlId,
    /// Whether it is named after a text that was typed, so that each text makes another event.
    pub is_data: bool,
    /// Whether its control is made for this gesture, or it often had an effect. Any other event was only a guess.
    pub is_real: bool,
}

/// Returns the widget that an action is aimed at.
fn subject(observed: &ObservedScreen, action: &Action) -> Handle {
    action.target.or(observed.snapshot.modal()).unwrap_or(Handle::ROOT)
}

/// Whether the gesture changes what a field of this role holds.
pub(crate) fn is_edit(gesture: &Gesture, role: Option<Role>) -> bool {
    match gesture {
        Gesture::Click => matches!(role, Some(Role::Checkbox | Role::Radio)),
        Gesture::Type { .. } | Gesture::Select { .. } | Gesture::Slide { .. } | Gesture::Upload => true,
        _ => false,
    }
}

pub(super) fn is_enter_in_field(gesture: &Gesture, widget: &Widget) -> bool {
    *gesture == Gesture::key("Enter") && widget.can.contains(Abilities::TYPE)
}

/// Whether the gesture is Enter in a field, or a click on a form's submit button.
pub(crate) fn sends_form(gesture: &Gesture, widget: &Widget) -> bool {
    is_enter_in_field(gesture, widget) || (*gesture == Gesture::Click && widget.submits)
}

impl Event {
    /// Unlike [`ObservedScreen::event`], it tells Escape in one dialog from Escape in another.
    pub fn id(observed: &ObservedScreen, action: &Action, class: ValueClass) -> EventId {
        let target = (!action.gesture.is_jump()).then(|| subject(observed, action));
        observed.event(&Action { target, ..action.clone() }, class)
    }

    pub fn new(observed: &ObservedScreen, action: &Action, class: ValueClass) -> Self {
        let (snapshot, handle) = (&observed.snapshot, subject(observed, action));
        let (widget, control) = (&snapshot[handle], |handle: Handle| observed.identity(handle).control);
        let sends = sends_form(&action.gesture, widget);
        let is_declared = match action.gesture {
            Gesture::Click => widget.can.contains(Abilities::CLICK) && widget.role != Role::Backdrop,
            _ => sends || is_edit(&action.gesture, None),
        };
        let hinted = |&handle: &Handle| {
            let loose = Locator::loose(snapshot, handle);
            let place = if observed.identity(handle).repeats { None } else { loose.place };
            Locator { hint: Locator::of(snapshot, handle).hint, place, ..loose }
        };
        Self {
            step: action.map(hinted),
            class,
            control: control(handle),
            onto: action.onto.map(control),
            form: snapshot.enclosing(handle, Role::Form).or(snapshot.modal()).map(control),
            path: path_of(snapshot, handle),
            sends,
            is_furniture: snapshot.in_furniture(handle),
            expands: widget.expanded.is_some(),
            repeats: observed.identity(handle).repeats,
            in_any_row: observed.identity(handle).in_any_row,
            is_data: false,
            is_real: is_declared,
        }
    }

    /// Returns what a person would first do with a control. A link out of the app has no usual gesture.
    pub fn usual_gesture(widget: &Widget, url: &str) -> Option<Gesture> {
        let origin =
            |url: &str| Some(Url::parse(url).ok().filter(|url| url.scheme() != "javascript")?.origin());
        let can = |ability| widget.can.contains(ability);
        let options = widget.field.iter().flat_map(|field| &field.options);
        let mut others = options.filter(|option| **option != widget.value);
        Some(match () {
            _ if origin(&widget.link).is_some_and(|link| Some(link) != origin(url)) => return None,
            _ if can(Abilities::TYPE) => Gesture::typing(""),
            _ if can(Abilities::SELECT) => Gesture::Select { option: others.next()?.clone() },
            _ if can(Abilities::UPLOAD) => Gesture::Upload,
            _ if can(Abilities::SLIDE) => Gesture::Slide { percent: 100 },
            _ if can(Abilities::CLICK) && widget.role != Role::Backdrop => Gesture::Click,
            _ => return None,
        })
    }

    pub(crate) fn leads_out(widget: &Widget, url: &str) -> bool {
        !widget.link.is_empty() && Self::usual_gesture(widget, url).is_none()
    }

    pub fn role(&self) -> Option<Role> {
        self.step.target.as_ref().map(|target| target.role)
    }

    /// Whether it changes what a field holds.
    pub fn is_edit(&self) -> bool {
        is_edit(&self.step.gesture, self.role())
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.step.gesture, Gesture::Type { .. })
    }

    /// Whether it is real input to the app. The browser's own buttons and system events are left out of the graphs.
    pub fn is_of_the_app(&self) -> bool {
        self.is_real && !self.step.gesture.is_jump() && !matches!(self.step.gesture, Gesture::System { .. })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match self.class {
            ValueClass::Valid => "a valid value",
            ValueClass::Empty => "nothing",
            ValueClass::Wrong => "a wrong value",
            ValueClass::Partial => "the start of a word",
            ValueClass::Seen => "words from the screen",
            ValueClass::Boundary => "a value at its limit",
            ValueClass::NonLatin => "non-Latin text",
            ValueClass::Odd => "an odd value",
        };
        match &self.step.target {
            Some(target) if self.is_typing() => write!(f, "Fill {target} with {value}"),
            _ => self.step.fmt(f),
        }
    }
}
