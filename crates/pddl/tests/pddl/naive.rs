//! What PDDL means, read off its syntax tree. Types have no subtypes here.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use statewalk_pddl::*;

pub type PlanningState = BTreeSet<Atom>;
type Binding = BTreeMap<String, String>;

pub struct World<'w>(pub &'w Domain, pub &'w Problem);

fn ground(atom: &Atom, binding: &Binding) -> Atom {
    let terms = atom.terms.iter().map(|term| binding.get(term).unwrap_or(term).clone()).collect();
    Atom { predicate: atom.predicate.clone(), terms }
}

impl World<'_> {
    fn bindings(&self, variables: &[TypedName], outer: &Binding) -> Vec<Binding> {
        let Some((first, rest)) = variables.split_first() else { return vec![outer.clone()] };
        let fits = |object: &&TypedName| {
            first.types.iter().any(|kind| kind == OBJECT || object.types.contains(kind))
        };
        let with = |object: &TypedName| {
            outer.clone().into_iter().chain([(first.name.clone(), object.name.clone())]).collect()
        };
        self.0
            .constants
            .iter()
            .chain(&self.1.objects)
            .filter(fits)
            .flat_map(|object| self.bindings(rest, &with(object)))
            .collect()
    }

    pub fn holds(&self, condition: &Condition, state: &PlanningState, binding: &Binding) -> bool {
        let holds = |part| self.holds(part, state, binding);
        match condition {
            Condition::Atom(atom) => match ground(atom, binding) {
                Atom { predicate, terms } if predicate == "=" => terms[0] == terms[1],
                atom => state.contains(&atom),
            },
            Condition::Not(inner) => !holds(inner),
            Condition::And(parts) => parts.iter().all(holds),
            Condition::Or(parts) => parts.iter().any(holds),
            Condition::Imply(sides) => !holds(&sides[0]) || holds(&sides[1]),
            Condition::Exists(own, body) => {
                self.bindings(own, binding).iter().any(|each| self.holds(body, state, each))
            }
            Condition::Forall(own, body) => {
                self.bindings(own, binding).iter().all(|each| self.holds(body, state, each))
            }
        }
    }

    fn changes(&self, effect: &Effect, state: &PlanningState, binding: &Binding) -> Vec<(bool, Atom)> {
        match effect {
            Effect::Set(atom, value) => vec![(*value, ground(atom, binding))],
            Effect::And(parts) => parts.iter().flat_map(|part| self.changes(part, state, binding)).collect(),
            Effect::When(condition, inner) if self.holds(condition, state, binding) => {
                self.changes(inner, state, binding)
            }
            Effect::When(..) | Effect::Cost(_) => Vec::new(),
            Effect::Forall(own, body) => {
                self.bindings(own, binding).iter().flat_map(|each| self.changes(body, state, each)).collect()
            }
        }
    }

    /// The derivations must stand in the order of their strata.
    fn derive(&self, mut state: PlanningState) -> PlanningState {
        state.retain(|atom| self.0.derivations.iter().all(|each| each.predicate != atom.predicate));
        for each in &self.0.derivations {
            let bindings = self.bindings(&each.parameters, &Binding::new());
            for binding in bindings.iter().cycle().take(bindings.len().pow(2)) {
                if self.holds(&each.condition, &state, binding) {
                    let terms =
                        each.parameters.iter().map(|variable| binding[&variable.name].clone()).collect();
                    state.insert(Atom { predicate: each.predicate.clone(), terms });
                }
            }
        }
        state
    }

    pub fn steps(&self, state: &PlanningState) -> BTreeMap<String, PlanningState> {
        let mut steps = BTreeMap::new();
        for action in &self.0.actions {
            for binding in self.bindings(&action.parameters, &Binding::new()) {
                let (changes, mut next) = (self.changes(&action.effect, state, &binding), state.clone());
                next.retain(|atom| !changes.contains(&(false, atom.clone())));
                next.extend(changes.into_iter().filter(|(value, _)| *value).map(|(_, atom)| atom));
                let terms = action.parameters.iter().map(|each| binding[&each.name].clone()).collect();
                let name = Atom { predicate: action.name.clone(), terms }.to_string();
                if self.holds(&action.precondition, state, &binding) {
                    steps.insert(name, self.derive(next));
                }
            }
        }
        steps
    }

    /// Every state that can be reached, nearest first, each with its distance.
    pub fn states(&self) -> Vec<(usize, PlanningState)> {
        let mut all = vec![(0, self.derive(self.1.init.iter().cloned().collect()))];
        let (mut seen, mut done) = (HashSet::from([all[0].1.clone()]), 0);
        while let Some((distance, state)) = all.get(done).cloned() {
            all.extend(
                self.steps(&state)
                    .into_values()
                    .filter(|next| seen.insert(next.clone()))
                    .map(|next| (distance + 1, next)),
            );
            done += 1;
        }
        all
    }
}
