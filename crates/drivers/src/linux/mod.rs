//! Drives Linux desktop programs: GTK 3 and 4, Qt and Swing. They are read through AT-SPI, and get real input on X11.
//!
//! A program is either started on a private desktop, anew at each reset, or attached to on the user's own desktop.

mod accessibility;
mod gestures;
mod observer;
mod program;
mod waiting;
mod x11;

use std::sync::Arc;

use statewalk_ui::{Action, ActionResult, Driver, Handle, Signal, Snapshot, WidgetOutline};

pub use observer::Settings;
pub use program::attach::pick;
pub use program::desktop::{Desktop, missing_packages};
pub use program::launch::LaunchOptions;
pub use program::sandbox::Sandbox;

use accessibility::bus::AccessibilityBus;
use accessibility::snapshot::DesktopSnapshot;
use observer::ProgramObserver;
use program::{TestedProgram, attach};
use x11::X11Display;
use x11::input::InputInjector;

use crate::Result;
use crate::area::{Area, with_bounds};

pub struct Linux {
    // The input gives back its keys before the observer ends the desktop.
    input: InputInjector,
    display: Arc<X11Display>,
    observer: ProgramObserver,
    wants_bounds: bool,
    /// The area that the next screenshot is to show, once a control has been outlined in it.
    framing: Option<Area>,
    shown: Option<DesktopSnapshot>,
}

impl Linux {
    pub fn launch(launch: LaunchOptions, settings: Settings) -> Result<Self> {
        let desktop = Desktop::start(launch.has_sandbox.then(Sandbox::find).transpose()?)?;
        let (display, address) = (desktop.display()?, desktop.bus_address());
        let program = TestedProgram::Started { process: None, desktop, launch: launch.into() };
        Self::new(display, &address, program, settings)
    }

    pub fn attach(name: &str, settings: Settings) -> Result<Self> {
        let display = X11Display::of_user()?;
        let address = attach::bus_address(&display)?;
        let running = attach::find(&AccessibilityBus::connect(&address, settings.hang_after)?, name)?;
        Self::new(display, &address, TestedProgram::Attached(running), settings)
    }

    fn new(display: X11Display, address: &str, program: TestedProgram, settings: Settings) -> Result<Self> {
        let (display, wants_bounds) = (Arc::new(display), settings.bounds);
        let input = InputInjector::new(Arc::clone(&display))?;
        let observer = ProgramObserver::new(Arc::clone(&display), address, program, settings)?;
        Ok(Self { input, display, observer, wants_bounds, framing: None, shown: None })
    }

    /// Returns what is shown right now, with no wait for the program to become idle.
    pub fn observe_now(&mut self) -> Result<Option<Snapshot>> {
        Ok(self.observer.read()?.0.map(|shown| shown.snapshot))
    }
}

impl Driver for Linux {
    fn reset(&mut self) -> Result<()> {
        self.shown = None;
        let has_restarted = self.observer.restart(|| self.input.point(self.display.area.at(100, 100)))?;
        if has_restarted { Ok(()) } else { self.close_dialogs() }
    }

    fn observe(&mut self) -> Result<Snapshot> {
        self.shown = None;
        self.shown = self.observer.settled_snapshot()?;
        let Some(shown) = &self.shown else { return Ok(Snapshot::ended(self.observer.program.name())) };
        let areas = shown.placements.iter().map(|placement| placement.area);
        Ok(if self.wants_bounds { with_bounds(&shown.snapshot, areas) } else { shown.snapshot.clone() })
    }

    fn perform(&mut self, action: &Action) -> Result<ActionResult> {
        self.shown.take().map_or(Ok(ActionResult::Refused), |shown| self.act(&shown, action))
    }

    fn wait(&mut self) -> Result<bool> {
        Ok(self.shown.is_some() && self.observer.await_late_work()?)
    }

    fn signals(&mut self) -> Vec<Signal> {
        std::mem::take(&mut self.observer.signals)
    }

    fn recover(&mut self) -> Result<()> {
        self.observer.bus.is_stuck.set(false);
        Ok(())
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        let top = self.framing.take().or_else(|| self.observer.area_of(self.shown.as_ref()?.top));
        Ok(top.and_then(|area| self.display.jpeg(area)))
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<WidgetOutline>> {
        let placement = self.shown.as_ref().and_then(|shown| shown.placements.get(handle.0));
        let Some(placement) = placement else { return Ok(None) };
        // The control may be in a window behind, or in a menu that reaches beyond its window.
        let window = self.observer.area_of(placement.window);
        self.framing = window.map(|window| window.around(placement.area).within(self.display.area));
        Ok(self.framing.and_then(|whole| placement.area.outline_in(whole)))
    }
}
