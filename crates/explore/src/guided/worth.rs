//! What a move is worth. Traps need no rule of their own: the moves of an endless list share a family, whose
//! worth falls with each try that brings nothing new.

use statewalk_model::Scene;
use statewalk_ui::{Digest, Handle, Role};

use super::atlas::{DeedId, SlotId};
use super::{Guided, Here};
use crate::moves::{Kind, Move};

// Before its prior.
pub const UNTRIED: f32 = 100.0;
const UNTRIED_ON_SCREEN: f32 = 30.0;
/// Right after an edit that it would send, or after the move that enabled it.
pub const AFFECTED: f32 = 25.0;
/// It made the screen longer last time.
const GROWING: f32 = 60.0;
const NEW_PAIR: f32 = 5.0;
const NEW_STATE: f32 = 4.0;
const NEW_INSTANCE: f32 = 4.0;

/// What is left of an untried move's worth with each level that it lies deeper.
const DEEPER: [f32; 5] = [1.0, 0.8, 0.64, 0.51, 0.41];
/// A family with more members than this is a list of data rather than a menu.
const LARGE_FAMILY: u32 = 16;
/// A feed is followed this far.
const MOST_GROWTH: u32 = 8;

impl Guided {
    /// What a move is worth on the scene that is shown, of which more is known than of any other.
    pub(super) fn worth_here(&self, here: &Here, index: usize) -> f32 {
        let (each, id) = (&here.moves[index], here.position.slots[index]);
        let [in_state, as_instance] =
            contexts(&here.scene, each).map(|context| !self.contexts.contains(&context));
        let (slot, deed, _) = self.atlas.slot(id);
        let is_new_pair = self.walker.last_real.is_some_and(|last| !slot.after.contains(&last));
        let mut worth = self.worth(
            id,
            self.walker.last_real,
            f32::from(in_state) * NEW_STATE + f32::from(as_instance) * NEW_INSTANCE,
        );
        worth *= missed_factor(slot.missed).recip();
        if is_new_pair && self.walker.enabled.contains(&each.control) && each.kind != Kind::SignOut {
            worth = worth.max(AFFECTED * deed.prior);
        }
        worth = worth.max(self.worth_as_probe(here, index));
        // What has just appeared may be gone after any other move.
        let is_menu_item = deed.tries == 0
            && deed.shown_by.is_some()
            && here
                .scene
                .snapshot
                .enclosing(each.action.target.unwrap_or(Handle::ROOT), Role::Menu)
                .is_some();
        match self.walker.revealed.contains(&each.id) {
            true if is_menu_item => worth * 2.0,
            true => worth * 1.3,
            false => worth,
        }
    }

    pub(super) fn worth(&self, id: SlotId, last_real: Option<DeedId>, context: f32) -> f32 {
        let (slot, deed, family) = self.atlas.slot(id);
        if self.claims.contains(&slot.deed) {
            return 0.0;
        }
        let (barren, tries) = (deed.barren as f32, slot.tries as f32);
        let promise = (family.fruitful as f32 + 1.0) / (family.tries as f32 + 1.0);
        let new_pair = last_real.filter(|last| !slot.after.contains(last)).map(|last| self.atlas.deed(last));
        // What lies near the start opens up most, and would else wait until every corner had been tried.
        let untried = UNTRIED * DEEPER[deed.depth.min(4) as usize]
            / (1.0
                + self.atlas.tries_of_look_alikes(id).max(self.atlas.vain_tries_of_look_alikes(id)).min(6)
                    as f32);
        let as_news = match deed.kind {
            Kind::SignOut if deed.tries > 0 => return 0.0,
            Kind::Sample | Kind::Return if deed.tries == 0 => untried * promise.max(0.08),
            _ if deed.tries == 0 => {
                untried * promise.max(if family.tries < LARGE_FAMILY { 0.5 } else { 0.25 })
            }
            _ if (1..=MOST_GROWTH).contains(&deed.growth) => GROWING,
            _ if slot.tries == 0 => UNTRIED_ON_SCREEN / (1.0 + barren).powi(2),
            Kind::Send if new_pair.is_some_and(|last| last.kind == Kind::Edit) => {
                AFFECTED / (1.0 + barren / 30.0)
            }
            _ => 0.0,
        };
        // A link that is on every screen is not tried afresh on each.
        let wear = 1.0 + tries + barren / 4.0;
        let in_context = (context + f32::from(new_pair.is_some()) * NEW_PAIR) / wear.sqrt() + 2.0 / wear;
        // A move that takes longer than most has to be worth more.
        let thrift = 1.0 / if deed.tries == 0 { family.dearness } else { deed.dearness }.max(1.0).sqrt();
        deed.prior * thrift * as_news.max(in_context) * missed_factor(slot.missed)
    }
}

fn missed_factor(missed: u32) -> f32 {
    if missed == 0 { 1.0 } else { 0.3f32.powi(missed.min(12) as i32) }
}

/// A move in this state, and on this one of its look-alikes.
pub fn contexts(scene: &Scene, each: &Move) -> [Digest; 2] {
    [each.id.and(scene.part.0).and(scene.wording), each.id.and(each.instance)]
}
