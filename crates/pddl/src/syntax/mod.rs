//! Reads and writes the text of PDDL domains and problems.

use itertools::Itertools;

mod formulas;
mod reading;
mod sexpr;
mod writing;

/// Puts a text on one line of at most `limit` characters, without anything that a terminal would obey.
fn one_line(text: &str, limit: usize) -> String {
    let is_control =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let line = text.replace(is_control, " ").split_whitespace().join(" ");
    if line.chars().count() <= limit { line } else { line.chars().take(limit - 1).chain(['…']).collect() }
}
