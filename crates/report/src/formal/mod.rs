//! Writes a run or a model in the languages of formal tools: SMV, Spec#, Petri nets and interaction logic.

pub mod smv;
pub mod specsharp;
pub mod state_machine;
pub mod views;
