//! The one driver of Android, iOS and Windows. A platform is a thin [`Device`]; waiting, naming and aiming are here.

mod element;
mod snapshot;
pub mod source;

use std::time::{Duration, Instant};

use statewalk_ui::{
    Action, ActionResult, Cancel, Driver, DriverError, Gesture, Handle, Signal, Snapshot, WidgetOutline,
};

pub use element::{Area, Element};
pub use snapshot::{AppWindow, DeviceSnapshot};

use crate::Result;
use crate::area::with_bounds;

/// How long an app may show nothing as it starts, and how long it is waited for while it says that it is at work.
const START_LIMIT: Duration = Duration::from_secs(20);
const BUSY_LIMIT: Duration = Duration::from_secs(5);
/// After this many reads, a screen that keeps changing is taken as it is.
const MOST_READS: usize = 4;
/// However slow a read is, the driver gets this many reads to return to the app.
const MOST_RETURNS: usize = 7;

pub trait Device {
    /// Forgets the app's data, and starts it.
    fn restart(&mut self) -> Result<()>;

    /// Fails if the app has crashed or hangs. Returns `None` while it has no window.
    fn read(&mut self, signals: &mut Vec<Signal>) -> Result<Option<AppWindow>>;

    /// Gives the app a moment. Returns whether the screen may have changed since it was read.
    fn may_have_changed(&mut self) -> bool;

    /// Returns whether it could be done.
    fn act(&mut self, gesture: &Gesture, target: Option<&Element>, signals: &mut Vec<Signal>)
    -> Result<bool>;

    /// Returns a JPEG.
    fn screenshot(&mut self) -> Result<Option<Vec<u8>>>;

    /// The area that a screenshot shows.
    fn extent(&mut self) -> Area;

    fn recover(&mut self) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone)]
pub struct Settings {
    pub bounds: bool,
    pub cancel: Cancel,
}

pub struct NativeDriver<D> {
    device: D,
    settings: Settings,
    shown: Option<DeviceSnapshot>,
    signals: Vec<Signal>,
    is_starting: bool,
    /// The addresses at which work in progress has been waited for in vain.
    ever_busy: Vec<String>,
}

impl<D: Device> NativeDriver<D> {
    pub fn new(device: D, settings: Settings) -> Self {
        Self { device, settings, shown: None, signals: Vec::new(), is_starting: false, ever_busy: Vec::new() }
    }

    fn settled(&mut self) -> Result<DeviceSnapshot> {
        let (began, is_starting) = (Instant::now(), std::mem::take(&mut self.is_starting));
        let (mut last, mut reads) = (None, 0);
        loop {
            if self.settings.cancel.is_set() {
                return Err(DriverError::Cancelled);
            }
            let window = self.device.read(&mut self.signals)?;
            let shown = window.as_ref().map(DeviceSnapshot::of);
            let is_bare = shown.as_ref().is_none_or(|shown| shown.snapshot.usable().next().is_none());
            let is_busy = shown.as_ref().is_none_or(|shown| {
                (shown.is_busy || is_bare) && !self.ever_busy.contains(&shown.snapshot.url)
            });
            let has_time = began.elapsed() < if is_starting && is_bare { START_LIMIT } else { BUSY_LIMIT };
            reads += 1;
            if is_busy && (has_time || (shown.is_none() && reads < MOST_RETURNS)) {
                std::thread::sleep(Duration::from_millis(50));
            } else if is_busy || window == last || reads >= MOST_READS || !self.device.may_have_changed() {
                let shown = match shown {
                    Some(shown) => shown,
                    None if is_starting => return Err(crate::failed("the app showed no window")),
                    None => return Err(DriverError::Lost("the app shows no window".to_owned())),
                };
                if is_busy {
                    self.ever_busy.push(shown.snapshot.url.clone());
                }
                return Ok(shown);
            }
            last = window;
        }
    }
}

impl<D: Device> Driver for NativeDriver<D> {
    fn reset(&mut self) -> Result<()> {
        (self.shown, self.is_starting) = (None, true);
        self.device.restart()
    }

    fn observe(&mut self) -> Result<Snapshot> {
        let shown = self.settled()?;
        let areas = shown.elements.iter().map(|element| element.area);
        let snapshot =
            if self.settings.bounds { with_bounds(&shown.snapshot, areas) } else { shown.snapshot.clone() };
        self.shown = Some(shown);
        Ok(snapshot)
    }

    fn perform(&mut self, action: &Action) -> Result<ActionResult> {
        let Some(shown) = self.shown.take() else { return Ok(ActionResult::Refused) };
        let usable = |&Handle(index): &Handle| {
            shown.snapshot.widgets().get(index)?.is_usable().then(|| &shown.elements[index])
        };
        let Some(aimed) = action.try_map(usable) else { return Ok(ActionResult::Refused) };
        let is_done = self.device.act(&action.gesture, aimed.target, &mut self.signals)?;
        Ok(if is_done { ActionResult::Done } else { ActionResult::Refused })
    }

    /// A device does not report pending work, so this looks whether the screen has changed after a moment.
    fn wait(&mut self) -> Result<bool> {
        std::thread::sleep(Duration::from_millis(300));
        let now = self.device.read(&mut self.signals)?.map(|window| DeviceSnapshot::of(&window).snapshot);
        Ok(now.as_ref() != self.shown.as_ref().map(|shown| &shown.snapshot))
    }

    fn signals(&mut self) -> Vec<Signal> {
        std::mem::take(&mut self.signals)
    }

    fn recover(&mut self) -> Result<()> {
        self.device.recover()
    }

    fn screenshot(&mut self) -> Result<Option<Vec<u8>>> {
        self.device.screenshot()
    }

    fn outline(&mut self, handle: Handle) -> Result<Option<WidgetOutline>> {
        let element = self.shown.as_ref().and_then(|shown| shown.elements.get(handle.0));
        Ok(element.and_then(|element| element.area.outline_in(self.device.extent())))
    }
}
