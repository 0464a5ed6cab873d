//! Names a widget so that it can be found again after a reload, or in another build.
//!
//! A locator is exact: it matches one widget or none. It rests on what a person sees (role, name, dialog,
//! row), and uses a developer's id only for a widget with no name.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::one_line;
use crate::{Handle, Pattern, Role, Snapshot, Widget};

/// Which of several widgets that nothing else tells apart. With more or fewer of them it names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct NthMatch {
    /// From 1.
    pub number: usize,
    /// Absent where any of them would do, as of links to one page. It then does not matter how many there are.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub of: usize,
}

impl NthMatch {
    pub const FIRST_OF_ANY: Self = Self { number: 1, of: 0 };
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Locator {
    pub role: Role,
    /// Absent where the name is noise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<Pattern>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Pattern>,
    /// The name of the dialog that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Pattern>,
    /// The kind of area that holds it, such as a navigation or a form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Role>,
    /// A text of the row that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<Pattern>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<NthMatch>,
    /// Its place among the widgets that fit but for the hint. It counts once no widget has that hint, as
    /// when classes have been renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unhinted: Option<NthMatch>,
}

impl Locator {
    pub fn new(role: Role, name: Option<Pattern>) -> Self {
        Self { role, name, hint: None, dialog: None, within: None, row: None, place: None, unhinted: None }
    }

    /// The locator that says most about the widget.
    pub fn of(snapshot: &Snapshot, handle: Handle) -> Self {
        let widget = &snapshot[handle];
        let mut locator = Self::loose_unplaced(snapshot, handle);
        if locator.name.is_some() {
            locator.name = Some(Pattern::Exact(widget.name.clone()));
        }
        if widget.name.is_empty() && !widget.hint.is_empty() {
            locator.hint = Some(Pattern::like(&widget.hint));
        }
        locator.row = locator.telling_row_text(snapshot, handle).map(Pattern::Exact);
        locator.placed(snapshot, handle)
    }

    /// A locator that rests on no data and no id, for widgets whose data differs with every load.
    pub fn loose(snapshot: &Snapshot, handle: Handle) -> Self {
        Self::loose_unplaced(snapshot, handle).placed(snapshot, handle)
    }

    fn loose_unplaced(snapshot: &Snapshot, handle: Handle) -> Self {
        let widget = &snapshot[handle];
        let dialog = snapshot.enclosing(handle, Role::Dialog).map(|dialog| &snapshot[dialog].name);
        Self {
            dialog: dialog.filter(|name| !name.is_empty()).map(|name| Pattern::like(name)),
            ..Self::new(widget.role, (!widget.volatile).then(|| Pattern::like(&widget.name)))
        }
    }

    /// With the widget's place, if others fit too.
    #[must_use]
    pub fn placed(self, snapshot: &Snapshot, handle: Handle) -> Self {
        Self { place: Some(self.place_of(snapshot, handle)).filter(|place| place.of > 1), ..self }
    }

    pub fn place_of(&self, snapshot: &Snapshot, handle: Handle) -> NthMatch {
        let twins = self.candidates(snapshot);
        NthMatch { number: twins.iter().filter(|&&twin| twin < handle).count() + 1, of: twins.len() }
    }

    /// The text of the widget's row that the fewest of its twins' rows share.
    fn telling_row_text(&self, snapshot: &Snapshot, handle: Handle) -> Option<String> {
        let twins = self.candidates(snapshot);
        let names_itself = !snapshot[handle].name.is_empty() && self.role != Role::Button;
        if twins.len() <= 1 && (names_itself || snapshot.in_furniture(handle)) {
            return None;
        }
        let sharing = |text: &&str| {
            twins.iter().filter(|&&twin| row_texts(snapshot, twin).any(|other| other == *text)).count()
        };
        row_texts(snapshot, handle).take(8).min_by_key(sharing).map(str::to_owned)
    }

    /// All that fit, whatever their place and whether or not they can be used now.
    pub fn candidates(&self, snapshot: &Snapshot) -> Vec<Handle> {
        let fits = |pattern: &Option<Pattern>, text: &str| pattern.as_ref().is_none_or(|p| p.matches(text));
        let is_in_place = |&handle: &Handle| {
            let dialog = || snapshot.enclosing(handle, Role::Dialog).map(|dialog| &snapshot[dialog].name);
            self.dialog.as_ref().is_none_or(|wanted| dialog().is_some_and(|name| wanted.matches(name)))
                && self.within.is_none_or(|area| snapshot.enclosing(handle, area).is_some())
                && self.row.as_ref().is_none_or(|row| row_texts(snapshot, handle).any(|t| row.matches(t)))
        };
        let alike = snapshot.top().filter(|(_, widget)| {
            widget.role == self.role && fits(&self.name, &widget.name) && fits(&self.hint, &widget.hint)
        });
        alike.map(|(handle, _)| handle).filter(is_in_place).collect()
    }

    /// The locator that stands in for this one, if its hint is gone from the whole window.
    fn without_hint(&self, snapshot: &Snapshot) -> Option<Self> {
        let (hint, place) = (self.hint.as_ref()?, self.unhinted?);
        let is_gone = snapshot.iter().all(|(_, widget)| !hint.matches(&widget.hint));
        is_gone.then(|| Self { hint: None, place: Some(place), ..self.clone() })
    }

    /// The candidates, or the one widget that stands in for them.
    pub fn sighted(&self, snapshot: &Snapshot) -> Vec<Handle> {
        match self.without_hint(snapshot) {
            Some(other) => other.one(snapshot).into_iter().collect(),
            None => self.candidates(snapshot),
        }
    }

    /// The one widget that it names, whether or not it can be used now.
    pub fn one(&self, snapshot: &Snapshot) -> Option<Handle> {
        if let Some(other) = self.without_hint(snapshot) {
            return other.one(snapshot);
        }
        let candidates = self.candidates(snapshot);
        let NthMatch { number, of } = self.place.unwrap_or(NthMatch { number: 1, of: 1 });
        if candidates.len() == of || of == 0 { candidates.get(number.checked_sub(1)?).copied() } else { None }
    }

    /// The one widget that it names, if a person could use it now.
    pub fn find(&self, snapshot: &Snapshot) -> Option<Handle> {
        self.one(snapshot).filter(|&handle| snapshot[handle].is_usable())
    }

    /// The look-alike nearest to its place, however many there are now. It is a guess, which no replay makes.
    pub fn guess(&self, snapshot: &Snapshot) -> Option<Handle> {
        let mut candidates = self.candidates(snapshot);
        candidates.retain(|&handle| snapshot[handle].is_usable());
        candidates.into_iter().take(self.place.map_or(1, |place| place.number)).next_back()
    }

    /// Every pattern by which it quotes the app.
    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Pattern> {
        [&mut self.name, &mut self.dialog, &mut self.row].into_iter().flatten()
    }
}

/// What the widget's row says, apart from the widget itself and the row's buttons.
pub fn row_texts(snapshot: &Snapshot, handle: Handle) -> impl Iterator<Item = &str> {
    let telling = |widget: &Widget| {
        matches!(widget.role, Role::Text | Role::Heading | Role::Link | Role::Element)
            && !widget.name.is_empty()
            && !widget.volatile
    };
    let row = snapshot.enclosing(handle, Role::Row).into_iter().flat_map(|row| snapshot.subtree(row));
    let others = row.filter(move |&(other, widget)| other != handle && telling(widget));
    others.map(|(_, widget)| widget.name.as_str())
}

/// Whether a hint has only classes such as `me-2`, which set a margin and tell a reader nothing.
fn only_spaces(hint: &Pattern) -> bool {
    let mut parts = hint.text().split(|c: char| !c.is_alphabetic());
    hint.text().contains("-*") && parts.all(|part| part.len() <= 2)
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |pattern: &Pattern| one_line(pattern.text(), 60);
        let noun = self.role.noun();
        match (self.name.as_ref().filter(|name| !name.text().is_empty()), &self.hint) {
            (Some(name @ Pattern::Contains { .. }), _) => write!(f, "the {noun} with \"{}\"", shown(name))?,
            (Some(name), _) => write!(f, "the \"{}\" {noun}", shown(name))?,
            (None, Some(hint)) if only_spaces(hint) => write!(f, "the unnamed {noun}")?,
            (None, Some(hint)) => write!(f, "the {noun} [{}]", shown(hint))?,
            (None, None) => write!(f, "the {noun}")?,
        }
        if let Some(NthMatch { number, of: of @ 1.. }) = self.place {
            write!(f, " ({number} of {of})")?;
        }
        if let Some(row) = &self.row {
            write!(f, " beside \"{}\"", shown(row))?;
        }
        if let Some(area) = self.within {
            write!(f, " in the {}", area.noun())?;
        }
        self.dialog.iter().try_for_each(|dialog| write!(f, " in the \"{}\" dialog", shown(dialog)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::{Abilities, WindowKind};

    fn table(rows: &[&str]) -> Snapshot {
        let mut widgets = vec![Widget::new(0, Role::Window, "", Abilities::empty())];
        for text in rows {
            widgets.push(Widget::new(1, Role::Row, "", Abilities::empty()));
            widgets.push(Widget::new(2, Role::Text, text, Abilities::empty()));
            widgets.push(Widget::new(2, Role::Button, "Remove", Abilities::CLICK));
        }
        Snapshot::new(String::new(), WindowKind::Main, widgets)
    }

    #[test]
    fn a_button_is_found_in_its_row_after_the_rows_moved() {
        let locator = Locator::of(&table(&["Tea", "Milk"]), Handle(6));
        assert_eq!(locator.to_string(), r#"the "Remove" button beside "Milk""#);
        assert_eq!(locator.find(&table(&["Milk", "Jam", "Tea"])), Some(Handle(3)));
    }

    #[test]
    fn a_class_that_only_sets_a_margin_is_not_told() {
        let told =
            |hint| Locator { hint: Some(Pattern::like(hint)), ..Locator::new(Role::Link, None) }.to_string();
        assert_eq!(["me-2.p-1", "avatar.me-2"].map(told), ["the unnamed link", "the link [avatar.me-*]"]);
    }

    #[test]
    fn the_neighbour_of_a_removed_button_is_not_that_button() {
        assert_eq!(Locator::of(&table(&["Tea", "Milk"]), Handle(3)).find(&table(&["Milk"])), None);
        assert_eq!(Locator::of(&table(&["Tea", "Tea"]), Handle(3)).find(&table(&["Tea"])), None);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn every_locator_finds_its_own_widget(rows in prop::collection::vec("[ab12 ]{0,3}", 0..8)) {
            let snapshot = table(&rows.iter().map(String::as_str).collect::<Vec<_>>());
            for (handle, _) in snapshot.iter() {
                prop_assert_eq!(Locator::of(&snapshot, handle).find(&snapshot), Some(handle));
                prop_assert_eq!(Locator::loose(&snapshot, handle).find(&snapshot), Some(handle));
            }
        }
    }
}
