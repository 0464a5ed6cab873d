//! The moves that put a value into one field.

use itertools::Itertools;
use statewalk_model::words::Labels;
use statewalk_ui::text::without_query;
use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, Snapshot, ValueClass, Widget};
use url::Url;

use super::{MoveIntent, MoveKind, MoveList, SPARE_PRIOR, language_in_use};
use crate::forms::{Filling, searches, typed_fields};

const MOST_OPTIONS: usize = 40;
const FEWEST_FILTERED_PAGES: usize = 3;

impl MoveList<'_> {
    pub(super) fn add_edits(&mut self, handle: Handle, widget: &Widget) {
        if widget.can.contains(Abilities::TYPE) {
            let first = self.moves.len();
            self.add_typing(handle, widget);
            if searches(widget) {
                self.mark_as_searches(first);
            }
        }
        if widget.can.contains(Abilities::CLICK) && widget.role.is_field() {
            let is_tool = widget.role == Role::Radio && self.has_canvas && widget.checked != Some(true);
            let added = self.add_on(handle, Gesture::Click, MoveKind::Edit, 0.6);
            if is_tool {
                (added.intent, added.form) = (MoveIntent::Make, added.id);
            }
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

    /// For the moves from the one with this index on.
    pub(super) fn mark_as_searches(&mut self, first: usize) {
        for each in self.moves[first..].iter_mut().filter(|each| each.intent == MoveIntent::Other) {
            each.intent = MoveIntent::Search;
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
            if hides_data(snapshot, handle) {
                self.add_filled(handle, &enter, Filling::All(ValueClass::Empty), 0.1).intent =
                    MoveIntent::ClearSearch;
            }
            self.add_on(handle, enter, MoveKind::Send, 0.25 * share);
        }
    }
}

/// Whether the field holds a search that has found nothing, or a filter that the app's menu takes to every page.
fn hides_data(snapshot: &Snapshot, field: Handle) -> bool {
    let widget = &snapshot[field];
    if widget.value.is_empty() {
        return false;
    }
    // Clearing empties the whole form and sends it, which must not happen to a record.
    let form = snapshot.enclosing(field, Role::Form);
    let only_searches =
        || form.is_none_or(|form| typed_fields(snapshot, form).all(|(_, other)| searches(other)));
    (searches(widget) && only_searches() && !has_result(snapshot, &widget.value))
        || (snapshot.in_furniture(field) && is_in_menu_links(snapshot, &widget.value))
}

/// A plain text with the sought words is mostly the message that nothing was found.
fn has_result(snapshot: &Snapshot, sought: &str) -> bool {
    let sought = sought.to_lowercase();
    snapshot.iter().any(|(handle, widget)| {
        !widget.covered
            && widget.name.to_lowercase().contains(&sought)
            && (widget.is_control() || snapshot.enclosing(handle, Role::Row).is_some())
    })
}

fn is_in_menu_links(snapshot: &Snapshot, filter: &str) -> bool {
    let has_filter =
        |link: &str| Url::parse(link).is_ok_and(|url| url.query_pairs().any(|(_, value)| value == filter));
    let links =
        snapshot.usable().filter(|(link, widget)| widget.link.contains('?') && snapshot.in_furniture(*link));
    let filtered = links.map(|(_, widget)| widget.link.as_str()).filter(|link| has_filter(link));
    filtered.map(without_query).unique().count() >= FEWEST_FILTERED_PAGES
}
