//! Lists the actions that a state offers. A state is closed once each of them has been tried there.
//!
//! They are the actions that its widgets declare, with one valid value for a field. Look-alike rows share theirs.

use statewalk_ui::{Abilities, Action, Gesture, Handle, Role, ValueClass, Widget, WindowKind};

use super::menus::has_open_menu;
use crate::{Event, EventId, ObservedScreen};

pub struct OfferedAction {
    pub event: EventId,
    /// If the action types, its text is empty.
    pub action: Action,
    pub class: ValueClass,
    /// Whether a person would try it in order to leave the screen.
    pub is_exit: bool,
}

pub fn offers(observed: &ObservedScreen) -> Vec<OfferedAction> {
    let (snapshot, mut all) = (&observed.snapshot, Vec::new());
    let mut add = |action: Action, class, is_exit| {
        all.push(OfferedAction { event: observed.event(&action, class), action, class, is_exit });
    };
    for (handle, widget) in snapshot.usable() {
        if handle == Handle::ROOT
            || Event::leads_out(widget, &snapshot.url)
            || snapshot.only_holds_links(handle)
        {
            continue;
        }
        for (gesture, class) in gestures(widget) {
            let is_exit =
                gesture == Gesture::Click && !widget.role.is_field() && widget.role != Role::Backdrop;
            add(Action::on(handle, gesture), class, is_exit);
        }
    }
    let has_dialog = snapshot.iter().any(|(_, widget)| widget.role == Role::Dialog);
    let escapes = has_dialog || snapshot.modal().is_some() || snapshot.widgets().iter().any(has_open_menu);
    let closes = snapshot.window == WindowKind::Popup || (snapshot.is_desktop() && !snapshot.has_ended());
    if escapes || snapshot.is_mobile() {
        add(Action::global(snapshot.way_out()), ValueClass::Valid, true);
    }
    if closes {
        add(Action::global(Gesture::CloseWindow), ValueClass::Valid, true);
    }
    for key in &snapshot[Handle::ROOT].keys {
        add(Action::global(Gesture::key(key)), ValueClass::Valid, false);
    }
    all
}

fn gestures(widget: &Widget) -> Vec<(Gesture, ValueClass)> {
    let can = |ability| widget.can.contains(ability);
    let takes_value = Abilities::TYPE | Abilities::SELECT | Abilities::SLIDE | Abilities::UPLOAD;
    let is_chosen = widget.role == Role::Radio && widget.checked == Some(true);
    let declared = [
        (can(Abilities::CLICK) && !widget.can.intersects(takes_value) && !is_chosen, Gesture::Click),
        (can(Abilities::DOUBLE_CLICK), Gesture::DoubleClick),
        (can(Abilities::RIGHT_CLICK), Gesture::RightClick),
        (can(Abilities::LONG_PRESS), Gesture::LongPress),
        (can(Abilities::HOVER) && !can(Abilities::CLICK), Gesture::Hover),
        (can(Abilities::TYPE), Gesture::typing("")),
        (can(Abilities::ENTER), Gesture::key("Enter")),
        (can(Abilities::SLIDE), Gesture::Slide { percent: 0 }),
        (can(Abilities::SLIDE), Gesture::Slide { percent: 100 }),
        (can(Abilities::DRAG), Gesture::Drag),
        (can(Abilities::UPLOAD), Gesture::Upload),
        (can(Abilities::DROP_FILE), Gesture::DropFile),
    ];
    let options = widget.field.iter().flat_map(|field| &field.options);
    let choices = options.filter(|option| can(Abilities::SELECT) && **option != widget.value);
    let valid = declared
        .into_iter()
        .filter_map(|(applies, gesture)| applies.then_some(gesture))
        .chain(choices.map(|option| Gesture::Select { option: option.clone() }))
        .chain(widget.keys.iter().map(Gesture::key));
    let clearing =
        (can(Abilities::TYPE) && !widget.value.is_empty()).then(|| (Gesture::typing(""), ValueClass::Empty));
    valid.map(|gesture| (gesture, ValueClass::Valid)).chain(clearing).collect()
}
