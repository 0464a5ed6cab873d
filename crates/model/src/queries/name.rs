//! Matches the names by which a person asks for a screen or a control.

use itertools::Itertools;
use statewalk_ui::{Handle, Snapshot};

use crate::observation::menus::menu_openers;

/// Letter case, spacing, and the dots or colon after a name do not count, nor does a number in brackets. A `*` stands
/// for any run of characters, and ` > ` follows a menu or an area that holds the next part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamePattern {
    pub written: String,
    whole: String,
    parts: Vec<String>,
}

pub fn plain(name: &str) -> String {
    let name = name.split_whitespace().join(" ").to_lowercase();
    let bare = name.trim_end_matches(['.', '…', ':', ' ']);
    if bare.is_empty() { name } else { bare.to_owned() }
}

fn glob(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.is_some_and(|text| {
        middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some()
    })
}

fn fits(pattern: &str, name: &str) -> bool {
    let name = plain(name);
    let counted = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    let bare = counted.filter(|(_, count)| count.parse::<u64>().is_ok()).map(|(bare, _)| bare);
    // A form marks the fields that it needs with a star.
    let bare = bare.or(name.strip_suffix('*').map(|name| name.trim_end_matches([' ', ':'])));
    !name.is_empty() && (glob(pattern, &name) || bare.is_some_and(|bare| glob(pattern, bare)))
}

impl NamePattern {
    pub fn new(written: &str) -> Self {
        let parts = written.replace(" › ", " > ").split(" > ").map(plain).collect();
        Self { written: written.to_owned(), whole: plain(written), parts }
    }

    /// Whether the whole pattern, or else each of its parts, matches one of these names.
    pub fn is_among(&self, names: &[&str]) -> bool {
        names.iter().any(|name| fits(&self.whole, name))
            || self.parts.iter().all(|part| names.iter().any(|name| fits(part, name)))
    }

    pub fn names(&self, snapshot: &Snapshot, handle: Handle) -> bool {
        let own = &snapshot[handle].name;
        fits(&self.whole, own) || (self.parts.len() > 1 && ends_at(&self.parts, snapshot, handle))
    }

    /// Returns the innermost control that would open a menu on the way to the named item.
    pub fn opener(&self, snapshot: &Snapshot) -> Option<Handle> {
        let openers =
            snapshot.iter().filter(|(_, widget)| widget.expanded.is_some()).map(|(handle, _)| handle);
        let mut menus = (1..self.parts.len()).rev().map(|length| &self.parts[..length]);
        menus.find_map(|menu| openers.clone().find(|&handle| ends_at(menu, snapshot, handle)))
    }

    pub fn has_menu_path(&self) -> bool {
        self.parts.len() > 1
    }
}

fn ends_at(parts: &[String], snapshot: &Snapshot, handle: Handle) -> bool {
    let Some((own, outer)) = parts.split_last() else { return false };
    fits(own, &snapshot[handle].name) && {
        let around: Vec<_> = snapshot.ancestors(handle).chain(menu_openers(snapshot, handle)).collect();
        outer.iter().all(|part| around.iter().any(|&other| fits(part, &snapshot[other].name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_whole_but_for_its_trimmings() {
        for (asked, shown) in [
            ("save as", "Save  As…"),
            ("Cart", "Cart (2)"),
            ("Cart (*)", "Cart (0)"),
            ("Name", "Name: *"),
            ("a*b*c", "a b c"),
        ] {
            assert!(NamePattern::new(asked).is_among(&[shown]), "{asked}");
        }
        for (asked, shown) in [("Save", "Save As"), ("Cart", "Cart (empty)"), ("*", ""), ("ab*bc", "abc")] {
            assert!(!NamePattern::new(asked).is_among(&[shown]), "{asked}");
        }
    }
}
