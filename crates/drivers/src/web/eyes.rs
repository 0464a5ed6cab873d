//! Waits for a window to settle, and joins the views of its frames into one snapshot.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use statewalk_ui::{Abilities, Digest, Handle, Role, Signal, Snapshot, Widget, WindowKind};

use super::{CALL_LIMIT, Tabs};
use crate::Result;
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

    pub fn observe(&mut self, browser: &mut impl Tabs) -> Result<Snapshot> {
        let at_start = std::mem::take(&mut self.at_start) && !self.start_stays_empty;
        let started = Instant::now();
        let known_markup = self.markup.len();
        let mut snapshot = self.settled(browser)?;
        let is_failure = |signal: &Signal| matches!(signal, Signal::Http { status: 500.., .. });
        let failed = browser.signals().iter().any(is_failure)
            || Signal::status_of(&snapshot, browser.signals()).is_some();
        while at_start && !failed && is_empty(&snapshot) && !self.start_stays_empty {
            self.start_stays_empty =
                started.elapsed() > if is_splash(&snapshot) { START_LIMIT } else { TEXT_LIMIT };
            if let Some(window) = browser.top() {
                let changed = browser.ask::<Option<bool>>(&window, "awaitChange", json!([500]))?;
                self.start_stays_empty |= changed == Some(None);
            }
            snapshot = self.settled(browser)?;
        }
        if is_empty(&snapshot) && self.wait(browser)? {
            snapshot = self.settled(browser)?;
        }
        let kinds = self.markup.len() - known_markup;
        browser.signals().extend((kinds > 0).then_some(Signal::Drew { kinds }));
        if snapshot.window == WindowKind::Native {
            snapshot.page_behind =
                self.last.take().map(|last| last.page_behind.clone().unwrap_or_else(|| Arc::new(last)));
        }
        self.last = Some(snapshot.clone());
        Ok(snapshot)
    }

    pub fn wait(&mut self, browser: &mut impl Tabs) -> Result<bool> {
        let mut any = false;
        for frames in &self.frames {
            if browser.dialog().is_none() {
                any |= browser.ask(&frames[0], "awaitLeftovers", json!([LEFTOVER_MS]))?.unwrap_or(true);
            }
        }
        Ok(any)
    }

    fn settled(&mut self, browser: &mut impl Tabs) -> Result<Snapshot> {
        let mut latest = None;
        let began = Instant::now();
        for _ in (0..MOST_LOOKS).take_while(|_| began.elapsed() < CALL_LIMIT) {
            browser.await_loading()?;
            if let Some(dialog) = browser.dialog() {
                return Ok(dialog.snapshot.clone());
            }
            let (Some(window), changes) = (browser.top(), browser.changes()) else { break };
            latest = self.look(browser, &window)?;
            if browser.is_at_rest(changes, latest.is_some())? {
                break;
            }
        }
        Ok(latest.unwrap_or_else(|| Snapshot::new(String::new(), WindowKind::Main, Vec::new())))
    }

    fn look(&mut self, browser: &mut impl Tabs, window: &str) -> Result<Option<Snapshot>> {
        // What a frame does may end in a message to its parent, so it settles first.
        if let Some(frame) = self.acted_in.take() {
            self.settle(browser, &frame)?;
        }
        browser.name_frames()?;
        self.frames.clear();
        self.sources.clear();
        let mut widgets = Vec::new();
        let Some(url) = self.add_frame(browser, vec![window.to_owned()], 0, &mut widgets)? else {
            return Ok(None);
        };
        if url.starts_with(Snapshot::ERROR_PAGE) {
            widgets = vec![Widget::new(0, Role::Window, "The browser's error page", Abilities::empty())];
        }
        let mut snapshot = Snapshot::new(url, browser.kind_of_top(), widgets);
        snapshot.can_go_back = browser.can_go_back()?;
        Ok(Some(snapshot))
    }

    /// Appends the widgets of `frames[0]` and of the frames in it. Returns its address.
    fn add_frame(
        &mut self,
        browser: &mut impl Tabs,
        frames: Vec<String>,
        depth: u16,
        widgets: &mut Vec<Widget>,
    ) -> Result<Option<String>> {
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
            let inner = each.frame.filter(|_| !widget.covered && self.frames.len() < MOST_FRAMES);
            let inner_depth = widget.depth.saturating_add(1);
            self.sources.push((number, index));
            widgets.push(widget);
            if let Some(inner) = inner.filter(|_| browser.dialog().is_none())
                && browser.is_own(&inner, &frames[0])?
            {
                let start = widgets.len();
                let url = self.add_frame(browser, [&[inner], &frames[..]].concat(), inner_depth, widgets)?;
                if url.is_some_and(|url| url.starts_with(Snapshot::ERROR_PAGE)) {
                    widgets.truncate(start);
                    self.sources.truncate(start);
                }
            }
        }
        Ok(Some(view.url))
    }

    fn settle(&mut self, browser: &mut impl Tabs, frame: &str) -> Result<Option<View>> {
        let mut view = self.ask_to_settle(browser, frame, if self.hurries { "ask" } else { "real" })?;
        while view.as_ref().is_some_and(|view| view.widgets.is_none()) {
            browser.await_loading()?;
            if browser.dialog().is_some() {
                return Ok(None);
            }
            if !browser.signals().contains(&Signal::Hurried) {
                browser.signals().push(Signal::Hurried);
            }
            view = self.ask_to_settle(browser, frame, "skip")?;
        }
        Ok(view)
    }

    fn ask_to_settle(&mut self, browser: &mut impl Tabs, frame: &str, pace: &str) -> Result<Option<View>> {
        let is_new = browser.is_new(frame);
        let lessons: Vec<_> = self.lessons.iter().filter(|_| is_new).collect();
        let settings = json!({ "withBounds": browser.settings().bounds, "withIds": browser.settings().ids, "isPatient": browser.settings().patient });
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
