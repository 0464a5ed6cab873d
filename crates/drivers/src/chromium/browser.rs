//! A running browser: calls to it, the loop that handles its events, and the watch for hangs.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use statewalk_ui::{Cancel, DriverError, Signal};

use super::console::Console;
use super::coverage::Parsed;
use super::launch::Process;
use super::network::Network;
use super::person::Person;
use super::pipe::{BROWSER, CallId, Message, Pipe};
use super::targets::Targets;
use super::{BrowserSource, attach};
use crate::failed;
use crate::web::CALL_LIMIT;
use crate::web::Settings;
use crate::{page, text};

pub const CLOSED: &str = "the browser was closed or killed";
/// A wait longer than this starts asking the page whether it is alive.
const SUSPICIOUS: Duration = Duration::from_millis(300);
/// A page that opens more as it is left never will be.
const MOST_DIALOGS: usize = 20;
/// How often a wait looks at the clock and at its cancel flag.
const TICK: Duration = Duration::from_millis(25);

pub struct Browser {
    pub settings: Arc<Settings>,
    pub source: BrowserSource,
    pub pipe: Pipe,
    pub process: Process,
    pub targets: Targets,
    pub network: Network,
    pub console: Console,
    pub signals: Vec<Signal>,
    /// The scripts that count for coverage, by their ids.
    pub parsed: HashMap<String, Parsed>,
    /// Whether a system event may have changed its surroundings.
    pub is_disturbed: bool,
    /// What a person does, while the browser is theirs.
    pub person: Option<Person>,
    cancel: Cancel,
    /// The calls that someone waits for, and their replies once they are in.
    replies: HashMap<CallId, Option<Option<Value>>>,
    ping: Option<(CallId, Instant)>,
    last_pong: Instant,
}

impl Browser {
    pub fn launch(
        source: BrowserSource,
        settings: Arc<Settings>,
        cancel: Cancel,
    ) -> Result<Self, DriverError> {
        let cannot_start = |reason: String| {
            failed(match &source {
                BrowserSource::Own(executable) => format!("cannot start the browser {}: {reason}", executable.display()),
                BrowserSource::Running(_) => "the browser opens no private window; with --cdp and no target, the page that is open is used".to_owned(),
                BrowserSource::OpenPage(_) => format!("the page {} is no longer open", settings.start),
            })
        };
        let (process, pipe) = match &source {
            BrowserSource::Own(executable) => {
                Process::start(executable, &settings).map_err(|error| cannot_start(error.to_string()))?
            }
            BrowserSource::Running(address) | BrowserSource::OpenPage(address) => {
                (Process::none().map_err(failed)?, attach::connect(address)?)
            }
        };
        let mut browser = Self {
            settings: Arc::clone(&settings),
            source: source.clone(),
            pipe,
            process,
            targets: Targets::default(),
            network: Network::default(),
            console: Console::default(),
            signals: Vec::new(),
            parsed: HashMap::new(),
            is_disturbed: false,
            person: None,
            cancel,
            replies: HashMap::new(),
            ping: None,
            last_pong: Instant::now(),
        };
        browser.intercept_requests();
        browser.attach_to_pages();
        match browser.open_main_window() {
            Ok(true) => Ok(browser),
            Err(DriverError::Cancelled) => Err(DriverError::Cancelled),
            _ => Err(cannot_start(browser.process.last_words())),
        }
    }

    /// Of a browser that others have started, only the page is stopped.
    pub fn kill(&mut self) {
        if let (BrowserSource::OpenPage(_), Some(window)) =
            (&self.source, self.targets.windows.first().cloned())
        {
            self.targets.crashed = false;
            self.send(&window.session, "Runtime.terminateExecution", json!({}));
            let start = json!({ "url": self.settings.start.as_str() });
            let _ = self.call(&window.session, "Page.navigate", start);
        }
        self.process.child = None;
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&mut self, session: &str, method: &str, params: Value) {
        self.pipe.send(session, method, params);
    }

    /// Returns nothing if the command failed, its page went, or a native dialog now holds the reply up.
    pub fn call(&mut self, session: &str, method: &str, params: Value) -> Result<Option<Value>, DriverError> {
        let began = Instant::now();
        let limit = CALL_LIMIT.max(3 * self.settings.hang_after);
        match self.call_within(limit, session, method, params)? {
            None if began.elapsed() >= limit => Err(DriverError::Lost(format!(
                "the browser was stuck, and did not answer in {} s",
                limit.as_secs()
            ))),
            reply => Ok(reply),
        }
    }

    pub fn call_in_window(&mut self, method: &str, params: Value) -> Result<Option<Value>, DriverError> {
        let Some(window) = self.targets.top().filter(|_| !self.targets.is_held_up()) else { return Ok(None) };
        self.call(&window.session.clone(), method, params)
    }

    pub fn call_within(
        &mut self,
        limit: Duration,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<Option<Value>, DriverError> {
        let id = self.pipe.send(session, method, params);
        self.replies.insert(id, None);
        let dialogs = self.targets.dialogs_opened;
        let waited = self.wait_until(limit, |browser| {
            browser.replies[&id].is_some()
                || browser.targets.dialogs_opened != dialogs
                || !(session == BROWSER || browser.targets.has_session(session))
        });
        let reply = self.replies.remove(&id).flatten().flatten();
        waited.map(|_| reply)
    }

    /// Evaluates an expression in a frame, and returns the protocol's description of the result.
    pub fn evaluate(&mut self, frame: &str, expression: &str) -> Result<Option<Value>, DriverError> {
        // Behind a dialog no script runs, so no answer would come.
        let (Some(context), None) = (self.targets.contexts.get(frame), &self.targets.dialog) else {
            return Ok(None);
        };
        let params =
            json!({ "expression": expression, "uniqueContextId": context.unique_id, "awaitPromise": true });
        let Some(mut reply) = self.call(&context.session.clone(), "Runtime.evaluate", params)? else {
            return Ok(None);
        };
        if let Some(details) = reply.get("exceptionDetails") {
            let error = text(&details["exception"], "description");
            tracing::warn!(error, "the page script failed");
            if error.contains(page::SCRIPT_URL) {
                self.signals.push(page::own_fault(error));
            }
            return Ok(None);
        }
        Ok(Some(reply["result"].take()))
    }

    /// Handles events until `done`, and returns whether that came within `limit`.
    pub fn wait_until(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) -> Result<bool, DriverError> {
        let start = Instant::now();
        self.last_pong = start;
        loop {
            if self.targets.crashed {
                return Err(DriverError::Crashed);
            }
            if self.targets.resetting > Some(MOST_DIALOGS) {
                return Err(DriverError::Hung);
            }
            if done(self) {
                return Ok(true);
            }
            if self.cancel.is_set() {
                return Err(DriverError::Cancelled);
            }
            self.stop_slow_page();
            let Some(left) = limit.checked_sub(start.elapsed()) else { return Ok(false) };
            if !self.handle_next(left.min(TICK))? {
                self.watch_for_hang()?;
            }
        }
    }

    /// Handles the events that have already arrived.
    pub fn catch_up(&mut self) -> Result<(), DriverError> {
        for _ in 0..10_000 {
            if !self.handle_next(Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }

    fn handle_next(&mut self, limit: Duration) -> Result<bool, DriverError> {
        match self.pipe.receive(limit) {
            Ok(message) => self.handle(message),
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(DriverError::Lost(CLOSED.to_owned()));
            }
        }
        // A page may log without end inside the loop in which it is stuck.
        Ok(self.last_pong.elapsed() < SUSPICIOUS || limit.is_zero())
    }

    fn handle(&mut self, message: Message) {
        tracing::trace!(id = ?message.id, method = message.method, error = ?message.error, "receive");
        if let Some(id) = message.id {
            if self.ping.take_if(|(ping, _)| *ping == id).is_some() {
                self.last_pong = Instant::now();
            } else if let Some(reply) = self.replies.get_mut(&id) {
                *reply = Some(message.result);
            }
            return;
        }
        let Message { session_id: session, method, params, .. } = &message;
        self.on_person_event(session, method, params);
        match method.split_once('.').unwrap_or_default() {
            ("Network" | "Fetch" | "Browser", event) => self.on_network_event(session, event, params),
            ("Runtime", event @ ("exceptionThrown" | "exceptionRevoked" | "consoleAPICalled")) => {
                self.on_console_event(session, event, params);
            }
            ("Debugger", "scriptParsed") => self.on_script_parsed(params),
            (_, event) => self.on_target_event(session, event, params),
        }
    }

    /// A page is hung when it leaves the simplest call unanswered. Behind a dialog, or while its next
    /// document is on the way, it has a reason to.
    fn watch_for_hang(&mut self) -> Result<(), DriverError> {
        let Some(window) = self.targets.top().filter(|_| !self.targets.is_held_up()) else {
            self.ping = None;
            return Ok(());
        };
        match self.ping {
            Some((_, sent)) if sent.elapsed() > self.settings.hang_after => return Err(DriverError::Hung),
            None if self.last_pong.elapsed() > SUSPICIOUS => {
                let id = self.pipe.send(&window.session, "Runtime.evaluate", json!({ "expression": "0" }));
                self.ping = Some((id, Instant::now()));
            }
            _ => {}
        }
        Ok(())
    }

    /// Forgets a question to a window that has closed, and so will never answer.
    pub fn forget_ping(&mut self) {
        self.ping = None;
    }

    pub fn take_signals(&mut self) -> Vec<Signal> {
        let mut signals = std::mem::take(&mut self.signals);
        signals.extend(self.console.take());
        signals
    }

    pub fn screenshot(&mut self) -> Result<Option<Vec<u8>>, DriverError> {
        let Some(window) = self.targets.top().filter(|_| !self.targets.is_held_up()) else { return Ok(None) };
        let params = json!({ "format": "jpeg", "quality": 45, "optimizeForSpeed": true });
        let reply = self.call_within(
            Duration::from_secs(3),
            &window.session.clone(),
            "Page.captureScreenshot",
            params,
        )?;
        Ok(reply.and_then(|reply| BASE64_STANDARD.decode(text(&reply, "data")).ok()))
    }
}
