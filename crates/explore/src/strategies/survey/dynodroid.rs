//! Dynodroid's three selectors. None of them plans: each picks among the moves that are shown.

use std::collections::HashMap;

use rand::RngExt;
use statewalk_ui::{Digest, Gesture};

use super::{DecisionContext, MovePolicy, PolicyDecision};

pub fn uniform(context: &mut DecisionContext<'_>) -> PolicyDecision {
    PolicyDecision::Make(context.here.moves[context.random.random_range(0..context.here.moves.len())].id)
}

/// The move that has been chosen least often, anywhere.
#[derive(Default)]
pub struct Frequency(HashMap<Digest, u32>);

impl MovePolicy for Frequency {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let ids = context.here.moves.iter().map(|each| each.id);
        let ranked = ids.map(|id| (self.0.get(&id), context.random.random::<u32>(), id));
        let Some((.., id)) = ranked.min() else { return PolicyDecision::Reset };
        *self.0.entry(id).or_default() += 1;
        PolicyDecision::Make(id)
    }
}

/// Draws moves until one has been drawn more often than its score, which then rises. Scores are kept for each
/// set of moves that is shown. Typing is never chosen by itself: the moves that send a form fill it first.
#[derive(Default)]
pub struct BiasedRandom(HashMap<(Digest, Digest), u32>);

impl MovePolicy for BiasedRandom {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let shown = context.here.moves.iter();
        let situation = shown.clone().fold(Digest::default(), |situation, each| situation.and(each.id));
        let moves: Vec<_> =
            shown.filter(|each| !matches!(each.action.gesture, Gesture::Type { .. })).collect();
        let mut draws = vec![0; moves.len()];
        while !moves.is_empty() {
            let index = context.random.random_range(0..moves.len());
            let (key, gesture) = ((moves[index].id, situation), &moves[index].action.gesture);
            let first_score = if matches!(gesture, Gesture::System { .. }) { 2 } else { 1 };
            let score = self.0.get(&key).copied().unwrap_or(first_score);
            if draws[index] == score {
                self.0.insert(key, score + 1);
                return PolicyDecision::Make(moves[index].id);
            }
            draws[index] += 1;
        }
        PolicyDecision::Reset
    }
}
