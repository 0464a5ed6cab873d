//! AutoBlackTest's Q-learning. A move earns the share of the widgets that it changes, and part of what the best
//! move after it earns. Each episode begins in a random known state.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use rand::RngExt;
use statewalk_model::StateId;
use statewalk_ui::{Digest, Snapshot, Widget};

use super::dynodroid::uniform;
use super::{DecisionContext, MovePolicy, PolicyDecision};
use crate::strategies::AvailableMoves;

// The values of Mariani et al.
const EXPLORING: f64 = 0.8;
const DISCOUNT: f32 = 0.9;
const EPISODE_MOVES: u32 = 30;

#[derive(Default)]
pub struct QLearning {
    values: IndexMap<(StateId, Digest), f32>,
    /// For each worker, its moves in this episode.
    moves: HashMap<usize, u32>,
}

impl QLearning {
    fn best(&self, available: &AvailableMoves) -> Option<(f32, Digest)> {
        let ids = available.moves.iter().map(|each| each.id);
        let valued = ids.filter_map(|id| Some((*self.values.get(&(available.observed.part, id))?, id)));
        valued.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl MovePolicy for QLearning {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let moves = self.moves.entry(context.worker).or_default();
        *moves = (*moves + 1) % EPISODE_MOVES;
        if *moves == 0 && !self.values.is_empty() {
            let (state, id) = self.values.keys()[context.random.random_range(0..self.values.len())];
            return PolicyDecision::Fetch { state, id, restart: true };
        }
        match self.best(context.here) {
            Some((_, best)) if !context.random.random_bool(EXPLORING) => PolicyDecision::Make(best),
            _ => uniform(context),
        }
    }

    /// The learning rate is 1, as the app is taken to be deterministic.
    fn observe(&mut self, before: &AvailableMoves, index: usize, after: &AvailableMoves) {
        let (old, new) = (traits(&before.observed.snapshot), traits(&after.observed.snapshot));
        let reward = new.difference(&old).count() as f32 / new.len().max(1) as f32;
        let future = self.best(after).map_or(0.0, |(value, _)| value);
        self.values.insert((before.observed.part, before.moves[index].id), reward + DISCOUNT * future);
    }
}

fn traits(snapshot: &Snapshot) -> HashSet<Digest> {
    let traits = |widget: &Widget| {
        let flags = [widget.disabled, widget.checked == Some(true), widget.selected];
        Digest::of(widget.role.noun()).text(&widget.name).text(&widget.value).bytes(&flags.map(u8::from))
    };
    snapshot.widgets().iter().filter(|widget| !widget.covered && !widget.volatile).map(traits).collect()
}
