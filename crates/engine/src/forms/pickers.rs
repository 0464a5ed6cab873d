//! Finds what can be chosen in a list or a calendar that a field has opened.

use std::collections::HashSet;

use statewalk_model::ObservedScreen;
use statewalk_model::records::says_make;
use statewalk_model::words::{BACK_OUT, DELETE, Labels, Meanings};
use statewalk_ui::{Abilities, Digest, Handle, Role, Widget};

use super::is_no_choice;
use crate::history::widget_key;

/// Every month has these days.
const DAYS: std::ops::RangeInclusive<u8> = 1..=28;

/// The choices that `after` shows and `before` did not: its options, or else the last of its days, which is the least
/// likely to be in the past.
pub fn offered_choices(before: &ObservedScreen, after: &ObservedScreen) -> Vec<Handle> {
    let known: HashSet<Digest> =
        before.snapshot.usable().map(|(handle, _)| widget_key(before, handle)).collect();
    let is_choice = |&(handle, widget): &(Handle, &Widget)| {
        widget.can.contains(Abilities::CLICK)
            && !widget.role.is_field()
            && !known.contains(&widget_key(after, handle))
            && !is_no_choice(&widget.name)
            && !says_make(&widget.name)
            && !Labels::LANGUAGE.are_in(&widget.name)
            && !Meanings::of(&widget.name).intersects(BACK_OUT | DELETE)
    };
    let new: Vec<(Handle, &Widget)> = after.snapshot.usable().filter(is_choice).collect();
    let those = |fits: &dyn Fn(Handle, &Widget) -> bool| -> Vec<Handle> {
        new.iter().filter(|(handle, widget)| fits(*handle, widget)).map(|(handle, _)| *handle).collect()
    };
    let is_day =
        |name: &str| name.split([' ', ',']).any(|word| word.parse().is_ok_and(|day| DAYS.contains(&day)));
    let days = those(&|_, widget| is_day(&widget.name));
    if days.len() >= 5 {
        return days[days.len() - 1..].to_vec();
    }
    let options = those(&|_, widget| matches!(widget.role, Role::Option | Role::MenuItem));
    // A dialog may list what there is to choose in a table, where each row begins with its name.
    let begins_row = |handle: Handle, widget: &Widget| {
        let snapshot = &after.snapshot;
        snapshot.modal().is_some()
            && !widget.heads_column
            && !snapshot.in_furniture(handle)
            && snapshot.enclosing(handle, Role::Row).is_some_and(|row| handle.0 - row.0 <= 2)
    };
    let kinds = [options, those(&begins_row), those(&|_, widget| widget.role == Role::Element)];
    kinds.into_iter().find(|choices| !choices.is_empty()).unwrap_or_default()
}
