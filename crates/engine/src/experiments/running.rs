//! Takes the steps of one experiment.

use std::sync::Arc;

use statewalk_model::ObservedScreen;
use statewalk_model::words::Labels;
use statewalk_ui::{Action, Digest, Failure, Gesture, Handle, Role, ValueClass, Widget};

use super::ExperimentKind;
use super::reopening::SavedRecord;
use super::trials::{RecordForm, Trial, entry};
use crate::forms::field_key;
use crate::history::{find_widget, widget_key};
use crate::moves::intent_of_press;
use crate::{
    Filling, Guard, Move, MoveIntent, MoveResult, Observation, Result, SameFailure, Session, make_move, moves,
};

const MOST_ENTRIES: usize = 8;
/// A record's form is mostly behind its list, its row and its page.
const MOST_STEPS_TO_FORM: usize = 3;

pub struct ExperimentRun<'s, 'a> {
    session: &'s mut Session<'a>,
    result: MoveResult,
    is_record_lost: bool,
    known_failures: &'s [Failure],
}

impl<'s, 'a> ExperimentRun<'s, 'a> {
    pub fn new(session: &'s mut Session<'a>, known_failures: &'s [Failure]) -> Self {
        Self { session, result: MoveResult::default(), is_record_lost: false, known_failures }
    }

    /// Also returns whether the record was lost on the way.
    pub(super) fn run(mut self, kind: ExperimentKind) -> Result<(MoveResult, bool)> {
        match kind {
            ExperimentKind::Reload => self.act(&Action::global(Gesture::Reload), ValueClass::Valid)?,
            ExperimentKind::Removal(control) => {
                self.act(&Action::on(control, Gesture::Click), ValueClass::Valid)?;
                self.confirm_removal()?;
            }
            ExperimentKind::OnFilteredList { address, action } => {
                self.act(&Action::global(Gesture::Open { address }), ValueClass::Valid)?;
                self.act_on_row(action)?;
            }
            ExperimentKind::OnForm { trial, form, way } => {
                for step in way {
                    self.act_if(|now| step.resolve(&now.snapshot))?;
                }
                self.try_form(trial, form)?;
            }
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
            let seen = self.session.act(action, class)?;
            self.add_step(seen);
        }
        Ok(())
    }

    /// A known failure is passed over. Else a page that throws with each load would end every experiment.
    fn add_step(&mut self, mut seen: Observation) {
        for failures in [&mut seen.failures, &mut seen.ignored] {
            failures.retain(|failure| !self.known_failures.iter().any(|known| known.is_same(failure)));
        }
        self.result.add_step(seen);
    }

    /// Takes the step that `find` gives for the screen, and returns whether there was one.
    fn act_if(&mut self, find: impl FnOnce(&ObservedScreen) -> Option<Action>) -> Result<bool> {
        let Some(action) = self.screen().and_then(|now| find(&now)) else { return Ok(false) };
        self.act(&action, ValueClass::Valid).map(|()| true)
    }

    fn act_on_row(&mut self, action: Digest) -> Result<()> {
        let Some(list) = self.screen() else { return Ok(()) };
        let offered = moves(&list, &Guard::new(&list.snapshot, self.session.settings()));
        let Some(acting) = offered.iter().find(|each| each.id == action) else { return Ok(()) };
        self.make(acting)?;
        self.confirm_removal()?;
        // The app may also ask on a page of its own.
        self.act_if(|now| {
            let confirms = |&(control, widget): &(Handle, &Widget)| {
                widget.submits && (Labels::CONFIRM.are_in(&widget.name) || is_removal(now, control))
            };
            let (answer, _) = now.snapshot.usable().find(confirms).filter(|_| now.screen != list.screen)?;
            Some(Action::on(answer, Gesture::Click))
        })
        .map(drop)
    }

    /// Returns whether the app may have accepted what the move sent. A move that has met a failure cannot tell.
    fn make(&mut self, sending: &Move) -> Result<bool> {
        let sent = make_move(self.session, sending)?;
        let may_be_accepted = sent.is_accepted || sent.seen.has_failed();
        self.add_step(sent.seen);
        self.result.steps += sent.steps.saturating_sub(1);
        Ok(may_be_accepted)
    }

    fn try_form(&mut self, trial: Trial, wanted: Digest) -> Result<()> {
        let (Some(opened), steps_before) = (self.screen(), self.result.steps) else { return Ok(()) };
        let mut moves = moves(&opened, &Guard::new(&opened.snapshot, self.session.settings()));
        moves.retain(|each| each.form == wanted);
        let Some(RecordForm { sending, fields, is_new, .. }) = RecordForm::among(&opened, &moves) else {
            return Ok(());
        };
        let Some(sender) = sending.action.target else { return Ok(()) };
        let name = fields.iter().position(|(_, field)| field.role == Role::Textbox);
        let entries = fields.iter().enumerate().filter_map(|(place, (_, field))| {
            Some((field_key(field), entry(trial, field, Some(place) == name, is_new)?))
        });
        for (key, (gesture, class)) in entries.take(MOST_ENTRIES) {
            self.enter(key, gesture, class)?;
        }
        let sender = |now: &ObservedScreen| find_widget(now, widget_key(&opened, sender));
        let has_sent = match trial {
            _ if self.result.steps == steps_before && trial != Trial::DoubleClick => false,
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

    /// Fills in what else the form requires, and corrects what the app refuses. Returns whether it may have been accepted.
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
        self.make(&sending)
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
    fn confirm_removal(&mut self) -> Result<()> {
        let confirm = |now: &ObservedScreen| {
            let answer = now
                .snapshot
                .usable()
                .find(|&(control, widget)| Labels::CONFIRM.are_in(&widget.name) || is_removal(now, control));
            let is_asking = now.snapshot.modal().is_some() || now.snapshot.page_behind.is_some();
            answer.filter(|_| is_asking).map(|(control, _)| Action::on(control, Gesture::Click))
        };
        self.act_if(confirm).map(drop)
    }

    fn undo(&mut self) -> Result<bool> {
        self.confirm_removal()?;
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
