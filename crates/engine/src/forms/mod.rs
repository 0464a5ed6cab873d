//! Which fields belong to a button, and what is still to be done to them before it is pressed.

pub mod values;

use statewalk_ui::{
    Abilities, Action, Field, Gesture, Handle, Role, Snapshot, ValueClass, Widget, WindowKind,
};

use values::FieldRequirements;

use crate::wording;
use crate::words::{ACCOUNT, EMAIL, Meanings, USERNAME};
pub use values::{FormValues, without_tokens};

wording!(
    SENDS = r"^\W*(save|submit|send|ok|add|create|apply|search|find|go|continue|next|finish|done|confirm|import|upload",
    r"|update|sign|log|register|join|book|pay|order|post|calculate|get|show|start|subscribe|replace|rename)\b"
);
wording!(LEAVES_FORM = r"^\W*(cancel|close|back|previous|reset|clear|discard|delete|remove|start over)\b");
wording!(FILTER = r"^filter\b");
wording!(SEARCHES = r"search|filter|find|look ?up|start typing");
wording!(CONSENT = r"agree|accept|terms|consent|confirm|understand");
wording!(NO_CHOICE = r"^\W*$|^\W*(select|choose|pick|please)\b");

/// A form with more empty fields than this is a page of settings, where empty is a setting too.
const MOST_OPTIONAL: usize = 16;
/// Among more buttons than this, only one that says so is taken to send the fields.
const FEW_BUTTONS: usize = 4;

/// All that a field is called, by its page and by its developer.
pub fn label_of(widget: &Widget) -> String {
    let (key, autocomplete) =
        widget.field.as_ref().map_or(("", ""), |field| (&field.key, &field.autocomplete));
    format!("{} {key} {autocomplete} {}", widget.name, widget.hint)
}

pub fn searches(widget: &Widget) -> bool {
    let says_so = |field: &Field| field.kind == "search" || SEARCHES.is_match(&field.placeholder);
    SEARCHES.is_match(&widget.name) || widget.field.as_deref().is_some_and(says_so)
}

/// A box that filters a list in a form is no part of what the form sends.
pub fn only_filters(widget: &Widget) -> bool {
    FILTER.is_match(&widget.name) && widget.field.as_ref().is_some_and(|field| field.key.is_empty())
}

/// What a field's label, key, `autocomplete` and type speak of.
pub fn meanings_of_field(widget: &Widget) -> Meanings {
    let Some(field) = &widget.field else { return Meanings::of(&widget.name) };
    // The key `user[town]` asks for a town.
    let key = field.key.rsplit(['[', '.']).next().unwrap_or_default();
    [&widget.name, key, &field.autocomplete, &field.kind].into_iter().map(Meanings::of).collect()
}

/// Whether it takes one line of text that is no password.
pub fn is_text_line(widget: &Widget) -> bool {
    let is_text = |field: &Field| matches!(field.kind.as_str(), "" | "text" | "email" | "tel");
    matches!(widget.role, Role::Textbox | Role::Combobox) && widget.field.as_deref().is_some_and(is_text)
}

/// Whether it may take the name or the address that somebody signs in with.
pub fn is_username(widget: &Widget) -> bool {
    is_text_line(widget)
        && (meanings_of_field(widget) | Meanings::of(&widget.hint)).intersects(USERNAME | EMAIL | ACCOUNT)
}

/// The widget that holds the fields which this button, or Enter in this field, would send.
pub fn scope_of(snapshot: &Snapshot, handle: Handle) -> Option<Handle> {
    let widget = &snapshot[handle];
    if snapshot.window == WindowKind::Native || LEAVES_FORM.is_match(&widget.name) && !widget.role.is_field()
    {
        return None;
    }
    if widget.role.is_field() {
        return Some(snapshot.enclosing(handle, Role::Form).unwrap_or(handle));
    }
    let says_so = widget.submits || SENDS.is_match(&widget.name);
    if !says_so && widget.role != Role::Button {
        return None;
    }
    for scope in snapshot.ancestors(handle) {
        let role = snapshot[scope].role;
        let inside = snapshot.subtree(scope).filter(|(_, other)| !other.covered);
        if inside.clone().any(|(_, other)| other.role.is_field()) && (role == Role::Form || !widget.submits) {
            let buttons = inside.filter(|(_, other)| other.role == Role::Button);
            return (says_so || (role != Role::Form && buttons.count() <= FEW_BUTTONS)).then_some(scope);
        }
        if matches!(role, Role::Form | Role::Dialog | Role::Frame) || (role.is_furniture() && !says_so) {
            break;
        }
    }
    None
}

/// The fields of a scope that a person could work, without those of another form or of the page's frame.
pub fn fields(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
    let is_apart = move |handle| {
        let mut between = snapshot.ancestors(handle).take_while(|&outer| outer > scope);
        between.any(|outer| snapshot[outer].role == Role::Form || snapshot[outer].role.is_furniture())
    };
    let usable = snapshot.subtree(scope).filter(|(_, widget)| widget.role.is_field() && widget.is_usable());
    usable.filter(move |&(handle, _)| !is_apart(handle))
}

/// Those of its fields that take text.
pub fn typed_fields(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
    fields(snapshot, scope).filter(|(_, widget)| widget.can.contains(Abilities::TYPE))
}

/// One filling of the fields that `sender` sends.
pub struct FormFilling<'a> {
    pub snapshot: &'a Snapshot,
    pub sender: Handle,
    pub class: ValueClass,
}

impl FormFilling<'_> {
    /// The next step, among the fields that `is_open` lets through.
    pub fn next(
        &self,
        values: &mut FormValues<'_>,
        is_open: impl Fn(Handle) -> bool,
    ) -> Option<(Action, ValueClass)> {
        let scope = scope_of(self.snapshot, self.sender)?;
        let empty = typed_fields(self.snapshot, scope).filter(|(_, widget)| widget.value.is_empty());
        let fills_all = empty.count() <= MOST_OPTIONAL;
        fields(self.snapshot, scope).filter(|&(handle, _)| is_open(handle)).find_map(|(handle, widget)| {
            let is_needed = handle == self.sender
                || widget.field.as_ref().is_some_and(|field| field.required || field.invalid);
            let (gesture, class) = self.gesture(handle, is_needed, values)?;
            (fills_all || is_needed).then_some((Action::on(handle, gesture), class))
        })
    }

    fn gesture(
        &self,
        handle: Handle,
        is_needed: bool,
        values: &mut FormValues<'_>,
    ) -> Option<(Gesture, ValueClass)> {
        let widget = &self.snapshot[handle];
        let is_lacking = widget.value.is_empty() || widget.field.as_ref().is_some_and(|field| field.invalid);
        if widget.can.contains(Abilities::TYPE) {
            let is_due = match self.class {
                _ if only_filters(widget) => is_needed,
                ValueClass::Empty => !widget.value.is_empty(),
                ValueClass::Wrong | ValueClass::Seen | ValueClass::Boundary | ValueClass::NonLatin => true,
                ValueClass::Valid | ValueClass::Partial => {
                    let is_refused = || FieldRequirements::unmet(self.snapshot, handle).is_some();
                    is_lacking || handle == self.sender || values.has_other_than_shown(widget) || is_refused()
                }
            };
            return is_due.then(|| (values.typing(self.snapshot, handle, self.class), self.class));
        }
        let is_held_back = self.snapshot[self.sender].disabled;
        let gesture = match widget.role {
            _ if self.class == ValueClass::Empty => None,
            Role::Select if values.has_other_than_shown(widget) => {
                values.given(widget).map(|option| Gesture::Select { option })
            }
            Role::File if is_lacking => Some(Gesture::Upload),
            Role::Select if is_lacking || NO_CHOICE.is_match(&widget.value) => {
                let options = widget.field.iter().flat_map(|field| &field.options);
                let choices: Vec<_> = options.filter(|option| !NO_CHOICE.is_match(option)).collect();
                values.pick(&choices).map(|&option| Gesture::Select { option: option.clone() })
            }
            Role::Checkbox if widget.checked != Some(true) => {
                let is_asked_for = is_needed || is_held_back || CONSENT.is_match(&widget.name);
                (is_asked_for || self.row_to_pick() == Some(handle)).then_some(Gesture::Click)
            }
            Role::Radio if !self.has_choice(widget) => Some(Gesture::Click),
            _ => None,
        };
        gesture.map(|gesture| (gesture, ValueClass::Valid))
    }

    /// A form around a list of things acts on the ticked ones. If there are none, the last is likely the newest.
    fn row_to_pick(&self) -> Option<Handle> {
        let snapshot = self.snapshot;
        let picks_row = |&(handle, widget): &(Handle, &Widget)| {
            widget.role == Role::Checkbox
                && snapshot.enclosing(handle, Role::Row).is_some_and(|row| {
                    row.0 + 1 == handle.0
                        && !snapshot.span(row).contains(&self.sender.0)
                        && snapshot.subtree(row).any(|(_, cell)| cell.role == Role::Link)
                })
        };
        let boxes = fields(snapshot, snapshot.enclosing(self.sender, Role::Form)?).filter(picks_row);
        let (last, _) = boxes.clone().last()?;
        boxes.clone().all(|(_, widget)| widget.checked != Some(true)).then_some(last)
    }

    fn has_choice(&self, radio: &Widget) -> bool {
        let group = |widget: &Widget| widget.field.as_ref().map(|field| field.key.clone());
        self.snapshot.iter().any(|(_, other)| {
            other.role == Role::Radio && other.checked == Some(true) && group(other) == group(radio)
        })
    }
}
