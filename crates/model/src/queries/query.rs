//! Defines and parses what can be asked of one state.

use std::fmt;
use std::ops::Range;

use statewalk_ctl::{BinaryOperator, Expr, ExprKind, Formula};
use statewalk_diagnostic::{Diagnostic, did_you_mean};
use statewalk_ui::Wildcard;

use super::name::NamePattern;

const FUNCTIONS: [&str; 9] =
    ["screen", "window", "visible", "enabled", "checked", "value", "count", "text", "url"];
const WORDS: [(&str, QueryKind); 6] = [
    ("home", QueryKind::Home),
    ("modal", QueryKind::Modal),
    ("deadlock", QueryKind::Deadlock),
    ("leaves", QueryKind::Leaves),
    ("ended", QueryKind::Ended),
    ("file", QueryKind::File),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum QueryKind {
    Screen(NamePattern),
    Window(NamePattern),
    Visible(NamePattern),
    Enabled(NamePattern),
    Checked(NamePattern),
    /// A plan has used the control. Only a goal can ask this.
    Used(NamePattern),
    Says(NamePattern, String),
    /// A field's content as a number.
    Amount(NamePattern, BinaryOperator, i64),
    Count(NamePattern, BinaryOperator, i64),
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
    pub(super) kind: QueryKind,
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
    /// Parses a leaf of the formula whose text is `source`.
    pub fn of(leaf: &Expr, source: &str) -> Result<Formula<Self>, Diagnostic> {
        let atom = |kind, named: &Expr| {
            Formula::Atom(Self { kind, text: source[leaf.span.clone()].to_owned(), span: named.span.clone() })
        };
        match &leaf.kind {
            ExprKind::Name(word) => match WORDS.iter().find(|(known, _)| known == word) {
                Some((_, kind)) => Ok(atom(kind.clone(), leaf)),
                None if ["true", "false"].contains(&word.as_str()) => Ok(Formula::Constant(word == "true")),
                None => Err(unknown(word, leaf)),
            },
            ExprKind::Call(function, arguments) => {
                let (name, named) = argument(function, arguments, leaf)?;
                Ok(atom(test(function, name).ok_or_else(|| needs_comparison(function, leaf))?, named))
            }
            ExprKind::Binary(operator, sides) if operator.accepts(std::cmp::Ordering::Equal).is_some() => {
                Self::comparison(*operator, &sides[0], &sides[1], source)
            }
            ExprKind::Text(name) => {
                Err(leaf
                    .error(format!("a name needs a query, such as screen({name:?}) or visible({name:?})")))
            }
            _ => Err(leaf.error("expected a query, such as screen(\"Cart\") or count(\"Remove\") > 1")),
        }
    }

    fn comparison(
        operator: BinaryOperator,
        left: &Expr,
        right: &Expr,
        source: &str,
    ) -> Result<Formula<Self>, Diagnostic> {
        let is_equality = matches!(operator, BinaryOperator::Equal | BinaryOperator::Unequal);
        let signed =
            |formula: Formula<Self>| if operator == BinaryOperator::Unequal { !formula } else { formula };
        match (&left.kind, &right.kind) {
            // NuSMV binds `!` to the left side alone, which could mean nothing here.
            (ExprKind::Not(inner), ExprKind::Text(_) | ExprKind::Number(_)) => {
                Ok(!Self::comparison(operator, inner, right, source)?)
            }
            (ExprKind::Text(_) | ExprKind::Number(_), ExprKind::Call(..)) => {
                Err(left.error("write the query first, and then its value"))
            }
            (ExprKind::Call(function, arguments), literal @ (ExprKind::Text(_) | ExprKind::Number(_))) => {
                let (name, named) = argument(function, arguments, left)?;
                let (name, own) =
                    (NamePattern::new(name), if is_equality { BinaryOperator::Equal } else { operator });
                let kind = match (function.as_str(), literal) {
                    ("count", ExprKind::Number(number)) => QueryKind::Count(name, own, *number),
                    ("value", ExprKind::Number(number)) => QueryKind::Amount(name, own, *number),
                    ("value", ExprKind::Text(text)) if is_equality => QueryKind::Says(name, text.clone()),
                    ("count" | "value", _) => return Err(right.error("expected a number")),
                    _ => {
                        return Err(left.error(format!(
                            "`{function}` is true or false; only value and count are compared"
                        )));
                    }
                };
                let [query, value] = [left, right].map(|side| &source[side.span.clone()]);
                let text = format!("{query} {own} {value}");
                Ok(signed(Formula::Atom(Self { kind, text, span: named.span.clone() })))
            }
            _ => {
                let side = |expr| Formula::of(expr, &mut |leaf| Self::of(leaf, source));
                let sides = Box::new([side(left)?, side(right)?]);
                if is_equality {
                    Ok(signed(Formula::Iff(sides)))
                } else {
                    Err(left.error("only value and count have an order"))
                }
            }
        }
    }

    /// Does the same as [`Query::of`] for the leaf of a goal.
    pub(super) fn wanted(leaf: &Expr, source: &str) -> Result<Formula<Self>, Diagnostic> {
        match &leaf.kind {
            ExprKind::Call(function, arguments) if function == "used" => {
                let (name, named) = only_name(function, arguments, leaf)?;
                let (kind, text) =
                    (QueryKind::Used(NamePattern::new(name)), source[leaf.span.clone()].to_owned());
                Ok(Formula::Atom(Self { kind, text, span: named.span.clone() }))
            }
            _ => Self::of(leaf, source),
        }
    }

    /// Writes the query that applies this function to a name from the app.
    pub fn spell(function: &str, name: &str) -> String {
        let name = name.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
        format!("{function}(\"{}\")", if name.trim().is_empty() { "*" } else { &name })
    }

    /// Whether one snapshot is enough to answer it.
    pub fn is_local(&self) -> bool {
        !matches!(self.kind, QueryKind::Deadlock | QueryKind::Leaves)
    }

    pub(super) fn name(&self) -> Option<&NamePattern> {
        match &self.kind {
            QueryKind::Screen(name)
            | QueryKind::Window(name)
            | QueryKind::Visible(name)
            | QueryKind::Enabled(name)
            | QueryKind::Checked(name)
            | QueryKind::Used(name) => Some(name),
            QueryKind::Says(name, _) | QueryKind::Amount(name, ..) | QueryKind::Count(name, ..) => Some(name),
            _ => None,
        }
    }
}

fn test(function: &str, name: &str) -> Option<QueryKind> {
    Some(match function {
        "screen" => QueryKind::Screen(NamePattern::new(name)),
        "window" => QueryKind::Window(NamePattern::new(name)),
        "visible" => QueryKind::Visible(NamePattern::new(name)),
        "enabled" => QueryKind::Enabled(NamePattern::new(name)),
        "checked" => QueryKind::Checked(NamePattern::new(name)),
        "text" => QueryKind::Text(Wildcard(name.to_owned())),
        "url" => QueryKind::Url(Wildcard(name.to_owned())),
        _ => return None,
    })
}

fn needs_comparison(function: &str, call: &Expr) -> Diagnostic {
    let example = if function == "count" { "count(\"Remove\") > 1" } else { "value(\"Name\") = \"Ada\"" };
    call.error(format!("`{function}` needs a comparison, as in {example}"))
}

fn argument<'e>(
    function: &str,
    arguments: &'e [Expr],
    call: &Expr,
) -> Result<(&'e str, &'e Expr), Diagnostic> {
    if FUNCTIONS.contains(&function) {
        only_name(function, arguments, call)
    } else {
        Err(unknown(function, call))
    }
}

fn only_name<'e>(
    function: &str,
    arguments: &'e [Expr],
    call: &Expr,
) -> Result<(&'e str, &'e Expr), Diagnostic> {
    match arguments {
        [named @ Expr { kind: ExprKind::Text(name), .. }] if !name.trim().is_empty() => Ok((name, named)),
        _ => Err(call.error(format!("`{function}` takes one name in quotes, as in {function}(\"Save\")"))),
    }
}

fn unknown(word: &str, at: &Expr) -> Diagnostic {
    let known =
        FUNCTIONS.into_iter().chain(WORDS.map(|(word, _)| word)).chain(["AG", "AF", "AX", "EG", "EF", "EX"]);
    let message = match (FUNCTIONS.contains(&word), WORDS.iter().any(|(known, _)| *known == word)) {
        (true, _) => format!("`{word}` takes a name, as in {word}(\"Save\")"),
        (_, true) => format!("`{word}` takes no name and no brackets"),
        _ => format!("there is no query `{word}`{}", did_you_mean(word, known, '`')),
    };
    Diagnostic::new(at.span.start..at.span.start + word.len(), message)
}
