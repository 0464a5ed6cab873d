//! Menu experiments that have to be set up again. One move can enable several items, and trying the first spoils the moment for the rest.
//! So the last moves before it are made again, when the same items are disabled as were before those.

use std::collections::BTreeSet;

use statewalk_model::ControlId;
use statewalk_ui::Digest;

const LEAD_IN: usize = 3;
/// Equal menus may hide another document, on which the moves do nothing.
const MOST_TRIES: u8 = 4;

/// The studied moves that have changed something, each with the items that were disabled before it.
pub type EffectiveMoves = Vec<(usize, BTreeSet<ControlId>)>;

struct RepeatedSetup {
    context: Digest,
    disabled: BTreeSet<ControlId>,
    /// The first one last.
    studied_moves: Vec<usize>,
    tries: u8,
}

#[derive(Default)]
pub struct RepeatedSetups(Vec<RepeatedSetup>);

impl RepeatedSetups {
    pub fn add(&mut self, context: Digest, history: &EffectiveMoves, studied: usize) {
        let lead_in = &history[history.len().saturating_sub(LEAD_IN)..];
        if self.0.iter().all(|known| known.context != context)
            && let Some((_, disabled)) = lead_in.first()
        {
            let studied_moves =
                [studied].into_iter().chain(lead_in.iter().rev().map(|(earlier, _)| *earlier)).collect();
            self.0.push(RepeatedSetup { context, disabled: disabled.clone(), studied_moves, tries: 0 });
        }
    }

    /// The studied moves of one that can begin now, the first one last.
    pub fn take(&mut self, disabled: &BTreeSet<ControlId>, is_open: impl Fn(Digest) -> bool) -> Vec<usize> {
        let fitting = self.0.iter_mut().filter(|each| each.disabled == *disabled && is_open(each.context));
        let least_tried = fitting.min_by_key(|each| each.tries);
        let Some(setup) = least_tried.filter(|each| each.tries < MOST_TRIES) else { return Vec::new() };
        setup.tries += 1;
        setup.studied_moves.clone()
    }
}
