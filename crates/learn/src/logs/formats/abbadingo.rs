//! Reads the format of the Abbadingo and StaMInA competitions. The first line has the numbers of traces and of symbols.
//! Each other line has a trace's label (1, 0, or -1 if unknown), its length and its symbols.

use super::lines::COLUMNS;
use super::numbered;
use crate::{InputError, LogTable, Result};

fn header(line: &str) -> Option<usize> {
    match line.split_whitespace().map(str::parse::<usize>).collect::<Vec<_>>()[..] {
        [Ok(traces), Ok(_)] => Some(traces),
        _ => None,
    }
}

fn trace(line: &str) -> Option<(&str, Vec<&str>)> {
    let mut words = line.split_whitespace();
    let (label, length) = (words.next()?, words.next()?.parse::<usize>().ok()?);
    Some((label, words.collect::<Vec<_>>())).filter(|(_, symbols)| symbols.len() == length)
}

pub fn fits(text: &str) -> bool {
    let mut lines = numbered(text).map(|(_, line)| line);
    lines.next().and_then(header).is_some() && lines.next().and_then(trace).is_some()
}

pub fn read(text: &str) -> Result<LogTable> {
    let mut lines = numbered(text);
    let (first, promised) = lines.next().ok_or_else(|| InputError::new("it holds no events"))?;
    let promised = header(promised)
        .ok_or_else(|| InputError::at(first, "expected the numbers of traces and of symbols"))?;
    let mut table = LogTable::with_columns(&COLUMNS);
    let mut count = 0;
    for (number, line) in lines {
        let (label, symbols) = trace(line)
            .ok_or_else(|| InputError::at(number, "expected a label, a length, and that many symbols"))?;
        count += 1;
        let name = count.to_string();
        table.push(number, [name.as_str(), if label == "-1" { "?" } else { label }]);
        symbols.into_iter().for_each(|symbol| table.push(number, [&name, "", symbol]));
    }
    if count != promised {
        let cause = format!("this line promises {promised} traces, and {count} follow");
        return Err(InputError::at(first, cause));
    }
    Ok(table)
}
