//! WebDriver BiDi, where the server has it. It runs the page script before the page's own, and shows the network.
//!
//! A paused request must be let go while a classic command waits for it, so events are handled on the socket's thread.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{ResourceKind, Signal};

use super::page_status::PageError;
use crate::web::network::{BLANK_PAGE, BLANK_PATH, HttpRequest, RequestLog, is_api_call, origin_of, writes};
use crate::web::protocol::ProtocolCommand;
use crate::web::{CALL_LIMIT, CODE_LIMIT, Settings, socket};
use crate::{items, json_of, page, text};

const TIMEOUT: Duration = Duration::from_secs(10);
const EVENTS: [&str; 7] = [
    "log.entryAdded",
    "network.beforeRequestSent",
    "network.responseStarted",
    "network.responseCompleted",
    "network.fetchError",
    "browsingContext.contextCreated",
    "browsingContext.userPromptOpened",
];

/// What the events have reported so far.
#[derive(Default)]
pub struct BidiState {
    pub signals: Vec<Signal>,
    pub requests: RequestLog,
    /// The last event of a prompt.
    pub prompt: Value,
    /// The windows whose navigation was stopped, or was a download.
    pub stayed: HashSet<String>,
    /// Rises with each request for a document or for code.
    pub loads: u64,
    /// Whether the driver itself waits for a navigation, which must then fail to end.
    pub is_navigating: bool,
    /// The address that a window has asked for, until its answer begins.
    pub unanswered_page: Option<String>,
    frames: HashSet<String>,
    /// Until when each document and piece of code is worth waiting for.
    awaited: HashMap<String, Instant>,
}

pub struct BidiConnection {
    commands: Sender<String>,
    replies: Receiver<Value>,
    state: Arc<Mutex<BidiState>>,
    calls: u64,
}

fn lock(state: &Mutex<BidiState>) -> MutexGuard<'_, BidiState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl BidiConnection {
    /// Returns `None` if the socket cannot be reached, or lacks a command that is needed.
    pub fn connect(address: &str, intercepts: bool, settings: Arc<Settings>) -> Option<Self> {
        let origins = json!((!intercepts).then(|| settings.origin_names()));
        let guard = writes::script(&settings, intercepts);
        let state = Arc::<Mutex<BidiState>>::default();
        let (sender, replies) = channel();
        let shared = Arc::clone(&state);
        let on_message = move |message: &str| {
            let message: Value = json_of(message.as_bytes())?;
            if message["type"] != "event" {
                return sender.send(message).ok().and(None);
            }
            let (method, params) =
                lock(&shared).on_event(text(&message, "method"), &message["params"], &settings)?;
            Some(json!({ "id": 0, "method": method, "params": params }).to_string())
        };
        let commands = socket::connect(address, on_message);
        let commands = commands.inspect_err(|error| tracing::warn!(%error, "no BiDi")).ok()?;
        let mut own = Self { commands, replies, state, calls: 0 };
        let script = format!(
            "(report) => {{{}\n__statewalk.call('openBridge', [{origins}, report]);\n{guard}}}",
            *page::SCRIPT
        );
        let report = json!([{ "type": "channel", "value": { "channel": "statewalk" } }]);
        own.call("session.subscribe", json!({ "events": EVENTS }))?;
        own.call("script.addPreloadScript", json!({ "functionDeclaration": script, "arguments": report }))?;
        if intercepts {
            own.call("network.addIntercept", json!({ "phases": ["beforeRequestSent"] }))?;
            // A challenge that is not answered would show the browser's own prompt.
            own.call("session.subscribe", json!({ "events": ["network.authRequired"] }))?;
            own.call("network.addIntercept", json!({ "phases": ["authRequired"] }))?;
        }
        // These came later to the specification.
        for event in ["script.message", "browsingContext.downloadWillBegin"] {
            own.call("session.subscribe", json!({ "events": [event] }));
        }
        own.call("browser.setDownloadBehavior", json!({ "downloadBehavior": { "type": "denied" } }));
        Some(own)
    }

    /// Returns `None` if the command failed. By then, the events that came before the reply have been handled.
    pub fn call(&mut self, method: &str, params: Value) -> Option<Value> {
        self.calls += 1;
        let command = json!({ "id": self.calls, "method": method, "params": params });
        self.commands.send(command.to_string()).ok()?;
        let mut replies = std::iter::from_fn(|| self.replies.recv_timeout(TIMEOUT).ok());
        let mut reply = replies.find(|reply| reply["id"] == self.calls)?;
        tracing::trace!(method, error = text(&reply, "message"));
        reply.get_mut("result").map(Value::take)
    }

    pub fn state(&self) -> MutexGuard<'_, BidiState> {
        lock(&self.state)
    }
}

impl BidiState {
    pub fn is_loading(&self) -> bool {
        self.awaited.values().any(|until| Instant::now() < *until)
    }

    /// Forgets the episode that has ended.
    pub fn reset(&mut self) {
        self.requests.reset();
        let requests = std::mem::take(&mut self.requests);
        *self = Self { requests, loads: self.loads, ..Self::default() };
    }

    fn on_event(&mut self, method: &str, params: &Value, settings: &Settings) -> Option<ProtocolCommand> {
        let (id, context) = (text(&params["request"], "request"), text(params, "context").to_owned());
        let url = &params["request"]["url"];
        match method.split_once('.')?.1 {
            "beforeRequestSent" => {
                let answer = self.on_request(params, settings);
                return (params["isBlocked"] == true).then_some(answer);
            }
            "authRequired" => return Some(self.authenticate(&params["request"], settings)),
            // A challenge may yet be met.
            "responseStarted" if params["response"]["status"] == 401 => {}
            event @ ("responseStarted" | "responseCompleted") => {
                self.unanswered_page.take_if(|page| *page == *url);
                let status = params["response"]["status"].as_u64().unwrap_or(0) as u16;
                // A redirect's end may be told after the request that follows it has begun.
                let is_current = self.requests.open.get(id).is_none_or(|open| open.url == *url);
                if is_current && let Some(request) = self.requests.open.remove(id) {
                    self.signals.extend(self.requests.answered(request, status));
                }
                if event == "responseCompleted" && is_current {
                    self.awaited.remove(id);
                }
            }
            "fetchError" => {
                self.awaited.remove(id);
                self.unanswered_page.take_if(|page| *page == *url);
                let request = self.requests.open.remove(id)?;
                let is_called_off = text(params, "errorText").to_lowercase().contains("abort");
                if request.resource != ResourceKind::Asset && !is_called_off {
                    self.signals.push(self.requests.unanswered(request));
                } else {
                    self.requests.api.abandoned(&request);
                }
            }
            "entryAdded" if params["args"][0]["value"] == writes::MARK => {
                self.signals.push(writes::blocked(text(&params["args"][1], "value"), ResourceKind::Script));
            }
            "contextCreated" if !params["parent"].is_null() => drop(self.frames.insert(context)),
            "userPromptOpened" => self.prompt = params.clone(),
            "downloadWillBegin" => {
                self.signals.push(Signal::Download { name: text(params, "suggestedFilename").to_owned() });
                self.stayed.insert(context);
                self.awaited.clear();
            }
            "message" => {
                let errors: Vec<PageError> = json_of(text(&params["data"], "value").as_bytes())?;
                if !self.frames.contains(text(&params["source"], "context")) {
                    self.signals.extend(errors.into_iter().map(Signal::from));
                }
            }
            _ => {}
        }
        None
    }

    fn authenticate(&mut self, request: &Value, settings: &Settings) -> ProtocolCommand {
        let id = text(request, "request");
        let is_first = self.requests.is_first_challenge(id);
        let answer = match settings.credentials_for(text(request, "url")) {
            Some((username, password)) if is_first => {
                let credentials = json!({ "type": "password", "username": username, "password": password });
                json!({ "request": id, "action": "provideCredentials", "credentials": credentials })
            }
            _ => json!({ "request": id, "action": "cancel" }),
        };
        ("network.continueWithAuth", answer)
    }

    fn on_request(&mut self, params: &Value, settings: &Settings) -> ProtocolCommand {
        let (request, context) = (&params["request"], text(params, "context"));
        let (id, url, purpose) =
            (text(request, "request"), text(request, "url"), text(request, "destination"));
        let (origin, is_document) = (origin_of(url), !params["navigation"].is_null());
        let is_window = is_document && !self.frames.contains(context);
        let answer = |status: u16, body: &str| {
            let headers = [header("Content-Type", "text/html")];
            let body = json!({ "type": "string", "value": body });
            let response = json!({ "request": id, "statusCode": status, "headers": headers, "body": body });
            ("network.provideResponse", response)
        };
        if url.strip_prefix(&origin) == Some(BLANK_PATH) {
            return answer(200, BLANK_PAGE);
        }
        let fail = ("network.failRequest", json!({ "request": id }));
        if url == writes::NOWHERE {
            return fail;
        }
        let resource = match purpose {
            _ if matches!(text(request, "initiatorType"), "beacon" | "ping") => ResourceKind::Asset,
            _ if is_window || (is_document && settings.allows(url)) => ResourceKind::Document,
            "" | "script" if !is_document => ResourceKind::Script,
            _ => ResourceKind::Asset,
        };
        let is_paused = params["isBlocked"] == true;
        let leaves = is_window && is_paused;
        let is_blocked =
            settings.avoids(url) || (!settings.allows(url) && (leaves || settings.block_third_party));
        let is_blocked_write = is_paused && writes::is_blocked(settings, text(request, "method"), url);
        if is_blocked_write {
            self.signals.push(writes::blocked(url, resource));
        }
        if is_blocked {
            self.signals.push(Signal::Blocked { origin, resource });
        }
        if is_blocked || is_blocked_write {
            self.awaited.remove(id);
            if is_window {
                self.stayed.insert(context.to_owned());
            }
            // An answer with no content leaves the old page in place, where a failure may show an error page.
            return if is_window && !self.is_navigating { answer(204, "") } else { fail };
        }
        if url.starts_with("http") {
            if is_document || matches!(purpose, "script" | "style") {
                self.loads += 1;
                let limit = if is_window { 2 * CALL_LIMIT } else { CODE_LIMIT };
                self.awaited.insert(id.to_owned(), Instant::now() + limit);
            }
            if is_window {
                self.unanswered_page = Some(url.to_owned());
            }
            let mut headers = items(&request["headers"]).iter();
            let referrer = headers.find(|header| text(header, "name").eq_ignore_ascii_case("referer"));
            let document = referrer.map_or("", |header| text(&header["value"], "value"));
            let is_call = resource == ResourceKind::Script && purpose.is_empty();
            let third_party =
                !(settings.is_own(url) || (is_call && is_api_call(settings, url, document, &[])));
            let (method, url) = (text(request, "method").to_owned(), url.to_owned());
            let (is_for_code, began) = (purpose == "script", Instant::now());
            let request = HttpRequest { method, url, resource, third_party, is_for_code, began };
            self.requests.open.insert(id.to_owned(), request);
        }
        let (mut continuation, extra) = (json!({ "request": id }), settings.headers_for(url));
        if !extra.is_empty() {
            let is_kept =
                |own: &&Value| !extra.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(text(own, "name")));
            let kept = items(&request["headers"]).iter().filter(is_kept).cloned();
            continuation["headers"] =
                kept.chain(extra.iter().map(|(name, value)| header(name, value))).collect();
        }
        ("network.continueRequest", continuation)
    }
}

fn header(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": { "type": "string", "value": value } })
}
