//! Explores an app: chooses which move to make next, and turns the failures that show into findings.
//!
//! Each of the `workers` has its own session of the engine. One of the `strategies` ranks the moves for all of them,
//! and never acts itself. Afterwards the `findings` are replayed and shrunk. A failure is reported with steps that were
//! taken on the app, never with steps that the model merely proposed.

mod audits;
mod findings;
mod focus;
mod request;
mod run;
mod settings;
mod strategies;
mod unusable;
mod workers;

pub use focus::Focus;
pub use request::WantedRequest;
pub use run::{ExplorePhase, ExploreProgress, explore};
pub use settings::{AccessibilityMode, ExploreSettings, PersonRole};
pub use strategies::StrategyName;
