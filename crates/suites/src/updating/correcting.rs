//! Finds what stands in the place of a control that a test misses, or of an expectation that no longer holds.

use std::collections::HashSet;

use itertools::Itertools;
use statewalk_model::ObservedScreen;
use statewalk_ui::text::words;
use statewalk_ui::{Expectation, Handle, Locator, Role, WidgetFlag, in_order};

use crate::expectations::place;
use crate::{TypedWords, step_locator};

/// The screen on which a test has failed.
pub struct ChangedScreen<'s> {
    pub observed: &'s ObservedScreen,
    pub words: &'s TypedWords,
}

fn words_of(name: &str) -> HashSet<String> {
    words(name).map(str::to_lowercase).collect()
}

impl ChangedScreen<'_> {
    /// The widgets that fit the locator in all but their name. Nothing if its name is still there.
    fn in_place_of(&self, old: &Locator) -> Vec<Handle> {
        let snapshot = &self.observed.snapshot;
        if !old.candidates(snapshot).is_empty() {
            return Vec::new();
        }
        Locator { name: None, hint: None, ..old.clone() }.candidates(snapshot)
    }

    /// The one widget in the old one's place whose name shares most words with it, as "Save changes" does with "Save".
    pub fn renamed(&self, old: &Locator) -> Option<Locator> {
        // Another record is not this one under a new name.
        let name = old.name.as_ref().filter(|name| !self.words.has_own(name.text()))?;
        let wanted = words_of(name.text());
        let shared =
            |&handle: &Handle| words_of(&self.observed.snapshot[handle].name).intersection(&wanted).count();
        let alike = self.in_place_of(old).into_iter().filter(|handle| shared(handle) > 0);
        let best = alike.max_set_by_key(shared).into_iter().exactly_one().ok()?;
        Some(step_locator(self.observed, best, self.words))
    }

    /// The only button in the old one's place that sends a form, whatever its name.
    pub fn submit_button(&self, old: &Locator) -> Option<Locator> {
        let snapshot = &self.observed.snapshot;
        let sends = |&handle: &Handle| old.role == Role::Button && snapshot[handle].submits;
        let only = self.in_place_of(old).into_iter().filter(sends).exactly_one().ok()?;
        Some(step_locator(self.observed, only, self.words))
    }

    /// Asks the same question as the broken expectation, with today's answer. `news` is what the last step brought.
    pub fn corrected(&self, broken: &Expectation, news: &[Expectation]) -> Option<Expectation> {
        let snapshot = &self.observed.snapshot;
        let found = |old: &Locator| {
            let locator = self.renamed(old).unwrap_or_else(|| old.clone());
            Some((&snapshot[locator.one(snapshot)?], locator))
        };
        let corrected = match broken {
            Expectation::Screen(_) | Expectation::Dialog(_) => {
                place(None, self.observed, self.words.keeps_data)?
            }
            Expectation::Shows(old) => {
                let is_alike =
                    |new: &&Expectation| matches!(new, Expectation::Shows(new) if new.role == old.role);
                self.renamed(old).map(Expectation::Shows).or_else(|| news.iter().find(is_alike).cloned())?
            }
            Expectation::Gone(of) => Expectation::Shows(of.clone()),
            Expectation::State { of, is } => {
                let (widget, of) = found(of)?;
                Expectation::State { of, is: WidgetFlag::of(widget)[is.pair()]? }
            }
            Expectation::Value { of, .. } => {
                let (widget, of) = found(of)?;
                Expectation::Value { of, is: self.words.pattern(&widget.value)? }
            }
            Expectation::Count { of, .. } => {
                Expectation::Count { of: of.clone(), is: of.sighted(snapshot).len() }
            }
            Expectation::Order(names) => {
                Expectation::Order(in_order(snapshot, names).into_iter().cloned().collect())
            }
            Expectation::Number { .. } | Expectation::Nowhere(_) => return None,
        };
        Some(corrected).filter(|corrected| corrected.holds(snapshot))
    }
}
