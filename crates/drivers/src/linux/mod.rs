//! Linux desktop programs: GTK 3 and 4, Qt and Swing. They are read through AT-SPI, and worked by real input on X11.
//!
//! A program is either started on a private desktop, anew at each reset, or attached to on the user's own.

mod acting;
mod activity;
mod area;
mod attach;
mod bus;
mod complaints;
mod controls;
mod desktop;
mod home;
mod input;
mod program;
mod sandbox;
mod screen;
mod sight;
mod tree;
mod waiting;
mod windows;

use std::collections::HashSet;
use std::fmt::Display;
use std::time::{Duration, Instant};

use statewalk_ui::text::one_line;
use statewalk_ui::{Action, Cancel, Driver, DriverError, Performed, Signal, Snapshot};
use zbus::block_on;

pub use attach::pick;
pub use desktop::{Desktop, missing_packages};
pub use program::Launch;
pub use sandbox::Sandbox;

use attach::Running;
use bus::{Bus, Events};
use input::Input;
use program::Program;
use screen::{Client, Screen};
use sight::{Addresses, Sight};
use waiting::FRAME;

type Result<T> = std::result::Result<T, DriverError>;

fn failed(error: impl Display) -> DriverError {
    DriverError::Environment(error.to_string())
}

const START_TIME: Duration = Duration::from_secs(30);
/// How long a program may be between two windows, or take to end after its last.
const WINDOWLESS_TIME: Duration = Duration::from_secs(3);
/// How long a menu may take to open, or a new window to tell what it holds.
const OPENING_TIME: Duration = Duration::from_millis(700);
const LAST_LINES: usize = 4;
const MOST_DIALOGS: usize = 5;

enum Subject {
    // The program is dropped before its desktop.
    Started { program: Option<Program>, desktop: Desktop, launch: Launch },
    Attached(Running),
}

impl Subject {
    fn name(&self) -> &str {
        match self {
            Self::Started { launch, .. } => launch.name(),
            Self::Attached(running) => &running.name,
        }
    }

    fn program(&mut self) -> Option<&mut Program> {
        if let Self::Started { program, .. } = self { program.as_mut() } else { None }
    }

    fn process(&self) -> Option<u32> {
        match self {
            Self::Started { program, .. } => program.as_ref().map(Program::id),
            Self::Attached(running) => Some(running.process),
        }
    }

    /// Its process, if other programs share its desktop.
    fn shared_process(&self) -> Option<u32> {
        self.process().filter(|_| matches!(self, Self::Attached(_)))
    }

    fn ending(&mut self) -> Option<Option<String>> {
        self.program()?.ending()
    }
}

pub struct Linux {
    screen: Screen,
    input: Input,
    bus: Bus,
    events: Events,
    subject: Subject,
    /// The processes of a private desktop.
    helpers: Vec<String>,
    cancel: Cancel,
    wants_bounds: bool,
    sight: Option<Sight>,
    addresses: Addresses,
    signals: Vec<Signal>,
    last_lines: Vec<String>,
    /// The count of events when the program was last read.
    events_seen: usize,
    /// How many waits in a row have ended with the program still at work.
    restless: u32,
    /// The menu that the last click should open.
    opening: Option<String>,
    /// The windows that have been waited for in vain.
    mute: HashSet<u32>,
    is_starting: bool,
    has_ever_started: bool,
}

/// What a driver is told, however it comes by its program.
#[derive(Clone)]
pub struct Settings {
    pub hang_after: Duration,
    pub bounds: bool,
    pub cancel: Cancel,
}

impl Linux {
    pub fn launch(launch: Launch, settings: Settings) -> Result<Self> {
        let desktop = Desktop::start(launch.has_sandbox.then(Sandbox::find).transpose()?)?;
        let (screen, address) = (desktop.screen()?, desktop.bus_address());
        let helpers = desktop.processes().flat_map(activity::family).collect();
        let mut driver =
            Self::new(screen, &address, Subject::Started { program: None, desktop, launch }, settings)?;
        driver.helpers = helpers;
        Ok(driver)
    }

    pub fn attach(name: &str, settings: Settings) -> Result<Self> {
        let screen = Screen::of_user()?;
        let address = attach::bus_address(&screen)?;
        let running = attach::find(&Bus::connect(&address, settings.hang_after)?, name)?;
        Self::new(screen, &address, Subject::Attached(running), settings)
    }

    fn new(screen: Screen, address: &str, subject: Subject, settings: Settings) -> Result<Self> {
        let sender =
            if let Subject::Attached(running) = &subject { Some(&running.application) } else { None };
        Ok(Self {
            input: Input::new(&screen)?,
            bus: Bus::connect(address, settings.hang_after)?,
            events: Events::listen(address, sender, settings.hang_after)?,
            screen,
            subject,
            helpers: Vec::new(),
            cancel: settings.cancel,
            wants_bounds: settings.bounds,
            sight: None,
            addresses: Addresses::default(),
            signals: Vec::new(),
            last_lines: Vec::new(),
            events_seen: 0,
            restless: 0,
            opening: None,
            mute: HashSet::new(),
            is_starting: false,
            has_ever_started: false,
        })
    }

    fn clients(&self) -> Vec<Client> {
        let (mut clients, owner) = (self.screen.clients(), self.subject.shared_process());
        clients.retain(|client| owner.is_none() || client.process == owner);
        clients
    }

    /// What is shown right now, and the windows that tell nothing of themselves.
    fn look(&mut self) -> Result<(Option<Sight>, Vec<Client>)> {
        let applications = match &self.subject {
            Subject::Started { .. } => block_on(self.bus.applications()),
            Subject::Attached(running) => vec![running.application.clone()],
        };
        let windows = block_on(windows::read(&self.bus, &applications, || {
            (self.clients(), self.screen.popups(self.subject.shared_process()))
        }));
        // A critical that comes while a program at rest is read has been set off by the reading.
        let known = self.signals.len();
        self.listen();
        if self.events.count() == self.events_seen {
            self.signals
                .extract_if(known.., |signal| matches!(signal, Signal::ConsoleError { .. }))
                .for_each(drop);
        }
        if self.bus.is_stuck.replace(false) {
            return Err(DriverError::Hung);
        }
        Ok((Sight::of(&windows, self.subject.name(), self.screen.area, &mut self.addresses), windows.unknown))
    }

    /// Takes in what the program has written to standard error.
    fn listen(&mut self) {
        let errors = self.subject.program().map(Program::errors).unwrap_or_default();
        for complaint in complaints::complaints(&errors, self.is_starting) {
            // One failed assertion brings others in its wake.
            let is_critical = |signal: &Signal| matches!(signal, Signal::ConsoleError { .. });
            if !is_critical(&complaint) || !self.signals.iter().any(is_critical) {
                self.signals.push(complaint);
            }
        }
        let lines =
            errors.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Picked up JAVA_TOOL"));
        self.last_lines.extend(
            lines
                .rev()
                .take(LAST_LINES)
                .map(|line| one_line(line, 200))
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
        self.last_lines.drain(..self.last_lines.len().saturating_sub(LAST_LINES));
    }

    fn ended(&mut self, failure: Option<String>) -> Result<Snapshot> {
        self.listen();
        if !self.has_ever_started {
            let how = failure.as_deref().unwrap_or("ended");
            let said =
                if self.last_lines.is_empty() { "nothing".to_owned() } else { self.last_lines.join(" | ") };
            return Err(failed(format!(
                "{} {how} before it showed a window, and said: {said}",
                self.subject.name()
            )));
        }
        let Some(how) = failure else { return Ok(Snapshot::ended(self.subject.name())) };
        self.signals.push(Signal::Died { how, last_lines: self.last_lines.clone() });
        Err(DriverError::Crashed)
    }

    fn without_window(&mut self, unknown: &[Client]) -> Result<Snapshot> {
        let name = self.subject.name();
        match &self.subject {
            Subject::Attached(_) => {
                Err(failed(format!("{name} has no window any more, and statewalk cannot start it again")))
            }
            _ if self.has_ever_started && self.is_starting => Err(DriverError::Hung),
            _ if self.has_ever_started => Ok(Snapshot::ended(name)),
            _ if unknown.is_empty() => {
                Err(failed(format!("{name} showed no window in {} s", START_TIME.as_secs())))
            }
            _ => Err(failed(format!(
                "{name} shows a window, but tells nothing through accessibility; GTK and Qt do, and Swing with libatk-wrapper-java-jni"
            ))),
        }
    }

    fn is_complete(&self, sight: &Sight, unknown: &[Client]) -> bool {
        let is_open = |name: &String| {
            sight.snapshot.iter().any(|(_, widget)| widget.name == *name && widget.expanded == Some(true))
        };
        unknown.iter().all(|client| self.mute.contains(&client.id))
            && self.opening.as_ref().is_none_or(is_open)
            && (self.events.count() == self.events_seen || self.restless > 0)
    }

    fn keep(&mut self, sight: Sight) -> Snapshot {
        let mut widgets = sight.snapshot.widgets().to_vec();
        for (widget, spot) in widgets.iter_mut().zip(&sight.spots).filter(|_| self.wants_bounds) {
            widget.bounds = Some([spot.area.x, spot.area.y, spot.area.width, spot.area.height]);
        }
        let snapshot = Snapshot::new(sight.snapshot.url.clone(), sight.snapshot.window, widgets);
        (self.sight, self.opening, self.is_starting, self.has_ever_started) =
            (Some(sight), None, false, true);
        snapshot
    }

    fn close_dialogs(&mut self) -> Result<()> {
        for _ in 0..MOST_DIALOGS {
            let Some(sight) = self.look()?.0 else { break };
            self.close_popups(&sight)?;
            if sight.top == sight.spots[0].window || !self.close_top(&sight)? {
                break;
            }
            self.settle(FRAME)?;
        }
        Ok(())
    }
}

impl Driver for Linux {
    fn reset(&mut self) -> Result<()> {
        (self.sight, self.opening, self.restless) = (None, None, 0);
        let Subject::Started { program, desktop, launch } = &mut self.subject else {
            return self.close_dialogs();
        };
        *program = None;
        // A program that allows one instance would hand over to the one that is dying.
        let began = Instant::now();
        while !self.screen.clients().is_empty() && began.elapsed() < WINDOWLESS_TIME {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.input.point(&self.screen, self.screen.area.at(100, 100))?;
        self.screen.sync()?;
        *program = Some(Program::start(launch, desktop)?);
        (self.addresses, self.is_starting) = (Addresses::default(), true);
        self.last_lines.clear();
        self.mute.clear();
        Ok(())
    }

    fn restore_session(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn save_session(&mut self) -> Result<()> {
        Ok(())
    }

    fn observe(&mut self) -> Result<Snapshot> {
        self.sight = None;
        let (began, mut first_sight) = (Instant::now(), None);
        loop {
            self.settle(FRAME)?;
            self.listen();
            self.events_seen = self.events.count();
            let is_late = began.elapsed() > if self.is_starting { START_TIME } else { WINDOWLESS_TIME };
            // One that is still starting does not answer, and has not hung.
            let is_up = !self.is_starting || is_late || !self.clients().is_empty();
            let (sight, unknown) = if is_up { self.look()? } else { (None, Vec::new()) };
            if let Some(failure) = self.subject.ending() {
                return self.ended(failure);
            }
            match sight {
                Some(sight) => {
                    let has_waited = first_sight.get_or_insert_with(Instant::now).elapsed() > OPENING_TIME;
                    if self.is_complete(&sight, &unknown) || has_waited {
                        self.mute.extend(unknown.iter().map(|client| client.id));
                        return Ok(self.keep(sight));
                    }
                }
                None if is_late => return self.without_window(&unknown),
                None => {}
            }
        }
    }

    fn perform(&mut self, action: &Action) -> Result<Performed> {
        self.sight.take().map_or(Ok(Performed::Refused), |sight| self.act(&sight, action))
    }

    fn wait(&mut self) -> Result<bool> {
        self.await_late_work()
    }

    fn signals(&mut self) -> Vec<Signal> {
        std::mem::take(&mut self.signals)
    }

    fn recover(&mut self) -> Result<()> {
        self.bus.is_stuck.set(false);
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        let top = self
            .sight
            .as_ref()
            .and_then(|sight| self.clients().into_iter().find(|client| client.id == sight.top));
        Ok(top.and_then(|client| self.screen.jpeg(client.area)))
    }
}

impl Drop for Linux {
    fn drop(&mut self) {
        let _ = self.input.take_keys_back(&self.screen).and_then(|()| self.screen.sync());
    }
}
