//! Where a plan is to end up: a formula over the queries of one state.

use std::collections::BTreeSet;

use statewalk_ctl::{Formula, Operator, parse};
use statewalk_diagnostic::Fault;
use statewalk_ui::text::words;
use statewalk_ui::{Handle, Snapshot, Wildcard};

use super::name::{Name, plain};
use super::query::{Ask, Query};
use crate::Scene;

/// A count is told apart up to here.
pub const MOST_COUNTED: usize = 64;

#[derive(Clone, Debug)]
pub struct Goal {
    pub text: String,
    pub formula: Formula<Query>,
}

impl Goal {
    pub fn new(text: &str) -> Result<Self, Fault> {
        let expr = parse(text)?;
        let formula = Formula::of(&expr, &mut |leaf| Query::wanted(leaf, text))?;
        if formula.is_temporal() {
            return Err(expr.fault("a goal speaks of one state, with no temporal operator"));
        }
        match formula.atoms().into_iter().find(|query| !query.is_local()) {
            Some(query) => Err(Fault::new(
                query.span.clone(),
                format!("`{query}` cannot be a goal: no one screen shows it"),
            )),
            None => Ok(Self { text: text.trim().to_owned(), formula }),
        }
    }
}

/// The word and its value, where a text has wording and just one small number, as `3 items left` does.
fn only_number(pattern: &Wildcard) -> Option<(&str, usize)> {
    let mut numbers = words(&pattern.0).filter(|word| word.contains(char::is_numeric));
    let word =
        numbers.next().filter(|_| numbers.next().is_none() && pattern.0.contains(char::is_alphabetic))?;
    Some((word, word.parse().ok().filter(|&number| number < MOST_COUNTED)?))
}

/// What a query speaks of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    Enabled,
    Checked,
    /// With a value that would meet it.
    Value(String),
    Used,
    Visible,
    /// A text with one number in it reads as one more than the number that stands there, or as 0.
    Count(Operator, i64),
    /// Which screen is on top.
    Place,
    /// The window or its address, which a dialog leaves as they are.
    Window,
    /// Anything else that is in sight.
    View,
}

impl Query {
    pub fn topic(&self) -> Topic {
        match &self.ask {
            Ask::Enabled(_) => Topic::Enabled,
            Ask::Checked(_) => Topic::Checked,
            Ask::Says(_, text) => Topic::Value(text.trim().to_owned()),
            Ask::Amount(_, operator, number) => {
                let step = i64::from(*operator == Operator::Greater) - i64::from(*operator == Operator::Less);
                Topic::Value(number.saturating_add(step).to_string())
            }
            Ask::Used(_) => Topic::Used,
            Ask::Visible(_) => Topic::Visible,
            Ask::Count(_, operator, number) => Topic::Count(*operator, *number),
            Ask::Text(pattern) if let Some((_, number)) = only_number(pattern) => {
                Topic::Count(Operator::Equal, number as i64 + 1)
            }
            Ask::Window(_) | Ask::Url(_) => Topic::Window,
            Ask::Screen(_) | Ask::Home | Ask::Modal => Topic::Place,
            _ => Topic::View,
        }
    }

    /// A count, or else 1 where it holds. `supposed` is the query as it would read with the texts that were typed.
    pub(crate) fn reading(&self, supposed: &Self, scene: &Scene, is_home: bool) -> usize {
        let (snapshot, holds) = (&scene.snapshot, |query: &Self| query.read(scene, is_home) == Some(true));
        let is_true = || holds(self) || (!supposed.asks_as(self) && holds(supposed));
        match &self.ask {
            Ask::Count(..) => self.count(snapshot).max(supposed.count(snapshot)),
            Ask::Text(pattern) if let Some((word, number)) = only_number(pattern) => {
                let says = |other: &str| holds(&self.quoting(word, other));
                let shown = snapshot.top().flat_map(|(_, widget)| words(&widget.name));
                let others: BTreeSet<usize> = shown
                    .filter_map(|word| word.parse().ok())
                    .filter(|&other| other <= MOST_COUNTED)
                    .collect();
                let other =
                    || others.into_iter().rev().filter(|_| says("*")).find(|other| says(&other.to_string()));
                is_true().then_some(number).or_else(other).map_or(0, |number| number + 1)
            }
            _ => usize::from(is_true()),
        }
    }

    pub fn asks_as(&self, other: &Self) -> bool {
        self.ask == other.ask
    }

    /// The widgets that show it to be true, or else false.
    pub fn witnesses(&self, snapshot: &Snapshot) -> Vec<Handle> {
        match &self.ask {
            Ask::Text(pattern) => {
                let saying =
                    snapshot.top().filter(|(_, widget)| !widget.covered && pattern.matches(&widget.name));
                saying.map(|(handle, _)| handle).collect()
            }
            _ => self.named(snapshot).collect(),
        }
    }

    /// Whether it asks for a screen or window whose name starts as this control's does.
    pub(crate) fn names_window_after(&self, control: &str) -> bool {
        let (Ask::Screen(name) | Ask::Window(name)) = &self.ask else { return false };
        words(&plain(&name.written)).chain([""]).zip(words(&plain(control))).all(|(own, other)| own == other)
            && control.contains(char::is_alphabetic)
    }

    /// With another text wherever it quotes this one.
    pub(crate) fn quoting(&self, old: &str, new: &str) -> Self {
        let name = |name: &Name| Name::new(&name.written.replace(old, new));
        let ask = match &self.ask {
            Ask::Screen(own) => Ask::Screen(name(own)),
            Ask::Window(own) => Ask::Window(name(own)),
            Ask::Visible(own) => Ask::Visible(name(own)),
            Ask::Enabled(own) => Ask::Enabled(name(own)),
            Ask::Checked(own) => Ask::Checked(name(own)),
            Ask::Used(own) => Ask::Used(name(own)),
            Ask::Count(own, operator, number) => Ask::Count(name(own), *operator, *number),
            Ask::Text(pattern) => Ask::Text(Wildcard(pattern.0.replace(old, new))),
            Ask::Url(pattern) => Ask::Url(Wildcard(pattern.0.replace(old, new))),
            other => other.clone(),
        };
        let mut query = self.clone();
        query.ask = ask;
        query
    }
}
