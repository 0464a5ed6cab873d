//! What a person does, and how to say it in plain words.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::{Handle, Locator, Pattern, Role, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "gesture", rename_all = "kebab-case")]
pub enum Gesture {
    Click,
    DoubleClick,
    RightClick,
    /// A click with Control held, or Command on macOS.
    ControlClick,
    ShiftClick,
    LongPress,
    Hover,
    /// Selects the target's line or paragraph, by three clicks.
    SelectText,
    /// Replaces a field's content. In a native prompt it gives the answer.
    Type {
        text: String,
        /// A word of `text` that was made up to be new to the server. A replay makes up another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        fresh: Option<String>,
    },
    /// A key or chord, such as `Enter` or `Control+K`, in the target or wherever the focus is.
    Key {
        key: String,
    },
    Select {
        option: String,
    },
    Slide {
        percent: u8,
    },
    /// Drags the target onto [`Action::onto`], or else a short way down and to the right.
    Drag,
    /// Scrolls the target, or else the window, to its end.
    Scroll,
    /// Scrolls the target, or else the window, to its top.
    ScrollUp,
    /// Chooses a file of a kind that the target accepts.
    Upload,
    /// Drops a file onto the target, or else onto the page.
    DropFile,
    Back,
    Reload,
    /// Opens the start page, and keeps cookies and storage.
    Home,
    /// Opens a page of the app by its path, query and fragment.
    Open {
        address: String,
    },
    CloseWindow,
    System {
        event: SystemEvent,
    },
}

/// The buttons that close a window which has no close button, the most harmless first, as ReGUI has them.
pub const WAYS_OUT: [&str; 6] = ["cancel", "no", "close", "ok", "continue", "x"];

/// What happens around an app. A reset undoes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SystemEvent {
    Offline,
    Online,
    /// The window becomes as narrow as a phone's.
    Narrow,
    Wide,
    /// The app is hidden, and then shown again.
    Hide,
    /// A phone is turned on its side.
    Landscape,
    Portrait,
}

impl Gesture {
    pub fn typing(text: impl Into<String>) -> Self {
        Self::Type { text: text.into(), fresh: None }
    }

    pub fn key(key: impl Into<String>) -> Self {
        Self::Key { key: key.into() }
    }

    /// Whether the browser does it rather than the app. Such a step is no way out of a screen.
    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Back | Self::Reload | Self::Home | Self::Open { .. })
    }
}

/// The kind of value that a step enters. Steps that differ only within a class are one event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueClass {
    #[default]
    Valid,
    Empty,
    Wrong,
    /// The start of a word, for fields that suggest or filter.
    Partial,
    /// Words that the screen shows, to search for or to type back.
    Seen,
    /// The last that the field's limits allow.
    Boundary,
    /// Scripts other than the Latin one.
    NonLatin,
    /// A valid value but for one odd thing, such as an unbalanced quote or a zero.
    Odd,
}

/// A gesture and what it is aimed at: [`Handle`]s within one snapshot, [`Locator`]s beyond it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Action<T = Handle> {
    #[serde(flatten)]
    pub gesture: Gesture,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub onto: Option<T>,
}

/// An action that can be replayed.
pub type Step = Action<Locator>;

/// Steps from a reset.
pub type Path = Vec<Step>;

impl<T> Action<T> {
    pub fn on(target: T, gesture: Gesture) -> Self {
        Self { gesture, target: Some(target), onto: None }
    }

    pub fn global(gesture: Gesture) -> Self {
        Self { gesture, target: None, onto: None }
    }

    /// The same gesture with its targets named another way, if `rename` can name them all.
    pub fn try_map<U>(&self, mut rename: impl FnMut(&T) -> Option<U>) -> Option<Action<U>> {
        let mut each = |target: &Option<T>| match target {
            Some(target) => rename(target).map(Some),
            None => Some(None),
        };
        Some(Action { gesture: self.gesture.clone(), target: each(&self.target)?, onto: each(&self.onto)? })
    }

    pub fn map<U>(&self, rename: impl Fn(&T) -> U) -> Action<U> {
        let (target, onto) = (self.target.as_ref().map(&rename), self.onto.as_ref().map(&rename));
        Action { gesture: self.gesture.clone(), target, onto }
    }
}

impl Action {
    pub fn located(&self, snapshot: &Snapshot) -> Step {
        self.map(|&handle| Locator::of(snapshot, handle))
    }
}

impl Step {
    pub fn resolve(&self, snapshot: &Snapshot) -> Option<Action> {
        self.try_map(|locator| locator.find(snapshot))
    }

    /// Every pattern by which its locators quote the app.
    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Pattern> {
        self.target.iter_mut().chain(&mut self.onto).flat_map(Locator::patterns_mut)
    }

    /// The step with new made-up words in place of those that the server has seen. `renamed` has the pairs so far.
    pub fn freshened(&self, renamed: &mut Vec<(String, String)>, new_word: impl FnOnce() -> String) -> Self {
        if let Gesture::Type { fresh: Some(old), .. } = &self.gesture
            && renamed.iter().all(|(known, _)| known != old)
        {
            renamed.push((old.clone(), new_word()));
        }
        let mut step = self.clone();
        renamed.iter().for_each(|(old, new)| step.replace(old, new));
        step
    }

    /// Replaces a made-up word wherever the step types or quotes it.
    pub fn replace(&mut self, old: &str, new: &str) {
        self.patterns_mut().for_each(|pattern| pattern.replace(old, new));
        let texts = match &mut self.gesture {
            Gesture::Type { text, fresh } => [Some(text), fresh.as_mut()],
            Gesture::Select { option: text } | Gesture::Open { address: text } => [Some(text), None],
            _ => return,
        };
        texts.into_iter().flatten().for_each(|text| *text = text.replace(old, new));
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target.as_ref().map_or_else(|| "the page".to_owned(), Locator::to_string);
        let role = self.target.as_ref().map(|locator| locator.role);
        match &self.gesture {
            Gesture::Click if role == Some(Role::Backdrop) => write!(f, "Click outside the dialog"),
            Gesture::Click => write!(f, "Click {target}"),
            Gesture::DoubleClick => write!(f, "Double-click {target}"),
            Gesture::RightClick => write!(f, "Right-click {target}"),
            Gesture::ControlClick => write!(f, "Control-click {target}"),
            Gesture::ShiftClick => write!(f, "Shift-click {target}"),
            Gesture::SelectText => write!(f, "Select the words of {target}"),
            Gesture::LongPress => write!(f, "Press and hold {target}"),
            Gesture::Hover => write!(f, "Hover over {target}"),
            Gesture::Type { text, .. } if text.is_empty() => write!(f, "Clear {target}"),
            Gesture::Type { text, .. } => write!(f, "Type \"{}\" into {target}", one_line(text, 80)),
            Gesture::Key { key } if role.is_some() => write!(f, "Press {} in {target}", one_line(key, 40)),
            Gesture::Key { key } => write!(f, "Press {}", one_line(key, 40)),
            Gesture::Select { option } => write!(f, "Choose \"{}\" in {target}", one_line(option, 80)),
            Gesture::Slide { percent } => write!(f, "Slide {target} to {percent}%"),
            Gesture::Drag => match &self.onto {
                Some(onto) => write!(f, "Drag {target} onto {onto}"),
                None => write!(f, "Drag {target} down and to the right"),
            },
            Gesture::Scroll => write!(f, "Scroll {target} to its end"),
            Gesture::ScrollUp => write!(f, "Scroll {target} to its top"),
            Gesture::DropFile => write!(f, "Drop a file onto {target}"),
            Gesture::Upload => write!(f, "Choose a file in {target}"),
            Gesture::Back => write!(f, "Go back"),
            Gesture::Reload => write!(f, "Reload the page"),
            Gesture::Home => write!(f, "Open the start page"),
            Gesture::Open { address } => write!(f, "Open {}", one_line(address, 200)),
            Gesture::CloseWindow => write!(f, "Close the window"),
            Gesture::System { event } => f.write_str(match event {
                SystemEvent::Offline => "Go offline",
                SystemEvent::Online => "Go online",
                SystemEvent::Narrow => "Make the window as narrow as a phone's",
                SystemEvent::Wide => "Make the window wide",
                SystemEvent::Hide => "Switch away from the app, and back",
                SystemEvent::Landscape => "Turn the device on its side",
                SystemEvent::Portrait => "Turn the device upright",
            }),
        }
    }
}
