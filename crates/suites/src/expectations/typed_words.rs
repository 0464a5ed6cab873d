//! Decides which parts of an app's text a test may rely on.

use statewalk_ui::Pattern;
use statewalk_ui::text::{is_made_up, may_be_id, tells_time, words};

/// A number with more digits than this is more likely an id than an amount.
const MOST_DIGITS: usize = 5;
/// The start of a text that was stretched to its field's limit. Its made-up word may be cut off, or joined to this.
const PADDING: &str = "xxxxxxxxxxxx";

#[derive(Clone, Debug, Default)]
pub struct TypedWords {
    /// The made-up words that the test has typed.
    pub own: Vec<String>,
    /// Whether the server keeps data, so that counts grow from run to run.
    pub keeps_data: bool,
}

impl TypedWords {
    /// These go before one word, for two records that a search finds together and that sort in a known order.
    pub const PREFIXES: [&str; 2] = ["alpha-", "zulu-"];

    /// The newest of the test's words that the text has, with its prefix.
    pub fn key_in<'t>(&self, text: &'t str) -> Option<&'t str> {
        let (start, word) = self.own.iter().rev().find_map(|word| Some((text.find(word)?, word)))?;
        let prefix =
            Self::PREFIXES.into_iter().find(|prefix| text[..start].ends_with(prefix)).unwrap_or_default();
        Some(&text[start - prefix.len()..start + word.len()])
    }

    fn is_own(&self, word: &str) -> bool {
        self.own.iter().any(|own| own == word)
    }

    pub fn has_own(&self, text: &str) -> bool {
        words(text).any(|word| self.is_own(word))
    }

    /// Whether the text has a word that another test, or exploring, made up. The start of one of this test's words
    /// counts too, since what Undo leaves of a word depends on how it was typed.
    pub fn has_foreign(&self, text: &str) -> bool {
        let is_stump = |word: &str| word.len() > 2 && self.own.iter().any(|own| own.starts_with(word));
        let is_stretched =
            self.keeps_data && text.contains(PADDING) && !self.own.iter().any(|own| text.contains(own));
        is_stretched || words(text).any(|word| (is_made_up(word) || is_stump(word)) && !self.is_own(word))
    }

    /// Whether the text should be exactly the same the next time.
    pub fn is_exact(&self, text: &str) -> bool {
        let is_amount = |word: &str| word.len() <= MOST_DIGITS && word.chars().all(char::is_numeric);
        let mut data = words(text).filter(|word| word.contains(char::is_numeric) || may_be_id(word));
        !tells_time(text) && data.all(|word| self.is_own(word) || (is_amount(word) && !self.keeps_data))
    }

    /// Returns a pattern for as much of the text as may be expected.
    pub fn pattern(&self, text: &str) -> Option<Pattern> {
        if self.is_exact(text) {
            return Some(Pattern::Exact(text.to_owned()));
        }
        let like = Pattern::like(text);
        let has_wording = like.text().contains(char::is_alphabetic) && !words(like.text()).any(may_be_id);
        (has_wording && !tells_time(text) && !self.has_foreign(text)).then_some(like)
    }
}

#[cfg(test)]
mod tests {
    use super::TypedWords;

    #[test]
    fn a_stretched_text_without_an_own_word_is_foreign() {
        let words = TypedWords { own: vec!["a1bcd".to_owned()], keeps_data: true };
        let is_foreign = |end: &str| words.has_foreign(&("x".repeat(95) + end));
        assert_eq!([is_foreign(""), is_foreign("b2cde"), is_foreign("a1bcd")], [true, true, false]);
    }
}
