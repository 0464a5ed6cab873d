//! Weighs the transitions of the state graph for finding paths. A step that often leads elsewhere costs more.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_ui::{Digest, Gesture, Step, ValueClass};

use super::{SearchEdge, ShortestPaths};
use crate::{Effect, EventId, LoggedStep, ScreenId, ScreenSummary, StateId, StepLog, target_label};

/// This is the cost of a step that always leads where it should.
const STEP: u32 = 10;
/// A step that never leads where it should costs this much more.
const RISK: u32 = 6 * STEP;
/// A test should go through the app as a person would, so an address is the last resort.
const JUMP: u32 = 12 * STEP;
/// A write changes what later steps meet.
const WRITE: u32 = STEP;
/// A plain value reads better.
const ODD_VALUE: u32 = 2 * STEP;

#[derive(Clone, Debug)]
pub struct WeightedEdge {
    pub event: EventId,
    /// The first step that took it.
    pub step: Step,
    pub to: StateId,
    pub screen: ScreenId,
    count: u32,
    surcharge: u32,
}

#[derive(Default)]
pub struct WeightedGraph {
    from: HashMap<StateId, BTreeMap<(EventId, StateId), WeightedEdge>>,
    /// Tries are counted by label too. The links to several things are one event, but each is sure to lead to its own.
    tries: HashMap<(StateId, EventId, Digest), u32>,
    states: HashMap<ScreenId, BTreeSet<StateId>>,
}

impl WeightedGraph {
    pub fn of(log: &StepLog) -> Self {
        let mut graph = Self::default();
        for (from, logged) in log.transitions() {
            graph.add(from, logged, log.events[&logged.event].class);
        }
        graph
    }

    /// Back, a reload and a system event make no edge, since where they lead depends on the path before them.
    fn add(&mut self, from: &ScreenSummary, logged: &LoggedStep, class: ValueClass) {
        let surcharge = match logged.step.gesture {
            Gesture::Back | Gesture::Reload | Gesture::System { .. } => return,
            Gesture::Open { .. } => JUMP,
            Gesture::Home => JUMP / 3,
            _ if class != ValueClass::Valid => ODD_VALUE,
            _ => WRITE * u32::from(logged.has(Effect::Writes)),
        };
        let (event, to, screen) = (logged.event, logged.to.state, logged.to.screen);
        let new = || WeightedEdge { event, step: Step::clone(&logged.step), to, screen, count: 0, surcharge };
        let edge = self.from.entry(from.state).or_default().entry((event, to)).or_insert_with(new);
        edge.count += u32::from(target_label(&edge.step) == target_label(&logged.step));
        *self.tries.entry((from.state, event, target_label(&logged.step))).or_default() += 1;
        self.states.entry(from.screen).or_default().insert(from.state);
    }

    pub fn from(&self, state: StateId) -> impl Iterator<Item = &WeightedEdge> {
        self.from.get(&state).into_iter().flat_map(BTreeMap::values)
    }

    /// Returns the edges of one event from a state.
    pub fn by(&self, state: StateId, event: EventId) -> impl Iterator<Item = &WeightedEdge> {
        let later = self.from(state).skip_while(move |edge| edge.event < event);
        later.take_while(move |edge| edge.event == event)
    }

    /// Returns the states of a screen that have an edge.
    pub fn states_of(&self, screen: ScreenId) -> impl Iterator<Item = StateId> {
        self.states.get(&screen).into_iter().flatten().copied()
    }

    pub fn cost(&self, from: StateId, edge: &WeightedEdge) -> u32 {
        STEP + edge.surcharge + RISK
            - RISK * edge.count / self.tries[&(from, edge.event, target_label(&edge.step))]
    }

    /// Visits the states in the order of their cost, along the edges that are open. Each of the `starts` has a cost,
    /// and perhaps the edge that leads there.
    pub fn search<'g>(
        &'g self,
        starts: impl IntoIterator<Item = (StateId, u32, Option<&'g WeightedEdge>)>,
        is_open: impl Fn(StateId, &WeightedEdge) -> bool + 'g,
    ) -> ShortestPaths<'g, StateId, &'g WeightedEdge> {
        let ranked = |(to, cost, label): (_, u32, _)| SearchEdge { to, cost: cost.into(), rank: to, label };
        ShortestPaths::new(starts.into_iter().map(ranked), move |state| {
            let open = self.from(state).filter(|edge| is_open(state, edge));
            open.map(|edge| ranked((edge.to, self.cost(state, edge), Some(edge)))).collect()
        })
    }
}
