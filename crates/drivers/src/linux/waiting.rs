//! Waits until a program has done what an input caused: it has sent no event, and neither it nor the desktop has had
//! anything to compute, for a frame's time.

use std::time::{Duration, Instant};

use statewalk_ui::DriverError;

use super::activity::{family, is_working};
use super::{Linux, Result};

/// A toolkit lays out and draws on a clock of 60 frames a second.
pub const FRAME: Duration = Duration::from_millis(20);
/// Enough for an input to be taken, where nothing needs to be drawn before the next.
pub const MOMENT: Duration = Duration::from_millis(4);
const POLL: Duration = Duration::from_millis(2);
const LONGEST: Duration = Duration::from_secs(3);
/// What is given to a program that never comes to rest.
const SHORTEST: Duration = Duration::from_millis(150);
/// How long a quiet program may take to start something by a timer.
const LATE: Duration = Duration::from_secs(1);

impl Linux {
    pub(super) fn settle(&mut self, quiet: Duration) -> Result<()> {
        self.screen.sync()?;
        let limit = (LONGEST / 2_u32.pow(self.restless.min(8))).max(SHORTEST);
        let (began, mut events) = (Instant::now(), self.events.count());
        let (mut calm_since, own) = (began, self.subject.process().map(family).unwrap_or_default());
        while calm_since.elapsed() < quiet {
            if began.elapsed() > limit {
                self.restless += 1;
                return Ok(());
            }
            self.pause(POLL)?;
            let has_told = std::mem::replace(&mut events, self.events.count()) != events;
            if has_told || own.iter().chain(&self.helpers).any(|process| is_working(process)) {
                calm_since = Instant::now();
            }
        }
        self.restless = 0;
        Ok(())
    }

    /// Returns whether the program did anything.
    pub(super) fn await_late_work(&mut self) -> Result<bool> {
        let began = Instant::now();
        while began.elapsed() < LATE && self.sight.is_some() {
            self.listen();
            if self.events.count() != self.events_seen
                || !self.signals.is_empty()
                || self.subject.ending().is_some()
            {
                return Ok(true);
            }
            self.pause(FRAME)?;
        }
        Ok(false)
    }

    pub(super) fn pause(&self, time: Duration) -> Result<()> {
        std::thread::sleep(time);
        if self.cancel.is_set() { Err(DriverError::Cancelled) } else { Ok(()) }
    }
}
