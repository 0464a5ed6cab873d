//! MobiGUITAR's task list: each untried move joins its end, and each task runs from a restart.

use super::{DecisionContext, PolicyDecision};

pub fn breadth_first(context: &mut DecisionContext<'_>) -> PolicyDecision {
    let oldest = context.graph.frontier().next();
    match oldest.and_then(|state| Some((state, context.graph.claim_first(state)?))) {
        // The last task has left the app where this one would bring it.
        Some((state, id)) if state == context.at() => PolicyDecision::Make(id),
        Some((state, id)) => PolicyDecision::Fetch { state, id, restart: true },
        None => PolicyDecision::Done,
    }
}
