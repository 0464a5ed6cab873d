//! Chooses tests and what they expect, and writes them for Playwright. This crate does no I/O.
//!
//! A [`Criterion`] is a set of paths in a graph ([`CoverageRequirements`]). The set can be counted, measured against
//! [`TransitionPath`]s, or turned into [`SuiteGoals`]. The goals and the [`Navigator`] only propose [`PlannedStep`]s.
//! The caller takes those steps on the app and reports the results, from which the [`ExpectationBuilder`] makes
//! each step's expectations.
//!
//! For tests that end at a given goal, [`operators`] are learned as PDDL, and [`planning`] proposes tests from them.

mod criteria;
mod expectations;
mod goals;
pub mod novice;
pub mod operators;
pub mod planning;
pub mod playwright;

pub use criteria::{
    AppModel, CoverageMeasure, CoverageRequirements, Criterion, LONGEST, SequenceCounts, StateTransition,
    SuiteKind, TransitionPath, sequence_counts,
};
pub use expectations::{ExpectationBuilder, TypedWords, may_leave_page, step_locator};
pub use goals::{
    AttemptStep, GoalAttempt, Navigator, PlannedPath, PlannedStep, ScriptedGoals, ScriptedTest, SuiteGoals,
    choose_among, goals, likeliest_tests,
};
pub use num_bigint::BigUint;
