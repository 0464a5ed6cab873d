//! Uses an app through a driver: chooses what to do, judges what happens, and replays and shrinks failures.
//!
//! Everything that touches the app goes through a worker's `Session`, which signs in, hides secrets, and writes
//! each step to the one trace and model. The strategy only ranks moves; it never acts. A failure is
//! reported with steps that were taken on the app, never with steps that the model merely proposed.

mod addresses;
mod assisting;
mod confirm;
mod dead_end;
mod excuses;
mod filming;
mod forms;
mod guard;
mod guided;
mod invariants;
mod ledger;
mod making;
mod menus;
mod moves;
mod occasion;
mod odds;
mod opening;
mod oracle;
mod outage;
mod player;
mod provenance;
mod recording;
mod regui;
mod replay;
mod run;
mod secrets;
mod session;
mod settings;
mod shrink;
mod sign_in;
mod strategy;
mod survey;
mod system;
mod trail;
mod values;
mod words;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

use statewalk_store::StoreError;
use statewalk_ui::{Cancel, Driver, DriverError};

pub use excuses::HARMLESS;
pub use guard::forbidden;
pub use outage::Server;
pub use outage::is_bare;
pub use player::{Happened, Met, Player};
pub use replay::{Replayed, Verdict, replay};
pub use run::{Phase, Progress, explore};
pub use secrets::HIDDEN;
pub use settings::{Account, Avoid, Ignore, Person, Settings, SignInStep};
pub use strategy::StrategyName;

/// Restores the server's data, or says why it could not.
pub type ServerReset = Box<dyn FnMut() -> Result<(), String>>;

/// Starts one more driver for the same app, on the thread that will use it.
pub type Launcher = Box<dyn Fn() -> Result<Box<dyn Driver>, DriverError> + Sync>;

/// An app that is ready to be used.
pub struct App {
    pub driver: Box<dyn Driver>,
    pub reset_server: Option<ServerReset>,
    /// Without it there is one worker, whatever the settings say.
    pub launch_another: Option<Launcher>,
    /// The flag that the driver watches.
    pub cancel: Cancel,
}

#[derive(Debug, thiserror::Error)]
pub enum ExploreError {
    #[error(transparent)]
    Driver(#[from] DriverError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot sign in: {0}")]
    SignIn(String),
    #[error("the reset command failed: {0}")]
    Reset(String),
    #[error("cannot use the app: {0}")]
    Unusable(String),
}

impl ExploreError {
    fn is_loss(&self) -> bool {
        matches!(self, Self::Driver(DriverError::Lost(_)))
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Driver(DriverError::Cancelled))
    }
}

type Result<T, E = ExploreError> = std::result::Result<T, E>;
type Random = rand::rngs::Xoshiro256PlusPlus;

/// A worker's panic reaches the caller when its thread is joined, and needs no second one here.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A regular expression that ignores letter case, compiled once.
macro_rules! wording {
    ($(#[$doc:meta])* $name:ident = $($pattern:expr),+) => {
        $(#[$doc])*
        static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!("(?i)", $($pattern),+)).expect("the pattern is fixed")
        });
    };
}
use wording;
