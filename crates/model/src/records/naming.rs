//! Finds what the app calls a kind of record.

use itertools::Itertools;
use statewalk_ui::text::{mask, words};

use super::forms::says_make;
use super::own_words;
use crate::abstraction::names::own_title;
use crate::words::{CREATE, Labels, Meanings, NEW};
use crate::{ObservedScreen, Route};

const FILLERS: [&str; 8] = ["a", "an", "the", "first", "another", "your", "un", "ein"];

/// What is left of "Create a new issue" without the making.
fn noun(name: &str) -> Option<String> {
    let is_verb =
        |word: &str| Meanings::of(word).intersects(CREATE | NEW) || FILLERS.contains(&&*word.to_lowercase());
    let masked = mask(name);
    let rest = words(&masked).filter(|word| !is_verb(word)).join(" ");
    (says_make(name) && !rest.is_empty() && !Labels::SEND.are_in(&rest)).then_some(rest)
}

/// The word before "new" in a route such as `/posts/new`.
fn collection(route: &Route) -> Option<String> {
    let (path, fragment) = route.segments();
    let (name, _) = path.iter().chain(fragment).tuple_windows().find(|(_, next)| says_make(next))?;
    (!name.contains('*')).then(|| name.clone())
}

/// `opener` is the name of the control that led to the form, and `sender` that of the one that sends it.
pub fn kind_name(form: &ObservedScreen, opener: &str, sender: &str) -> String {
    let (titles, route) = (form.titles(), Route::of(&form.snapshot.url));
    let said = [opener, sender].into_iter().chain(titles.iter().rev().copied()).map(own_title).find_map(noun);
    let is_verb = Labels::of(sender).intersects(Labels::SEND | Labels::CONFIRM) || says_make(sender);
    let by_sender =
        (!sender.is_empty() && !is_verb && own_words(sender).next().is_none()).then(|| mask(sender));
    let by_page = || match (titles.last(), route.last_words().last()) {
        (None, Some(word)) => (*word).to_owned(),
        (Some(title), Some(word)) if own_words(title).next().is_some() => (*word).to_owned(),
        _ => mask(own_title(form.name())),
    };
    said.or_else(|| collection(&route)).or(by_sender).unwrap_or_else(by_page).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_named_after_what_is_made() {
        for (name, kind) in
            [("New Issue", "Issue"), ("Create the first page", "page"), ("Buch hinzufügen", "Buch")]
        {
            assert_eq!(noun(name).as_deref(), Some(kind));
        }
        assert_eq!(["Create", "Save and add another", "News"].map(noun), [None, None, None]);
        assert_eq!(collection(&Route::of("http://a/#/posts/create")).as_deref(), Some("posts"));
    }
}
