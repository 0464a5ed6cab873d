//! Creates the instances of modules below `main`, and says what a name means in each.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_diagnostic::{Identifier, Result, did_you_mean};

use super::compiling::ExprContext;
use super::modules::{SmvModule, VariableType};
use super::terms::{CompiledExpr, Scalar, ValueSet};
use crate::syntax::MAX_DEPTH;
use crate::{Expr, ExprKind};

const MAX_INSTANCES: usize = 10_000;

#[derive(Clone)]
pub enum VariableDomain {
    Range(i64, i64),
    Values(ValueSet),
}

pub struct StateVariable {
    pub name: String,
    pub declared: Identifier,
    pub domain: VariableDomain,
}

#[derive(Clone, Copy)]
pub enum ResolvedName<'p> {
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
    instances: Vec<ModuleInstance<'p>>,
    pub symbols: IndexSet<&'p str>,
    /// The compiled definitions, by first byte and context. One that is still being compiled is `None`.
    pub shared: HashMap<(usize, ExprContext), Option<CompiledExpr>>,
    pub nesting: usize,
}

impl<'p> SymbolTable<'p> {
    pub fn new(modules: &'p [SmvModule]) -> Result<Self> {
        let mut by_name = HashMap::new();
        if let Some(twice) =
            modules.iter().find(|module| by_name.insert(module.name.text.as_str(), *module).is_some())
        {
            return Err(twice.name.error(format!("there are two modules named `{}`", twice.name.text)));
        }
        let main = by_name.get("main").ok_or_else(|| modules[0].name.error("there is no MODULE main"))?;
        let mut instances = Self::default();
        instances.add_instance(main, String::new(), None);
        let mut filled = 0;
        while filled < instances.instances.len() {
            instances.fill(filled, &by_name)?;
            filled += 1;
        }
        Ok(instances)
    }

    fn add_instance(&mut self, module: &'p SmvModule, prefix: String, parent: Option<usize>) -> usize {
        self.instances.push(ModuleInstance { module, prefix, parent, names: HashMap::new() });
        self.instances.len() - 1
    }

    fn fill(&mut self, scope: usize, modules: &HashMap<&str, &'p SmvModule>) -> Result<()> {
        let module = self.instances[scope].module;
        for (name, kind) in &module.variables {
            let full_name = format!("{}{}", self.instances[scope].prefix, name.text);
            let domain = match kind {
                VariableType::Instance(of, arguments) => {
                    let instance = self.instance(scope, full_name, of, arguments, modules)?;
                    self.declare(scope, name, ResolvedName::Instance(instance))?;
                    continue;
                }
                VariableType::Boolean => {
                    VariableDomain::Values(ValueSet::any_of([false, true].map(Scalar::Boolean).into()))
                }
                VariableType::Range(min, max) => VariableDomain::Range(*min, *max),
                VariableType::Enumeration(values) => {
                    let values = values.iter().map(|value| self.enumerated(value)).try_collect()?;
                    VariableDomain::Values(ValueSet::any_of(values))
                }
            };
            self.declare(scope, name, ResolvedName::Variable(self.variables.len()))?;
            self.variables.push(StateVariable { name: full_name, declared: name.clone(), domain });
        }
        for (name, expr) in &module.definitions {
            self.declare(scope, name, ResolvedName::Expression(expr, scope))?;
        }
        Ok(())
    }

    fn instance(
        &mut self,
        parent: usize,
        name: String,
        of: &Identifier,
        arguments: &'p [Expr],
        modules: &HashMap<&str, &'p SmvModule>,
    ) -> Result<usize> {
        let Some(&module) = modules.get(of.text.as_str()) else {
            let suggestion = did_you_mean(&of.text, modules.keys().copied(), '`');
            return Err(of.error(format!("there is no module `{of}`{suggestion}")));
        };
        let mut around = std::iter::successors(Some(parent), |&scope| self.instances[scope].parent);
        if around.any(|scope| std::ptr::eq(self.instances[scope].module, module)) {
            return Err(of.error(format!("the module `{of}` holds itself")));
        } else if self.instances.len() == MAX_INSTANCES {
            return Err(of.error(format!("there are more than {MAX_INSTANCES} instances of modules")));
        } else if arguments.len() != module.parameters.len() {
            let (wanted, given) = (module.parameters.len(), arguments.len());
            return Err(of.error(format!("`{of}` takes {wanted} parameters, and is given {given}")));
        }
        let scope = self.add_instance(module, name + ".", Some(parent));
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.declare(scope, parameter, ResolvedName::Expression(argument, parent))?;
        }
        Ok(scope)
    }

    fn declare(&mut self, scope: usize, name: &'p Identifier, resolved: ResolvedName<'p>) -> Result<()> {
        match self.instances[scope].names.insert(&name.text, resolved) {
            Some(_) => Err(name.error(format!("`{name}` is declared twice"))),
            None => Ok(()),
        }
    }

    fn enumerated(&mut self, value: &'p Expr) -> Result<Scalar> {
        match &value.kind {
            ExprKind::Number(number) => Ok(Scalar::Number(*number)),
            ExprKind::Boolean(value) => Ok(Scalar::Boolean(*value)),
            ExprKind::Name(name) => Ok(Scalar::Symbol(self.symbols.insert_full(name).0 as u32)),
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
        let sections = self.instances.iter().map(|instance| section(instance.module)).enumerate();
        sections.flat_map(|(scope, entries)| entries.iter().map(move |entry| (scope, entry))).collect()
    }

    /// Finds what a name means, and looks through parameters that only pass a name on.
    pub fn resolve(&self, name: &str, scope: usize, depth_left: usize) -> Option<ResolvedName<'p>> {
        name.split('.').try_fold(ResolvedName::Instance(scope), |around, part| {
            let ResolvedName::Instance(around) = around else { return None };
            let resolved = *self.instances[around].names.get(part)?;
            match resolved {
                ResolvedName::Expression(Expr { kind: ExprKind::Name(passed), .. }, scope)
                    if scope != around =>
                {
                    self.resolve(passed, scope, depth_left.checked_sub(1)?).or(Some(resolved))
                }
                _ => Some(resolved),
            }
        })
    }

    /// The variable that an assignment sets.
    pub fn variable(&self, name: &Identifier, scope: usize) -> Result<usize> {
        match self.resolve(&name.text, scope, MAX_DEPTH) {
            Some(ResolvedName::Variable(index)) => Ok(index),
            _ => Err(name.error(format!("`{name}` is no variable{}", self.suggestion(&name.text, scope)))),
        }
    }

    pub fn suggestion(&self, name: &str, scope: usize) -> String {
        let prefix = &self.instances[scope].prefix;
        let mut names = Vec::new();
        for inner in &self.instances {
            let Some(path) = inner.prefix.strip_prefix(prefix) else { continue };
            names.extend(inner.names.keys().map(|name| format!("{path}{name}")));
        }
        did_you_mean(name, names.iter().map(String::as_str).chain(self.symbols.iter().copied()), '`')
    }
}
