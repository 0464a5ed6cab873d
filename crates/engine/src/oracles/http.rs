//! A 5xx from the app's server or its API, or a link that leads to 404 or 410. Other bad answers are notes.

use statewalk_model::Route;
use statewalk_ui::text::{one_line, without_origin, without_query};
use statewalk_ui::{FailureKind, Note, ResourceKind, Signal};

use super::failures::failure;
use super::{Oracle, SignalContext, SignalVerdict};

#[derive(Clone, Default)]
pub struct HttpOracle;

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
        let is_broken_link =
            matches!(status, 404 | 410) && *resource == ResourceKind::Document && context.followed_link();
        Some(if *third_party {
            SignalVerdict::Note(Note::new("http", said(path)))
        } else if *status >= 500 || is_broken_link {
            let identity = said(&Route::of(path).to_string());
            SignalVerdict::Failure(failure(self.kind(), said(without_origin(url)), &identity))
        } else {
            SignalVerdict::Note(Note::new("http", said(without_origin(path))))
        })
    }

    fn judges_server(&self) -> bool {
        true
    }
}
