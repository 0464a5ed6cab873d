//! Finds which control changed which. A change counts only if exactly one step lies between two sightings of a control.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_ui::text::mask;
use statewalk_ui::{Action, Digest, Gesture, Handle};

use super::windows::{ElementCatalog, ElementIndex, ScreenElements, WindowEffect};
use crate::graph::changes::ControlState;

/// How far an episode had come.
#[derive(Clone, Copy, Default)]
struct StepCounts {
    steps: usize,
    /// This counts everything that was done in a modal dialog as part of the step that opened the dialog.
    outside_dialogs: usize,
}

/// The control that the last step used, and the window as it was then.
struct UsedControl {
    element: ElementIndex,
    family: Digest,
    root: ElementIndex,
    title: String,
}

/// Follows the controls through one episode.
#[derive(Default)]
pub(super) struct DependencyTracker {
    now: StepCounts,
    /// Each control as it was last seen, when that was, and whether a modal dialog was open.
    known: HashMap<ElementIndex, (ControlState, StepCounts, bool)>,
    used: Option<UsedControl>,
    /// Whether the last step was a reload, and its screen has not been seen yet.
    has_reloaded: bool,
    /// Whether the server has been sent data, which no reload takes back.
    pub has_written: bool,
    /// The steps up to the last reload that brought the app back to its start.
    undone_steps: usize,
}

impl DependencyTracker {
    /// After a reset, controls are taken to be as they were after any other reset.
    pub fn at_start(catalog: &ElementCatalog) -> Self {
        let elements = catalog.all.values().enumerate();
        let known = elements
            .filter_map(|(index, element)| Some((index, (element.at_start?, StepCounts::default(), false))));
        Self { known: known.collect(), ..Self::default() }
    }

    /// Forgets the controls, since the app may have changed unseen.
    pub fn after_gap(self) -> Self {
        Self { now: self.now, ..Self::default() }
    }

    pub fn step(&mut self, before: &ScreenElements, action: &Action) {
        let snapshot = &before.observed.snapshot;
        self.now.steps += 1;
        self.has_reloaded = action.gesture == Gesture::Reload;
        self.now.outside_dialogs += usize::from(snapshot.modal().is_none());
        self.used = action.target.and_then(|target| {
            let (element, family) = (*before.elements.get(&target)?, before.observed.identity(target).family);
            Some(UsedControl { element, family, root: before.root(), title: mask(snapshot.title()) })
        });
    }

    /// Whether every control is as at the start, though one was not before.
    fn is_back_at_start(&self, catalog: &ElementCatalog, now: &ScreenElements) -> bool {
        let snapshot = &now.observed.snapshot;
        let mut controls = now.elements.iter().filter(|(handle, _)| snapshot[**handle].is_control());
        let had_changed = |element: &ElementIndex| {
            self.known.get(element).map(|known| known.0) != catalog.all[*element].at_start
        };
        controls.clone().all(|(&handle, &element)| {
            catalog.all[element].at_start == Some(ControlState::of(&snapshot[handle]))
        }) && controls.any(|(_, element)| had_changed(element))
    }

    /// Returns the changes on this screen that can be put down to the last step.
    pub fn observe(&mut self, catalog: &mut ElementCatalog, now: &ScreenElements) -> Vec<WindowEffect> {
        if std::mem::take(&mut self.has_reloaded) && !self.has_written && self.is_back_at_start(catalog, now)
        {
            self.undone_steps = self.now.steps;
        }
        let (observed, snapshot) = (&now.observed, &now.observed.snapshot);
        let used = self.used.as_ref().filter(|used| used.root == now.root());
        let (mut changes, widgets) = (Vec::new(), now.elements.values().counts());
        for (&handle, &element) in &now.elements {
            // Rows and look-alikes share their controls, and so do not tell which of them has changed.
            let identity = observed.identity(handle);
            if !snapshot[handle].is_control() || identity.repeats || widgets[&element] > 1 {
                continue;
            }
            let state = ControlState::of(&snapshot[handle]);
            if self.now.steps == 0 {
                catalog.all[element].at_start.get_or_insert(state);
            }
            let old = self.known.insert(element, (state, self.now, snapshot.modal().is_some()));
            let Some(((old, then, was_in_dialog), used)) = old.zip(used) else { continue };
            if self.now.steps - then.steps > 1
                && (was_in_dialog || self.now.outside_dialogs - then.outside_dialogs > 1)
            {
                continue;
            }
            // What a control does to itself, or a choice to its alternatives, is no dependency.
            let (is_other, is_unrelated) = (used.element != element, used.family != identity.family);
            let words = [
                ("enables", old.disabled && !state.disabled),
                ("disables", !old.disabled && state.disabled),
                ("checked", is_unrelated && old.checked != state.checked),
                ("selected", is_unrelated && old.selected != state.selected),
                ("value", is_other && old.value != state.value),
            ];
            let words = words.into_iter().filter(|&(_, holds)| holds);
            changes.extend(words.map(|(word, _)| (used.element, element, word)));
        }
        let has_new_title = |used: &&UsedControl| used.title != mask(snapshot.title());
        if let Some(used) = used.filter(|used| !observed.is_noise(Handle::ROOT) && has_new_title(used)) {
            changes.push((used.element, used.root, "name"));
        }
        changes
            .into_iter()
            .map(|change| WindowEffect::Updates(change, self.now.steps - self.undone_steps))
            .collect()
    }
}
