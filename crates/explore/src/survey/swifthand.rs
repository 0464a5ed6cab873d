//! SwiftHand: a random untried move of a random state that can be reached with no restart.

use rand::RngExt;
use statewalk_model::StateId;

use super::{Decision, Policy, Turn};

/// The paper's bound on the length of a trace.
const LONGEST_TRACE: usize = 50;

pub struct SwiftHand;

impl Policy for SwiftHand {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        if turn.episode_steps >= LONGEST_TRACE {
            return Decision::Reset;
        }
        let reachable = turn.graph.reachable(turn.at()).map(|(state, _)| state);
        let mut open: Vec<StateId> =
            reachable.filter(|&state| !turn.graph.untried(state).is_empty()).collect();
        if open.is_empty() {
            open.extend(turn.graph.frontier());
        }
        let Some(&state) = open.get(turn.random.random_range(0..open.len().max(1))) else {
            return Decision::Done;
        };
        let untried = turn.graph.untried(state);
        let id = untried[turn.random.random_range(0..untried.len())];
        Decision::Fetch { state, id: turn.graph.claim(state, id), restart: false }
    }
}
