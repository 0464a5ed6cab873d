//! Uses an app through a driver: chooses what to do, judges what happens, and replays and shrinks failures.
//!
//! Everything that touches the app goes through one `Session`, which signs in, hides secrets, and writes
//! each step to the trace and the model. The strategy only ranks moves; it never acts. A failure is
//! reported with steps that were taken on the app, never with steps that the model merely proposed.

mod confirm;
mod dead_end;
mod forms;
mod guard;
mod guided;

mod making;
mod moves;
mod odds;
mod oracle;
mod provenance;
mod replay;
mod run;
mod secrets;
mod session;
mod settings;
mod shrink;
mod sign_in;
mod trail;
mod values;

use statewalk_store::StoreError;
use statewalk_ui::{Cancel, Driver, DriverError};

pub use replay::{Replayed, Verdict, replay};
pub use run::{Phase, Progress, explore};
pub use settings::{Account, Avoid, Ignore, Settings, SignInStep};

/// Restores the server's data, or says why it could not.
pub type ServerReset = Box<dyn FnMut() -> Result<(), String>>;

/// An app that is ready to be used.
pub struct App {
    pub driver: Box<dyn Driver>,
    pub reset_server: Option<ServerReset>,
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
}

impl ExploreError {
    fn is_cancelled(&self) -> bool {
        matches!(self, Self::Driver(DriverError::Cancelled))
    }
}

type Result<T, E = ExploreError> = std::result::Result<T, E>;
type Random = rand::rngs::Xoshiro256PlusPlus;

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
