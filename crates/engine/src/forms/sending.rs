//! Fills in a form and sends it. A form that is meant to be valid is corrected and sent again until the app accepts it.

use std::collections::HashSet;
use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_model::records::refusals;
use statewalk_model::words::Labels;
use statewalk_ui::text::{one_line, without_query};
use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, Snapshot, ValueClass, Widget};

use super::filling::{FieldStep, Filling, FormCorrections, FormFilling, is_invalid};
use super::pickers::offered_choices;
use super::repairs::{RefusedForm, hidden_parts};
use super::{asks_for_old_password, fields, scope_of, typed_fields};
use crate::history::{find_widget, widget_key};
use crate::{Guard, Move, MoveIntent, MoveResult, Result, Session};

const MOST_FIELDS: usize = 40;
const MOST_CORRECTIONS: usize = 4;
const MOST_HIDDEN_PARTS: usize = 6;
/// A snapshot cuts a field's value to this length.
const LONGEST_VALUE: usize = 100;

pub struct FormSending<'s, 'a> {
    session: &'s mut Session<'a>,
    result: &'s mut MoveResult,
    chosen: &'s Move,
    filling: Filling,
    /// The screen before the first entry, and the control on it that sends the form.
    unsent: Arc<ObservedScreen>,
    sender: Handle,
    corrections: FormCorrections,
    /// The keys of the fields that have had their step.
    filled: HashSet<Digest>,
    typed: HashSet<String>,
    /// The names of the tabs and folded parts that have been open.
    opened: HashSet<String>,
}

impl<'s, 'a> FormSending<'s, 'a> {
    /// There is none if the move fills nothing in.
    pub fn new(session: &'s mut Session<'a>, chosen: &'s Move, result: &'s mut MoveResult) -> Option<Self> {
        let (unsent, sender, filling) = (session.observed()?, chosen.action.target?, chosen.filling?);
        let opened = open_tabs(&unsent.snapshot).cloned().collect();
        let (corrections, filled, typed) = Default::default();
        Some(Self { session, result, chosen, filling, unsent, sender, corrections, filled, typed, opened })
    }

    /// It ends early at a failure, or if the form goes away.
    pub fn run(mut self) -> Result<()> {
        let most_corrections = self.most_corrections();
        for attempt in 0.. {
            let Some((before, sender)) = self.fill()? else { return Ok(()) };
            let sending = Action::on(sender, self.chosen.action.gesture.clone());
            if before.snapshot[sender].is_usable() {
                if !self.session.allows(&sending) || !self.act(&sending, self.chosen.class)? {
                    return Ok(());
                }
                if !self.is_refused(&before) {
                    self.result.is_accepted = true;
                    return Ok(());
                }
            }
            if attempt == most_corrections || !self.correct()? {
                break;
            }
        }
        if self.filling.is_valid() {
            self.session.values().give_up(self.chosen.form, &self.unsent.snapshot);
        }
        Ok(())
    }

    /// Made-up credentials stay wrong, and more attempts could lock an account.
    fn most_corrections(&mut self) -> usize {
        let snapshot = &self.unsent.snapshot;
        let scope = scope_of(snapshot, self.sender).unwrap_or(self.sender);
        let typed = typed_fields(snapshot, scope);
        let signs_in = typed.clone().count() <= 2 && typed.clone().any(|(_, widget)| widget.is_password());
        let changes_password =
            asks_for_old_password(snapshot, scope) && typed.clone().all(|(_, widget)| widget.is_password());
        let is_meant = self.filling.is_valid() || matches!(self.filling, Filling::Odd { .. });
        if !is_meant || signs_in || changes_password || self.session.values().has_given_up(self.chosen.form) {
            return 0;
        }
        // A lone drop-down list, such as the actions above an empty table, leaves little to correct.
        if typed.count() == 0 && fields(snapshot, scope).count() <= 2 { 1 } else { MOST_CORRECTIONS }
    }

    /// Takes a step, and returns whether more may follow.
    fn act(&mut self, action: &Action, class: ValueClass) -> Result<bool> {
        if self.session.is_out_of_steps() {
            return Ok(false);
        }
        self.result.add_step(self.session.act_unguarded(action, class)?);
        Ok(!self.result.seen.ends_move() && self.session.observed().is_some())
    }

    /// The screen that is shown, with the form's sender on it. Another tab gives the sender another key.
    fn find_form(&self) -> Option<(Arc<ObservedScreen>, Handle)> {
        let (observed, first) = (self.session.observed()?, &self.unsent.snapshot[self.sender]);
        let by_name = || {
            let mut alike = observed.snapshot.iter().filter(|(_, widget)| {
                !widget.covered
                    && (widget.role, &widget.name, widget.submits) == (first.role, &first.name, first.submits)
            });
            alike
                .next()
                .filter(|_| !self.opened.is_empty() && alike.next().is_none())
                .map(|(handle, _)| handle)
        };
        let sender = find_widget(&observed, widget_key(&self.unsent, self.sender)).or_else(by_name)?;
        Some((observed, sender))
    }

    /// Returns the screen and the sender once nothing is left to fill in.
    fn fill(&mut self) -> Result<Option<(Arc<ObservedScreen>, Handle)>> {
        while !self.result.seen.ends_move()
            && let Some((observed, sender)) = self.find_form()
        {
            let guard = Guard::new(&observed.snapshot, self.session.settings());
            let is_open = |field| {
                self.filled.len() < MOST_FIELDS
                    && !self.filled.contains(&widget_key(&observed, field))
                    && guard.may_touch(field)
            };
            let form = FormFilling {
                observed: &observed,
                sender,
                filling: self.filling,
                corrections: &self.corrections,
                has_typed: !self.typed.is_empty(),
            };
            let goes_on = match form.next(self.session.values(), is_open) {
                None => return Ok(Some((observed, sender))),
                Some(FieldStep::Pick(field)) => self.pick(&observed, field)?,
                Some(FieldStep::Act(action, class)) => self.enter(&observed, &action, class)?,
            };
            if !goes_on {
                break;
            }
        }
        Ok(None)
    }

    fn enter(&mut self, observed: &ObservedScreen, action: &Action, class: ValueClass) -> Result<bool> {
        self.filled.extend(action.target.map(|field| widget_key(observed, field)));
        self.result.events.push(observed.event(action, class).0);
        if let Gesture::Type { text, .. } = &action.gesture
            && !text.is_empty()
        {
            self.typed.insert(one_line(text, usize::MAX).chars().take(LONGEST_VALUE).collect());
        }
        self.act(action, class)
    }

    /// Opens a field's picker and chooses. One that suggests only while a person types gets the start of a word, and
    /// one that suggests nothing gets a text.
    fn pick(&mut self, before: &ObservedScreen, field: Handle) -> Result<bool> {
        let key = widget_key(before, field);
        let typing = [Some(ValueClass::Partial), Some(ValueClass::Valid)];
        let is_typed = before.snapshot[field].can.contains(Abilities::TYPE);
        for class in [None].into_iter().chain(typing.into_iter().filter(|_| is_typed)) {
            let Some(now) = self.session.observed() else { return Ok(false) };
            let Some(field) = find_widget(&now, key) else { break };
            let gesture = class.map_or(Gesture::Click, |class| self.session.typing(&now, field, class));
            if !self.enter(&now, &Action::on(field, gesture), class.unwrap_or_default())? {
                return Ok(false);
            }
            let Some(open) = self.session.observed() else { return Ok(false) };
            let choice = self.session.values().pick(&offered_choices(before, &open)).copied();
            if let Some(click) = choice.map(|choice| Action::on(choice, Gesture::Click))
                && self.session.allows(&click)
            {
                if !self.act(&click, ValueClass::Valid)? {
                    return Ok(false);
                }
                break;
            }
        }
        // A list that takes several choices stays open over the form.
        let way_out =
            self.session.observed().filter(|_| self.find_form().is_none()).map(|now| now.snapshot.way_out());
        way_out.map_or(Ok(true), |way_out| self.act(&Action::global(way_out), ValueClass::Valid))
    }

    /// Whether the form is still there with its entries, and the app either complains or has done nothing at all.
    fn is_refused(&self, before: &ObservedScreen) -> bool {
        let Some((after, sender)) = self.find_form() else { return false };
        let Some(scope) = scope_of(&after.snapshot, sender) else { return false };
        let mut all = fields(&after.snapshot, scope).map(|(_, widget)| widget);
        let seen = &self.result.seen;
        let holds_entries = all.clone().any(|widget| self.typed.contains(&widget.value));
        let is_kept = holds_entries || self.typed.is_empty() || !self.opened.is_empty();
        let says_success = tells_of_success(&self.unsent.snapshot, &after.snapshot);
        // A server that has made something leads on, or clears the form.
        let has_come_back = holds_entries
            && seen.wrote
            && seen.loaded
            && self.chosen.intent == MoveIntent::SendNew
            && !says_success;
        // The new record's own form may come next, with hints that are worded like complaints.
        let has_led_on = seen.wrote
            && says_success
            && without_query(&after.snapshot.url) != without_query(&before.snapshot.url);
        let is_idle = !seen.wrote && !seen.loaded && after.reads_as(before);
        let has_more =
            after.snapshot[scope].role == Role::Form && hidden_parts(&after.snapshot, scope).next().is_some();
        is_kept
            && seen.finished_job.is_none()
            && !has_led_on
            && (has_come_back
                || all.any(is_invalid)
                || !refusals(&self.unsent.snapshot, &after.snapshot).is_empty()
                || (is_idle && has_more))
    }

    fn refused_form(&self) -> Option<RefusedForm> {
        let (observed, sender) = self.find_form()?;
        let (scope, messages) =
            (scope_of(&observed.snapshot, sender)?, refusals(&self.unsent.snapshot, &observed.snapshot));
        Some(RefusedForm { observed, scope, messages, typed: self.typed.clone() })
    }

    /// Plans the next attempt, and returns whether it will differ from the last.
    fn correct(&mut self) -> Result<bool> {
        let has_written = self.result.seen.wrote;
        let Some(refused) = self.refused_form() else { return Ok(false) };
        if refused.blamed_fields().is_empty()
            && (self.use_picker_button(&refused)? || self.fill_hidden_parts()?)
        {
            return Ok(true);
        }
        let Some(form) = self.refused_form().filter(|_| !self.result.seen.ends_move()) else {
            return Ok(false);
        };
        let (observed, mut blamed) = (&form.observed, form.blamed_fields());
        let has_answered = has_written || !refused.messages.is_empty();
        if let Filling::Odd { field: odd, .. } = self.filling {
            // The refusal may be the answer to the odd value.
            blamed.retain(|&field| {
                widget_key(observed, field) != odd && observed.snapshot[field].value.is_empty()
            });
        } else if blamed.is_empty() && has_answered {
            blamed = form.fields_with_spaces();
        }
        self.corrections.to_fill.clear();
        self.corrections.to_clear.clear();
        if !blamed.is_empty() {
            form.refill(&blamed, &mut self.corrections, self.session.values());
        } else if !self.filling.is_valid() {
            return Ok(false);
        } else if self.filling != Filling::VALID
            && !self.corrections.fills_optional
            && form.has_empty_fields()
        {
            self.corrections.fills_optional = true;
            return Ok(true);
        } else if has_answered {
            self.corrections.to_clear.extend(form.optional_fields());
        }
        let FormCorrections { to_fill, to_clear, .. } = &self.corrections;
        self.filled.retain(|key| !to_fill.contains(key) && !to_clear.contains(key));
        Ok(!to_fill.is_empty() || !to_clear.is_empty())
    }

    /// A button such as "Choose a page" stands for a field that is not shown. Returns whether one has been used.
    fn use_picker_button(&mut self, form: &RefusedForm) -> Result<bool> {
        let is_due = |&button: &Handle| {
            !self.filled.contains(&widget_key(&form.observed, button))
                && self.session.allows(&Action::on(button, Gesture::Click))
        };
        let button = form.picker_buttons().find(is_due);
        button.map_or(Ok(false), |button| self.pick(&form.observed, button))
    }

    /// Fills in each of the form's other tabs and folded parts, and returns to the tab that was open. Returns whether
    /// there was anything to fill in.
    fn fill_hidden_parts(&mut self) -> Result<bool> {
        let (filled, opened) = (self.filled.len(), self.opened.len());
        // What they require is often marked only once they have been seen.
        let fills_optional = std::mem::replace(&mut self.corrections.fills_optional, true);
        while self.opened.len() < MOST_HIDDEN_PARTS
            && let Some((click, name)) = self.hidden_part(|name| !self.opened.contains(name))
        {
            self.opened.insert(name);
            if !self.act(&click, ValueClass::Valid)? || self.fill()?.is_none() {
                break;
            }
        }
        self.corrections.fills_optional = fills_optional;
        let was_open = |name: &String| open_tabs(&self.unsent.snapshot).any(|tab| tab == name);
        if self.opened.len() > opened
            && !self.result.seen.ends_move()
            && let Some((click, _)) = self.hidden_part(was_open)
        {
            self.act(&click, ValueClass::Valid)?;
        }
        Ok(self.filled.len() > filled)
    }

    /// The click that opens a tab or a folded part with a wanted name, and that name.
    fn hidden_part(&self, is_wanted: impl Fn(&String) -> bool) -> Option<(Action, String)> {
        let (observed, sender) = self.find_form()?;
        let parts = hidden_parts(&observed.snapshot, scope_of(&observed.snapshot, sender)?);
        let mut clicks = parts.map(|(part, widget)| (Action::on(part, Gesture::Click), widget.name.clone()));
        clicks.find(|(click, name)| is_wanted(name) && self.session.allows(click))
    }
}

pub fn tells_of_success(unsent: &Snapshot, shown: &Snapshot) -> bool {
    let is_new = |text: &Widget| unsent.widgets().iter().all(|known| known.name != text.name);
    shown
        .widgets()
        .iter()
        .any(|text| text.role == Role::Text && Labels::SUCCESS.are_in(&text.name) && is_new(text))
}

fn open_tabs(snapshot: &Snapshot) -> impl Iterator<Item = &String> {
    snapshot
        .usable()
        .filter(|(_, widget)| widget.role == Role::Tab && widget.selected)
        .map(|(_, tab)| &tab.name)
}
