//! The strategies that Muslu and Mete survey in "Automated Black-Box GUI Testing for Revealing System Bugs in
//! Mobile Applications". Each is a [`Policy`] over one plain graph of states, and [`Survey`] walks for it.
//!
//! They choose among the same moves as the default strategy, and know nothing of their priors.

mod a3e;
mod auto_black_test;
mod dynodroid;
mod graph;
mod mobiguitar;
mod puma;
mod swifthand;

use std::collections::VecDeque;

use statewalk_model::StateId;
use statewalk_ui::Digest;

pub use a3e::{DepthFirst, Targeted};
pub use auto_black_test::QLearning;
pub use dynodroid::{BiasedRandom, Frequency, Uniform};
use graph::{Graph, Leg};
pub use mobiguitar::BreadthFirst;
pub use puma::{Sequential, WidgetTypes};
pub use swifthand::SwiftHand;

use crate::Random;
use crate::strategy::{Choice, Effect, Outlook, Strategy};

/// An episode ends after this many steps whatever the policy, so that a path to a failure can be shrunk.
const LONGEST_EPISODE: usize = 450;
/// Nothing is left once this many moves in a row had all been made before in their states.
const PATIENCE: usize = 1000;

pub trait Policy: Send {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision;

    /// Takes in a move that was made, by its index in `before`.
    fn observe(&mut self, _before: &Outlook, _index: usize, _after: &Outlook) {}
}

/// All that a policy decides by.
pub struct Turn<'a> {
    pub worker: usize,
    pub here: &'a Outlook,
    pub graph: &'a mut Graph,
    pub random: &'a mut Random,
    pub episode_steps: usize,
}

impl Turn<'_> {
    fn at(&self) -> StateId {
        self.here.scene.part
    }
}

pub enum Decision {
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
struct Walker {
    here: Option<Outlook>,
    /// The index of the move under way.
    chosen: Option<usize>,
    /// The address that is being opened.
    opening: Option<String>,
    /// The legs still to go on the way to a task, and the task.
    trip: VecDeque<Leg>,
    /// The state of that task.
    goal: Option<StateId>,
    is_restarting: bool,
    is_done: bool,
}

pub struct Survey {
    policy: Box<dyn Policy>,
    graph: Graph,
    random: Random,
    walkers: Vec<Walker>,
    repeats_in_a_row: usize,
}

impl Survey {
    pub fn new(policy: Box<dyn Policy>, random: Random, workers: usize) -> Self {
        let walkers = (0..workers).map(|_| Walker::default()).collect();
        Self { policy, graph: Graph::default(), random, walkers, repeats_in_a_row: 0 }
    }
}

impl Strategy for Survey {
    fn begin_episode(&mut self, worker: usize, _: &Effect, now: Option<Outlook>) {
        self.graph.start = now.as_ref().map(|now| now.scene.part).or(self.graph.start);
        let walker = &mut self.walkers[worker];
        // A reset that it did not ask for has put it elsewhere, and its task is still its own.
        if !std::mem::take(&mut walker.is_restarting) {
            let task = std::mem::take(&mut walker.trip).pop_back();
            let way = walker
                .goal
                .filter(|_| task.is_some())
                .and_then(|goal| self.graph.way(self.graph.start, goal));
            walker.trip.extend(way.into_iter().flat_map(|way| way.into_iter().chain(task.clone())));
        }
        self.repeats_in_a_row += 1;
        self.look_again(worker, now);
    }

    fn choose(&mut self, worker: usize, episode_steps: usize) -> Choice {
        let walker = &mut self.walkers[worker];
        let Some(here) = walker.here.as_ref().filter(|here| !here.moves.is_empty()) else {
            return Choice::Reset;
        };
        // The end of a system event comes before any plan.
        if let Some(only) = here.forced() {
            return Choice::Move(only.clone());
        }
        // A task whose way has gone astray is dropped, and the policy is asked for another.
        for _ in 0..PATIENCE {
            match walker.trip.pop_front() {
                Some(Leg::Make(id)) => match here.moves.iter().position(|each| each.id == id) {
                    Some(index) => {
                        walker.chosen = Some(index);
                        return Choice::Move(here.moves[index].clone());
                    }
                    None => walker.trip.clear(),
                },
                Some(Leg::Open(address)) if here.may_open => {
                    walker.opening = Some(address.clone());
                    return Choice::Open(address);
                }
                Some(leg) => {
                    if leg != Leg::Reset {
                        walker.trip.push_front(leg);
                    }
                    walker.is_restarting = true;
                    break;
                }
                None if episode_steps >= LONGEST_EPISODE => break,
                None => {}
            }
            let mut turn =
                Turn { worker, here, graph: &mut self.graph, random: &mut self.random, episode_steps };
            let decision = self.policy.decide(&mut turn);
            walker.is_done = matches!(decision, Decision::Done);
            match decision {
                Decision::Make(id) => (walker.trip, walker.goal) = ([Leg::Make(id)].into(), None),
                Decision::Fetch { state, id, restart } => {
                    let way = self.graph.way((!restart).then_some(here.scene.part), state);
                    walker
                        .trip
                        .extend(way.into_iter().flat_map(|way| way.into_iter().chain([Leg::Make(id)])));
                    walker.goal = Some(state);
                }
                Decision::Open(address) => (walker.trip, walker.goal) = ([Leg::Open(address)].into(), None),
                Decision::Reset | Decision::Done => break,
            }
        }
        Choice::Reset
    }

    fn learn(&mut self, worker: usize, _: &Effect, now: Option<Outlook>) {
        let walker = &mut self.walkers[worker];
        if let Some((address, now)) = walker.opening.take().zip(now.as_ref()) {
            self.graph.openings.insert(now.scene.part, address);
        }
        if let Some((before, index)) = walker.here.as_ref().zip(walker.chosen.take()) {
            let is_new = self.graph.connect(before, index, now.as_ref());
            self.repeats_in_a_row = if is_new { 0 } else { self.repeats_in_a_row + 1 };
            now.iter().for_each(|after| self.policy.observe(before, index, after));
        }
        self.look_again(worker, now);
    }

    fn look_again(&mut self, worker: usize, now: Option<Outlook>) {
        now.iter().for_each(|now| self.graph.visit(now));
        self.walkers[worker].here = now;
    }

    fn is_stalled(&self) -> bool {
        self.repeats_in_a_row > 2
    }

    fn is_exhausted(&self) -> bool {
        self.repeats_in_a_row > PATIENCE || self.walkers.iter().all(|walker| walker.is_done)
    }
}
