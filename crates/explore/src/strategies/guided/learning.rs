//! Takes in what came of each choice.

use std::collections::HashSet;

use statewalk_engine::{Move, MoveIntent, MoveKind, MoveResult};
use statewalk_model::Route;
use statewalk_model::records::{Job, own_words};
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
/// A way that sends a form leaves data behind, so it is taken only where there is no other nearby.
const SENDING_COST: u32 = 6;

impl GuidedStrategy {
    pub(super) fn locate(&mut self, now: AvailableMoves, by: Option<MoveId>) -> CurrentScreen {
        let AvailableMoves { observed, moves, may_open, may_return, .. } = now;
        let prior = |each: &Move| {
            let is_control = each.action.target.is_some_and(|target| observed.snapshot[target].is_control());
            each.prior * self.earlier_run.as_mut().map_or(1.0, |prior| prior.factor(each, is_control))
        };
        let position = self.graph.locate(&observed, &moves, by, prior);
        let mut here = CurrentScreen { observed, moves, position, may_open, may_return, is_in_focus: false };
        self.note_urgent_moves(&mut here);
        here
    }

    fn note_urgent_moves(&mut self, here: &mut CurrentScreen) {
        here.is_in_focus = self.focus.iter().any(|focus| focus.has_screen(&here.observed));
        self.has_found_focus |= here.is_in_focus;
        for (each, &id) in here.moves.iter().zip(&here.position.screen_moves) {
            // The header of a page leads away from it as from any other.
            let is_content =
                each.action.target.is_some_and(|target| !here.observed.snapshot.in_furniture(target));
            let stays = here.is_in_focus && is_content && each.link(&here.observed.snapshot).is_empty();
            let is_in_focus = stays || self.focus.iter().any(|focus| focus.has_move(&here.observed, each));
            let (screen_move, stats) = self.graph.screen_move_mut(id);
            screen_move.is_in_focus = is_in_focus;
            let is_job = matches!(
                stats.intent,
                MoveIntent::OpenArea
                    | MoveIntent::Make
                    | MoveIntent::SendNew
                    | MoveIntent::Remove
                    | MoveIntent::UseEditor
            );
            if (is_job || is_in_focus) && stats.tries == 0 {
                self.urgent.insert(id);
            }
        }
        let Self { urgent, graph, jobs, .. } = self;
        urgent.retain(|id| graph.stats(id.move_id).tries == 0 || jobs.may_retry(graph.stats(id.move_id)));
    }

    pub(super) fn learn_reset(&mut self, result: &MoveResult, now: Option<AvailableMoves>) {
        let here = now.map(|now| self.locate(now, None));
        self.episodes += 1;
        self.timing.add_reset(result.time, result.seen.signed_in);
        let cost = self.timing.reset_cost();
        self.graph.start =
            here.as_ref().map(|here| GraphEdge { to: here.position.node, cost, is_real: true });
        self.measure_novelty(here.as_ref(), result);
        let WorkerState { pending, route, mut own, reals, pair_plan_debt, .. } =
            std::mem::take(&mut self.current);
        let route = if pending == Some(PendingChoice::Reset) { route } else { Default::default() };
        self.experiments.begin_episode(&mut own, here.as_ref());
        self.current = WorkerState { route, own, reals, pair_plan_debt, ..WorkerState::default() };
        self.arrive(here);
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

    /// The screen's address is then no longer new to any link.
    fn arrive(&mut self, here: Option<CurrentScreen>) {
        if let Some(CurrentScreen { observed, position, .. }) = &here {
            let url = &observed.snapshot.url;
            self.address_stats.visit(&address_parts(url));
            if std::mem::replace(&mut self.current.address, Digest::of(url)) != self.current.address {
                self.graph.arrive(url, position.node);
                self.current.way_back = None;
            }
        }
        self.current.here = here;
    }

    pub(super) fn learn_move(&mut self, result: &MoveResult, now: Option<AvailableMoves>) {
        let (before, pending, seen) = (self.current.here.take(), self.current.pending.take(), &result.seen);
        let (made, route_step) = match (before, pending) {
            (Some(before), Some(PendingChoice::Move(index))) => {
                let step = RouteStep::Move(before.position.screen_moves[index]);
                (Some((before, index)), Some(step))
            }
            (_, Some(PendingChoice::Open(address))) => (None, Some(RouteStep::Open(address))),
            _ => (None, None),
        };
        self.current.has_opened_menu = false;
        self.current.last_move = route_step.and_then(RouteStep::screen_move);
        // What a new kind of record offers is as near as the start page's own links.
        let is_new_kind =
            seen.finished_job.as_ref().is_some_and(|done| done.job == Job::Make && done.is_first);
        let by = if is_new_kind { None } else { route_step.and_then(RouteStep::screen_move) };
        let here = now.map(|now| self.locate(now, by.map(|id| id.move_id)));
        let novelty = self.measure_novelty(here.as_ref(), result);
        if let Some((before, index)) = &made {
            let snapshot = &before.observed.snapshot;
            let Move { intent, action, .. } = &before.moves[*index];
            let control = action.target.map_or("", |target| &snapshot[target].name);
            tracing::debug!(?intent, control, steps = result.steps, time = ?result.time, novelty, "moved");
            let address_parts = address_parts(before.moves[*index].link(snapshot));
            self.address_stats.follow(&address_parts, novelty);
            // A script may take a link's click for something else, and then its page is still unseen.
            if seen.loaded || here.as_ref().is_none_or(|here| here.observed.snapshot.url != snapshot.url) {
                self.address_stats.visit(&address_parts);
            }
        }
        let is_hidden = novelty > 0.0 && !seen.is_new_screen && !seen.loaded;
        self.extend_path(route_step, here.as_ref().filter(|here| is_hidden && !here.position.has_new_move));
        self.current.load_time_left =
            if seen.loaded { result.time } else { self.current.load_time_left.saturating_sub(result.time) };
        let relative_cost = self.timing.add(result.time, result.steps);
        self.graph.start.iter_mut().for_each(|reset| reset.cost = self.timing.reset_cost());
        let cost = (result.steps.max(1) + LOAD_COST * u32::from(seen.loaded)).max(relative_cost as u32);
        let cost = cost + SENDING_COST * u32::from(result.is_accepted && seen.wrote);
        // Where a session ran out, the move did not lead there.
        let reached = if seen.signed_in { None } else { here.as_ref() };
        let edge =
            reached.map(|here| GraphEdge { to: here.position.node, cost, is_real: !seen.only_reveals });
        self.arrive(here);
        let Some((before, index)) = made else {
            if let Some(PendingChoice::Open(address)) = pending {
                self.graph.connect_address(address, if seen.has_failed() { None } else { edge });
            }
            self.current.job = Default::default();
            (self.current.last_real, self.current.enabled, self.current.revealed, self.current.opened) =
                Default::default();
            return;
        };
        let (id, made, from) =
            (before.position.screen_moves[index], &before.moves[index], before.position.node);
        self.jobs.progress = self.timing.progress();
        self.note_search_or_drag(&before, index);
        self.jobs.learn(&mut self.current.job, made, self.graph.stats(id.move_id).tries == 0, result);
        self.graph.credit_try(id, novelty, result.time / result.steps.max(1));
        self.count(&before, index, result, novelty);
        self.current.slowdown.add(before.observed.screen, before.size(), result.steps, relative_cost);
        let stopped = self.current.here.is_none().then_some(GraphEdge { to: from, cost, is_real: true });
        if let Some(edge) = edge.or(stopped) {
            self.graph.connect(from, id, edge);
        }
        if let Some((address, edge)) = self.address_reached(&before, made, result).zip(edge) {
            let cost = if result.seen.wrote { 1 + LOAD_COST } else { edge.cost };
            self.graph.add_address(address, GraphEdge { cost, ..edge });
        }
        let move_id = id.move_id;
        if !seen.only_reveals || self.graph.stats(move_id).kind == MoveKind::Edit {
            if let Some(last) = self.current.last_real {
                self.interactions.close((last, move_id));
            }
            self.current.reals += 1;
            (self.current.last_real, self.current.enabled, self.current.opened) =
                (Some(move_id), Vec::new(), Vec::new());
        }
        self.current.enabled.extend(&seen.enabled);
        let known: HashSet<Digest> = before.moves.iter().map(|each| each.id).collect();
        let shown = self.current.here.iter().flat_map(|here| &here.moves).map(|each| each.id);
        self.current.revealed = shown.filter(|id| !known.contains(id)).collect();
        self.note_menu(&before, index, result);
        self.expect_way_back(&before, made, result);
        if !made.intent.is_odd() {
            self.learn_effects(&before, index, result);
        }
        self.tick_off(move_id);
        let WorkerState { own, here, route, .. } = &mut self.current;
        self.experiments.learn(own, &before, made, here.as_ref(), route.is_empty());
    }

    /// Closing a dialog that has just been opened most likely leads to where it was opened, and so does going back
    /// after a plain link. That is often the only short way to the page of a record, whose address is never opened.
    fn expect_way_back(&mut self, before: &CurrentScreen, made: &Move, result: &MoveResult) {
        let Some(here) = &self.current.here else { return };
        let (from, to) = (&before.observed.snapshot, &here.observed.snapshot);
        let back = |cost, is_real| GraphEdge { to: before.position.node, cost, is_real };
        if from.modal().is_none() && to.modal().is_some() {
            for index in here.ways_out() {
                self.graph.expect(here.position.node, here.position.screen_moves[index], back(1, false));
            }
        } else if made.link(from) == to.url
            && to.url != from.url
            && to.window == from.window
            && !result.seen.wrote
        {
            self.current.way_back = Some(back(1 + LOAD_COST, true));
        }
    }

    /// Notes whether a search has narrowed the page, or a drag has made something.
    fn note_search_or_drag(&mut self, before: &CurrentScreen, index: usize) {
        let made = &before.moves[index];
        self.current.has_dragged = made.action.gesture == Gesture::Drag;
        let Some(here) = &self.current.here else { return };
        let (from, to) = (&before.observed, &here.observed);
        if matches!(made.kind, MoveKind::Edit | MoveKind::Send) {
            self.current.job.has_searched |=
                here.size() < before.size() || to.snapshot.url != from.snapshot.url;
        }
        let has_grown = here.position.looks_new && here.size() > before.size() && to.screen == from.screen;
        if self.current.has_dragged && has_grown {
            self.graph.family_mut(before.position.screen_moves[index].move_id).makes_by_drag = true;
        }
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

    /// The address of a page that has been loaded, if opening it does the same. That is so if a plain link has led to
    /// it, or if the page links to itself. One with an id names data, which a fresh server may lack. A made-up word is
    /// no such id, since a replay makes that record first.
    fn address_reached(&self, before: &CurrentScreen, made: &Move, result: &MoveResult) -> Option<String> {
        let now = &self.current.here.as_ref().filter(|here| here.may_return)?.observed.snapshot;
        if !result.seen.loaded || result.seen.has_failed() || now.window != WindowKind::Main {
            return None;
        }
        let is_followed = !result.seen.wrote && made.link(&before.observed.snapshot) == now.url;
        let is_linked = || !now.url.contains('?') && now.usable().any(|(_, widget)| widget.link == now.url);
        let without_own_words =
            own_words(&now.url).fold(now.url.clone(), |url, word| url.replace(word, "word"));
        let is_lasting = !Route::of(&without_own_words).has_id();
        (is_lasting && (is_followed || is_linked())).then(|| without_origin(&now.url).to_owned())
    }

    fn count(&mut self, before: &CurrentScreen, index: usize, result: &MoveResult, novelty: f32) {
        let (id, made) = (before.position.screen_moves[index], &before.moves[index]);
        let grew = self.current.here.as_ref().is_some_and(|now| {
            now.observed.screen == before.observed.screen
                && now.size() > before.size() + 3
                && now.moves.iter().any(|each| each.id == made.id)
        });
        self.contexts.extend(contexts(&before.observed, made));
        let first_try = (self.graph.stats(id.move_id).tries == 0).then_some((id.move_id, novelty));
        if let Some((shower, own_novelty)) = std::mem::replace(&mut self.current.first_try, first_try)
            && self.current.revealed.contains(&made.id)
        {
            self.graph.credit_first_try(shower, 0, (novelty - own_novelty).max(0.0));
        }
        let (screen_move, stats) = self.graph.screen_move_mut(id);
        let is_new_pair = self.current.last_real.is_some_and(|last| screen_move.after.insert(last));
        if screen_move.tries == 0 || is_new_pair {
            self.repeats_in_a_row = 0;
        }
        stats.tries_without_novelty = if novelty > 0.0 { 0 } else { stats.tries_without_novelty + 1 };
        let may_be_feed = made.action.gesture != Gesture::Drag
            && stats.kind != MoveKind::Send
            && stats.intent != MoveIntent::Make;
        stats.growth = if grew && may_be_feed && stats.growth == stats.tries { stats.growth + 1 } else { 0 };
        (screen_move.tries, stats.tries) = (screen_move.tries + 1, stats.tries + 1);
        (screen_move.missed, stats.missed) = (0, 0);
        // A move that stops the app costs a reset, and has nothing more to show.
        if self.current.here.is_none() {
            stats.prior *= 0.01;
        }
        for (each, &id) in before.moves.iter().zip(&before.position.screen_moves) {
            if result.events.contains(&each.id) {
                let (screen_move, stats) = self.graph.screen_move_mut(id);
                (screen_move.tries, stats.tries) = (screen_move.tries.max(1), stats.tries.max(1));
            }
        }
    }
}
