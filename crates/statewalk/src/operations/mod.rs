//! One function for each command. A frontend, such as the command line, only calls these and shows their results.
//!
//! An operation takes typed settings and a [`Context`](crate::Context), and prints nothing. Its result serialises to the
//! command's JSON, and displays as the command's text. A frontend that takes paths from a user should pass them to
//! [`overwriting::check`] first.
//!
//! The fields of the settings are also the command's flags. Each has its help and its default there, and nowhere else.
//!
//! ```no_run
//! use statewalk::operations::check::{CheckSettings, check};
//! use statewalk::settings::Formulas;
//!
//! // The witness of this formula is a path to the screen, in the latest run.
//! let formulas = Formulas { formulas: vec![r#"EF screen("Cart")"#.into()], ..Formulas::default() };
//! let result = check(&CheckSettings { formulas, ..CheckSettings::default() }, &statewalk::Context::default())?;
//! println!("{}", statewalk::operations::to_json(&result));
//! # Ok::<(), statewalk::Error>(())
//! ```

/// Declares a result that is one of several kinds. It serialises and displays as the kind that it holds.
macro_rules! one_of_results {
    (pub enum $name:ident { $($variant:ident($result:ty),)+ }) => {
        #[derive(serde::Serialize, strum::Display)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "an operation makes only one")]
        pub enum $name { $(#[strum(transparent)] $variant($result),)+ }
    };
}

pub mod check;
pub mod cluster;
pub mod coverage;
pub mod diff;
pub mod doctor;
pub mod explore;
pub mod export;
pub mod generate;
pub mod guarded_app;
pub mod init;
pub mod inspect;
pub mod learn;
pub mod merge;
pub mod overwriting;
pub mod plan;
pub mod replay;
pub mod report;
mod result;
pub mod schema;
pub mod test;
pub mod triage;
pub mod verify;

pub use result::{DescribedStep, NewFailure, OperationResult, ReportFiles, TextOutput, WrittenFile, to_json};

/// The most time that checking properties on the app may add to exploring, a replay or a run of a suite.
const LIVE_CHECK_TIME: std::time::Duration = std::time::Duration::from_secs(30);
