//! Groups the widgets of a screen by locator, and ranks the groups by how much they deserve an expectation.

use std::collections::{HashMap, HashSet};

use statewalk_model::{ObservedScreen, WidgetFact};
use statewalk_ui::{Handle, Locator, Role, Widget};

use crate::TypedWords;

/// A screen's data and prose get this many expectations at a time, since they change more often than its controls.
const MOST_TEXTS: usize = 5;

/// The widgets of a screen, grouped by the locator that matches them, in the order of their first widgets.
pub struct WidgetGroups<'s> {
    pub observed: &'s ObservedScreen,
    pub groups: Vec<(Locator, Vec<Handle>)>,
    places: HashMap<Locator, usize>,
}

impl<'s> WidgetGroups<'s> {
    pub fn of(observed: &'s ObservedScreen, words: &TypedWords) -> Self {
        let mut groups = Self { observed, groups: Vec::new(), places: HashMap::new() };
        for (handle, widget) in
            observed.snapshot.top().filter(|(handle, _)| WidgetFact::of(observed, *handle).is_some())
        {
            let Some(name) = words.pattern(&widget.name) else { continue };
            // A button with no name is often one that shows only under the pointer.
            if widget.name.is_empty() && !widget.role.is_field() {
                continue;
            }
            let locator = Locator::new(widget.role, Some(name));
            let place = *groups.places.entry(locator.clone()).or_insert(groups.groups.len());
            if place == groups.groups.len() {
                groups.groups.push((locator, Vec::new()));
            }
            groups.groups[place].1.push(handle);
        }
        groups
    }

    pub fn handles(&self, locator: &Locator) -> &[Handle] {
        self.places.get(locator).map_or(&[], |&place| &self.groups[place].1)
    }

    pub fn widget(&self, handle: Handle) -> &'s Widget {
        &self.observed.snapshot[handle]
    }

    /// Ranks a widget by how soon a person would notice it.
    pub fn rank(&self, handle: Handle, words: &TypedWords) -> u8 {
        let (widget, snapshot) = (self.widget(handle), &self.observed.snapshot);
        match widget.role {
            _ if words.has_own(&widget.name) || snapshot.enclosing(handle, Role::Alert).is_some() => 0,
            _ if self.observed.identity(handle).repeats => 4,
            _ if widget.name.contains(char::is_numeric) => 1,
            _ if widget.is_control() || widget.role == Role::Heading => 2,
            _ => 3,
        }
    }

    /// Returns at most `most` of the wanted groups, the most noticeable first.
    pub fn chosen(
        &self,
        words: &TypedWords,
        most: usize,
        is_wanted: impl Fn(&Locator, &[Handle]) -> bool,
    ) -> Vec<&(Locator, Vec<Handle>)> {
        let mut wanted: Vec<_> =
            self.groups.iter().filter(|(locator, handles)| is_wanted(locator, handles)).collect();
        wanted.sort_by_key(|(_, handles)| self.rank(handles[0], words));
        // A row's box, its label and the row itself often go by one name.
        let mut names = HashSet::new();
        wanted.retain(|(locator, handles)| {
            !self.observed.identity(handles[0]).repeats || names.insert(&locator.name)
        });
        let mut texts = 0..MOST_TEXTS;
        wanted.retain(|(_, handles)| self.rank(handles[0], words) < 3 || texts.next().is_some());
        wanted.truncate(most);
        wanted
    }
}
