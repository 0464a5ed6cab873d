//! Folds the visits of a run into the Kripke structure on which a formula is checked.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use statewalk_ctl::{
    Formula, KripkeStructure, Proposition, RunTree, StateIndex, StateSet, TruthSets, VisitOrigin, set_of,
};
use statewalk_ui::{Path, Step};

use super::answer::EvidencePath;
use super::hidden;
use super::query::{Query, QueryKind};
use super::visits::{QueryValues, StateVisits, VisitArrival};
use crate::{EventId, ScreenId, TakenStep, target_label};

pub(super) struct StateNode {
    pub screen: ScreenId,
    pub part: u32,
    pub readings: QueryValues,
    /// Its offers that can still be tried.
    pub untried: BTreeSet<EventId>,
}

#[derive(Clone)]
pub struct PathEdge {
    pub to: StateIndex,
    /// Signing in again is an edge with no step.
    pub taken: Option<TakenStep>,
}

/// A path from a reset.
#[derive(Clone)]
pub struct StatePath {
    pub first: StateIndex,
    pub edges: Vec<PathEdge>,
}

impl StatePath {
    pub fn end(&self) -> StateIndex {
        self.edges.last().map_or(self.first, |edge| edge.to)
    }

    /// Returns the steps of its first edges.
    pub(super) fn steps(&self, edges: usize) -> Path {
        self.edges[..edges].iter().filter_map(|edge| Some(Step::clone(&edge.taken.as_ref()?.step))).collect()
    }

    pub fn beginning(&self, edges: usize) -> Self {
        Self { first: self.first, edges: self.edges[..edges].to_vec() }
    }
}

/// For each pair of states, the step that has joined them most often.
type EdgeSteps = BTreeMap<(StateIndex, StateIndex), Option<usize>>;

pub struct StateGraph {
    pub structure: KripkeStructure,
    pub(super) nodes: Vec<StateNode>,
    /// The node of each visit.
    pub(super) node_of: Vec<StateIndex>,
    /// For each visit, the values of the queries without any guess.
    seen: Vec<QueryValues>,
    /// The indices of the queries by which states are split.
    pub(super) places: Vec<usize>,
    homes: HashSet<ScreenId>,
    edges: EdgeSteps,
}

impl StateGraph {
    pub fn new<'q>(visits: &StateVisits, queries: impl IntoIterator<Item = &'q Query>) -> Self {
        Self::fold(visits, queries, false)
    }

    /// Makes one node for each screen. It is closed once the screen's exits have been tried in any of its states.
    pub(super) fn of_screens<'q>(visits: &StateVisits, queries: impl IntoIterator<Item = &'q Query>) -> Self {
        Self::fold(visits, queries, true)
    }

    fn fold<'q>(visits: &StateVisits, queries: impl IntoIterator<Item = &'q Query>, by_screen: bool) -> Self {
        let splitting = queries.into_iter().filter(|query| query.is_local() && query.kind != QueryKind::Home);
        let places = splitting.map(|query| visits.index_of(query)).sorted().dedup().collect_vec();
        let (mut nodes, mut numbers, mut node_of) = (Vec::new(), HashMap::new(), Vec::new());
        let mut offered = HashSet::new();
        let seen = hidden::seen(visits, &places);
        for (visit, readings) in visits.all.iter().zip(hidden::guessed(visits, &places, seen.clone())) {
            let (screen, part) = (visit.screen, visit.part);
            let state = (!by_screen).then(|| (visit.state, part, visit.measures(&places)));
            let node = *numbers.entry((screen, state, readings)).or_insert_with_key(|(.., readings)| {
                nodes.push(StateNode { screen, part, readings: readings.clone(), untried: BTreeSet::new() });
                nodes.len() - 1
            });
            if offered.insert((node, visit.offers.as_ptr())) {
                let offers = visit.offers.iter().filter(|(_, is_exit)| *is_exit || !by_screen);
                nodes[node].untried.extend(offers.map(|(event, _)| event));
            }
            node_of.push(node as StateIndex);
        }
        let edges = join(visits, &node_of, &mut nodes);
        let mut open = close(visits, &node_of, &mut nodes);
        if !by_screen {
            open.extend(nondeterministic(visits, &node_of));
        }
        let starts = visits.all.iter().positions(|visit| visit.came_by == VisitArrival::Start);
        let mut initial = StateSet::with_capacity(nodes.len());
        initial.extend(starts.map(|visit| node_of[visit] as usize));
        let pairs: Vec<_> = edges.keys().copied().collect();
        let structure = KripkeStructure::partial(nodes.len(), &pairs, initial, open);
        Self { structure, homes: visits.homes(), nodes, node_of, places, seen, edges }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, visit: usize) -> StateIndex {
        self.node_of[visit]
    }

    pub fn screen(&self, node: StateIndex) -> ScreenId {
        self.nodes[node as usize].screen
    }

    pub fn name<'w>(&self, visits: &'w StateVisits, node: StateIndex) -> &'w str {
        &visits.screen_names[&self.screen(node)]
    }

    pub fn untried(&self, node: StateIndex) -> &BTreeSet<EventId> {
        &self.nodes[node as usize].untried
    }

    pub fn label(&self, visits: &StateVisits, query: &Query) -> TruthSets {
        let leads_to = |node: usize, fits: &dyn Fn(&StateNode) -> bool| {
            let successors = self.structure.graph().successors(node as StateIndex);
            let mut next = successors.iter().filter(|&&next| next as usize != node);
            Some(next.any(|&next| fits(&self.nodes[next as usize])))
                .filter(|&does| does || !self.structure.open().contains(node))
        };
        let place = self.places.binary_search(&visits.index_of(query));
        TruthSets::new(self.size(), |node| match query.kind {
            QueryKind::Home => Some(self.homes.contains(&self.nodes[node].screen)),
            QueryKind::Deadlock => leads_to(node, &|_| true).map(|does| !does),
            QueryKind::Leaves => leads_to(node, &|next| next.screen != self.nodes[node].screen),
            _ => self.nodes[node].readings[place.expect("the graph is split by its formula's queries")],
        })
    }

    pub(super) fn labelled(&self, visits: &StateVisits, formula: &Formula<Query>) -> Formula<Proposition> {
        formula.map(&mut |query| Proposition::new(query.to_string(), self.label(visits, query)))
    }

    /// Whether the query's value at a visit was seen rather than guessed.
    pub(super) fn was_seen(&self, place: usize, visit: usize) -> bool {
        self.places.binary_search(&place).ok().is_none_or(|index| self.seen[visit][index].is_some())
    }

    pub(super) fn history(&self, visits: &StateVisits) -> RunTree {
        let action = |taken: usize| visits.taken_steps[taken].event.0.0;
        RunTree::new(visits.all.iter().zip(&self.node_of).map(|(visit, &node)| {
            let origin = match visit.came_by {
                VisitArrival::Start => VisitOrigin::Reset,
                VisitArrival::From(from, taken) => {
                    VisitOrigin::Step { from, action: taken.map_or(0, action) }
                }
                VisitArrival::Jump(from, taken) => VisitOrigin::Jump { from, action: action(taken) },
                VisitArrival::Gap => VisitOrigin::Unknown,
            };
            (origin, node)
        }))
    }

    /// Returns the states that may have more edges: the open ones, and the files, which Back leaves.
    pub fn unexplored(&self, visits: &StateVisits) -> StateSet {
        let mut states = self.structure.open().clone();
        let files = visits.all.iter().zip(&self.node_of).filter(|(visit, _)| visit.is_file);
        states.extend(files.map(|(_, &node)| node as usize));
        states
    }

    /// Returns the path that was taken from a reset to a visit.
    pub(super) fn path_to(&self, visits: &StateVisits, visit: usize) -> StatePath {
        let all = visits.episode(visit);
        let edge = |&visit: &usize| {
            let taken = visits.all[visit].came_by.source().and_then(|(_, taken)| taken);
            PathEdge { to: self.node_of[visit], taken: taken.map(|taken| visits.taken_steps[taken].clone()) }
        };
        StatePath { first: self.node_of[all[0]], edges: all[1..].iter().map(edge).collect() }
    }

    /// Returns the path to a visit and on through these states. A replay looks into closed menus only at its end, so where
    /// menus hide the value of a query, each prefix of that path is returned too.
    pub fn continuations(&self, visits: &StateVisits, visit: usize, states: &[StateIndex]) -> Vec<StatePath> {
        let mut whole = self.path_to(visits, visit);
        let known = whole.edges.len();
        whole.edges.extend(self.edges(visits, states));
        let mut paths = vec![whole.clone()];
        if !hidden::are_whole(&self.seen) {
            paths.extend((known..whole.edges.len()).map(|edges| whole.beginning(edges)));
        }
        paths
    }

    /// `loop_start` counts the edges of the path.
    pub fn proposed(
        &self,
        visits: &StateVisits,
        path: &StatePath,
        loop_start: Option<usize>,
    ) -> EvidencePath {
        let states = std::iter::once(path.first).chain(path.edges.iter().map(|edge| edge.to));
        EvidencePath {
            steps: path.steps(path.edges.len()),
            loop_start: loop_start.map(|edges| path.steps(edges).len()),
            screen: Some(self.name(visits, path.end()).to_owned()),
            screens: states.map(|state| self.screen(state)).collect(),
            untried: self.untried(path.end()).len(),
            ..EvidencePath::default()
        }
    }

    /// Returns the steps that led to a visit.
    pub fn taken(&self, visits: &StateVisits, visit: usize, loop_start: Option<usize>) -> EvidencePath {
        let steps = self.proposed(visits, &self.path_to(visits, visit), loop_start);
        EvidencePath { is_confirmed: true, is_replayed: visit >= visits.stored, ..steps }
    }

    /// Returns the edges between these states. The loop on a state that has no step is left out.
    pub fn edges(&self, visits: &StateVisits, path: &[StateIndex]) -> Vec<PathEdge> {
        let edge = |pair: &[StateIndex]| {
            let taken = self.edges.get(&(pair[0], pair[1]))?;
            Some(PathEdge { to: pair[1], taken: taken.map(|taken| visits.taken_steps[taken].clone()) })
        };
        path.windows(2).filter_map(edge).collect()
    }

    /// Returns the events that have led home, and those that have led to any other screen.
    pub fn exit_events(&self, visits: &StateVisits) -> [HashSet<EventId>; 2] {
        [true, false].map(|must_be_home| {
            let leaving = self.edges.iter().filter(|&(&(from, to), _)| {
                self.screen(from) != self.screen(to)
                    && (!must_be_home || self.homes.contains(&self.screen(to)))
            });
            leaving.filter_map(|(_, taken)| Some(visits.taken_steps[(*taken)?].event)).collect()
        })
    }
}

/// Returns the edges, and removes their events from the untried offers. A guess that changed nothing makes no edge.
fn join(visits: &StateVisits, node_of: &[StateIndex], nodes: &mut [StateNode]) -> EdgeSteps {
    let mut counts = BTreeMap::<_, (u32, Option<usize>)>::new();
    for (visit, &to) in visits.all.iter().zip(node_of) {
        let VisitArrival::From(from, taken) = visit.came_by else { continue };
        let event = taken.map(|taken| visits.taken_steps[taken].event);
        let is_offered =
            |event| visits.all[from].offers.binary_search_by_key(&event, |offer| offer.0).is_ok();
        if node_of[from] != to || event.is_some_and(is_offered) {
            // The latest step is kept, since it is a live one if any is.
            let count = counts.entry((node_of[from], to, event)).or_default();
            *count = (count.0 + 1, taken);
        }
        event.iter().for_each(|event| _ = nodes[node_of[from] as usize].untried.remove(event));
    }
    let rarest_first = counts.into_iter().sorted_by_key(|&(_, (count, _))| count);
    let mut edges = BTreeMap::new();
    edges.extend(rarest_first.map(|((from, to, _), (_, taken))| ((from, to), taken)));
    edges
}

/// Returns the nodes from which one step has led to several screens. They have hidden state, and so stay open.
fn nondeterministic(visits: &StateVisits, node_of: &[StateIndex]) -> impl Iterator<Item = usize> {
    let mut screens = HashMap::new();
    visits.all.iter().filter_map(move |visit| {
        let VisitArrival::From(from, Some(taken)) = visit.came_by else { return None };
        let taken = &visits.taken_steps[taken];
        let step = (node_of[from], taken.event, target_label(&taken.step));
        (*screens.entry(step).or_insert(visit.screen) != visit.screen).then_some(node_of[from] as usize)
    })
}

/// Removes the offers that lead nowhere or cannot be tried, and returns the nodes that are still open.
fn close(visits: &StateVisits, node_of: &[StateIndex], nodes: &mut [StateNode]) -> StateSet {
    let mut open = StateSet::with_capacity(nodes.len());
    for wanted in [true, false] {
        for (visit, &node) in visits.all.iter().zip(node_of) {
            for (event, _) in visit.dead_ends.iter().filter(|(_, was_tried)| *was_tried == wanted) {
                if nodes[node as usize].untried.remove(event) && !wanted {
                    open.insert(node as usize);
                }
            }
            if visit.is_erratic {
                open.insert(node as usize);
            }
        }
    }
    &open | &set_of(nodes.len(), |node| !nodes[node].untried.is_empty())
}
