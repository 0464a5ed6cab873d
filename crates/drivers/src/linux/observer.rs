//! Starts a program, reads it until what it shows is complete, and reports how it ended if it has.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_ui::text::one_line;
use statewalk_ui::{Cancel, DriverError, Signal};
use zbus::block_on;

use super::accessibility::bus::{AccessibilityBus, EventCounter};
use super::accessibility::snapshot::{DesktopSnapshot, WindowAddresses};
use super::accessibility::windows;
use super::program::launch::ProgramProcess;
use super::program::{TestedProgram, stderr};
use super::waiting::{FRAME, IdleWaiter, process_tree};
use super::x11::{X11Display, X11Window};
use crate::area::Area;
use crate::{Result, failed};

const START_TIME: Duration = Duration::from_secs(30);
/// How long a program may be between two windows, or take to end after its last.
const WINDOWLESS_TIME: Duration = Duration::from_secs(3);
/// How long a menu may take to open, or a new window to tell what it holds.
const OPENING_TIME: Duration = Duration::from_millis(700);
const LAST_LINES: usize = 4;
/// How long a quiet program may take to start something by a timer.
const LATE: Duration = Duration::from_secs(1);

/// The settings of the driver, whether it starts its program or attaches to it.
#[derive(Clone)]
pub struct Settings {
    pub hang_after: Duration,
    pub bounds: bool,
    pub cancel: Cancel,
}

pub struct ProgramObserver {
    display: Arc<X11Display>,
    pub bus: AccessibilityBus,
    pub waiter: IdleWaiter,
    pub program: TestedProgram,
    pub signals: Vec<Signal>,
    /// The count of events when the program was last read.
    events_seen: usize,
    has_ever_started: bool,
    run: ProgramState,
}

/// What is known of the program since it was last started.
#[derive(Default)]
struct ProgramState {
    is_starting: bool,
    addresses: WindowAddresses,
    /// The last lines of its standard error.
    last_lines: Vec<String>,
    /// The name of the menu that the last click should open.
    opening: Option<String>,
    /// The windows that report nothing through accessibility, and have been waited for in vain.
    silent_windows: HashSet<u32>,
}

impl ProgramObserver {
    pub fn new(
        display: Arc<X11Display>,
        address: &str,
        program: TestedProgram,
        settings: Settings,
    ) -> Result<Self> {
        let (sender, desktop_processes) = match &program {
            TestedProgram::Started { desktop, .. } => {
                (None, desktop.processes().flat_map(process_tree).collect())
            }
            TestedProgram::Attached(running) => (Some(&running.application), Vec::new()),
        };
        let bus = AccessibilityBus::connect(address, settings.hang_after)?;
        let events = EventCounter::listen(address, sender, settings.hang_after)?;
        let waiter = IdleWaiter { events, desktop_processes, cancel: settings.cancel, timeouts: 0 };
        let (signals, events_seen, has_ever_started, run) = Default::default();
        Ok(Self { display, bus, waiter, program, signals, events_seen, has_ever_started, run })
    }

    /// The program's process id, if other programs share its desktop.
    pub fn shared_process(&self) -> Option<u32> {
        if let TestedProgram::Attached(running) = &self.program { Some(running.process) } else { None }
    }

    /// Starts the program anew, and calls `before_start` once the old one has gone. Returns false, and leaves the
    /// program running, if it was attached to.
    pub fn restart(&mut self, before_start: impl FnOnce() -> Result<()>) -> Result<bool> {
        (self.run.opening, self.waiter.timeouts) = (None, 0);
        let TestedProgram::Started { process, desktop, launch } = &mut self.program else { return Ok(false) };
        *process = None;
        // A program that allows one instance would hand over to the one that is dying.
        let began = Instant::now();
        while !self.display.clients().is_empty() && began.elapsed() < WINDOWLESS_TIME {
            std::thread::sleep(Duration::from_millis(2));
        }
        before_start()?;
        self.display.sync()?;
        *process = Some(ProgramProcess::start(launch, desktop)?);
        self.run = ProgramState { is_starting: true, ..ProgramState::default() };
        Ok(true)
    }

    pub fn expect_menu(&mut self, name: Option<String>) {
        self.run.opening = name;
    }

    pub fn settle(&mut self, quiet: Duration) -> Result<()> {
        self.display.sync()?;
        self.waiter.settle(self.program.process(), quiet)
    }

    /// Waits a little for work that starts late. Returns whether the program did anything.
    pub fn await_late_work(&mut self) -> Result<bool> {
        let began = Instant::now();
        while began.elapsed() < LATE {
            self.read_errors();
            let had_event = self.waiter.events.count() != self.events_seen;
            if had_event || !self.signals.is_empty() || self.program.ending().is_some() {
                return Ok(true);
            }
            self.waiter.pause(FRAME)?;
        }
        Ok(false)
    }

    /// Returns `None` if the program has ended with no failure.
    pub fn settled_snapshot(&mut self) -> Result<Option<DesktopSnapshot>> {
        let (began, mut first_shown) = (Instant::now(), None);
        loop {
            self.settle(FRAME)?;
            self.read_errors();
            self.events_seen = self.waiter.events.count();
            let is_late = began.elapsed() > if self.run.is_starting { START_TIME } else { WINDOWLESS_TIME };
            // A program that is still starting does not answer, and has not hung.
            let is_up = !self.run.is_starting || is_late || !self.clients().is_empty();
            let (shown, unknown) = if is_up { self.read()? } else { (None, Vec::new()) };
            if let Some(failure) = self.program.ending() {
                return self.ended(failure);
            }
            match shown {
                Some(shown) => {
                    let has_waited = first_shown.get_or_insert_with(Instant::now).elapsed() > OPENING_TIME;
                    if self.is_complete(&shown, &unknown) || has_waited {
                        self.run.silent_windows.extend(unknown.iter().map(|client| client.id));
                        (self.run.opening, self.run.is_starting, self.has_ever_started) = (None, false, true);
                        return Ok(Some(shown));
                    }
                }
                None if is_late => return self.without_window(&unknown),
                None => {}
            }
        }
    }

    pub fn area_of(&self, window: u32) -> Option<Area> {
        Some(self.clients().into_iter().find(|client| client.id == window)?.area)
    }

    /// The program's own windows, from the bottom up.
    pub fn clients(&self) -> Vec<X11Window> {
        let (mut clients, owner) = (self.display.clients(), self.shared_process());
        clients.retain(|client| owner.is_none() || client.process == owner);
        clients
    }

    /// Returns what is shown right now, and the windows that report nothing through accessibility.
    pub fn read(&mut self) -> Result<(Option<DesktopSnapshot>, Vec<X11Window>)> {
        let applications = match &self.program {
            TestedProgram::Started { .. } => block_on(self.bus.applications()),
            TestedProgram::Attached(running) => vec![running.application.clone()],
        };
        let windows = block_on(windows::read(&self.bus, &applications, || {
            (self.clients(), self.display.popups(self.shared_process()))
        }));
        // A critical that comes while a program at rest is read has been set off by the reading.
        let known = self.signals.len();
        self.read_errors();
        if self.waiter.events.count() == self.events_seen {
            let is_critical = |signal: &mut Signal| matches!(signal, Signal::ConsoleError { .. });
            self.signals.extract_if(known.., is_critical).for_each(drop);
        }
        if self.bus.is_stuck.replace(false) {
            return Err(DriverError::Hung);
        }
        let (name, screen) = (self.program.name(), self.display.area);
        Ok((DesktopSnapshot::of(&windows, name, screen, &mut self.run.addresses), windows.unknown))
    }

    /// Reads what the program has written to standard error.
    fn read_errors(&mut self) {
        let errors = self.program.started().map(ProgramProcess::errors).unwrap_or_default();
        for failure in stderr::failures_in(&errors, self.run.is_starting) {
            // One failed assertion brings others in its wake.
            let is_critical = |signal: &Signal| matches!(signal, Signal::ConsoleError { .. });
            if !is_critical(&failure) || !self.signals.iter().any(is_critical) {
                self.signals.push(failure);
            }
        }
        let is_relevant = |line: &&str| !line.trim().is_empty() && !line.starts_with("Picked up JAVA_TOOL");
        let last = errors.lines().filter(is_relevant).tail(LAST_LINES);
        self.run.last_lines.extend(last.map(|line| one_line(line, 200)));
        self.run.last_lines.drain(..self.run.last_lines.len().saturating_sub(LAST_LINES));
    }

    fn ended(&mut self, failure: Option<String>) -> Result<Option<DesktopSnapshot>> {
        self.read_errors();
        if !self.has_ever_started {
            let (name, how) = (self.program.name(), failure.as_deref().unwrap_or("ended"));
            let lines = &self.run.last_lines;
            let output = if lines.is_empty() { "nothing".to_owned() } else { lines.join(" | ") };
            return Err(failed(format!("{name} {how} before it showed a window, and said: {output}")));
        }
        let Some(how) = failure else { return Ok(None) };
        self.signals.push(Signal::Died { stack: Vec::new(), how, last_lines: self.run.last_lines.clone() });
        Err(DriverError::Crashed)
    }

    fn without_window(&mut self, unknown: &[X11Window]) -> Result<Option<DesktopSnapshot>> {
        let problem = match &self.program {
            TestedProgram::Attached(_) => "has no window any more, and statewalk cannot start it again",
            _ if self.has_ever_started && self.run.is_starting => return Err(DriverError::Hung),
            _ if self.has_ever_started => return Ok(None),
            _ if unknown.is_empty() => &format!("showed no window in {} s", START_TIME.as_secs()),
            _ => {
                "shows a window, but tells nothing through accessibility; GTK and Qt do, and Swing with libatk-wrapper-java-jni"
            }
        };
        Err(failed(format!("{} {problem}", self.program.name())))
    }

    fn is_complete(&self, shown: &DesktopSnapshot, unknown: &[X11Window]) -> bool {
        let is_open = |name: &String| {
            shown.snapshot.iter().any(|(_, widget)| widget.name == *name && widget.expanded == Some(true))
        };
        unknown.iter().all(|client| self.run.silent_windows.contains(&client.id))
            && self.run.opening.as_ref().is_none_or(is_open)
            && (self.waiter.events.count() == self.events_seen || self.waiter.timeouts > 0)
    }
}
