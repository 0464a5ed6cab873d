//! Watches the properties that one scene can break.

use statewalk_model::asking::{Homecoming, Question};
use statewalk_model::{Scene, ScreenId};
use statewalk_ui::Failure;

/// One worker's watch.
#[derive(Default)]
pub struct Invariants {
    homecoming: Homecoming,
    homes: Vec<ScreenId>,
    /// The places of those that the last scene broke. A failure is told when it begins, and not while it lasts.
    broken: Vec<usize>,
}

impl Invariants {
    pub fn judge(&mut self, invariants: &[Question], scene: &Scene) -> Vec<Failure> {
        self.homes.extend(self.homecoming.is_home(scene).then_some(scene.screen));
        let is_home = self.homes.contains(&scene.screen);
        let now: Vec<_> =
            (0..invariants.len()).filter(|&place| invariants[place].is_broken_by(scene, is_home)).collect();
        let before = std::mem::replace(&mut self.broken, now);
        self.broken
            .iter()
            .filter(|place| !before.contains(place))
            .map(|&place| invariants[place].failure())
            .collect()
    }
}

/// Which queries of the invariants have found what they name. Until all of one's have, its failure may be a typo's.
#[derive(Default)]
pub struct Names(Vec<bool>);

impl Names {
    pub fn see(&mut self, invariants: &[Question], scene: &Scene) {
        for (place, query) in invariants.iter().flat_map(Question::queries).enumerate() {
            self.0.resize(self.0.len().max(place + 1), false);
            self.0[place] = self.0[place] || !query.needs_finding() || query.finds(scene);
        }
    }

    pub fn doubt(&self, invariants: &[Question], failure: &Failure) -> bool {
        let owners = invariants.iter().flat_map(|invariant| invariant.queries().map(move |_| invariant));
        owners.zip(&self.0).any(|(invariant, is_found)| !is_found && invariant.failure().id == failure.id)
    }
}
