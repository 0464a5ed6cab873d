//! Reads conditions, effects and typed lists, against what has been declared.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use statewalk_diagnostic::{Diagnostic, Result, did_you_mean};

use super::sexpr::{SExpr, exactly, only};
use crate::{
    Atom, Condition, Cost, Derivation, Domain, EQUALS, Effect, OBJECT, Predicate, TOTAL_COST, TypedName,
};

const NUMERIC: [&str; 9] = ["increase", "decrease", "assign", "scale-up", "scale-down", "<", ">", "<=", ">="];
const NO_NUMBERS: &str =
    "numeric fluents are not supported, other than `(increase (total-cost) ...)` in an effect";
const ARITHMETIC: [&str; 4] = ["+", "-", "*", "/"];
const CONNECTIVES: [&str; 7] = ["and", "or", "not", "imply", "exists", "forall", "when"];
const EXTENSIONS: [&str; 3] = ["preference", "oneof", "probabilistic"];

#[derive(Clone, Copy, PartialEq)]
pub enum TypedListKind {
    Types,
    Objects,
    Variables,
}

#[derive(Default)]
pub struct DeclaredNames {
    /// For each type, itself and all of its supertypes.
    types: HashMap<String, HashSet<String>>,
    /// The types of each object.
    objects: HashMap<String, Vec<String>>,
    predicates: HashMap<String, Vec<TypedName>>,
    derived: HashSet<String>,
    functions: HashMap<String, Vec<TypedName>>,
    variables: Vec<TypedName>,
}

fn unknown<'k>(node: &SExpr, what: &str, name: &str, known: impl Iterator<Item = &'k String>) -> Diagnostic {
    let suggestion = did_you_mean(name, known.map(String::as_str), '`');
    node.error(format!("the {what} `{name}` is not declared{suggestion}"))
}

fn check_count(node: &SExpr, name: &str, wanted: usize, given: usize) -> Result<()> {
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    if wanted == given {
        Ok(())
    } else {
        Err(node.error(format!("`{name}` takes {wanted} {noun}, and has {given} here")))
    }
}

fn has_cost(effect: &Effect) -> bool {
    match effect {
        Effect::And(parts) => parts.iter().any(has_cost),
        other => matches!(other, Effect::Cost(_)),
    }
}

impl DeclaredNames {
    pub fn of(domain: &Domain) -> Self {
        let names =
            domain.types.iter().flat_map(|typed| typed.types.iter().chain([&typed.name])).map(String::as_str);
        let supertypes = domain.supertypes();
        let ancestors =
            |name| (str::to_owned(name), supertypes(name).into_iter().map(str::to_owned).collect());
        let types = names.chain([OBJECT]).map(ancestors).collect();
        let by_name =
            |all: &[Predicate]| all.iter().map(|each| (each.name.clone(), each.parameters.clone())).collect();
        let (predicates, functions) = (by_name(&domain.predicates), by_name(&domain.functions));
        let derived = domain.derivations.iter().map(|each| each.predicate.clone()).collect();
        let mut scope = Self { types, predicates, derived, functions, ..Self::default() };
        scope.declare(&domain.constants);
        scope
    }

    pub fn declare(&mut self, objects: &[TypedName]) {
        objects.iter().for_each(|typed| {
            self.objects.entry(typed.name.clone()).or_default().extend_from_slice(&typed.types)
        });
    }

    pub fn typed(&self, items: &[SExpr], listed: TypedListKind) -> Result<Vec<TypedName>> {
        let (mut all, mut settled, mut items) = (Vec::<TypedName>::new(), 0, items.iter());
        let are_variables = listed == TypedListKind::Variables;
        let wanted = if are_variables { "a variable such as `?x`" } else { "a name" };
        while let Some(item) = items.next() {
            let word = item.word(wanted)?;
            let Some(joined) = word.strip_prefix('-') else {
                if are_variables && !(word.len() > 1 && word.starts_with('?')) {
                    return Err(item.unexpected(wanted));
                }
                all.push(TypedName::new(if are_variables { word } else { item.name(wanted)? }, OBJECT));
                continue;
            };
            let types = match joined {
                _ if settled == all.len() => return Err(item.error("a type follows the names that have it")),
                "" => self.either(items.next().ok_or_else(|| item.error("a type must follow"))?, listed)?,
                _ => vec![self.kind(item, joined, listed)?],
            };
            all[settled..].iter_mut().for_each(|typed| typed.types.clone_from(&types));
            settled = all.len();
        }
        Ok(all)
    }

    fn either(&self, node: &SExpr, listed: TypedListKind) -> Result<Vec<String>> {
        let names = match node.form("a type") {
            Ok(("either", _, names)) if !names.is_empty() => names,
            _ => std::slice::from_ref(node),
        };
        names.iter().map(|name| self.kind(name, name.name("a type")?, listed)).collect()
    }

    fn kind(&self, node: &SExpr, name: &str, listed: TypedListKind) -> Result<String> {
        match listed == TypedListKind::Types || self.types.contains_key(name) {
            true => Ok(name.to_owned()),
            false => Err(unknown(node, "type", name, self.types.keys())),
        }
    }

    /// Reads something with these variables bound.
    pub fn binding<T>(
        &mut self,
        list: &[SExpr],
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<TypedName>, T)> {
        let (variables, outer) = (self.typed(list, TypedListKind::Variables)?, self.variables.len());
        for variable in &variables {
            if self.variables[outer..].iter().any(|other| other.name == variable.name) {
                let again =
                    list.iter().rfind(|node| node.as_word() == Some(&variable.name)).unwrap_or(&list[0]);
                return Err(again.error(format!("`{}` stands twice in this list", variable.name)));
            }
            self.variables.push(variable.clone());
        }
        let inner = read(self)?;
        self.variables.truncate(outer);
        Ok((variables, inner))
    }

    pub fn atom(&self, node: &SExpr) -> Result<Atom> {
        let (predicate, head, terms) = node.form("a fact such as `(at a b)`")?;
        let any_two = [TypedName::new("?a", OBJECT), TypedName::new("?b", OBJECT)];
        let refused = |why: &str| Err(head.error(format!("`{predicate}` {why}")));
        let parameters = match self.predicates.get(predicate) {
            Some(parameters) => &parameters[..],
            None if predicate == EQUALS && terms.iter().all(|term| term.as_word().is_some()) => &any_two,
            None if predicate == EQUALS || NUMERIC.contains(&predicate) => return Err(head.error(NO_NUMBERS)),
            None if CONNECTIVES.contains(&predicate) => return refused("cannot stand here"),
            None if EXTENSIONS.contains(&predicate) => return refused("is not supported"),
            None => return Err(unknown(head, "predicate", predicate, self.predicates.keys())),
        };
        self.call(node, predicate, parameters, terms)
    }

    pub fn function(&self, node: &SExpr) -> Result<Atom> {
        let (name, head, terms) = node.form("a function such as `(length a b)`")?;
        match self.functions.get(name) {
            Some(parameters) => self.call(node, name, parameters, terms),
            None if ARITHMETIC.contains(&name) => Err(head.error("arithmetic is not supported")),
            None => Err(unknown(head, "function", name, self.functions.keys())),
        }
    }

    fn call(&self, node: &SExpr, name: &str, parameters: &[TypedName], terms: &[SExpr]) -> Result<Atom> {
        check_count(node, name, parameters.len(), terms.len())?;
        let terms = terms.iter().zip(parameters).map(|(term, wanted)| self.term(term, &wanted.types));
        Ok(Atom { predicate: name.to_owned(), terms: terms.try_collect()? })
    }

    pub fn derivation(&mut self, head: &SExpr, condition: &SExpr) -> Result<Derivation> {
        let (predicate, name, variables) = head.form("a predicate such as `(above ?x ?y)`")?;
        let (parameters, condition) = self.binding(variables, |scope| scope.condition(condition))?;
        let declared = self.predicates.get(predicate);
        let declared =
            declared.ok_or_else(|| unknown(name, "predicate", predicate, self.predicates.keys()))?;
        check_count(head, predicate, declared.len(), parameters.len())?;
        Ok(Derivation { predicate: predicate.to_owned(), parameters, condition })
    }

    /// A term is refused only if no object could have both its type and one that is `wanted`.
    fn term(&self, node: &SExpr, wanted: &[String]) -> Result<String> {
        let word = node.word("an object or a variable")?;
        let actual = if word.starts_with('?') {
            let known = self.variables.iter().map(|typed| &typed.name);
            let variable = self.variables.iter().rfind(|typed| typed.name == word);
            &variable.ok_or_else(|| unknown(node, "variable", word, known))?.types
        } else {
            self.objects.get(word).ok_or_else(|| unknown(node, "object", word, self.objects.keys()))?
        };
        let has_both = |ancestors: &HashSet<String>| {
            [actual, wanted].iter().all(|kinds| kinds.iter().any(|kind| ancestors.contains(kind)))
        };
        if actual == wanted || self.types.values().any(has_both) {
            return Ok(word.to_owned());
        }
        let (actual, wanted) = (actual.join("` or `"), wanted.join("` or `"));
        Err(node.error(format!("`{word}` has the type `{actual}`, and `{wanted}` is wanted here")))
    }

    /// Reads an atom that may be made true or false.
    pub fn fact(&self, node: &SExpr) -> Result<Atom> {
        match self.atom(node)? {
            atom if atom.predicate == EQUALS => Err(node.error("equality cannot be set")),
            atom if self.derived.contains(&atom.predicate) => {
                Err(node.error("a derived predicate cannot be set"))
            }
            atom => Ok(atom),
        }
    }

    pub fn condition(&mut self, node: &SExpr) -> Result<Condition> {
        if node.is_empty() {
            return Ok(Condition::TRUE);
        }
        let (word, head, parts) = node.form("a condition")?;
        Ok(match word {
            "and" => Condition::And(parts.iter().map(|part| self.condition(part)).try_collect()?),
            "or" => Condition::Or(parts.iter().map(|part| self.condition(part)).try_collect()?),
            "not" => Condition::Not(Box::new(self.condition(only(head, parts, "one condition")?)?)),
            "imply" => {
                let [given, then] = exactly(head, parts, "two conditions")?;
                Condition::Imply(Box::new([self.condition(given)?, self.condition(then)?]))
            }
            "exists" | "forall" => {
                let [list, body] = exactly(head, parts, "a list of variables and one condition")?;
                let (variables, body) =
                    self.binding(list.list("a list of variables")?, |scope| scope.condition(body))?;
                let quantified = if word == "exists" { Condition::Exists } else { Condition::Forall };
                quantified(variables, Box::new(body))
            }
            _ => Condition::Atom(self.atom(node)?),
        })
    }

    pub fn effect(&mut self, node: &SExpr) -> Result<Effect> {
        if node.is_empty() {
            return Ok(Effect::And(Vec::new()));
        }
        let (word, head, parts) = node.form("an effect")?;
        Ok(match word {
            "and" => Effect::And(parts.iter().map(|part| self.effect(part)).collect::<Result<_>>()?),
            "not" => Effect::Set(self.fact(only(head, parts, "one fact")?)?, false),
            "when" => {
                let [condition, effect] = exactly(head, parts, "a condition and one effect")?;
                Effect::When(self.condition(condition)?, Box::new(self.inner_effect(effect)?))
            }
            "forall" => {
                let [list, body] = exactly(head, parts, "a list of variables and one effect")?;
                let (variables, body) =
                    self.binding(list.list("a list of variables")?, |scope| scope.inner_effect(body))?;
                Effect::Forall(variables, Box::new(body))
            }
            "increase" => Effect::Cost(self.cost(head, parts)?),
            _ => Effect::Set(self.fact(node)?, true),
        })
    }

    fn inner_effect(&mut self, node: &SExpr) -> Result<Effect> {
        let effect = self.effect(node)?;
        if has_cost(&effect) {
            Err(node.error("a cost under `when` or `forall` is not supported"))
        } else {
            Ok(effect)
        }
    }

    fn cost(&self, head: &SExpr, parts: &[SExpr]) -> Result<Cost> {
        let [total, amount] = exactly(head, parts, "`(total-cost)` and an amount")?;
        if self.function(total)?.predicate != TOTAL_COST {
            return Err(head.error(NO_NUMBERS));
        } else if amount.as_word().is_some() {
            return amount.whole_number().map(Cost::Number);
        }
        match self.function(amount)? {
            function if function.predicate == TOTAL_COST => Err(amount.error(NO_NUMBERS)),
            function => Ok(Cost::Function(function)),
        }
    }
}
