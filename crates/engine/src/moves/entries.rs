//! The moves that put a value into one field.

use statewalk_model::words::Labels;
use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, ValueClass, Widget};

use super::{MoveIntent, MoveKind, MoveList, SPARE_PRIOR, language_in_use};
use crate::forms::{Filling, searches, typed_fields};

const MOST_OPTIONS: usize = 40;

impl MoveList<'_> {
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
            let lists_languages = language_in_use(&self.observed.snapshot, handle).is_some();
            for option in field.options.iter().step_by(field.options.len().div_ceil(MOST_OPTIONS).max(1)) {
                let added =
                    self.add_on(handle, Gesture::Select { option: option.clone() }, MoveKind::Edit, prior);
                if lists_languages && Labels::LANGUAGE.are_in(option) {
                    (added.intent, added.prior) = (MoveIntent::ChangeLanguage, SPARE_PRIOR);
                }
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
            self.add_filled(handle, &enter, Filling::VALID, share);
            if !has_button {
                self.add_rare_fillings(handle, &enter, form.unwrap_or(handle), share);
                // Enter in a lone box mostly does nothing, unless a form or the box itself says otherwise.
                if form.is_some() || searches(widget) || typed_fields(snapshot, Handle::ROOT).count() == 1 {
                    self.add_odd_values(handle, &enter, form.unwrap_or(handle), share);
                }
            }
            self.add_on(handle, enter, MoveKind::Send, 0.25 * share);
        }
    }
}
