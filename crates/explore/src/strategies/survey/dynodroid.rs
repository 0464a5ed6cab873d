//! Dynodroid's three selectors. None of them plans: each picks among the moves that are shown.

use std::collections::HashMap;

use rand::RngExt;
use statewalk_engine::Move;
use statewalk_ui::{Digest, Gesture};

use super::{DecisionContext, MovePolicy, PolicyDecision};

pub struct Uniform;

impl MovePolicy for Uniform {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        PolicyDecision::Make(context.here.moves[context.random.random_range(0..context.here.moves.len())].id)
    }
}

/// The move that has been chosen least often, anywhere.
#[derive(Default)]
pub struct Frequency(HashMap<Digest, u32>);

impl MovePolicy for Frequency {
    fn decide(&mut self, context: &mut DecisionContext<'_>) -> PolicyDecision {
        let ranked = context
            .here
            .moves
            .iter()
            .map(|each| (self.0.get(&each.id), context.random.random::<u32>(), each.id));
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
        let situation =
            context.here.moves.iter().fold(Digest::default(), |situation, each| situation.and(each.id));
        let moves: Vec<&Move> = context
            .here
            .moves
            .iter()
            .filter(|each| !matches!(each.action.gesture, Gesture::Type { .. }))
            .collect();
        let mut draws = vec![0; moves.len()];
        while !moves.is_empty() {
            let index = context.random.random_range(0..moves.len());
            let key = (moves[index].id, situation);
            let first_score =
                if matches!(moves[index].action.gesture, Gesture::System { .. }) { 2 } else { 1 };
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
