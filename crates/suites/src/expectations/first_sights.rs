//! Guesses what a fresh server shows, where the server keeps data and exploring has changed it.
//!
//! The run saw each screen and took each step for a first time, when it had left the least behind. What showed then,
//! and still shows after all that exploring and other tests have done, does not depend on their data.

use std::collections::HashMap;

use statewalk_model::{EventId, FactId, ScreenId, ScreenSummary, StepLog};

pub struct FirstSights<'l> {
    screens: HashMap<ScreenId, &'l ScreenSummary>,
    /// What each event first led to, by the screen on which it was taken.
    results: HashMap<(ScreenId, EventId), &'l ScreenSummary>,
}

impl<'l> FirstSights<'l> {
    pub fn of(log: &'l StepLog) -> Self {
        let (mut screens, mut results) = (HashMap::new(), HashMap::new());
        log.summaries().for_each(|summary| _ = screens.entry(summary.screen).or_insert(summary));
        log.transitions()
            .for_each(|(from, logged)| _ = results.entry((from.screen, logged.event)).or_insert(&*logged.to));
        Self { screens, results }
    }

    /// Whether the fact held when the screen was first seen, or after the first step like the `last`. Of a screen that
    /// the run never saw, nothing speaks against it.
    pub fn has(&self, screen: ScreenId, last: Option<(ScreenId, EventId)>, fact: FactId) -> bool {
        self.screens.get(&screen).is_none_or(|first| first.has(fact))
            || last.and_then(|last| self.results.get(&last)).is_some_and(|result| result.has(fact))
    }
}
