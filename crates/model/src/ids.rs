//! Ids are hashes of what they stand for, so they do not depend on the order in which things were seen.

use statewalk_ui::text::mask;
use statewalk_ui::{Action, Digest, Gesture, ValueClass};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ControlId(pub Digest);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScreenId(pub Digest);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub Digest);

/// A control, a gesture and a class of value. Options that differ only in their data are one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub Digest);

impl EventId {
    pub fn of(action: &Action<ControlId>, class: ValueClass) -> Self {
        let gesture = match &action.gesture {
            Gesture::Click => Digest::of("click"),
            Gesture::DoubleClick => Digest::of("double-click"),
            Gesture::RightClick => Digest::of("right-click"),
            Gesture::ControlClick => Digest::of("control-click"),
            Gesture::ShiftClick => Digest::of("shift-click"),
            Gesture::SelectText => Digest::of("select-text"),
            Gesture::ScrollUp => Digest::of("scroll-up"),
            Gesture::DropFile => Digest::of("drop-file"),
            Gesture::LongPress => Digest::of("long-press"),
            Gesture::Hover => Digest::of("hover"),
            Gesture::Type { .. } => Digest::of("type"),
            Gesture::Key { key } => Digest::of("key").text(key),
            Gesture::Select { option } => Digest::of("select").text(&mask(option)),
            Gesture::Slide { percent } => Digest::of("slide").number(u64::from(*percent)),
            Gesture::Drag => Digest::of("drag"),
            Gesture::Scroll => Digest::of("scroll"),
            Gesture::Upload => Digest::of("upload"),
            Gesture::Back => Digest::of("back"),
            Gesture::Reload => Digest::of("reload"),
            Gesture::Home => Digest::of("home"),
            Gesture::Open { address } => Digest::of("open").text(address),
            Gesture::System { event } => Digest::of("system").number(*event as u64),
            Gesture::CloseWindow => Digest::of("close"),
        };
        let [target, onto] = [action.target, action.onto].map(|control| control.unwrap_or_default().0);
        Self(gesture.and(target).and(onto).number(class as u64))
    }
}
