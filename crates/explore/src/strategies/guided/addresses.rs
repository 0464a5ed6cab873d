//! What a link's address promises before it is followed.
//!
//! An address is taken apart into *parts*: the words of its path, its keys, their values, and the path as a whole.
//! Each part lies on an *axis*, along which addresses vary: the values of one key, or the words under one path.
//! A link promises as much as the new parts of its best axis have lately brought. So `?do=` is found to name
//! pages and `?id=` to name data, with no rule for either.

use std::collections::{HashMap, HashSet};

use statewalk_model::Route;
use statewalk_ui::Digest;

/// For an address that has no new part.
pub const FAMILIAR: f32 = 0.15;
/// How much of an axis's promise rests on its last try.
const RECENCY: f32 = 0.35;
/// What is expected of known words in a new path, and of a new key, beside a new word.
const NEW_PATH: f32 = 0.7;
const NEW_KEY: f32 = 0.7;
/// One page of many may hold what no other does. So a page not yet seen is worth this, whatever its like have
/// brought, and half of it after so many of them.
const UNSEEN: f32 = 0.8;
const HALVING_PAGES: f32 = 12.0;

#[derive(Clone, Copy, Debug)]
pub struct AddressPart {
    id: Digest,
    axis: Digest,
    weight: f32,
    /// Whether it names a page, and not a place on one.
    names_page: bool,
    /// While that part is new, this one adds nothing to it: all under a new word or key is new too.
    rests_on: Option<Digest>,
}

#[derive(Default)]
pub struct AddressStats {
    known: HashSet<Digest>,
    /// What each axis has lately brought, and how many of its new parts have been followed.
    axes: HashMap<Digest, (f32, u32)>,
}

/// There are none if the link leads nowhere, and only a script gives it a meaning.
pub fn address_parts(link: &str) -> Vec<AddressPart> {
    if !link.starts_with("http") || link.ends_with('#') {
        return Vec::new();
    }
    let route = Route::of(link);
    let (path, fragment) = route.segments();
    let mut address_parts: Vec<AddressPart> = Vec::new();
    let is_anchor = link.split_once('#').is_some_and(|(_, fragment)| !fragment.contains('/'));
    let mut add = |id, axis, weight, rests_on| {
        address_parts.push(AddressPart { id, axis, weight, names_page: !is_anchor, rests_on });
        Some(id)
    };
    let (mut above, mut last) = (Digest::of("path"), None);
    for word in path {
        last = add(Digest::of("word").text(word), above, 1.0, last);
        above = above.text(word);
    }
    add(above, Digest::of("ending").and(last.unwrap_or_default()), NEW_PATH, last);
    let whole_path = above;
    (above, last) = (Digest::of("fragment"), None);
    for word in fragment {
        last = add(above.text(word), above, 1.0, last);
        above = above.text(word);
    }
    for (key, value) in route.query() {
        let values = Digest::of("key").text(key);
        // The filters of one list wear out together, and say nothing about the keys of another page.
        let others = route.query().iter().filter(|(other, _)| other != key);
        let axis = others.fold(whole_path.text("keys"), |axis, (other, _)| axis.text(other));
        let key = add(values, axis, NEW_KEY, None);
        add(values.text(value), values, 1.0, key);
    }
    address_parts
}

impl AddressStats {
    /// From [`FAMILIAR`] to 1.
    pub fn promise(&self, address_parts: &[AddressPart]) -> f32 {
        self.telling(address_parts).map(|part| part.weight * self.axis(part).0).fold(FAMILIAR, f32::max)
    }

    /// The least that a link promises. It is nothing unless it leads to a page that has not been seen.
    pub fn least_promise(&self, address_parts: &[AddressPart]) -> f32 {
        let followed = |part: &AddressPart| self.axis(part).1 as f32;
        let pages = self.telling(address_parts).filter(|part| part.names_page);
        pages.map(|part| part.weight * UNSEEN / (1.0 + followed(part) / HALVING_PAGES)).fold(0.0, f32::max)
    }

    /// A link with these parts has brought this much.
    pub fn follow(&mut self, address_parts: &[AddressPart], novelty: f32) {
        for part in self.telling(address_parts).collect::<Vec<_>>() {
            let (rate, followed) = self.axis(part);
            self.axes.insert(part.axis, (rate * (1.0 - RECENCY) + novelty * RECENCY, followed + 1));
        }
    }

    pub fn visit(&mut self, address_parts: &[AddressPart]) {
        self.known.extend(address_parts.iter().map(|part| part.id));
    }

    fn axis(&self, part: &AddressPart) -> (f32, u32) {
        self.axes.get(&part.axis).copied().unwrap_or((1.0, 0))
    }

    fn telling<'c>(&self, address_parts: &'c [AddressPart]) -> impl Iterator<Item = &'c AddressPart> {
        address_parts.iter().filter(|part| {
            !self.known.contains(&part.id) && part.rests_on.is_none_or(|id| self.known.contains(&id))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(link: &str) -> Vec<AddressPart> {
        address_parts(&format!("http://a{link}"))
    }

    fn after(followed: impl IntoIterator<Item = (impl AsRef<str>, f32)>) -> AddressStats {
        let mut stats = AddressStats::default();
        for (link, novelty) in followed {
            stats.follow(&parts(link.as_ref()), novelty);
            stats.visit(&parts(link.as_ref()));
        }
        stats
    }

    #[test]
    fn a_key_that_names_pages_is_told_from_one_that_names_data() {
        let pages = [("/?id=tea&do=edit", 1.0), ("/?id=tea&do=history", 1.0)];
        let data = [("/?id=milk&do=edit", 0.0), ("/?id=rice&do=edit", 0.0)];
        let stats = after([pages, data].concat());
        assert_eq!(stats.promise(&parts("/?id=milk&do=export")), 1.0);
        assert!(stats.promise(&parts("/?id=salt&do=edit")) < 0.5);
        assert_eq!(stats.promise(&parts("/?id=milk&do=history")), FAMILIAR);
    }

    #[test]
    fn the_things_under_a_path_wear_out_together() {
        let stats =
            after([("/birds/robin", 1.0), ("/birds/wren", 0.0), ("/birds/owl", 0.0), ("/birds/jay", 0.0)]);
        assert!(stats.promise(&parts("/birds/lark")) < 0.3);
        assert!(stats.promise(&parts("/birds/lark/photos")) < stats.promise(&parts("/birds/owl/photos")));
        assert_eq!(stats.promise(&parts("/settings")), 1.0);
    }

    #[test]
    fn an_unseen_page_keeps_some_promise_until_there_have_been_very_many() {
        let least_after = |count: usize| {
            let names = itertools::iproduct!('a'..='z', 'a'..='z').take(count);
            let stats = after(names.map(|(first, second)| (format!("/?id={first}{second}"), 0.0)));
            ["/?id=tea", "/?id=aa", "/?id=aa#top"].map(|link| stats.least_promise(&parts(link)))
        };
        let [unseen, seen, anchor] = least_after(8);
        assert!(unseen > 0.4 && seen == 0.0 && anchor == 0.0);
        assert!(least_after(208)[0] < 0.05);
    }

    #[test]
    fn a_link_that_leads_nowhere_has_no_clue() {
        assert!(address_parts("http://a/page#").is_empty() && address_parts("javascript:void(0)").is_empty());
    }
}
