//! The moves that fill in a whole form and send it.

use statewalk_model::Route;
use statewalk_model::records::says_make;
use statewalk_model::words::{DELETE, Labels, Meanings, word_count};
use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture, Handle, Role, ValueClass, Widget};

use super::{DESTROYING_PRIOR, Move, MoveIntent, MoveKind, MoveList};
use crate::forms::values::{FieldRequirements, OddValue, has_limits, takes_any_text, to_type_back};
use crate::forms::{
    Filling, TickedRows, choices, fields, holds_document, is_required, label_of, only_filters, row_boxes,
    says_send, scope_of, searches, typed_fields,
};
use crate::history::widget_key;

/// Each field is a step, so filling more than this many must wait its turn.
const FEW_FIELDS: f32 = 5.0;
/// This many of a form's fields get odd values, and the first of them before the others.
const MOST_ODD_FIELDS: usize = 4;
const MOST_LIST_ACTIONS: usize = 4;
const MOST_SENDING_WORDS: usize = 5;

impl MoveList<'_> {
    pub(super) fn add_sendings_by_button(&mut self, button: Handle, scope: Handle) {
        let (snapshot, click) = (&self.observed.snapshot, &Gesture::Click);
        let typed = typed_fields(snapshot, scope).count();
        if typed == 0 && snapshot[scope].role == Role::Form && row_boxes(snapshot, scope).next().is_some() {
            return self.add_list_actions(button, scope);
        }
        let share = (FEW_FIELDS / typed.max(1) as f32).min(1.0);
        // Outside a form, many fields are unlikely all to belong to one button.
        let belonging = if matches!(snapshot[scope].role, Role::Form | Role::Dialog) { 1.0 } else { share };
        let widget = &snapshot[button];
        // Beside a button that sends the form, any other is a tool, whatever it is called.
        let form = snapshot.enclosing(button, Role::Form);
        let is_tool = !widget.submits
            && snapshot.subtree(form.unwrap_or(scope)).any(|(_, other)| other.submits && !other.covered);
        self.add_filled(button, click, Filling::VALID, if is_tool { 0.3 * belonging } else { belonging });
        if typed == 0 || (is_tool && form.is_some()) {
            return;
        }
        // A button of the page's frame has no part in the content's fields.
        let is_apart = scope == Handle::ROOT && snapshot.in_furniture(button);
        // "Apply bold formatting to the selection" is a tool, though it begins like a button that sends.
        let is_short = word_count(&widget.name) <= MOST_SENDING_WORDS;
        let sends = widget.submits || (says_send(&widget.name) && is_short && !is_apart);
        if sends && !Meanings::of(&widget.name).contains(DELETE) {
            let is_first = self.sent_scopes.insert(scope);
            self.add_job(button, scope, is_first, belonging);
            if is_first {
                self.add_odd_values(button, click, scope, belonging);
            }
        }
        let share = share * belonging;
        self.add_filled(button, click, Filling::All(ValueClass::Wrong), 0.35 * share);
        self.add_filled(button, click, Filling::All(ValueClass::Empty), 0.25 * share);
        self.add_rare_fillings(button, click, scope, share);
    }

    /// Follows the move that fills in every field. The first button of a blank form also sends it with only what it
    /// requires, and that of a filled one sends it with a change.
    fn add_job(&mut self, button: Handle, scope: Handle, is_first: bool, prior: f32) {
        let (snapshot, click) = (&self.observed.snapshot, &Gesture::Click);
        let mut kept = typed_fields(snapshot, scope).map(|(_, field)| field).filter(|field| !searches(field));
        let Some(first) = kept.clone().next() else { return };
        if snapshot.in_furniture(scope) || Labels::SEARCH.are_in(&snapshot[button].name) {
            return;
        }
        if first.value.is_empty() || says_make(&snapshot[button].name) {
            if let Some(all_filled) = self.moves.last_mut() {
                all_filled.intent = MoveIntent::SendNew;
            }
            let has_optional = fields(snapshot, scope).skip(1).any(|(_, field)| !is_required(field));
            if is_first && has_optional {
                self.add_filled(button, click, Filling::Required, 1.2 * prior).intent = MoveIntent::SendNew;
            }
        } else if is_first && kept.any(takes_any_text) {
            self.add_filled(button, click, Filling::Changed, prior).intent = MoveIntent::SendChange;
        }
    }

    pub(super) fn add_odd_values(&mut self, sender: Handle, gesture: &Gesture, scope: Handle, share: f32) {
        let (observed, snapshot) = (self.observed, &self.observed.snapshot);
        let is_search = typed_fields(snapshot, scope).next().is_some_and(|(_, first)| searches(first));
        let intent = if is_search { MoveIntent::SearchOddValue } else { MoveIntent::SendOddValue };
        let sent = typed_fields(snapshot, scope)
            .filter(|(_, field)| searches(field) == is_search && field.role != Role::Combobox || is_search);
        let with_values = sent.map(|(field, _)| (field, OddValue::for_field(snapshot, field)));
        for (place, (field, values)) in
            with_values.filter(|(_, values)| !values.is_empty()).take(MOST_ODD_FIELDS).enumerate()
        {
            let prior = share * if place == 0 || values.len() <= 2 { 0.6 } else { 0.2 };
            let is_name = place == 0 && !is_search && takes_any_text(&snapshot[field]);
            let field = widget_key(observed, field);
            for value in values {
                // An app has far more code for formatting than for any one character.
                let prior = if value.is_formatted() { 1.5 * share } else { prior };
                let added = self.add_filled(sender, gesture, Filling::Odd { field, value }, prior);
                (added.id, added.intent) = (added.id.and(field), intent);
                added.makes_twins = is_name && !value.has_made_up_word();
            }
        }
    }

    /// Each action is tried with no row, one row and all rows ticked, and again under each filter.
    fn add_list_actions(&mut self, button: Handle, scope: Handle) {
        let (snapshot, filters) = (&self.observed.snapshot, self.filters());
        let list = fields(snapshot, scope).map(|(_, field)| field).find(|field| field.role == Role::Select);
        let actions: Vec<&String> = list.map_or(vec![&snapshot[button].name], |list| choices(list).collect());
        for (action, name) in actions.into_iter().enumerate().take(MOST_LIST_ACTIONS) {
            let removes = Meanings::of(name).contains(DELETE);
            for (ticked, prior) in [(TickedRows::One, 1.0), (TickedRows::None, 0.6), (TickedRows::All, 0.3)] {
                let prior = if removes { prior * DESTROYING_PRIOR } else { prior };
                let added = self.add_filled(button, &Gesture::Click, Filling::Rows { ticked, action }, prior);
                let situation = filters.text(&mask(name));
                (added.id, added.looks) = (added.id.and(situation), added.looks.and(situation));
                added.intent = if removes { MoveIntent::Remove } else { MoveIntent::ActOnRows };
            }
        }
    }

    /// The keys by which the address filters or searches the list.
    fn filters(&self) -> Digest {
        let route = Route::of(&self.observed.snapshot.url);
        route
            .query()
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .fold(Digest::default(), |all, (key, _)| all.text(key))
    }

    /// The list's filters, and whether none, one or more of its rows are ticked.
    pub(super) fn list_situation(&self) -> Digest {
        let is_ticked = |&(handle, widget): &(Handle, &Widget)| {
            widget.checked == Some(true) && !widget.heads_column && self.observed.identity(handle).repeats
        };
        self.filters().number(self.observed.snapshot.iter().filter(is_ticked).take(2).count() as u64)
    }

    pub(super) fn add_filled(
        &mut self,
        sender: Handle,
        gesture: &Gesture,
        filling: Filling,
        prior: f32,
    ) -> &mut Move {
        let complaints = if filling == Filling::VALID { self.complaints(sender) } else { Digest::default() };
        let (form, is_in_form) =
            (self.form_of(sender), self.observed.snapshot.enclosing(sender, Role::Form).is_some());
        let overwrites = self.overwrites(sender, filling);
        let added = self.add_on(sender, gesture.clone(), MoveKind::Send, prior);
        (added.filling, added.form, added.overwrites) = (Some(filling), form, overwrites);
        added.id = filling.added_to(added.id.text("filled")).and(complaints);
        if is_in_form {
            added.id = added.id.and(form);
        }
        added.family = filling.added_to(added.family).and(complaints);
        added.sort = filling.added_to(added.sort.text("filled"));
        added.looks = filling.added_to(added.looks).and(complaints);
        added
    }

    /// A valid filling leaves alone what is there, except in the field from which it is sent.
    fn overwrites(&self, sender: Handle, filling: Filling) -> bool {
        let snapshot = &self.observed.snapshot;
        let is_typed_over = |field: Handle| match filling {
            Filling::VALID | Filling::Required => field == sender,
            Filling::Odd { field: odd, .. } => odd == widget_key(self.observed, field),
            Filling::All(_) | Filling::Changed => true,
            Filling::Rows { .. } => false,
        };
        let has_it = |scope| {
            fields(snapshot, scope).any(|(field, widget)| holds_document(widget) && is_typed_over(field))
        };
        self.has_document && scope_of(snapshot, sender).is_some_and(has_it)
    }

    /// A form is known by its first field and by its page. One in a header is the same on every page.
    fn form_of(&mut self, sender: Handle) -> Digest {
        let snapshot = &self.observed.snapshot;
        *self.forms.entry(sender).or_insert_with(|| {
            let scope = scope_of(snapshot, sender).unwrap_or(sender);
            let first = fields(snapshot, scope).next().map_or(&snapshot[sender], |(_, first)| first);
            let first = Digest::of(&mask(&label_of(first)));
            let is_anywhere = snapshot.in_furniture(scope) || snapshot[scope].role != Role::Form;
            if is_anywhere { first } else { first.text(&Route::of(&snapshot.url).last_words().join("/")) }
        })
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
        for (class, _, prior) in fillings.into_iter().filter(|&(_, applies, _)| applies) {
            self.add_filled(handle, gesture, Filling::All(class), prior * share);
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
}
