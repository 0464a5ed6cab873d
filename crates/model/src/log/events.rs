//! Collects the log's events and facts, and finds out whether the server keeps data from one episode to the next.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use statewalk_ui::text::{is_made_up, mask, words};
use statewalk_ui::{Action, Digest, Gesture, ObservationCause, ResetKind, Role, TraceEntry, ValueClass};

use super::event::is_enter_in_field;
use super::{Effect, Event, LogEntry, ScreenSummary, StepLog, WidgetFact};
use crate::{ControlId, EventId, ObservedScreen, OfferedAction, offers};

#[derive(Default)]
pub(super) struct EventCollector {
    /// The events that were on offer. Only one option of a list, and one position of a slider, is kept.
    on_offer: BTreeMap<EventId, Event>,
    controls: HashSet<ControlId>,
    /// The made-up words that any worker has typed, and those that each has typed since its last reset.
    words: HashSet<String>,
    own_words: HashMap<u16, HashSet<String>>,
    /// Every text that was typed, masked.
    typed: HashSet<String>,
    has_written: bool,
    /// Whether the app has been opened since the first write.
    has_reopened: bool,
    restores_server: bool,
    /// Each set of controls that the start has had, by their exact names.
    starts: HashSet<Digest>,
}

impl EventCollector {
    /// Notes a trace line, and returns the summary of its screen. `before` is the worker's last entry and screen.
    pub fn add(
        &mut self,
        log: &mut StepLog,
        entry: &LogEntry,
        line: &TraceEntry,
        before: Option<(usize, &ObservedScreen)>,
        after: &ObservedScreen,
    ) -> Arc<ScreenSummary> {
        if let Some(shot) = &line.shot {
            log.shots.entry(after.screen).or_insert_with(|| shot.clone());
        }
        self.restores_server |= line.cause == ObservationCause::Reset(ResetKind::Server);
        let mut summary = ScreenSummary::of(after);
        match before {
            None => _ = self.own_words.insert(entry.worker, HashSet::new()),
            Some(_) if entry.starts_episode => {}
            Some((previous, before)) => {
                if let (ObservationCause::Act { action, class }, Some(step)) = (&line.cause, &entry.step) {
                    if log.entries[previous].starts_episode {
                        self.note_start(log, previous, before);
                    }
                    self.note_typing(entry.worker, &action.gesture);
                    let event = || Event::new(before, action, *class);
                    log.events.entry(step.event_in_window).or_insert_with(event);
                }
                self.has_written |= entry.wrote;
                self.note_screen(log, entry.worker, after);
                // Most steps change no fact, so sharing the list saves most of its memory.
                let old = log.entries[previous].summary.as_ref();
                if let Some(old) = old.filter(|old| old.facts == summary.facts) {
                    summary.facts = Arc::clone(&old.facts);
                }
            }
        }
        Arc::new(summary)
    }

    fn note_typing(&mut self, worker: u16, gesture: &Gesture) {
        let Gesture::Type { text, .. } = gesture else { return };
        for word in words(text).filter(|word| is_made_up(word)) {
            self.own_words.entry(worker).or_default().insert(word.to_owned());
            self.words.insert(word.to_owned());
        }
        self.typed.insert(mask(text.trim()));
    }

    /// Notes the first screen of an episode. If its controls change after a write, the server keeps data.
    pub fn note_start(&mut self, log: &mut StepLog, entry: usize, observed: &ObservedScreen) {
        self.note_screen(log, log.entries[entry].worker, observed);
        if log.entries[entry].is_at_reset {
            let told =
                observed.snapshot.usable().filter(|(handle, _)| WidgetFact::of(observed, *handle).is_some());
            let controls = told.fold(Digest::default(), |all, (_, widget)| all.text(&widget.name));
            let is_new = self.starts.insert(controls) && self.starts.len() > 1;
            log.keeps_data |= is_new && self.has_written;
            self.has_reopened |= self.has_written;
        }
    }

    fn note_screen(&mut self, log: &mut StepLog, worker: u16, observed: &ObservedScreen) {
        let (snapshot, own_words) = (&observed.snapshot, &self.own_words[&worker]);
        let offered = log.offered.entry(observed.state).or_default();
        let known = offered.len();
        for (handle, widget) in snapshot.top() {
            let presence = WidgetFact::of(observed, handle);
            for fact in presence.into_iter().flat_map(|fact| fact.with_flags(widget)) {
                log.facts.entry(fact.id()).or_insert(fact);
            }
            let mut shown = words(&widget.name).chain(words(&widget.value));
            log.keeps_data |= shown.any(|word| self.words.contains(word) && !own_words.contains(word));
            let control = observed.identity(handle).control;
            if widget.is_usable()
                && offered.insert(control)
                && let Some(gesture) = Event::usual_gesture(widget, &snapshot.url)
                && self.controls.insert(control)
            {
                let (action, class) = (Action::on(handle, gesture), ValueClass::Valid);
                self.on_offer
                    .insert(Event::id(observed, &action, class), Event::new(observed, &action, class));
            }
        }
        if offered.len() > known {
            self.note_enter_and_escape(observed);
        }
    }

    fn note_enter_and_escape(&mut self, observed: &ObservedScreen) {
        let snapshot = &observed.snapshot;
        for OfferedAction { action, class, .. } in offers(observed) {
            let is_wanted = match action.target {
                Some(field) => is_enter_in_field(&action.gesture, &snapshot[field]),
                None => action.gesture == snapshot.way_out(),
            };
            if is_wanted {
                let event = || Event { is_real: true, ..Event::new(observed, &action, class) };
                self.on_offer.entry(Event::id(observed, &action, class)).or_insert_with(event);
            }
        }
    }

    /// Completes the events and facts, once the log has its episodes.
    pub fn finish(self, log: &mut StepLog) {
        judge_guesses(log);
        let is_choice =
            |event: &Event| matches!(event.step.gesture, Gesture::Select { .. } | Gesture::Slide { .. });
        let choices = log.events.values().filter(|event| is_choice(event));
        let chosen: HashSet<_> = choices.map(|event| event.control).collect();
        for (id, event) in self.on_offer {
            if !is_choice(&event) || !chosen.contains(&event.control) {
                log.events.entry(id).or_insert(event);
            }
        }
        mark_data(log, &self.typed);
        log.keeps_data |= self.has_written && !self.has_reopened;
        // With several workers, one meets the data of another even though the server is restored.
        log.keeps_data &= !self.restores_server;
    }
}

/// A guess is real if it mostly had an effect. Any press may close a menu or end an edit, so hiding does not count.
fn judge_guesses(log: &mut StepLog) {
    let mut counts = BTreeMap::<EventId, (usize, usize)>::new();
    for (_, logged) in log.transitions() {
        let is_aimed = logged.step.target.is_some();
        let acts = logged.effects.iter().any(|effect| !is_aimed || !matches!(effect, Effect::Hides(_)));
        let (acting, all) = counts.entry(logged.event).or_default();
        (*acting, *all) = (*acting + usize::from(acts), *all + usize::from(is_aimed));
    }
    for (id, event) in &mut log.events {
        event.is_real |= counts.get(id).is_some_and(|&(acting, all)| 2 * acting > all);
    }
}

/// Marks the facts and events of rows that are named after a text that was typed.
fn mark_data(log: &mut StepLog, typed: &HashSet<String>) {
    let is_typed = |role: Role, name: &str| {
        !matches!(role, Role::Link | Role::Button) && !name.is_empty() && typed.contains(name)
    };
    for fact in log.facts.values_mut() {
        fact.is_data |= fact.repeats && is_typed(fact.role, &fact.name);
    }
    for event in log.events.values_mut().filter(|event| event.repeats) {
        let target = event.step.target.as_ref().and_then(|target| Some((target.role, target.name.as_ref()?)));
        event.is_data = target.is_some_and(|(role, name)| is_typed(role, name.text()));
    }
}
