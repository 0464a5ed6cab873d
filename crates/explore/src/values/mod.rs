//! Makes up what to type: values that fit a field's type, limits, pattern and label, and values that do not.

mod labels;
mod limits;

use std::collections::HashSet;

use rand::RngExt;
use statewalk_ui::text::words;
use statewalk_ui::{Field, Gesture, ValueClass, Widget};

use crate::Random;

/// The starts and middles of many words, for fields that suggest.
const FRAGMENTS: [&str; 10] = ["a", "e", "an", "o", "er", "mar", "s", "in", "the", "1"];
/// Text that must stay text.
const AWKWARD: &str = "<b>\"Zoë\" & 'Ω' \\ 100% {{x}}";
const TOKEN_LENGTH: usize = 5;

crate::wording!(
    REPEATS = r"^(confirm|repeat|re-?type|re-?enter|verify)\b|confirmation\W*$|\bagain\W*$|once more"
);

pub struct Values {
    random: Random,
    /// The word that the fields of one form share, so that a value and its confirmation agree.
    token: String,
    tokens: HashSet<String>,
    fragments: usize,
    /// The last valid text, for a field that asks for it again.
    last: Option<Entry>,
}

struct Entry {
    text: String,
    kind: String,
    token: String,
}

impl Values {
    pub fn new(random: Random) -> Self {
        let mut values =
            Self { random, token: String::new(), tokens: HashSet::new(), fragments: 0, last: None };
        values.renew();
        values
    }

    /// Makes up a word that the server has not seen. Its digit marks it as data.
    pub fn renew(&mut self) -> &str {
        let mut character = |index| match index {
            1 => self.random.random_range('2'..='9'),
            _ => self.random.random_range('a'..='z'),
        };
        self.token = (0..TOKEN_LENGTH).map(&mut character).collect();
        self.tokens.insert(self.token.clone());
        &self.token
    }

    /// The made-up words in a text.
    pub fn tokens_in<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        words(text).filter(|word| self.tokens.contains(*word))
    }

    pub fn without_tokens(&self, text: &str) -> String {
        self.tokens_in(text).fold(text.to_owned(), |text, token| text.replace(token, "*"))
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> Option<&'a T> {
        choices.get(self.random.random_range(0..choices.len().max(1)))
    }

    pub fn typing(&mut self, widget: &Widget, class: ValueClass) -> Gesture {
        let field = widget.field.as_deref().cloned().unwrap_or_default();
        let text = match class {
            ValueClass::Valid => {
                let last = self.last.take().filter(|last| {
                    let is_second_password = widget.is_password() && last.token == self.token;
                    last.kind == field.kind && (is_second_password || REPEATS.is_match(&widget.name))
                });
                let entry = last.unwrap_or_else(|| Entry {
                    text: self.valid(widget, &field),
                    kind: field.kind.clone(),
                    token: self.token.clone(),
                });
                let Entry { text, token, .. } = self.last.insert(entry);
                return Gesture::Type {
                    fresh: text.contains(&*token).then(|| token.clone()),
                    text: text.clone(),
                };
            }
            ValueClass::Empty => String::new(),
            ValueClass::Wrong => match limits::beyond(&field) {
                Some(text) => text,
                // The app may well take it, and what it makes of it must be told from the last time's.
                None => {
                    return Gesture::Type {
                        text: format!("{AWKWARD} {}", self.token),
                        fresh: Some(self.token.clone()),
                    };
                }
            },
            ValueClass::Partial => self.fragment(&field),
        };
        Gesture::typing(text)
    }

    fn valid(&mut self, widget: &Widget, field: &Field) -> String {
        if let Some(value) =
            self.pick(&field.options).cloned().or_else(|| limits::within(widget, field, &mut self.random))
        {
            return value;
        }
        let mut guesses = labels::guesses(widget, field, &self.token);
        // The likeliest may be the one that has just been turned down.
        if field.invalid && !widget.value.is_empty() {
            let skipped = self.random.random_range(0..guesses.len());
            guesses.rotate_left(skipped);
        }
        let mut guesses = guesses.into_iter().map(|guess| limits::to_length(guess, field));
        let Some(pattern) = limits::Shape::of(field) else { return guesses.next().unwrap_or_default() };
        guesses.find(|guess| pattern.fits(guess)).unwrap_or_else(|| pattern.sample(field, &mut self.random))
    }

    fn fragment(&mut self, field: &Field) -> String {
        let known = field.options.first().cloned().or_else(|| labels::example(field));
        self.fragments += 1;
        match known.filter(|_| self.fragments % 2 == 1) {
            Some(known) => known.chars().take(3).collect(),
            None => FRAGMENTS[(self.fragments - 1) % FRAGMENTS.len()].to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use regex::Regex;
    use statewalk_ui::{Abilities, Role};

    use super::*;

    fn typed(name: &str, field: Field, class: ValueClass, seed: u64) -> String {
        let widget =
            Widget { field: Some(Box::new(field)), ..Widget::new(1, Role::Textbox, name, Abilities::TYPE) };
        match Values::new(Random::seed_from_u64(seed)).typing(&widget, class) {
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
            ("Your e-mail", Field::default(), r"[\w.]+@example\.com"),
            ("Guests (between 3 and 5)", Field::default(), "[345]"),
            ("PIN, exactly 4 digits", ranged("password", "", "", ""), r"\d{4}"),
            ("Password with 1 digit", ranged("password", "", "", ""), r"\D+\d+!"),
            ("Arrival", shown("DD/MM/YYYY"), r"\d\d/\d\d/\d{4}"),
            ("Ref", shown("e.g. AB-12"), "AB-12"),
            ("Type \"DELETE\" to go on", Field::default(), "DELETE"),
            ("Title", Field { min_length: Some(30), max_length: Some(31), ..Field::default() }, ".{30,31}"),
        ];
        for (name, field, expected) in cases {
            for seed in 0..20 {
                let text = typed(name, field.clone(), ValueClass::Valid, seed);
                assert!(
                    Regex::new(&format!("^(?:{expected})$")).unwrap().is_match(&text),
                    "{name}: {text:?}"
                );
            }
        }
    }

    #[test]
    fn a_field_that_asks_again_gets_the_same_text() {
        let mut values = Values::new(Random::seed_from_u64(1));
        let mut typed = |name| {
            values.renew();
            values.typing(&Widget::new(1, Role::Textbox, name, Abilities::TYPE), ValueClass::Valid)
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
