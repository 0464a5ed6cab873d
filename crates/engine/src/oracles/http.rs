//! A 5xx from the app's server or its API, or a link that leads to 404 or 410. Other bad answers are notes.

use std::collections::HashSet;

use statewalk_model::Route;
use statewalk_ui::text::{one_line, without_origin, without_query};
use statewalk_ui::{Failure, FailureKind, Gesture, Note, ResourceKind, Signal};
use url::Url;

use super::failures::failure;
use super::{CompletedStep, Oracle, SignalContext, SignalVerdict};
use crate::forms::values::asks_for_link;

#[derive(Clone, Default)]
pub struct HttpOracle {
    /// What was typed into fields that ask for an address. The app is not to blame if such a link leads nowhere.
    typed_links: HashSet<String>,
}

impl HttpOracle {
    fn was_typed(&self, url: &str, context: &SignalContext<'_>) -> bool {
        let Some(page) = context.before.and_then(|before| Url::parse(&before.url).ok()) else { return false };
        self.typed_links.iter().any(|typed| page.join(typed).is_ok_and(|link| link.as_str() == url))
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
            && !self.was_typed(url, context);
        Some(if *third_party {
            SignalVerdict::Note(Note::new("http", said(path)))
        } else if *status >= 500 || is_broken_link {
            let identity = said(&Route::of(path).to_string());
            SignalVerdict::Failure(failure(self.kind(), said(without_origin(url)), &identity))
        } else {
            SignalVerdict::Note(Note::new("http", said(without_origin(path))))
        })
    }

    fn judge_step(&mut self, step: &CompletedStep<'_>) -> Vec<Failure> {
        if let Some(taken) = step.taken
            && let (Gesture::Type { text, .. }, Some(field)) = (&taken.action.gesture, taken.action.target)
            && asks_for_link(&taken.before.snapshot[field])
        {
            self.typed_links.insert(text.clone());
        }
        Vec::new()
    }

    fn judges_server(&self) -> bool {
        true
    }
}
