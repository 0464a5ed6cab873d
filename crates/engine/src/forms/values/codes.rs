//! A code that is spread over a row of boxes, one character in each.

use statewalk_ui::text::mask;
use statewalk_ui::{Abilities, Handle, Role, Snapshot, Widget};

const LENGTHS: std::ops::RangeInclusive<usize> = 4..=12;
/// For boxes whose code the page does not show.
const GUESS: &str = "123456789012";

/// The character for this box, from the code that the page shows. There is none if the field is no such box.
pub fn code_character(snapshot: &Snapshot, field: Handle) -> Option<String> {
    let own = &snapshot[field];
    let takes_one = |widget: &Widget| widget.field.as_ref().is_some_and(|field| field.max_length == Some(1));
    let is_box = |widget: &&Widget| {
        widget.can.contains(Abilities::TYPE)
            && if takes_one(own) { takes_one(widget) } else { mask(&widget.name) == mask(&own.name) }
    };
    // A dash may stand between two groups of boxes.
    let is_gap = |widget: &&Widget| !widget.is_control() && !widget.name.contains(char::is_alphanumeric);
    let (before, after) = snapshot.widgets().split_at(field.0);
    let place = before.iter().rev().filter(|widget| !is_gap(widget)).take_while(is_box).count();
    let length = place + after.iter().filter(|widget| !is_gap(widget)).take_while(is_box).count();
    if !LENGTHS.contains(&length) {
        return None;
    }
    let texts = snapshot.top().filter(|(_, widget)| matches!(widget.role, Role::Text | Role::Heading));
    let shown = texts.into_iter().find_map(|(_, text)| code_in(&text.name, length));
    let code = shown.or(takes_one(own).then(|| GUESS.to_owned()))?;
    code.chars().nth(place).map(String::from)
}

/// A word of digits and capitals with this length, which may be written in two groups.
fn code_in(text: &str, length: usize) -> Option<String> {
    let words: Vec<&str> = statewalk_ui::text::words(text).collect();
    let candidates =
        words.iter().map(|word| (*word).to_owned()).chain(words.windows(2).map(<[&str]>::concat));
    let is_code = |word: &String| {
        word.len() == length && word.chars().all(|c| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    candidates.filter(is_code).min_by_key(|code| !code.contains(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::code_in;

    #[test]
    fn a_code_is_found_whole_or_in_two_groups() {
        assert_eq!(code_in("Your code is 730418.", 6).as_deref(), Some("730418"));
        assert_eq!(code_in("Enter K7Q-2MX below", 6).as_deref(), Some("K7Q2MX"));
        assert_eq!(code_in("It lasts 10 minutes", 6), None);
    }
}
