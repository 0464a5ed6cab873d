//! A model as it is written, before its names are looked up.

use std::fmt;
use std::ops::Range;

use statewalk_diagnostic::Fault;

use super::{Function, Type, Value};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Range<usize>,
}

impl Name {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[derive(Debug)]
pub struct Expr {
    pub shape: Shape,
    pub span: Range<usize>,
    /// Bounded, so that any function may recurse over an expression.
    pub depth: usize,
}

impl Expr {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }
}

#[derive(Debug)]
pub enum Shape {
    Literal(Type, Value),
    Name(Name),
    Field(Box<Expr>, Name),
    /// Of a function, or with named arguments of a record.
    Call(Name, Vec<(Option<Name>, Expr)>),
    Apply(Function, Vec<Expr>),
}

/// The control of a real app that a widget stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Binding {
    /// Its name, or `#` and its id. `{}` in it stands for an input's value.
    pub control: Option<String>,
    pub manner: Manner,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    #[default]
    Usual,
    DoubleClick,
    RightClick,
    Hover,
    Type(String),
    Choose(String),
    Key(String),
    /// An output that is the name of the screen.
    Screen,
}

#[derive(Debug)]
pub enum Declaration {
    Enum(Name, Vec<Name>),
    Record(Name, Vec<(Name, Name)>),
    Constant { name: Name, kind: Option<Name>, value: Expr },
    Variable { name: Name, kind: Name, initial: Option<Expr> },
    Input { name: Name, kind: Option<Name>, binding: Binding, when: Option<Expr> },
    Output { name: Name, kind: Name, initial: Option<Expr>, binding: Binding },
    Channel(Name, Option<Name>),
    Property { is_goal: bool, name: Option<String>, condition: Expr },
}

#[derive(Debug, Default)]
pub struct File {
    pub declarations: Vec<Declaration>,
    pub processes: Vec<Process>,
}

#[derive(Debug)]
pub struct Process {
    pub name: Name,
    pub statements: Vec<Statement>,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct Statement {
    pub outputs: Vec<Name>,
    pub action: Action,
    /// Ports that it waits for, besides those whose values it uses.
    pub after: Vec<Name>,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub enum Action {
    On(Name),
    Receive(Name),
    Read(Name),
    Compute(Expr),
    Write(Name, Expr),
    Show(Name, Expr),
    Send(Name, Option<Expr>),
    And(Vec<Name>),
    /// An XOR or OR node with several inputs.
    Merge(Vec<Name>),
    Branch {
        is_exclusive: bool,
        input: Name,
        branches: Vec<(Name, Option<Expr>)>,
    },
    Drop(Vec<Name>),
}
