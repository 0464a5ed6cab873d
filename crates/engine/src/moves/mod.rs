//! All that could be done on a screen. A move is one step, a few keys in a row, or the filling of a form and the step
//! that sends it.
//!
//! A move's prior says how likely it is to do something, with 1 for a plain button, before anything has been learned.

mod entries;
mod gestures;
mod intent;
mod key_sequences;
mod sendings;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use itertools::Itertools;
use statewalk_model::records::says_make;
use statewalk_model::words::Labels;
use statewalk_model::{ControlId, ObservedScreen, Route};
use statewalk_ui::text::mask;
use statewalk_ui::{
    Abilities, Action, Digest, Gesture, Handle, Role, Snapshot, ValueClass, Widget, WindowKind,
};

use crate::forms::{Filling, holds_document, scope_of, searches, typed_fields};
use crate::guard::{Guard, signs_out};
use crate::{Observation, wording};
pub use gestures::drop_zones;
use gestures::takes_drawing;
use intent::PageKind;
pub use intent::{MoveIntent, has_address, language_in_use, of_press as intent_of_press};
pub use key_sequences::{KeySequence, key_press};

wording!(DESTROYS = r"^\W*(delete|remove|clear|empty|discard|reset|start over|cancel|close)\b");

/// Signing out ends much of what was built up, so it comes last.
const SIGN_OUT_PRIOR: f32 = 0.01;
/// Of a long list in a menu, such as one of file types, this many stand for all.
const SAMPLED_CHOICES: usize = 2;
const SPARE_PRIOR: f32 = 0.01;
/// What is left of the prior of each move in an API browser.
const API_BROWSER: f32 = 0.1;
/// The same, on a page of settings or of help.
const SETTINGS: f32 = 0.6;
/// Every column sorts in the same way.
const SORTING_PRIOR: f32 = 0.25;
const DESTROYING_PRIOR: f32 = 0.55;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MoveKind {
    #[default]
    Ordinary,
    /// Changes a field.
    Edit,
    /// Sends fields, as they are or after filling them.
    Send,
    /// One of what may be very many: in a row of the content, an option, or a guess.
    Sample,
    /// Where it leads depends on the way there.
    Return,
    SignOut,
}

#[derive(Clone, Debug)]
pub struct Move {
    /// Equal for the moves that do the same, on any screen. For a lone step it is that step's event.
    pub id: Digest,
    /// The event of its last step.
    pub event: Digest,
    /// The text of a typing step is left open.
    pub action: Action,
    pub class: ValueClass,
    /// How the fields are filled first.
    pub filling: Option<Filling>,
    /// The keys that are pressed after the action.
    pub further_keys: KeySequence,
    /// Equal for the moves that fill in one form, and for those that open one.
    pub form: Digest,
    pub intent: MoveIntent,
    /// Whether it may make a record with no made-up word in its name, which no replay could tell from its like.
    pub makes_twins: bool,
    /// Whether it would type over a long text that is the app's own, such as a document in an editor.
    pub overwrites: bool,
    pub kind: MoveKind,
    pub prior: f32,
    /// Equal for the moves that are likely to be as fruitful as each other.
    pub family: Digest,
    /// Equal for the moves that look the same, wherever they stand.
    pub looks: Digest,
    /// Equal for the moves that work one type of widget in one way, whatever the key or the option.
    pub sort: Digest,
    pub control: ControlId,
    pub instance: Digest,
}

impl Move {
    /// The address to which it leads, or nothing.
    pub fn link<'s>(&self, snapshot: &'s Snapshot) -> &'s str {
        match (&self.action.gesture, self.action.target) {
            (Gesture::Click, Some(target)) => &snapshot[target].link,
            _ => "",
        }
    }

    /// A gesture with no target, which may do something else on each screen.
    pub fn on_screen(observed: &ObservedScreen, gesture: Gesture, kind: MoveKind, prior: f32) -> Self {
        let mut list = MoveList::on(observed);
        // Back undoes the way to an address, of which one screen may have several.
        let route =
            if gesture == Gesture::Back { Route::of(&observed.snapshot.url) } else { Route::default() };
        let added = list.add(Action::global(gesture), ValueClass::Valid, kind, prior);
        Self { id: added.id.and(observed.screen.0).text(&route.to_string()), ..added.clone() }
    }
}

/// What came of a move.
#[derive(Default)]
pub struct MoveResult {
    /// What its last step brought, with all that was new in any of its steps.
    pub seen: Observation,
    pub steps: u32,
    pub time: Duration,
    /// The events of the steps that filled a form.
    pub events: Vec<Digest>,
    /// Whether a form was sent, and the app showed no sign of turning it down.
    pub is_accepted: bool,
}

impl MoveResult {
    pub(crate) fn add_step(&mut self, seen: Observation) {
        let earlier = std::mem::replace(&mut self.seen, seen);
        self.steps += 1;
        self.seen.is_new_screen |= earlier.is_new_screen;
        self.seen.requests.extend(earlier.requests);
        self.seen.sent.extend(earlier.sent);
        self.seen.ran_new_code |= earlier.ran_new_code;
        self.seen.new_markup += earlier.new_markup;
        self.seen.signed_in |= earlier.signed_in;
        self.seen.finished_job = self.seen.finished_job.take().or(earlier.finished_job);
        self.seen.only_reveals &= self.steps == 1;
    }
}

/// Every move on the screen that the guard allows.
pub fn moves(observed: &ObservedScreen, guard: &Guard<'_>) -> Vec<Move> {
    let has_canvas =
        observed.snapshot.widgets().iter().any(|widget| !widget.covered && takes_drawing(widget));
    let has_document = observed.snapshot.widgets().iter().any(holds_document);
    let mut list =
        MoveList { drop_zones: drop_zones(observed), has_canvas, has_document, ..MoveList::on(observed) };
    for (handle, widget) in observed.snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered) {
        if widget.can.contains(Abilities::CLICK)
            && !widget.role.is_field()
            && !observed.snapshot.only_holds_links(handle)
        {
            list.add_press(handle, widget);
        }
        if !widget.disabled {
            list.add_edits(handle, widget);
            list.add_gestures(handle, widget);
            list.add_key_sequences(handle, widget);
        }
    }
    list.add_global();
    list.add_canvas_keys();
    list.discount_side_pages();
    list.moves.retain(|each| guard.allows(&each.action));
    list.moves
}

struct MoveList<'a> {
    observed: &'a ObservedScreen,
    moves: Vec<Move>,
    guesses: usize,
    selections: usize,
    drop_zones: Vec<Handle>,
    /// Beside a canvas that can be drawn on, a choice is a tool.
    has_canvas: bool,
    has_document: bool,
    /// By the scope of their fields.
    complaints: HashMap<Handle, Digest>,
    /// By their senders.
    forms: HashMap<Handle, Digest>,
    /// The scopes whose first sender has been met.
    sent_scopes: HashSet<Handle>,
}

impl<'a> MoveList<'a> {
    fn on(observed: &'a ObservedScreen) -> Self {
        Self {
            observed,
            moves: Vec::new(),
            guesses: 0,
            selections: 0,
            drop_zones: Vec::new(),
            has_canvas: false,
            has_document: false,
            complaints: HashMap::new(),
            forms: HashMap::new(),
            sent_scopes: HashSet::new(),
        }
    }

    fn add(&mut self, action: Action, class: ValueClass, kind: MoveKind, prior: f32) -> &mut Move {
        let target = action.target.unwrap_or(Handle::ROOT);
        let (widget, identity) = (&self.observed.snapshot[target], self.observed.identity(target));
        let option = if let Gesture::Select { option } = &action.gesture { option.as_str() } else { "" };
        let event = self.observed.event(&action, class).0;
        let manner = match &action.gesture {
            Gesture::Select { .. } => identity.control.0,
            gesture => self.observed.event(&Action::global(gesture.clone()), class).0,
        };
        let is_one_of_many = matches!(action.gesture, Gesture::Select { .. } | Gesture::Key { .. });
        let way = if is_one_of_many { Digest::default() } else { manner };
        // A control with no name is an icon, and no piece of data.
        let is_endless = identity.repeats
            && kind == MoveKind::Ordinary
            && widget.role != Role::Button
            && !(widget.role == Role::Link && widget.name.is_empty());
        let may_load = widget.submits || has_address(widget);
        let looks = Digest::of(&mask(&widget.name)).text(&mask(&widget.hint)).and(manner).text(&mask(option));
        self.moves.push_mut(Move {
            id: event,
            event,
            looks,
            sort: Digest::of(widget.role.noun()).and(way).number(kind as u64).number(u64::from(may_load)),
            class,
            filling: None,
            further_keys: &[],
            form: Digest::default(),
            intent: MoveIntent::Other,
            makes_twins: false,
            overwrites: matches!(action.gesture, Gesture::Type { .. }) && holds_document(widget),
            kind: if is_endless { MoveKind::Sample } else { kind },
            prior,
            family: identity.family.and(manner),
            control: identity.control,
            instance: identity.instance.text(option),
            action,
        })
    }

    fn add_on(&mut self, handle: Handle, gesture: Gesture, kind: MoveKind, prior: f32) -> &mut Move {
        self.add(Action::on(handle, gesture), ValueClass::Valid, kind, prior)
    }

    /// A disabled button still has the move that fills its form, which may enable it.
    fn add_press(&mut self, handle: Handle, widget: &Widget) {
        let snapshot = &self.observed.snapshot;
        let only_leads = matches!(widget.role, Role::Link | Role::MenuItem | Role::Tab);
        let scope = (!only_leads).then(|| scope_of(snapshot, handle)).flatten();
        if let Some(scope) = scope {
            let first = self.moves.len();
            self.add_sendings_by_button(handle, scope);
            if typed_fields(snapshot, scope).exactly_one().is_ok_and(|(_, field)| searches(field)) {
                self.mark_as_searches(first);
            }
        }
        let intent = intent::of_press(self.observed, handle);
        let (kind, prior) = match widget.role {
            _ if widget.disabled => return,
            _ if signs_out(widget) => (MoveKind::SignOut, SIGN_OUT_PRIOR),
            _ if scope.is_some() => (MoveKind::Send, 0.6),
            Role::MenuItem if is_spare_choice(snapshot, handle) => (MoveKind::Sample, SPARE_PRIOR),
            _ if intent == MoveIntent::ChangeLanguage => (MoveKind::Sample, SPARE_PRIOR),
            _ if widget.heads_column => (MoveKind::Sample, SORTING_PRIOR),
            Role::Backdrop => (MoveKind::Ordinary, 0.3),
            // Folding hides controls that may be untried, and an app may remember it.
            Role::Button if widget.expanded == Some(true) => (MoveKind::Ordinary, 0.15),
            _ if DESTROYS.is_match(&widget.name) => (MoveKind::Ordinary, DESTROYING_PRIOR),
            // What is dragged mostly listens for the press only for that.
            Role::Element if widget.can.contains(Abilities::DRAG) => (MoveKind::Ordinary, 0.45),
            Role::Element if widget.name.is_empty() => (MoveKind::Ordinary, 0.6),
            // With no field to fill it confirms what came before, and the way back here may be long.
            _ if widget.submits && !snapshot.in_furniture(handle) => (MoveKind::Ordinary, 1.25),
            _ if snapshot.in_furniture(handle) => (MoveKind::Ordinary, 0.9),
            _ => (MoveKind::Ordinary, 1.0),
        };
        let is_on_rows = intent == MoveIntent::ActOnRows
            || (intent == MoveIntent::Remove && Labels::SELECTED.are_in(&widget.name));
        let situation = is_on_rows.then(|| self.list_situation());
        let added = self.add_on(handle, Gesture::Click, kind, prior);
        if kind != MoveKind::Send || intent == MoveIntent::Remove {
            added.intent = intent;
        }
        if intent == MoveIntent::Make {
            // "Add" in a menu and "Add a book" above a list lead to one form, if their addresses say so.
            let route = Route::of(&widget.link);
            let names_form = route.last_words().last().is_some_and(|word| says_make(word));
            let name = if names_form { String::new() } else { mask(&widget.name) };
            added.form = Digest::of(&name).text(&route.last_words().join("/"));
        }
        if let Some(situation) = situation {
            (added.id, added.looks) = (added.id.and(situation), added.looks.and(situation));
        }
    }

    /// Settings and help are no job of the app, and an API browser is hardly a part of it.
    fn discount_side_pages(&mut self) {
        use MoveIntent::{Edit, Make, Navigate, OpenArea, SendChange, SendNew};
        let page = PageKind::of(self.observed);
        if page == PageKind::Work {
            return;
        }
        for each in &mut self.moves {
            if matches!(each.intent, OpenArea | Navigate | Make | Edit | SendNew | SendChange) {
                each.intent = MoveIntent::Other;
            }
            each.prior *= if page == PageKind::ApiBrowser { API_BROWSER } else { SETTINGS };
        }
    }

    /// What these do depends on the screen, so each screen has its own.
    fn add_global(&mut self) {
        let snapshot = &self.observed.snapshot;
        let (root, is_native) = (&snapshot[Handle::ROOT], snapshot.window == WindowKind::Native);
        let (is_modal, has_browser) = (snapshot.modal().is_some(), snapshot.has_browser());
        let has_dialog = || snapshot.iter().any(|(_, widget)| widget.role == Role::Dialog);
        let is_extra = snapshot.window == WindowKind::Popup || (snapshot.is_desktop() && has_dialog());
        let is_running = !snapshot.has_ended();
        let is_last = !is_extra && snapshot.is_desktop() && is_running;
        let way_out_prior = if is_modal || snapshot.is_mobile() { 0.5 } else { 0.08 };
        let gestures = [
            (is_running, snapshot.way_out(), MoveKind::Ordinary, way_out_prior),
            (root.can.contains(Abilities::SCROLL) && !is_modal, Gesture::Scroll, MoveKind::Ordinary, 0.4),
            (
                root.can.contains(Abilities::SCROLL_UP) && !is_modal,
                Gesture::ScrollUp,
                MoveKind::Ordinary,
                0.3,
            ),
            (root.might.contains(Abilities::DROP_FILE), Gesture::DropFile, MoveKind::Ordinary, 0.5),
            (snapshot.can_go_back && !is_native, Gesture::Back, MoveKind::Return, 0.2),
            (!is_native && has_browser, Gesture::Reload, MoveKind::Return, 0.15),
            (is_extra, Gesture::CloseWindow, MoveKind::Ordinary, 0.2),
            (is_last, Gesture::CloseWindow, MoveKind::Ordinary, 0.05),
        ];
        for (_, gesture, kind, prior) in gestures.into_iter().filter(|(applies, ..)| *applies) {
            self.moves.push(Move::on_screen(self.observed, gesture, kind, prior));
        }
        for key in &root.keys {
            self.add(Action::global(Gesture::key(key)), ValueClass::Valid, MoveKind::Ordinary, 0.7);
        }
        if snapshot.window == WindowKind::Main && has_browser {
            self.add(Action::global(Gesture::Home), ValueClass::Valid, MoveKind::Ordinary, 0.02);
        }
    }
}

fn is_spare_choice(snapshot: &Snapshot, item: Handle) -> bool {
    let list = snapshot.parent(item).filter(|&list| snapshot[list].role == Role::List);
    snapshot.is_desktop()
        && snapshot[item].expanded.is_none()
        && list.is_some_and(|list| item.0 > list.0 + SAMPLED_CHOICES)
}
