//! Learns state models of any program. It knows no GUI and does no I/O.
//!
//! Ali, Bogdanov and Walkinshaw's survey shows every method of dynamic analysis to be one pipeline. The modules are its
//! stages, so that any part mixes with any other:
//!
//! 1. [`logs`] reads a file into a [`LogTable`], and an [`EventLog`] says what each column is for.
//! 2. [`abstraction`] turns logs into a [`TraceCorpus`] of abstract [`traces`].
//! 3. [`passive`] builds [`automata`] from those, and measures how well they fit other traces.
//! 4. [`active`] asks a running system instead, or feeds what it answers back into the first stage.

pub mod abstraction;
pub mod active;
pub mod automata;
pub mod logs;
pub mod passive;
mod shortest_path;
pub mod traces;

pub use automata::Automaton;
pub use logs::{ColumnChoice, ColumnRole, DateOrder, EventLog, LogTable};
pub use traces::{AbstractTrace, Letter, TraceCorpus, TraceSample};

type Result<T, E = InputError> = std::result::Result<T, E>;

/// What is wrong with a log, a model or a setting that the user gave.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    /// Lines count from 1.
    pub line: Option<usize>,
    pub message: String,
}

impl InputError {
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
