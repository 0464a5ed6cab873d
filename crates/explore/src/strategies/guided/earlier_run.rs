//! What an earlier run knows, as a factor on the score of untried moves: what has changed comes first, then what
//! leads to a screen that this run has not seen, and last what only did something in place (after Fastbot2).

use std::collections::{HashMap, HashSet};

use statewalk_engine::Move;
use statewalk_model::{ControlId, Model, ScreenId};
use statewalk_ui::Digest;

const CHANGED: f32 = 4.0;
const LEADS_ON: f32 = 2.0;
const KNOWN: f32 = 0.4;

pub struct EarlierRun {
    controls: HashSet<ControlId>,
    /// Each event that was tried, with another screen to which it led.
    events: HashMap<Digest, Option<ScreenId>>,
    /// The earlier run's screens to which this run has been offered a way.
    promised: HashSet<ScreenId>,
}

impl EarlierRun {
    pub fn of(model: &Model) -> Self {
        let mut events: HashMap<Digest, Option<ScreenId>> = HashMap::new();
        for state in model.states.values() {
            for (event, to) in state.transitions.keys() {
                let screen = Some(model.states[to].screen).filter(|&screen| screen != state.screen);
                events.entry(event.0).and_modify(|known| *known = known.or(screen)).or_insert(screen);
            }
        }
        let controls = model.states.values().flat_map(|state| state.usable.iter().copied()).collect();
        Self { controls, events, promised: HashSet::new() }
    }

    /// Asked once of each move, as it is first seen.
    pub fn factor(&mut self, each: &Move, is_control: bool) -> f32 {
        match self.events.get(&each.event) {
            Some(&Some(screen)) if self.promised.insert(screen) => LEADS_ON,
            Some(_) => KNOWN,
            None if is_control && !self.controls.contains(&each.control) => CHANGED,
            None => 1.0,
        }
    }
}
