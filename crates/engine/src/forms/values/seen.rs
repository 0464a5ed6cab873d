//! Words that the screen shows: something to search for, or something that the app wants typed back.

use statewalk_ui::{Handle, Role, Snapshot, Widget};

use super::captured;
use crate::wording;

wording!(ASKS = r"\b(type|enter|repeat|copy|code|confirm)\b");
wording!(QUOTED = r#"["“'‘]([^"”'’]{2,60})["”'’]|\b(?-i:([A-Z0-9][A-Z0-9-]{2,}[A-Z0-9]))\b"#);

const LONGEST: usize = 60;
const MOST_WORDS: usize = 8;

/// What the words before the field quote, or set apart, where they ask for something to be typed.
pub fn to_type_back(snapshot: &Snapshot, field: Handle) -> Vec<String> {
    let is_prose = |widget: &&Widget| matches!(widget.role, Role::Text | Role::Heading | Role::Dialog);
    let before =
        snapshot.widgets()[..field.0].iter().rev().take(8).take_while(|widget| !widget.role.is_field());
    let texts: Vec<&str> = before.filter(is_prose).map(|widget| widget.name.as_str()).collect();
    let label = snapshot[field].name.as_str();
    if !texts.iter().chain([&label]).any(|text| ASKS.is_match(text)) {
        return Vec::new();
    }
    let quoted = texts.iter().flat_map(|text| QUOTED.captures_iter(text)).filter_map(captured);
    // Emphasis makes a text of its own out of a part of a sentence.
    let apart = texts.iter().copied().filter(|text| {
        (2..LONGEST).contains(&text.len())
            && text.split(' ').count() <= MOST_WORDS
            && !ASKS.is_match(text)
            && !text.ends_with([':', '.', '?'])
    });
    quoted.chain(apart.filter(|text| *text != label)).map(str::to_owned).collect()
}

/// The names in the content's lists, or failing those its headings.
pub fn to_search_for(snapshot: &Snapshot) -> Vec<String> {
    let named = |fits: &dyn Fn(Handle, &Widget) -> bool| -> Vec<String> {
        let is_name = |widget: &Widget| (3..LONGEST).contains(&widget.name.len()) && !widget.volatile;
        let all = snapshot.iter().filter(|&(handle, widget)| is_name(widget) && fits(handle, widget));
        all.map(|(_, widget)| widget.name.clone()).take(20).collect()
    };
    let in_rows = named(&|handle, widget| {
        matches!(widget.role, Role::Text | Role::Link | Role::Heading)
            && snapshot.enclosing(handle, Role::Row).is_some()
            && !snapshot.in_furniture(handle)
    });
    if in_rows.is_empty() { named(&|_, widget| widget.role == Role::Heading) } else { in_rows }
}
