//! Reads a FILL-style language for the three layers of an interface: widgets, interaction logic and the system.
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

use statewalk_diagnostic::Result;

use crate::reference::ReferenceNet;

pub use declarations::{Declarations, InputWidget, ModelProperty, ModelVariable};
pub(crate) use parser::FillParser;
pub use syntax::{BindingKind, ControlBinding};
pub(crate) use term::TypedExprKind;
pub use term::{Builtin, TypedExpr};
pub use tokens::{name_for, quoted};
pub use value::{Rational, Scalar, SmtSort, Value, ValueType};

/// A model as reference nets. The first net is the system's, which holds an instance of each other net as a token.
#[derive(Debug)]
pub struct FillModel {
    pub declarations: Declarations,
    pub nets: Vec<ReferenceNet>,
    /// It is empty if the model was read from PNML.
    pub drawing: ProcessDiagram,
}

/// The interaction logic as it was written.
#[derive(Debug, Default)]
pub struct ProcessDiagram {
    pub elements: Vec<DiagramElement>,
    /// Each edge leads from one element to another, and has the name of its port.
    pub edges: Vec<(usize, usize, String)>,
}

#[derive(Debug)]
pub struct DiagramElement {
    pub process: String,
    pub label: String,
    /// The widget, variable or channel that it takes from, and the one that it gives to.
    pub source: Option<String>,
    pub sink: Option<String>,
}

/// What a user does with one widget.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WidgetEvent {
    pub widget: String,
    pub kind: ValueType,
    pub value: Value,
}

impl std::fmt::Display for WidgetEvent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.kind {
            ValueType::Signal => f.write_str(&self.widget),
            _ => write!(f, "{} = {}", self.widget, self.kind.format(&self.value)),
        }
    }
}

impl FillModel {
    pub fn read(text: &str) -> Result<Self> {
        let file = FillParser::new(text)?.file()?;
        let (declarations, mut drawing) = (Declarations::new(&file, text)?, ProcessDiagram::default());
        let translate = |process| process::translate(process, &declarations, text, &mut drawing);
        let processes = file.processes.iter().map(translate).collect::<Result<_>>()?;
        let nets = system::assemble(&file, &declarations, processes)?;
        Ok(Self { declarations, nets, drawing })
    }

    /// Reads a list such as `up, up, amount = 12`.
    pub fn events(&self, text: &str) -> Result<Vec<WidgetEvent>> {
        let event = |(name, value): (syntax::Identifier, Option<syntax::Expr>)| {
            let kind = self.declarations.input(&name)?.kind.clone();
            let value = match (&kind, value) {
                (ValueType::Signal, None) => Value::new(),
                (ValueType::Signal, Some(value)) => return Err(value.error("a button takes no value")),
                (_, Some(value)) => self.declarations.constant(&value, Some(&kind))?.1,
                (_, None) => return Err(name.error(format!("`{name}` needs a value: `{name} = ...`"))),
            };
            Ok(WidgetEvent { widget: name.text, kind, value })
        };
        FillParser::new(text)?.events()?.into_iter().map(event).collect()
    }
}
