//! A session of W3C WebDriver: its commands, and what their errors mean.
//!
//! Each request has a thread, so that a wait can be cancelled and a stuck browser given up on.

use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::text::one_line;
use statewalk_ui::{Cancel, DriverError};
use ureq::Agent;
use url::Url;

use crate::http::{self, without_credentials};
use crate::{Result, json_of, text};

const TICK: Duration = Duration::from_millis(25);
/// How long a Grid may take over a request for a session that nobody waits for any more.
const LONGEST_QUEUE: Duration = Duration::from_secs(600);
const FAREWELL: Duration = Duration::from_secs(5);
/// The key of a reference to an element.
pub const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// What servers say, as an `unknown error`, of a browser or a node that has gone.
const GONE: [&str; 10] = [
    "unable to execute request",
    "connection refused",
    "connectexception",
    "could not proxy command",
    "instrumentation process is not running",
    "connection reset",
    "not reachable",
    "disconnected",
    "failed to decode response from marionette",
    "without establishing a connection",
];

/// A command's error, after which the session goes on.
#[derive(Debug)]
pub struct Fault {
    /// Such as `stale element reference`.
    pub code: String,
    pub message: String,
}

pub type Reply = std::result::Result<Value, Fault>;

#[derive(Clone)]
struct Server {
    agent: Agent,
    url: Url,
}

pub struct Session {
    server: Server,
    id: String,
    /// As the server has granted them.
    pub capabilities: Value,
    cancel: Cancel,
    is_lost: bool,
}

impl Server {
    fn ask(&self, method: &str, path: &str, body: &Value, limit: Duration) -> Result<Reply> {
        let url = http::below(&self.url, path);
        let body = (method == "POST").then(|| body.to_string());
        let answer =
            http::ask(&self.agent, (method, url.as_str()), &[], body, limit).map_err(
                |error| match error {
                    ureq::Error::Timeout(ureq::Timeout::Global) => DriverError::Hung,
                    error => DriverError::Lost(error.to_string()),
                },
            )?;
        let Some(value) =
            json_of::<Value>(answer.text.as_bytes()).and_then(|mut all| Some(all.get_mut("value")?.take()))
        else {
            return Err(DriverError::Lost(format!(
                "it answered {} with what is not WebDriver",
                answer.status
            )));
        };
        Ok(match answer.status {
            ..400 => Ok(value),
            _ => {
                Err(Fault { code: text(&value, "error").to_owned(), message: gist(text(&value, "message")) })
            }
        })
    }
}

/// Selenium ends each message with an account of its machine.
fn gist(message: &str) -> String {
    let end = ["Host info:", "Build info:"].iter().filter_map(|start| message.find(start)).min();
    one_line(&message[..end.unwrap_or(message.len())], 400)
}

/// Work that is no longer waited for still ends, and what it gives is dropped.
fn within<T: Send + 'static>(
    limit: Duration,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let ((sender, done), began) = (sync_channel(1), Instant::now());
    std::thread::spawn(move || sender.send(work()).is_ok());
    loop {
        match done.recv_timeout(TICK) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) if cancel.is_set() => return Err(DriverError::Cancelled),
            Err(RecvTimeoutError::Timeout) if began.elapsed() < limit => {}
            Err(_) => return Err(DriverError::Hung),
        }
    }
}

impl Session {
    /// `capabilities` has `alwaysMatch`, and may have `firstMatch`.
    pub fn open(url: &Url, capabilities: &Value, patience: Duration, cancel: &Cancel) -> Result<Self> {
        let server = Server { agent: http::agent(url, false), url: url.clone() };
        let (wish, flag) = (json!({ "capabilities": capabilities }), cancel.clone());
        let opened = within(patience, cancel, move || {
            let mut granted = server
                .ask("POST", "session", &wish, LONGEST_QUEUE)?
                .map_err(|Fault { code, message }| DriverError::Lost(format!("{code}: {message}")))?;
            let id = text(&granted, "sessionId").to_owned();
            Ok(Self {
                server,
                id,
                capabilities: granted["capabilities"].take(),
                cancel: flag,
                is_lost: false,
            })
        });
        let none = |reason: String| {
            DriverError::Lost(format!(
                "the WebDriver server {} gave no session: {reason}",
                without_credentials(url)
            ))
        };
        opened.map_err(|error| match error {
            DriverError::Hung => none(format!(
                "none came in {} s; no node may be free, or have such a browser",
                patience.as_secs()
            )),
            DriverError::Lost(reason) => none(reason),
            other => other,
        })
    }

    /// With no answer within the limit, the app counts as hung.
    pub fn send(&mut self, method: &'static str, path: &str, body: Value, limit: Duration) -> Result<Reply> {
        let (server, whole) = (self.server.clone(), format!("session/{}/{path}", self.id));
        let (began, reply) = (
            Instant::now(),
            match self.is_lost {
                true => Err(DriverError::Lost("it has ended".to_owned())),
                false => within(limit, &self.cancel, move || server.ask(method, &whole, &body, limit + TICK)),
            },
        );
        tracing::trace!(method, path, time = ?began.elapsed(), fault = ?reply.as_ref().map(|reply| reply.as_ref().err()));
        match reply.and_then(sorted) {
            Err(DriverError::Lost(reason)) => {
                self.is_lost = true;
                Err(DriverError::Lost(format!("the WebDriver session was lost: {reason}")))
            }
            other => other,
        }
    }

    /// Frees the browser. The server is not waited for long.
    pub fn end(&mut self) {
        if !self.id.is_empty() {
            let _ = self.server.ask("DELETE", &format!("session/{}", self.id), &Value::Null, FAREWELL);
        }
        self.abandon();
    }

    /// For a session whose server is about to be ended.
    pub fn abandon(&mut self) {
        (self.id, self.is_lost) = (String::new(), true);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}

/// Sets apart the errors that no later command could get past.
fn sorted(reply: Reply) -> Result<Reply> {
    let Err(Fault { code, message }) = &reply else { return Ok(reply) };
    let said = message.to_lowercase();
    match code.as_str() {
        "javascript error" | "unexpected alert open" => Ok(reply),
        _ if said.contains("tab crashed") || said.contains("page crash") => Err(DriverError::Crashed),
        "invalid session id" => Err(DriverError::Lost(message.clone())),
        "unknown error" if !said.contains("net::") && GONE.iter().any(|words| said.contains(words)) => {
            Err(DriverError::Lost(message.clone()))
        }
        _ => Ok(reply),
    }
}

/// `wishes` go under what the user has given, which is either plain or has `alwaysMatch` or `firstMatch`.
pub fn capabilities(given: &Value, mut wishes: Value) -> Value {
    let given = given.get("capabilities").unwrap_or(given);
    let is_plain = given.get("alwaysMatch").or(given.get("firstMatch")).is_none();
    let choices = given.get("firstMatch").cloned().unwrap_or(json!([{}]));
    // A server refuses a key that stands in both.
    let is_chosen =
        |key: &str| choices.as_array().into_iter().flatten().any(|choice| choice.get(key).is_some());
    wishes.as_object_mut().into_iter().for_each(|wishes| wishes.retain(|key, _| !is_chosen(key)));
    overlay(&mut wishes, if is_plain { given } else { &given["alwaysMatch"] });
    json!({ "alwaysMatch": wishes, "firstMatch": choices })
}

/// Objects and lists add up.
pub fn overlay(lower: &mut Value, upper: &Value) {
    match (lower, upper) {
        (_, Value::Null) => {}
        (lower @ Value::Object(_), Value::Object(upper)) => {
            upper.iter().for_each(|(key, value)| overlay(&mut lower[key], value))
        }
        (Value::Array(lower), Value::Array(upper)) => lower.extend(upper.iter().cloned()),
        (lower, upper) => *lower = upper.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_user_gives_wins_in_any_of_its_forms() {
        let wishes = || json!({ "a": 1, "b": { "args": ["ours"] } });
        let merged =
            json!({ "alwaysMatch": { "a": 2, "b": { "args": ["ours", "theirs"] } }, "firstMatch": [{}] });
        let plain = json!({ "a": 2, "b": { "args": ["theirs"] } });
        assert_eq!(capabilities(&plain, wishes()), merged);
        assert_eq!(capabilities(&json!({ "capabilities": { "alwaysMatch": plain } }), wishes()), merged);
        assert!(
            capabilities(&json!({ "firstMatch": [{ "a": 3 }] }), wishes())["alwaysMatch"].get("a").is_none()
        );
    }

    #[test]
    fn what_a_page_says_never_ends_a_session() {
        let is_fatal = |code: &str, message: &str| {
            sorted(Err(Fault { code: code.into(), message: message.into() })).is_err()
        };
        assert!(is_fatal("invalid session id", "") && is_fatal("unknown error", "Connection refused"));
        assert!(
            !is_fatal("unexpected alert open", "tab crashed") && !is_fatal("stale element reference", "")
        );
        assert!(!is_fatal("unknown error", "net::ERR_INTERNET_DISCONNECTED"));
    }
}
