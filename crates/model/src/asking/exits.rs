//! The screens that nothing leads away from.

use std::collections::{BTreeSet, HashSet};

use super::walks::{Arrival, Walks};
use crate::ScreenId;

impl Walks {
    /// The app's screens that a step led to, where all that is on offer was tried, and none of it led to another.
    pub fn screens_without_exit(&self) -> BTreeSet<ScreenId> {
        let (mut entered, mut left, mut tried) = (BTreeSet::new(), HashSet::new(), HashSet::new());
        for visit in &self.visits {
            tried.extend(visit.dead_ends.iter().map(|&(event, _)| (visit.screen, event)));
            let Arrival::From(from, way) = visit.arrival else { continue };
            let source = self.visits[from].screen;
            tried.extend(way.map(|way| (source, self.ways[way].event)));
            if source != visit.screen {
                left.insert(source);
                entered.insert(visit.screen);
            }
        }
        entered.retain(|screen| !left.contains(screen));
        for visit in &self.visits {
            if visit.is_file || visit.offers.iter().any(|&(event, _)| !tried.contains(&(visit.screen, event)))
            {
                entered.remove(&visit.screen);
            }
        }
        entered
    }
}
