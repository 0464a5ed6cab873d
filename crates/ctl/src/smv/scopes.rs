//! Creates the instances of modules below `main`, with their variables and their names.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Identifier, Result, did_you_mean};

use super::compiling::ExprContext;
use super::modules::{SmvModule, VariableKind, VariableType};
use super::terms::CompiledExpr;
use super::values::{Scalar, ValueSet, VariableDomain};
use crate::{Expr, ExprKind};

const MAX_INSTANCES: usize = 10_000;
const MAX_VARIABLES: usize = 1_000_000;

type ModulesByName<'p> = HashMap<&'p str, &'p SmvModule>;

pub struct Variable {
    pub name: String,
    pub declared: Identifier,
    pub domain: VariableDomain,
    pub is_frozen: bool,
}

#[derive(Clone, Copy)]
pub enum ResolvedName<'p> {
    Variable(usize),
    Input(usize),
    Instance(usize),
    Array(usize),
    /// It is true in the steps of this process.
    Running(usize),
    /// A definition or a parameter, with the scope in which it is read.
    Expression(&'p Expr, usize),
}

pub struct Array<'p> {
    pub first_index: i64,
    pub elements: Vec<ResolvedName<'p>>,
}

pub struct ModuleInstance<'p> {
    module: &'p SmvModule,
    /// Its dotted name, with a dot at the end. That of `main` is empty.
    pub prefix: String,
    parent: Option<usize>,
    /// The process in whose steps its `next` assignments take effect.
    pub process: usize,
    pub names: HashMap<&'p str, ResolvedName<'p>>,
}

#[derive(Default)]
pub struct SymbolTable<'p> {
    pub variables: Vec<Variable>,
    pub inputs: Vec<Variable>,
    pub instances: Vec<ModuleInstance<'p>>,
    pub arrays: Vec<Array<'p>>,
    /// Their names, of which the first is `main`. One of them takes each step.
    pub processes: Vec<String>,
    pub symbols: IndexSet<&'p str>,
    /// The compiled definitions, by first byte and context. One that is still being compiled is `None`.
    pub shared: HashMap<(usize, ExprContext), Option<CompiledExpr>>,
    pub nesting: usize,
}

/// A variable that is being declared.
#[derive(Clone, Copy)]
struct Declaration<'d> {
    scope: usize,
    name: &'d Identifier,
    kind: VariableKind,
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
        let mut table = Self { processes: vec!["main".to_owned()], ..Self::default() };
        table.add_instance(main, String::new(), None, 0);
        let mut filled = 0;
        while filled < table.instances.len() {
            table.fill(filled, &by_name)?;
            filled += 1;
        }
        table.declare_dotted_definitions()?;
        Ok(table)
    }

    /// The slots of the present state come first, and then those of the next state, the process and the inputs.
    pub fn process_slot(&self) -> usize {
        2 * self.variables.len()
    }

    pub fn input_slot(&self, input: usize) -> usize {
        self.process_slot() + 1 + input
    }

    fn add_instance(&mut self, module: &'p SmvModule, prefix: String, parent: Option<usize>, process: usize) {
        self.instances.push(ModuleInstance { module, prefix, parent, process, names: HashMap::new() });
    }

    fn fill(&mut self, scope: usize, modules: &ModulesByName<'p>) -> Result<()> {
        let module = self.instances[scope].module;
        self.symbols.extend(module.constants.iter().map(|constant| constant.text.as_str()));
        // The bounds of a range may name a definition.
        for definition in module.definitions.iter().filter(|definition| definition.owner.is_none()) {
            self.declare(scope, &definition.name, ResolvedName::Expression(&definition.value, scope))?;
        }
        for (name, kind, of_type) in &module.variables {
            let full_name = format!("{}{name}", self.instances[scope].prefix);
            let made = self.make(Declaration { scope, name, kind: *kind }, full_name, of_type, modules)?;
            self.declare(scope, name, made)?;
        }
        Ok(())
    }

    fn declare_dotted_definitions(&mut self) -> Result<()> {
        for (scope, definition) in self.each(|module| &module.definitions) {
            let Some(owner) = &definition.owner else { continue };
            let Some(ResolvedName::Instance(instance)) = self.fixed_referent(owner, scope)? else {
                return Err(owner.error("the name before the last dot is no instance of a module"));
            };
            self.declare(instance, &definition.name, ResolvedName::Expression(&definition.value, scope))?;
        }
        Ok(())
    }

    fn make(
        &mut self,
        declared: Declaration<'_>,
        name: String,
        of_type: &'p VariableType,
        modules: &ModulesByName<'p>,
    ) -> Result<ResolvedName<'p>> {
        let domain = match of_type {
            VariableType::Instance { module, arguments, is_process } => {
                if declared.kind != VariableKind::State {
                    return Err(module.error("an instance of a module stands only under VAR"));
                }
                let module = self.module_to_make(declared.scope, module, arguments.len(), modules)?;
                return self.make_instance(declared.scope, name, module, arguments, *is_process);
            }
            VariableType::Array(bounds, element) => {
                let (first_index, last) = self.bounds(bounds, declared.scope)?;
                let make = |index| self.make(declared, format!("{name}[{index}]"), element, modules);
                let elements = (first_index..=last).map(make).try_collect()?;
                self.arrays.push(Array { first_index, elements });
                return Ok(ResolvedName::Array(self.arrays.len() - 1));
            }
            VariableType::Boolean => {
                VariableDomain::Values(ValueSet::any_of([false, true].map(Scalar::Boolean).into()))
            }
            VariableType::Range(bounds) => {
                let (min, max) = self.bounds(bounds, declared.scope)?;
                VariableDomain::Range(min, max)
            }
            VariableType::Enumeration(values) => {
                let values = values.iter().map(|value| self.enumerated(value)).try_collect()?;
                VariableDomain::Values(ValueSet::any_of(values))
            }
        };
        if self.variables.len() + self.inputs.len() == MAX_VARIABLES {
            return Err(declared.name.error(format!("there are more than {MAX_VARIABLES} variables")));
        }
        let is_frozen = declared.kind == VariableKind::Frozen;
        let variable = Variable { name, declared: declared.name.clone(), domain, is_frozen };
        if declared.kind == VariableKind::Input {
            self.inputs.push(variable);
            return Ok(ResolvedName::Input(self.inputs.len() - 1));
        }
        self.variables.push(variable);
        Ok(ResolvedName::Variable(self.variables.len() - 1))
    }

    fn bounds(&mut self, [first, last]: &[Expr; 2], scope: usize) -> Result<(i64, i64)> {
        let mut number =
            |bound: &Expr| match self.compile(bound, ExprContext { scope, is_next: false })?.constant() {
                Some(Scalar::Number(number)) => Ok(number),
                _ => Err(bound.error("a bound of a type must be a fixed number")),
            };
        match (number(first)?, number(last)?) {
            (min, max) if min > max => Err(first.error("this range has no values")),
            bounds => Ok(bounds),
        }
    }

    fn module_to_make(
        &self,
        parent: usize,
        name: &Identifier,
        given: usize,
        modules: &ModulesByName<'p>,
    ) -> Result<&'p SmvModule> {
        let Some(&module) = modules.get(name.text.as_str()) else {
            let suggestion = did_you_mean(&name.text, modules.keys().copied(), '`');
            return Err(name.error(format!("there is no module `{name}`{suggestion}")));
        };
        let mut around = std::iter::successors(Some(parent), |&scope| self.instances[scope].parent);
        let wanted = module.parameters.len();
        if around.any(|scope| std::ptr::eq(self.instances[scope].module, module)) {
            Err(name.error(format!("the module `{name}` holds itself")))
        } else if self.instances.len() == MAX_INSTANCES {
            Err(name.error(format!("there are more than {MAX_INSTANCES} instances of modules")))
        } else if given != wanted {
            Err(name.error(format!("`{name}` takes {wanted} parameters, and is given {given}")))
        } else {
            Ok(module)
        }
    }

    fn make_instance(
        &mut self,
        parent: usize,
        name: String,
        module: &'p SmvModule,
        arguments: &'p [Expr],
        is_process: bool,
    ) -> Result<ResolvedName<'p>> {
        let (scope, mut process) = (self.instances.len(), self.instances[parent].process);
        if is_process {
            process = self.processes.len();
            self.processes.push(name.clone());
        }
        self.add_instance(module, name + ".", Some(parent), process);
        for (parameter, argument) in module.parameters.iter().zip(arguments) {
            self.declare(scope, parameter, ResolvedName::Expression(argument, parent))?;
        }
        Ok(ResolvedName::Instance(scope))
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
            Scalar::Unset => "any".to_owned(),
        }
    }

    /// The entries of one kind of section, each with its scope.
    pub fn each<T>(&self, section: impl Fn(&'p SmvModule) -> &'p Vec<T>) -> Vec<(usize, &'p T)> {
        let sections = self.instances.iter().map(|instance| section(instance.module)).enumerate();
        sections.flat_map(|(scope, entries)| entries.iter().map(move |entry| (scope, entry))).collect()
    }

    pub fn too_large(&self, reason: &str) -> Diagnostic {
        let message = format!("the model {reason}, and is too large for a search that lists its states");
        self.instances[0].module.name.error(message)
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
