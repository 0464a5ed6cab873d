//! One snapshot as the model reads it.

use std::collections::BTreeMap;

use statewalk_ui::text::{mask, words};
use statewalk_ui::{Action, Digest, Handle, Role, Snapshot, ValueClass, Widget};

use crate::control::identify;
use crate::noise::Noise;
use crate::sketch::{Sketch, titles};
use crate::{EventId, Identity, ScreenId, StateId};

pub struct Scene {
    pub snapshot: Snapshot,
    pub screen: ScreenId,
    pub state: StateId,
    /// The text that is not noise, with its numbers as 0, 1 or many. It may tell of state that no control shows.
    pub wording: Digest,
    /// The text that is not noise, exactly.
    pub text: Digest,
    pub(crate) identities: Vec<Identity>,
    noisy: Vec<bool>,
}

/// The identities and noise marks of a snapshot's widgets, and its sketch.
pub(crate) fn read(snapshot: &Snapshot, noise: &Noise) -> (Vec<Identity>, Vec<bool>, Sketch) {
    let noisy = noise.marks(snapshot);
    let identities = identify(snapshot, &noisy, !noise.hints_vary);
    let sketch = Sketch::of(snapshot, &identities, &noisy, noise);
    (identities, noisy, sketch)
}

impl Scene {
    pub(crate) fn new(snapshot: Snapshot, noise: &Noise, place: impl FnOnce(Sketch) -> ScreenId) -> Self {
        let (identities, noisy, sketch) = read(&snapshot, noise);
        let screen = place(sketch);
        let (mut wording, mut text) = (Digest::default(), Digest::default());
        for (handle, widget) in snapshot.iter().filter(|(handle, widget)| !noisy[handle.0] && !widget.covered)
        {
            text = text.text(&widget.name);
            if !identities[handle.0].repeats && !widget.name.is_empty() {
                wording = wording.and(coarse(&widget.name));
            }
        }
        Self {
            state: state_of(&snapshot, &identities, screen),
            snapshot,
            screen,
            wording,
            text,
            identities,
            noisy,
        }
    }

    pub fn identity(&self, handle: Handle) -> &Identity {
        &self.identities[handle.0]
    }

    pub fn event(&self, action: &Action, class: ValueClass) -> EventId {
        EventId::of(&action.map(|&handle| self.identity(handle).control), class)
    }

    /// From the most general to the most particular.
    pub(crate) fn titles(&self) -> Vec<&str> {
        titles(&self.snapshot, |handle| self.noisy[handle.0])
    }

    /// What a person would call it.
    pub fn name(&self) -> &str {
        let titles = self.titles();
        let is_dialog = self.snapshot.modal().is_some();
        let title = if is_dialog { titles.first() } else { titles.last() };
        title.copied().unwrap_or(if is_dialog { "Dialog" } else { self.snapshot.title() })
    }
}

fn coarse(text: &str) -> Digest {
    let sizes = words(text).filter_map(|word| word.parse::<u64>().ok());
    sizes.fold(Digest::of(&mask(text)), |digest, size| digest.number(size.min(2)))
}

/// The screen, and each kind of control with its condition and whether there is one of it or many.
fn state_of(snapshot: &Snapshot, identities: &[Identity], screen: ScreenId) -> StateId {
    let mut counts: BTreeMap<Digest, u64> = BTreeMap::new();
    for (handle, widget) in snapshot.iter().filter(|(_, widget)| widget.is_control() && !widget.covered) {
        *counts.entry(identities[handle.0].pattern.and(condition(widget))).or_default() += 1;
    }
    StateId(counts.into_iter().fold(screen.0, |state, (kind, count)| state.and(kind).number(count.min(2))))
}

fn condition(widget: &Widget) -> Digest {
    let flags = [
        widget.disabled,
        widget.checked == Some(true),
        widget.expanded == Some(true),
        widget.selected,
        !widget.value.is_empty(),
    ];
    let choice = if widget.role == Role::Select { mask(&widget.value) } else { String::new() };
    Digest::of(&choice).bytes(&flags.map(u8::from))
}
