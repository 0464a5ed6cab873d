//! The loops that propose something, try it on the app and learn from it: making, running, updating and transcribing
//! suites, planning tests, checking live, and learning by experiment. Choosing is left to `testgen`, and touching the app to the explorer's `Player`.

mod checking;
mod conformance;
mod draft;
mod generating;
mod inquiry;
mod journey;
mod laws;
mod novice;
mod performance;
mod planning;
mod purpose;
mod running;
mod scout;
mod shown;
mod subject;
mod transcribing;
mod updating;

pub use conformance::{Replayed, conform};
pub use generating::{Ending, Generated, Limits, generate};
pub use inquiry::{Zeal, ask_again, inquire, test_properties};
pub use laws::Experiments;
pub use novice::{Strayed, stray};
pub use planning::{Planned, plan};
pub use running::{Results, run};
pub use subject::{Interface, Subject};
pub use transcribing::{transcribe, transcribe_finding};
pub use updating::{Update, update};

#[derive(Clone, Copy, Debug)]
pub enum Progress {
    Drafting { tests: usize, met: usize, goals: usize },
    Checking { done: usize, tests: usize },
    Transcribing { done: usize, tests: usize },
    Evolving { generation: usize, generations: usize },
    Inquiring { open: usize },
    Planning { tests: usize, failed: usize, experiments: usize },
}

type Result<T> = std::result::Result<T, statewalk_explore::ExploreError>;
