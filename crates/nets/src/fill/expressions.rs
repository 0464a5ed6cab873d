//! Reads expressions by precedence climbing.

use statewalk_diagnostic::Fault;

use super::syntax::{Expr, Name, Shape};
use super::tokens::Token;
use super::{Function, Parser, Scalar, Type};

const MOST_DEPTH: usize = 200;
const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const NEGATIVE: u8 = 8;

/// Each with how tightly it binds.
const OPERATORS: [(&str, Function, u8); 15] = [
    ("->", Function::Implies, 1),
    ("or", Function::Or, 2),
    ("and", Function::And, 3),
    ("=", Function::Equal, COMPARISON),
    ("!=", Function::Unequal, COMPARISON),
    ("<", Function::Less, COMPARISON),
    ("<=", Function::AtMost, COMPARISON),
    (">", Function::Greater, COMPARISON),
    (">=", Function::AtLeast, COMPARISON),
    ("in", Function::Within, COMPARISON),
    ("+", Function::Plus, 6),
    ("-", Function::Minus, 6),
    ("*", Function::Times, 7),
    ("/", Function::Divide, 7),
    ("mod", Function::Modulo, 7),
];

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr, Fault> {
        self.binding(0)
    }

    fn too_deep(&self) -> Fault {
        self.fault(format!("the expression is nested more than {MOST_DEPTH} deep"))
    }

    fn made(&self, start: usize, shape: Shape) -> Result<Expr, Fault> {
        let deepest = match &shape {
            Shape::Literal(..) | Shape::Name(_) => None,
            Shape::Field(record, _) => Some(record.depth),
            Shape::Call(_, arguments) => arguments.iter().map(|(_, argument)| argument.depth).max(),
            Shape::Apply(_, parts) => parts.iter().map(|part| part.depth).max(),
        };
        let depth = deepest.map_or(0, |depth| depth + 1);
        if depth > MOST_DEPTH {
            Err(self.too_deep())
        } else {
            Ok(Expr { shape, span: start..self.end(), depth })
        }
    }

    /// `or port {` starts a statement.
    fn infix(&self) -> Option<(Function, u8)> {
        let is_node = self.is_at("or") && *self.peek(2) == Token::Fixed("{");
        OPERATORS
            .iter()
            .find(|(sign, ..)| self.is_at(sign) && !is_node)
            .map(|&(_, function, level)| (function, level))
    }

    /// An expression whose operators bind at least this tightly.
    fn binding(&mut self, least: u8) -> Result<Expr, Fault> {
        if self.nesting > MOST_DEPTH {
            return Err(self.too_deep());
        }
        self.nesting += 1;
        let (start, mut left) = (self.span().start, self.operand()?);
        while let Some((function, level)) = self.infix().filter(|&(_, level)| level >= least) {
            self.advance();
            let mut parts = vec![left, self.binding(level + u8::from(function != Function::Implies))?];
            if function == Function::Within {
                self.expect("..")?;
                parts.push(self.binding(level + 1)?);
            }
            while matches!(function, Function::And | Function::Or) && self.infix() == Some((function, level))
            {
                self.advance();
                parts.push(self.binding(level + 1)?);
            }
            if level == COMPARISON && self.infix().is_some_and(|(_, next)| next == level) {
                return Err(self.fault("comparisons do not chain; join them by `and`, or write `x in 1..9`"));
            }
            left = self.made(start, Shape::Apply(function, parts))?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr, Fault> {
        let start = self.span().start;
        let shape = match self.peek(0).clone() {
            Token::Name(_) => self.name().and_then(|name| self.after_name(name))?,
            Token::Fixed("(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")").map(|()| inner.shape)?
            }
            Token::Fixed("if") => self.choice()?,
            Token::Fixed(sign @ ("not" | "-")) => {
                self.advance();
                let (function, level) =
                    if sign == "-" { (Function::Negative, NEGATIVE) } else { (Function::Not, NOT) };
                Shape::Apply(function, vec![self.binding(level)?])
            }
            token => {
                let (kind, scalar) = literal(token).ok_or_else(|| self.unexpected("an expression"))?;
                self.advance();
                Shape::Literal(kind, vec![scalar])
            }
        };
        let mut operand = self.made(start, shape)?;
        while self.eat(".") {
            let field = self.name()?;
            operand = self.made(start, Shape::Field(Box::new(operand), field))?;
        }
        Ok(operand)
    }

    fn after_name(&mut self, name: Name) -> Result<Shape, Fault> {
        if !self.eat("(") {
            return Ok(Shape::Name(name));
        }
        let arguments = self.until(")", |parser| {
            let field = (*parser.peek(1) == Token::Fixed(":")).then(|| parser.name()).transpose()?;
            parser.eat(":");
            Ok((field, parser.expression()?))
        })?;
        Ok(Shape::Call(name, arguments))
    }

    /// A chain of `else if` is one expression, however long.
    fn choice(&mut self) -> Result<Shape, Fault> {
        let mut parts = Vec::new();
        while self.eat("if") {
            for keyword in ["then", "else"] {
                parts.push(self.expression()?);
                self.expect(keyword)?;
            }
        }
        parts.push(self.expression()?);
        Ok(Shape::Apply(Function::If, parts))
    }
}

fn literal(token: Token<'_>) -> Option<(Type, Scalar)> {
    match token {
        Token::Fixed(word @ ("true" | "false")) => Some((Type::Bool, Scalar::Bool(word == "true"))),
        Token::Text(text) => Some((Type::Text, Scalar::Text(text))),
        Token::Number(digits) => Some((
            if digits.contains('.') { Type::Real } else { Type::Int },
            Scalar::Number(Scalar::decimal(digits)?),
        )),
        _ => None,
    }
}
