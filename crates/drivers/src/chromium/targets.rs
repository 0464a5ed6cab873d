//! Keeps track of windows, frames, their loading and their native dialogs, from the browser's events.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{DriverError, Signal};

use super::BrowserSource;
use super::browser::Browser;
use super::launch::proxy;
use super::pipe::BROWSER;
use super::surroundings::metrics;
use crate::page;
use crate::text;
use crate::web::CALL_LIMIT;
use crate::web::VIEWPORT;
use crate::web::{Dialog, MOST_WINDOWS, origin_of, writes};

#[derive(Clone)]
pub struct Window {
    /// The id of its target, which is that of its main frame too.
    pub frame: String,
    pub session: String,
    /// Whether its document has had any input.
    pub touched: bool,
    /// Whether it has yet to load its first document.
    pub blank: bool,
    /// The history entry before this one if the app has one; unknown after a navigation.
    pub previous: Option<Option<i64>>,
}

/// A frame's main JavaScript context.
pub struct Context {
    pub session: String,
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
    /// Whether the page script there has been given the lessons of earlier loads.
    pub taught: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Asked for; it may never start.
    Requested,
    Started,
    Committed,
    /// Only images and the like are missing.
    Parsed,
}

#[derive(Default)]
pub struct Targets {
    /// The main window, then its popups as they opened.
    pub windows: Vec<Window>,
    pub contexts: HashMap<String, Context>,
    /// Frames that the page script of their parent has not been told about: each with that parent.
    pub unnamed: Vec<(String, String)>,
    pub loading: HashMap<String, (Phase, Instant)>,
    /// When a page asked for a window that has not appeared yet.
    pub opening: Option<Instant>,
    /// With the session of its window.
    pub dialog: Option<(String, Dialog)>,
    pub dialogs_opened: u64,
    /// During a reset, how many dialogs have opened. They are answered at once.
    pub resetting: Option<usize>,
    /// Whether a step has been taken since the last reset.
    pub has_had_step: bool,
    /// In a browser that was running, the frames and workers that are or were ours.
    pub frames: HashSet<String>,
    /// There, the main frames of the user's own tabs.
    pub other_tabs: HashSet<String>,
    /// The session and node of a file input whose chooser is open.
    pub chooser: Option<(String, i64)>,
    /// What an HTML drag carries, once the browser has begun one.
    pub dragged: Option<Value>,
    /// Where storage may have been written.
    pub origins: HashSet<String>,
    /// Rises whenever a window or a document comes or goes.
    pub changes: u64,
    pub crashed: bool,
    pub sessions: HashSet<String>,
    /// The browser context of its windows.
    profile: Value,
    /// The main frames of all pages, also of those that are being closed as one window too many.
    pages: HashSet<String>,
}

impl Targets {
    pub fn top(&self) -> Option<&Window> {
        self.windows.last()
    }

    pub fn has_session(&self, session: &str) -> bool {
        self.sessions.contains(session)
    }

    pub fn is_window(&self, frame: &str) -> bool {
        self.windows.iter().any(|window| window.frame == frame)
    }

    pub fn is_page(&self, frame: &str) -> bool {
        self.pages.contains(frame)
    }

    /// Whether the top window cannot answer, through no fault of its own.
    pub fn is_held_up(&self) -> bool {
        let phase = self.top().and_then(|window| self.loading.get(&window.frame)).map(|(phase, _)| *phase);
        self.dialog.is_some() || phase == Some(Phase::Started)
    }

    pub fn is_leaving_page(&self) -> bool {
        let loading = self.top().and_then(|window| self.loading.get(&window.frame));
        matches!(loading, Some((Phase::Requested | Phase::Started, _)))
    }

    /// Whether something has opened that a snapshot taken just now does not show.
    pub fn needs_attention(&self) -> bool {
        self.dialog.is_some() || self.chooser.is_some() || !self.unnamed.is_empty()
    }

    /// Whether a window or a document that is worth waiting for is on its way.
    pub fn is_loading(&self) -> bool {
        let worth_waiting = |frame: &str, phase, since: Instant| {
            since.elapsed()
                < match phase {
                    Phase::Requested => Duration::from_millis(500),
                    Phase::Started | Phase::Committed if self.is_window(frame) => Duration::MAX,
                    _ => Duration::from_secs(3),
                }
        };
        self.opening.is_some_and(|since| since.elapsed() < Duration::from_secs(2))
            || self.loading.iter().any(|(frame, &(phase, since))| worth_waiting(frame, phase, since))
    }

    pub fn advance(&mut self, frame: &str, phase: Phase) {
        self.loading.insert(frame.to_owned(), (phase, Instant::now()));
    }

    fn window_mut(&mut self, frame: &str) -> Option<&mut Window> {
        self.windows.iter_mut().find(|window| window.frame == frame)
    }

    fn add_context(&mut self, session: &str, context: &Value) {
        if context["auxData"]["isDefault"] != true {
            return;
        }
        let origin = text(context, "origin").to_owned();
        if origin.starts_with("http") {
            self.origins.insert(origin.clone());
        }
        let (id, unique_id) = (context["id"].as_i64().unwrap_or(0), text(context, "uniqueId").to_owned());
        let frame = text(&context["auxData"], "frameId").to_owned();
        self.contexts
            .insert(frame, Context { session: session.to_owned(), id, unique_id, origin, taught: false });
    }
}

impl Browser {
    /// Every new page and worker is held until it has our scripts.
    pub fn attach_to_pages(&mut self) {
        let filter = json!([{ "type": "page" }, { "type": "shared_worker" }]);
        let params =
            json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        self.send(BROWSER, "Target.setAutoAttach", params);
    }

    /// Returns whether the window came.
    pub fn open_main_window(&mut self) -> Result<bool, DriverError> {
        if matches!(self.source, BrowserSource::OpenPage(_)) {
            return self.await_main_window();
        }
        let mut wishes = json!({ "disposeOnDetach": true });
        if self.settings.block_third_party && matches!(self.source, BrowserSource::Running(_)) {
            let [server, bypassed] = proxy(&self.settings).map_err(crate::failed)?;
            (wishes["proxyServer"], wishes["proxyBypassList"]) = (server.into(), bypassed.into());
        }
        // A private context keeps its history, cookies and cache in memory, which makes each load cheaper.
        let context = self.call(BROWSER, "Target.createBrowserContext", wishes)?;
        let Some(context) = context.map(|mut reply| reply["browserContextId"].take()) else {
            return Ok(false);
        };
        self.targets.profile = context.clone();
        let downloads = json!({ "behavior": "deny", "eventsEnabled": true, "browserContextId": context });
        self.send(BROWSER, "Browser.setDownloadBehavior", downloads);
        self.call(
            BROWSER,
            "Target.createTarget",
            json!({ "url": "about:blank", "browserContextId": context }),
        )?;
        self.await_main_window()
    }

    fn await_main_window(&mut self) -> Result<bool, DriverError> {
        self.wait_until(CALL_LIMIT, |browser| {
            browser.targets.top().is_some_and(|window| browser.targets.contexts.contains_key(&window.frame))
        })
    }

    pub fn close_window(&mut self, frame: &str) -> Result<(), DriverError> {
        self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
        self.wait_until(CALL_LIMIT, |browser| !browser.targets.is_window(frame)).map(drop)
    }

    pub fn on_target_event(&mut self, session: &str, event: &str, params: &Value) {
        let targets = &mut self.targets;
        let frame = text(params, "frameId");
        match event {
            "attachedToTarget" => self.adopt(text(params, "sessionId"), &params["targetInfo"]),
            "detachedFromTarget" => self.forget(text(params, "sessionId")),
            "targetCrashed" => {
                targets.crashed |= targets.windows.iter().any(|window| window.session == session)
            }
            "executionContextCreated" => {
                targets.add_context(session, &params["context"]);
                self.claim_frame(text(&params["context"]["auxData"], "frameId"));
            }
            "executionContextDestroyed" => {
                targets
                    .contexts
                    .retain(|_, context| context.unique_id != text(params, "executionContextUniqueId"));
            }
            "executionContextsCleared" => targets.contexts.retain(|_, context| context.session != session),
            "windowOpen" => targets.opening = Some(Instant::now()),
            "frameAttached" => {
                targets.unnamed.push((frame.to_owned(), text(params, "parentFrameId").to_owned()));
                self.claim_frame(frame);
            }
            "frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                targets.loading.entry(frame.to_owned()).or_insert((Phase::Requested, Instant::now()));
            }
            "frameStartedLoading" => targets.advance(frame, Phase::Started),
            "frameNavigated" => self.commit(text(&params["frame"], "id")),
            "navigatedWithinDocument" => {
                targets.loading.retain(|other, (phase, _)| other != frame || *phase != Phase::Requested);
                targets.windows.iter_mut().for_each(|window| window.previous = None);
            }
            "domContentEventFired" => {
                if let Some(window) = targets.windows.iter().find(|window| window.session == session) {
                    targets.advance(&window.frame.clone(), Phase::Parsed);
                }
            }
            "frameStoppedLoading" | "frameDetached" => drop(targets.loading.remove(frame)),
            "javascriptDialogOpening" if let Some(dialogs) = &mut targets.resetting => {
                *dialogs += 1;
                self.send(
                    session,
                    "Page.handleJavaScriptDialog",
                    json!({ "accept": params["type"] == "beforeunload" }),
                );
            }
            "javascriptDialogOpening" => {
                let told = |key| text(params, key);
                targets.dialog = Some((
                    session.to_owned(),
                    Dialog::new(told("type"), told("message"), told("url"), told("defaultPrompt")),
                ));
                targets.dialogs_opened += 1;
                self.forget_ping();
            }
            "javascriptDialogClosed" => drop(targets.dialog.take_if(|(own, _)| own == session)),
            "fileChooserOpened" => {
                targets.chooser = params["backendNodeId"].as_i64().map(|node| (session.to_owned(), node))
            }
            "dragIntercepted" => targets.dragged = Some(params["data"].clone()),
            _ => {}
        }
    }

    fn commit(&mut self, frame: &str) {
        self.targets.advance(frame, Phase::Committed);
        if let Some(window) = self.targets.window_mut(frame) {
            (window.touched, window.blank, window.previous) = (false, false, None);
            // Whether a new page notices a pointer that rests over it is a matter of timing.
            let (session, away) = (window.session.clone(), json!({ "type": "mouseMoved", "x": -1, "y": -1 }));
            if self.person.is_none() {
                self.send(&session, "Input.dispatchMouseEvent", away);
            }
            self.targets.changes += 1;
            // The frames of the old document go without a word.
            let windows = &self.targets.windows;
            self.targets.loading.retain(|other, _| windows.iter().any(|window| window.frame == *other));
            self.network.forget_awaited();
            self.network.provoked_at = None;
            self.signals.push(Signal::Loaded);
            self.forget_ping();
        }
    }

    fn claim_frame(&mut self, frame: &str) {
        if !matches!(self.source, BrowserSource::Own(_)) {
            self.targets.frames.insert(frame.to_owned());
        }
    }

    /// In a browser that was running, the user's other tabs are left alone.
    fn is_ours(&self, page: &Value) -> bool {
        match self.source {
            BrowserSource::Own(_) => true,
            BrowserSource::Running(_) => page["browserContextId"] == self.targets.profile,
            BrowserSource::OpenPage(_) if page["type"] != "page" => {
                origin_of(text(page, "url")) == origin_of(self.settings.start.as_str())
            }
            BrowserSource::OpenPage(_) if self.targets.windows.is_empty() => {
                self.settings.start.as_str() == page["url"]
            }
            BrowserSource::OpenPage(_) => self.targets.is_window(text(page, "openerId")),
        }
    }

    fn adopt(&mut self, session: &str, info: &Value) {
        let (kind, frame) = (text(info, "type"), text(info, "targetId"));
        if matches!(kind, "page" | "shared_worker") && !self.is_ours(info) {
            self.targets.other_tabs.insert(frame.to_owned());
            self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
            return self.send(BROWSER, "Target.detachFromTarget", json!({ "sessionId": session }));
        }
        self.targets.sessions.insert(session.to_owned());
        self.claim_frame(frame);
        self.send(session, "Runtime.enable", json!({}));
        self.send(
            session,
            "Network.enable",
            json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 0 }),
        );
        let guard = writes::script(&self.settings, true);
        if kind == "page" || kind == "iframe" {
            self.send(session, "Page.enable", json!({}));
            for source in [&guard, &*page::SCRIPT] {
                let script = json!({ "source": source, "runImmediately": true });
                self.send(session, "Page.addScriptToEvaluateOnNewDocument", script);
            }
            self.send(session, "Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
        } else {
            self.send(session, "Runtime.evaluate", json!({ "expression": guard, "silent": true }));
        }
        let inner = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true });
        self.send(session, "Target.setAutoAttach", inner);
        if kind == "page" {
            self.send(session, "Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
            self.send(session, "Input.setInterceptDrags", json!({ "enabled": true }));
            self.send(session, "Emulation.setDeviceMetricsOverride", metrics(VIEWPORT.0));
            if self.settings.coverage {
                self.start_coverage(session);
            }
            self.add_window(frame, session);
        }
        if self.person.is_some() {
            self.listen_to_person(session, true);
        }
        self.send(session, "Runtime.runIfWaitingForDebugger", json!({}));
    }

    fn add_window(&mut self, frame: &str, session: &str) {
        let targets = &mut self.targets;
        targets.pages.insert(frame.to_owned());
        if targets.windows.len() >= MOST_WINDOWS {
            targets.opening = None;
            return self.send(BROWSER, "Target.closeTarget", json!({ "targetId": frame }));
        }
        if targets.opening.take().is_some() || !targets.windows.is_empty() {
            targets.advance(frame, Phase::Requested);
        }
        targets.windows.push(Window {
            frame: frame.to_owned(),
            session: session.to_owned(),
            touched: false,
            blank: true,
            previous: None,
        });
        targets.changes += 1;
    }

    fn forget(&mut self, session: &str) {
        let targets = &mut self.targets;
        targets.sessions.remove(session);
        targets.contexts.retain(|_, context| context.session != session);
        targets.dialog.take_if(|(own, _)| own == session);
        if let Some(index) = targets.windows.iter().position(|window| window.session == session) {
            let closed = targets.windows.remove(index);
            targets.loading.remove(&closed.frame);
            targets.changes += 1;
            if let Some(top) = targets.top() {
                self.pipe.send(&top.session, "Page.bringToFront", json!({}));
            }
            self.network.forget_awaited();
            self.forget_ping();
        }
    }
}
