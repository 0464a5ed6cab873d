//! The loops that propose something, try it on the app and learn from it: making, running, updating and transcribing
//! suites, planning tests, checking live, and learning by experiment. Choosing is left to `testgen`, and touching the app to the engine.

mod checking;
mod conformance;
mod draft;
mod generating;
mod inquiry;
mod journey;
mod laws;
mod live_checker;
mod novice;
mod planning;
mod purpose;
mod running;
mod shown;
mod subject;
mod test_run;
mod transcribing;
mod updating;

pub use conformance::{Conformance, conform};
pub use generating::{GenerateLimits, GenerateStop, GeneratedSuite, generate};
pub use inquiry::{CheckDepth, ask_again, check_live, test_properties};
pub use laws::LawExperiments;
pub use novice::{NoviceScripts, evolve_novice_scripts};
pub use planning::{PlannedTests, plan};
pub use running::{SuiteResults, run};
pub use subject::{AppAsMealyMachine, InputsAndOutputs};
pub use transcribing::{transcribe, transcribe_finding};
pub use updating::{TestUpdate, update};

#[derive(Clone, Copy, Debug)]
pub enum JobProgress {
    Drafting { tests: usize, met: usize, goals: usize },
    Checking { done: usize, tests: usize },
    Transcribing { done: usize, tests: usize },
    Evolving { generation: usize, generations: usize },
    Inquiring { open: usize },
    Planning { tests: usize, failed: usize, experiments: usize },
}

use statewalk_engine::Result;
