//! Questions about a run, in CTL over [`Query`]s.
//!
//! [`Walks`] keeps each state that was visited, with the queries' values there. A [`Question`] folds those visits into
//! a [`StateGraph`] in which a state is split by its own queries only, so that no answer rests on what else was asked.
//! The graph only proposes: an answer is conclusive once the visits, in their own order, bear it out.

mod answer;
mod exits;
mod goal;
mod graph;
mod hidden;
mod home;
mod name;
mod offers;
mod query;
mod question;
mod reading;
mod refining;
mod usability;
mod vocabulary;
mod walks;

pub use answer::{Answer, Evidence};
pub use goal::{Goal, MOST_COUNTED, Topic};
pub use graph::{Hop, StateGraph, Trail};
pub use home::Homecoming;
pub use name::Name;
pub use offers::{Offer, offers};
pub use query::Query;
pub use question::{Examined, Question};
pub use usability::{Distances, usability};
pub(crate) use vocabulary::Search;
pub use walks::{Walker, Walks, Way};
