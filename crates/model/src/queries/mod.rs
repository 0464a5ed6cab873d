//! Questions about a run, in CTL over [`Query`]s.
//!
//! [`StateVisits`] keeps each state that was visited, with the queries' values there. A [`CtlQuestion`] folds those visits into
//! a [`StateGraph`] in which a state is split by its own queries only, so that no answer rests on what else was asked.
//! The graph only proposes: an answer is conclusive once the visits, in their own order, bear it out.

mod answer;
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
