//! Tells which meanings a text speaks of, in any of the languages of `words.txt`.
//!
//! Word order does not count: "Konto löschen" and "Delete account" are both `ACCOUNT` and `DELETE`.

mod labels;
mod vocabulary;

use std::collections::HashSet;
use std::sync::LazyLock;

pub use labels::Labels;
pub use vocabulary::is_spaceless;
use vocabulary::{Vocabulary, entries, fold};

/// Gives each meaning a bit of [`Meanings`], and a constant that a rule can import.
macro_rules! meanings {
    ($($name:ident,)+) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),+ }

        bitflags::bitflags! {
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct Meanings: u32 { $(const $name = 1 << Bit::$name as u32;)+ }
        }

        $(pub const $name: Meanings = Meanings::$name;)+
    };
}

// Each has a section of `words.txt`, which says what it means.
meanings! {
    SIGN_IN, SIGN_OUT, CREATE, GO_ON, GREETING, DELETE, CLOSE, LEAVE, CHANGE, ACCOUNT, USERS, OWN, SETTINGS,
    ACCOUNT_PAGE, PASSWORD, CURRENT, NEW, EMAIL, USERNAME, PRIMARY, SECOND_FACTOR, PROTECTED_THING, HARMLESS,
    BANK, DANGER, STANDING, BACK_OUT, ALL, PROFILE, DATA, AND,
}

/// What signs an account in.
pub const CREDENTIALS: Meanings = PASSWORD.union(EMAIL).union(USERNAME).union(SECOND_FACTOR);
pub const ENDING: Meanings = DELETE.union(CLOSE).union(LEAVE);
pub const ACCOUNT_OR_PROFILE: Meanings = ACCOUNT.union(PROFILE);
/// What is not the account, though its page may have it.
pub const OTHER_THINGS: Meanings = HARMLESS.union(PROTECTED_THING);

const WORDS: &str = include_str!("words.txt");

static VOCABULARY: LazyLock<Vocabulary<Meanings>> = LazyLock::new(|| Vocabulary::read(WORDS));

/// The single words of the greetings.
static GREETING_WORDS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let greetings = entries::<Meanings>(WORDS).into_iter().filter(|(meaning, ..)| *meaning == GREETING);
    greetings.flat_map(|(.., entry)| fold(entry).split(' ').map(str::to_owned).collect::<Vec<_>>()).collect()
});

impl Meanings {
    pub fn of(text: &str) -> Self {
        VOCABULARY.find(text)
    }

    /// Whether it says "my" or "your", and names one of these things.
    pub fn is_own(self, things: Self) -> bool {
        self.contains(OWN) && self.intersects(things)
    }
}

pub fn is_greeting_word(word: &str) -> bool {
    fold(word).split(' ').all(|part| GREETING_WORDS.contains(part))
}

/// Where words are not spaced, each three letters count as one.
pub fn word_count(text: &str) -> usize {
    let spaced = text.split(|c: char| c.is_whitespace() || is_spaceless(c));
    spaced.filter(|word| word.contains(char::is_alphabetic)).count()
        + text.chars().filter(|&c| is_spaceless(c)).count().div_ceil(3)
}

/// Whether it is a single word, or two where it is not plain ASCII.
pub fn is_terse(text: &str) -> bool {
    word_count(text) <= if text.is_ascii() { 1 } else { 2 }
}

/// Whether the name stands in the text as a word of its own, and not as part of a path such as `ada/notes`.
pub fn mentions(text: &str, name: &str) -> bool {
    let joins = |c: char| c == '/' || (c.is_alphanumeric() && !is_spaceless(c));
    text.match_indices(name)
        .any(|(start, _)| !text[..start].ends_with(joins) && !text[start + name.len()..].starts_with(joins))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_endings_compounds_and_order_do_not_count() {
        for text in [
            "HESABIMI SİL",
            "Benutzerkonto endgültig LÖSCHEN",
            "Kontolöschung",
            "usun-konto",
            "deleteAccount",
            "Удаление учетной записи",
            "ΔΙΑΓΡΑΦΗ ΛΟΓΑΡΙΑΣΜΟΥ",
            "Xoá tài khoản",
            "ｱｶｳﾝﾄを削除する",
            "계정을 삭제합니다",
            "Fiókom törlése",
            "احذف حسابي",
        ] {
            assert!(Meanings::of(text).contains(DELETE | ACCOUNT), "{text}");
        }
    }

    #[test]
    fn a_word_is_not_found_inside_another() {
        for text in ["Contact", "Silver", "Banana", "Accounting", "Blog index", "退出全屏", "Salir de aquí"]
        {
            assert_eq!(Meanings::of(text), Meanings::empty(), "{text}");
        }
    }

    #[test]
    fn every_entry_finds_itself() {
        for (meaning, language, entry) in entries::<Meanings>(WORDS) {
            assert!(!fold(entry).is_empty() && Meanings::of(entry).contains(meaning), "{language}: {entry}");
        }
    }
}
