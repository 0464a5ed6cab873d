//! Encodes what one user event does to a flat net, as expressions over the marking before the event.

use std::collections::HashMap;

use super::script::{FALSE, SmtScript, TRUE, all, any, choice, equal, literals, not};
use super::session::SymbolicEvent;
use super::terms::ExprEncoder;
use crate::fill::SmtSort;
use crate::reference::{FlatArc, FlatNet, FlatPlace, FlatTransition, PlaceOccupancy};

#[derive(Clone, PartialEq, Eq)]
pub struct SymbolicToken {
    pub is_there: String,
    /// It means nothing where the token is not there.
    pub value: Vec<String>,
}

pub type SymbolicMarking = Vec<SymbolicToken>;

pub fn initial(flat: &FlatNet<'_>) -> SymbolicMarking {
    let token = |(index, place): (usize, &FlatPlace<'_>)| {
        let initial = if flat.is_state(index) { place.initial.clone() } else { None };
        let is_there = initial.is_some().to_string();
        let value = literals(&initial.unwrap_or_else(|| place.kind.default_value()), place.kind);
        SymbolicToken { is_there, value }
    };
    flat.places.iter().enumerate().map(token).collect()
}

/// Declares any marking between two events, whether or not it is reachable.
pub fn unknown(flat: &FlatNet<'_>, script: &mut SmtScript, scope: &str) -> SymbolicMarking {
    let mut marking = initial(flat);
    for (index, place) in flat.places.iter().enumerate().filter(|(index, _)| flat.is_state(*index)) {
        marking[index].value = script.declare_value(&place.name, scope, place.kind);
        if place.occupancy == PlaceOccupancy::Sometimes {
            marking[index].is_there =
                script.declare(&format!("{} is marked", place.name), scope, SmtSort::Bool);
        }
    }
    marking
}

pub fn same(one: &SymbolicToken, other: &SymbolicToken) -> String {
    let both = equal(std::slice::from_ref(&one.is_there), std::slice::from_ref(&other.is_there));
    all([both, any([not(&one.is_there), equal(&one.value, &other.value)])])
}

/// Encodes the marking after the event with index `chosen` in `inputs`. An event that is not taken changes nothing.
pub fn after(
    flat: &FlatNet<'_>,
    script: &mut SmtScript,
    scope: &str,
    before: &SymbolicMarking,
    chosen: &str,
    inputs: &[SymbolicEvent],
) -> SymbolicMarking {
    let (mut next, places) = (before.clone(), (0..before.len()).filter(|&place| flat.is_state(place)));
    for (widget, steps, variable) in &flat.events {
        let Some(number) = inputs.iter().position(|input| input.widget == widget.name) else { continue };
        let values = HashMap::from([(*variable, inputs[number].symbols.clone())]);
        let mut run = EventEncoder { flat, script, scope, marking: before.clone(), values };
        run.steps(steps.clone(), TRUE);
        let (is_chosen, after) = (format!("(= {chosen} {number})"), run.marking);
        for place in places.clone().filter(|&place| after[place] != before[place]) {
            let (taken, all) = (&after[place], &mut next[place]);
            all.is_there = choice(&is_chosen, &taken.is_there, &all.is_there);
            for (all, taken) in all.value.iter_mut().zip(&taken.value) {
                *all = choice(&is_chosen, taken, all);
            }
        }
    }
    let named = unknown(flat, script, scope);
    for place in places {
        if flat.places[place].occupancy == PlaceOccupancy::Sometimes {
            script.assert(&format!("(= {} {})", named[place].is_there, next[place].is_there));
        }
        script.assert(&equal(&named[place].value, &next[place].value));
    }
    named
}

struct EventEncoder<'r, 'm> {
    flat: &'r FlatNet<'m>,
    script: &'r mut SmtScript,
    scope: &'r str,
    marking: SymbolicMarking,
    /// The value of each variable, by its number.
    values: HashMap<usize, Vec<String>>,
}

impl EventEncoder<'_, '_> {
    /// Tries the steps in order, wherever `within` holds.
    fn steps(&mut self, steps: std::ops::Range<usize>, within: &str) {
        let mut index = steps.start;
        while index < steps.end {
            let step = &self.flat.steps[index];
            let fires = self.condition(step, within);
            if fires != FALSE {
                self.fire(step, &fires, within);
                self.steps(index + 1..step.end, &fires);
            }
            index = step.end;
        }
    }

    fn encode(&mut self, step: &FlatTransition<'_>, term: &crate::fill::TypedExpr) -> Vec<String> {
        let variable = |name: &str| self.values[&step.variables[name]].clone();
        ExprEncoder { script: self.script, scope: self.scope, variable: &variable }.value(term)
    }

    fn is_transient(&self, place: usize) -> bool {
        self.flat.places[place].occupancy == PlaceOccupancy::Never
    }

    fn condition(&mut self, step: &FlatTransition<'_>, within: &str) -> String {
        // A token that does not outlast the call shows that the call was made.
        let implies_call = step.inputs().any(|arc| self.is_transient(arc.place));
        let mut parts = vec![if implies_call { TRUE } else { within }.to_owned()];
        for FlatArc { place, variable, .. } in step.inputs() {
            parts.push(self.marking[place].is_there.clone());
            self.values.extend(variable.map(|variable| (variable, self.marking[place].value.clone())));
        }
        if let Some(guard) = step.guard
            && !parts.iter().any(|part| part == FALSE)
        {
            parts.push(self.encode(step, &guard.term).concat());
        }
        self.script.define("fires", self.scope, SmtSort::Bool, all(parts))
    }

    fn fire(&mut self, step: &FlatTransition<'_>, fires: &str, within: &str) {
        for (name, value) in step.lets {
            let scalars = self.encode(step, &value.term).into_iter().zip(value.term.kind.sorts());
            let scalars =
                scalars.map(|(scalar, sort)| self.script.define("value", self.scope, sort, scalar)).collect();
            self.values.insert(step.variables[name.as_str()], scalars);
        }
        for &FlatArc { effect, place, .. } in &step.arcs {
            if effect.empties() && !step.outputs().any(|arc| arc.place == place) {
                let was_there = &self.marking[place].is_there;
                let is_gone = was_there == fires || (fires == within && self.is_transient(place));
                let is_there = if is_gone { FALSE.to_owned() } else { all([was_there, &not(fires)]) };
                self.marking[place].is_there =
                    self.script.define("marked", self.scope, SmtSort::Bool, is_there);
            }
        }
        for FlatArc { place, variable, .. } in step.outputs() {
            let value = variable.map(|variable| self.values[&variable].clone());
            self.put(place, value.unwrap_or_default(), fires);
        }
    }

    fn put(&mut self, place: usize, mut value: Vec<String>, fires: &str) {
        let (old, flat_place) = (&self.marking[place], &self.flat.places[place]);
        if old.is_there != FALSE {
            for ((new, old), sort) in value.iter_mut().zip(&old.value).zip(flat_place.kind.sorts()) {
                let name = format!("new {}", flat_place.name);
                *new = self.script.define(&name, self.scope, sort, choice(fires, new, old));
            }
        }
        let is_there = self.script.define("marked", self.scope, SmtSort::Bool, any([fires, &old.is_there]));
        self.marking[place] = SymbolicToken { is_there, value };
    }
}
