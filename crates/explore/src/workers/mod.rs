//! The workers of a run. Each is a thread with its own driver and session.

mod person;
mod shared;
mod worker;

use statewalk_engine::{Result, Session};
use statewalk_ui::RunStopReason;

use crate::PersonRole;
use person::{Assistance, record_person};

pub use shared::SharedState;
pub use worker::Worker;

/// Uses the app until there is a reason to stop. `show` is called before each move.
pub fn work(worker: &mut Worker<'_>, show: &mut dyn FnMut(&Session)) -> Result<()> {
    let _guard = StopOnPanic(worker.shared);
    let mut assistance = match worker.shared.settings.person {
        PersonRole::Records => return record_person(worker, show),
        PersonRole::Assists => Some(Assistance::default()),
        PersonRole::Absent => None,
    };
    loop {
        show(&worker.session);
        if let Some(assistance) = &mut assistance {
            assistance.help_if_stuck(worker, show)?;
        }
        if let Some(reason) = worker.reason_to_stop() {
            worker.shared.stop(reason);
            return Ok(());
        }
        if !worker.make_next_move()? {
            worker.reset()?;
            if let Some(assistance) = &mut assistance {
                assistance.after_reset(worker)?;
            }
        }
    }
}

/// Without this guard, the other workers would use up the run's time before a panic showed.
struct StopOnPanic<'s>(&'s SharedState<'s>);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop(RunStopReason::Error);
        }
    }
}
