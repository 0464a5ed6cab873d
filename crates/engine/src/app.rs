//! An app that is ready to be used, and the ways in which using it can fail.

use statewalk_store::StoreError;
use statewalk_ui::{Cancel, Driver, DriverError};

/// Restores the server's data, or says why it could not.
pub type ServerReset = Box<dyn FnMut() -> Result<(), String>>;

/// Starts one more driver for the same app, on the thread that will use it.
pub type Launcher = Box<dyn Fn() -> Result<Box<dyn Driver>, DriverError> + Sync>;

pub struct App {
    pub driver: Box<dyn Driver>,
    pub reset_server: Option<ServerReset>,
    /// Without it there is one worker, whatever the settings say.
    pub launch_another: Option<Launcher>,
    /// The flag that the driver watches.
    pub cancel: Cancel,
}

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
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

impl EngineError {
    pub fn is_lost_driver(&self) -> bool {
        matches!(self, Self::Driver(DriverError::Lost(_)))
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(self, Self::Driver(DriverError::Cancelled))
    }
}
