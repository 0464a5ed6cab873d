//! The strategy's own map, made for finding the way quickly.
//!
//! A place is a screen with one set of moves, so ticking a box stays in the place and opening a menu
//! leaves it. Where a move has not been made from a place, it is expected to lead where it last led from
//! that screen, or from any screen.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use statewalk_model::{Scene, ScreenId};
use statewalk_ui::Digest;

use super::leads::{Clue, clues};
use crate::moves::{Kind, Move};

/// A search looks at no more places than this, so a step costs no more as a run grows.
const MOST_SEARCHED: usize = 300;
/// Beyond this many places, a move is weighed only where it is first met, whatever leads up to it elsewhere.
const NEAR: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlaceId(usize);

/// A move on one screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(usize);

/// A move on any screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DeedId(usize);

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub to: PlaceId,
    /// In steps, with a page load as several.
    pub cost: u32,
    /// Whether it does more than show controls.
    pub is_real: bool,
}

pub struct Deed {
    pub kind: Kind,
    pub prior: f32,
    family: usize,
    sort: usize,
    /// Those of its address, if it follows a link.
    pub clues: Vec<Clue>,
    /// Whether it fills or sends a field that stands around the content, as a header's search box does.
    pub is_in_frame: bool,
    /// How many moves, each showing the next, it took to bring it into sight.
    pub depth: u32,
    pub tries: u32,
    /// Tries since it last brought something new.
    pub barren: u32,
    /// Tries in a row that made the screen longer.
    pub growth: u32,
    /// How many ordinary steps each of its steps last took as long as.
    pub dearness: f32,

    /// If it shows controls that may be disabled: the probes since one was last found enabled.
    pub vain_probes: Option<u32>,
    /// The move that opens its menu.
    pub shown_by: Option<DeedId>,
    /// How many real moves there had been when it was last made.
    pub made_at: u32,
    edge: Option<Edge>,
}

pub struct Slot {
    pub deed: DeedId,
    looks: usize,
    /// Its number among the looks of all screens.
    appearance: usize,
    pub tries: u32,
    /// Journeys to it that went astray since the last that arrived.
    pub missed: u32,
    /// The real moves right after which it has been tried.
    pub after: HashSet<DeedId>,
    edge: Option<Edge>,
}

#[derive(Default)]
pub struct Family {
    /// Of the first try of each member.
    pub harvest: Harvest,
    pub dearness: f32,
}

/// Tries, and the news that they brought, from 0 to 1 each.
#[derive(Clone, Copy, Default)]
pub struct Harvest {
    pub tries: u32,
    pub news: f32,
}

impl Harvest {
    fn add(&mut self, news: f32) {
        *self = Self { tries: self.tries + 1, news: self.news + news };
    }

    /// The news per try, as if there had been `weight` more tries that each brought `expected`.
    pub fn rate(self, expected: f32, weight: f32) -> f32 {
        (self.news + expected * weight) / (self.tries as f32 + weight)
    }
}

struct Place {
    screen: ScreenId,
    slots: Vec<(SlotId, Option<Edge>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressId(usize);

/// One leg of a journey.
#[derive(Clone, Copy, Debug)]
pub enum Leg {
    Move(SlotId),
    Open(AddressId),
    Reset,
}

impl Leg {
    pub fn slot(self) -> Option<SlotId> {
        if let Self::Move(slot) = self { Some(slot) } else { None }
    }
}

#[derive(Default)]
pub struct Atlas {
    deeds: Table<Digest, Deed>,
    slots: Table<(ScreenId, DeedId), Slot>,
    families: Table<Digest, Family>,
    /// The tries of the moves that look alike on a screen.
    looks: Table<(ScreenId, Digest), u32>,
    /// Of the moves that look alike on any screen. The news of the very first is left out: it says nothing of the rest.
    appearances: Table<Digest, Harvest>,
    /// Of the first try of each move: by its sort, and in all.
    sorts: Table<Digest, Harvest>,
    harvest: Harvest,
    places: Table<Digest, Place>,
    /// An address of each screen that can be opened, and where it led. One that failed leads nowhere.
    addresses: Table<ScreenId, (String, Option<Edge>)>,
    /// Where a reset last led.
    pub start: Option<Edge>,
}

/// Values that are found by a key once, and by their number from then on.
struct Table<K, V> {
    numbers: HashMap<K, usize>,
    values: Vec<V>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { numbers: HashMap::new(), values: Vec::new() }
    }
}

impl<K: std::hash::Hash + Eq, V> Table<K, V> {
    fn intern(&mut self, key: K, make: impl FnOnce() -> V) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.values.push(make());
            self.values.len() - 1
        })
    }
}

/// A scene as the atlas has it.
pub struct Position {
    pub place: PlaceId,
    /// The slot of each of the scene's moves.
    pub slots: Vec<SlotId>,
    /// Whether it has a move that was never seen before, other than one more of many.
    pub has_news: bool,
    /// Whether such a move also looks like none that was seen before.
    pub looks_new: bool,
    /// The moves from this one on were never seen before.
    pub first_unseen: DeedId,
}

impl Atlas {
    /// `by` is the move that led there.
    pub fn locate(
        &mut self,
        scene: &Scene,
        moves: &[Move],
        by: Option<DeedId>,
        mut prior: impl FnMut(&Move) -> f32,
    ) -> Position {
        let screen = scene.screen;
        let depth = by.map_or(0, |by| self.deed(by).depth + 1);
        let first_unseen = DeedId(self.deeds.values.len());
        let (mut has_news, mut looks_new) = (false, false);
        let mut slots = Vec::with_capacity(moves.len());
        for each in moves {
            let known_families = self.families.values.len();
            let known_appearances = self.appearances.values.len();
            let appearance = self.appearances.intern(each.looks, Harvest::default);
            let family = self.families.intern(each.family, Family::default);
            let deed = DeedId(self.deeds.intern(each.id, || {
                let is_news =
                    each.kind != Kind::Return && (each.kind != Kind::Sample || family == known_families);
                has_news |= is_news;
                looks_new |= is_news && appearance == known_appearances;
                Deed {
                    kind: each.kind,
                    prior: prior(each),
                    family,
                    sort: self.sorts.intern(each.sort, Harvest::default),
                    clues: clues(each.link(&scene.snapshot)),
                    is_in_frame: matches!(each.kind, Kind::Edit | Kind::Send)
                        && each.action.target.is_some_and(|target| scene.snapshot.in_furniture(target)),
                    depth,
                    tries: 0,
                    barren: 0,
                    growth: 0,
                    dearness: 0.0,

                    vain_probes: None,
                    shown_by: None,
                    made_at: 0,
                    edge: None,
                }
            }));
            let looks = self.looks.intern((screen, each.looks), || 0);
            let slot =
                || Slot { deed, looks, appearance, tries: 0, missed: 0, after: HashSet::new(), edge: None };
            slots.push(SlotId(self.slots.intern((screen, deed), slot)));
        }
        let mut distinct: Vec<usize> = slots.iter().map(|slot| slot.0).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let key = distinct.iter().fold(screen.0, |key, &slot| key.number(slot as u64));
        let place =
            || Place { screen, slots: distinct.into_iter().map(|slot| (SlotId(slot), None)).collect() };
        Position { place: PlaceId(self.places.intern(key, place)), slots, has_news, looks_new, first_unseen }
    }

    pub fn slot(&self, slot: SlotId) -> (&Slot, &Deed, &Family) {
        let slot = &self.slots.values[slot.0];
        let deed = &self.deeds.values[slot.deed.0];
        (slot, deed, &self.families.values[deed.family])
    }

    pub fn slot_mut(&mut self, slot: SlotId) -> (&mut Slot, &mut Deed, &mut Family) {
        let slot = &mut self.slots.values[slot.0];
        let deed = &mut self.deeds.values[slot.deed.0];
        let family = &mut self.families.values[deed.family];
        (slot, deed, family)
    }

    pub fn tries_of_look_alikes(&self, slot: SlotId) -> u32 {
        self.looks.values[self.slots.values[slot.0].looks]
    }

    pub fn harvest_of_look_alikes(&self, slot: SlotId) -> Harvest {
        self.appearances.values[self.slots.values[slot.0].appearance]
    }

    /// What first tries of the move's sort have brought, over what all have.
    pub fn standing_of_sort(&self, deed: &Deed) -> f32 {
        let usual = self.harvest.rate(0.5, 2.0);
        self.sorts.values[deed.sort].rate(usual, 4.0) / usual
    }

    /// Credits a try to all that the move is one of.
    pub fn reap(&mut self, slot: SlotId, news: f32) {
        let slot = &self.slots.values[slot.0];
        let deed = &self.deeds.values[slot.deed.0];
        self.looks.values[slot.looks] += 1;
        let appearance = &mut self.appearances.values[slot.appearance];
        if slot.tries == 0 {
            appearance.add(if appearance.tries == 0 { 0.0 } else { news });
        }
        if deed.tries == 0 {
            self.families.values[deed.family].harvest.add(news);
            self.sorts.values[deed.sort].add(news);
            self.harvest.add(news);
        }
    }

    /// Adds to the news of a move's first try, which has shown a move that brought more.
    pub fn glean(&mut self, deed: DeedId, news: f32) {
        let deed = &self.deeds.values[deed.0];
        self.families.values[deed.family].harvest.news += news;
        self.sorts.values[deed.sort].news += news;
        self.harvest.news += news;
    }

    pub fn deed(&self, deed: DeedId) -> &Deed {
        &self.deeds.values[deed.0]
    }

    pub fn deed_mut(&mut self, deed: DeedId) -> &mut Deed {
        &mut self.deeds.values[deed.0]
    }

    /// Remembers where a move led, in place of where it led before.
    pub fn connect(&mut self, from: PlaceId, by: SlotId, edge: Edge) {
        let changes_screen = self.places.values[from.0].screen != self.places.values[edge.to.0].screen;
        if let Some((_, known)) = self.places.values[from.0].slots.iter_mut().find(|(slot, _)| *slot == by) {
            *known = Some(edge);
        }
        let (slot, deed, _) = self.slot_mut(by);
        // A move that stays on its screen changes a part of it, and says little about another place.
        slot.edge = (changes_screen || (from != edge.to && !edge.is_real))
            .then_some(Edge { cost: edge.cost + 1, ..edge });
        if changes_screen {
            deed.edge = Some(Edge { cost: edge.cost + 2, ..edge });
        }
    }

    pub fn address(&self, address: AddressId) -> &str {
        &self.addresses.values[address.0].0
    }

    /// A link to the address has led along the edge. The shortest address of a screen is its plainest.
    pub fn add_address(&mut self, address: String, edge: Edge) {
        let (screen, edge) =
            (self.places.values[edge.to.0].screen, Some(Edge { cost: edge.cost + 1, ..edge }));
        let number = self.addresses.intern(screen, || (address.clone(), edge));
        let known = &mut self.addresses.values[number];
        if address.len() < known.0.len() || (address == known.0 && known.1.is_some()) {
            *known = (address, edge);
        }
    }

    pub fn connect_address(&mut self, address: AddressId, edge: Option<Edge>) {
        self.addresses.values[address.0].1 = edge.map(|edge| Edge { cost: edge.cost + 1, ..edge });
    }

    /// The journey to the slot with the highest `worth`, which is given the cost of getting there and the
    /// last real move before it. The search ends at the cost for which `is_hopeless` holds of the best so far.
    pub fn best_journey(
        &self,
        from: PlaceId,
        may_open: bool,
        last_real: Option<DeedId>,
        mut worth: impl FnMut(SlotId, u32, Option<DeedId>) -> f32,
        is_hopeless: impl Fn(u32, f32) -> bool,
    ) -> Option<(f32, Vec<Leg>)> {
        let mut reached: HashMap<PlaceId, Arrival> =
            HashMap::from([(from, Arrival { cost: 0, by: None, last_real })]);
        let mut open = BinaryHeap::from([Reverse((0, from))]);
        let mut best: Option<(f32, PlaceId, SlotId)> = None;
        let (mut searched, mut weighed) = (0, vec![false; self.slots.values.len()]);
        while let Some(Reverse((cost, place))) = open.pop().filter(|_| searched < MOST_SEARCHED) {
            let arrival = reached[&place];
            if arrival.cost < cost {
                continue;
            }
            if best.is_some_and(|(best, ..)| is_hopeless(cost, best)) {
                break;
            }
            searched += 1;
            let mut follow = |edge: Edge, leg: Leg, last_real| {
                let cost = cost + edge.cost;
                if reached.get(&edge.to).is_none_or(|known| cost < known.cost) {
                    reached.insert(edge.to, Arrival { cost, by: Some((place, leg)), last_real });
                    open.push(Reverse((cost, edge.to)));
                }
            };
            if place == from {
                self.start.into_iter().for_each(|edge| follow(edge, Leg::Reset, None));
                for (number, (_, edge)) in self.addresses.values.iter().enumerate().filter(|_| may_open) {
                    edge.iter().for_each(|&edge| follow(edge, Leg::Open(AddressId(number)), None));
                }
            }
            for &(id, exact) in &self.places.values[place.0].slots {
                let (slot, deed, _) = self.slot(id);
                let is_open =
                    place != from && !(std::mem::replace(&mut weighed[id.0], true) && searched > NEAR);
                let value = if is_open { worth(id, cost, arrival.last_real) } else { 0.0 };
                if value > best.map_or(0.0, |(best, ..)| best) {
                    best = Some((value, place, id));
                }
                let expected = exact.or(slot.edge).or(deed.edge.filter(|_| slot.tries == 0));
                if let Some(edge) = expected.filter(|_| !matches!(deed.kind, Kind::Return | Kind::SignOut)) {
                    follow(
                        edge,
                        Leg::Move(id),
                        if edge.is_real { Some(slot.deed) } else { arrival.last_real },
                    );
                }
            }
        }
        let (value, place, goal) = best?;
        let backwards =
            std::iter::successors(reached[&place].by, |(place, _)| reached[place].by).map(|(_, leg)| leg);
        let mut legs: Vec<Leg> = std::iter::once(Leg::Move(goal)).chain(backwards).collect();
        legs.reverse();
        Some((value, legs))
    }
}

#[derive(Clone, Copy)]
struct Arrival {
    cost: u32,
    by: Option<(PlaceId, Leg)>,
    last_real: Option<DeedId>,
}
