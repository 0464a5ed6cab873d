//! A3E's two explorations. It knows activities and no finer states, and screens stand for those here.

use std::collections::{HashMap, HashSet, VecDeque};

use statewalk_model::{Route, ScreenId, StateId};
use statewalk_ui::{Digest, Gesture};

use super::puma::deepest;
use super::{DecisionContext, MovePolicy, PolicyDecision};

/// A page that was opened by its address gets this many moves before the next is opened.
const MOVES_ON_A_PAGE: u32 = 6;

/// Fires each event of a screen once, follows it into whatever screen it opens, and returns by Back.
#[derive(Default)]
pub struct DepthFirst {
    fired: HashSet<(ScreenId, Digest)>,
    /// The workers whose last move was Back.
    returned: HashSet<usize>,
}

impl DepthFirst {
    fn unfired(&mut self, context: &mut DecisionContext<'_>, state: StateId) -> Option<Digest> {
        let screen = context.graph.screen(state);
        std::iter::from_fn(|| context.graph.claim_first(state)).find(|&id| self.fired.insert((screen, id)))
    }
}

impl MovePolicy for DepthFirst {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let has_returned = self.returned.remove(&context.worker);
        if let Some(id) = self.unfired(context, context.at()) {
            return PolicyDecision::Make(id);
        }
        let back = context.here.moves.iter().find(|each| each.action.gesture == Gesture::Back);
        if !has_returned
            && context.graph.frontier().len() > 0
            && let Some(back) = back
        {
            self.returned.insert(context.worker);
            return PolicyDecision::Make(back.id);
        }
        while let Some(state) = deepest(context) {
            if let Some(id) = self.unfired(context, state) {
                return PolicyDecision::Fetch { state, id, restart: false };
            }
        }
        PolicyDecision::Done
    }
}

/// Opens each route that the app names, whether or not a control leads there, and explores depth first from it.
#[derive(Default)]
pub struct Targeted {
    known: HashSet<Route>,
    unopened: VecDeque<String>,
    /// For each worker, its moves since it last opened a page.
    moves: HashMap<usize, u32>,
    within: DepthFirst,
}

impl MovePolicy for Targeted {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        self.known.insert(Route::of(&context.here.observed.snapshot.url));
        let named = context.here.addresses.iter().filter(|address| self.known.insert(Route::of(address)));
        self.unopened.extend(named.cloned());
        let moves = self.moves.entry(context.worker).or_default();
        *moves += 1;
        let is_through = *moves > MOVES_ON_A_PAGE || context.graph.untried(context.at()).is_empty();
        let opens_next = is_through && context.here.may_open && !self.unopened.is_empty();
        let is_shut_in = !context.here.may_open && !self.unopened.is_empty();
        match if opens_next { PolicyDecision::Done } else { self.within.decide(context) } {
            PolicyDecision::Done if is_shut_in => PolicyDecision::Reset,
            PolicyDecision::Done => {
                *moves = 0;
                self.unopened.pop_front().map_or(PolicyDecision::Done, PolicyDecision::Open)
            }
            decision => decision,
        }
    }
}
