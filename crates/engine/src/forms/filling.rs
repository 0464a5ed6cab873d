//! The ways to fill in a form, and the step that each takes next.

use std::collections::HashSet;

use statewalk_model::ObservedScreen;
use statewalk_model::words::Labels;
use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, Snapshot, ValueClass, Widget};

use super::values::{FieldRequirements, FormValues, OddValue, code_character, takes_any_text};
use super::{
    asks_for_old_password, choices, fields, is_no_choice, only_filters, row_boxes, scope_of, typed_fields,
};
use crate::history::widget_key;

/// A form with more empty fields than this is a page of settings, where empty is a setting too.
const MOST_OPTIONAL: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// Every field gets a value of this class.
    All(ValueClass),
    /// Only the fields that the form cannot do without get a value.
    Required,
    /// One text of a form that is already filled in is changed.
    Changed,
    /// The field with this key gets an odd value, and the other required ones get valid values.
    Odd { field: Digest, value: OddValue },
    /// For a form around a list: rows are ticked, and the action with this number is chosen.
    Rows { ticked: TickedRows, action: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickedRows {
    None,
    One,
    All,
}

impl Filling {
    pub const VALID: Self = Self::All(ValueClass::Valid);

    /// Whether the app is expected to accept the form.
    pub fn is_valid(self) -> bool {
        matches!(self, Self::VALID | Self::Required | Self::Changed)
    }

    /// Adds the way of filling to a hash, without the field or the action that it is about.
    pub fn added_to(self, digest: Digest) -> Digest {
        match self {
            Self::All(class) => digest.number(class as u64),
            Self::Required => digest.text("required"),
            Self::Changed => digest.text("changed"),
            Self::Odd { value, .. } => digest.text("odd").number(value.number()),
            Self::Rows { ticked, .. } => digest.text("rows").number(ticked as u64),
        }
    }
}

pub enum FieldStep {
    Act(Action, ValueClass),
    /// The field's picker is opened, and something is chosen in it.
    Pick(Handle),
}

/// What refusals have taught about a form, by the keys of its fields.
#[derive(Default)]
pub struct FormCorrections {
    /// These get a value, or another one.
    pub to_fill: HashSet<Digest>,
    pub to_clear: HashSet<Digest>,
    pub fills_optional: bool,
    /// Those that have been blamed in any attempt.
    pub refused: HashSet<Digest>,
}

/// One filling of the fields that `sender` sends.
pub struct FormFilling<'a> {
    pub observed: &'a ObservedScreen,
    pub sender: Handle,
    pub filling: Filling,
    pub corrections: &'a FormCorrections,
    /// Whether anything has been typed so far.
    pub has_typed: bool,
}

/// Whether the page marks it as required, for the browser or for the eye.
pub fn is_required(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| field.required) || widget.name.contains('*')
}

pub fn is_invalid(widget: &Widget) -> bool {
    widget.field.as_ref().is_some_and(|field| field.invalid)
}

/// Whether it gets its value from a list or a calendar that the page draws.
fn has_picker(widget: &Widget) -> bool {
    let is_native = widget.field.as_ref().is_some_and(|field| !field.options.is_empty());
    let only_takes_clicks = widget.role == Role::Textbox && !widget.can.contains(Abilities::TYPE);
    (widget.role == Role::Combobox && !is_native)
        || (only_takes_clicks && widget.can.contains(Abilities::CLICK))
}

impl FormFilling<'_> {
    fn snapshot(&self) -> &Snapshot {
        &self.observed.snapshot
    }

    /// The next step, among the fields that `is_open` lets through.
    pub fn next(&self, values: &mut FormValues<'_>, is_open: impl Fn(Handle) -> bool) -> Option<FieldStep> {
        let (snapshot, scope) = (self.snapshot(), scope_of(self.snapshot(), self.sender)?);
        let mut open = fields(snapshot, scope).filter(|&(handle, _)| is_open(handle));
        if let Filling::Rows { ticked, action } = self.filling {
            let step = |(handle, _)| Some(Action::on(handle, self.for_rows(scope, handle, ticked, action)?));
            return open.find_map(step).map(|action| FieldStep::Act(action, ValueClass::Valid));
        }
        let empty = typed_fields(snapshot, scope).filter(|(_, widget)| widget.value.is_empty());
        let fills_all = (matches!(self.filling, Filling::All(_)) || self.corrections.fills_optional)
            && empty.count() <= MOST_OPTIONAL;
        let main = self.main_field(scope);
        open.find_map(|(handle, widget)| {
            let key = widget_key(self.observed, handle);
            let is_named = main == Some(handle) || self.corrections.to_fill.contains(&key);
            let is_needed = is_named || handle == self.sender || is_required(widget) || is_invalid(widget);
            match self.filling {
                Filling::Odd { field, value } if field == key => Some(FieldStep::Act(
                    Action::on(handle, values.odd(snapshot, handle, value)),
                    ValueClass::Odd,
                )),
                _ if self.corrections.to_clear.contains(&key) => {
                    Some(FieldStep::Act(Action::on(handle, Gesture::typing("")), ValueClass::Empty))
                }
                // A made-up old password would get the rest of the form refused too.
                _ if !is_needed && widget.is_password() && asks_for_old_password(snapshot, scope) => None,
                _ if !fills_all && !is_needed && !self.is_always_filled(handle, values) => None,
                _ => self.step(handle, is_needed, is_named, values),
            }
        })
    }

    /// The field that gets a new text whatever it holds: the one to change, or the first of a form that requires none.
    fn main_field(&self, scope: Handle) -> Option<Handle> {
        let mut typed = typed_fields(self.snapshot(), scope).filter(|(_, widget)| !only_filters(widget));
        let is_long = |widget: &Widget| widget.field.as_ref().is_some_and(|field| field.kind == "multiline");
        let main = match self.filling {
            _ if self.has_typed => None,
            // The first is mostly the record's name, by which it is found again.
            Filling::Changed => {
                let free = typed.filter(|(_, widget)| takes_any_text(widget));
                free.max_by_key(|(_, widget)| (is_long(widget), !widget.name.is_empty()))
            }
            Filling::Required | Filling::Odd { .. }
                if !typed.clone().any(|(_, widget)| is_required(widget)) =>
            {
                typed.next().filter(|(_, widget)| widget.value.is_empty())
            }
            _ => None,
        };
        main.map(|(handle, _)| handle)
    }

    fn is_always_filled(&self, handle: Handle, values: &FormValues<'_>) -> bool {
        let widget = &self.snapshot()[handle];
        let is_consent = widget.role == Role::Checkbox && Labels::CONSENT.are_in(&widget.name);
        !matches!(self.filling, Filling::All(_))
            && (is_consent
                || values.has_other_than_shown(widget)
                || code_character(self.snapshot(), handle).is_some())
    }

    /// `is_named` says that it gets a new value even if it has one.
    fn step(
        &self,
        handle: Handle,
        is_needed: bool,
        is_named: bool,
        values: &mut FormValues<'_>,
    ) -> Option<FieldStep> {
        let (snapshot, widget) = (self.snapshot(), &self.snapshot()[handle]);
        let class = if let Filling::All(class) = self.filling { class } else { ValueClass::Valid };
        let is_lacking = widget.value.is_empty() || is_invalid(widget);
        let is_typed = widget.can.contains(Abilities::TYPE);
        let picks = !is_typed
            || (class == ValueClass::Valid && handle != self.sender && values.given(widget).is_none());
        if has_picker(widget) && picks && class != ValueClass::Empty && !super::searches(widget) {
            return (is_lacking || is_no_choice(&widget.value)).then_some(FieldStep::Pick(handle));
        }
        if is_typed {
            let is_due = match class {
                _ if only_filters(widget) => is_needed,
                ValueClass::Empty => !widget.value.is_empty(),
                ValueClass::Valid | ValueClass::Partial => {
                    let is_refused = || FieldRequirements::unmet(snapshot, handle).is_some();
                    let has_other_code =
                        || code_character(snapshot, handle).is_some_and(|wanted| wanted != widget.value);
                    let is_asked_for = is_lacking || is_named || handle == self.sender;
                    is_asked_for || values.has_other_than_shown(widget) || is_refused() || has_other_code()
                }
                _ => true,
            };
            return is_due
                .then(|| FieldStep::Act(Action::on(handle, values.typing(snapshot, handle, class)), class));
        }
        let gesture = match widget.role {
            _ if class == ValueClass::Empty => None,
            Role::Select if values.has_other_than_shown(widget) => {
                values.given(widget).map(|option| Gesture::Select { option })
            }
            Role::File if is_lacking => Some(Gesture::Upload),
            Role::Slider if is_lacking => Some(Gesture::Slide { percent: 50 }),
            Role::Select if is_lacking || is_no_choice(&widget.value) => values
                .pick(&Vec::from_iter(choices(widget)))
                .map(|&option| Gesture::Select { option: option.clone() }),
            Role::Checkbox if widget.checked != Some(true) => {
                let is_asked_for =
                    is_needed || snapshot[self.sender].disabled || Labels::CONSENT.are_in(&widget.name);
                (is_asked_for || self.row_to_tick() == Some(handle)).then_some(Gesture::Click)
            }
            Role::Radio if !self.has_choice(widget) => Some(Gesture::Click),
            _ => None,
        };
        gesture.map(|gesture| FieldStep::Act(Action::on(handle, gesture), ValueClass::Valid))
    }

    fn for_rows(&self, scope: Handle, field: Handle, ticked: TickedRows, action: usize) -> Option<Gesture> {
        let (snapshot, widget) = (self.snapshot(), &self.snapshot()[field]);
        if widget.role == Role::Select {
            let is_first = fields(snapshot, scope).find(|(_, other)| other.role == Role::Select)?.0 == field;
            let option = choices(widget).nth(action).filter(|&option| is_first && *option != widget.value)?;
            return Some(Gesture::Select { option: option.clone() });
        }
        let is_ticked = widget.checked == Some(true);
        let is_row_box = row_boxes(snapshot, scope).any(|(other, _)| other == field);
        let is_due = match ticked {
            TickedRows::None => is_row_box && is_ticked,
            TickedRows::One => self.row_to_tick() == Some(field),
            // The box in the header comes first, and leaves the others nothing to do.
            TickedRows::All => {
                !is_ticked && (is_row_box || (widget.role == Role::Checkbox && widget.heads_column))
            }
        };
        is_due.then_some(Gesture::Click)
    }

    /// A form around a list of things acts on the ticked ones. If there are none, one that this run has made is taken,
    /// or else the last.
    fn row_to_tick(&self) -> Option<Handle> {
        let snapshot = self.snapshot();
        let boxes = row_boxes(snapshot, snapshot.enclosing(self.sender, Role::Form)?);
        let (chosen, _) =
            boxes.clone().max_by_key(|&(handle, _)| self.observed.own_word_at(handle).is_some())?;
        boxes.clone().all(|(_, widget)| widget.checked != Some(true)).then_some(chosen)
    }

    fn has_choice(&self, radio: &Widget) -> bool {
        let group = |widget: &Widget| widget.field.as_ref().map(|field| field.key.clone());
        self.snapshot().iter().any(|(_, other)| {
            other.role == Role::Radio && other.checked == Some(true) && group(other) == group(radio)
        })
    }
}
