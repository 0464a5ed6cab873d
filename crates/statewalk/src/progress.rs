//! How far an operation has come, and the same in a few words. None of those words is the app's.

use std::fmt::{self, Display, Formatter};

use statewalk_explore::{ExplorePhase, ExploreProgress};
use statewalk_inquiry::InquiryProgress;
use statewalk_suites::SuiteProgress;
use statewalk_ui::text::count;

/// How far an operation has come.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Work on the app is about to begin, and more reports will follow.
    Starting,
    Exploring(ExploreProgress),
    /// Tests are being made, checked or exported.
    Suite(SuiteProgress),
    /// Formulas are being checked on the app, or plans are being tried on it.
    Inquiry(InquiryProgress),
    Testing {
        done: usize,
        failed: usize,
        tests: usize,
    },
    /// The number of the experiment that a learner is making.
    Experiment(usize),
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&match *self {
            Self::Starting => "starting".to_owned(),
            Self::Exploring(progress) => describe_exploring(progress),
            Self::Suite(progress) => describe_suite(progress),
            Self::Inquiry(progress) => describe_inquiry(progress),
            Self::Testing { done, failed, tests } => {
                format!("{done} of {} run, {failed} failed", count(tests, "test"))
            }
            Self::Experiment(number) => format!("experiment {number}"),
        })
    }
}

fn describe_exploring(progress: ExploreProgress) -> String {
    let ExploreProgress { phase, elapsed, steps, screens, findings } = progress;
    let speed = steps as f64 / elapsed.as_secs_f64().max(0.1);
    let (steps, screens) = (count(steps, "step"), count(screens, "screen"));
    match phase {
        ExplorePhase::Recording | ExplorePhase::Assisted => format!("{steps}, {screens}"),
        ExplorePhase::Exploring => {
            format!("{steps} ({speed:.0} a second), {screens}, {}", count(findings, "finding"))
        }
        ExplorePhase::Auditing => "auditing accessibility".to_owned(),
        ExplorePhase::Replaying(index) => format!("replaying finding {} of {findings}", index + 1),
        ExplorePhase::Confirming(index) => format!("shortening finding {} of {findings}", index + 1),
    }
}

fn describe_suite(progress: SuiteProgress) -> String {
    match progress {
        SuiteProgress::Drafting { tests, met, goals } => {
            format!("{} drafted, for {met} of {}", count(tests, "test"), count(goals, "requirement"))
        }
        SuiteProgress::Evolving { generation, generations } => {
            format!("trying generation {generation} of {generations} of detours")
        }
        SuiteProgress::Checking { done, tests } => format!("checking test {} of {tests}", done + 1),
        SuiteProgress::Transcribing { done, tests } => {
            format!("writing test {} of {tests} for Playwright", done + 1)
        }
    }
}

fn describe_inquiry(progress: InquiryProgress) -> String {
    match progress {
        InquiryProgress::Checking { open } => {
            format!("asking the app, with {} left in this round", count(open, "formula"))
        }
        InquiryProgress::Planning { tests, failed, experiments } => {
            let (tests, failed) = (count(tests, "test"), count(failed, "plan"));
            format!("{tests} made, {failed} failed, {}", count(experiments, "experiment"))
        }
    }
}
