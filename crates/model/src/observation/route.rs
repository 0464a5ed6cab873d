//! Reduces an address to its route, without origin and data: `/item/17?tab=a` has the route `/item/*?tab=a`.

use std::fmt;

use statewalk_ui::Digest;
use statewalk_ui::text::{is_made_up, mask, without_origin, words};
use url::form_urlencoded;

const ACTIONS: [&str; 6] = ["new", "create", "add", "edit", "show", "delete"];

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Route {
    /// The segments of the path, and then those of the fragment.
    segments: Vec<String>,
    /// How many of the segments belong to the path.
    path: usize,
    query: Vec<(String, String)>,
}

impl Route {
    pub fn of(url: &str) -> Self {
        let (address, fragment) = without_origin(url).split_once('#').unwrap_or((without_origin(url), ""));
        let (mut route, mut path) = (Self::default(), None);
        for part in [address, fragment] {
            let (segments, query) = part.split_once('?').unwrap_or((part, ""));
            let segments = segments.split('/').filter(|segment| !["", "!", "index.html"].contains(segment));
            route.segments.extend(segments.map(masked));
            let pairs = form_urlencoded::parse(query.as_bytes());
            route.query.extend(pairs.map(|(key, value)| (mask(&key), masked(&value))));
            path.get_or_insert(route.segments.len());
        }
        route.path = path.unwrap_or(0);
        route.query.sort();
        route.query.dedup();
        route
    }

    pub(crate) fn digest(&self) -> Digest {
        Digest::of(&self.to_string())
    }

    /// Returns the segments of the path, and those of the fragment.
    pub fn segments(&self) -> (&[String], &[String]) {
        self.segments.split_at(self.path)
    }

    pub fn query(&self) -> &[(String, String)] {
        &self.query
    }

    /// Empties each value of the query that is this text, or the start of it.
    pub fn without_text(mut self, text: &str) -> Self {
        let values = self.query.iter_mut().map(|(_, value)| value);
        values.filter(|value| masked(text).starts_with(value.as_str())).for_each(String::clear);
        self
    }

    /// Whether a number or token in it picks one of many things.
    pub fn has_id(&self) -> bool {
        self.segments.iter().chain(self.query.iter().map(|(_, value)| value)).any(|part| part.contains('*'))
    }

    /// Returns what the route shares with its siblings, if it may name a thing: `/birds/` for `/birds/robin`.
    pub fn kind(&self) -> Option<String> {
        let keys = self.query.iter().map(|(key, _)| key.as_str());
        let fixed = self.segments.len() - usize::from(self.query.is_empty() && !self.segments.is_empty());
        let parts: Vec<&str> = self.segments[..fixed].iter().map(String::as_str).chain(keys).collect();
        (!parts.is_empty()).then(|| parts.join("/"))
    }

    /// Whether they differ in their query at most.
    pub fn has_same_path(&self, other: &Self) -> bool {
        self.segments == other.segments
    }

    /// Whether they differ in one word that may name a thing, as `/birds/robin` and `/birds/wren` do.
    /// The first segment names a section, and never a thing.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        let same_keys = self.query.iter().map(|(key, _)| key).eq(other.query.iter().map(|(key, _)| key));
        let segments = self.segments.iter().zip(&other.segments).filter(|(a, b)| a != b).count();
        let values = self.query.iter().zip(&other.query).filter(|(a, b)| a != b).count();
        same_keys
            && self.segments.len() == other.segments.len()
            && self.segments.first() == other.segments.first()
            && segments + values == 1
            && !self.is_other_page_than(other)
    }

    /// Whether the paths alone show that they are different pages. `/posts/new` is not `/posts/*`. Where an id names
    /// the thing, no plain word does, so `/posts/*` is not `/users/*`, and `/users/*/history` is not `/users/*/edit`.
    pub fn is_other_page_than(&self, other: &Self) -> bool {
        let has_id = |route: &Self| route.segments.iter().any(|segment| segment == "*");
        let is_plain = |segment: &String| segment.chars().all(char::is_alphabetic);
        let mut pairs = self.segments.iter().zip(&other.segments);
        let differ_in_a_word =
            pairs.any(|(ours, theirs)| ours != theirs && is_plain(ours) && is_plain(theirs));
        self.action() != other.action() || (has_id(self) && has_id(other) && differ_in_a_word)
    }

    /// The word by which it says what is done to a record.
    fn action(&self) -> Option<&String> {
        self.segments.iter().skip(1).rfind(|segment| ACTIONS.contains(&segment.trim_start_matches('_')))
    }

    /// Its last two words, which mostly say what the page is: `posts` and `show` for `/admin/posts/*/show`.
    pub fn last_words(&self) -> Vec<&str> {
        let words: Vec<&str> =
            self.segments.iter().map(String::as_str).filter(|word| !word.contains('*')).collect();
        words[words.len().saturating_sub(2)..].to_vec()
    }
}

/// A part with several tokens in it, such as a UUID or a date, is one piece of data. So is a slug with a number,
/// and a name that statewalk has made up.
fn masked(part: &str) -> String {
    let decoded: String =
        form_urlencoded::parse(part.replace(['&', '='], " ").as_bytes()).map(|(text, _)| text).collect();
    let masked = mask(&decoded);
    let is_slug = (masked.starts_with("*-") || masked.ends_with("-*")) && masked.matches('-').count() > 1;
    let is_own_name = words(&decoded).any(is_made_up);
    if masked.matches('*').count() > 1 || is_slug || is_own_name { "*".to_owned() } else { masked }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, fragment) = self.segments();
        write!(f, "/{}", path.join("/"))?;
        for (index, (key, value)) in self.query.iter().enumerate() {
            write!(f, "{}{key}={value}", if index == 0 { '?' } else { '&' })?;
        }
        if fragment.is_empty() { Ok(()) } else { write!(f, "#{}", fragment.join("/")) }
    }
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn ids_are_masked_and_words_are_kept() {
        for (url, route) in [
            ("http://a:1/item/17/?b=x&a=2030-01", "/item/*?a=*&b=x"),
            ("http://a/index.html#/user/550e8400-e29b-41d4-a716-446655440000", "/#user/*"),
            ("http://a/wiki/caf%C3%A9", "/wiki/café"),
            ("http://a/news/ferry-returns-17", "/news/*"),
        ] {
            assert_eq!(Route::of(url).to_string(), route);
        }
    }

    #[test]
    fn making_showing_and_other_kinds_of_record_are_other_pages() {
        let is_other = |one: &str, other: &str| {
            Route::of(&format!("http://a{one}")).is_other_page_than(&Route::of(&format!("http://a{other}")))
        };
        assert!(is_other("/#/posts/create", "/#/posts/3") && is_other("/#/posts/3", "/#/posts/3/show"));
        assert!(is_other("/admin/product/details/1", "/admin/supplier/details/2"));
        assert!(is_other("/user/1/history", "/user/1/password"));
        assert!(
            !is_other("/questions/1/why-so", "/questions/2/how-come")
                && !is_other("/birds/owl", "/birds/jay")
        );
    }

    #[test]
    fn top_level_pages_are_not_siblings() {
        assert!(Route::of("http://a/#/birds/robin").is_sibling_of(&Route::of("http://a/#/birds/wren")));
        assert!(!Route::of("http://a/about").is_sibling_of(&Route::of("http://a/contact")));
    }
}
