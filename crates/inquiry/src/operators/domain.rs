//! Writes the learned operators as a PDDL domain, and the state after a reset as the start of its problems.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use statewalk_model::moves::{MoveHistory, PlannerMove, option_key};
use statewalk_model::queries::QueryTopic;
use statewalk_pddl::{Action, Atom, Condition, Domain, Effect, OBJECT, Predicate, Problem, TypedName};
use statewalk_ui::text::count;
use statewalk_ui::{Gesture, Role, ValueClass};

use super::goals::flag;
use super::induction::{Conjunction, Destination, MoveEffect, MoveRules};
use super::names::VARIANT;
use super::{FactKind, LearnedOperators};

const PREDICATES: [(&str, &[&str], &str); 15] = [
    ("page", &["place"], "it is the page or window in use, under a dialog or not"),
    ("modal", &[], "a modal dialog is open: its abstract operator is under way"),
    ("dialog", &["place"], "it is the modal dialog on top"),
    ("beneath", &["place"], "that dialog is open under another"),
    ("edited", &[], "a field of the dialog has been changed, so that Cancel would lose it"),
    ("shown", &["control"], "it is there, whenever its place and its menu are"),
    ("enabled", &["control"], ""),
    ("checked", &["control"], ""),
    ("filled", &["control"], "it holds a text that is not known to be wrong"),
    ("empty", &["control"], ""),
    ("chosen", &["option"], "the list has that option, or the page that title"),
    ("done", &["control"], "it has been used since the reset, and showed nothing"),
    ("meets", &["control", "query"], "its value is as the goal asks"),
    ("holds", &["query"], "as the goal asks, wherever that can be seen"),
    ("used", &["control"], "as the goal asks"),
];

/// A domain, and what its actions stand for.
pub struct LearnedDomain {
    pub domain: Domain,
    pub init: Vec<Atom>,
    /// The origin of each action.
    pub origins: Vec<ActionOrigin>,
}

#[derive(Clone)]
pub struct ActionOrigin {
    pub made: usize,
    /// Whether it counts on something that the move does only now and then.
    pub is_hope: bool,
    /// How many of its effects have a condition.
    pub cases: usize,
    /// How many of its last effects are there only because a goal asks.
    pub(super) of_goal: usize,
}

impl LearnedDomain {
    pub fn problem(&self, goal: Condition) -> Problem {
        let (name, domain) = ("goal".to_owned(), self.domain.name.clone());
        Problem {
            name,
            domain,
            objects: Vec::new(),
            init: self.init.clone(),
            values: Vec::new(),
            goal,
            minimises_cost: false,
        }
    }
}

impl LearnedOperators {
    /// With `with_hopes`, an action gets a variant for each thing that its move has done only at times.
    pub fn write(&self, history: &MoveHistory, with_hopes: bool) -> LearnedDomain {
        let (mut actions, mut origins) = (Vec::new(), Vec::new());
        let mut known: Vec<_> = self.known().collect();
        let place = |made: usize| {
            history.moves[made].places.first().map(|&place| (history.places[place].is_dialog, place))
        };
        known.sort_by_key(|&(made, _)| place(made));
        for (made, learned) in known {
            let precondition = self.precondition(history, made);
            let hopes = if with_hopes { &learned.hopes[..] } else { &[] }.iter().map(Some);
            for (number, hope) in [None].into_iter().chain(hopes).enumerate() {
                let (effects, of_goal) = self.effects(history, &history.moves[made], &hoping(learned, hope));
                let mut name = self.name(made).to_owned();
                if hope.is_some() {
                    name += &format!("{VARIANT}hope-{number}");
                }
                let cases = effects.iter().filter(|effect| matches!(effect, Effect::When(..))).count();
                let remarks = vec![remark(history, &history.moves[made], learned)];
                let (precondition, effect) = (precondition.clone(), Effect::And(effects));
                actions.push(Action { name, parameters: Vec::new(), precondition, effect, remarks });
                origins.push(ActionOrigin { made, is_hope: hope.is_some(), cases, of_goal });
            }
        }
        let predicate = |&(name, kinds, remark): &(&str, &[&str], &str)| Predicate {
            name: name.to_owned(),
            parameters: kinds.iter().map(|kind| TypedName::new(&format!("?{}", &kind[..1]), kind)).collect(),
            remark: remark.to_owned(),
        };
        let types = ["place", "control", "option", "query"].map(|kind| TypedName::new(kind, OBJECT)).to_vec();
        let (constants, predicates) = (self.constants(history), PREDICATES.iter().map(predicate).collect());
        let domain =
            Domain { name: "app".to_owned(), types, constants, predicates, actions, ..Domain::default() };
        LearnedDomain { domain, init: self.init(history), origins }
    }

    fn constants(&self, history: &MoveHistory) -> Vec<TypedName> {
        let places = self.names.places.iter().map(|name| TypedName::new(name, "place"));
        let controls = proper_controls(history).map(|control| &self.names.controls[control]);
        let others = self.kinds().iter().filter_map(|&kind| match kind {
            FactKind::Chosen(..) => Some((self.atom(kind).terms.pop()?, "option")),
            FactKind::Meets(..) | FactKind::Holds(..) => Some((self.atom(kind).terms.pop()?, "query")),
            _ => None,
        });
        let others =
            others.collect::<BTreeSet<_>>().into_iter().map(|(name, kind)| TypedName::new(&name, kind));
        places.chain(controls.map(|name| TypedName::new(name, "control"))).chain(others).collect()
    }

    /// The start also lists what always held, in case a person adds a condition on that.
    fn init(&self, history: &MoveHistory) -> Vec<Atom> {
        let held = self.start.ones().map(|fact| self.kinds()[fact]);
        let is_modal = held.clone().any(|kind| matches!(kind, FactKind::Dialog(_)));
        let always = proper_controls(history)
            .flat_map(|control| [FactKind::Shown(control), FactKind::Enabled(control)])
            .filter(|&kind| self.facts.number(kind).is_none());
        let mut atoms: Vec<_> = held.chain(always).map(|kind| self.atom(kind)).collect();
        if is_modal {
            atoms.push(flag("modal"));
        }
        atoms
    }

    pub(crate) fn precondition(&self, history: &MoveHistory, number: usize) -> Condition {
        let (made, learned) = (&history.moves[number], self.move_rules[number].as_ref());
        let mut clauses = vec![self.at(history, made.places.iter().copied())];
        let controls = made.action.target.iter().chain(&made.action.onto);
        clauses.extend(controls.map(|&control| self.usable(history, control)));
        for &field in learned.iter().flat_map(|learned| &learned.needs) {
            let is_missing = self.condition(FactKind::Shown(field)).is(false);
            clauses.push(Condition::any([self.condition(FactKind::Filled(field)), is_missing]));
        }
        let already = match (&made.action.gesture, made.action.target) {
            (Gesture::Type { .. }, Some(control)) if made.class == ValueClass::Empty => {
                Some(FactKind::Empty(control))
            }
            (Gesture::Select { option }, Some(control)) => {
                let value =
                    history.controls[control].values.iter().position(|value| *value == option_key(option));
                value.map(|value| FactKind::Chosen(control, value))
            }
            _ => None,
        };
        clauses.extend(already.map(|kind| self.condition(kind).is(false)));
        // Some dialogs show an edit again after Cancel, and yet have not acted on it.
        let confirms = |(other, learned): (usize, &MoveRules)| {
            let other = &history.moves[other];
            !learned.stays() && !other.cancels && !other.places.is_disjoint(&made.places)
        };
        if made.cancels && is_in_dialog(history, made) && self.known().any(confirms) {
            clauses.push(Condition::Atom(flag("edited")).is(false));
        }
        Condition::all(clauses)
    }

    /// Returns the effects, and how many of the last ones are there only for a goal.
    fn effects(
        &self,
        history: &MoveHistory,
        made: &PlannerMove,
        rules: &[(Conjunction, MoveEffect)],
    ) -> (Vec<Effect>, usize) {
        let mut groups = BTreeMap::<(bool, Conjunction), Vec<Effect>>::new();
        let mut add =
            |is_of_goal, when, effects| groups.entry((is_of_goal, when)).or_default().extend(effects);
        for (when, result) in rules {
            match *result {
                MoveEffect::Goes(ref destination) => {
                    add(false, when.clone(), self.arriving(history, made, destination))
                }
                MoveEffect::Spares(_) => {}
                MoveEffect::Sets(fact, value) => {
                    // In PDDL adding wins over deleting, so a fact that is toggled is added only if it is false.
                    let is_turned =
                        value && rules.iter().any(|(_, other)| *other == MoveEffect::Sets(fact, false));
                    let when = if is_turned { [&when[..], &[(fact, false)]].concat() } else { when.clone() };
                    let kind = self.kinds()[fact];
                    add(kind.is_of_goal(), when, vec![Effect::Set(self.atom(kind), value)]);
                }
            }
        }
        if made.edits && is_in_dialog(history, made) {
            add(false, Vec::new(), vec![Effect::Set(flag("edited"), true)]);
        }
        let of_use = history.queries.iter().filter(|asked| asked.query.topic() == QueryTopic::Used);
        let mut watched = of_use.flat_map(|asked| &asked.controls);
        if let Some(&control) = watched.find(|&&control| made.action.target == Some(control)) {
            add(true, Vec::new(), vec![Effect::Set(self.used(control), true)]);
        }
        let (mut all, mut of_goal) = (Vec::new(), 0);
        for ((is_of_goal, when), mut effects) in groups {
            if !when.is_empty() {
                let clauses = when.iter().map(|&(fact, value)| self.condition(self.kinds()[fact]).is(value));
                effects = vec![Effect::When(Condition::all(clauses), Box::new(Effect::all(effects)))];
            }
            of_goal += if is_of_goal { effects.len() } else { 0 };
            all.extend(effects);
        }
        (all, of_goal)
    }

    fn arriving(&self, history: &MoveHistory, made: &PlannerMove, destination: &Destination) -> Vec<Effect> {
        let set = |kind: FactKind, value| Effect::Set(self.atom(kind), value);
        let (mut effects, in_dialog) = (Vec::new(), is_in_dialog(history, made));
        if let Some(page) = destination.page {
            let left = self.kinds().iter().filter(|kind| match kind {
                FactKind::Page(other) => *other != page && (in_dialog || made.places.contains(other)),
                _ => false,
            });
            effects.push(set(FactKind::Page(page), true));
            effects.extend(left.map(|&kind| set(kind, false)));
        }
        let Some(dialogs) = &destination.dialogs else { return effects };
        effects.extend(dialogs.iter().rev().enumerate().map(|(depth, &dialog)| {
            set(if depth == 0 { FactKind::Dialog(dialog) } else { FactKind::Beneath(dialog) }, true)
        }));
        effects.push(Effect::Set(flag("modal"), !dialogs.is_empty()));
        let left = self.kinds().iter().filter(|kind| match kind {
            FactKind::Dialog(other) => made.places.contains(other) && dialogs.last() != Some(other),
            FactKind::Beneath(other) => in_dialog && !dialogs.iter().rev().skip(1).any(|kept| kept == other),
            _ => false,
        });
        effects.extend(left.map(|&kind| set(kind, false)));
        if dialogs.is_empty() {
            effects.push(Effect::Set(flag("edited"), false));
        }
        effects
    }
}

/// The controls that are no windows.
fn proper_controls(history: &MoveHistory) -> impl Iterator<Item = usize> {
    history.controls.iter().positions(|control| control.role != Role::Window)
}

fn is_in_dialog(history: &MoveHistory, made: &PlannerMove) -> bool {
    made.places.iter().any(|&place| history.places[place].is_dialog)
}

/// Returns the move's rules, with the hope in place of the rules about the same thing.
fn hoping(learned: &MoveRules, hope: Option<&MoveEffect>) -> Vec<(Conjunction, MoveEffect)> {
    let is_replaced = |result: &MoveEffect| match (result, hope) {
        (MoveEffect::Goes(_), Some(MoveEffect::Goes(_))) => true,
        (MoveEffect::Sets(fact, _), Some(MoveEffect::Sets(other, _) | MoveEffect::Spares(other))) => {
            fact == other
        }
        _ => false,
    };
    let kept = learned.rules.iter().filter(|(_, result)| !is_replaced(result)).cloned();
    kept.chain(hope.map(|hope| (Vec::new(), hope.clone()))).collect()
}

fn remark(history: &MoveHistory, made: &PlannerMove, learned: &MoveRules) -> String {
    let dialog = made.places.first().map(|&place| &history.places[place]).filter(|place| place.is_dialog);
    let within = dialog.map_or(String::new(), |dialog| format!("In the \"{}\" dialog: ", dialog.name));
    let tries = match learned.tries {
        0 => "never tried".to_owned(),
        tries => format!("seen {}", count(tries, "time")),
    };
    format!("{within}{} ({tries})", history.describe(made))
}
