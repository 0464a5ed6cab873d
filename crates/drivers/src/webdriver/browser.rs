//! A browser behind a session: its commands, its frames and its prompts.
//!
//! Classic WebDriver tells nothing by itself. All that is known of a page came with the page script's last answer.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use statewalk_ui::{DriverError, Resource, Signal};

use super::bidi::Bidi;
use super::client::{Fault, Reply, Session};
use super::devtools::WriteGuard;
use super::news::News;
use crate::web::{CALL_LIMIT, Dialog, Settings, origin_of, writes};
use crate::{Result, page, text};

/// The functions of the page script that may take their time, and how much.
const SLOW_CALLS: [(&str, u64); 4] =
    [("settle", 9), ("awaitLeftovers", 7), ("awaitChange", 1), ("clearStorage", 10)];

pub struct Browser {
    pub settings: Arc<Settings>,
    pub session: Session,
    pub bidi: Option<Bidi>,
    /// Whether the server may do one thing at a time, as chromedriver does. Any command then waits for a document that
    /// is on its way, and a request that is paused cannot be let go while a command waits for it.
    takes_turns: bool,
    /// Whether requests can be stopped, changed and answered.
    pub intercepts: bool,
    pub write_guard: Option<WriteGuard>,
    pub signals: Vec<Signal>,
    /// The main window's handle, then those of its popups as they opened.
    pub windows: Vec<String>,
    /// Until when the top window may yet get its first document.
    pub blank_until: Option<Instant>,
    pub dialog: Option<Dialog>,
    /// That of the top window's document, unless it did not answer.
    pub news: Option<News>,
    /// The frame whose file chooser is open, and what that takes.
    pub chooser: Option<(String, String)>,
    pub changes: u64,
    /// Whether a system event may have changed its surroundings.
    pub is_disturbed: bool,
    /// Whether a step has been taken since the last reset.
    pub has_had_step: bool,
    /// The frame around each inner frame.
    pub parents: HashMap<String, String>,
    /// The document that each frame last had, and its origin.
    pub documents: HashMap<String, (String, String)>,
    pub known_documents: HashSet<String>,
    /// The window and the frames in it to which commands now go.
    pub focus: Vec<String>,
}

#[derive(Deserialize)]
struct Relayed<'a>(#[serde(borrow)] &'a RawValue, News);

impl Browser {
    pub fn new(session: Session, settings: Arc<Settings>) -> Result<Self> {
        let address = session.capabilities["webSocketUrl"].as_str();
        let takes_turns = session.capabilities["browserName"] != "firefox";
        let bidi = address.and_then(|address| Bidi::connect(address, !takes_turns, Arc::clone(&settings)));
        let intercepts = bidi.is_some() && !takes_turns;
        let needs = [
            (!settings.headers.is_empty(), "headers"),
            (!settings.avoided.is_empty(), "a rule that avoids an address"),
        ];
        if let Some((_, what)) = needs.iter().find(|(is_given, _)| *is_given && !intercepts) {
            return Err(DriverError::Environment(format!(
                "through WebDriver, only Firefox with BiDi can have {what}"
            )));
        }
        let limit = "This WebDriver server has no BiDi, so HTTP errors, and failures and listeners while a page loads, are not seen";
        let mut own = Self {
            signals: Vec::from_iter(bidi.is_none().then(|| Signal::Limit { what: limit.to_owned() })),
            settings,
            session,
            bidi,
            takes_turns,
            intercepts,
            write_guard: None,
            windows: Vec::new(),
            blank_until: None,
            dialog: None,
            news: None,
            chooser: None,
            changes: 0,
            is_disturbed: false,
            has_had_step: false,
            parents: HashMap::new(),
            documents: HashMap::new(),
            known_documents: HashSet::new(),
            focus: Vec::new(),
        };
        own.find_windows()?;
        Ok(own)
    }

    /// A command that needs the page for a moment at most. Nothing if it failed.
    pub fn send(&mut self, method: &'static str, path: &str, body: Value) -> Result<Option<Value>> {
        Ok(self.send_within(Duration::ZERO, method, path, body)?.ok())
    }

    pub fn send_within(
        &mut self,
        time: Duration,
        method: &'static str,
        path: &str,
        body: Value,
    ) -> Result<Reply> {
        let time = if self.takes_turns { time.max(CALL_LIMIT) } else { time };
        let reply = self.session.send(method, path, body, time + self.settings.hang_after)?;
        match reply.as_ref().map_err(|Fault { code, message }| (code.as_str(), message)) {
            Err(("unexpected alert open", _)) => self.look_for_dialog()?,
            Err(("timeout", message)) if message.contains("from renderer") && path != "url" => {
                return Err(DriverError::Hung);
            }
            Err((
                "no such window"
                | "no such frame"
                | "stale element reference"
                | "javascript error"
                | "unknown error",
                _,
            )) => self.focus.clear(),
            _ => {}
        }
        Ok(reply)
    }

    fn look_for_dialog(&mut self) -> Result<()> {
        let patience = self.settings.hang_after;
        let Ok(message) = self.session.send("GET", "alert/text", Value::Null, patience)? else {
            return Ok(());
        };
        let told = self.bidi.as_mut().map(|bidi| {
            bidi.call("session.status", json!({}));
            bidi.heard().prompt.clone()
        });
        let kind = match &told {
            Some(told) => text(told, "type"),
            // Only a prompt takes text, and nothing tells an alert from a question.
            None if self.session.send("POST", "alert/text", json!({ "text": "" }), patience)?.is_ok() => {
                "prompt"
            }
            None => "confirm",
        };
        let url = self.news.as_ref().map_or(self.settings.start.as_str(), |news| &news.url);
        let default = told.as_ref().map_or("", |told| text(told, "defaultValue"));
        self.dialog = Some(Dialog::new(kind, message.as_str().unwrap_or_default(), url, default));
        Ok(())
    }

    /// Makes the frame that of the commands that follow. Returns whether it is still there.
    pub fn enter(&mut self, frame: &str) -> Result<bool> {
        let way = std::iter::successors(Some(frame.to_owned()), |inner| self.parents.get(inner).cloned());
        let mut way: Vec<String> = way.take(32).collect();
        way.reverse();
        if !way.starts_with(&self.focus) {
            self.focus.clear();
        }
        for next in way.split_off(self.focus.len()) {
            let entered = if self.focus.is_empty() {
                self.send("POST", "window", json!({ "handle": next }))?
            } else {
                match self
                    .run(Duration::ZERO, &format!("return window.__statewalk?.frameOf({})", json!(next)))?
                {
                    Some(element @ Value::Object(_)) => {
                        self.send("POST", "frame", json!({ "id": element }))?
                    }
                    _ => None,
                }
            };
            if entered.is_none() {
                return Ok(false);
            }
            self.focus.push(next);
        }
        Ok(true)
    }

    pub fn enter_top(&mut self) -> Result<bool> {
        self.windows.last().cloned().map_or(Ok(false), |top| self.enter(&top))
    }

    fn run(&mut self, time: Duration, script: &str) -> Result<Option<Value>> {
        Ok(self.send_within(time, "POST", "execute/sync", json!({ "script": script, "args": [] }))?.ok())
    }

    pub fn relay(&mut self, frame: &str, name: &str, arguments: Value) -> Result<Option<String>> {
        if self.dialog.is_some() || !self.enter(frame)? {
            return Ok(None);
        }
        let time = Duration::from_secs(
            SLOW_CALLS.iter().find(|(slow, _)| *slow == name).map_or(0, |(_, time)| *time),
        );
        let call = page::call("relay", &json!([name, arguments]));
        let mut answer = self.run(time, &format!("return window.__statewalk ? {call} : false"))?;
        if answer == Some(false.into()) {
            let opening =
                page::call("openBridge", &json!([(!self.intercepts).then(|| self.settings.origin_names())]));
            let guard = writes::script(&self.settings, self.intercepts);
            answer = self.run(time, &format!("{}\n{opening};\n{guard}return {call}", *page::SCRIPT))?;
        }
        let is_top = self.windows.last().is_some_and(|top| top == frame);
        let relayed =
            answer.as_ref().and_then(Value::as_str).and_then(|json| serde_json::from_str(json).ok());
        let Some(Relayed(result, news)) = relayed else {
            // A prompt ends a script with no result.
            if answer.is_some() {
                self.look_for_dialog()?;
            }
            self.news.take_if(|_| is_top && self.dialog.is_none());
            return Ok(None);
        };
        self.take_in(frame, news, is_top);
        Ok(Some(result.get().to_owned()))
    }

    fn take_in(&mut self, frame: &str, mut news: News, is_top: bool) {
        let before = self.documents.insert(frame.to_owned(), (news.document.clone(), news.origin.clone()));
        if is_top && before.is_none_or(|(document, _)| document != news.document) {
            self.changes += 1;
            self.signals.push(Signal::Loaded);
        }
        for signal in
            news.complaints.drain(..).map(Signal::from).filter(|_| self.settings.is_own(&news.origin))
        {
            self.signals.extend((!self.signals.contains(&signal)).then_some(signal));
        }
        let stopped = news
            .stopped
            .iter()
            .map(|url| Signal::Blocked { origin: origin_of(url), resource: Resource::Document });
        self.signals.extend(stopped);
        self.signals.extend(news.blocked_writes.iter().map(|url| writes::blocked(url, Resource::Script)));
        self.chooser = news.accept.take().map(|accept| (frame.to_owned(), accept)).or(self.chooser.take());
        if is_top {
            self.news = Some(news);
        }
    }
}
