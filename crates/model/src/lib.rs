//! What statewalk knows about an app, as a function of its trace. This crate does no I/O.
//!
//! Each snapshot becomes an [`ObservedScreen`]: its widgets get lasting identities, and it is assigned a screen
//! (what a person would name) and a state (what decides the behaviour there). The [`Model`] is the graph of those
//! states. While exploring, [`Model::add`] grows it with the noise that is known so far. [`Model::rebuild`] learns
//! from the whole trace first, and so gives the same screens and states for episodes in any order.
//!
//! A rebuild can also write the [`StepLog`], which says what each step did. The [`GraphView`]s, the
//! [`EventFlowGraph`], the [comparison](compare) of two runs, the coverage [`criteria`] and the CTL [`queries`] are all
//! read from that log. A planner learns from the same pass, through [`moves`].
//!
//! States say where the user is, and [`records`] say what the app is for.

mod abstraction;
pub mod clusters;
pub mod criteria;
mod diff;
mod graph;
mod ids;
mod log;
pub mod moves;
mod observation;
pub mod queries;
mod rebuild;
pub mod records;
mod views;
pub mod words;

pub use abstraction::{AbstractionSettings, PredictionAccuracy, StateEquivalence};
pub use diff::{Difference, DifferenceKind, DifferenceSubject, RunComparison, compare};
pub use graph::{
    Model, ModelUpdate, Screen, ScreenPath, SearchEdge, ShortestPaths, State, Transition, WeightedEdge,
    WeightedGraph,
};
pub use ids::{ControlId, EventId, ScreenId, StateId};
pub use log::{
    ControlUsage, Effect, Episode, Event, FactId, LoggedStep, ProgressPoint, ScreenSummary, SeenControl,
    StepLog, TakenStep, WidgetFact, target_label,
};
pub use observation::menus::{menu_openers, only_unfolds};
pub use observation::{ObservedScreen, OfferedAction, Route, SimilarityWeights, WidgetIdentity, offers};
pub use rebuild::RunAnalysis;
pub use views::{
    DependencyPath, DiagramNotation, EdgeKind, EventClass, EventFlowGraph, FlowComponent, FlowVertex,
    GraphView, NodeKind, ViewEdge, ViewName, ViewNode,
};
