//! Checks CTL on an explicit graph, in time linear in the graph for each operator. It knows no GUI and does no I/O.
//!
//! Text becomes an [`Expr`] by NuSMV's grammar, and that a [`Formula`] over whatever atoms the caller makes of its
//! leaves. A [`KripkeStructure`] may be partial: some states have more successors than are known, and some atoms are not
//! known everywhere. A [`CtlVerdict`] says whether that could change it. Where a structure was folded from runs, a
//! [`VerdictConfirmation`] says whether their [`RunTree`] bears the verdict out.
//!
//! Graphs come from [`smv`] and [`dot`].

mod check;
mod confirm;
pub mod dot;
mod formula;
mod graph;
pub mod smv;
mod syntax;

pub use check::witness::WitnessPath;
pub use check::{CtlVerdict, KripkeStructure, Proposition, TruthSets};
pub use confirm::run_tree::{RunTree, VisitOrigin};
pub use confirm::{ObservedPath, VerdictConfirmation};
pub use formula::{Formula, PathQuantifier, StepBounds, TemporalOperator};
pub use graph::{StateIndex, StateSet, TransitionGraph, set_of};
pub use syntax::{BinaryOperator, Expr, ExprKind, parse};
