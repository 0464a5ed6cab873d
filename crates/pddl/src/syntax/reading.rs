//! Reads a domain or a problem, section by section. Sections may come in any order.

use std::collections::HashSet;
use std::ops::Range;

use statewalk_diagnostic::{Diagnostic, Result, did_you_mean};

use super::formulas::{DeclaredNames, TypedListKind};
use super::sexpr::{self, SExpr, exactly, only};
use crate::strata::strata;
use crate::{Action, Condition, Derivation, Domain, EQUALS, Effect, Predicate, Problem, TOTAL_COST};

/// A feature may be used whether or not it is asked for.
const REQUIREMENTS: &str = ":strips :typing :adl :equality :negative-preconditions :disjunctive-preconditions \
    :existential-preconditions :universal-preconditions :quantified-preconditions :conditional-effects \
    :action-costs :derived-predicates";
const UNSUPPORTED_SECTIONS: [&str; 5] = [":axiom", ":durative-action", ":process", ":event", ":constraints"];
const OF_DOMAIN: [&str; 7] =
    [":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"];
const OF_PROBLEM: [&str; 7] =
    [":domain", ":requirements", ":objects", ":init", ":goal", ":metric", ":length"];
const OF_ACTION: [&str; 3] = [":parameters", ":precondition", ":effect"];

struct DefineForm<'n> {
    name: &'n SExpr,
    /// Each section has its keyword, that word's node, and the rest.
    sections: Vec<(&'n str, &'n SExpr, &'n [SExpr])>,
}

impl<'n> DefineForm<'n> {
    fn new(nodes: &'n [SExpr], kind: &str, allowed: &[&str]) -> Result<Self> {
        let wanted = format!("`(define ({kind} NAME) ...)`");
        // Files of the first competitions open with a form for Lisp.
        let mut nodes = nodes.iter().filter(|node| !matches!(node.form(""), Ok(("in-package", ..))));
        let empty_file = || Diagnostic::new(0..0, format!("the file is empty; expected {wanted}"));
        let whole = nodes.next().ok_or_else(empty_file)?;
        let ("define", _, [title, sections @ ..]) = whole.form(&wanted)? else {
            return Err(whole.unexpected(&wanted));
        };
        let name = match title.form(&format!("`({kind} NAME)`"))? {
            (found, head, parts) if found == kind => only(head, parts, "one name")?,
            (other @ ("domain" | "problem"), head, _) => {
                return Err(head.error(format!("this is a {other}, and a {kind} is wanted")));
            }
            (_, head, _) => return Err(head.unexpected(&format!("`{kind}`"))),
        };
        if let Some(more) = nodes.next() {
            return Err(more.error(format!("the {kind} has ended before this; is there a `)` too many?")));
        }
        let sections = sections.iter().map(|node| node.form("a section")).collect::<Result<Vec<_>>>()?;
        let definition = Self { name, sections };
        definition.check(kind, allowed).map(|()| definition)
    }

    fn check(&self, kind: &str, allowed: &[&str]) -> Result<()> {
        for node in self.section(":requirements") {
            let word = node.word("a requirement such as `:typing`")?;
            if !REQUIREMENTS.split(' ').any(|known| known == word) {
                let message = format!("the requirement `{word}` is not supported; these are: {REQUIREMENTS}");
                return Err(node.error(message));
            }
        }
        let mut seen = HashSet::new();
        for &(word, head, _) in &self.sections {
            if UNSUPPORTED_SECTIONS.contains(&word) {
                return Err(head.error(format!("`{word}` is not supported")));
            } else if !allowed.contains(&word) {
                let suggestion = did_you_mean(word, allowed.iter().copied(), '`');
                return Err(head.error(format!("a {kind} has no section `{word}`{suggestion}")));
            } else if !seen.insert(word) && ![":action", ":derived"].contains(&word) {
                return Err(head.error(format!("`{word}` stands twice")));
            }
        }
        Ok(())
    }

    fn find(&self, keyword: &str) -> Option<(&'n SExpr, &'n [SExpr])> {
        self.each(keyword).next()
    }

    /// The sections that may stand several times, each with the node of its keyword.
    fn each(&self, keyword: &str) -> impl Iterator<Item = (&'n SExpr, &'n [SExpr])> {
        self.sections.iter().filter(move |(word, ..)| *word == keyword).map(|&(_, head, parts)| (head, parts))
    }

    fn section(&self, keyword: &str) -> &'n [SExpr] {
        self.find(keyword).map_or(&[], |(_, parts)| parts)
    }

    fn single(&self, keyword: &str, wanted: &str) -> Result<&'n SExpr> {
        let (head, parts) =
            self.find(keyword).ok_or_else(|| self.name.error(format!("it has no `{keyword}`")))?;
        only(head, parts, wanted)
    }
}

impl Domain {
    pub fn read(text: &str) -> Result<Self> {
        Self::read_with_spans(text).map(|(domain, _)| domain)
    }

    /// Also returns the span of each action's name.
    pub fn read_with_spans(text: &str) -> Result<(Self, Vec<Range<usize>>)> {
        let nodes = sexpr::read(text)?;
        let definition = DefineForm::new(&nodes, "domain", &OF_DOMAIN)?;
        let mut domain = Self { name: definition.name.name("a name")?.to_owned(), ..Self::default() };
        domain.types =
            DeclaredNames::of(&domain).typed(definition.section(":types"), TypedListKind::Types)?;
        let scope = DeclaredNames::of(&domain);
        domain.constants = scope.typed(definition.section(":constants"), TypedListKind::Objects)?;
        domain.predicates = declarations(definition.section(":predicates").iter(), "predicate", &scope)?;
        domain.functions =
            declarations(without_number_types(definition.section(":functions"))?, "function", &scope)?;
        domain.derivations = derivations(&definition, &mut DeclaredNames::of(&domain))?;
        let (mut scope, mut names, mut indices) = (DeclaredNames::of(&domain), HashSet::new(), Vec::new());
        for (head, parts) in definition.each(":action") {
            let (name, parts) = parts.split_first().ok_or_else(|| head.error("an action needs a name"))?;
            indices.push(name.span.clone());
            domain.actions.push(action(new_name(name, "action", &mut names)?, parts, &mut scope)?);
        }
        Ok((domain, indices))
    }
}

fn declarations<'n>(
    nodes: impl IntoIterator<Item = &'n SExpr>,
    what: &str,
    scope: &DeclaredNames,
) -> Result<Vec<Predicate>> {
    let mut names = HashSet::new();
    let declaration = |node: &'n SExpr| {
        let (_, head, parameters) = node.form(&format!("a {what} such as `(name ?x ?y)`"))?;
        let (name, parameters) =
            (new_name(head, what, &mut names)?, scope.typed(parameters, TypedListKind::Variables)?);
        Ok(Predicate { name, parameters, remark: String::new() })
    };
    nodes.into_iter().map(declaration).collect()
}

fn without_number_types(functions: &[SExpr]) -> Result<Vec<&SExpr>> {
    let is_number_type = |node: &SExpr| matches!(node.as_word(), Some("-" | "number" | "-number"));
    let forms: Vec<_> = functions.iter().filter(|node| !is_number_type(node)).collect();
    match forms.iter().find(|node| node.as_word().is_some()) {
        Some(other) => Err(other.error("a function whose value is an object is not supported")),
        None => Ok(forms),
    }
}

fn derivations(definition: &DefineForm<'_>, scope: &mut DeclaredNames) -> Result<Vec<Derivation>> {
    let (mut all, mut heads) = (Vec::new(), Vec::new());
    for (keyword, parts) in definition.each(":derived") {
        let [head, condition] = exactly(keyword, parts, "a predicate with its variables, and one condition")?;
        all.push(scope.derivation(head, condition)?);
        heads.push(head);
    }
    match strata(&all) {
        Err(index) => {
            Err(heads[index].error("this predicate rests on one that is derived from its own negation"))
        }
        Ok(_) => Ok(all),
    }
}

fn is_total_cost_minimised(definition: &DefineForm<'_>) -> Result<bool> {
    match definition.find(":metric") {
        None => Ok(false),
        Some((_, [how, what]))
            if how.as_word() == Some("minimize") && matches!(what.form(""), Ok((TOTAL_COST, _, []))) =>
        {
            Ok(true)
        }
        Some((head, _)) => Err(head.error("a metric other than `minimize (total-cost)` is not supported")),
    }
}

fn new_name<'n>(node: &'n SExpr, what: &str, taken: &mut HashSet<&'n str>) -> Result<String> {
    let name = node.name(&format!("the name of the {what}"))?;
    if !taken.insert(name) {
        return Err(node.error(format!("the {what} `{name}` stands twice")));
    }
    Ok(name.to_owned())
}

fn action(name: String, parts: &[SExpr], scope: &mut DeclaredNames) -> Result<Action> {
    let mut given = [None; OF_ACTION.len()];
    for pair in parts.chunks(2) {
        let wanted = "`:parameters`, `:precondition` or `:effect`";
        let word = pair[0].word(wanted)?;
        let index =
            OF_ACTION.iter().position(|known| *known == word).ok_or_else(|| pair[0].unexpected(wanted))?;
        let value = pair.get(1).ok_or_else(|| pair[0].error(format!("nothing follows `{word}`")))?;
        if given[index].replace(value).is_some() {
            return Err(pair[0].error(format!("`{word}` stands twice")));
        }
    }
    let [parameters, precondition, effect] = given;
    let list = parameters.map_or(Ok(&[][..]), |node| node.list("a list of variables"))?;
    let (parameters, (precondition, effect)) = scope.binding(list, |scope| {
        let precondition = precondition.map_or(Ok(Condition::TRUE), |node| scope.condition(node))?;
        Ok((precondition, effect.map_or(Ok(Effect::And(Vec::new())), |node| scope.effect(node))?))
    })?;
    Ok(Action { name, parameters, precondition, effect, remarks: Vec::new() })
}

impl Problem {
    pub fn read(text: &str, domain: &Domain) -> Result<Self> {
        let nodes = sexpr::read(text)?;
        let definition = DefineForm::new(&nodes, "problem", &OF_PROBLEM)?;
        let named = definition.single(":domain", "one name")?;
        if named.name("a name")? != domain.name {
            return Err(named.error(format!("the domain that was given is `{}`", domain.name)));
        }
        let mut scope = DeclaredNames::of(domain);
        let objects = scope.typed(definition.section(":objects"), TypedListKind::Objects)?;
        scope.declare(&objects);
        let (mut init, mut values) = (Vec::new(), Vec::new());
        for node in definition.section(":init") {
            match node.form("a fact such as `(at a b)`")? {
                // What is not listed is false anyway.
                ("not", head, parts) => drop(scope.fact(only(head, parts, "one fact")?)?),
                (EQUALS, head, parts) if parts.iter().any(|part| part.as_word().is_none()) => {
                    let [function, value] = exactly(head, parts, "a function and a number")?;
                    values.push((scope.function(function)?, value.whole_number()?));
                }
                _ => init.push(scope.fact(node)?),
            }
        }
        let goal = scope.condition(definition.single(":goal", "one condition; join several by `and`")?)?;
        let name = definition.name.name("a name")?.to_owned();
        let minimises_cost = is_total_cost_minimised(&definition)?;
        Ok(Self { name, domain: domain.name.clone(), objects, init, values, goal, minimises_cost })
    }
}
