//! Weighs the moves on the screen against the routes to moves elsewhere.

use std::collections::VecDeque;

use rand::RngExt;
use statewalk_engine::MoveIntent;
use statewalk_ui::Gesture;

use super::graph::{Jumps, MoveId, RouteStep, ScreenMoveId};
use super::scoring::{AFFECTED, UNTRIED};
use super::{CurrentScreen, EPISODE_STEPS, GuidedStrategy, PAIR_PLAN_SCORE, PendingChoice};

/// The cost of a way at which a move is worth half.
const HALVING_COST: f32 = 5.0;
const HALVING_COST_OF_JOBS: f32 = 15.0;

impl GuidedStrategy {
    /// Closing a popup or a dialog is quicker than a reset, and the map learns that only by trying.
    fn untried_way_out(&self, here: &CurrentScreen) -> Option<usize> {
        let is_untried =
            |&index: &usize| self.graph.stats(here.position.screen_moves[index].move_id).tries == 0;
        here.ways_out().into_iter().find(is_untried)
    }

    fn jumps(&self, here: &CurrentScreen) -> Jumps {
        let back = here.moves.iter().position(|each| each.action.gesture == Gesture::Back);
        let back = back
            .map(|index| here.position.screen_moves[index])
            .filter(|&id| self.graph.screen_move(id).0.strayed == 0);
        Jumps { may_open: here.may_open, back: back.zip(self.current.way_back) }
    }

    /// The first step of the best route, and what that leads to is worth.
    pub(super) fn best(&mut self, episode_steps: usize) -> Option<(PendingChoice, f32)> {
        let (here, old) = (self.current.here.as_ref()?, &self.current.route);
        let mut random = self.random.clone();
        let score = |index| self.score_here(here, index) * random.random_range(0.85..1.0);
        let scores: Vec<f32> = (0..here.moves.len()).map(score).collect();
        let move_id = |index: usize| here.position.screen_moves[index].move_id;
        let by_score = |a: &usize, b: &usize| scores[*a].total_cmp(&scores[*b]);
        let best_row = |wanted: MoveId| {
            let rank = |index: &usize| self.jobs.row_rank(here, &here.moves[*index]);
            let fitting = (0..scores.len()).filter(|&index| move_id(index) == wanted);
            fitting.max_by(|a, b| rank(a).cmp(&rank(b)).then(by_score(a, b)))
        };
        let pending = |route_step: RouteStep| match route_step {
            RouteStep::Move(id) => best_row(id.move_id).map(PendingChoice::Move),
            RouteStep::Open(address) => here.may_open.then_some(PendingChoice::Open(address)),
            RouteStep::Reset => Some(PendingChoice::Reset),
        };
        let mut local = (0..scores.len()).max_by(by_score).filter(|&index| scores[index] > 0.0);
        let local_score = local.map_or(0.0, |index| scores[index]);
        if let Some(index) = local.filter(|&index| here.moves[index].intent == MoveIntent::Remove) {
            local = best_row(move_id(index));
        }
        let highest = self.highest_score();
        let is_rich = local_score > highest * 0.7;
        let may_end = local_score < AFFECTED || episode_steps > 3 * EPISODE_STEPS;
        if episode_steps > EPISODE_STEPS && old.is_empty() && may_end {
            return None;
        }
        let goes_on = old.front().is_some_and(|&route_step| pending(route_step).is_some());
        let goal = old.back().and_then(|route_step| route_step.screen_move());
        let missed_goal = if goes_on { None } else { goal };
        // A route may pass through a node that is hard to reach, and has more to offer than its goal.
        let is_untried = local.is_some_and(|index| self.graph.stats(move_id(index)).tries == 0);
        let goal_score = goal.map_or(0.0, |goal| self.score(goal, None, 0.0));
        // The route itself may have searched, and would do so again and again if that were cleared.
        let clears_search = local.is_some_and(|index| here.moves[index].intent == MoveIntent::ClearSearch);
        let is_diverted =
            (is_rich && !clears_search) || (is_untried && local_score > goal_score.max(PAIR_PLAN_SCORE));
        let mut route = if goes_on && !is_diverted { old.clone() } else { VecDeque::new() };
        let mut prospect = if route.is_empty() { local_score } else { UNTRIED };
        if route.is_empty() && !is_rich {
            let discounted = |score: f32, cost: u32, halving: f32| score / (1.0 + cost as f32 / halving);
            let score = |id: ScreenMoveId, cost, last_real, untried_controls: usize| {
                // Many untried controls share the cost of the way to them.
                let halving = match self.jobs.is_worth_a_trip(self.graph.stats(id.move_id)) {
                    true => HALVING_COST_OF_JOBS,
                    false => (HALVING_COST + untried_controls as f32).min(HALVING_COST_OF_JOBS),
                };
                if Some(id) == missed_goal {
                    0.0
                } else {
                    discounted(self.score(id, last_real, 0.0), cost, halving)
                }
            };
            let is_hopeless =
                |cost, best: f32| discounted(highest, cost, HALVING_COST_OF_JOBS) <= best.max(local_score);
            let (node, last_real) = (here.position.node, self.current.last_real);
            let found = self.graph.best_route(node, self.jumps(here), last_real, score, is_hopeless);
            if let Some(better) = found.filter(|(score, _)| score * 0.9 > local_score) {
                (prospect, route) = better;
            }
        }
        if matches!(route.front(), Some(RouteStep::Reset))
            && let Some(index) = self.untried_way_out(here)
        {
            (local, route) = (Some(index), VecDeque::new());
        }
        let next = route.pop_front().map_or(local.map(PendingChoice::Move), pending);
        if let Some(goal) = missed_goal {
            let (on_screen, anywhere) = self.graph.screen_move_mut(goal);
            (on_screen.missed, anywhere.missed) = (on_screen.missed + 1, anywhere.missed + 1);
            if let Some(last) = self.current.last_move {
                self.graph.screen_move_mut(last).0.strayed += 1;
            }
        }
        (self.current.route, self.random) = (route, random);
        next.map(|next| (next, prospect))
    }
}
