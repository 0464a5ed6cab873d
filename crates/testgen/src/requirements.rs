//! What a criterion asks for, as paths in a graph, and which of them a walk through the app has covered.

use std::collections::{BTreeSet, HashMap, HashSet};

use num_bigint::BigUint;
use statewalk_model::{Class, EventId, Flow, ScreenId, StateId};
use statewalk_ui::text::one_line;

use crate::paths::{Family, Paths};
use crate::{Chart, Criterion, Leg, Walk};

/// A node of a criterion's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Event(EventId),
    /// The event, where it does open a dialog.
    Invocation(EventId),
    Screen(ScreenId),
    Transition(Leg),
    /// An event that a state offers and that was never tried there, wherever it leads.
    Untried(StateId, EventId),
}

impl Item {
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Event(event) | Self::Invocation(event) | Self::Transition(Leg { event, .. }) => Some(event),
            Self::Untried(_, event) => Some(event),
            Self::Screen(_) => None,
        }
    }
}

pub struct Requirements<'c> {
    chart: &'c Chart<'c>,
    pub(crate) items: Vec<Item>,
    nodes: HashMap<Item, usize>,
    pub(crate) paths: Paths,
}

/// How much of a criterion is covered.
#[derive(Debug)]
pub struct Measure {
    pub covered: usize,
    pub total: BigUint,
    /// The first of those that are not, in words.
    pub uncovered: Vec<String>,
}

impl<'c> Requirements<'c> {
    pub fn new(criterion: Criterion, chart: &'c Chart<'c>) -> Self {
        let (items, paths) = match criterion {
            Criterion::Event => within(&chart.flow, 1),
            Criterion::EventInteraction => within(&chart.flow, 2),
            Criterion::Length(length) => within(&chart.flow, length),
            Criterion::Invocation => invocations(chart, 1),
            Criterion::InvocationTermination => invocations(chart, 2),
            Criterion::InterLength(length) => (events(&chart.flow), across(&chart.flow, length)),
            Criterion::Screen => screens(chart),
            Criterion::Transition => transitions(chart, 1),
            Criterion::EdgePair => transitions(chart, 2),
        };
        let nodes = items.iter().enumerate().map(|(node, &item)| (item, node)).collect();
        Self { chart, items, nodes, paths }
    }

    pub fn count(&self) -> BigUint {
        self.paths.count()
    }

    fn screen_node(&self, state: StateId) -> Option<usize> {
        self.nodes.get(&Item::Screen(self.chart.screen(state)?)).copied()
    }

    /// The nodes that a walk passes: one for its start, and one for each step. A step that is none breaks a sequence.
    pub(crate) fn trace(&self, walk: &Walk) -> Vec<Option<usize>> {
        let node = |&leg: &Leg| {
            let opens = self.chart.opens_dialog(leg).then_some(Item::Invocation(leg.event));
            let mut items = opens.into_iter().chain([
                Item::Event(leg.event),
                Item::Transition(leg),
                Item::Untried(leg.from, leg.event),
                Item::Screen(leg.screen),
            ]);
            items.find_map(|item| self.nodes.get(&item).copied())
        };
        let steps = walk.legs.iter().map(|leg| leg.as_ref().and_then(node));
        std::iter::once(walk.start.and_then(|start| self.screen_node(start))).chain(steps).collect()
    }

    pub fn measure(&self, walks: &[Walk], most_listed: usize) -> Measure {
        let mut covered = BTreeSet::new();
        for trace in walks.iter().map(|walk| self.trace(walk)) {
            let windows = trace.windows(self.paths.length);
            let whole = windows.filter_map(|window| window.iter().copied().collect::<Option<Vec<_>>>());
            covered.extend(whole.filter(|path| self.paths.contains(path)));
        }
        let uncovered = self.paths.iter().filter(|path| !covered.contains(path)).take(most_listed);
        let uncovered = uncovered.map(|path| self.describe(&path)).collect();
        Measure { covered: covered.len(), total: self.count(), uncovered }
    }

    pub(crate) fn describe(&self, path: &[usize]) -> String {
        let chart = self.chart;
        let state = |state: StateId| {
            let name = chart.screen(state).map(|screen| chart.name(screen)).unwrap_or_default();
            format!("\"{name}\" ({:.6})", state.0.to_string())
        };
        let said = path.iter().map(|&node| match self.items[node] {
            Item::Event(event) | Item::Invocation(event) => chart.journal.events[&event].to_string(),
            Item::Screen(screen) => format!("The \"{}\" screen", chart.name(screen)),
            Item::Transition(Leg { from, event, to, .. }) => {
                format!("{} on {}, to {}", chart.journal.events[&event], state(from), state(to))
            }
            Item::Untried(from, event) => format!("{} on {}", chart.journal.events[&event], state(from)),
        });
        one_line(&said.collect::<Vec<_>>().join("; "), usize::MAX)
    }
}

fn events(flow: &Flow) -> Vec<Item> {
    flow.vertices.iter().map(|vertex| Item::Event(vertex.event)).collect()
}

pub(crate) fn within(flow: &Flow, length: usize) -> (Vec<Item>, Paths) {
    let next = flow.vertices.iter().map(|vertex| vertex.next().collect()).collect();
    (events(flow), Paths::all(next, length))
}

/// With length 2, each invocation is followed at once by each event that ends what it opened, or that was never
/// tried and may.
fn invocations(chart: &Chart<'_>, length: usize) -> (Vec<Item>, Paths) {
    let flow = &chart.flow;
    let (mut items, mut next) = (events(flow), vec![Vec::new(); flow.vertices.len()]);
    for vertex in flow.vertices.iter().filter(|vertex| !vertex.invokes.is_empty()) {
        let ends_it = |&other: &usize| {
            let other = &flow.vertices[other];
            let may_end = || !chart.journal.events[&other.event].is_edit();
            other.class.map_or_else(may_end, |class| class == Class::Termination)
                && vertex.invokes.contains(&other.component)
        };
        items.push(Item::Invocation(vertex.event));
        next.push((0..flow.vertices.len()).filter(ends_it).collect());
    }
    let starts = (flow.vertices.len()..items.len()).collect();
    (items, Paths::starting(starts, next, length))
}

pub(crate) fn across(flow: &Flow, length: usize) -> Paths {
    let vertices = 0..flow.vertices.len();
    let following = |vertex: usize| {
        let next: BTreeSet<_> = flow.vertices[vertex].next().chain(flow.entered_by(vertex)).collect();
        next.into_iter().collect()
    };
    let family = |component: usize| Family {
        starts: vertices.clone().filter(|&vertex| flow.vertices[vertex].component == component).collect(),
        ends: flow.vertices.iter().map(|vertex| vertex.component != component).collect(),
    };
    let parents = (0..flow.components.len()).filter(|&each| !flow.components[each].invokes.is_empty());
    Paths { next: vertices.clone().map(following).collect(), length, families: parents.map(family).collect() }
}

fn screens(chart: &Chart<'_>) -> (Vec<Item>, Paths) {
    let screens: BTreeSet<_> = chart.journal.stands().map(|stand| Item::Screen(stand.screen)).collect();
    let paths = Paths::all(vec![Vec::new(); screens.len()], 1);
    (screens.into_iter().collect(), paths)
}

fn transitions(chart: &Chart<'_>, length: usize) -> (Vec<Item>, Paths) {
    let walks = chart.journal.episodes.iter().map(Walk::of);
    let legs = walks.flat_map(|walk| walk.legs).flatten();
    let legs: BTreeSet<_> = legs.filter(|leg| chart.journal.events[&leg.event].is_of_the_app()).collect();
    let mut items: Vec<_> = legs.into_iter().map(Item::Transition).collect();
    items.extend(untried(chart));
    let mut from = HashMap::<StateId, Vec<usize>>::new();
    for (node, &item) in items.iter().enumerate() {
        if let Item::Transition(Leg { from: state, .. }) | Item::Untried(state, _) = item {
            from.entry(state).or_default().push(node);
        }
    }
    let after = |item: &Item| match item {
        Item::Transition(leg) if length > 1 => from.get(&leg.to).cloned().unwrap_or_default(),
        _ => Vec::new(),
    };
    let next = items.iter().map(after).collect();
    (items, Paths::all(next, length))
}

fn untried(chart: &Chart<'_>) -> Vec<Item> {
    let (journal, mut items) = (chart.journal, Vec::new());
    let steps = journal.episodes.iter().flat_map(|episode| episode.steps());
    let tried: HashSet<_> = steps.map(|(from, stride)| (from.state, stride.event)).collect();
    for state in journal.stands().map(|stand| stand.state).collect::<BTreeSet<_>>() {
        for vertex in &chart.flow.vertices {
            if !tried.contains(&(state, vertex.event))
                && journal.is_offered(state, &journal.events[&vertex.event])
            {
                items.push(Item::Untried(state, vertex.event));
            }
        }
    }
    items
}
