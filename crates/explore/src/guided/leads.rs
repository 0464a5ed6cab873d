//! What a link's address promises before it is followed.
//!
//! An address is taken apart into *clues*: the words of its path, its keys, their values, and the path as a whole.
//! Each clue lies on an *axis*, along which addresses vary: the values of one key, or the words under one path.
//! A link promises as much as the new clues of its best axis have lately brought. So `?do=` is found to name
//! pages and `?id=` to name data, with no rule for either.

use std::collections::{HashMap, HashSet};

use statewalk_model::Route;
use statewalk_ui::Digest;

/// For an address that has no new clue.
pub const FAMILIAR: f32 = 0.15;
/// How much of an axis's promise rests on its last try.
const RECENCY: f32 = 0.35;
/// What is expected of known words in a new path, and of a new key, beside a new word.
const NEW_PATH: f32 = 0.7;
const NEW_KEY: f32 = 0.7;

#[derive(Clone, Copy, Debug)]
pub struct Clue {
    id: Digest,
    axis: Digest,
    weight: f32,
    /// While that clue is new, this one adds nothing to it: all under a new word or key is new too.
    rests_on: Option<Digest>,
}

#[derive(Default)]
pub struct Leads {
    known: HashSet<Digest>,
    axes: HashMap<Digest, f32>,
}

/// There are none if the link leads nowhere, and only a script gives it a meaning.
pub fn clues(link: &str) -> Vec<Clue> {
    if !link.starts_with("http") || link.ends_with('#') {
        return Vec::new();
    }
    let route = Route::of(link);
    let (path, fragment) = route.segments();
    let mut clues: Vec<Clue> = Vec::new();
    let mut add = |id, axis, weight, rests_on| {
        clues.push(Clue { id, axis, weight, rests_on });
        Some(id)
    };
    let (mut above, mut last) = (Digest::of("path"), None);
    for word in path {
        last = add(Digest::of("word").text(word), above, 1.0, last);
        above = above.text(word);
    }
    add(above, Digest::of("ending").and(last.unwrap_or_default()), NEW_PATH, last);
    (above, last) = (Digest::of("fragment"), None);
    for word in fragment {
        last = add(above.text(word), above, 1.0, last);
        above = above.text(word);
    }
    for (key, value) in route.query() {
        let values = Digest::of("key").text(key);
        let key = add(values, Digest::of("keys"), NEW_KEY, None);
        add(values.text(value), values, 1.0, key);
    }
    clues
}

impl Leads {
    /// From [`FAMILIAR`] to 1.
    pub fn promise(&self, clues: &[Clue]) -> f32 {
        self.telling(clues).map(|clue| clue.weight * self.rate(clue.axis)).fold(FAMILIAR, f32::max)
    }

    /// A link with these clues has brought this much.
    pub fn follow(&mut self, clues: &[Clue], news: f32) {
        for axis in self.telling(clues).map(|clue| clue.axis).collect::<Vec<_>>() {
            self.axes.insert(axis, self.rate(axis) * (1.0 - RECENCY) + news * RECENCY);
        }
        self.visit(clues);
    }

    pub fn visit(&mut self, clues: &[Clue]) {
        self.known.extend(clues.iter().map(|clue| clue.id));
    }

    fn rate(&self, axis: Digest) -> f32 {
        self.axes.get(&axis).copied().unwrap_or(1.0)
    }

    fn telling<'c>(&self, clues: &'c [Clue]) -> impl Iterator<Item = &'c Clue> {
        clues.iter().filter(|clue| {
            !self.known.contains(&clue.id) && clue.rests_on.is_none_or(|id| self.known.contains(&id))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(followed: &[(&str, f32)], link: &str) -> f32 {
        let of = |link: &str| clues(&format!("http://a{link}"));
        let mut leads = Leads::default();
        for (link, news) in followed {
            leads.follow(&of(link), *news);
        }
        leads.promise(&of(link))
    }

    #[test]
    fn a_key_that_names_pages_is_told_from_one_that_names_data() {
        let followed = [
            ("/?id=tea&do=edit", 1.0),
            ("/?id=tea&do=history", 1.0),
            ("/?id=milk&do=edit", 0.0),
            ("/?id=rice&do=edit", 0.0),
        ];
        assert_eq!(after(&followed, "/?id=milk&do=export"), 1.0);
        assert!(after(&followed, "/?id=salt&do=edit") < 0.5);
        assert_eq!(after(&followed, "/?id=milk&do=history"), FAMILIAR);
    }

    #[test]
    fn the_things_under_a_path_wear_out_together() {
        let followed =
            [("/birds/robin", 1.0), ("/birds/wren", 0.0), ("/birds/owl", 0.0), ("/birds/jay", 0.0)];
        assert!(after(&followed, "/birds/lark") < 0.3);
        assert!(after(&followed, "/birds/lark/photos") < after(&followed, "/birds/owl/photos"));
        assert_eq!(after(&followed, "/settings"), 1.0);
    }

    #[test]
    fn a_link_that_leads_nowhere_has_no_clue() {
        assert!(clues("http://a/page#").is_empty() && clues("javascript:void(0)").is_empty());
    }
}
