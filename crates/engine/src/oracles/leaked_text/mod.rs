//! A leftover of the program stands where data should, or a page shows nothing.

mod leaks;

use std::collections::HashSet;

use statewalk_model::words::Labels;
use statewalk_model::{ObservedScreen, Route};
use statewalk_ui::text::words;
use statewalk_ui::{Action, FailureKind, Gesture, Handle, Role, Snapshot, Widget, WindowKind};

use super::suspicion::{quoted, shows_after_wait};
use super::{CompletedStep, Oracle, ProbedApp, Suspicion, describe_step, failure};
use crate::lists::rows_beside;
use crate::{HistoryStep, wording};
use leaks::Leak;

wording!(
    /// Such a page shows what programs have written, on purpose.
    QUOTES_PROGRAMS = r"\b(logs?|logviewer|debug|console|traces?|syntax|translations?|locales?|i18n|templates?|src|blob|blame|commit|diff)\b";
    INSPECTOR = r"\b(debug|json|inspector|console)\b"
);

const KIND: FailureKind = FailureKind("leaked-text");
/// A text with this many words is a sentence, and what stands next to it is mostly a stressed word of it.
const SHORTEST_SENTENCE: usize = 7;
/// A page with a stack trace and more controls than this shows a report of somebody's, and has not failed itself.
const MOST_CONTROLS_BESIDE_TRACE: usize = 3;

#[derive(Clone, Default)]
pub struct LeakedTextOracle {
    /// The errors that the app has thrown or logged, as far as they hold a leftover. A banner may go on quoting them.
    errors: HashSet<String>,
}

impl Oracle for LeakedTextOracle {
    fn kind(&self) -> FailureKind {
        KIND
    }

    fn suspect_step(&mut self, step: &CompletedStep<'_>) -> Vec<Suspicion> {
        self.errors.extend(
            step.seen.all_failures().filter_map(|error| leaks::quotable(&error.message)).map(str::to_owned),
        );
        if step.after.is_file() || step.seen.status.is_some() || step.seen.lacks_answer {
            return Vec::new();
        }
        let quotes_error = |widget: &Widget| self.errors.iter().any(|error| text_of(widget).contains(error));
        let shown = step.after.snapshot.top().filter(|(_, widget)| !widget.covered && !quotes_error(widget));
        shown.filter_map(|(handle, _)| leak_at(step, handle)).chain(empty_page(step)).collect()
    }

    fn is_silent(&self) -> bool {
        true
    }

    fn repeats_others(&self) -> bool {
        true
    }
}

/// What a widget says. That is the value of a field of one line, since a box of several may hold code.
fn text_of(widget: &Widget) -> &str {
    match &widget.field {
        Some(field)
            if widget.role == Role::Textbox && field.kind != "multiline" && !widget.value.is_empty() =>
        {
            &widget.value
        }
        _ => &widget.name,
    }
}

fn leak_at(step: &CompletedStep<'_>, handle: Handle) -> Option<Suspicion> {
    let (snapshot, widget) = (&step.after.snapshot, &step.after.snapshot[handle]);
    let (text, leak) = (text_of(widget), Leak::within(text_of(widget))?);
    let is_typed = |taken: &HistoryStep| matches!(&taken.action.gesture, Gesture::Type { text, .. } if text.contains(leak.text()));
    let route = Route::of(&snapshot.url).to_string();
    let is_manual = Labels::DOCUMENTATION.are_in(&route)
        || step.after.titles().into_iter().any(|title| Labels::DOCUMENTATION.are_in(title));
    if is_manual
        || QUOTES_PROGRAMS.is_match(&route)
        || step.history.iter().any(is_typed)
        || !stands_for_data(step, handle, leak)
    {
        return None;
    }
    let what = match leak {
        Leak::Value(value) => format!("{} stands where data should", quoted(value)),
        Leak::Template(_) => "A template is shown unfilled".to_owned(),
        Leak::TranslationKey(_) => "A translation key stands where its words should".to_owned(),
        Leak::StackTrace => "A stack trace stands where the page should".to_owned(),
    };
    let is_of_page = matches!(leak, Leak::Value(_) | Leak::StackTrace) && !snapshot.in_furniture(handle);
    let place = if is_of_page { step.place() } else { String::new() };
    let failure = failure(KIND, format!("{what}: {}", quoted(text)), &format!("{} {place}", leak.text()));
    // A message goes away by itself. Anything else may only be waiting for its data.
    let (text, is_message) =
        (text.to_owned(), widget.role == Role::Alert || snapshot.enclosing(handle, Role::Alert).is_some());
    let still_shows = move |now: &ObservedScreen| {
        is_message || now.snapshot.widgets().iter().any(|widget| text_of(widget) == text)
    };
    Some(Suspicion::lasting(failure, false, still_shows).at(handle))
}

fn stands_for_data(step: &CompletedStep<'_>, handle: Handle, leak: Leak<'_>) -> bool {
    let (snapshot, widget) = (&step.after.snapshot, &step.after.snapshot[handle]);
    let is_amid_prose = || {
        let neighbours = snapshot.parent(handle).into_iter().flat_map(|parent| snapshot.children(parent));
        let mut near = neighbours.filter(|other| *other != handle && other.0.abs_diff(handle.0) <= 2);
        widget.name == leak.text()
            && near.any(|other| words(&snapshot[other].name).count() >= SHORTEST_SENTENCE)
    };
    let is_choice =
        matches!(widget.role, Role::Option | Role::MenuItem | Role::Radio | Role::Checkbox | Role::Select);
    match leak {
        Leak::StackTrace => content_controls(snapshot).nth(MOST_CONTROLS_BESIDE_TRACE).is_none(),
        _ if widget.is_code || is_in_inspector(snapshot, handle) => false,
        Leak::Value(_) => !is_choice && !is_amid_prose(),
        // A field may hold a template or a key as its data, and a list may be one of keys.
        Leak::Template(_) => !widget.role.is_field() && !is_amid_prose(),
        Leak::TranslationKey(key) => {
            let is_wording = matches!(widget.role, Role::Button | Role::Alert) || widget.heads_column;
            // With one dot, or in a list, it may as well be a property that a help text names.
            let is_listed =
                step.after.identity(handle).repeats || snapshot.enclosing(handle, Role::Row).is_some();
            let is_long = key.matches('.').count() > 1 && !is_listed && !is_amid_prose();
            widget.value != key && (is_wording || is_long)
        }
    }
}

/// An inspector shows the values of a program as they are written in code, so its texts stand in quotes.
fn is_in_inspector(snapshot: &Snapshot, handle: Handle) -> bool {
    let is_literal =
        |widget: &Widget| widget.name.len() > 1 && widget.name.starts_with('"') && widget.name.ends_with('"');
    let rows =
        snapshot.enclosing(handle, Role::Row).map(|row| rows_beside(snapshot, row)).unwrap_or_default();
    let mut classes =
        snapshot.parent(handle).into_iter().chain([handle]).flat_map(|part| &snapshot[part].clues);
    let mut around = rows.into_iter().chain([handle]).flat_map(|part| snapshot.subtree(part));
    around.any(|(_, widget)| is_literal(widget)) || classes.any(|class| INSPECTOR.is_match(class))
}

fn content_controls(snapshot: &Snapshot) -> impl Iterator<Item = (Handle, &Widget)> {
    snapshot.usable().filter(|&(handle, _)| !snapshot.in_furniture(handle))
}

/// Whether it has nothing at all, or no more than its frame and a word about loading.
fn emptiness(snapshot: &Snapshot) -> Option<&'static str> {
    let says_loading = || {
        snapshot.top().any(|(_, widget)| widget.role == Role::Text && Labels::LOADING.are_in(&widget.name))
    };
    match snapshot.widgets().len() {
        _ if snapshot.window != WindowKind::Main || !snapshot.has_browser() => None,
        1 => Some("goes blank"),
        _ => (content_controls(snapshot).next().is_none() && says_loading())
            .then_some("never finishes loading"),
    }
}

/// The recheck waits twice over, and then once more after a scroll, since a page may load only what is in sight.
fn empty_page(step: &CompletedStep<'_>) -> Option<Suspicion> {
    let taken = step
        .taken
        .filter(|taken| taken.clicked().is_some() && emptiness(&taken.before.snapshot).is_none())?;
    let (state, cause) =
        (emptiness(&step.after.snapshot)?, describe_step(&taken.before.snapshot, &taken.action));
    let failure =
        failure(KIND, format!("The page {state} at: {cause}"), &format!("{state} {}", step.place()));
    let recheck = move |app: &mut dyn ProbedApp| {
        let is_empty = |now: &ObservedScreen| emptiness(&now.snapshot) == Some(state);
        Ok(shows_after_wait(app, is_empty)?
            && shows_after_wait(app, is_empty)?
            && !app.act(&Action::global(Gesture::Scroll))?.lacks_answer
            && shows_after_wait(app, is_empty)?)
    };
    Some(Suspicion::new(failure, recheck))
}
