//! SwiftHand: a random untried move of a random state that can be reached with no restart.

use rand::RngExt;

use super::{DecisionContext, PolicyDecision};

/// The paper's bound on the length of a trace.
const LONGEST_TRACE: usize = 50;

pub fn random_untried(context: &mut DecisionContext<'_>) -> PolicyDecision {
    if context.episode_steps >= LONGEST_TRACE {
        return PolicyDecision::Reset;
    }
    let reachable = context.graph.reachable(context.at());
    let mut open: Vec<_> = reachable.filter(|&state| !context.graph.untried(state).is_empty()).collect();
    if open.is_empty() {
        open.extend(context.graph.frontier());
    }
    let drawn = open.get(context.random.random_range(0..open.len().max(1)));
    let Some(&state) = drawn else { return PolicyDecision::Done };
    let untried = context.graph.untried(state);
    let id = untried[context.random.random_range(0..untried.len())];
    PolicyDecision::Fetch { state, id: context.graph.claim(state, id), restart: false }
}
