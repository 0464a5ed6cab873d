//! Compares the screens before and after a step, to tell an explorer how much the step did.

use std::collections::BTreeMap;

use statewalk_ui::{Digest, Handle, Widget};

use crate::{ControlId, ObservedScreen, SimilarityWeights};

/// When more controls than this appear at once, they are a new view, and are not matched one by one.
const MOST_MATCHED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepImpact {
    Nothing,
    /// Controls appeared on the same screen, as those of a menu do, and nothing else changed.
    RevealsControls,
    ChangesApp,
}

/// The properties of a control that a step may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ControlState {
    pub disabled: bool,
    pub checked: Option<bool>,
    pub selected: bool,
    pub value: Digest,
}

impl ControlState {
    pub fn of(widget: &Widget) -> Self {
        let Widget { disabled, checked, selected, .. } = *widget;
        Self { disabled, checked, selected, value: Digest::of(&widget.value) }
    }
}

/// Returns the controls that nothing covers, each with its first widget.
pub fn visible(observed: &ObservedScreen) -> BTreeMap<ControlId, Handle> {
    let shown = observed.snapshot.iter().rev().filter(|(_, widget)| widget.is_control() && !widget.covered);
    shown.map(|(handle, _)| (observed.identity(handle).control, handle)).collect()
}

pub fn impact(before: &ObservedScreen, after: &ObservedScreen, weights: &SimilarityWeights) -> StepImpact {
    if before.screen != after.screen {
        return StepImpact::ChangesApp;
    }
    let (old, new) = (visible(before), visible(after));
    let mut appeared: Vec<Handle> =
        new.iter().filter(|(control, _)| !old.contains_key(control)).map(|(_, &handle)| handle).collect();
    let mut has_hidden = false;
    for (control, &was) in &old {
        if let Some(&is) = new.get(control) {
            if ControlState::of(&before.snapshot[was]) != ControlState::of(&after.snapshot[is]) {
                return StepImpact::ChangesApp;
            }
        } else if appeared.len() <= MOST_MATCHED
            && let Some(is) = weights.best_match(before, was, after, &appeared)
        {
            if after.snapshot[is].name != before.snapshot[was].name {
                return StepImpact::ChangesApp;
            }
            appeared.retain(|&handle| handle != is);
        } else {
            has_hidden = true;
        }
    }
    if !appeared.is_empty() {
        StepImpact::RevealsControls
    } else if has_hidden || before.text != after.text {
        StepImpact::ChangesApp
    } else {
        StepImpact::Nothing
    }
}
