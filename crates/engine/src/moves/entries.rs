//! The moves that put values into fields: one field at a time, or a whole form before it is sent.

use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, ValueClass, Widget};

use super::{MoveKind, MoveList};
use crate::forms::values::{FieldRequirements, has_limits, to_type_back};
use crate::forms::{only_filters, scope_of, searches, typed_fields};

const MOST_OPTIONS: usize = 40;

impl MoveList<'_> {
    pub(super) fn add_filled(&mut self, handle: Handle, gesture: &Gesture, filling: ValueClass, prior: f32) {
        let complaints =
            if filling == ValueClass::Valid { self.complaints(handle) } else { Digest::default() };
        let added = self.add_on(handle, gesture.clone(), MoveKind::Send, prior);
        added.filling = Some(filling);
        added.id = added.id.text("filled").number(filling as u64).and(complaints);
        added.family = added.family.number(filling as u64).and(complaints);
        added.sort = added.sort.text("filled").number(filling as u64);
        added.looks = added.looks.number(filling as u64).and(complaints);
    }

    pub(super) fn add_rare_fillings(&mut self, handle: Handle, gesture: &Gesture, scope: Handle, share: f32) {
        let snapshot = &self.observed.snapshot;
        let is_sent = |&(field, widget): &(Handle, &Widget)| field == handle || !only_filters(widget);
        let mut typed = typed_fields(snapshot, scope).filter(is_sent);
        let wants_seen = |(field, widget)| searches(widget) || !to_type_back(snapshot, field).is_empty();
        let fillings = [
            (ValueClass::Seen, typed.clone().take(3).any(wants_seen), 0.7),
            (ValueClass::Boundary, typed.any(|(_, field)| has_limits(field)), 0.15),
            (ValueClass::NonLatin, true, 0.1),
        ];
        for (filling, _, prior) in fillings.into_iter().filter(|&(_, applies, _)| applies) {
            self.add_filled(handle, gesture, filling, prior * share);
        }
    }

    /// What the app asks of the sender's fields and they do not give. Answering that is a move of its own.
    fn complaints(&mut self, sender: Handle) -> Digest {
        let snapshot = &self.observed.snapshot;
        let Some(scope) = scope_of(snapshot, sender) else { return Digest::default() };
        *self.complaints.entry(scope).or_insert_with(|| {
            let typed = typed_fields(snapshot, scope).filter(|(_, field)| !field.value.is_empty());
            let unmet = typed.filter_map(|(handle, _)| FieldRequirements::unmet(snapshot, handle));
            unmet.fold(Digest::default(), |all, requirements| all.and(requirements.digest()))
        })
    }

    pub(super) fn add_edits(&mut self, handle: Handle, widget: &Widget) {
        if widget.can.contains(Abilities::TYPE) {
            self.add_typing(handle, widget);
        }
        if widget.can.contains(Abilities::CLICK) && widget.role.is_field() {
            self.add_on(handle, Gesture::Click, MoveKind::Edit, 0.6);
        }
        if widget.can.contains(Abilities::UPLOAD) {
            self.add_on(handle, Gesture::Upload, MoveKind::Edit, 0.7);
        }
        if widget.can.contains(Abilities::SLIDE) {
            for percent in [0, 50, 100] {
                self.add_on(handle, Gesture::Slide { percent }, MoveKind::Edit, 0.5);
            }
        }
        if widget.can.contains(Abilities::SELECT)
            && let Some(field) = &widget.field
        {
            let prior = (2.0 / field.options.len() as f32).clamp(0.1, 0.6);
            for option in field.options.iter().step_by(field.options.len().div_ceil(MOST_OPTIONS).max(1)) {
                self.add_on(handle, Gesture::Select { option: option.clone() }, MoveKind::Edit, prior);
            }
        }
    }

    fn add_typing(&mut self, handle: Handle, widget: &Widget) {
        let snapshot = &self.observed.snapshot;
        let field = widget.field.as_deref().cloned().unwrap_or_default();
        let form = snapshot.enclosing(handle, Role::Form);
        let has_button = form.is_some_and(|form| snapshot.subtree(form).any(|(_, other)| other.submits));
        let share = if has_button { 0.4 } else { 1.0 };
        let suggests = widget.role == Role::Combobox || searches(widget);
        let may_suggest =
            matches!(field.kind.as_str(), "" | "text") && (!has_button || field.autocomplete == "off");
        let guessed = if may_suggest { 0.25 } else { 0.0 };
        let priors = [
            (ValueClass::Valid, 0.8 * share),
            (ValueClass::Wrong, 0.15 * share),
            (ValueClass::Empty, 0.1 * share),
            (ValueClass::Partial, if suggests { 0.9 } else { guessed }),
        ];
        for (class, prior) in priors.into_iter().filter(|&(_, prior)| prior > 0.0) {
            self.add(Action::on(handle, Gesture::typing("")), class, MoveKind::Edit, prior);
        }
        // In a box of several lines Enter mostly starts a line, but in a chat it sends.
        if widget.can.contains(Abilities::ENTER) {
            let (enter, share) =
                (Gesture::key("Enter"), share * share * if field.kind == "multiline" { 0.4 } else { 1.0 });
            self.add_filled(handle, &enter, ValueClass::Valid, share);
            if !has_button {
                self.add_rare_fillings(handle, &enter, form.unwrap_or(handle), share);
            }
            self.add_on(handle, enter, MoveKind::Send, 0.25 * share);
        }
    }
}
