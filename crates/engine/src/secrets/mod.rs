//! Takes passwords and tokens out of what an app shows, before anything else sees it.

mod pieces;

use std::borrow::Cow;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::Regex;
use statewalk_ui::{Cookie, Snapshot};
use url::form_urlencoded::byte_serialize;

use crate::{Account, wording};

/// What stands in a secret's place.
pub const HIDDEN: &str = "••••";
/// An app may shorten a long secret in the middle of a text, so it is known by this much of its start too.
const TELLING_START: usize = 24;
/// A shorter secret is looked for only in one piece, since ordinary words could add up to it.
const SHORTEST_SPLIT: usize = 8;

/// Each sign-in may bring new cookies, and the old ones have then ended.
const MOST_COOKIES: usize = 12;
const SHORTEST_COOKIE: usize = 8;
/// A shorter value that is a plain word is a preference, and hiding it would garble the app's text.
const LONG_COOKIE: usize = 16;

wording!(CREDENTIAL = "sess|token|auth|sid|[cx]srf|jwt|login|remember|secret|key|ticket");
wording!(PLAIN_ADDRESS = r"(?-i)^(https?://[\w.:-]+)?(/[a-z_.-]*|/\d+)+$");
wording!(ESCAPE = "%[0-9A-F]{2}");
wording!(UUID = r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$");

#[derive(Default)]
pub struct Secrets {
    /// Those that were given, and those of cookies.
    searches: [Option<SecretSearch>; 2],
    given: Vec<String>,
    cookies: Vec<String>,
}

struct SecretSearch {
    /// The longest first.
    spellings: Vec<String>,
    pattern: Regex,
}

impl SecretSearch {
    fn new(secrets: &[String]) -> Option<Self> {
        let mut spellings: Vec<String> = secrets.iter().flat_map(|secret| spellings(secret)).collect();
        spellings.sort_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        spellings.dedup();
        let pattern = |spelling: &String| match spelling.char_indices().nth(TELLING_START) {
            Some((end, _)) => format!(r"{}|{}\S*", regex::escape(spelling), regex::escape(&spelling[..end])),
            None => regex::escape(spelling),
        };
        let any = spellings.iter().map(pattern).reduce(|all, next| all + "|" + &next)?;
        let pattern = regex::RegexBuilder::new(&any).size_limit(usize::MAX).build();
        Some(Self { spellings, pattern: pattern.expect("the pattern is made of escaped texts") })
    }
}

impl Secrets {
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let given: Vec<_> = secrets.filter(|secret| !secret.is_empty()).map(str::to_owned).collect();
        Self { searches: [SecretSearch::new(&given), None], given, cookies: Vec::new() }
    }

    pub fn add(&mut self, secret: &str) {
        if !secret.is_empty() {
            self.given.push(secret.to_owned());
            self.searches[0] = SecretSearch::new(&self.given);
        }
    }

    /// Those that may sign somebody in. One that only holds the account's name does not.
    pub fn add_cookies(&mut self, cookies: Vec<Cookie>, account: Option<&Account>) {
        let values = cookies.into_iter().filter(may_sign_in).map(|cookie| cookie.value);
        let present: Vec<String> =
            values.filter(|value| account.is_none_or(|account| account.username != decoded(value))).collect();
        if present.iter().any(|value| !self.cookies.contains(value)) {
            self.cookies.retain(|old| !present.contains(old));
            self.cookies.truncate(MOST_COOKIES.saturating_sub(present.len()));
            self.cookies.splice(..0, present);
            self.searches[1] = SecretSearch::new(&self.cookies);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.searches.iter().all(Option::is_none)
    }

    fn spellings(&self) -> impl Iterator<Item = &str> {
        self.searches.iter().flatten().flat_map(|search| &search.spellings).map(String::as_str)
    }

    fn are_whole_in(&self, text: &str) -> bool {
        self.searches.iter().flatten().any(|search| search.pattern.is_match(text))
    }

    pub fn are_in_sight(&self, shown: &Snapshot) -> bool {
        let mut texts = shown.widgets().iter().flat_map(|widget| [&widget.name, &widget.value]);
        // Only a browser's driver can read how a long text goes on.
        let may_hold_one = |text: &str| !shown.has_browser() && !self.is_empty() && pieces::is_long(text);
        texts.any(|text| self.are_whole_in(text) || may_hold_one(text))
    }

    /// Also where lines, boxes or invisible characters part a secret.
    pub fn are_in(&self, text: &str) -> bool {
        let is_invisible = |c: char| matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}');
        let squeezed = |text: &str| text.replace(|c: char| c.is_whitespace() || is_invisible(c), "");
        let joined = squeezed(text);
        let is_parted = |secret: String| secret.len() >= SHORTEST_SPLIT && joined.contains(&secret);
        self.are_whole_in(text) || self.spellings().map(squeezed).any(is_parted)
    }

    pub fn hide<'a>(&self, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            let was_cut = text.ends_with('…') || pieces::is_long(text);
            for search in self.searches.iter().flatten() {
                if let Cow::Owned(hidden) = search.pattern.replace_all(text, HIDDEN) {
                    *text = hidden;
                }
            }
            if was_cut && let Some(start) = pieces::unfinished_at(text, self.spellings()) {
                text.replace_range(start.., HIDDEN);
            }
        }
    }

    /// Also a secret that markup has spread over the names of several widgets.
    pub fn hide_in(&self, snapshot: &mut Snapshot) {
        self.hide(snapshot.texts_mut());
        let secrets = self.given.iter().chain(&self.cookies).filter(|secret| secret.len() >= SHORTEST_SPLIT);
        for secret in secrets {
            for (widget, piece) in pieces::spread_over(snapshot.widgets(), secret) {
                let name = snapshot.name_mut(widget);
                *name = name.replace(piece, HIDDEN);
            }
        }
    }
}

/// By its name or its flag, or by a value that looks made by a random generator, whatever it is called.
fn may_sign_in(cookie: &Cookie) -> bool {
    let value = &cookie.value;
    // The page to return to after signing in.
    if PLAIN_ADDRESS.is_match(&decoded(value)) {
        return false;
    }
    if cookie.http_only || CREDENTIAL.is_match(&cookie.name) {
        return value.len() >= LONG_COOKIE
            || (value.len() >= SHORTEST_COOKIE && value.contains(|c: char| c.is_ascii_digit()));
    }
    let is_token = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=%".contains(&byte));
    let is_turn = |(one, next): &(u8, u8)| one.is_ascii_digit() && next.is_ascii_alphabetic();
    let turns = decoded(value).bytes().tuple_windows().filter(is_turn).count();
    // A UUID under another name is mostly that of a cart or a project, and stands in the app's addresses.
    value.len() >= LONG_COOKIE && is_token && turns >= 2 && !UUID.is_match(value)
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// As it is typed, as a page draws it, as JSON quotes it, and as forms, scripts and servers put it into an address.
fn spellings(secret: &str) -> Vec<String> {
    let encoded = |text: &str| byte_serialize(text.as_bytes()).collect::<String>();
    let by_form = encoded(secret);
    let spaced = by_form.replace('+', "%20");
    let keeping = |kept: &str| {
        kept.bytes().fold(spaced.clone(), |text, byte| {
            text.replace(&format!("%{byte:02X}"), &char::from(byte).to_string())
        })
    };
    let mut in_addresses = vec![
        keeping("!'()~"),
        keeping("!'()~#$&+,/:;=?@"),
        keeping("/~"),
        keeping("~").replace('*', "%2A"),
        encoded(&by_form),
        encoded(&spaced),
        by_form,
        spaced.clone(),
    ];
    let in_lower_case = |text: &String| {
        ESCAPE.replace_all(text, |found: &regex::Captures<'_>| found[0].to_lowercase()).into_owned()
    };
    in_addresses.extend(in_addresses.iter().map(in_lower_case).collect::<Vec<_>>());
    let drawn = secret.split_whitespace().join(" ");
    let in_json = secret.replace('\\', r"\\").replace('"', "\\\"");
    let plain = [secret.to_owned(), drawn, decoded(secret).into_owned(), in_json];
    in_addresses.into_iter().chain(plain).filter(|spelling| !spelling.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use statewalk_ui::{Abilities, Role, Widget, WindowKind};

    use super::*;

    fn hidden<const N: usize>(secret: &str, texts: [&str; N]) -> [String; N] {
        let mut texts = texts.map(String::from);
        Secrets::new([secret].into_iter()).hide(&mut texts);
        texts
    }

    #[test]
    fn a_secret_is_hidden_however_it_is_encoded() {
        let texts = [
            "a p@ss/ word! b",
            "?p=p%40ss%2F+word%21&x",
            "p%40ss%2f%20word!",
            "p@ss/%20word!",
            "p%2540ss%252F%2Bword%2521",
        ];
        assert_eq!(hidden("p@ss/ word!", texts), ["a •••• b", "?p=••••&x", "••••", "••••", "••••"]);
        assert_eq!(hidden("s%3Aab12.cd%2F", ["s:ab12.cd/"]), ["••••"]);
    }

    #[test]
    fn the_start_of_a_secret_is_hidden_where_a_text_is_cut_off() {
        let (token, words) = ("0123456789abcdefghijklmnopqrstuvwxyz", "word ".repeat(19));
        assert_eq!(hidden(token, [&token[..30]]), ["••••"]);
        let texts = [&format!("{words}corre"), "Use correct-h…", "That is correct"];
        assert_eq!(hidden("correct-horse", texts), [&format!("{words}••••"), "Use ••••", "That is correct"]);
    }

    #[test]
    fn a_secret_that_markup_has_split_is_hidden_in_all_its_pieces() {
        let names = |names: &[&str]| {
            let widgets = names.iter().map(|name| Widget::new(1, Role::Text, name, Abilities::empty()));
            let mut snapshot = Snapshot::new(String::new(), WindowKind::Main, widgets.collect());
            Secrets::new(["correct-horse"].into_iter()).hide_in(&mut snapshot);
            snapshot.widgets().iter().map(|widget| widget.name.clone()).collect::<Vec<_>>()
        };
        assert_eq!(names(&["Yours is -horse.", "correct"]), ["Yours is ••••.", "••••"]);
        assert_eq!(names(&["word=corr horse", "ect-"]), ["word=•••• ••••", "••••"]);
        assert_eq!(names(&["A correct answer", "horse"]), ["A correct answer", "horse"]);
    }

    #[test]
    fn a_cookie_is_a_secret_by_its_name_its_flag_or_its_randomness() {
        let is_secret = |name: &str, value: &str, http_only| {
            let mut secrets = Secrets::default();
            let account = Account { username: "ada1815@example.org".into(), ..Account::default() };
            let cookie = Cookie { name: name.into(), value: value.into(), http_only };
            secrets.add_cookies(vec![cookie], Some(&account));
            secrets.are_in(value)
        };
        assert!(is_secret("sid", "k3j9x0qa", false) && is_secret("s", "k3j9x0qa", true));
        assert!(is_secret("s", "9f8e7d6c5b4a39281706", false));
        assert!(!is_secret("theme", "solarized", true) && !is_secret("zone", "America%2FSao_Paulo", false));
        assert!(!is_secret("redirect_to", "%2Fuser%2Fsettings%2Faccount", true));
        assert!(!is_secret("login", "ada1815%40example.org", true));
    }
}
