//! The strategy's own map, made for finding the way quickly.
//!
//! A node is a screen with one set of moves, so ticking a box stays in the node and opening a menu
//! leaves it. Where a move has not been made from a node, it is expected to lead where it last led from
//! that screen, or from any screen.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use statewalk_engine::{Move, MoveKind};
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::Digest;

use super::addresses::{AddressPart, address_parts};

/// A search looks at no more nodes than this, so a step costs no more as a run grows.
const MOST_SEARCHED: usize = 300;
/// Beyond this many nodes, a move is weighed only where it is first met, whatever leads up to it elsewhere.
const NEAR: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

/// A move on one screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScreenMoveId(usize);

/// A move on any screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MoveId(usize);

#[derive(Clone, Copy, Debug)]
pub struct GraphEdge {
    pub to: NodeId,
    /// In steps, with a page load as several.
    pub cost: u32,
    /// Whether it does more than show controls.
    pub is_real: bool,
}

/// What is known of one move, on any screen.
pub struct MoveStats {
    pub kind: MoveKind,
    pub prior: f32,
    family: usize,
    sort: usize,
    /// The parts of its address, if it follows a link.
    pub address_parts: Vec<AddressPart>,
    /// Whether it fills or sends a field that stands around the content, as a header's search box does.
    pub is_in_frame: bool,
    /// How many moves, each showing the next, it took to bring it into sight.
    pub depth: u32,
    pub tries: u32,
    /// Tries since it last brought something new.
    pub tries_without_novelty: u32,
    /// Tries in a row that made the screen longer.
    pub growth: u32,
    /// How many ordinary steps each of its steps last took as long as.
    pub relative_cost: f32,
    /// If it shows controls that may be disabled: the menu readings since one was last found enabled.
    pub fruitless_readings: Option<u32>,
    /// The move that opens its menu.
    pub shown_by: Option<MoveId>,
    /// How many real moves there had been when it was last made.
    pub made_at: u32,
    edge: Option<GraphEdge>,
}

/// What is known of one move on one screen.
pub struct ScreenMoveStats {
    pub id: MoveId,
    looks: usize,
    /// Its number among the looks of all screens.
    appearance: usize,
    pub tries: u32,
    /// Routes to it that went astray since the last that arrived.
    pub missed: u32,
    /// The real moves right after which it has been tried.
    pub after: HashSet<MoveId>,
    edge: Option<GraphEdge>,
}

/// What is known of the moves of one list or toolbar.
#[derive(Default)]
pub struct FamilyStats {
    /// What the first try of each member has brought.
    pub first_tries: NoveltyStats,
    pub relative_cost: f32,
}

/// Tries, and the novelty that they brought, from 0 to 1 each.
#[derive(Clone, Copy, Default)]
pub struct NoveltyStats {
    pub tries: u32,
    pub novelty: f32,
}

impl NoveltyStats {
    fn add(&mut self, novelty: f32) {
        *self = Self { tries: self.tries + 1, novelty: self.novelty + novelty };
    }

    /// The novelty per try, as if there had been `weight` more tries that each brought `expected`.
    pub fn rate(self, expected: f32, weight: f32) -> f32 {
        (self.novelty + expected * weight) / (self.tries as f32 + weight)
    }
}

struct GraphNode {
    screen: ScreenId,
    screen_moves: Vec<(ScreenMoveId, Option<GraphEdge>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressId(usize);

/// One step of a route.
#[derive(Clone, Copy, Debug)]
pub enum RouteStep {
    Move(ScreenMoveId),
    Open(AddressId),
    Reset,
}

impl RouteStep {
    pub fn screen_move(self) -> Option<ScreenMoveId> {
        if let Self::Move(screen_move) = self { Some(screen_move) } else { None }
    }
}

#[derive(Default)]
pub struct NavigationGraph {
    moves: Interner<Digest, MoveStats>,
    screen_moves: Interner<(ScreenId, MoveId), ScreenMoveStats>,
    families: Interner<Digest, FamilyStats>,
    /// The tries of the moves that look alike on a screen.
    looks: Interner<(ScreenId, Digest), u32>,
    /// Of the moves that look alike on any screen. The novelty of the very first is left out: it says nothing of the rest.
    appearances: Interner<Digest, NoveltyStats>,
    /// Of the first try of each move: by its sort, and in all.
    sorts: Interner<Digest, NoveltyStats>,
    first_tries: NoveltyStats,
    nodes: Interner<Digest, GraphNode>,
    /// An address of each screen that can be opened, and where it led. One that failed leads nowhere.
    addresses: Interner<ScreenId, (String, Option<GraphEdge>)>,
    /// Where a reset last led.
    pub start: Option<GraphEdge>,
}

/// Values that are found by a key once, and by their number from then on.
struct Interner<K, V> {
    numbers: HashMap<K, usize>,
    values: Vec<V>,
}

impl<K, V> Default for Interner<K, V> {
    fn default() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }
}

impl<K: std::hash::Hash + Eq, V> Interner<K, V> {
    fn intern(&mut self, key: K, make: impl FnOnce() -> V) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(make());
            self.values.len() - 1
        })
    }
}

/// A screen as the graph has it.
pub struct GraphPosition {
    pub node: NodeId,
    /// The id of each of the screen's moves.
    pub screen_moves: Vec<ScreenMoveId>,
    /// Whether it has a move that was never seen before, other than one more of many.
    pub has_new_move: bool,
    /// Whether such a move also looks like none that was seen before.
    pub looks_new: bool,
    /// The moves from this one on were never seen before.
    pub first_unseen: MoveId,
}

impl NavigationGraph {
    /// `by` is the move that led there.
    pub fn locate(
        &mut self,
        observed: &ObservedScreen,
        moves: &[Move],
        by: Option<MoveId>,
        mut prior: impl FnMut(&Move) -> f32,
    ) -> GraphPosition {
        let screen = observed.screen;
        let depth = by.map_or(0, |by| self.stats(by).depth + 1);
        let first_unseen = MoveId(self.moves.values.len());
        let (mut has_new_move, mut looks_new) = (false, false);
        let mut screen_moves = Vec::with_capacity(moves.len());
        for each in moves {
            let known_families = self.families.values.len();
            let known_appearances = self.appearances.values.len();
            let appearance = self.appearances.intern(each.looks, NoveltyStats::default);
            let family = self.families.intern(each.family, FamilyStats::default);
            let id = MoveId(self.moves.intern(each.id, || {
                let is_new = each.kind != MoveKind::Return
                    && (each.kind != MoveKind::Sample || family == known_families);
                has_new_move |= is_new;
                looks_new |= is_new && appearance == known_appearances;
                MoveStats {
                    kind: each.kind,
                    prior: prior(each),
                    family,
                    sort: self.sorts.intern(each.sort, NoveltyStats::default),
                    address_parts: address_parts(each.link(&observed.snapshot)),
                    is_in_frame: matches!(each.kind, MoveKind::Edit | MoveKind::Send)
                        && each.action.target.is_some_and(|target| observed.snapshot.in_furniture(target)),
                    depth,
                    tries: 0,
                    tries_without_novelty: 0,
                    growth: 0,
                    relative_cost: 0.0,
                    fruitless_readings: None,
                    shown_by: None,
                    made_at: 0,
                    edge: None,
                }
            }));
            let looks = self.looks.intern((screen, each.looks), || 0);
            let screen_move = || ScreenMoveStats {
                id,
                looks,
                appearance,
                tries: 0,
                missed: 0,
                after: HashSet::new(),
                edge: None,
            };
            screen_moves.push(ScreenMoveId(self.screen_moves.intern((screen, id), screen_move)));
        }
        let mut distinct: Vec<usize> = screen_moves.iter().map(|screen_move| screen_move.0).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let key = distinct.iter().fold(screen.0, |key, &screen_move| key.number(screen_move as u64));
        let node = || GraphNode {
            screen,
            screen_moves: distinct.into_iter().map(|screen_move| (ScreenMoveId(screen_move), None)).collect(),
        };
        GraphPosition {
            node: NodeId(self.nodes.intern(key, node)),
            screen_moves,
            has_new_move,
            looks_new,
            first_unseen,
        }
    }

    pub fn screen_move(&self, screen_move: ScreenMoveId) -> (&ScreenMoveStats, &MoveStats, &FamilyStats) {
        let screen_move = &self.screen_moves.values[screen_move.0];
        let stats = &self.moves.values[screen_move.id.0];
        (screen_move, stats, &self.families.values[stats.family])
    }

    pub fn screen_move_mut(
        &mut self,
        screen_move: ScreenMoveId,
    ) -> (&mut ScreenMoveStats, &mut MoveStats, &mut FamilyStats) {
        let screen_move = &mut self.screen_moves.values[screen_move.0];
        let stats = &mut self.moves.values[screen_move.id.0];
        let family = &mut self.families.values[stats.family];
        (screen_move, stats, family)
    }

    pub fn tries_of_look_alikes(&self, screen_move: ScreenMoveId) -> u32 {
        self.looks.values[self.screen_moves.values[screen_move.0].looks]
    }

    pub fn novelty_of_look_alikes(&self, screen_move: ScreenMoveId) -> NoveltyStats {
        self.appearances.values[self.screen_moves.values[screen_move.0].appearance]
    }

    /// What first tries of the move's sort have brought, over what all have.
    pub fn standing_of_sort(&self, stats: &MoveStats) -> f32 {
        let usual = self.first_tries.rate(0.5, 2.0);
        self.sorts.values[stats.sort].rate(usual, 4.0) / usual
    }

    /// Credits a try to all that the move is one of.
    pub fn credit_try(&mut self, screen_move: ScreenMoveId, novelty: f32) {
        let screen_move = &self.screen_moves.values[screen_move.0];
        let stats = &self.moves.values[screen_move.id.0];
        self.looks.values[screen_move.looks] += 1;
        let appearance = &mut self.appearances.values[screen_move.appearance];
        if screen_move.tries == 0 {
            appearance.add(if appearance.tries == 0 { 0.0 } else { novelty });
        }
        if stats.tries == 0 {
            self.families.values[stats.family].first_tries.add(novelty);
            self.sorts.values[stats.sort].add(novelty);
            self.first_tries.add(novelty);
        }
    }

    /// Adds to the novelty of a move's first try, which has shown a move that brought more.
    pub fn credit_revealer(&mut self, id: MoveId, novelty: f32) {
        let stats = &self.moves.values[id.0];
        self.families.values[stats.family].first_tries.novelty += novelty;
        self.sorts.values[stats.sort].novelty += novelty;
        self.first_tries.novelty += novelty;
    }

    pub fn stats(&self, id: MoveId) -> &MoveStats {
        &self.moves.values[id.0]
    }

    pub fn stats_mut(&mut self, id: MoveId) -> &mut MoveStats {
        &mut self.moves.values[id.0]
    }

    /// Remembers where a move led, in place of where it led before.
    pub fn connect(&mut self, from: NodeId, by: ScreenMoveId, edge: GraphEdge) {
        let changes_screen = self.nodes.values[from.0].screen != self.nodes.values[edge.to.0].screen;
        if let Some((_, known)) =
            self.nodes.values[from.0].screen_moves.iter_mut().find(|(screen_move, _)| *screen_move == by)
        {
            *known = Some(edge);
        }
        let (screen_move, stats, _) = self.screen_move_mut(by);
        // A move that stays on its screen changes a part of it, and says little about another node.
        screen_move.edge = (changes_screen || (from != edge.to && !edge.is_real))
            .then_some(GraphEdge { cost: edge.cost + 1, ..edge });
        if changes_screen {
            stats.edge = Some(GraphEdge { cost: edge.cost + 2, ..edge });
        }
    }

    pub fn address(&self, address: AddressId) -> &str {
        &self.addresses.values[address.0].0
    }

    /// A link to the address has led along the edge. The shortest address of a screen is its plainest.
    pub fn add_address(&mut self, address: String, edge: GraphEdge) {
        let (screen, edge) =
            (self.nodes.values[edge.to.0].screen, Some(GraphEdge { cost: edge.cost + 1, ..edge }));
        let number = self.addresses.intern(screen, || (address.clone(), edge));
        let known = &mut self.addresses.values[number];
        if address.len() < known.0.len() || (address == known.0 && known.1.is_some()) {
            *known = (address, edge);
        }
    }

    pub fn connect_address(&mut self, address: AddressId, edge: Option<GraphEdge>) {
        self.addresses.values[address.0].1 = edge.map(|edge| GraphEdge { cost: edge.cost + 1, ..edge });
    }

    /// The route to the move with the highest `score`, which is given the cost of getting there and the
    /// last real move before it. The search ends at the cost for which `is_hopeless` holds of the best so far.
    ///
    /// This is Dijkstra's search. A library's would not do, since a move's score depends on the moves that lead up to it.
    pub fn best_route(
        &self,
        from: NodeId,
        may_open: bool,
        last_real: Option<MoveId>,
        mut score: impl FnMut(ScreenMoveId, u32, Option<MoveId>) -> f32,
        is_hopeless: impl Fn(u32, f32) -> bool,
    ) -> Option<(f32, Vec<RouteStep>)> {
        let mut reached: HashMap<NodeId, CheapestArrival> =
            HashMap::from([(from, CheapestArrival { cost: 0, by: None, last_real })]);
        let mut open = BinaryHeap::from([Reverse((0, from))]);
        let mut best: Option<(f32, NodeId, ScreenMoveId)> = None;
        let (mut searched, mut weighed) = (0, vec![false; self.screen_moves.values.len()]);
        while searched < MOST_SEARCHED
            && let Some(Reverse((cost, node))) = open.pop()
        {
            let arrival = reached[&node];
            if arrival.cost < cost {
                continue;
            }
            if best.is_some_and(|(best, ..)| is_hopeless(cost, best)) {
                break;
            }
            searched += 1;
            let mut follow = |edge: GraphEdge, route_step: RouteStep, last_real| {
                let cost = cost + edge.cost;
                if reached.get(&edge.to).is_none_or(|known| cost < known.cost) {
                    reached
                        .insert(edge.to, CheapestArrival { cost, by: Some((node, route_step)), last_real });
                    open.push(Reverse((cost, edge.to)));
                }
            };
            if node == from {
                self.start.into_iter().for_each(|edge| follow(edge, RouteStep::Reset, None));
                let addresses = if may_open { &self.addresses.values[..] } else { &[] };
                for (number, (_, edge)) in addresses.iter().enumerate() {
                    edge.iter().for_each(|&edge| follow(edge, RouteStep::Open(AddressId(number)), None));
                }
            }
            for &(id, exact) in &self.nodes.values[node.0].screen_moves {
                let (screen_move, stats, _) = self.screen_move(id);
                let is_open =
                    node != from && !(std::mem::replace(&mut weighed[id.0], true) && searched > NEAR);
                let value = if is_open { score(id, cost, arrival.last_real) } else { 0.0 };
                if value > best.map_or(0.0, |(best, ..)| best) {
                    best = Some((value, node, id));
                }
                let expected =
                    exact.or(screen_move.edge).or(if screen_move.tries == 0 { stats.edge } else { None });
                if !matches!(stats.kind, MoveKind::Return | MoveKind::SignOut)
                    && let Some(edge) = expected
                {
                    follow(
                        edge,
                        RouteStep::Move(id),
                        if edge.is_real { Some(screen_move.id) } else { arrival.last_real },
                    );
                }
            }
        }
        let (value, node, goal) = best?;
        let backwards = std::iter::successors(reached[&node].by, |(node, _)| reached[node].by)
            .map(|(_, route_step)| route_step);
        let mut route_steps: Vec<RouteStep> =
            std::iter::once(RouteStep::Move(goal)).chain(backwards).collect();
        route_steps.reverse();
        Some((value, route_steps))
    }
}

#[derive(Clone, Copy)]
struct CheapestArrival {
    cost: u32,
    by: Option<(NodeId, RouteStep)>,
    last_real: Option<MoveId>,
}
