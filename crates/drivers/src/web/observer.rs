//! Waits for a window to settle, and joins the snapshots of its frames into one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{Abilities, Digest, Handle, Role, Signal, Snapshot, Widget, WindowKind};

use super::protocol::{BrowserPages, WidgetLocation};
use super::settings::CALL_LIMIT;
use crate::Result;
use crate::page::{FrameSnapshot, OwnTime};

/// How long a start page may show nothing to use.
const START_LIMIT: Duration = Duration::from_secs(20);
/// The limit is shorter for a page that has something to read, since that may be complete.
const TEXT_LIMIT: Duration = Duration::from_secs(5);
/// How long [`PageObserver::wait`] waits for work that a step left running.
const LEFTOVER_MS: u64 = 6000;
/// A page that keeps navigating, or loading code, is taken as it is after this many snapshots.
const MOST_ATTEMPTS: usize = 12;
/// A longer text is prose, whatever its words.
const LONGEST_NOTICE: usize = 70;
const MOST_FRAMES: usize = 20;

#[derive(Default)]
pub struct PageObserver {
    /// What the page script has learned about waiting. It outlives pages and browsers.
    wait_stats: HashMap<String, Value>,
    /// The tags and classes that any page has drawn.
    markup: HashSet<Digest>,
    /// The frames of the last snapshot, each with those around it.
    frames: Vec<Vec<String>>,
    /// For each widget of the last snapshot: its entry in `frames`, and its number there.
    locations: Vec<(usize, usize)>,
    pub last: Option<Snapshot>,
    /// The inner frame that had the last input.
    pub acted_in: Option<String>,
    /// Whether the page may skip ahead to its next timer.
    pub hurries: bool,
    /// Whether the next snapshot is the first after a reset.
    pub at_start: bool,
    start_stays_empty: bool,
}

impl PageObserver {
    /// Finds a widget of the last snapshot.
    pub fn find(&self, handle: Handle) -> Option<(WidgetLocation, &Widget)> {
        let &(frame, index) = self.locations.get(handle.0)?;
        let widget = self.last.as_ref()?.widgets().get(handle.0)?;
        Some((WidgetLocation { frames: self.frames[frame].clone(), index }, widget))
    }

    pub fn saw_dialog(&self) -> bool {
        self.last.as_ref().is_some_and(|last| last.window == WindowKind::Native)
    }

    pub fn observe(&mut self, browser: &mut impl BrowserPages) -> Result<Snapshot> {
        let at_start = std::mem::take(&mut self.at_start) && !self.start_stays_empty;
        let started = Instant::now();
        let known_markup = self.markup.len();
        let mut snapshot = self.settled_snapshot(browser)?;
        let is_failure = |signal: &Signal| matches!(signal, Signal::Http { status: 500.., .. });
        let failed = browser.signals().iter().any(is_failure)
            || Signal::status_of(&snapshot, browser.signals()).is_some();
        while at_start && !failed && is_empty(&snapshot) && !self.start_stays_empty {
            self.start_stays_empty =
                started.elapsed() > if is_splash(&snapshot) { START_LIMIT } else { TEXT_LIMIT };
            if let Some(window) = browser.top() {
                let changed = browser.call_page(&window, "awaitChange", json!([500]))?;
                self.start_stays_empty |= changed.as_deref() == Some("null");
            }
            snapshot = self.settled_snapshot(browser)?;
        }
        if is_empty(&snapshot) && self.wait(browser)? {
            snapshot = self.settled_snapshot(browser)?;
        }
        let kinds = self.markup.len() - known_markup;
        if kinds > 0 {
            browser.signals().push(Signal::Drew { kinds });
        }
        if snapshot.window == WindowKind::Native {
            snapshot.page_behind =
                self.last.take().map(|last| last.page_behind.clone().unwrap_or_else(|| Arc::new(last)));
        }
        self.last = Some(snapshot.clone());
        Ok(snapshot)
    }

    pub fn wait(&mut self, browser: &mut impl BrowserPages) -> Result<bool> {
        let mut any = false;
        for frames in &self.frames {
            if browser.dialog().is_none() {
                any |= browser.ask(&frames[0], "awaitLeftovers", json!([LEFTOVER_MS]))?.unwrap_or(true);
            }
        }
        Ok(any)
    }

    fn settled_snapshot(&mut self, browser: &mut impl BrowserPages) -> Result<Snapshot> {
        let mut latest = None;
        let began = Instant::now();
        for _ in (0..MOST_ATTEMPTS).take_while(|_| began.elapsed() < CALL_LIMIT) {
            browser.await_loading()?;
            if let Some(dialog) = browser.dialog() {
                return Ok(dialog.snapshot.clone());
            }
            let (Some(window), changes) = (browser.top(), browser.changes()) else { break };
            latest = self.take_snapshot(browser, &window)?;
            if browser.is_at_rest(changes, latest.is_some())? {
                break;
            }
        }
        Ok(latest.unwrap_or_else(|| Snapshot::new(String::new(), WindowKind::Main, Vec::new())))
    }

    fn take_snapshot(&mut self, browser: &mut impl BrowserPages, window: &str) -> Result<Option<Snapshot>> {
        // What a frame does may end in a message to its parent, so it settles first.
        if let Some(frame) = self.acted_in.take() {
            self.settle(browser, &frame)?;
        }
        browser.name_frames()?;
        self.frames.clear();
        self.locations.clear();
        let mut widgets = Vec::new();
        let url = self.add_frame(browser, vec![window.to_owned()], 0, &mut widgets)?;
        let Some(url) = url else { return Ok(None) };
        if url.starts_with(Snapshot::ERROR_PAGE) {
            widgets = vec![Widget::new(0, Role::Window, "The browser's error page", Abilities::empty())];
        }
        let kind = if browser.popups() > 0 { WindowKind::Popup } else { WindowKind::Main };
        let mut snapshot = Snapshot::new(url, kind, widgets);
        (snapshot.popups, snapshot.can_go_back) = (browser.popups(), browser.can_go_back()?);
        Ok(Some(snapshot))
    }

    /// Appends the widgets of `frames[0]` and of the frames in it. Returns its address.
    fn add_frame(
        &mut self,
        browser: &mut impl BrowserPages,
        frames: Vec<String>,
        depth: u16,
        widgets: &mut Vec<Widget>,
    ) -> Result<Option<String>> {
        let Some(shown) = self.settle(browser, &frames[0])? else { return Ok(None) };
        let (number, is_inner) = (self.frames.len(), frames.len() > 1);
        self.frames.push(frames.clone());
        for (index, each) in shown.widgets.into_iter().flatten().enumerate() {
            let mut widget = each.widget;
            widget.depth = widget.depth.saturating_add(depth);
            if is_inner {
                // A dialog in a frame holds up that frame alone.
                widget.modal = false;
                widget.role = if index == 0 { Role::Region } else { widget.role };
            }
            let may_enter = !widget.covered && self.frames.len() < MOST_FRAMES && browser.dialog().is_none();
            let inner_depth = widget.depth.saturating_add(1);
            self.locations.push((number, index));
            widgets.push(widget);
            if may_enter
                && let Some(inner) = each.frame
                && browser.is_own(&inner, &frames[0])?
            {
                let start = widgets.len();
                let url = self.add_frame(browser, [&[inner], &frames[..]].concat(), inner_depth, widgets)?;
                if url.is_some_and(|url| url.starts_with(Snapshot::ERROR_PAGE)) {
                    widgets.truncate(start);
                    self.locations.truncate(start);
                }
            }
        }
        Ok(Some(shown.url))
    }

    fn settle(&mut self, browser: &mut impl BrowserPages, frame: &str) -> Result<Option<FrameSnapshot>> {
        let own = browser.settings();
        let settings = json!({ "withBounds": own.bounds, "withIds": own.ids, "isPatient": own.patient });
        let mut pace = if self.hurries { "ask" } else { "real" };
        loop {
            let is_new = browser.is_new_document(frame);
            let wait_stats = if is_new { Vec::from_iter(&self.wait_stats) } else { Vec::new() };
            let ask = || browser.ask::<FrameSnapshot>(frame, "settle", json!([wait_stats, settings, pace]));
            let shown = tracing::debug_span!("settle").in_scope(ask)?;
            let Some(mut shown) = shown else { return Ok(None) };
            let OwnTime { reading, waiting } = shown.own_time;
            tracing::debug!(reading, waiting, learned = ?shown.learned, "settled");
            self.wait_stats.extend(shown.learned.drain(..));
            self.markup.extend(shown.markup.iter().map(|kind| Digest::of(kind)));
            if shown.widgets.is_some() {
                return Ok(Some(shown));
            }
            browser.await_loading()?;
            if browser.dialog().is_some() {
                return Ok(None);
            }
            if !browser.signals().contains(&Signal::Hurried) {
                browser.signals().push(Signal::Hurried);
            }
            pace = "skip";
        }
    }
}

/// Whether there is nothing to use.
fn is_empty(snapshot: &Snapshot) -> bool {
    let is_worked = |widget: &Widget| widget.can.intersects(Abilities::DROP_FILE | Abilities::SCROLL_UP);
    snapshot[Handle::ROOT].keys.is_empty()
        && !snapshot.widgets().iter().any(is_worked)
        && snapshot.usable().all(|(_, widget)| widget.role == Role::Backdrop)
}

/// Whether it shows no more than a name and a word about loading.
fn is_splash(snapshot: &Snapshot) -> bool {
    let shown = snapshot.widgets().iter().skip(1).filter(|widget| !widget.covered);
    let texts = shown.map(|widget| widget.name.to_lowercase());
    let signs = ["loading", "wait", "starting", "…", "..."];
    let is_waiting =
        |text: String| text.len() < LONGEST_NOTICE && signs.iter().any(|word| text.contains(word));
    texts.clone().filter(|text| !text.is_empty()).count() < 2 || texts.into_iter().any(is_waiting)
}
