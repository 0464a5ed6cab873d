//! Abstracts an object to its role (Demsky and Rinard): the references that it holds, and those that hold it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::traces::symbols::Symbol;
use crate::{ColumnRole, EventLog};

const NULLS: [&str; 6] = ["", "null", "none", "nil", "0x0", "-"];

/// The role of each row's object. A row gives all references of its object, as they are after the event.
pub fn of_rows(log: &EventLog) -> Vec<String> {
    let (fields, object) =
        (log.columns(ColumnRole::Reference), log.columns(ColumnRole::Object).first().copied());
    let cell = |column: usize, row: usize| {
        let is_null = NULLS.iter().any(|null| null.eq_ignore_ascii_case(log.table.text(column, row)));
        (!is_null).then(|| log.table.columns[column].cell(row))
    };
    let mut heap: FxHashMap<Symbol, Vec<Option<Symbol>>> = FxHashMap::default();
    // For each object that was ever held, how many references of each field hold it now.
    let mut holders: FxHashMap<Symbol, BTreeMap<usize, usize>> = FxHashMap::default();
    let role = |row: usize| {
        let subject = object.and_then(|column| cell(column, row)).unwrap_or_default();
        let held: Vec<_> = fields.iter().map(|&column| cell(column, row)).collect();
        let former = heap.insert(subject, held.clone()).unwrap_or_default();
        for (is_new, targets) in [(false, &former), (true, &held)] {
            for (&field, target) in fields.iter().zip(targets) {
                let Some(target) = target else { continue };
                let count = holders.entry(*target).or_default().entry(field).or_default();
                *count = if is_new { *count + 1 } else { *count - 1 };
            }
        }
        let mut traits = Vec::new();
        for (index, target) in held.iter().enumerate().filter(|(_, target)| target.is_some()) {
            traits.push(match held[..index].iter().position(|other| other == target) {
                Some(same) => format!("{}={}", log.name(fields[index]), log.name(fields[same])),
                None => format!("has {}", log.name(fields[index])),
            });
        }
        if let Some(counts) = holders.get(&subject) {
            let live: Vec<_> = counts.iter().filter(|(_, count)| **count > 0).collect();
            traits.extend(live.iter().map(|(field, _)| format!("is a {}", log.name(**field))));
            if live.is_empty() {
                traits.push("garbage".to_owned());
            }
        }
        if traits.is_empty() { "alone".to_owned() } else { traits.join(", ") }
    };
    (0..log.table.len()).map(role).collect()
}
