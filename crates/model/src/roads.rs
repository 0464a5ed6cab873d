//! The state graph as a road map: the cheapest ways, where a step that often leads elsewhere costs more.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture, Pattern, Step, ValueClass};

use crate::{Effect, EventId, Journal, ScreenId, Stand, StateId, Stride};

/// What a step costs that always leads where it should.
const STEP: u32 = 10;
/// What a step that never does costs on top.
const RISK: u32 = 6 * STEP;
/// A test should go through the app as a person would, so an address is the last resort.
const JUMP: u32 = 12 * STEP;
/// A write changes what later steps meet.
const WRITE: u32 = STEP;
/// A plain value reads better.
const ODD_VALUE: u32 = 2 * STEP;

#[derive(Clone, Debug)]
pub struct Road {
    pub event: EventId,
    /// The first step that took it.
    pub step: Step,
    pub to: StateId,
    pub screen: ScreenId,
    count: u32,
    toll: u32,
}

#[derive(Default)]
pub struct Roads {
    from: HashMap<StateId, BTreeMap<(EventId, StateId), Road>>,
    /// The links to several things are one event, and each is sure to lead to its own.
    tries: HashMap<(StateId, EventId, Digest), u32>,
    states: HashMap<ScreenId, BTreeSet<StateId>>,
}

/// The name of a step's target, without its data.
pub fn label(step: &Step) -> Digest {
    let name = step.target.as_ref().and_then(|target| target.name.as_ref());
    Digest::of(&mask(name.map_or("", Pattern::text)))
}

impl Roads {
    pub fn of(journal: &Journal) -> Self {
        let mut roads = Self::default();
        for (from, stride) in journal.episodes.iter().flat_map(|episode| episode.steps()) {
            roads.add(from, stride, journal.events[&stride.event].class);
        }
        roads
    }

    /// Back, a reload and a system event are no roads: where they lead depends on the way there.
    fn add(&mut self, from: &Stand, stride: &Stride, class: ValueClass) {
        let toll = match stride.step.gesture {
            Gesture::Back | Gesture::Reload | Gesture::System { .. } => return,
            Gesture::Open { .. } => JUMP,
            Gesture::Home => JUMP / 3,
            _ if class != ValueClass::Valid => ODD_VALUE,
            _ => WRITE * u32::from(stride.has(Effect::Writes)),
        };
        let (event, to) = (stride.event, stride.to.state);
        let road = || Road { event, step: stride.step.clone(), to, screen: stride.to.screen, count: 0, toll };
        let road = self.from.entry(from.state).or_default().entry((event, to)).or_insert_with(road);
        road.count += u32::from(label(&road.step) == label(&stride.step));
        *self.tries.entry((from.state, event, label(&stride.step))).or_default() += 1;
        self.states.entry(from.screen).or_default().insert(from.state);
    }

    pub fn from(&self, state: StateId) -> impl Iterator<Item = &Road> {
        self.from.get(&state).into_iter().flat_map(BTreeMap::values)
    }

    /// Those of one event.
    pub fn by(&self, state: StateId, event: EventId) -> impl Iterator<Item = &Road> {
        self.from(state)
            .skip_while(move |road| road.event < event)
            .take_while(move |road| road.event == event)
    }

    /// The states of a screen from which a road leads.
    pub fn states_of(&self, screen: ScreenId) -> impl Iterator<Item = StateId> {
        self.states.get(&screen).into_iter().flatten().copied()
    }

    pub fn cost(&self, from: StateId, road: &Road) -> u32 {
        STEP + road.toll + RISK - RISK * road.count / self.tries[&(from, road.event, label(&road.step))]
    }

    /// Visits the states in the order of their cost. `start` gives where it sets out, each with a cost and
    /// perhaps the road that leads there.
    pub fn search<'r, F: Fn(StateId, &Road) -> bool>(
        &'r self,
        start: impl IntoIterator<Item = (StateId, u32, Option<&'r Road>)>,
        is_open: F,
    ) -> Search<'r, F> {
        let mut search = Search { roads: self, is_open, best: HashMap::new(), open: BinaryHeap::new() };
        for (state, cost, road) in start {
            search.reach(state, Arrival { cost, from: None, road });
        }
        search
    }
}

#[derive(Clone, Copy)]
struct Arrival<'r> {
    cost: u32,
    from: Option<StateId>,
    road: Option<&'r Road>,
}

pub struct Search<'r, F> {
    roads: &'r Roads,
    is_open: F,
    best: HashMap<StateId, Arrival<'r>>,
    open: BinaryHeap<Reverse<(u32, StateId)>>,
}

impl<'r, F> Search<'r, F> {
    fn reach(&mut self, state: StateId, arrival: Arrival<'r>) {
        if self.best.get(&state).is_none_or(|best| arrival.cost < best.cost) {
            self.best.insert(state, arrival);
            self.open.push(Reverse((arrival.cost, state)));
        }
    }

    /// The way to a state that it has visited.
    pub fn way_to(&self, state: StateId) -> Vec<&'r Road> {
        let arrivals = std::iter::successors(self.best.get(&state), |arrival| self.best.get(&arrival.from?));
        let mut way: Vec<_> = arrivals.filter_map(|arrival| arrival.road).collect();
        way.reverse();
        way
    }
}

impl<F: Fn(StateId, &Road) -> bool> Iterator for Search<'_, F> {
    type Item = (StateId, u32);

    fn next(&mut self) -> Option<Self::Item> {
        let Reverse((cost, state)) = std::iter::from_fn(|| self.open.pop())
            .find(|Reverse((cost, state))| self.best[state].cost == *cost)?;
        let roads = self.roads;
        for road in roads.from(state) {
            if (self.is_open)(state, road) {
                let cost = cost + roads.cost(state, road);
                self.reach(road.to, Arrival { cost, from: Some(state), road: Some(road) });
            }
        }
        Some((state, cost))
    }
}
