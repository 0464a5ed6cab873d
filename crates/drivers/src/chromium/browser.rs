//! A running browser: calls to it, the loop that hands its events to the modules in `events/`, and the watch for hangs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{Cancel, DriverError, Signal};

use super::connection::{BROWSER, CallId, DevToolsConnection, ProtocolMessage};
use super::events::console::ConsoleLog;
use super::events::interception::{FAIL_REQUEST, RequestFilter, fetch_parameters};
use super::events::network::NetworkMonitor;
use super::events::recorder::ActionRecorder;
use super::events::scripts::{self, ParsedScript};
use super::events::targets::{LoadPhase, TargetTracker};
use super::launch::{self, BrowserProcess, BrowserSource};
use super::setup;
use crate::web::{CALL_LIMIT, Settings};
use crate::{Result, failed, page, text};

pub const CLOSED: &str = "the browser was closed or killed";
/// A wait longer than this starts asking the page whether it is alive.
const SUSPICIOUS: Duration = Duration::from_millis(300);
/// A page that opens more dialogs than this while it is being left counts as hung.
const MOST_DIALOGS: usize = 20;
/// How often a wait looks at the clock and at its cancel flag.
const TICK: Duration = Duration::from_millis(25);

pub struct Browser {
    pub settings: Arc<Settings>,
    pub source: BrowserSource,
    pub targets: TargetTracker,
    pub network: NetworkMonitor,
    pub signals: Vec<Signal>,
    /// The scripts that count for coverage, by their ids.
    pub scripts: HashMap<String, ParsedScript>,
    /// There is a recorder while a person uses the browser.
    pub recorder: Option<ActionRecorder>,
    pub stage: EpisodeStage,
    /// Whether a system event has been emulated since the last reset.
    pub is_emulating: bool,
    connection: DevToolsConnection,
    pub process: BrowserProcess,
    filter: RequestFilter,
    console: ConsoleLog,
    sessions: HashSet<String>,
    cancel: Cancel,
    /// The calls that someone waits for, and their replies once they are in.
    replies: HashMap<CallId, Option<Option<Value>>>,
    ping: Option<(CallId, Instant)>,
    last_pong: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EpisodeStage {
    /// The app is being left. Dialogs are answered at once, and counted.
    Resetting {
        dialogs: usize,
    },
    Starting,
    /// A step has been taken since the last reset.
    Acting,
}

impl Browser {
    pub fn launch(source: BrowserSource, settings: Arc<Settings>, cancel: Cancel) -> Result<Self> {
        let cannot_start = |reason: String| {
            failed(match &source {
                BrowserSource::Own(executable) => format!("cannot start the browser {}: {reason}", executable.display()),
                BrowserSource::Running(_) => "the browser opens no private window; with --cdp and no target, the page that is open is used".to_owned(),
                BrowserSource::OpenPage(_) => format!("the page {} is no longer open", settings.start),
            })
        };
        let (process, connection) = match &source {
            BrowserSource::Own(executable) => BrowserProcess::start(executable, &settings)
                .map_err(|error| cannot_start(error.to_string()))?,
            BrowserSource::Running(address) | BrowserSource::OpenPage(address) => {
                (BrowserProcess::none().map_err(failed)?, launch::connect(address)?)
            }
        };
        let mut browser = Self {
            settings: Arc::clone(&settings),
            source: source.clone(),
            targets: TargetTracker::default(),
            network: NetworkMonitor::default(),
            signals: Vec::new(),
            scripts: HashMap::new(),
            recorder: None,
            connection,
            process,
            filter: RequestFilter::new(source.clone(), Arc::clone(&settings)),
            console: ConsoleLog::default(),
            sessions: HashSet::new(),
            stage: EpisodeStage::Starting,
            is_emulating: false,
            cancel,
            replies: HashMap::new(),
            ping: None,
            last_pong: Instant::now(),
        };
        // Interception on the browser's own session also covers workers, and a popup's first request.
        browser.send(BROWSER, "Fetch.enable", fetch_parameters(&settings));
        let mut auto_attach = setup::auto_attach();
        auto_attach["filter"] = json!([{ "type": "page" }, { "type": "shared_worker" }]);
        browser.send(BROWSER, "Target.setAutoAttach", auto_attach);
        match browser.open_main_window() {
            Ok(true) => Ok(browser),
            Err(DriverError::Cancelled) => Err(DriverError::Cancelled),
            _ => Err(cannot_start(browser.process.last_error())),
        }
    }

    /// Starts a new browser, since popups and frames may share the stuck process, and the profile holds nothing. In a
    /// browser that someone else has started, only the page is stopped.
    pub fn relaunch(&mut self) -> Result<()> {
        let is_open_page = matches!(self.source, BrowserSource::OpenPage(_));
        if is_open_page && let Some(window) = self.targets.windows.first().cloned() {
            self.targets.pending.has_crashed = false;
            self.send(&window.session, "Runtime.terminateExecution", json!({}));
            let start = json!({ "url": self.settings.start.as_str() });
            let _ = self.call(&window.session, "Page.navigate", start);
        }
        self.process.child = None;
        *self = Self::launch(self.source.clone(), Arc::clone(&self.settings), self.cancel.clone())?;
        Ok(())
    }

    pub fn set_recording(&mut self, is_on: bool) {
        self.recorder = is_on.then(ActionRecorder::default);
        for session in &self.sessions {
            setup::set_recording(&mut self.connection, session, is_on);
        }
    }

    /// V8 keeps every script of every page alive while it counts, and walks them all for each answer. So the count
    /// begins anew at each reset.
    pub fn restart_coverage(&mut self, session: &str) {
        self.scripts.clear();
        self.send(session, "Profiler.stopPreciseCoverage", json!({}));
        setup::start_coverage(&mut self.connection, session);
    }

    /// Returns whether the window came.
    pub fn open_main_window(&mut self) -> Result<bool> {
        if !matches!(self.source, BrowserSource::OpenPage(_)) {
            let mut params = json!({ "disposeOnDetach": true });
            if self.settings.block_third_party && matches!(self.source, BrowserSource::Running(_)) {
                let [server, bypassed] = launch::proxy(&self.settings).map_err(failed)?;
                (params["proxyServer"], params["proxyBypassList"]) = (server.into(), bypassed.into());
            }
            // A private context keeps its history, cookies and cache in memory, which makes each load cheaper.
            let Some(reply) = self.call(BROWSER, "Target.createBrowserContext", params)? else {
                return Ok(false);
            };
            let profile = &reply["browserContextId"];
            self.filter.profile = profile.clone();
            let downloads = json!({ "behavior": "deny", "eventsEnabled": true, "browserContextId": profile });
            self.send(BROWSER, "Browser.setDownloadBehavior", downloads);
            let granted =
                json!({ "permissions": setup::permissions(&self.source), "browserContextId": profile });
            self.send(BROWSER, "Browser.grantPermissions", granted);
            let target = json!({ "url": "about:blank", "browserContextId": profile });
            self.call(BROWSER, "Target.createTarget", target)?;
        }
        self.wait_until(CALL_LIMIT, |Self { targets, .. }| {
            targets.top().is_some_and(|top| targets.contexts.contains_key(&top.frame))
        })
    }

    pub fn close_window(&mut self, frame: &str) -> Result<()> {
        self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
        self.wait_until(CALL_LIMIT, |browser| !browser.targets.is_window(frame)).map(drop)
    }

    /// Takes the pointer off the page, where it would hover over whatever the next page puts there.
    pub fn move_pointer_away(&mut self, session: &str) {
        self.send(session, "Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": -1, "y": -1 }));
    }

    /// Sends a command whose reply does not matter.
    pub fn send(&mut self, session: &str, method: &str, params: Value) {
        self.connection.send(session, method, params);
    }

    /// Returns nothing if the command failed, its page went, or a native dialog now holds the reply up.
    pub fn call(&mut self, session: &str, method: &str, params: Value) -> Result<Option<Value>> {
        let began = Instant::now();
        let limit = CALL_LIMIT.max(3 * self.settings.hang_after);
        let reply = self.call_within(limit, session, method, params)?;
        if reply.is_none() && began.elapsed() >= limit {
            let reason = format!("the browser was stuck, and did not answer in {} s", limit.as_secs());
            return Err(DriverError::Lost(reason));
        }
        Ok(reply)
    }

    pub fn call_in_window(&mut self, method: &str, params: Value) -> Result<Option<Value>> {
        let Some(window) = self.targets.responsive_top() else { return Ok(None) };
        self.call(&window.session.clone(), method, params)
    }

    pub fn call_within(
        &mut self,
        limit: Duration,
        session: &str,
        method: &str,
        params: Value,
    ) -> Result<Option<Value>> {
        let id = self.connection.send(session, method, params);
        self.replies.insert(id, None);
        let dialogs = self.targets.dialogs_opened;
        let waited = self.wait_until(limit, |browser| {
            browser.replies[&id].is_some()
                || browser.targets.dialogs_opened != dialogs
                || !(session == BROWSER || browser.sessions.contains(session))
        });
        let reply = self.replies.remove(&id).flatten().flatten();
        waited.map(|_| reply)
    }

    /// Evaluates an expression in a frame, and returns the protocol's description of the result.
    pub fn evaluate(&mut self, frame: &str, expression: &str) -> Result<Option<Value>> {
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
    pub fn wait_until(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) -> Result<bool> {
        let start = Instant::now();
        self.last_pong = start;
        loop {
            if self.targets.pending.has_crashed {
                return Err(DriverError::Crashed);
            }
            if matches!(self.stage, EpisodeStage::Resetting { dialogs } if dialogs > MOST_DIALOGS) {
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
    pub fn catch_up(&mut self) -> Result<()> {
        for _ in 0..10_000 {
            if !self.handle_next(Duration::ZERO)? {
                break;
            }
        }
        Ok(())
    }

    fn handle_next(&mut self, limit: Duration) -> Result<bool> {
        match self.connection.receive(limit) {
            Ok(message) => self.handle(message),
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => return Err(DriverError::Lost(CLOSED.to_owned())),
        }
        // A page may log without end inside the loop in which it is stuck.
        Ok(self.last_pong.elapsed() < SUSPICIOUS || limit.is_zero())
    }

    fn handle(&mut self, message: ProtocolMessage) {
        tracing::trace!(id = ?message.id, method = message.method, error = ?message.error, "receive");
        if let Some(id) = message.id {
            if self.ping.take_if(|(ping, _)| *ping == id).is_some() {
                self.last_pong = Instant::now();
            } else if let Some(reply) = self.replies.get_mut(&id) {
                *reply = Some(message.result);
            }
            return;
        }
        let ProtocolMessage { session_id: session, method, params, .. } = &message;
        if let Some(recorder) = &mut self.recorder {
            recorder.on_event(&message, &self.targets, &self.settings.start);
        }
        match method.split_once('.').unwrap_or_default() {
            ("Fetch" | "Browser", event) => self.on_interception(session, event, params),
            ("Network", event) => {
                self.signals.extend(self.network.on_event(event, params, &self.targets, &self.settings));
            }
            ("Runtime", event @ ("exceptionThrown" | "exceptionRevoked" | "consoleAPICalled")) => {
                let Self { console, settings, targets, network, .. } = self;
                self.signals.extend(console.on_event((session, event, params), settings, targets, network));
            }
            ("Debugger", "scriptParsed") => scripts::remember(&mut self.scripts, params, &self.settings),
            (_, event) => self.on_target_event(session, event, params),
        }
    }

    fn on_interception(&mut self, session: &str, event: &str, params: &Value) {
        let (method, answer) = match event {
            "requestPaused" => self.filter.decide(params, &self.targets, &mut self.signals),
            "authRequired" => {
                let is_first = self.network.requests.is_first_challenge(text(params, "requestId"));
                self.filter.authenticate(params, is_first)
            }
            "downloadWillBegin" => {
                self.signals.push(Signal::Download { name: text(params, "suggestedFilename").to_owned() });
                return self.close_if_blank(text(params, "frameId"));
            }
            _ => return,
        };
        self.send(session, method, answer);
        if method == FAIL_REQUEST {
            self.close_if_blank(text(params, "frameId"));
        }
    }

    /// Closes a popup whose first page will never come.
    fn close_if_blank(&mut self, frame: &str) {
        if self.targets.windows.iter().skip(1).any(|popup| popup.frame == frame && popup.blank) {
            self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
            self.targets.advance(frame, LoadPhase::Requested);
        }
    }

    fn on_target_event(&mut self, session: &str, event: &str, params: &Value) {
        self.targets.on_event(session, event, params);
        match event {
            "attachedToTarget" => self.on_attached(text(params, "sessionId"), &params["targetInfo"]),
            "detachedFromTarget" => self.on_detached(text(params, "sessionId")),
            "executionContextCreated" => {
                self.filter.claim_frame(text(&params["context"]["auxData"], "frameId"))
            }
            "frameAttached" => self.filter.claim_frame(text(params, "frameId")),
            "frameNavigated" => self.on_navigated(text(&params["frame"], "id")),
            "javascriptDialogOpening" if let EpisodeStage::Resetting { dialogs } = &mut self.stage => {
                *dialogs += 1;
                let answer = json!({ "accept": params["type"] == "beforeunload" });
                self.send(session, "Page.handleJavaScriptDialog", answer);
            }
            "javascriptDialogOpening" => {
                self.targets.open_dialog(session, params);
                self.ping = None;
            }
            _ => {}
        }
    }

    /// Every new page and worker is held until it has our scripts. The user's own tabs are left alone.
    fn on_attached(&mut self, session: &str, info: &Value) {
        if !self.filter.claim_target(info, &self.targets) {
            self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
            return self.send(BROWSER, "Target.detachFromTarget", json!({ "sessionId": session }));
        }
        let (kind, frame) = (text(info, "type"), text(info, "targetId"));
        self.sessions.insert(session.to_owned());
        setup::prepare_target(&mut self.connection, session, info, &self.settings);
        if kind == "page" && !self.targets.add_window(frame, session) {
            self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
        }
        if self.recorder.is_some() {
            setup::set_recording(&mut self.connection, session, true);
        }
        self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn on_detached(&mut self, session: &str) {
        self.sessions.remove(session);
        if self.targets.remove_session(session) {
            if let Some(top) = self.targets.top() {
                self.connection.send(&top.session, "Page.bringToFront", json!({}));
            }
            self.network.awaited.clear();
            // A window that has closed will never answer.
            self.ping = None;
        }
    }

    fn on_navigated(&mut self, frame: &str) {
        let Some(session) = self.targets.commit(frame) else { return };
        // Whether a new page notices a pointer that rests over it is a matter of timing.
        if self.recorder.is_none() {
            self.move_pointer_away(&session);
        }
        self.network.awaited.clear();
        self.network.set_provoked(false);
        self.signals.push(Signal::Loaded);
        self.ping = None;
    }

    /// Stops a page that a step has asked for once it has taken too long, since every call to its window waits for it.
    fn stop_slow_page(&mut self) {
        if let (EpisodeStage::Acting, Some(top), None) =
            (self.stage, self.targets.top(), &self.targets.dialog)
            && let Some((phase @ (LoadPhase::Started | LoadPhase::Committed), since)) =
                self.targets.phase_of_top()
            && let Some(url) = self.network.overdue_page(since, &self.settings)
        {
            self.connection.send(&top.session, "Page.stopLoading", json!({}));
            self.targets.loading.clear();
            let has_begun = phase == LoadPhase::Committed;
            self.signals.push(if has_begun { Signal::TimedOut { url } } else { Signal::Stalled { url } });
        }
    }

    /// A page is hung when it leaves the simplest call unanswered. Behind a dialog, or while its next
    /// document is on the way, it has a reason to.
    fn watch_for_hang(&mut self) -> Result<()> {
        let Some(window) = self.targets.responsive_top() else {
            self.ping = None;
            return Ok(());
        };
        match self.ping {
            Some((_, sent)) if sent.elapsed() > self.settings.hang_after => return Err(DriverError::Hung),
            None if self.last_pong.elapsed() > SUSPICIOUS => {
                let simplest = json!({ "expression": "0" });
                let id = self.connection.send(&window.session, "Runtime.evaluate", simplest);
                self.ping = Some((id, Instant::now()));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn take_signals(&mut self) -> Vec<Signal> {
        let mut signals = std::mem::take(&mut self.signals);
        signals.extend(self.console.take());
        signals
    }
}
