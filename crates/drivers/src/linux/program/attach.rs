//! Finds a program that is already running on the user's own desktop.

use std::time::Duration;

use statewalk_ui::text::one_line;
use zbus::block_on;

use crate::linux::accessibility::bus::{AccessibilityBus, AccessibleRef, session_address};
use crate::linux::x11::X11Display;
use crate::{Result, failed};

pub struct RunningProgram {
    pub application: AccessibleRef,
    pub name: String,
    pub process: u32,
}

pub fn bus_address(display: &X11Display) -> Result<String> {
    let address =
        std::env::var("AT_SPI_BUS_ADDRESS").ok().or_else(|| display.announced_bus()).or_else(session_address);
    address.ok_or_else(|| {
        failed("this desktop has no accessibility bus; install at-spi2-core, and sign in again")
    })
}

fn running(bus: &AccessibilityBus) -> Vec<RunningProgram> {
    let describe = |application: AccessibleRef| {
        // One that does not answer must not hide the others.
        bus.is_stuck.set(false);
        let process = block_on(bus.process_of(&application))?;
        Some(RunningProgram { name: one_line(&block_on(bus.name(&application)), 60), process, application })
    };
    let all = block_on(bus.applications()).into_iter().filter_map(describe).collect();
    bus.is_stuck.set(false);
    all
}

/// `wanted` is its name or its process id.
pub fn find(bus: &AccessibilityBus, wanted: &str) -> Result<RunningProgram> {
    let (mut fitting, others): (Vec<_>, Vec<_>) = running(bus)
        .into_iter()
        .partition(|each| each.name.eq_ignore_ascii_case(wanted) || each.process.to_string() == wanted);
    let listed = |all: &[RunningProgram]| {
        let names: Vec<String> = all.iter().map(|each| format!("{} ({})", each.name, each.process)).collect();
        if names.is_empty() { "none".to_owned() } else { names.join(", ") }
    };
    let problem = match fitting.len() {
        1 => return Ok(fitting.remove(0)),
        0 => format!("no program {wanted:?} is running; those that can be attached to: {}", listed(&others)),
        _ => format!("give --attach the number of one of these: {}", listed(&fitting)),
    };
    Err(failed(problem))
}

/// Waits for a click on a window, and returns what names its program.
pub fn pick() -> Result<String> {
    let display = X11Display::of_user()?;
    let bus = AccessibilityBus::connect(&bus_address(&display)?, Duration::from_secs(2))?;
    let client = display.pointed_at()?.ok_or_else(|| failed("the click was on no program's window"))?;
    let all = running(&bus);
    let Some(picked) = all.iter().find(|each| Some(each.process) == client.process) else {
        let title = one_line(&client.title, 80);
        return Err(failed(format!("the window {title:?} tells nothing through accessibility")));
    };
    let has_twin = all.iter().filter(|each| each.name == picked.name).count() > 1;
    Ok(if has_twin || picked.name.is_empty() { picked.process.to_string() } else { picked.name.clone() })
}
