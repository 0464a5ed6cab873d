//! What "the same failure" means to findings, baselines, replays and suites. Each kind's oracle decides.

use statewalk_ui::{Failure, KnownFailure, Suite};

use super::oracle_of;

pub trait SameFailure {
    fn is_same(&self, other: &Self) -> bool;
}

impl SameFailure for Failure {
    fn is_same(&self, other: &Self) -> bool {
        self.id == other.id
            || (self.kind == other.kind
                && oracle_of(self.kind).is_some_and(|oracle| oracle.is_same(self, other)))
    }
}

/// The failures that the app had when a suite was made.
pub trait KnownFailures {
    fn knows(&self, failure: &Failure) -> bool;

    fn know<'f>(&mut self, failures: impl IntoIterator<Item = &'f Failure>);
}

impl KnownFailures for Suite {
    fn knows(&self, failure: &Failure) -> bool {
        self.known_failures.iter().any(|known| known.failure().is_same(failure))
    }

    fn know<'f>(&mut self, failures: impl IntoIterator<Item = &'f Failure>) {
        for failure in failures {
            if !self.knows(failure) {
                self.known_failures.push(KnownFailure::of(failure));
            }
        }
    }
}
