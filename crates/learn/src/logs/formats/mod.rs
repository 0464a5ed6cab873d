//! Reads the text of a log into a [`LogTable`], and detects its format if the user names none.

mod abbadingo;
mod delimited;
mod json;
mod lines;
mod pattern;
mod xes;

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use strum::{Display, EnumString, VariantNames};

use crate::{LogTable, Result};

pub use pattern::read_matching;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum LogFormat {
    /// A table with commas, semicolons, tabs or bars.
    Csv,
    /// JSON Lines, or one array.
    Json,
    Xes,
    Abbadingo,
    /// One trace a line.
    Traces,
    /// One event a line, with a line of dashes or an empty one between traces.
    Events,
}

impl LogFormat {
    /// Detects the format. `ending` is the file's extension, in lower case.
    pub fn of(ending: &str, text: &str) -> Self {
        let start = text.trim_start();
        let opens_list =
            start.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', '[', '"']));
        match ending {
            "xes" => Self::Xes,
            "jsonl" | "ndjson" | "json" => Self::Json,
            "csv" | "tsv" | "tab" => Self::Csv,
            _ if start.starts_with("<?xml") || start.starts_with("<log") => Self::Xes,
            _ if start.starts_with('{') || opens_list => Self::Json,
            _ if abbadingo::fits(text) || ending == "train" => Self::Abbadingo,
            _ if delimited::fits(text) => Self::Csv,
            _ if text.lines().any(lines::is_rule) => Self::Events,
            _ => Self::Traces,
        }
    }

    pub fn read(self, text: &str) -> Result<LogTable> {
        let text = &*composed(text);
        match self {
            Self::Csv => delimited::read(text),
            Self::Json => json::read(text),
            Self::Xes => xes::read(text),
            Self::Abbadingo => abbadingo::read(text),
            Self::Traces => lines::read_traces(text),
            Self::Events => Ok(lines::read_events(text)),
        }
    }
}

/// Normalises accents, which may be saved as part of their letter or after it.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { ComposingNormalizerBorrowed::new_nfc().normalize(text) }
}

/// The lines that are not empty, each with its number.
fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}
