//! AutoBlackTest's Q-learning. A move earns the share of the widgets that it changes, and part of what the best
//! move after it earns. Each episode begins in a random known state.

use std::collections::{HashMap, HashSet};

use rand::RngExt;
use statewalk_model::StateId;
use statewalk_ui::{Digest, Snapshot};

use super::{DecisionContext, MovePolicy, PolicyDecision};
use crate::strategies::AvailableMoves;

// The values of Mariani et al.
const EXPLORING: f64 = 0.8;
const DISCOUNT: f32 = 0.9;
const EPISODE_MOVES: u32 = 30;

#[derive(Default)]
pub struct QLearning {
    values: HashMap<(StateId, Digest), f32>,
    /// The keys of `values`, in the order in which they came.
    made: Vec<(StateId, Digest)>,
    /// For each worker, its moves in this episode.
    moves: HashMap<usize, u32>,
}

impl QLearning {
    fn best(&self, available: &AvailableMoves) -> Option<(f32, Digest)> {
        let valued = available
            .moves
            .iter()
            .filter_map(|each| Some((*self.values.get(&(available.observed.part, each.id))?, each.id)));
        valued.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl MovePolicy for QLearning {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let moves = self.moves.entry(context.worker).or_default();
        *moves = (*moves + 1) % EPISODE_MOVES;
        if *moves == 0 && !self.made.is_empty() {
            let (state, id) = self.made[context.random.random_range(0..self.made.len())];
            return PolicyDecision::Fetch { state, id, restart: true };
        }
        let moves = &context.here.moves;
        PolicyDecision::Make(match self.best(context.here) {
            Some((_, best)) if !context.random.random_bool(EXPLORING) => best,
            _ => moves[context.random.random_range(0..moves.len())].id,
        })
    }

    /// The learning rate is 1, as the app is taken to be deterministic.
    fn observe(&mut self, before: &AvailableMoves, index: usize, after: &AvailableMoves) {
        let (old, new) = (traits(&before.observed.snapshot), traits(&after.observed.snapshot));
        let reward = new.difference(&old).count() as f32 / new.len().max(1) as f32;
        let future = self.best(after).map_or(0.0, |(value, _)| value);
        let key = (before.observed.part, before.moves[index].id);
        if self.values.insert(key, reward + DISCOUNT * future).is_none() {
            self.made.push(key);
        }
    }
}

fn traits(snapshot: &Snapshot) -> HashSet<Digest> {
    let shown = snapshot.widgets().iter().filter(|widget| !widget.covered && !widget.volatile);
    shown
        .map(|widget| {
            let flags = [widget.disabled, widget.checked == Some(true), widget.selected];
            Digest::of(widget.role.noun()).text(&widget.name).text(&widget.value).bytes(&flags.map(u8::from))
        })
        .collect()
}
