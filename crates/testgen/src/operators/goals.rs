//! Facts, places and goals as PDDL conditions.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use statewalk_ctl::Formula;
use statewalk_model::asking::{Query, Topic};
use statewalk_model::chronicle::Chronicle;
use statewalk_pddl::{Atom, Condition};

use super::facts::of_value;
use super::{Kind, Operators};

pub fn flag(name: &str) -> Atom {
    Atom::new(name, &[])
}

impl Operators {
    pub(crate) fn atom(&self, kind: Kind) -> Atom {
        let names = &self.names;
        match kind {
            Kind::Page(place) => Atom::new("page", &[&names.places[place]]),
            Kind::Dialog(place) => Atom::new("dialog", &[&names.places[place]]),
            Kind::Beneath(place) => Atom::new("beneath", &[&names.places[place]]),
            Kind::Filled(part) => Atom::new("filled", &[&names.parts[part]]),
            Kind::Empty(part) => Atom::new("empty", &[&names.parts[part]]),
            Kind::Checked(part) => Atom::new("checked", &[&names.parts[part]]),
            Kind::Chosen(part, value) => Atom::new("chosen", &[&names.values[part][value]]),
            Kind::Enabled(part) => Atom::new("enabled", &[&names.parts[part]]),
            Kind::Shown(part) => Atom::new("shown", &[&names.parts[part]]),
            Kind::Done(part) => Atom::new("done", &[&names.parts[part]]),
            Kind::Meets(part, asked) => Atom::new("meets", &[&names.parts[part], &names.queries[asked]]),
            Kind::Holds(asked, 1) => Atom::new("holds", &[&names.queries[asked]]),
            Kind::Holds(asked, level) => {
                Atom::new("holds", &[&format!("{}_{level}-or-more", names.queries[asked])])
            }
        }
    }

    pub(crate) fn used(&self, part: usize) -> Atom {
        Atom::new("used", &[&self.names.parts[part]])
    }

    /// A control that was never missed or disabled is taken never to be.
    pub(crate) fn condition(&self, kind: Kind) -> Condition {
        match self.facts.number(kind) {
            Some(_) => Condition::Atom(self.atom(kind)),
            None => Condition::constant(matches!(kind, Kind::Shown(_) | Kind::Enabled(_))),
        }
    }

    /// That one of them is on top.
    pub fn at(&self, chronicle: &Chronicle, places: impl IntoIterator<Item = usize>) -> Condition {
        let (dialogs, pages): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|&place| chronicle.places[place].is_dialog);
        let is_anywhere = pages.len() > 1
            && pages.len() == chronicle.places.iter().filter(|place| !place.is_dialog).count();
        let on_page = Condition::any(pages.into_iter().map(|page| self.condition(Kind::Page(page))));
        let free = Condition::all([
            Condition::Atom(flag("modal")).is(false),
            if is_anywhere { Condition::TRUE } else { on_page },
        ]);
        Condition::any(
            [free].into_iter().chain(dialogs.into_iter().map(|dialog| self.condition(Kind::Dialog(dialog)))),
        )
    }

    /// That it and the menus on the way to it can be used, once its place is on top.
    pub(super) fn usable(&self, chronicle: &Chronicle, part: usize) -> Condition {
        let parts = chronicle.way_to(part).into_iter().chain([part]);
        Condition::all(
            parts.flat_map(|part| [Kind::Shown(part), Kind::Enabled(part)]).map(|kind| self.condition(kind)),
        )
    }

    /// That a text is gone or a count is low says nothing under a dialog, or on another page. So unless a goal says where
    /// it is, it is in one place of each of these sets: those where such a query has been seen to change.
    pub(crate) fn scopes(&self, chronicle: &Chronicle, formula: &Formula<Query>) -> Vec<&BTreeSet<usize>> {
        let parts =
            if let Formula::All(parts) = formula { &parts[..] } else { std::slice::from_ref(formula) };
        let says_where = |part: &Formula<Query>| matches!(part, Formula::Atom(query) if matches!(query.topic(), Topic::Place | Topic::Window));
        let subject = |part: &'_ Formula<Query>| match part {
            Formula::Not(inner) if let Formula::Atom(query) = &**inner => Some(chronicle.number_of(query)),
            Formula::Atom(query) => Some(chronicle.number_of(query)),
            _ => None,
        };
        let subjects = parts.iter().filter(|_| !parts.iter().any(says_where)).filter_map(subject);
        subjects
            .map(|asked| &self.facts.scopes[asked])
            .filter(|scope| scope.steady.is_empty())
            .map(|scope| &scope.varying)
            .filter(|places| !places.is_empty())
            .collect()
    }

    pub fn goal(&self, chronicle: &Chronicle, formula: &Formula<Query>) -> Condition {
        let of = |part| self.goal(chronicle, part);
        match formula {
            Formula::Constant(value) => Condition::constant(*value),
            Formula::Atom(query) => self.query(chronicle, chronicle.number_of(query)),
            Formula::Not(inner) => of(inner).is(false),
            Formula::All(parts) => Condition::all(parts.iter().map(of)),
            Formula::Any(parts) => Condition::any(parts.iter().map(of)),
            Formula::Implies(sides) => Condition::any([of(&sides[0]).is(false), of(&sides[1])]),
            Formula::Iff(sides) => Condition::any(
                [true, false].map(|value| Condition::all(sides.iter().map(|side| of(side).is(value)))),
            ),
            Formula::Temporal(..) | Formula::Until(..) => Condition::FALSE,
        }
    }

    /// That a query about controls holds of this one.
    pub(crate) fn of_part(&self, chronicle: &Chronicle, asked: usize, part: usize) -> Condition {
        let shown_and = |kind: Option<Kind>| {
            Condition::all([Kind::Shown(part)].into_iter().chain(kind).map(|kind| self.condition(kind)))
        };
        match chronicle.asked[asked].query.topic() {
            // A person may have given an effect to what has never changed.
            Topic::Enabled => Condition::all([
                self.usable(chronicle, part),
                Condition::Atom(self.atom(Kind::Enabled(part))),
            ]),
            Topic::Checked => shown_and(Some(Kind::Checked(part))),
            Topic::Used => Condition::Atom(self.used(part)),
            _ => shown_and(of_value(chronicle, part, asked)),
        }
    }

    fn query(&self, chronicle: &Chronicle, asked: usize) -> Condition {
        if chronicle.is_of_parts(asked) {
            return Condition::any(
                chronicle.asked[asked].parts.iter().map(|&part| self.of_part(chronicle, asked, part)),
            );
        }
        let scope = &self.facts.scopes[asked];
        let at_least = |level: i64| {
            let Some(level) = usize::try_from(level).ok().filter(|&level| level > 0) else {
                return Condition::TRUE;
            };
            let steady =
                scope.steady.iter().filter(|(_, reading)| **reading >= level).map(|(&place, _)| place);
            let varying = [
                self.at(chronicle, scope.varying.iter().copied()),
                self.condition(Kind::Holds(asked, level)),
            ];
            Condition::any([self.at(chronicle, steady), Condition::all(varying)])
        };
        let Topic::Count(operator, number) = chronicle.asked[asked].query.topic() else { return at_least(1) };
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
