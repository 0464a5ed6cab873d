//! Reads expressions by precedence climbing.

use std::ops::Range;

use statewalk_diagnostic::Result;

use super::tokens::{self, Token};
use super::{BinaryOperator, Diagnostic, Expr, ExprKind};
use crate::{PathQuantifier, StepBounds, TemporalOperator};

pub const MAX_DEPTH: usize = 1000;

const CHOICE: u8 = 3;
/// What follows a temporal operator binds at least this tightly: `AG a = b & c` is `(AG (a = b)) & c`.
const COMPARISON: u8 = 6;
const UNARY: u8 = 12;

/// Words that are never a name.
const RESERVED: [&str; 12] =
    ["U", "BU", "esac", "mod", "in", "union", "xor", "xnor", "MODULE", "VAR", "SPEC", "ASSIGN"];
const LINEAR_TIME: [&str; 3] = ["G", "F", "X"];

#[derive(Clone, Copy, PartialEq)]
enum InfixOperator {
    Binary(BinaryOperator),
    And,
    Or,
    Choice,
}

/// Each operator comes with its precedence.
pub const OPERATORS: [(&str, BinaryOperator, u8); 18] = [
    ("->", BinaryOperator::Implies, 1),
    ("<->", BinaryOperator::Iff, 2),
    ("xor", BinaryOperator::Xor, 4),
    ("xnor", BinaryOperator::Iff, 4),
    ("=", BinaryOperator::Equal, COMPARISON),
    ("!=", BinaryOperator::Unequal, COMPARISON),
    ("<", BinaryOperator::Less, COMPARISON),
    ("<=", BinaryOperator::AtMost, COMPARISON),
    (">", BinaryOperator::Greater, COMPARISON),
    (">=", BinaryOperator::AtLeast, COMPARISON),
    ("in", BinaryOperator::In, 7),
    ("union", BinaryOperator::Union, 8),
    ("..", BinaryOperator::Range, 9),
    ("+", BinaryOperator::Plus, 10),
    ("-", BinaryOperator::Minus, 10),
    ("*", BinaryOperator::Times, 11),
    ("/", BinaryOperator::Divide, 11),
    ("mod", BinaryOperator::Modulo, 11),
];

fn infix(token: &Token<'_>) -> Option<(InfixOperator, u8)> {
    let (Token::Word(text) | Token::Sign(text)) = *token else { return None };
    match text {
        "," | ";" | ":" | ")" | "}" => None,
        "?" => Some((InfixOperator::Choice, CHOICE)),
        "|" => Some((InfixOperator::Or, 4)),
        "&" => Some((InfixOperator::And, 5)),
        _ => {
            let &(_, operator, level) = OPERATORS.iter().find(|(sign, ..)| *sign == text)?;
            Some((InfixOperator::Binary(operator), level))
        }
    }
}

pub struct SmvParser<'t> {
    source: &'t str,
    pub token: Token<'t>,
    pub span: Range<usize>,
    /// Where the token before this one ended.
    pub end: usize,
    nesting: usize,
}

impl<'t> SmvParser<'t> {
    pub fn new(source: &'t str) -> Result<Self> {
        let (token, span) = tokens::next(source, 0)?;
        Ok(Self { source, token, span, end: 0, nesting: 0 })
    }

    pub fn advance(&mut self) -> Result<()> {
        self.end = self.span.end;
        (self.token, self.span) = tokens::next(self.source, self.end)?;
        Ok(())
    }

    /// Passes over this token, and over all that follows up to a wanted word.
    pub fn skip_to(&mut self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        self.span.end = tokens::skip_to(self.source, self.span.end, is_wanted);
        self.advance()
    }

    #[inline]
    pub fn is_at(&self, wanted: &str) -> bool {
        matches!(self.token, Token::Word(text) | Token::Sign(text) if text == wanted)
    }

    #[inline]
    pub fn eat(&mut self, wanted: &str) -> Result<bool> {
        if self.is_at(wanted) { self.advance().map(|()| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.eat(wanted)? { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found: String = self.source[self.span.clone()].chars().take(40).collect();
        self.error(match self.token {
            Token::End => format!("expected {wanted}, but the text ends"),
            Token::Sign("<<" | ">>" | "::") => format!("the word operator `{found}` is not supported"),
            Token::Sign("[") => "bit selections and lists of values are not supported".to_owned(),
            Token::Word("U" | "BU") => format!("`{found}` stands in brackets after A or E: A [p U q]"),
            _ => format!("expected {wanted}, but found `{found}`"),
        })
    }

    /// Reads a whole number, which may be negative.
    fn integer(&mut self) -> Result<i64> {
        let sign = if self.eat("-")? { -1 } else { 1 };
        let Token::Number(number) = self.token else { return Err(self.unexpected("a number")) };
        self.advance().map(|()| sign * number)
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.expression_above(0)
    }

    /// Reads expressions with commas between them, and then `closer`.
    pub fn list(&mut self, closer: &str) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.eat(closer)? {
            if !items.is_empty() && !self.eat(",")? {
                return Err(self.unexpected(&format!("`,` or `{closer}`")));
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }

    fn too_deep(&self) -> Diagnostic {
        self.error(format!("the formula is nested more than {MAX_DEPTH} deep"))
    }

    fn finish_expr(&self, start: usize, kind: ExprKind) -> Result<Expr> {
        let parts: &[Expr] = match &kind {
            ExprKind::Not(inner)
            | ExprKind::Negative(inner)
            | ExprKind::Member(inner, _)
            | ExprKind::Temporal(.., inner) => std::slice::from_ref(inner),
            ExprKind::Call(_, parts) | ExprKind::Set(parts) | ExprKind::All(parts) | ExprKind::Any(parts) => {
                parts
            }
            ExprKind::Binary(_, sides) | ExprKind::Element(sides) | ExprKind::Until(.., sides) => &sides[..],
            ExprKind::Case(branches) => branches.as_flattened(),
            _ => &[],
        };
        let depth = parts.iter().map(|part| part.depth + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH { Err(self.too_deep()) } else { Ok(Expr { kind, span: start..self.end, depth }) }
    }

    /// Reads an expression whose operators have at least this precedence.
    fn expression_above(&mut self, min: u8) -> Result<Expr> {
        if self.nesting > MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let (start, mut left) = (self.span.start, self.operand()?);
        while let Some((operator, level)) = infix(&self.token).filter(|&(_, level)| level >= min) {
            let kind = self.operation(left, operator, level)?;
            left = self.finish_expr(start, kind)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operation(&mut self, left: Expr, operator: InfixOperator, level: u8) -> Result<ExprKind> {
        self.advance()?;
        Ok(match operator {
            InfixOperator::Binary(operator) => {
                let right = self.expression_above(level + u8::from(operator != BinaryOperator::Implies))?;
                ExprKind::Binary(operator, Box::new([left, right]))
            }
            InfixOperator::Choice => {
                let (then, otherwise) =
                    (self.expression()?, self.finish_expr(self.end, ExprKind::Boolean(true))?);
                self.expect(":")?;
                ExprKind::Case(vec![[left, then], [otherwise, self.expression_above(CHOICE)?]])
            }
            InfixOperator::And | InfixOperator::Or => {
                let mut parts = vec![left, self.expression_above(level + 1)?];
                while infix(&self.token) == Some((operator, level)) {
                    self.advance()?;
                    parts.push(self.expression_above(level + 1)?);
                }
                if operator == InfixOperator::And { ExprKind::All(parts) } else { ExprKind::Any(parts) }
            }
        })
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.span.start;
        if self.eat("(")? {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = match self.token.clone() {
            Token::Number(number) => self.advance().map(|()| ExprKind::Number(number)),
            Token::Text(text) => self.advance().map(|()| ExprKind::Text(text)),
            Token::Sign(sign @ ("!" | "-" | "{")) => self.advance().and_then(|()| self.after_sign(sign)),
            Token::Word(word) if !RESERVED.contains(&word) => {
                self.advance().and_then(|()| self.after_word(word, start))
            }
            _ => Err(self.unexpected("a formula")),
        }?;
        let operand = self.finish_expr(start, kind)?;
        if matches!(operand.kind, ExprKind::Name(_)) { self.selectors(operand) } else { Ok(operand) }
    }

    /// Reads the indices and members after a name.
    fn selectors(&mut self, mut whole: Expr) -> Result<Expr> {
        loop {
            let start = whole.span.start;
            let kind = if self.eat("[")? {
                let index = self.expression()?;
                if self.is_at(":") {
                    return Err(self.error("bit selections are not supported"));
                }
                self.expect("]")?;
                ExprKind::Element(Box::new([whole, index]))
            } else if self.eat(".")? {
                let Token::Word(name) = self.token else { return Err(self.unexpected("a name")) };
                self.advance()?;
                ExprKind::Member(Box::new(whole), name.to_owned())
            } else {
                return Ok(whole);
            };
            whole = self.finish_expr(start, kind)?;
        }
    }

    fn after_sign(&mut self, sign: &str) -> Result<ExprKind> {
        Ok(match (sign, &self.token) {
            ("{", _) => ExprKind::Set(self.list("}")?),
            ("!", _) => ExprKind::Not(Box::new(self.expression_above(UNARY)?)),
            (_, &Token::Number(number)) => self.advance().map(|()| ExprKind::Number(-number))?,
            _ => ExprKind::Negative(Box::new(self.expression_above(UNARY)?)),
        })
    }

    fn after_word(&mut self, word: &str, start: usize) -> Result<ExprKind> {
        let quantifier = if word.starts_with('E') { PathQuantifier::Exists } else { PathQuantifier::ForAll };
        let temporal = match word {
            "EX" | "AX" => TemporalOperator::Next,
            "EF" | "AF" => TemporalOperator::Finally(None),
            "EG" | "AG" => TemporalOperator::Globally(None),
            "EBF" | "ABF" => TemporalOperator::Finally(Some(self.bounds()?)),
            "EBG" | "ABG" => TemporalOperator::Globally(Some(self.bounds()?)),
            "E" | "A" if self.is_at("[") || self.is_at("(") => return self.until(quantifier),
            "case" => return self.case(),
            _ => return self.name(word, start),
        };
        Ok(ExprKind::Temporal(quantifier, temporal, Box::new(self.expression_above(COMPARISON)?)))
    }

    fn name(&mut self, word: &str, start: usize) -> Result<ExprKind> {
        let has_operand =
            matches!(self.token, Token::Word(_) | Token::Sign("(" | "!")) && infix(&self.token).is_none();
        Ok(match word {
            "TRUE" | "FALSE" => ExprKind::Boolean(word == "TRUE"),
            _ if LINEAR_TIME.contains(&word) && has_operand && !self.is_at("U") && !self.is_at("BU") => {
                let message = format!("`{word}` is LTL, which is not supported; CTL has A{word} and E{word}");
                return Err(Diagnostic::new(start..self.end, message));
            }
            _ if self.eat("(")? => ExprKind::Call(word.to_owned(), self.list(")")?),
            _ => ExprKind::Name(word.to_owned()),
        })
    }

    fn case(&mut self) -> Result<ExprKind> {
        let mut branches = Vec::new();
        while branches.is_empty() || !self.eat("esac")? {
            let condition = self.expression()?;
            self.expect(":")?;
            branches.push([condition, self.expression()?]);
            self.expect(";")?;
        }
        Ok(ExprKind::Case(branches))
    }

    fn until(&mut self, quantifier: PathQuantifier) -> Result<ExprKind> {
        self.expect("[")?;
        let hold = self.expression()?;
        let bounds = if self.eat("BU")? { Some(self.bounds()?) } else { self.expect("U").map(|()| None)? };
        let goal = self.expression()?;
        self.expect("]")?;
        Ok(ExprKind::Until(quantifier, bounds, Box::new([hold, goal])))
    }

    fn bounds(&mut self) -> Result<StepBounds> {
        if !matches!(self.token, Token::Number(_)) {
            return Err(self.unexpected("a range of steps, such as 0..3"));
        }
        let (start, first) = (self.span.start, self.integer()?);
        self.expect("..")?;
        let message = match self.integer()? {
            last if last < first => "this range is empty: its first step comes after its last".to_owned(),
            _ if first as u64 > StepBounds::LATEST_FIRST => {
                format!("a range starts at step {} at the latest", StepBounds::LATEST_FIRST)
            }
            last => return Ok(StepBounds { first: first as u64, last: last as u64 }),
        };
        Err(Diagnostic::new(start..self.end, message))
    }
}
