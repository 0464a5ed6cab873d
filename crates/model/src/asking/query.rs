//! What can be asked of one state, and how it is written.

use std::fmt;
use std::ops::Range;

use statewalk_ctl::{Expr, Formula, Kind, Operator};
use statewalk_diagnostic::{Fault, did_you_mean};
use statewalk_ui::Wildcard;

use super::name::Name;

const FUNCTIONS: [&str; 9] =
    ["screen", "window", "visible", "enabled", "checked", "value", "count", "text", "url"];
const WORDS: [(&str, Ask); 6] = [
    ("home", Ask::Home),
    ("modal", Ask::Modal),
    ("deadlock", Ask::Deadlock),
    ("leaves", Ask::Leaves),
    ("ended", Ask::Ended),
    ("file", Ask::File),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ask {
    Screen(Name),
    Window(Name),
    Visible(Name),
    Enabled(Name),
    Checked(Name),
    /// Only in a goal: that a plan has worked the control.
    Used(Name),
    Says(Name, String),
    /// A field's content as a number.
    Amount(Name, Operator, i64),
    Count(Name, Operator, i64),
    Text(Wildcard),
    Url(Wildcard),
    Home,
    Modal,
    Ended,
    File,
    Deadlock,
    Leaves,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub(super) ask: Ask,
    text: String,
    /// Where its name stands in the formula.
    pub(super) span: Range<usize>,
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Query {
    /// A leaf of the formula whose text is `source`.
    pub fn of(leaf: &Expr, source: &str) -> Result<Formula<Self>, Fault> {
        let atom = |ask, named: &Expr| {
            Formula::Atom(Self { ask, text: source[leaf.span.clone()].to_owned(), span: named.span.clone() })
        };
        match &leaf.kind {
            Kind::Name(word) => match WORDS.iter().find(|(known, _)| known == word) {
                Some((_, ask)) => Ok(atom(ask.clone(), leaf)),
                None if ["true", "false"].contains(&word.as_str()) => Ok(Formula::Constant(word == "true")),
                None => Err(unknown(word, leaf)),
            },
            Kind::Call(function, arguments) => {
                let (name, named) = argument(function, arguments, leaf)?;
                Ok(atom(test(function, name).ok_or_else(|| needs_comparison(function, leaf))?, named))
            }
            Kind::Binary(operator, sides) if operator.accepts(std::cmp::Ordering::Equal).is_some() => {
                Self::comparison(*operator, &sides[0], &sides[1], source)
            }
            Kind::Text(name) => {
                Err(leaf
                    .fault(format!("a name needs a query, such as screen({name:?}) or visible({name:?})")))
            }
            _ => Err(leaf.fault("expected a query, such as screen(\"Cart\") or count(\"Remove\") > 1")),
        }
    }

    fn comparison(
        operator: Operator,
        left: &Expr,
        right: &Expr,
        source: &str,
    ) -> Result<Formula<Self>, Fault> {
        let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
        let signed = |formula: Formula<Self>| if operator == Operator::Unequal { !formula } else { formula };
        match (&left.kind, &right.kind) {
            // NuSMV binds `!` to the left side alone, which could mean nothing here.
            (Kind::Not(inner), Kind::Text(_) | Kind::Number(_)) => {
                Ok(!Self::comparison(operator, inner, right, source)?)
            }
            (Kind::Text(_) | Kind::Number(_), Kind::Call(..)) => {
                Err(left.fault("write the query first, and then its value"))
            }
            (Kind::Call(function, arguments), literal @ (Kind::Text(_) | Kind::Number(_))) => {
                let (name, named) = argument(function, arguments, left)?;
                let (name, own) = (Name::new(name), if is_equality { Operator::Equal } else { operator });
                let ask = match (function.as_str(), literal) {
                    ("count", Kind::Number(number)) => Ask::Count(name, own, *number),
                    ("value", Kind::Number(number)) => Ask::Amount(name, own, *number),
                    ("value", Kind::Text(text)) if is_equality => Ask::Says(name, text.clone()),
                    ("count" | "value", _) => return Err(right.fault("expected a number")),
                    _ => {
                        return Err(left.fault(format!(
                            "`{function}` is true or false; only value and count are compared"
                        )));
                    }
                };
                let [query, value] = [left, right].map(|side| &source[side.span.clone()]);
                let text = format!("{query} {own} {value}");
                Ok(signed(Formula::Atom(Self { ask, text, span: named.span.clone() })))
            }
            _ => {
                let side = |expr| Formula::of(expr, &mut |leaf| Self::of(leaf, source));
                let sides = Box::new([side(left)?, side(right)?]);
                if is_equality {
                    Ok(signed(Formula::Iff(sides)))
                } else {
                    Err(left.fault("only value and count have an order"))
                }
            }
        }
    }

    /// As [`Query::of`], for the leaf of a goal.
    pub(super) fn wanted(leaf: &Expr, source: &str) -> Result<Formula<Self>, Fault> {
        match &leaf.kind {
            Kind::Call(function, arguments) if function == "used" => {
                let (name, named) = only_name(function, arguments, leaf)?;
                let (ask, text) = (Ask::Used(Name::new(name)), source[leaf.span.clone()].to_owned());
                Ok(Formula::Atom(Self { ask, text, span: named.span.clone() }))
            }
            _ => Self::of(leaf, source),
        }
    }

    /// The query of this function about a name that came from the app.
    pub fn spell(function: &str, name: &str) -> String {
        let name = name.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        format!("{function}(\"{}\")", if name.trim().is_empty() { "*" } else { &name })
    }

    /// Whether one snapshot is enough to answer it.
    pub fn is_local(&self) -> bool {
        !matches!(self.ask, Ask::Deadlock | Ask::Leaves)
    }

    pub(super) fn name(&self) -> Option<&Name> {
        match &self.ask {
            Ask::Screen(name)
            | Ask::Window(name)
            | Ask::Visible(name)
            | Ask::Enabled(name)
            | Ask::Checked(name)
            | Ask::Used(name) => Some(name),
            Ask::Says(name, _) | Ask::Amount(name, ..) | Ask::Count(name, ..) => Some(name),
            _ => None,
        }
    }
}

fn test(function: &str, name: &str) -> Option<Ask> {
    Some(match function {
        "screen" => Ask::Screen(Name::new(name)),
        "window" => Ask::Window(Name::new(name)),
        "visible" => Ask::Visible(Name::new(name)),
        "enabled" => Ask::Enabled(Name::new(name)),
        "checked" => Ask::Checked(Name::new(name)),
        "text" => Ask::Text(Wildcard(name.to_owned())),
        "url" => Ask::Url(Wildcard(name.to_owned())),
        _ => return None,
    })
}

fn needs_comparison(function: &str, call: &Expr) -> Fault {
    let example = if function == "count" { "count(\"Remove\") > 1" } else { "value(\"Name\") = \"Ada\"" };
    call.fault(format!("`{function}` needs a comparison, as in {example}"))
}

fn argument<'e>(function: &str, arguments: &'e [Expr], call: &Expr) -> Result<(&'e str, &'e Expr), Fault> {
    if FUNCTIONS.contains(&function) {
        only_name(function, arguments, call)
    } else {
        Err(unknown(function, call))
    }
}

fn only_name<'e>(function: &str, arguments: &'e [Expr], call: &Expr) -> Result<(&'e str, &'e Expr), Fault> {
    match arguments {
        [named @ Expr { kind: Kind::Text(name), .. }] if !name.trim().is_empty() => Ok((name, named)),
        _ => Err(call.fault(format!("`{function}` takes one name in quotes, as in {function}(\"Save\")"))),
    }
}

fn unknown(word: &str, at: &Expr) -> Fault {
    let known =
        FUNCTIONS.into_iter().chain(WORDS.map(|(word, _)| word)).chain(["AG", "AF", "AX", "EG", "EF", "EX"]);
    let message = match (FUNCTIONS.contains(&word), WORDS.iter().any(|(known, _)| *known == word)) {
        (true, _) => format!("`{word}` takes a name, as in {word}(\"Save\")"),
        (_, true) => format!("`{word}` takes no name and no brackets"),
        _ => format!("there is no query `{word}`{}", did_you_mean(word, known, '`')),
    };
    Fault::new(at.span.start..at.span.start + word.len(), message)
}
