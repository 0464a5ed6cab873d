//! A 5xx from the app's server or its API, or a link that leads to 404 or 410. Other bad answers are notes.

mod error_page;
mod server_error;

use std::collections::HashSet;

use itertools::Itertools;
use statewalk_model::Route;
use statewalk_ui::text::{one_line, without_origin, without_query, words};
use statewalk_ui::{Failure, FailureKind, Gesture, Handle, Note, ResourceKind, Role, Signal, Snapshot};
use url::Url;

use super::failures::failure;
use super::{CompletedStep, Oracle, SignalContext, SignalVerdict};
use crate::MoveIntent;
use crate::forms::values::asks_for_link;
use crate::lists::{row_name, rows_beside};
use server_error::ServerError;

crate::wording!(
    /// A wiki makes a link of such a word.
    WIKI_LINK = r"(?:\[\[|\{\{)(\w+)"
);

#[derive(Clone, Default)]
pub struct HttpOracle {
    /// The made-up texts, and all that was typed into fields for an address. The app is not to blame if a link
    /// with just such a text as its address leads nowhere.
    typed_links: HashSet<String>,
    /// The names of the links that were typed in a wiki's markup.
    typed_names: HashSet<String>,
    /// The addresses of what a step may have removed. A 404 is the right answer there, though a log still links to them.
    removed: HashSet<String>,
    /// The names in the lists from which a page has failed. That page may fail again at a reload, with no list in sight.
    failed_names: HashSet<String>,
}

impl HttpOracle {
    fn was_typed(&self, url: &str, context: &SignalContext<'_>) -> bool {
        let Some(page) = context.before.and_then(|before| Url::parse(&before.url).ok()) else { return false };
        let pressed = context.before.zip(context.action.and_then(|action| action.target));
        self.typed_links.iter().any(|typed| page.join(typed).is_ok_and(|link| link.as_str() == url))
            || pressed.is_some_and(|(snapshot, link)| self.typed_names.contains(&snapshot[link].name))
    }
}

impl Oracle for HttpOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::HTTP
    }

    fn judge_signal(&self, signal: &Signal, context: &SignalContext<'_>) -> Option<SignalVerdict> {
        let Signal::Http { method, url, status, resource, third_party } = signal else { return None };
        if url.ends_with("/favicon.ico") {
            return None;
        }
        let path = without_query(url);
        let said = |address: &str| format!("{method} {} answered {status}", one_line(address, 300));
        let is_broken_link = matches!(status, 404 | 410)
            && *resource == ResourceKind::Document
            && context.followed_link()
            && !self.was_typed(url, context)
            && !self.removed.contains(url.as_str());
        Some(if *third_party {
            SignalVerdict::Note(Note::new("http", said(path)))
        } else if *status >= 500 || is_broken_link {
            // Each broken link is a fault of its own, and a handler that fails does so for any name.
            let pressed = context.before.zip(context.action.and_then(|action| action.target));
            let names = pressed.map(|(snapshot, target)| record_names(snapshot, target)).unwrap_or_default();
            let is_name = |slug: String| {
                !is_broken_link && (names.contains(&slug) || self.failed_names.contains(&slug))
            };
            let segments = path.split('/').map(|segment| if is_name(slug(segment)) { "0" } else { segment });
            let identity = said(&Route::of(&segments.format("/").to_string()).to_string());
            let error_page = context.after.filter(|_| *status >= 500 && *resource == ResourceKind::Document);
            let message = match error_page.and_then(error_page::exception_on) {
                Some(exception) => format!("{}: {exception}", said(without_origin(url))),
                None => said(without_origin(url)),
            };
            SignalVerdict::Failure(failure(self.kind(), message, &identity))
        } else {
            SignalVerdict::Note(Note::new("http", said(without_origin(path))))
        })
    }

    fn judge_step(&mut self, step: &CompletedStep<'_>) -> Vec<Failure> {
        if let Some(taken) = step.taken
            && let (Gesture::Type { text, fresh }, Some(field)) = (&taken.action.gesture, taken.action.target)
            && (fresh.is_some() || asks_for_link(&taken.before.snapshot[field]))
        {
            self.typed_links.insert(text.clone());
            self.typed_names.extend(WIKI_LINK.captures_iter(text).map(|found| found[1].to_owned()));
        }
        if let Some(taken) = step.taken.filter(|taken| taken.intent() == MoveIntent::Remove) {
            self.removed.extend(
                taken
                    .action
                    .target
                    .into_iter()
                    .flat_map(|target| addresses_around(&taken.before.snapshot, target)),
            );
        }
        if let Some(taken) = step.taken.filter(|_| step.seen.status.is_some_and(|status| status >= 500)) {
            self.failed_names.extend(
                taken
                    .action
                    .target
                    .into_iter()
                    .flat_map(|target| record_names(&taken.before.snapshot, target)),
            );
        }
        Vec::new()
    }

    fn is_same(&self, one: &Failure, other: &Failure) -> bool {
        ServerError::of(one)
            .zip(ServerError::of(other))
            .is_some_and(|(one, other)| one.has_handler_of(&other) || one.has_exception_of(&other))
    }

    fn judges_server(&self) -> bool {
        true
    }
}

/// Those of the links in the control's row, or else of its page and of the links in the page's content.
fn addresses_around(snapshot: &Snapshot, control: Handle) -> Vec<String> {
    let row = snapshot.enclosing(control, Role::Row).filter(|&row| snapshot.span(row).len() > 2);
    let around =
        snapshot.subtree(row.unwrap_or(Handle::ROOT)).filter(|&(link, _)| !snapshot.in_furniture(link));
    let links = around.map(|(_, widget)| &widget.link).filter(|link| !link.is_empty());
    links.chain(row.is_none().then_some(&snapshot.url)).cloned().collect()
}

fn slug(text: &str) -> String {
    words(&percent_encoding::percent_decode_str(text).decode_utf8_lossy()).join("-").to_lowercase()
}

/// The slugs of the rows beside a control, if their links differ only in those. A menu's entries do so too, so
/// each row must say more than its name.
fn record_names(snapshot: &Snapshot, target: Handle) -> Vec<String> {
    let rows =
        snapshot.enclosing(target, Role::Row).map(|row| rows_beside(snapshot, row)).unwrap_or_default();
    let named = rows.into_iter().filter(|&row| snapshot.span(row).len() > 2).filter_map(|row| {
        let name = slug(row_name(snapshot, row));
        let mut links = snapshot.subtree(row).map(|(_, cell)| without_origin(without_query(&cell.link)));
        let folder = links.find_map(|link| {
            let place = link.split('/').position(|segment| slug(segment) == name)?;
            Some(link.split('/').take(place).join("/"))
        })?;
        (!folder.is_empty() && !name.is_empty()).then_some((folder, name))
    });
    let by_folder = named.into_group_map();
    by_folder.into_values().filter(|names| names.len() > 1).flatten().collect()
}
