//! Learns state models of any program. It knows no GUI and does no I/O.
//!
//! Ali, Bogdanov and Walkinshaw's survey shows every method of dynamic analysis to be one pipeline, and the modules
//! are its stages, so that any part mixes with any other:
//!
//! 1. [`formats`] reads a file into a [`Sheet`], and a [`Log`] says what each column is for.
//! 2. [`abstraction`] turns logs into a [`Corpus`] of abstract traces.
//! 3. [`passive`] builds an [`Automaton`] from those, and [`fitness`] holds it against other traces.
//! 4. [`active`] asks a running system instead, or feeds what it answers back into the first stage.

pub mod abstraction;
pub mod active;
mod automaton;
mod columns;
mod corpus;
mod dates;
pub mod diagram;
pub mod fitness;
pub mod formats;
mod guard;
mod log;
mod loops;
mod ordering;
pub mod passive;
mod reduction;
pub mod sequence_diagram;
mod sheet;
mod symbols;
mod ways;

pub use automaton::Automaton;
pub use columns::{Choice, Role};
pub use corpus::{Corpus, Letter, Sample, Trace};
pub use dates::DateOrder;
pub use log::Log;
pub use sheet::Sheet;

/// What is wrong with an input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// From 1.
    pub line: Option<usize>,
    pub message: String,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into() }
    }

    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), message: message.into() }
    }
}

fn random(seed: u64) -> rand::rngs::Xoshiro256PlusPlus {
    rand::SeedableRng::seed_from_u64(seed)
}
