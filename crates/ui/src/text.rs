//! Telling an app's wording from its data, and making its text safe to show.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

pub const MADE_UP_LENGTH: usize = 5;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Replaces data by `*`: each word with a digit in it and, in a text that has one, the words of a date.
pub fn mask(text: &str) -> String {
    if !text.chars().any(char::is_numeric) {
        return text.to_owned();
    }
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let (gap, tail) = rest.split_at(start);
        let (word, tail) = tail.split_at(tail.find(|c: char| !c.is_alphanumeric()).unwrap_or(tail.len()));
        masked.push_str(gap);
        mask_word(word, &mut masked);
        rest = tail;
    }
    masked + rest
}

/// The HTTP status that a message names, as in "Request failed with status code 404". It is no data.
pub fn status_in(message: &str) -> Option<&str> {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(?:status(?: ?code)?|http(?: error)?|error|responded with)\W{1,3}([45]\d\d)\b")
            .expect("the pattern is fixed")
    });
    Some(STATUS.captures(message)?.get(1)?.as_str())
}

fn mask_word(word: &str, masked: &mut String) {
    if !word.chars().any(char::is_numeric) {
        masked.push_str(if is_calendar_word(word) { "*" } else { word });
        return;
    }
    // Scripts from U+0E00 on (Thai, Chinese, Japanese) put no space around a number, so their letters stay.
    for c in word.chars() {
        if c >= '\u{e00}' && !c.is_numeric() {
            masked.push(c);
        } else if !masked.ends_with('*') {
            masked.push('*');
        }
    }
}

fn is_calendar_word(word: &str) -> bool {
    let names = |full: &&str| {
        word.eq_ignore_ascii_case(full) || (word.len() == 3 && word.eq_ignore_ascii_case(&full[..3]))
    };
    MONTHS.iter().chain(&WEEKDAYS).any(names) || ["AM", "PM"].contains(&word)
}

/// Whether it may tell of the date or the time, and so read otherwise tomorrow.
pub fn tells_time(text: &str) -> bool {
    static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
        let parts = [
            r"\d:\d\d\b",
            r"\b\d{1,4}[-/.]\d\d?[-/.]\d{2,4}\b",
            r"(^|[^\w$€£.])20[2-9]\d\b",
            r"\b(ago|just now)\b",
            r"\d ?(ms|s|secs?|seconds?)\b",
        ];
        Regex::new(&format!("(?i){}", parts.join("|"))).expect("the pattern is fixed")
    });
    // "May" and "Sun" are words too, unless a number goes with them or they stand alone, as on a calendar.
    let is_telling = text.contains(char::is_numeric) || words(text).all(is_calendar_word);
    MOMENT.is_match(text) || words(text).any(|word| (is_telling || word.len() > 3) && is_calendar_word(word))
}

/// Whether the word has the shape of those that are made up for forms: five letters, of which the second is a digit.
pub fn is_made_up(word: &str) -> bool {
    let fits = |(index, byte): (usize, u8)| {
        if index == 1 { byte.is_ascii_digit() } else { byte.is_ascii_lowercase() }
    };
    word.len() == MADE_UP_LENGTH && word.bytes().enumerate().all(fits)
}

/// One hexadecimal id in a few thousand has no digit in it, so that [`mask`] takes it for a word.
pub fn may_be_id(word: &str) -> bool {
    word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit())
}

/// The text with a star for the longest of the names that it holds as whole words, if it says more than that.
pub fn quoting<'n>(text: &str, names: impl Iterator<Item = &'n str>) -> Option<String> {
    let around = |name: &str| {
        let mut parts = text.rmatch_indices(name).map(|(at, _)| (&text[..at], &text[at + name.len()..]));
        parts.find(|(before, after)| {
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
        })
    };
    let names = names.filter(|name| name.len() <= text.len() && name.contains(char::is_alphabetic));
    let (before, after) =
        names.filter_map(around).min_by_key(|(before, after)| before.len() + after.len())?;
    Some(format!("{before}*{after}")).filter(|rest| rest.contains(char::is_alphabetic))
}

/// The text with a capital letter at its start.
pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// The words of a text, as they are written.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// One line of at most `limit` characters, with nothing in it that a terminal would obey.
pub fn one_line(text: &str, limit: usize) -> String {
    let obeyed = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = text.split(|c: char| c.is_whitespace() || obeyed(c)).filter(|part| !part.is_empty()).join(" ");
    if line.chars().count() <= limit {
        return line;
    }
    line.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// `1 step`, `2 steps`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A URL without its scheme, host and port, which differ from one server to the next.
pub fn without_origin(url: &str) -> &str {
    match url.split_once("://") {
        Some((_, rest)) => rest.find('/').map_or("/", |start| &rest[start..]),
        None => url,
    }
}

/// A URL without its query and its fragment.
pub fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_tokens_and_dates_are_masked() {
        assert_eq!(mask("Cart (12)"), "Cart (*)");
        assert_eq!(mask("Order a3f9 of 3 March, 10:15 PM"), "Order * of * *, *:* *");
        assert_eq!(mask("May I march?"), "May I march?");
        assert_eq!(mask("第12ページ"), "第*ページ");
    }

    #[test]
    fn dates_and_times_are_told_from_other_numbers() {
        let moments =
            ["Saved 9:05", "2031-01-02", "3 Mar", "© 2027", "a minute ago", "Friday", "in 0.2 s", "Jan"];
        assert_eq!(moments.map(tells_time), [true; 8]);
        assert_eq!(["Cart (12)", "Total: $2048", "May I?", "2 sets", "1.5"].map(tells_time), [false; 5]);
    }

    #[test]
    fn escape_sequences_do_not_survive_one_line() {
        assert_eq!(one_line("a\x1b[2Jb\n c\u{9b}", 20), "a [2Jb c");
        assert_eq!(one_line("ééééé", 3), "éé…");
    }
}
