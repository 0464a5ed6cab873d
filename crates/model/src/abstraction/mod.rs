//! Decides which snapshots are the same screen, and which are the same state.
//!
//! A snapshot's [`signature`] puts it into one of the [`screens`]. The chosen [`equivalence`] then gives it a state
//! of that screen. Where a state proves too coarse to predict a step, [`splits`] divides it by finer [`features`].

pub mod equivalence;
pub mod features;
pub mod names;
pub mod screens;
pub mod signature;
pub mod splits;

pub use equivalence::StateEquivalence;
pub use splits::PredictionAccuracy;

use crate::SimilarityWeights;

/// Everything that a model depends on besides its trace.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct AbstractionSettings {
    pub equivalence: StateEquivalence,
    pub weights: SimilarityWeights,
    /// Whether a reset leaves the app as it is, which is so for an attached program.
    #[serde(skip_serializing_if = "statewalk_ui::is_default")]
    pub never_restarts: bool,
}
