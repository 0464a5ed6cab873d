//! Tells which meanings a text speaks of, in any of the languages of `words.txt`.
//!
//! Word order does not count: "Konto löschen" and "Delete account" are both `ACCOUNT` and `DELETE`.

use std::collections::HashSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use icu_normalizer::DecomposingNormalizerBorrowed;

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

struct Vocabulary {
    entries: AhoCorasick,
    /// By the number of the entry.
    meanings: Vec<Meanings>,
    /// The single words of the greetings.
    greeting_words: HashSet<String>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let (mut patterns, mut meanings, mut greeting_words) = (Vec::new(), Vec::new(), HashSet::new());
    for (meaning, _, entry) in entries() {
        patterns.push(pattern(entry));
        meanings.push(meaning);
        if meaning == GREETING {
            greeting_words.extend(fold(entry).split(' ').map(str::to_owned));
        }
    }
    Vocabulary { entries: AhoCorasick::new(patterns).expect("the words are fixed"), meanings, greeting_words }
});

/// Each entry, after its meaning and its language.
fn entries() -> Vec<(Meanings, &'static str, &'static str)> {
    let (mut meaning, mut all) = (Meanings::empty(), Vec::new());
    for line in include_str!("words.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some((language, list)) = line.split_once(": ") {
            all.extend(list.split(", ").map(|entry| (meaning, language, entry)));
        } else {
            let name = line.trim_matches(['[', ']']).replace('-', "_").to_uppercase();
            meaning = Meanings::from_name(&name).expect("each section is named after a meaning");
        }
    }
    all
}

/// What the entry looks like inside a text that [`Meanings::of`] has folded and marked the ends of.
fn pattern(entry: &str) -> String {
    let folded = fold(entry);
    if entry.starts_with('=') {
        return format!("^ {folded} $");
    }
    let before = if entry.starts_with('*') || folded.starts_with(is_spaceless) { "" } else { " " };
    let after = if entry.ends_with('*') || folded.ends_with(is_spaceless) { "" } else { " " };
    format!("{before}{folded}{after}")
}

impl Meanings {
    pub fn of(text: &str) -> Self {
        if text.is_empty() {
            return Self::empty();
        }
        let marked = format!("^ {} $", fold(text));
        let found = VOCABULARY.entries.find_overlapping_iter(&marked);
        found.map(|found| VOCABULARY.meanings[found.pattern()]).collect()
    }

    /// Whether it says "my" or "your", and names one of these things.
    pub fn is_own(self, things: Self) -> bool {
        self.contains(OWN) && self.intersects(things)
    }
}

pub fn is_greeting_word(word: &str) -> bool {
    fold(word).split(' ').all(|part| VOCABULARY.greeting_words.contains(part))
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

/// Whether its script puts no space between words, or none before their endings: Thai, Korean, Japanese, Chinese.
pub fn is_spaceless(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words and pictographs of a text in lower case, with no accents, and with one space between them.
fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(text.chars()).filter(|&c| !is_mark(c)) {
        let is_pictograph = |c: char| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}');
        if !c.is_alphanumeric() && !is_pictograph(c) {
            previous = ' ';
            continue;
        }
        let starts_word = previous == ' '
            || (previous.is_lowercase() && c.is_uppercase())
            || (previous.is_ascii_lowercase() && c.is_ascii_digit())
            || is_spaceless(previous) != is_spaceless(c)
            || is_pictograph(previous) != is_pictograph(c);
        if starts_word && !folded.is_empty() {
            folded.push(' ');
        }
        folded.extend(c.to_lowercase().map(plain_letter));
        previous = c;
    }
    folded
}

/// An accent, a vowel point of Hebrew or Arabic, a voicing mark of kana, a soft hyphen, or an Arabic filler.
fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{3099}' | '\u{309a}' | '\u{ad}' | '\u{640}')
}

/// Letters that Unicode does not take apart, and those that Persian and Arabic keyboards give differently.
fn plain_letter(c: char) -> char {
    match c {
        'ı' => 'i',
        'ł' => 'l',
        'đ' => 'd',
        'ø' => 'o',
        'ς' => 'σ',
        'ی' | 'ى' => 'ي',
        'ک' => 'ك',
        _ => c,
    }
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
        for (meaning, language, entry) in entries() {
            assert!(!fold(entry).is_empty() && Meanings::of(entry).contains(meaning), "{language}: {entry}");
        }
    }
}
