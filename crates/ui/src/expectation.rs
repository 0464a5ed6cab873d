//! What a test wants to see after a step. Like a locator, it rests on what a person sees and not on the layout.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{mask, one_line};
use crate::{Handle, Locator, Pattern, Role, Snapshot, Widget};

/// How many of the things that are seen in place of an expected one are named.
const MOST_QUOTED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// No modal dialog is open, and this is a heading, a chosen tab or the window's title.
    Screen(Pattern),
    /// This modal dialog is on top.
    Dialog(Pattern),
    Shows(Locator),
    Gone(Locator),
    State {
        of: Locator,
        is: WidgetFlag,
    },
    Value {
        of: Locator,
        is: Pattern,
    },
    Count {
        of: Locator,
        is: usize,
    },
    /// The last number in the widget's name. Where a test first expects this of a widget, any number will do. From
    /// then on it is that number and `plus`.
    Number {
        of: Locator,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        plus: i64,
    },
    /// These names come in this order.
    Order(Vec<String>),
    /// No text and no field holds this word.
    Nowhere(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WidgetFlag {
    Enabled,
    Disabled,
    Checked,
    Unchecked,
    Expanded,
    Collapsed,
    Selected,
    Unselected,
}

impl WidgetFlag {
    /// The widget's own, in a fixed order: the two flags of one pair have the same place.
    pub fn of(widget: &Widget) -> [Option<Self>; 4] {
        let either = |is: Option<bool>, yes, no| is.map(|is| if is { yes } else { no });
        [
            either(widget.is_control().then_some(!widget.disabled), Self::Enabled, Self::Disabled),
            either(widget.checked, Self::Checked, Self::Unchecked),
            either(widget.expanded, Self::Expanded, Self::Collapsed),
            either(widget.is_control().then_some(widget.selected), Self::Selected, Self::Unselected),
        ]
    }

    /// The place that it and its opposite have in [`WidgetFlag::of`].
    pub fn pair(self) -> usize {
        self as usize / 2
    }

    /// Whether it goes without saying of a control.
    pub fn is_usual(self) -> bool {
        matches!(self, Self::Enabled | Self::Unselected)
    }
}

impl fmt::Display for WidgetFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Expectation {
    /// A snapshot alone cannot tell whether a `Number` is the right one, but only whether there is one.
    pub fn holds(&self, snapshot: &Snapshot) -> bool {
        match self {
            Self::Screen(name) => snapshot.modal().is_none() && heading(snapshot, name).is_some(),
            Self::Dialog(name) => snapshot.modal().is_some_and(|modal| name.matches(&snapshot[modal].name)),
            Self::Shows(locator) => !locator.sighted(snapshot).is_empty(),
            Self::Gone(locator) => locator.candidates(snapshot).is_empty(),
            Self::State { of, is } => {
                of.one(snapshot).is_some_and(|handle| WidgetFlag::of(&snapshot[handle]).contains(&Some(*is)))
            }
            Self::Value { of, is } => of.one(snapshot).is_some_and(|one| is.matches(&snapshot[one].value)),
            Self::Count { of, is } => of.sighted(snapshot).len() == *is,
            Self::Number { of, .. } => number_in(of, snapshot).is_some(),
            Self::Order(names) => in_order(snapshot, names).into_iter().eq(names),
            Self::Nowhere(word) => snapshot.top().all(|(_, widget)| !widget.says(word)),
        }
    }

    /// What stands where it was expected, in words.
    pub fn seen(&self, snapshot: &Snapshot) -> String {
        match self {
            Self::Screen(_) | Self::Dialog(_) => place(snapshot),
            Self::Gone(_) => "it is there".to_owned(),
            Self::State { of, is } if let Some(one) = of.one(snapshot) => {
                let flag = WidgetFlag::of(&snapshot[one])[is.pair()];
                flag.map_or("it has no such state".to_owned(), |flag| format!("it is {flag}"))
            }
            Self::Value { of, .. } if let Some(one) = of.one(snapshot) => {
                format!("it holds {}", quoted(&snapshot[one].value))
            }
            Self::Number { of, .. } if let Some(one) = of.one(snapshot) => {
                format!("it reads {}", quoted(&snapshot[one].name))
            }
            Self::Shows(of) | Self::State { of, .. } | Self::Value { of, .. } | Self::Number { of, .. } => {
                in_place_of(of, snapshot)
            }
            Self::Count { of, .. } => format!("it shows {}", times(of.sighted(snapshot).len())),
            Self::Order(names) => match listed(in_order(snapshot, names)) {
                none if none.is_empty() => "none of them".to_owned(),
                order => order,
            },
            Self::Nowhere(word) => {
                let holders = snapshot.top().filter(|(_, widget)| widget.says(word));
                let first = holders.map(|(handle, _)| Locator::of(snapshot, handle).to_string()).next();
                format!("it is in {}", first.unwrap_or_default())
            }
        }
    }

    /// The widget that it is about.
    pub fn locator(&self) -> Option<&Locator> {
        match self {
            Self::Shows(of)
            | Self::Gone(of)
            | Self::State { of, .. }
            | Self::Value { of, .. }
            | Self::Number { of, .. }
            | Self::Count { of, .. } => Some(of),
            Self::Screen(_) | Self::Dialog(_) | Self::Order(_) | Self::Nowhere(_) => None,
        }
    }

    /// Every pattern by which it quotes the app.
    pub fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match self {
            Self::Screen(name) | Self::Dialog(name) => vec![name],
            Self::Shows(of)
            | Self::Gone(of)
            | Self::State { of, .. }
            | Self::Count { of, .. }
            | Self::Number { of, .. } => of.patterns_mut().collect(),
            Self::Value { of, is } => of.patterns_mut().chain([is]).collect(),
            Self::Order(_) | Self::Nowhere(_) => Vec::new(),
        }
    }

    pub fn replace(&mut self, old: &str, new: &str) {
        match self {
            Self::Order(names) => names.iter_mut().for_each(|name| *name = name.replace(old, new)),
            Self::Nowhere(word) => *word = word.replace(old, new),
            _ => self.patterns_mut().into_iter().for_each(|pattern| pattern.replace(old, new)),
        }
    }
}

/// The last number in the name of the widget. In "1-10 of 1,200" that is the one that counts the list.
pub fn number_in(locator: &Locator, snapshot: &Snapshot) -> Option<i64> {
    let Widget { name, sentence, .. } = &snapshot[locator.one(snapshot)?];
    let name = if sentence.is_empty() { name } else { sentence }.replace(',', "");
    name.rsplit(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

/// The heading, chosen tab, modeless dialog or window that has this name.
pub fn heading(snapshot: &Snapshot, name: &Pattern) -> Option<Handle> {
    let names_screen = |widget: &Widget| match widget.role {
        Role::Window | Role::Heading | Role::Dialog => true,
        role => role == Role::Tab && widget.selected,
    };
    let found = snapshot.iter().rfind(|(_, widget)| names_screen(widget) && name.matches(&widget.name));
    found.map(|(handle, _)| handle)
}

/// Those of the names that are shown, each where it first stands in a row.
pub fn in_order<'n>(snapshot: &Snapshot, names: &'n [String]) -> Vec<&'n String> {
    let place = |name: &String| {
        let mut named = snapshot.top().filter(|(_, widget)| widget.name == *name);
        named.find(|(handle, _)| snapshot.enclosing(*handle, Role::Row).is_some()).map(|(handle, _)| handle)
    };
    names.iter().filter_map(|name| Some((place(name)?, name))).sorted().map(|(_, name)| name).collect()
}

/// Where the app is, in words.
fn place(snapshot: &Snapshot) -> String {
    if let Some(modal) = snapshot.modal() {
        return format!("the {} dialog", quoted(&snapshot[modal].name));
    }
    let mut headings = snapshot.iter().filter(|(_, widget)| widget.role == Role::Heading);
    let content = headings.find(|&(handle, _)| !snapshot.in_furniture(handle));
    format!("the {} screen", quoted(content.map_or(snapshot.title(), |(_, widget)| &widget.name)))
}

/// Why the locator names nothing that can be used.
pub fn in_place_of(locator: &Locator, snapshot: &Snapshot) -> String {
    let sighted = locator.sighted(snapshot);
    let same_role = snapshot.top().map(|(_, widget)| widget).filter(|widget| widget.role == locator.role);
    let wanted = locator.name.as_ref().map(|name| mask(name.text()));
    let is_alike = |name: &&String| !name.is_empty() && Some(mask(name)) == wanted && locator.row.is_none();
    let alike = listed(same_role.map(|widget| &widget.name).filter(is_alike));
    match locator.one(snapshot) {
        Some(handle) if snapshot[handle].disabled => "it is disabled".to_owned(),
        Some(_) => "it is covered".to_owned(),
        None if !sighted.is_empty() => format!("it shows {}", times(sighted.len())),
        None if !alike.is_empty() => format!("it reads {alike}"),
        None => format!("it is not on {}", place(snapshot)),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text, 100))
}

fn listed<'t>(texts: impl IntoIterator<Item = &'t String>) -> String {
    texts.into_iter().take(MOST_QUOTED).map(|text| quoted(text)).join(", ")
}

fn times(count: usize) -> String {
    if count == 1 { "once".to_owned() } else { format!("{count} times") }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Screen(name) => write!(f, "the {} screen", quoted(name.text())),
            Self::Dialog(name) => write!(f, "the {} dialog", quoted(name.text())),
            Self::Shows(locator) => write!(f, "{locator} shows"),
            Self::Gone(locator) => write!(f, "{locator} does not show"),
            Self::State { of, is } => write!(f, "{of} is {is}"),
            Self::Value { of, is } => write!(f, "{of} holds {}", quoted(is.text())),
            Self::Count { of, is } => write!(f, "{of} shows {}", times(*is)),
            Self::Number { of, plus: 0 } => write!(f, "{of} has its first number"),
            Self::Number { of, plus } => write!(f, "{of} has its first number {plus:+}"),
            Self::Order(names) => write!(f, "the order {}", listed(names)),
            Self::Nowhere(word) => write!(f, "{} shows nowhere", quoted(word)),
        }
    }
}
