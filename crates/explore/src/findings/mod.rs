//! Turns the failures that exploring has seen into findings. Each is replayed, shrunk, and replayed again.

mod confirm;
mod shrink;
mod unconfirmed;

pub use confirm::Confirmation;
pub use unconfirmed::UnconfirmedFinding;
