//! Takes passwords and tokens out of what an app shows, before anything else sees it.

use regex::Regex;
use url::form_urlencoded::byte_serialize;

/// What stands in a secret's place.
pub const HIDDEN: &str = "••••";
/// A driver cuts long texts off, so a secret is known by this much of its start too.
const TELLING_START: usize = 24;

pub struct Secrets(Option<Regex>, Vec<String>);

impl Secrets {
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let secrets: Vec<_> = secrets.filter(|secret| !secret.is_empty()).map(str::to_owned).collect();
        let mut spellings: Vec<String> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        let pattern = |spelling: &String| match spelling.char_indices().nth(TELLING_START) {
            Some((end, _)) => format!(r"{}|{}\S*", regex::escape(spelling), regex::escape(&spelling[..end])),
            None => regex::escape(spelling),
        };
        let patterns: Vec<String> = spellings.iter().map(pattern).collect();
        let any = || regex::RegexBuilder::new(&patterns.join("|")).size_limit(usize::MAX).build();
        Self((!patterns.is_empty()).then(|| any().expect("the pattern is made of escaped texts")), secrets)
    }

    pub fn add(&mut self, secret: &str) {
        *self = Self::new(self.1.iter().map(String::as_str).chain([secret]));
    }

    pub fn hide<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        let Some(secret) = &self.0 else { return };
        for text in texts.into_iter().filter(|text| secret.is_match(text)) {
            *text = secret.replace_all(text, HIDDEN).into_owned();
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
