//! A form is opened again, and a field does not hold what was saved.
//!
//! Some fields are not meant to come back, such as the summary of an edit or "Notify me". So a loss counts only in a
//! field that is known to be a part of the record.

use std::collections::HashMap;

use statewalk_model::ObservedScreen;
use statewalk_model::records::own_words;
use statewalk_model::words::Labels;
use statewalk_ui::text::mask;
use statewalk_ui::{Action, Digest, Gesture, Handle, Role, Step, ValueClass, Widget};

use super::KIND;
use crate::forms::values::takes_prose;
use crate::forms::{FieldValue, SentField, SentForm, field_key, is_no_choice, label_of, only_looks};
use crate::oracles::suspicion::{called, quoted, shows_after_wait};
use crate::oracles::{CompletedStep, ProbedApp, Suspicion, failure};
use crate::{FollowPolicy, HistoryStep, MoveIntent, Result};

crate::wording!(
    /// Such a field may come up with a suggestion that differs from page to page, and still is no part of the record.
    ABOUT_EDIT = r"summary|comment|message|reason|commit|change ?(log|note)|revision|notif|minor"
);

/// Learns which fields the app fills from what it has stored. Those come up with more than one value.
#[derive(Clone, Default)]
pub struct StoredFields {
    /// The first value of each field. There is none once it has had another.
    first_values: HashMap<Digest, Option<FieldValue>>,
}

impl StoredFields {
    pub fn learn(&mut self, step: &CompletedStep<'_>) {
        let is_opening = |taken: &&HistoryStep| opens_anew(taken) && taken.action.gesture != Gesture::Reload;
        let Some(taken) = step.taken.filter(is_opening).filter(|_| step.has_arrived()) else { return };
        for (_, field) in step.after.snapshot.usable().filter(|(_, widget)| widget.role.is_field()) {
            let value = FieldValue::of(field);
            // A preview shows the form again as it was filled in, and stores nothing.
            let is_carried_over = |(_, old): (Handle, &Widget)| {
                old.role.is_field() && field_key(old) == field_key(field) && FieldValue::of(old) == value
            };
            if taken.before.snapshot.usable().any(is_carried_over) {
                continue;
            }
            let first = self.first_values.entry(field_key(field)).or_insert_with(|| Some(value.clone()));
            first.take_if(|first| *first != value);
        }
    }

    fn has(&self, field: &Widget) -> bool {
        self.first_values.get(&field_key(field)).is_some_and(Option::is_none)
    }
}

/// Going back may bring a form as it was left, and not as the app has stored it.
fn opens_anew(step: &HistoryStep) -> bool {
    (only_looks(step) || step.intent() == MoveIntent::Make || step.clicks(Labels::DUPLICATE))
        && step.action.gesture != Gesture::Back
}

/// What was done to the record between its saving and its reopening. Each should have left it whole.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Interlude {
    Nothing,
    RemovalUndone,
    Copied,
}

impl Interlude {
    fn of(later: &[HistoryStep]) -> Option<Self> {
        let acts: Vec<_> = later
            .iter()
            .filter(|step| !only_looks(step) || step.clicks(Labels::DUPLICATE | Labels::UNDO))
            .collect();
        match acts[..] {
            [] => Some(Self::Nothing),
            [copy] if copy.clicks(Labels::DUPLICATE) => Some(Self::Copied),
            [removal, undo] | [removal, _, undo]
                if removal.intent() == MoveIntent::Remove && undo.clicks(Labels::UNDO) =>
            {
                Some(Self::RemovalUndone)
            }
            _ => None,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Nothing => "when its form is opened again",
            Self::RemovalUndone => "after its record is removed and brought back",
            Self::Copied => "in a copy of its record",
        }
    }
}

pub fn lost_values(step: &CompletedStep<'_>, form: &SentForm<'_>, stored: &StoredFields) -> Vec<Suspicion> {
    let Some(interlude) = Interlude::of(form.later).filter(|_| form.later.last().is_some_and(opens_anew))
    else {
        return Vec::new();
    };
    let (pairs, snapshot) = (form.reopened_on(step.after), &step.after.snapshot);
    // An app that keeps its data in memory forgets all of it with the page.
    let has_outlived_page = || {
        let is_shown = |word: &str| pairs.iter().any(|&(_, shown)| snapshot[shown].value.contains(word));
        form.sending.wrote || !form.later.iter().any(|step| step.loaded) || form.new_words().any(is_shown)
    };
    if pairs.is_empty() || !form.is_accepted() || !has_outlived_page() {
        return Vec::new();
    }
    let is_lost = |&(field, shown): &(&SentField, Handle)| {
        // A copy may well begin with another date or status.
        (interlude != Interlude::Copied || takes_prose(field.widget))
            && has_fallen_back(form, field, &snapshot[shown])
            && !may_follow_another_choice(form, field)
            && (interlude == Interlude::Copied || !has_moved(form, field, step.after))
    };
    let suspicion = |(field, shown): (&SentField, Handle)| {
        let (expected, came, key) =
            (field.value(), FieldValue::of(&snapshot[shown]), field_key(field.widget));
        let message = format!(
            "The {} has lost its value {}: expected {}, and got {}",
            called(field.widget),
            interlude.in_words(),
            in_words(&expected),
            in_words(&came)
        );
        let identity = format!("{} {} {}", mask(&called(field.widget)), interlude.in_words(), step.place());
        let still_holds = move |now: &ObservedScreen| {
            now.snapshot.usable().any(|(_, field)| field_key(field) == key && FieldValue::of(field) == came)
        };
        let is_about_edit = ABOUT_EDIT.is_match(&label_of(field.widget));
        let is_stored = (stored.has(field.widget) && !is_about_edit) || is_labelled_elsewhere(form, field);
        let failure = failure(KIND, message, &identity);
        let has_own_address =
            form.later.iter().any(|step| step.before.snapshot.url != snapshot.url || step.loaded);
        let opening = form
            .later
            .last()
            .filter(|last| last.clicked().is_some() && last.before.snapshot.url != snapshot.url);
        let suspicion = match opening.map(HistoryStep::step) {
            // A reload would empty an app that keeps its data in memory, and a save that can be undone may be under way.
            Some(opening) if !form.sending.wrote => {
                Suspicion::new(failure, move |app| shows_when_reopened(app, &opening, still_holds))
            }
            _ => Suspicion::lasting(failure, form.sending.wrote && has_own_address, still_holds),
        };
        suspicion.at(shown).doubtful_if(!is_stored)
    };
    pairs.iter().copied().filter(is_lost).map(suspicion).collect()
}

fn shows_when_reopened(
    app: &mut dyn ProbedApp,
    opening: &Step,
    shows: impl Fn(&ObservedScreen) -> bool,
) -> Result<bool> {
    app.act(&Action::global(Gesture::Back))?;
    for _ in 0..FollowPolicy::MOST_WAITS {
        app.wait()?;
    }
    let Some(opening) = app.observed().and_then(|now| opening.resolve(&now.snapshot)) else {
        return Ok(false);
    };
    app.act(&opening)?;
    shows_after_wait(app, shows)
}

/// Whether the field is blank or has its old value. Any other may be the app's way to write the saved one.
fn has_fallen_back(form: &SentForm<'_>, field: &SentField<'_>, shown: &Widget) -> bool {
    let (sent, came) = (field.value(), FieldValue::of(shown));
    let is_old = field.is_changed() && came == field.old;
    // The app may drop what is beyond a field's limits.
    if sent == came
        || matches!(field.entered, Some(ValueClass::Wrong | ValueClass::Boundary | ValueClass::Partial))
    {
        return false;
    }
    match (&sent, &came) {
        // A blank name or slug gets a default, and a blank secret keeps the one in use.
        (FieldValue::Text(sent), _) if sent.is_empty() => {
            is_old && takes_prose(shown) && form.name_field().is_none_or(|name| !std::ptr::eq(name, field))
        }
        (FieldValue::Text(sent), FieldValue::Text(came)) => {
            let is_same_number = sent.parse::<f64>().is_ok_and(|number| came.parse() == Ok(number));
            (is_old || came.is_empty())
                && !sent.starts_with('-')
                && !is_same_number
                && !sent.eq_ignore_ascii_case(came)
        }
        (FieldValue::Choice(sent), FieldValue::Choice(came)) => {
            let options = shown.field.as_ref().map_or(&[][..], |field| &field.options);
            let is_blank = is_no_choice(came) || options.first() == Some(came);
            !is_no_choice(sent) && options.contains(sent) && (is_old || is_blank)
        }
        (FieldValue::Ticked(was_ticked), _) => is_old || (*was_ticked && shown.role == Role::Checkbox),
        _ => false,
    }
}

/// One choice may rule another field out, as "No discount" does with the rate. Making a first choice does not.
fn may_follow_another_choice(form: &SentForm<'_>, field: &SentField<'_>) -> bool {
    form.fields.iter().filter(|other| other.is_changed() && !std::ptr::eq(*other, field)).any(|other| {
        match &other.old {
            FieldValue::Text(_) => false,
            FieldValue::Choice(old) => !is_no_choice(old),
            FieldValue::Ticked(_) => true,
        }
    })
}

/// Whether the text stands elsewhere now, as a new tag or comment does whose box is blank again.
fn has_moved(form: &SentForm<'_>, field: &SentField<'_>, now: &ObservedScreen) -> bool {
    let Some(word) = own_words(&field.widget.value).next() else { return false };
    let holders = |observed: &ObservedScreen| {
        observed.snapshot.widgets().iter().filter(|widget| widget.value.contains(word)).count()
    };
    let sent_holders = holders(&form.sending.before);
    holders(now) >= sent_holders
        || (sent_holders == 1 && now.snapshot.widgets().iter().any(|widget| widget.name.contains(word)))
}

/// Whether a screen without the form has named the field since, as the record's page or a column of its list does.
fn is_labelled_elsewhere(form: &SentForm<'_>, field: &SentField<'_>) -> bool {
    let label = field.widget.bare_name();
    let screens =
        form.later.iter().map(|step| &step.before).filter(|screen| form.fields_on(screen).is_empty());
    screens.flat_map(|screen| screen.snapshot.widgets()).any(|widget| {
        (widget.role == Role::Text || widget.heads_column)
            && !label.is_empty()
            && widget.bare_name().eq_ignore_ascii_case(label)
    })
}

fn in_words(value: &FieldValue) -> String {
    match value {
        FieldValue::Text(text) | FieldValue::Choice(text) if text.is_empty() => "nothing".to_owned(),
        FieldValue::Text(text) | FieldValue::Choice(text) => quoted(text),
        FieldValue::Ticked(true) => "a tick".to_owned(),
        FieldValue::Ticked(false) => "no tick".to_owned(),
    }
}
