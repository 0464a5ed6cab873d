//! Finds out what moves do to controls that are out of sight, and runs the pair plans that this suggests.

use statewalk_engine::{MoveKind, MoveResult};
use statewalk_ui::{Gesture, Widget};

use super::graph::{Jumps, MoveId, ScreenMoveId};
use super::{CurrentScreen, GuidedStrategy};

/// It opens a menu with disabled items, which the last real move may have enabled.
const MENU_READING: f32 = 24.0;
/// Likewise, and that move showed no effect: any other would take the credit for it.
const URGENT_MENU_READING: f32 = 110.0;

/// What is left of the score of a menu's item for the move that opens the menu.
const ONE_STEP_AWAY: f32 = 0.9;

/// The way to one move of a pair plan may cost this much.
const FARTHEST: u32 = 8;

impl GuidedStrategy {
    /// What a move is worth for the effects that it may bring to light.
    pub(super) fn score_for_reading_menu(&self, here: &CurrentScreen, index: usize) -> f32 {
        let (id, last_real) = (here.position.screen_moves[index].move_id, self.current.last_real);
        let Some(vain) = self.graph.stats(id).fruitless_readings else { return 0.0 };
        let is_due = last_real.is_some()
            && !self.current.opened.contains(&id)
            && !self.menu_readings.contains(&(last_real, here.observed.state, id));
        let score = if self.current.was_idle { URGENT_MENU_READING } else { MENU_READING };
        f32::from(is_due) * score / (1.0 + vain as f32 / 20.0)
    }

    /// A menu of the page's frame is the same on every screen, so opening it here leads to what it has shown elsewhere.
    pub(super) fn score_for_menu_items(&self, here: &CurrentScreen, index: usize) -> f32 {
        let id = here.position.screen_moves[index].move_id;
        let items =
            self.graph.stats(id).shows.iter().filter(|item| self.graph.stats(item.move_id).tries == 0);
        if self.current.opened.contains(&id)
            || items.clone().any(|item| here.index_of(item.move_id).is_some())
        {
            return 0.0;
        }
        ONE_STEP_AWAY * items.map(|&item| self.score(item, None, 0.0)).fold(0.0, f32::max)
    }

    /// Notes whether the move has opened a menu, and what a menu of the page's frame holds.
    pub(super) fn note_menu(&mut self, before: &CurrentScreen, index: usize, result: &MoveResult) {
        let (made, snapshot) = (&before.moves[index], &before.observed.snapshot);
        let (Some(here), Some(opener)) = (&self.current.here, made.action.target) else { return };
        let all = here.moves.iter().zip(&here.position.screen_moves);
        let items = all.filter(|(each, _)| self.current.revealed.contains(&each.id)).map(|(_, &id)| id);
        let says_so = snapshot[opener].expanded == Some(false) && made.action.gesture == Gesture::Click;
        let only_shows = result.seen.only_reveals && made.kind != MoveKind::Edit;
        if result.seen.loaded || items.clone().next().is_none() || !(says_so || only_shows) {
            return;
        }
        let stats = self.graph.stats_mut(before.position.screen_moves[index].move_id);
        self.current.has_opened_menu = says_so;
        if says_so {
            let fruitless = stats.fruitless_openings.unwrap_or(0) + 1;
            stats.fruitless_openings = Some(if here.position.has_new_move { 0 } else { fruitless });
        }
        if snapshot.in_furniture(opener) {
            stats.shows = items.collect();
        }
    }

    /// Takes in a move from `before`, once it is known which real move was the last.
    pub(super) fn learn_effects(&mut self, before: &CurrentScreen, index: usize, result: &MoveResult) {
        let (Some(here), seen) = (&self.current.here, &result.seen) else { return };
        let id = before.position.screen_moves[index].move_id;
        let shows_more = here.observed.screen != before.observed.screen
            || here.size() > before.size()
            || (here.size() == before.size() && here.observed.text != before.observed.text);
        let count = |here: &CurrentScreen, fits: fn(&Widget) -> bool| {
            here.observed.snapshot.widgets().iter().filter(|widget| !widget.covered && fits(widget)).count()
        };
        let disabled = |here| count(here, |widget| widget.disabled);
        let filled = |here| count(here, |widget| !widget.value.is_empty() || widget.checked == Some(true));
        let stats = self.graph.stats_mut(id);
        let is_idle = !(shows_more || seen.loaded || seen.wrote) && seen.altered.is_empty();
        let (screen, gesture) = (before.observed.screen, &before.moves[index].action.gesture);
        if is_idle && stats.tries == 1 && stats.kind == MoveKind::Ordinary && *gesture == Gesture::Click {
            self.interactions.did_nothing(screen, id);
        }
        if !seen.only_reveals {
            self.current.was_idle = is_idle;
        }
        let is_edit = stats.kind == MoveKind::Edit;
        // After several real moves, a menu does not tell which of them enabled an item.
        let is_clear = !seen.loaded && (!seen.only_reveals || self.current.reals <= stats.made_at + 1);
        stats.made_at = self.current.reals;
        if seen.only_reveals && !is_edit {
            self.current.opened.push(id);
            if stats.fruitless_readings.is_some() || disabled(here) > disabled(before) {
                let is_new = self.menu_readings.insert((self.current.last_real, before.observed.state, id));
                let vain = stats.fruitless_readings.unwrap_or(0) + u32::from(is_new);
                stats.fruitless_readings = Some(if seen.enabled.is_empty() { vain } else { 0 });
            }
        } else {
            // It does more than show controls, and so is no way to look at them.
            stats.fruitless_readings = None;
        }
        // A new page has new values, and nothing has changed them.
        if !seen.loaded {
            for &control in &seen.altered {
                self.interactions.changed(id, before.moves[index].control, control);
            }
        }
        if filled(here) > filled(before) && here.observed.screen == screen {
            self.interactions.filled(screen, id);
        }
        for (each, &on_screen) in here.moves.iter().zip(&here.position.screen_moves) {
            let shown = on_screen.move_id;
            if seen.enabled.contains(&each.control) {
                if self.graph.stats(shown).tries == 0 {
                    self.interactions.toggled(shown);
                }
                if is_clear && let Some(last) = self.current.last_real {
                    self.interactions.enabled(here.observed.screen, last, shown);
                }
            }
            if seen.only_reveals && self.current.revealed.contains(&each.id) {
                self.graph.stats_mut(shown).shown_by = Some(id);
            }
        }
    }

    /// Takes a move that was made off the pair plan.
    pub(super) fn tick_off(&mut self, id: MoveId) {
        if let Some(plan) = self.current.pair_plan.as_mut().filter(|plan| plan.left.front() == Some(&id)) {
            plan.left.pop_front();
            plan.detours.clear();
        }
        if let Some(done) = self.current.pair_plan.take_if(|plan| plan.left.is_empty()) {
            self.interactions.close(done.pair);
        }
    }

    /// The index of the pair plan's next move. A pair plan that cannot go on is dropped.
    pub(super) fn pair_plan_move(&mut self) -> Option<usize> {
        let (mut pair_plan, here) = (self.current.pair_plan.take()?, self.current.here.as_ref()?);
        loop {
            // A move that did not lead there once will not do so now, and may pile up data.
            if let Some(index) = self.move_towards(here, pair_plan.left[0])
                && pair_plan.detours.len() < FARTHEST as usize
                && !pair_plan.detours.contains(&here.position.screen_moves[index])
            {
                pair_plan.detours.push(here.position.screen_moves[index]);
                self.current.pair_plan = Some(pair_plan);
                return Some(index);
            }
            if pair_plan.left.len() <= 2 {
                return None;
            }
            pair_plan.left.pop_front();
            pair_plan.detours.clear();
        }
    }

    fn move_towards(&self, here: &CurrentScreen, wanted: MoveId) -> Option<usize> {
        let (index, menu) = (here.index_of(wanted), self.graph.stats(wanted).shown_by);
        // If it is not in its open menu, it is disabled.
        if index.is_some() || menu.is_some_and(|menu| self.current.opened.last() == Some(&menu)) {
            return index;
        }
        menu.and_then(|menu| here.index_of(menu)).or_else(|| {
            let score = |id: ScreenMoveId, cost, _, _| f32::from(id.move_id == wanted && cost <= FARTHEST);
            let is_over = |_, _| true;
            let (_, route) =
                self.graph.best_route(here.position.node, Jumps::default(), None, score, is_over)?;
            here.index_of(route[0].screen_move()?.move_id)
        })
    }
}
