//! Ranks moves by how often the users of a recorded run made them, for PUMA's imitation of users.

use std::collections::HashMap;

use statewalk_engine::Move;
use statewalk_model::{Model, ObservedScreen, ScreenId};
use statewalk_ui::Digest;

use super::puma::MoveRanking;

#[derive(Default)]
pub struct RecordedUse {
    /// How often each event was made on each screen.
    counts: HashMap<(ScreenId, Digest), u32>,
}

impl RecordedUse {
    pub fn of(recording: Option<&Model>) -> Self {
        let mut usage = Self::default();
        for state in recording.into_iter().flat_map(|model| model.states.values()) {
            for ((event, _), transition) in &state.transitions {
                *usage.counts.entry((state.screen, event.0)).or_default() += transition.count;
            }
        }
        usage
    }
}

impl MoveRanking for RecordedUse {
    /// Several moves end with a form's button. Users have most likely filled it in well.
    fn rank(&self, observed: &ObservedScreen, each: &Move) -> u32 {
        let uses = self.counts.get(&(observed.screen, each.event)).copied().unwrap_or_default();
        match each.filling {
            _ if uses == 0 => 0,
            Some(filling) if filling.is_valid() => 2 * uses + 1,
            Some(_) => 0,
            None => 2 * uses,
        }
    }
}
