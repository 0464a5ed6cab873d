//! The moves of the pointer other than a plain click, and the keys that a widget declares.

use statewalk_model::ObservedScreen;
use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, ValueClass, Widget};

use super::{MoveIntent, MoveKind, MoveList};
use crate::guard::signs_out;

const MOST_DROP_ZONES: usize = 6;
/// Texts that are tried only because the whole page listens.
const MOST_GUESSES: usize = 40;
/// What a page may be listening for on behalf of its texts.
const DELEGATED: Abilities = Abilities::CLICK.union(Abilities::DOUBLE_CLICK).union(Abilities::RIGHT_CLICK);
/// This many texts of a screen are selected, of those that have enough words.
const MOST_SELECTIONS: usize = 5;
const FEWEST_SELECTED: usize = 5;

impl MoveList<'_> {
    /// The pointer's other gestures, and clicks on what may respond because something around it listens.
    pub(super) fn add_gestures(&mut self, handle: Handle, widget: &Widget) {
        let is_leaf = matches!(widget.role, Role::Text | Role::Heading | Role::Image | Role::Canvas)
            && !widget.volatile;
        let page_hears = self.observed.snapshot[Handle::ROOT].might;
        let guessed =
            if is_leaf && self.guesses < MOST_GUESSES { page_hears & DELEGATED } else { Abilities::empty() };
        self.guesses += usize::from(is_leaf);
        let gestures = [
            (Abilities::CLICK, Gesture::Click, 0.0),
            (Abilities::DOUBLE_CLICK, Gesture::DoubleClick, if widget.name.is_empty() { 0.4 } else { 0.8 }),
            (Abilities::RIGHT_CLICK, Gesture::RightClick, 0.8),
            (Abilities::LONG_PRESS, Gesture::LongPress, 0.6),
            (Abilities::HOVER, Gesture::Hover, if widget.can.contains(Abilities::CLICK) { 0.3 } else { 0.7 }),
            (Abilities::SCROLL, Gesture::Scroll, 0.4),
            (Abilities::SCROLL_UP, Gesture::ScrollUp, 0.6),
            (Abilities::DROP_FILE, Gesture::DropFile, 0.7),
            (Abilities::MULTI_SELECT, Gesture::ControlClick, 0.6),
            (Abilities::MULTI_SELECT, Gesture::ShiftClick, 0.4),
            (Abilities::ENTER, Gesture::key("Enter"), if widget.role.is_field() { 0.0 } else { 0.5 }),
        ];
        for (ability, gesture, prior) in gestures {
            let is_for_menu = widget.role == Role::MenuItem && widget.can.contains(ability);
            let (kind, prior) = match ability {
                // A menu's item listens for these to treat them as a click, or to swallow them.
                Abilities::DOUBLE_CLICK | Abilities::RIGHT_CLICK if is_for_menu => (MoveKind::Sample, 0.15),
                _ if widget.can.contains(ability) => (MoveKind::Ordinary, prior),
                _ if (widget.might | guessed).contains(ability) && signs_out(widget) => continue,
                // What follows the pointer for dragging often counts the presses by itself.
                Abilities::DOUBLE_CLICK if widget.can.contains(Abilities::DRAG) => (MoveKind::Sample, prior),
                _ if widget.might.contains(ability) => (MoveKind::Sample, 0.3),
                _ if guessed.contains(ability) => (MoveKind::Sample, 0.1),
                _ => continue,
            };
            if prior > 0.0 {
                self.add_on(handle, gesture, kind, prior);
            }
        }
        let is_prose = widget.role == Role::Text
            && !widget.volatile
            && widget.name.split(' ').count() >= FEWEST_SELECTED;
        let is_editor =
            !widget.value.is_empty() && widget.field.as_ref().is_some_and(|field| field.kind == "multiline");
        if page_hears.contains(Abilities::SELECT_TEXT)
            && (is_prose || is_editor)
            && self.selections < MOST_SELECTIONS
        {
            self.selections += 1;
            self.add_on(handle, Gesture::SelectText, MoveKind::Sample, 0.3);
        }
        for key in &widget.keys {
            self.add_on(handle, Gesture::key(key), MoveKind::Ordinary, 0.7);
        }
        if takes_drawing(widget) {
            // A drag on a canvas draws, with whatever has been chosen before it.
            self.add_on(handle, Gesture::Drag, MoveKind::Send, 0.8);
        } else if widget.can.contains(Abilities::DRAG) {
            self.add_drags(handle, MoveKind::Ordinary, if widget.name.is_empty() { 0.35 } else { 0.7 });
        } else if widget.might.contains(Abilities::DRAG) && !widget.role.is_field() {
            self.add_drags(handle, MoveKind::Sample, 0.15);
        }
    }

    fn add_drags(&mut self, handle: Handle, kind: MoveKind, prior: f32) {
        let snapshot = &self.observed.snapshot;
        let zones = self.drop_zones.iter().copied().filter(|&zone| !snapshot.span(zone).contains(&handle.0));
        let is_alike = |other: &Widget| {
            other.role == snapshot[handle].role && other.can.contains(Abilities::DRAG) && !other.covered
        };
        let neighbour =
            snapshot.iter().skip(snapshot.span(handle).end).take(8).find(|(_, other)| is_alike(other));
        let ontos: Vec<_> =
            zones.map(Some).chain([None]).chain(neighbour.map(|(other, _)| Some(other))).collect();
        let is_in_palette = kind == MoveKind::Ordinary
            && !snapshot[handle].name.is_empty()
            && snapshot.enclosing(handle, Role::Aside).is_some();
        for onto in ontos {
            let zone = onto.map(|onto| *self.observed.identity(onto)).unwrap_or_default();
            let is_declared = |zone: &Handle| snapshot[*zone].can.contains(Abilities::DROP);
            let is_likely = onto.as_ref().map_or(!self.drop_zones.iter().any(is_declared), is_declared);
            let prior = if is_likely { prior } else { prior / 2.0 };
            let drag = Action { onto, ..Action::on(handle, Gesture::Drag) };
            let added = self.add(drag, ValueClass::Valid, kind, prior);
            if is_in_palette && is_likely {
                (added.intent, added.form) = (MoveIntent::Make, added.family);
            }
            added.family = added.family.and(zone.family);
            added.instance = added.instance.and(zone.instance);
        }
    }
}

pub fn takes_drawing(widget: &Widget) -> bool {
    widget.role == Role::Canvas && (widget.can | widget.might).contains(Abilities::DRAG)
}

/// Where things may be dropped. A page that follows the pointer itself declares none, so its areas stand in.
pub fn drop_zones(observed: &ObservedScreen) -> Vec<Handle> {
    let having = |fits: &dyn Fn(&Widget) -> bool| {
        let all = observed.snapshot.iter().skip(1).filter(|(_, widget)| !widget.covered && fits(widget));
        Some(all.map(|(handle, _)| handle).take(MOST_DROP_ZONES).collect::<Vec<_>>())
            .filter(|zones| !zones.is_empty())
    };
    having(&|widget| widget.can.contains(Abilities::DROP))
        .or_else(|| having(&|widget| widget.role == Role::Canvas || widget.level > 1))
        .or_else(|| having(&|widget| widget.role == Role::Text && !widget.volatile))
        .unwrap_or_default()
}
