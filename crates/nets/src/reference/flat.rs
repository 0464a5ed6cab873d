//! A model's nets as one, with each call written out where it is made. References to nets are gone from it.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::{ArcKind, Inscription, NetSimulator, ReferenceNet, Transition, callee};
use crate::fill::{FillModel, InputWidget, Value, ValueType};
use crate::petri;

/// What a place holds between two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupancy {
    Never,
    Always,
    Sometimes,
}

pub struct FlatPlace<'m> {
    pub name: String,
    pub kind: &'m ValueType,
    pub initial: Option<Value>,
    pub occupancy: Occupancy,
}

/// A transition at one place of calling, or the part of one that follows its calls.
pub struct FlatTransition<'m> {
    pub name: String,
    /// Each with its place, and with the number of its variable.
    pub arcs: Vec<(ArcKind, usize, Option<usize>)>,
    pub guard: Option<&'m Inscription>,
    pub lets: &'m [(String, Inscription)],
    /// The numbers of its variables. A variable on a channel has the same on both sides.
    pub variables: Rc<HashMap<&'m str, usize>>,
    /// Where the steps end that follow only if it fires.
    pub end: usize,
    /// The step with which a channel makes it one transition, or itself.
    pub leader: usize,
}

pub struct FlatNet<'m> {
    pub(crate) model: &'m FillModel,
    pub(crate) places: Vec<FlatPlace<'m>>,
    pub(crate) steps: Vec<FlatTransition<'m>>,
    /// Each widget with its steps, and the number of the variable that gets its value.
    pub(crate) events: Vec<(&'m InputWidget, Range<usize>, usize)>,
    /// Where the places of each net start.
    offsets: Vec<usize>,
    variables: usize,
}

fn occupancy(net: &ReferenceNet, place: usize, is_marked: bool, is_process: bool) -> Occupancy {
    let has = |own: &Transition, effect| own.arcs_of(effect).any(|arc| arc.place == place);
    let is_swept = net.spontaneous().last().is_some_and(|last| {
        let is_plain = last.guard.is_none() && last.downlinks.is_empty();
        is_process
            && is_plain
            && last.arcs.iter().all(|arc| arc.effect == ArcKind::Clear)
            && has(last, ArcKind::Clear)
    });
    let keeps =
        |own: &Transition| has(own, ArcKind::Put) || !(has(own, ArcKind::Take) || has(own, ArcKind::Clear));
    match is_marked {
        true if net.transitions.iter().all(keeps) => Occupancy::Always,
        false if is_swept || !net.transitions.iter().any(|own| has(own, ArcKind::Put)) => Occupancy::Never,
        _ => Occupancy::Sometimes,
    }
}

impl<'m> FlatNet<'m> {
    pub fn new(model: &'m FillModel) -> Self {
        let (start, mut places, mut offsets) = (NetSimulator::new(model), Vec::new(), Vec::new());
        for (number, net) in model.nets.iter().enumerate() {
            offsets.push(places.len());
            places.extend(net.places.iter().enumerate().map(|(index, place)| {
                let initial = start.token(number, index).cloned();
                let name =
                    if number == 0 { place.name.clone() } else { format!("{}.{}", net.name, place.name) };
                FlatPlace {
                    occupancy: occupancy(net, index, initial.is_some(), number > 0),
                    name,
                    kind: &place.kind,
                    initial,
                }
            }));
        }
        let mut flat = Self { model, places, steps: Vec::new(), events: Vec::new(), offsets, variables: 0 };
        for widget in &model.declarations.inputs {
            let (first, variable) = (flat.steps.len(), flat.new_variable());
            if let Some(transition) = model.nets[0].listener(&ReferenceNet::event_channel(&widget.name)) {
                flat.add(0, transition, Some(variable), None);
                flat.events.push((widget, first..flat.steps.len(), variable));
            }
        }
        flat
    }

    /// The place of a variable or an output.
    pub(crate) fn place_of(&self, name: &str) -> usize {
        self.model.nets[0].place_named(name).expect("each variable has its place")
    }

    /// Whether it holds data that outlasts an event.
    pub(crate) fn is_state(&self, place: usize) -> bool {
        self.places[place].occupancy != Occupancy::Never
            && !matches!(self.places[place].kind, ValueType::Net(_))
    }

    fn new_variable(&mut self) -> usize {
        self.variables += 1;
        self.variables - 1
    }

    fn add(&mut self, net: usize, transition: &'m Transition, shared: Option<usize>, leader: Option<usize>) {
        let (nets, index) = (&self.model.nets, self.steps.len());
        let own = transition.uplink.as_ref().and_then(|uplink| uplink.variable.as_deref());
        let mut variables: HashMap<&str, usize> = own.zip(shared).into_iter().collect();
        let named = transition.arcs.iter().filter_map(|arc| arc.variable.as_deref());
        let named = named.chain(transition.downlinks.iter().filter_map(|link| link.variable.as_deref()));
        for name in named.chain(transition.lets.iter().map(|(name, _)| name.as_str())) {
            variables.entry(name).or_insert_with(|| self.new_variable());
        }
        let (late, arcs): (Vec<_>, Vec<_>) = transition
            .arcs
            .iter()
            .filter(|arc| !matches!(nets[net].places[arc.place].kind, ValueType::Net(_)))
            .map(|arc| {
                (
                    arc.effect,
                    self.offsets[net] + arc.place,
                    arc.variable.as_deref().map(|name| variables[name]),
                )
            })
            .partition(|(effect, ..)| *effect == ArcKind::Put && !transition.downlinks.is_empty());
        let (name, variables) = (format!("{}: {}", nets[net].name, transition.name), Rc::new(variables));
        let leader = leader.unwrap_or(index);
        let step = |name, arcs, end| FlatTransition {
            name,
            arcs,
            guard: None,
            lets: &[],
            variables: Rc::clone(&variables),
            end,
            leader,
        };
        self.steps.push(FlatTransition {
            guard: transition.guard.as_ref(),
            lets: &transition.lets,
            ..step(name.clone(), arcs, 0)
        });
        for link in &transition.downlinks {
            let (target, called) = callee(nets, net, transition, link).expect("each downlink has its uplink");
            self.add(target, called, link.variable.as_deref().map(|name| variables[name]), Some(leader));
            nets[target]
                .spontaneous()
                .filter(|_| target != 0)
                .for_each(|next| self.add(target, next, None, None));
        }
        if !late.is_empty() {
            self.steps.push(step(format!("{name}, answered"), late, self.steps.len() + 1));
        }
        self.steps[index].end = self.steps.len();
    }

    /// Without inscriptions, and with the two sides of a channel as one transition. So that the net is bounded, each
    /// widget has one token to spend. Clear arcs are left out.
    pub fn to_petri_net(&self) -> petri::PetriNet {
        let place =
            |name: String, tokens: bool| petri::Place { name, tokens: tokens.into(), ..Default::default() };
        let mut net = petri::PetriNet::default();
        let (mut places, mut leaders) = (HashMap::new(), HashMap::new());
        for step in &self.steps {
            for &(effect, spot, _) in step.arcs.iter().filter(|(effect, ..)| *effect != ArcKind::Clear) {
                let own = *places.entry(spot).or_insert_with(|| {
                    net.places
                        .push(place(self.places[spot].name.clone(), self.places[spot].initial.is_some()));
                    net.places.len() - 1
                });
                let transition = self.stripped_transition(&mut net, &mut leaders, step.leader);
                transition.takes.extend((effect != ArcKind::Put).then_some((own, 1)));
                transition.puts.extend((effect != ArcKind::Take).then_some((own, 1)));
            }
        }
        for (widget, steps, _) in &self.events {
            net.places.push(place(format!("{} is due", widget.name), true));
            let own = net.places.len() - 1;
            self.stripped_transition(&mut net, &mut leaders, steps.start).takes.push((own, 1));
        }
        net.numbered()
    }

    fn stripped_transition<'n>(
        &self,
        net: &'n mut petri::PetriNet,
        leaders: &mut HashMap<usize, usize>,
        leader: usize,
    ) -> &'n mut petri::Transition {
        let index = *leaders.entry(leader).or_insert_with(|| {
            net.transitions
                .push(petri::Transition { name: self.steps[leader].name.clone(), ..Default::default() });
            net.transitions.len() - 1
        });
        &mut net.transitions[index]
    }
}
