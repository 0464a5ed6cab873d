//! Flattens a model's nets into one net with no references, by writing out each call where it is made.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::{Arc, ArcKind, Inscription, NetSimulator, ReferenceNet, Transition, callee};
use crate::fill::{FillModel, InputWidget, Value, ValueType};
use crate::petri;

/// When a place holds a token between two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceOccupancy {
    Never,
    Always,
    Sometimes,
}

pub struct FlatPlace<'m> {
    pub name: String,
    pub kind: &'m ValueType,
    pub initial: Option<Value>,
    pub occupancy: PlaceOccupancy,
}

/// Its variable goes by number.
pub type FlatArc = Arc<usize>;

/// One call of a transition, or the part of a transition that follows its own calls.
#[derive(Clone, Default)]
pub struct FlatTransition<'m> {
    pub name: String,
    pub arcs: Vec<FlatArc>,
    pub guard: Option<&'m Inscription>,
    pub lets: &'m [(String, Inscription)],
    /// The number of each variable. A variable on a channel has the same number on both sides.
    pub variables: Rc<HashMap<&'m str, usize>>,
    /// The steps from the next one up to this index follow only if it fires.
    pub end: usize,
    /// The step that it fires together with through a channel, or its own index.
    pub leader: usize,
}

impl FlatTransition<'_> {
    /// The arcs that need a token.
    pub fn inputs(&self) -> impl Iterator<Item = FlatArc> {
        self.arcs.iter().copied().filter(|arc| arc.effect.is_input())
    }

    pub fn outputs(&self) -> impl Iterator<Item = FlatArc> {
        self.arcs.iter().copied().filter(|arc| arc.effect == ArcKind::Put)
    }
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

fn occupancy(net: &ReferenceNet, place: usize, is_marked: bool, is_process: bool) -> PlaceOccupancy {
    let has = |step: &Transition, effect| step.arcs_of(effect).any(|arc| arc.place == place);
    let is_swept = net.spontaneous().last().is_some_and(|last| {
        let only_clears = last.arcs.iter().all(|arc| arc.effect == ArcKind::Clear);
        let is_plain = last.guard.is_none() && last.downlinks.is_empty();
        is_process && is_plain && only_clears && has(last, ArcKind::Clear)
    });
    let keeps = |step: &Transition| {
        has(step, ArcKind::Put) || !(has(step, ArcKind::Take) || has(step, ArcKind::Clear))
    };
    let is_filled = || net.transitions.iter().any(|step| has(step, ArcKind::Put));
    match is_marked {
        true if net.transitions.iter().all(keeps) => PlaceOccupancy::Always,
        false if is_swept || !is_filled() => PlaceOccupancy::Never,
        _ => PlaceOccupancy::Sometimes,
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
                let occupancy = occupancy(net, index, initial.is_some(), number > 0);
                FlatPlace { name, kind: &place.kind, initial, occupancy }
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
        self.places[place].occupancy != PlaceOccupancy::Never && !self.places[place].kind.is_net()
    }

    fn new_variable(&mut self) -> usize {
        self.variables += 1;
        self.variables - 1
    }

    fn add(&mut self, net: usize, transition: &'m Transition, shared: Option<usize>, leader: Option<usize>) {
        let (nets, index) = (&self.model.nets, self.steps.len());
        let linked = transition.uplink_variable();
        let mut variables: HashMap<&str, usize> = linked.zip(shared).into_iter().collect();
        let named = transition.arcs.iter().filter_map(|arc| arc.variable.as_deref());
        let named = named.chain(transition.downlinks.iter().filter_map(|link| link.variable.as_deref()));
        for name in named.chain(transition.lets.iter().map(|(name, _)| name.as_str())) {
            variables.entry(name).or_insert_with(|| self.new_variable());
        }
        let (mut arcs, mut late) = (Vec::new(), Vec::new());
        for arc in transition.arcs.iter().filter(|arc| !nets[net].places[arc.place].kind.is_net()) {
            let variable = arc.variable.as_deref().map(|name| variables[name]);
            let flat = FlatArc { effect: arc.effect, place: self.offsets[net] + arc.place, variable };
            let is_late = arc.effect == ArcKind::Put && !transition.downlinks.is_empty();
            if is_late { late.push(flat) } else { arcs.push(flat) }
        }
        let (name, variables) = (format!("{}: {}", nets[net].name, transition.name), Rc::new(variables));
        let (leader, guard) = (leader.unwrap_or(index), transition.guard.as_ref());
        let step = FlatTransition { name, variables, leader, ..FlatTransition::default() };
        self.steps.push(FlatTransition { arcs, guard, lets: &transition.lets, ..step.clone() });
        for link in &transition.downlinks {
            let (target, called) = callee(nets, net, transition, link).expect("each downlink has its uplink");
            self.add(target, called, link.variable.as_deref().map(|name| step.variables[name]), Some(leader));
            if target != 0 {
                nets[target].spontaneous().for_each(|next| self.add(target, next, None, None));
            }
        }
        if !late.is_empty() {
            let (name, end) = (format!("{}, answered", step.name), self.steps.len() + 1);
            self.steps.push(FlatTransition { name, arcs: late, end, ..step });
        }
        self.steps[index].end = self.steps.len();
    }

    /// Drops inscriptions and clear arcs, and joins the two sides of each channel into one transition. Each widget gets
    /// one token to spend, so that the net is bounded. A last transition can fire for ever once all are spent, so that
    /// this end is no deadlock.
    pub fn to_petri_net(&self) -> petri::PetriNet {
        let place =
            |name: String, tokens: bool| petri::Place { name, tokens: tokens.into(), ..Default::default() };
        let (mut used, mut by_leader) = (IndexSet::new(), IndexMap::<usize, petri::Transition>::new());
        for step in &self.steps {
            for arc in step.arcs.iter().filter(|arc| arc.effect != ArcKind::Clear) {
                let (weighted, joint) =
                    ((used.insert_full(arc.place).0, 1), by_leader.entry(step.leader).or_default());
                if arc.effect != ArcKind::Put {
                    joint.takes.push(weighted);
                }
                if arc.effect != ArcKind::Take {
                    joint.puts.push(weighted);
                }
            }
        }
        let used = used.into_iter().map(|index| &self.places[index]);
        let mut places = used.map(|flat| place(flat.name.clone(), flat.initial.is_some())).collect_vec();
        let mut end = petri::Transition { name: "all widgets are used".to_owned(), ..Default::default() };
        for (widget, steps, _) in &self.events {
            let (event, due, used) =
                (by_leader.entry(steps.start).or_default(), (places.len(), 1), (places.len() + 1, 1));
            event.takes.push(due);
            for arcs in [&mut event.puts, &mut end.takes, &mut end.puts] {
                arcs.push(used);
            }
            places.extend([
                place(format!("{} is due", widget.name), true),
                place(format!("{} is used", widget.name), false),
            ]);
        }
        by_leader.iter_mut().for_each(|(&leader, joint)| joint.name.clone_from(&self.steps[leader].name));
        petri::PetriNet { places, transitions: by_leader.into_values().chain([end]).collect() }.numbered()
    }
}
