//! Reads declarations and processes. Line ends mean nothing, and commas and semicolons between items are optional.

use std::ops::Range;

use statewalk_diagnostic::Fault;

use super::syntax::{Action, Binding, Declaration, Expr, File, Manner, Name, Process, Statement};
use super::tokens::{self, Token};

pub struct Parser<'t> {
    source: &'t str,
    tokens: Vec<(Token<'t>, Range<usize>)>,
    next: usize,
    pub(super) nesting: usize,
}

type Read<T> = Result<T, Fault>;

impl<'t> Parser<'t> {
    pub fn new(source: &'t str) -> Read<Self> {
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
        self.is_at(wanted).then(|| self.advance()).is_some()
    }

    pub(super) fn expect(&mut self, wanted: &str) -> Read<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    pub(super) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span(), message)
    }

    pub(super) fn unexpected(&self, wanted: &str) -> Fault {
        let found: String = self.source[self.span()].chars().take(40).collect();
        self.fault(match self.peek(0) {
            Token::End => format!("expected {wanted}, but the text ends"),
            Token::Fixed(_) if found.starts_with(char::is_alphabetic) => {
                format!("expected {wanted}, but found the keyword `{found}`")
            }
            _ => format!("expected {wanted}, but found `{found}`"),
        })
    }

    pub(super) fn name(&mut self) -> Read<Name> {
        let &Token::Name(text) = self.peek(0) else { return Err(self.unexpected("a name")) };
        let name = Name { text: text.to_owned(), span: self.span() };
        self.advance();
        Ok(name)
    }

    fn text(&mut self) -> Read<String> {
        let Token::Text(text) = self.peek(0).clone() else { return Err(self.unexpected("a text in quotes")) };
        self.advance();
        Ok(text)
    }

    /// What follows the word, if that comes next.
    fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<Option<T>> {
        self.eat(word).then(|| read(self)).transpose()
    }

    /// Up to and with `closer`.
    pub(super) fn until<T>(
        &mut self,
        closer: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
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

    fn block<T>(&mut self, item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        self.expect("{").and_then(|()| self.until("}", item))
    }

    fn names(&mut self) -> Read<Vec<Name>> {
        let mut names = vec![self.name()?];
        while let Some(name) = self.after(",", Self::name)? {
            names.push(name);
        }
        Ok(names)
    }

    /// `name: other`.
    fn typed(&mut self) -> Read<(Name, Name)> {
        Ok((self.name()?, self.expect(":").and_then(|()| self.name())?))
    }

    fn assigned(&mut self) -> Read<Expr> {
        self.expect("=").and_then(|()| self.expression())
    }

    /// An expression that is all of the text.
    pub fn lone_expression(mut self) -> Read<Expr> {
        let expr = self.expression()?;
        if *self.peek(0) == Token::End { Ok(expr) } else { Err(self.unexpected("an operator, or the end")) }
    }

    pub fn events(mut self) -> Read<Vec<(Name, Option<Expr>)>> {
        let mut events = Vec::new();
        while *self.peek(0) != Token::End {
            events.push((self.name()?, self.after("=", Self::expression)?));
            let _ = self.eat(",") || self.eat(";");
        }
        Ok(events)
    }

    pub fn file(mut self) -> Read<File> {
        let mut file = File::default();
        while *self.peek(0) != Token::End {
            let start = self.span().start;
            if self.eat("process") {
                let (name, statements) = (self.name()?, self.block(Self::statement)?);
                file.processes.push(Process { name, statements, span: start..self.end() });
            } else if self.eat("widgets") {
                file.declarations.extend(self.block(Self::widget)?);
            } else if self.eat("system") {
                file.declarations.extend(self.block(|parser| {
                    let (name, kind) = parser.typed()?;
                    Ok(Declaration::Variable { name, kind, initial: parser.after("=", Self::expression)? })
                })?);
            } else {
                file.declarations.push(self.declaration()?);
            }
            self.eat(";");
        }
        Ok(file)
    }

    fn declaration(&mut self) -> Read<Declaration> {
        let is_goal = self.is_at("goal");
        if self.eat("enum") {
            Ok(Declaration::Enum(self.name()?, self.block(Self::name)?))
        } else if self.eat("record") {
            Ok(Declaration::Record(self.name()?, self.block(Self::typed)?))
        } else if self.eat("const") {
            Ok(Declaration::Constant {
                name: self.name()?,
                kind: self.after(":", Self::name)?,
                value: self.assigned()?,
            })
        } else if self.eat("channel") {
            Ok(Declaration::Channel(self.name()?, self.after(":", Self::name)?))
        } else if self.eat("goal") || self.eat("invariant") {
            let name = (*self.peek(1) == Token::Fixed(":")).then(|| self.text()).transpose()?;
            self.eat(":");
            Ok(Declaration::Property { is_goal, name, condition: self.expression()? })
        } else {
            Err(self.unexpected("enum, record, const, widgets, system, channel, process, invariant or goal"))
        }
    }

    fn widget(&mut self) -> Read<Declaration> {
        let (name, class) = self.typed()?;
        match class.text.as_str() {
            "button" | "input" => Ok(Declaration::Input {
                name,
                kind: (class.text == "input").then(|| self.name()).transpose()?,
                binding: self.tie(&class.text)?,
                when: self.after("when", Self::expression)?,
            }),
            "output" => Ok(Declaration::Output {
                name,
                kind: self.name()?,
                initial: self.after("=", Self::expression)?,
                binding: self.tie("output")?,
            }),
            _ => Err(class.fault("a widget is a `button`, an `input TYPE` or an `output TYPE`")),
        }
    }

    fn tie(&mut self, class: &str) -> Read<Binding> {
        let control = self.after("at", Self::text)?;
        let Some(word) = self.after("by", Self::name)? else {
            return Ok(Binding { control, manner: Manner::Usual });
        };
        let manner = match (class, word.text.as_str()) {
            ("button", "double_click") => Manner::DoubleClick,
            ("button", "right_click") => Manner::RightClick,
            ("button", "hover") => Manner::Hover,
            ("button", "typing") => Manner::Type(self.text()?),
            ("button", "choosing") => Manner::Choose(self.text()?),
            ("button", "key") => Manner::Key(self.text()?),
            ("button", _) => {
                return Err(
                    word.fault("a button goes by double_click, right_click, hover, typing, choosing or key")
                );
            }
            ("output", "screen") => Manner::Screen,
            _ => return Err(word.fault("`by` is for a button, or is `by screen` for an output")),
        };
        if control.is_none() && !matches!(manner, Manner::Key(_) | Manner::Screen) {
            return Err(word.fault(format!("name the control first: `at \"Name\" by {word}`")));
        }
        Ok(Binding { control, manner })
    }

    fn statement(&mut self) -> Read<Statement> {
        let (start, mut outputs) = (self.span().start, Vec::new());
        if matches!(self.peek(0), Token::Name(_)) {
            outputs = self.names()?;
            self.expect("=")?;
        }
        let action = self.action(!outputs.is_empty())?;
        let after = self.after("after", Self::names)?.unwrap_or_default();
        Ok(Statement { outputs, action, after, span: start..self.end() })
    }

    fn action(&mut self, has_outputs: bool) -> Read<Action> {
        let word = match *self.peek(0) {
            Token::Fixed(
                word
                @ ("on" | "receive" | "read" | "write" | "show" | "send" | "and" | "xor" | "or" | "drop"),
            ) => word,
            _ if has_outputs => return self.expression().map(Action::Compute),
            _ => return Err(self.unexpected("on, receive, write, show, send, xor, or, drop or `NAME =`")),
        };
        self.advance();
        Ok(match word {
            "on" => Action::On(self.name()?),
            "receive" => Action::Receive(self.name()?),
            "read" => Action::Read(self.name()?),
            "write" => Action::Write(self.name()?, self.assigned()?),
            "show" => Action::Show(self.name()?, self.assigned()?),
            "send" => Action::Send(self.name()?, self.after("=", Self::expression)?),
            "and" => Action::And(self.names()?),
            "drop" => Action::Drop(self.names()?),
            _ if has_outputs => Action::Merge(self.names()?),
            _ => Action::Branch {
                is_exclusive: word == "xor",
                input: self.name()?,
                branches: self.block(|parser| Ok((parser.name()?, parser.after("if", Self::expression)?)))?,
            },
        })
    }
}
