//! The default strategy: untried moves first, by the cheapest known way there; then known moves in new
//! contexts. Every move has a worth, which the cost of reaching it discounts.

mod archive;
mod atlas;
mod encores;
mod errands;
mod interplay;
mod leads;
mod learning;
mod pace;
mod prior;
mod trials;
mod worth;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use rand::RngExt;
use statewalk_model::{ControlId, Scene, StateId};
use statewalk_ui::Digest;

use crate::moves::Move;
use crate::strategy::{Choice, Effect, Outlook, Strategy};
use crate::{Random, Settings};
use archive::Archive;
use atlas::{AddressId, Atlas, DeedId, Leg, Position, SlotId};
use interplay::{Errand, Interplay};
use leads::Leads;
use pace::{Ballast, Pace};
use prior::Prior;
use trials::{Bench, Trials};
use worth::{AFFECTED, UNTRIED};

/// An errand begins when nothing is worth more than this.
const ERRAND: f32 = 12.0;
/// With nothing worth more than this, exploring has stalled, and an episode of this many steps may end early.
const STALL: f32 = 8.0;
const STALLED_STEPS: usize = 20;
/// Errands may take this many moves for each other move.
const ERRAND_SHARE: i32 = 3;
/// The cost of a way at which a move is worth half.
const HALVING_COST: f32 = 5.0;
/// After this many steps an episode ends at its next lull, so that paths to failures stay short.
const EPISODE_STEPS: usize = 150;
/// Nothing is left once this many moves in a row were all repeats.
const PATIENCE: usize = 300;

struct Here {
    scene: Arc<Scene>,
    moves: Vec<Move>,
    position: Position,
    may_open: bool,
    may_return: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Underway {
    /// By its index among the moves that are shown.
    Move(usize),
    Open(AddressId),
    Reset,
}

/// Where one worker stands, and what it is about.
#[derive(Default)]
struct Walker {
    here: Option<Here>,
    underway: Option<Underway>,
    journey: VecDeque<Leg>,
    /// The start of what it has done since its reset.
    path: Vec<Leg>,
    ballast: Ballast,
    bench: Bench,
    errand: Option<Errand>,
    /// By how many moves errands are over their share.
    errand_debt: i32,
    last_real: Option<DeedId>,
    /// Whether it at most put controls out of sight.
    was_idle: bool,
    has_dragged: bool,
    /// The last move and its news, if that was its first try.
    first_try: Option<(DeedId, f32)>,
    reals: u32,
    /// The controls that the last real move enabled.
    enabled: Vec<ControlId>,
    /// The moves that the last one brought into sight.
    revealed: HashSet<Digest>,
    /// The moves that have only shown controls, since the last real one.
    opened: Vec<DeedId>,
}

pub struct Guided {
    atlas: Atlas,
    interplay: Interplay,
    trials: Trials,
    archive: Archive,
    leads: Leads,
    prior: Option<Prior>,
    pace: Pace,
    random: Random,
    /// The worker whose turn it is.
    walker: Walker,
    /// Every worker by its number, with a blank in the place of that one.
    resting: Vec<Walker>,
    /// The moves that the other workers are making or heading for.
    claims: Vec<DeedId>,
    /// Each move with the states and the instances in which it has been tried.
    contexts: HashSet<Digest>,
    /// Each probe, with the real move after which and the state in which it was made.
    probes: HashSet<(Option<DeedId>, StateId, DeedId)>,
    requests: HashSet<Digest>,
    repeats_in_a_row: usize,
}

impl Strategy for Guided {
    fn begin_episode(&mut self, worker: usize, effect: &Effect, now: Option<Outlook>) {
        self.as_worker(worker, |guided| guided.learn_reset(effect, now));
    }

    fn choose(&mut self, worker: usize, episode_steps: usize) -> Choice {
        self.as_worker(worker, |guided| {
            guided.claims = guided.resting.iter().filter_map(|other| guided.goal_of(other)).collect();
            let underway = guided.next(episode_steps);
            guided.walker.underway = Some(underway);
            match (underway, &guided.walker.here) {
                (Underway::Move(index), Some(here)) => Choice::Move(here.moves[index].clone()),
                (Underway::Open(address), _) => Choice::Open(guided.atlas.address(address).to_owned()),
                _ => Choice::Reset,
            }
        })
    }

    fn learn(&mut self, worker: usize, effect: &Effect, now: Option<Outlook>) {
        self.as_worker(worker, |guided| guided.learn_move(effect, now));
    }

    fn look_again(&mut self, worker: usize, now: Option<Outlook>) {
        self.as_worker(worker, |guided| guided.walker.here = guided.locate(now, guided.walker.last_real));
    }

    fn is_stalled(&self) -> bool {
        self.repeats_in_a_row > 2
    }

    fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row > PATIENCE
    }
}

impl Guided {
    pub fn new(random: Random, settings: &Settings) -> Self {
        Self {
            atlas: Atlas::default(),
            interplay: Interplay::default(),
            trials: Trials::default(),
            archive: Archive::default(),
            leads: Leads::default(),
            prior: settings.prior.as_deref().map(Prior::of),
            pace: Pace::new(settings.time.is_some()),
            random,
            walker: Walker::default(),
            resting: (0..settings.jobs).map(|_| Walker::default()).collect(),
            claims: Vec::new(),
            contexts: HashSet::new(),
            probes: HashSet::new(),
            requests: HashSet::new(),
            repeats_in_a_row: 0,
        }
    }

    fn as_worker<T>(&mut self, worker: usize, turn: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.walker, &mut self.resting[worker]);
        let result = turn(self);
        std::mem::swap(&mut self.walker, &mut self.resting[worker]);
        result
    }

    fn goal_of(&self, walker: &Walker) -> Option<DeedId> {
        let slot = match (walker.journey.back(), walker.underway?) {
            (Some(last), _) => last.slot()?,
            (None, Underway::Move(index)) => walker.here.as_ref()?.position.slots[index],
            _ => return None,
        };
        Some(self.atlas.slot(slot).0.deed)
    }

    fn next(&mut self, episode_steps: usize) -> Underway {
        if self.atlas.start.is_some_and(|reset| self.walker.ballast.outweighs(reset.cost)) {
            self.walker.journey.clear();
            return Underway::Reset;
        }
        let walker = &mut self.walker;
        let is_free = walker.errand.is_none() && walker.journey.is_empty() && episode_steps < EPISODE_STEPS;
        if let Some(index) =
            walker.here.as_ref().and_then(|here| self.trials.next(&mut walker.bench, here, is_free))
        {
            return Underway::Move(index);
        }
        let next = self.errand_move().map(Underway::Move).unwrap_or_else(|| {
            let Some((best, worth)) = self.best(episode_steps) else { return Underway::Reset };
            if worth < ERRAND && self.walker.errand_debt <= 0 && best != Underway::Reset {
                self.walker.errand = self.interplay.next_errand();
            }
            if worth < STALL
                && self.walker.errand.is_none()
                && episode_steps >= STALLED_STEPS
                && let Some(journey) = self.archive.next_return()
            {
                self.walker.journey = journey;
                return Underway::Reset;
            }
            self.errand_move().inspect(|_| self.walker.journey.clear()).map_or(best, Underway::Move)
        });
        let walker = &mut self.walker;
        walker.errand_debt =
            (walker.errand_debt + if walker.errand.is_some() { 1 } else { -ERRAND_SHARE }).max(0);
        next
    }

    /// The first leg of the best journey, and what that leads to is worth.
    fn best(&mut self, episode_steps: usize) -> Option<(Underway, f32)> {
        let mut random = self.random.clone();
        let here = self.walker.here.as_ref()?;
        let worths: Vec<f32> = (0..here.moves.len())
            .map(|index| self.worth_here(here, index) * random.random_range(0.85..1.0))
            .collect();
        let best_of = |wanted: Option<SlotId>| {
            let fitting = (0..worths.len())
                .filter(|&index| wanted.is_none_or(|slot| self.same_deed(here.position.slots[index], slot)));
            fitting.max_by(|&a, &b| worths[a].total_cmp(&worths[b]))
        };
        let underway = |leg: Leg| match leg {
            Leg::Move(slot) => best_of(Some(slot)).map(Underway::Move),
            Leg::Open(address) => here.may_open.then_some(Underway::Open(address)),
            Leg::Reset => Some(Underway::Reset),
        };
        let local = best_of(None).filter(|&index| worths[index] > 0.0);
        let local_worth = local.map_or(0.0, |index| worths[index]);
        let is_rich = local_worth > UNTRIED * 0.7;
        let old = &self.walker.journey;
        if episode_steps > EPISODE_STEPS
            && old.is_empty()
            && (local_worth < AFFECTED || episode_steps > 3 * EPISODE_STEPS)
        {
            return None;
        }
        let goes_on = old.front().is_some_and(|&leg| underway(leg).is_some());
        let astray = old.back().and_then(|leg| leg.slot()).filter(|_| !goes_on);
        // A journey may pass through a place that is hard to reach, and has more to offer than its goal.
        let is_untried = local.is_some_and(|index| self.atlas.slot(here.position.slots[index]).1.tries == 0);
        let goal_worth =
            old.back().and_then(|leg| leg.slot()).map_or(0.0, |goal| self.worth(goal, None, 0.0));
        let is_diverted = is_rich || (is_untried && local_worth > goal_worth.max(ERRAND));
        let mut journey = if goes_on && !is_diverted { old.clone() } else { VecDeque::new() };
        let mut prospect = if journey.is_empty() { local_worth } else { UNTRIED };
        if journey.is_empty() && !is_rich {
            let discount = |cost: u32| 1.0 / (1.0 + cost as f32 / HALVING_COST);
            let worth = |slot, cost, last_real| {
                if Some(slot) == astray { 0.0 } else { self.worth(slot, last_real, 0.0) * discount(cost) }
            };
            let is_hopeless = |cost, best: f32| UNTRIED * discount(cost) <= best.max(local_worth);
            let found = self.atlas.best_journey(
                here.position.place,
                here.may_open,
                self.walker.last_real,
                worth,
                is_hopeless,
            );
            if let Some((worth, legs)) = found.filter(|(worth, _)| worth * 0.9 > local_worth) {
                (prospect, journey) = (worth, legs.into());
            }
        }
        let next = journey.pop_front().map_or(local.map(Underway::Move), underway);
        if let Some(goal) = astray {
            self.atlas.slot_mut(goal).0.missed += 1;
        }
        (self.walker.journey, self.random) = (journey, random);
        next.map(|next| (next, prospect))
    }

    fn same_deed(&self, a: SlotId, b: SlotId) -> bool {
        self.atlas.slot(a).0.deed == self.atlas.slot(b).0.deed
    }
}
