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
//!
//! [`Explorer`], [`Run`] and [`Tester`] are the stable way in. Under them, [`operations`] has one function for each
//! command of the `statewalk` program. It is meant for other frontends, and may change between versions.

#[macro_use]
mod error;

mod context;
mod explorer;
mod files;
pub mod operations;
mod processes;
mod progress;
mod run;
pub mod settings;
mod targets;
mod tester;

pub use context::{Context, Frontend};
pub use error::{Error, Result};
pub use explorer::Explorer;
pub use files::run::OUTPUT_FOLDER;
pub use progress::Progress;
pub use run::{Finding, Run, Verdict};
pub use statewalk_ui::Cancel;
pub use tester::{TestFailure, Tested, Tester};
