//! Keeps track of windows, frames, their loading and their native dialogs.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::text;
use crate::web::{MOST_WINDOWS, NativeDialog};

#[derive(Clone, Default)]
pub struct BrowserWindow {
    /// The id of its target, which is also the id of its main frame.
    pub frame: String,
    pub session: String,
    /// Whether its document has had any input.
    pub touched: bool,
    /// Whether it has yet to load its first document.
    pub blank: bool,
    /// The history entry to which Back leads, if the app has one. The outer `None` means that it is not known yet.
    pub previous: Option<Option<i64>>,
}

/// A frame's main JavaScript context.
pub struct ScriptContext {
    pub session: String,
    pub id: i64,
    pub unique_id: String,
    pub origin: String,
    /// Whether the driver has been told that its document is new.
    pub is_known: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadPhase {
    /// The navigation has been asked for, and may never start.
    Requested,
    Started,
    Committed,
    /// Only images and the like are missing.
    Parsed,
}

/// What the browser has reported and the driver has yet to deal with. The driver takes each item out as it does so.
#[derive(Default)]
pub struct UnhandledEvents {
    /// The frames whose ids their parent's page script does not know yet, each with that parent.
    pub unnamed_frames: Vec<(String, String)>,
    /// The session and node of a file input whose chooser is open.
    pub chooser: Option<(String, i64)>,
    /// The data of an HTML drag that the browser has begun.
    pub drag_data: Option<Value>,
    /// The origins that may have stored something.
    pub origins: HashSet<String>,
    pub has_crashed: bool,
}

#[derive(Default)]
pub struct TargetTracker {
    pub pending: UnhandledEvents,
    /// The main window, followed by its popups in the order in which they opened.
    pub windows: Vec<BrowserWindow>,
    /// The main frames of all pages, including those that are being closed as one window too many.
    pub pages: HashSet<String>,
    /// The context of each frame.
    pub contexts: HashMap<String, ScriptContext>,
    pub loading: HashMap<String, (LoadPhase, Instant)>,
    /// When a page asked for a window that has not appeared yet.
    opening: Option<Instant>,
    /// The open native dialog, with the session of its window.
    pub dialog: Option<(String, NativeDialog)>,
    pub dialogs_opened: u64,
    /// A count that rises whenever a window or a document comes or goes.
    pub changes: u64,
}

impl TargetTracker {
    pub fn top(&self) -> Option<&BrowserWindow> {
        self.windows.last()
    }

    /// The top window, unless a dialog or a navigation keeps it from answering.
    pub fn responsive_top(&self) -> Option<&BrowserWindow> {
        let is_navigating = matches!(self.phase_of_top(), Some((LoadPhase::Started, _)));
        if self.dialog.is_some() || is_navigating { None } else { self.top() }
    }

    pub fn is_window(&self, frame: &str) -> bool {
        self.windows.iter().any(|window| window.frame == frame)
    }

    pub fn has_inner_frames(&self) -> bool {
        self.contexts.len() > self.windows.len()
    }

    /// Finds the context that an event names, and its frame.
    pub fn context_by_id(&self, session: &str, id: &Value) -> Option<(&String, &ScriptContext)> {
        self.contexts.iter().find(|(_, context)| context.session == session && *id == context.id)
    }

    /// How far the top window's navigation has come, and since when.
    pub fn phase_of_top(&self) -> Option<(LoadPhase, Instant)> {
        self.loading.get(&self.top()?.frame).copied()
    }

    /// Whether something has opened that a snapshot taken just now does not show.
    pub fn needs_attention(&self) -> bool {
        self.dialog.is_some() || self.pending.chooser.is_some() || !self.pending.unnamed_frames.is_empty()
    }

    /// Whether a window or a document that is worth waiting for is on its way.
    pub fn is_loading(&self) -> bool {
        let limit = |frame: &str, phase| match phase {
            LoadPhase::Requested => Duration::from_millis(500),
            LoadPhase::Started | LoadPhase::Committed if self.is_window(frame) => Duration::MAX,
            _ => Duration::from_secs(3),
        };
        self.opening.is_some_and(|since| since.elapsed() < Duration::from_secs(2))
            || self.loading.iter().any(|(frame, &(phase, since))| since.elapsed() < limit(frame, phase))
    }

    pub fn advance(&mut self, frame: &str, phase: LoadPhase) {
        self.loading.insert(frame.to_owned(), (phase, Instant::now()));
    }

    /// Handles the events that concern nothing but the tracker.
    pub fn on_event(&mut self, session: &str, event: &str, params: &Value) {
        let frame = text(params, "frameId");
        let window = || self.windows.iter().find(|window| window.session == session);
        match event {
            "targetCrashed" => self.pending.has_crashed |= window().is_some(),
            "executionContextCreated" => self.add_context(session, &params["context"]),
            "executionContextDestroyed" => {
                let gone = text(params, "executionContextUniqueId");
                self.contexts.retain(|_, context| context.unique_id != gone);
            }
            "executionContextsCleared" => self.contexts.retain(|_, context| context.session != session),
            "windowOpen" => self.opening = Some(Instant::now()),
            "frameAttached" => {
                let parent = text(params, "parentFrameId");
                self.pending.unnamed_frames.push((frame.to_owned(), parent.to_owned()));
            }
            "frameRequestedNavigation" if params["disposition"] == "currentTab" => {
                self.loading.entry(frame.to_owned()).or_insert((LoadPhase::Requested, Instant::now()));
            }
            "frameStartedLoading" => self.advance(frame, LoadPhase::Started),
            "navigatedWithinDocument" => {
                self.loading.retain(|other, (phase, _)| other != frame || *phase != LoadPhase::Requested);
                self.windows.iter_mut().for_each(|window| window.previous = None);
            }
            "domContentEventFired" if let Some(window) = window() => {
                self.advance(&window.frame.clone(), LoadPhase::Parsed);
            }
            "frameStoppedLoading" | "frameDetached" => drop(self.loading.remove(frame)),
            "javascriptDialogClosed" => drop(self.dialog.take_if(|(own, _)| own == session)),
            "fileChooserOpened" => {
                let node = params["backendNodeId"].as_i64();
                self.pending.chooser = node.map(|node| (session.to_owned(), node));
            }
            "dragIntercepted" => self.pending.drag_data = Some(params["data"].clone()),
            _ => {}
        }
    }

    fn add_context(&mut self, session: &str, context: &Value) {
        if context["auxData"]["isDefault"] != true {
            return;
        }
        let origin = text(context, "origin").to_owned();
        if origin.starts_with("http") {
            self.pending.origins.insert(origin.clone());
        }
        let (id, unique_id) = (context["id"].as_i64().unwrap_or(0), text(context, "uniqueId").to_owned());
        let added = ScriptContext { session: session.to_owned(), id, unique_id, origin, is_known: false };
        self.contexts.insert(text(&context["auxData"], "frameId").to_owned(), added);
    }

    pub fn open_dialog(&mut self, session: &str, params: &Value) {
        let [kind, message, url, default] =
            ["type", "message", "url", "defaultPrompt"].map(|key| text(params, key));
        self.dialog = Some((session.to_owned(), NativeDialog::new(kind, message, url, default)));
        self.dialogs_opened += 1;
    }

    /// Notes that a frame has a new document. Returns the session of its window, if it is a main frame.
    pub fn commit(&mut self, frame: &str) -> Option<String> {
        self.advance(frame, LoadPhase::Committed);
        let window = self.windows.iter_mut().find(|window| window.frame == frame)?;
        (window.touched, window.blank, window.previous) = (false, false, None);
        let session = window.session.clone();
        self.changes += 1;
        // The frames of the old document go with no event.
        self.loading.retain(|other, _| self.windows.iter().any(|window| window.frame == *other));
        Some(session)
    }

    /// Returns false if this is one window too many.
    pub fn add_window(&mut self, frame: &str, session: &str) -> bool {
        self.pages.insert(frame.to_owned());
        let was_expected = self.opening.take().is_some();
        if self.windows.len() >= MOST_WINDOWS {
            return false;
        }
        if was_expected || !self.windows.is_empty() {
            self.advance(frame, LoadPhase::Requested);
        }
        let (frame, session) = (frame.to_owned(), session.to_owned());
        self.windows.push(BrowserWindow { frame, session, blank: true, ..BrowserWindow::default() });
        self.changes += 1;
        true
    }

    /// Returns whether the session was that of a window.
    pub fn remove_session(&mut self, session: &str) -> bool {
        self.contexts.retain(|_, context| context.session != session);
        self.dialog.take_if(|(own, _)| own == session);
        let Some(index) = self.windows.iter().position(|window| window.session == session) else {
            return false;
        };
        self.loading.remove(&self.windows.remove(index).frame);
        self.changes += 1;
        true
    }
}
