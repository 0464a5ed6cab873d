//! Reads declarations and processes. Line ends mean nothing, and commas and semicolons between items are optional.

use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, Result};

use super::syntax::{
    BindingKind, ControlBinding, Expr, FillDeclaration, Identifier, ProcessDeclaration, SourceFile,
    Statement, StatementKind,
};
use super::tokens::{self, Token};

const STATEMENTS: &[&str] = &["on", "receive", "read", "write", "show", "send", "and", "xor", "or", "drop"];

pub struct FillParser<'t> {
    source: &'t str,
    tokens: Vec<(Token<'t>, Range<usize>)>,
    next: usize,
    pub(super) nesting: usize,
}

impl<'t> FillParser<'t> {
    pub fn new(source: &'t str) -> Result<Self> {
        Ok(Self { source, tokens: tokens::all(source)?, next: 0, nesting: 0 })
    }

    pub(super) fn peek(&self, ahead: usize) -> &Token<'t> {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(token, _)| token)
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    /// Where the last token that was read ends.
    pub(super) fn end(&self) -> usize {
        self.tokens[self.next.saturating_sub(1)].1.end
    }

    pub(super) fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    pub(super) fn is_at(&self, wanted: &str) -> bool {
        matches!(self.peek(0), Token::Name(text) | Token::Fixed(text) if *text == wanted)
    }

    pub(super) fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.is_at(wanted);
        if is_there {
            self.advance();
        }
        is_there
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    pub(super) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span(), message)
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found: String = self.source[self.span()].chars().take(40).collect();
        self.error(match self.peek(0) {
            Token::End => format!("expected {wanted}, but the text ends"),
            Token::Fixed(_) if found.starts_with(char::is_alphabetic) => {
                format!("expected {wanted}, but found the keyword `{found}`")
            }
            _ => format!("expected {wanted}, but found `{found}`"),
        })
    }

    pub(super) fn name(&mut self) -> Result<Identifier> {
        let &Token::Name(text) = self.peek(0) else { return Err(self.unexpected("a name")) };
        let name = Identifier { text: text.to_owned(), span: self.span() };
        self.advance();
        Ok(name)
    }

    fn text(&mut self) -> Result<String> {
        let Token::Text(text) = self.peek(0).clone() else { return Err(self.unexpected("a text in quotes")) };
        self.advance();
        Ok(text)
    }

    /// If the word comes next, this reads what follows it.
    fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.eat(word) { read(self).map(Some) } else { Ok(None) }
    }

    /// Reads items, and then `closer`.
    pub(super) fn until<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            if *self.peek(0) == Token::End {
                return Err(self.unexpected(&format!("`{closer}`")));
            }
            items.push(item(self)?);
            let _ = self.eat(",") || self.eat(";");
        }
        Ok(items)
    }

    fn block<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("{").and_then(|()| self.until("}", item))
    }

    fn names(&mut self) -> Result<Vec<Identifier>> {
        let mut names = vec![self.name()?];
        while let Some(name) = self.after(",", Self::name)? {
            names.push(name);
        }
        Ok(names)
    }

    /// Reads `name: type`.
    fn typed(&mut self) -> Result<(Identifier, Identifier)> {
        Ok((self.name()?, self.expect(":").and_then(|()| self.name())?))
    }

    fn assigned(&mut self) -> Result<Expr> {
        self.expect("=").and_then(|()| self.expression())
    }

    /// Reads a text that holds exactly one expression.
    pub fn lone_expression(mut self) -> Result<Expr> {
        let expr = self.expression()?;
        if *self.peek(0) == Token::End { Ok(expr) } else { Err(self.unexpected("an operator, or the end")) }
    }

    pub fn events(mut self) -> Result<Vec<(Identifier, Option<Expr>)>> {
        let mut events = Vec::new();
        while *self.peek(0) != Token::End {
            events.push((self.name()?, self.after("=", Self::expression)?));
            let _ = self.eat(",") || self.eat(";");
        }
        Ok(events)
    }

    pub fn file(mut self) -> Result<SourceFile> {
        let mut file = SourceFile::default();
        while *self.peek(0) != Token::End {
            let start = self.span().start;
            if self.eat("process") {
                let (name, statements) = (self.name()?, self.block(Self::statement)?);
                file.processes.push(ProcessDeclaration { name, statements, span: start..self.end() });
            } else if self.eat("widgets") {
                file.declarations.extend(self.block(Self::widget)?);
            } else if self.eat("system") {
                file.declarations.extend(self.block(|parser| {
                    let ((name, kind), initial) = (parser.typed()?, parser.after("=", Self::expression)?);
                    Ok(FillDeclaration::Variable { name, kind, initial, binding: None })
                })?);
            } else {
                file.declarations.push(self.declaration()?);
            }
            self.eat(";");
        }
        Ok(file)
    }

    fn declaration(&mut self) -> Result<FillDeclaration> {
        let is_goal = self.is_at("goal");
        if self.eat("enum") {
            Ok(FillDeclaration::Enum(self.name()?, self.block(Self::name)?))
        } else if self.eat("record") {
            Ok(FillDeclaration::Record(self.name()?, self.block(Self::typed)?))
        } else if self.eat("const") {
            let (name, kind) = (self.name()?, self.after(":", Self::name)?);
            Ok(FillDeclaration::Constant { name, kind, value: self.assigned()? })
        } else if self.eat("channel") {
            Ok(FillDeclaration::Channel(self.name()?, self.after(":", Self::name)?))
        } else if self.eat("goal") || self.eat("invariant") {
            let name = if *self.peek(1) == Token::Fixed(":") { Some(self.text()?) } else { None };
            self.eat(":");
            Ok(FillDeclaration::Property { is_goal, name, condition: self.expression()? })
        } else {
            Err(self.unexpected("enum, record, const, widgets, system, channel, process, invariant or goal"))
        }
    }

    fn widget(&mut self) -> Result<FillDeclaration> {
        let (name, class) = self.typed()?;
        match class.text.as_str() {
            "button" | "input" => Ok(FillDeclaration::Input {
                name,
                kind: if class.text == "input" { Some(self.name()?) } else { None },
                binding: self.control_binding(&class.text)?,
                when: self.after("when", Self::expression)?,
            }),
            "output" => Ok(FillDeclaration::Variable {
                name,
                kind: self.name()?,
                initial: self.after("=", Self::expression)?,
                binding: Some(self.control_binding("output")?),
            }),
            _ => Err(class.error("a widget is a `button`, an `input TYPE` or an `output TYPE`")),
        }
    }

    fn control_binding(&mut self, class: &str) -> Result<ControlBinding> {
        let control = self.after("at", Self::text)?;
        let Some(word) = self.after("by", Self::name)? else {
            return Ok(ControlBinding { control, kind: BindingKind::Default });
        };
        let kind = match (class, word.text.as_str()) {
            ("button", "double_click") => BindingKind::DoubleClick,
            ("button", "right_click") => BindingKind::RightClick,
            ("button", "hover") => BindingKind::Hover,
            ("button", "typing") => BindingKind::Type(self.text()?),
            ("button", "choosing") => BindingKind::Choose(self.text()?),
            ("button", "key") => BindingKind::Key(self.text()?),
            ("button", _) => {
                let message = "a button goes by double_click, right_click, hover, typing, choosing or key";
                return Err(word.error(message));
            }
            ("output", "screen") => BindingKind::Screen,
            _ => return Err(word.error("`by` is for a button, or is `by screen` for an output")),
        };
        if control.is_none() && !matches!(kind, BindingKind::Key(_) | BindingKind::Screen) {
            return Err(word.error(format!("name the control first: `at \"Name\" by {word}`")));
        }
        Ok(ControlBinding { control, kind })
    }

    fn statement(&mut self) -> Result<Statement> {
        let (start, mut outputs) = (self.span().start, Vec::new());
        if matches!(self.peek(0), Token::Name(_)) {
            outputs = self.names()?;
            self.expect("=")?;
        }
        let action = self.action(!outputs.is_empty())?;
        let after = self.after("after", Self::names)?.unwrap_or_default();
        Ok(Statement { outputs, action, after, span: start..self.end() })
    }

    fn action(&mut self, has_outputs: bool) -> Result<StatementKind> {
        let word = match *self.peek(0) {
            Token::Fixed(word) if STATEMENTS.contains(&word) => word,
            _ if has_outputs => return self.expression().map(StatementKind::Compute),
            _ => return Err(self.unexpected("on, receive, write, show, send, xor, or, drop or `NAME =`")),
        };
        self.advance();
        Ok(match word {
            "on" => StatementKind::On(self.name()?),
            "receive" => StatementKind::Receive(self.name()?),
            "read" => StatementKind::Read(self.name()?),
            "write" => StatementKind::Write(self.name()?, self.assigned()?),
            "show" => StatementKind::Show(self.name()?, self.assigned()?),
            "send" => StatementKind::Send(self.name()?, self.after("=", Self::expression)?),
            "and" => StatementKind::And(self.names()?),
            "drop" => StatementKind::Drop(self.names()?),
            _ if has_outputs => StatementKind::Merge(self.names()?),
            _ => StatementKind::Branch {
                is_exclusive: word == "xor",
                input: self.name()?,
                branches: self.block(|parser| Ok((parser.name()?, parser.after("if", Self::expression)?)))?,
            },
        })
    }
}
