//! Reads expressions by precedence climbing.

use statewalk_diagnostic::{Diagnostic, Result};

use super::syntax::{Expr, ExprKind, Identifier};
use super::tokens::Token;
use super::{Builtin, FillParser, Scalar, ValueType};

const MAX_DEPTH: usize = 200;
const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const NEGATIVE: u8 = 8;

/// Each operator comes with its precedence.
const OPERATORS: [(&str, Builtin, u8); 15] = [
    ("->", Builtin::Implies, 1),
    ("or", Builtin::Or, 2),
    ("and", Builtin::And, 3),
    ("=", Builtin::Equal, COMPARISON),
    ("!=", Builtin::Unequal, COMPARISON),
    ("<", Builtin::Less, COMPARISON),
    ("<=", Builtin::AtMost, COMPARISON),
    (">", Builtin::Greater, COMPARISON),
    (">=", Builtin::AtLeast, COMPARISON),
    ("in", Builtin::Within, COMPARISON),
    ("+", Builtin::Plus, 6),
    ("-", Builtin::Minus, 6),
    ("*", Builtin::Times, 7),
    ("/", Builtin::Divide, 7),
    ("mod", Builtin::Modulo, 7),
];

impl FillParser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.expression_above(0)
    }

    fn too_deep(&self) -> Diagnostic {
        self.error(format!("the expression is nested more than {MAX_DEPTH} deep"))
    }

    fn finish_expr(&self, start: usize, kind: ExprKind) -> Result<Expr> {
        let deepest = match &kind {
            ExprKind::Literal(..) | ExprKind::Name(_) => None,
            ExprKind::Field(record, _) => Some(record.depth),
            ExprKind::Call(_, arguments) => arguments.iter().map(|(_, argument)| argument.depth).max(),
            ExprKind::Apply(_, parts) => parts.iter().map(|part| part.depth).max(),
        };
        let depth = deepest.map_or(0, |depth| depth + 1);
        if depth > MAX_DEPTH {
            return Err(self.too_deep());
        }
        Ok(Expr { kind, span: start..self.end(), depth })
    }

    /// Finds the operator that comes next. `or port {` is none, because it starts a statement.
    fn infix(&self) -> Option<(Builtin, u8)> {
        let is_node = self.is_at("or") && *self.peek(2) == Token::Fixed("{");
        let &(_, function, level) = OPERATORS.iter().find(|(sign, ..)| self.is_at(sign) && !is_node)?;
        Some((function, level))
    }

    /// Reads an expression whose operators have at least this precedence.
    fn expression_above(&mut self, min: u8) -> Result<Expr> {
        if self.nesting > MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let (start, mut left) = (self.span().start, self.operand()?);
        while let Some((function, level)) = self.infix().filter(|&(_, level)| level >= min) {
            self.advance();
            let mut parts =
                vec![left, self.expression_above(level + u8::from(function != Builtin::Implies))?];
            if function == Builtin::Within {
                self.expect("..")?;
                parts.push(self.expression_above(level + 1)?);
            }
            while matches!(function, Builtin::And | Builtin::Or) && self.infix() == Some((function, level)) {
                self.advance();
                parts.push(self.expression_above(level + 1)?);
            }
            if level == COMPARISON && self.infix().is_some_and(|(_, next)| next == level) {
                return Err(self.error("comparisons do not chain; join them by `and`, or write `x in 1..9`"));
            }
            left = self.finish_expr(start, ExprKind::Apply(function, parts))?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.span().start;
        let kind = match self.peek(0).clone() {
            Token::Name(_) => self.name().and_then(|name| self.after_name(name))?,
            Token::Fixed("(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")").map(|()| inner.kind)?
            }
            Token::Fixed("if") => self.choice()?,
            Token::Fixed(sign @ ("not" | "-")) => {
                self.advance();
                let (function, level) =
                    if sign == "-" { (Builtin::Negative, NEGATIVE) } else { (Builtin::Not, NOT) };
                ExprKind::Apply(function, vec![self.expression_above(level)?])
            }
            Token::Fixed("true") => self.literal(ValueType::Bool, Scalar::Bool(true)),
            Token::Fixed("false") => self.literal(ValueType::Bool, Scalar::Bool(false)),
            Token::Text(text) => self.literal(ValueType::Text, Scalar::Text(text)),
            Token::Number(digits) if let Some(number) = Scalar::decimal(digits) => {
                let kind = if digits.contains('.') { ValueType::Real } else { ValueType::Int };
                self.literal(kind, Scalar::Number(number))
            }
            _ => return Err(self.unexpected("an expression")),
        };
        let mut operand = self.finish_expr(start, kind)?;
        while self.eat(".") {
            let field = self.name()?;
            operand = self.finish_expr(start, ExprKind::Field(Box::new(operand), field))?;
        }
        Ok(operand)
    }

    fn literal(&mut self, kind: ValueType, scalar: Scalar) -> ExprKind {
        self.advance();
        ExprKind::Literal(kind, vec![scalar])
    }

    fn after_name(&mut self, name: Identifier) -> Result<ExprKind> {
        if !self.eat("(") {
            return Ok(ExprKind::Name(name));
        }
        let arguments = self.until(")", |parser| {
            let field = if *parser.peek(1) == Token::Fixed(":") { Some(parser.name()?) } else { None };
            parser.eat(":");
            Ok((field, parser.expression()?))
        })?;
        Ok(ExprKind::Call(name, arguments))
    }

    /// A chain of `else if` is one expression, however long.
    fn choice(&mut self) -> Result<ExprKind> {
        let mut parts = Vec::new();
        while self.eat("if") {
            for keyword in ["then", "else"] {
                parts.push(self.expression()?);
                self.expect(keyword)?;
            }
        }
        parts.push(self.expression()?);
        Ok(ExprKind::Apply(Builtin::If, parts))
    }
}
