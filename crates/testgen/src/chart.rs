//! All that is known of an app, in the forms that tests are drawn from.

use statewalk_model::{Flow, Journal, Model, Roads, ScreenId, StateId};
use statewalk_ui::text::one_line;
use std::collections::HashMap;

use crate::Leg;

pub struct Chart<'j> {
    pub journal: &'j Journal,
    pub flow: Flow,
    pub roads: Roads,
    screens: HashMap<StateId, ScreenId>,
    /// Each screen's name, and whether it is a dialog.
    names: HashMap<ScreenId, (String, bool)>,
}

impl<'j> Chart<'j> {
    pub fn new(model: &Model, journal: &'j Journal) -> Self {
        let screens = model.screens.iter();
        Self {
            journal,
            flow: Flow::of(model, journal),
            roads: Roads::of(journal),
            screens: model.states.iter().map(|(&id, state)| (id, state.screen)).collect(),
            names: screens
                .map(|(&id, screen)| (id, (one_line(&screen.name, 60), screen.is_dialog)))
                .collect(),
        }
    }

    pub fn screen(&self, state: StateId) -> Option<ScreenId> {
        self.screens.get(&state).copied()
    }

    pub fn name(&self, screen: ScreenId) -> &str {
        self.names.get(&screen).map_or("", |(name, _)| name)
    }

    pub fn opens_dialog(&self, leg: Leg) -> bool {
        let is_dialog = self.names.get(&leg.screen).is_some_and(|&(_, is_dialog)| is_dialog);
        is_dialog && self.screen(leg.from) != Some(leg.screen)
    }
}
