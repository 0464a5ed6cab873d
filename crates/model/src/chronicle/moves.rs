//! What can be done, whether or not the run has tried it.

use std::collections::BTreeSet;

use statewalk_ui::text::{is_made_up, mask, words};
use statewalk_ui::{Abilities, Action, Digest, Gesture, Locator, Pattern, Role, ValueClass};

use super::sights::FEW_OPTIONS;
use super::{Chronicle, Layout, Part, Pen};
use crate::asking::offers;
use crate::{EventId, Scene};

/// A gesture on a part, after opening the menus that lead to it.
pub struct Move {
    /// Its text is the last that was typed, or else empty.
    pub action: Action<usize>,
    pub class: ValueClass,
    /// Among the texts that goals want in its field, the one that it types.
    pub text: usize,
    /// Where it was on offer.
    pub places: BTreeSet<usize>,
    /// Whether a plan may make it. Any other only explains what a run saw.
    pub is_sound: bool,
    pub is_tried: bool,
    pub edits: bool,
    pub sends: bool,
    /// Whether a person would take it to drop the edits of a dialog.
    pub cancels: bool,
    pub writes: bool,
    /// Whether it has led to an exception, a hang or a crash.
    pub fails: bool,
}

/// Options that differ only in made-up words are one.
pub fn option_key(option: &str) -> String {
    if words(option).any(is_made_up) { mask(option) } else { option.trim().to_owned() }
}

/// What tells a move from the others on its parts.
#[derive(Clone, Copy)]
struct Setting {
    place: usize,
    class: ValueClass,
    text: usize,
    /// Whether it is made outside a menu that is open, which it may only close.
    is_stray: bool,
}

impl Chronicle {
    fn intern(&mut self, scene: &Scene, layout: &Layout, action: &Action, setting: Setting) -> usize {
        let Setting { place, class, text, is_stray } = setting;
        let widget = action.target.map(|target| &scene.snapshot[target]);
        let on_parts = action.try_map(|&handle| layout.part(handle));
        let is_sound = on_parts.is_some()
            && !is_stray
            && matches!(class, ValueClass::Valid | ValueClass::Empty)
            && !action.gesture.is_jump()
            && !matches!(action.gesture, Gesture::System { .. });
        let own = on_parts.unwrap_or_else(|| Action::global(action.gesture.clone()));
        let option =
            if let Gesture::Select { option } = &own.gesture { option_key(option) } else { String::new() };
        let numbers =
            [own.target, own.onto, own.target.is_none().then_some(place), Some(text), Some(is_sound.into())];
        let key = EventId::of(&Action::global(own.gesture.clone()), class).0.text(&option);
        let key = numbers
            .iter()
            .fold(key, |key: Digest, number| key.number(number.map_or(0, |number| number as u64 + 1)));
        let number = *self.move_numbers.entry(key).or_insert_with(|| {
            let (role, is_click) = (widget.map(|widget| widget.role), own.gesture == Gesture::Click);
            let is_named = |names: [&str; 2]| {
                widget.is_some_and(|widget| names.contains(&widget.name.trim().to_lowercase().as_str()))
            };
            let is_enter = own.gesture == Gesture::key("Enter")
                && widget.is_some_and(|widget| widget.can.contains(Abilities::TYPE));
            self.moves.push(Move {
                edits: match own.gesture {
                    Gesture::Click => matches!(role, Some(Role::Checkbox | Role::Radio)),
                    Gesture::Type { .. }
                    | Gesture::Select { .. }
                    | Gesture::Slide { .. }
                    | Gesture::Upload => true,
                    _ => false,
                },
                sends: is_enter || (is_click && widget.is_some_and(|widget| widget.submits)),
                cancels: [Gesture::key("Escape"), Gesture::key("Back"), Gesture::CloseWindow]
                    .contains(&own.gesture)
                    || role == Some(Role::Backdrop)
                    || is_named(["cancel", "no"]),
                action: own,
                class,
                text,
                places: BTreeSet::new(),
                is_sound,
                is_tried: false,
                writes: false,
                fails: false,
            });
            self.moves.len() - 1
        });
        self.moves[number].places.insert(place);
        number
    }

    /// In words, with the menus that lead to it.
    pub fn describe(&self, made: &Move) -> String {
        let locator = |&part: &usize| {
            let Part { role, row, name, .. } = &self.parts[part];
            let row = (!row.is_empty() && row != name).then(|| Pattern::Exact(row.clone()));
            let name = (!name.is_empty()).then(|| Pattern::Exact(self.path_to(part).join(" > ")));
            Locator { row, ..Locator::new(*role, name) }
        };
        let mut step = made.action.map(locator);
        match (&mut step.gesture, &step.target, self.text_for(made)) {
            (Gesture::Type { text, .. }, _, Some(wanted)) => wanted.clone_into(text),
            (Gesture::Type { .. }, Some(target), None) if made.class != ValueClass::Empty => {
                return format!("Fill {target}");
            }
            _ => {}
        }
        step.to_string()
    }

    /// The move that a plan would make in its place: itself, or the same with a valid value and no menu open.
    pub fn sound_version(&self, number: usize) -> Option<usize> {
        let own = &self.moves[number];
        let class = if own.class == ValueClass::Empty { own.class } else { ValueClass::Valid };
        let is_typing = |made: &Move| matches!(made.action.gesture, Gesture::Type { .. });
        let is_alike = |other: &Move| {
            other.action == own.action
                || (is_typing(own) && is_typing(other) && other.action.target == own.action.target)
        };
        let fits = |other: &Move| {
            other.is_sound
                && other.class == class
                && is_alike(other)
                && !other.places.is_disjoint(&own.places)
        };
        if own.is_sound { Some(number) } else { self.moves.iter().position(fits) }
    }

    /// The text that a goal wants it to type.
    pub fn text_for(&self, made: &Move) -> Option<&str> {
        let types = made.class == ValueClass::Valid && matches!(made.action.gesture, Gesture::Type { .. });
        self.parts[made.action.target.filter(|_| types)?].wanted.get(made.text).map(String::as_str)
    }

    fn is_stray(&self, layout: &Layout, action: &Action) -> bool {
        let part = action.target.and_then(|target| layout.part(target));
        !layout.menus.is_empty() && part.is_none_or(|part| self.parts[part].opener.is_none())
    }

    fn unfolds(&self, layout: &Layout, action: &Action) -> bool {
        match action.target.and_then(|target| layout.part(target)) {
            Some(part) => {
                self.parts[part].opens_menu && matches!(action.gesture, Gesture::Click | Gesture::Hover)
            }
            None => action.gesture == Gesture::key("Escape") && !layout.menus.is_empty(),
        }
    }

    pub(super) fn note_offers(&mut self, scene: &Scene, layout: &Layout, place: usize) {
        for offer in offers(scene) {
            let (action, class) = (&offer.action, offer.class);
            let wanted = action
                .target
                .and_then(|target| layout.part(target))
                .map_or(&[][..], |part| &self.parts[part].wanted);
            let texts = match (
                &action.gesture,
                action.target.and_then(|target| scene.snapshot[target].field.as_ref()),
            ) {
                _ if self.unfolds(layout, action) || self.is_stray(layout, action) => 0,
                (Gesture::Type { .. }, _) if class == ValueClass::Valid => wanted.len().max(1),
                (Gesture::Select { option }, Some(field)) => {
                    usize::from(field.options.len() <= FEW_OPTIONS || wanted.contains(option))
                }
                _ => 1,
            };
            (0..texts).for_each(|text| {
                _ = self.intern(scene, layout, action, Setting { place, class, text, is_stray: false })
            });
        }
    }

    pub(super) fn note_move(
        &mut self,
        pen: &mut Pen,
        before: &Scene,
        action: &Action,
        class: ValueClass,
        after: Option<&Scene>,
    ) -> Option<usize> {
        let layout = self.layout(before);
        let part = action.target.and_then(|target| layout.part(target));
        // That a button opens a menu shows only once it has.
        if let Some(after) =
            after.filter(|_| action.target.is_some_and(|target| before.snapshot[target].expanded.is_some()))
        {
            self.layout(after);
        }
        if self.unfolds(&layout, action) {
            return None;
        }
        let text = match (&action.gesture, part) {
            (Gesture::Type { text, .. }, Some(part)) => self.note_text(pen, part, text, class),
            _ => 0,
        };
        let place = pen.dialogs.last().copied().or(pen.page.as_ref().map(|(page, _)| *page))?;
        let number = self.intern(
            before,
            &layout,
            action,
            Setting { place, class, text, is_stray: self.is_stray(&layout, action) },
        );
        let made = &mut self.moves[number];
        (made.is_tried, made.action.gesture) = (true, action.gesture.clone());
        Some(number)
    }

    /// Returns which of the wanted texts it counts as. They take turns.
    fn note_text(&mut self, pen: &mut Pen, part: usize, typed: &str, class: ValueClass) -> usize {
        let wanted = &self.parts[part].wanted;
        if matches!(class, ValueClass::Wrong | ValueClass::Partial) {
            pen.odd.insert(part, typed.to_owned());
        }
        if class != ValueClass::Valid || wanted.is_empty() || typed.trim().is_empty() {
            return 0;
        }
        let last = pen.stand_ins.iter().rev().find_map(|(text, _)| wanted.iter().position(|own| own == text));
        let turn = last.map_or(self.chapters.len(), |last| last + 1) % wanted.len();
        let text = wanted.iter().position(|own| own == typed).unwrap_or(turn);
        pen.stand_ins
            .retain(|(own, other)| *own != wanted[text] && !(other == typed && wanted.contains(own)));
        pen.stand_ins.push((wanted[text].clone(), typed.to_owned()));
        self.aliases.entry(mask(&wanted[text])).or_insert_with(|| mask(typed));
        text
    }
}
