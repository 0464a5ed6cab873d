//! ReGUI's two phases (Morgado, Paiva and Faria). First every menu is read. Then each item that is enabled at its turn
//! is used, the window that it opens is closed, and every menu is read again.

use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_engine::{Move, MoveKind, MoveResult};
use statewalk_model::{ControlId, ObservedScreen};
use statewalk_ui::{Gesture, Handle, Role, WAYS_OUT, WindowKind};

use crate::strategies::menus::{KnownMenus, MenuPath, MenuTour, click_on, menu_path_of};
use crate::strategies::{AvailableMoves, Strategy, StrategyChoice};

/// A window that is still open after this many tries is left by a reset.
const MOST_CLOSINGS: usize = 4;

#[derive(Default)]
pub struct ReguiStrategy {
    here: Option<AvailableMoves>,
    menus: KnownMenus,
    tour: MenuTour,
    /// The items that open no menu, in the order in which they were seen.
    items: IndexMap<ControlId, MenuPath>,
    used: usize,
    /// The item to whose menu the tour leads.
    goal: Option<ControlId>,
    /// How many windows are open at the start, besides a modal one that greets the user.
    windows: usize,
    closings: usize,
    /// Whether no menu has been seen since the last reset.
    is_stuck: bool,
    is_done: bool,
}

fn windows(observed: &ObservedScreen) -> usize {
    let dialogs = observed.snapshot.iter().filter(|(_, widget)| widget.role == Role::Dialog);
    dialogs.count() + usize::from(observed.snapshot.window != WindowKind::Main)
}

/// By its close button if it has one, or else by one of the usual names.
fn way_out(here: &AvailableMoves, tries: usize) -> Option<&Move> {
    let snapshot = &here.observed.snapshot;
    let dialog = snapshot.iter().rfind(|(_, widget)| widget.role == Role::Dialog && !widget.covered);
    let inside = snapshot.subtree(dialog.map_or(Handle::ROOT, |(dialog, _)| dialog));
    let buttons = inside.filter(|(_, widget)| widget.role == Role::Button);
    let named = WAYS_OUT.iter().filter_map(|name| {
        let (button, _) = buttons.clone().find(|(_, button)| button.name.eq_ignore_ascii_case(name))?;
        click_on(&here.moves, here.observed.identity(button).control)
    });
    let global = |gesture| {
        here.moves.iter().position(|each| each.action.gesture == gesture && each.action.target.is_none())
    };
    let all: Vec<usize> =
        global(Gesture::CloseWindow).into_iter().chain(named).chain(global(Gesture::key("Escape"))).collect();
    all.get(tries.min(all.len().checked_sub(1)?)).map(|&index| &here.moves[index])
}

fn only_button(here: &AvailableMoves) -> Option<&Move> {
    let buttons = here.observed.snapshot.usable().filter(|(_, widget)| widget.role == Role::Button);
    let (button, _) = buttons.exactly_one().ok()?;
    click_on(&here.moves, here.observed.identity(button).control).map(|index| &here.moves[index])
}

impl ReguiStrategy {
    fn next(&mut self) -> Option<Move> {
        let here = self.here.as_ref()?;
        if let Some(forced) = here.forced() {
            return Some(forced.clone());
        }
        if windows(&here.observed) > self.windows {
            self.closings += 1;
            let way = if self.closings > MOST_CLOSINGS { None } else { way_out(here, self.closings - 1) };
            return way.cloned();
        }
        // An item may have ended the program, or hidden its menus. A lone button is then the way back.
        let menus = &self.menus.ways;
        if !menus.is_empty() && menus.iter().all(|way| click_on(&here.moves, way[0]).is_none()) {
            self.closings += 1;
            return only_button(here).filter(|_| self.closings == 1).cloned();
        }
        self.closings = 0;
        loop {
            if let Some(index) = self.tour.next(&here.observed, &here.moves) {
                return Some(here.moves[index].clone());
            }
            if let Some(index) = self.goal.take().and_then(|item| click_on(&here.moves, item)) {
                self.tour = MenuTour::of(self.menus.ways.clone());
                return Some(here.moves[index].clone());
            }
            self.is_done = self.used == self.items.len();
            let (item, way) = self.items.get_index(self.used)?;
            (self.tour, self.goal, self.used) = (MenuTour::of([way.clone()]), Some(*item), self.used + 1);
        }
    }

    fn note_items(&mut self, now: &AvailableMoves) {
        let items = now.observed.snapshot.iter().filter(|(_, item)| item.role == Role::MenuItem);
        for (handle, _) in items.filter(|(_, item)| item.expanded.is_none()) {
            let control = now.observed.identity(handle).control;
            if click_on(&now.moves, control).is_none_or(|index| now.moves[index].kind != MoveKind::Sample) {
                self.items.entry(control).or_insert_with(|| menu_path_of(&now.observed, handle));
            }
        }
    }
}

impl Strategy for ReguiStrategy {
    fn begin_episode(&mut self, worker: usize, _: &MoveResult, now: Option<AvailableMoves>) {
        let is_greeting = now.as_ref().is_some_and(|now| now.observed.snapshot.modal().is_some());
        self.windows =
            now.as_ref().map_or(0, |now| windows(&now.observed)).saturating_sub(is_greeting.into());
        self.closings = 0;
        self.is_done |= self.is_stuck;
        self.is_stuck = true;
        self.look_again(worker, now);
    }

    fn choose(&mut self, _: usize, _: usize) -> StrategyChoice {
        self.next().map_or(StrategyChoice::Reset, StrategyChoice::Move)
    }

    fn look_again(&mut self, _: usize, now: Option<AvailableMoves>) {
        if let Some(now) = now.as_ref().filter(|now| windows(&now.observed) <= self.windows) {
            self.tour.put_first(self.menus.note(&now.observed));
            self.note_items(now);
            self.is_stuck &= self.menus.ways.iter().all(|way| click_on(&now.moves, way[0]).is_none());
        }
        self.here = now;
    }

    fn is_exhausted(&self) -> bool {
        self.is_done
    }
}
