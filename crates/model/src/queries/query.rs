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
    Screen,
    Window,
    Visible,
    Enabled,
    Checked,
    /// A plan has used the control. Only a goal can ask this.
    Used,
    Says(String),
    /// A field's content as a number.
    Amount(BinaryOperator, i64),
    Count(BinaryOperator, i64),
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
    /// The screen, window or widget that it asks about.
    pub(super) name: Option<NamePattern>,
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
    /// `named` is the query's argument, or its own word if it has none.
    fn atom(kind: QueryKind, named: &Expr, text: &str) -> Formula<Self> {
        let name = match (&kind, &named.kind) {
            (QueryKind::Text(_) | QueryKind::Url(_), _) => None,
            (_, ExprKind::Text(name)) => Some(NamePattern::new(name)),
            _ => None,
        };
        Formula::Atom(Self { kind, name, text: text.to_owned(), span: named.span.clone() })
    }

    /// Parses a leaf of the formula whose text is `source`.
    pub fn of(leaf: &Expr, source: &str) -> Result<Formula<Self>, Diagnostic> {
        match &leaf.kind {
            ExprKind::Name(word) => match WORDS.iter().find(|(known, _)| known == word) {
                Some((_, kind)) => Ok(Self::atom(kind.clone(), leaf, &source[leaf.span.clone()])),
                None if ["true", "false"].contains(&word.as_str()) => Ok(Formula::Constant(word == "true")),
                None => Err(unknown(word, leaf)),
            },
            ExprKind::Call(function, arguments) => {
                let (name, named) = argument(function, arguments, leaf)?;
                let kind = match function.as_str() {
                    "screen" => QueryKind::Screen,
                    "window" => QueryKind::Window,
                    "visible" => QueryKind::Visible,
                    "enabled" => QueryKind::Enabled,
                    "checked" => QueryKind::Checked,
                    "text" => QueryKind::Text(Wildcard(name.to_owned())),
                    "url" => QueryKind::Url(Wildcard(name.to_owned())),
                    "count" => {
                        return Err(leaf.error("`count` needs a comparison, as in count(\"Remove\") > 1"));
                    }
                    _ => {
                        return Err(leaf.error("`value` needs a comparison, as in value(\"Name\") = \"Ada\""));
                    }
                };
                Ok(Self::atom(kind, named, &source[leaf.span.clone()]))
            }
            ExprKind::Binary(operator, sides) if operator.accepts(std::cmp::Ordering::Equal).is_some() => {
                Self::comparison(*operator, &sides[0], &sides[1], source)
            }
            ExprKind::Text(name) => {
                let message = format!("a name needs a query, such as screen({name:?}) or visible({name:?})");
                Err(leaf.error(message))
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
                let (_, named) = argument(function, arguments, left)?;
                let own = if is_equality { BinaryOperator::Equal } else { operator };
                let kind = match (function.as_str(), literal) {
                    ("count", ExprKind::Number(number)) => QueryKind::Count(own, *number),
                    ("value", ExprKind::Number(number)) => QueryKind::Amount(own, *number),
                    ("value", ExprKind::Text(text)) if is_equality => QueryKind::Says(text.clone()),
                    ("count" | "value", _) => return Err(right.error("expected a number")),
                    _ => {
                        let message =
                            format!("`{function}` is true or false; only value and count are compared");
                        return Err(left.error(message));
                    }
                };
                let [query, value] = [left, right].map(|side| &source[side.span.clone()]);
                Ok(signed(Self::atom(kind, named, &format!("{query} {own} {value}"))))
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
                let (_, named) = only_name(function, arguments, leaf)?;
                Ok(Self::atom(QueryKind::Used, named, &source[leaf.span.clone()]))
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
}

/// A name in quotes, and the expression that holds it.
type Argument<'e> = (&'e str, &'e Expr);

fn argument<'e>(function: &str, arguments: &'e [Expr], call: &Expr) -> Result<Argument<'e>, Diagnostic> {
    if !FUNCTIONS.contains(&function) {
        return Err(unknown(function, call));
    }
    only_name(function, arguments, call)
}

fn only_name<'e>(function: &str, arguments: &'e [Expr], call: &Expr) -> Result<Argument<'e>, Diagnostic> {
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
