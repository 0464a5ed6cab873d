//! Chooses tests and what they expect, and writes them for Playwright. No I/O happens here.
//!
//! A [`Criterion`] is a set of paths in a graph ([`Requirements`]), which is counted, measured against [`Walk`]s, or
//! turned into [`Goals`]. Goals and the [`Guide`] only propose [`Wish`]es; whoever has the app takes them, and tells
//! what came of it.
//!
//! For tests from goals, [`operators`] are learned as PDDL, and [`planning`] proposes tests from its plans.

mod chart;
#[cfg(test)]
mod counting_tests;
mod criterion;
mod expecting;
mod goals;
mod naming;
pub mod novice;
pub mod operators;
mod paging;
mod paths;
pub mod planning;
pub mod playwright;
mod regression;
mod requirements;
mod scripted;
mod sequences;
mod table;
mod usage;
mod walk;
mod wish;
mod words;

pub use chart::Chart;
pub use criterion::{Aim, Criterion, LONGEST};
pub use expecting::Expecter;
pub use goals::{Errand, Goals, Guide, Move, Route, goals};
pub use naming::for_step;
pub use num_bigint::BigUint;
pub use paging::is_adrift;
pub use requirements::{Measure, Requirements};
pub use scripted::{Script, Scripted};
pub use table::{Row, table};
pub use usage::likeliest;
pub use walk::{Leg, Walk};
pub use wish::{Wish, choose_among};
pub use words::Words;
