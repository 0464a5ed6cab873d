//! Answers questions about a run, which are CTL formulas over [`Query`]s.
//!
//! [`StateVisits`] keeps each visit to a state, with the values of the queries there. A [`CtlQuestion`] folds those
//! visits into a [`StateGraph`]. Only the question's own queries split a state, so no answer depends on what else was
//! asked. The graph only proposes: an answer is conclusive once the visits, in their own order, confirm it.

mod answer;
mod complaint;
mod exits;
mod goal;
mod graph;
mod hidden;
mod home;
mod name;
mod query;
mod question;
mod reading;
mod refining;
mod usability;
mod visits;
mod vocabulary;

pub use answer::{CtlAnswer, EvidencePath};
pub use goal::{MOST_COUNTED, PlanGoal, QueryTopic};
pub use graph::{PathEdge, StateGraph, StatePath};
pub use home::HomeTracker;
pub use name::NamePattern;
pub use query::Query;
pub use question::{CheckedQuestion, CtlQuestion};
pub use usability::{UsabilityLimits, usability};
pub(crate) use visits::StateVisit;
pub use visits::{StateVisits, VisitCursor};
pub(crate) use vocabulary::NameLookup;
