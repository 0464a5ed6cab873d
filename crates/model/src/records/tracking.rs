//! Follows the made-up words through the steps of a trace, and so sees each job being finished.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use statewalk_ui::{Action, Gesture, Handle, ObservationCause, Role, Signal, Snapshot, TraceEntry, Widget};

use super::forms::{form_around, own_words, refusals, says_make, searches, text_fields};
use super::naming::kind_name;
use super::{FinishedJob, Job, Record, Records};
use crate::words::{BACK_OUT, DELETE, Labels, Meanings};
use crate::{ObservedScreen, Route, ScreenId};

/// Removing may ask this many questions first.
const MOST_QUESTIONS: usize = 2;

/// What one worker is in the middle of.
#[derive(Default)]
pub(super) struct WorkerActivity {
    form: Option<FilledForm>,
    /// The word of the record that is being removed, and the questions that have been answered since.
    removal: Option<(String, usize)>,
    /// The record that the form at each address with an id has changed. A change may leave it with no made-up word.
    changed_at: HashMap<String, usize>,
}

struct FilledForm {
    /// The screen before the first entry, and the form on it.
    unsent: Arc<ObservedScreen>,
    scope: Handle,
    values: IndexMap<String, String>,
}

#[derive(Clone)]
pub(super) struct UnconfirmedRecord {
    origin: RecordOrigin,
    values: IndexMap<String, String>,
    /// Whether the server was sent it, or the app went on to an address with an id.
    is_stored: bool,
}

#[derive(Clone)]
enum RecordOrigin {
    New {
        kind: String,
        fields: Vec<String>,
        screen: ScreenId,
    },
    /// The form held the record with this index.
    Changed(usize),
}

fn label(field: &Widget) -> String {
    let key = field.field.as_ref().map_or("", |field| &field.key);
    let name = field.bare_name();
    if name.is_empty() { key } else { name }.to_owned()
}

/// Whether the word stands anywhere but in a message that something has been removed.
fn still_shows(snapshot: &Snapshot, word: &str) -> bool {
    snapshot.widgets().iter().any(|widget| {
        widget.says(word) && !(widget.role == Role::Text && Meanings::of(&widget.name).contains(DELETE))
    })
}

impl Records {
    /// Takes in one trace line, with the screens before and after it.
    pub(crate) fn add(
        &mut self,
        line: &TraceEntry,
        before: Option<&Arc<ObservedScreen>>,
        after: &ObservedScreen,
    ) -> Option<FinishedJob> {
        let mut activity = self.workers.remove(&line.worker).unwrap_or_default();
        let mut finished = None;
        match (&line.cause, before) {
            (ObservationCause::Act { action, .. }, Some(before)) => {
                let wrote = line.signals.iter().any(|signal| matches!(signal, Signal::Wrote { .. }));
                self.track_form(&mut activity, before, action, after, wrote);
                finished = self.track_press(&mut activity, before, action, after);
            }
            (ObservationCause::Reset(_), _) => activity = WorkerActivity::default(),
            _ => {}
        }
        self.workers.insert(line.worker, activity);
        self.read_screen(after).or(finished)
    }

    fn track_form(
        &mut self,
        activity: &mut WorkerActivity,
        before: &Arc<ObservedScreen>,
        action: &Action,
        after: &ObservedScreen,
        wrote: bool,
    ) {
        let target = action.target.unwrap_or(Handle::ROOT);
        let widget = &before.snapshot[target];
        if let Gesture::Type { text, .. } = &action.gesture {
            if !searches(widget) && !widget.is_password() {
                let scope = form_around(&before.snapshot, target);
                let begun = || FilledForm { unsent: Arc::clone(before), scope, values: IndexMap::new() };
                activity.form.get_or_insert_with(begun).values.insert(label(widget), text.clone());
            }
            return;
        }
        let Some(form) = activity.form.take() else { return };
        let fields = || text_fields(&after.snapshot, Handle::ROOT);
        let is_held =
            fields().any(|field| form.values.values().any(|text| !text.is_empty() && *text == field.value));
        let route = Route::of(&after.snapshot.url);
        let has_new_id = route.has_id() && !Route::of(&before.snapshot.url).has_id();
        let is_refused = is_held && !refusals(&form.unsent.snapshot, &after.snapshot).is_empty();
        let is_picking = widget.role.is_field() && action.gesture == Gesture::Click
            || matches!(widget.role, Role::Tab | Role::Option)
            || (after.snapshot.modal().is_some() && before.snapshot.modal().is_none());
        let has_stayed = after.screen == before.screen && is_held;
        if is_refused || (!wrote && !has_new_id && (is_picking || has_stayed)) {
            activity.form = Some(form);
            return;
        }
        let sender = if widget.role.is_field() { "" } else { &widget.name };
        let Some(origin) = self.origin_of(&form, sender, activity) else { return };
        let address = &form.unsent.snapshot.url;
        if let RecordOrigin::Changed(record) = origin
            && Route::of(address).has_id()
        {
            activity.changed_at.insert(address.clone(), record);
        }
        let sent = UnconfirmedRecord { origin, values: form.values, is_stored: wrote || has_new_id };
        for word in sent.values.values().flat_map(|text| own_words(text)) {
            self.unconfirmed.insert(word.to_owned(), sent.clone());
        }
    }

    /// There is none for a form that held something which this run did not make.
    fn origin_of(&self, form: &FilledForm, sender: &str, activity: &WorkerActivity) -> Option<RecordOrigin> {
        let FilledForm { unsent, scope, .. } = form;
        let (fields, opener) = (text_fields(&unsent.snapshot, *scope), self.openers.get(&unsent.screen));
        let mut held = fields.clone().flat_map(|field| own_words(&field.value));
        if let Some(&record) =
            held.find_map(|word| self.by_word.get(word)).or(activity.changed_at.get(&unsent.snapshot.url))
            && !says_make(sender)
        {
            return Some(RecordOrigin::Changed(record));
        }
        let is_blank = fields.clone().next().is_some_and(|first| first.value.is_empty());
        (is_blank || opener.is_some() || says_make(sender)).then(|| RecordOrigin::New {
            kind: kind_name(unsent, opener.map_or("", String::as_str), sender),
            fields: fields
                .map(label)
                .chain(form.values.keys().cloned())
                .filter(|label| !label.is_empty())
                .collect(),
            screen: unsent.screen,
        })
    }

    fn track_press(
        &mut self,
        activity: &mut WorkerActivity,
        before: &ObservedScreen,
        action: &Action,
        after: &ObservedScreen,
    ) -> Option<FinishedJob> {
        let (shown, removal) = (&before.snapshot, activity.removal.take());
        let target = action.target.filter(|_| action.gesture == Gesture::Click)?;
        let pressed = &shown[target];
        if says_make(&pressed.name) && !pressed.submits && after.screen != before.screen {
            self.openers.entry(after.screen).or_insert_with(|| pressed.name.clone());
        }
        let row = shown.enclosing(target, Role::Row).filter(|_| !shown.in_furniture(target));
        let in_row = self.newest_in(shown.subtree(row.unwrap_or(target)).map(|(_, widget)| widget));
        let says = Meanings::of(&pressed.name) | Meanings::of(&pressed.hint);
        let asked = removal.filter(|(_, answered)| *answered < MOST_QUESTIONS && !says.contains(BACK_OUT));
        let subject = || if row.is_some() { in_row.clone() } else { self.subject_of(before) };
        let begun = || subject().filter(|_| says.contains(DELETE)).map(|word| (word, 0));
        if let Some((word, answered)) = asked.map(|(word, answered)| (word, answered + 1)).or_else(begun) {
            let is_answer = says.contains(DELETE) || pressed.submits || Labels::CONFIRM.are_in(&pressed.name);
            let is_asking = after.snapshot.modal().is_some() || after.snapshot.page_behind.is_some();
            if is_answer && !is_asking && !still_shows(&after.snapshot, &word) {
                self.made[self.by_word[&word]].is_removed = true;
                return self.finish(Job::Remove, &word);
            }
            activity.removal = is_answer.then_some((word, answered));
            return None;
        }
        let is_opened = after.screen != before.screen && in_row.is_some() && self.subject_of(after) == in_row;
        if is_opened { self.finish(Job::Open, &in_row?) } else { None }
    }

    /// The word of the newest record that any of the widgets names.
    fn newest_in<'w>(&self, widgets: impl Iterator<Item = &'w Widget>) -> Option<String> {
        let said = widgets.flat_map(|widget| own_words(&widget.name).chain(own_words(&widget.value)));
        let known = said.filter_map(|word| Some((self.by_word.get(word)?, word)));
        known.max().map(|(_, word)| word.to_owned())
    }

    /// The record that a screen is about. An issue's page names its project too, which is older.
    fn subject_of(&self, observed: &ObservedScreen) -> Option<String> {
        let apart = observed.snapshot.iter().filter(|&(handle, _)| !observed.identity(handle).repeats);
        self.newest_in(apart.map(|(_, widget)| widget))
    }

    /// Confirms the records whose words the screen shows, and notes where each kind is listed and shown.
    fn read_screen(&mut self, observed: &ObservedScreen) -> Option<FinishedJob> {
        let mut finished = None;
        for (handle, widget) in observed
            .snapshot
            .iter()
            .filter(|(_, widget)| !widget.role.is_field() || widget.role == Role::Checkbox)
        {
            let is_listed = observed.identity(handle).repeats;
            for word in own_words(&widget.name) {
                let is_kept = |sent: &UnconfirmedRecord| {
                    (sent.is_stored || is_listed || matches!(sent.origin, RecordOrigin::Changed(_)))
                        && !Labels::REFUSAL.are_in(&widget.name)
                };
                if self.unconfirmed.get(word).is_some_and(is_kept) {
                    finished = self.confirm(word).or(finished);
                }
                if let (Some(&record), true) = (self.by_word.get(word), is_listed) {
                    self.kinds[self.made[record].kind].listed_on.insert(observed.screen);
                }
            }
        }
        if let Some(word) =
            observed.titles().into_iter().flat_map(own_words).find(|word| self.by_word.contains_key(*word))
        {
            self.kinds[self.made[self.by_word[word]].kind].shown_on.insert(observed.screen);
        }
        finished
    }

    fn confirm(&mut self, word: &str) -> Option<FinishedJob> {
        let UnconfirmedRecord { origin, values, .. } = self.unconfirmed.remove(word)?;
        let (record, job) = match origin {
            RecordOrigin::Changed(record) => (record, Job::Change),
            RecordOrigin::New { kind, fields, screen } => {
                let entry = self.kinds.entry(kind);
                self.made.push(Record { kind: entry.index(), values: IndexMap::new(), is_removed: false });
                let kind = entry.or_default();
                kind.fields.extend(fields);
                kind.made_on.insert(screen);
                kind.made += 1;
                (self.made.len() - 1, Job::Make)
            }
        };
        for other in values.values().flat_map(|text| own_words(text)) {
            self.unconfirmed.remove(other);
            self.by_word.entry(other.to_owned()).or_insert(record);
        }
        self.made[record].values.extend(values);
        self.finish(job, word)
    }
}
