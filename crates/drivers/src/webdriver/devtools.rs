//! A second line to a Chromium behind WebDriver, on which its writes to other machines are stopped.
//!
//! chromedriver cannot pause a request, and a script sees neither a redirect nor a service worker.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use serde_json::{Value, json};
use statewalk_ui::Signal;
use url::Url;

use crate::chromium::{MAY_WRITE, resource_of, socket_address};
use crate::web::{Settings, is_loopback, socket, writes};
use crate::{json_of, text};

pub struct WriteGuard {
    /// Dropping it closes the line.
    _commands: Sender<String>,
    blocked: Receiver<Signal>,
}

/// A Grid passes the protocol on. A driver names the browser's own port, which is of use only on its machine.
fn address(capabilities: &Value, server: &Url) -> Option<String> {
    if let Some(passed_on) = capabilities["se:cdp"].as_str() {
        return Some(passed_on.to_owned());
    }
    let options =
        ["goog:chromeOptions", "ms:edgeOptions"].map(|key| capabilities[key]["debuggerAddress"].as_str());
    let port = Url::parse(&format!("http://{}", options.into_iter().flatten().next()?)).ok()?;
    if is_loopback(server) { socket_address(&port).ok() } else { None }
}

fn command(method: &str, params: Value) -> Value {
    json!({ "id": 0, "method": method, "params": params })
}

impl WriteGuard {
    /// Nothing if the browser is no Chromium, or cannot be reached in this way.
    pub fn connect(capabilities: &Value, server: &Url, settings: Arc<Settings>) -> Option<Self> {
        let (sender, blocked) = channel();
        let hear = move |message: &str| {
            let message: Value = json_of(message.as_bytes())?;
            answer(text(&message, "method"), &message["params"], &settings, &sender)
                .map(|command| command.to_string())
        };
        let commands = socket::connect(&address(capabilities, server)?, hear).ok()?;
        let patterns = MAY_WRITE.map(|kind| json!({ "resourceType": kind }));
        let filter = json!([{ "type": "service_worker" }]);
        let workers =
            json!({ "autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": filter });
        for first in [
            command("Fetch.enable", json!({ "patterns": patterns })),
            command("Target.setAutoAttach", workers),
        ] {
            commands.send(first.to_string()).ok()?;
        }
        Some(Self { _commands: commands, blocked })
    }

    pub fn take_signals(&self) -> impl Iterator<Item = Signal> {
        self.blocked.try_iter()
    }
}

fn answer(event: &str, params: &Value, settings: &Settings, blocked: &Sender<Signal>) -> Option<Value> {
    let (id, request) = (&params["requestId"], &params["request"]);
    match event {
        "Fetch.requestPaused" if settings.blocks_write(text(request, "method"), text(request, "url")) => {
            let _ = blocked
                .send(writes::blocked(text(request, "url"), resource_of(text(params, "resourceType"))));
            Some(command("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" })))
        }
        "Fetch.requestPaused" => Some(command("Fetch.continueRequest", json!({ "requestId": id }))),
        "Target.attachedToTarget" => {
            let mut guard =
                command("Runtime.evaluate", json!({ "expression": writes::script(settings, true) }));
            guard["sessionId"] = params["sessionId"].clone();
            Some(guard)
        }
        _ => None,
    }
}
