//! Finds out what moves do to controls that are out of sight, and runs the errands that this suggests.

use statewalk_ui::{Gesture, Widget};

use super::atlas::{DeedId, SlotId};
use super::{Guided, Here};
use crate::moves::Kind;
use crate::strategy::Effect;

/// It opens a menu with disabled items, which the last real move may have enabled.
const PROBE: f32 = 24.0;
/// Likewise, and that move showed no effect: any other would take the credit for it.
const URGENT_PROBE: f32 = 110.0;

/// The way to one move of an errand may cost this much.
const FARTHEST: u32 = 8;

impl Guided {
    /// What a move is worth for the effects that it may bring to light.
    pub(super) fn worth_as_probe(&self, here: &Here, index: usize) -> f32 {
        let (slot, deed, _) = self.atlas.slot(here.position.slots[index]);

        match deed.vain_probes {
            Some(vain) if self.walker.last_real.is_some() && !self.walker.opened.contains(&slot.deed) => {
                let is_new = !self.probes.contains(&(self.walker.last_real, here.scene.state, slot.deed));
                let worth = if self.walker.was_idle { URGENT_PROBE } else { PROBE };
                f32::from(is_new) * worth / (1.0 + vain as f32 / 20.0)
            }

            _ => 0.0,
        }
    }

    /// Takes in a move from `before`, once it is known which real move was the last.
    pub(super) fn learn_effects(&mut self, before: &Here, index: usize, effect: &Effect) {
        let (Some(here), seen) = (&self.walker.here, &effect.seen) else { return };
        let id = self.atlas.slot(before.position.slots[index]).0.deed;
        let (size, size_before) =
            (here.scene.snapshot.widgets().len(), before.scene.snapshot.widgets().len());
        let shows_more = here.scene.screen != before.scene.screen
            || size > size_before
            || (size == size_before && here.scene.text != before.scene.text);
        let count = |here: &Here, fits: fn(&Widget) -> bool| {
            here.scene.snapshot.widgets().iter().filter(|widget| !widget.covered && fits(widget)).count()
        };
        let disabled = |here| count(here, |widget| widget.disabled);
        let filled = |here| count(here, |widget| !widget.value.is_empty() || widget.checked == Some(true));
        let deed = self.atlas.deed_mut(id);
        let is_idle = !(shows_more || seen.loaded || seen.wrote) && seen.altered.is_empty();
        let (screen, gesture) = (before.scene.screen, &before.moves[index].action.gesture);
        if is_idle && deed.tries == 1 && deed.kind == Kind::Ordinary && *gesture == Gesture::Click {
            self.interplay.did_nothing(screen, id);
        }
        if !seen.only_reveals {
            self.walker.was_idle = is_idle;
        }
        let is_edit = deed.kind == Kind::Edit;
        // After several real moves, a menu does not tell which of them enabled an item.
        let is_clear = !seen.loaded && (!seen.only_reveals || self.walker.reals <= deed.made_at + 1);
        deed.made_at = self.walker.reals;
        if seen.only_reveals && !is_edit {
            self.walker.opened.push(id);
            if deed.vain_probes.is_some() || disabled(here) > disabled(before) {
                let is_new = self.probes.insert((self.walker.last_real, before.scene.state, id));
                let vain = deed.vain_probes.unwrap_or(0) + u32::from(is_new);
                deed.vain_probes = Some(if seen.enabled.is_empty() { vain } else { 0 });
            }
        } else {
            // It does more than show controls, and so is no way to look at them.
            deed.vain_probes = None;
        }
        // A new page has new values, and nothing has changed them.
        for &control in seen.altered.iter().filter(|_| !seen.loaded) {
            self.interplay.changed(id, before.moves[index].control, control);
        }
        if filled(here) > filled(before) && here.scene.screen == screen {
            self.interplay.filled(screen, id);
        }
        for (each, &slot) in here.moves.iter().zip(&here.position.slots) {
            let shown = self.atlas.slot(slot).0.deed;
            if seen.enabled.contains(&each.control) {
                if self.atlas.deed(shown).tries == 0 {
                    self.interplay.gate(shown);
                }
                if let Some(last) = self.walker.last_real.filter(|_| is_clear) {
                    self.interplay.enabled(here.scene.screen, last, shown);
                }
            }
            if seen.only_reveals && self.walker.revealed.contains(&each.id) {
                self.atlas.deed_mut(shown).shown_by = Some(id);
            }
        }
    }

    /// Takes a move that was made off the errand.
    pub(super) fn tick_off(&mut self, deed: DeedId) {
        let Some(errand) = self.walker.errand.as_mut().filter(|errand| errand.left.front() == Some(&deed))
        else {
            return;
        };
        errand.left.pop_front();
        errand.detours.clear();
        if errand.left.is_empty() {
            self.interplay.close(errand.pair);
            self.walker.errand = None;
        }
    }

    /// The index of the errand's next move. An errand that cannot go on is dropped.
    pub(super) fn errand_move(&mut self) -> Option<usize> {
        let mut errand = self.walker.errand.take()?;
        loop {
            let next = self.move_towards(errand.left[0]).zip(self.walker.here.as_ref());
            // A move that did not lead there once will not do so now, and may pile up data.
            if let Some((index, slot)) = next.map(|(index, here)| (index, here.position.slots[index]))
                && errand.detours.len() < FARTHEST as usize
                && !errand.detours.contains(&slot)
            {
                errand.detours.push(slot);
                self.walker.errand = Some(errand);
                return Some(index);
            }
            if errand.left.len() <= 2 {
                return None;
            }
            errand.left.pop_front();
            errand.detours.clear();
        }
    }

    fn move_towards(&self, wanted: DeedId) -> Option<usize> {
        let here = self.walker.here.as_ref()?;
        let is = |slot: SlotId, deed: DeedId| self.atlas.slot(slot).0.deed == deed;
        let index_of = |deed: DeedId| here.position.slots.iter().position(|&slot| is(slot, deed));
        let menu = self.atlas.deed(wanted).shown_by;
        // If it is not in its open menu, it is disabled.
        if index_of(wanted).is_some() || menu.is_some_and(|menu| self.walker.opened.last() == Some(&menu)) {
            return index_of(wanted);
        }
        menu.and_then(index_of).or_else(|| {
            let worth = |slot, cost, _| f32::from(is(slot, wanted) && cost <= FARTHEST);
            let is_over = |_, _| true;
            let (_, legs) = self.atlas.best_journey(here.position.place, false, None, worth, is_over)?;
            index_of(self.atlas.slot(legs[0].slot()?).0.deed)
        })
    }
}
