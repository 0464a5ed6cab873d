//! Splits a model's text into tokens, and writes names and texts in its language.

use std::ops::Range;

use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Result};
use winnow::ascii::{digit1, hex_digit1, till_line_ending};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{none_of, one_of, take_while};

const MAX_DIGITS: usize = 400;
/// A sign comes before any shorter sign that it starts with.
const SIGNS: [&str; 27] = [
    "->", "..", "!=", "==", "<=", ">=", "&&", "||", "(", ")", "{", "}", ",", ";", ":", ".", "!", "&", "|",
    "=", "<", ">", "+", "-", "*", "/", "%",
];
/// How other languages write the same operators.
const SYNONYMS: [(&str, &str); 7] =
    [("==", "="), ("&&", "and"), ("&", "and"), ("||", "or"), ("|", "or"), ("!", "not"), ("%", "mod")];
const KEYWORDS: [&str; 23] = [
    "after", "and", "at", "by", "drop", "else", "false", "if", "in", "mod", "not", "on", "or", "read",
    "receive", "send", "show", "then", "this", "true", "when", "write", "xor",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    Name(&'t str),
    /// A sign or a keyword.
    Fixed(&'t str),
    Number(&'t str),
    Text(String),
    End,
}

type LexResult<T> = Result<T, EmptyError>;

fn blank(input: &mut &str) -> LexResult<()> {
    let space = take_while(1.., |c: char| c.is_whitespace() || c == '\u{feff}').void();
    repeat(0.., alt((space, (alt(("#", "//")), till_line_ending).void()))).parse_next(input)
}

fn word<'t>(input: &mut &'t str) -> LexResult<&'t str> {
    let rest = take_while(0.., |c: char| c.is_alphanumeric() || c == '_');
    (one_of(|c: char| c.is_alphabetic() || c == '_'), rest).take().parse_next(input)
}

fn text(input: &mut &str) -> LexResult<String> {
    let code = delimited("u{", hex_digit1, '}')
        .verify_map(|digits| u32::from_str_radix(digits, 16).ok().and_then(char::from_u32));
    let escaped = preceded('\\', alt((one_of(['"', '\\']), 'n'.value('\n'), code)));
    preceded('"', terminated(repeat(0.., alt((escaped, none_of(['"', '\\', '\n'])))), '"')).parse_next(input)
}

fn number<'t>(input: &mut &'t str) -> LexResult<&'t str> {
    (digit1, opt(('.', digit1))).take().verify(|digits: &str| digits.len() <= MAX_DIGITS).parse_next(input)
}

/// Returns all tokens, and then [`Token::End`].
pub fn all(source: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let (mut tokens, input) = (Vec::new(), &mut &*source);
    while let Some(first) = blank(input).ok().and(input.chars().next()) {
        let start = source.len() - input.len();
        let sign = SIGNS.iter().find(|sign| input.starts_with(**sign));
        let token = match (first, sign) {
            (_, Some(sign)) => {
                *input = &input[sign.len()..];
                let synonym = SYNONYMS.iter().find(|(other, _)| other == sign);
                Ok(Token::Fixed(synonym.map_or(sign, |(_, usual)| usual)))
            }
            ('"', _) => text(input).map(Token::Text).map_err(|_| {
                r#"this text has no closing quote, or a backslash that is none of \" \\ \n \u{..}"#.to_owned()
            }),
            ('0'..='9', _) => {
                number(input).map(Token::Number).map_err(|_| "this number is too long".to_owned())
            }
            ('\'' | '“' | '”' | '‘' | '’', _) => {
                Err("write a text between straight double quotes".to_owned())
            }
            _ => word(input)
                .map(|word| if KEYWORDS.contains(&word) { Token::Fixed(word) } else { Token::Name(word) })
                .map_err(|_| format!("{first:?} has no meaning here")),
        };
        let token = token.map_err(|message| Diagnostic::new(start..start + first.len_utf8(), message))?;
        tokens.push((token, start..source.len() - input.len()));
    }
    let end = source.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

pub fn quoted(text: &str) -> String {
    let piece = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c == ' ' || c.is_alphanumeric() || c.is_ascii_graphic() => c.to_string(),
        _ if c.escape_debug().len() == 1 => c.to_string(),
        _ => c.escape_unicode().to_string(),
    };
    format!("\"{}\"", text.chars().map(piece).collect::<String>())
}

/// Makes a valid name from the first words of any text.
pub fn name_for(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.take(6).join("_").chars().take(60).collect();
    let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_");
    let is_valid = name.starts_with(char::is_alphabetic) && !KEYWORDS.contains(&name.as_str());
    if is_valid { name } else { format!("_{name}") }
}
