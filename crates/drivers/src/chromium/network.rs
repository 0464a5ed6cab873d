//! Watches requests, and turns their answers, or the lack of one, into signals.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{Resource, Signal};

use super::browser::Browser;
use super::pipe::BROWSER;
use super::targets::Phase;
use crate::text;
use crate::web::{CODE_LIMIT, Request, Traffic, origin_of};

const MOST_DOWNLOADED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Network {
    open: HashMap<String, Request>,
    /// Scripts and style sheets on their way. The page script cannot see `import()`.
    awaited: HashMap<String, Instant>,
    /// Rises with each of those.
    pub code_requests: u64,
    pub traffic: Traffic,
    /// The 5xx of open requests. An answer that lacks the headers of CORS is kept from the page, and told only so.
    server_errors: HashMap<String, u16>,
    /// The requests for which credentials have been given.
    pub challenged: HashSet<String>,
    /// The address that a window has last asked for.
    pub page: String,
    /// The pages that have once taken too long.
    pub too_slow: HashSet<String>,
    /// When the driver blocked a request that the app waited for, or cut it off by leaving the page, if nothing else
    /// has happened since.
    pub provoked_at: Option<Instant>,
}

impl Network {
    pub fn is_loading_code(&self) -> bool {
        self.awaited.values().any(|since| since.elapsed() < CODE_LIMIT)
    }

    pub fn api_outage(&self) -> Option<String> {
        self.traffic.api.outage(self.open.values())
    }

    pub fn forget_awaited(&mut self) {
        self.awaited.clear();
    }

    pub fn forget_all(&mut self) {
        self.open.drain().for_each(|(_, request)| self.traffic.api.abandoned(&request));
        self.server_errors.clear();
        self.challenged.clear();
        self.traffic.posted.clear();
        self.awaited.clear();
    }
}

fn status_in(number: &Value) -> u16 {
    number.as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or(0)
}

impl Browser {
    pub fn on_network_event(&mut self, session: &str, event: &str, params: &Value) {
        let id = text(params, "requestId");
        match event {
            "requestPaused" => self.decide(session, params),
            "authRequired" => self.authenticate(session, params),
            "requestWillBeSent" => self.on_request(id, params),
            "responseReceived" => self.on_response(id, &params["response"]),
            "responseReceivedExtraInfo" => {
                if let status @ 500.. = status_in(&params["statusCode"]) {
                    self.network.server_errors.insert(id.to_owned(), status);
                }
            }
            "loadingFinished" | "loadingFailed" => {
                let status = self.network.server_errors.remove(id);
                match self.network.open.remove(id) {
                    Some(request) if event == "loadingFailed" => self.on_failure(request, status, params),
                    _ => {}
                }
                self.network.awaited.remove(id);
            }
            "downloadWillBegin" => {
                self.signals.push(Signal::Download { name: text(params, "suggestedFilename").to_owned() });
                self.close_if_blank(text(params, "frameId"));
            }
            _ => {}
        }
    }

    /// Closes a popup whose first page will never come.
    pub fn close_if_blank(&mut self, frame: &str) {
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
        if kind == "Document" && self.targets.is_window(text(params, "frameId")) {
            url.clone_into(&mut self.network.page);
        }
        let is_api_call = || {
            let frames = params["initiator"]["stack"]["callFrames"].as_array().into_iter().flatten();
            let callers: Vec<_> = frames.map(|frame| text(frame, "url")).collect();
            matches!(kind, "XHR" | "Fetch" | "EventSource")
                && self.settings.is_api_call(url, text(params, "documentURL"), &callers)
        };
        let third_party = !self.settings.is_own(url) && !is_api_call();
        let method = text(&params["request"], "method").to_owned();
        let (url, is_for_code, began) = (url.to_owned(), kind == "Script", Instant::now());
        self.network
            .open
            .insert(id.to_owned(), Request { method, url, resource, third_party, is_for_code, began });
    }

    fn on_response(&mut self, id: &str, response: &Value) {
        let Some(request) = self.network.open.remove(id) else { return };
        if request.resource != Resource::Asset {
            self.network.provoked_at = None;
        }
        self.signals.extend(self.network.traffic.answered(request, status_in(&response["status"])));
    }

    fn on_failure(&mut self, request: Request, status: Option<u16>, params: &Value) {
        let error = text(params, "errorText");
        let is_blocked = error.starts_with("net::ERR_BLOCKED_BY_CLIENT");
        if let Some(status) = status {
            self.signals.extend(self.network.traffic.answered(request, status));
        } else if is_blocked || error == "net::ERR_ABORTED" {
            self.network.traffic.api.abandoned(&request);
            let is_awaited = request.resource == Resource::Script && !request.third_party;
            if is_awaited && (is_blocked || self.targets.is_leaving_page()) {
                self.network.provoked_at = Some(Instant::now());
            }
        } else if request.resource != Resource::Asset {
            self.signals.push(self.network.traffic.unanswered(request));
        }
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
