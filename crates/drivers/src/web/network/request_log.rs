//! Keeps the requests that are open, and turns their answers into signals.

use std::collections::{HashMap, HashSet};

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, ResourceKind, Signal};

use super::api_health::ApiHealth;
use super::{HttpRequest, is_write};

/// A path on the app's origin that the driver answers itself, with an empty page.
pub const BLANK_PATH: &str = "/__statewalk__";
pub const BLANK_PAGE: &str = r#"<link rel="icon" href="data:,">"#;

#[derive(Default)]
pub struct RequestLog {
    /// The requests that have had no answer yet, by the protocol's id.
    pub open: HashMap<String, HttpRequest>,
    /// The requests for which credentials have been given.
    challenged: HashSet<String>,
    /// The addresses of pages that answered a post. Back to one shows only the browser's warning.
    posted: HashSet<String>,
    /// The requests for pages and data that have been reported, with their numbers masked.
    asked: HashSet<Digest>,
    pub api: ApiHealth,
}

impl RequestLog {
    /// A request that is challenged a second time has had its credentials refused, and should then show its 401.
    pub fn is_first_challenge(&mut self, id: &str) -> bool {
        self.challenged.insert(id.to_owned())
    }

    pub fn api_outage(&self) -> Option<String> {
        self.api.outage(self.open.values())
    }

    /// Forgets the requests of the episode that has ended.
    pub fn reset(&mut self) {
        self.open.drain().for_each(|(_, request)| self.api.abandoned(&request));
        self.challenged.clear();
        self.posted.clear();
    }

    pub fn unanswered(&mut self, request: HttpRequest) -> Signal {
        self.api.ended(&request, None);
        Signal::Unanswered { method: request.method, url: request.url, third_party: request.third_party }
    }

    pub fn answered(&mut self, request: HttpRequest, status: u16) -> Vec<Signal> {
        self.api.ended(&request, Some(status));
        let (HttpRequest { method, url, resource, third_party, .. }, mut signals) = (request, Vec::new());
        // A link that changes something, against the rules, mostly redirects afterwards.
        let acts = is_write(&method) || (resource == ResourceKind::Document && matches!(status, 302 | 303));
        if method == "POST" && resource == ResourceKind::Document && !(300..400).contains(&status) {
            self.posted.insert(url.clone());
        }
        let is_asset = resource == ResourceKind::Asset || third_party;
        if !is_asset && status < 400 && self.asked.insert(Digest::of(&method).text(&mask(&url))) {
            signals.push(Signal::Asked { method: method.clone(), url: url.clone() });
        }
        if status >= 400 {
            signals.push(Signal::Http { method, url, status, resource, third_party });
        } else if acts && !third_party {
            signals.push(Signal::Wrote { method, url });
        }
        signals
    }

    /// A reset passes through the blank page, which therefore divides one episode's history from the next.
    pub fn may_return_to(&self, url: &str) -> bool {
        let was_posted = self.posted.contains(url.split('#').next().unwrap_or(url));
        url.starts_with("http") && !url.ends_with(BLANK_PATH) && !was_posted
    }
}

/// Says what to do if the start page has failed because it redirects out of scope.
pub fn redirect_advice(signals: &[Signal]) -> Option<String> {
    signals.iter().find_map(|signal| match signal {
        Signal::Blocked { origin, resource: ResourceKind::Document } => {
            Some(format!("it redirects to {origin}; add --allow-origin {origin}, or start there"))
        }
        _ => None,
    })
}
