//! Works out which control opened which menu in a snapshot.

use statewalk_ui::{Action, Gesture, Handle, Role, Snapshot, Widget};

/// Returns the control that opened the menu which holds this widget. That is the control right before the menu or
/// around it, or else one that has the menu's name.
pub fn opener_of(snapshot: &Snapshot, handle: Handle) -> Option<Handle> {
    let menu = snapshot.enclosing(handle, Role::Menu)?;
    let is_open = |other: &Handle| snapshot[*other].expanded == Some(true) && snapshot[*other].is_control();
    let mut earlier = (0..menu.0).rev().map(Handle).filter(is_open);
    earlier.find(|&other| {
        let is_beside = snapshot.span(other).end >= menu.0;
        is_beside || (!snapshot[menu].name.is_empty() && snapshot[other].name == snapshot[menu].name)
    })
}

/// Returns the controls that open the menus on the way to the widget, the outermost first.
pub fn menu_openers(snapshot: &Snapshot, handle: Handle) -> Vec<Handle> {
    let mut openers: Vec<_> =
        std::iter::successors(opener_of(snapshot, handle), |&inner| opener_of(snapshot, inner)).collect();
    openers.reverse();
    openers
}

/// Returns the names of the widget's menus, and then its own.
pub(crate) fn path_of(snapshot: &Snapshot, handle: Handle) -> Vec<String> {
    let handles = menu_openers(snapshot, handle).into_iter().chain([handle]);
    handles.map(|each| snapshot[each].name.clone()).filter(|name| !name.is_empty()).collect()
}

/// Returns those names as one text, such as `File > Open`.
pub(crate) fn full_name(snapshot: &Snapshot, handle: Handle) -> String {
    path_of(snapshot, handle).join(" > ")
}

/// Whether the action can only show or hide controls, and so changes none.
pub fn only_unfolds(snapshot: &Snapshot, action: &Action) -> bool {
    match (&action.gesture, action.target.map(|target| &snapshot[target])) {
        (Gesture::Hover, _) => true,
        (Gesture::Click, Some(target)) => {
            target.expanded.is_some() && matches!(target.role, Role::MenuItem | Role::Button)
        }
        (Gesture::Key { key }, None) => {
            key == "Escape" && snapshot.usable().any(|(_, widget)| has_open_menu(widget))
        }
        _ => false,
    }
}

pub(crate) fn has_open_menu(widget: &Widget) -> bool {
    widget.role == Role::MenuItem && widget.expanded == Some(true)
}
