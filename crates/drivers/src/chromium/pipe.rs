//! DevTools messages over the debugging pipe: JSON objects, each ended by a zero byte.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

/// The session of the browser itself, as opposed to one of its pages.
pub const BROWSER: &str = "";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct CallId(u64);

/// A reply if it has an id, and else an event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: Option<CallId>,
    pub result: Option<Value>,
    pub error: Option<Value>,
    pub session_id: String,
    pub method: String,
    pub params: Value,
}

pub struct Pipe {
    commands: PipeWriter,
    messages: Receiver<Message>,
    calls: u64,
}

impl Pipe {
    pub fn new(commands: PipeWriter, replies: PipeReader) -> Self {
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, replies).split(0).map_while(Result::ok);
            messages.filter_map(|bytes| parse(&bytes)).try_for_each(|message| sender.send(message).ok())
        });
        Self { commands, messages, calls: 0 }
    }

    /// A failed write is not reported here: the browser has gone, and [`Pipe::receive`] will say so.
    pub fn send(&mut self, session: &str, method: &str, params: Value) -> CallId {
        self.calls += 1;
        tracing::trace!(id = self.calls, method, "send");
        let mut message = json!({ "id": self.calls, "method": method });
        message["params"] = params;
        if session != BROWSER {
            message["sessionId"] = session.into();
        }
        let _ = self.commands.write_all(format!("{message}\0").as_bytes());
        CallId(self.calls)
    }

    pub fn receive(&self, limit: Duration) -> Result<Message, RecvTimeoutError> {
        self.messages.recv_timeout(limit)
    }
}

/// A page's strings may hold half of a surrogate pair, which is no valid text.
fn parse(bytes: &[u8]) -> Option<Message> {
    let whole = || String::from_utf8_lossy(bytes).replace("\\ud", "\\u2");
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&whole())).ok()
}

/// A string field of a message, or nothing.
pub fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default()
}
