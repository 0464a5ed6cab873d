//! Makes up what to type: values that fit a field's type, limits, pattern and label, and values that do not.

mod codes;
mod labels;
mod limits;
mod odd;
mod requirements;
mod seen;

use std::collections::{HashMap, HashSet};

use rand::{RngExt, SeedableRng};
use regex::Captures;
use statewalk_model::Route;
use statewalk_ui::text::{MADE_UP_LENGTH, is_made_up, words};
use statewalk_ui::{Digest, Field, Gesture, Handle, Snapshot, ValueClass, Widget, Wildcard};

pub use codes::code_character;
pub use labels::{asks_for_link, takes_any_text, takes_prose};
pub use limits::{has_limits, wrong_value};
pub use odd::OddValue;
pub use requirements::FieldRequirements;
use seen::to_search_for;
pub use seen::to_type_back;

use crate::Random;
use crate::forms::{label_of, searches};

/// The starts and middles of many words, for fields that suggest.
const FRAGMENTS: [&str; 10] = ["a", "e", "an", "o", "er", "mar", "s", "in", "the", "1"];
/// Text that must stay text.
const AWKWARD: &str = "<b>\"Zoë\" & 'Ω' \\ 100% {{x}}";
/// Right to left, wide, combining, and outside the basic plane.
const NON_LATIN: &str = "Привет 你好 مرحبا नमस्ते 😀";

crate::wording!(
    REPEATS = r"^(confirm|repeat|re-?type|re-?enter|verify)\b|confirmation\W*$|\bagain\W*$|once more"
);

pub struct FormValues<'a> {
    /// The user's own, by label.
    given: &'a [(Wildcard, Vec<String>)],
    /// How often the field with each label has been given a text from the screen.
    turns: HashMap<String, usize>,
    random: Random,
    /// The word that the fields of one form share, so that a value and its confirmation agree.
    token: String,
    /// For each page, how many guesses the field with each label has turned down.
    refused_guesses: HashMap<Digest, HashMap<String, usize>>,
    /// The forms that no correction got accepted.
    hopeless_forms: HashSet<Digest>,
    fragments: usize,
    /// The last valid text, for a field that asks for it again.
    last: Option<TypedValue>,
}

struct TypedValue {
    text: String,
    kind: String,
    token: String,
}

impl<'a> FormValues<'a> {
    pub fn new(random: Random, given: &'a [(Wildcard, Vec<String>)]) -> Self {
        let (turns, token, refused_guesses, hopeless_forms, fragments, last) = Default::default();
        let mut values =
            Self { given, turns, random, token, refused_guesses, hopeless_forms, fragments, last };
        values.renew();
        values
    }

    /// Values for another worker, who must make up other words.
    pub fn for_worker(&self, worker: u16) -> Self {
        Self::new(Random::seed_from_u64(self.random.clone().random::<u64>() ^ u64::from(worker)), self.given)
    }

    /// The user's texts for a field: those whose pattern says most of its label, placeholder or name.
    fn all_given(&self, widget: &Widget) -> &'a [String] {
        let inner = widget.field.iter().flat_map(|field| [&field.placeholder, &field.key]);
        let names = inner.chain([&widget.name]);
        let fitting = self.given.iter().filter(|(label, _)| names.clone().any(|name| label.matches(name)));
        fitting.max_by_key(|(label, _)| label.0.len()).map_or(&[], |(_, texts)| texts)
    }

    pub fn given(&mut self, widget: &Widget) -> Option<String> {
        let texts = self.all_given(widget);
        self.pick(texts).cloned()
    }

    /// Whether the user has texts for a field, and it holds none of them.
    pub fn has_other_than_shown(&self, widget: &Widget) -> bool {
        let texts = self.all_given(widget);
        !texts.is_empty() && !texts.contains(&widget.value)
    }

    /// Makes up a word that the server has not seen. Its digit marks it as data.
    pub fn renew(&mut self) -> &str {
        let mut character = |index| match index {
            1 => self.random.random_range('2'..='9'),
            _ => self.random.random_range('a'..='z'),
        };
        self.token = (0..MADE_UP_LENGTH).map(&mut character).collect();
        &self.token
    }

    pub fn pick<'c, T>(&mut self, choices: &'c [T]) -> Option<&'c T> {
        choices.get(self.random.random_range(0..choices.len().max(1)))
    }

    /// From now on the field gets the guess that is next after the one that it has turned down.
    pub fn try_another(&mut self, snapshot: &Snapshot, field: Handle) {
        let on_page = self.refused_guesses.entry(page_of(snapshot)).or_default();
        *on_page.entry(label_of(&snapshot[field])).or_default() += 1;
    }

    /// The guesses were not the cause, so the likeliest come back.
    pub fn give_up(&mut self, form: Digest, snapshot: &Snapshot) {
        self.hopeless_forms.insert(form);
        self.refused_guesses.remove(&page_of(snapshot));
    }

    pub fn has_given_up(&self, form: Digest) -> bool {
        self.hopeless_forms.contains(&form)
    }

    pub fn odd(&self, snapshot: &Snapshot, field: Handle, value: OddValue) -> Gesture {
        let text = value.text(snapshot, field, &self.token);
        Gesture::Type { fresh: text.contains(&self.token).then(|| self.token.clone()), text }
    }

    /// A field that has no value of the class gets a valid one, so that its form can still be sent.
    pub fn typing(&mut self, snapshot: &Snapshot, handle: Handle, class: ValueClass) -> Gesture {
        let widget = &snapshot[handle];
        let field = widget.field.as_deref().cloned().unwrap_or_default();
        let special = match class {
            ValueClass::Valid | ValueClass::Odd => code_character(snapshot, handle),
            ValueClass::Empty => Some(String::new()),
            // The app may well take it, and what it makes of it must be told from the last time's.
            ValueClass::Wrong => limits::beyond(&field).or(Some(format!("{AWKWARD} {}", self.token))),
            ValueClass::Partial => Some(self.fragment(&field)),
            ValueClass::Seen => {
                let shown =
                    if searches(widget) { to_search_for(snapshot) } else { to_type_back(snapshot, handle) };
                let turn = self.turns.entry(widget.name.clone()).and_modify(|turn| *turn += 1).or_default();
                shown.get(*turn % shown.len().max(1)).cloned()
            }
            ValueClass::Boundary => {
                limits::boundary(&field, self.valid(widget, &field, 0), self.random.random())
            }
            ValueClass::NonLatin => {
                let is_free = field.pattern.is_empty()
                    && self.valid(widget, &field, 0) == format!("Note {}", self.token);
                is_free.then(|| limits::to_length(format!("{NON_LATIN} {}", self.token), &field))
            }
        };
        let (text, token) = match special {
            Some(text) => (text, self.token.clone()),
            None => self.entry(snapshot, handle, &field),
        };
        Gesture::Type { fresh: text.contains(&token).then_some(token), text }
    }

    /// A valid text, and the word that was made up for it.
    fn entry(&mut self, snapshot: &Snapshot, handle: Handle, field: &Field) -> (String, String) {
        let (widget, asked) = (&snapshot[handle], FieldRequirements::of(snapshot, handle));
        let on_page = self.refused_guesses.get(&page_of(snapshot));
        let refused = on_page.and_then(|fields| fields.get(&label_of(widget))).copied().unwrap_or(0);
        let last = self.last.take().filter(|last| {
            let is_second_password = widget.is_password() && last.token == self.token;
            last.kind == field.kind && (is_second_password || REPEATS.is_match(&widget.name))
        });
        let entry = last.unwrap_or_else(|| TypedValue {
            text: self.given(widget).unwrap_or_else(|| asked.fit(self.valid(widget, field, refused))),
            kind: field.kind.clone(),
            token: self.token.clone(),
        });
        let entry = self.last.insert(entry);
        (entry.text.clone(), entry.token.clone())
    }

    /// `refused` is how many guesses the field has turned down.
    fn valid(&mut self, widget: &Widget, field: &Field, refused: usize) -> String {
        let suggested = self.pick(&field.options).cloned();
        if let Some(value) = suggested.or_else(|| limits::within(widget, field, &mut self.random)) {
            return value;
        }
        let mut guesses = labels::guesses(widget, field, &self.token);
        // The likeliest may be the one that has just been turned down.
        let is_in_doubt = refused == 0 && field.invalid && !widget.value.is_empty();
        let skipped =
            if is_in_doubt { self.random.random_range(0..guesses.len()) } else { refused % guesses.len() };
        guesses.rotate_left(skipped);
        let mut guesses = guesses.into_iter().map(|guess| limits::to_length(guess, field));
        let Some(pattern) = limits::FieldPattern::of(field) else {
            return guesses.next().unwrap_or_default();
        };
        guesses.find(|guess| pattern.fits(guess)).unwrap_or_else(|| pattern.sample(field, &mut self.random))
    }

    fn fragment(&mut self, field: &Field) -> String {
        let known = field.options.first().cloned().or_else(|| labels::example(field));
        self.fragments += 1;
        match known {
            Some(known) if self.fragments % 2 == 1 => known.chars().take(3).collect(),
            _ => FRAGMENTS[(self.fragments - 1) % FRAGMENTS.len()].to_owned(),
        }
    }
}

fn page_of(snapshot: &Snapshot) -> Digest {
    Digest::of(&Route::of(&snapshot.url).last_words().join("/"))
}

/// The text with a star for each word that may have been made up.
pub fn without_tokens(text: &str) -> String {
    words(text).filter(|word| is_made_up(word)).fold(text.to_owned(), |text, token| text.replace(token, "*"))
}

/// The text of whichever group has taken part in the match.
fn captured(found: Captures<'_>) -> Option<&str> {
    Some(found.iter().skip(1).flatten().next()?.as_str())
}

#[cfg(test)]
mod tests {
    use regex::Regex;
    use statewalk_ui::{Abilities, Role, WindowKind};

    use super::*;

    fn alone(name: &str, field: Option<Box<Field>>) -> Snapshot {
        let widget = Widget { field, ..Widget::new(1, Role::Textbox, name, Abilities::TYPE) };
        Snapshot::new(String::new(), WindowKind::Main, vec![Widget::default(), widget])
    }

    fn typed(name: &str, field: Field, class: ValueClass, seed: u64) -> String {
        let snapshot = alone(name, Some(Box::new(field)));
        match FormValues::new(Random::seed_from_u64(seed), &[]).typing(&snapshot, Handle(1), class) {
            Gesture::Type { text, .. } => text,
            other => panic!("{other:?}"),
        }
    }

    fn ranged(kind: &str, min: &str, max: &str, step: &str) -> Field {
        Field { kind: kind.into(), min: min.into(), max: max.into(), step: step.into(), ..Field::default() }
    }

    #[test]
    fn valid_values_fit_types_limits_patterns_and_labels() {
        let patterned = |pattern: &str| Field { pattern: pattern.into(), ..Field::default() };
        let shown = |placeholder: &str| Field { placeholder: placeholder.into(), ..Field::default() };
        let cases = [
            ("Seats", ranged("number", "12", "16", "2"), "1[246]"),
            ("Dose", ranged("number", "0.1", "0.3", "0.1"), r"0\.[123]"),
            ("Frost", ranged("number", "", "-5", ""), r"-([5-9]|\d\d)"),
            ("Day", ranged("date", "2040-06-01", "2040-06-30", ""), r"2040-06-\d\d"),
            ("Day", ranged("date", "", "1999-01-01", ""), "1999-01-01"),
            ("At", ranged("time", "13:00", "15:00", ""), "13:00"),
            ("Code", patterned(r"[A-Z]{2}-\d{3}"), "[A-Z]{2}-[0-9]{3}"),
            ("Code", patterned(r"^\w+\s\S{2}$"), "[0-9A-Za-z_]+ [!-~]{2}"),
            ("Code", Field { min_length: Some(9), ..patterned("[a-c]+") }, "[a-c]{9,}"),
            ("First name", Field { key: "name_email-first_name".into(), ..Field::default() }, "Tester"),
            ("Your e-mail", Field::default(), r"[\w.]+@example\.com"),
            ("Guests (between 3 and 5)", Field::default(), "[345]"),
            ("PIN, exactly 4 digits", ranged("password", "", "", ""), r"\d{4}"),
            ("Password with 1 digit", ranged("password", "", "", ""), r"\D+\d+!"),
            ("Arrival", shown("DD/MM/YYYY"), r"\d\d/\d\d/\d{4}"),
            ("Telefonnummer", Field::default(), r"\d{10}"),
            ("Почта для связи", Field::default(), r"\w+@example\.com"),
            ("数量", Field::default(), "2"),
            ("Year", ranged("number", "1", "9999", ""), r"20\d\d"),
            ("Path", shown("e.g. /about/us/"), r"/about/us/\w{5}/"),
            ("Ref", shown("e.g. AB-12"), "AB-12"),
            ("Type \"DELETE\" to go on", Field::default(), "DELETE"),
            ("Title", Field { min_length: Some(30), max_length: Some(31), ..Field::default() }, ".{30,31}"),
        ];
        for (name, field, expected) in cases {
            let expected = Regex::new(&format!("^(?:{expected})$")).unwrap();
            for seed in 0..20 {
                let text = typed(name, field.clone(), ValueClass::Valid, seed);
                assert!(expected.is_match(&text), "{name}: {text:?}");
            }
        }
    }

    #[test]
    fn a_field_that_asks_again_gets_the_same_text() {
        let mut values = FormValues::new(Random::seed_from_u64(1), &[]);
        let mut typed = |name| {
            values.renew();
            values.typing(&alone(name, None), Handle(1), ValueClass::Valid)
        };
        let [first, again, other] = ["Nickname", "Once more", "Motto"].map(&mut typed);
        assert!(first == again && again != other, "{first:?} {again:?} {other:?}");
    }

    #[test]
    fn wrong_values_lie_outside_the_limits() {
        assert_eq!(typed("Seats", ranged("number", "12", "16", ""), ValueClass::Wrong, 1), "17");
        assert_eq!(typed("Day", ranged("date", "2040-06-01", "", ""), ValueClass::Wrong, 1), "1900-01-01");
    }
}
