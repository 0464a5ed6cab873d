//! Tells when two answers of 5xx have one cause, though their routes differ.

use std::collections::BTreeSet;

use statewalk_model::Route;
use statewalk_model::words::Labels;
use statewalk_ui::Failure;
use statewalk_ui::text::{mask, words};

crate::wording!(SEARCH_KEY = "^(q|query|search|term|keywords?)$");

const FEWEST_TELLING_WORDS: usize = 4;

/// A 5xx, as its message tells of it.
pub struct ServerError<'f> {
    method: &'f str,
    route: Route,
    status: &'f str,
    /// What its error page has named, or else an empty text.
    exception: &'f str,
    is_search: bool,
    /// The keys of its query that have a value.
    filters: BTreeSet<&'f str>,
    trigger: &'f str,
}

impl<'f> ServerError<'f> {
    pub fn of(failure: &'f Failure) -> Option<Self> {
        let (request, answer) =
            failure.message.split_once(" answered ").filter(|(_, answer)| answer.starts_with('5'))?;
        let (status, exception) = answer.split_once(": ").unwrap_or((answer, ""));
        let (method, address) = request.split_once(' ')?;
        let (route, trigger) = (Route::of(address), failure.trigger.as_deref().unwrap_or_default());
        let sends_search = Labels::SEARCH.are_in(trigger) || trigger.starts_with("Press Enter");
        let is_search =
            method == "GET" && sends_search && route.query().iter().any(|(key, _)| SEARCH_KEY.is_match(key));
        let pairs = address.split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('='));
        let filters = pairs.filter(|(_, value)| !value.is_empty()).map(|(key, _)| key).collect();
        Some(Self { method, route, status, exception, is_search, filters, trigger })
    }

    /// The lists of one section mostly share the code that searches them. And `/me/settings/keys` is served by the
    /// same code as `/teams/red/settings/keys`. So are `/admin/books/delete` and `/admin/authors/delete`, if the
    /// same step leads to both.
    pub fn has_handler_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.route.segments().0, other.route.segments().0);
        let are_searches = (self.is_search && other.is_search) || self.has_filtered_search_of(other);
        let search_alike = are_searches && ours.first() == theirs.first();
        let is_same_control = !self.trigger.is_empty()
            && self.trigger == other.trigger
            && (ours.len(), ours.first(), ours.last()) == (theirs.len(), theirs.first(), theirs.last());
        let end_alike = ours.len().min(theirs.len()) > 2
            && (is_same_control || self.route.last_words() == other.route.last_words());
        (self.method, self.status) == (other.method, other.status) && (search_alike || end_alike)
    }

    /// Whether both search under a filter, and one has no filter that the other lacks.
    fn has_filtered_search_of(&self, other: &Self) -> bool {
        let shared: Vec<_> = self.filters.intersection(&other.filters).collect();
        self.method == "GET"
            && shared.len() == self.filters.len().min(other.filters.len())
            && shared.len() > 1
            && shared.iter().any(|key| SEARCH_KEY.is_match(key))
    }

    /// An exception with few words, such as `KeyError: 'id'`, may come from anywhere.
    pub fn has_exception_of(&self, other: &Self) -> bool {
        words(self.exception).count() >= FEWEST_TELLING_WORDS && mask(self.exception) == mask(other.exception)
    }
}

#[cfg(test)]
mod tests {
    use statewalk_ui::FailureKind;

    use super::*;
    use crate::oracles::{SameFailure, failure};

    #[test]
    fn server_errors_are_one_failure_where_one_handler_serves_them() {
        let error = |address: &str, trigger: &str| {
            let message = format!("GET {address} answered 500");
            Failure { trigger: Some(trigger.to_owned()), ..failure(FailureKind::HTTP, message, address) }
        };
        let (search, export) = ("Click the \"Search\" button", "Click the \"Export\" link");
        for (one, other, triggers, is_same) in [
            ("/admin/books/?q=a", "/admin/auth/users/?q=b", [search, search], true),
            ("/ada/notes/issues/new", "/bob/tools/issues/new", [export, search], true),
            ("/admin/books/export", "/admin/authors/export", [export, export], true),
            ("/admin/books/export", "/admin/authors/export", [export, search], false),
            ("/admin/books/export", "/admin/books/print", [export, export], false),
            ("/me/books/export", "/teams/red/books/export", [export, search], true),
            ("/admin/books?q=a&year=1&sort=up", "/admin/authors?q=b&year=2&city=", [export, export], true),
            ("/admin/books?q=a&year=1", "/admin/authors?q=b&city=2", [export, export], false),
            ("/books/export", "/authors/export", [export, export], false),
        ] {
            let verdict = error(one, triggers[0]).is_same(&error(other, triggers[1]));
            assert_eq!(verdict, is_same, "{one} and {other}");
        }
    }

    #[test]
    fn server_errors_are_one_failure_where_their_pages_name_one_telling_exception() {
        let error = |address: &str, exception: &str| {
            failure(FailureKind::HTTP, format!("GET {address} answered 500: {exception}"), address)
        };
        for (one, other, is_same) in [
            ("LookupError: no shelf has the number 3", "LookupError: no shelf has the number 14", true),
            ("LookupError: no shelf has the number 3", "LookupError: no book has the number 3", false),
            ("KeyError: 'id'", "KeyError: 'id'", false),
        ] {
            assert_eq!(error("/books", one).is_same(&error("/loans", other)), is_same, "{one} and {other}");
        }
    }
}
