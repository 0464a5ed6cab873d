//! Blocks the writes of a Chromium behind WebDriver, through a second connection that speaks DevTools.
//!
//! chromedriver cannot pause a request, and a script sees neither a redirect nor a service worker.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{ResourceKind, Signal};
use url::Url;

use super::client::reachable;
use crate::chromium::{self, BROWSER, MAY_WRITE, auto_attach, resource_of, socket_address};
use crate::web::network::{BLANK_PAGE, BLANK_PATH, origin_of, writes};
use crate::web::{Settings, is_loopback, socket};
use crate::{json_of, text};

pub struct WriteGuard {
    /// Dropping it closes the connection.
    _connection: Arc<OnceLock<Sender<String>>>,
    pub blocked: Receiver<Signal>,
}

/// A Grid passes the protocol on. A driver names the browser's own port, which is of use only on its machine.
fn address(capabilities: &Value, server: &Url) -> Option<String> {
    if let Some(passed_on) = capabilities["se:cdp"].as_str() {
        return Some(reachable(passed_on, server));
    }
    let options =
        ["goog:chromeOptions", "ms:edgeOptions"].map(|key| capabilities[key]["debuggerAddress"].as_str());
    let port = Url::parse(&format!("http://{}", options.into_iter().flatten().next()?)).ok()?;
    if is_loopback(server) { socket_address(&port).ok() } else { None }
}

/// No reply is read, so all commands have the same id.
fn command(session: &str, method: &str, params: Value) -> String {
    chromium::command(0, session, method, params)
}

/// Holds each new target of these types until it is told to run.
fn attach_to(session: &str, types: &[&str]) -> String {
    let mut params = auto_attach();
    params["filter"] = types.iter().map(|kind| json!({ "type": kind })).collect();
    command(session, "Target.setAutoAttach", params)
}

impl WriteGuard {
    /// Returns `None` if the browser is no Chromium, or cannot be reached in this way.
    pub fn connect(capabilities: &Value, server: &Url, settings: Arc<Settings>) -> Option<Self> {
        let ((sender, blocked), connection) = (channel(), Arc::<OnceLock<Sender<String>>>::default());
        let shared = Arc::downgrade(&connection);
        let on_message = move |message: &str| {
            let (message, connection) = (json_of::<Value>(message.as_bytes())?, shared.upgrade()?);
            for answer in answers(text(&message, "method"), &message["params"], &settings, &sender) {
                connection.get()?.send(answer).ok()?;
            }
            None
        };
        let commands = socket::connect(&address(capabilities, server)?, on_message).ok()?;
        let commands = connection.get_or_init(|| commands);
        let patterns = MAY_WRITE.map(|kind| json!({ "resourceType": kind }));
        commands.send(command(BROWSER, "Fetch.enable", json!({ "patterns": patterns }))).ok()?;
        commands.send(attach_to(BROWSER, &["page", "shared_worker", "service_worker"])).ok()?;
        Some(Self { _connection: connection, blocked })
    }
}

fn answers(event: &str, params: &Value, settings: &Settings, blocked: &Sender<Signal>) -> Vec<String> {
    let (id, request, session) = (&params["requestId"], &params["request"], text(params, "sessionId"));
    let url = text(request, "url");
    match event {
        // The server might answer with the app, which would save its state again as it goes.
        "Fetch.requestPaused" if url.strip_prefix(&origin_of(url)) == Some(BLANK_PATH) => {
            let headers = [json!({ "name": "Content-Type", "value": "text/html" })];
            let body = BASE64_STANDARD.encode(BLANK_PAGE);
            let page =
                json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            vec![command(session, "Fetch.fulfillRequest", page)]
        }
        "Fetch.requestPaused" if writes::is_blocked(settings, text(request, "method"), url) => {
            let _ = blocked.send(writes::blocked(url, resource_of(text(params, "resourceType"))));
            vec![command(session, "Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }))]
        }
        "Fetch.requestPaused" => {
            vec![command(session, "Fetch.continueRequest", json!({ "requestId": id }))]
        }
        "Target.attachedToTarget" => {
            let mut commands = vec![attach_to(session, &["worker"])];
            // A page gets the script from the driver.
            if params["targetInfo"]["type"] != "page" {
                commands.push(command(session, "Runtime.enable", json!({})));
                let script = json!({ "expression": writes::script(settings, true) });
                commands.push(command(session, "Runtime.evaluate", script));
            }
            commands.push(command(session, "Runtime.runIfWaitingForDebugger", json!({})));
            commands
        }
        "Runtime.consoleAPICalled" if params["args"][0]["value"] == writes::MARK => {
            let _ = blocked.send(writes::blocked(text(&params["args"][1], "value"), ResourceKind::Script));
            Vec::new()
        }
        _ => Vec::new(),
    }
}
