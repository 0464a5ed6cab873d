//! Trials that lost their turn. One move can enable several items, and trying the first spoils the moment for the rest.
//! So the last moves before it are made again, when the same items are disabled as were before those.

use std::collections::BTreeSet;

use statewalk_model::ControlId;
use statewalk_ui::Digest;

const LEAD_IN: usize = 3;
/// Equal menus may hide another document, on which the moves do nothing.
const MOST_TRIES: u8 = 4;

/// The subjects that have changed something, each with the items that were disabled before it.
pub type History = Vec<(usize, BTreeSet<ControlId>)>;

struct Encore {
    context: Digest,
    disabled: BTreeSet<ControlId>,
    /// The first one last.
    subjects: Vec<usize>,
    tries: u8,
}

#[derive(Default)]
pub struct Encores(Vec<Encore>);

impl Encores {
    pub fn add(&mut self, context: Digest, history: &History, subject: usize) {
        let lead_in = &history[history.len().saturating_sub(LEAD_IN)..];
        if let Some((_, disabled)) =
            lead_in.first().filter(|_| self.0.iter().all(|known| known.context != context))
        {
            let subjects =
                [subject].into_iter().chain(lead_in.iter().rev().map(|(earlier, _)| *earlier)).collect();
            self.0.push(Encore { context, disabled: disabled.clone(), subjects, tries: 0 });
        }
    }

    /// The subjects of one that can begin now, the first one last.
    pub fn take(&mut self, disabled: &BTreeSet<ControlId>, is_open: impl Fn(Digest) -> bool) -> Vec<usize> {
        let fitting = self
            .0
            .iter_mut()
            .filter(|each| each.tries < MOST_TRIES && each.disabled == *disabled && is_open(each.context));
        let Some(encore) = fitting.min_by_key(|each| each.tries) else { return Vec::new() };
        encore.tries += 1;
        encore.subjects.clone()
    }
}
