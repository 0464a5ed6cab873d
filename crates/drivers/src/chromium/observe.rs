//! Waits for a window to settle, and joins the views of its frames into one snapshot.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{Abilities, Digest, DriverError, Handle, Role, Signal, Snapshot, Widget, WindowKind};

use super::browser::{Browser, CALL_LIMIT};
use super::network::BLANK_PATH;
use super::pipe::text;
use super::samples;
use super::targets::Window;
use crate::page::View;

/// How long a start page may show nothing to use.
const START_LIMIT: Duration = Duration::from_secs(20);
/// The same for one that has something to read, and so may be complete.
const TEXT_LIMIT: Duration = Duration::from_secs(5);
/// How long [`Eyes::wait`] waits for work that a step left running.
const LEFTOVER_MS: u64 = 6000;
/// A page that keeps navigating, or loading code, is taken as it is after this many looks.
const MOST_LOOKS: usize = 12;
const MOST_FRAMES: usize = 20;

/// Where a widget of the last snapshot lives.
#[derive(Clone)]
pub struct Source {
    /// Its frame, then the frames around that, out to the window's.
    pub frames: Vec<String>,
    /// Its number in its frame's page script.
    pub index: usize,
}

#[derive(Default)]
pub struct Eyes {
    /// What the page script has learned about waiting. It outlives pages and browsers.
    lessons: HashMap<String, Value>,
    /// The tags and classes that any page has drawn.
    markup: HashSet<Digest>,
    /// The frames of the last snapshot, each with those around it.
    frames: Vec<Vec<String>>,
    /// For each widget of the last snapshot: its entry in `frames`, and its number there.
    sources: Vec<(usize, usize)>,
    pub last: Option<Snapshot>,
    /// The inner frame that had the last input.
    pub acted_in: Option<String>,
    /// Whether the page may skip ahead to its next timer.
    pub hurries: bool,
    at_start: bool,
    start_stays_empty: bool,
}

impl Eyes {
    pub fn expect_start(&mut self) {
        self.at_start = true;
    }

    pub fn find(&self, handle: Handle) -> Option<(Source, &Widget)> {
        let &(frame, index) = self.sources.get(handle.0)?;
        Some((
            Source { frames: self.frames[frame].clone(), index },
            self.last.as_ref()?.widgets().get(handle.0)?,
        ))
    }

    pub fn saw_dialog(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.window == WindowKind::Native)
    }

    pub fn observe(&mut self, browser: &mut Browser) -> Result<Snapshot, DriverError> {
        let at_start = std::mem::take(&mut self.at_start) && !self.start_stays_empty;
        let started = Instant::now();
        let known_markup = self.markup.len();
        let mut snapshot = self.settled(browser)?;
        let failed =
            browser.signals.iter().any(|signal| matches!(signal, Signal::Http { status: 500.., .. }));
        while at_start && !failed && is_empty(&snapshot) && !self.start_stays_empty {
            self.start_stays_empty =
                started.elapsed() > if is_splash(&snapshot) { START_LIMIT } else { TEXT_LIMIT };
            if let Some(window) = browser.targets.top() {
                let changed =
                    browser.ask::<Option<bool>>(&window.frame.clone(), "awaitChange", json!([500]))?;
                self.start_stays_empty |= changed == Some(None);
            }
            snapshot = self.settled(browser)?;
        }
        if is_empty(&snapshot) && self.wait(browser)? {
            snapshot = self.settled(browser)?;
        }
        let kinds = self.markup.len() - known_markup;
        browser.signals.extend((kinds > 0).then_some(Signal::Drew { kinds }));
        self.last = Some(snapshot.clone());
        Ok(snapshot)
    }

    pub fn wait(&mut self, browser: &mut Browser) -> Result<bool, DriverError> {
        let mut any = false;
        for frames in &self.frames {
            if browser.targets.dialog.is_none() {
                any |= browser.ask(&frames[0], "awaitLeftovers", json!([LEFTOVER_MS]))?.unwrap_or(true);
            }
        }
        Ok(any)
    }

    fn settled(&mut self, browser: &mut Browser) -> Result<Snapshot, DriverError> {
        let mut latest = None;
        let began = Instant::now();
        for _ in (0..MOST_LOOKS).take_while(|_| began.elapsed() < CALL_LIMIT) {
            await_loading(browser)?;
            if let Some(dialog) = &browser.targets.dialog {
                return Ok(dialog.snapshot.clone());
            }
            let Some(window) = browser.targets.top().cloned() else { break };
            let before = (browser.targets.changes, browser.network.code_requests);
            let snapshot = self.look(browser, &window)?;
            browser.catch_up()?;
            let unchanged = before == (browser.targets.changes, browser.network.code_requests);
            let busy = browser.targets.is_loading() || browser.targets.needs_attention();
            latest = snapshot;
            if latest.is_some() && unchanged && !busy {
                break;
            }
            if latest.is_none() && unchanged && !busy {
                // Its document is being replaced, and the news is still on the way.
                browser
                    .wait_until(Duration::from_millis(50), |browser| browser.targets.changes != before.0)?;
            }
        }
        Ok(latest.unwrap_or_else(|| Snapshot::new(String::new(), WindowKind::Main, Vec::new())))
    }

    fn look(&mut self, browser: &mut Browser, window: &Window) -> Result<Option<Snapshot>, DriverError> {
        // What a frame does may end in a message to its parent, so it settles first.
        if let Some(frame) = self.acted_in.take() {
            self.settle(browser, &frame)?;
        }
        name_frames(browser)?;
        self.frames.clear();
        self.sources.clear();
        let mut widgets = Vec::new();
        let Some(url) = self.add_frame(browser, vec![window.frame.clone()], 0, &mut widgets)? else {
            return Ok(None);
        };
        if url.starts_with("chrome-error:") {
            widgets = vec![Widget::new(0, Role::Window, "The browser's error page", Abilities::empty())];
        }
        let kind = if browser.targets.windows.len() > 1 { WindowKind::Popup } else { WindowKind::Main };
        let mut snapshot = Snapshot::new(url, kind, widgets);
        snapshot.can_go_back = previous_entry(browser)?.is_some();
        Ok(Some(snapshot))
    }

    /// Appends the widgets of `frames[0]` and of the frames in it. Returns its address.
    fn add_frame(
        &mut self,
        browser: &mut Browser,
        frames: Vec<String>,
        depth: u16,
        widgets: &mut Vec<Widget>,
    ) -> Result<Option<String>, DriverError> {
        let Some(view) = self.settle(browser, &frames[0])? else { return Ok(None) };
        let (number, is_inner) = (self.frames.len(), frames.len() > 1);
        self.frames.push(frames.clone());
        for (index, each) in view.widgets.into_iter().flatten().enumerate() {
            let mut widget = each.widget;
            widget.depth = widget.depth.saturating_add(depth);
            if is_inner {
                // A dialog in a frame holds up that frame alone.
                widget.modal = false;
                widget.role = if index == 0 { Role::Region } else { widget.role };
            }
            let is_own = |frame: &String| {
                browser
                    .targets
                    .contexts
                    .get(frame)
                    .is_some_and(|context| browser.settings.is_own(&context.origin))
            };
            let inner = each
                .frame
                .filter(|frame| !widget.covered && self.frames.len() < MOST_FRAMES && is_own(frame));
            let inner_depth = widget.depth.saturating_add(1);
            self.sources.push((number, index));
            widgets.push(widget);
            if let Some(inner) = inner.filter(|_| browser.targets.dialog.is_none()) {
                let start = widgets.len();
                let url = self.add_frame(browser, [&[inner], &frames[..]].concat(), inner_depth, widgets)?;
                if url.is_some_and(|url| url.starts_with("chrome-error:")) {
                    widgets.truncate(start);
                    self.sources.truncate(start);
                }
            }
        }
        Ok(Some(view.url))
    }

    fn settle(&mut self, browser: &mut Browser, frame: &str) -> Result<Option<View>, DriverError> {
        let mut view = self.ask_to_settle(browser, frame, if self.hurries { "ask" } else { "real" })?;
        while view.as_ref().is_some_and(|view| view.widgets.is_none()) {
            await_loading(browser)?;
            if browser.targets.dialog.is_some() {
                return Ok(None);
            }
            if !browser.signals.contains(&Signal::Hurried) {
                browser.signals.push(Signal::Hurried);
            }
            view = self.ask_to_settle(browser, frame, "skip")?;
        }
        Ok(view)
    }

    fn ask_to_settle(
        &mut self,
        browser: &mut Browser,
        frame: &str,
        pace: &str,
    ) -> Result<Option<View>, DriverError> {
        let is_new = browser
            .targets
            .contexts
            .get_mut(frame)
            .is_some_and(|context| !std::mem::replace(&mut context.taught, true));
        let lessons: Vec<_> = self.lessons.iter().filter(|_| is_new).collect();
        let settings = json!({ "withBounds": browser.settings.bounds, "withIds": browser.settings.ids, "isPatient": browser.settings.patient });
        let mut view = browser.ask::<View>(frame, "settle", json!([lessons, settings, pace]))?;
        if let Some(view) = &mut view {
            tracing::debug!(learned = ?view.learned, "settled");
            self.lessons.extend(view.learned.drain(..));
            self.markup.extend(view.markup.iter().map(|kind| Digest::of(kind)));
        }
        Ok(view)
    }
}

/// Whether there is nothing to use.
fn is_empty(snapshot: &Snapshot) -> bool {
    snapshot[Handle::ROOT].keys.is_empty()
        && snapshot.usable().all(|(_, widget)| widget.role == Role::Backdrop)
}

/// Whether it shows no more than a name and a word about loading.
fn is_splash(snapshot: &Snapshot) -> bool {
    let texts = snapshot
        .widgets()
        .iter()
        .skip(1)
        .filter(|widget| !widget.covered)
        .map(|widget| widget.name.to_lowercase());
    let is_waiting =
        |text: String| ["loading", "wait", "starting", "…", "..."].iter().any(|word| text.contains(word));
    texts.clone().filter(|text| !text.is_empty()).count() < 2 || texts.into_iter().any(is_waiting)
}

fn await_loading(browser: &mut Browser) -> Result<(), DriverError> {
    browser.catch_up()?;
    if let Some((session, node)) = browser.targets.chooser.take() {
        samples::choose_file(browser, &session, node)?;
    }
    let arrived = browser.wait_until(CALL_LIMIT, |browser| {
        browser.targets.dialog.is_some()
            || !(browser.targets.is_loading() || browser.network.is_loading_code())
    })?;
    if let Some(window) = browser.targets.top().filter(|_| !arrived) {
        browser.call(&window.session.clone(), "Page.stopLoading", json!({}))?;
        browser.targets.loading.clear();
        browser.signals.push(Signal::TimedOut);
    }
    Ok(())
}

/// Tells each page script the ids of its new frames.
fn name_frames(browser: &mut Browser) -> Result<(), DriverError> {
    for (frame, parent) in std::mem::take(&mut browser.targets.unnamed).into_iter().rev().take(MOST_FRAMES) {
        let Some(context) =
            browser.targets.contexts.get(&parent).filter(|_| browser.targets.dialog.is_none())
        else {
            continue;
        };
        let (session, context) = (context.session.clone(), context.id);
        let Some(owner) = browser.call(&session, "DOM.getFrameOwner", json!({ "frameId": frame }))? else {
            continue;
        };
        let node = json!({ "backendNodeId": owner["backendNodeId"], "executionContextId": context });
        let Some(element) = browser.call(&session, "DOM.resolveNode", node)? else { continue };
        let naming = json!({
            "objectId": element["object"]["objectId"],
            "functionDeclaration": "function (id) { __statewalk.nameFrame(this, id); }",
            "arguments": [{ "value": frame }],
        });
        browser.call(&session, "Runtime.callFunctionOn", naming)?;
    }
    Ok(())
}

/// The id of the history entry to which Back leads, if that is a page of the app.
pub fn previous_entry(browser: &mut Browser) -> Result<Option<i64>, DriverError> {
    let Some(window) = browser.targets.top() else { return Ok(None) };
    if let Some(known) = window.previous {
        return Ok(known);
    }
    let Some(history) = browser.call(&window.session.clone(), "Page.getNavigationHistory", json!({}))? else {
        return Ok(None);
    };
    let index =
        history["currentIndex"].as_u64().and_then(|index| usize::try_from(index).ok()?.checked_sub(1));
    // A reset passes through the blank page, which so divides each episode's history from the last.
    let in_app = |entry: &&Value| {
        let url = text(entry, "url");
        let was_posted = browser.network.posted.contains(url.split('#').next().unwrap_or(url));
        url.starts_with("http") && !url.ends_with(BLANK_PATH) && !was_posted
    };
    let previous =
        index.map(|index| &history["entries"][index]).filter(in_app).and_then(|entry| entry["id"].as_i64());
    if let Some(window) = browser.targets.windows.last_mut() {
        window.previous = Some(previous);
    }
    Ok(previous)
}
