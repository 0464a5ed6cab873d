//! Cancel saves a form, or a double click sends it twice.

use itertools::Itertools;
use statewalk_model::ObservedScreen;
use statewalk_ui::text::mask;
use statewalk_ui::{Gesture, Handle, Role, Snapshot, WindowKind};

use super::KIND;
use crate::forms::{SentForm, only_looks};
use crate::lists::{data_rows, row_name, row_says};
use crate::oracles::suspicion::{called, quoted};
use crate::oracles::{CompletedStep, Suspicion, failure};

crate::wording!(DRAFT = r"\b(drafts?|unsaved|autosave\w*)\b");

pub fn saved_by_cancel(step: &CompletedStep<'_>, form: &SentForm<'_>) -> Option<Suspicion> {
    let (before, answer) = (&form.sending.before.snapshot, &form.answer.snapshot);
    let has_closed = || {
        form.fields_on(form.answer).is_empty()
            && answer.window != WindowKind::Native
            && answer.modal().is_none()
    };
    if !form.is_cancelled() || !form.later.iter().all(only_looks) || !has_closed() {
        return None;
    }
    // An app that shows or sends each entry at once has saved it before Cancel was pressed.
    let word =
        form.new_words().find(|word| before.widgets().iter().all(|widget| !widget.name.contains(word)))?;
    if step
        .history
        .iter()
        .rev()
        .skip(form.later.len() + 1)
        .take_while(|entry| entry.edits())
        .any(|entry| entry.wrote)
    {
        return None;
    }
    // A form may keep its entries as a draft, unless they have been sent.
    let counts_fields =
        form.sending.wrote && form.later.last().is_some_and(|last| last.action.gesture != Gesture::Back);
    let field = form.fields.iter().find(|field| field.widget.value.contains(word))?.widget;
    let (word, in_quotes) = (word.to_owned(), quoted(&field.value));
    let find = move |snapshot: &Snapshot| {
        let mut texts = snapshot.iter().filter(|&(handle, _)| {
            handle != Handle::ROOT && snapshot.enclosing(handle, Role::Alert).is_none()
        });
        let found = texts.find(|(_, widget)| {
            // A late complaint about the entry may quote it.
            let is_quoted = widget.is_code || widget.name.contains(&in_quotes);
            (widget.name.contains(&word) && !is_quoted) || (counts_fields && widget.value.contains(&word))
        });
        found
            .map(|(handle, _)| handle)
            .filter(|_| !snapshot.widgets().iter().any(|widget| DRAFT.is_match(&widget.name)))
    };
    let shown = find(&step.after.snapshot)?;
    let message = format!(
        "The {} saves its form: expected the entry in the {} to be dropped, and got {}",
        called(form.sending.target()?),
        called(field),
        quoted(&field.value)
    );
    let failure = failure(KIND, message, &format!("cancel {}", mask(&called(form.name_field()?.widget))));
    Some(Suspicion::lasting(failure, form.sending.wrote, move |now| find(&now.snapshot).is_some()).at(shown))
}

pub fn made_twice(step: &CompletedStep<'_>, form: &SentForm<'_>) -> Option<Suspicion> {
    if form.sending.action.gesture != Gesture::DoubleClick
        || form.is_edit()
        || !form.later.iter().all(only_looks)
    {
        return None;
    }
    let word = form.new_words().next()?.to_owned();
    // A feed may tell of one record in two rows, but not in the same words. A message has no control of its own.
    let second_row = move |now: &ObservedScreen| {
        let snapshot = &now.snapshot;
        let is_record =
            |&row: &Handle| row_says(snapshot, row, &word) && snapshot.enclosing(row, Role::Alert).is_none();
        let wording = |&row: &Handle| {
            (snapshot.parent(row), snapshot.subtree(row).map(|(_, cell)| mask(&cell.name)).join(" "))
        };
        data_rows(snapshot).filter(is_record).duplicates_by(wording).next()
    };
    let (row, sender) = (second_row(step.after)?, called(form.sending.target()?));
    let name = quoted(row_name(&step.after.snapshot, row));
    let message = format!(
        "A double click on the {sender} makes two records: expected one row with {name}, and got two"
    );
    // An app mostly guards all of its forms against that, or none.
    let failure = failure(KIND, message, "double click");
    Some(Suspicion::lasting(failure, form.sending.wrote, move |now| second_row(now).is_some()).at(row))
}
