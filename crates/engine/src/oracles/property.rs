//! One of the user's properties does not hold. Only invariants are judged here, since one screen can break them.

use std::sync::{Arc, Mutex};

use statewalk_model::queries::{CtlQuestion, HomeTracker};
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::{Failure, FailureKind};

use super::{CompletedStep, Oracle};
use crate::lock;

#[derive(Clone, Default)]
pub struct PropertyOracle {
    home_tracker: HomeTracker,
    home_screens: Vec<ScreenId>,
    /// The indices of the invariants that the last screen broke. A failure is reported when it begins, and not while it lasts.
    broken: Vec<usize>,
    /// One for each invariant. All workers share them.
    names: Arc<Mutex<Vec<FoundNames>>>,
}

/// Which queries of an invariant have found what they name. Until all have, its failure may come from a typo.
struct FoundNames {
    failure_id: String,
    is_found: Vec<bool>,
}

impl PropertyOracle {
    fn look_for_names(&self, invariants: &[CtlQuestion], observed: &ObservedScreen) {
        let mut all = lock(&self.names);
        for invariant in &invariants[all.len()..] {
            let is_found = invariant.queries().map(|query| !query.needs_finding()).collect();
            all.push(FoundNames { failure_id: invariant.failure().id, is_found });
        }
        for (invariant, names) in invariants.iter().zip(all.iter_mut()) {
            for (query, is_found) in invariant.queries().zip(&mut names.is_found) {
                *is_found = *is_found || query.finds(observed);
            }
        }
    }
}

impl Oracle for PropertyOracle {
    fn kind(&self) -> FailureKind {
        FailureKind::PROPERTY
    }

    fn begin_episode(&mut self) {
        *self = Self { names: Arc::clone(&self.names), ..Self::default() };
    }

    fn judge_step(&mut self, step: &CompletedStep<'_>) -> Vec<Failure> {
        let (invariants, observed) = (&step.settings.invariants, step.after);
        if invariants.is_empty() {
            return Vec::new();
        }
        self.look_for_names(invariants, observed);
        if self.home_tracker.is_home(observed) {
            self.home_screens.push(observed.screen);
        }
        let is_home = self.home_screens.contains(&observed.screen);
        let broken = (0..invariants.len()).filter(|&index| invariants[index].is_broken_by(observed, is_home));
        let before = std::mem::replace(&mut self.broken, broken.collect());
        let newly_broken = self.broken.iter().filter(|index| !before.contains(index));
        newly_broken.map(|&index| invariants[index].failure()).collect()
    }

    fn is_provisional(&self, failure: &Failure) -> bool {
        let all = lock(&self.names);
        all.iter().any(|names| names.failure_id == failure.id && names.is_found.contains(&false))
    }
}
