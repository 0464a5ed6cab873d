//! Makes the checks that a tester would add, though exploring may never have made them: one bad value in a good form,
//! each choice of a filter by itself, and a second look at a form after it was left.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use statewalk_model::criteria::AppModel;
use statewalk_model::{ControlId, Effect, Episode, Event, EventId, LoggedStep, ScreenId, StateId, StepLog};
use statewalk_ui::{Role, ValueClass};

use crate::PlannedStep;
use crate::goals::AttemptStep::{self, Change, Do, Prepare, Return};

/// In a longer form, the first fields stand for all.
const MOST_FIELDS: usize = 6;
const MOST_CHOICES: usize = 8;
const MOST_PREPARING_STEPS: usize = 16;

pub struct FormCheck {
    pub name: String,
    /// The states in which it can start.
    pub starts: BTreeSet<StateId>,
    pub moves: Vec<AttemptStep>,
}

/// Returns the index at which the edits that prepared a form for this step began, and those edits.
pub fn preparing_edits(log: &StepLog, episode: &Episode, step: usize) -> (usize, Vec<PlannedStep>) {
    let event = |step: usize| &log.events[&episode.steps[step].event];
    let may_send = event(step).sends || event(step).role() == Some(Role::Button);
    let is_preparing = |&earlier: &usize| {
        let only_looks = !event(earlier).is_real && !event(earlier).step.gesture.is_jump();
        let is_there = episode.summary(earlier).screen == episode.summary(step).screen;
        may_send && is_there && (event(earlier).is_edit() || only_looks)
    };
    let preparing = (0..step).rev().take_while(is_preparing).take(MOST_PREPARING_STEPS);
    let edits = preparing.filter(|&earlier| event(earlier).is_edit());
    let last_of_each = edits.clone().unique_by(|&edit| event(edit).control).sorted();
    (edits.min().unwrap_or(step), last_of_each.map(|edit| PlannedStep::of(&episode.steps[edit])).collect())
}

/// An episode, and the index of a step in it.
type Press<'j> = (&'j Episode, usize);

#[derive(Default)]
struct FormUsage<'j> {
    /// The first step of each event that edits a field, in the order in which they were met.
    edits: Vec<(&'j Event, &'j LoggedStep)>,
    /// The steps of each other event.
    presses: BTreeMap<EventId, Vec<Press<'j>>>,
    /// The states in which the screen was entered.
    arrivals: BTreeSet<StateId>,
    /// The states in which the form was used.
    states: BTreeSet<StateId>,
}

pub fn form_checks(app: &AppModel<'_>) -> Vec<FormCheck> {
    let log = app.log;
    let mut forms = BTreeMap::<(ScreenId, ControlId), FormUsage<'_>>::new();
    for episode in &log.episodes {
        let mut arrival = episode.start.state;
        for (step, (from, logged)) in episode.transitions().enumerate() {
            let event = &log.events[&logged.event];
            if event.is_of_the_app()
                && !event.is_furniture
                && let Some(scope) = event.form
            {
                let form = forms.entry((from.screen, scope)).or_default();
                form.arrivals.insert(arrival);
                form.states.extend([from.state, arrival]);
                if !event.is_edit() {
                    form.presses.entry(logged.event).or_default().push((episode, step));
                } else if form.edits.iter().all(|(_, known)| known.event != logged.event) {
                    form.edits.push((event, logged));
                }
            }
            if from.screen != logged.to.screen {
                arrival = logged.to.state;
            }
        }
    }
    let mut form_checks = Vec::new();
    for (&(screen, _), form) in &forms {
        form_checks.extend(refusals(app, screen, form));
        form_checks.extend(queries(app, screen, form));
        // Escape belongs to a dialog, and not to the form in it.
        let around = forms.iter().filter(|((other, _), around)| *other == screen && around.edits.is_empty());
        let presses = around.flat_map(|(_, around)| &around.presses);
        let exits =
            form.presses.iter().chain(presses.filter(|(event, _)| log.events[event].role().is_none()));
        form_checks.extend(exits.filter_map(|(_, uses)| second_look(app, screen, form, uses)));
    }
    form_checks
}

/// Returns the signs that a form was accepted rather than refused.
fn success(logged: &LoggedStep) -> [bool; 3] {
    [logged.changes_screen(), logged.has(Effect::Writes), logged.has(Effect::AddsRows)]
}

fn refusals(app: &AppModel<'_>, screen: ScreenId, form: &FormUsage<'_>) -> Vec<FormCheck> {
    let log = app.log;
    let sendings =
        form.presses.iter().filter(|(event, _)| log.events[event].sends).flat_map(|(_, uses)| uses);
    let outcome = |&(episode, step): &Press| success(&episode.steps[step]);
    let is_valid = |planned: &PlannedStep| log.events[&planned.event].class == ValueClass::Valid;
    let rank = |sending: &&Press| {
        let planned_steps = preparing_edits(log, sending.0, sending.1).1;
        (outcome(sending), planned_steps.iter().all(is_valid), planned_steps.len())
    };
    let Some(best @ &(episode, step)) = sendings.clone().max_by_key(rank) else { return Vec::new() };
    if sendings.clone().all(|sending| outcome(sending) == outcome(best)) {
        return Vec::new();
    }
    let (_, good) = preparing_edits(log, episode, step);
    let control = |planned: &PlannedStep| log.events[&planned.event].control;
    let typings = good.iter().filter(|planned| log.events[&planned.event].is_typing());
    let fields: Vec<_> = typings.map(control).take(MOST_FIELDS).collect();
    let bad = form.edits.iter().filter(|(event, _)| {
        matches!(event.class, ValueClass::Empty | ValueClass::Wrong) && fields.contains(&event.control)
    });
    let check = |(event, logged): &(&Event, &LoggedStep)| {
        let others = good.iter().filter(|planned| control(planned) != event.control).cloned();
        let edits = others.chain([PlannedStep::of(logged)]).map(Prepare);
        let moves = edits.chain([Do(PlannedStep::of(&episode.steps[step]))]).collect();
        let name = format!("{event} on \"{}\", and send the form", app.name(screen));
        FormCheck { name, starts: form.states.clone(), moves }
    };
    bad.map(check).collect()
}

/// A form that filters or sorts a list is sent with one choice at a time, so that no other hides what that does.
fn queries(app: &AppModel<'_>, screen: ScreenId, form: &FormUsage<'_>) -> Vec<FormCheck> {
    let event = |logged: &LoggedStep| &app.log.events[&logged.event];
    let sifts = |logged: &LoggedStep| logged.has(Effect::RemovesRows) || logged.has(Effect::Reorders);
    let presses = form.presses.values().flatten().map(|&(episode, step)| &episode.steps[step]);
    let sifting = presses.filter(|logged| logged.to.screen == screen && event(logged).sends && sifts(logged));
    let press = sifting.max_by_key(|logged| event(logged).role() == Some(Role::Button));
    let Some(press) = press.map(PlannedStep::of) else { return Vec::new() };
    let edits = form.edits.iter().filter(|(edit, _)| !edit.repeats);
    let clearings = edits.clone().filter_map(|(edit, logged)| match edit.role() {
        Some(Role::Checkbox) => Some(PlannedStep { ticks: Some(false), ..PlannedStep::of(logged) }),
        _ => (edit.class == ValueClass::Empty).then(|| PlannedStep::of(logged)),
    });
    let preparations = clearings.chain([press.clone()]).map(Prepare);
    let check = |(edit, logged): &(&Event, &LoggedStep)| {
        let choice = PlannedStep { ticks: logged.ticks.map(|_| true), ..PlannedStep::of(logged) };
        let moves = preparations.clone().chain([Prepare(choice), Do(press.clone())]).collect();
        let name = format!("{edit} on \"{}\", and nothing else, and send the form", app.name(screen));
        FormCheck { name, starts: form.arrivals.clone(), moves }
    };
    let choices = edits.filter(|(edit, _)| !edit.is_typing() || edit.class == ValueClass::Seen);
    choices.take(MOST_CHOICES).map(check).collect()
}

/// Changes the fields, leaves by one exit, and comes back.
fn second_look(app: &AppModel, screen: ScreenId, form: &FormUsage, uses: &[Press]) -> Option<FormCheck> {
    let &(episode, step) = uses.iter().find(|(episode, step)| episode.steps[*step].to.screen != screen)?;
    let (exit, event) = (&episode.steps[step], &app.log.events[&episode.steps[step].event]);
    let is_way_out = match episode.summary(step).is_modal {
        true => event.role().is_none_or(|role| role == Role::Button),
        false => !event.sends && event.role() == Some(Role::Button),
    };
    let valid = form.edits.iter().filter(|(edit, _)| edit.class == ValueClass::Valid);
    let fields = valid.clone().unique_by(|(edit, _)| edit.control).take(MOST_FIELDS);
    // A tick often enables the other fields.
    let changes = fields.sorted_by_key(|(_, logged)| logged.ticks.is_none()).map(|(field, _)| {
        let edits = valid.clone().filter(|(edit, _)| edit.control == field.control);
        Change(edits.map(|(_, logged)| PlannedStep::new(logged.event, &logged.step)).collect())
    });
    (is_way_out && changes.len() > 0).then(|| FormCheck {
        name: format!("Change the fields of \"{}\"; {event}; look again", app.name(screen)),
        starts: form.arrivals.clone(),
        moves: changes.chain([Do(PlannedStep::of(exit)), Return(screen)]).collect(),
    })
}
