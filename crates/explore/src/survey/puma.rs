//! PUMA goes through states depth first. Its strategies differ in the order of the moves within one.

use std::collections::HashMap;

use statewalk_model::StateId;
use statewalk_ui::{Digest, Handle};

use super::{Decision, Policy, Turn};

/// This state if it has untried moves, and else the newest that has.
pub fn deepest(turn: &Turn<'_>) -> Option<StateId> {
    Some(turn.at()).filter(|&here| !turn.graph.untried(here).is_empty()).or(turn.graph.frontier().next_back())
}

/// From the top of the screen to its bottom.
pub struct Sequential;

impl Policy for Sequential {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        let task = deepest(turn).and_then(|state| Some((state, turn.graph.claim_first(state)?)));
        task.map_or(Decision::Done, |(state, id)| Decision::Fetch { state, id, restart: false })
    }
}

/// The type of widget that has been used least comes first.
#[derive(Default)]
pub struct WidgetTypes {
    types: HashMap<Digest, Digest>,
    uses: HashMap<Digest, u32>,
}

impl Policy for WidgetTypes {
    fn decide(&mut self, turn: &mut Turn<'_>) -> Decision {
        for each in &turn.here.moves {
            let widget = &turn.here.scene.snapshot[each.action.target.unwrap_or(Handle::ROOT)];
            let input = widget.field.as_ref().map_or("", |field| &field.kind);
            self.types.insert(each.id, Digest::of(widget.role.noun()).text(input));
        }
        let type_of = |id: &Digest| self.types.get(id).copied().unwrap_or_default();
        let rarest =
            |state| turn.graph.untried(state).iter().copied().min_by_key(|id| self.uses.get(&type_of(id)));
        let Some((state, id)) = deepest(turn).and_then(|state| Some((state, rarest(state)?))) else {
            return Decision::Done;
        };
        *self.uses.entry(type_of(&id)).or_default() += 1;
        Decision::Fetch { state, id: turn.graph.claim(state, id), restart: false }
    }
}
