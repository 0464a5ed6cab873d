//! Reports bad input in a formula or a model file: where it is wrong, and what may have been meant.

use std::fmt;
use std::ops::Range;

use itertools::Itertools;

const MAX_SUGGESTIONS: usize = 3;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error message, with the bytes of the text that it is about.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub span: Range<usize>,
}

impl Diagnostic {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), span }
    }
}

/// A name as it is written in a text.
#[derive(Clone, Debug, Default)]
pub struct Identifier {
    pub text: String,
    pub span: Range<usize>,
}

impl Identifier {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }
}

impl fmt::Display for Identifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Whether at most a quarter of the name's letters keep it from being the known one.
pub fn is_misspelling(name: &str, known: &str) -> bool {
    strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &known.to_lowercase()) >= 0.75
}

/// Ends a message about an unknown name with the `known` names that are most like it.
pub fn did_you_mean<'k>(name: &str, known: impl IntoIterator<Item = &'k str>, quote: char) -> String {
    let name = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        let is_part = name.len().min(other.len()) > 2 && (other.contains(&name) || name.contains(&other));
        let likeness = strsim::normalized_damerau_levenshtein(&name, &other);
        if is_part { 0.5 + likeness / 2.0 } else { likeness }
    };
    let mut ranked: Vec<(f64, &str)> = known.into_iter().map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    let list = |names: &[(f64, &str)], by: &str| {
        names.iter().map(|(_, name)| format!("{quote}{name}{quote}")).join(by)
    };
    match ranked.iter().take(MAX_SUGGESTIONS).filter(|(likeness, _)| *likeness >= 0.5).count() {
        0 if ranked.is_empty() => String::new(),
        0 if ranked.len() <= 3 * MAX_SUGGESTIONS => format!("; there are only {}", list(&ranked, ", ")),
        0 => format!("; the nearest are {}", list(&ranked[..MAX_SUGGESTIONS], ", ")),
        likely => format!("; did you mean {}?", list(&ranked[..likely], " or ")),
    }
}
