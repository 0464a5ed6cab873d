//! A browser behind a WebDriver session: its commands, windows, frames and dialogs.
//!
//! Classic WebDriver has no events. All that is known of a page came with the page script's last answer.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use statewalk_ui::{DriverError, ResourceKind, Signal};
use url::Url;

use super::bidi::{BidiConnection, BidiState};
use super::client::{CommandError, CommandReply, WebDriverSession, reachable};
use super::firefox::install_add_on;
use super::page_status::PageStatus;
use super::write_guard::WriteGuard;
use crate::http::{self, DownloadedFile};
use crate::web::network::{RequestLog, origin_of, writes};
use crate::web::{BrowserPages, CALL_LIMIT, CODE_LIMIT, MOST_WINDOWS, NativeDialog, Settings, sample_files};
use crate::{Result, failed, page, text};

/// The functions of the page script that may take their time, and how much.
const SLOW_CALLS: [(&str, u64); 4] =
    [("settle", 9), ("awaitLeftovers", 7), ("awaitChange", 1), ("clearStorage", 10)];
/// The errors after which commands may no longer go to the frame that was entered.
const FOCUS_ERRORS: [&str; 5] =
    ["no such window", "no such frame", "stale element reference", "javascript error", "unknown error"];
const POLL: Duration = Duration::from_millis(5);
/// How long a window may take to open, and then to get its first document.
const OPENING: Duration = Duration::from_millis(700);
/// How long a page may give no answer between two documents, and how long its images are waited for.
const SLACK: Duration = Duration::from_secs(3);
/// From when a page begins to leave until the request shows, if requests show.
const DEPARTURE: Duration = Duration::from_millis(250);

fn is_within(milliseconds: f64, time: Duration) -> bool {
    milliseconds < time.as_secs_f64() * 1000.0
}

pub struct Browser {
    settings: Arc<Settings>,
    pub session: WebDriverSession,
    bidi: Option<BidiConnection>,
    /// Whether the server does one thing at a time, as chromedriver does. Any command then waits for a document that
    /// is loading, and a paused request cannot be let go while a command waits for it.
    is_serial: bool,
    write_guard: Option<WriteGuard>,
    signals: Vec<Signal>,
    pub pages: PageState,
}

/// What has been done to the browser's windows and frames, and what the answers so far have shown of them.
#[derive(Default)]
pub struct PageState {
    /// Whether a system event has been emulated since the last reset.
    pub is_emulating: bool,
    /// Whether a step has been taken since the last reset.
    pub has_had_step: bool,
    /// The main window's handle, followed by those of its popups in the order in which they opened.
    pub windows: Vec<String>,
    /// Until when the top window may yet get its first document.
    blank_until: Option<Instant>,
    pub dialog: Option<NativeDialog>,
    /// The status of the top window's document, unless it did not answer.
    status: Option<PageStatus>,
    /// The frame whose file chooser is open, and the chooser's `accept` attribute.
    chooser: Option<(String, String)>,
    changes: u64,
    /// The frame around each inner frame.
    parents: HashMap<String, String>,
    /// The document that each frame last had, and its origin.
    documents: HashMap<String, (String, String)>,
    known_documents: HashSet<String>,
    /// The window, and the frames in it, to which commands now go.
    focus: Vec<String>,
}

/// The result of a call of the page script, and the page's status after it.
#[derive(Deserialize)]
struct RelayedAnswer<'a>(#[serde(borrow)] &'a RawValue, PageStatus);

impl Browser {
    pub fn new(session: WebDriverSession, server: &Url, settings: Arc<Settings>) -> Result<Self> {
        let address = session.capabilities["webSocketUrl"].as_str().map(|socket| reachable(socket, server));
        let is_serial = session.capabilities["browserName"] != "firefox";
        let bidi =
            address.and_then(|address| BidiConnection::connect(&address, !is_serial, Arc::clone(&settings)));
        let (write_guard, signals, pages) = Default::default();
        let mut own = Self { settings, session, bidi, is_serial, write_guard, signals, pages };
        let needs = [
            (!own.settings.headers.is_empty(), "headers"),
            (!own.settings.avoided.is_empty(), "a rule that avoids an address"),
        ];
        if let Some((_, what)) = needs.iter().find(|(is_given, _)| *is_given && !own.intercepts()) {
            return Err(failed(format!("through WebDriver, only Firefox with BiDi can have {what}")));
        }
        if own.bidi.is_none() {
            let what = "This WebDriver server has no BiDi, so HTTP errors, and failures and listeners while a page loads, are not seen";
            own.signals.push(Signal::Limit { what: what.to_owned() });
        }
        own.find_windows()?;
        if is_serial {
            own.write_guard =
                WriteGuard::connect(&own.session.capabilities, server, Arc::clone(&own.settings));
            if own.write_guard.is_none() {
                let what = "This browser's DevTools cannot be reached, so a write to another machine is stopped only in a page, and not in a worker or after a redirect";
                own.signals.push(Signal::Limit { what: what.to_owned() });
            }
        } else {
            install_add_on(&mut own.session, &own.settings)?;
        }
        Ok(own)
    }

    /// Ends the session. A local browser is about to be killed with its driver, so the server is not told.
    pub fn quit(&mut self, is_remote: bool) {
        if !is_remote {
            self.session.abandon();
        } else if let Some(bidi) = &mut self.bidi {
            // A server takes one classic command at a time, and the last may be stuck in its page.
            bidi.call("browsingContext.create", json!({ "type": "tab" }));
            for window in &self.pages.windows {
                bidi.call("browsingContext.close", json!({ "context": window }));
            }
        }
        self.session.end();
        self.bidi = None;
    }

    /// Whether requests can be stopped, changed and answered.
    pub fn intercepts(&self) -> bool {
        self.bidi.is_some() && !self.is_serial
    }

    pub fn bidi_state(&self) -> Option<MutexGuard<'_, BidiState>> {
        self.bidi.as_ref().map(BidiConnection::state)
    }

    /// Returns `None` if the server has no BiDi, or the command failed.
    pub fn call_bidi(&mut self, method: &str, params: Value) -> Option<Value> {
        self.bidi.as_mut()?.call(method, params)
    }

    /// Returns whether this is the session's first reset.
    pub fn begin_reset(&mut self) -> bool {
        self.pages.has_had_step = false;
        self.pages.documents.is_empty()
    }

    /// Forgets the frames and requests of the episode that has ended.
    pub fn end_reset(&mut self) {
        self.bidi_state().iter_mut().for_each(|state| state.reset());
        self.pages.documents.retain(|frame, _| self.pages.windows.contains(frame));
        (self.pages.parents, self.pages.known_documents, self.pages.chooser) = Default::default();
    }

    pub fn take_signals(&mut self) -> Vec<Signal> {
        let mut signals = std::mem::take(&mut self.signals);
        self.bidi_state().iter_mut().for_each(|state| signals.append(&mut state.signals));
        signals.extend(self.write_guard.iter().flat_map(|guard| guard.blocked.try_iter()));
        signals
    }

    pub fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        if self.pages.dialog.is_some() || !self.enter_top()? { Ok(None) } else { self.session.screenshot() }
    }

    pub fn navigate(&mut self, path: &str, body: Value) -> Result<CommandReply> {
        self.enter_top()?;
        self.bidi_state().iter_mut().for_each(|state| state.is_navigating = true);
        let reply = self.send_within(CALL_LIMIT, "POST", path, body);
        self.bidi_state().iter_mut().for_each(|state| state.is_navigating = false);
        reply
    }

    /// Sends a command that needs the page for a moment at most. Returns `None` if it failed.
    pub fn send(&mut self, method: &'static str, path: &str, body: Value) -> Result<Option<Value>> {
        Ok(self.send_within(Duration::ZERO, method, path, body)?.ok())
    }

    pub fn send_within(
        &mut self,
        time: Duration,
        method: &'static str,
        path: &str,
        body: Value,
    ) -> Result<CommandReply> {
        let time = if self.is_serial { time.max(CALL_LIMIT) } else { time };
        let reply = self.session.send(method, path, body, time + self.settings.hang_after)?;
        match reply.as_ref().map_err(|CommandError { code, message }| (code.as_str(), message)) {
            Err(("unexpected alert open", _)) => self.look_for_dialog()?,
            Err(("timeout", message)) if message.contains("from renderer") && path != "url" => {
                return Err(DriverError::Hung);
            }
            Err((code, _)) if FOCUS_ERRORS.contains(&code) => self.pages.focus.clear(),
            _ => {}
        }
        Ok(reply)
    }

    fn look_for_dialog(&mut self) -> Result<()> {
        let timeout = self.settings.hang_after;
        let Ok(message) = self.session.send("GET", "alert/text", Value::Null, timeout)? else {
            return Ok(());
        };
        let prompt = self.bidi.as_mut().map(|bidi| {
            bidi.call("session.status", json!({}));
            bidi.state().prompt.clone()
        });
        let kind = match &prompt {
            Some(prompt) => text(prompt, "type"),
            // Only a prompt takes text, and nothing tells an alert from a question.
            None if self.session.send("POST", "alert/text", json!({ "text": "" }), timeout)?.is_ok() => {
                "prompt"
            }
            None => "confirm",
        };
        let url = self.pages.status.as_ref().map_or(self.settings.start.as_str(), |status| &status.url);
        let default = prompt.as_ref().map_or("", |prompt| text(prompt, "defaultValue"));
        self.pages.dialog = Some(NativeDialog::new(kind, message.as_str().unwrap_or_default(), url, default));
        Ok(())
    }

    /// Directs the commands that follow to a frame. Returns whether the frame is still there.
    fn enter(&mut self, frame: &str) -> Result<bool> {
        let parent = |inner: &String| self.pages.parents.get(inner).cloned();
        let mut path: Vec<String> = std::iter::successors(Some(frame.to_owned()), parent).take(32).collect();
        path.reverse();
        if !path.starts_with(&self.pages.focus) {
            self.pages.focus.clear();
        }
        for next in path.split_off(self.pages.focus.len()) {
            let entered = if self.pages.focus.is_empty() {
                self.send("POST", "window", json!({ "handle": next }))?
            } else {
                let script = format!("return window.__statewalk?.frameOf({})", json!(next));
                match self.run(Duration::ZERO, &script)? {
                    Some(frame @ Value::Object(_)) => self.send("POST", "frame", json!({ "id": frame }))?,
                    _ => None,
                }
            };
            if entered.is_none() {
                return Ok(false);
            }
            self.pages.focus.push(next);
        }
        Ok(true)
    }

    pub fn enter_top(&mut self) -> Result<bool> {
        self.top().map_or(Ok(false), |top| self.enter(&top))
    }

    fn run(&mut self, time: Duration, script: &str) -> Result<Option<Value>> {
        Ok(self.send_within(time, "POST", "execute/sync", json!({ "script": script, "args": [] }))?.ok())
    }

    fn update_status(&mut self, frame: &str, mut status: PageStatus, is_top: bool) {
        let before =
            self.pages.documents.insert(frame.to_owned(), (status.document.clone(), status.origin.clone()));
        if is_top && before.is_none_or(|(document, _)| document != status.document) {
            self.pages.changes += 1;
            self.signals.push(Signal::Loaded);
        }
        for signal in status.errors.drain(..).map(Signal::from) {
            if self.settings.is_own(&status.origin) && !self.signals.contains(&signal) {
                self.signals.push(signal);
            }
        }
        let blocked =
            |url: &String| Signal::Blocked { origin: origin_of(url), resource: ResourceKind::Document };
        self.signals.extend(status.stopped.iter().map(blocked));
        self.signals
            .extend(status.blocked_writes.iter().map(|url| writes::blocked(url, ResourceKind::Script)));
        self.pages.chooser =
            status.accept.take().map(|accept| (frame.to_owned(), accept)).or(self.pages.chooser.take());
        if is_top {
            self.pages.status = Some(status);
        }
    }

    pub fn find_windows(&mut self) -> Result<()> {
        let Some(Value::Array(handles)) = self.send("GET", "window/handles", Value::Null)? else {
            return Ok(());
        };
        let before = self.pages.windows.clone();
        self.pages.windows.retain(|known| handles.iter().any(|handle| handle == known));
        let is_new = |handle: &&str| !before.iter().any(|known| known == handle);
        for handle in handles.iter().filter_map(Value::as_str).filter(is_new) {
            if self.pages.windows.len() < MOST_WINDOWS {
                self.pages.windows.push(handle.to_owned());
                self.pages.blank_until = Some(Instant::now() + OPENING);
            } else {
                self.close(handle)?;
            }
        }
        if self.pages.windows.last() != before.last() {
            (self.pages.changes, self.pages.status, self.pages.dialog) = (self.pages.changes + 1, None, None);
        }
        if self.pages.windows.is_empty() {
            return Err(DriverError::Lost("the browser has no window left".to_owned()));
        }
        Ok(())
    }

    pub fn close(&mut self, window: &str) -> Result<()> {
        if self.enter(window)? {
            self.send("DELETE", "window", Value::Null)?;
        }
        self.pages.focus.clear();
        Ok(())
    }

    /// Whether the window's navigation was stopped, or was a download.
    fn has_stayed(&self, window: &str) -> bool {
        self.bidi_state().is_some_and(|state| state.stayed.contains(window))
    }

    fn is_loading(&self) -> bool {
        let Some(status) = &self.pages.status else { return true };
        let has_stayed = self.pages.windows.last().is_some_and(|top| self.has_stayed(top));
        let state = self.bidi_state();
        let is_blank =
            status.url == "about:blank" && self.pages.blank_until.is_some_and(|until| Instant::now() < until);
        let is_leaving = is_within(status.since_leaving, if state.is_some() { DEPARTURE } else { SLACK });
        state.is_some_and(|state| state.is_loading())
            || ((is_blank || is_leaving) && !has_stayed)
            || status.state == "loading"
            || (status.state == "interactive" && is_within(status.age, SLACK))
            || is_within(status.since_opening, OPENING)
    }

    /// Closes a popup whose first page will never come, and returns from where no request could be stopped.
    fn stay_inside(&mut self, top: &str) -> Result<bool> {
        let Some(url) = self.pages.status.as_ref().map(|status| status.url.clone()) else { return Ok(true) };
        let is_void = url == "about:blank" && self.has_stayed(top);
        let is_outside = !self.settings.allows(&url);
        if is_outside {
            self.signals.push(Signal::Blocked { origin: origin_of(&url), resource: ResourceKind::Document });
        }
        match (is_void || is_outside, self.pages.windows.len() > 1) {
            (true, true) => self.close(top)?,
            (true, false) if is_outside => drop(self.send_within(CALL_LIMIT, "POST", "back", json!({}))?),
            _ => return Ok(true),
        }
        Ok(false)
    }

    pub fn catch_up(&mut self) {
        if let Some(bidi) = &mut self.bidi {
            bidi.call("session.status", json!({}));
            self.signals.append(&mut bidi.state().signals);
        }
    }
}

impl BrowserPages for Browser {
    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn signals(&mut self) -> &mut Vec<Signal> {
        &mut self.signals
    }

    fn top(&self) -> Option<String> {
        self.pages.windows.last().cloned()
    }

    fn popups(&self) -> usize {
        self.pages.windows.len().saturating_sub(1)
    }

    fn dialog(&self) -> Option<&NativeDialog> {
        self.pages.dialog.as_ref()
    }

    fn call_page(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>> {
        if self.pages.dialog.is_some() || !self.enter(frame)? {
            return Ok(None);
        }
        let seconds = SLOW_CALLS.iter().find(|(slow, _)| *slow == name).map_or(0, |(_, seconds)| *seconds);
        let time = Duration::from_secs(seconds);
        let call = page::call("relay", &json!([name, arguments]));
        let mut answer = self.run(time, &format!("return window.__statewalk ? {call} : false"))?;
        if answer == Some(false.into()) {
            let origins = (!self.intercepts()).then(|| self.settings.origin_names());
            let opening = page::call("openBridge", &json!([origins]));
            let guard = writes::script(&self.settings, self.intercepts());
            answer = self.run(time, &format!("{}\n{opening};\n{guard}return {call}", *page::SCRIPT))?;
        }
        let is_top = self.pages.windows.last().is_some_and(|top| top == frame);
        let relayed = answer.as_ref().and_then(|json| serde_json::from_str(json.as_str()?).ok());
        let Some(RelayedAnswer(result, status)) = relayed else {
            // A prompt ends a script with no result.
            if answer.is_some() {
                self.look_for_dialog()?;
            }
            self.pages.status.take_if(|_| is_top && self.pages.dialog.is_none());
            return Ok(None);
        };
        self.update_status(frame, status, is_top);
        Ok(Some(result.get().to_owned()))
    }

    fn is_own(&mut self, frame: &str, parent: &str) -> Result<bool> {
        self.pages.parents.insert(frame.to_owned(), parent.to_owned());
        let is_there = self.call_page(frame, "nothing", json!([]))?.is_some();
        Ok(is_there
            && self.pages.documents.get(frame).is_some_and(|(_, origin)| self.settings.is_own(origin)))
    }

    fn is_new_document(&mut self, frame: &str) -> bool {
        let known = self.pages.documents.get(frame);
        known.is_none_or(|(document, _)| self.pages.known_documents.insert(document.clone()))
    }

    fn await_loading(&mut self) -> Result<()> {
        let (began, mut answered) = (Instant::now(), Instant::now());
        let limit = if self.pages.has_had_step { self.settings.page_limit(false) } else { CALL_LIMIT };
        while began.elapsed() < limit {
            if let Some((frame, accept)) = self.pages.chooser.take() {
                let (name, content) = sample_files::sample(&accept);
                let file = json!([name, sample_files::media_type(&name), content]);
                self.call_page(&frame, "chooseFile", file)?;
            }
            self.find_windows()?;
            let top = self.top().unwrap_or_default();
            if self.call_page(&top, "nothing", json!([]))?.is_some() {
                answered = Instant::now();
            }
            if self.pages.dialog.is_some()
                || answered.elapsed() > SLACK
                || (self.stay_inside(&top)? && !self.is_loading())
            {
                return Ok(());
            }
            std::thread::sleep(POLL);
        }
        let unanswered = self.bidi.as_ref().and_then(|bidi| bidi.state().unanswered_page.take());
        let shown = self.pages.status.as_ref().map(|status| status.url.clone()).unwrap_or_default();
        self.signals.push(unanswered.map_or(Signal::TimedOut { url: shown }, |url| Signal::Stalled { url }));
        self.run(Duration::ZERO, "stop()").map(drop)
    }

    fn changes(&self) -> u64 {
        self.pages.changes + self.bidi.as_ref().map_or(0, |bidi| bidi.state().loads)
    }

    fn is_at_rest(&mut self, changes: u64, saw_page: bool) -> Result<bool> {
        self.catch_up();
        self.find_windows()?;
        let has_changed =
            self.pages.dialog.is_some() || self.pages.chooser.is_some() || self.changes() != changes;
        let mut popups = self.pages.windows.iter().skip(1);
        let is_void =
            self.bidi_state().is_some_and(|mut state| popups.any(|popup| state.stayed.remove(popup)));
        Ok(saw_page && !has_changed && !is_void && !self.is_loading())
    }

    fn can_go_back(&mut self) -> Result<bool> {
        let previous = self.pages.status.as_ref().map_or("", |status| &status.previous);
        Ok(match &self.bidi {
            Some(bidi) => bidi.state().requests.may_return_to(previous),
            None => RequestLog::default().may_return_to(previous),
        })
    }

    /// It is fetched from here, with no cookies: a request of the page's would count as the app's.
    fn download(&mut self, url: &str) -> Option<DownloadedFile> {
        if !self.settings.allows(url) || self.settings.avoids(url) {
            return None;
        }
        let agent = http::agent(&url.parse().ok()?, self.settings.insecure);
        let headers = self.settings.headers_for(url);
        let (status, file) = http::ask(&agent, ("GET", url), headers, None, CODE_LIMIT).ok()?;
        (status == 200).then_some(file)
    }
}
