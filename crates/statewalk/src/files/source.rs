//! The text of a formula or a model, with where it came from, so that an error can point at its line and column.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use statewalk_diagnostic::Diagnostic;
use statewalk_ui::text::one_line;

use super::text;
use crate::{Context, Error, Result};

/// Of a longer line, this many characters are shown on each side of the fault.
const MOST_CONTEXT: usize = 60;

#[derive(Clone, Debug)]
pub struct SourceText {
    /// The name of a file or of a flag.
    origin: String,
    whole: Arc<str>,
    /// For a string in a TOML file: its value, and its place in `whole`.
    string: Option<(String, Range<usize>)>,
}

/// The place of an error in its input, and the line with a mark under it.
#[derive(Debug, serde::Serialize)]
pub struct ErrorExcerpt {
    line: usize,
    column: usize,
    #[serde(skip)]
    pub rendered: String,
}

impl SourceText {
    pub fn read(file: &Path, context: &Context) -> Result<Self> {
        Ok(Self::new(file.display().to_string(), &text::read_model(file, context.encoding)?))
    }

    pub fn new(origin: impl Into<String>, text: &str) -> Self {
        Self { origin: origin.into(), whole: text.into(), string: None }
    }

    pub fn string(&self, string: &toml::Spanned<String>) -> Self {
        Self { string: Some((string.get_ref().clone(), string.span())), ..self.clone() }
    }

    pub fn text(&self) -> &str {
        self.string.as_ref().map_or(&self.whole, |(value, _)| value)
    }

    /// Runs a parser on the text, and makes its error point at the place.
    pub fn parse<'s, T>(&'s self, parser: impl FnOnce(&'s str) -> Result<T, Diagnostic>) -> Result<T> {
        parser(self.text()).map_err(|fault| self.error(fault))
    }

    /// Where a byte of the text is in the file. A TOML string's characters are there in their order, with quotes and
    /// backslashes between them.
    fn place(&self, byte: usize) -> usize {
        let Some((value, span)) = &self.string else { return byte };
        let written = self.whole[span.clone()].char_indices().skip_while(|(_, c)| "\"'".contains(*c));
        let mut places = value.char_indices().scan(written, |written, (own, wanted)| {
            written.find(|(_, c)| *c == wanted).map(|(at, _)| (own, span.start + at))
        });
        let end = span.start + self.whole[span.clone()].trim_end_matches(['"', '\'']).len();
        places.find(|(own, _)| *own >= byte).map_or(end, |(_, place)| place)
    }

    pub fn error(&self, fault: Diagnostic) -> Error {
        let (start, whole) = (self.place(fault.span.start), &*self.whole);
        let before = whole[..start].rsplit('\n').next().unwrap_or_default();
        let after = whole[start..].split('\n').next().unwrap_or_default();
        let (line, column) = (whole[..start].matches('\n').count() + 1, before.chars().count() + 1);
        let (place, message) = (format!("{}:{line}:{column}", self.origin), one_line(&fault.message, 1000));

        let shown = |text: &str| text.replace(char::is_control, " ");
        let cut = before.char_indices().nth_back(MOST_CONTEXT).map_or(0, |(at, _)| at);
        let before = format!("{}{}", if cut > 0 { "…" } else { "" }, shown(&before[cut..]));
        let after = &after[..after.char_indices().nth(MOST_CONTEXT).map_or(after.len(), |(at, _)| at)];
        let marked =
            shown(&after[..after.floor_char_boundary(self.place(fault.span.end).saturating_sub(start))]);
        let mark = AnnotationKind::Primary
            .span(before.len()..before.len() + marked.len())
            .label(format!("column {column}"));
        let snippet = Snippet::source(before + &shown(after)).line_start(line).annotation(mark);
        let report = Level::ERROR.primary_title(format!("{place}: {message}")).element(snippet);
        let rendered = Renderer::plain().render(&[report]);
        usage!("{place}: {message}").with_excerpt(ErrorExcerpt { line, column, rendered })
    }
}
