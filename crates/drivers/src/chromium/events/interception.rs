//! Decides on each request before it goes out: whether it may, with which headers, and with which credentials.

use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{ResourceKind, Signal};

use super::targets::TargetTracker;
use crate::chromium::launch::BrowserSource;
use crate::text;
use crate::web::Settings;
use crate::web::network::{BLANK_PAGE, BLANK_PATH, origin_of, writes};
use crate::web::protocol::ProtocolCommand;

pub const FAIL_REQUEST: &str = "Fetch.failRequest";
/// The types of request that can have any method. The others go out with no pause.
pub const MAY_WRITE: [&str; 6] = ["Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other"];

pub fn resource_of(kind: &str) -> ResourceKind {
    match kind {
        "Document" => ResourceKind::Document,
        "Ping" | "CSPViolationReport" => ResourceKind::Asset,
        _ => ResourceKind::Script,
    }
}

/// The parameters of `Fetch.enable`, which say which requests are paused for a decision.
pub fn fetch_parameters(settings: &Settings) -> Value {
    let mut patterns = MAY_WRITE.map(|kind| json!({ "resourceType": kind })).to_vec();
    if !settings.headers.is_empty() {
        patterns.push(json!({ "urlPattern": format!("{}/*", origin_of(settings.start.as_str())) }));
    }
    if !settings.avoided.is_empty() {
        patterns = vec![json!({ "urlPattern": "*" })];
    }
    json!({ "patterns": patterns, "handleAuthRequests": settings.credentials.is_some() })
}

/// Tells our pages from the user's own tabs in a browser that was already running, and decides on their requests.
pub struct RequestFilter {
    settings: Arc<Settings>,
    source: BrowserSource,
    /// The browser context in which our windows open.
    pub profile: Value,
    /// The frames and workers that are or were ours. In a browser of our own all are, and the set stays empty.
    our_frames: HashSet<String>,
    /// The main frames of the user's own tabs.
    other_tabs: HashSet<String>,
}

impl RequestFilter {
    pub fn new(source: BrowserSource, settings: Arc<Settings>) -> Self {
        let (profile, our_frames, other_tabs) = Default::default();
        Self { settings, source, profile, our_frames, other_tabs }
    }

    pub fn claim_frame(&mut self, frame: &str) {
        if !matches!(self.source, BrowserSource::Own(_)) {
            self.our_frames.insert(frame.to_owned());
        }
    }

    /// Returns whether a new target is ours, and remembers the answer.
    pub fn claim_target(&mut self, info: &Value, targets: &TargetTracker) -> bool {
        let (kind, id, start) = (text(info, "type"), text(info, "targetId"), self.settings.start.as_str());
        let is_ours = match self.source {
            _ if !matches!(kind, "page" | "shared_worker") => true,
            BrowserSource::Own(_) => true,
            BrowserSource::Running(_) => info["browserContextId"] == self.profile,
            BrowserSource::OpenPage(_) if kind != "page" => origin_of(text(info, "url")) == origin_of(start),
            BrowserSource::OpenPage(_) if targets.windows.is_empty() => start == info["url"],
            BrowserSource::OpenPage(_) => targets.is_window(text(info, "openerId")),
        };
        if is_ours {
            self.claim_frame(id);
        } else {
            self.other_tabs.insert(id.to_owned());
        }
        is_ours
    }

    /// Returns the command that answers a paused request.
    pub fn decide(
        &self,
        params: &Value,
        targets: &TargetTracker,
        signals: &mut Vec<Signal>,
    ) -> ProtocolCommand {
        let (id, frame, request) = (text(params, "requestId"), text(params, "frameId"), &params["request"]);
        let (url, settings) = (text(request, "url"), &self.settings);
        let origin = origin_of(url);
        if url.strip_prefix(&origin) == Some(BLANK_PATH) {
            let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
            let body = BASE64_STANDARD.encode(BLANK_PAGE);
            let page =
                json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            return ("Fetch.fulfillRequest", page);
        }
        let resource = resource_of(text(params, "resourceType"));
        // The user's other tabs go on working. A frame of ours may ask for its first document before any event names it.
        let is_ours = matches!(self.source, BrowserSource::Own(_)) || self.our_frames.contains(frame);
        if !is_ours && (resource != ResourceKind::Document || self.other_tabs.contains(frame)) {
            return ("Fetch.continueRequest", json!({ "requestId": id }));
        }
        let leaves =
            resource == ResourceKind::Document && !settings.allows(url) && targets.pages.contains(frame);
        let is_blocked_write = is_ours && writes::is_blocked(settings, text(request, "method"), url);
        if is_blocked_write {
            signals.push(writes::blocked(url, resource));
        }
        if leaves || settings.avoids(url) {
            signals.push(Signal::Blocked { origin, resource });
        } else if !is_blocked_write {
            return ("Fetch.continueRequest", with_headers(id, request, settings));
        }
        // An aborted navigation leaves the old page in place, where any other failure shows an error page.
        let reason = if resource == ResourceKind::Document { "Aborted" } else { "BlockedByClient" };
        (FAIL_REQUEST, json!({ "requestId": id, "errorReason": reason }))
    }

    /// Returns the command that answers a challenge for credentials.
    pub fn authenticate(&self, params: &Value, is_first_challenge: bool) -> ProtocolCommand {
        let is_by_proxy = params["authChallenge"]["source"] == "Proxy";
        let response = match self.settings.credentials_for(text(&params["request"], "url")) {
            Some((username, password)) if is_first_challenge && !is_by_proxy => {
                json!({ "response": "ProvideCredentials", "username": username, "password": password })
            }
            _ => json!({ "response": "CancelAuth" }),
        };
        let answer = json!({ "requestId": params["requestId"], "authChallengeResponse": response });
        ("Fetch.continueWithAuth", answer)
    }
}

fn with_headers(id: &str, request: &Value, settings: &Settings) -> Value {
    let mut params = json!({ "requestId": id });
    let extra = settings.headers_for(text(request, "url"));
    if !extra.is_empty() {
        let given = request["headers"].as_object().into_iter().flatten();
        let kept = given.filter(|(name, _)| !extra.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name)));
        let ours = extra.iter().map(|(name, value)| json!({ "name": name, "value": value }));
        params["headers"] =
            kept.map(|(name, value)| json!({ "name": name, "value": value })).chain(ours).collect();
    }
    params
}
