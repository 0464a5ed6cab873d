//! Short series of steps that put an app's handling of data to the test, such as saving a form and opening it again.
//!
//! An experiment judges nothing. Its steps are ordinary ones, which the oracles see as they see all others, and which
//! become a part of a finding's path. This module says which one is due, and `running` takes its steps.

mod reopening;
mod running;

use std::collections::{HashMap, HashSet};

use statewalk_model::ObservedScreen;
use statewalk_model::records::Job;
use statewalk_model::words::{DELETE, Labels, Meanings};
use statewalk_ui::{Digest, Gesture, Handle, Role, Widget};

use crate::forms::values::takes_prose;
use crate::forms::{SentForm, choices, field_key, holds_document, is_required, kept_fields, saves, scope_of};
use crate::lists::row_of;
use crate::moves::language_in_use;
use crate::{CompletedMove, Filling, HistoryStep, Move, MoveIntent, MoveResult, Result, Session};
use running::ExperimentRun;

/// A form with more fields than this is mostly the app's own settings, which every other page depends on.
const MOST_FIELDS: usize = 20;
const MOST_CHOICES: usize = 4;
const MOST_ATTEMPTS: u32 = 3;

/// What is done with a form. Unless it says otherwise, the form is then saved and opened again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Trial {
    /// Each text gets quotes, accents and markup, and each number becomes 0.
    OddTexts,
    /// The field with this key gets another choice. A box has one trial for each of its states.
    OtherChoice {
        field: Digest,
        is_ticked: bool,
    },
    ClearedTexts,
    /// A text is typed, and the form is cancelled.
    Cancel,
    /// The form is sent without its first field, so that the app turns it down.
    Incomplete,
    DoubleClick,
    /// The new record is removed and brought back before it is opened.
    Undo,
    /// The new record is copied, and the copy is opened.
    Copy,
}

/// One that is due on the screen that is shown.
pub struct Experiment {
    id: Digest,
    kind: ExperimentKind,
}

enum ExperimentKind {
    OnForm {
        trial: Trial,
        sending: Box<Move>,
    },
    /// The page is loaded again, after a switch in a row has been sent to the server.
    Reload,
}

pub struct ExperimentResult {
    id: Digest,
    pub steps: MoveResult,
    /// Whether it lost its record on the way, as one does that is listed on another page. Another record may do better.
    is_record_lost: bool,
}

impl Experiment {
    /// It ends early at a failure or a suspicion.
    pub fn run(self, session: &mut Session<'_>) -> Result<ExperimentResult> {
        let (steps, is_record_lost) = ExperimentRun::new(session).run(self.kind)?;
        Ok(ExperimentResult { id: self.id, steps, is_record_lost })
    }
}

/// Remembers which experiments a run has made. Each is made once for a form, unless it does not get to its end.
#[derive(Default)]
pub struct Experiments {
    /// How often each has been begun. One that has got to its end has the most.
    attempts: HashMap<Digest, u32>,
    /// The forms that have made a record.
    accepted_forms: HashSet<Digest>,
    /// Which of [`Labels::UNDO`] and [`Labels::DUPLICATE`] the app has offered.
    offers: Labels,
    /// The steps that all have taken.
    pub steps: usize,
}

impl Experiments {
    /// Takes in a move of exploring's.
    pub fn learn(&mut self, completed: &CompletedMove<'_>, result: &MoveResult) {
        let &CompletedMove { made, after, .. } = completed;
        let has_made = result.seen.finished_job.as_ref().is_some_and(|finished| finished.job == Job::Make);
        if has_made || (made.intent == MoveIntent::SendNew && result.is_accepted) {
            self.accepted_forms.insert(made.form);
        }
        let has_removed = matches!(made.intent, MoveIntent::Remove | MoveIntent::Confirm);
        if has_removed && after.snapshot.usable().any(|(_, widget)| Labels::UNDO.are_in(&widget.name)) {
            self.offers |= Labels::UNDO;
        }
        let pressed = made.action.target.map(|target| &completed.before.snapshot[target]);
        if result.seen.wrote && pressed.is_some_and(|pressed| Labels::DUPLICATE.are_in(&pressed.name)) {
            self.offers |= Labels::DUPLICATE;
        }
    }

    pub fn finish(&mut self, result: &ExperimentResult) {
        self.steps += result.steps.steps as usize;
        if !result.is_record_lost {
            self.attempts.insert(result.id, MOST_ATTEMPTS);
        }
    }

    /// Counts an attempt, if one is left.
    fn begin(&mut self, id: Digest) -> bool {
        let attempts = self.attempts.entry(id).or_default();
        *attempts = attempts.saturating_add(1);
        *attempts <= MOST_ATTEMPTS
    }

    /// The next one on the session's screen, which has these moves.
    pub fn next(&mut self, session: &Session<'_>, moves: &[Move]) -> Option<Experiment> {
        let observed = session.observed()?;
        if let Some(last) = session.history().0.last().filter(|last| last.wrote && !last.loaded)
            && let Some(toggle) =
                last.clicked().filter(|&toggle| last.before.snapshot[toggle].checked.is_some())
            && row_of(&last.before, toggle).is_some()
            && let id = last.before.identity(toggle).in_any_row.0
            && self.begin(id)
        {
            return Some(Experiment { id, kind: ExperimentKind::Reload });
        }
        // A form that has been typed into, or turned down, no longer shows what the app has stored.
        let history = &session.history().0;
        let is_just_sent = || {
            SentForm::last(history, &observed)
                .is_some_and(|form| form.later.is_empty() && !form.is_accepted())
        };
        if history.last().is_some_and(HistoryStep::edits) || is_just_sent() {
            return None;
        }
        let mut sendings =
            moves.iter().filter(|each| each.filling == Some(Filling::VALID)).collect::<Vec<_>>();
        // A button is a surer way to send a form than Enter is.
        sendings.sort_by_key(|each| each.action.gesture != Gesture::Click);
        let sending = sendings
            .into_iter()
            .find(|each| each.action.target.is_some_and(|sender| is_record_form(&observed, sender)))?;
        let scope = scope_of(&observed.snapshot, sending.action.target?)?;
        let fields = kept_fields(&observed.snapshot, scope);
        let name = fields.iter().find(|(_, field)| field.role == Role::Textbox);
        let is_new =
            sending.intent == MoveIntent::SendNew || name.is_some_and(|(_, name)| name.value.is_empty());
        let trials = match is_new {
            true if !self.accepted_forms.contains(&sending.form) => return None,
            true => self.trials_of_new_record(&fields),
            false => trials_of_change(&observed, &fields),
        };
        let has_cancel = || observed.snapshot.usable().any(|(_, widget)| Labels::CANCEL.are_in(&widget.name));
        let mut possible = trials.into_iter().filter(|trial| match trial {
            Trial::Cancel => has_cancel(),
            Trial::DoubleClick => sending.action.gesture == Gesture::Click,
            _ => true,
        });
        let id = |trial: Trial| sending.form.number(is_new.into()).text(&format!("{trial:?}"));
        let trial = possible.find(|&trial| self.begin(id(trial)))?;
        Some(Experiment {
            id: id(trial),
            kind: ExperimentKind::OnForm { trial, sending: Box::new(sending.clone()) },
        })
    }

    fn trials_of_new_record(&self, fields: &[(Handle, &Widget)]) -> Vec<Trial> {
        let has_more_prose = fields.iter().skip(1).any(|(_, field)| takes_prose(field));
        let trials = [
            (Trial::OddTexts, true),
            (Trial::Undo, has_more_prose && self.offers.contains(Labels::UNDO)),
            (Trial::Copy, has_more_prose && self.offers.contains(Labels::DUPLICATE)),
            (Trial::Cancel, true),
            (Trial::Incomplete, has_more_prose),
            (Trial::DoubleClick, true),
        ];
        trials.into_iter().filter(|&(_, applies)| applies).map(|(trial, _)| trial).collect()
    }
}

fn is_record_form(observed: &ObservedScreen, sender: Handle) -> bool {
    let snapshot = &observed.snapshot;
    let Some(scope) = scope_of(snapshot, sender).filter(|&scope| !snapshot.in_furniture(scope)) else {
        return false;
    };
    let is_delicate = |(_, widget): (Handle, &Widget)| widget.is_password() || holds_document(widget);
    saves(snapshot, sender)
        && !snapshot.subtree(scope).any(is_delicate)
        && (1..=MOST_FIELDS).contains(&kept_fields(snapshot, scope).len())
}

fn trials_of_change(observed: &ObservedScreen, fields: &[(Handle, &Widget)]) -> Vec<Trial> {
    let is_choice = |&&(handle, field): &&(Handle, &Widget)| match field.role {
        Role::Checkbox => !is_required(field) && !Meanings::of(&field.name).contains(DELETE),
        Role::Select => {
            choices(field).nth(1).is_some() && language_in_use(&observed.snapshot, handle).is_none()
        }
        _ => false,
    };
    let other_choices = fields.iter().filter(is_choice).take(MOST_CHOICES).map(|(_, field)| {
        Trial::OtherChoice { field: field_key(field), is_ticked: field.checked == Some(true) }
    });
    let texts = fields.iter().map(|(_, field)| *field).filter(|field| field.role == Role::Textbox).skip(1);
    let odd_texts = texts
        .clone()
        .any(|field| takes_prose(field) || running::takes_zero(field))
        .then_some(Trial::OddTexts);
    let cleared = texts.clone().any(running::may_be_cleared).then_some(Trial::ClearedTexts);
    odd_texts.into_iter().chain(other_choices).chain([Trial::Cancel]).chain(cleared).collect()
}
