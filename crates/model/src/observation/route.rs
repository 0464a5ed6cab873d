//! Reduces an address to its route, without origin and data: `/item/17?tab=a` has the route `/item/*?tab=a`.

use std::fmt;

use statewalk_ui::Digest;
use statewalk_ui::text::{mask, without_origin};
use url::form_urlencoded;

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
    }
}

/// A part with several tokens in it, such as a UUID or a date, is one piece of data. So is a slug with a number.
fn masked(part: &str) -> String {
    let decoded: String =
        form_urlencoded::parse(part.replace(['&', '='], " ").as_bytes()).map(|(text, _)| text).collect();
    let masked = mask(&decoded);
    let is_slug = (masked.starts_with("*-") || masked.ends_with("-*")) && masked.matches('-').count() > 1;
    if masked.matches('*').count() > 1 || is_slug { "*".to_owned() } else { masked }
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
    fn top_level_pages_are_not_siblings() {
        assert!(Route::of("http://a/#/birds/robin").is_sibling_of(&Route::of("http://a/#/birds/wren")));
        assert!(!Route::of("http://a/about").is_sibling_of(&Route::of("http://a/contact")));
    }
}
