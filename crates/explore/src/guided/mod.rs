//! The default strategy: untried moves first, by the cheapest known way there; then known moves in new
//! contexts.
//!
//! Every move has a worth, which the cost of reaching it discounts. Traps need no rule of their own: the
//! moves of an endless list share a family, whose worth falls with each try that brings nothing new.

mod atlas;
mod errands;
mod interplay;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use rand::RngExt;
use statewalk_model::{ControlId, Scene, StateId};
use statewalk_ui::{Digest, Handle, Role};

use crate::Random;

use crate::moves::{Kind, Move};
use crate::session::Seen;
use atlas::{Atlas, DeedId, Edge, Leg, Position, SlotId};
use interplay::{Errand, Interplay};

// What a move is worth, before its prior.
const UNTRIED: f32 = 100.0;
const UNTRIED_ON_SCREEN: f32 = 30.0;
/// Right after an edit that it would send, or after the move that enabled it.
const AFFECTED: f32 = 25.0;
/// It made the screen longer last time.
const GROWING: f32 = 60.0;
/// An errand begins when nothing is worth more than this.
const ERRAND: f32 = 12.0;
const NEW_PAIR: f32 = 5.0;
const NEW_STATE: f32 = 4.0;
const NEW_INSTANCE: f32 = 4.0;

/// Errands may take this many moves for each other move.
const ERRAND_SHARE: i32 = 3;
/// What is left of an untried move's worth with each level that it lies deeper.
const DEEPER: f32 = 0.8;
/// A family with more members than this is a list of data rather than a menu.
const LARGE_FAMILY: u32 = 16;
/// A feed is followed this far.
const MOST_GROWTH: u32 = 8;
/// The cost of a way at which a move is worth half.
const HALVING_COST: f32 = 5.0;
const LOAD_COST: u32 = 2;
const RESET_COST: u32 = 10;
/// After this many steps an episode ends at its next lull, so that paths to failures stay short.
const EPISODE_STEPS: usize = 150;
/// Nothing is left once this many moves in a row were all repeats.
const PATIENCE: usize = 300;

pub enum Choice {
    Move(Move),
    Reset,
}

/// What came of a choice.
#[derive(Default)]
pub struct Effect {
    /// Of its last step, with the failures of all.
    pub seen: Seen,
    pub steps: u32,
    /// The events of the steps that filled a form.
    pub events: Vec<Digest>,
}

struct Here {
    scene: Arc<Scene>,
    moves: Vec<Move>,
    position: Position,
}

pub struct Guided {
    atlas: Atlas,
    interplay: Interplay,
    errand: Option<Errand>,
    /// By how many moves errands are over their share.
    errand_debt: i32,
    random: Random,
    here: Option<Here>,
    /// The index of the move under way.
    chosen: Option<usize>,
    journey: VecDeque<Leg>,
    last_real: Option<DeedId>,
    /// Whether it at most put controls out of sight.
    was_idle: bool,
    reals: u32,
    /// The controls that the last real move enabled.
    enabled: Vec<ControlId>,
    /// The moves that the last one brought into sight.
    revealed: HashSet<Digest>,
    /// Each move with the states and the instances in which it has been tried.
    contexts: HashSet<Digest>,
    /// Each probe, with the real move after which and the state in which it was made.
    probes: HashSet<(Option<DeedId>, StateId, DeedId)>,
    /// The moves that have only shown controls, since the last real one.
    opened: Vec<DeedId>,
    repeats_in_a_row: usize,
}

impl Guided {
    pub fn new(random: Random) -> Self {
        Self {
            atlas: Atlas::default(),
            interplay: Interplay::default(),
            errand: None,
            errand_debt: 0,
            random,
            here: None,
            chosen: None,
            journey: VecDeque::new(),
            last_real: None,
            was_idle: false,
            reals: 0,
            enabled: Vec::new(),
            revealed: HashSet::new(),
            contexts: HashSet::new(),
            probes: HashSet::new(),
            opened: Vec::new(),
            repeats_in_a_row: 0,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row > PATIENCE
    }

    /// Whether the last moves were all repeats.
    pub fn is_stalled(&self) -> bool {
        self.repeats_in_a_row > 2
    }

    pub fn choose(&mut self, episode_steps: usize) -> Choice {
        self.chosen = self.errand_move().or_else(|| {
            let (index, worth) = self.choose_index(episode_steps)?;
            if worth < ERRAND && self.errand_debt <= 0 {
                self.errand = self.interplay.next_errand();
            }
            self.errand_move().inspect(|_| self.journey.clear()).or(Some(index))
        });
        self.errand_debt = (self.errand_debt + if self.errand.is_some() { 1 } else { -ERRAND_SHARE }).max(0);
        match self.here.as_ref().zip(self.chosen) {
            Some((here, index)) => Choice::Move(here.moves[index].clone()),
            None => Choice::Reset,
        }
    }

    /// A move and what it leads to is worth. Nothing means a reset.
    fn choose_index(&mut self, episode_steps: usize) -> Option<(usize, f32)> {
        let mut random = self.random.clone();
        let here = self.here.as_ref()?;
        let worths: Vec<f32> = (0..here.moves.len())
            .map(|index| self.worth_here(here, index) * random.random_range(0.85..1.0))
            .collect();
        let best_of = |wanted: Option<SlotId>| {
            let fitting = (0..worths.len())
                .filter(|&index| wanted.is_none_or(|slot| self.same_deed(here.position.slots[index], slot)));
            fitting.max_by(|&a, &b| worths[a].total_cmp(&worths[b]))
        };
        let local = best_of(None).filter(|&index| worths[index] > 0.0);
        let local_worth = local.map_or(0.0, |index| worths[index]);
        let is_rich = local_worth > UNTRIED * 0.7;
        if episode_steps > EPISODE_STEPS
            && self.journey.is_empty()
            && (local_worth < AFFECTED || episode_steps > 3 * EPISODE_STEPS)
        {
            return None;
        }
        let goes_on =
            self.journey.front().is_some_and(|leg| leg.slot.is_none() || best_of(leg.slot).is_some());
        let astray = self.journey.back().and_then(|leg| leg.slot).filter(|_| !goes_on);
        let mut journey = if goes_on && !is_rich { self.journey.clone() } else { VecDeque::new() };
        let mut prospect = if journey.is_empty() { local_worth } else { UNTRIED };
        if journey.is_empty() && !is_rich {
            let discount = |cost: u32| 1.0 / (1.0 + cost as f32 / HALVING_COST);
            let worth = |slot, cost, last_real| {
                if Some(slot) == astray { 0.0 } else { self.worth(slot, last_real, 0.0) * discount(cost) }
            };
            let is_hopeless = |cost, best: f32| UNTRIED * discount(cost) <= best.max(local_worth);
            let found = self.atlas.best_journey(here.position.place, self.last_real, worth, is_hopeless);
            if let Some((worth, legs)) = found.filter(|(worth, _)| worth * 0.9 > local_worth) {
                (prospect, journey) = (worth, legs.into());
            }
        }
        let index = match journey.pop_front() {
            Some(leg) => leg.slot.and_then(|slot| best_of(Some(slot))),
            None => local,
        };
        if let Some(goal) = astray {
            self.atlas.slot_mut(goal).0.missed += 1;
        }
        (self.journey, self.random) = (journey, random);
        index.map(|index| (index, prospect))
    }

    fn same_deed(&self, a: SlotId, b: SlotId) -> bool {
        self.atlas.slot(a).0.deed == self.atlas.slot(b).0.deed
    }

    /// What a move is worth on the scene that is shown, of which more is known than of any other.
    fn worth_here(&self, here: &Here, index: usize) -> f32 {
        let (each, id) = (&here.moves[index], here.position.slots[index]);
        let [in_state, as_instance] =
            contexts(&here.scene, each).map(|context| !self.contexts.contains(&context));
        let (slot, deed, _) = self.atlas.slot(id);
        let is_new_pair = self.last_real.is_some_and(|last| !slot.after.contains(&last));
        let mut worth = self.worth(
            id,
            self.last_real,
            f32::from(in_state) * NEW_STATE + f32::from(as_instance) * NEW_INSTANCE,
        );
        worth *= missed_factor(slot.missed).recip();
        if is_new_pair && self.enabled.contains(&each.control) && each.kind != Kind::SignOut {
            worth = worth.max(AFFECTED * deed.prior);
        }
        worth = worth.max(self.worth_as_probe(here, index));
        // What has just appeared may be gone after any other move.
        let is_menu_item = deed.tries == 0
            && deed.shown_by.is_some()
            && here
                .scene
                .snapshot
                .enclosing(each.action.target.unwrap_or(Handle::ROOT), Role::Menu)
                .is_some();
        match self.revealed.contains(&each.id) {
            true if is_menu_item => worth * 2.0,
            true => worth * 1.3,
            false => worth,
        }
    }

    fn worth(&self, id: SlotId, last_real: Option<DeedId>, context: f32) -> f32 {
        let (slot, deed, family) = self.atlas.slot(id);
        let (barren, tries) = (deed.barren as f32, slot.tries as f32);
        let promise = (family.fruitful as f32 + 1.0) / (family.tries as f32 + 1.0);
        let new_pair = last_real.filter(|last| !slot.after.contains(last)).map(|last| self.atlas.deed(last));
        // What lies near the start opens up most, and would else wait until every corner had been tried.
        let untried = UNTRIED * DEEPER.powi(deed.depth.min(4) as i32)
            / (1.0 + self.atlas.tries_of_look_alikes(id).min(6) as f32);
        let as_news = match deed.kind {
            Kind::SignOut if deed.tries > 0 => return 0.0,
            Kind::Sample | Kind::Return if deed.tries == 0 => untried * promise.max(0.08),
            _ if deed.tries == 0 => {
                untried * promise.max(if family.tries < LARGE_FAMILY { 0.5 } else { 0.25 })
            }
            _ if (1..=MOST_GROWTH).contains(&deed.growth) => GROWING,
            _ if slot.tries == 0 => UNTRIED_ON_SCREEN / (1.0 + barren).powi(2),
            Kind::Send if new_pair.is_some_and(|last| last.kind == Kind::Edit) => {
                AFFECTED / (1.0 + barren / 30.0)
            }
            _ => 0.0,
        };
        // A link that is on every screen is not tried afresh on each.
        let wear = 1.0 + tries + barren / 4.0;
        let in_context = (context + f32::from(new_pair.is_some()) * NEW_PAIR) / wear.sqrt() + 2.0 / wear;
        deed.prior * as_news.max(in_context) * missed_factor(slot.missed)
    }

    /// Takes in what came of the last choice. There is no scene after a hang or a crash.
    pub fn learn(&mut self, effect: &Effect, now: Option<(Arc<Scene>, Vec<Move>)>) {
        let by = self
            .here
            .as_ref()
            .zip(self.chosen)
            .map(|(here, index)| self.atlas.slot(here.position.slots[index]).0.deed);
        let now = now.map(|(scene, moves)| Here {
            position: self.atlas.locate(scene.screen, &moves, by),
            scene,
            moves,
        });
        let before = std::mem::replace(&mut self.here, now);
        let cost = effect.steps.max(1) + LOAD_COST * u32::from(effect.seen.loaded);
        let edge = self.here.as_ref().map(|here| Edge {
            to: here.position.place,
            cost,
            is_real: !effect.seen.only_reveals,
        });
        let has_news = self.here.as_ref().is_some_and(|here| here.position.has_news);
        self.repeats_in_a_row = if has_news { 0 } else { self.repeats_in_a_row + 1 };
        let Some((before, index)) = before.zip(self.chosen.take()) else {
            let cost = RESET_COST * (1 + u32::from(effect.seen.signed_in));
            self.atlas.start = edge.map(|edge| Edge { cost, ..edge });
            (self.last_real, self.enabled, self.revealed, self.opened, self.errand) = Default::default();
            return;
        };
        let id = before.position.slots[index];
        self.count(&before, index, effect, has_news || effect.seen.is_new_screen);
        let (slot, deed, _) = self.atlas.slot(id);
        let (deed, kind) = (slot.deed, deed.kind);
        // Where a session ran out, the move did not lead there.
        if let Some(edge) = edge.filter(|_| !effect.seen.signed_in) {
            self.atlas.connect(before.position.place, id, edge);
        } else if self.here.is_none() {
            self.atlas.connect(
                before.position.place,
                id,
                Edge { to: before.position.place, cost, is_real: true },
            );
        }
        if !effect.seen.only_reveals || kind == Kind::Edit {
            if let Some(last) = self.last_real {
                self.interplay.close((last, deed));
            }
            self.reals += 1;
            (self.last_real, self.enabled, self.opened) = (Some(deed), Vec::new(), Vec::new());
        }
        self.enabled.extend(&effect.seen.enabled);
        let known: HashSet<Digest> = before.moves.iter().map(|each| each.id).collect();
        self.revealed = self
            .here
            .iter()
            .flat_map(|here| &here.moves)
            .map(|each| each.id)
            .filter(|id| !known.contains(id))
            .collect();
        self.learn_effects(&before, index, effect);
        self.tick_off(deed);
    }

    /// Takes in a scene that came with no move.
    pub fn look_again(&mut self, now: Option<(Arc<Scene>, Vec<Move>)>) {
        self.here = now.map(|(scene, moves)| Here {
            position: self.atlas.locate(scene.screen, &moves, self.last_real),
            scene,
            moves,
        });
    }

    fn count(&mut self, before: &Here, index: usize, effect: &Effect, is_fruitful: bool) {
        let size = |here: &Here| here.scene.snapshot.widgets().len();
        let grew = self.here.as_ref().is_some_and(|now| {
            now.scene.screen == before.scene.screen
                && size(now) > size(before) + 3
                && now.moves.iter().any(|each| each.id == before.moves[index].id)
        });
        self.contexts.extend(contexts(&before.scene, &before.moves[index]));
        self.atlas.count_look(before.position.slots[index]);
        let (slot, deed, family) = self.atlas.slot_mut(before.position.slots[index]);
        let is_new_pair = self.last_real.is_some_and(|last| slot.after.insert(last));
        if slot.tries == 0 || is_new_pair {
            self.repeats_in_a_row = 0;
        }
        if deed.tries == 0 {
            family.tries += 1;
            family.fruitful += u32::from(is_fruitful);
        }
        deed.barren = if is_fruitful { 0 } else { deed.barren + 1 };
        deed.growth =
            if grew && deed.kind != Kind::Send && deed.growth == deed.tries { deed.growth + 1 } else { 0 };
        (slot.tries, deed.tries, slot.missed) = (slot.tries + 1, deed.tries + 1, 0);
        // A move that stops the app is dear, and has nothing more to show.
        if self.here.is_none() {
            deed.prior *= 0.01;
        }
        for (each, &id) in before.moves.iter().zip(&before.position.slots) {
            if effect.events.contains(&each.id) {
                let (slot, deed, _) = self.atlas.slot_mut(id);
                (slot.tries, deed.tries) = (slot.tries.max(1), deed.tries.max(1));
            }
        }
    }
}

fn missed_factor(missed: u32) -> f32 {
    0.3f32.powi(missed.min(12) as i32)
}

/// A move in this state, and on this one of its look-alikes.
fn contexts(scene: &Scene, each: &Move) -> [Digest; 2] {
    [each.id.and(scene.state.0).and(scene.wording), each.id.and(each.instance)]
}
