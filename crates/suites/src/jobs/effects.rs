//! Chooses what the test of a job expects after a step: only what its own steps have caused.

use itertools::Itertools;
use statewalk_engine::MoveIntent;
use statewalk_model::ObservedScreen;
use statewalk_model::records::{own_words, refusals};
use statewalk_model::words::{DELETE, Labels, Meanings};
use statewalk_ui::{Expectation, Handle, Locator, Pattern, Role, Widget, WidgetFlag};

use super::draft::{JobDraft, JobResult, ensure};
use super::finding::Record;
use crate::expectations::place;
use crate::step_locator;

const MOST_MESSAGES: usize = 2;
const MOST_VALUES: usize = 8;
const MOST_CHANGES: usize = 3;
/// A snapshot cuts a name or a value soon after this many bytes.
const LONGEST_EXACT: usize = 90;

// What is left of a text's quotes or brackets if they stood around a link.
statewalk_engine::wording!(GAP = r#"[“"'(«‘„] [”"')»’“]"#);

/// Whether a person reads the widget, and it does not only borrow the name of what it holds.
fn is_read(now: &ObservedScreen, handle: Handle) -> bool {
    let widget = &now.snapshot[handle];
    let is_container = widget.role == Role::Element && now.snapshot.span(handle).len() > 1;
    matches!(widget.role, Role::Text | Role::Heading | Role::Link | Role::Button | Role::Element)
        && widget.name.contains(char::is_alphanumeric)
        && !is_container
        && (!now.is_noise(handle) || own_words(&widget.name).next().is_some())
}

impl JobDraft<'_, '_, '_> {
    /// As much of a text as will be the same in another run.
    fn pattern(&self, text: &str) -> Option<Pattern> {
        let (words, lower) = (self.words(), text.to_lowercase());
        if text.len() <= LONGEST_EXACT && (words.is_exact(text) || self.entered.iter().any(|own| own == text))
        {
            return Some(Pattern::Exact(text.to_owned()));
        }
        let Some(key) = words.key_in(&lower) else { return words.pattern(text) };
        let typed = self.entered.iter().filter(|own| own.contains(key) && text.contains(*own));
        Some(Pattern::containing(typed.max_by_key(|own| own.len()).map_or(key, String::as_str)))
    }

    /// Of a sentence that a link breaks up, the longest part is expected.
    fn expect_shown(&mut self, handle: Handle) -> bool {
        let widget = self.now().snapshot[handle].clone();
        let part = GAP.split(&widget.name).map(str::trim).max_by_key(|part| part.len()).unwrap_or_default();
        let name = match self.pattern(part) {
            Some(Pattern::Exact(_)) if part != widget.name => Some(Pattern::containing(part)),
            _ => self.pattern(&widget.name),
        };
        name.is_some_and(|name| self.expect(Expectation::Shows(Locator::new(widget.role, Some(name)))))
    }

    /// The widgets that are read now, and that the other screen lacks.
    fn new_since(&self, earlier: &ObservedScreen) -> Vec<Handle> {
        let now = self.now();
        let was_there = |widget: &Widget| {
            earlier.snapshot.widgets().iter().any(|old| (old.role, &old.name) == (widget.role, &widget.name))
        };
        let new = now.snapshot.top().filter(|&(handle, widget)| is_read(&now, handle) && !was_there(widget));
        new.map(|(handle, _)| handle).collect()
    }

    pub fn expect_place(&mut self) {
        let place = place(Some(&self.before()), &self.now(), self.words().keeps_data);
        place.into_iter().for_each(|place| _ = self.expect(place));
    }

    /// Expects what the app says about the last step. Returns how much that is.
    pub fn expect_messages(&mut self) -> usize {
        let now = self.now();
        let last = self.steps.session.history().0.last();
        let has_removed =
            last.is_some_and(|last| last.intent() == MoveIntent::Remove || last.clicks(Labels::CONFIRM));
        let is_message = |&handle: &Handle| {
            let Widget { name, role, .. } = &now.snapshot[handle];
            let tells = Labels::SUCCESS.are_in(name) || (has_removed && Meanings::of(name).contains(DELETE));
            matches!(role, Role::Text | Role::Element)
                && (tells || now.snapshot.enclosing(handle, Role::Alert).is_some())
        };
        let mut messages = self.new_since(&self.before()).into_iter().filter(is_message).collect_vec();
        messages.sort_by_key(|&handle| !Labels::SUCCESS.are_in(&now.snapshot[handle].name));
        messages.into_iter().filter(|&handle| self.expect_shown(handle)).take(1).count()
    }

    /// Expects the first text that the last step has brought up on the same screen, whatever it says. Returns whether
    /// there is one.
    pub fn expect_answer(&mut self) -> bool {
        let (before, now) = (self.before(), self.now());
        let is_answer = |&handle: &Handle| {
            let text = &now.snapshot[handle];
            text.role == Role::Text
                && now.snapshot.enclosing(handle, Role::Row).is_none()
                && self.words().is_exact(&text.name)
        };
        let answer =
            self.new_since(&before).into_iter().find(is_answer).filter(|_| before.screen == now.screen);
        answer.is_some_and(|answer| self.expect_shown(answer))
    }

    /// Expects why the app has turned a form down. Returns whether it says so.
    pub fn expect_refusal(&mut self, opened: &ObservedScreen) -> bool {
        let now = self.now();
        let said =
            refusals(&opened.snapshot, &now.snapshot).into_iter().filter(|&handle| is_read(&now, handle));
        said.filter(|&handle| self.expect_shown(handle)).take(MOST_MESSAGES).count() > 0
    }

    /// Expects up to `most` of the texts in which the screen shows what was entered for the record, and counts them.
    pub fn expect_texts_of(&mut self, record: &Record, most: usize) -> usize {
        let (now, row) = (self.now(), self.row_of(record));
        let snapshot = &now.snapshot;
        let read =
            || snapshot.top().filter(|&(handle, _)| is_read(&now, handle) && !snapshot.in_furniture(handle));
        let own = read().filter(|&(handle, widget)| {
            widget.name.contains(&record.key) && self.stays_in_sight(record, handle)
        });
        let own =
            own.sorted_by_key(|(_, widget)| (widget.role != Role::Heading, widget.role == Role::Button));
        let own = own
            .unique_by(|(_, widget)| self.pattern(&widget.name))
            .map(|(handle, _)| handle)
            .take(most)
            .collect_vec();
        // A text of which only the key is sure adds nothing to one that is known whole.
        let is_only_key =
            |&handle: &Handle| self.pattern(&snapshot[handle].name) == Some(Pattern::containing(&record.key));
        let own = if own.iter().all(is_only_key) {
            own
        } else {
            own.into_iter().filter(|it| !is_only_key(it)).collect()
        };
        let count = own.into_iter().filter(|&handle| self.expect_shown(handle)).count();
        // A choice or a number says nothing of whose it is, so it counts only in the record's row or on its page.
        let is_page = self.listed_names(record).is_empty() || self.is_titled(record);
        let is_its =
            |handle: Handle| row.map_or(is_page && count > 0, |row| snapshot.span(row).contains(&handle.0));
        let others = read().filter(|&(handle, widget)| {
            widget.role == Role::Text
                && is_its(handle)
                && !self.words().has_own(&widget.name)
                && self.entered.contains(&widget.name)
        });
        for (_, widget) in others.take(most - count).collect_vec() {
            let shown = Locator::new(Role::Text, Some(Pattern::Exact(widget.name.clone())));
            self.expect(Expectation::Shows(Locator {
                row: row.map(|_| Pattern::containing(&record.key)),
                ..shown
            }));
        }
        count
    }

    /// The locator by which a list shows the record, now or on an earlier screen.
    pub fn listing_of(&self, record: &Record) -> Option<Locator> {
        let name = *self.listed_names(record).first()?;
        Some(Locator::new(self.now().snapshot[name].role, Some(Pattern::containing(&record.key))))
    }

    pub fn expect_gone(&mut self, listing: &Locator) -> JobResult {
        let gone = Expectation::Gone(listing.clone());
        self.wait_for(|draft| gone.holds(&draft.now().snapshot).then_some(()))?;
        ensure(self.expect(gone), "the record still shows")
    }

    /// Expects what a field holds, or whether it is ticked.
    pub fn expect_value(&mut self, field: Handle) -> bool {
        let now = self.now();
        let (widget, of) = (&now.snapshot[field], step_locator(&now, field, self.words()));
        let expectation = match widget.checked {
            Some(true) => Some(Expectation::State { of, is: WidgetFlag::Checked }),
            Some(false) => Some(Expectation::State { of, is: WidgetFlag::Unchecked }),
            None => self
                .pattern(&widget.value)
                .filter(|is| !matches!(is, Pattern::Like { .. }))
                .map(|is| Expectation::Value { of, is }),
        };
        expectation.is_some_and(|expectation| self.expect(expectation))
    }

    /// Expects the first items of a list that the last step has brought up, such as of what else a deletion will take.
    pub fn expect_new_items(&mut self) {
        let now = self.now();
        let is_item = |&handle: &Handle| {
            now.snapshot[handle].role == Role::Text
                && now.snapshot.enclosing(handle, Role::Row).is_some()
                && !now.snapshot.in_furniture(handle)
        };
        for item in self.new_since(&self.before()).into_iter().filter(is_item).take(MOST_MESSAGES) {
            self.expect_shown(item);
        }
    }

    /// Expects the fields that the last step has enabled or disabled to be so.
    pub fn expect_enabling(&mut self) {
        let (before, now) = (self.before(), self.now());
        let has_changed = |field: &Widget| {
            let mut earlier = before.snapshot.widgets().iter();
            earlier
                .find(|old| (old.role, &old.name) == (field.role, &field.name))
                .is_some_and(|old| old.disabled != field.disabled)
        };
        let changed = now.snapshot.top().filter(|(_, widget)| widget.role.is_field() && has_changed(widget));
        for (field, widget) in changed.take(MOST_CHANGES) {
            let is = if widget.disabled { WidgetFlag::Disabled } else { WidgetFlag::Enabled };
            self.expect(Expectation::State { of: step_locator(&now, field, self.words()), is });
        }
    }

    /// Expects the values of those fields that hold something, what the test has entered first.
    pub fn expect_values(&mut self, fields: &[Handle]) {
        let now = self.now();
        let is_own = |field: &Widget| {
            self.entered.contains(&field.value) || self.words().key_in(&field.value.to_lowercase()).is_some()
        };
        let filled = fields.iter().copied().filter(|&field| match now.snapshot[field].checked {
            Some(is_ticked) => is_ticked && now.snapshot[field].role != Role::Radio,
            None => is_own(&now.snapshot[field]) && !now.snapshot[field].value.is_empty(),
        });
        for field in filled
            .sorted_by_key(|&field| now.snapshot[field].checked.is_some())
            .take(MOST_VALUES)
            .collect_vec()
        {
            self.expect_value(field);
        }
    }

    /// Expects what has come on the record's page or in its row since the earlier screen, and counts that.
    pub fn expect_changes(&mut self, record: &Record, earlier: &ObservedScreen) -> usize {
        let (now, row) = (self.now(), self.row_of(record));
        let is_its = |&handle: &Handle| match row {
            Some(row) => now.snapshot.span(row).contains(&handle.0),
            None => self.listed_names(record).is_empty() || self.is_titled(record),
        };
        let is_worded = |&handle: &Handle| {
            !now.snapshot.in_furniture(handle) && self.words().is_exact(&now.snapshot[handle].name)
        };
        let new = self.new_since(earlier).into_iter().filter(is_its).filter(is_worded);
        let new = new
            .sorted_by_key(|&handle| now.snapshot[handle].role != Role::Button)
            .take(MOST_CHANGES)
            .collect_vec();
        let shown = |handle: Handle| {
            let Widget { role, name, .. } = &now.snapshot[handle];
            Locator {
                row: row.map(|_| Pattern::containing(&record.key)),
                ..Locator::new(*role, Some(Pattern::Exact(name.clone())))
            }
        };
        new.into_iter().filter(|&handle| self.expect(Expectation::Shows(shown(handle)))).count()
    }
}
