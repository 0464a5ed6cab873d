//! Reads the fields of a record's form, and enters other values into them.

use itertools::Itertools;
use statewalk_engine::forms::values::takes_prose;
use statewalk_engine::forms::{
    choices, fields, holds_document, is_invalid, is_no_choice, kept_fields, searches, tells_of_success,
};
use statewalk_engine::language_in_use;
use statewalk_model::ObservedScreen;
use statewalk_model::records::{own_words, refusals, says_make};
use statewalk_model::words::{DELETE, Meanings, word_count};
use statewalk_ui::text::{one_line, tells_time};
use statewalk_ui::{Abilities, Action, Gesture, Handle, Locator, Role, Snapshot, Step, ValueClass, Widget};

use super::draft::{JobDraft, JobResult, ensure, need};
use super::recipe::put_off;

const LONGEST_LABEL: usize = 50;
const MOST_LABEL_WORDS: usize = 8;
/// A text is named after its field only if that label is short.
const LONGEST_NAMING_LABEL: usize = 24;
/// It goes before the made-up word of a text that is changed.
const CHANGED: &str = "new-";

/// A field of the form that changes a record.
#[derive(Clone)]
pub struct FormField {
    pub label: String,
    pub locator: Locator,
    /// The step that opens its tab, if it is not on the first.
    pub tab: Option<Step>,
}

/// What a test's name calls the field. One whose label holds data, or is a sentence, has no such name.
pub fn label_of(field: &Widget) -> Option<String> {
    let key = field.field.as_ref().map_or("", |field| &field.key);
    let label = if field.bare_name().is_empty() { key } else { field.bare_name() };
    ((1..=MOST_LABEL_WORDS).contains(&word_count(label)) && own_words(label).next().is_none())
        .then(|| one_line(label, LONGEST_LABEL))
}

/// A text that says which field it is for, if the field has room for it and for a change.
pub fn prose(field: &Widget, label: &str, key: &str) -> Option<String> {
    let is_plain =
        label.len() <= LONGEST_NAMING_LABEL && label.chars().all(|c| c.is_alphabetic() || c == ' ');
    let text = format!("{} {key}", if is_plain { label } else { "Note" });
    fits(field, &format!("{text} {key}")).then_some(text)
}

pub fn fits(field: &Widget, text: &str) -> bool {
    let limits = field.field.as_deref().cloned().unwrap_or_default();
    (limits.min_length.unwrap_or(0)..=limits.max_length.unwrap_or(usize::MAX)).contains(&text.chars().count())
}

pub fn is_number(field: &Widget) -> bool {
    field.field.as_ref().is_some_and(|field| field.kind == "number")
}

/// The fields of a form whose values the app keeps, and which it is safe to change.
pub fn editable_fields(snapshot: &Snapshot, scope: Handle) -> Vec<Handle> {
    let pickers =
        fields(snapshot, scope).filter(|(_, field)| field.role == Role::Combobox && !searches(field));
    let is_safe = |&(handle, field): &(Handle, &Widget)| {
        !holds_document(field)
            && !Meanings::of(&field.name).contains(DELETE)
            && (field.role != Role::Select || language_in_use(snapshot, handle).is_none())
    };
    kept_fields(snapshot, scope)
        .into_iter()
        .chain(pickers)
        .filter(is_safe)
        .map(|(handle, _)| handle)
        .sorted()
        .collect()
}

/// The same text with another last digit.
fn with_other_digit(text: &str) -> Option<String> {
    let (start, last) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let digit: u8 = last.parse().ok()?;
    Some(format!("{start}{}", if digit > 1 { digit - 1 } else { digit + 1 }))
}

impl JobDraft<'_, '_, '_> {
    /// A valid text for the field that differs from the one that it holds.
    pub fn other_text(&mut self, field: Handle, key: &str) -> Option<String> {
        let now = self.now();
        let widget = &now.snapshot[field];
        let changed = if widget.value.is_empty() { key.to_owned() } else { format!("{CHANGED}{key}") };
        if widget.value.contains(key) {
            return Some(widget.value.replace(key, &changed))
                .filter(|text| fits(widget, text))
                .or_else(|| Some(widget.value.replace(key, &self.new_word())));
        }
        if takes_prose(widget)
            && let Some(text) = prose(widget, &label_of(widget).unwrap_or_default(), &changed)
        {
            return Some(text.trim().to_owned());
        }
        let Gesture::Type { text, fresh } = self.steps.session.typing(&now, field, ValueClass::Valid) else {
            return None;
        };
        match fresh {
            Some(word) if widget.value.is_empty() => Some(text.replace(&word, key)),
            Some(word) => Some(text.replace(&word, &self.new_word())),
            None if tells_time(&text) => {
                Some(put_off(&text)).filter(|later| *later != text && *later != widget.value)
            }
            None if text == widget.value => with_other_digit(&text),
            None => Some(text),
        }
    }

    /// Gives the field another value.
    pub fn change(&mut self, field: Handle, key: &str) -> JobResult {
        let now = self.now();
        let widget = &now.snapshot[field];
        match widget.role {
            Role::Checkbox | Role::Radio => self.click(field),
            Role::Textbox if widget.can.contains(Abilities::TYPE) => {
                let text = need(self.other_text(field, key), "the field takes no other text")?;
                self.type_text(field, &text)
            }
            _ => {
                let words = self.words().clone();
                let is_lasting = |option: &str| !words.has_foreign(option) && !tells_time(option);
                if widget.role == Role::Select {
                    // A list of records has nothing that is sure to be on a fresh server.
                    ensure(
                        choices(widget).all(|option| is_lasting(option)),
                        "the list has other tests' data",
                    )?;
                }
                self.choose(field, &|option| option != widget.value && is_lasting(option), None)
            }
        }
    }

    /// Chooses a wanted option in a drop-down list or a picker. One that suggests while a person types gets the `hint`.
    pub fn choose(
        &mut self,
        field: Handle,
        is_wanted: &dyn Fn(&str) -> bool,
        hint: Option<&str>,
    ) -> JobResult {
        let now = self.now();
        if now.snapshot[field].role == Role::Select {
            // The first is often what a form falls back to.
            let wanted = choices(&now.snapshot[field]).filter(|option| is_wanted(option));
            let option = need(wanted.take(2).last(), "the list has no such option")?.clone();
            return self.act(Action::on(field, Gesture::Select { option }));
        }
        match hint.filter(|_| now.snapshot[field].can.contains(Abilities::TYPE)) {
            Some(hint) => self.type_text(field, hint)?,
            None => self.click(field)?,
        }
        let option = self.wait_for(|draft| {
            let is_option = |(_, option): &(Handle, &Widget)| {
                matches!(option.role, Role::Option | Role::MenuItem)
                    && !is_no_choice(&option.name)
                    && !says_make(&option.name)
                    && is_wanted(&option.name)
            };
            draft.now().snapshot.usable().find(is_option).map(|(handle, _)| handle)
        })?;
        self.click(need(option, "the picker has no such option")?)
    }

    /// Whether the app has turned down the form that the last step sent. `opened` is the form before any entry.
    pub fn is_refused(&self, opened: &ObservedScreen, key: &str) -> bool {
        let (sent, now, (loaded, wrote)) = (self.before(), self.now(), self.loaded_and_wrote());
        let shown =
            now.snapshot.usable().map(|(_, widget)| widget).filter(|it| it.role.is_field() && !searches(it));
        let was_sent = |field: &Widget| {
            sent.snapshot.widgets().iter().any(|it| (it.role, &it.name) == (field.role, &field.name))
        };
        let has_form = shown.clone().any(was_sent);
        let is_marked = shown.clone().any(is_invalid) && shown.clone().any(|field| field.value.contains(key));
        let complains = is_marked || !refusals(&opened.snapshot, &now.snapshot).is_empty();
        let is_idle = !loaded && !wrote && now.reads_as(&sent);
        is_idle || (has_form && complains && !tells_of_success(&opened.snapshot, &now.snapshot))
    }
}
