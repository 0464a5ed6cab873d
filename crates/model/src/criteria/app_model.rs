//! Gathers what is known of an app in the forms from which tests are made and measured.

use std::collections::HashMap;

use statewalk_ui::text::one_line;

use crate::criteria::StateTransition;
use crate::{EventFlowGraph, Model, Screen, ScreenId, StateId, StepLog, WeightedGraph};

pub struct AppModel<'j> {
    pub log: &'j StepLog,
    pub flow: EventFlowGraph,
    pub graph: WeightedGraph,
    screens: HashMap<StateId, ScreenId>,
    /// Each screen's name, and whether it is a dialog.
    names: HashMap<ScreenId, (String, bool)>,
}

impl<'j> AppModel<'j> {
    pub fn new(model: &Model, log: &'j StepLog) -> Self {
        let named = |screen: &Screen| (one_line(&screen.name, 60), screen.is_dialog);
        Self {
            log,
            flow: EventFlowGraph::of(model, log),
            graph: WeightedGraph::of(log),
            screens: model.states.iter().map(|(&id, state)| (id, state.screen)).collect(),
            names: model.screens.iter().map(|(&id, screen)| (id, named(screen))).collect(),
        }
    }

    pub fn screen(&self, state: StateId) -> Option<ScreenId> {
        self.screens.get(&state).copied()
    }

    pub fn name(&self, screen: ScreenId) -> &str {
        self.names.get(&screen).map_or("", |(name, _)| name)
    }

    pub fn opens_dialog(&self, transition: StateTransition) -> bool {
        let is_dialog = self.names.get(&transition.screen).is_some_and(|&(_, is_dialog)| is_dialog);
        is_dialog && self.screen(transition.from) != Some(transition.screen)
    }
}
