//! Sorts the rows of a list into kinds. Rows of one kind share their events.
//!
//! Two rows differ in kind when they have other buttons, or another value in a column with few values,
//! such as a status. A column in which every row differs is data.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use statewalk_ui::text::{mask, quoting};
use statewalk_ui::{Digest, Handle, Role, Snapshot, row_texts};

/// A column with more values than this is data, even if some repeat.
const MOST_STATUSES: usize = 6;
const MOST_COLUMNS: usize = 12;
/// A row's name is among this many of its first texts.
const NAMING_TEXTS: usize = 4;

/// Returns the masked name of a button or box that quotes its row, with a star for the quotation: "Delete *". Other
/// fields are left alone, since a form that is laid out in rows names each field after its label.
pub fn wording(snapshot: &Snapshot, handle: Handle) -> Option<String> {
    let widget = &snapshot[handle];
    if !matches!(widget.role, Role::Button | Role::Checkbox) {
        return None;
    }
    let wording = quoting(&widget.name, row_texts(snapshot, handle).take(NAMING_TEXTS))?;
    (!snapshot.in_furniture(handle)).then(|| mask(&wording))
}

/// `labels` has each widget's masked name.
pub fn kinds(snapshot: &Snapshot, labels: &[Digest]) -> HashMap<Handle, Digest> {
    let rows = snapshot.iter().filter(|(_, widget)| widget.role == Role::Row);
    let lists = rows.map(|(row, _)| (snapshot.parent(row), row)).into_group_map();
    lists.values().flat_map(|rows| rows.iter().copied().zip(kinds_in_list(snapshot, labels, rows))).collect()
}

fn kinds_in_list(snapshot: &Snapshot, labels: &[Digest], rows: &[Handle]) -> Vec<Digest> {
    let labels_of = |row: Handle, roles: &'static [Role]| {
        let widgets = snapshot.subtree(row).filter(move |(_, widget)| roles.contains(&widget.role));
        widgets.map(|(handle, _)| labels[handle.0])
    };
    let cells_of = |&row: &Handle| labels_of(row, &[Role::Text, Role::Image]).take(MOST_COLUMNS).collect();
    let cells: Vec<Vec<Digest>> = rows.iter().map(cells_of).collect();
    let is_status = |column: &usize| {
        let values: BTreeSet<_> = cells.iter().map(|row| row.get(*column)).collect();
        (2..=MOST_STATUSES).contains(&values.len()) && values.len() < rows.len()
    };
    let statuses: Vec<usize> = (0..MOST_COLUMNS).filter(is_status).collect();
    let kind = |(&row, cells): (&Handle, &Vec<Digest>)| {
        let buttons: BTreeSet<_> = labels_of(row, &[Role::Button]).collect();
        let values = statuses.iter().filter_map(|&column| cells.get(column));
        values.chain(&buttons).fold(Digest::default(), |kind, &part| kind.and(part))
    };
    rows.iter().zip(&cells).map(kind).collect()
}
