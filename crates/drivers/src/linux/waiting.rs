//! Waits until a program has done what an input caused. That is when it has sent no event, and neither it nor the
//! desktop has had anything to compute, for the time of a frame.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use itertools::Itertools;
use statewalk_ui::{Cancel, DriverError};

use super::accessibility::bus::EventCounter;
use crate::Result;

/// A toolkit lays out and draws on a clock of 60 frames a second.
pub const FRAME: Duration = Duration::from_millis(20);
/// This is enough for an input to be taken, where nothing needs to be drawn before the next.
pub const MOMENT: Duration = Duration::from_millis(4);
const POLL: Duration = Duration::from_millis(2);
/// The limit of a wait halves with each one in a row that runs out, from the longest to the shortest.
const LONGEST: Duration = Duration::from_secs(3);
const SHORTEST: Duration = Duration::from_millis(150);
/// Java compiles and collects beside the program, and nothing that is shown waits for that.
const BACKGROUND: [&str; 4] = ["(C1 Compiler", "(C2 Compiler", "(G1 ", "(VM Periodic"];

pub struct IdleWaiter {
    pub events: EventCounter,
    /// The processes of a private desktop.
    pub desktop_processes: Vec<u32>,
    pub cancel: Cancel,
    /// How many waits in a row have ended with the program still at work.
    pub timeouts: u32,
}

impl IdleWaiter {
    /// Waits until the program with this process id has been idle for the time `quiet`.
    pub fn settle(&mut self, process: Option<u32>, quiet: Duration) -> Result<()> {
        let limit = (LONGEST / 2_u32.pow(self.timeouts.min(8))).max(SHORTEST);
        let (began, mut events) = (Instant::now(), self.events.count());
        let (mut calm_since, own) = (began, process.map(process_tree).unwrap_or_default());
        while calm_since.elapsed() < quiet {
            if began.elapsed() > limit {
                self.timeouts += 1;
                return Ok(());
            }
            self.pause(POLL)?;
            let had_event = std::mem::replace(&mut events, self.events.count()) != events;
            if had_event || own.iter().chain(&self.desktop_processes).any(|&process| is_working(process)) {
                calm_since = Instant::now();
            }
        }
        self.timeouts = 0;
        Ok(())
    }

    pub fn pause(&self, time: Duration) -> Result<()> {
        std::thread::sleep(time);
        if self.cancel.is_set() { Err(DriverError::Cancelled) } else { Ok(()) }
    }
}

fn threads(process: u32) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten().map(|thread| thread.path())
}

/// The process and all below it.
pub fn process_tree(process: u32) -> Vec<u32> {
    let children = threads(process).flat_map(|thread| fs::read_to_string(thread.join("children"))).join(" ");
    let below = children.split_whitespace().flat_map(str::parse).flat_map(process_tree);
    std::iter::once(process).chain(below).collect()
}

/// Whether a process has work to do right now. A thread that waits for the processor or the disk counts, so a busy
/// machine only makes the wait longer.
fn is_working(process: u32) -> bool {
    threads(process).filter_map(|thread| fs::read_to_string(thread.join("stat")).ok()).any(|stat| {
        let is_running = stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['R', 'D']));
        is_running && !BACKGROUND.iter().any(|name| stat.contains(name))
    })
}
