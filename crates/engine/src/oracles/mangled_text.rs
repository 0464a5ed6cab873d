//! A typed text comes back damaged, in its field or anywhere on a screen.

use statewalk_model::ObservedScreen;
use statewalk_model::records::own_words;
use statewalk_ui::text::one_line;
use statewalk_ui::{Abilities, Action, Failure, FailureKind, Gesture, Handle, Widget};

use super::mangling::Mangling;
use super::suspicion::{called, quoted, shows_after_wait};
use super::{CompletedStep, Oracle, ProbedApp, Suspicion, failure};
use crate::HistoryStep;
use crate::forms::{SentForm, field_key, only_looks, searches};
use crate::history::{find_widget, widget_key};

const KIND: FailureKind = FailureKind("mangled-text");
/// A text that was typed longer ago than this many steps is not looked for.
const MOST_STEPS_BACK: usize = 40;

#[derive(Clone, Default)]
pub struct MangledTextOracle;

impl Oracle for MangledTextOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        if step.taken.is_none_or(HistoryStep::edits) || step.after.is_file() {
            return Vec::new();
        }
        let on_screen =
            step.history.iter().rev().take(MOST_STEPS_BACK).filter_map(|entry| in_text(step, entry));
        on_screen.chain(in_reopened_form(step)).chain(in_search_box(step)).collect()
    }

    fn is_silent(&self) -> bool {
        true
    }
}

/// The screen shows what `entry` has typed, damaged.
fn in_text(step: &CompletedStep<'_>, entry: &HistoryStep) -> Option<Suspicion> {
    let (Gesture::Type { text, fresh: Some(word) }, Some(field)) = (&entry.action.gesture, entry.target())
    else {
        return None;
    };
    // An editor of rich text stores markup, which a page may show as it is.
    if field.can.contains(Abilities::EDITING_KEYS)
        || text.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ')
    {
        return None;
    }
    let typed = one_line(text, usize::MAX);
    let is_line = field.field.as_ref().is_some_and(|field| field.kind != "multiline");
    let tagged = is_line && typed.contains(&format!("<var>{word}</var>"));
    let damage = |widget: &Widget| match widget.is_code {
        false => Mangling::within(&typed, &widget.name).map(|mangling| mangling.to_string()),
        true => (tagged && widget.name.ends_with(word) && !widget.name.contains("var"))
            .then(|| "drawn as markup".to_owned()),
    };
    let mut naming = step.after.snapshot.iter().filter(|(_, widget)| widget.name.contains(word));
    let (handle, shown, damage) =
        naming.find_map(|(handle, widget)| Some((handle, widget.name.clone(), damage(widget)?)))?;
    let message = format!(
        "What was typed into the {} is shown {damage}: expected {}, and got {}",
        called(field),
        quoted(&typed),
        quoted(&shown)
    );
    // Text in the wrong encoding is mostly stored so, and then shows on every page.
    let place = if damage == Mangling::WrongEncoding.to_string() { String::new() } else { step.place() };
    let still_shows =
        move |now: &ObservedScreen| now.snapshot.widgets().iter().any(|widget| widget.name == shown);
    Some(
        Suspicion::lasting(failure(KIND, message, &format!("{damage} {place}")), false, still_shows)
            .at(handle),
    )
}

fn in_reopened_form(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let form = SentForm::last(step.history, step.after)?;
    if form.is_cancelled() || !form.later.iter().all(only_looks) {
        return None;
    }
    let mut pairs = form.reopened_on(step.after).into_iter().filter(|(field, _)| field.is_changed());
    let reloads = form.sending.wrote && !form.later.is_empty();
    pairs.find_map(|(field, shown)| {
        let (failure, key) = (damaged_value(step, field.widget, shown)?, field_key(field.widget));
        let value = step.after.snapshot[shown].value.clone();
        let still_holds = move |now: &ObservedScreen| {
            now.snapshot.usable().any(|(_, field)| field_key(field) == key && field.value == value)
        };
        Some(Suspicion::lasting(failure, reloads, still_holds).at(shown))
    })
}

/// A search is sent, and its box comes back with less. The recheck sends another text with the same marks in it.
fn in_search_box(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let [.., entry, sending] = step.history else { return None };
    let (Gesture::Type { .. }, Some(field)) = (&entry.action.gesture, entry.action.target) else {
        return None;
    };
    let key = widget_key(&entry.before, field);
    let sent = &sending.before.snapshot[find_widget(&sending.before, key)?];
    let sends = sending.action.gesture == Gesture::key("Enter") || sending.target().is_some_and(searches);
    let shown = find_widget(step.after, key).filter(|_| searches(sent) && sends)?;
    let failure = damaged_value(step, sent, shown)?;
    let (other_text, sending) = (format!("x{}x", sent.value), sending.step());
    let recheck = move |app: &mut dyn ProbedApp| {
        let Some(field) = app.observed().and_then(|now| find_widget(&now, key)) else { return Ok(false) };
        app.act(&Action::on(field, Gesture::typing(&other_text)))?;
        let Some(sending) = app.observed().and_then(|now| sending.resolve(&now.snapshot)) else {
            return Ok(false);
        };
        app.act(&sending)?;
        shows_after_wait(app, |now| {
            find_widget(now, key)
                .is_some_and(|field| Mangling::of_value(&other_text, &now.snapshot[field].value).is_some())
        })
    };
    Some(Suspicion::new(failure, recheck).at(shown))
}

fn damaged_value(step: &CompletedStep<'_>, sent: &Widget, shown: Handle) -> Option<Failure> {
    let value = &step.after.snapshot[shown].value;
    // Only a text of this run's making is known to be no code, date or number with a format of its own.
    own_words(&sent.value).next()?;
    let mangling = Mangling::of_value(&sent.value, value)?;
    let subject = if searches(sent) { "search box".to_owned() } else { called(sent) };
    let message = format!(
        "The {subject} comes back {mangling}: expected {}, and got {}",
        quoted(&sent.value),
        quoted(value)
    );
    let identity = match mangling {
        Mangling::WrongEncoding => format!("{mangling} "),
        // The search boxes of an app mostly share their code.
        Mangling::CutAt(_) if searches(sent) => "cut search".to_owned(),
        _ if searches(sent) => format!("{mangling} search"),
        _ => format!("{mangling} {}", step.place()),
    };
    Some(failure(KIND, message, &identity))
}
