//! Linux desktop programs: GTK 3 and 4, Qt and Swing. They are read through AT-SPI, and worked by real input on X11.
//!
//! A program is either started on a private desktop, anew at each reset, or attached to on the user's own.

mod acting;
mod activity;
mod attach;
mod bus;
mod complaints;
mod controls;
mod desktop;
mod home;
mod input;
mod observing;
mod program;
mod sandbox;
mod screen;
mod sight;
mod subject;
mod tree;
mod waiting;
mod windows;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use statewalk_ui::{Action, Cancel, Driver, Performed, Signal, Snapshot};

pub use attach::pick;
pub use desktop::{Desktop, missing_packages};
pub use program::LaunchOptions;
pub use sandbox::Sandbox;

use bus::{Bus, Events};
use input::Input;
use observing::WINDOWLESS_TIME;
use program::Program;
use screen::Screen;
use sight::{Addresses, Sight};
use subject::Subject;
use waiting::FRAME;

use crate::{Result, failed};

const MOST_DIALOGS: usize = 5;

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
    /// What the next screenshot is to show, once a control has been outlined in it.
    framing: Option<crate::area::Area>,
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
    pub fn launch(launch: LaunchOptions, settings: Settings) -> Result<Self> {
        let desktop = Desktop::start(launch.has_sandbox.then(Sandbox::find).transpose()?)?;
        let (screen, address) = (desktop.screen()?, desktop.bus_address());
        let helpers = desktop.processes().flat_map(activity::family).collect();
        let mut driver = Self::new(
            screen,
            &address,
            Subject::Started { program: None, desktop, launch: launch.into() },
            settings,
        )?;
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
            framing: None,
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
        self.settled_snapshot()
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
        let top = self.framing.take().or_else(|| self.area_of(self.sight.as_ref()?.top));
        Ok(top.and_then(|area| self.screen.jpeg(area)))
    }

    fn outline(&mut self, handle: statewalk_ui::Handle) -> Result<Option<statewalk_ui::Outline>> {
        let Some(&spot) = self.sight.as_ref().and_then(|sight| sight.spots.get(handle.0)) else {
            return Ok(None);
        };
        // The control may be in a window behind, or in a menu that reaches beyond its window.
        self.framing =
            self.area_of(spot.window).map(|window| window.around(spot.area).within(self.screen.area));
        Ok(self.framing.and_then(|whole| spot.area.outline_in(whole)))
    }
}

impl Linux {
    fn area_of(&self, window: u32) -> Option<crate::area::Area> {
        Some(self.clients().into_iter().find(|client| client.id == window)?.area)
    }
}

impl Drop for Linux {
    fn drop(&mut self) {
        let _ = self.input.take_keys_back(&self.screen).and_then(|()| self.screen.sync());
    }
}
