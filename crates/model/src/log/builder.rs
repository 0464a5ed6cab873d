//! Writes the log in one pass over the trace.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use statewalk_ui::{ObservationCause, Signal, StepPurpose, TraceEntry};

use super::events::EventCollector;
use super::windows::WindowTracker;
use super::{ControlUsage, Episode, ForbiddenControls, LogEntry, StepLog, TakenStep};
use crate::moves::{HistoryCursor, MoveHistory};
use crate::queries::StateVisits;
use crate::{Model, ObservedScreen};

/// What to read from each snapshot. A command asks only for what it will use.
#[derive(Default)]
pub(crate) struct LogDetails<'d> {
    pub events: bool,
    pub windows: bool,
    pub controls: Option<ForbiddenControls<'d>>,
    /// These visits hold the CTL queries to evaluate.
    pub queries: Option<&'d mut StateVisits>,
    pub moves: Option<&'d mut MoveHistory>,
}

impl LogDetails<'_> {
    pub fn of_events() -> Self {
        Self { events: true, ..Self::default() }
    }
}

/// The last screen that a worker has seen.
struct LastScreen {
    entry: usize,
    observed: Arc<ObservedScreen>,
    /// Whether the log has every line since the worker's last reset.
    follows_reset: bool,
}

#[derive(Default)]
pub(crate) struct LogBuilder<'b> {
    details: LogDetails<'b>,
    log: StepLog,
    last_screens: BTreeMap<u16, LastScreen>,
    steps: HashSet<Arc<TakenStep>>,
    events: EventCollector,
    windows: WindowTracker,
    move_cursors: HashMap<u16, HistoryCursor>,
}

impl<'b> LogBuilder<'b> {
    pub fn new(details: LogDetails<'b>, never_restarts: bool) -> Self {
        Self { details, windows: WindowTracker::new(never_restarts), ..Self::default() }
    }

    /// Adds a trace line. `after` is what the app then showed, unless it had hung or crashed.
    pub fn add(&mut self, line: &TraceEntry, after: Option<Arc<ObservedScreen>>) {
        let is_reset = matches!(line.cause, ObservationCause::Reset(_));
        let last = self.last_screens.remove(&line.worker);
        let last = if is_reset { None } else { last };
        let mut entry = self.entry(line, last.as_ref());
        if self.details.windows {
            self.windows.add(&mut self.log.elements, &mut entry, line, after.as_ref());
        }
        if let Some((observed, forbidden)) = after.as_ref().zip(self.details.controls) {
            self.log.note_controls(observed, forbidden);
        }
        if let Some(target) = entry.step.as_ref().and_then(|step| step.controls.target) {
            self.log.controls.entry(target).and_modify(|control| control.usage = ControlUsage::Tried);
        }
        if let Some(history) = &mut self.details.moves {
            history.add_entry(self.move_cursors.entry(line.worker).or_default(), &entry, line, after.clone());
        }
        if let Some(observed) = after {
            entry.screen = Some(observed.screen);
            if self.details.events {
                let before = last.as_ref().map(|last| (last.entry, &*last.observed));
                entry.summary = Some(self.events.add(&mut self.log, &entry, line, before, &observed));
            }
            let follows_reset = is_reset || last.is_some_and(|last| last.follows_reset);
            if follows_reset && let Some(queries) = &mut self.details.queries {
                entry.visit = Some(Box::new(queries.read(&observed)));
            }
            let entry = self.log.entries.len();
            self.last_screens.insert(line.worker, LastScreen { entry, observed, follows_reset });
        }
        self.log.entries.push(entry);
    }

    /// Returns the part of an entry that every log has.
    fn entry(&mut self, line: &TraceEntry, last: Option<&LastScreen>) -> LogEntry {
        let mut entry = LogEntry {
            worker: line.worker,
            ms: line.ms,
            is_reset: matches!(line.cause, ObservationCause::Reset(_)),
            is_sign_in: line.purpose == StepPurpose::SignIn,
            ..LogEntry::default()
        };
        for signal in &line.signals {
            match signal {
                Signal::Wrote { .. } => entry.wrote = true,
                Signal::Exception { .. } => entry.threw = true,
                Signal::Ran { characters } => entry.code += characters,
                _ => {}
            }
        }
        let Some(last) = last else {
            return LogEntry { starts_episode: true, is_at_reset: entry.is_reset, ..entry };
        };
        if let ObservationCause::Act { action, class } = &line.cause {
            let step = TakenStep::new(&last.observed, action, *class);
            entry.step = Some(self.steps.get(&step).cloned().unwrap_or_else(|| Arc::new(step)));
            self.steps.extend(entry.step.clone());
        }
        let previous = &self.log.entries[last.entry];
        entry.starts_episode = entry.is_sign_in || (entry.step.is_none() && previous.starts_episode);
        entry.is_at_reset = entry.starts_episode && previous.is_at_reset;
        entry
    }

    pub fn finish(mut self, model: &Model) -> StepLog {
        if self.details.events {
            let (mut episodes, unfinished) = group_into_episodes(&self.log.entries);
            for (worker, episode) in unfinished {
                // A run with no step still has a start.
                if episode.is_empty() && episodes.is_empty() {
                    let last = &self.last_screens[&worker];
                    self.events.note_start(&mut self.log, last.entry, &last.observed);
                    episodes.push(episode);
                } else if !episode.is_empty() {
                    episodes.push(episode);
                }
            }
            self.log.episodes = episodes;
            self.events.finish(&mut self.log);
        }
        if let Some(visits) = self.details.queries {
            visits.load(model, &mut self.log);
        }
        self.log
    }
}

/// Returns the episodes that have steps in the order in which they ended, and the last episode of each worker.
fn group_into_episodes(entries: &[LogEntry]) -> (Vec<Episode>, BTreeMap<u16, Episode>) {
    let (mut ended, mut unfinished) = (Vec::new(), BTreeMap::<u16, Episode>::new());
    for entry in entries {
        if entry.starts_episode || entry.summary.is_none() {
            ended.extend(unfinished.remove(&entry.worker).filter(|episode| !episode.is_empty()));
        }
        let Some(summary) = entry.summary.clone() else { continue };
        match (unfinished.get_mut(&entry.worker), &entry.step) {
            (Some(episode), Some(step)) => episode.add(step, summary, entry.wrote),
            (Some(episode), None) => episode.revise_last_step(summary, entry.wrote),
            (None, _) => {
                let episode = Episode { start: summary, is_from_reset: entry.is_at_reset, steps: Vec::new() };
                unfinished.insert(entry.worker, episode);
            }
        }
    }
    (ended, unfinished)
}
