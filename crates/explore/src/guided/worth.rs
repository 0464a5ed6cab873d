//! What a move is worth. Traps need no rule of their own: the moves of an endless list share a family, whose
//! worth falls with each try that brings nothing new.

use statewalk_model::Scene;
use statewalk_ui::{Digest, Gesture, Handle, Role};

use super::atlas::{DeedId, SlotId};
use super::leads::FAMILIAR;
use super::{Guided, Here};
use crate::moves::{Kind, Move};

// Before its prior.
pub const UNTRIED: f32 = 100.0;
const UNTRIED_ON_SCREEN: f32 = 30.0;
/// Right after an edit that it would send, or after the move that enabled it.
pub const AFFECTED: f32 = 25.0;
/// It made the screen longer last time.
const GROWING: f32 = 35.0;
const NEW_PAIR: f32 = 5.0;
const NEW_STATE: f32 = 4.0;
const NEW_INSTANCE: f32 = 4.0;

/// What is left of an untried move's worth with each level that it lies deeper.
const DEEPER: [f32; 5] = [1.0, 0.8, 0.64, 0.51, 0.41];
/// What is left of it when one that looks like it has been tried.
const SEEN_BEFORE: f32 = 0.35;
/// The same, where none of its family has: every form has a "Save".
const FIRST_OF_FAMILY: f32 = 0.7;
/// The least that is left of it where its sort of move brings less than others do.
const POOREST_SORT: f32 = 0.35;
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
        let is_made_by_drag = self.walker.has_dragged && slot.deed >= here.position.first_unseen;
        match self.walker.revealed.contains(&each.id) {
            true if is_menu_item => worth * 2.0,
            // What a drag has just made is there to be opened.
            true if is_made_by_drag && each.action.gesture == Gesture::DoubleClick => {
                worth.max(UNTRIED * deed.prior * 1.5)
            }
            true => worth * 1.3,
            false => worth,
        }
    }

    pub(super) fn worth(&self, id: SlotId, last_real: Option<DeedId>, context: f32) -> f32 {
        let (slot, deed, family) = self.atlas.slot(id);
        if self.claims.contains(&slot.deed) {
            return 0.0;
        }
        // A link, or the search box in a header, does the same on every screen.
        let is_everywhere = !deed.clues.is_empty() || deed.is_in_frame;
        let (barren, tries) =
            (deed.barren as f32, if is_everywhere { deed.tries } else { slot.tries } as f32);
        let new_pair = last_real.filter(|last| !slot.after.contains(last)).map(|last| self.atlas.deed(last));
        let as_news = match deed.kind {
            Kind::SignOut if deed.tries > 0 => return 0.0,
            // What lies near the start opens up most, and would else wait until every corner had been tried.
            _ if deed.tries == 0 => UNTRIED * DEEPER[deed.depth.min(4) as usize] * self.promise(id),
            _ if (1..=MOST_GROWTH).contains(&deed.growth) => GROWING,
            _ if slot.tries == 0 => {
                let elsewhere = if is_everywhere { FAMILIAR } else { 1.0 };
                UNTRIED_ON_SCREEN * elsewhere / (1.0 + barren).powi(2)
            }
            Kind::Send
                if new_pair.is_some_and(|last| {
                    last.kind == Kind::Edit && (last.is_in_frame || !deed.is_in_frame)
                }) =>
            {
                AFFECTED / (1.0 + barren / 30.0)
            }
            _ => 0.0,
        };
        let wear = 1.0 + tries + barren / 4.0;
        let in_context = (context + f32::from(new_pair.is_some()) * NEW_PAIR) / wear.sqrt() + 2.0 / wear;
        // A move that takes longer than most has to be worth more.
        let thrift = 1.0 / if deed.tries == 0 { family.dearness } else { deed.dearness }.max(1.0).sqrt();
        deed.prior * thrift * as_news.max(in_context) * missed_factor(slot.missed)
    }

    /// How likely an untried move is to bring news, by what those like it have brought.
    fn promise(&self, id: SlotId) -> f32 {
        let (_, deed, family) = self.atlas.slot(id);
        let of_family = family.harvest.rate(1.0, 1.0).max(match deed.kind {
            Kind::Sample | Kind::Return => 0.08,
            _ if family.harvest.tries < LARGE_FAMILY => 0.5,
            _ => 0.25,
        });
        let alike = self.atlas.harvest_of_look_alikes(id);
        let of_looks = match alike.tries {
            0 => 1.0,
            tries => {
                let anywhere = (alike.news + SEEN_BEFORE) / tries as f32;
                let is_first = family.harvest.tries == 0;
                let here = 1.0 / (1.0 + self.atlas.tries_of_look_alikes(id) as f32);
                anywhere.max(if is_first { FIRST_OF_FAMILY } else { 0.0 }).min(here).max(FAMILIAR)
            }
        };
        if deed.clues.is_empty() {
            of_family * of_looks * self.atlas.standing_of_sort(deed).clamp(POOREST_SORT, 1.0)
        } else {
            // An address says more than a name or a place does.
            let of_address =
                self.leads.promise(&deed.clues) * of_family.sqrt() * of_looks.max(FIRST_OF_FAMILY);
            of_address.max(self.leads.least_promise(&deed.clues))
        }
    }
}

fn missed_factor(missed: u32) -> f32 {
    if missed == 0 { 1.0 } else { 0.3f32.powi(missed.min(12) as i32) }
}

/// A move in this state, and on this one of its look-alikes.
pub fn contexts(scene: &Scene, each: &Move) -> [Digest; 2] {
    [each.id.and(scene.part.0).and(scene.wording), each.id.and(each.instance)]
}
