//! The ways in which an app damages a text by mistake. Any other change, such as trimming, another letter case or a
//! slug, may be meant.

use std::borrow::Cow;
use std::fmt;

use regex::Captures;

use crate::wording;

wording!(ENTITY = r"&(amp|lt|gt|quot|apos|#0*(?:34|39)|#x0*(?:22|27));");

/// The characters that end a value in HTML, a query or SQL.
const DELIMITERS: [char; 6] = ['"', '\'', '&', '#', '%', '\\'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mangling {
    EscapedTwice,
    WrongEncoding,
    CutAt(char),
    Backslashes,
    PercentEncoded,
}

impl Mangling {
    /// How `shown` has damaged the typed text, which it may hold among other words.
    pub fn within(typed: &str, shown: &str) -> Option<Self> {
        if shown.contains(typed) {
            None
        } else if unescaped(&unescaped(shown)).contains(typed) || unescaped(shown).contains(typed) {
            Some(Self::EscapedTwice)
        } else {
            is_misread(typed, shown).then_some(Self::WrongEncoding)
        }
    }

    /// How a field has damaged the text that it held.
    pub fn of_value(sent: &str, shown: &str) -> Option<Self> {
        let cut = sent.strip_prefix(shown).and_then(|rest| rest.trim_start().chars().next());
        let decoded =
            || url::form_urlencoded::parse(shown.as_bytes()).map(|(text, _)| text).collect::<String>();
        match cut.filter(|next| !shown.is_empty() && DELIMITERS.contains(next)) {
            _ if sent == shown => None,
            Some(delimiter) => Some(Self::CutAt(delimiter)),
            None if shown.replace("\\'", "'").replace("\\\"", "\"") == sent => Some(Self::Backslashes),
            None if sent.contains(' ') && !sent.contains('/') && decoded() == sent => {
                Some(Self::PercentEncoded)
            }
            None => Self::within(sent, shown),
        }
    }
}

impl fmt::Display for Mangling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EscapedTwice => f.write_str("escaped twice"),
            Self::WrongEncoding => f.write_str("in the wrong encoding"),
            Self::CutAt('"') => f.write_str("cut at a quote"),
            Self::CutAt('\'') => f.write_str("cut at an apostrophe"),
            Self::CutAt(delimiter) => write!(f, "cut at {delimiter}"),
            Self::Backslashes => f.write_str("with backslashes"),
            Self::PercentEncoded => f.write_str("encoded as for an address"),
        }
    }
}

fn unescaped(text: &str) -> Cow<'_, str> {
    ENTITY.replace_all(text, |found: &Captures<'_>| match &found[1] {
        "amp" => "&",
        "lt" => "<",
        "gt" => ">",
        name if name == "quot" || name.ends_with("34") || name.ends_with("22") => "\"",
        _ => "'",
    })
}

/// Whether a character beyond ASCII has become the single bytes of its UTF-8, or a mark for an unknown character.
fn is_misread(typed: &str, shown: &str) -> bool {
    let ascii = |text: &str| text.replace(|c: char| !c.is_ascii_graphic() || c == '?', "");
    let Some(lost) = typed.chars().find(|&c| !c.is_ascii() && !shown.contains(c)) else { return false };
    let first_byte = char::from(lost.to_string().as_bytes()[0]);
    let has_mark = shown.contains([first_byte, char::REPLACEMENT_CHARACTER])
        || (shown.contains('?') && !typed.contains('?'));
    has_mark && ascii(shown).contains(&ascii(typed))
}

#[cfg(test)]
mod tests {
    use super::Mangling::{self, *};

    #[test]
    fn each_kind_of_damage_is_named() {
        for (sent, shown, mangling) in [
            ("R&D <a>", "R&amp;D &lt;a&gt;", EscapedTwice),
            ("O'Hara", "O&#x27;Hara", EscapedTwice),
            ("Zoë 你", "ZoÃ« ä½", WrongEncoding),
            ("Zoë 你", "Zoë ?", WrongEncoding),
            ("Salt & Pepper", "Salt", CutAt('&')),
            ("5\" nail", "5", CutAt('"')),
            ("O'Hara", "O\\'Hara", Backslashes),
            ("R&D lab", "R%26D+lab", PercentEncoded),
        ] {
            assert_eq!(Mangling::of_value(sent, shown), Some(mangling), "{shown}");
        }
    }

    #[test]
    fn a_change_that_may_be_meant_is_no_damage() {
        for (sent, shown) in [
            ("ab12", "AB12"),
            ("A long title", "A long"),
            ("Zoë & O'Hara", "zoe-ohara"),
            ("Zoë", "Zoe"),
            ("<b>bold</b> type", "bold type"),
            ("\"quoted\"", "“quoted”"),
            ("2.456", "2.46"),
            ("a &amp; b", "a &amp; b"),
            ("https://example.com/a b", "https://example.com/a%20b"),
        ] {
            assert_eq!(Mangling::of_value(sent, shown), None, "{shown}");
        }
    }
}
