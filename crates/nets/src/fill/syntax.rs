//! Defines the syntax tree of a model, before its names are looked up.

use std::ops::Range;

use statewalk_diagnostic::Diagnostic;

use super::{Builtin, Value, ValueType};

pub use statewalk_diagnostic::Identifier;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Range<usize>,
    /// The depth is limited, so that any function may recurse over an expression.
    pub depth: usize,
}

impl Expr {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }
}

/// An argument, with its name if the call builds a record.
pub type CallArgument = (Option<Identifier>, Expr);

#[derive(Debug)]
pub enum ExprKind {
    Literal(ValueType, Value),
    Name(Identifier),
    Field(Box<Expr>, Identifier),
    Call(Identifier, Vec<CallArgument>),
    Apply(Builtin, Vec<Expr>),
}

/// The control of a real app that a widget stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ControlBinding {
    /// Its name, or `#` and its id. `{}` in it stands for an input's value.
    pub control: Option<String>,
    pub kind: BindingKind,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum BindingKind {
    #[default]
    Default,
    DoubleClick,
    RightClick,
    Hover,
    Type(String),
    Choose(String),
    Key(String),
    /// An output that is the name of the screen.
    Screen,
}

/// An output is a variable with a binding.
#[derive(Debug)]
pub enum FillDeclaration {
    Enum(Identifier, Vec<Identifier>),
    Record(Identifier, Vec<(Identifier, Identifier)>),
    Constant { name: Identifier, kind: Option<Identifier>, value: Expr },
    Variable { name: Identifier, kind: Identifier, initial: Option<Expr>, binding: Option<ControlBinding> },
    Input { name: Identifier, kind: Option<Identifier>, binding: ControlBinding, when: Option<Expr> },
    Channel(Identifier, Option<Identifier>),
    Property { is_goal: bool, name: Option<String>, condition: Expr },
}

#[derive(Debug, Default)]
pub struct SourceFile {
    pub declarations: Vec<FillDeclaration>,
    pub processes: Vec<ProcessDeclaration>,
}

#[derive(Debug)]
pub struct ProcessDeclaration {
    pub name: Identifier,
    pub statements: Vec<Statement>,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct Statement {
    pub outputs: Vec<Identifier>,
    pub action: StatementKind,
    /// Ports that it waits for, besides those whose values it uses.
    pub after: Vec<Identifier>,
    pub span: Range<usize>,
}

impl Statement {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span.clone(), message)
    }
}

#[derive(Debug)]
pub enum StatementKind {
    On(Identifier),
    Receive(Identifier),
    Read(Identifier),
    Compute(Expr),
    Write(Identifier, Expr),
    Show(Identifier, Expr),
    Send(Identifier, Option<Expr>),
    And(Vec<Identifier>),
    /// An XOR or OR node with several inputs.
    Merge(Vec<Identifier>),
    Branch {
        is_exclusive: bool,
        input: Identifier,
        branches: Vec<(Identifier, Option<Expr>)>,
    },
    Drop(Vec<Identifier>),
}
