//! The instances of modules below `main`, and what a name means in each.

use std::collections::HashMap;
use std::rc::Rc;

use statewalk_diagnostic::{Fault, did_you_mean};

use super::modules::{Module, Name, Type};
use super::terms::{Case, Scalar, Shape, Shared, Term, Value};
use crate::syntax::MOST_DEPTH;
use crate::{Expr, Kind, Operator};

const MOST_INSTANCES: usize = 10_000;
/// A range that stands for a set is spelled out.
const MOST_MEMBERS: u64 = 10_000_000;

pub enum Domain {
    Range(i64, i64),
    /// In order.
    Values(Vec<Scalar>),
}

pub struct Variable {
    pub name: String,
    pub declared: Name,
    pub domain: Domain,
}

#[derive(Clone, Copy)]
enum Meaning<'p> {
    Variable(usize),
    Instance(usize),
    /// A definition or a parameter, with the scope in which it is read.
    Expression(&'p Expr, usize),
}

struct Scope<'p> {
    module: &'p Module,
    prefix: String,
    parent: Option<usize>,
    names: HashMap<&'p str, Meaning<'p>>,
}

#[derive(Default)]
pub struct Scopes<'p> {
    pub variables: Vec<Variable>,
    scopes: Vec<Scope<'p>>,
    symbols: Vec<&'p str>,
    symbol_numbers: HashMap<&'p str, u32>,
    /// By an expression's first byte, its scope, and whether it is of the next state. One that is being read has none.
    shared: HashMap<(usize, usize, bool), Option<Term>>,
    nesting: usize,
}

impl<'p> Scopes<'p> {
    pub fn new(modules: &'p [Module]) -> Result<Self, Fault> {
        let mut by_name = HashMap::new();
        if let Some(twice) =
            modules.iter().find(|module| by_name.insert(module.name.text.as_str(), *module).is_some())
        {
            return Err(twice.name.fault(format!("there are two modules named `{}`", twice.name.text)));
        }
        let main = by_name.get("main").ok_or_else(|| modules[0].name.fault("there is no MODULE main"))?;
        let mut scopes = Self::default();
        scopes.scopes.push(Scope {
            module: main,
            prefix: String::new(),
            parent: None,
            names: HashMap::new(),
        });
        let mut filled = 0;
        while filled < scopes.scopes.len() {
            scopes.fill(filled, &by_name)?;
            filled += 1;
        }
        Ok(scopes)
    }

    fn fill(&mut self, scope: usize, modules: &HashMap<&str, &'p Module>) -> Result<(), Fault> {
        let module = self.scopes[scope].module;
        for (name, kind) in &module.variables {
            let full_name = format!("{}{}", self.scopes[scope].prefix, name.text);
            let domain = match kind {
                Type::Instance(of, arguments) => {
                    let instance = self.instance(scope, full_name, of, arguments, modules)?;
                    self.declare(scope, name, Meaning::Instance(instance))?;
                    continue;
                }
                Type::Boolean => Domain::Values(vec![Scalar::Boolean(false), Scalar::Boolean(true)]),
                Type::Range(least, most) => Domain::Range(*least, *most),
                Type::Enumeration(values) => {
                    let values =
                        values.iter().map(|value| self.enumerated(value)).collect::<Result<_, _>>()?;
                    Domain::Values(Value::any_of(values).members().to_vec())
                }
            };
            self.declare(scope, name, Meaning::Variable(self.variables.len()))?;
            self.variables.push(Variable { name: full_name, declared: name.clone(), domain });
        }
        module
            .definitions
            .iter()
            .try_for_each(|(name, expr)| self.declare(scope, name, Meaning::Expression(expr, scope)))
    }

    fn instance(
        &mut self,
        parent: usize,
        name: String,
        of: &Name,
        arguments: &'p [Expr],
        modules: &HashMap<&str, &'p Module>,
    ) -> Result<usize, Fault> {
        let Some(&module) = modules.get(of.text.as_str()) else {
            let likely = did_you_mean(&of.text, modules.keys().copied(), '`');
            return Err(of.fault(format!("there is no module `{}`{likely}", of.text)));
        };
        let mut around = std::iter::successors(Some(parent), |&scope| self.scopes[scope].parent);
        if around.any(|scope| std::ptr::eq(self.scopes[scope].module, module)) {
            return Err(of.fault(format!("the module `{}` holds itself", of.text)));
        } else if self.scopes.len() == MOST_INSTANCES {
            return Err(of.fault(format!("there are more than {MOST_INSTANCES} instances of modules")));
        } else if arguments.len() != module.parameters.len() {
            let (wanted, given) = (module.parameters.len(), arguments.len());
            return Err(of.fault(format!("`{}` takes {wanted} parameters, and is given {given}", of.text)));
        }
        let scope = self.scopes.len();
        self.scopes.push(Scope { module, prefix: name + ".", parent: Some(parent), names: HashMap::new() });
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.declare(scope, parameter, Meaning::Expression(argument, parent))?;
        }
        Ok(scope)
    }

    fn declare(&mut self, scope: usize, name: &'p Name, meaning: Meaning<'p>) -> Result<(), Fault> {
        match self.scopes[scope].names.insert(&name.text, meaning) {
            Some(_) => Err(name.fault(format!("`{}` is declared twice", name.text))),
            None => Ok(()),
        }
    }

    fn enumerated(&mut self, value: &'p Expr) -> Result<Scalar, Fault> {
        match &value.kind {
            Kind::Number(number) => Ok(Scalar::Number(*number)),
            Kind::Boolean(value) => Ok(Scalar::Boolean(*value)),
            Kind::Name(name) => Ok(Scalar::Symbol(*self.symbol_numbers.entry(name).or_insert_with(|| {
                self.symbols.push(name);
                self.symbols.len() as u32 - 1
            }))),
            _ => Err(value.fault("an enumeration holds names and numbers")),
        }
    }

    pub fn show(&self, value: Scalar) -> String {
        match value {
            Scalar::Boolean(value) => value.to_string().to_uppercase(),
            Scalar::Number(number) => number.to_string(),
            Scalar::Symbol(number) => self.symbols[number as usize].to_owned(),
        }
    }

    /// The entries of one kind of section, each with its scope.
    pub fn each<T>(&self, section: impl Fn(&'p Module) -> &'p Vec<T>) -> Vec<(usize, &'p T)> {
        let scopes = self.scopes.iter().enumerate();
        scopes
            .flat_map(|(index, scope)| section(scope.module).iter().map(move |entry| (index, entry)))
            .collect()
    }

    /// Looks through the parameters that only pass a name on.
    fn meaning(&self, name: &str, scope: usize, patience: usize) -> Option<Meaning<'p>> {
        name.split('.').try_fold(Meaning::Instance(scope), |around, part| {
            let Meaning::Instance(around) = around else { return None };
            let meaning = *self.scopes[around].names.get(part)?;
            match meaning {
                Meaning::Expression(Expr { kind: Kind::Name(passed), .. }, scope) if scope != around => {
                    self.meaning(passed, scope, patience.checked_sub(1)?).or(Some(meaning))
                }
                _ => Some(meaning),
            }
        })
    }

    /// The variable that an assignment sets.
    pub fn variable(&self, name: &Name, scope: usize) -> Result<usize, Fault> {
        match self.meaning(&name.text, scope, MOST_DEPTH) {
            Some(Meaning::Variable(index)) => Ok(index),
            _ => Err(name.fault(format!("`{}` is no variable{}", name.text, self.likely(&name.text, scope)))),
        }
    }

    fn likely(&self, name: &str, scope: usize) -> String {
        let prefix = &self.scopes[scope].prefix;
        let below = self.scopes.iter().filter_map(|inner| Some((inner.prefix.strip_prefix(prefix)?, inner)));
        let names: Vec<String> = below
            .flat_map(|(way, inner)| inner.names.keys().map(move |name| format!("{way}{name}")))
            .collect();
        did_you_mean(name, names.iter().map(String::as_str).chain(self.symbols.iter().copied()), '`')
    }

    /// With `is_next`, its variables are those of the next state.
    pub fn compile(&mut self, expr: &Expr, scope: usize, is_next: bool) -> Result<Term, Fault> {
        if self.nesting > MOST_DEPTH {
            return Err(too_deep(expr));
        }
        self.nesting += 1;
        let shape = self.shape(expr, scope, is_next);
        self.nesting -= 1;
        Ok(Term { shape: shape?, span: expr.span.clone() }.folded())
    }

    fn compile_each(&mut self, parts: &[Expr], scope: usize, is_next: bool) -> Result<Vec<Term>, Fault> {
        parts.iter().map(|part| self.compile(part, scope, is_next)).collect()
    }

    fn compile_pair(
        &mut self,
        [left, right]: &[Expr; 2],
        scope: usize,
        is_next: bool,
    ) -> Result<[Term; 2], Fault> {
        Ok([self.compile(left, scope, is_next)?, self.compile(right, scope, is_next)?])
    }

    fn shape(&mut self, expr: &Expr, scope: usize, is_next: bool) -> Result<Shape, Fault> {
        let constant = |value: Scalar| Shape::Constant(Value::One(value));
        Ok(match &expr.kind {
            Kind::Boolean(value) => constant(Scalar::Boolean(*value)),
            Kind::Number(number) => constant(Scalar::Number(*number)),
            &Kind::Range(least, most) if least <= most && most.abs_diff(least) < MOST_MEMBERS => {
                Shape::Constant(Value::any_of((least..=most).map(Scalar::Number).collect()))
            }
            Kind::Name(name) => self.named(name, expr, scope, is_next)?,
            Kind::Not(inner) => Shape::Not(Box::new(self.compile(inner, scope, is_next)?)),
            Kind::Negative(inner) => {
                let zero = Term { shape: constant(Scalar::Number(0)), span: expr.span.clone() };
                Shape::Binary(Operator::Minus, Box::new([zero, self.compile(inner, scope, is_next)?]))
            }
            Kind::All(parts) => Shape::DecidedBy(false, self.compile_each(parts, scope, is_next)?),
            Kind::Any(parts) => Shape::DecidedBy(true, self.compile_each(parts, scope, is_next)?),
            Kind::Set(parts) if !parts.is_empty() => Shape::Set(self.compile_each(parts, scope, is_next)?),
            Kind::Binary(operator, sides) => {
                Shape::Binary(*operator, Box::new(self.compile_pair(sides, scope, is_next)?))
            }
            Kind::Case(branches) => {
                let branches = branches.iter().map(|branch| self.compile_pair(branch, scope, is_next));
                Shape::Case(Box::new(Case::new(branches.collect::<Result<_, _>>()?)))
            }
            Kind::Call(name, parts) if name == "next" && parts.len() == 1 && !is_next => {
                self.compile(&parts[0], scope, true)?.shape
            }
            _ => return Err(refusal(expr)),
        })
    }

    fn named(&mut self, name: &str, expr: &Expr, scope: usize, is_next: bool) -> Result<Shape, Fault> {
        match (self.meaning(name, scope, MOST_DEPTH), self.symbol_numbers.get(name)) {
            (Some(Meaning::Variable(index)), _) => {
                Ok(Shape::Slot(index + usize::from(is_next) * self.variables.len()))
            }
            (Some(Meaning::Expression(defined, scope)), _) => self.share(defined, scope, is_next, expr),
            (Some(Meaning::Instance(_)), _) => {
                Err(expr.fault(format!("`{name}` is a module, and has no value")))
            }
            (None, Some(&symbol)) => Ok(Shape::Constant(Value::One(Scalar::Symbol(symbol)))),
            (None, None) if name.split('.').next() == Some("self") => {
                Err(expr.fault("`self` is not supported"))
            }
            (None, None) => Err(expr.fault(format!("`{name}` is not declared{}", self.likely(name, scope)))),
        }
    }

    fn share(&mut self, defined: &Expr, scope: usize, is_next: bool, used: &Expr) -> Result<Shape, Fault> {
        let key = (defined.span.start, scope, is_next);
        if let Some(known) = self.shared.get(&key) {
            return known
                .as_ref()
                .map(|term| term.shape.clone())
                .ok_or_else(|| used.fault("this is defined by itself"));
        }
        self.shared.insert(key, None);
        let mut term = self.compile(defined, scope, is_next)?;
        let (span, height) = (term.span.clone(), term.height());
        if height > MOST_DEPTH {
            return Err(too_deep(defined));
        } else if height > 0 {
            let shared = Shared { reads: term.reads(), height, term, last: None.into() };
            term = Term { shape: Shape::Shared(Rc::new(shared)), span };
        }
        self.shared.insert(key, Some(term.clone()));
        Ok(term.shape)
    }
}

fn too_deep(expr: &Expr) -> Fault {
    expr.fault(format!("with its definitions, this is nested more than {MOST_DEPTH} deep"))
}

fn refusal(expr: &Expr) -> Fault {
    expr.fault(match &expr.kind {
        Kind::Call(name, _) if name == "next" => "`next` takes one value of the present state".to_owned(),
        Kind::Call(name, _) => format!("the function `{name}` is not supported in an SMV model"),
        Kind::Text(_) => "SMV has no texts".to_owned(),
        Kind::Range(..) | Kind::Set(_) => format!("a set has from 1 to {MOST_MEMBERS} members"),
        _ => "a temporal operator stands only in a SPEC, under nothing but connectives".to_owned(),
    })
}
