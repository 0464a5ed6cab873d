//! What the top window of an app shows at one moment.

use std::ops::{Index, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::without_origin;
use crate::{Abilities, Field, Gesture, Role, Widget};

const DESKTOP: &str = "app://";
const MOBILE: &str = "mobile://";
const ENDED: &str = "ended";

/// A widget's place in one snapshot. It means nothing in any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Handle(pub usize);

impl Handle {
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WindowKind {
    #[default]
    Main,
    Popup,
    /// A dialog of the platform's own, such as a browser's `confirm`.
    Native,
}

/// A tree of widgets, parents first. The first is the window.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub url: String,
    pub window: WindowKind,
    /// How many windows of a browser lie over the main one. It is not stored.
    pub popups: usize,
    /// Whether Back would stay inside the app.
    pub can_go_back: bool,
    /// The page that opened this native dialog. It is neither stored nor cleaned of secrets.
    pub page_behind: Option<Arc<Snapshot>>,
    widgets: Vec<Widget>,
    parents: Vec<usize>,
    ends: Vec<usize>,
}

impl Snapshot {
    /// How the address of a browser's own error page begins. The page script says the same of Firefox's.
    pub const ERROR_PAGE: &str = "chrome-error:";

    /// Takes any list: a missing root is added, and depths that skip a level are put right.
    pub fn new(url: String, window: WindowKind, mut widgets: Vec<Widget>) -> Self {
        if widgets.is_empty() {
            widgets.push(Widget::new(0, Role::Window, "", Abilities::empty()));
        }
        let mut parents = vec![0; widgets.len()];
        let mut ends = vec![widgets.len(); widgets.len()];
        let mut open = vec![0];
        widgets[0].depth = 0;
        for (index, widget) in widgets.iter_mut().enumerate().skip(1) {
            let depth = usize::from(widget.depth).clamp(1, open.len());
            for closed in open.drain(depth..) {
                ends[closed] = index;
            }
            widget.depth = depth as u16;
            parents[index] = open[depth - 1];
            open.push(index);
        }
        Self { url, window, popups: 0, can_go_back: false, page_behind: None, widgets, parents, ends }
    }

    /// The address that stands for a window of a desktop program.
    pub fn desktop_url(program: &str, window: &str) -> String {
        format!("{DESKTOP}{}/{window}", program.replace(|c: char| !c.is_alphanumeric(), "-"))
    }

    /// The address that stands for a screen of an app on a phone.
    pub fn mobile_url(app: &str, screen: &str) -> String {
        Self::desktop_url(app, screen).replacen(DESKTOP, MOBILE, 1)
    }

    /// What is left of a desktop program that has quit in good order.
    pub fn ended(program: &str) -> Self {
        let widget = |depth, role| Widget {
            level: 1,
            ..Widget::new(depth, role, "The program has ended", Abilities::empty())
        };
        let widgets = vec![widget(0, Role::Window), widget(1, Role::Heading)];
        Self::new(Self::desktop_url(program, ENDED), WindowKind::Main, widgets)
    }

    /// Whether there is a reload button and an address bar.
    pub fn has_browser(&self) -> bool {
        !self.is_desktop() && !self.is_mobile()
    }

    /// The key that leaves a dialog, and on a phone any screen.
    pub fn way_out(&self) -> Gesture {
        Gesture::key(if self.is_mobile() { "Back" } else { "Escape" })
    }

    pub fn is_mobile(&self) -> bool {
        self.url.starts_with(MOBILE)
    }

    pub fn is_desktop(&self) -> bool {
        self.url.starts_with(DESKTOP)
    }

    pub fn is_error_page(&self) -> bool {
        self.url.starts_with(Self::ERROR_PAGE)
    }

    pub fn has_ended(&self) -> bool {
        self.is_desktop() && without_origin(&self.url).strip_prefix('/') == Some(ENDED)
    }

    pub fn widgets(&self) -> &[Widget] {
        &self.widgets
    }

    /// Every text that came from the app.
    pub fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let of_widgets = self.widgets.iter_mut().flat_map(|widget| {
            let Widget { name, hint, value, link, sentence, cut_off, clues, ids, field, .. } = widget;
            let of_field = field.as_deref_mut().into_iter().flat_map(|field| {
                let Field { key, placeholder, description, pattern, options, .. } = field;
                [key, placeholder, description, pattern].into_iter().chain(options)
            });
            [name, hint, value, link, sentence, cut_off].into_iter().chain(clues).chain(ids).chain(of_field)
        });
        of_widgets.chain([&mut self.url])
    }

    pub fn name_mut(&mut self, handle: Handle) -> &mut String {
        &mut self.widgets[handle.0].name
    }

    pub fn title(&self) -> &str {
        &self.widgets[0].name
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Handle, &Widget)> + Clone {
        self.subtree(Handle::ROOT)
    }

    /// The indices of a widget and of all that it holds.
    pub fn span(&self, handle: Handle) -> Range<usize> {
        handle.0..self.ends[handle.0]
    }

    /// A widget and all that it holds.
    pub fn subtree(&self, handle: Handle) -> impl DoubleEndedIterator<Item = (Handle, &Widget)> + Clone {
        self.span(handle).map(|index| (Handle(index), &self.widgets[index]))
    }

    pub fn parent(&self, handle: Handle) -> Option<Handle> {
        (handle != Handle::ROOT).then(|| Handle(self.parents[handle.0]))
    }

    /// From the parent outwards.
    pub fn ancestors(&self, handle: Handle) -> impl Iterator<Item = Handle> {
        std::iter::successors(self.parent(handle), |&inner| self.parent(inner))
    }

    pub fn children(&self, handle: Handle) -> impl Iterator<Item = Handle> {
        let end = self.ends[handle.0];
        let within = move |index: usize| (index < end).then_some(Handle(index));
        std::iter::successors(within(handle.0 + 1), move |child| within(self.ends[child.0]))
    }

    /// The nearest ancestor with this role.
    pub fn enclosing(&self, handle: Handle, role: Role) -> Option<Handle> {
        self.ancestors(handle).find(|&ancestor| self[ancestor].role == role)
    }

    /// Whether it lies in a header, menu, sidebar or the like.
    pub fn in_furniture(&self, handle: Handle) -> bool {
        let roles = self.ancestors(handle).map(|ancestor| self[ancestor].role);
        roles.take_while(|&role| role != Role::Dialog).any(Role::is_furniture)
    }

    /// Whether it listens on behalf of the links inside it, and only borrows the name of the first.
    pub fn only_holds_links(&self, handle: Handle) -> bool {
        let mut links = self.subtree(handle).filter(|(_, inner)| inner.role == Role::Link);
        self[handle].role == Role::Element
            && links.next().is_some_and(|(_, first)| first.name == self[handle].name)
            && links.next().is_some()
    }

    /// The modal dialog on top, if there is one.
    pub fn modal(&self) -> Option<Handle> {
        self.iter().rev().find(|(_, widget)| widget.modal && !widget.covered).map(|(handle, _)| handle)
    }

    /// The modal dialog with all that it holds, or else the whole window.
    pub fn top(&self) -> impl DoubleEndedIterator<Item = (Handle, &Widget)> + Clone {
        self.subtree(self.modal().unwrap_or(Handle::ROOT))
    }

    /// The controls that a person could work now.
    pub fn usable(&self) -> impl Iterator<Item = (Handle, &Widget)> + Clone {
        self.iter().filter(|(_, widget)| widget.is_control() && widget.is_usable())
    }
}

impl Index<Handle> for Snapshot {
    type Output = Widget;

    fn index(&self, handle: Handle) -> &Widget {
        &self.widgets[handle.0]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_depths_give_a_tree(depths in prop::collection::vec(0u16..6, 0..30)) {
            let widgets = depths.iter().map(|&depth| Widget { depth, ..Widget::default() }).collect();
            let snapshot = Snapshot::new(String::new(), WindowKind::Main, widgets);
            for (handle, widget) in snapshot.iter() {
                prop_assert_eq!(snapshot.ancestors(handle).count(), usize::from(widget.depth));
                let held: usize = snapshot.children(handle).map(|child| snapshot.span(child).len()).sum();
                prop_assert_eq!(held + 1, snapshot.span(handle).len());
                prop_assert!(snapshot.children(handle).all(|child| snapshot.parent(child) == Some(handle)));
            }
        }
    }
}
