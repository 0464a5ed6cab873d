//! The menus of a menu bar, and the way through them.

use std::collections::{HashSet, VecDeque};

use statewalk_engine::Move;
use statewalk_model::{ControlId, ObservedScreen, menu_openers};
use statewalk_ui::{Gesture, Handle, Role};

/// The items that open a menu: one of the bar, and then one of each menu on the way.
pub type MenuPath = Vec<ControlId>;

pub fn menu_path_of(observed: &ObservedScreen, item: Handle) -> MenuPath {
    let openers = menu_openers(&observed.snapshot, item).into_iter();
    openers.map(|opener| observed.identity(opener).control).collect()
}

pub fn click_on(moves: &[Move], control: ControlId) -> Option<usize> {
    moves.iter().position(|each| {
        each.control == control && each.action.gesture == Gesture::Click && each.filling.is_none()
    })
}

/// Every menu that has been seen, in the order in which they stand.
#[derive(Default)]
pub struct KnownMenus {
    pub ways: Vec<MenuPath>,
    openers: HashSet<ControlId>,
}

impl KnownMenus {
    /// Returns those that are new.
    pub fn note(&mut self, observed: &ObservedScreen) -> Vec<MenuPath> {
        let mut new = Vec::new();
        for (handle, item) in observed.snapshot.usable() {
            let control = observed.identity(handle).control;
            if item.role == Role::MenuItem && item.expanded.is_some() && self.openers.insert(control) {
                let mut way = menu_path_of(observed, handle);
                let last_of_menu = self.ways.iter().rposition(|other| other.starts_with(&way));
                way.push(control);
                self.ways.insert(last_of_menu.map_or(self.ways.len(), |last| last + 1), way.clone());
                new.push(way);
            }
        }
        new
    }
}

/// Opens menus one after the other. One that cannot be reached is left out.
#[derive(Default)]
pub struct MenuTour {
    left: VecDeque<MenuPath>,
    /// The clicks that the first has had.
    clicks: usize,
}

impl MenuTour {
    pub fn of(ways: impl IntoIterator<Item = MenuPath>) -> Self {
        Self { left: ways.into_iter().collect(), clicks: 0 }
    }

    /// These come next, so that a menu's own menus follow it.
    pub fn put_first(&mut self, ways: Vec<MenuPath>) {
        self.clicks *= usize::from(ways.is_empty());
        ways.into_iter().rev().for_each(|way| self.left.push_front(way));
    }

    /// The index of the next move, until the last menu is open.
    pub fn next(&mut self, observed: &ObservedScreen, moves: &[Move]) -> Option<usize> {
        while let Some(way) = self.left.front() {
            if let Some(index) = way.iter().rev().find_map(|&opener| click_on(moves, opener))
                && let Some(opener) = moves[index].action.target
                && observed.snapshot[opener].expanded != Some(true)
                && self.clicks <= way.len()
            {
                self.clicks += 1;
                return Some(index);
            }
            self.left.pop_front();
            self.clicks = 0;
        }
        None
    }
}
