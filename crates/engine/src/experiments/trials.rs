//! The things that experiments do with a form, and which of them suit it.

use statewalk_model::ObservedScreen;
use statewalk_model::words::{DELETE, Labels, Meanings};
use statewalk_ui::{Digest, Gesture, Handle, Role, ValueClass, Widget};

use crate::forms::values::takes_prose;
use crate::forms::{choices, field_key, holds_document, is_required, kept_fields, saves, scope_of};
use crate::moves::language_in_use;
use crate::{Filling, Move, MoveIntent};

/// A form with more fields than this is mostly the app's own settings, which every other page depends on.
const MOST_FIELDS: usize = 20;
const MOST_CHOICES: usize = 4;
/// A `{}` stands for a made-up word. Each field gets its own, so that a screen tells which field it shows.
const ODD_TEXT: &str = "Zoë 你 \"A\" & O'B <var>{}</var>";
const PLAIN_TEXT: &str = "Note {}";

/// What is done with a form. Unless it says otherwise, the form is then saved and opened again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trial {
    /// Each text gets quotes, accents and markup, and each number becomes 0.
    OddTexts,
    /// The field with this key gets another choice. A box has one trial for each of its states.
    OtherChoice {
        field: Digest,
        is_ticked: bool,
    },
    ClearedTexts,
    /// A text is typed, and the form is cancelled.
    Cancel,
    /// The form is sent without its first field, so that the app turns it down.
    Incomplete,
    DoubleClick,
    /// The new record is removed and brought back before it is opened.
    Undo,
    /// The new record is copied, and the copy is opened.
    Copy,
}

/// A form that makes or changes a record.
pub struct RecordForm<'s> {
    observed: &'s ObservedScreen,
    /// The move that fills it in and sends it.
    pub sending: &'s Move,
    pub fields: Vec<(Handle, &'s Widget)>,
    pub is_new: bool,
}

impl<'s> RecordForm<'s> {
    /// The first that any of these moves sends. A button is a surer way to do so than Enter is.
    pub fn among(observed: &'s ObservedScreen, moves: &'s [Move]) -> Option<Self> {
        let sendings = moves.iter().filter(|each| each.filling == Some(Filling::VALID));
        let (by_button, by_key): (Vec<_>, Vec<_>) =
            sendings.partition(|each| each.action.gesture == Gesture::Click);
        by_button.into_iter().chain(by_key).find_map(|sending| Self::sent_by(observed, sending))
    }

    pub fn sent_by(observed: &'s ObservedScreen, sending: &'s Move) -> Option<Self> {
        let (snapshot, sender) = (&observed.snapshot, sending.action.target?);
        let scope = scope_of(snapshot, sender)
            .filter(|&scope| !snapshot.in_furniture(scope) && saves(snapshot, sender))?;
        let fields = kept_fields(snapshot, scope);
        let is_delicate =
            snapshot.subtree(scope).any(|(_, widget)| widget.is_password() || holds_document(widget));
        let name = fields.iter().find(|(_, field)| field.role == Role::Textbox);
        let is_new =
            sending.intent == MoveIntent::SendNew || name.is_some_and(|(_, name)| name.value.is_empty());
        (!is_delicate && (1..=MOST_FIELDS).contains(&fields.len())).then_some(Self {
            observed,
            sending,
            fields,
            is_new,
        })
    }

    /// Those that suit it, the likeliest to show a failure first.
    pub fn trials(&self) -> Vec<Trial> {
        let later_texts =
            self.fields.iter().map(|(_, field)| *field).filter(|field| field.role == Role::Textbox).skip(1);
        let has_more_prose = later_texts.clone().any(takes_prose);
        let has_cancel =
            self.observed.snapshot.usable().any(|(_, widget)| Labels::CANCEL.are_in(&widget.name));
        let trials = if self.is_new {
            vec![
                (Trial::OddTexts, true),
                (Trial::Undo, has_more_prose),
                (Trial::Copy, has_more_prose),
                (Trial::Cancel, has_cancel),
                (Trial::Incomplete, has_more_prose),
                (Trial::DoubleClick, self.sending.action.gesture == Gesture::Click),
            ]
        } else {
            let first = (Trial::OddTexts, has_more_prose || later_texts.clone().any(takes_zero));
            let last =
                [(Trial::Cancel, has_cancel), (Trial::ClearedTexts, later_texts.clone().any(may_be_cleared))];
            [first].into_iter().chain(self.other_choices().map(|trial| (trial, true))).chain(last).collect()
        };
        trials.into_iter().filter(|&(_, suits)| suits).map(|(trial, _)| trial).collect()
    }

    fn other_choices(&self) -> impl Iterator<Item = Trial> {
        let is_choice = |&&(handle, field): &&(Handle, &Widget)| match field.role {
            Role::Checkbox => !is_required(field) && !Meanings::of(&field.name).contains(DELETE),
            Role::Select => {
                choices(field).nth(1).is_some() && language_in_use(&self.observed.snapshot, handle).is_none()
            }
            _ => false,
        };
        let fields = self.fields.iter().filter(is_choice).take(MOST_CHOICES);
        fields.map(|(_, field)| Trial::OtherChoice {
            field: field_key(field),
            is_ticked: field.checked == Some(true),
        })
    }
}

fn takes_zero(field: &Widget) -> bool {
    let allows_it = |min: &str| min.parse::<f64>().ok().is_none_or(|least| least <= 0.0);
    field.value != "0"
        && field.field.as_ref().is_some_and(|field| field.kind == "number" && allows_it(&field.min))
}

fn may_be_cleared(field: &Widget) -> bool {
    takes_prose(field) && !is_required(field) && !field.value.is_empty()
}

/// What the trial does to a field. A record that is there keeps its name, by which it is found again.
pub fn entry(trial: Trial, field: &Widget, is_name: bool, is_new: bool) -> Option<(Gesture, ValueClass)> {
    let has_room =
        field.field.as_ref().and_then(|field| field.max_length).is_none_or(|most| most > ODD_TEXT.len());
    let is_prose = takes_prose(field) && has_room;
    match trial {
        Trial::OtherChoice { field: key, .. } if key != field_key(field) => None,
        Trial::OtherChoice { .. } if field.role == Role::Checkbox => {
            Some((Gesture::Click, ValueClass::Valid))
        }
        Trial::OtherChoice { .. } => {
            // The first is often what a form falls back to.
            let option = choices(field).filter(|option| **option != field.value).take(2).last()?.clone();
            Some((Gesture::Select { option }, ValueClass::Valid))
        }
        Trial::Incomplete if is_name => {
            (!field.value.is_empty()).then(|| (Gesture::typing(""), ValueClass::Empty))
        }
        _ if is_name && !is_new && trial != Trial::Cancel => None,
        Trial::OddTexts if takes_zero(field) => Some((Gesture::typing("0"), ValueClass::Odd)),
        Trial::OddTexts => is_prose.then(|| (Gesture::typing(ODD_TEXT), ValueClass::Odd)),
        Trial::ClearedTexts => may_be_cleared(field).then(|| (Gesture::typing(""), ValueClass::Empty)),
        Trial::DoubleClick => None,
        Trial::Cancel | Trial::Incomplete | Trial::Undo | Trial::Copy => {
            is_prose.then(|| (Gesture::typing(PLAIN_TEXT), ValueClass::Valid))
        }
    }
}
