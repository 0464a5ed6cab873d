//! Visits folded into the structure that is checked.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use statewalk_ctl::{Formula, History, Label, Origin, Proposition, Set, State, Structure, set_of};
use statewalk_ui::Path;

use super::hidden;
use super::query::{Ask, Query};
use super::walks::{Arrival, Readings, Walks, Way};
use crate::{EventId, ScreenId, label};

pub(super) struct Node {
    pub screen: ScreenId,
    pub part: u32,
    pub readings: Readings,
    /// Its offers that can still be tried.
    pub untried: BTreeSet<EventId>,
}

/// One edge of a path.
#[derive(Clone)]
pub struct Hop {
    pub to: State,
    /// Signing in again has none.
    pub way: Option<Way>,
}

/// A path from a reset.
#[derive(Clone)]
pub struct Trail {
    pub first: State,
    pub hops: Vec<Hop>,
}

impl Trail {
    pub fn end(&self) -> State {
        self.hops.last().map_or(self.first, |hop| hop.to)
    }

    /// Those of its first hops.
    pub(super) fn steps(&self, hops: usize) -> Path {
        self.hops[..hops].iter().filter_map(|hop| Some(hop.way.as_ref()?.step.clone())).collect()
    }

    pub fn beginning(&self, hops: usize) -> Self {
        Self { first: self.first, hops: self.hops[..hops].to_vec() }
    }
}

pub struct StateGraph {
    pub structure: Structure,
    pub(super) nodes: Vec<Node>,
    /// By visit.
    pub(super) node_of: Vec<State>,
    /// By visit, the values of its queries that are no guess.
    seen: Vec<Readings>,
    /// The places of the queries by which it is split.
    pub(super) places: Vec<usize>,
    homes: HashSet<ScreenId>,
    /// For each pair of states, the way that has joined them most often.
    edges: BTreeMap<(State, State), Option<usize>>,
}

impl StateGraph {
    pub fn new<'q>(walks: &Walks, queries: impl IntoIterator<Item = &'q Query>) -> Self {
        Self::fold(walks, queries, false)
    }

    /// With a node for each screen, which is closed once its exits have been tried in any of its states.
    pub(super) fn of_screens<'q>(walks: &Walks, queries: impl IntoIterator<Item = &'q Query>) -> Self {
        Self::fold(walks, queries, true)
    }

    fn fold<'q>(walks: &Walks, queries: impl IntoIterator<Item = &'q Query>, by_screen: bool) -> Self {
        let splitting = queries.into_iter().filter(|query| query.is_local() && query.ask != Ask::Home);
        let places: Vec<_> =
            splitting.map(|query| walks.place_of(query)).collect::<BTreeSet<_>>().into_iter().collect();
        let (mut nodes, mut numbers, mut node_of) = (Vec::new(), HashMap::new(), Vec::new());
        let mut offered = HashSet::new();
        let seen = hidden::seen(walks, &places);
        for (visit, readings) in walks.visits.iter().zip(hidden::guessed(walks, &places, seen.clone())) {
            let key = (
                visit.screen,
                (!by_screen).then(|| (visit.state, visit.part, visit.measures(&places))),
                readings,
            );
            let node = *numbers.entry(key).or_insert_with_key(|(screen, _, readings)| {
                nodes.push(Node {
                    screen: *screen,
                    part: visit.part,
                    readings: readings.clone(),
                    untried: BTreeSet::new(),
                });
                nodes.len() - 1
            });
            if offered.insert((node, visit.offers.as_ptr())) {
                let offers = visit.offers.iter().filter(|(_, is_exit)| *is_exit || !by_screen);
                nodes[node].untried.extend(offers.map(|(event, _)| event));
            }
            node_of.push(node as State);
        }
        let edges = join(walks, &node_of, &mut nodes);
        let mut open = close(walks, &node_of, &mut nodes);
        open.extend(fickle(walks, &node_of).filter(|_| !by_screen));
        let starts = walks.visits.iter().zip(&node_of).filter(|(visit, _)| visit.arrival == Arrival::Start);
        let mut initial = Set::with_capacity(nodes.len());
        initial.extend(starts.map(|(_, &node)| node as usize));
        let pairs: Vec<_> = edges.keys().copied().collect();
        Self {
            structure: Structure::partial(nodes.len(), &pairs, initial, open),
            homes: walks.homes(),
            nodes,
            node_of,
            places,
            seen,
            edges,
        }
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, visit: usize) -> State {
        self.node_of[visit]
    }

    pub fn screen(&self, node: State) -> ScreenId {
        self.nodes[node as usize].screen
    }

    pub fn name<'w>(&self, walks: &'w Walks, node: State) -> &'w str {
        &walks.screen_names[&self.screen(node)]
    }

    pub fn untried(&self, node: State) -> &BTreeSet<EventId> {
        &self.nodes[node as usize].untried
    }

    pub fn label(&self, walks: &Walks, query: &Query) -> Label {
        let leads_to = |node: usize, fits: &dyn Fn(&Node) -> bool| {
            let mut next =
                self.structure.graph().after(node as State).iter().filter(|&&next| next as usize != node);
            Some(next.any(|&next| fits(&self.nodes[next as usize])))
                .filter(|&does| does || !self.structure.open().contains(node))
        };
        let place = self.places.binary_search(&walks.place_of(query));
        Label::new(self.size(), |node| match query.ask {
            Ask::Home => Some(self.homes.contains(&self.nodes[node].screen)),
            Ask::Deadlock => leads_to(node, &|_| true).map(|does| !does),
            Ask::Leaves => leads_to(node, &|next| next.screen != self.nodes[node].screen),
            _ => self.nodes[node].readings[place.expect("the graph is split by its formula's queries")],
        })
    }

    pub(super) fn labelled(&self, walks: &Walks, formula: &Formula<Query>) -> Formula<Proposition> {
        formula.map(&mut |query| Proposition::new(query.to_string(), self.label(walks, query)))
    }

    /// Whether the query's value at a visit is no guess.
    pub(super) fn was_seen(&self, place: usize, visit: usize) -> bool {
        self.places.binary_search(&place).ok().is_none_or(|index| self.seen[visit][index].is_some())
    }

    /// Whether a closed menu has hidden the value of a query at any visit.
    pub(super) fn has_guesses(&self) -> bool {
        self.seen.iter().flatten().any(Option::is_none)
    }

    pub(super) fn history(&self, walks: &Walks) -> History {
        let action = |way: usize| walks.ways[way].event.0.0;
        History::new(walks.visits.iter().zip(&self.node_of).map(|(visit, &node)| {
            let origin = match visit.arrival {
                Arrival::Start => Origin::Reset,
                Arrival::From(from, way) => Origin::Step { from, action: way.map_or(0, action) },
                Arrival::Jump(from, way) => Origin::Jump { from, action: action(way) },
                Arrival::Gap => Origin::Unknown,
            };
            (origin, node)
        }))
    }

    /// The states that may lead further than the graph has it: the open ones, and the files, which Back leaves.
    pub fn unexplored(&self, walks: &Walks) -> Set {
        let mut states = self.structure.open().clone();
        let files = walks.visits.iter().zip(&self.node_of).filter(|(visit, _)| visit.is_file);
        states.extend(files.map(|(_, &node)| node as usize));
        states
    }

    /// The steps that were taken from a reset to a visit.
    pub(super) fn trail_to(&self, walks: &Walks, visit: usize) -> Trail {
        let visits = walks.episode(visit);
        let hop = |&visit: &usize| {
            let way = walks.visits[visit].arrival.source().and_then(|(_, way)| way);
            Hop { to: self.node_of[visit], way: way.map(|way| walks.ways[way].clone()) }
        };
        Trail { first: self.node_of[visits[0]], hops: visits[1..].iter().map(hop).collect() }
    }

    /// A state that stays as it is for want of any step takes no hop.
    pub fn hops(&self, walks: &Walks, path: &[State]) -> Vec<Hop> {
        let hop = |pair: &[State]| {
            let way = self.edges.get(&(pair[0], pair[1]))?;
            Some(Hop { to: pair[1], way: way.map(|way| walks.ways[way].clone()) })
        };
        path.windows(2).filter_map(hop).collect()
    }

    /// The events that have led home, and after them those that have led to another screen.
    pub fn ways_out(&self, walks: &Walks) -> [HashSet<EventId>; 2] {
        [true, false].map(|must_be_home| {
            let leaving = self.edges.iter().filter(|&(&(from, to), _)| {
                self.screen(from) != self.screen(to)
                    && (!must_be_home || self.homes.contains(&self.screen(to)))
            });
            leaving.filter_map(|(_, way)| Some(walks.ways[(*way)?].event)).collect()
        })
    }
}

/// Takes the steps off the nodes' untried offers. A guess that changed nothing is no edge.
fn join(walks: &Walks, node_of: &[State], nodes: &mut [Node]) -> BTreeMap<(State, State), Option<usize>> {
    let mut tallies = BTreeMap::<_, (u32, Option<usize>)>::new();
    for (visit, &to) in walks.visits.iter().zip(node_of) {
        let Arrival::From(from, way) = visit.arrival else { continue };
        let event = way.map(|way| walks.ways[way].event);
        let is_offered =
            |event| walks.visits[from].offers.binary_search_by_key(&event, |offer| offer.0).is_ok();
        if node_of[from] != to || event.is_some_and(is_offered) {
            // The latest way is a live one, if there is such.
            let tally = tallies.entry((node_of[from], to, event)).or_default();
            *tally = (tally.0 + 1, way);
        }
        event.iter().for_each(|event| _ = nodes[node_of[from] as usize].untried.remove(event));
    }
    let mut tallies: Vec<_> = tallies.into_iter().collect();
    tallies.sort_by_key(|&(_, (count, _))| count);
    let mut edges = BTreeMap::new();
    edges.extend(tallies.into_iter().map(|((from, to, _), (_, way))| ((from, to), way)));
    edges
}

/// The nodes from which one step has led to several screens. They hide something, and so may hide more.
fn fickle(walks: &Walks, node_of: &[State]) -> impl Iterator<Item = usize> {
    let mut screens = HashMap::new();
    walks.visits.iter().filter_map(move |visit| {
        let Arrival::From(from, Some(way)) = visit.arrival else { return None };
        let step = (node_of[from], walks.ways[way].event, label(&walks.ways[way].step));
        (*screens.entry(step).or_insert(visit.screen) != visit.screen).then_some(node_of[from] as usize)
    })
}

/// Takes off the offers that lead nowhere or cannot be tried, and returns the nodes that are still open.
fn close(walks: &Walks, node_of: &[State], nodes: &mut [Node]) -> Set {
    let mut open = Set::with_capacity(nodes.len());
    for wanted in [true, false] {
        for (visit, &node) in walks.visits.iter().zip(node_of) {
            for (event, _) in visit.dead_ends.iter().filter(|(_, was_tried)| *was_tried == wanted) {
                open.extend((nodes[node as usize].untried.remove(event) && !wanted).then_some(node as usize));
            }
            open.extend(visit.is_erratic.then_some(node as usize));
        }
    }
    &open | &set_of(nodes.len(), |node| !nodes[node].untried.is_empty())
}
