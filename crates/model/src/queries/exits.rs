//! Finds the screens that nothing leads away from.

use std::collections::{BTreeSet, HashSet};

use super::visits::{StateVisits, VisitArrival};
use crate::ScreenId;

impl StateVisits {
    /// Returns the screens that a step led to, and on which every offer was tried without leading to another screen.
    pub fn screens_without_exit(&self) -> BTreeSet<ScreenId> {
        let (mut entered, mut left, mut tried) = (BTreeSet::new(), HashSet::new(), HashSet::new());
        for visit in &self.all {
            tried.extend(visit.dead_ends.iter().map(|&(event, _)| (visit.screen, event)));
            let VisitArrival::From(from, taken) = visit.came_by else { continue };
            let source = self.all[from].screen;
            tried.extend(taken.map(|taken| (source, self.taken_steps[taken].event)));
            if source != visit.screen {
                left.insert(source);
                entered.insert(visit.screen);
            }
        }
        entered.retain(|screen| !left.contains(screen));
        for visit in &self.all {
            let is_untried = |&(event, _): &_| !tried.contains(&(visit.screen, event));
            if visit.is_file || visit.offers.iter().any(is_untried) {
                entered.remove(&visit.screen);
            }
        }
        entered
    }
}
