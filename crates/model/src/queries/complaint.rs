//! Says in a sentence what is wrong where a question's answer is no.

use itertools::Itertools;
use statewalk_ctl::PathQuantifier::{Exists, ForAll};
use statewalk_ctl::TemporalOperator::{Finally, Globally, Next};
use statewalk_ctl::{Formula, StepBounds};
use statewalk_ui::text::{capitalised, count, one_line};

use super::answer::CtlAnswer;
use super::query::{Query, QueryKind};
use super::question::CtlQuestion;

impl CtlQuestion {
    /// The answer must be one that does not hold.
    pub fn complaint(&self, answer: &CtlAnswer) -> String {
        let screen = answer.evidence.as_ref().and_then(|evidence| evidence.screen.as_ref());
        match (&self.fault, screen.filter(|name| !name.is_empty()), self.formula.as_invariant()) {
            (Some(fault), Some(screen), Some(_)) => format!("On \"{}\", {fault}.", one_line(screen, 80)),
            (Some(fault), ..) => format!("{}.", capitalised(fault)),
            (None, _, Some(inner)) => format!("The app reaches a state where {}.", clause(inner, false)),
            (None, _, None) => format!("At the start, {}.", clause(&self.formula, false)),
        }
    }
}

/// Says that the formula has this value.
fn clause(formula: &Formula<Query>, is: bool) -> String {
    let joined = |parts: &[Formula<Query>], is_each: bool| {
        parts.iter().map(|part| inner_clause(part, is)).join(if is_each { " and " } else { " or " })
    };
    match formula {
        Formula::Constant(value) => format!("{} holds", *value == is),
        Formula::Atom(query) => query_clause(query, is),
        Formula::Not(inner) => clause(inner, !is),
        Formula::All(parts) => joined(parts, is),
        Formula::Any(parts) => joined(parts, !is),
        Formula::Implies(sides) if is => {
            format!("if {}, then {}", clause(&sides[0], true), clause(&sides[1], true))
        }
        Formula::Implies(sides) => format!("{}, but {}", clause(&sides[0], true), clause(&sides[1], false)),
        Formula::Iff(sides) => {
            let how_many = if is { "both or neither" } else { "just one" };
            format!(
                "{how_many} of these is so: {}, and {}",
                inner_clause(&sides[0], true),
                inner_clause(&sides[1], true)
            )
        }
        Formula::Temporal(quantifier, operator, inner) => {
            let (way, bounds, inner_is) = match (quantifier, *operator, is) {
                (Exists, Next, _) => (if is { "some step" } else { "no step" }, None, true),
                (ForAll, Next, _) => (if is { "every step" } else { "some step" }, None, is),
                (Exists, Finally(bounds), _) => (if is { "some way" } else { "no way" }, bounds, true),
                (ForAll, Finally(bounds), _) => {
                    (if is { "every way" } else { "not every way" }, bounds, true)
                }
                (Exists, Globally(bounds), _) => {
                    (if is { "not every way" } else { "every way" }, bounds, false)
                }
                (ForAll, Globally(bounds), _) => (if is { "no way" } else { "some way" }, bounds, false),
            };
            format!("{way} leads{} to a state where {}", within(bounds), inner_clause(inner, inner_is))
        }
        Formula::Until(quantifier, bounds, sides) => {
            let way = match (quantifier, is) {
                (Exists, true) => "some way",
                (Exists, false) => "no way",
                (ForAll, true) => "every way",
                (ForAll, false) => "not every way",
            };
            let [on_the_way, goal] = sides.each_ref().map(|side| inner_clause(side, true));
            format!(
                "{way} leads{} to a state where {goal}, through states where {on_the_way}",
                within(*bounds)
            )
        }
    }
}

/// A clause within another has brackets if it has parts of its own.
fn inner_clause(formula: &Formula<Query>, is: bool) -> String {
    match formula {
        Formula::Not(inner) => inner_clause(inner, !is),
        Formula::All(_) | Formula::Any(_) | Formula::Implies(_) | Formula::Iff(_) => {
            format!("({})", clause(formula, is))
        }
        _ => clause(formula, is),
    }
}

fn within(bounds: Option<StepBounds>) -> String {
    match bounds {
        None => String::new(),
        Some(StepBounds { first: 0, last }) => format!(" within {}", count(last as usize, "step")),
        Some(StepBounds { first, last }) => format!(" in {first} to {last} steps"),
    }
}

fn query_clause(query: &Query, is: bool) -> String {
    let name = query.name.as_ref().map_or(String::new(), |name| format!("\"{}\"", name.written));
    let (verb, shows) = if is { ("is", "shows") } else { ("is not", "does not show") };
    let either = |yes: &str, no: &str| if is { yes } else { no }.to_owned();
    match &query.kind {
        QueryKind::Screen => format!("the screen {verb} {name}"),
        QueryKind::Window => format!("the window {name} {verb} open"),
        QueryKind::Visible => format!("{name} {shows}"),
        QueryKind::Enabled => format!("{name} {verb} enabled"),
        QueryKind::Checked => format!("{name} {verb} checked"),
        QueryKind::Used => format!("{name} {verb} used"),
        QueryKind::Says(value) => format!("the value of {name} {verb} \"{value}\""),
        QueryKind::Amount(operator, number) => format!("the value of {name} {verb} {operator} {number}"),
        QueryKind::Count(operator, number) => format!("the number of {name} {verb} {operator} {number}"),
        QueryKind::Text(text) => format!("the text \"{}\" {shows}", text.0),
        QueryKind::Url(address) => format!("the address {verb} \"{}\"", address.0),
        QueryKind::Home => format!("the screen {verb} the home screen"),
        QueryKind::Modal => either("a modal dialog is open", "no modal dialog is open"),
        QueryKind::Ended => either("the app has quit", "the app still runs"),
        QueryKind::File => either("a file is shown", "no file is shown"),
        QueryKind::Deadlock => either("no action leads on", "some action leads on"),
        QueryKind::Leaves => either("some control leaves the screen", "no control leaves the screen"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_formula_is_told_as_what_happens_instead() {
        for (formula, complaint) in [
            (
                r#"AG (text("Empty") -> !enabled("Pay"))"#,
                r#"The app reaches a state where the text "Empty" shows, but "Pay" is enabled."#,
            ),
            (
                r#"AG (modal -> EBF 0..2 screen("Cart"))"#,
                r#"The app reaches a state where a modal dialog is open, but no way leads within 2 steps to a state where the screen is "Cart"."#,
            ),
            (
                r#"AX (checked("A") | count("Row") > 1)"#,
                r#"At the start, some step leads to a state where ("A" is not checked and the number of "Row" is not > 1)."#,
            ),
            ("EG home", "At the start, every way leads to a state where the screen is not the home screen."),
        ] {
            assert_eq!(CtlQuestion::new(formula).unwrap().complaint(&CtlAnswer::default()), complaint);
        }
    }
}
