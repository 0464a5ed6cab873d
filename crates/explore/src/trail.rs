//! Steps as they were taken, each with the scene on which it was taken.

use std::sync::Arc;

use statewalk_model::{ControlId, Scene};
use statewalk_ui::{Action, Digest, Gesture, Handle, Locator, Step, ValueClass};

#[derive(Clone)]
pub struct Taken {
    pub before: Arc<Scene>,
    pub action: Action,
    pub class: ValueClass,
    /// Whether the server may have kept something of it.
    pub wrote: bool,
}

/// A step to try. Where `exact` finds nothing, `loose` may stand in: what then happens decides.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Proposal {
    pub exact: Step,
    pub loose: Option<Step>,
}

impl From<Step> for Proposal {
    fn from(exact: Step) -> Self {
        Self { exact, loose: None }
    }
}

impl Taken {
    pub fn step(&self) -> Step {
        self.action.located(&self.before.snapshot)
    }

    pub fn proposal(&self) -> Proposal {
        let loose = self.action.map(|&handle| Locator::loose(&self.before.snapshot, handle));
        Proposal { exact: self.step(), loose: Some(loose) }
    }

    fn control(&self) -> Option<ControlId> {
        self.action.target.map(|target| self.before.identity(target).control)
    }

    fn edits(&self) -> bool {
        let on_field = self.action.target.is_some_and(|target| self.before.snapshot[target].role.is_field());
        on_field && !matches!(self.action.gesture, Gesture::Key { .. })
    }

    /// Whether the step could be taken on another scene too.
    fn is_possible_on(&self, scene: &Scene) -> bool {
        match self.action.target {
            Some(target) => {
                find(scene, key(&self.before, target)).is_some_and(|same| scene.snapshot[same].is_usable())
            }
            None => scene.screen == self.before.screen,
        }
    }
}

/// Tells one widget from all others, on any scene.
pub fn key(scene: &Scene, handle: Handle) -> Digest {
    let identity = scene.identity(handle);
    if identity.repeats { identity.control.0.and(identity.instance) } else { identity.control.0 }
}

pub fn find(scene: &Scene, wanted: Digest) -> Option<Handle> {
    scene
        .snapshot
        .iter()
        .find(|(handle, widget)| !widget.covered && key(scene, *handle) == wanted)
        .map(|(handle, _)| handle)
}

#[derive(Clone, Default)]
pub struct Trail(pub Vec<Taken>);

impl Trail {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn proposals(&self, indices: impl IntoIterator<Item = usize>) -> Vec<Proposal> {
        indices.into_iter().map(|index| self.0[index].proposal()).collect()
    }

    /// The indices of step `last`, of the step that made it possible, and so on back to the start.
    /// `with_edits` adds what was entered on the screen of each.
    pub fn causes(&self, last: usize, with_edits: bool) -> Vec<usize> {
        let mut kept = Vec::new();
        let mut next = Some(last);
        while let Some(index) = next {
            let step = &self.0[index];
            kept.push(index);
            if with_edits {
                kept.extend(self.edits_before(index));
            }
            let is_at_hand = step.is_possible_on(&self.0[0].before)
                && (!with_edits || step.before.screen == self.0[0].before.screen);
            let lacks = |earlier: &Taken| {
                !step.is_possible_on(&earlier.before)
                    || (with_edits && earlier.before.screen != step.before.screen)
            };
            next = self.0[..index].iter().rposition(lacks).filter(|_| !is_at_hand);
        }
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    /// The last edit of each field since the screen of step `index` came up.
    fn edits_before(&self, index: usize) -> Vec<usize> {
        let stay = (0..index)
            .rev()
            .take_while(|&earlier| self.0[earlier].before.screen == self.0[index].before.screen);
        let mut edits: Vec<usize> = Vec::new();
        for earlier in stay.filter(|&earlier| self.0[earlier].edits()) {
            if edits.iter().all(|&later| self.0[later].control() != self.0[earlier].control()) {
                edits.push(earlier);
            }
        }
        edits
    }

    /// The indices that are left when every round trip is cut out. `sameness` says when a trip is round.
    pub fn without_loops(&self, sameness: impl Fn(&Scene) -> Digest) -> Vec<usize> {
        let marks: Vec<Digest> = self.0.iter().map(|taken| sameness(&taken.before)).collect();
        let last_like = |index: usize| marks.iter().rposition(|mark| Some(mark) == marks.get(index));
        std::iter::successors(last_like(0), |&index| last_like(index + 1)).collect()
    }
}
