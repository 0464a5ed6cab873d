//! Parses the goal of a plan, which is a formula over the queries of one state.

use itertools::Itertools;
use statewalk_ctl::{BinaryOperator, Formula, parse};
use statewalk_diagnostic::Diagnostic;
use statewalk_ui::text::words;
use statewalk_ui::{Handle, Snapshot, Wildcard};

use super::name::{NamePattern, plain};
use super::query::{Query, QueryKind};
use crate::ObservedScreen;

/// Counts above this are not told apart.
pub const MOST_COUNTED: usize = 64;

#[derive(Clone, Debug)]
pub struct PlanGoal {
    pub text: String,
    pub formula: Formula<Query>,
}

impl PlanGoal {
    pub fn new(text: &str) -> Result<Self, Diagnostic> {
        let expr = parse(text)?;
        let formula = Formula::of(&expr, &mut |leaf| Query::wanted(leaf, text))?;
        if formula.is_temporal() {
            return Err(expr.error("a goal speaks of one state, with no temporal operator"));
        }
        if let Some(query) = formula.atoms().into_iter().find(|query| !query.is_local()) {
            let message = format!("`{query}` cannot be a goal: no one screen shows it");
            return Err(Diagnostic::new(query.span.clone(), message));
        }
        Ok(Self { text: text.trim().to_owned(), formula })
    }
}

/// Returns the number as a word and as a value, if the text has words and one small number, as `3 items left` has.
fn only_number(pattern: &Wildcard) -> Option<(&str, usize)> {
    let word = words(&pattern.0).filter(|word| word.contains(char::is_numeric)).exactly_one().ok()?;
    let number = word.parse().ok()?;
    (number < MOST_COUNTED && pattern.0.contains(char::is_alphabetic)).then_some((word, number))
}

/// What a query is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QueryTopic {
    Enabled,
    Checked,
    /// It comes with a value that would satisfy the query.
    Value(String),
    Used,
    Visible,
    /// A text with one number in it counts too. It reads as that number plus one, or as 0 if it is not shown.
    Count(BinaryOperator, i64),
    /// Which screen is on top.
    Place,
    /// The window or its address, which a dialog does not change.
    Window,
    /// Anything else that is visible.
    View,
}

impl Query {
    pub fn topic(&self) -> QueryTopic {
        match &self.kind {
            QueryKind::Enabled => QueryTopic::Enabled,
            QueryKind::Checked => QueryTopic::Checked,
            QueryKind::Says(text) => QueryTopic::Value(text.trim().to_owned()),
            QueryKind::Amount(operator, number) => {
                let step = i64::from(*operator == BinaryOperator::Greater)
                    - i64::from(*operator == BinaryOperator::Less);
                QueryTopic::Value(number.saturating_add(step).to_string())
            }
            QueryKind::Used => QueryTopic::Used,
            QueryKind::Visible => QueryTopic::Visible,
            QueryKind::Count(operator, number) => QueryTopic::Count(*operator, *number),
            QueryKind::Text(pattern) if let Some((_, number)) = only_number(pattern) => {
                QueryTopic::Count(BinaryOperator::Equal, number as i64 + 1)
            }
            QueryKind::Window | QueryKind::Url(_) => QueryTopic::Window,
            QueryKind::Screen | QueryKind::Home | QueryKind::Modal => QueryTopic::Place,
            _ => QueryTopic::View,
        }
    }

    /// Returns a count, or else 1 if the query holds. `supposed` is the query with the texts that were really typed.
    pub(crate) fn reading(&self, supposed: &Self, observed: &ObservedScreen, is_home: bool) -> usize {
        let (snapshot, holds) =
            (&observed.snapshot, |query: &Self| query.read(observed, is_home) == Some(true));
        let is_true = || holds(self) || (!supposed.asks_as(self) && holds(supposed));
        match &self.kind {
            QueryKind::Count(..) => self.count(snapshot).max(supposed.count(snapshot)),
            QueryKind::Text(pattern) if let Some((word, number)) = only_number(pattern) => {
                let says = |other: &str| holds(&self.quoting(word, other));
                let shown = snapshot.top().flat_map(|(_, widget)| words(&widget.name));
                let others =
                    shown.filter_map(|word| word.parse().ok()).filter(|&other| other <= MOST_COUNTED);
                let other = || others.sorted().rev().dedup().find(|other: &usize| says(&other.to_string()));
                match is_true() {
                    true => number + 1,
                    false if says("*") => other().map_or(0, |number| number + 1),
                    false => 0,
                }
            }
            _ => usize::from(is_true()),
        }
    }

    pub fn asks_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name
    }

    /// Returns the widgets that show the query to be true or false.
    pub fn witnesses(&self, snapshot: &Snapshot) -> Vec<Handle> {
        let QueryKind::Text(pattern) = &self.kind else { return self.named(snapshot).collect() };
        let saying = snapshot.top().filter(|(_, widget)| !widget.covered && pattern.matches(&widget.name));
        saying.map(|(handle, _)| handle).collect()
    }

    /// Whether it asks for a screen or window whose name starts as this control's does.
    pub(crate) fn names_window_after(&self, control: &str) -> bool {
        let (QueryKind::Screen | QueryKind::Window, Some(name)) = (&self.kind, &self.name) else {
            return false;
        };
        words(&plain(&name.written)).chain([""]).zip(words(&plain(control))).all(|(own, other)| own == other)
            && control.contains(char::is_alphabetic)
    }

    /// Returns the query with `new` wherever it quotes `old`.
    pub(crate) fn quoting(&self, old: &str, new: &str) -> Self {
        let mut query = self.clone();
        match (&mut query.kind, &mut query.name) {
            (QueryKind::Text(pattern) | QueryKind::Url(pattern), _) => {
                pattern.0 = pattern.0.replace(old, new)
            }
            (QueryKind::Says(_) | QueryKind::Amount(..), _) | (_, None) => {}
            (_, Some(name)) => *name = NamePattern::new(&name.written.replace(old, new)),
        }
        query
    }
}
