//! Watches requests, and stops a window from leaving the allowed origins before its request goes out.

use std::collections::HashMap;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{Resource, Signal};

use super::browser::Browser;
use super::pipe::BROWSER;
use super::targets::Phase;
use crate::text;
use crate::web::{BLANK_PAGE, BLANK_PATH, CODE_LIMIT, Request, Traffic, origin_of};

const MOST_DOWNLOADED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Network {
    open: HashMap<String, Request>,
    /// Scripts and style sheets on their way. The page script cannot see `import()`.
    awaited: HashMap<String, Instant>,
    /// Rises with each of those.
    pub code_requests: u64,
    pub traffic: Traffic,
}

impl Network {
    pub fn is_loading_code(&self) -> bool {
        self.awaited.values().any(|since| since.elapsed() < CODE_LIMIT)
    }

    pub fn forget_awaited(&mut self) {
        self.awaited.clear();
    }

    pub fn forget_all(&mut self) {
        self.open.clear();
        self.traffic.posted.clear();
        self.awaited.clear();
    }
}

impl Browser {
    /// Interception on the browser's own session also covers a popup's first request.
    pub fn intercept_requests(&mut self) {
        let mut patterns = vec![json!({ "resourceType": "Document" })];
        if !self.settings.headers.is_empty() {
            patterns.push(json!({ "urlPattern": format!("{}/*", origin_of(self.settings.start.as_str())) }));
        }
        if !self.settings.avoided.is_empty() {
            patterns = vec![json!({ "urlPattern": "*" })];
        }
        self.send(BROWSER, "Fetch.enable", json!({ "patterns": patterns }));
    }

    pub fn on_network_event(&mut self, session: &str, event: &str, params: &Value) {
        let id = text(params, "requestId");
        match event {
            "requestPaused" => self.decide(session, params),
            "requestWillBeSent" => self.on_request(id, params),
            "responseReceived" => self.on_response(id, &params["response"]),
            "loadingFinished" | "loadingFailed" => {
                self.network.open.remove(id);
                self.network.awaited.remove(id);
            }
            "downloadWillBegin" => {
                self.signals.push(Signal::Download { name: text(params, "suggestedFilename").to_owned() });
                self.close_if_blank(text(params, "frameId"));
            }
            _ => {}
        }
    }

    fn decide(&mut self, session: &str, params: &Value) {
        let (id, frame, url) =
            (text(params, "requestId"), text(params, "frameId"), text(&params["request"], "url"));
        let origin = origin_of(url);
        if url.strip_prefix(&origin) == Some(BLANK_PATH) {
            let headers = json!([{ "name": "Content-Type", "value": "text/html" }]);
            let body = BASE64_STANDARD.encode(BLANK_PAGE);
            let page =
                json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            return self.send(session, "Fetch.fulfillRequest", page);
        }
        let is_document = params["resourceType"] == "Document";
        let leaves = is_document && !self.settings.allows(url) && self.targets.is_page(frame);
        if leaves || self.settings.avoids(url) {
            // An aborted navigation leaves the old page in place, where any other failure shows an error page.
            self.send(session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
            let resource = if is_document { Resource::Document } else { Resource::Script };
            self.signals.push(Signal::Blocked { origin, resource });
            return self.close_if_blank(frame);
        }
        let mut go_on = json!({ "requestId": id });
        let extra = self.settings.headers_for(url);
        if !extra.is_empty() {
            let given = params["request"]["headers"].as_object().into_iter().flatten();
            let kept =
                given.filter(|(name, _)| !extra.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name)));
            let ours = extra.iter().map(|(name, value)| json!({ "name": name, "value": value }));
            go_on["headers"] =
                kept.map(|(name, value)| json!({ "name": name, "value": value })).chain(ours).collect();
        }
        self.send(session, "Fetch.continueRequest", go_on);
    }

    /// Closes a popup whose first page will never come.
    fn close_if_blank(&mut self, frame: &str) {
        let is_blank_popup =
            self.targets.windows.iter().skip(1).any(|window| window.frame == frame && window.blank);
        if is_blank_popup {
            self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
            self.targets.advance(frame, Phase::Requested);
        }
    }

    fn on_request(&mut self, id: &str, params: &Value) {
        if let Some(redirect) = params.get("redirectResponse") {
            self.on_response(id, redirect);
        }
        let (kind, url) = (text(params, "type"), text(&params["request"], "url"));
        if !url.starts_with("http") {
            return;
        }
        let resource = match kind {
            "Document" if self.targets.is_window(text(params, "frameId")) || self.settings.allows(url) => {
                Resource::Document
            }
            "Script" | "XHR" | "Fetch" | "EventSource" => Resource::Script,
            _ => Resource::Asset,
        };
        if self.settings.block_third_party && !self.settings.allows(url) {
            if resource != Resource::Document {
                self.signals.push(Signal::Blocked { origin: origin_of(url), resource });
            }
            return;
        }
        // A worker's script is asked for by the page, and its end is told to the worker.
        if matches!(kind, "Script" | "Stylesheet") && !text(params, "loaderId").is_empty() {
            self.network.awaited.insert(id.to_owned(), Instant::now());
            self.network.code_requests += 1;
        }
        let method = text(&params["request"], "method").to_owned();
        self.network.open.insert(id.to_owned(), Request { method, url: url.to_owned(), resource });
    }

    fn on_response(&mut self, id: &str, response: &Value) {
        let Some(request) = self.network.open.remove(id) else { return };
        let status = response["status"].as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or(0);
        self.signals.extend(self.network.traffic.answered(request, status, &self.settings));
    }

    /// Fetches one of the app's own files with its cookies. Returns the text and its `SourceMap` header.
    pub fn fetch(&mut self, url: &str) -> Option<(String, Option<String>)> {
        let window =
            self.targets.top().filter(|_| self.settings.is_own(url) && !self.targets.crashed)?.clone();
        let options = json!({ "disableCache": false, "includeCredentials": true });
        let params = json!({ "frameId": window.frame, "url": url, "options": options });
        let reply =
            self.call_within(CODE_LIMIT, &window.session, "Network.loadNetworkResource", params).ok()??;
        let stream = json!({ "handle": reply["resource"].get("stream")? });
        let mut bytes = Vec::new();
        while bytes.len() < MOST_DOWNLOADED_BYTES {
            let chunk = self.call_within(CODE_LIMIT, &window.session, "IO.read", stream.clone()).ok()??;
            match text(&chunk, "data") {
                data if chunk["base64Encoded"] == true => {
                    BASE64_STANDARD.decode_vec(data, &mut bytes).ok()?
                }
                data => bytes.extend(data.as_bytes()),
            }
            if chunk["eof"] == true {
                break;
            }
        }
        self.send(&window.session, "IO.close", stream);
        let mut headers = reply["resource"]["headers"].as_object().into_iter().flatten();
        let map = headers
            .find(|(name, _)| name.eq_ignore_ascii_case("sourcemap"))
            .and_then(|(_, value)| value.as_str());
        Some((String::from_utf8_lossy(&bytes).into_owned(), map.map(str::to_owned)))
    }
}
