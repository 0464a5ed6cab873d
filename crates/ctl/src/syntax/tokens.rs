//! Splits SMV text into tokens.

use std::ops::Range;

use statewalk_diagnostic::Result;
use winnow::ascii::{digit1, till_line_ending};
use winnow::combinator::{alt, not, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{none_of, one_of, take_until, take_while};

use super::Diagnostic;

/// A sign comes before any shorter sign that it starts with.
const SIGNS: [&str; 31] = [
    ",", ";", "=", "(", ")", "{", "}", "&", "|", ":=", "::", ":", "<->", "->", "..", "!=", "<=", ">=", "<<",
    ">>", "[", "]", "!", "<", ">", "+", "-", "*", "/", "?", ".",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    Word(&'t str),
    Sign(&'t str),
    Number(i64),
    Text(String),
    End,
}

type LexResult<T> = Result<T, EmptyError>;

fn blank(input: &mut &str) -> LexResult<()> {
    *input = input.trim_ascii_start();
    if input.starts_with(|c: char| c.is_ascii_graphic() && c != '-' && c != '/') {
        return Ok(());
    }
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}').void();
    let block = ("/--", take_until(0.., "--/"), "--/").void();
    repeat(0.., alt((space, ("--", till_line_ending).void(), block))).parse_next(input)
}

/// As in NuSMV, a name may hold a hyphen. Here one that starts an arrow or a comment ends the name.
fn word<'t>(input: &mut &'t str) -> LexResult<&'t str> {
    let inner = alt((
        one_of(|c: char| c.is_alphanumeric() || "_$#".contains(c)),
        terminated('-', not(one_of(['>', '-']))),
        terminated('.', not(none_of(starts_word))),
    ));
    (one_of(starts_word), repeat::<_, _, (), _, _>(0.., inner)).take().parse_next(input)
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// A backslash escapes a quote or another backslash. Anywhere else it stands for itself.
fn text(input: &mut &str) -> LexResult<String> {
    let quote = one_of(['"', '\'']).parse_next(input)?;
    let letter = alt((('\\', one_of([quote, '\\'])).map(|(_, kept)| kept), none_of([quote, '\n'])));
    terminated(repeat(0.., letter), quote).parse_next(input)
}

/// Where the next word among these starts, or else the end of the text. What lies before it need not be SMV's.
pub fn skip_to(source: &str, from: usize, is_wanted: impl Fn(&str) -> bool) -> usize {
    let input = &mut &source[from..];
    loop {
        let _ = blank(input);
        let (rest, start) = (*input, source.len() - input.len());
        match (word(input), rest.chars().next()) {
            (Ok(found), _) if !is_wanted(found) => {}
            (Err(_), Some(other)) => *input = &rest[other.len_utf8()..],
            _ => return start,
        }
    }
}

/// The first token at or after this byte.
pub fn next(source: &str, from: usize) -> Result<(Token<'_>, Range<usize>)> {
    let input = &mut &source[from..];
    let _ = blank(input);
    let (rest, start) = (*input, source.len() - input.len());
    let Some(first) = rest.chars().next() else {
        let end = source.trim_end().len();
        return Ok((Token::End, end..end));
    };
    let comes_next = |sign: &str| sign.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(sign);
    let meaningless = || format!("{first:?} has no meaning here");
    let token = match first {
        '"' | '\'' => text(input).map(Token::Text).map_err(|_| "this text has no closing quote".to_owned()),
        '0'..='9' => number(input).map(Token::Number),
        '“' | '”' | '‘' | '’' => Err("write a text between straight quotes".to_owned()),
        _ if starts_word(first) => word(input).map(Token::Word).map_err(|_| meaningless()),
        _ => match SIGNS.iter().find(|sign| comes_next(sign)) {
            Some(sign) => return Ok((Token::Sign(sign), start..start + sign.len())),
            None => Err(meaningless()),
        },
    };
    let span = start..(source.len() - input.len()).max(start + first.len_utf8());
    token.map(|token| (token, span.clone())).map_err(|message| Diagnostic::new(span, message))
}

fn number(input: &mut &str) -> Result<i64, String> {
    let digits = digit1::<_, EmptyError>(input).unwrap_or_default();
    let is_fraction =
        input.strip_prefix('.').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match digits.parse() {
        _ if digits == "0" && input.starts_with(starts_word) => {
            Err("word constants are not supported".to_owned())
        }
        _ if is_fraction => Err("only whole numbers are supported".to_owned()),
        parsed => parsed.map_err(|_| "this number is too large".to_owned()),
    }
}
