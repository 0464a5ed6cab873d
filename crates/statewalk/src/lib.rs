//! Explores a running app as a person would, maps it, and gives each failure with the shortest steps that
//! reproduce it.
//!
//! ```no_run
//! use std::time::Duration;
//!
//! let run = statewalk::Explorer::new("http://127.0.0.1:3000/").time(Duration::from_secs(30)).run()?;
//! for finding in run.findings() {
//!     println!("{}: {}", finding.id(), finding.message());
//! }
//!
//! let verdict = run.check(r#"AG !(enabled("Pay") & text("Your cart is empty"))"#)?;
//! println!("{}: {:?}", verdict.holds(), verdict.steps());
//!
//! let tested = statewalk::Tester::new("suite.json").target("http://127.0.0.1:3001/").run()?;
//! for failure in tested.failures() {
//!     println!("{}: expected {}, but {}", failure.test(), failure.expected(), failure.seen());
//! }
//! # Ok::<(), statewalk::Error>(())
//! ```

mod asking;
#[doc(hidden)]
pub mod command;
mod config;
mod credentials;
mod demo;
mod desktop;
mod dialogue;
mod error;
mod explorer;
mod formal_file;
mod hooks;
mod launch;
mod logs;
mod mobile;
mod model_file;
mod options;
mod property;
mod rebuilt;
mod remote;
mod run;
mod scripts;
mod serve;
mod solver;
mod source;
mod stdio;
mod studied;
mod suite;
mod target;
mod tester;
mod text_file;

pub use asking::Verdict;
pub use error::Error;
pub use explorer::Explorer;
pub use run::{Finding, Run};
pub use tester::{TestFailure, Tested, Tester};
