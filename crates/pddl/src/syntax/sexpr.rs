//! Splits PDDL into s-expressions, each with its span.

use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, Result};
use winnow::ascii::till_line_ending;
use winnow::combinator::{alt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, one_of, take_till, take_while};

use super::one_line;

/// The depth is limited, so that any function may recurse over a formula.
const MAX_DEPTH: usize = 200;

pub struct SExpr {
    pub span: Range<usize>,
    content: SExprKind,
}

enum SExprKind {
    Word(String),
    List(Vec<SExpr>),
}

fn token<'t>(input: &mut &'t str) -> Result<&'t str, EmptyError> {
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}').void();
    let () = repeat(0.., alt((space, (';', till_line_ending).void()))).parse_next(input)?;
    let word = (any, take_till(0.., |c: char| c.is_whitespace() || "();?".contains(c))).take();
    alt((one_of(['(', ')']).take(), word)).parse_next(input)
}

/// Returns the lists and words at the top level.
pub fn read(text: &str) -> Result<Vec<SExpr>> {
    let (mut input, mut open, mut items) = (text, Vec::new(), Vec::new());
    while let Ok(token) = token(&mut input) {
        let end = text.len() - input.len();
        let span = end - token.len()..end;
        match token {
            "(" if open.len() == MAX_DEPTH => {
                return Err(Diagnostic::new(span, format!("brackets nest more than {MAX_DEPTH} deep")));
            }
            "(" => open.push((span.start, std::mem::take(&mut items))),
            // A bracket too many has ended the definition early, and the last one is left over.
            ")" if open.is_empty() && items.len() > 1 => return Ok(items),
            ")" => {
                let (start, outer) =
                    open.pop().ok_or(Diagnostic::new(span, "this bracket closes nothing"))?;
                let inner = std::mem::replace(&mut items, outer);
                items.push(SExpr { span: start..end, content: SExprKind::List(inner) });
            }
            word => items.push(SExpr { span, content: SExprKind::Word(word.to_lowercase()) }),
        }
    }
    let Some(&(start, _)) = open.last() else { return Ok(items) };
    // Where a bracket is missing, the last one of the file closes a section in place of the whole.
    let start = items.iter().find(|item| item.swallows_section()).map_or(start, |item| item.span.start);
    Err(Diagnostic::new(start..start + 1, "this bracket is never closed"))
}

impl SExpr {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = self.as_word().map_or("this list".to_owned(), |word| format!("`{}`", one_line(word, 60)));
        self.error(format!("expected {wanted}, and not {found}"))
    }

    pub fn as_word(&self) -> Option<&str> {
        match &self.content {
            SExprKind::Word(word) => Some(word),
            SExprKind::List(_) => None,
        }
    }

    pub fn word(&self, wanted: &str) -> Result<&str> {
        self.as_word().ok_or_else(|| self.unexpected(wanted))
    }

    pub fn name(&self, wanted: &str) -> Result<&str> {
        let name = self.as_word().filter(|word| word.starts_with(char::is_alphanumeric));
        name.ok_or_else(|| self.unexpected(wanted))
    }

    /// It may be written as `3.0`.
    pub fn whole_number(&self) -> Result<u32> {
        let number = self.as_word().and_then(|word| word.parse::<f64>().ok());
        let whole = number.filter(|&number| f64::from(number as u32) == number);
        whole
            .map(|number| number as u32)
            .ok_or_else(|| self.unexpected(&format!("a whole number from 0 to {}", u32::MAX)))
    }

    pub fn list(&self, wanted: &str) -> Result<&[SExpr]> {
        match &self.content {
            SExprKind::List(items) => Ok(items),
            SExprKind::Word(_) => Err(self.unexpected(wanted)),
        }
    }

    /// A list's first word, that word's node, and the rest.
    pub fn form(&self, wanted: &str) -> Result<(&str, &SExpr, &[SExpr])> {
        let (head, rest) = self.list(wanted)?.split_first().ok_or_else(|| self.unexpected(wanted))?;
        Ok((head.word(wanted)?, head, rest))
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.content, SExprKind::List(items) if items.is_empty())
    }

    fn swallows_section(&self) -> bool {
        let is_section = |node: &SExpr| node.form("").is_ok_and(|(head, ..)| head.starts_with(':'));
        is_section(self) && self.list("").is_ok_and(|items| items.iter().any(is_section))
    }
}

/// The parts of a form that takes a fixed number.
pub fn exactly<'n, const N: usize>(head: &SExpr, parts: &'n [SExpr], wanted: &str) -> Result<&'n [SExpr; N]> {
    let word = head.as_word().unwrap_or_default();
    parts.try_into().map_err(|_| parts.get(N).unwrap_or(head).error(format!("`{word}` takes {wanted}")))
}

pub fn only<'n>(head: &SExpr, parts: &'n [SExpr], wanted: &str) -> Result<&'n SExpr> {
    exactly(head, parts, wanted).map(|[part]| part)
}
