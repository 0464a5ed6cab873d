//! Checks what a model declares: types, constants, widgets, the system's variables, channels and properties.

use std::collections::BTreeMap;

use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Result, did_you_mean};

use super::syntax::{Expr, FillDeclaration, Identifier, SourceFile};
use super::typing::TypeChecker;
use super::{BindingKind, ControlBinding, FillParser, Scalar, TypedExpr, Value, ValueType};
use crate::reference::{Inscription, SYSTEM};

const MAX_SCALARS: usize = 1000;
const MAX_CONSTANT_BYTES: usize = 10_000;

/// A button or an input.
#[derive(Debug)]
pub struct InputWidget {
    pub name: String,
    pub kind: ValueType,
    pub binding: ControlBinding,
    pub when: Option<Inscription>,
}

/// A variable of the system, or what an output shows.
#[derive(Debug)]
pub struct ModelVariable {
    pub name: String,
    pub kind: ValueType,
    pub initial: Value,
    /// Only an output has one.
    pub binding: Option<ControlBinding>,
}

#[derive(Debug)]
pub struct ModelProperty {
    pub name: String,
    /// A goal must be reachable, and an invariant must hold whenever the interface is at rest.
    pub is_goal: bool,
    pub condition: TypedExpr,
}

#[derive(Debug, Default)]
pub struct Declarations {
    pub inputs: Vec<InputWidget>,
    pub variables: Vec<ModelVariable>,
    pub channels: BTreeMap<String, ValueType>,
    pub properties: Vec<ModelProperty>,
    /// The model's text without its processes.
    pub text: String,
    pub(crate) types: BTreeMap<String, ValueType>,
    pub(super) constants: BTreeMap<String, (ValueType, Value)>,
    /// What each name is, in words.
    pub(super) names: BTreeMap<String, &'static str>,
}

fn not_found<'k>(name: &Identifier, what: &str, known: impl IntoIterator<Item = &'k String>) -> Diagnostic {
    let hint = did_you_mean(&name.text, known.into_iter().map(String::as_str), '`');
    name.error(format!("no {what} is named `{name}`{hint}"))
}

fn distinct<'n>(owner: &Identifier, names: impl Iterator<Item = &'n Identifier>) -> Result<()> {
    let names = names.collect_vec();
    match names.iter().duplicates_by(|name| &name.text).next() {
        Some(name) => Err(name.error(format!("{owner} has `{name}` twice"))),
        None if names.is_empty() => Err(owner.error(format!("{owner} is empty"))),
        None => Ok(()),
    }
}

impl Declarations {
    /// Lists the variables and outputs that have the same name and type in both models.
    pub fn shared_with<'d>(&'d self, old: &'d Self) -> impl Iterator<Item = &'d ModelVariable> {
        let is_shared = |ours: &&ModelVariable| {
            old.variables.iter().any(|other| (&other.name, &other.kind) == (&ours.name, &ours.kind))
        };
        self.variables.iter().filter(is_shared)
    }

    /// Types and constants are declared before they are used; all else may come in any order.
    pub(crate) fn new(file: &SourceFile, source: &str) -> Result<Self> {
        let basic = [ValueType::Bool, ValueType::Int, ValueType::Real, ValueType::Text]
            .map(|kind| (kind.to_string(), kind));
        let names = basic.iter().map(|(name, _)| (name.clone(), "a type")).collect();
        let (mut all, mut rest) = (Self { types: basic.into(), names, ..Self::default() }, 0);
        for process in &file.processes {
            all.text += source[rest..process.span.start].trim_end();
            rest = process.span.end;
            all.text += "\n";
        }
        all.text += &source[rest..];
        file.declarations.iter().try_for_each(|declaration| all.declare(declaration))?;
        file.processes
            .iter()
            .try_for_each(|process| all.reserve_name(&process.name, "a process").map(drop))?;
        file.declarations.iter().try_for_each(|declaration| all.add_condition(declaration, source))?;
        Ok(all)
    }

    fn reserve_name(&mut self, name: &Identifier, what: &'static str) -> Result<String> {
        match self.names.insert(name.text.clone(), what) {
            _ if name.text == SYSTEM => Err(name.error("`system` is the name of the system's net")),
            Some(earlier) => Err(name.error(format!("`{name}` is {earlier} already"))),
            None => Ok(name.text.clone()),
        }
    }

    fn declare(&mut self, declaration: &FillDeclaration) -> Result<()> {
        match declaration {
            FillDeclaration::Enum(name, variants) => {
                distinct(name, variants.iter())?;
                let (enum_name, variants) =
                    (self.reserve_name(name, "a type")?, variants.iter().map(Identifier::to_string));
                self.types.insert(enum_name.clone(), ValueType::Enum(enum_name.into(), variants.collect()));
            }
            FillDeclaration::Record(name, fields) => {
                distinct(name, fields.iter().map(|(name, _)| name))?;
                let fields = fields.iter().map(|(name, kind)| Ok((name.to_string(), self.kind(Some(kind))?)));
                let kind = ValueType::Record(name.text.as_str().into(), fields.collect::<Result<_>>()?);
                if size(&kind) > MAX_SCALARS {
                    return Err(name.error(format!("{name} has over {MAX_SCALARS} fields in all")));
                }
                self.reserve_name(name, "a type").map(|name| self.types.insert(name, kind))?;
            }
            FillDeclaration::Constant { name, kind, value } => {
                let kind = kind.as_ref().map(|kind| self.kind(Some(kind))).transpose()?;
                let constant = self.constant(value, kind.as_ref())?;
                self.reserve_name(name, "a constant").map(|name| self.constants.insert(name, constant))?;
            }
            FillDeclaration::Variable { name, kind, initial, binding } => {
                let kind = self.kind(Some(kind))?;
                binding.iter().try_for_each(|binding| check_binding(name, &kind, binding))?;
                let initial = match initial {
                    Some(expr) => self.constant(expr, Some(&kind))?.1,
                    None => kind.default_value(),
                };
                let what = if binding.is_some() { "an output" } else { "a variable of the system" };
                let name = self.reserve_name(name, what)?;
                self.variables.push(ModelVariable { name, kind, initial, binding: binding.clone() });
            }
            FillDeclaration::Input { name, kind, binding, .. } => {
                let kind = self.kind(kind.as_ref())?;
                check_binding(name, &kind, binding)?;
                let name =
                    self.reserve_name(name, if kind == ValueType::Signal { "a button" } else { "an input" })?;
                self.inputs.push(InputWidget { name, kind, binding: binding.clone(), when: None });
            }
            FillDeclaration::Channel(name, kind) => {
                let kind = self.kind(kind.as_ref())?;
                self.reserve_name(name, "a channel").map(|name| self.channels.insert(name, kind))?;
            }
            FillDeclaration::Property { .. } => {}
        }
        Ok(())
    }

    fn add_condition(&mut self, declaration: &FillDeclaration, source: &str) -> Result<()> {
        let inscribed = |all: &Self, expr: &Expr, widget: Option<&InputWidget>| {
            let variables = all.variables.iter().map(|variable| (&variable.name, &variable.kind));
            let variables = variables.chain(widget.map(|widget| (&widget.name, &widget.kind)));
            let variables = &variables.map(|(name, kind)| (name.clone(), kind.clone())).collect();
            let term = TypeChecker { declarations: all, variables }.check_as(expr, &ValueType::Bool)?;
            Ok(Inscription { text: source[expr.span.clone()].to_owned(), term })
        };
        match declaration {
            FillDeclaration::Input { name, when: Some(when), .. } => {
                let when = inscribed(self, when, Some(self.input(name)?))?;
                if let Some(widget) = self.inputs.iter_mut().find(|widget| widget.name == name.text) {
                    widget.when = Some(when);
                }
            }
            FillDeclaration::Property { is_goal, name, condition } => {
                let Inscription { text, term } = inscribed(self, condition, None)?;
                let name = name.clone().unwrap_or(text);
                self.properties.push(ModelProperty { name, is_goal: *is_goal, condition: term });
            }
            _ => {}
        }
        Ok(())
    }

    /// Looks up a type. With no name, it is the type of a signal.
    fn kind(&self, name: Option<&Identifier>) -> Result<ValueType> {
        let Some(name) = name else { return Ok(ValueType::Signal) };
        self.types.get(&name.text).cloned().ok_or_else(|| not_found(name, "earlier type", self.types.keys()))
    }

    pub(crate) fn constant(&self, expr: &Expr, wanted: Option<&ValueType>) -> Result<(ValueType, Value)> {
        let scope = TypeChecker { declarations: self, variables: &BTreeMap::new() };
        let term = wanted.map_or_else(|| scope.term(expr, None), |kind| scope.check_as(expr, kind))?;
        let value = term.value(&|_| unreachable!("the scope has no variables"));
        let bytes = |scalar: &Scalar| match scalar {
            Scalar::Bool(_) => 1,
            Scalar::Number(number) => (number.numer().bits() + number.denom().bits()) as usize / 8,
            Scalar::Text(text) => text.len(),
        };
        if value.iter().map(bytes).sum::<usize>() > MAX_CONSTANT_BYTES {
            return Err(expr.error(format!("this constant takes over {MAX_CONSTANT_BYTES} bytes")));
        }
        Ok((term.kind, value))
    }

    /// Reads an inscription of a net.
    pub(crate) fn inscription(
        &self,
        text: &str,
        variables: &BTreeMap<String, ValueType>,
        wanted: &ValueType,
    ) -> Result<Inscription> {
        let term = TypeChecker { declarations: self, variables }
            .check_as(&FillParser::new(text)?.lone_expression()?, wanted)?;
        Ok(Inscription { text: text.to_owned(), term })
    }

    pub(super) fn input(&self, name: &Identifier) -> Result<&InputWidget> {
        let found = self.inputs.iter().find(|widget| widget.name == name.text);
        found.ok_or_else(|| not_found(name, "button or input", self.inputs.iter().map(|widget| &widget.name)))
    }

    pub(super) fn variable(&self, name: &Identifier, is_output: bool) -> Result<&ModelVariable> {
        let mut all = self.variables.iter().filter(|variable| variable.binding.is_some() == is_output);
        let what = if is_output { "output" } else { "variable of the system" };
        let known = all.clone().map(|variable| &variable.name);
        all.find(|variable| variable.name == name.text).ok_or_else(|| not_found(name, what, known))
    }

    pub(super) fn channel(&self, name: &Identifier) -> Result<&ValueType> {
        self.channels.get(&name.text).ok_or_else(|| not_found(name, "channel", self.channels.keys()))
    }
}

/// Counts a type's fields. A record within a record counts extra, so that nesting is limited too.
fn size(kind: &ValueType) -> usize {
    let ValueType::Record(_, fields) = kind else { return 1 };
    fields.iter().map(|(_, kind)| size(kind) + 4 * usize::from(matches!(kind, ValueType::Record(..)))).sum()
}

fn check_binding(name: &Identifier, kind: &ValueType, binding: &ControlBinding) -> Result<()> {
    if matches!(kind, ValueType::Record(..)) && binding.control.is_some() {
        return Err(name.error("no one control holds a record"));
    } else if binding.kind == BindingKind::Screen && *kind != ValueType::Text {
        return Err(name.error("a screen's name is a string"));
    }
    Ok(())
}
