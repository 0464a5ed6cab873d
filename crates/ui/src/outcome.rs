//! How a test fared.

use std::time::Duration;

use crate::text::one_line;
use crate::{Failure, Path, WidgetOutline};

#[derive(Clone, Debug)]
pub struct TestOutcome {
    pub name: String,
    pub time: Duration,
    pub fault: Option<FailedStep>,
    /// What was expected in vain at a first attempt, though the second passed.
    pub flake: Option<FailedStep>,
}

#[derive(Clone, Debug)]
pub struct FailedStep {
    /// The steps up to the one that failed, and that. With none, the app opened wrongly.
    pub path: Path,
    /// At least one.
    pub mismatches: Vec<Mismatch>,
    /// The failures of the app among them.
    pub failures: Vec<Failure>,
    /// A JPEG.
    pub screenshot: Option<Vec<u8>>,
    /// One from before the step, with its control. Only an attempt that knows where the last one failed takes it.
    pub before: Option<(Vec<u8>, Option<WidgetOutline>)>,
}

#[derive(Clone, Debug)]
pub struct Mismatch {
    pub expected: String,
    pub seen: String,
}

impl FailedStep {
    /// The step that failed, in words.
    pub fn place(&self) -> String {
        let number = self.path.len();
        self.path.last().map_or("as the app opens".to_owned(), |step| format!("step {number}: {step}"))
    }

    /// Each mismatch as two lines.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.mismatches.iter().flat_map(|Mismatch { expected, seen }| {
            [format!("expected: {}", one_line(expected, 400)), format!("seen:     {}", one_line(seen, 400))]
        })
    }
}
