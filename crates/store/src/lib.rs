//! Suite files, and the run folder: a manifest, an append-only trace and screenshots. `docs/run-folder.md` has the
//! format.
//!
//! Each line of the trace reaches the system as it happens, so a killed run loses at most the line that
//! it was writing.

mod folder;
mod lines;
mod merging;
mod reader;
mod suite_file;
mod writer;

use std::io;
use std::path::{Path, PathBuf};

pub use folder::RunFolder;
pub use lines::RunEnd;
pub use merging::merge;
pub use reader::Trace;
pub use suite_file::{SuiteFile, with_updated_tests, write_whole};
pub use writer::TraceWriter;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{} already holds files; give --out a new or empty folder", .0.display())]
    Occupied(PathBuf),
    #[error("another statewalk is writing to {}", .0.display())]
    InUse(PathBuf),
    #[error("{} is a file; give --out a new or empty folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("{} is not a run folder: it has no run.json", .0.display())]
    NotARun(PathBuf),
    #[error("{} has no trace.jsonl, from which all that a run tells is read", .0.display())]
    NoTrace(PathBuf),
    #[error("{} holds no record: the run ended before it saw anything, or the file was cut short", .0.display())]
    EmptyTrace(PathBuf),
    #[error("cannot read {}: {source}", path.display())]
    Unreadable { path: PathBuf, source: io::Error },
    #[error("there is no run in {}; make one with `statewalk explore`", .0.display())]
    NoRuns(PathBuf),
    #[error("{} has format {found}, and this statewalk reads up to {known}; update statewalk", path.display())]
    Newer { path: PathBuf, found: u64, known: u32 },
    #[error("{} is no suite that statewalk can read: {reason}", path.display())]
    NotASuite { path: PathBuf, reason: String },
    #[error("{} is damaged at line {line}: {reason}", path.display())]
    Damaged { path: PathBuf, line: usize, reason: String },
    #[error("the runs have {0} workers in all, and one run holds at most 65,535")]
    TooManyWorkers(usize),
    #[error("cannot use {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// For `map_err`: says which file an error is about.
fn at(path: &Path) -> impl FnOnce(io::Error) -> StoreError {
    move |source| StoreError::Io { path: path.to_owned(), source }
}
