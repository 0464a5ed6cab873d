//! What a step did, in the terms of ReGUI: it opened or closed something, expanded it, updated it, or nothing.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_ui::{Digest, Handle, Widget, WindowKind};

use crate::{ControlId, Scene, ScreenId, Weights};

/// More controls than this coming and going at once are a new view, and are not matched one by one.
const MOST_MATCHED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Open(ScreenId),
    Close(ScreenId),
    /// Controls appeared on the same screen, as those of a menu do.
    Expansion,
    Update(ControlId, Property),
    Skip,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    Enabled(bool),
    Checked,
    Selected,
    Value,
    Name,
    /// The control went out of sight.
    Hidden,
    /// Text changed that belongs to no control. It is credited to the window.
    Text,
}

/// The properties of a control that a step may update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    pub disabled: bool,
    checked: Option<bool>,
    selected: bool,
    value: Digest,
}

impl Condition {
    pub fn of(widget: &Widget) -> Self {
        Self {
            disabled: widget.disabled,
            checked: widget.checked,
            selected: widget.selected,
            value: Digest::of(&widget.value),
        }
    }

    pub fn changes_to(self, new: Self) -> impl Iterator<Item = Property> {
        let changes = [
            (self.disabled != new.disabled, Property::Enabled(!new.disabled)),
            (self.checked != new.checked, Property::Checked),
            (self.selected != new.selected, Property::Selected),
            (self.value != new.value, Property::Value),
        ];
        changes.into_iter().filter(|(changed, _)| *changed).map(|(_, property)| property)
    }
}

/// The controls in sight, each with its first widget.
pub(crate) fn visible(scene: &Scene) -> BTreeMap<ControlId, Handle> {
    let shown = scene.snapshot.iter().rev().filter(|(_, widget)| widget.is_control() && !widget.covered);
    shown.map(|(handle, _)| (scene.identity(handle).control, handle)).collect()
}

pub(crate) fn outcomes(before: &Scene, after: &Scene, weights: &Weights) -> BTreeSet<Outcome> {
    let (old, new) = (visible(before), visible(after));
    let mut outcomes = BTreeSet::new();
    for (&control, &was, &is) in
        old.iter().filter_map(|(control, was)| Some((control, was, new.get(control)?)))
    {
        let changes = Condition::of(&before.snapshot[was]).changes_to(Condition::of(&after.snapshot[is]));
        outcomes.extend(changes.map(|property| Outcome::Update(control, property)));
    }
    if before.screen != after.screen {
        outcomes.insert(if layer(after) < layer(before) {
            Outcome::Close(before.screen)
        } else {
            Outcome::Open(after.screen)
        });
        return outcomes;
    }
    let mut appeared: Vec<Handle> =
        new.iter().filter(|(control, _)| !old.contains_key(control)).map(|(_, &handle)| handle).collect();
    for (&control, &was) in old.iter().filter(|(control, _)| !new.contains_key(control)) {
        let successor = (appeared.len() <= MOST_MATCHED)
            .then(|| weights.best_match(before, was, after, &appeared))
            .flatten();
        appeared.retain(|&handle| Some(handle) != successor);
        match successor {
            Some(is) if after.snapshot[is].name == before.snapshot[was].name => {}
            Some(_) => drop(outcomes.insert(Outcome::Update(control, Property::Name))),
            None => drop(outcomes.insert(Outcome::Update(control, Property::Hidden))),
        }
    }
    if !appeared.is_empty() {
        outcomes.insert(Outcome::Expansion);
    }
    if outcomes.is_empty() {
        let window = before.identity(Handle::ROOT).control;
        outcomes.insert(if before.text == after.text {
            Outcome::Skip
        } else {
            Outcome::Update(window, Property::Text)
        });
    }
    outcomes
}

/// How many windows and dialogs lie over the main page.
fn layer(scene: &Scene) -> u8 {
    match scene.snapshot.window {
        WindowKind::Native => 4,
        window => 2 * u8::from(window == WindowKind::Popup) + u8::from(scene.snapshot.modal().is_some()),
    }
}
