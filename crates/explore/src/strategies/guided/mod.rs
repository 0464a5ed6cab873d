//! The default strategy. Every move has a score, which the cost of the cheapest known route to it discounts. The
//! route may begin with a reset, by going back, or by opening an address that a plain link has led to.
//!
//! A move's *novelty*, from 0 to 1, is how likely it is that the app did something for the first time. Its signs are a
//! control unlike any seen, a new screen, a new request, tags and classes that had not been drawn, and code that had not
//! run. A *real* move does more than bring controls into sight. From the highest score down, the moves are:
//!
//! 1. The app's jobs: making a record of each kind, and using it (`jobs`).
//! 2. Untried moves, those near the start or near a new record first. The moves of one list or toolbar, and those that
//!    look alike, lose score together with each try that brings no novelty (`scoring`). A link is judged by its address
//!    (`addresses`).
//! 3. A move right after the edit that it sends or the move that enabled it, and opening a menu whose items the last
//!    move may have enabled (`move_pairs`).
//! 4. *Pair plans*: two moves that have changed the same control, one after the other (`interactions`).
//! 5. Going back along a path that brought novelty which no screen shows, to try one more move there (`archive`).
//! 6. Known moves in new states, on other rows, and in new pairs.
//!
//! A menu bar comes before all of these, and up to half of the steps go to finding out what enables its items
//! (`menu_experiments`). Under a time limit, costs are measured in time, and a slow move scores less (`timing`).
//! A page's quick controls then come before the links that leave it, and many of them make a page worth a longer way.

mod addresses;
mod archive;
mod best_move;
mod earlier_run;
mod graph;
mod interactions;
mod jobs;
mod learning;
mod menu_experiments;
mod move_pairs;
mod repeated_setups;
mod scoring;
mod timing;

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use statewalk_engine::{Move, MoveResult, Random, SpareScreen};
use statewalk_model::words::{BACK_OUT, Meanings};
use statewalk_model::{ControlId, ObservedScreen, StateId};
use statewalk_ui::{Action, Digest, Gesture, WindowKind};

use crate::strategies::{AvailableMoves, Strategy, StrategyChoice};
use crate::{ExploreSettings, Focus};
use addresses::AddressStats;
use archive::PathArchive;
use earlier_run::EarlierRun;
use graph::{AddressId, GraphEdge, GraphPosition, MoveId, NavigationGraph, RouteStep, ScreenMoveId};
use interactions::{MoveInteractions, PairPlan};
use jobs::{JobInProgress, JobPriorities};
use menu_experiments::{MenuExperiments, WorkerExperiments};
use timing::{SlowdownCost, StepTiming};

/// A pair plan begins when nothing is worth more than this.
const PAIR_PLAN_SCORE: f32 = 12.0;
/// With nothing worth more than this, experiments need not keep to their share of the steps.
const LITTLE_LEFT: f32 = 25.0;
/// With nothing worth more than this, exploring has stalled, and an episode of this many steps may end early.
const STALL: f32 = 8.0;
const STALLED_STEPS: usize = 20;
/// Pair plans may take this many moves for each other move.
const PAIR_PLAN_SHARE: i32 = 3;
/// After this many steps, an episode ends as soon as no move nearby scores well. This keeps paths to failures short.
const EPISODE_STEPS: usize = 150;
/// Nothing is left once this many moves in a row were all repeats.
const MOST_REPEATS: usize = 300;

struct CurrentScreen {
    observed: Arc<ObservedScreen>,
    moves: Vec<Move>,
    position: GraphPosition,
    may_open: bool,
    may_return: bool,
    is_in_focus: bool,
}

impl CurrentScreen {
    fn size(&self) -> usize {
        self.observed.snapshot.widgets().len()
    }

    /// The indices of the moves that may close the dialog or the popup, if one is shown.
    fn ways_out(&self) -> Vec<usize> {
        let snapshot = &self.observed.snapshot;
        let way_out = match snapshot.window {
            WindowKind::Popup => Gesture::CloseWindow,
            _ if snapshot.modal().is_some() => snapshot.way_out(),
            _ => return Vec::new(),
        };
        let backs_out = |each: &Move| {
            let name = each.action.target.map_or("", |target| &snapshot[target].name);
            each.action.gesture == Gesture::Click && Meanings::of(name).contains(BACK_OUT)
        };
        let by_key = self.moves.iter().positions(|each| each.action == Action::global(way_out.clone()));
        by_key.chain(self.moves.iter().positions(backs_out)).collect()
    }

    /// The index of the move, if it is shown.
    fn index_of(&self, wanted: MoveId) -> Option<usize> {
        self.position.screen_moves.iter().position(|id| id.move_id == wanted)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PendingChoice {
    /// By its index among the moves that are shown.
    Move(usize),
    Open(AddressId),
    /// Opens the address of the focus with this index.
    OpenFocus(usize),
    Reset,
}

/// Where one worker is, and what it is doing.
#[derive(Default)]
struct WorkerState {
    here: Option<CurrentScreen>,
    /// The address at which it last was.
    address: Digest,
    /// The way back to the page whose link has led to that address.
    way_back: Option<GraphEdge>,
    pending: Option<PendingChoice>,
    /// Whether it has chosen anything since its reset.
    has_chosen: bool,
    /// Whether the best move that it last knew of was worth little.
    has_little_left: bool,
    route: VecDeque<RouteStep>,
    /// The start of what it has done since its reset.
    path: Vec<RouteStep>,
    slowdown: SlowdownCost,
    /// How long the page took to load, less the time that has been spent on it since.
    load_time_left: Duration,
    own: WorkerExperiments,
    job: JobInProgress,
    pair_plan: Option<PairPlan>,
    /// By how many moves pair plans are over their share.
    pair_plan_debt: i32,
    last_move: Option<ScreenMoveId>,
    last_real: Option<MoveId>,
    /// Whether the last real move did no more than put controls out of sight.
    was_idle: bool,
    has_dragged: bool,
    has_opened_menu: bool,
    /// The last move and its novelty, if that was its first try.
    first_try: Option<(MoveId, f32)>,
    reals: u32,
    /// The controls that the last real move enabled.
    enabled: Vec<ControlId>,
    /// The moves that the last one brought into sight.
    revealed: HashSet<Digest>,
    /// The moves that have only shown controls, since the last real one.
    opened: Vec<MoveId>,
}

impl WorkerState {
    /// The move that it is making or heading for.
    fn goal(&self) -> Option<MoveId> {
        match (self.route.back(), self.pending?) {
            (Some(last), _) => Some(last.screen_move()?.move_id),
            (None, PendingChoice::Move(index)) => {
                Some(self.here.as_ref()?.position.screen_moves[index].move_id)
            }
            _ => None,
        }
    }
}

pub struct GuidedStrategy {
    graph: NavigationGraph,
    jobs: JobPriorities,
    /// The moves that may score higher than an ordinary untried one.
    urgent: BTreeSet<ScreenMoveId>,
    focus: Vec<Focus>,
    has_found_focus: bool,
    episodes: usize,
    interactions: MoveInteractions,
    experiments: MenuExperiments,
    archive: PathArchive,
    address_stats: AddressStats,
    earlier_run: Option<EarlierRun>,
    timing: StepTiming,
    random: Random,
    /// The worker whose turn it is.
    current: WorkerState,
    /// Every worker by its number, with a blank in the place of that one.
    workers: Vec<WorkerState>,
    /// The moves that the other workers are making or heading for.
    claims: Vec<MoveId>,
    /// Each move with the states and the instances in which it has been tried.
    contexts: HashSet<Digest>,
    /// Each menu reading, with the real move after which and the state in which it was made.
    menu_readings: HashSet<(Option<MoveId>, StateId, MoveId)>,
    requests: HashSet<Digest>,
    repeats_in_a_row: usize,
}

impl Strategy for GuidedStrategy {
    fn begin_episode(&mut self, worker: usize, result: &MoveResult, now: Option<AvailableMoves>) {
        self.as_worker(worker, |guided| guided.learn_reset(result, now));
    }

    fn choose(&mut self, worker: usize, episode_steps: usize) -> StrategyChoice {
        let pending = self.as_worker(worker, |guided| {
            guided.claims = guided.workers.iter().filter_map(WorkerState::goal).collect();
            guided.next(episode_steps)
        });
        (self.workers[worker].pending, self.workers[worker].has_chosen) = (Some(pending), true);
        match (pending, &self.workers[worker].here) {
            (PendingChoice::Move(index), Some(here)) => StrategyChoice::Move(here.moves[index].clone()),
            (PendingChoice::Open(address), _) => StrategyChoice::Open(self.graph.address(address).to_owned()),
            (PendingChoice::OpenFocus(index), _) => {
                StrategyChoice::Open(self.focus[index].address().unwrap_or_default().to_owned())
            }
            _ => StrategyChoice::Reset,
        }
    }

    fn learn(&mut self, worker: usize, result: &MoveResult, now: Option<AvailableMoves>) {
        self.as_worker(worker, |guided| guided.learn_move(result, now));
    }

    fn look_again(&mut self, worker: usize, now: Option<AvailableMoves>) {
        self.workers[worker].here = now.map(|now| self.locate(now, self.workers[worker].last_real));
    }

    fn spare_screen(&self, worker: usize, spent: usize) -> Option<SpareScreen<'_>> {
        let WorkerState { here, route, pair_plan, job, own, has_little_left, .. } = &self.workers[worker];
        let is_busy = pair_plan.is_some() || job.is_using_new_record() || own.is_under_way();
        let has_time = *has_little_left || (route.is_empty() && self.jobs.can_spare(spent));
        let here = here.as_ref().filter(|here| here.is_in_focus || !self.has_found_focus)?;
        let may_open = here.may_open && self.focus.is_empty();
        let (may_leave, may_remove) =
            (may_open && *has_little_left, may_open && has_time && self.jobs.is_late());
        (!is_busy).then_some(SpareScreen { moves: &here.moves, has_time, may_leave, may_remove })
    }

    fn interrupt(&mut self, worker: usize) {
        self.workers[worker].route.clear();
    }

    fn is_stalled(&self) -> bool {
        self.repeats_in_a_row > 2
    }

    fn has_missed_focus(&self) -> bool {
        !self.focus.is_empty() && !self.has_found_focus
    }

    fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row > MOST_REPEATS
    }
}

impl GuidedStrategy {
    pub fn new(random: Random, settings: &ExploreSettings) -> Self {
        Self {
            graph: NavigationGraph::default(),
            jobs: JobPriorities::default(),
            urgent: BTreeSet::new(),
            focus: settings.focus.clone(),
            has_found_focus: false,
            episodes: 0,
            interactions: MoveInteractions::default(),
            experiments: MenuExperiments::default(),
            archive: PathArchive::default(),
            address_stats: AddressStats::default(),
            earlier_run: settings.session.prior.as_deref().map(EarlierRun::of),
            timing: StepTiming::new(settings),
            random,
            current: WorkerState::default(),
            workers: (0..settings.session.jobs).map(|_| WorkerState::default()).collect(),
            claims: Vec::new(),
            contexts: HashSet::new(),
            menu_readings: HashSet::new(),
            requests: HashSet::new(),
            repeats_in_a_row: 0,
        }
    }

    fn as_worker<T>(&mut self, worker: usize, turn: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.current, &mut self.workers[worker]);
        let result = turn(self);
        std::mem::swap(&mut self.current, &mut self.workers[worker]);
        result
    }

    fn next(&mut self, episode_steps: usize) -> PendingChoice {
        if self.graph.start.is_some_and(|reset| self.current.slowdown.outweighs(reset.cost)) {
            self.current.route.clear();
            return PendingChoice::Reset;
        }
        if let Some(index) = self.focus_to_open() {
            return PendingChoice::OpenFocus(index);
        }
        let WorkerState { here, own, pair_plan, route, .. } = &mut self.current;
        let is_free = pair_plan.is_none() && route.is_empty() && episode_steps < EPISODE_STEPS;
        if let Some(index) = here.as_ref().and_then(|here| self.experiments.next(own, here, is_free)) {
            return PendingChoice::Move(index);
        }
        let next = self.pair_plan_move().map(PendingChoice::Move).unwrap_or_else(|| {
            let Some((best, score)) = self.best(episode_steps) else { return PendingChoice::Reset };
            self.current.has_little_left = score < LITTLE_LEFT;
            if score < PAIR_PLAN_SCORE && self.current.pair_plan_debt <= 0 && best != PendingChoice::Reset {
                self.current.pair_plan = self.interactions.next_pair_plan();
            }
            if score < STALL
                && self.current.pair_plan.is_none()
                && episode_steps >= STALLED_STEPS
                && let Some(route) = self.archive.next_return()
            {
                // A return repeats many moves, but only to reach one that is untried there.
                (self.current.route, self.repeats_in_a_row) = (route, 0);
                return PendingChoice::Reset;
            }
            self.pair_plan_move().inspect(|_| self.current.route.clear()).map_or(best, PendingChoice::Move)
        });
        let change = if self.current.pair_plan.is_some() { 1 } else { -PAIR_PLAN_SHARE };
        self.current.pair_plan_debt = (self.current.pair_plan_debt + change).max(0);
        next
    }

    /// An episode that has no other plan begins at an address that the user has named, each in its turn.
    fn focus_to_open(&self) -> Option<usize> {
        let (here, index) = (self.current.here.as_ref()?, self.episodes.checked_rem(self.focus.len())?);
        let is_starting = self.current.route.is_empty() && !self.current.has_chosen;
        (is_starting && here.may_open && !here.is_in_focus && self.focus[index].address().is_some())
            .then_some(index)
    }
}
