//! Questions about a run, in CTL over [`Query`]s.
//!
//! [`Walks`] keeps each state that was visited, with the queries' values there. A [`Question`] folds those visits into
//! a [`StateGraph`] in which a state is split by its own queries only, so that no answer rests on what else was asked.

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

pub use goal::{Goal, MOST_COUNTED, Topic};
pub use graph::{Hop, StateGraph};
pub use home::Homecoming;
pub use name::Name;
pub use offers::{Offer, offers};
pub use query::Query;
pub use question::{Answer, Evidence, Examined, Question};
pub use usability::{Distances, usability};
pub(crate) use vocabulary::Search;
pub use walks::{Walker, Walks, Way};
