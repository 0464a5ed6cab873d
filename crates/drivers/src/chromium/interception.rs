//! Decides on each request before it goes out: whether it may, with which headers, and with which credentials.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{Resource, Signal};

use super::BrowserSource;
use super::browser::Browser;
use super::pipe::BROWSER;
use crate::text;
use crate::web::{BLANK_PAGE, BLANK_PATH, origin_of, writes};

/// The types of request that can have any method. The others go out with no pause.
pub const MAY_WRITE: [&str; 6] = ["Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other"];

pub fn resource_of(kind: &str) -> Resource {
    match kind {
        "Document" => Resource::Document,
        "Ping" | "CSPViolationReport" => Resource::Asset,
        _ => Resource::Script,
    }
}

impl Browser {
    /// Interception on the browser's own session also covers workers, and a popup's first request.
    pub fn intercept_requests(&mut self) {
        let mut patterns = MAY_WRITE.map(|kind| json!({ "resourceType": kind })).to_vec();
        if !self.settings.headers.is_empty() {
            patterns.push(json!({ "urlPattern": format!("{}/*", origin_of(self.settings.start.as_str())) }));
        }
        if !self.settings.avoided.is_empty() {
            patterns = vec![json!({ "urlPattern": "*" })];
        }
        let answers_challenges = self.settings.credentials.is_some();
        self.send(
            BROWSER,
            "Fetch.enable",
            json!({ "patterns": patterns, "handleAuthRequests": answers_challenges }),
        );
    }

    pub fn decide(&mut self, session: &str, params: &Value) {
        let (id, frame, request) = (text(params, "requestId"), text(params, "frameId"), &params["request"]);
        let url = text(request, "url");
        let origin = origin_of(url);
        if url.strip_prefix(&origin) == Some(BLANK_PATH) {
            let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
            let body = BASE64_STANDARD.encode(BLANK_PAGE);
            let page =
                json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            return self.send(session, "Fetch.fulfillRequest", page);
        }
        let resource = resource_of(text(params, "resourceType"));
        // In a browser that was running, the user's other tabs go on working. A frame of ours may ask for its first
        // document before it is told of.
        let is_ours = matches!(self.source, BrowserSource::Own(_)) || self.targets.frames.contains(frame);
        if !is_ours && (resource != Resource::Document || self.targets.other_tabs.contains(frame)) {
            return self.send(session, "Fetch.continueRequest", json!({ "requestId": id }));
        }
        let leaves =
            resource == Resource::Document && !self.settings.allows(url) && self.targets.is_page(frame);
        let is_blocked_write = is_ours && self.settings.blocks_write(text(request, "method"), url);
        if is_blocked_write {
            self.signals.push(writes::blocked(url, resource));
        }
        if leaves || self.settings.avoids(url) {
            self.signals.push(Signal::Blocked { origin, resource });
        } else if !is_blocked_write {
            return self.send(session, "Fetch.continueRequest", self.with_headers(id, request));
        }
        // An aborted navigation leaves the old page in place, where any other failure shows an error page.
        let reason = if resource == Resource::Document { "Aborted" } else { "BlockedByClient" };
        self.send(session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
        self.close_if_blank(frame);
    }

    fn with_headers(&self, id: &str, request: &Value) -> Value {
        let mut go_on = json!({ "requestId": id });
        let extra = self.settings.headers_for(text(request, "url"));
        if !extra.is_empty() {
            let given = request["headers"].as_object().into_iter().flatten();
            let kept =
                given.filter(|(name, _)| !extra.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name)));
            let ours = extra.iter().map(|(name, value)| json!({ "name": name, "value": value }));
            go_on["headers"] =
                kept.map(|(name, value)| json!({ "name": name, "value": value })).chain(ours).collect();
        }
        go_on
    }

    /// A request that is challenged a second time has been refused, and then shows its 401.
    pub fn authenticate(&mut self, session: &str, params: &Value) {
        let id = text(params, "requestId");
        let is_first = self.network.challenged.insert(id.to_owned());
        let is_by_proxy = params["authChallenge"]["source"] == "Proxy";
        let response = match self.settings.credentials_for(text(&params["request"], "url")) {
            Some((username, password)) if is_first && !is_by_proxy => {
                json!({ "response": "ProvideCredentials", "username": username, "password": password })
            }
            _ => json!({ "response": "CancelAuth" }),
        };
        self.send(
            session,
            "Fetch.continueWithAuth",
            json!({ "requestId": id, "authChallengeResponse": response }),
        );
    }
}
