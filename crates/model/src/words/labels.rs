//! Tells what a control, a field or a message is for, in any of the languages of `labels.txt`.

use std::sync::LazyLock;

use super::vocabulary::Vocabulary;

const LABELS: &str = include_str!("labels.txt");

static VOCABULARY: LazyLock<Vocabulary<Labels>> = LazyLock::new(|| Vocabulary::read(LABELS));

bitflags::bitflags! {
    /// Each has a section of `labels.txt`, which says what it means.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Labels: u32 {
        const EDIT = 1 << 0;
        const SEND = 1 << 1;
        const CONFIRM = 1 << 2;
        const REFUSAL = 1 << 3;
        const SEARCH = 1 << 4;
        const CHOOSE = 1 << 5;
        const SELECTED = 1 << 6;
        const CONSENT = 1 << 7;
        const DOCUMENTATION = 1 << 8;
        const LANGUAGE = 1 << 9;
        const URL = 1 << 10;
        const PHONE = 1 << 11;
        const POSTCODE = 1 << 12;
        const DATE = 1 << 13;
        const YEAR = 1 << 14;
        const AGE = 1 << 15;
        const PRICE = 1 << 16;
        const QUANTITY = 1 << 17;
        const COLOUR = 1 << 18;
        const CITY = 1 << 19;
        const STREET = 1 << 20;
        const PERSON_NAME = 1 << 21;
        const SUCCESS = 1 << 22;
        const EXPORT = 1 << 23;
        const CANCEL = 1 << 24;
        const UNDO = 1 << 25;
        const DUPLICATE = 1 << 26;
        const LOADING = 1 << 27;
    }
}

impl Labels {
    pub fn of(text: &str) -> Self {
        VOCABULARY.find(text)
    }

    /// Whether the text has any of these labels.
    pub fn are_in(self, text: &str) -> bool {
        Self::of(text).intersects(self)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::words::vocabulary::entries;

    #[test]
    fn every_label_has_twenty_languages_and_every_entry_finds_itself() {
        let all = entries::<Labels>(LABELS);
        for (label, language, entry) in &all {
            assert!(label.are_in(entry), "{language}: {entry}");
        }
        for label in (Labels::all() - Labels::LANGUAGE).iter() {
            let languages = all.iter().filter(|entry| entry.0 == label).map(|entry| entry.1);
            assert_eq!(languages.unique().count(), 20, "{label:?}");
        }
    }

    #[test]
    fn a_refusal_is_told_from_a_success() {
        for text in [
            "Der Name ist ungültig.",
            "名前を入力してください",
            "Ce champ est obligatoire",
            "Name must be unique",
        ] {
            assert!(Labels::REFUSAL.are_in(text), "{text}");
        }
        for text in ["Gespeichert.", "保存しました", "The book was added successfully."] {
            assert_eq!(Labels::of(text) & (Labels::REFUSAL | Labels::SUCCESS), Labels::SUCCESS, "{text}");
        }
    }
}
