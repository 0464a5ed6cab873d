//! A3E's two explorations. It knows activities and no finer states, and screens stand for those here.

use std::collections::{HashMap, HashSet, VecDeque};

use statewalk_model::{Route, ScreenId, StateId};
use statewalk_ui::{Digest, Gesture};

use super::puma::deepest;
use super::{Decision, Policy, Turn};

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
    fn unfired(&mut self, turn: &mut Turn<'_>, state: StateId) -> Option<Digest> {
        let screen = turn.graph.screen(state);
        std::iter::from_fn(|| turn.graph.claim_first(state)).find(|&id| self.fired.insert((screen, id)))
    }
}

impl Policy for DepthFirst {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        let has_returned = self.returned.remove(&turn.worker);
        if let Some(id) = self.unfired(turn, turn.at()) {
            return Decision::Make(id);
        }
        let back = turn.here.moves.iter().find(|each| each.action.gesture == Gesture::Back);
        if let Some(back) = back.filter(|_| !has_returned && turn.graph.frontier().len() > 0) {
            self.returned.insert(turn.worker);
            return Decision::Make(back.id);
        }
        while let Some(state) = deepest(turn) {
            if let Some(id) = self.unfired(turn, state) {
                return Decision::Fetch { state, id, restart: false };
            }
        }
        Decision::Done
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

impl Policy for Targeted {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        self.known.insert(Route::of(&turn.here.scene.snapshot.url));
        let named = turn.here.addresses.iter().filter(|address| self.known.insert(Route::of(address)));
        self.unopened.extend(named.cloned());
        let moves = self.moves.entry(turn.worker).or_default();
        *moves += 1;
        let is_through = *moves > MOVES_ON_A_PAGE || turn.graph.untried(turn.at()).is_empty();
        let decision = (!is_through || !turn.here.may_open || self.unopened.is_empty())
            .then(|| self.within.decide(turn));
        match decision.unwrap_or(Decision::Done) {
            Decision::Done if !turn.here.may_open && !self.unopened.is_empty() => Decision::Reset,
            Decision::Done => {
                *moves = 0;
                self.unopened.pop_front().map_or(Decision::Done, Decision::Open)
            }
            decision => decision,
        }
    }
}
