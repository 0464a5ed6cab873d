//! Short series of steps that put an app's handling of data to the test, such as saving a form and opening it again.
//!
//! An experiment judges nothing. Its steps are ordinary ones, which the oracles see as they see all others, and which
//! become a part of a finding's path. This module says which one is due, `trials` what it does with a form, and
//! `running` takes its steps.

mod reopening;
mod running;
mod trials;

use std::collections::HashMap;

use indexmap::IndexMap;
use statewalk_model::records::{Job, own_words};
use statewalk_model::words::Labels;
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::text::{mask, without_origin};
use statewalk_ui::{Action, Digest, Failure, Gesture, Handle, Step};

use crate::forms::{Filling, SentForm, TickedRows};
use crate::lists::{main_list, row_name, row_names, row_of};
use crate::{
    CompletedMove, HistoryStep, Move, MoveIntent, MoveResult, Observation, Result, SameFailure, Session,
};
use running::ExperimentRun;
use trials::{RecordForm, Trial};

const MOST_ATTEMPTS: u32 = 3;

/// What the strategy can spare for an experiment.
pub struct SpareScreen<'s> {
    pub moves: &'s [Move],
    /// Whether it may take more than a step or two.
    pub has_time: bool,
    /// Whether it may also be one on another page.
    pub may_leave: bool,
    /// Whether it may open another page, and remove what the run has not made.
    pub may_remove: bool,
}

/// One that is due.
pub struct Experiment {
    id: Digest,
    kind: ExperimentKind,
}

enum ExperimentKind {
    /// The way leads to the form, and is empty if that is shown.
    OnForm { trial: Trial, form: Digest, way: Vec<Step> },
    /// The page is loaded again, after a switch in a row has been sent to the server.
    Reload,
    /// This control removes a row of the run's own, from a list that has just been put into another order.
    Removal(Handle),
    /// The filtered list at this address is opened, and the move with this id acts on one of its rows.
    OnFilteredList { address: String, action: Digest },
}

pub struct ExperimentResult {
    id: Digest,
    pub steps: MoveResult,
    /// Whether it lost its record on the way, as one does that is listed on another page. Another record may do better.
    is_record_lost: bool,
}

impl Experiment {
    /// It ends early at a new failure or a suspicion.
    pub fn run(self, session: &mut Session<'_>, known_failures: &[Failure]) -> Result<ExperimentResult> {
        let (steps, is_record_lost) = ExperimentRun::new(session, known_failures).run(self.kind)?;
        Ok(ExperimentResult { id: self.id, steps, is_record_lost })
    }
}

/// A form that has made a record.
struct AcceptedForm {
    form: Digest,
    trials: Vec<Trial>,
    /// From any page. There is none if the form was opened on a page that may not be there again.
    way: Option<Vec<Step>>,
}

/// Remembers which experiments a run has made. Each is made once, unless it does not get to its end.
#[derive(Default)]
pub struct Experiments {
    /// How often each has been begun. One that has got to its end has the most.
    attempts: HashMap<Digest, u32>,
    accepted_forms: Vec<AcceptedForm>,
    /// The last address at which each action on ticked rows was offered under a filter.
    filtered_actions: IndexMap<Digest, String>,
    /// Which of [`Labels::UNDO`] and [`Labels::DUPLICATE`] the app has offered.
    offers: Labels,
    /// Those that moves and experiments have met, each once.
    pub known_failures: Vec<Failure>,
    /// The steps that all have taken.
    pub steps: usize,
}

impl Experiments {
    /// Takes in a move of exploring's, with which the history ends.
    pub fn learn(&mut self, history: &[HistoryStep], completed: &CompletedMove<'_>, result: &MoveResult) {
        let &CompletedMove { before, made, after, .. } = completed;
        self.learn_failures(&result.seen);
        let has_made = result.seen.finished_job.as_ref().is_some_and(|finished| finished.job == Job::Make);
        if (has_made || (made.intent == MoveIntent::SendNew && result.is_accepted))
            && self.accepted_forms.iter().all(|known| known.form != made.form)
            && let Some(form) = RecordForm::sent_by(before, made).filter(|form| form.is_new)
        {
            self.accepted_forms.push(AcceptedForm {
                form: made.form,
                trials: form.trials(),
                way: way_to(history, before),
            });
        }
        if made.intent != MoveIntent::Sort {
            let address = without_origin(&after.snapshot.url);
            let actions = actions_under_filter(after, completed.next_moves);
            self.filtered_actions.extend(actions.map(|action| (action, address.to_owned())));
        }
        let has_removed = matches!(made.intent, MoveIntent::Remove | MoveIntent::Confirm);
        if has_removed && after.snapshot.usable().any(|(_, widget)| Labels::UNDO.are_in(&widget.name)) {
            self.offers |= Labels::UNDO;
        }
        if result.seen.wrote && history.last().is_some_and(|last| last.clicks(Labels::DUPLICATE)) {
            self.offers |= Labels::DUPLICATE;
        }
    }

    fn learn_failures(&mut self, seen: &Observation) {
        for failure in seen.all_failures() {
            if !self.known_failures.iter().any(|known| known.is_same(failure)) {
                self.known_failures.push(failure.clone());
            }
        }
    }

    pub fn finish(&mut self, result: &ExperimentResult) {
        self.learn_failures(&result.steps.seen);
        self.steps += result.steps.steps as usize;
        // Its next attempt will pass over the failure that has ended this one.
        if !result.is_record_lost && !result.steps.seen.has_failed() {
            self.attempts.insert(result.id, MOST_ATTEMPTS);
        }
    }

    /// The next one, after this history.
    pub fn next(
        &mut self,
        history: &[HistoryStep],
        now: &ObservedScreen,
        spare: &SpareScreen<'_>,
    ) -> Option<Experiment> {
        let on_list = history
            .last()
            .and_then(|last| after_switch(last).or_else(|| after_reordering(last, now, spare.moves)));
        let on_shown_form =
            if spare.has_time { self.on_shown_form(history, now, spare.moves) } else { Vec::new() };
        let elsewhere = self.accepted_forms.iter().filter(|_| spare.may_leave).flat_map(|accepted| {
            accepted.way.iter().flat_map(|way| self.on_form(accepted.form, true, &accepted.trials, way))
        });
        let filtered =
            self.filtered_actions.iter().filter(|_| spare.may_remove).map(|(&action, address)| Experiment {
                id: action,
                kind: ExperimentKind::OnFilteredList { address: address.clone(), action },
            });
        let mut all = on_list.into_iter().chain(on_shown_form).chain(filtered).chain(elsewhere);
        let due =
            all.find(|each| self.attempts.get(&each.id).is_none_or(|&attempts| attempts < MOST_ATTEMPTS))?;
        drop(all);
        *self.attempts.entry(due.id).or_default() += 1;
        Some(due)
    }

    fn on_shown_form(
        &self,
        history: &[HistoryStep],
        now: &ObservedScreen,
        moves: &[Move],
    ) -> Vec<Experiment> {
        // A form that has been typed into, or turned down, no longer shows what the app has stored.
        let is_refused =
            || SentForm::last(history, now).is_some_and(|form| form.later.is_empty() && !form.is_accepted());
        let Some(form) = RecordForm::among(now, moves) else { return Vec::new() };
        let is_accepted = self.accepted_forms.iter().any(|accepted| accepted.form == form.sending.form);
        if (form.is_new && !is_accepted) || history.last().is_some_and(HistoryStep::edits) || is_refused() {
            return Vec::new();
        }
        self.on_form(form.sending.form, form.is_new, &form.trials(), &[]).collect()
    }

    fn on_form(
        &self,
        form: Digest,
        is_new: bool,
        trials: &[Trial],
        way: &[Step],
    ) -> impl Iterator<Item = Experiment> {
        let is_offered = |trial: &&Trial| match trial {
            Trial::Undo => self.offers.contains(Labels::UNDO),
            Trial::Copy => self.offers.contains(Labels::DUPLICATE),
            _ => true,
        };
        trials.iter().filter(is_offered).map(move |&trial| Experiment {
            id: form.number(is_new.into()).text(&format!("{trial:?}")),
            kind: ExperimentKind::OnForm { trial, form, way: way.to_vec() },
        })
    }
}

/// The address of the page on which the form was opened, and the step that opened it.
fn way_to(history: &[HistoryStep], form: &ObservedScreen) -> Option<Vec<Step>> {
    let opener = history.iter().rfind(|step| step.before.screen != form.screen)?;
    let page = &opener.before.snapshot;
    let is_lasting = page.has_browser() && page.modal().is_none() && !Route::of(&page.url).has_id();
    let open = Action::global(Gesture::Open { address: without_origin(&page.url).to_owned() });
    (is_lasting && opener.intent() == MoveIntent::Make).then(|| vec![open, opener.step()])
}

/// A filter changes the query that finds the ticked rows, which an action may not expect.
fn actions_under_filter(list: &ObservedScreen, moves: &[Move]) -> impl Iterator<Item = Digest> {
    let has_one_filter =
        Route::of(&list.snapshot.url).query().iter().filter(|(_, value)| !value.is_empty()).count() == 1;
    let ticks_one =
        |each: &&Move| matches!(each.filling, Some(Filling::Rows { ticked: TickedRows::One, .. }));
    moves.iter().filter(move |_| has_one_filter).filter(ticks_one).map(|each| each.id)
}

fn after_switch(last: &HistoryStep) -> Option<Experiment> {
    let switch = last
        .clicked()
        .filter(|&target| last.wrote && !last.loaded && last.before.snapshot[target].checked.is_some())?;
    row_of(&last.before, switch)
        .map(|_| Experiment { id: last.before.identity(switch).in_any_row.0, kind: ExperimentKind::Reload })
}

/// An app that names a row by its place removes the wrong one only if that place has changed.
fn after_reordering(last: &HistoryStep, now: &ObservedScreen, moves: &[Move]) -> Option<Experiment> {
    let (before, snapshot) = (&last.before.snapshot, &now.snapshot);
    if last.wrote || last.before.screen != now.screen || last.intent() == MoveIntent::Remove {
        return None;
    }
    let (were, rows) = (row_names(before, main_list(before)), main_list(snapshot));
    let has_moved = |&(place, &row): &(usize, &Handle)| {
        let name = row_name(snapshot, row);
        own_words(name).next().is_some()
            && were.iter().position(|old| *old == name).is_some_and(|old| old != place)
    };
    let (_, &row) =
        rows.iter().enumerate().filter(|_| rows.len() > 1 && rows.len() <= were.len()).rfind(has_moved)?;
    let removals = moves.iter().filter(|each| each.intent == MoveIntent::Remove && each.filling.is_none());
    let control = removals
        .filter_map(|each| each.action.target)
        .find(|target| snapshot.span(row).contains(&target.0))?;
    let cause = if last.intent() == MoveIntent::Sort { "" } else { &last.target()?.name };
    // One link may lead to another order and back.
    let id = Route::of(&snapshot.url)
        .query()
        .iter()
        .fold(now.screen.0.text(&mask(cause)), |id, (key, _)| id.text(key));
    Some(Experiment { id, kind: ExperimentKind::Removal(control) })
}
