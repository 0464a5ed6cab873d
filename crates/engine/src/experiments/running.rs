//! Takes the steps of one experiment.

use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_model::words::Labels;
use statewalk_ui::{Action, Digest, Gesture, Handle, Role, ValueClass, Widget};

use super::reopening::SavedRecord;
use super::{ExperimentKind, Trial};
use crate::forms::values::takes_prose;
use crate::forms::{choices, field_key, is_required, kept_fields, scope_of};
use crate::history::{find_widget, widget_key};
use crate::moves::intent_of_press;
use crate::{Filling, Move, MoveIntent, MoveResult, Result, Session, make_move};

/// A `{}` stands for a made-up word. Each field gets its own, so that a screen tells which field it shows.
const ODD_TEXT: &str = "Zoë 你 \"A\" & O'B <var>{}</var>";
const PLAIN_TEXT: &str = "Note {}";
const MOST_ENTRIES: usize = 8;
/// A record's form is mostly behind its list, its row and its page.
const MOST_STEPS_TO_FORM: usize = 3;

pub fn takes_zero(field: &Widget) -> bool {
    let allows_it = |min: &str| min.parse::<f64>().ok().is_none_or(|least| least <= 0.0);
    field.value != "0"
        && field.field.as_ref().is_some_and(|field| field.kind == "number" && allows_it(&field.min))
}

pub fn may_be_cleared(field: &Widget) -> bool {
    takes_prose(field) && !is_required(field) && !field.value.is_empty()
}

pub struct ExperimentRun<'s, 'a> {
    session: &'s mut Session<'a>,
    result: MoveResult,
    is_record_lost: bool,
}

impl<'s, 'a> ExperimentRun<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>) -> Self {
        Self { session, result: MoveResult::default(), is_record_lost: false }
    }

    /// Also returns whether the record was lost on the way.
    pub(super) fn run(mut self, kind: ExperimentKind) -> Result<(MoveResult, bool)> {
        match kind {
            ExperimentKind::Reload => self.act(&Action::global(Gesture::Reload), ValueClass::Valid)?,
            ExperimentKind::OnForm { trial, sending } => self.try_form(trial, &sending)?,
        }
        Ok((self.result, self.is_record_lost))
    }

    /// What is shown, unless the experiment is over.
    fn screen(&self) -> Option<Arc<ObservedScreen>> {
        let seen = &self.result.seen;
        self.session
            .observed()
            .filter(|_| !seen.ends_move() && !seen.refused && !self.session.is_out_of_steps())
    }

    fn act(&mut self, action: &Action, class: ValueClass) -> Result<()> {
        if self.screen().is_some() {
            self.result.add_step(self.session.act(action, class)?);
        }
        Ok(())
    }

    /// Takes the step that `find` gives for the screen, and returns whether there was one.
    fn act_if(&mut self, find: impl FnOnce(&ObservedScreen) -> Option<Action>) -> Result<bool> {
        let Some(action) = self.screen().and_then(|now| find(&now)) else { return Ok(false) };
        self.act(&action, ValueClass::Valid).map(|()| true)
    }

    fn try_form(&mut self, trial: Trial, sending: &Move) -> Result<()> {
        let (Some(opened), Some(sender)) = (self.screen(), sending.action.target) else { return Ok(()) };
        let fields = scope_of(&opened.snapshot, sender).map(|scope| kept_fields(&opened.snapshot, scope));
        let fields: Vec<&Widget> = fields.into_iter().flatten().map(|(_, field)| field).collect();
        let name = fields.iter().position(|field| field.role == Role::Textbox);
        let is_new =
            name.is_some_and(|name| fields[name].value.is_empty()) || sending.intent == MoveIntent::SendNew;
        let entries = fields.iter().enumerate().filter_map(|(place, field)| {
            Some((field_key(field), entry(trial, field, Some(place) == name, is_new)?))
        });
        for (key, (gesture, class)) in entries.take(MOST_ENTRIES) {
            self.enter(key, gesture, class)?;
        }
        let sender = |now: &ObservedScreen| find_widget(now, widget_key(&opened, sender));
        let has_sent = match trial {
            _ if self.result.steps == 0 && trial != Trial::DoubleClick => false,
            Trial::Cancel => self.act_if(|now| click_on(now, Labels::CANCEL))?,
            Trial::Incomplete => {
                return self
                    .act_if(|now| Some(Action::on(sender(now)?, sending.action.gesture.clone())))
                    .map(drop);
            }
            _ => self
                .screen()
                .and_then(|now| sender(&now))
                .map_or(Ok(false), |sender| self.send(trial, sending, sender))?,
        };
        let record =
            self.screen().filter(|_| has_sent).and_then(|now| SavedRecord::of(self.session.history(), &now));
        record.map_or(Ok(()), |record| self.reopen(trial, record))
    }

    fn enter(&mut self, key: Digest, mut gesture: Gesture, class: ValueClass) -> Result<()> {
        let find = |now: Arc<ObservedScreen>| {
            now.snapshot.usable().find(|(_, field)| field_key(field) == key).map(|(handle, _)| handle)
        };
        let Some(field) = self.screen().and_then(find) else { return Ok(()) };
        if let Gesture::Type { text, fresh } = &mut gesture
            && text.contains("{}")
        {
            let word = self.session.new_word();
            (*text, *fresh) = (text.replace("{}", &word), Some(word));
        }
        self.act(&Action::on(field, gesture), class)
    }

    /// Fills in what else the form requires, and corrects what the app refuses. Returns whether it was accepted.
    fn send(&mut self, trial: Trial, sending: &Move, sender: Handle) -> Result<bool> {
        let gesture =
            if trial == Trial::DoubleClick { Gesture::DoubleClick } else { sending.action.gesture.clone() };
        // A refusal of these entries must not count against the form in exploring.
        let form = sending.form.text("experiment");
        let sending = Move {
            action: Action::on(sender, gesture),
            filling: Some(Filling::Required),
            form,
            ..sending.clone()
        };
        let sent = make_move(self.session, &sending)?;
        self.result.add_step(sent.seen);
        self.result.steps += sent.steps.saturating_sub(1);
        Ok(sent.is_accepted)
    }

    fn reopen(&mut self, trial: Trial, mut record: SavedRecord) -> Result<()> {
        if self.screen().is_some_and(|now| record.needs_reload(&now)) {
            self.act(&Action::global(Gesture::Reload), ValueClass::Valid)?;
        }
        let goes_on = match trial {
            Trial::DoubleClick => return self.act_if(|now| record.way_to_list(now)).map(drop),
            Trial::Undo => self.press_on(&mut record, is_removal)? && self.undo()?,
            Trial::Copy => self.press_on(&mut record, |now, control| {
                Labels::DUPLICATE.are_in(&now.snapshot[control].name)
            })?,
            _ => true,
        };
        for _ in (0..MOST_STEPS_TO_FORM).filter(|_| goes_on) {
            if !self.act_if(|now| record.way_to_form(now))? {
                break;
            }
        }
        // The browser brings a form back as it was left.
        if self.session.history().0.last().is_some_and(|last| last.action.gesture == Gesture::Back) {
            self.act(&Action::global(Gesture::Reload), ValueClass::Valid)?;
        }
        self.is_record_lost = record.is_edit
            && trial != Trial::Cancel
            && self.screen().is_some_and(|now| !record.is_open_on(&now));
        Ok(())
    }

    /// Presses a control of the record, on the screen that is shown or else in its list.
    fn press_on(
        &mut self,
        record: &mut SavedRecord,
        is_wanted: impl Fn(&ObservedScreen, Handle) -> bool,
    ) -> Result<bool> {
        let press = |record: &SavedRecord, now: &ObservedScreen| {
            record
                .controls(now)
                .into_iter()
                .find(|&control| is_wanted(now, control))
                .map(|control| Action::on(control, Gesture::Click))
        };
        Ok(self.act_if(|now| press(record, now))?
            || (self.act_if(|now| record.way_to_list(now))? && self.act_if(|now| press(record, now))?))
    }

    /// The app may ask first whether to remove.
    fn undo(&mut self) -> Result<bool> {
        let confirm = |now: &ObservedScreen| {
            let answer = now
                .snapshot
                .usable()
                .find(|&(control, widget)| Labels::CONFIRM.are_in(&widget.name) || is_removal(now, control));
            let is_asking = now.snapshot.modal().is_some() || now.snapshot.page_behind.is_some();
            answer.filter(|_| is_asking).map(|(control, _)| Action::on(control, Gesture::Click))
        };
        self.act_if(confirm)?;
        self.act_if(|now| click_on(now, Labels::UNDO))
    }
}

fn is_removal(observed: &ObservedScreen, control: Handle) -> bool {
    intent_of_press(observed, control) == MoveIntent::Remove
}

fn click_on(observed: &ObservedScreen, label: Labels) -> Option<Action> {
    let (control, _) = observed.snapshot.usable().find(|(_, widget)| label.are_in(&widget.name))?;
    Some(Action::on(control, Gesture::Click))
}

/// What the trial does to a field. A record that is there keeps its name, by which it is found again.
fn entry(trial: Trial, field: &Widget, is_name: bool, is_new: bool) -> Option<(Gesture, ValueClass)> {
    let has_room =
        field.field.as_ref().and_then(|field| field.max_length).is_none_or(|most| most > ODD_TEXT.len());
    let is_prose = takes_prose(field) && has_room;
    match trial {
        Trial::OtherChoice { field: key, .. } if key != field_key(field) => None,
        Trial::OtherChoice { .. } if field.role == Role::Checkbox => {
            Some((Gesture::Click, ValueClass::Valid))
        }
        Trial::OtherChoice { .. } => {
            // The first is often what a form falls back to.
            let option = choices(field).filter(|option| **option != field.value).take(2).last()?.clone();
            Some((Gesture::Select { option }, ValueClass::Valid))
        }
        Trial::Incomplete if is_name => {
            (!field.value.is_empty()).then(|| (Gesture::typing(""), ValueClass::Empty))
        }
        _ if is_name && !is_new && trial != Trial::Cancel => None,
        Trial::OddTexts if takes_zero(field) => Some((Gesture::typing("0"), ValueClass::Odd)),
        Trial::OddTexts => is_prose.then(|| (Gesture::typing(ODD_TEXT), ValueClass::Odd)),
        Trial::ClearedTexts => may_be_cleared(field).then(|| (Gesture::typing(""), ValueClass::Empty)),
        Trial::DoubleClick => None,
        Trial::Cancel | Trial::Incomplete | Trial::Undo | Trial::Copy => {
            is_prose.then(|| (Gesture::typing(PLAIN_TEXT), ValueClass::Valid))
        }
    }
}
