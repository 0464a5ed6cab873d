//! What statewalk knows about an app, as a function of its trace. No I/O happens here.
//!
//! Each snapshot is read as a [`Scene`]: its widgets get lasting identities, and it falls into a screen
//! (what a person would name) and a state (what decides behaviour there). Steps join states as
//! [`Transition`]s, which record their [`Outcome`]s.
//!
//! While exploring, [`Model::add`] works with the noise that is known so far. [`Model::rebuild`] learns
//! from the whole trace first, and gives the same screens and states for episodes in any order.

mod aspects;
mod control;
mod equivalence;
mod graph;
mod ids;
mod noise;
mod outcome;
mod rebuild;
mod route;
mod rows;
mod scene;
mod screens;
mod similarity;
mod sketch;
mod splits;
mod ways;

pub use control::Identity;
pub use equivalence::Equivalence;
pub use graph::{Change, Model, Screen, State, Transition};
pub use ids::{ControlId, EventId, ScreenId, StateId};
pub use outcome::{Outcome, Property};
pub use route::Route;
pub use scene::Scene;
pub use similarity::Weights;
pub use splits::Accuracy;

/// All that a model rests on besides its trace.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Abstraction {
    pub equivalence: Equivalence,
    pub weights: Weights,
}
