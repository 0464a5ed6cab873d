//! Takes passwords and tokens out of what an app shows, before anything else sees it.

use std::borrow::Cow;

use regex::Regex;
use statewalk_ui::{Cookie, Snapshot};
use url::form_urlencoded::byte_serialize;

use crate::wording;

/// What stands in a secret's place.
pub const HIDDEN: &str = "••••";
/// A driver cuts long texts off, so a secret is known by this much of its start too.
const TELLING_START: usize = 24;

/// Each sign-in may bring new cookies, and the old ones have then ended.
const MOST_COOKIES: usize = 12;
/// A shorter value is a preference, and hiding it would garble the app's text.
const SHORTEST_COOKIE: usize = 16;

wording!(CREDENTIAL = "sess|token|auth|sid|[cx]srf|jwt|login|remember");

#[derive(Default)]
pub struct Secrets {
    /// Those that were given, and those of cookies.
    patterns: [Option<Regex>; 2],
    given: Vec<String>,
    cookies: Vec<String>,
}

fn pattern_of(secrets: &[String]) -> Option<Regex> {
    let mut spellings: Vec<String> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
    spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    let pattern = |spelling: &String| match spelling.char_indices().nth(TELLING_START) {
        Some((end, _)) => format!(r"{}|{}\S*", regex::escape(spelling), regex::escape(&spelling[..end])),
        None => regex::escape(spelling),
    };
    let patterns: Vec<String> = spellings.iter().map(pattern).collect();
    let any = || regex::RegexBuilder::new(&patterns.join("|")).size_limit(usize::MAX).build();
    (!patterns.is_empty()).then(|| any().expect("the pattern is made of escaped texts"))
}

impl Secrets {
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let given: Vec<_> = secrets.filter(|secret| !secret.is_empty()).map(str::to_owned).collect();
        Self { patterns: [pattern_of(&given), None], given, cookies: Vec::new() }
    }

    pub fn add(&mut self, secret: &str) {
        self.given.extend((!secret.is_empty()).then(|| secret.to_owned()));
        self.patterns[0] = pattern_of(&self.given);
    }

    /// Those that may sign somebody in.
    pub fn add_cookies(&mut self, cookies: Vec<Cookie>) {
        let credentials =
            cookies.into_iter().filter(|cookie| cookie.http_only || CREDENTIAL.is_match(&cookie.name));
        let values = credentials.map(|cookie| cookie.value).filter(|value| value.len() >= SHORTEST_COOKIE);
        let present: Vec<String> = values.collect();
        if present.iter().any(|value| !self.cookies.contains(value)) {
            self.cookies.retain(|old| !present.contains(old));
            self.cookies.truncate(MOST_COOKIES.saturating_sub(present.len()));
            self.cookies.splice(..0, present);
            self.patterns[1] = pattern_of(&self.cookies);
        }
    }

    pub fn are_in_sight(&self, shown: &Snapshot) -> bool {
        let mut texts = shown.widgets().iter().flat_map(|widget| [&widget.name, &widget.value]);
        texts.any(|text| self.patterns.iter().flatten().any(|secret| secret.is_match(text)))
    }

    pub fn hide<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            for secret in self.patterns.iter().flatten() {
                if let Cow::Owned(hidden) = secret.replace_all(text, HIDDEN) {
                    *text = hidden;
                }
            }
        }
    }
}

/// As it is typed, as a form or a script puts it into an address, and as JSON quotes it.
fn spellings(secret: &str) -> [String; 5] {
    let by_form: String = byte_serialize(secret.as_bytes()).collect();
    let spaced = by_form.replace('+', "%20");
    let kept_by_scripts = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    let by_script =
        kept_by_scripts.iter().fold(spaced.clone(), |text, (code, plain)| text.replace(code, plain));
    [secret.to_owned(), secret.replace('\\', r"\\").replace('"', "\\\""), by_form, spaced, by_script]
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn a_secret_is_hidden_when_encoded_or_cut_off() {
        let token = "0123456789abcdefghijklmnopqrstuvwxyz";
        let mut texts =
            ["a p@ss word! b", "?p=p%40ss+word%21&x", "p%40ss%20word!", &token[..30]].map(String::from);
        Secrets::new(["p@ss word!", token].into_iter()).hide(&mut texts);
        assert_eq!(texts, ["a •••• b", "?p=••••&x", "••••", "••••"]);
    }
}
