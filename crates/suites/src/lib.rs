//! Makes, runs, updates and exports suites of regression tests.
//!
//! The default suite begins with the tests of the `jobs` that a person does with records. For all else, the `goals` of
//! a suite only propose steps. `generating` takes them on the app and writes them down as they turned
//! out, with `expectations` from the screens before and after. So a wrong model costs steps, and never makes a wrong test.

mod expectations;
mod generating;
mod goals;
mod jobs;
mod novice;
pub mod playwright;
mod running;
mod updating;

pub use expectations::{ExpectationBuilder, TypedWords, step_locator};
pub use generating::{
    CandidateTest, GenerateLimits, GenerateStop, GeneratedSuite, TestDraft, TestPurpose, generate,
    keep_stable,
};
pub use goals::{PlannedStep, ScriptedGoals, ScriptedTest, SuiteGoals, choose_among, goals, likeliest_tests};
pub use novice::{NoviceScripts, evolve_novice_scripts};
pub use running::{SuiteResults, mismatch_of, run};
pub use updating::{TestUpdate, update};

#[derive(Clone, Copy, Debug)]
pub enum SuiteProgress {
    Drafting { tests: usize, met: usize, goals: usize },
    Checking { done: usize, tests: usize },
    Transcribing { done: usize, tests: usize },
    Evolving { generation: usize, generations: usize },
}
