//! The app as a system that the active learners can reset and send inputs to.

mod laws;
mod mealy_machine;
mod outputs;

pub use laws::LawExperiments;
pub use mealy_machine::{AppAsMealyMachine, InputsAndOutputs};
