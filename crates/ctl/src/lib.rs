//! Checks CTL on an explicit graph, in time linear in the graph for each operator. It knows no GUI and does no I/O.
//!
//! Text becomes an [`Expr`] by NuSMV's grammar, and that a [`Formula`] over whatever atoms the caller makes of its
//! leaves. A [`Structure`] may be partial: some states have more successors than are known, and some atoms are not
//! known everywhere. A [`Verdict`] says whether that could change it. Where a structure was folded from runs, a
//! [`Confirmation`] says whether their [`History`] bears the verdict out.
//!
//! Graphs come from [`smv`] and [`dot`].

mod circuit;
mod confirming;
mod cycles;
pub mod dot;
mod evidence;
mod formula;
mod graph;
mod hinges;
mod history;
mod operators;
pub mod smv;
mod structure;
mod syntax;

pub use confirming::{Confirmation, TakenPath};
pub use evidence::Path;
pub use formula::{Bounds, Formula, Quantifier, Tense};
pub use graph::{Graph, Set, State, set_of};
pub use history::{History, Origin};
pub use structure::{Label, Proposition, Structure, Verdict};
pub use syntax::{Expr, Kind, Operator, parse};
