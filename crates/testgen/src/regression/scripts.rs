//! Checks that a tester would add, though exploring may never have made them: one bad value in a good form, each
//! choice of a filter by itself, and a second look at a form after it was left.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::{ControlId, Effect, Episode, Event, EventId, Journal, ScreenId, StateId, Stride};
use statewalk_ui::{Role, ValueClass};

use crate::{Chart, Move, Wish};

/// Of a longer form, the first fields stand for all.
const MOST_FIELDS: usize = 6;
const MOST_CHOICES: usize = 8;
const LONGEST_RECIPE: usize = 16;

pub struct Script {
    pub name: String,
    /// The states in which it can start.
    pub starts: BTreeSet<StateId>,
    pub moves: Vec<Move>,
}

/// The edits that made a form ready for a step, and where in the episode they began.
pub fn recipe(journal: &Journal, episode: &Episode, step: usize) -> (usize, Vec<Wish>) {
    let event = |step: usize| &journal.events[&episode.strides[step].event];
    let may_send = event(step).sends || event(step).role() == Some(Role::Button);
    let is_edit = |&earlier: &usize| {
        may_send
            && episode.stand(earlier).screen == episode.stand(step).screen
            && (event(earlier).is_edit()
                || (!event(earlier).is_real && !event(earlier).step.gesture.is_jump()))
    };
    let (mut start, mut edited, mut wishes) = (step, BTreeSet::new(), Vec::new());
    for earlier in
        (0..step).rev().take_while(is_edit).take(LONGEST_RECIPE).filter(|&earlier| event(earlier).is_edit())
    {
        start = earlier;
        if edited.insert(event(earlier).control) {
            wishes.insert(0, Wish::of(&episode.strides[earlier]));
        }
    }
    (start, wishes)
}

/// The uses of one screen's form.
#[derive(Default)]
struct Form<'j> {
    /// The first step of each event that edits a field, in the order in which they were met.
    edits: Vec<(&'j Event, &'j Stride)>,
    /// For each other event, the episodes and places of its steps.
    presses: BTreeMap<EventId, Vec<(&'j Episode, usize)>>,
    /// The states in which the screen was entered.
    arrivals: BTreeSet<StateId>,
    /// Those in which the form was used.
    states: BTreeSet<StateId>,
}

pub fn scripts(chart: &Chart<'_>) -> Vec<Script> {
    let journal = chart.journal;
    let mut forms = BTreeMap::<(ScreenId, ControlId), Form<'_>>::new();
    for episode in &journal.episodes {
        let mut arrival = episode.start.state;
        for (step, (from, stride)) in episode.steps().enumerate() {
            let event = &journal.events[&stride.event];
            if let Some(scope) = event.form.filter(|_| event.is_of_the_app() && !event.is_furniture) {
                let form = forms.entry((from.screen, scope)).or_default();
                form.arrivals.insert(arrival);
                form.states.extend([from.state, arrival]);
                if !event.is_edit() {
                    form.presses.entry(stride.event).or_default().push((episode, step));
                } else if form.edits.iter().all(|(_, known)| known.event != stride.event) {
                    form.edits.push((event, stride));
                }
            }
            if from.screen != stride.to.screen {
                arrival = stride.to.state;
            }
        }
    }
    let mut scripts = Vec::new();
    for (&(screen, _), form) in &forms {
        scripts.extend(refusals(chart, screen, form));
        scripts.extend(queries(chart, screen, form));
        // Escape belongs to a dialog, and not to the form in it.
        let around = forms.iter().filter(|((other, _), around)| *other == screen && around.edits.is_empty());
        let escapes = around
            .flat_map(|(_, around)| &around.presses)
            .filter(|(event, _)| journal.events[event].role().is_none());
        scripts.extend(
            form.presses.iter().chain(escapes).filter_map(|(_, uses)| second_look(chart, screen, form, uses)),
        );
    }
    scripts
}

/// What tells a form that was taken from one that was refused.
fn success(stride: &Stride) -> [bool; 3] {
    let leads = stride.effects.iter().any(|effect| matches!(effect, Effect::Leads(_)));
    [leads, stride.has(Effect::Writes), stride.has(Effect::AddsRows)]
}

fn refusals(chart: &Chart<'_>, screen: ScreenId, form: &Form<'_>) -> Vec<Script> {
    let journal = chart.journal;
    let sendings =
        form.presses.iter().filter(|(event, _)| journal.events[event].sends).flat_map(|(_, uses)| uses);
    let outcome = |&(episode, step): &(&Episode, usize)| success(&episode.strides[step]);
    let is_valid = |wish: &Wish| journal.events[&wish.event].class == ValueClass::Valid;
    let rank = |sending: &&(&Episode, usize)| {
        let wishes = recipe(journal, sending.0, sending.1).1;
        (outcome(sending), wishes.iter().all(is_valid), wishes.len())
    };
    let Some(best @ &(episode, step)) = sendings.clone().max_by_key(rank) else { return Vec::new() };
    if sendings.clone().all(|sending| outcome(sending) == outcome(best)) {
        return Vec::new();
    }
    let (_, good) = recipe(journal, episode, step);
    let control = |wish: &Wish| journal.events[&wish.event].control;
    let fields: Vec<_> = good
        .iter()
        .filter(|wish| journal.events[&wish.event].is_typing())
        .map(control)
        .take(MOST_FIELDS)
        .collect();
    let bad = form.edits.iter().filter(|(event, _)| {
        matches!(event.class, ValueClass::Empty | ValueClass::Wrong) && fields.contains(&event.control)
    });
    let script = |(event, stride): &(&Event, &Stride)| {
        let others = good.iter().filter(|wish| control(wish) != event.control).cloned();
        let edits = others.chain([Wish::of(stride)]).map(Move::Prepare);
        Script {
            name: format!("{event} on \"{}\", and send the form", chart.name(screen)),
            starts: form.states.clone(),
            moves: edits.chain([Move::Do(Wish::of(&episode.strides[step]))]).collect(),
        }
    };
    bad.map(script).collect()
}

/// A form that thins out or sorts a list is sent with one choice at a time, so that no other hides what it does.
fn queries(chart: &Chart<'_>, screen: ScreenId, form: &Form<'_>) -> Vec<Script> {
    let event = |stride: &Stride| &chart.journal.events[&stride.event];
    let sifts = |stride: &&Stride| {
        (stride.to.screen == screen && event(stride).sends)
            && (stride.has(Effect::RemovesRows) || stride.has(Effect::Reorders))
    };
    let presses = form.presses.values().flatten().map(|&(episode, step)| &episode.strides[step]);
    let Some(press) = presses.filter(sifts).max_by_key(|stride| event(stride).role() == Some(Role::Button))
    else {
        return Vec::new();
    };
    let edits = form.edits.iter().filter(|(edit, _)| !edit.repeats);
    let clearings = edits.clone().filter_map(|(edit, stride)| match edit.role() {
        Some(Role::Checkbox) => Some(Wish { ticks: Some(false), ..Wish::of(stride) }),
        _ => (edit.class == ValueClass::Empty).then(|| Wish::of(stride)),
    });
    let preparations = clearings.chain([Wish::of(press)]).map(Move::Prepare);
    let script = |(edit, stride): &(&Event, &Stride)| {
        let choice = Wish { ticks: stride.ticks.map(|_| true), ..Wish::of(stride) };
        Script {
            name: format!("{edit} on \"{}\", and nothing else, and send the form", chart.name(screen)),
            starts: form.arrivals.clone(),
            moves: preparations.clone().chain([Move::Prepare(choice), Move::Do(Wish::of(press))]).collect(),
        }
    };
    let choices = edits.filter(|(edit, _)| !edit.is_typing() || edit.class == ValueClass::Seen);
    choices.take(MOST_CHOICES).map(script).collect()
}

/// Changes the fields, leaves by one way, and comes back.
fn second_look(
    chart: &Chart<'_>,
    screen: ScreenId,
    form: &Form<'_>,
    uses: &[(&Episode, usize)],
) -> Option<Script> {
    let &(episode, step) = uses.iter().find(|(episode, step)| episode.strides[*step].to.screen != screen)?;
    let (exit, event) = (&episode.strides[step], &chart.journal.events[&episode.strides[step].event]);
    let is_way_out = match episode.stand(step).is_modal {
        true => event.role().is_none_or(|role| role == Role::Button),
        false => !event.sends && event.role() == Some(Role::Button),
    };
    let mut edited = BTreeSet::new();
    let edits =
        form.edits.iter().filter(|(edit, _)| edit.class == ValueClass::Valid && edited.insert(edit.control));
    let mut edits: Vec<_> = edits.take(MOST_FIELDS).collect();
    // A tick often enables the other fields.
    edits.sort_by_key(|(_, stride)| stride.ticks.is_none());
    let prepared = edits.iter().map(|(first, _)| {
        let all =
            form.edits.iter().filter(|(edit, _)| edit.class == first.class && edit.control == first.control);
        Move::Change(all.map(|(_, stride)| Wish { ticks: None, ..Wish::of(stride) }).collect())
    });
    (is_way_out && !edits.is_empty()).then(|| Script {
        name: format!("Change the fields of \"{}\"; {event}; look again", chart.name(screen)),
        starts: form.arrivals.clone(),
        moves: prepared.chain([Move::Do(Wish::of(exit)), Move::Return(screen)]).collect(),
    })
}
