//! Joins what toolkits say of their windows with what the X server says.

use atspi_common::{Role, State};
use futures_util::future::join_all;
use itertools::Itertools;

use super::bus::{AccessibilityBus, AccessibleRef};
use super::tree::{AccessibleNode, TreeReader};
use crate::area::Area;
use crate::linux::x11::X11Window;

/// A window's two areas may differ by its frame.
const FRAME: i32 = 64;

pub struct ManagedWindow {
    pub node: AccessibleNode,
    pub client: X11Window,
}

impl ManagedWindow {
    pub fn is_modal(&self) -> bool {
        self.client.is_modal || self.node.states.has(State::Modal)
    }

    /// Whether it goes with another window, rather than standing for itself.
    pub fn is_dialog(&self) -> bool {
        self.is_modal()
            || self.client.has_owner
            || !matches!(self.node.role, Role::Frame | Role::Filler | Role::Window)
    }
}

#[derive(Default)]
pub struct OpenWindows {
    /// From the bottom up.
    pub managed: Vec<ManagedWindow>,
    /// Menus and lists that are windows of their own.
    pub popups: Vec<AccessibleNode>,
    /// The windows that no toolkit reports.
    pub unknown: Vec<X11Window>,
}

fn match_score(node: &AccessibleNode, client: &X11Window) -> u8 {
    let (ours, theirs) = (node.area, client.area);
    let near = |a: i32, b: i32| (a - b).abs() <= FRAME;
    let has_size = near(ours.width, theirs.width) && near(ours.height, theirs.height);
    let has_title =
        node.name.trim() == client.title.trim() && (!node.name.is_empty() || node.role != Role::Window);
    let has_place = has_size && near(ours.x, theirs.x) && near(ours.y, theirs.y);
    let is_plain_popup = matches!(node.role, Role::Window | Role::PopupMenu) && !has_title;
    u8::from(!is_plain_popup) * (3 * u8::from(has_title) + u8::from(has_size) + u8::from(has_place))
}

/// GTK 4 gives a popover its size, but not its place.
fn place_popovers(node: &mut AccessibleNode, popups: &[Area]) {
    let size = |area: Area| (area.width, area.height);
    let popup = popups.iter().position(|&popup| size(popup) == size(node.area) && node.has_children);
    if let Some(popup) = popup {
        node.shift(margin(node.area, popups[popup]));
        node.is_popover = true;
    }
    let deeper = &popups[popup.map_or(0, |popup| popup + 1)..];
    node.children.iter_mut().for_each(|child| place_popovers(child, deeper));
}

/// `shown` gives the X server's windows and popups. It is asked once the program has answered, and so has shown what it
/// was about to.
pub async fn read(
    bus: &AccessibilityBus,
    applications: &[AccessibleRef],
    shown: impl FnOnce() -> (Vec<X11Window>, Vec<Area>),
) -> OpenWindows {
    let of_each = applications.iter().map(async |application| {
        let reader = TreeReader::of(bus, application).await;
        let has_places = !reader.is_gtk4;
        reader.windows(application).await.into_iter().map(move |node| Some((node, has_places)))
    });
    let mut nodes: Vec<_> = join_all(of_each).await.into_iter().flatten().collect();
    let (clients, drawn) = shown();
    let pairs = nodes.iter().flatten().enumerate().cartesian_product(clients.iter().enumerate());
    let scored = pairs.map(|((index, (node, _)), (place, client))| (match_score(node, client), place, index));
    let mut found: Vec<Option<(AccessibleNode, bool)>> = clients.iter().map(|_| None).collect();
    for (_, place, index) in scored.sorted_unstable().rev().filter(|&(match_score, ..)| match_score > 0) {
        found[place] = found[place].take().or_else(|| nodes[index].take());
    }
    let mut popups: Vec<_> = nodes.into_iter().flatten().map(|(node, _)| node).collect();
    popups.retain(|node| matches!(node.role, Role::Window | Role::PopupMenu));
    let mut windows = OpenWindows { popups, ..OpenWindows::default() };
    for (client, node) in clients.into_iter().zip(found) {
        match node {
            Some((mut node, has_places)) => {
                if !has_places {
                    node.shift(margin(node.area, client.area));
                    node.children.iter_mut().for_each(|child| place_popovers(child, &drawn));
                }
                windows.managed.push(ManagedWindow { node, client });
            }
            None => windows.unknown.push(client),
        }
    }
    windows
}

/// The offset that puts one area in the middle of another.
pub fn margin(inner: Area, outer: Area) -> (i32, i32) {
    (outer.centre().0 - inner.centre().0, outer.centre().1 - inner.centre().1)
}
