//! Decides what to change in a form that the app has turned down. Only what was refused changes, if that can be told.

use std::collections::HashSet;
use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_model::words::{Labels, mentions};
use statewalk_ui::{Abilities, Digest, Handle, Role, Snapshot, Widget};

use super::filling::{FormCorrections, is_invalid, is_required};
use super::values::{FieldRequirements, FormValues};
use super::{fields, typed_fields};
use crate::history::widget_key;

/// A message this many widgets after a field is about that field.
const NEAR: usize = 2;
const MOST_PICKER_BUTTONS: usize = 2;

pub struct RefusedForm {
    pub observed: Arc<ObservedScreen>,
    pub scope: Handle,
    pub messages: Vec<Handle>,
    /// The texts that were typed into it.
    pub typed: HashSet<String>,
}

impl RefusedForm {
    /// The fields that are marked as wrong, or that a message names or follows.
    pub fn blamed_fields(&self) -> Vec<Handle> {
        let snapshot = &self.observed.snapshot;
        let all = fields(snapshot, self.scope);
        let those = |fits: &dyn Fn(Handle, &Widget) -> bool| {
            let blamed: Vec<Handle> = all
                .clone()
                .filter(|&(handle, widget)| fits(handle, widget))
                .map(|(handle, _)| handle)
                .collect();
            Some(blamed).filter(|blamed| !blamed.is_empty())
        };
        let is_named = |_, widget: &Widget| {
            let label = widget.bare_name().to_lowercase();
            let names_it = |message: &str| {
                (label.len() > 1 && mentions(&message.to_lowercase(), &label))
                    || (self.typed.contains(&widget.value) && message.contains(&widget.value))
            };
            self.messages.iter().any(|&message| names_it(&snapshot[message].name))
        };
        let is_followed = |field: Handle, _: &Widget| {
            let mut after =
                snapshot.iter().skip(field.0 + 1).take(NEAR).take_while(|(_, other)| !other.is_control());
            after.any(|(other, _)| self.messages.contains(&other))
        };
        let marked = those(&|_, widget| is_invalid(widget));
        marked.or_else(|| those(&is_named)).or_else(|| those(&is_followed)).unwrap_or_default()
    }

    /// Has each of the fields filled in anew. One whose message asks for nothing in particular gets a plainer value.
    /// An optional one that has been refused twice is left empty, unless it is the first.
    pub fn refill(&self, fields: &[Handle], corrections: &mut FormCorrections, values: &mut FormValues<'_>) {
        let snapshot = &self.observed.snapshot;
        let optional = self.optional_fields();
        for &field in fields {
            let (widget, key) = (&snapshot[field], widget_key(&self.observed, field));
            if !corrections.refused.insert(key) && optional.contains(&key) {
                corrections.to_clear.insert(key);
                continue;
            }
            let has_text = widget.can.contains(Abilities::TYPE) && !widget.value.is_empty();
            if has_text && FieldRequirements::unmet(snapshot, field).is_none() {
                values.try_another(snapshot, field);
            }
            corrections.to_fill.insert(key);
        }
    }

    /// The buttons that offer a choice, if the app has complained.
    pub fn picker_buttons(&self) -> impl Iterator<Item = Handle> {
        let offers_choice = |(_, widget): &(Handle, &Widget)| {
            widget.role == Role::Button
                && widget.is_usable()
                && !widget.submits
                && Labels::CHOOSE.are_in(&widget.name)
        };
        let buttons =
            self.observed.snapshot.subtree(self.scope).filter(offers_choice).map(|(button, _)| button);
        buttons.take(if self.messages.is_empty() { 0 } else { MOST_PICKER_BUTTONS })
    }

    /// With no field blamed, a space in a name is the likeliest cause.
    pub fn fields_with_spaces(&self) -> Vec<Handle> {
        let is_line = |widget: &Widget| widget.field.as_ref().is_some_and(|field| field.kind != "multiline");
        let own = self.own_fields().filter(|(_, widget)| widget.value.contains(' ') && is_line(widget));
        own.map(|(handle, _)| handle).collect()
    }

    /// The keys of the fields that were filled in though the form does not ask for them. The first is always wanted.
    pub fn optional_fields(&self) -> Vec<Digest> {
        let optional = self.own_fields().skip(1).filter(|(_, widget)| !is_required(widget));
        optional.map(|(handle, _)| widget_key(&self.observed, handle)).collect()
    }

    pub fn has_empty_fields(&self) -> bool {
        let is_empty = |widget: &Widget| widget.value.is_empty() && widget.role != Role::Checkbox;
        fields(&self.observed.snapshot, self.scope)
            .any(|(_, widget)| is_empty(widget) && widget.checked != Some(true))
    }

    fn own_fields(&self) -> impl Iterator<Item = (Handle, &Widget)> {
        typed_fields(&self.observed.snapshot, self.scope)
            .filter(|(_, widget)| self.typed.contains(&widget.value))
    }
}

/// The form's other tabs and folded parts, which may hold more fields.
pub fn hidden_parts(snapshot: &Snapshot, scope: Handle) -> impl Iterator<Item = (Handle, &Widget)> {
    snapshot.subtree(scope).filter(|(_, widget)| {
        let is_fold = widget.role == Role::Button && widget.expanded == Some(false);
        widget.is_usable() && (is_fold || (widget.role == Role::Tab && !widget.selected))
    })
}
