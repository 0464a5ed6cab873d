//! Collects the moves that a plan can make, whether or not the run has tried them.

use std::collections::BTreeSet;

use statewalk_ui::text::{is_made_up, mask, words};
use statewalk_ui::{Action, Digest, Gesture, Locator, Pattern, Role, ValueClass};

use super::visible_state::FEW_OPTIONS;
use super::{ControlLayout, HistoryCursor, MoveHistory, PlannerControl};
use crate::log::event::{is_edit, sends_form};
use crate::{EventId, ObservedScreen, offers};

/// A gesture on a control, after opening the menus that lead to it.
pub struct PlannerMove {
    /// If it types, its text is the last one that was typed, or else empty.
    pub action: Action<usize>,
    pub class: ValueClass,
    /// Which of the texts that goals want in its field it types.
    pub text: usize,
    /// The pages and dialogs in which it was on offer.
    pub places: BTreeSet<usize>,
    /// Whether a plan may make it. Any other move only explains what a run saw.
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

/// Returns a key that is equal for options that differ only in made-up words.
pub fn option_key(option: &str) -> String {
    if words(option).any(is_made_up) { mask(option) } else { option.trim().to_owned() }
}

impl MoveHistory {
    /// The `place`, the `class` and the `text` tell a move from the other moves on the same controls.
    fn intern(
        &mut self,
        observed: &ObservedScreen,
        layout: &ControlLayout,
        action: &Action,
        place: usize,
        class: ValueClass,
        text: usize,
    ) -> usize {
        let widget = action.target.map(|target| &observed.snapshot[target]);
        let on_controls = action.try_map(|&handle| layout.control(handle));
        let is_sound = on_controls.is_some()
            && !self.is_stray(layout, action)
            && matches!(class, ValueClass::Valid | ValueClass::Empty)
            && !action.gesture.is_jump()
            && !matches!(action.gesture, Gesture::System { .. });
        let own = on_controls.unwrap_or_else(|| Action::global(action.gesture.clone()));
        let option =
            if let Gesture::Select { option } = &own.gesture { option_key(option) } else { String::new() };
        let numbers =
            [own.target, own.onto, own.target.is_none().then_some(place), Some(text), Some(is_sound.into())];
        let numbers = numbers.map(|number| number.map_or(0, |number| number as u64 + 1));
        let key = EventId::of(&Action::global(own.gesture.clone()), class).0.text(&option);
        let key = numbers.into_iter().fold(key, Digest::number);
        let number = *self.move_numbers.entry(key).or_insert_with(|| {
            let role = widget.map(|widget| widget.role);
            let name = widget.map(|widget| widget.name.trim().to_lowercase());
            let ways_out = [Gesture::key("Escape"), Gesture::key("Back"), Gesture::CloseWindow];
            self.moves.push(PlannerMove {
                edits: is_edit(&own.gesture, role),
                sends: widget.is_some_and(|widget| sends_form(&own.gesture, widget)),
                cancels: ways_out.contains(&own.gesture)
                    || role == Some(Role::Backdrop)
                    || matches!(name.as_deref(), Some("cancel" | "no")),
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

    /// Describes the move, with the menus that lead to it.
    pub fn describe(&self, made: &PlannerMove) -> String {
        let locator = |&control: &usize| {
            let PlannerControl { role, row, name, .. } = &self.controls[control];
            let row = (!row.is_empty() && row != name).then(|| Pattern::Exact(row.clone()));
            let name = (!name.is_empty()).then(|| Pattern::Exact(self.path_to(control).join(" > ")));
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

    /// Returns the move that a plan would make instead: this one, or the same with a valid value and no menu open.
    pub fn sound_version(&self, number: usize) -> Option<usize> {
        let own = &self.moves[number];
        let class = if own.class == ValueClass::Empty { own.class } else { ValueClass::Valid };
        let is_typing = |made: &PlannerMove| matches!(made.action.gesture, Gesture::Type { .. });
        let is_alike = |other: &PlannerMove| {
            other.action == own.action
                || (is_typing(own) && is_typing(other) && other.action.target == own.action.target)
        };
        let is_near = |other: &PlannerMove| !other.places.is_disjoint(&own.places);
        let fits =
            |other: &PlannerMove| other.is_sound && other.class == class && is_alike(other) && is_near(other);
        if own.is_sound { Some(number) } else { self.moves.iter().position(fits) }
    }

    /// Returns the text that a goal wants the move to type.
    pub fn text_for(&self, made: &PlannerMove) -> Option<&str> {
        let types = made.class == ValueClass::Valid && matches!(made.action.gesture, Gesture::Type { .. });
        let wanted = &self.controls[made.action.target?].wanted;
        if types { wanted.get(made.text).map(String::as_str) } else { None }
    }

    /// Whether the action is made outside an open menu, and so may only close that menu.
    fn is_stray(&self, layout: &ControlLayout, action: &Action) -> bool {
        let opener = layout.target(action).and_then(|control| self.controls[control].opener);
        !layout.menus.is_empty() && opener.is_none()
    }

    fn unfolds(&self, layout: &ControlLayout, action: &Action) -> bool {
        match layout.target(action) {
            Some(control) => {
                self.controls[control].opens_menu && matches!(action.gesture, Gesture::Click | Gesture::Hover)
            }
            None => action.gesture == Gesture::key("Escape") && !layout.menus.is_empty(),
        }
    }

    pub(super) fn note_offers(&mut self, observed: &ObservedScreen, layout: &ControlLayout, place: usize) {
        for offer in offers(observed) {
            let (action, class) = (&offer.action, offer.class);
            let wanted = layout.target(action).map_or(&[][..], |control| &self.controls[control].wanted);
            let field = action.target.and_then(|target| observed.snapshot[target].field.as_ref());
            let texts = match (&action.gesture, field) {
                _ if self.unfolds(layout, action) || self.is_stray(layout, action) => 0,
                (Gesture::Type { .. }, _) if class == ValueClass::Valid => wanted.len().max(1),
                (Gesture::Select { option }, Some(field)) => {
                    usize::from(field.options.len() <= FEW_OPTIONS || wanted.contains(option))
                }
                _ => 1,
            };
            for text in 0..texts {
                self.intern(observed, layout, action, place, class, text);
            }
        }
    }

    pub(super) fn note_move(
        &mut self,
        cursor: &mut HistoryCursor,
        before: &ObservedScreen,
        action: &Action,
        class: ValueClass,
        after: Option<&ObservedScreen>,
    ) -> Option<usize> {
        let layout = self.layout(before);
        // A button is known to open a menu only once it has done so.
        let expands = action.target.is_some_and(|target| before.snapshot[target].expanded.is_some());
        if expands && let Some(after) = after {
            self.layout(after);
        }
        if self.unfolds(&layout, action) {
            return None;
        }
        let text = match (&action.gesture, layout.target(action)) {
            (Gesture::Type { text, .. }, Some(control)) => self.note_text(cursor, control, text, class),
            _ => 0,
        };
        let place = cursor.dialogs.last().copied().or(cursor.page.as_ref().map(|(page, _)| *page))?;
        let number = self.intern(before, &layout, action, place, class, text);
        let made = &mut self.moves[number];
        (made.is_tried, made.action.gesture) = (true, action.gesture.clone());
        Some(number)
    }

    /// Returns which of the wanted texts the typed one stands for. The wanted texts take turns.
    fn note_text(
        &mut self,
        cursor: &mut HistoryCursor,
        control: usize,
        typed: &str,
        class: ValueClass,
    ) -> usize {
        let wanted = &self.controls[control].wanted;
        if matches!(class, ValueClass::Wrong | ValueClass::Odd | ValueClass::Partial) {
            cursor.odd.insert(control, typed.to_owned());
        }
        if class != ValueClass::Valid || wanted.is_empty() || typed.trim().is_empty() {
            return 0;
        }
        let substitutes = &mut cursor.substitutes;
        let last = substitutes.iter().rev().find_map(|(text, _)| wanted.iter().position(|own| own == text));
        let turn = last.map_or(self.episodes.len(), |last| last + 1) % wanted.len();
        let text = wanted.iter().position(|own| own == typed).unwrap_or(turn);
        substitutes.retain(|(own, other)| *own != wanted[text] && !(other == typed && wanted.contains(own)));
        substitutes.push((wanted[text].clone(), typed.to_owned()));
        self.aliases.entry(mask(&wanted[text])).or_insert_with(|| mask(typed));
        text
    }
}
