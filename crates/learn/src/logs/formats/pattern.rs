//! Reads a text log by a regular expression, in which each group is a column.

use regex::Regex;

use super::lines::is_rule;
use super::{composed, numbered};
use crate::{ColumnRole, InputError, LogTable, Result};

/// Reads a text log whose lines match a pattern, and also returns how many lines did not match.
pub fn read_matching(text: &str, pattern: &Regex) -> Result<(LogTable, usize)> {
    let (text, mut table) = (&*composed(text), LogTable::default());
    let groups = usize::from(pattern.captures_len() > 1)..pattern.captures_len();
    for (group, name) in pattern.capture_names().enumerate().skip(groups.start) {
        let role =
            name.and_then(|name| name.parse().ok()).or((groups.len() == 1).then_some(ColumnRole::Event));
        table.add_column(&name.map_or_else(|| group.to_string(), str::to_owned), role);
    }
    // If the log names no case, lines of dashes separate its traces.
    let has_case = table.columns.iter().any(|column| column.role == Some(ColumnRole::Case));
    let part =
        (!has_case && text.lines().any(is_rule)).then(|| table.add_column("part", Some(ColumnRole::Case)));
    let (mut indices, mut parts, mut unmatched) = (pattern.capture_locations(), 1, 0);
    for (number, line) in numbered(text) {
        if is_rule(line) {
            parts += 1;
        } else if pattern.captures_read(&mut indices, line).is_some() {
            let cell = |group| indices.get(group).map_or("", |(start, end)| &line[start..end]);
            table.push(number, groups.clone().map(cell));
            part.into_iter().for_each(|column| table.set(column, &parts.to_string()));
        } else {
            unmatched += 1;
        }
    }
    match numbered(text).next() {
        Some((first, _)) if table.len() == 0 => Err(InputError::at(first, "the pattern matches no line")),
        _ => Ok((table, unmatched)),
    }
}
