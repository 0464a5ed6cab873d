//! WebDriver BiDi, where the server has it: the page script before the page's own, and the network.
//!
//! A paused request must be let go while a classic command waits for it, so events are handled on the socket's thread.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{Resource, Signal};

use super::news::Complaint;
use crate::web::{BLANK_PAGE, BLANK_PATH, CODE_LIMIT, Request, Settings, Traffic, origin_of, socket, writes};
use crate::{json_of, page, text};

const PATIENCE: Duration = Duration::from_secs(10);
const EVENTS: [&str; 7] = [
    "log.entryAdded",
    "network.beforeRequestSent",
    "network.responseStarted",
    "network.responseCompleted",
    "network.fetchError",
    "browsingContext.contextCreated",
    "browsingContext.userPromptOpened",
];

/// What the events have told.
#[derive(Default)]
pub struct Heard {
    pub signals: Vec<Signal>,
    pub traffic: Traffic,
    /// The last event of a prompt.
    pub prompt: Value,
    /// The windows whose navigation was stopped, or was a download.
    pub stayed: HashSet<String>,
    /// Rises with each request for a document or for code.
    pub requests: u64,
    /// Whether the driver itself waits for a navigation, which must then fail to end.
    pub is_navigating: bool,
    /// The address that a window has asked for, until its answer begins.
    pub unanswered_page: Option<String>,
    /// The requests for which credentials have been given.
    challenged: HashSet<String>,
    frames: HashSet<String>,
    open: HashMap<String, Request>,
    /// Until when each document and piece of code is worth waiting for.
    awaited: HashMap<String, Instant>,
}

pub struct Bidi {
    commands: Sender<String>,
    replies: Receiver<Value>,
    heard: Arc<Mutex<Heard>>,
    calls: u64,
}

fn lock(heard: &Mutex<Heard>) -> MutexGuard<'_, Heard> {
    heard.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Bidi {
    /// Nothing if it cannot be reached, or lacks what is needed.
    pub fn connect(address: &str, intercepts: bool, settings: Arc<Settings>) -> Option<Self> {
        let origins = json!((!intercepts).then(|| settings.origin_names()));
        let (guard, has_credentials) =
            (writes::script(&settings, intercepts), settings.credentials.is_some());
        let heard = Arc::<Mutex<Heard>>::default();
        let (sender, replies) = channel();
        let shared = Arc::clone(&heard);
        let hear = move |message: &str| {
            let message: Value = json_of(message.as_bytes())?;
            if message["type"] != "event" {
                return sender.send(message).ok().and(None);
            }
            let (method, params) =
                lock(&shared).on_event(text(&message, "method"), &message["params"], &settings)?;
            Some(json!({ "id": 0, "method": method, "params": params }).to_string())
        };
        let commands =
            socket::connect(address, hear).inspect_err(|error| tracing::warn!(error, "no BiDi")).ok()?;
        let mut own = Self { commands, replies, heard, calls: 0 };
        let script = format!(
            "(report) => {{{}\n__statewalk.call('openBridge', [{origins}, report]);\n{guard}}}",
            *page::SCRIPT
        );
        let report = json!([{ "type": "channel", "value": { "channel": "statewalk" } }]);
        own.call("session.subscribe", json!({ "events": EVENTS }))?;
        own.call("script.addPreloadScript", json!({ "functionDeclaration": script, "arguments": report }))?;
        if intercepts {
            own.call("network.addIntercept", json!({ "phases": ["beforeRequestSent"] }))?;
        }
        if intercepts && has_credentials {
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

    /// Nothing if it failed. Once it has returned, the events that came before it have been heard.
    pub fn call(&mut self, method: &str, params: Value) -> Option<Value> {
        self.calls += 1;
        self.commands
            .send(json!({ "id": self.calls, "method": method, "params": params }).to_string())
            .ok()?;
        let mut replies = std::iter::from_fn(|| self.replies.recv_timeout(PATIENCE).ok());
        let mut reply = replies.find(|reply| reply["id"] == self.calls)?;
        tracing::trace!(method, error = text(&reply, "message"));
        reply.get_mut("result").map(Value::take)
    }

    pub fn heard(&self) -> MutexGuard<'_, Heard> {
        lock(&self.heard)
    }
}

type Command = (&'static str, Value);

impl Heard {
    pub fn is_loading(&self) -> bool {
        self.awaited.values().any(|until| Instant::now() < *until)
    }

    pub fn api_outage(&self) -> Option<String> {
        self.traffic.api.outage(self.open.values())
    }

    pub fn forget_all(&mut self) {
        let mut traffic = std::mem::take(&mut self.traffic);
        traffic.posted.clear();
        self.open.values().for_each(|request| traffic.api.abandoned(request));
        *self = Self { traffic, requests: self.requests, ..Self::default() };
    }

    fn on_event(&mut self, method: &str, params: &Value, settings: &Settings) -> Option<Command> {
        let (id, context) = (text(&params["request"], "request"), text(params, "context").to_owned());
        match method.split_once('.')?.1 {
            "beforeRequestSent" => {
                return Some(self.on_request(params, settings)).filter(|_| params["isBlocked"] == true);
            }
            "authRequired" => return Some(self.authenticate(&params["request"], settings)),
            // A challenge may yet be met.
            "responseStarted" if params["response"]["status"] == 401 => {}
            event @ ("responseStarted" | "responseCompleted") => {
                self.unanswered_page.take_if(|page| *page == params["request"]["url"]);
                let status = params["response"]["status"].as_u64().unwrap_or(0) as u16;
                // A redirect's end may be told after the request that follows it has begun.
                let is_current = self.open.get(id).is_none_or(|open| open.url == params["request"]["url"]);
                if let Some(request) = is_current.then(|| self.open.remove(id)).flatten() {
                    self.signals.extend(self.traffic.answered(request, status));
                }
                if event == "responseCompleted" && is_current {
                    self.awaited.remove(id);
                }
            }
            "fetchError" => {
                self.awaited.remove(id);
                self.unanswered_page.take_if(|page| *page == params["request"]["url"]);
                let request = self.open.remove(id)?;
                let is_called_off = text(params, "errorText").to_lowercase().contains("abort");
                if request.resource != Resource::Asset && !is_called_off {
                    self.signals.push(self.traffic.unanswered(request));
                } else {
                    self.traffic.api.abandoned(&request);
                }
            }
            "entryAdded" if params["args"][0]["value"] == writes::MARK => {
                self.signals.push(writes::blocked(text(&params["args"][1], "value"), Resource::Script));
            }
            "contextCreated" if !params["parent"].is_null() => drop(self.frames.insert(context)),
            "userPromptOpened" => self.prompt = params.clone(),
            "downloadWillBegin" => {
                self.signals.push(Signal::Download { name: text(params, "suggestedFilename").to_owned() });
                self.stayed.insert(context);
                self.awaited.clear();
            }
            "message" => {
                let complaints: Vec<Complaint> = json_of(text(&params["data"], "value").as_bytes())?;
                self.signals.extend(
                    complaints
                        .into_iter()
                        .filter(|_| !self.frames.contains(text(&params["source"], "context")))
                        .map(Signal::from),
                );
            }
            _ => {}
        }
        None
    }

    /// A request that is challenged a second time has been refused, and then shows its 401.
    fn authenticate(&mut self, request: &Value, settings: &Settings) -> Command {
        let id = text(request, "request");
        let is_first = self.challenged.insert(id.to_owned());
        let answer = match settings.credentials_for(text(request, "url")) {
            Some((username, password)) if is_first => {
                let credentials = json!({ "type": "password", "username": username, "password": password });
                json!({ "request": id, "action": "provideCredentials", "credentials": credentials })
            }
            _ => json!({ "request": id, "action": "cancel" }),
        };
        ("network.continueWithAuth", answer)
    }

    fn on_request(&mut self, params: &Value, settings: &Settings) -> Command {
        let (request, context) = (&params["request"], text(params, "context"));
        let (id, url, purpose) =
            (text(request, "request"), text(request, "url"), text(request, "destination"));
        let (origin, is_document) = (origin_of(url), !params["navigation"].is_null());
        let is_window = is_document && !self.frames.contains(context);
        let answer = |status: u16, body: &str| {
            let headers =
                json!([{ "name": "Content-Type", "value": { "type": "string", "value": "text/html" } }]);
            let body = json!({ "type": "string", "value": body });
            (
                "network.provideResponse",
                json!({ "request": id, "statusCode": status, "headers": headers, "body": body }),
            )
        };
        if url.strip_prefix(&origin) == Some(BLANK_PATH) {
            return answer(200, BLANK_PAGE);
        }
        if url == writes::NOWHERE {
            return ("network.failRequest", json!({ "request": id }));
        }
        let resource = match purpose {
            _ if matches!(text(request, "initiatorType"), "beacon" | "ping") => Resource::Asset,
            _ if is_window || (is_document && settings.allows(url)) => Resource::Document,
            "" | "script" if !is_document => Resource::Script,
            _ => Resource::Asset,
        };
        let leaves = is_window && params["isBlocked"] == true;
        let is_blocked =
            settings.avoids(url) || (!settings.allows(url) && (leaves || settings.block_third_party));
        let is_blocked_write =
            params["isBlocked"] == true && settings.blocks_write(text(request, "method"), url);
        if is_blocked_write {
            self.signals.push(writes::blocked(url, resource));
        }
        if is_blocked {
            self.signals.push(Signal::Blocked { origin, resource });
        }
        if is_blocked || is_blocked_write {
            self.awaited.remove(id);
            self.stayed.extend(is_window.then(|| context.to_owned()));
            // An answer with no content leaves the old page in place, where a failure may show an error page.
            return if is_window && !self.is_navigating {
                answer(204, "")
            } else {
                ("network.failRequest", json!({ "request": id }))
            };
        }
        if url.starts_with("http") {
            if is_document || matches!(purpose, "script" | "style") {
                self.requests += 1;
                self.awaited.insert(
                    id.to_owned(),
                    Instant::now() + if is_window { 2 * crate::web::CALL_LIMIT } else { CODE_LIMIT },
                );
            }
            if is_window {
                self.unanswered_page = Some(url.to_owned());
            }
            let mut headers = request["headers"].as_array().into_iter().flatten();
            let referrer = headers.find(|header| text(header, "name").eq_ignore_ascii_case("referer"));
            let document = referrer.map_or("", |header| text(&header["value"], "value"));
            let is_call = resource == Resource::Script && purpose.is_empty();
            let third_party =
                !(settings.is_own(url) || (is_call && settings.is_api_call(url, document, &[])));
            let method = text(request, "method").to_owned();
            let (url, is_for_code, began) =
                (url.to_owned(), params["request"]["destination"] == "script", Instant::now());
            self.open
                .insert(id.to_owned(), Request { method, url, resource, third_party, is_for_code, began });
        }
        let (mut go_on, extra) = (json!({ "request": id }), settings.headers_for(url));
        if !extra.is_empty() {
            let given = request["headers"].as_array().into_iter().flatten();
            let kept = given
                .filter(|own| !extra.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(text(own, "name"))));
            let ours = extra
                .iter()
                .map(|(name, value)| json!({ "name": name, "value": { "type": "string", "value": value } }));
            go_on["headers"] = kept.cloned().chain(ours).collect();
        }
        ("network.continueRequest", go_on)
    }
}
