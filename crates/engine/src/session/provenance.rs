//! Remembers which step made each thing that the server keeps.
//!
//! With no reset command, a replay finds the data of earlier steps still there, and shrinking would drop
//! the steps that made it. The path would then fail on a fresh server. So whatever first showed after a
//! write is put down to that write, and a path that uses it must hold that write too.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;
use statewalk_model::words::mentions;
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::text::{mask, words};
use statewalk_ui::{Digest, Gesture, Handle, Locator, Role};

use crate::history::{EditScope, HistoryStep, PathStep, StepHistory, widget_key};

/// The ways to writes are forgotten, oldest first, once they have this many steps in all.
const MOST_STEPS: usize = 40_000;

struct ServerWrite {
    /// Equal when the same thing is done again.
    mark: Digest,
    /// The title of its screen, which the data may repeat.
    subject: String,
    /// The made-up words that it sent.
    tokens: Vec<String>,
    /// Guesses at the steps from a reset that it needs, with itself as the last. The likeliest is first.
    ways: Vec<Vec<PathStep>>,
}

#[derive(Default)]
pub struct DataProvenance {
    writes: Vec<ServerWrite>,
    /// How many of them have lost their ways, and the steps of the others'.
    forgotten: usize,
    steps: usize,
    /// For each made-up word, the index of the first write that sent it. Later ones may seem to, since its field is
    /// on their screen.
    senders: HashMap<String, usize>,
    /// For each control that has been usable, the index of the write that made it, if one did.
    makers: HashMap<Digest, Option<usize>>,
    /// How many writes there had been when each screen was last seen.
    last_seen: HashMap<ScreenId, usize>,
    /// How many writes there had been when each step, or a reset, last went well.
    last_sound: HashMap<Option<Digest>, usize>,
}

fn mark(taken: &HistoryStep) -> Digest {
    taken.before.event(&taken.action, taken.class).0.text(&mask(taken.before.name()))
}

/// The step and all that its screen shows of the app's state.
fn situation(taken: &HistoryStep) -> Digest {
    let instance = taken.action.target.map(|target| widget_key(&taken.before, target)).unwrap_or_default();
    mark(taken).and(taken.before.state.0).and(taken.before.wording).and(instance)
}

fn typed_tokens(steps: &[HistoryStep]) -> impl Iterator<Item = &String> {
    steps.iter().filter_map(|taken| match &taken.action.gesture {
        Gesture::Type { fresh, .. } => fresh.as_ref(),
        _ => None,
    })
}

/// What a widget and its row say.
fn texts(observed: &ObservedScreen, handle: Handle) -> impl Iterator<Item = &str> {
    let row = observed.snapshot.enclosing(handle, Role::Row);
    observed.snapshot.subtree(row.unwrap_or(handle)).take(20).map(|(_, widget)| widget.name.as_str())
}

impl DataProvenance {
    /// Takes in the screen at the end of a history, and whether the way there ended with no failure.
    pub fn record(
        &mut self,
        history: &StepHistory,
        is_new_step: bool,
        observed: &ObservedScreen,
        is_sound: bool,
    ) {
        if is_sound && (is_new_step || history.is_empty()) {
            self.last_sound.insert(history.0.last().map(situation), self.writes.len());
        }
        let write = history.0.last().filter(|taken| is_new_step && taken.wrote);
        if let Some(taken) = write {
            let last = history.len() - 1;
            let mut ways =
                vec![history.causes(last, EditScope::ThisVisit), history.causes(last, EditScope::Ever)];
            let sent: Vec<HistoryStep> =
                ways.concat().into_iter().map(|index| history.0[index].clone()).collect();
            ways.push(history.causes(last, EditScope::None));
            ways.push(history.without_loops(|observed| observed.state.0));
            ways.dedup();
            for token in typed_tokens(&sent) {
                self.senders.entry(token.clone()).or_insert(self.writes.len());
            }
            self.writes.push(ServerWrite {
                mark: mark(taken),
                subject: taken.before.name().to_owned(),
                tokens: typed_tokens(&sent).cloned().collect(),
                ways: ways.iter().map(|way| history.path_steps(way.iter().copied())).collect(),
            });
            self.steps += ways.iter().map(Vec::len).sum::<usize>();
            while self.steps > MOST_STEPS {
                self.steps -=
                    std::mem::take(&mut self.writes[self.forgotten].ways).iter().map(Vec::len).sum::<usize>();
                self.forgotten += 1;
            }
        }
        let since = self.last_seen.insert(observed.screen, self.writes.len());
        for (handle, widget) in observed.snapshot.iter().filter(|(_, widget)| widget.is_usable()) {
            if (widget.is_control() || !widget.might.is_empty())
                && !self.makers.contains_key(&widget_key(observed, handle))
            {
                let is_data = !observed.snapshot.in_furniture(handle);
                let maker = if is_data { self.maker(observed, handle, write.is_some(), since) } else { None };
                self.makers.insert(widget_key(observed, handle), maker);
            }
        }
    }

    fn maker(
        &self,
        observed: &ObservedScreen,
        handle: Handle,
        just_wrote: bool,
        since: Option<usize>,
    ) -> Option<usize> {
        let last = self.writes.len().checked_sub(1)?;
        let in_row = observed.identity(handle).repeats;
        let says =
            |wanted: &str| !wanted.is_empty() && texts(observed, handle).any(|text| text.contains(wanted));
        // A write that made nothing sends its words again when it is corrected.
        let recent = || (since.unwrap_or(0).max(last.saturating_sub(50))..=last).rev();
        let by_token = recent().find(|&index| self.writes[index].tokens.iter().any(|token| says(token)));
        let by_subject = || recent().find(|&index| in_row && says(&self.writes[index].subject));
        let is_first_sight_since = since.is_some_and(|since| since <= last);
        by_token.or_else(by_subject).or((just_wrote || is_first_sight_since).then_some(last))
    }

    /// If the history's last step once went well and the server has been written to since: the steps to each
    /// kind of those writes, latest first. One of them may be why it now fails.
    pub fn suspects(&self, history: &StepHistory) -> Vec<Vec<PathStep>> {
        let since =
            self.last_sound.get(&history.0.last().map(situation)).map_or(self.writes.len(), |&since| since);
        self.ways_to_kinds(since..self.writes.len()).collect()
    }

    /// How many writes there have been.
    pub fn count(&self) -> usize {
        self.writes.len()
    }

    /// The likeliest way to the last write of each kind among these, latest first. A forgotten one is empty.
    pub fn ways_to_kinds(&self, writes: Range<usize>) -> impl Iterator<Item = Vec<PathStep>> {
        let latest_first = self.writes[writes.start..writes.end.min(self.writes.len())].iter().rev();
        latest_first
            .unique_by(|write| write.mark)
            .map(|write| write.ways.first().cloned().unwrap_or_default())
    }

    /// The likeliest way to the write that first sent a made-up word.
    pub fn way_to_word(&self, word: &str) -> Option<&[PathStep]> {
        self.writes[*self.senders.get(word)?].ways.first().map(Vec::as_slice)
    }

    /// The ways to a write that [`DataProvenance::lacking`] has named.
    pub fn ways_to(&self, write: usize) -> Vec<Vec<PathStep>> {
        self.writes[write].ways.clone()
    }

    /// The write that made the first thing on which the history relies, and which it does not make itself.
    pub fn lacking(&self, history: &StepHistory) -> Option<usize> {
        let mut made: Vec<&HistoryStep> = Vec::new();
        for (index, taken) in history.0.iter().enumerate() {
            // The write that sent a made-up word of the text, if the history has not typed that word itself.
            let earlier_sender = |text: &str| {
                let is_stale = |word: &&str| typed_tokens(&history.0[..index]).all(|typed| typed != word);
                words(text).filter(is_stale).find_map(|word| self.senders.get(word).copied())
            };
            if let Gesture::Open { address } = &taken.action.gesture
                && let Some(write) = earlier_sender(address)
            {
                return Some(write);
            }
            for &handle in taken.action.target.iter().chain(&taken.action.onto) {
                let sender = texts(&taken.before, handle).find_map(earlier_sender);
                // Saving a text that an earlier write left in the form does not make what that text names.
                let name = &taken.before.snapshot[handle].name;
                let only_resends = |write: &HistoryStep| {
                    let mut values = write.before.snapshot.iter().map(|(_, field)| &field.value);
                    !name.is_empty()
                        && values.any(|text| mentions(text, name) && earlier_sender(text).is_some())
                };
                let maker = self.makers.get(&widget_key(&taken.before, handle)).copied().flatten();
                // Its place among equal rows holds on a fresh server only if the history makes them all.
                let twins = || Locator::of(&taken.before.snapshot, handle).place.map_or(0, |place| place.of);
                let is_lacking = |&maker: &usize| {
                    !made.iter().any(|&write| mark(write) == self.writes[maker].mark && !only_resends(write))
                        || (taken.before.identity(handle).repeats && twins() > made.len())
                };
                if let Some(write) = sender.or(maker.filter(is_lacking)) {
                    return Some(write);
                }
            }
            if taken.wrote {
                made.push(taken);
            }
        }
        None
    }
}
