//! A step that is wanted, before it is known on which widget it will fall.

use statewalk_model::{ControlId, Event, EventId, Scene, Stride};
use statewalk_ui::{Action, Handle, Locator, Role, Step};

use crate::{Words, is_adrift};

#[derive(Clone, Debug)]
pub struct Wish {
    pub event: EventId,
    /// As it was once taken.
    pub step: Step,
    /// Whether the box that it clicks is then to be ticked.
    pub ticks: Option<bool>,
}

/// Its own texts, or those of its row.
fn whole(scene: &Scene, handle: Handle) -> impl Iterator<Item = &str> {
    let row = scene.snapshot.enclosing(handle, Role::Row).filter(|_| scene.identity(handle).repeats);
    scene.snapshot.subtree(row.unwrap_or(handle)).map(|(_, widget)| widget.name.as_str())
}

fn may_use(scene: &Scene, handle: Handle, words: &Words) -> bool {
    scene.snapshot[handle].is_usable()
        && !whole(scene, handle).any(|text| words.has_foreign(text))
        && !is_adrift(scene, handle, words)
}

fn is_own(scene: &Scene, handle: Handle, words: &Words) -> bool {
    whole(scene, handle).any(|text| words.has_own(text))
}

/// Of look-alike widgets, one that a test may use, and if it can one that the test has made and not ticked.
pub fn choose_among(scene: &Scene, handles: impl Iterator<Item = Handle>, words: &Words) -> Option<Handle> {
    let rank =
        |&handle: &Handle| (!is_own(scene, handle, words), scene.snapshot[handle].checked == Some(true));
    handles.filter(|&handle| may_use(scene, handle, words)).min_by_key(rank)
}

impl Wish {
    pub fn of(stride: &Stride) -> Self {
        Self { event: stride.event, step: stride.step.clone(), ticks: stride.ticks }
    }

    /// Of several rows it takes one that the test has made, or else the one that it once had. What other tests
    /// and exploring have left on a server is never touched: a fresh server lacks it.
    pub fn action(&self, event: &Event, scene: &Scene, words: &Words) -> Option<Action> {
        let snapshot = &scene.snapshot;
        let choose = |control: ControlId, former: &Locator, other: Option<Handle>| {
            let former = former.candidates(snapshot);
            let fitting = snapshot.iter().filter(|&(handle, _)| {
                scene.identity(handle).control == control
                    && Some(handle) != other
                    && may_use(scene, handle, words)
            });
            let best = fitting.min_by_key(|&(handle, widget)| {
                let is_done = self.ticks.is_some() && widget.checked == self.ticks;
                (is_done, !is_own(scene, handle, words), !former.contains(&handle))
            });
            best.map(|(handle, _)| handle)
        };
        let mut action = Action::global(self.step.gesture.clone());
        if let Some(former) = &self.step.target {
            action.target = Some(choose(event.control, former, None)?);
        }
        if let Some((former, control)) = self.step.onto.as_ref().zip(event.onto) {
            action.onto = Some(choose(control, former, action.target)?);
        }
        (Event::id(scene, &action, event.class) == self.event).then_some(action)
    }
}
