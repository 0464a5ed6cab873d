//! The instances of modules below `main`, and what a name means in each.

use std::collections::HashMap;
use std::rc::Rc;

use statewalk_diagnostic::{Diagnostic, did_you_mean};

use super::modules::{Identifier, SmvModule, VariableType};
use super::terms::{CachedDefinition, CaseExpr, CompiledExpr, CompiledKind, Scalar, ValueSet};
use crate::syntax::MAX_DEPTH;
use crate::{BinaryOperator, Expr, ExprKind};

const MAX_INSTANCES: usize = 10_000;
/// A range that stands for a set is spelled out.
const MAX_MEMBERS: u64 = 10_000_000;

pub enum VariableDomain {
    Range(i64, i64),
    /// In order.
    Values(Vec<Scalar>),
}

pub struct StateVariable {
    pub name: String,
    pub declared: Identifier,
    pub domain: VariableDomain,
}

#[derive(Clone, Copy)]
enum ResolvedName<'p> {
    Variable(usize),
    Instance(usize),
    /// A definition or a parameter, with the scope in which it is read.
    Expression(&'p Expr, usize),
}

struct ModuleInstance<'p> {
    module: &'p SmvModule,
    prefix: String,
    parent: Option<usize>,
    names: HashMap<&'p str, ResolvedName<'p>>,
}

#[derive(Default)]
pub struct SymbolTable<'p> {
    pub variables: Vec<StateVariable>,
    scopes: Vec<ModuleInstance<'p>>,
    symbols: Vec<&'p str>,
    symbol_numbers: HashMap<&'p str, u32>,
    /// By an expression's first byte, its scope, and whether it is of the next state. One that is being read has none.
    shared: HashMap<(usize, usize, bool), Option<CompiledExpr>>,
    nesting: usize,
}

impl<'p> SymbolTable<'p> {
    pub fn new(modules: &'p [SmvModule]) -> Result<Self, Diagnostic> {
        let mut by_name = HashMap::new();
        if let Some(twice) =
            modules.iter().find(|module| by_name.insert(module.name.text.as_str(), *module).is_some())
        {
            return Err(twice.name.error(format!("there are two modules named `{}`", twice.name.text)));
        }
        let main = by_name.get("main").ok_or_else(|| modules[0].name.error("there is no MODULE main"))?;
        let mut scopes = Self::default();
        scopes.scopes.push(ModuleInstance {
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

    fn fill(&mut self, scope: usize, modules: &HashMap<&str, &'p SmvModule>) -> Result<(), Diagnostic> {
        let module = self.scopes[scope].module;
        for (name, kind) in &module.variables {
            let full_name = format!("{}{}", self.scopes[scope].prefix, name.text);
            let domain = match kind {
                VariableType::Instance(of, arguments) => {
                    let instance = self.instance(scope, full_name, of, arguments, modules)?;
                    self.declare(scope, name, ResolvedName::Instance(instance))?;
                    continue;
                }
                VariableType::Boolean => {
                    VariableDomain::Values(vec![Scalar::Boolean(false), Scalar::Boolean(true)])
                }
                VariableType::Range(least, most) => VariableDomain::Range(*least, *most),
                VariableType::Enumeration(values) => {
                    let values =
                        values.iter().map(|value| self.enumerated(value)).collect::<Result<_, _>>()?;
                    VariableDomain::Values(ValueSet::any_of(values).members().to_vec())
                }
            };
            self.declare(scope, name, ResolvedName::Variable(self.variables.len()))?;
            self.variables.push(StateVariable { name: full_name, declared: name.clone(), domain });
        }
        module
            .definitions
            .iter()
            .try_for_each(|(name, expr)| self.declare(scope, name, ResolvedName::Expression(expr, scope)))
    }

    fn instance(
        &mut self,
        parent: usize,
        name: String,
        of: &Identifier,
        arguments: &'p [Expr],
        modules: &HashMap<&str, &'p SmvModule>,
    ) -> Result<usize, Diagnostic> {
        let Some(&module) = modules.get(of.text.as_str()) else {
            let likely = did_you_mean(&of.text, modules.keys().copied(), '`');
            return Err(of.error(format!("there is no module `{}`{likely}", of.text)));
        };
        let mut around = std::iter::successors(Some(parent), |&scope| self.scopes[scope].parent);
        if around.any(|scope| std::ptr::eq(self.scopes[scope].module, module)) {
            return Err(of.error(format!("the module `{}` holds itself", of.text)));
        } else if self.scopes.len() == MAX_INSTANCES {
            return Err(of.error(format!("there are more than {MAX_INSTANCES} instances of modules")));
        } else if arguments.len() != module.parameters.len() {
            let (wanted, given) = (module.parameters.len(), arguments.len());
            return Err(of.error(format!("`{}` takes {wanted} parameters, and is given {given}", of.text)));
        }
        let scope = self.scopes.len();
        self.scopes.push(ModuleInstance {
            module,
            prefix: name + ".",
            parent: Some(parent),
            names: HashMap::new(),
        });
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.declare(scope, parameter, ResolvedName::Expression(argument, parent))?;
        }
        Ok(scope)
    }

    fn declare(
        &mut self,
        scope: usize,
        name: &'p Identifier,
        meaning: ResolvedName<'p>,
    ) -> Result<(), Diagnostic> {
        match self.scopes[scope].names.insert(&name.text, meaning) {
            Some(_) => Err(name.error(format!("`{}` is declared twice", name.text))),
            None => Ok(()),
        }
    }

    fn enumerated(&mut self, value: &'p Expr) -> Result<Scalar, Diagnostic> {
        match &value.kind {
            ExprKind::Number(number) => Ok(Scalar::Number(*number)),
            ExprKind::Boolean(value) => Ok(Scalar::Boolean(*value)),
            ExprKind::Name(name) => {
                Ok(Scalar::Symbol(*self.symbol_numbers.entry(name).or_insert_with(|| {
                    self.symbols.push(name);
                    self.symbols.len() as u32 - 1
                })))
            }
            _ => Err(value.error("an enumeration holds names and numbers")),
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
    pub fn each<T>(&self, section: impl Fn(&'p SmvModule) -> &'p Vec<T>) -> Vec<(usize, &'p T)> {
        let scopes = self.scopes.iter().enumerate();
        scopes
            .flat_map(|(index, scope)| section(scope.module).iter().map(move |entry| (index, entry)))
            .collect()
    }

    /// Looks through the parameters that only pass a name on.
    fn meaning(&self, name: &str, scope: usize, patience: usize) -> Option<ResolvedName<'p>> {
        name.split('.').try_fold(ResolvedName::Instance(scope), |around, part| {
            let ResolvedName::Instance(around) = around else { return None };
            let meaning = *self.scopes[around].names.get(part)?;
            match meaning {
                ResolvedName::Expression(Expr { kind: ExprKind::Name(passed), .. }, scope)
                    if scope != around =>
                {
                    self.meaning(passed, scope, patience.checked_sub(1)?).or(Some(meaning))
                }
                _ => Some(meaning),
            }
        })
    }

    /// The variable that an assignment sets.
    pub fn variable(&self, name: &Identifier, scope: usize) -> Result<usize, Diagnostic> {
        match self.meaning(&name.text, scope, MAX_DEPTH) {
            Some(ResolvedName::Variable(index)) => Ok(index),
            _ => Err(name.error(format!("`{}` is no variable{}", name.text, self.likely(&name.text, scope)))),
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
    pub fn compile(&mut self, expr: &Expr, scope: usize, is_next: bool) -> Result<CompiledExpr, Diagnostic> {
        if self.nesting > MAX_DEPTH {
            return Err(too_deep(expr));
        }
        self.nesting += 1;
        let shape = self.shape(expr, scope, is_next);
        self.nesting -= 1;
        Ok(CompiledExpr { shape: shape?, span: expr.span.clone() }.folded())
    }

    fn compile_each(
        &mut self,
        parts: &[Expr],
        scope: usize,
        is_next: bool,
    ) -> Result<Vec<CompiledExpr>, Diagnostic> {
        parts.iter().map(|part| self.compile(part, scope, is_next)).collect()
    }

    fn compile_pair(
        &mut self,
        [left, right]: &[Expr; 2],
        scope: usize,
        is_next: bool,
    ) -> Result<[CompiledExpr; 2], Diagnostic> {
        Ok([self.compile(left, scope, is_next)?, self.compile(right, scope, is_next)?])
    }

    fn shape(&mut self, expr: &Expr, scope: usize, is_next: bool) -> Result<CompiledKind, Diagnostic> {
        let constant = |value: Scalar| CompiledKind::Constant(ValueSet::One(value));
        Ok(match &expr.kind {
            ExprKind::Boolean(value) => constant(Scalar::Boolean(*value)),
            ExprKind::Number(number) => constant(Scalar::Number(*number)),
            &ExprKind::Range(least, most) if least <= most && most.abs_diff(least) < MAX_MEMBERS => {
                CompiledKind::Constant(ValueSet::any_of((least..=most).map(Scalar::Number).collect()))
            }
            ExprKind::Name(name) => self.named(name, expr, scope, is_next)?,
            ExprKind::Not(inner) => CompiledKind::Not(Box::new(self.compile(inner, scope, is_next)?)),
            ExprKind::Negative(inner) => {
                let zero = CompiledExpr { shape: constant(Scalar::Number(0)), span: expr.span.clone() };
                CompiledKind::Binary(
                    BinaryOperator::Minus,
                    Box::new([zero, self.compile(inner, scope, is_next)?]),
                )
            }
            ExprKind::All(parts) => CompiledKind::DecidedBy(false, self.compile_each(parts, scope, is_next)?),
            ExprKind::Any(parts) => CompiledKind::DecidedBy(true, self.compile_each(parts, scope, is_next)?),
            ExprKind::Set(parts) if !parts.is_empty() => {
                CompiledKind::Set(self.compile_each(parts, scope, is_next)?)
            }
            ExprKind::Binary(operator, sides) => {
                CompiledKind::Binary(*operator, Box::new(self.compile_pair(sides, scope, is_next)?))
            }
            ExprKind::Case(branches) => {
                let branches = branches.iter().map(|branch| self.compile_pair(branch, scope, is_next));
                CompiledKind::Case(Box::new(CaseExpr::new(branches.collect::<Result<_, _>>()?)))
            }
            ExprKind::Call(name, parts) if name == "next" && parts.len() == 1 && !is_next => {
                self.compile(&parts[0], scope, true)?.shape
            }
            _ => return Err(refusal(expr)),
        })
    }

    fn named(
        &mut self,
        name: &str,
        expr: &Expr,
        scope: usize,
        is_next: bool,
    ) -> Result<CompiledKind, Diagnostic> {
        match (self.meaning(name, scope, MAX_DEPTH), self.symbol_numbers.get(name)) {
            (Some(ResolvedName::Variable(index)), _) => {
                Ok(CompiledKind::Slot(index + usize::from(is_next) * self.variables.len()))
            }
            (Some(ResolvedName::Expression(defined, scope)), _) => self.share(defined, scope, is_next, expr),
            (Some(ResolvedName::Instance(_)), _) => {
                Err(expr.error(format!("`{name}` is a module, and has no value")))
            }
            (None, Some(&symbol)) => Ok(CompiledKind::Constant(ValueSet::One(Scalar::Symbol(symbol)))),
            (None, None) if name.split('.').next() == Some("self") => {
                Err(expr.error("`self` is not supported"))
            }
            (None, None) => Err(expr.error(format!("`{name}` is not declared{}", self.likely(name, scope)))),
        }
    }

    fn share(
        &mut self,
        defined: &Expr,
        scope: usize,
        is_next: bool,
        used: &Expr,
    ) -> Result<CompiledKind, Diagnostic> {
        let key = (defined.span.start, scope, is_next);
        if let Some(known) = self.shared.get(&key) {
            return known
                .as_ref()
                .map(|term| term.shape.clone())
                .ok_or_else(|| used.error("this is defined by itself"));
        }
        self.shared.insert(key, None);
        let mut term = self.compile(defined, scope, is_next)?;
        let (span, height) = (term.span.clone(), term.height());
        if height > MAX_DEPTH {
            return Err(too_deep(defined));
        } else if height > 0 {
            let shared = CachedDefinition { reads: term.reads(), height, term, last: None.into() };
            term = CompiledExpr { shape: CompiledKind::Shared(Rc::new(shared)), span };
        }
        self.shared.insert(key, Some(term.clone()));
        Ok(term.shape)
    }
}

fn too_deep(expr: &Expr) -> Diagnostic {
    expr.error(format!("with its definitions, this is nested more than {MAX_DEPTH} deep"))
}

fn refusal(expr: &Expr) -> Diagnostic {
    expr.error(match &expr.kind {
        ExprKind::Call(name, _) if name == "next" => "`next` takes one value of the present state".to_owned(),
        ExprKind::Call(name, _) => format!("the function `{name}` is not supported in an SMV model"),
        ExprKind::Text(_) => "SMV has no texts".to_owned(),
        ExprKind::Range(..) | ExprKind::Set(_) => format!("a set has from 1 to {MAX_MEMBERS} members"),
        _ => "a temporal operator stands only in a SPEC, under nothing but connectives".to_owned(),
    })
}
