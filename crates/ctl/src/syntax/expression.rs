//! Reads expressions by precedence climbing.

use std::ops::Range;

use super::tokens::{self, Token};
use super::{Expr, Fault, Kind, Operator};
use crate::{Bounds, Quantifier, Tense};

pub const MOST_DEPTH: usize = 1000;

const CHOICE: u8 = 3;
/// What follows a temporal operator binds at least this tightly: `AG a = b & c` is `(AG (a = b)) & c`.
const COMPARISON: u8 = 6;
const UNARY: u8 = 11;

/// Words that are never a name.
const RESERVED: [&str; 12] =
    ["U", "BU", "esac", "mod", "in", "union", "xor", "xnor", "MODULE", "VAR", "SPEC", "ASSIGN"];
const LINEAR_TIME: [&str; 3] = ["G", "F", "X"];

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Binary(Operator),
    And,
    Or,
    Choice,
}

/// Each with how tightly it binds.
pub const OPERATORS: [(&str, Operator, u8); 17] = [
    ("->", Operator::Implies, 1),
    ("<->", Operator::Iff, 2),
    ("xor", Operator::Xor, 4),
    ("xnor", Operator::Iff, 4),
    ("=", Operator::Equal, COMPARISON),
    ("!=", Operator::Unequal, COMPARISON),
    ("<", Operator::Less, COMPARISON),
    ("<=", Operator::AtMost, COMPARISON),
    (">", Operator::Greater, COMPARISON),
    (">=", Operator::AtLeast, COMPARISON),
    ("in", Operator::In, 7),
    ("union", Operator::Union, 8),
    ("+", Operator::Plus, 9),
    ("-", Operator::Minus, 9),
    ("*", Operator::Times, 10),
    ("/", Operator::Divide, 10),
    ("mod", Operator::Modulo, 10),
];

fn infix(token: &Token<'_>) -> Option<(Infix, u8)> {
    let (Token::Word(text) | Token::Sign(text)) = *token else { return None };
    match text {
        "," | ";" | ":" | ")" | "}" => None,
        "?" => Some((Infix::Choice, CHOICE)),
        "|" => Some((Infix::Or, 4)),
        "&" => Some((Infix::And, 5)),
        _ => OPERATORS
            .iter()
            .find(|(sign, ..)| *sign == text)
            .map(|&(_, operator, level)| (Infix::Binary(operator), level)),
    }
}

pub struct Parser<'t> {
    source: &'t str,
    pub token: Token<'t>,
    pub span: Range<usize>,
    /// Where the token before this one ended.
    pub end: usize,
    nesting: usize,
}

impl<'t> Parser<'t> {
    pub fn new(source: &'t str) -> Result<Self, Fault> {
        let (token, span) = tokens::next(source, 0)?;
        Ok(Self { source, token, span, end: 0, nesting: 0 })
    }

    pub fn advance(&mut self) -> Result<(), Fault> {
        self.end = self.span.end;
        (self.token, self.span) = tokens::next(self.source, self.end)?;
        Ok(())
    }

    pub fn is_at(&self, wanted: &str) -> bool {
        matches!(self.token, Token::Word(text) | Token::Sign(text) if text == wanted)
    }

    pub fn eat(&mut self, wanted: &str) -> Result<bool, Fault> {
        if self.is_at(wanted) { self.advance().map(|()| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, wanted: &str) -> Result<(), Fault> {
        if self.eat(wanted)? { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }

    pub fn unexpected(&self, wanted: &str) -> Fault {
        let found: String = self.source[self.span.clone()].chars().take(40).collect();
        self.fault(match self.token {
            Token::End => format!("expected {wanted}, but the text ends"),
            Token::Sign("<<" | ">>" | "::") => format!("the word operator `{found}` is not supported"),
            Token::Sign("[") => "arrays and bit selections are not supported".to_owned(),
            Token::Word("U" | "BU") => format!("`{found}` stands in brackets after A or E: A [p U q]"),
            _ => format!("expected {wanted}, but found `{found}`"),
        })
    }

    /// Perhaps negative.
    pub fn integer(&mut self) -> Result<i64, Fault> {
        let sign = if self.eat("-")? { -1 } else { 1 };
        let Token::Number(number) = self.token else { return Err(self.unexpected("a number")) };
        self.advance().map(|()| sign * number)
    }

    pub fn expression(&mut self) -> Result<Expr, Fault> {
        self.binding(0)
    }

    /// Up to and with `closer`.
    pub fn list(&mut self, closer: &str) -> Result<Vec<Expr>, Fault> {
        let mut items = Vec::new();
        while !self.eat(closer)? {
            if !items.is_empty() && !self.eat(",")? {
                return Err(self.unexpected(&format!("`,` or `{closer}`")));
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }

    fn too_deep(&self) -> Fault {
        self.fault(format!("the formula is nested more than {MOST_DEPTH} deep"))
    }

    fn made(&self, start: usize, kind: Kind) -> Result<Expr, Fault> {
        let parts: &[Expr] = match &kind {
            Kind::Not(inner) | Kind::Negative(inner) | Kind::Temporal(.., inner) => {
                std::slice::from_ref(inner)
            }
            Kind::Call(_, parts) | Kind::Set(parts) | Kind::All(parts) | Kind::Any(parts) => parts,
            Kind::Binary(_, sides) | Kind::Until(.., sides) => &sides[..],
            Kind::Case(branches) => branches.as_flattened(),
            _ => &[],
        };
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        if depth > MOST_DEPTH {
            Err(self.too_deep())
        } else {
            Ok(Expr { kind, span: start..self.end, depth })
        }
    }

    /// An expression whose operators bind at least this tightly.
    fn binding(&mut self, least: u8) -> Result<Expr, Fault> {
        if self.nesting > MOST_DEPTH {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let (start, mut left) = (self.span.start, self.operand()?);
        while let Some((operator, level)) = infix(&self.token).filter(|&(_, level)| level >= least) {
            let kind = self.operation(left, operator, level)?;
            left = self.made(start, kind)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operation(&mut self, left: Expr, operator: Infix, level: u8) -> Result<Kind, Fault> {
        self.advance()?;
        Ok(match operator {
            Infix::Binary(operator) => {
                let right = self.binding(if operator == Operator::Implies { level } else { level + 1 })?;
                Kind::Binary(operator, Box::new([left, right]))
            }
            Infix::Choice => {
                let (then, otherwise) = (self.expression()?, self.made(self.end, Kind::Boolean(true))?);
                self.expect(":")?;
                Kind::Case(vec![[left, then], [otherwise, self.binding(CHOICE)?]])
            }
            Infix::And | Infix::Or => {
                let mut parts = vec![left, self.binding(level + 1)?];
                while infix(&self.token) == Some((operator, level)) {
                    self.advance()?;
                    parts.push(self.binding(level + 1)?);
                }
                if operator == Infix::And { Kind::All(parts) } else { Kind::Any(parts) }
            }
        })
    }

    fn operand(&mut self) -> Result<Expr, Fault> {
        let start = self.span.start;
        if self.eat("(")? {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = match self.token.clone() {
            Token::Number(number) => self.advance().and_then(|()| self.number_or_range(number)),
            Token::Text(text) => self.advance().map(|()| Kind::Text(text)),
            Token::Sign(sign @ ("!" | "-" | "{")) => self.advance().and_then(|()| self.after_sign(sign)),
            Token::Word(word) if !RESERVED.contains(&word) => {
                self.advance().and_then(|()| self.after_word(word, start))
            }
            _ => Err(self.unexpected("a formula")),
        }?;
        self.made(start, kind)
    }

    fn number_or_range(&mut self, first: i64) -> Result<Kind, Fault> {
        Ok(if self.eat("..")? { Kind::Range(first, self.integer()?) } else { Kind::Number(first) })
    }

    fn after_sign(&mut self, sign: &str) -> Result<Kind, Fault> {
        Ok(match (sign, &self.token) {
            ("{", _) => Kind::Set(self.list("}")?),
            ("!", _) => Kind::Not(Box::new(self.binding(UNARY)?)),
            (_, &Token::Number(number)) => self.advance().and_then(|()| self.number_or_range(-number))?,
            _ => Kind::Negative(Box::new(self.binding(UNARY)?)),
        })
    }

    fn after_word(&mut self, word: &str, start: usize) -> Result<Kind, Fault> {
        let quantifier = if word.starts_with('E') { Quantifier::Some } else { Quantifier::Every };
        let tense = match word {
            "EX" | "AX" => Tense::Next,
            "EF" | "AF" => Tense::Finally(None),
            "EG" | "AG" => Tense::Globally(None),
            "EBF" | "ABF" => Tense::Finally(Some(self.bounds()?)),
            "EBG" | "ABG" => Tense::Globally(Some(self.bounds()?)),
            "E" | "A" if self.is_at("[") || self.is_at("(") => return self.until(quantifier),
            "case" => return self.case(),
            _ => return self.name(word, start),
        };
        Ok(Kind::Temporal(quantifier, tense, Box::new(self.binding(COMPARISON)?)))
    }

    fn name(&mut self, word: &str, start: usize) -> Result<Kind, Fault> {
        let has_operand =
            matches!(self.token, Token::Word(_) | Token::Sign("(" | "!")) && infix(&self.token).is_none();
        Ok(match word {
            "TRUE" | "FALSE" => Kind::Boolean(word == "TRUE"),
            _ if LINEAR_TIME.contains(&word) && has_operand && !self.is_at("U") && !self.is_at("BU") => {
                let message = format!("`{word}` is LTL, which is not supported; CTL has A{word} and E{word}");
                return Err(Fault::new(start..self.end, message));
            }
            _ if self.eat("(")? => Kind::Call(word.to_owned(), self.list(")")?),
            _ => Kind::Name(word.to_owned()),
        })
    }

    fn case(&mut self) -> Result<Kind, Fault> {
        let mut branches = Vec::new();
        while branches.is_empty() || !self.eat("esac")? {
            let condition = self.expression()?;
            self.expect(":")?;
            branches.push([condition, self.expression()?]);
            self.expect(";")?;
        }
        Ok(Kind::Case(branches))
    }

    fn until(&mut self, quantifier: Quantifier) -> Result<Kind, Fault> {
        self.expect("[")?;
        let hold = self.expression()?;
        let bounds = if self.eat("BU")? { Some(self.bounds()?) } else { self.expect("U").map(|()| None)? };
        let goal = self.expression()?;
        self.expect("]")?;
        Ok(Kind::Until(quantifier, bounds, Box::new([hold, goal])))
    }

    fn bounds(&mut self) -> Result<Bounds, Fault> {
        if !matches!(self.token, Token::Number(_)) {
            return Err(self.unexpected("a range of steps, such as 0..3"));
        }
        let (start, first) = (self.span.start, self.integer()?);
        self.expect("..")?;
        let message = match self.integer()? {
            last if last < first => "this range is empty: its first step comes after its last".to_owned(),
            _ if first as u64 > Bounds::LATEST_FIRST => {
                format!("a range starts at step {} at the latest", Bounds::LATEST_FIRST)
            }
            last => return Ok(Bounds { first: first as u64, last: last as u64 }),
        };
        Err(Fault::new(start..self.end, message))
    }
}
