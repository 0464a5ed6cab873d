//! Plays the token game on a model's nets, one user event at a time. It shares no code with the encoding for solvers,
//! and so can confirm what a solver answers.

use std::collections::HashMap;

use super::{ArcKind, ReferenceNet, THIS, Transition};
use crate::fill::{FillModel, Scalar, TypedExpr, Value, WidgetEvent};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NetInstance {
    net: usize,
    tokens: Vec<Option<Value>>,
}

#[derive(Clone)]
pub struct NetSimulator<'m> {
    model: &'m FillModel,
    /// The first instance is the system's.
    instances: Vec<NetInstance>,
    fired: Vec<(&'m ReferenceNet, &'m Transition)>,
}

impl<'m> NetSimulator<'m> {
    pub fn new(model: &'m FillModel) -> Self {
        let mut simulator = Self { model, instances: Vec::new(), fired: Vec::new() };
        simulator.create(0);
        simulator.run_to_completion(0);
        simulator
    }

    /// Returns whether the widget took the event.
    pub fn perform(&mut self, event: &WidgetEvent) -> bool {
        self.fired.clear();
        let transition = self.model.nets[0].listener(&ReferenceNet::event_channel(&event.widget));
        transition.and_then(|transition| self.fire(0, transition, Some(event.value.clone()))).is_some()
    }

    /// Names the transitions that the last event fired.
    pub fn fired(&self) -> impl Iterator<Item = String> {
        self.fired.iter().map(|(net, transition)| format!("{}: {}", net.name, transition.name))
    }

    /// Returns the value of a variable or an output.
    pub fn value(&self, name: &str) -> Value {
        let token = self.model.nets[0].place_named(name).and_then(|place| self.token(0, place));
        token.expect("a variable's place always has its token").clone()
    }

    pub fn holds(&self, condition: &TypedExpr) -> bool {
        condition.holds(&|name| self.value(name))
    }

    /// The marking is all that decides what the model does next.
    pub fn marking(&self) -> &[NetInstance] {
        &self.instances
    }

    /// Returns the token of a place, in the only instance of its net.
    pub(crate) fn token(&self, net: usize, place: usize) -> Option<&Value> {
        self.instances.iter().find(|instance| instance.net == net)?.tokens[place].as_ref()
    }

    fn create(&mut self, net: usize) -> Value {
        let tokens = self.model.nets[net].places.iter().map(|place| place.initial.clone()).collect();
        self.instances.push(NetInstance { net, tokens });
        vec![Scalar::whole(self.instances.len() - 1)]
    }

    fn run_to_completion(&mut self, instance: usize) {
        for transition in self.model.nets[self.instances[instance].net].spontaneous() {
            self.fire(instance, transition, None);
        }
    }

    /// Fires a transition if it is enabled, and returns the value on its uplink.
    fn fire(&mut self, instance: usize, transition: &'m Transition, given: Option<Value>) -> Option<Value> {
        let shared = transition.uplink_variable();
        let mut bound: HashMap<&str, Value> = shared.zip(given).into_iter().collect();
        let tokens = &mut self.instances[instance].tokens;
        for arc in transition.inputs() {
            let token = tokens[arc.place].clone()?;
            bound.extend(arc.variable.as_deref().map(|variable| (variable, token)));
        }
        if transition.guard.as_ref().is_some_and(|guard| !guard.term.holds(&|name| bound[name].clone())) {
            return None;
        }
        transition.arcs.iter().filter(|arc| arc.effect.empties()).for_each(|arc| tokens[arc.place] = None);
        self.fired.push((&self.model.nets[self.instances[instance].net], transition));
        bound.insert(THIS, vec![Scalar::whole(instance)]);
        for (variable, value) in &transition.lets {
            bound.insert(variable, value.term.value(&|name| bound[name].clone()));
        }
        for (variable, net) in &transition.creates {
            bound.insert(variable, self.create(*net));
        }
        for link in &transition.downlinks {
            let target = bound[link.target.as_str()][0].index()?;
            let called = self.model.nets[self.instances[target].net].listener(&link.channel)?;
            let given = link.variable.as_deref().and_then(|name| bound.get(name).cloned());
            let answer = self.fire(target, called, given)?;
            bound.extend(link.variable.as_deref().map(|variable| (variable, answer)));
            if target != 0 {
                self.run_to_completion(target);
            }
        }
        for arc in transition.arcs_of(ArcKind::Put) {
            let token = arc.variable.as_deref().map(|variable| bound[variable].clone());
            self.instances[instance].tokens[arc.place] = Some(token.unwrap_or_default());
        }
        Some(shared.map(|variable| bound[variable].clone()).unwrap_or_default())
    }
}
