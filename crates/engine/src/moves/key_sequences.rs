//! The keys that people press by habit, and that no page declares: in an editor, on a drawing and in a list of choices.
//!
//! Most of them do something only after another, as Undo does, so a move presses several in a row. None uses the
//! clipboard, which may be the user's own.

use statewalk_ui::{Abilities, Action, Digest, Gesture, Handle, Role, ValueClass, Widget};

use super::{Move, MoveIntent, MoveKind, MoveList};
use crate::forms::holds_document;

/// The first key goes to the widget, and the others to whatever then has the focus.
pub type KeySequence = &'static [&'static str];

const WRITE_A_LINE: KeySequence =
    &["End", "Enter", "c", "Control+Space", "ArrowDown", "Enter", "(", "Backspace", "Tab"];
const FORMAT_AND_UNDO: KeySequence =
    &["Command+A", "Command+B", "Command+/", "Command+Z", "Command+Shift+Z", "Command+Z"];
const DELETE_A_LINE_AND_UNDO: KeySequence = &["ArrowLeft", "ArrowUp", "Shift+End", "Delete", "Command+Z"];
/// It first drops any selection, which the letter would replace in an editor that cannot search.
const FIND: KeySequence = &["End", "Command+F", "e", "Enter", "Escape"];
const CHOOSE: KeySequence = &["ArrowDown", "ArrowDown", "Enter"];
const ARRANGE_AND_UNDO: KeySequence =
    &["Command+A", "ArrowRight", "Command+D", "Command+G", "Command+Z", "Command+Shift+Z"];
const DELETE_AND_UNDO: KeySequence = &["Command+A", "Delete", "Command+Z"];

/// `Command` stands for the key that goes with shortcuts on this system.
pub fn key_press(key: &str) -> Gesture {
    Gesture::key(key.replace("Command", if cfg!(target_os = "macos") { "Meta" } else { "Control" }))
}

impl MoveList<'_> {
    pub(super) fn add_key_sequences(&mut self, handle: Handle, widget: &Widget) {
        if (widget.can | widget.might).contains(Abilities::EDITING_KEYS) {
            // In a plain box, the browser does most of the editing.
            let is_editor = widget.can.contains(Abilities::EDITING_KEYS);
            let (intent, prior) =
                if is_editor { (MoveIntent::UseEditor, 1.0) } else { (MoveIntent::Other, 0.5) };
            for keys in [WRITE_A_LINE, FORMAT_AND_UNDO, DELETE_A_LINE_AND_UNDO, FIND] {
                // These two may leave letters behind, which the app may save by itself.
                let writes = keys == WRITE_A_LINE || keys == FIND;
                self.add_key_sequence(Some(handle), keys, intent, prior).overwrites =
                    writes && holds_document(widget);
            }
        } else if widget.role == Role::Combobox && self.observed.snapshot.has_browser() {
            self.add_key_sequence(Some(handle), CHOOSE, MoveIntent::Other, 0.5);
        }
    }

    /// A canvas seldom takes the focus, and its page listens in its place.
    pub(super) fn add_canvas_keys(&mut self) {
        if self.has_canvas && self.observed.snapshot.has_browser() {
            self.add_key_sequence(None, ARRANGE_AND_UNDO, MoveIntent::Other, 0.9);
            self.add_key_sequence(None, DELETE_AND_UNDO, MoveIntent::Remove, 0.5);
        }
    }

    fn add_key_sequence(
        &mut self,
        target: Option<Handle>,
        keys: KeySequence,
        intent: MoveIntent,
        prior: f32,
    ) -> &mut Move {
        let first = Action { gesture: key_press(keys[0]), target, onto: None };
        let added = self.add(first, ValueClass::Valid, MoveKind::Ordinary, prior);
        let sequence = keys.iter().fold(Digest::default(), |all, key| all.text(key));
        (added.further_keys, added.intent) = (&keys[1..], intent);
        // One app's editors share their code, whatever each is called.
        let kind = sequence.number(intent as u64);
        (added.id, added.looks, added.family, added.sort) = (added.id.and(sequence), kind, kind, kind);
        added
    }
}
