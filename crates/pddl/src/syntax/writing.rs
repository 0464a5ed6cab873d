//! Writes PDDL for people to read and edit.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use super::one_line;
use crate::{Action, Atom, Condition, Cost, Domain, Effect, Problem, TOTAL_COST, TypedName};

const WIDTH: usize = 110;

fn form<T: Display>(head: &str, parts: &[T]) -> String {
    parts.iter().fold(format!("({head}"), |text, part| format!("{text} {part}")) + ")"
}

/// Writes one line if that fits after `taken` columns, and else a line for each part.
fn spread<T: Display>(head: &str, parts: &[T], taken: usize) -> String {
    let flat = form(head, parts);
    if taken + flat.len() <= WIDTH {
        return flat;
    }
    parts.iter().fold(format!("({head}"), |text, part| format!("{text}\n      {part}")) + ")"
}

fn list(variables: &[TypedName]) -> String {
    format!("({})", variables.iter().map(TypedName::to_string).join(" "))
}

/// An app's text stays inside the comment, and in ASCII, which is all that some planners read.
fn comment(text: &str) -> String {
    format!("; {}", one_line(text, 300).replace('…', "...").replace(|c: char| !c.is_ascii(), "?"))
}

fn section<T: Display>(f: &mut Formatter<'_>, keyword: &str, lines: &[T]) -> fmt::Result {
    write!(f, "  ({keyword}")?;
    lines.iter().try_for_each(|line| write!(f, "\n    {line}"))?;
    writeln!(f, "\n  )")
}

impl Display for TypedName {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.types[..] {
            [one] => write!(f, "{} - {one}", self.name),
            several => write!(f, "{} - {}", self.name, form("either", several)),
        }
    }
}

impl Display for Atom {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&form(&self.predicate, &self.terms))
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom(atom) => atom.fmt(f),
            Self::Not(inner) => write!(f, "(not {inner})"),
            Self::And(parts) => f.write_str(&form("and", parts)),
            Self::Or(parts) => f.write_str(&form("or", parts)),
            Self::Imply(sides) => f.write_str(&form("imply", &sides[..])),
            Self::Exists(variables, body) => write!(f, "(exists {} {body})", list(variables)),
            Self::Forall(variables, body) => write!(f, "(forall {} {body})", list(variables)),
        }
    }
}

impl Display for Effect {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Set(atom, true) => atom.fmt(f),
            Self::Set(atom, false) => write!(f, "(not {atom})"),
            Self::And(parts) => f.write_str(&form("and", parts)),
            Self::Cost(Cost::Number(amount)) => write!(f, "(increase ({TOTAL_COST}) {amount})"),
            Self::Cost(Cost::Function(amount)) => write!(f, "(increase ({TOTAL_COST}) {amount})"),
            Self::When(condition, effect) => write!(f, "(when {condition} {effect})"),
            Self::Forall(variables, body) => write!(f, "(forall {} {body})", list(variables)),
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.remarks.iter().try_for_each(|remark| writeln!(f, "  {}", comment(remark)))?;
        let precondition = match &self.precondition {
            Condition::And(parts) => spread("and", parts, "    :precondition ".len()),
            other => other.to_string(),
        };
        let effect = match &self.effect {
            Effect::And(parts) => spread("and", parts, "    :effect ".len()),
            other => other.to_string(),
        };
        writeln!(f, "  (:action {}\n    :parameters {}", self.name, list(&self.parameters))?;
        writeln!(f, "    :precondition {precondition}\n    :effect {effect})")
    }
}

impl Display for Domain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let costs = if self.functions.is_empty() { "" } else { " :action-costs" };
        let derived = if self.derivations.is_empty() { "" } else { " :derived-predicates" };
        writeln!(f, "(define (domain {})\n  (:requirements :adl{costs}{derived})", self.name)?;
        for (keyword, all) in [(":types", &self.types), (":constants", &self.constants)] {
            if !all.is_empty() {
                section(f, keyword, all)?;
            }
        }
        let predicates =
            self.predicates.iter().map(|declared| match form(&declared.name, &declared.parameters) {
                bare if declared.remark.is_empty() => bare,
                bare => format!("{bare:<40} {}", comment(&declared.remark)),
            });
        section(f, ":predicates", &predicates.collect::<Vec<_>>())?;
        if !self.functions.is_empty() {
            section(
                f,
                ":functions",
                &self.functions.iter().map(|each| form(&each.name, &each.parameters)).collect_vec(),
            )?;
        }
        for each in &self.derivations {
            writeln!(f, "  (:derived {} {})", form(&each.predicate, &each.parameters), each.condition)?;
        }
        self.actions.iter().try_for_each(|action| write!(f, "\n{action}"))?;
        writeln!(f, ")")
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "(define (problem {})\n  (:domain {})", self.name, self.domain)?;
        if !self.objects.is_empty() {
            section(f, ":objects", &self.objects)?;
        }
        let values = self.values.iter().map(|(function, value)| format!("(= {function} {value})"));
        section(f, ":init", &self.init.iter().map(Atom::to_string).chain(values).collect_vec())?;
        writeln!(f, "  (:goal {})", self.goal)?;
        if self.minimises_cost {
            writeln!(f, "  (:metric minimize ({TOTAL_COST}))")?;
        }
        writeln!(f, ")")
    }
}
