//! All that could be done on a scene. A move is one step, or the filling of a form and the step that sends it.
//!
//! A move's prior says how likely it is to do something, from 0 to 1, before anything has been learned.

use statewalk_model::{ControlId, Scene};
use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, ValueClass, Widget, WindowKind};

use crate::forms::{fields, scope_of};
use crate::guard::{Guard, signs_out};
use crate::wording;

wording!(DESTROYS = r"^\W*(delete|remove|clear|empty|discard|reset|start over|cancel|close)\b");
wording!(FILTERS = r"search|filter|find|look ?up|start typing");

const MOST_OPTIONS: usize = 40;
const MOST_DROP_ZONES: usize = 6;
/// Texts that are tried only because the whole page listens.
const MOST_GUESSES: usize = 40;
/// Signing out ends much of what was built up, so it comes when little else is left.
const SIGN_OUT_PRIOR: f32 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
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
    /// Equal for the moves that do the same, on any scene. For a lone step it is that step's event.
    pub id: Digest,
    /// The text of a typing step is left open.
    pub action: Action,
    pub class: ValueClass,
    /// How the fields are filled first.
    pub filling: Option<ValueClass>,
    pub kind: Kind,
    pub prior: f32,
    /// Equal for the moves that are likely to be as fruitful as each other.
    pub family: Digest,
    /// Equal for the moves that look the same, wherever they stand.
    pub looks: Digest,
    pub control: ControlId,
    pub instance: Digest,
}

pub fn moves(scene: &Scene, guard: &Guard<'_>) -> Vec<Move> {
    let mut list = List { scene, moves: Vec::new(), guesses: 0, drop_zones: drop_zones(scene) };
    for (handle, widget) in scene.snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered) {
        if widget.can.contains(Abilities::CLICK) && !widget.role.is_field() {
            list.add_press(handle, widget);
        }
        if !widget.disabled {
            list.add_edits(handle, widget);
            list.add_gestures(handle, widget);
        }
    }
    list.add_global();
    list.moves.retain(|each| guard.allows(&each.action));
    list.moves
}

struct List<'a> {
    scene: &'a Scene,
    moves: Vec<Move>,
    guesses: usize,
    drop_zones: Vec<Handle>,
}

impl List<'_> {
    fn add(&mut self, action: Action, class: ValueClass, kind: Kind, prior: f32) -> &mut Move {
        let identity = self.scene.identity(action.target.unwrap_or(Handle::ROOT));
        // Options that differ only in their data are one move.
        let (gesture, option) = match &action.gesture {
            Gesture::Select { option } => (Gesture::Select { option: mask(option) }, option.as_str()),
            gesture => (gesture.clone(), ""),
        };
        let event = self.scene.event(&Action { gesture, ..action.clone() }, class).0;
        let manner = match &action.gesture {
            Gesture::Select { .. } => identity.control.0,
            gesture => self.scene.event(&Action::global(gesture.clone()), class).0,
        };

        let widget = &self.scene.snapshot[action.target.unwrap_or(Handle::ROOT)];
        // A control with no name is an icon, and no piece of data.
        let is_endless = identity.repeats
            && kind == Kind::Ordinary
            && widget.role != Role::Button
            && !(widget.role == Role::Link && widget.name.is_empty());
        let looks = Digest::of(&mask(&widget.name)).text(&mask(&widget.hint)).and(manner).text(&mask(option));
        self.moves.push(Move {
            id: event,
            looks,
            class,
            filling: None,
            kind: if is_endless { Kind::Sample } else { kind },
            prior,
            family: identity.family.and(manner),
            control: identity.control,
            instance: identity.instance.text(option),
            action,
        });
        self.moves.last_mut().expect("one was just added")
    }

    fn add_on(&mut self, handle: Handle, gesture: Gesture, kind: Kind, prior: f32) -> &mut Move {
        self.add(Action::on(handle, gesture), ValueClass::Valid, kind, prior)
    }

    fn add_filled(&mut self, handle: Handle, gesture: &Gesture, filling: ValueClass, prior: f32) {
        let added = self.add_on(handle, gesture.clone(), Kind::Send, prior);
        added.filling = Some(filling);
        added.id = added.id.text("filled").number(filling as u64);
        added.family = added.family.number(filling as u64);
        added.looks = added.looks.number(filling as u64);
    }

    /// A disabled button still has the move that fills its form, which may enable it.
    fn add_press(&mut self, handle: Handle, widget: &Widget) {
        let snapshot = &self.scene.snapshot;
        let only_leads = matches!(widget.role, Role::Link | Role::MenuItem | Role::Tab);
        let scope = (!only_leads).then(|| scope_of(snapshot, handle)).flatten();
        if let Some(scope) = scope {
            self.add_filled(handle, &Gesture::Click, ValueClass::Valid, 1.0);
            if fields(snapshot, scope).any(|(_, field)| field.can.contains(Abilities::TYPE)) {
                self.add_filled(handle, &Gesture::Click, ValueClass::Wrong, 0.35);
                self.add_filled(handle, &Gesture::Click, ValueClass::Empty, 0.25);
            }
        }
        let (kind, prior) = match widget.role {
            _ if widget.disabled => return,
            _ if signs_out(widget) => (Kind::SignOut, SIGN_OUT_PRIOR),
            _ if scope.is_some() => (Kind::Send, 0.6),
            Role::Backdrop => (Kind::Ordinary, 0.3),
            _ if DESTROYS.is_match(&widget.name) => (Kind::Ordinary, 0.55),
            // What is dragged mostly listens for the press only for that.
            Role::Element if widget.can.contains(Abilities::DRAG) => (Kind::Ordinary, 0.45),
            Role::Element if widget.name.is_empty() => (Kind::Ordinary, 0.6),
            _ if snapshot.in_furniture(handle) => (Kind::Ordinary, 0.9),
            _ => (Kind::Ordinary, 1.0),
        };
        self.add_on(handle, Gesture::Click, kind, prior);
    }

    fn add_edits(&mut self, handle: Handle, widget: &Widget) {
        if widget.can.contains(Abilities::TYPE) {
            self.add_typing(handle, widget);
        }
        if widget.can.contains(Abilities::CLICK) && widget.role.is_field() {
            self.add_on(handle, Gesture::Click, Kind::Edit, 0.6);
        }
        if widget.can.contains(Abilities::UPLOAD) {
            self.add_on(handle, Gesture::Upload, Kind::Edit, 0.7);
        }
        if widget.can.contains(Abilities::SLIDE) {
            for percent in [0, 50, 100] {
                self.add_on(handle, Gesture::Slide { percent }, Kind::Edit, 0.5);
            }
        }
        if let Some(field) = widget.field.as_ref().filter(|_| widget.can.contains(Abilities::SELECT)) {
            let prior = (2.0 / field.options.len() as f32).clamp(0.1, 0.6);
            for option in field.options.iter().step_by(field.options.len().div_ceil(MOST_OPTIONS).max(1)) {
                self.add_on(handle, Gesture::Select { option: option.clone() }, Kind::Edit, prior);
            }
        }
    }

    fn add_typing(&mut self, handle: Handle, widget: &Widget) {
        let snapshot = &self.scene.snapshot;
        let field = widget.field.as_deref().cloned().unwrap_or_default();
        let form = snapshot.enclosing(handle, Role::Form);
        let has_button = form.is_some_and(|form| snapshot.subtree(form).any(|(_, other)| other.submits));
        let share = if has_button { 0.4 } else { 1.0 };
        let suggests = widget.role == Role::Combobox
            || field.kind == "search"
            || FILTERS.is_match(&widget.name)
            || FILTERS.is_match(&field.placeholder);
        let may_suggest =
            matches!(field.kind.as_str(), "" | "text") && (!has_button || field.autocomplete == "off");
        let partial = if suggests {
            0.9
        } else if may_suggest {
            0.25
        } else {
            0.0
        };
        let priors = [
            (ValueClass::Valid, 0.8 * share),
            (ValueClass::Wrong, 0.15 * share),
            (ValueClass::Empty, 0.1 * share),
            (ValueClass::Partial, partial),
        ];
        for (class, prior) in priors.into_iter().filter(|&(_, prior)| prior > 0.0) {
            self.add(Action::on(handle, Gesture::typing("")), class, Kind::Edit, prior);
        }
        // In a box of several lines Enter mostly starts a line, but in a chat it sends.
        if widget.can.contains(Abilities::ENTER) {
            let (enter, share) =
                (Gesture::key("Enter"), share * share * if field.kind == "multiline" { 0.4 } else { 1.0 });
            self.add_filled(handle, &enter, ValueClass::Valid, share);
            self.add_on(handle, enter, Kind::Send, 0.25 * share);
        }
    }

    /// The pointer's other gestures, and clicks on what may respond because something around it listens.
    fn add_gestures(&mut self, handle: Handle, widget: &Widget) {
        let is_leaf = matches!(widget.role, Role::Text | Role::Heading | Role::Image | Role::Canvas)
            && !widget.volatile;
        let page_hears = self.scene.snapshot[Handle::ROOT].might;
        let guessed = if is_leaf && self.guesses < MOST_GUESSES { page_hears } else { Abilities::empty() };
        self.guesses += usize::from(is_leaf);
        let gestures = [
            (Abilities::CLICK, Gesture::Click, 0.0),
            (Abilities::DOUBLE_CLICK, Gesture::DoubleClick, if widget.name.is_empty() { 0.4 } else { 0.8 }),
            (Abilities::RIGHT_CLICK, Gesture::RightClick, 0.8),
            (Abilities::HOVER, Gesture::Hover, if widget.can.contains(Abilities::CLICK) { 0.3 } else { 0.7 }),
            (Abilities::SCROLL, Gesture::Scroll, 0.4),
            (Abilities::ENTER, Gesture::key("Enter"), if widget.role.is_field() { 0.0 } else { 0.5 }),
        ];
        for (ability, gesture, prior) in gestures {
            let (kind, prior) = match ability {
                _ if widget.can.contains(ability) => (Kind::Ordinary, prior),
                _ if signs_out(widget) => continue,
                // What follows the pointer for dragging often counts the presses by itself.
                Abilities::DOUBLE_CLICK if widget.can.contains(Abilities::DRAG) => (Kind::Sample, prior),
                _ if widget.might.contains(ability) => (Kind::Sample, 0.3),
                _ if guessed.contains(ability) => (Kind::Sample, 0.1),
                _ => continue,
            };
            if prior > 0.0 {
                self.add_on(handle, gesture, kind, prior);
            }
        }
        for key in &widget.keys {
            self.add_on(handle, Gesture::key(key), Kind::Ordinary, 0.7);
        }
        if widget.can.contains(Abilities::DRAG) {
            self.add_drags(handle, Kind::Ordinary, if widget.name.is_empty() { 0.35 } else { 0.7 });
        } else if widget.might.contains(Abilities::DRAG) && !widget.role.is_field() {
            self.add_drags(handle, Kind::Sample, 0.15);
        }
    }

    fn add_drags(&mut self, handle: Handle, kind: Kind, prior: f32) {
        let snapshot = &self.scene.snapshot;
        let zones = self.drop_zones.iter().copied().filter(|&zone| !snapshot.span(zone).contains(&handle.0));
        let is_alike = |other: &Widget| {
            other.role == snapshot[handle].role && other.can.contains(Abilities::DRAG) && !other.covered
        };
        let neighbour =
            snapshot.iter().skip(snapshot.span(handle).end).take(8).find(|(_, other)| is_alike(other));
        let ontos: Vec<_> =
            zones.map(Some).chain([None]).chain(neighbour.map(|(other, _)| Some(other))).collect();
        for onto in ontos {
            let zone = onto.map(|onto| *self.scene.identity(onto)).unwrap_or_default();
            let is_declared = |zone: &Handle| snapshot[*zone].can.contains(Abilities::DROP);
            let is_likely = onto.as_ref().map_or(!self.drop_zones.iter().any(is_declared), is_declared);
            let added = self.add(
                Action { onto, ..Action::on(handle, Gesture::Drag) },
                ValueClass::Valid,
                kind,
                if is_likely { prior } else { prior / 2.0 },
            );
            added.family = added.family.and(zone.family);
            added.instance = added.instance.and(zone.instance);
        }
    }

    /// What these do depends on the screen, so each screen has its own.
    fn add_global(&mut self) {
        let snapshot = &self.scene.snapshot;
        let (root, is_native) = (&snapshot[Handle::ROOT], snapshot.window == WindowKind::Native);
        let is_modal = snapshot.modal().is_some();
        let gestures = [
            (true, Gesture::key("Escape"), Kind::Ordinary, if is_modal { 0.5 } else { 0.08 }),
            (root.can.contains(Abilities::SCROLL) && !is_modal, Gesture::Scroll, Kind::Ordinary, 0.4),
            (snapshot.can_go_back && !is_native, Gesture::Back, Kind::Return, 0.2),
            (!is_native, Gesture::Reload, Kind::Return, 0.15),
            (snapshot.window == WindowKind::Popup, Gesture::CloseWindow, Kind::Ordinary, 0.2),
        ];
        for (_, gesture, kind, prior) in gestures.into_iter().filter(|(applies, ..)| *applies) {
            let screen = self.scene.screen.0;
            let added = self.add(Action::global(gesture), ValueClass::Valid, kind, prior);
            added.id = added.id.and(screen);
        }
        for key in &root.keys {
            self.add(Action::global(Gesture::key(key)), ValueClass::Valid, Kind::Ordinary, 0.7);
        }
        if snapshot.window == WindowKind::Main {
            self.add(Action::global(Gesture::Home), ValueClass::Valid, Kind::Ordinary, 0.02);
        }
    }
}

/// Where things may be dropped. A page that follows the pointer itself declares none, so its areas stand in.
fn drop_zones(scene: &Scene) -> Vec<Handle> {
    let having = |fits: &dyn Fn(&Widget) -> bool| {
        let all = scene.snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered && fits(widget));
        Some(all.map(|(handle, _)| handle).take(MOST_DROP_ZONES).collect::<Vec<_>>())
            .filter(|zones| !zones.is_empty())
    };
    having(&|widget| widget.can.contains(Abilities::DROP))
        .or_else(|| having(&|widget| widget.role == Role::Canvas || widget.level > 1))
        .or_else(|| having(&|widget| widget.role == Role::Text && !widget.volatile))
        .unwrap_or_default()
}
