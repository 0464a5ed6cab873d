//! Keeps what the oracles suspect, until a recheck settles it.

use std::collections::HashMap;

use statewalk_ui::{Failure, Handle};

use crate::SameFailure;
use crate::oracles::Suspicion;

/// A suspicion that has been cleared this often is not raised again.
const MOST_CLEARINGS: u32 = 2;

#[derive(Default)]
pub struct Suspicions {
    /// Those about the screen that is shown.
    current: Vec<Suspicion>,
    /// Those of this episode that a later step has overtaken, each with the number of steps after which it arose.
    overtaken: Vec<(Failure, usize)>,
    /// The number of steps after which the current ones arose.
    steps: usize,
    /// How often each has been rechecked, by its id. One that has been confirmed has the most.
    rechecks: HashMap<String, u32>,
    /// Whether a recheck is under way, whose own steps raise nothing.
    pub is_paused: bool,
}

impl Suspicions {
    pub fn begin_episode(&mut self) {
        self.current.clear();
        self.overtaken.clear();
    }

    /// Takes in those of a new screen, and returns whether any is worth a recheck.
    pub fn replace(&mut self, new: Vec<Suspicion>, steps: usize) -> bool {
        if self.is_paused {
            return false;
        }
        while let Some(old) = self.take_open() {
            if self.overtaken.iter().all(|(earlier, _)| !earlier.is_same(&old.failure)) {
                self.overtaken.push((old.failure, self.steps));
            }
        }
        (self.current, self.steps) = (new, steps);
        self.current.iter().any(|each| self.is_open(each))
    }

    fn is_open(&self, suspicion: &Suspicion) -> bool {
        !suspicion.is_doubtful
            && self.rechecks.get(&suspicion.failure.id).is_none_or(|&count| count < MOST_CLEARINGS)
    }

    fn take_open(&mut self) -> Option<Suspicion> {
        self.current.iter().position(|each| self.is_open(each)).map(|index| self.current.remove(index))
    }

    /// The one to recheck: that of the `sought` failure, or else the first that is open. Its recheck may leave the
    /// screen, so the others lapse.
    pub fn take(&mut self, sought: Option<&Failure>) -> Option<Suspicion> {
        let taken = match sought {
            Some(sought) => {
                self.current.remove(self.current.iter().position(|each| each.failure.is_same(sought))?)
            }
            None => self.take_open()?,
        };
        self.current.clear();
        Some(taken)
    }

    /// The widget that is at fault, if the screen raises this failure.
    pub fn widget_of(&self, sought: &Failure) -> Option<Option<Handle>> {
        self.current.iter().find(|each| each.failure.is_same(sought)).map(|each| each.widget)
    }

    pub fn take_overtaken(&mut self) -> Vec<(Failure, usize)> {
        std::mem::take(&mut self.overtaken)
    }

    /// Counts a recheck of exploring's. Tests count none, since each must fail on its own.
    pub fn settle(&mut self, failure: &Failure, is_confirmed: bool) {
        *self.rechecks.entry(failure.id.clone()).or_default() +=
            if is_confirmed { MOST_CLEARINGS } else { 1 };
    }
}
