//! Compiles conditions and effects for grounding. Names become numbers, negation moves to the leaves, and each
//! quantified variable gets its objects.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexSet;
use itertools::{Itertools, chain};

use super::{Atom, Condition, Cost, Domain, EQUALS, Effect, Problem, TypedName};

/// A predicate or an object.
pub type SymbolId = u32;

#[derive(Clone, Copy)]
pub enum CompiledTerm {
    Fixed(SymbolId),
    /// A variable, by its slot.
    Bound(usize),
}

#[derive(Clone)]
pub struct LiftedLiteral {
    /// The predicate, and then its arguments.
    pub terms: Vec<CompiledTerm>,
    pub value: bool,
    pub kind: PredicateKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PredicateKind {
    Equality,
    /// No action changes its predicate.
    Static,
    Fluent,
}

/// The objects that a variable ranges over.
pub type ObjectList = Rc<[SymbolId]>;

#[derive(Clone)]
pub enum CompiledCondition {
    Literal(LiftedLiteral),
    Joined { is_all: bool, parts: Vec<CompiledCondition> },
    Quantified { is_all: bool, slot: usize, range: ObjectList, body: Box<CompiledCondition> },
}

impl CompiledCondition {
    /// The most literals that grounding it can give.
    pub fn size(&self) -> f64 {
        match self {
            Self::Literal(_) => 1.0,
            Self::Joined { parts, .. } => parts.iter().map(Self::size).sum(),
            Self::Quantified { range, body, .. } => range.len() as f64 * body.size().max(1.0),
        }
    }

    pub fn literals(&self) -> Vec<&LiftedLiteral> {
        match self {
            Self::Literal(literal) => vec![literal],
            Self::Joined { parts, .. } => parts.iter().flat_map(Self::literals).collect(),
            Self::Quantified { body, .. } => body.literals(),
        }
    }

    pub fn uses(&self, slot: usize) -> bool {
        let mut terms = self.literals().into_iter().flat_map(|literal| &literal.terms);
        terms.any(|term| matches!(term, CompiledTerm::Bound(used) if *used == slot))
    }

    /// Splits it into the parts that it always requires.
    pub fn conjuncts(self) -> Vec<Self> {
        match self {
            Self::Joined { is_all: true, parts } => parts.into_iter().flat_map(Self::conjuncts).collect(),
            other => vec![other],
        }
    }

    /// Whether no action changes it.
    pub fn is_static(&self) -> bool {
        self.literals().iter().all(|literal| literal.kind != PredicateKind::Fluent)
    }
}

pub enum CompiledCost {
    Number(u32),
    /// The literal holds the function and its arguments.
    Function(LiftedLiteral),
}

/// For each value of the variables that meets the condition, the literals become true.
pub struct CompiledEffect {
    pub variables: Vec<(usize, ObjectList)>,
    pub condition: CompiledCondition,
    pub literals: Vec<LiftedLiteral>,
}

impl CompiledEffect {
    pub fn size(&self) -> f64 {
        let copies: f64 = self.variables.iter().map(|(_, range)| range.len() as f64).product();
        copies * (self.condition.size() + self.literals.len() as f64)
    }
}

#[derive(Default)]
pub struct SchemaCompiler {
    pub names: IndexSet<String>,
    members: HashMap<String, Vec<SymbolId>>,
    fluents: HashSet<String>,
    /// The variables in scope, each with its slot.
    scope: Vec<(String, usize)>,
    /// No slot is given twice, since the conditions of nested effects are joined.
    pub slots: usize,
}

fn note_changed(effect: &Effect, fluents: &mut HashSet<String>) {
    match effect {
        Effect::Set(atom, _) => drop(fluents.insert(atom.predicate.clone())),
        Effect::And(parts) => parts.iter().for_each(|part| note_changed(part, fluents)),
        Effect::When(_, inner) | Effect::Forall(_, inner) => note_changed(inner, fluents),
        Effect::Cost(_) => {}
    }
}

impl SchemaCompiler {
    pub fn new(domain: &Domain, problem: &Problem) -> Self {
        let mut compiler = Self::default();
        domain.actions.iter().for_each(|action| note_changed(&action.effect, &mut compiler.fluents));
        compiler.fluents.extend(domain.derivations.iter().map(|each| each.predicate.clone()));
        let ancestors = domain.supertypes();
        for object in domain.constants.iter().chain(&problem.objects) {
            let symbol = compiler.symbol(&object.name);
            for kind in object.types.iter().flat_map(|kind| ancestors(kind)) {
                compiler.members.entry(kind.to_owned()).or_default().push(symbol);
            }
        }
        compiler
    }

    pub fn symbol(&mut self, name: &str) -> SymbolId {
        self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.to_owned()).0) as SymbolId
    }

    pub fn range(&self, variable: &TypedName) -> ObjectList {
        let all = variable.types.iter().filter_map(|kind| self.members.get(kind)).flatten();
        all.copied().sorted_unstable().dedup().collect()
    }

    /// Compiles something with these variables in scope.
    pub fn binding<T>(
        &mut self,
        variables: &[TypedName],
        work: impl FnOnce(&mut Self, Vec<(usize, ObjectList)>) -> T,
    ) -> T {
        let (outer, first) = (self.scope.len(), self.slots);
        self.scope.extend(variables.iter().zip(first..).map(|(typed, slot)| (typed.name.clone(), slot)));
        self.slots += variables.len();
        let bound = (first..).zip(variables.iter().map(|typed| self.range(typed))).collect();
        let result = work(self, bound);
        self.scope.truncate(outer);
        result
    }

    fn literal(&mut self, atom: &Atom, value: bool) -> LiftedLiteral {
        let kind = match &atom.predicate {
            predicate if predicate == EQUALS => PredicateKind::Equality,
            predicate if self.fluents.contains(predicate) => PredicateKind::Fluent,
            _ => PredicateKind::Static,
        };
        let term = |name: &String| match self.scope.iter().rfind(|(known, _)| known == name) {
            Some(&(_, slot)) => CompiledTerm::Bound(slot),
            None => CompiledTerm::Fixed(self.symbol(name)),
        };
        LiftedLiteral { terms: chain([&atom.predicate], &atom.terms).map(term).collect(), value, kind }
    }

    /// Compiles the statement that the condition has this value.
    pub fn form(&mut self, condition: &Condition, value: bool) -> CompiledCondition {
        let is_all = value == matches!(condition, Condition::And(_) | Condition::Forall(..));
        let joined = |parts| CompiledCondition::Joined { is_all, parts };
        match condition {
            Condition::Atom(atom) => CompiledCondition::Literal(self.literal(atom, value)),
            Condition::Not(inner) => self.form(inner, !value),
            Condition::And(parts) | Condition::Or(parts) => {
                joined(parts.iter().map(|part| self.form(part, value)).collect())
            }
            Condition::Imply(sides) => {
                joined(vec![self.form(&sides[0], !value), self.form(&sides[1], value)])
            }
            Condition::Exists(variables, body) | Condition::Forall(variables, body) => {
                self.binding(variables, |compiler, bound| {
                    let wrap = |body, (slot, range)| CompiledCondition::Quantified {
                        is_all,
                        slot,
                        range,
                        body: Box::new(body),
                    };
                    bound.into_iter().rev().fold(compiler.form(body, value), wrap)
                })
            }
        }
    }

    pub fn costs(&mut self, effect: &Effect) -> Vec<CompiledCost> {
        match effect {
            Effect::Cost(Cost::Number(amount)) => vec![CompiledCost::Number(*amount)],
            Effect::Cost(Cost::Function(function)) => {
                vec![CompiledCost::Function(self.literal(function, true))]
            }
            Effect::And(parts) => parts.iter().flat_map(|part| self.costs(part)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn rules(&mut self, effect: &Effect) -> Vec<CompiledEffect> {
        let condition = CompiledCondition::Joined { is_all: true, parts: Vec::new() };
        let mut rules = vec![CompiledEffect { variables: Vec::new(), condition, literals: Vec::new() }];
        self.gather(effect, 0, &mut rules);
        rules.retain(|rule| !rule.literals.is_empty());
        rules
    }

    fn gather(&mut self, effect: &Effect, rule: usize, rules: &mut Vec<CompiledEffect>) {
        let nested = |rules: &mut Vec<CompiledEffect>| {
            let (variables, condition) = (rules[rule].variables.clone(), rules[rule].condition.clone());
            rules.push(CompiledEffect { variables, condition, literals: Vec::new() });
            rules.len() - 1
        };
        match effect {
            Effect::Set(atom, value) => rules[rule].literals.push(self.literal(atom, *value)),
            Effect::Cost(_) => {}
            Effect::And(parts) => parts.iter().for_each(|part| self.gather(part, rule, rules)),
            Effect::When(condition, inner) => {
                let parts = vec![rules[rule].condition.clone(), self.form(condition, true)];
                let rule = nested(rules);
                rules[rule].condition = CompiledCondition::Joined { is_all: true, parts };
                self.gather(inner, rule, rules);
            }
            Effect::Forall(variables, inner) => self.binding(variables, |compiler, bound| {
                let rule = nested(rules);
                rules[rule].variables.extend(bound);
                compiler.gather(inner, rule, rules);
            }),
        }
    }
}
