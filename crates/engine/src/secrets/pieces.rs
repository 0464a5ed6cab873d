//! Finds the pieces of a secret that a snapshot has cut off at the end of a text, or spread over several widgets.

use statewalk_ui::{Handle, Widget};

/// A text of about this many UTF-16 units may have been cut. Drivers keep 100, and some more.
const LONG_TEXT: usize = 98;
/// A shorter start is in too many texts by chance, and tells next to nothing.
const SHORTEST_PIECE: usize = 3;
/// In widgets, around the one that has a secret's first piece.
const REACH: usize = 12;

pub fn is_long(text: &str) -> bool {
    text.len() >= LONG_TEXT && text.encode_utf16().count() >= LONG_TEXT
}

/// Where the start of a secret begins that runs to the end of the text.
pub fn unfinished_at<'s>(text: &str, secrets: impl Iterator<Item = &'s str>) -> Option<usize> {
    let text = text.trim_end_matches('…');
    let begins = |secret: &str| {
        let mut starts =
            text.len().saturating_sub(secret.len())..(text.len() + 1).saturating_sub(SHORTEST_PIECE);
        starts.find(|&start| text.get(start..).is_some_and(|tail| secret.starts_with(tail)))
    };
    secrets.filter_map(begins).min()
}

/// The pieces that add up to the secret, each with its widget. They may stand in any order, since a text comes
/// before all the markup inside it.
pub fn spread_over<'s>(widgets: &[Widget], secret: &'s str) -> Vec<(Handle, &'s str)> {
    let mut found = Vec::new();
    let Some(initial) = secret.chars().next() else { return found };
    for (index, widget) in widgets.iter().enumerate() {
        for (start, _) in widget.name.match_indices(initial) {
            let first = widget.name[start..].split(' ').next().unwrap_or_default();
            if !first.is_empty()
                && secret.starts_with(first)
                && !widget.name[..start].ends_with(char::is_alphanumeric)
            {
                found.extend(completed(widgets, index, secret, first.len()).unwrap_or_default());
            }
        }
    }
    found
}

/// All the pieces, if words near the first one make up the rest.
fn completed<'s>(
    widgets: &[Widget],
    first: usize,
    secret: &'s str,
    length: usize,
) -> Option<Vec<(Handle, &'s str)>> {
    let near = first.saturating_sub(REACH)..widgets.len().min(first + REACH);
    let words =
        near.flat_map(|index| widgets[index].name.split_whitespace().map(move |word| (Handle(index), word)));
    let (piece, mut rest) = secret.split_at(length);
    let mut pieces = vec![(Handle(first), piece)];
    while !rest.is_empty() {
        let fitting = words.clone().filter_map(|(widget, word)| match word.strip_prefix(rest) {
            Some(after) if !after.starts_with(char::is_alphanumeric) => Some((widget, rest.len())),
            _ => rest.starts_with(word).then_some((widget, word.len())),
        });
        let (widget, length) = fitting.max_by_key(|&(_, length)| length)?;
        pieces.push((widget, &rest[..length]));
        rest = &rest[length..];
    }
    // The days of a calendar add up to any number.
    (pieces.len() * SHORTEST_PIECE <= secret.len()).then_some(pieces)
}
