//! What the oracle is told of the step that it judges.

use statewalk_model::Scene;
use statewalk_ui::{Action, Cause, Gesture, Locator, Role, Snapshot};

use crate::oracle::Occasion;

pub fn has_new_text(before: &Snapshot, now: &Snapshot) -> bool {
    let is_new = |text: &str| before.widgets().iter().all(|old| old.name != text);
    now.widgets().iter().any(|widget| !widget.is_control() && !widget.volatile && is_new(&widget.name))
}

pub fn occasion(before: Option<&Scene>, cause: &Cause) -> Occasion {
    match (before, cause) {
        (Some(before), Cause::Act { action, .. }) => occasion_of(&before.snapshot, action),
        _ => Occasion::default(),
    }
}

pub fn occasion_of(snapshot: &Snapshot, action: &Action) -> Occasion {
    let mut step = action.map(|&handle| Locator { place: None, ..Locator::loose(snapshot, handle) });
    if let Gesture::Type { text, .. } = &mut step.gesture {
        *text = if text.is_empty() { String::new() } else { "*".to_owned() };
    }
    let on_link = action
        .target
        .is_some_and(|target| snapshot[target].role == Role::Link || !snapshot[target].link.is_empty());
    Occasion {
        followed_link: on_link && action.gesture == Gesture::Click,
        deed: step.to_string(),
        ..Occasion::default()
    }
}
