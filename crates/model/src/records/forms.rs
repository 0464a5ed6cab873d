//! Reads a form: what its fields hold, and whether the app has turned it down.

use std::collections::HashSet;

use statewalk_ui::text::{is_made_up, words};
use statewalk_ui::{Abilities, Field, Handle, Role, Snapshot, Widget};

use crate::words::{CREATE, Labels, Meanings, NEW, word_count};

/// A longer name is a sentence, and not that of a control.
const MOST_WORDS: usize = 4;

/// Whether the field searches or filters, and so holds nothing that is kept.
pub fn searches(widget: &Widget) -> bool {
    let says_so = |text: &str| {
        Labels::SEARCH.are_in(text)
            || ["look up", "lookup", "start typing"].iter().any(|words| text.to_lowercase().contains(words))
    };
    let is_search = |field: &Field| {
        field.kind == "search" || ["q", "query"].contains(&&*field.key) || says_so(&field.placeholder)
    };
    says_so(&widget.name) || widget.field.as_deref().is_some_and(is_search)
}

/// The words of a text that statewalk may have made up.
pub fn own_words(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| is_made_up(word))
}

/// Whether the name is that of a way to make something, as "New issue" and "Buch hinzufügen" are.
pub fn says_make(name: &str) -> bool {
    let makes = |text: &str| Meanings::of(text).intersects(CREATE | NEW);
    let ends = [words(name).next(), words(name).last()];
    name.trim() == "+" || (word_count(name) <= MOST_WORDS && ends.into_iter().flatten().any(makes))
}

/// The form, dialog or page that a field is in.
pub(super) fn form_around(snapshot: &Snapshot, field: Handle) -> Handle {
    snapshot.enclosing(field, Role::Form).or(snapshot.modal()).unwrap_or(Handle::ROOT)
}

/// The fields of a form that take text and do not search.
pub(super) fn text_fields(snapshot: &Snapshot, form: Handle) -> impl Iterator<Item = &Widget> + Clone {
    let widgets = snapshot.subtree(form).map(|(_, widget)| widget);
    widgets.filter(|widget| widget.can.contains(Abilities::TYPE) && !widget.covered && !searches(widget))
}

/// The messages by which the app turns a form down. `unsent` is the screen before the form was filled in, whose own
/// words are help and no refusal.
pub fn refusals(unsent: &Snapshot, shown: &Snapshot) -> Vec<Handle> {
    let known: HashSet<&str> = unsent.widgets().iter().map(|widget| widget.name.as_str()).collect();
    let is_refusal = |&(handle, widget): &(Handle, &Widget)| {
        let is_alert = || widget.role == Role::Alert || shown.enclosing(handle, Role::Alert).is_some();
        // A toast listens for the pointer, and so is an element.
        matches!(widget.role, Role::Text | Role::Alert | Role::Heading | Role::Element)
            && (!known.contains(widget.name.as_str()) || is_alert())
            && Labels::REFUSAL.are_in(&widget.name)
    };
    shown.iter().filter(is_refusal).map(|(handle, _)| handle).collect()
}
