//! Reads from the history what a form held when it was sent, and finds that form again on a later screen.

use itertools::Itertools;
use statewalk_model::records::{own_words, refusals, says_make};
use statewalk_model::words::{BACK_OUT, Labels, Meanings};
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::{Digest, Gesture, Handle, Role, Snapshot, ValueClass, Widget, WindowKind};

use super::filling::is_invalid;
use super::sending::tells_of_success;
use super::values::takes_any_text;
use super::{fields, row_boxes, scope_of, searches};
use crate::lists::data_rows;
use crate::{HistoryStep, MoveIntent, wording};

wording!(SAVES = r"^\W*(update|done|ok|rename)\b");

/// A form that was sent longer ago than this many steps is not looked for.
const MOST_STEPS_BACK: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldValue {
    Text(String),
    Choice(String),
    Ticked(bool),
}

impl FieldValue {
    pub fn of(field: &Widget) -> Self {
        match field.role {
            Role::Checkbox | Role::Radio => Self::Ticked(field.checked == Some(true)),
            Role::Select => Self::Choice(field.value.clone()),
            _ => Self::Text(field.value.clone()),
        }
    }
}

/// Tells a field from the others of its form, on the page that makes a record and on the one that changes it.
pub fn field_key(field: &Widget) -> Digest {
    let key = field.field.as_ref().map_or("", |field| &field.key);
    Digest::of(field.role.noun()).text(field.bare_name()).text(key)
}

/// The fields of a scope whose values an app would keep and show again, and which can be told apart.
pub fn kept_fields(snapshot: &Snapshot, scope: Handle) -> Vec<(Handle, &Widget)> {
    let ticks_rows = row_boxes(snapshot, scope).map(|(handle, _)| handle).collect_vec();
    let is_kept = |&(handle, field): &(Handle, &Widget)| {
        matches!(field.role, Role::Textbox | Role::Select | Role::Checkbox | Role::Radio)
            && !(field.is_password() || field.heads_column || field.volatile || searches(field))
            && !ticks_rows.contains(&handle)
    };
    let mut kept = fields(snapshot, scope).filter(is_kept).collect_vec();
    let counts = kept.iter().counts_by(|(_, field)| field_key(field));
    kept.retain(|(_, field)| counts[&field_key(field)] == 1);
    kept
}

/// Whether the button, or Enter in the field, says that it saves. "Next" and "Preview" send a form too.
pub fn saves(snapshot: &Snapshot, sender: Handle) -> bool {
    let says_so = |name: &str| Labels::SEND.are_in(name) || SAVES.is_match(name) || says_make(name);
    let Some(scope) = scope_of(snapshot, sender) else { return false };
    let widget = &snapshot[sender];
    if widget.role.is_field() {
        let default = snapshot.subtree(scope).find(|(_, other)| other.submits);
        return !searches(widget) && default.is_none_or(|(_, button)| says_so(&button.name));
    }
    let has_other_sender = || snapshot.subtree(scope).any(|(_, other)| other.submits && !other.covered);
    widget.role == Role::Button && says_so(&widget.name) && (widget.submits || !has_other_sender())
}

/// Whether the step only goes to another page or opens something, and so leaves all data as it is.
pub fn only_looks(step: &HistoryStep) -> bool {
    let leads = |target: Handle| {
        let widget = &step.before.snapshot[target];
        let opens = matches!(widget.role, Role::Link | Role::Tab) || widget.expanded.is_some();
        let is_row = widget.role == Role::Element && step.before.identity(target).repeats;
        match step.intent() {
            MoveIntent::Edit => true,
            MoveIntent::Remove | MoveIntent::Make | MoveIntent::Confirm => false,
            _ => (opens || is_row) && !Meanings::of(&widget.name).contains(BACK_OUT),
        }
    };
    let has_moved =
        step.action.gesture.is_jump() || matches!(step.action.gesture, Gesture::Scroll | Gesture::Hover);
    !step.wrote && (has_moved || step.clicked().is_some_and(leads))
}

pub struct SentField<'h> {
    /// The field just before the form was sent.
    pub widget: &'h Widget,
    /// What it held when the form was opened.
    pub old: FieldValue,
    /// The class of the last entry into it, if it had one.
    pub entered: Option<ValueClass>,
}

impl SentField<'_> {
    pub fn value(&self) -> FieldValue {
        FieldValue::of(self.widget)
    }

    pub fn is_changed(&self) -> bool {
        self.entered.is_some() && self.value() != self.old
    }
}

/// A form that was saved or cancelled.
pub struct SentForm<'h> {
    pub sending: &'h HistoryStep,
    /// The step that brought the form up, unless a reset did.
    pub opener: Option<&'h HistoryStep>,
    pub later: &'h [HistoryStep],
    /// The screen before the first entry, and the one right after the sending.
    pub opened: &'h ObservedScreen,
    pub answer: &'h ObservedScreen,
    pub fields: Vec<SentField<'h>>,
}

impl<'h> SentForm<'h> {
    /// The last one of the history, which has ended at the screen `now`.
    pub fn last(history: &'h [HistoryStep], now: &'h ObservedScreen) -> Option<Self> {
        let mut recent = (0..history.len()).rev().take(MOST_STEPS_BACK);
        let (index, scope) = recent.find_map(|index| Some((index, scope_sent_by(&history[index])?)))?;
        let (sending, later) = (&history[index], &history[index + 1..]);
        let is_entry =
            |step: &&HistoryStep| step.before.screen == sending.before.screen && step.edits() && !step.loaded;
        let first = index - history[..index].iter().rev().take_while(is_entry).count();
        let (entries, opened) = (&history[first..index], &*history[first].before);
        let as_sent = |(_, widget): (Handle, &'h Widget)| {
            let is_same =
                |other: &&Widget| other.role == widget.role && field_key(other) == field_key(widget);
            let old = FieldValue::of(opened.snapshot.widgets().iter().find(is_same)?);
            let entry = entries.iter().rfind(|entry| entry.target().as_ref().is_some_and(is_same));
            Some(SentField { widget, old, entered: entry.map(|entry| entry.class) })
        };
        Some(Self {
            sending,
            opener: history[..first].last(),
            later,
            opened,
            answer: later.first().map_or(now, |next| &next.before),
            fields: kept_fields(&sending.before.snapshot, scope).into_iter().filter_map(as_sent).collect(),
        })
    }

    pub fn is_cancelled(&self) -> bool {
        self.sending.clicks(Labels::CANCEL)
    }

    /// Whether the answer turns it down in words.
    pub fn is_refused(&self) -> bool {
        let (opened, answer) = (&self.opened.snapshot, &self.answer.snapshot);
        !refusals(opened, answer).is_empty() && !tells_of_success(opened, answer)
    }

    /// Whether the app has said so, or has gone on without the form and without a question.
    pub fn is_accepted(&self) -> bool {
        let (sent, answer) = (&self.sending.before.snapshot, &self.answer.snapshot);
        let asks =
            answer.window == WindowKind::Native || (answer.modal().is_some() && sent.modal().is_none());
        let kept = self.fields_on(self.answer);
        let has_reached_server = self.sending.wrote || !self.sending.loaded;
        !self.is_cancelled()
            && !asks
            && has_reached_server
            && !self.is_refused()
            && !kept.iter().any(|&(_, shown)| is_invalid(&answer[shown]) && !answer[shown].value.is_empty())
            && (kept.is_empty() || tells_of_success(&self.opened.snapshot, answer))
    }

    /// The first field for text, which mostly holds the record's name.
    pub fn name_field(&self) -> Option<&SentField<'h>> {
        self.fields.iter().find(|field| field.widget.role == Role::Textbox)
    }

    /// The made-up words that were typed into it, and that it did not hold before.
    pub fn new_words(&self) -> impl Iterator<Item = &'h str> {
        let was_held =
            |word: &str| self.opened.snapshot.widgets().iter().any(|widget| widget.value.contains(word));
        let changed = self.fields.iter().filter(|field| field.is_changed());
        changed.flat_map(|field| own_words(&field.widget.value)).filter(move |word| !was_held(word))
    }

    /// Whether it changed something that was there, and did not make a new record.
    pub fn is_edit(&self) -> bool {
        let route = Route::of(&self.sending.before.snapshot.url);
        let makes = self.opener.is_some_and(|opener| opener.intent() == MoveIntent::Make)
            || self.sending.target().is_some_and(|sender| !sender.role.is_field() && says_make(&sender.name))
            || route.last_words().into_iter().any(says_make);
        !makes && self.name_field().is_none_or(|name| name.old != FieldValue::Text(String::new()))
    }

    /// Each of its fields that the screen shows too. There are none unless the screen shows most of them.
    pub fn fields_on(&self, observed: &ObservedScreen) -> Vec<(&SentField<'h>, Handle)> {
        let usable = observed.snapshot.usable().filter(|(_, widget)| widget.role.is_field());
        let shown = usable.map(|(handle, widget)| (field_key(widget), handle)).into_group_map();
        let only =
            |field: &SentField| shown.get(&field_key(field.widget))?.iter().copied().exactly_one().ok();
        let pairs = self.fields.iter().filter_map(|field| Some((field, only(field)?))).collect_vec();
        if 2 * pairs.len() > self.fields.len() { pairs } else { Vec::new() }
    }

    /// The same, if the form on the screen is about the record that was sent, and is no blank one or another's.
    pub fn reopened_on(&self, observed: &ObservedScreen) -> Vec<(&SentField<'h>, Handle)> {
        let (pairs, snapshot) = (self.fields_on(observed), &observed.snapshot);
        let has_new_word = |&(_, shown): &(&SentField, Handle)| {
            self.new_words().any(|word| snapshot[shown].value.contains(word))
        };
        if pairs.iter().any(has_new_word) || self.is_named_on(observed, &pairs) { pairs } else { Vec::new() }
    }

    fn is_named_on(&self, observed: &ObservedScreen, pairs: &[(&SentField<'h>, Handle)]) -> bool {
        let snapshot = &observed.snapshot;
        let is_same_page = self.is_edit() && snapshot.url == self.sending.before.snapshot.url;
        let Some(name) = self.name_field() else { return is_same_page && self.sending.wrote };
        let Some(&(_, shown)) = pairs.iter().find(|(field, _)| std::ptr::eq(*field, name)) else {
            return false;
        };
        let (sent, shown) = (&name.widget.value, &snapshot[shown]);
        if is_same_page && Route::of(&snapshot.url).has_id() && snapshot.modal().is_none() {
            return takes_any_text(name.widget)
                && (shown.value == *sent || FieldValue::of(shown) == name.old);
        }
        // A copy may have the name of its original.
        let has_namesake = self.later.iter().map(|step| &step.before.snapshot).any(|list| {
            data_rows(list).filter(|&row| list.subtree(row).any(|(_, cell)| cell.name == *sent)).count() > 1
        });
        let is_telling = own_words(sent).next().is_some() || (is_same_page && takes_any_text(name.widget));
        shown.value == *sent && is_telling && !has_namesake
    }
}

/// The scope of the fields that the step saves or cancels.
fn scope_sent_by(step: &HistoryStep) -> Option<Handle> {
    let (snapshot, target) = (&step.before.snapshot, step.action.target?);
    let is_field = snapshot[target].role.is_field();
    match &step.action.gesture {
        Gesture::Click if step.clicks(Labels::CANCEL) && snapshot.window != WindowKind::Native => {
            let holds_fields = |&outer: &Handle| fields(snapshot, outer).next().is_some();
            snapshot.ancestors(target).find(holds_fields)
        }
        Gesture::Click | Gesture::DoubleClick if !is_field && saves(snapshot, target) => {
            scope_of(snapshot, target)
        }
        Gesture::Key { key } if is_field && key == "Enter" && saves(snapshot, target) => {
            let is_line = snapshot[target].field.as_ref().is_some_and(|field| field.kind != "multiline");
            scope_of(snapshot, target).filter(|_| is_line)
        }
        _ => None,
    }
}
