//! Expresses facts, places and goals as PDDL conditions.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use statewalk_ctl::Formula;
use statewalk_model::moves::MoveHistory;
use statewalk_model::queries::{Query, QueryTopic};
use statewalk_pddl::{Atom, Condition};

use super::facts::of_value;
use super::{FactKind, LearnedOperators, PddlNames};

pub fn flag(name: &str) -> Atom {
    Atom::new(name, &[])
}

/// The parts of a goal that must all hold.
pub fn clauses(formula: &Formula<Query>) -> &[Formula<Query>] {
    if let Formula::All(clauses) = formula { clauses } else { std::slice::from_ref(formula) }
}

impl LearnedOperators {
    pub(crate) fn atom(&self, kind: FactKind) -> Atom {
        let PddlNames { places, controls, values, queries, .. } = &self.names;
        match kind {
            FactKind::Page(place) => Atom::new("page", &[&places[place]]),
            FactKind::Dialog(place) => Atom::new("dialog", &[&places[place]]),
            FactKind::Beneath(place) => Atom::new("beneath", &[&places[place]]),
            FactKind::Filled(control) => Atom::new("filled", &[&controls[control]]),
            FactKind::Empty(control) => Atom::new("empty", &[&controls[control]]),
            FactKind::Checked(control) => Atom::new("checked", &[&controls[control]]),
            FactKind::Chosen(control, value) => Atom::new("chosen", &[&values[control][value]]),
            FactKind::Enabled(control) => Atom::new("enabled", &[&controls[control]]),
            FactKind::Shown(control) => Atom::new("shown", &[&controls[control]]),
            FactKind::Done(control) => Atom::new("done", &[&controls[control]]),
            FactKind::Meets(control, asked) => Atom::new("meets", &[&controls[control], &queries[asked]]),
            FactKind::Holds(asked, 1) => Atom::new("holds", &[&queries[asked]]),
            FactKind::Holds(asked, level) => {
                Atom::new("holds", &[&format!("{}_{level}-or-more", queries[asked])])
            }
        }
    }

    pub(crate) fn used(&self, control: usize) -> Atom {
        Atom::new("used", &[&self.names.controls[control]])
    }

    /// A control that was never missing or disabled is assumed never to be.
    pub(crate) fn condition(&self, kind: FactKind) -> Condition {
        match self.facts.number(kind) {
            Some(_) => Condition::Atom(self.atom(kind)),
            None => Condition::constant(matches!(kind, FactKind::Shown(_) | FactKind::Enabled(_))),
        }
    }

    /// Returns the condition that one of these places is on top.
    pub fn at(&self, history: &MoveHistory, places: impl IntoIterator<Item = usize>) -> Condition {
        let (dialogs, pages): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|&place| history.places[place].is_dialog);
        let is_anywhere =
            pages.len() > 1 && pages.len() == history.places.iter().filter(|place| !place.is_dialog).count();
        let on_page = Condition::any(pages.into_iter().map(|page| self.condition(FactKind::Page(page))));
        let on_page = if is_anywhere { Condition::TRUE } else { on_page };
        let free = Condition::all([Condition::Atom(flag("modal")).is(false), on_page]);
        let dialogs = dialogs.into_iter().map(|dialog| self.condition(FactKind::Dialog(dialog)));
        Condition::any([free].into_iter().chain(dialogs))
    }

    /// Returns the condition that the control and its menus can be used, once its place is on top.
    pub(super) fn usable(&self, history: &MoveHistory, control: usize) -> Condition {
        let controls = history.menu_openers(control).into_iter().chain([control]);
        let kinds = controls.flat_map(|control| [FactKind::Shown(control), FactKind::Enabled(control)]);
        Condition::all(kinds.map(|kind| self.condition(kind)))
    }

    /// A missing text or a low count proves nothing under a dialog or on another page. So unless a goal names its
    /// place, it must end in one place of each returned set. These are the places where its queries were seen to
    /// change.
    pub(crate) fn scopes(&self, history: &MoveHistory, formula: &Formula<Query>) -> Vec<&BTreeSet<usize>> {
        let clauses = clauses(formula);
        let says_where = |clause: &Formula<Query>| matches!(clause, Formula::Atom(query) if matches!(query.topic(), QueryTopic::Place | QueryTopic::Window));
        let subject = |clause: &'_ Formula<Query>| match clause {
            Formula::Not(inner) if let Formula::Atom(query) = &**inner => Some(history.number_of(query)),
            Formula::Atom(query) => Some(history.number_of(query)),
            _ => None,
        };
        if clauses.iter().any(says_where) {
            return Vec::new();
        }
        let scopes = clauses.iter().filter_map(subject).map(|asked| &self.facts.scopes[asked]);
        let changing = scopes.filter(|scope| scope.steady.is_empty() && !scope.varying.is_empty());
        changing.map(|scope| &scope.varying).collect()
    }

    pub fn goal(&self, history: &MoveHistory, formula: &Formula<Query>) -> Condition {
        let of = |clause| self.goal(history, clause);
        match formula {
            Formula::Constant(value) => Condition::constant(*value),
            Formula::Atom(query) => self.query(history, history.number_of(query)),
            Formula::Not(inner) => of(inner).is(false),
            Formula::All(clauses) => Condition::all(clauses.iter().map(of)),
            Formula::Any(clauses) => Condition::any(clauses.iter().map(of)),
            Formula::Implies(sides) => Condition::any([of(&sides[0]).is(false), of(&sides[1])]),
            Formula::Iff(sides) => Condition::any(
                [true, false].map(|value| Condition::all(sides.iter().map(|side| of(side).is(value)))),
            ),
            Formula::Temporal(..) | Formula::Until(..) => Condition::FALSE,
        }
    }

    /// Returns the condition that a query about controls holds of this control.
    pub(crate) fn of_control(&self, history: &MoveHistory, asked: usize, control: usize) -> Condition {
        let shown_and = |kind: Option<FactKind>| {
            let kinds = [FactKind::Shown(control)].into_iter().chain(kind);
            Condition::all(kinds.map(|kind| self.condition(kind)))
        };
        match history.queries[asked].query.topic() {
            // A person may have added an effect on a fact that has never changed.
            QueryTopic::Enabled => Condition::all([
                self.usable(history, control),
                Condition::Atom(self.atom(FactKind::Enabled(control))),
            ]),
            QueryTopic::Checked => shown_and(Some(FactKind::Checked(control))),
            QueryTopic::Used => Condition::Atom(self.used(control)),
            _ => shown_and(of_value(history, control, asked)),
        }
    }

    fn query(&self, history: &MoveHistory, asked: usize) -> Condition {
        if history.is_of_controls(asked) {
            let controls = history.queries[asked].controls.iter();
            return Condition::any(controls.map(|&control| self.of_control(history, asked, control)));
        }
        let scope = &self.facts.scopes[asked];
        let at_least = |level: i64| {
            let Ok(level @ 1..) = usize::try_from(level) else { return Condition::TRUE };
            let steady = scope.steady.iter().filter(|(_, reading)| **reading >= level);
            let steady = self.at(history, steady.map(|(&place, _)| place));
            let varying = self.at(history, scope.varying.iter().copied());
            Condition::any([steady, Condition::all([varying, self.condition(FactKind::Holds(asked, level))])])
        };
        let QueryTopic::Count(operator, number) = history.queries[asked].query.topic() else {
            return at_least(1);
        };
        let accepts = |order| operator.accepts(order) == Some(true);
        let [least, more] = [number, number.saturating_add(1)].map(at_least);
        match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(accepts) {
            [false, true, false] => Condition::all([least, more.is(false)]),
            [_, true, true] => least,
            [_, false, true] => more,
            [_, true, false] => more.is(false),
            [_, false, false] => least.is(false),
        }
    }
}
