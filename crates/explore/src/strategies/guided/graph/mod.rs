//! The strategy's own map, made for finding the way quickly.
//!
//! A node is a screen with one set of moves, so ticking a box stays in the node and opening a menu
//! leaves it. Where a move has not been made from a node, it is expected to lead where it last led from
//! that screen, or from any screen.

mod route_search;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_engine::{Move, MoveIntent, MoveKind};
use statewalk_model::{ObservedScreen, ScreenId};
use statewalk_ui::{Digest, Gesture};

use super::addresses::{AddressPart, address_parts};
pub use route_search::Jumps;

/// What a header's search box brings up is data, and lies this much deeper than the box.
const SEARCH_DEPTH: u32 = 3;
/// In steps. It is more than opening the address costs, where that can be done.
const UNTRIED_LINK_COST: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(usize);

/// A move on one screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScreenMoveId {
    number: usize,
    pub move_id: MoveId,
}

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
#[derive(Default)]
pub struct MoveStats {
    pub kind: MoveKind,
    pub intent: MoveIntent,
    /// The form that it fills in.
    pub form: Digest,
    pub prior: f32,
    family: usize,
    sort: usize,
    /// The parts of its address, if it follows a link.
    pub address_parts: Vec<AddressPart>,
    /// Whether it fills or sends a field that stands around the content, as a header's search box does.
    pub is_in_frame: bool,
    /// Whether it would type over a long text of the app's own, as it was last seen.
    pub overwrites: bool,
    pub is_key_sequence: bool,
    /// If it opens a menu or unfolds a part of a page: how often it has done so since that last showed a new move.
    pub fruitless_openings: Option<u32>,
    /// Whether it is a gesture of the pointer that most apps have no use for.
    pub is_rare_gesture: bool,
    /// How many moves, each showing the next, it took to bring it into sight.
    pub depth: u32,
    pub tries: u32,
    /// Tries since it last brought something new.
    pub tries_without_novelty: u32,
    /// Routes to it, on any screen, that went astray since it was last made.
    pub missed: u32,
    /// Tries in a row that made the screen longer.
    pub growth: u32,
    /// How long each of its steps last took.
    step_time: Duration,
    /// If it shows controls that may be disabled: the menu readings since one was last found enabled.
    pub fruitless_readings: Option<u32>,
    /// The move that opens its menu.
    pub shown_by: Option<MoveId>,
    /// If it opens a menu of the page's frame: the moves that were in it.
    pub shows: Vec<ScreenMoveId>,
    /// How many real moves there had been when it was last made.
    pub made_at: u32,
    edge: Option<GraphEdge>,
}

impl MoveStats {
    pub fn opens_menu(&self) -> bool {
        self.fruitless_openings.is_some()
    }
}

/// What is known of one move on one screen.
#[derive(Default)]
pub struct ScreenMoveStats {
    looks: usize,
    /// Its number among the looks of all screens.
    appearance: usize,
    pub tries: u32,
    /// The parts of its address on this screen. Links with one name may lead to different pages.
    pub address_parts: Vec<AddressPart>,
    /// Whether it is on a screen that the user has asked for, or leads to one.
    pub is_in_focus: bool,
    /// Routes to it that went astray since the last that arrived.
    pub missed: u32,
    /// How often a route has ended at it, because it did not lead where it was expected to.
    pub strayed: u32,
    /// The real moves right after which it has been tried.
    pub after: HashSet<MoveId>,
    edge: Option<GraphEdge>,
}

/// What is known of the moves of one family, such as a list or a toolbar, or of one sort.
#[derive(Default)]
pub struct GroupStats {
    /// What the first try of each member has brought.
    pub first_tries: NoveltyStats,
    /// Whether dragging one of them has made something, as dragging from a palette does.
    pub makes_by_drag: bool,
    /// How long a step of theirs has lately taken.
    step_time: Option<Duration>,
}

/// Tries, and the novelty that they brought, from 0 to 1 each.
#[derive(Clone, Copy, Default)]
pub struct NoveltyStats {
    pub tries: u32,
    pub novelty: f32,
}

impl NoveltyStats {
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
    moves: IndexMap<Digest, MoveStats>,
    screen_moves: IndexMap<(ScreenId, MoveId), ScreenMoveStats>,
    families: IndexMap<Digest, GroupStats>,
    /// The tries of the moves that look alike on a screen.
    looks: IndexMap<(ScreenId, Digest), u32>,
    /// Of the moves that look alike on any screen. The novelty of the very first is left out: it says nothing of the rest.
    appearances: IndexMap<Digest, NoveltyStats>,
    /// Of the first try of each move: by its sort, and in all.
    sorts: IndexMap<Digest, GroupStats>,
    first_tries: NoveltyStats,
    nodes: IndexMap<Digest, GraphNode>,
    /// An address of each screen that can be opened, and where it led. One that failed leads nowhere.
    addresses: IndexMap<ScreenId, (String, Option<GraphEdge>)>,
    /// Where the app was when it had just come to each address.
    arrivals: HashMap<Digest, NodeId>,
    /// Where a reset last led.
    pub start: Option<GraphEdge>,
}

/// Returns the key's number, by which its value is found from then on.
fn intern<K: std::hash::Hash + Eq, V>(map: &mut IndexMap<K, V>, key: K, make: impl FnOnce() -> V) -> usize {
    let entry = map.entry(key);
    let number = entry.index();
    entry.or_insert_with(make);
    number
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
        let depth = by
            .map(|by| self.stats(by))
            .map_or(0, |by| by.depth + if by.is_in_frame { SEARCH_DEPTH } else { 1 });
        let first_unseen = MoveId(self.moves.len());
        let (mut has_new_move, mut looks_new) = (false, false);
        let mut screen_moves = Vec::with_capacity(moves.len());
        for each in moves {
            let (known_families, known_appearances) = (self.families.len(), self.appearances.len());
            let appearance = intern(&mut self.appearances, each.looks, NoveltyStats::default);
            let family = intern(&mut self.families, each.family, GroupStats::default);
            let move_id = MoveId(intern(&mut self.moves, each.id, || {
                let is_new = each.kind != MoveKind::Return
                    && (each.kind != MoveKind::Sample || family == known_families);
                has_new_move |= is_new;
                looks_new |= is_new && appearance == known_appearances;
                MoveStats {
                    kind: each.kind,
                    intent: each.intent,
                    form: each.form,
                    prior: prior(each),
                    family,
                    sort: intern(&mut self.sorts, each.sort, GroupStats::default),
                    address_parts: address_parts(each.link(&observed.snapshot)),
                    is_in_frame: matches!(each.kind, MoveKind::Edit | MoveKind::Send)
                        && each.action.target.is_some_and(|target| observed.snapshot.in_furniture(target)),
                    is_key_sequence: !each.further_keys.is_empty(),
                    is_rare_gesture: matches!(
                        each.action.gesture,
                        Gesture::RightClick
                            | Gesture::LongPress
                            | Gesture::SelectText
                            | Gesture::ControlClick
                            | Gesture::ShiftClick
                    ),
                    depth,
                    ..MoveStats::default()
                }
            }));
            let (stats, link) = (&mut self.moves[move_id.0], each.link(&observed.snapshot));
            stats.overwrites = each.overwrites;
            if stats.tries == 0 && !stats.address_parts.is_empty() && each.kind != MoveKind::Sample {
                let known = self.arrivals.get(&Digest::of(link));
                stats.edge = known.map(|&to| GraphEdge { to, cost: UNTRIED_LINK_COST, is_real: true });
            }
            let looks = intern(&mut self.looks, (screen, each.looks), || 0);
            let untried = || ScreenMoveStats {
                looks,
                appearance,
                address_parts: address_parts(link),
                ..ScreenMoveStats::default()
            };
            let number = intern(&mut self.screen_moves, (screen, move_id), untried);
            screen_moves.push(ScreenMoveId { number, move_id });
        }
        let distinct = screen_moves.iter().copied().sorted_unstable().dedup().collect_vec();
        let key = distinct.iter().fold(screen.0, |key, id| key.number(id.number as u64));
        let node = || GraphNode { screen, screen_moves: distinct.iter().map(|&id| (id, None)).collect() };
        let node = NodeId(intern(&mut self.nodes, key, node));
        GraphPosition { node, screen_moves, has_new_move, looks_new, first_unseen }
    }

    pub fn screen_move(&self, id: ScreenMoveId) -> (&ScreenMoveStats, &MoveStats) {
        (&self.screen_moves[id.number], self.stats(id.move_id))
    }

    pub fn screen_move_mut(&mut self, id: ScreenMoveId) -> (&mut ScreenMoveStats, &mut MoveStats) {
        (&mut self.screen_moves[id.number], &mut self.moves[id.move_id.0])
    }

    pub fn family(&self, stats: &MoveStats) -> &GroupStats {
        &self.families[stats.family]
    }

    pub fn family_mut(&mut self, id: MoveId) -> &mut GroupStats {
        &mut self.families[self.moves[id.0].family]
    }

    /// How long each step of the move is likely to take.
    pub fn expected_step_time(&self, stats: &MoveStats) -> Duration {
        if stats.tries > 0 {
            return stats.step_time;
        }
        self.family(stats).step_time.or(self.sorts[stats.sort].step_time).unwrap_or_default()
    }

    /// The tries of the move's look-alikes on its screen, and what they have brought on any screen.
    pub fn look_alikes(&self, screen_move: &ScreenMoveStats) -> (u32, NoveltyStats) {
        (self.looks[screen_move.looks], self.appearances[screen_move.appearance])
    }

    /// What first tries of the move's sort have brought, over what all have, and how many they were.
    pub fn standing_of_sort(&self, stats: &MoveStats) -> (f32, u32) {
        let (usual, of_sort) = (self.first_tries.rate(0.5, 2.0), self.sorts[stats.sort].first_tries);
        (of_sort.rate(usual, 4.0) / usual, of_sort.tries)
    }

    /// Credits a try to all that the move is one of.
    pub fn credit_try(&mut self, id: ScreenMoveId, novelty: f32, step_time: Duration) {
        let (screen_move, stats) = (&self.screen_moves[id.number], &mut self.moves[id.move_id.0]);
        stats.step_time = step_time;
        for group in [&mut self.families[stats.family], &mut self.sorts[stats.sort]] {
            group.step_time = Some((group.step_time.unwrap_or(step_time) + step_time) / 2);
        }
        self.looks[screen_move.looks] += 1;
        let appearance = &mut self.appearances[screen_move.appearance];
        if screen_move.tries == 0 {
            appearance.novelty += if appearance.tries == 0 { 0.0 } else { novelty };
            appearance.tries += 1;
        }
        if stats.tries == 0 {
            self.credit_first_try(id.move_id, 1, novelty);
        }
    }

    /// With no `tries`, this adds to the novelty of a first try, which has shown a move that brought more.
    pub fn credit_first_try(&mut self, id: MoveId, tries: u32, novelty: f32) {
        let MoveStats { family, sort, .. } = self.moves[id.0];
        for each in
            [&mut self.families[family].first_tries, &mut self.sorts[sort].first_tries, &mut self.first_tries]
        {
            (each.tries, each.novelty) = (each.tries + tries, each.novelty + novelty);
        }
    }

    pub fn stats(&self, id: MoveId) -> &MoveStats {
        &self.moves[id.0]
    }

    pub fn stats_mut(&mut self, id: MoveId) -> &mut MoveStats {
        &mut self.moves[id.0]
    }

    /// Remembers where a move led, in place of where it led before.
    pub fn connect(&mut self, from: NodeId, by: ScreenMoveId, edge: GraphEdge) {
        let changes_screen = self.nodes[from.0].screen != self.nodes[edge.to.0].screen;
        if let Some((_, known)) = self.nodes[from.0].screen_moves.iter_mut().find(|(id, _)| *id == by) {
            *known = Some(edge);
        }
        let expected = self.stats(by.move_id).edge.map(|expected| self.nodes[expected.to.0].screen);
        let was_wrong = expected.is_some_and(|screen| screen != self.nodes[edge.to.0].screen);
        let (screen_move, stats) = self.screen_move_mut(by);
        // A move that stays on its screen changes a part of it, and says little about another node.
        screen_move.edge = (changes_screen || (from != edge.to && !edge.is_real))
            .then_some(GraphEdge { cost: edge.cost + 1, ..edge });
        if changes_screen {
            stats.edge = Some(GraphEdge { cost: edge.cost + 2, ..edge });
        } else if was_wrong {
            stats.edge = None;
        }
    }

    /// The move is then expected to lead along the edge, unless it is known to stay in its node.
    pub fn expect(&mut self, from: NodeId, by: ScreenMoveId, edge: GraphEdge) {
        if let Some((_, known)) = self.nodes[from.0].screen_moves.iter_mut().find(|(id, _)| *id == by)
            && known.is_none_or(|known| known.to != from)
        {
            *known = Some(edge);
        }
    }

    /// An untried link to the address is then expected to lead to the node.
    pub fn arrive(&mut self, address: &str, node: NodeId) {
        self.arrivals.insert(Digest::of(address), node);
    }

    pub fn has_visited(&self, address: &str) -> bool {
        !address.ends_with('#') && self.arrivals.contains_key(&Digest::of(address))
    }

    pub fn address(&self, address: AddressId) -> &str {
        &self.addresses[address.0].0
    }

    /// A link to the address has led along the edge. The shortest address of a screen is its plainest, and
    /// any other is better than one that has failed.
    pub fn add_address(&mut self, address: String, edge: GraphEdge) {
        let (screen, edge) = (self.nodes[edge.to.0].screen, Some(GraphEdge { cost: edge.cost + 1, ..edge }));
        let known = self.addresses.entry(screen).or_insert_with(|| (address.clone(), edge));
        if address.len() < known.0.len() || (address == known.0) == known.1.is_some() {
            *known = (address, edge);
        }
    }

    pub fn connect_address(&mut self, address: AddressId, edge: Option<GraphEdge>) {
        self.addresses[address.0].1 = edge.map(|edge| GraphEdge { cost: edge.cost + 1, ..edge });
    }
}
