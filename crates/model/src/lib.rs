//! What statewalk knows about an app, as a function of its trace. No I/O happens here.
//!
//! Each snapshot is read as a [`Scene`]: its widgets get lasting identities, and it falls into a screen
//! (what a person would name) and a state (what decides behaviour there). Steps join states as
//! [`Transition`]s, which record their [`Outcome`]s.
//!
//! While exploring, [`Model::add`] works with the noise that is known so far. [`Model::rebuild`] learns
//! from the whole trace first, and gives the same screens and states for episodes in any order.

mod control;
mod graph;
mod ids;
mod noise;
mod outcome;
mod route;
mod rows;
mod scene;
mod screens;
mod similarity;
mod sketch;
mod ways;

pub use control::Identity;
pub use graph::{Change, Model, Screen, State, Transition};
pub use ids::{ControlId, EventId, ScreenId, StateId};
pub use outcome::{Outcome, Property};
pub use route::Route;
pub use scene::Scene;
pub use similarity::Weights;
