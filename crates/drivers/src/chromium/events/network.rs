//! Watches requests, and turns their answers, or the lack of one, into signals.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::Value;
use statewalk_ui::{ResourceKind, Signal};

use super::targets::{LoadPhase, TargetTracker};
use crate::web::network::{HttpRequest, RequestLog, is_api_call, origin_of};
use crate::web::{CODE_LIMIT, Settings};
use crate::{items, text};

/// An error that comes this soon after the driver has made a request fail is taken to follow from that.
const REACTION: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct NetworkMonitor {
    pub requests: RequestLog,
    /// The scripts and style sheets that are loading. The page script cannot see `import()`.
    pub awaited: HashMap<String, Instant>,
    /// How many scripts and style sheets have been asked for.
    pub code_requests: u64,
    /// The 5xx statuses of open requests. An answer with no CORS headers is kept from the page, and shows only here.
    server_errors: HashMap<String, u16>,
    /// The address that a window has last asked for.
    pub page: String,
    /// The pages that have once taken too long.
    too_slow: HashSet<String>,
    /// When the driver blocked a request that the app waited for, or cut it off by leaving the page, if nothing else
    /// has happened since.
    provoked_at: Option<Instant>,
}

fn status_in(number: &Value) -> u16 {
    number.as_u64().and_then(|status| u16::try_from(status).ok()).unwrap_or(0)
}

impl NetworkMonitor {
    pub fn is_loading_code(&self) -> bool {
        self.awaited.values().any(|since| since.elapsed() < CODE_LIMIT)
    }

    /// Returns the last page asked for if it has taken too long since this time. It then gets less time in future.
    pub fn overdue_page(&mut self, since: Instant, settings: &Settings) -> Option<String> {
        if since.elapsed() < settings.page_limit(self.too_slow.contains(&self.page)) {
            return None;
        }
        self.too_slow.insert(self.page.clone());
        Some(self.page.clone())
    }

    /// Whether an error that comes now follows from a request that the driver has made fail.
    pub fn is_provoked(&self) -> bool {
        self.provoked_at.is_some_and(|since| since.elapsed() < REACTION)
    }

    pub fn set_provoked(&mut self, is_provoked: bool) {
        self.provoked_at = is_provoked.then(Instant::now);
    }

    pub fn reset(&mut self) {
        self.requests.reset();
        self.server_errors.clear();
        self.awaited.clear();
    }

    pub fn on_event(
        &mut self,
        event: &str,
        params: &Value,
        targets: &TargetTracker,
        settings: &Settings,
    ) -> Vec<Signal> {
        let (id, mut signals) = (text(params, "requestId"), Vec::new());
        match event {
            "requestWillBeSent" => {
                if let Some(redirect) = params.get("redirectResponse") {
                    signals = self.on_response(id, redirect);
                }
                signals.extend(self.on_request(params, targets, settings));
            }
            "responseReceived" => signals = self.on_response(id, &params["response"]),
            "responseReceivedExtraInfo" if let status @ 500.. = status_in(&params["statusCode"]) => {
                self.server_errors.insert(id.to_owned(), status);
            }
            "loadingFinished" | "loadingFailed" => {
                let error = text(params, "errorText");
                self.awaited.remove(id);
                match (self.requests.open.remove(id), self.server_errors.remove(id)) {
                    _ if event == "loadingFinished" => {}
                    (Some(request), Some(status)) => signals = self.requests.answered(request, status),
                    (Some(request), None) => signals.extend(self.on_failure(request, error, targets)),
                    (None, _) => {}
                }
            }
            _ => {}
        }
        signals
    }

    /// Returns a signal if the request is for a third party that is blocked.
    fn on_request(&mut self, params: &Value, targets: &TargetTracker, settings: &Settings) -> Option<Signal> {
        let (id, kind, url) =
            (text(params, "requestId"), text(params, "type"), text(&params["request"], "url"));
        if !url.starts_with("http") {
            return None;
        }
        let is_window = targets.is_window(text(params, "frameId"));
        let resource = match kind {
            "Document" if is_window || settings.allows(url) => ResourceKind::Document,
            "Script" | "XHR" | "Fetch" | "EventSource" => ResourceKind::Script,
            _ => ResourceKind::Asset,
        };
        if settings.block_third_party && !settings.allows(url) {
            let origin = origin_of(url);
            return (resource != ResourceKind::Document).then_some(Signal::Blocked { origin, resource });
        }
        // A worker's script is asked for by the page, and its end is told to the worker.
        if matches!(kind, "Script" | "Stylesheet") && !text(params, "loaderId").is_empty() {
            self.awaited.insert(id.to_owned(), Instant::now());
            self.code_requests += 1;
        }
        if kind == "Document" && is_window {
            url.clone_into(&mut self.page);
        }
        let is_own_api = || {
            let frames = items(&params["initiator"]["stack"]["callFrames"]).iter();
            let callers: Vec<_> = frames.map(|frame| text(frame, "url")).collect();
            matches!(kind, "XHR" | "Fetch" | "EventSource")
                && is_api_call(settings, url, text(params, "documentURL"), &callers)
        };
        let third_party = !settings.is_own(url) && !is_own_api();
        let (method, url) = (text(&params["request"], "method").to_owned(), url.to_owned());
        let (is_for_code, began) = (kind == "Script", Instant::now());
        let request = HttpRequest { method, url, resource, third_party, is_for_code, began };
        self.requests.open.insert(id.to_owned(), request);
        None
    }

    fn on_response(&mut self, id: &str, response: &Value) -> Vec<Signal> {
        let Some(request) = self.requests.open.remove(id) else { return Vec::new() };
        if request.resource != ResourceKind::Asset {
            self.provoked_at = None;
        }
        self.requests.answered(request, status_in(&response["status"]))
    }

    fn on_failure(&mut self, request: HttpRequest, error: &str, targets: &TargetTracker) -> Option<Signal> {
        let is_blocked = error.starts_with("net::ERR_BLOCKED_BY_CLIENT");
        if !is_blocked && error != "net::ERR_ABORTED" {
            return (request.resource != ResourceKind::Asset).then(|| self.requests.unanswered(request));
        }
        self.requests.api.abandoned(&request);
        let is_awaited = request.resource == ResourceKind::Script && !request.third_party;
        let is_leaving =
            matches!(targets.phase_of_top(), Some((LoadPhase::Requested | LoadPhase::Started, _)));
        if is_awaited && (is_blocked || is_leaving) {
            self.set_provoked(true);
        }
        None
    }
}
