//! A session of W3C WebDriver: its commands, and what their errors mean.
//!
//! Each request has a thread, so that a wait can be cancelled and a stuck browser given up on.

use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::text::one_line;
use statewalk_ui::{Cancel, DriverError};
use ureq::Agent;
use url::Url;

use crate::http::{self, without_credentials};
use crate::{Result, json_of, picture, text};

/// How long a first session is waited for, and how long one that replaces another.
pub const SESSION_LIMIT: Duration = Duration::from_secs(180);
pub const RECOVERY_LIMIT: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(25);
/// How long a Grid may take over a request for a session that nobody waits for any more.
const LONGEST_QUEUE: Duration = Duration::from_secs(600);
const END_LIMIT: Duration = Duration::from_secs(5);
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
pub struct CommandError {
    /// Such as `stale element reference`.
    pub code: String,
    pub message: String,
}

pub type CommandReply = std::result::Result<Value, CommandError>;

#[derive(Clone)]
struct WebDriverServer {
    agent: Agent,
    url: Url,
}

pub struct WebDriverSession {
    server: WebDriverServer,
    id: String,
    /// The capabilities that the server has granted.
    pub capabilities: Value,
    /// Those that it was asked for.
    wanted: Value,
    cancel: Cancel,
    is_lost: bool,
}

impl WebDriverServer {
    fn ask(&self, method: &str, path: &str, body: &Value, limit: Duration) -> Result<CommandReply> {
        let url = http::below(&self.url, path);
        let body = (method == "POST").then(|| body.to_string());
        let lost = |error| match error {
            ureq::Error::Timeout(ureq::Timeout::Global) => DriverError::Hung,
            error => DriverError::Lost(error.to_string()),
        };
        let (status, answer) =
            http::ask(&self.agent, (method, url.as_str()), &[], body, limit).map_err(lost)?;
        let mut whole: Value = json_of(answer.text.as_bytes()).unwrap_or_default();
        let Some(value) = whole.get_mut("value").map(Value::take) else {
            return Err(DriverError::Lost(format!("it answered {status} with what is not WebDriver")));
        };
        if status < 400 {
            return Ok(Ok(value));
        }
        let (code, message) = (text(&value, "error").to_owned(), without_host_info(text(&value, "message")));
        Ok(Err(CommandError { code, message }))
    }
}

/// The address of a session's socket. A Grid in a container names its own host, which is of no use outside. It passes such
/// sockets on at the address where it takes commands, too.
pub fn reachable(socket: &str, server: &Url) -> String {
    let is_of_grid = |url: &Url| ["/se/bidi", "/se/cdp"].iter().any(|end| url.path().ends_with(end));
    match Url::parse(socket) {
        Ok(given) if is_of_grid(&given) && given.domain().is_none_or(|name| !name.contains('.')) => {
            let session =
                given.path().rfind("/session/").map_or(given.path(), |start| &given.path()[start..]);
            let root = server.path().trim_end_matches('/').trim_end_matches("/wd/hub");
            format!("{}{root}{session}", without_credentials(server).replacen("http", "ws", 1))
        }
        _ => socket.to_owned(),
    }
}

/// Selenium ends each message with an account of its machine.
fn without_host_info(message: &str) -> String {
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

impl WebDriverSession {
    /// `capabilities` has `alwaysMatch`, and may have `firstMatch`.
    pub fn open(url: &Url, capabilities: &Value, timeout: Duration, cancel: &Cancel) -> Result<Self> {
        let server = WebDriverServer { agent: http::agent(url, false), url: url.clone() };
        let (wanted, flag) = (capabilities.clone(), cancel.clone());
        let opened = within(timeout, cancel, move || {
            let mut granted = server
                .ask("POST", "session", &json!({ "capabilities": wanted }), LONGEST_QUEUE)?
                .map_err(|CommandError { code, message }| DriverError::Lost(format!("{code}: {message}")))?;
            let (id, capabilities) = (text(&granted, "sessionId").to_owned(), granted["capabilities"].take());
            Ok(Self { server, id, capabilities, wanted, cancel: flag, is_lost: false })
        });
        let (server, seconds) = (without_credentials(url), timeout.as_secs());
        let reason = match opened {
            Err(DriverError::Hung) => {
                format!("none came in {seconds} s; no node may be free, or have such a browser")
            }
            Err(DriverError::Lost(reason)) => reason,
            other => return other,
        };
        Err(DriverError::Lost(format!("the WebDriver server {server} gave no session: {reason}")))
    }

    /// Ends the session, and opens another like it.
    pub fn renew(&mut self) -> Result<()> {
        self.end();
        *self = Self::open(&self.server.url, &self.wanted, SESSION_LIMIT, &self.cancel)?;
        Ok(())
    }

    /// With no answer within the limit, the app counts as hung.
    pub fn send(
        &mut self,
        method: &'static str,
        path: &str,
        body: Value,
        limit: Duration,
    ) -> Result<CommandReply> {
        let (server, whole) = (self.server.clone(), format!("session/{}/{path}", self.id));
        let began = Instant::now();
        let reply = if self.is_lost {
            Err(DriverError::Lost("it has ended".to_owned()))
        } else {
            within(limit, &self.cancel, move || server.ask(method, &whole, &body, limit + TICK))
        };
        tracing::trace!(method, path, time = ?began.elapsed(), error = ?reply.as_ref().map(|reply| reply.as_ref().err()));
        match reply.and_then(raise_if_fatal) {
            Err(DriverError::Lost(reason)) => {
                self.is_lost = true;
                Err(DriverError::Lost(format!("the WebDriver session was lost: {reason}")))
            }
            other => other,
        }
    }

    /// Returns a JPEG of the session's window.
    pub fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        let reply = self.send("GET", "screenshot", Value::Null, Duration::from_secs(10))?.unwrap_or_default();
        let png = reply.as_str().and_then(|png| BASE64_STANDARD.decode(png.replace(['\r', '\n'], "")).ok());
        Ok(png.and_then(|png| picture::of_png(&png)))
    }

    /// Frees the browser. The server is not waited for long.
    pub fn end(&mut self) {
        if !self.id.is_empty() {
            let _ = self.server.ask("DELETE", &format!("session/{}", self.id), &Value::Null, END_LIMIT);
        }
        self.abandon();
    }

    /// Gives the session up without telling the server, which is about to be ended.
    pub fn abandon(&mut self) {
        (self.id, self.is_lost) = (String::new(), true);
    }
}

impl Drop for WebDriverSession {
    fn drop(&mut self) {
        self.end();
    }
}

/// Turns the errors that no later command could get past into errors of the driver.
fn raise_if_fatal(reply: CommandReply) -> Result<CommandReply> {
    let Err(CommandError { code, message }) = &reply else { return Ok(reply) };
    let lowercase = message.to_lowercase();
    let says = |words: &str| lowercase.contains(words);
    let is_gone = code == "unknown error" && !says("net::") && GONE.into_iter().any(says);
    match code.as_str() {
        "javascript error" | "unexpected alert open" => Ok(reply),
        _ if says("tab crashed") || says("page crash") => Err(DriverError::Crashed),
        _ if code == "invalid session id" || is_gone => Err(DriverError::Lost(message.clone())),
        _ => Ok(reply),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_page_says_never_ends_a_session() {
        let is_fatal = |code: &str, message: &str| {
            raise_if_fatal(Err(CommandError { code: code.into(), message: message.into() })).is_err()
        };
        assert!(is_fatal("invalid session id", "") && is_fatal("unknown error", "Connection refused"));
        assert!(!is_fatal("unexpected alert open", "tab crashed"));
        assert!(!is_fatal("stale element reference", ""));
        assert!(!is_fatal("unknown error", "net::ERR_INTERNET_DISCONNECTED"));
    }

    #[test]
    fn the_socket_of_a_grid_is_reached_where_the_grid_is_and_that_of_a_driver_as_it_says() {
        let at = |socket, server: &str| super::reachable(socket, &server.parse().unwrap());
        let inside = "ws://172.17.0.2:4444/session/ab/se/bidi";
        assert_eq!(at(inside, "http://localhost:4445/wd/hub"), "ws://localhost:4445/session/ab/se/bidi");
        assert_eq!(
            at(inside, "https://me:key@grid.test/selenium/"),
            "wss://grid.test/selenium/session/ab/se/bidi"
        );
        assert_eq!(
            at("ws://127.0.0.1:9222/session/ab", "http://localhost:4444"),
            "ws://127.0.0.1:9222/session/ab"
        );
    }
}
