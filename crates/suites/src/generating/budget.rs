//! Shares the time of `generate` between drafting tests and what must follow for each: checking it, and exporting it.

use std::time::{Duration, Instant};

use super::CandidateTest;

/// A run of a test is taken to last this much longer than the last one did, since it ends with the oracles' probes.
const MARGIN: f32 = 1.15;

pub struct TimeBudget {
    end: Option<Instant>,
    /// Whether each test is run once more after it has been checked, for Playwright.
    exports: bool,
}

impl TimeBudget {
    pub fn new(end: Option<Instant>, exports: bool) -> Self {
        Self { end, exports }
    }

    /// When a draft must have ended, so that there is time to run it again with those that there are.
    pub fn end_of_draft(&self, drafted: &[CandidateTest]) -> Option<Instant> {
        let (now, later_runs) = (Instant::now(), 1 + u32::from(self.exports));
        let left = self.end?.saturating_duration_since(now + run_time(drafted) * later_runs);
        Some(now + left / (1 + later_runs))
    }

    pub fn end_of_checking(&self, drafted: &[CandidateTest]) -> Option<Instant> {
        let exporting = if self.exports { run_time(drafted) } else { Duration::ZERO };
        self.end.map(|end| end.checked_sub(exporting).unwrap_or(end))
    }

    /// Whether a draft that takes as long as the others would not end in time.
    pub fn is_spent(&self, drafted: &[CandidateTest], reserve: Duration) -> bool {
        let usual = run_time(drafted) / drafted.len().max(1) as u32;
        self.end_of_draft(drafted).is_some_and(|end| Instant::now() + usual + reserve >= end)
    }
}

fn run_time(tests: &[CandidateTest]) -> Duration {
    tests.iter().map(|each| each.run_time).sum::<Duration>().mul_f32(MARGIN)
}
