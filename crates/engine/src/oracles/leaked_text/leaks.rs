//! Tells the leftovers of a program from a text that only speaks of them.

use statewalk_ui::text::words;

use crate::wording;

wording!(
    VALUE = r"(?-i)\bundefined\b|\bNaN\b|\[object \w+\]|\bInvalid Date\b|<[\w.]+ object at 0x";
    /// With one of these before it, the word is a part of the sentence.
    SPOKEN_OF = r#"(\b(is|are|be|been|was|were|remains?|left|as|an?|the|or|and|not|no|if|when|returns?|becomes?) |["'“‘`])$"#;
    TEMPLATE = r"\{\{ ?[a-z_][\w.]+ ?\}\}|[$%#]\{[a-z_][\w.]+\}|%\([a-z_]\w*\)[sd]";
    /// A hint that offers placeholders to the user.
    OFFERS_TEMPLATE = r"\b(use|using|e\.g|example|such as|placeholders?|variables?|templates?|syntax|stands? for|replaced|insert)\b";
    KEY = r"(?-i)^[a-z][a-zA-Z_-]*(\.[a-zA-Z][a-zA-Z_-]*)+$";
    /// What keys are made of, and hosts, files and packages are not.
    KEY_PART = r"^(messages?|titles?|labels?|buttons?|btn|errors?|success|actions?|placeholder|heading|fields|validation|notifications?|tooltip|common)$";
    FILE_OR_HOST = r"\.([a-z]{1,3}|html|json|yaml|toml|info|local|jpeg|webp)$";
    TRACE = r"(?-i)^Traceback \(most recent call last\)|\bat [\w$.<>]+ ?\(\S+(:\d+:\d+|\.java:\d+)\)|\bStack trace: #0 ",
    r"|^(Fatal error|Warning|Notice): .* in /\S+\.php"
);

/// A text with more words than this is prose, whatever stands in it.
const LONGEST_PHRASE: usize = 16;
/// In a text with up to this many, a value counts wherever it stands.
const LONGEST_LABEL: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leak<'t> {
    Value(&'t str),
    Template(&'t str),
    TranslationKey(&'t str),
    StackTrace,
}

impl<'t> Leak<'t> {
    pub fn within(text: &'t str) -> Option<Self> {
        if TRACE.is_match(text) {
            return Some(Self::StackTrace);
        }
        if KEY.is_match(text) {
            let is_key = words(text).any(|part| KEY_PART.is_match(part)) && !FILE_OR_HOST.is_match(text);
            return is_key.then_some(Self::TranslationKey(text));
        }
        let (found, leak): (_, fn(_) -> _) = match (VALUE.find(text), TEMPLATE.find(text)) {
            (Some(value), _) => (value, Self::Value),
            (None, template) => (template.filter(|_| !OFFERS_TEMPLATE.is_match(text))?, Self::Template),
        };
        let (before, after, length) = (&text[..found.start()], &text[found.end()..], words(text).count());
        let is_word = found.as_str().chars().all(char::is_alphabetic);
        let goes_on = after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_spoken_of = SPOKEN_OF.is_match(before) || (goes_on && length > LONGEST_LABEL);
        (length <= LONGEST_PHRASE && !(is_word && is_spoken_of)).then(|| leak(found.as_str()))
    }

    pub fn text(self) -> &'t str {
        match self {
            Self::Value(text) | Self::Template(text) | Self::TranslationKey(text) => text,
            Self::StackTrace => "stack trace",
        }
    }
}

/// The part of an error's message by which a page that quotes it is known. It ends with the leftover in it.
pub fn quotable(message: &str) -> Option<&str> {
    let said = message.split_once("Error: ").map_or(message, |(_, said)| said);
    VALUE.find(said).filter(|value| value.start() > 0).map(|value| &said[..value.end()])
}

#[cfg(test)]
mod tests {
    use super::Leak;

    #[test]
    fn leftovers_are_found() {
        for (text, leak) in [
            ("Welcome back, undefined!", Leak::Value("undefined")),
            ("Total: $NaN", Leak::Value("NaN")),
            ("NaN days ago", Leak::Value("NaN")),
            ("Owner is [object Object]", Leak::Value("[object Object]")),
            ("Due Invalid Date", Leak::Value("Invalid Date")),
            ("Dear {{ user.name }},", Leak::Template("{{ user.name }}")),
            ("%{count} new", Leak::Template("%{count}")),
            ("cart.empty.title", Leak::TranslationKey("cart.empty.title")),
            ("TypeError: x at save (/srv/app.js:10:4)", Leak::StackTrace),
        ] {
            assert_eq!(Leak::within(text), Some(leak));
        }
    }

    #[test]
    fn texts_that_only_speak_of_them_are_not() {
        for text in [
            "The order of the rows is undefined.",
            "Fix NaN in the monthly chart",
            "It shows \"undefined\"",
            "Undefined",
            "Invalid date format",
            "Use {{name}} for the reader's name",
            "mail.example.com",
            "errors.log",
            "org.example.shop",
            "msg.payload",
        ] {
            assert_eq!(Leak::within(text), None, "{text}");
        }
    }
}
