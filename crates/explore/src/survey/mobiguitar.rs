//! MobiGUITAR's task list: each untried move joins its end, and each task runs from a restart.

use super::{Decision, Policy, Turn};

pub struct BreadthFirst;

impl Policy for BreadthFirst {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        let oldest = turn.graph.frontier().next();
        match oldest.and_then(|state| Some((state, turn.graph.claim_first(state)?))) {
            // The last task has left the app where this one would bring it.
            Some((state, id)) if state == turn.at() => Decision::Make(id),
            Some((state, id)) => Decision::Fetch { state, id, restart: true },
            None => Decision::Done,
        }
    }
}
