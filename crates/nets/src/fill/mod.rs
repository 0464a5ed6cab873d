//! A FILL-style language for the three layers of an interface: widgets, interaction logic and the system.
//!
//! FILL has no public definition, so this is a reading of Bruchertseifer and Weyers' outline, and is compatible with no
//! other tool. A text is parsed, typed and translated element by element into reference nets, which alone give it meaning.

mod declarations;
mod expressions;
mod parser;
mod process;
mod syntax;
mod system;
mod term;
mod tokens;
mod typing;
mod value;
mod wiring;

pub use declarations::{Declarations, Property, Variable, Widget};
pub use syntax::{Binding, Manner};
pub use term::{Function, Term};
pub use tokens::{name_for, quoted};
pub use value::{Number, Scalar, Sort, Type, Value};

pub(crate) use parser::Parser;
pub(crate) use term::Form;

use statewalk_diagnostic::Fault;

use crate::reference::Net;

/// The first of its nets is the system's, which holds an instance of each other as a token.
#[derive(Debug)]
pub struct Model {
    pub declarations: Declarations,
    pub nets: Vec<Net>,
    /// Empty for a model that was read as nets.
    pub drawing: Drawing,
}

/// The interaction logic as it was written.
#[derive(Debug, Default)]
pub struct Drawing {
    pub elements: Vec<Element>,
    /// From one element to another, with the name of the port.
    pub edges: Vec<(usize, usize, String)>,
}

#[derive(Debug)]
pub struct Element {
    pub process: String,
    pub label: String,
    /// The widget, variable or channel that it takes from, and the one that it gives to.
    pub source: Option<String>,
    pub sink: Option<String>,
}

/// What a user does with one widget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub widget: String,
    pub kind: Type,
    pub value: Value,
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            Type::Signal => f.write_str(&self.widget),
            _ => write!(f, "{} = {}", self.widget, self.kind.spell(&self.value)),
        }
    }
}

impl Model {
    pub fn read(text: &str) -> Result<Self, Fault> {
        let file = Parser::new(text)?.file()?;
        let (declarations, mut drawing) = (Declarations::new(&file, text)?, Drawing::default());
        let processes =
            file.processes.iter().map(|own| process::translate(own, &declarations, text, &mut drawing));
        let nets = system::assemble(&file, &declarations, processes.collect::<Result<_, _>>()?)?;
        Ok(Self { declarations, nets, drawing })
    }

    /// Reads a list such as `up, up, amount = 12`.
    pub fn events(&self, text: &str) -> Result<Vec<Event>, Fault> {
        let event = |(name, value): (syntax::Name, Option<syntax::Expr>)| {
            let kind = self.declarations.input(&name)?.kind.clone();
            let value = match value {
                Some(value) if kind == Type::Signal => return Err(value.fault("a button takes no value")),
                Some(value) => self.declarations.constant(&value, Some(&kind))?.1,
                None if kind == Type::Signal => Value::new(),
                None => return Err(name.fault(format!("`{name}` needs a value: `{name} = ...`"))),
            };
            Ok(Event { widget: name.text, kind, value })
        };
        Parser::new(text)?.events()?.into_iter().map(event).collect()
    }
}
