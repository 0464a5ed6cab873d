//! The strategies that Muslu and Mete survey in "Automated Black-Box GUI Testing for Revealing System Bugs in
//! Mobile Applications". Each is a [`MovePolicy`] over one plain graph of states, and [`PolicyStrategy`] walks for it.
//!
//! They choose among the same moves as the default strategy, and know nothing of their priors.

pub mod a3e;
pub mod auto_black_test;
pub mod dynodroid;
mod graph;
pub mod mobiguitar;
pub mod puma;
pub mod recorded_use;
pub mod request_senders;
pub mod swifthand;

use std::collections::VecDeque;

use statewalk_engine::{MoveResult, Random};
use statewalk_model::StateId;
use statewalk_ui::Digest;

use crate::strategies::{AvailableMoves, Strategy, StrategyChoice};
use graph::{RouteStep, StateGraph};

/// An episode ends after this many steps whatever the policy, so that a path to a failure can be shrunk.
const LONGEST_EPISODE: usize = 450;
/// Nothing is left once this many moves in a row had all been made before in their states.
const MOST_REPEATS: usize = 1000;

pub trait MovePolicy: Send {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision;

    /// Takes in each screen that is shown.
    fn see(&mut self, _now: &AvailableMoves) {}

    /// Takes in a move that was made, by its index in `before`.
    fn observe(&mut self, _before: &AvailableMoves, _index: usize, _after: &AvailableMoves) {}
}

/// A policy that remembers nothing is a plain function.
impl<F: Fn(&mut DecisionContext<'_>) -> PolicyDecision + Send> MovePolicy for F {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        self(context)
    }
}

/// All that a policy decides by.
pub struct DecisionContext<'a> {
    pub worker: usize,
    pub here: &'a AvailableMoves,
    pub graph: &'a mut StateGraph,
    pub random: &'a mut Random,
    pub episode_steps: usize,
}

impl DecisionContext<'_> {
    fn at(&self) -> StateId {
        self.here.observed.part
    }
}

pub enum PolicyDecision {
    /// The move with this id, here.
    Make(Digest),
    /// The move, after the shortest known way to its state; with `restart`, the shortest from a reset.
    Fetch {
        state: StateId,
        id: Digest,
        restart: bool,
    },
    Open(String),
    Reset,
    /// Nothing is left to try.
    Done,
}

#[derive(Default)]
struct WorkerState {
    here: Option<AvailableMoves>,
    /// The index of the move under way.
    chosen: Option<usize>,
    /// The address that is being opened.
    opening: Option<String>,
    /// The steps still to go on the way to a task, and the task.
    route: VecDeque<RouteStep>,
    /// The state of that task.
    goal: Option<StateId>,
    is_restarting: bool,
    is_done: bool,
}

pub struct PolicyStrategy {
    policy: Box<dyn MovePolicy>,
    graph: StateGraph,
    random: Random,
    workers: Vec<WorkerState>,
    repeats_in_a_row: usize,
}

impl PolicyStrategy {
    pub fn new(policy: Box<dyn MovePolicy>, random: Random, workers: usize) -> Self {
        let workers = (0..workers).map(|_| WorkerState::default()).collect();
        Self { policy, graph: StateGraph::default(), random, workers, repeats_in_a_row: 0 }
    }
}

impl Strategy for PolicyStrategy {
    fn begin_episode(&mut self, worker: usize, _: &MoveResult, now: Option<AvailableMoves>) {
        self.graph.start = now.as_ref().map(|now| now.observed.part).or(self.graph.start);
        let own = &mut self.workers[worker];
        // A reset that it did not ask for has put it elsewhere, and its task is still its own.
        if !std::mem::take(&mut own.is_restarting) {
            let task = std::mem::take(&mut own.route).pop_back();
            if let Some((task, goal)) = task.zip(own.goal)
                && let Some(way) = self.graph.way(self.graph.start, goal)
            {
                own.route.extend(way.into_iter().chain([task]));
            }
        }
        self.repeats_in_a_row += 1;
        self.look_again(worker, now);
    }

    fn choose(&mut self, worker: usize, episode_steps: usize) -> StrategyChoice {
        let own = &mut self.workers[worker];
        let Some(here) = own.here.as_ref().filter(|here| !here.moves.is_empty()) else {
            return StrategyChoice::Reset;
        };
        // The end of a system event comes before any plan.
        if let Some(only) = here.forced() {
            return StrategyChoice::Move(only.clone());
        }
        // A task whose way has gone astray is dropped, and the policy is asked for another.
        for _ in 0..MOST_REPEATS {
            match own.route.pop_front() {
                Some(RouteStep::Make(id)) => match here.moves.iter().position(|each| each.id == id) {
                    Some(index) => {
                        own.chosen = Some(index);
                        return StrategyChoice::Move(here.moves[index].clone());
                    }
                    None => own.route.clear(),
                },
                Some(RouteStep::Open(address)) if here.may_open => {
                    own.opening = Some(address.clone());
                    return StrategyChoice::Open(address);
                }
                Some(step) => {
                    if step != RouteStep::Reset {
                        own.route.push_front(step);
                    }
                    own.is_restarting = true;
                    break;
                }
                None if episode_steps >= LONGEST_EPISODE => break,
                None => {}
            }
            let (graph, random) = (&mut self.graph, &mut self.random);
            let decision =
                self.policy.decide(&mut DecisionContext { worker, here, graph, random, episode_steps });
            own.is_done = matches!(decision, PolicyDecision::Done);
            (own.route, own.goal) = match decision {
                PolicyDecision::Make(id) => ([RouteStep::Make(id)].into(), None),
                PolicyDecision::Fetch { state, id, restart } => {
                    let way = self.graph.way((!restart).then_some(here.observed.part), state);
                    let route = way.into_iter().flat_map(|way| way.into_iter().chain([RouteStep::Make(id)]));
                    (route.collect(), Some(state))
                }
                PolicyDecision::Open(address) => ([RouteStep::Open(address)].into(), None),
                PolicyDecision::Reset | PolicyDecision::Done => break,
            };
        }
        StrategyChoice::Reset
    }

    fn learn(&mut self, worker: usize, _: &MoveResult, now: Option<AvailableMoves>) {
        let own = &mut self.workers[worker];
        if let Some((address, now)) = own.opening.take().zip(now.as_ref()) {
            self.graph.openings.insert(now.observed.part, address);
        }
        if let Some((before, index)) = own.here.as_ref().zip(own.chosen.take()) {
            let is_new = self.graph.connect(before, index, now.as_ref());
            self.repeats_in_a_row = if is_new { 0 } else { self.repeats_in_a_row + 1 };
            now.iter().for_each(|after| self.policy.observe(before, index, after));
        }
        self.look_again(worker, now);
    }

    fn look_again(&mut self, worker: usize, now: Option<AvailableMoves>) {
        if let Some(now) = &now {
            self.graph.visit(now);
            self.policy.see(now);
        }
        self.workers[worker].here = now;
    }

    fn is_stalled(&self) -> bool {
        self.repeats_in_a_row > 2
    }

    fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row > MOST_REPEATS || self.workers.iter().all(|own| own.is_done)
    }
}
