//! The one log of a run's steps and their effects.
//!
//! The [`builder`] turns each trace line into a [`LogEntry`]. No snapshot is kept, so whatever a query needs of one
//! is read during that pass, and only if the command has asked for it:
//!
//! | Detail | Kept in each entry | Kept once for the run | Used by |
//! |---|---|---|---|
//! | [`events`] | A [`ScreenSummary`] | Events and facts | Episodes, and through them flow graphs, suites and differences |
//! | [`windows`] | [`WindowEffect`]s | Windows and their controls | ReGUI's views |
//! | [`controls`] | | How each control was used | The report |
//! | Queries | A [`StateVisit`] | The names that were shown | CTL |

mod builder;
mod controls;
mod dependencies;
mod episode;
pub mod event;
mod events;
mod fact;
mod step;
pub mod windows;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_ui::{Gesture, Role};

use crate::queries::StateVisit;
use crate::{ControlId, EventId, ScreenId, StateId};
use windows::{ElementCatalog, WindowEffect};

pub(crate) use builder::{LogBuilder, LogDetails};
pub use controls::{ControlUsage, ForbiddenControls, SeenControl};
pub use episode::{Effect, Episode, LoggedStep, ScreenSummary};
pub use event::Event;
pub use fact::{FactId, WidgetFact};
pub use step::{TakenStep, target_label};

/// What one trace line did.
#[derive(Default)]
pub(crate) struct LogEntry {
    pub worker: u16,
    pub ms: u64,
    /// A reset and a wait have no step. What shows after a wait is the doing of the step before it.
    pub step: Option<Arc<TakenStep>>,
    pub is_reset: bool,
    pub is_sign_in: bool,
    /// Whether no step has been taken since the last reset, sign-in or crash.
    pub starts_episode: bool,
    /// Whether no step has been taken since the last reset. Signing in does not count.
    pub is_at_reset: bool,
    /// Whether the server was sent data.
    pub wrote: bool,
    pub threw: bool,
    /// How many characters of the app's code ran for the first time.
    pub code: usize,
    /// There is no screen once the app has hung or crashed.
    pub screen: Option<ScreenId>,
    pub summary: Option<Arc<ScreenSummary>>,
    pub window_effects: Vec<WindowEffect>,
    pub visit: Option<Box<StateVisit>>,
}

/// The steps of a run in their order, with what each did and what was on offer.
#[derive(Default)]
pub struct StepLog {
    pub(crate) entries: Vec<LogEntry>,
    /// The entries, grouped from one reset to the next. Signing in is not part of any episode.
    pub episodes: Vec<Episode>,
    /// The events that were tried. It also has each control's usual event, Enter in a field, and Escape.
    pub events: BTreeMap<EventId, Event>,
    pub facts: BTreeMap<FactId, WidgetFact>,
    /// The controls that could be used in each state, on any visit.
    pub offered: BTreeMap<StateId, BTreeSet<ControlId>>,
    /// The run's own screenshot of each screen.
    pub shots: BTreeMap<ScreenId, String>,
    /// Whether an episode met data that an earlier one had left on the server, or none came after a write to show it.
    pub keeps_data: bool,
    /// Every control that was seen. Only the log of a [`RunAnalysis`](crate::RunAnalysis) has these.
    pub controls: BTreeMap<ControlId, SeenControl>,
    /// The same controls by screen, in the order in which they were first seen there.
    pub controls_by_screen: BTreeMap<ScreenId, IndexSet<ControlId>>,
    pub(crate) elements: ElementCatalog,
}

/// How much a run had found at some time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProgressPoint {
    pub ms: u64,
    pub screens: usize,
    pub events: usize,
    /// The characters of code that had run, in the worker that had run the most.
    pub code: usize,
}

impl StepLog {
    /// Whether some step has written to the server.
    pub fn has_written(&self) -> bool {
        self.entries.iter().any(|entry| entry.wrote)
    }

    /// Returns each step of each episode, with the screen on which it was taken.
    pub fn transitions(&self) -> impl Iterator<Item = (&ScreenSummary, &LoggedStep)> {
        self.episodes.iter().flat_map(Episode::transitions)
    }

    /// Returns the start of each episode, and what each step led to.
    pub fn summaries(&self) -> impl Iterator<Item = &ScreenSummary> {
        self.episodes.iter().flat_map(Episode::summaries)
    }

    pub fn is_offered(&self, state: StateId, event: &Event) -> bool {
        let mut needed = std::iter::once(event.control).chain(event.onto);
        self.offered.get(&state).is_some_and(|offered| needed.all(|control| offered.contains(&control)))
    }

    /// Returns the places that offer a control which was never used there. `place` says what a place is: a state or a screen.
    pub fn with_untried_controls<P: Ord>(&self, place: impl Fn(&ScreenSummary) -> P) -> BTreeSet<P> {
        let mut used = BTreeMap::<P, BTreeSet<ControlId>>::new();
        for (from, logged) in self.transitions() {
            used.entry(place(from)).or_default().insert(self.events[&logged.event].control);
        }
        let has_untried = |summary: &&ScreenSummary| {
            let offered = self.offered.get(&summary.state).filter(|offered| !offered.is_empty());
            offered
                .is_some_and(|offered| used.get(&place(summary)).is_none_or(|used| !offered.is_subset(used)))
        };
        self.summaries().unique_by(|summary| summary.state).filter(has_untried).map(&place).collect()
    }

    /// Whether the step cannot have changed the app: it followed a link, opened a menu, or was a guess that did nothing.
    pub fn only_looks(&self, logged: &LoggedStep) -> bool {
        let event = &self.events[&logged.event];
        let follows_link = event.role() == Some(Role::Link) && logged.changes_screen();
        let opens_menu = event.expands && event.role() == Some(Role::MenuItem);
        (follows_link || opens_menu || !event.is_real || event.step.gesture == Gesture::Hover)
            && !event.step.gesture.is_jump()
            && !logged.has(Effect::Writes)
    }

    /// Returns, for each screen, the facts that held whenever it was shown.
    pub fn fixed_facts(&self) -> BTreeMap<ScreenId, BTreeSet<FactId>> {
        let mut fixed = BTreeMap::<ScreenId, BTreeSet<FactId>>::new();
        for summary in self.summaries() {
            let all = || summary.facts.iter().copied().collect();
            fixed.entry(summary.screen).or_insert_with(all).retain(|&fact| summary.has(fact));
        }
        fixed
    }

    /// Returns a point for each entry that brought a new screen, a new event or new code.
    pub fn progress(&self) -> Vec<ProgressPoint> {
        let (mut screens, mut events, mut code) = (HashSet::new(), HashSet::new(), HashMap::new());
        let mut points: Vec<ProgressPoint> = Vec::new();
        for entry in &self.entries {
            screens.extend(entry.screen);
            events.extend(entry.step.as_ref().map(|step| step.event_in_window));
            let own_code = code.entry(entry.worker).or_insert(0);
            *own_code += entry.code;
            let last = points.last().copied().unwrap_or_default();
            let (screens, events, code) = (screens.len(), events.len(), last.code.max(*own_code));
            if (screens, events, code) != (last.screens, last.events, last.code) {
                points.push(ProgressPoint { ms: entry.ms.max(last.ms), screens, events, code });
            }
        }
        points
    }
}
