//! Values with one odd thing in them. A text with several would be refused whole, or hide which of them did the harm.

use itertools::Itertools;
use statewalk_ui::{Handle, Snapshot};

use super::takes_any_text;
use crate::forms::searches;

crate::wording!(KEYWORD = r#"(?:^|[\s(“"'`,])(?-i:([a-z][a-z_-]{1,15})):(?:[\w<\[@"“]|$)"#);

const MOST_KEYWORDS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OddValue {
    /// A `{}` in it stands for the made-up word.
    Text(&'static str),
    /// The keyword with this number among those that the page names, such as `author:`.
    Keyword(usize),
}

const TEXTS: [&str; 6] = ["\"{}", "O'{}", "R&D {}", "a/{}", "100% {}", "NULL"];
/// For a box of several lines: the marks that Markdown and the wikis share, or each have for a heading, a list and a table.
const FORMATTED: &str = "# {}\n\n! Title\n\n* **one**\n* `two` [[three]]\n\n| a | b |\n|---|---|\n\n> https://example.com/\n\n```\nfour\n```";
const NUMBERS: [&str; 2] = ["0", "-1"];

impl OddValue {
    /// Those that suit the field.
    pub fn for_field(snapshot: &Snapshot, field: Handle) -> Vec<Self> {
        let widget = &snapshot[field];
        if searches(widget) {
            let keywords = (0..keywords(snapshot, field).len()).map(Self::Keyword);
            TEXTS.into_iter().chain(NUMBERS).map(Self::Text).chain(keywords).collect()
        } else if widget.field.as_ref().is_some_and(|field| field.kind == "number") {
            NUMBERS.map(Self::Text).into()
        } else if widget.field.as_ref().is_some_and(|field| field.kind == "multiline") {
            [FORMATTED].into_iter().chain(TEXTS).map(Self::Text).collect()
        } else if takes_any_text(widget) {
            TEXTS.map(Self::Text).into()
        } else {
            Vec::new()
        }
    }

    pub fn has_made_up_word(self) -> bool {
        !matches!(self, Self::Text(text) if !text.contains("{}"))
    }

    pub fn is_formatted(self) -> bool {
        self == Self::Text(FORMATTED)
    }

    /// Tells it from the others.
    pub fn number(self) -> u64 {
        match self {
            Self::Text(text) => statewalk_ui::Digest::of(text).0,
            Self::Keyword(number) => number as u64,
        }
    }

    pub(super) fn text(self, snapshot: &Snapshot, field: Handle, word: &str) -> String {
        match self {
            Self::Text(text) => text.replace("{}", word),
            Self::Keyword(number) => {
                format!("{}:{word}", keywords(snapshot, field).get(number).unwrap_or(&"is"))
            }
        }
    }
}

/// The words before a colon in the field's own help and value, and in the texts of its page.
fn keywords(snapshot: &Snapshot, field: Handle) -> Vec<&str> {
    let widget = &snapshot[field];
    let help = widget.field.iter().flat_map(|field| [&field.placeholder, &field.description]);
    // A sentence may end in a colon too.
    let on_page = snapshot
        .top()
        .map(|(_, other)| &other.name)
        .filter(|name| !(name.ends_with(':') && name.contains(' ')));
    let texts = help.chain([&widget.value]).chain(on_page);
    let found = texts.filter(|text| text.contains(':')).flat_map(|text| KEYWORD.captures_iter(text));
    found.filter_map(super::captured).unique().take(MOST_KEYWORDS).collect()
}
