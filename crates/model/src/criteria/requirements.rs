//! Expresses what a criterion requires as paths in a graph, and measures which of them were taken on the app.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;
use num_bigint::BigUint;
use statewalk_ui::text::one_line;

use super::path_set::{PathEndpoints, PathSet};
use crate::criteria::{AppModel, Criterion, StateTransition, TransitionPath};
use crate::{EventClass, EventFlowGraph, EventId, ScreenId, StateId};

/// A node of a criterion's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CoverageItem {
    Event(EventId),
    /// The event, on an occasion when it does open a dialog.
    Invocation(EventId),
    Screen(ScreenId),
    Transition(StateTransition),
    /// An event that a state offers and that was never tried there, wherever it leads.
    Untried(StateId, EventId),
}

impl CoverageItem {
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Event(event) | Self::Invocation(event) | Self::Untried(_, event) => Some(event),
            Self::Transition(transition) => Some(transition.event),
            Self::Screen(_) => None,
        }
    }
}

pub struct CoverageRequirements<'c> {
    app: &'c AppModel<'c>,
    pub items: IndexSet<CoverageItem>,
    pub paths: PathSet,
}

/// How much of a criterion is covered.
#[derive(Debug)]
pub struct CoverageMeasure {
    pub covered: usize,
    pub total: BigUint,
    /// The first of the uncovered requirements, in words.
    pub uncovered: Vec<String>,
}

impl<'c> CoverageRequirements<'c> {
    pub fn new(criterion: Criterion, app: &'c AppModel<'c>) -> Self {
        let (items, paths) = match criterion {
            Criterion::Event => within(&app.flow, 1),
            Criterion::EventInteraction => within(&app.flow, 2),
            Criterion::Length(length) => within(&app.flow, length),
            Criterion::Invocation => invocations(app, 1),
            Criterion::InvocationTermination => invocations(app, 2),
            Criterion::InterLength(length) => (events(&app.flow), across(&app.flow, length)),
            Criterion::Screen => screens(app),
            Criterion::Transition => transitions(app, 1),
            Criterion::EdgePair => transitions(app, 2),
        };
        Self { app, items: items.into_iter().collect(), paths }
    }

    pub fn count(&self) -> BigUint {
        self.paths.count()
    }

    /// Returns a node for the path's start and for each step. A step that has no node breaks a sequence.
    pub fn trace(&self, path: &TransitionPath) -> Vec<Option<usize>> {
        let node = |&transition: &StateTransition| {
            let opens =
                self.app.opens_dialog(transition).then_some(CoverageItem::Invocation(transition.event));
            let mut items = opens.into_iter().chain([
                CoverageItem::Event(transition.event),
                CoverageItem::Transition(transition),
                CoverageItem::Untried(transition.from, transition.event),
                CoverageItem::Screen(transition.screen),
            ]);
            items.find_map(|item| self.items.get_index_of(&item))
        };
        let steps = path.transitions.iter().map(|transition| transition.as_ref().and_then(node));
        let start = path.start.and_then(|start| self.app.screen(start)).map(CoverageItem::Screen);
        std::iter::once(start.and_then(|start| self.items.get_index_of(&start))).chain(steps).collect()
    }

    pub fn measure(&self, paths: &[TransitionPath], most_listed: usize) -> CoverageMeasure {
        let mut covered = BTreeSet::new();
        for trace in paths.iter().map(|path| self.trace(path)) {
            let windows = trace.windows(self.paths.length);
            let whole = windows.filter_map(|window| window.iter().copied().collect::<Option<Vec<_>>>());
            covered.extend(whole.filter(|path| self.paths.contains(path)));
        }
        let uncovered = self.paths.iter().filter(|path| !covered.contains(path)).take(most_listed);
        let uncovered = uncovered.map(|path| self.describe(&path)).collect();
        CoverageMeasure { covered: covered.len(), total: self.count(), uncovered }
    }

    pub fn describe(&self, path: &[usize]) -> String {
        let (app, events) = (self.app, &self.app.log.events);
        let state = |state: StateId| {
            let name = app.screen(state).map(|screen| app.name(screen)).unwrap_or_default();
            format!("\"{name}\" ({:.6})", state.0.to_string())
        };
        let mut said = path.iter().map(|&node| match self.items[node] {
            CoverageItem::Event(event) | CoverageItem::Invocation(event) => events[&event].to_string(),
            CoverageItem::Screen(screen) => format!("The \"{}\" screen", app.name(screen)),
            CoverageItem::Transition(StateTransition { from, event, to, .. }) => {
                format!("{} on {}, to {}", events[&event], state(from), state(to))
            }
            CoverageItem::Untried(from, event) => format!("{} on {}", events[&event], state(from)),
        });
        one_line(&said.join("; "), usize::MAX)
    }
}

fn events(flow: &EventFlowGraph) -> Vec<CoverageItem> {
    flow.vertices.iter().map(|vertex| CoverageItem::Event(vertex.event)).collect()
}

pub fn within(flow: &EventFlowGraph, length: usize) -> (Vec<CoverageItem>, PathSet) {
    let next = flow.vertices.iter().map(|vertex| vertex.next().collect()).collect();
    (events(flow), PathSet::all(next, length))
}

/// With length 2, each invocation is followed by each event that closes its dialog, or is untried and may.
fn invocations(app: &AppModel<'_>, length: usize) -> (Vec<CoverageItem>, PathSet) {
    let flow = &app.flow;
    let (mut items, mut next) = (events(flow), vec![Vec::new(); flow.vertices.len()]);
    for vertex in flow.vertices.iter().filter(|vertex| !vertex.invokes.is_empty()) {
        let ends_it = |&other: &usize| {
            let other = &flow.vertices[other];
            let may_end = || !app.log.events[&other.event].is_edit();
            other.class.map_or_else(may_end, |class| class == EventClass::Termination)
                && vertex.invokes.contains(&other.component)
        };
        items.push(CoverageItem::Invocation(vertex.event));
        next.push((0..flow.vertices.len()).filter(ends_it).collect());
    }
    let starts = (flow.vertices.len()..items.len()).collect();
    (items, PathSet::starting(starts, next, length))
}

pub fn across(flow: &EventFlowGraph, length: usize) -> PathSet {
    let vertices = 0..flow.vertices.len();
    let following = |vertex: usize| flow.vertices[vertex].next().chain(flow.entered_by(vertex));
    let next = vertices.clone().map(|vertex| following(vertex).sorted().dedup().collect()).collect();
    let endpoints = |component: usize| PathEndpoints {
        starts: vertices.clone().filter(|&vertex| flow.vertices[vertex].component == component).collect(),
        ends: flow.vertices.iter().map(|vertex| vertex.component != component).collect(),
    };
    let parents = (0..flow.components.len()).filter(|&each| !flow.components[each].invokes.is_empty());
    PathSet { next, length, endpoints: parents.map(endpoints).collect() }
}

fn screens(app: &AppModel<'_>) -> (Vec<CoverageItem>, PathSet) {
    let screens: BTreeSet<_> =
        app.log.summaries().map(|summary| CoverageItem::Screen(summary.screen)).collect();
    let paths = PathSet::all(vec![Vec::new(); screens.len()], 1);
    (screens.into_iter().collect(), paths)
}

fn transitions(app: &AppModel<'_>, length: usize) -> (Vec<CoverageItem>, PathSet) {
    let (log, mut items, mut from) = (app.log, Vec::new(), HashMap::<StateId, Vec<usize>>::new());
    let mut add = |state, item| {
        from.entry(state).or_default().push(items.len());
        items.push(item);
    };
    let taken: BTreeSet<_> =
        log.transitions().map(|(from, logged)| StateTransition::of(from, logged)).collect();
    for &transition in taken.iter().filter(|transition| log.events[&transition.event].is_of_the_app()) {
        add(transition.from, CoverageItem::Transition(transition));
    }
    let tried: HashSet<_> = taken.iter().map(|transition| (transition.from, transition.event)).collect();
    for state in log.summaries().map(|summary| summary.state).collect::<BTreeSet<_>>() {
        for vertex in &app.flow.vertices {
            if !tried.contains(&(state, vertex.event)) && log.is_offered(state, &log.events[&vertex.event]) {
                add(state, CoverageItem::Untried(state, vertex.event));
            }
        }
    }
    let after = |item: &CoverageItem| match item {
        CoverageItem::Transition(taken) if length > 1 => from.get(&taken.to).cloned().unwrap_or_default(),
        _ => Vec::new(),
    };
    let next = items.iter().map(after).collect();
    (items, PathSet::all(next, length))
}
