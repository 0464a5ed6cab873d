//! Groups the widgets of a screen by locator, and ranks the groups by how much they deserve an expectation.

use std::collections::HashSet;

use indexmap::IndexMap;
use statewalk_model::{FactId, ObservedScreen, WidgetFact};
use statewalk_ui::{Expectation, Handle, Locator, Pattern, Role, Widget};

use crate::TypedWords;

/// A screen's data and prose get this many expectations at a time, since they change more often than its controls.
const MOST_TEXTS: usize = 5;

/// The widgets that one locator matches. The first stands for all.
pub struct WidgetGroup<'s> {
    pub observed: &'s ObservedScreen,
    pub name: Pattern,
    pub count: usize,
    pub first: Handle,
    pub widget: &'s Widget,
    pub fact: FactId,
    pub is_data: bool,
    /// The lower it is, the sooner a person would notice the widget.
    pub rank: u8,
}

impl WidgetGroup<'_> {
    pub fn locator(&self) -> Locator {
        Locator::new(self.widget.role, Some(self.name.clone()))
    }

    pub fn is_unnamed(&self) -> bool {
        self.name.text().is_empty()
    }

    pub fn is_loose(&self) -> bool {
        matches!(self.name, Pattern::Like { .. })
    }

    pub fn is_furniture(&self) -> bool {
        self.observed.snapshot.in_furniture(self.first)
    }

    pub fn expect_count(&self) -> Expectation {
        Expectation::Count {
            of: self.locator(),
            is: self.locator().candidates(&self.observed.snapshot).len(),
        }
    }
}

/// The groups of a screen, in the order of their first widgets.
pub struct WidgetGroups<'s> {
    pub observed: &'s ObservedScreen,
    groups: IndexMap<(Role, Pattern), WidgetGroup<'s>>,
}

impl<'s> WidgetGroups<'s> {
    pub fn of(observed: &'s ObservedScreen, words: &TypedWords) -> Self {
        let (snapshot, mut groups) = (&observed.snapshot, IndexMap::new());
        // A button with no name is often one that shows only under the pointer.
        let is_named = |widget: &Widget| !widget.name.is_empty() || widget.role.is_field();
        // A listening container borrows the name of its first content, and loses it once it holds more.
        let is_container = |at: Handle| snapshot[at].role == Role::Element && snapshot.span(at).len() > 1;
        for (first, widget) in snapshot.top().filter(|&(at, each)| is_named(each) && !is_container(at)) {
            let Some(fact) = WidgetFact::of(observed, first).map(|fact| fact.id()) else { continue };
            let Some(name) = words.pattern(&widget.name) else { continue };
            let is_data = observed.identity(first).repeats;
            let rank = match widget.role {
                _ if words.has_own(&widget.name) || snapshot.enclosing(first, Role::Alert).is_some() => 0,
                _ if is_data => 4,
                _ if widget.name.contains(char::is_numeric) => 1,
                _ if widget.is_control() || widget.role == Role::Heading => 2,
                _ => 3,
            };
            let group = WidgetGroup { observed, name, count: 0, first, widget, fact, is_data, rank };
            groups.entry((widget.role, group.name.clone())).or_insert(group).count += 1;
        }
        Self { observed, groups }
    }

    pub fn iter(&self) -> impl Iterator<Item = &WidgetGroup<'s>> {
        self.groups.values()
    }

    /// How many widgets it has of another screen's group.
    pub fn count_of(&self, other: &WidgetGroup<'_>) -> usize {
        self.groups.get(&(other.widget.role, other.name.clone())).map_or(0, |group| group.count)
    }

    /// Returns at most `most` of the wanted groups, the most noticeable first.
    pub fn chosen(&self, most: usize, is_wanted: impl Fn(&WidgetGroup<'s>) -> bool) -> Vec<&WidgetGroup<'s>> {
        let mut wanted: Vec<_> = self.iter().filter(|group| is_wanted(group)).collect();
        wanted.sort_by_key(|group| group.rank);
        // A row's box, its label and the row itself often go by one name.
        let (mut names, mut texts) = (HashSet::new(), 0..MOST_TEXTS);
        wanted.retain(|group| !group.is_data || names.insert(&group.name));
        wanted.retain(|group| group.rank < 3 || texts.next().is_some());
        wanted.truncate(most);
        wanted
    }
}
