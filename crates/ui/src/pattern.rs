//! Says which texts a locator or an expectation accepts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{mask, may_be_id, words};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Pattern {
    Exact(String),
    /// Matches a text whose data, as [`mask`] sees it, stands where the stars are.
    Like {
        like: String,
    },
    /// Matches a text that has this one in it, in any letter case.
    Contains {
        contains: String,
    },
}

impl Pattern {
    /// The pattern for this text with any data in place of its own.
    pub fn like(text: &str) -> Self {
        let like = mask(text);
        if like == text { Self::Exact(like) } else { Self::Like { like } }
    }

    pub fn containing(part: &str) -> Self {
        Self::Contains { contains: part.to_owned() }
    }

    pub fn text(&self) -> &str {
        let (Self::Exact(text) | Self::Like { like: text } | Self::Contains { contains: text }) = self;
        text
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == text,
            Self::Contains { contains } => text.to_lowercase().contains(&contains.to_lowercase()),
            Self::Like { like } => {
                *like == mask(text) || (like.contains('*') && *like == mask(&with_digits(text)))
            }
        }
    }

    /// As a regular expression for JavaScript, with no anchors, and with `space` for each space.
    pub fn regex(&self, space: &str) -> String {
        let piece = |c: char| match c {
            '*' if matches!(self, Self::Like { .. }) => r"\w+".to_owned(),
            ' ' => space.to_owned(),
            _ if r"\^$.*+?()[]{}|/".contains(c) => format!("\\{c}"),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => format!("\\u{:04x}", c as u32),
            _ => c.to_string(),
        };
        self.text().chars().map(piece).collect()
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        if let Self::Exact(text) | Self::Contains { contains: text } = self {
            *text = text.replace(old, new);
        }
    }

    /// Lets it match any data in place of its own.
    pub fn loosen(&mut self) {
        if let Self::Exact(text) = self {
            *self = Self::like(text);
        }
    }
}

fn with_digits(text: &str) -> String {
    let ids = words(text).filter(|word| may_be_id(word));
    ids.fold(text.to_owned(), |text, id| text.replace(id, "0"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_stands_for_data_only() {
        let pattern = Pattern::like("Cart (0)");
        assert!(pattern.matches("Cart (17)"));
        assert!(pattern.matches("Cart (fadcbeae)"));
        assert!(!pattern.matches("Cart (empty)"));
    }

    #[test]
    fn a_part_is_found_in_any_letter_case() {
        let pattern = Pattern::containing("Zoë z1aax");
        assert!(pattern.matches("ZOË Z1AAX #4") && !pattern.matches("Zoe z1aax"));
    }
}
