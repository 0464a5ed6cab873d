//! A program on Windows, through UI Automation.
//!
//! The calls to Windows stand behind [`Automation`], in `uia.rs`. What is decided here runs, and is tested, anywhere.

#[cfg(windows)]
mod uia;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use statewalk_ui::{DriverError, Gesture, Role, Signal, Snapshot};

#[cfg(windows)]
pub use uia::Uia;

use crate::native::{AppWindow, Area, Device, Element};
use crate::process::{Ending, Supervised};
use crate::{Result, failed};

/// How long an app has to react, and how long without an event counts as rest.
const REACTION: Duration = Duration::from_millis(150);
const QUIET: Duration = Duration::from_millis(60);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// A control pattern's method, or real input.
#[derive(Clone, Debug, PartialEq)]
pub enum UiaAction {
    Invoke,
    Expand,
    Collapse,
    Toggle,
    Select,
    SetValue(String),
    /// By percent of its range.
    SetRange(u8),
    ScrollToEnd,
    Close,
    Click,
    /// In the notation of `SendKeys`, such as `{ctrl}a`.
    Keys(String),
    Text(String),
}

pub trait Automation {
    /// The windows of a process that lie on the desktop, the one in front first, each with its whole tree from one
    /// cached read.
    fn windows(&mut self, process: u32) -> Result<Vec<Element>>;

    /// On the element of the last read with this key. Returns false if it lacks the pattern, or has gone.
    fn call(&mut self, key: &str, action: &UiaAction) -> bool;

    /// How many events have come so far.
    fn events(&self) -> usize;

    fn screenshot(&mut self, area: Area) -> Option<Vec<u8>>;
}

pub struct Windows<A> {
    automation: A,
    launch: Box<dyn Fn() -> Command>,
    name: String,
    process: Option<Supervised>,
    /// The key of the window that takes keys, and the area of all.
    top: (String, Area),
    events_at_read: usize,
    has_shown: bool,
}

/// The sequences of actions that would perform a gesture, the best first. A pattern needs no pointer and no free screen.
fn alternatives(gesture: &Gesture, widget: &Element) -> Vec<Vec<UiaAction>> {
    use UiaAction::*;
    let each = |actions: &[UiaAction]| actions.iter().map(|action| vec![action.clone()]).collect();
    match gesture {
        Gesture::Click => match (widget.expanded, widget.role()) {
            (Some(true), _) => each(&[Collapse, Click]),
            (Some(false), _) => each(&[Expand, Invoke, Click]),
            (_, Role::Checkbox) => each(&[Toggle, Click]),
            (_, Role::Radio | Role::Tab | Role::Option) => each(&[Select, Invoke, Click]),
            _ => each(&[Invoke, Toggle, Select, Click]),
        },
        Gesture::Type { text, .. } => {
            vec![vec![SetValue(text.clone())], vec![Keys("{ctrl}a{delete}".to_owned()), Text(text.clone())]]
        }
        Gesture::Key { key } => Vec::from_iter(keys(key).map(|keys| vec![Keys(keys)])),
        Gesture::Slide { percent } => each(&[SetRange(*percent)]),
        Gesture::Scroll => each(&[ScrollToEnd]),
        Gesture::CloseWindow => each(&[Close]),
        _ => Vec::new(),
    }
}

fn keys(chord: &str) -> Option<String> {
    let key = |name: &str| match name {
        "Control" => Some("{ctrl}".to_owned()),
        "Escape" => Some("{esc}".to_owned()),
        _ if !name.chars().all(|c| c.is_ascii_alphanumeric()) || name.is_empty() => None,
        _ if name.len() == 1 => Some(name.to_lowercase()),
        _ => Some(format!("{{{}}}", name.trim_start_matches("Arrow").to_lowercase())),
    };
    crate::keyboard::keys_in(chord).map(key).collect()
}

/// A window that is not the main one is a dialog. A message box may not say that it is modal, but it disables its owner.
fn arrange(mut windows: Vec<Element>) -> Option<(Element, String)> {
    let main = windows.iter().rposition(|window| window.role() == Role::Window && !window.is_modal);
    let mut root = windows.remove(main.or(windows.len().checked_sub(1))?);
    root.children.extend(windows.into_iter().rev());
    let mut top = root.key.clone();
    mark_dialogs(&mut root, &mut top);
    Some((root, top))
}

fn mark_dialogs(owner: &mut Element, top: &mut String) {
    let is_blocked = std::mem::take(&mut owner.disabled);
    if is_blocked {
        // What is under a dialog is covered, whatever it says of itself.
        owner.children.sort_by_key(|child| child.role() == Role::Window);
    }
    for dialog in owner.children.iter_mut().filter(|child| child.role() == Role::Window) {
        (dialog.takes_press, dialog.is_modal) = (Some(false), dialog.is_modal || is_blocked);
        top.clone_from(&dialog.key);
        mark_dialogs(dialog, top);
    }
}

impl<A: Automation> Windows<A> {
    pub fn new(automation: A, name: &str, launch: impl Fn() -> Command + 'static) -> Self {
        let (launch, name) = (Box::new(launch), name.to_owned());
        let (process, top, events_at_read, has_shown) = Default::default();
        Self { automation, launch, name, process, top, events_at_read, has_shown }
    }

    /// Waits until events have come and stopped, or none has come.
    fn await_rest(&self, mut seen: usize) {
        let (began, mut until) = (Instant::now(), Instant::now() + REACTION);
        while Instant::now() < until && began.elapsed() < LONGEST_WAIT {
            std::thread::sleep(Duration::from_millis(5));
            if std::mem::replace(&mut seen, self.automation.events()) != seen {
                until = Instant::now() + QUIET;
            }
        }
    }
}

impl<A: Automation> Device for Windows<A> {
    fn restart(&mut self) -> Result<()> {
        (self.process, self.has_shown) = (None, false);
        let mut command = (self.launch)();
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Supervised::spawn(&mut command, Ending::Ask);
        self.process = Some(process.map_err(|error| failed(format!("cannot start {}: {error}", self.name)))?);
        Ok(())
    }

    fn read(&mut self, signals: &mut Vec<Signal>) -> Result<Option<AppWindow>> {
        let Some(process) = &mut self.process else { return Ok(None) };
        match process.status() {
            Some(status) if status.success() && self.has_shown => {
                let ended = Snapshot::ended(&self.name);
                return Ok(Some(AppWindow::main(ended.url.clone(), ended.title(), Element::default())));
            }
            Some(status) if status.success() => {
                let advice = "if it only starts another program, name that";
                return Err(failed(format!("{} ended before it showed a window; {advice}", self.name)));
            }
            Some(status) => {
                let how = format!("ended with {status}");
                signals.push(Signal::Died { how, last_lines: Vec::new(), stack: Vec::new() });
                return Err(DriverError::Crashed);
            }
            None => self.events_at_read = self.automation.events(),
        }
        let Some((root, top)) = arrange(self.automation.windows(process.id())?) else { return Ok(None) };
        let windows = root.all().filter(|element| matches!(element.role(), Role::Window | Role::Menu));
        (self.top, self.has_shown) =
            ((top, windows.fold(root.area, |all, window| all.around(window.area))), true);
        Ok(Some(AppWindow::main(Snapshot::desktop_url(&self.name, ""), &root.name.clone(), root)))
    }

    fn may_have_changed(&mut self) -> bool {
        let has_events = self.automation.events() != self.events_at_read;
        if has_events {
            self.await_rest(self.events_at_read);
        }
        has_events
    }

    fn act(&mut self, gesture: &Gesture, target: Option<&Element>, _: &mut Vec<Signal>) -> Result<bool> {
        let (window, seen) =
            (Element { key: self.top.0.clone(), ..Element::default() }, self.automation.events());
        let target = target.unwrap_or(&window);
        let mut works = |action: &UiaAction| self.automation.call(&target.key, action);
        let is_done = alternatives(gesture, target).iter().any(|way| way.iter().all(&mut works));
        if is_done {
            self.await_rest(seen);
        }
        Ok(is_done)
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.automation.screenshot(self.top.1))
    }

    fn extent(&mut self) -> Area {
        self.top.1
    }
}
