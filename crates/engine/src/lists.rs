//! Reads the lists of a screen as a person would: as rows of data, each with a name.

use itertools::Itertools;
use statewalk_model::ObservedScreen;
use statewalk_ui::{Handle, Role, Snapshot, Widget};

/// The rows of the content that hold data, and no headers of columns.
pub fn data_rows(snapshot: &Snapshot) -> impl Iterator<Item = Handle> {
    let is_data = |&(row, widget): &(Handle, &Widget)| {
        widget.role == Role::Row
            && !snapshot.in_furniture(row)
            && !snapshot.subtree(row).any(|(_, cell)| cell.heads_column)
    };
    snapshot.top().filter(is_data).map(|(row, _)| row)
}

/// The row of the content that the widget stands in.
pub fn row_of(observed: &ObservedScreen, handle: Handle) -> Option<Handle> {
    observed.snapshot.enclosing(handle, Role::Row).filter(|_| observed.identity(handle).repeats)
}

/// The rows of the list that this one is in.
pub fn rows_beside(snapshot: &Snapshot, row: Handle) -> Vec<Handle> {
    data_rows(snapshot).filter(|&other| snapshot.parent(other) == snapshot.parent(row)).collect()
}

/// The rows of the longest list. Rows that hold one thing each are mostly a menu or a pager, and do not count.
pub fn main_list(snapshot: &Snapshot) -> Vec<Handle> {
    let rows = data_rows(snapshot).filter(|&row| snapshot.span(row).len() > 2);
    let lists = rows.into_group_map_by(|&row| snapshot.parent(row));
    let mut rows = lists.into_values().max_by_key(|rows| (rows.len(), rows[0])).unwrap_or_default();
    // A header that does not sort is told only by having no control, where all other rows have one.
    let has_control = |&row: &Handle| snapshot.subtree(row).any(|(_, cell)| cell.is_control());
    if let [first, others @ ..] = &rows[..]
        && !others.is_empty()
        && !has_control(first)
        && others.iter().all(has_control)
    {
        rows.remove(0);
    }
    rows
}

/// The row's first text with a letter in it. A bare number may be its place, which changes.
pub fn row_name(snapshot: &Snapshot, row: Handle) -> &str {
    let is_name = |widget: &&Widget| {
        matches!(widget.role, Role::Text | Role::Link | Role::Heading | Role::Element)
            && !widget.volatile
            && widget.name.contains(char::is_alphabetic)
    };
    snapshot.subtree(row).map(|(_, widget)| widget).find(is_name).map_or("", |widget| &widget.name)
}

pub fn row_names(snapshot: &Snapshot, rows: impl IntoIterator<Item = Handle>) -> Vec<&str> {
    rows.into_iter().map(|row| row_name(snapshot, row)).collect()
}

/// Whether any text of the row holds this one.
pub fn row_says(snapshot: &Snapshot, row: Handle, text: &str) -> bool {
    snapshot.subtree(row).any(|(_, widget)| widget.name.contains(text))
}

/// The one name by which the longer list differs from the shorter, in any order.
pub fn only_extra<'n>(longer: &[&'n str], shorter: &[&str]) -> Option<&'n str> {
    let extra = longer.iter().copied().filter(|name| !shorter.contains(name)).exactly_one().ok()?;
    (longer.len() == shorter.len() + 1).then_some(extra)
}
