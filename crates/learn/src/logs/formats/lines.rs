//! Reads plain lists, with one trace on each line or one event on each line.

use super::numbered;
use crate::logs::dates::is_date;
use crate::{ColumnRole, InputError, LogTable, Result};

pub const COLUMNS: [(&str, ColumnRole); 3] =
    [("trace", ColumnRole::Case), ("label", ColumnRole::Label), ("event", ColumnRole::Event)];

/// Whether it is a line of dashes or the like.
pub fn is_rule(line: &str) -> bool {
    let line = line.trim();
    line.len() > 1 && line.bytes().all(|byte| b"-=*".contains(&byte))
}

/// Cuts a line at a mark, except within brackets, which hold a call's arguments.
fn pieces<'t>(line: &'t str, mark: &str) -> Vec<&'t str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (index, byte) in line.bytes().enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && index >= start && line.as_bytes()[index..].starts_with(mark.as_bytes()) => {
                pieces.push(line[start..index].trim());
                start = index + mark.len();
            }
            _ => {}
        }
    }
    pieces.push(line[start..].trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// A trace is named by its line. `+` or `-` before it says that it is possible, or not.
pub fn read_traces(text: &str) -> Result<LogTable> {
    if text.contains('\u{a0}') {
        return read_traces(&text.replace('\u{a0}', " "));
    }
    let lines = || numbered(text).filter(|(_, line)| !line.starts_with('#'));
    let cuts = |mark: &&str| text.contains(mark) && lines().any(|(_, line)| pieces(line, mark).len() > 1);
    let mark = ["->", "→", "\t", ";", ","].into_iter().find(cuts).unwrap_or(" ");
    let is_dated = |line: &str| line.split_whitespace().any(|word| word.len() > 7 && is_date(word));
    if let Some((first, _)) = lines().next()
        && lines().take(20).all(|(_, line)| is_dated(line))
    {
        let hint = r"say where the event is, as in --pattern '(?<case>\S+) .* (?<event>\w+)$'";
        return Err(InputError::at(first, format!("each line has a time, so this is a text log; {hint}")));
    }
    let mut table = LogTable::with_columns(&COLUMNS);
    for (number, line) in lines() {
        let (sign, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (label, events) = if matches!(sign, "+" | "-") { (sign, rest) } else { ("", line) };
        let name = number.to_string();
        table.push(number, [&name, label]);
        pieces(events, mark).into_iter().for_each(|event| table.push(number, [&name, "", event]));
    }
    Ok(table)
}

pub fn read_events(text: &str) -> LogTable {
    let (mut table, mut trace, mut is_open) = (LogTable::with_columns(&COLUMNS), 0, false);
    let has_rules = text.lines().any(is_rule);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if is_rule(line) || (line.is_empty() && !has_rules) {
            is_open = false;
        } else if !line.is_empty() {
            trace += usize::from(!std::mem::replace(&mut is_open, true));
            table.push(number, [&trace.to_string(), "", line]);
        }
    }
    table
}
