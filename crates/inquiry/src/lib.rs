//! Answers the questions that need the running app.
//!
//! `live` checks formulas on the app, and `conformance` compares it with a model of its logic. [`planning`] makes tests
//! that end at a goal, from the [`operators`] that it learns. `learning` lets the active learners experiment on the app.
//! `dependencies` shortens the steps that show each dependency.

mod conformance;
mod dependencies;
mod learning;
mod live;
pub mod operators;
pub mod planning;

pub use conformance::{Conformance, conform};
pub use dependencies::DependencyShrinker;
pub use learning::{AppAsMealyMachine, InputsAndOutputs, LawExperiments};
pub use live::{CheckDepth, ask_again, check_live, test_properties};

#[derive(Clone, Copy, Debug)]
pub enum InquiryProgress {
    Checking { open: usize },
    Planning { tests: usize, failed: usize, experiments: usize },
}
