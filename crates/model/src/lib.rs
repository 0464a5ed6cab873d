//! What statewalk knows about an app, as a function of its trace. No I/O happens here.
//!
//! Each snapshot is read as a [`Scene`]: its widgets get lasting identities, and it falls into a screen
//! (what a person would name) and a state (what decides behaviour there). Steps join states as
//! [`Transition`]s, which record their [`Outcome`]s.
//!
//! While exploring, [`Model::add`] works with the noise that is known so far. [`Model::rebuild`] learns
//! from the whole trace first, and gives the same screens and states for episodes in any order.
//!
//! A [`Journal`] keeps the order of a run's steps and what each was seen to do. The event-flow graphs
//! ([`Flow`]), tests and the comparison of two runs are drawn from it. Questions in CTL are put to its
//! [`asking::Walks`], and a planner's operators are learned from its [`chronicle::Chronicle`].

pub mod asking;
mod aspects;
pub mod chronicle;
mod control;
mod diff;
mod episode;
mod equivalence;
mod event;
mod fact;
mod flow;
mod graph;
mod ids;
mod inventory;
mod journal;
mod menus;
mod noise;
mod outcome;
mod rebuild;
mod roads;
mod route;
mod rows;
mod scene;
mod screens;
mod similarity;
mod sketch;
mod splits;
mod tally;
mod views;
mod ways;

pub use control::Identity;
pub use diff::{Comparison, Difference, Subject, Verb, compare};
pub use episode::{Effect, Episode, Stand, Stride};
pub use equivalence::Equivalence;
pub use event::Event;
pub use fact::{Fact, FactId};
pub use flow::{Class, Component, Flow, Vertex};
pub use graph::{Change, Model, Screen, State, Transition};
pub use ids::{ControlId, EventId, ScreenId, StateId};
pub use inventory::Inventory;
pub use journal::Journal;
pub use menus::{only_unfolds, way_to};
pub use outcome::{Outcome, Property};
pub use rebuild::Survey;
pub use roads::{Road, Roads, label};
pub use route::Route;
pub use scene::Scene;
pub use similarity::Weights;
pub use splits::Accuracy;
pub use tally::{Control, Forbidden, Moment, Tally, Usage};
pub use views::{Edge, EdgeKind, Node, NodeKind, Notation, View, ViewName};

/// All that a model rests on besides its trace.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Abstraction {
    pub equivalence: Equivalence,
    pub weights: Weights,
    /// Whether a reset leaves the app as it is, as it does an attached program.
    #[serde(skip_serializing_if = "statewalk_ui::is_default")]
    pub never_restarts: bool,
}
