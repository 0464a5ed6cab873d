//! Takes in what came of each choice.

use std::collections::HashSet;

use statewalk_engine::MoveResult;
use statewalk_engine::{Move, MoveKind};
use statewalk_model::Route;
use statewalk_ui::text::without_origin;
use statewalk_ui::{Digest, Gesture, WindowKind};

use super::addresses::address_parts;
use super::archive::LONGEST_PATH;
use super::graph::{GraphEdge, MoveId, RouteStep};
use super::scoring::contexts;
use super::{CurrentScreen, GuidedStrategy, PendingChoice, WorkerState};
use crate::strategies::AvailableMoves;

// How likely each sign alone makes it that the app did something new.
const NEW_LOOKS: f32 = 0.4;
const NEW_SCREEN: f32 = 0.3;
const NEW_REQUEST: f32 = 0.4;
/// For each tag or class.
const NEW_MARKUP: f32 = 0.3;

// In steps.
const LOAD_COST: u32 = 2;
const RESET_COST: u32 = 10;

impl GuidedStrategy {
    pub(super) fn locate(
        &mut self,
        now: Option<AvailableMoves>,
        by: Option<MoveId>,
    ) -> Option<CurrentScreen> {
        let AvailableMoves { observed, moves, may_open, may_return, .. } = now?;
        let prior = |each: &Move| {
            let is_control = each.action.target.is_some_and(|target| observed.snapshot[target].is_control());
            each.prior * self.earlier_run.as_mut().map_or(1.0, |prior| prior.factor(each, is_control))
        };
        Some(CurrentScreen {
            position: self.graph.locate(&observed, &moves, by, prior),
            observed,
            moves,
            may_open,
            may_return,
        })
    }

    pub(super) fn learn_reset(&mut self, result: &MoveResult, now: Option<AvailableMoves>) {
        let here = self.locate(now, None);
        let cost = (RESET_COST * (1 + u32::from(result.seen.signed_in)))
            .max(self.timing.in_steps(result.time) as u32);
        self.graph.start =
            here.as_ref().map(|here| GraphEdge { to: here.position.node, cost, is_real: true });
        self.measure_novelty(here.as_ref(), result);
        let old = std::mem::take(&mut self.current);
        let route = if old.pending == Some(PendingChoice::Reset) { old.route } else { Default::default() };
        let own = self.experiments.begin_episode(&old.own, here.as_ref());
        self.current = WorkerState {
            here,
            route,
            own,
            reals: old.reals,
            pair_plan_debt: old.pair_plan_debt,
            ..WorkerState::default()
        };
        self.note_address();
    }

    /// Returns how likely it is that the app did something for the first time, from 0 to 1.
    fn measure_novelty(&mut self, here: Option<&CurrentScreen>, result: &MoveResult) -> f32 {
        let has_new_move = here.is_some_and(|here| here.position.has_new_move);
        self.repeats_in_a_row = if has_new_move { 0 } else { self.repeats_in_a_row + 1 };
        let (seen, known_requests) = (&result.seen, self.requests.len());
        self.requests.extend(&seen.requests);
        // A page that is only read shows what it brings, and its address may be new by its data alone.
        let asked_anew = self.requests.len() > known_requests && (seen.wrote || !seen.loaded);
        let signs = [
            (here.is_some_and(|here| here.position.looks_new), NEW_LOOKS),
            (seen.is_new_screen, NEW_SCREEN),
            (asked_anew, NEW_REQUEST),
            (seen.ran_new_code, 1.0),
        ];
        let doubt: f32 = signs.into_iter().filter(|(holds, _)| *holds).map(|(_, sign)| 1.0 - sign).product();
        1.0 - doubt * (1.0 - NEW_MARKUP).powi(seen.new_markup.min(20) as i32)
    }

    /// Its address is no longer new to any link.
    fn note_address(&mut self) {
        if let Some(here) = &self.current.here {
            self.address_stats.visit(&address_parts(&here.observed.snapshot.url));
        }
    }

    pub(super) fn learn_move(&mut self, result: &MoveResult, now: Option<AvailableMoves>) {
        let (before, pending) = (self.current.here.take(), self.current.pending.take());
        let made = match pending {
            Some(PendingChoice::Move(index)) => before.map(|before| (before, index)),
            _ => None,
        };
        let by = made
            .as_ref()
            .map(|(before, index)| self.graph.screen_move(before.position.screen_moves[*index]).0.id);
        let here = self.locate(now, by);
        let novelty = self.measure_novelty(here.as_ref(), result);
        // A script may take a link's click for something else, and then its page is still unseen.
        let has_left = |before: &CurrentScreen| {
            result.seen.loaded
                || here.as_ref().is_none_or(|here| here.observed.snapshot.url != before.observed.snapshot.url)
        };
        if let Some((before, index)) = &made {
            let address_parts = address_parts(before.moves[*index].link(&before.observed.snapshot));
            self.address_stats.follow(&address_parts, novelty);
            if has_left(before) {
                self.address_stats.visit(&address_parts);
            }
        }
        let route_step = match (&made, pending) {
            (Some((before, index)), _) => Some(RouteStep::Move(before.position.screen_moves[*index])),
            (_, Some(PendingChoice::Open(address))) => Some(RouteStep::Open(address)),
            _ => None,
        };
        self.extend_path(
            route_step,
            here.as_ref().filter(|here| {
                novelty > 0.0
                    && !(here.position.has_new_move || result.seen.is_new_screen || result.seen.loaded)
            }),
        );
        let relative_cost = self.timing.add(result.time, result.steps);
        let cost =
            (result.steps.max(1) + LOAD_COST * u32::from(result.seen.loaded)).max(relative_cost as u32);
        // Where a session ran out, the move did not lead there.
        let reached = if result.seen.signed_in { None } else { here.as_ref() };
        let edge = reached.map(|here| GraphEdge {
            to: here.position.node,
            cost,
            is_real: !result.seen.only_reveals,
        });
        self.current.here = here;
        self.note_address();
        let Some((before, index)) = made else {
            if let Some(PendingChoice::Open(address)) = pending {
                self.graph.connect_address(address, if result.seen.has_failed() { None } else { edge });
            }
            (self.current.last_real, self.current.enabled, self.current.revealed, self.current.opened) =
                Default::default();
            return;
        };
        let id = before.position.screen_moves[index];
        self.count(&before, index, result, novelty);
        let widgets = before.observed.snapshot.widgets().len();
        self.current.slowdown.add(before.observed.screen, widgets, result.steps, relative_cost);
        let (screen_move, stats, family) = self.graph.screen_move_mut(id);
        stats.relative_cost = relative_cost / result.steps.max(1) as f32;
        family.relative_cost = f32::midpoint(family.relative_cost, stats.relative_cost);
        let (move_id, kind) = (screen_move.id, stats.kind);
        let stopped = self.current.here.is_none().then_some(GraphEdge {
            to: before.position.node,
            cost,
            is_real: true,
        });
        if let Some(edge) = edge.or(stopped) {
            self.graph.connect(before.position.node, id, edge);
        }
        if let Some((address, edge)) = self.address_reached(&before, index, result).zip(edge) {
            self.graph.add_address(address, edge);
        }
        if !result.seen.only_reveals || kind == MoveKind::Edit {
            if let Some(last) = self.current.last_real {
                self.interactions.close((last, move_id));
            }
            self.current.reals += 1;
            (self.current.last_real, self.current.enabled, self.current.opened) =
                (Some(move_id), Vec::new(), Vec::new());
        }
        self.current.enabled.extend(&result.seen.enabled);
        let known: HashSet<Digest> = before.moves.iter().map(|each| each.id).collect();
        let shown = self.current.here.iter().flat_map(|here| &here.moves).map(|each| each.id);
        self.current.revealed = shown.filter(|id| !known.contains(id)).collect();
        self.current.has_dragged = before.moves[index].action.gesture == Gesture::Drag;
        self.learn_effects(&before, index, result);
        self.tick_off(move_id);
        let WorkerState { own, here, route, .. } = &mut self.current;
        self.experiments.learn(own, &before, &before.moves[index], here.as_ref(), route.is_empty());
    }

    /// `hidden_novelty` is the screen, if the step brought something new that it does not show.
    fn extend_path(&mut self, route_step: Option<RouteStep>, hidden_novelty: Option<&CurrentScreen>) {
        if self.current.path.len() < LONGEST_PATH {
            self.current.path.extend(route_step);
            if let Some(here) = hidden_novelty {
                let mut next: Vec<_> = here.moves.iter().zip(&here.position.screen_moves).collect();
                next.sort_by(|(a, _), (b, _)| b.prior.total_cmp(&a.prior));
                self.repeats_in_a_row = 0;
                self.archive.keep(&self.current.path, next.into_iter().map(|(_, &screen_move)| screen_move));
            }
        }
    }

    /// The address, if a plain link has loaded it: opening it does the same. One with an id names data, which a
    /// fresh server may lack.
    fn address_reached(&self, before: &CurrentScreen, index: usize, result: &MoveResult) -> Option<String> {
        let (link, now) = (
            &before.observed.snapshot[before.moves[index].action.target?].link,
            &self.current.here.as_ref().filter(|here| here.may_return)?.observed.snapshot,
        );
        let is_plain =
            result.seen.loaded && !result.seen.wrote && !result.seen.has_failed() && *link == now.url;
        (is_plain && now.window == WindowKind::Main && !Route::of(link).has_id())
            .then(|| without_origin(link).to_owned())
    }

    fn count(&mut self, before: &CurrentScreen, index: usize, result: &MoveResult, novelty: f32) {
        let size = |here: &CurrentScreen| here.observed.snapshot.widgets().len();
        let grew = self.current.here.as_ref().is_some_and(|now| {
            now.observed.screen == before.observed.screen
                && size(now) > size(before) + 3
                && now.moves.iter().any(|each| each.id == before.moves[index].id)
        });
        self.contexts.extend(contexts(&before.observed, &before.moves[index]));
        self.graph.credit_try(before.position.screen_moves[index], novelty);
        let (screen_move, stats, _) = self.graph.screen_move(before.position.screen_moves[index]);
        let first_try = (stats.tries == 0).then_some((screen_move.id, novelty));
        if let Some((shower, own_novelty)) = std::mem::replace(&mut self.current.first_try, first_try)
            && self.current.revealed.contains(&before.moves[index].id)
        {
            self.graph.credit_revealer(shower, (novelty - own_novelty).max(0.0));
        }
        let (screen_move, stats, _) = self.graph.screen_move_mut(before.position.screen_moves[index]);
        let is_new_pair = self.current.last_real.is_some_and(|last| screen_move.after.insert(last));
        if screen_move.tries == 0 || is_new_pair {
            self.repeats_in_a_row = 0;
        }
        stats.tries_without_novelty = if novelty > 0.0 { 0 } else { stats.tries_without_novelty + 1 };
        stats.growth = if grew
            && before.moves[index].action.gesture != Gesture::Drag
            && stats.kind != MoveKind::Send
            && stats.growth == stats.tries
        {
            stats.growth + 1
        } else {
            0
        };
        (screen_move.tries, stats.tries, screen_move.missed) = (screen_move.tries + 1, stats.tries + 1, 0);
        // A move that stops the app costs a reset, and has nothing more to show.
        if self.current.here.is_none() {
            stats.prior *= 0.01;
        }
        for (each, &id) in before.moves.iter().zip(&before.position.screen_moves) {
            if result.events.contains(&each.id) {
                let (screen_move, stats, _) = self.graph.screen_move_mut(id);
                (screen_move.tries, stats.tries) = (screen_move.tries.max(1), stats.tries.max(1));
            }
        }
    }
}
