//! Sends and receives DevTools messages. They are JSON objects, on a WebSocket or each ended by a zero byte on a pipe.

use std::error::Error;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::json_of;
use crate::web::socket;

/// The session of the browser itself, as opposed to one of its pages.
pub const BROWSER: &str = "";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct CallId(u64);

/// A message with an id is a reply, and one without is an event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProtocolMessage {
    pub id: Option<CallId>,
    pub result: Option<Value>,
    pub error: Option<Value>,
    pub session_id: String,
    pub method: String,
    pub params: Value,
}

pub struct DevToolsConnection {
    write: Box<dyn FnMut(String)>,
    messages: Receiver<ProtocolMessage>,
    calls: u64,
}

impl DevToolsConnection {
    pub fn over_pipes(mut commands: PipeWriter, replies: PipeReader) -> Self {
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, replies).split(0).map_while(Result::ok);
            messages.filter_map(|bytes| json_of(&bytes)).try_for_each(|message| sender.send(message).ok())
        });
        let write = move |text: String| drop(commands.write_all((text + "\0").as_bytes()));
        Self { write: Box::new(write), messages, calls: 0 }
    }

    pub fn over_socket(address: &str) -> Result<Self, Box<dyn Error>> {
        let (sender, messages) = mpsc::channel();
        let commands =
            socket::connect(address, move |text| sender.send(json_of(text.as_bytes())?).ok().and(None))?;
        Ok(Self { write: Box::new(move |text| drop(commands.send(text))), messages, calls: 0 })
    }

    /// A failed write is not reported here: the browser has gone, and [`DevToolsConnection::receive`] will say so.
    pub fn send(&mut self, session: &str, method: &str, params: Value) -> CallId {
        self.calls += 1;
        tracing::trace!(id = self.calls, method, "send");
        (self.write)(command(self.calls, session, method, params));
        CallId(self.calls)
    }

    pub fn receive(&self, limit: Duration) -> Result<ProtocolMessage, RecvTimeoutError> {
        self.messages.recv_timeout(limit)
    }
}

/// The text of a command.
pub fn command(id: u64, session: &str, method: &str, params: Value) -> String {
    let mut message = json!({ "id": id, "method": method });
    message["params"] = params;
    if session != BROWSER {
        message["sessionId"] = session.into();
    }
    message.to_string()
}
