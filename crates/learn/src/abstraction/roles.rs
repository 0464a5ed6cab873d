//! Abstracts an object to its role (Demsky and Rinard): the references that it holds, and those that hold it.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::logs::LogCase;
use crate::traces::symbols::Symbol;
use crate::{ColumnRole, EventLog};

const NULLS: [&str; 6] = ["", "null", "none", "nil", "0x0", "-"];

/// The role that an object has after a row.
pub struct RoleChange {
    pub row: usize,
    pub object: Symbol,
    pub role: String,
}

#[derive(Default)]
struct HeapObject {
    /// What each of its fields holds.
    held: Vec<Option<Symbol>>,
    /// How many references of each field hold it. A field stays listed once it has let go.
    holders: BTreeMap<usize, usize>,
    role: String,
}

impl HeapObject {
    /// An object is garbage once nothing holds it any more, unless the log shows it in use later.
    fn role(&self, is_used_later: bool, fields: &[usize], log: &EventLog) -> String {
        let holders = self.holders.iter().filter(|(_, count)| **count > 0).map(|(&field, _)| log.name(field));
        if !is_used_later && !self.holders.is_empty() && holders.clone().next().is_none() {
            return "garbage".to_owned();
        }
        let held =
            self.held.iter().enumerate().filter(|(_, target)| target.is_some()).map(|(index, target)| {
                match self.held[..index].iter().position(|other| other == target) {
                    Some(same) => format!("{}={}", log.name(fields[index]), log.name(fields[same])),
                    None => format!("has {}", log.name(fields[index])),
                }
            });
        let traits = held.chain(holders.map(|field| format!("is a {field}"))).join(", ");
        if traits.is_empty() { "alone".to_owned() } else { traits }
    }
}

/// For each row, the role of its own object, and those of the others that it has changed. A row gives all references of
/// its object, as they are after the event.
pub fn changes(case: &LogCase, log: &EventLog) -> Vec<RoleChange> {
    let (fields, rows) =
        (log.columns(ColumnRole::Reference), || case.starts.iter().chain(&case.rows).copied().enumerate());
    let references = |row: usize| {
        fields.iter().map(move |&column| {
            let is_null = NULLS.iter().any(|null| null.eq_ignore_ascii_case(log.table.text(column, row)));
            (!is_null).then(|| log.table.columns[column].cell(row))
        })
    };
    let named = rows().flat_map(|(place, row)| {
        references(row).flatten().chain([log.object(row)]).map(move |object| (object, place))
    });
    let last_use: FxHashMap<Symbol, usize> = named.collect();
    let (mut heap, mut changes) = (FxHashMap::<Symbol, HeapObject>::default(), Vec::new());
    for (place, row) in rows() {
        let (subject, held) = (log.object(row), references(row).collect_vec());
        let former = std::mem::replace(&mut heap.entry(subject).or_default().held, held.clone());
        for (is_new, targets) in [(false, &former), (true, &held)] {
            for (&field, &target) in fields.iter().zip(targets) {
                let Some(target) = target else { continue };
                let count = heap.entry(target).or_default().holders.entry(field).or_default();
                *count = if is_new { *count + 1 } else { *count - 1 };
            }
        }
        for object in [subject].into_iter().chain(former.into_iter().chain(held).flatten()).unique() {
            let known = heap.entry(object).or_default();
            let role = known.role(last_use[&object] > place, &fields, log);
            if std::mem::replace(&mut known.role, role.clone()) != role || object == subject {
                changes.push(RoleChange { row, object, role });
            }
        }
    }
    changes
}
