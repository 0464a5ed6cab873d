//! Where a plan is to end up: a formula over the queries of one state.

use statewalk_ui::text::words;
use statewalk_ui::{Handle, Snapshot, Wildcard};
use statewalk_verify::{Fault, Formula, Operator, parse};

use super::name::{Name, plain};
use super::query::{Ask, Query};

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

/// What a query speaks of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Topic {
    Enabled,
    Checked,
    /// With a value that would meet it.
    Value(String),
    Used,
    Visible,
    Count(Operator, i64),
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
            Ask::Window(_) | Ask::Url(_) => Topic::Window,
            _ => Topic::View,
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
