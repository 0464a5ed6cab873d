//! Turns a program's windows into one snapshot: the frame on top, its open menus, and the dialogs over it.

use std::collections::{HashMap, HashSet};

use atspi_common::{Role as AtspiRole, State};
use itertools::Itertools;
use statewalk_ui::text::words;
use statewalk_ui::{Abilities, Role, Snapshot, Widget, WindowKind};

use super::bus::AccessibleRef;
use super::controls::{control, name_of};
use super::tree::{AccessibleNode, is_list};
use super::windows::{ManagedWindow, OpenWindows, margin};
use crate::area::Area;
use crate::linux::x11::X11Window;

const MOST_ROWS: usize = 16;
/// More items than this with no line between them are a list to choose from, rather than commands.
const MOST_COMMANDS: usize = 12;

/// Where a widget is on the screen.
#[derive(Clone, Copy, Debug, Default)]
pub struct WidgetPlacement {
    /// The part that can be seen.
    pub area: Area,
    pub window: u32,
    /// Whether it is in an open menu or list, which a press anywhere else would only close.
    pub is_in_popup: bool,
    pub has_focus: bool,
}

/// A snapshot, with the place of each of its widgets.
pub struct DesktopSnapshot {
    pub snapshot: Snapshot,
    /// One for each widget.
    pub placements: Vec<WidgetPlacement>,
    /// The window that is in front.
    pub top: u32,
}

/// The address of each frame. A title changes with the document, so only the first counts.
pub type WindowAddresses = HashMap<AccessibleRef, String>;

/// What a node inherits from its ancestors.
#[derive(Clone, Copy)]
struct InheritedState {
    depth: u16,
    /// Its area is what is not scrolled out of sight.
    placement: WidgetPlacement,
}

#[derive(Default)]
struct SnapshotBuilder<'w> {
    widgets: Vec<Widget>,
    placements: Vec<WidgetPlacement>,
    screen: Area,
    /// Swing lists an open menu's items twice: under their opener, and in the popup that draws them.
    drawn_in: HashMap<&'w AccessibleRef, Area>,
    in_menus: HashSet<&'w AccessibleRef>,
    /// The text before the node in hand, which names a field that has no name.
    last_text: String,
}

impl DesktopSnapshot {
    pub fn of(
        windows: &OpenWindows,
        program: &str,
        screen: Area,
        addresses: &mut WindowAddresses,
    ) -> Option<Self> {
        let frames = || windows.managed.iter().filter(|window| !window.is_dialog());
        let root = frames().next_back().or(windows.managed.first())?;
        let others = windows.managed.iter().filter(|window| window.client.id != root.client.id);
        let mut dialogs: Vec<_> = others.filter(|window| window.is_dialog()).collect();
        dialogs.sort_by_key(|dialog| dialog.is_modal());
        let mut builder = SnapshotBuilder::new(windows, screen);
        builder.window(root, Role::Window);
        for dialog in &dialogs {
            builder.widgets.iter_mut().skip(1).for_each(|widget| widget.covered |= dialog.is_modal());
            builder.window(dialog, Role::Dialog);
        }
        let mut top = dialogs.last().unwrap_or(&root).client.id;
        // Such a window can at least be closed.
        for client in &windows.unknown {
            builder.widgets.iter_mut().skip(1).for_each(|widget| widget.covered |= client.is_modal);
            builder.frame(client, &client.title, Role::Dialog, client.is_modal);
            if client.is_modal || !dialogs.iter().any(|dialog| dialog.is_modal()) {
                top = client.id;
            }
        }
        let placement = WidgetPlacement { area: screen, window: top, is_in_popup: true, has_focus: false };
        let depth = 1 + u16::from(dialogs.last().is_some_and(|dialog| dialog.is_modal()));
        windows.popups.iter().for_each(|popup| builder.children(popup, InheritedState { depth, placement }));
        let address = addresses.entry(root.node.object.clone()).or_insert_with(|| {
            let mut title = words(&root.client.title).filter(|word| word.chars().all(char::is_alphabetic));
            if frames().count() <= 1 { String::new() } else { format!("window/{}", title.join("-")) }
        });
        let kind = if address.is_empty() { WindowKind::Main } else { WindowKind::Popup };
        let snapshot = Snapshot::new(Snapshot::desktop_url(program, address), kind, builder.widgets);
        Some(Self { snapshot, placements: builder.placements, top })
    }

    pub fn has_open_menu(&self) -> bool {
        let mut placed = self.snapshot.widgets().iter().zip(&self.placements);
        placed.any(|(widget, placement)| widget.role == Role::MenuItem && placement.is_in_popup)
    }
}

impl<'w> SnapshotBuilder<'w> {
    fn new(windows: &'w OpenWindows, screen: Area) -> Self {
        let roots = windows.managed.iter().map(|window| &window.node).chain(&windows.popups);
        let all = |role| roots.clone().flat_map(AccessibleNode::all).filter(move |node| node.role == role);
        let in_bars = all(AtspiRole::MenuBar).flat_map(AccessibleNode::all);
        let openers = in_bars.filter(|node| node.role == AtspiRole::Menu);
        let in_menus = openers.flat_map(|menu| &menu.children).map(|item| &item.object).collect();
        let popups = all(AtspiRole::PopupMenu);
        let drawn_in =
            popups.filter_map(|popup| Some((&popup.children.first()?.object, popup.area))).collect();
        Self { screen, drawn_in, in_menus, ..Self::default() }
    }

    /// Returns the state that its content inherits.
    fn add(&mut self, widget: Widget, node: &AccessibleNode, inherited: InheritedState) -> InheritedState {
        let (area, has_focus) = (node.area.within(inherited.placement.area), node.states.has(State::Focused));
        self.widgets.push(Widget { depth: inherited.depth, ..widget });
        self.placements.push(WidgetPlacement { area, has_focus, ..inherited.placement });
        InheritedState { depth: inherited.depth + 1, ..inherited }
    }

    /// Returns the state that its content inherits.
    fn frame(&mut self, client: &X11Window, title: &str, role: Role, is_modal: bool) -> InheritedState {
        let area = client.area.within(self.screen);
        let placement = WidgetPlacement { area, window: client.id, ..WidgetPlacement::default() };
        let depth = u16::from(role == Role::Dialog);
        let widget = Widget::new(depth, role, title.trim(), Abilities::empty());
        self.widgets.push(Widget { modal: depth > 0 && is_modal, ..widget });
        self.placements.push(placement);
        self.last_text.clear();
        InheritedState { depth: depth + 1, placement }
    }

    fn window(&mut self, window: &ManagedWindow, role: Role) {
        let title =
            if window.client.title.trim().is_empty() { &window.node.name } else { &window.client.title };
        let inside = self.frame(&window.client, title, role, window.is_modal());
        self.children(&window.node, inside);
    }

    fn children(&mut self, node: &AccessibleNode, inherited: InheritedState) {
        node.children.iter().for_each(|child| self.node(child, inherited));
    }

    fn node(&mut self, node: &AccessibleNode, inherited: InheritedState) {
        match node.role {
            AtspiRole::MenuBar => {
                let inside = self.add(group(Role::Menu, ""), node, inherited);
                node.children.iter().for_each(|item| self.menu_item(item, (0, 0), inside));
            }
            AtspiRole::Menu | AtspiRole::PopupMenu => {
                if node.children.first().is_some_and(|first| !self.in_menus.contains(&first.object)) {
                    self.menu("", node, inherited);
                }
            }
            _ if node.is_popover => {
                let placement = WidgetPlacement { area: node.area, is_in_popup: true, ..inherited.placement };
                let inside = self.add(group(Role::Menu, ""), node, InheritedState { placement, ..inherited });
                self.children(node, inside);
            }
            AtspiRole::PageTabList => self.tabs(node, inherited),
            AtspiRole::ScrollPane => self.scrolled(node, inherited),
            AtspiRole::ToolBar => self.bar(Role::Toolbar, node, inherited),
            AtspiRole::StatusBar => self.bar(Role::Footer, node, inherited),
            AtspiRole::InfoBar | AtspiRole::Notification => self.bar(Role::Alert, node, inherited),
            kind if is_list(kind) => self.list(node, inherited),
            _ => match control(node, &self.last_text) {
                Some(widget) if !node.area.within(inherited.placement.area).is_empty() => {
                    self.last_text =
                        if widget.role == Role::Text { widget.name.clone() } else { String::new() };
                    self.add(widget, node, inherited);
                    // A popover hangs on its button.
                    if let Some(popover) = node.all().find(|inner| inner.is_popover) {
                        self.node(popover, inherited);
                    }
                }
                Some(_) => {}
                None => self.children(node, inherited),
            },
        }
    }

    fn bar(&mut self, role: Role, node: &AccessibleNode, inherited: InheritedState) {
        let inside = self.add(group(role, ""), node, inherited);
        self.children(node, inside);
        self.last_text.clear();
    }

    fn menu(&mut self, name: &str, holder: &AccessibleNode, inherited: InheritedState) {
        let placement = WidgetPlacement { area: self.screen, is_in_popup: true, ..inherited.placement };
        let inside = self.add(group(Role::Menu, name), holder, InheritedState { placement, ..inherited });
        let shift = self.swing_offset(&holder.children).unwrap_or_default();
        for run in holder.children.split(|item| item.role == AtspiRole::Separator) {
            let is_long = run.iter().filter(|item| !item.area.is_empty()).count() > MOST_COMMANDS;
            let inside = if is_long { self.add(group(Role::List, ""), holder, inside) } else { inside };
            run.iter().for_each(|item| self.menu_item(item, shift, inside));
        }
    }

    /// Swing counts an item's place from its opener, and not from its popup.
    fn swing_offset(&self, items: &[AccessibleNode]) -> Option<(i32, i32)> {
        let (first, last) = (items.first()?, items.last()?.area);
        let all = Area { height: last.y + last.height - first.area.y, ..first.area };
        let popup = self.drawn_in.get(&first.object)?;
        self.in_menus.contains(&first.object).then(|| margin(all, *popup))
    }

    fn menu_item(&mut self, item: &AccessibleNode, shift: (i32, i32), inherited: InheritedState) {
        use AtspiRole::{CheckBox, CheckMenuItem, Menu, MenuItem, PopupMenu, RadioButton, RadioMenuItem};
        let is_choice = matches!(item.role, CheckMenuItem | RadioMenuItem | CheckBox | RadioButton);
        if !is_choice && !matches!(item.role, Menu | MenuItem) {
            return match item.role {
                AtspiRole::Panel | AtspiRole::Filler | AtspiRole::ScrollPane | AtspiRole::Viewport => {
                    item.children.iter().for_each(|inner| self.menu_item(inner, shift, inherited));
                }
                _ => self.node(item, inherited),
            };
        }
        // Qt's hidden items have no size.
        if item.area.is_empty() {
            return;
        }
        // Qt and GTK 4 put a menu under the item, where the others put its items.
        let is_menu = |node: &AccessibleNode| matches!(node.role, PopupMenu | Menu);
        let holder = item.all().find(|inner| is_menu(inner)).filter(|holder| !holder.children.is_empty());
        let is_drawn_by_parts = !item.children.iter().all(is_menu);
        let opens = item.role == Menu || holder.is_some() || (item.has_children && !is_drawn_by_parts);
        let is_checked = item.states.has(State::Checked);
        let name = name_of(item);
        let widget = Widget {
            expanded: opens.then_some(holder.is_some()),
            checked: (!opens && (is_choice || is_checked || item.states.has(State::Checkable)))
                .then_some(is_checked),
            disabled: !item.states.has(State::Sensitive),
            ..Widget::new(inherited.depth, Role::MenuItem, &name, Abilities::CLICK)
        };
        self.widgets.push(widget);
        let area = item.area.moved(shift).within(self.screen);
        self.placements.push(WidgetPlacement { area, ..inherited.placement });
        holder.into_iter().for_each(|holder| self.menu(&name, holder, inherited));
    }

    /// A tab holds its page, which is content and no part of the row of tabs.
    fn tabs(&mut self, node: &AccessibleNode, inherited: InheritedState) {
        let (tabs, others): (Vec<_>, Vec<_>) =
            node.children.iter().partition(|child| child.role == AtspiRole::PageTab);
        let inside = self.add(group(Role::TabList, ""), node, inherited);
        for tab in tabs.iter().filter(|tab| !tab.area.within(inherited.placement.area).is_empty()) {
            // Qt names the row after its chosen tab.
            let has_state = tabs.iter().any(|tab| tab.states.has(State::Selected));
            let selected = if has_state { tab.states.has(State::Selected) } else { tab.name == node.name };
            let widget = Widget::new(0, Role::Tab, &name_of(tab), Abilities::CLICK);
            self.add(Widget { selected, disabled: !tab.states.has(State::Sensitive), ..widget }, tab, inside);
        }
        let pages = tabs
            .iter()
            .flat_map(|tab| tab.children.iter().filter(|page| page.area.within(tab.area) != page.area));
        pages.chain(others).for_each(|page| self.node(page, inherited));
    }

    fn scrolled(&mut self, node: &AccessibleNode, mut inherited: InheritedState) {
        let mut bars = node.children.iter().filter(|child| child.role == AtspiRole::ScrollBar);
        let has_upright_bar = bars.any(|bar| bar.area.height > bar.area.width);
        if has_upright_bar && !node.children.iter().any(|child| child.role == AtspiRole::Text) {
            inherited = self.add(Widget::new(0, Role::Region, "", Abilities::SCROLL), node, inherited);
        }
        inherited.placement.area = node.area.within(inherited.placement.area);
        self.children(node, inherited);
    }

    fn list(&mut self, node: &AccessibleNode, mut inherited: InheritedState) {
        inherited.placement.area = node.area.within(inherited.placement.area);
        let shown =
            node.children.iter().filter(|cell| !cell.area.within(inherited.placement.area).is_empty());
        let (heads, cells): (Vec<_>, Vec<_>) = shown
            .partition(|cell| matches!(cell.role, AtspiRole::TableColumnHeader | AtspiRole::ColumnHeader));
        heads.into_iter().for_each(|head| self.node(head, inherited));
        let inside = self.add(group(Role::List, ""), node, inherited);
        for row in cells.chunk_by(|a, b| a.area.y == b.area.y).take(MOST_ROWS) {
            let (in_row, first) = (self.add(group(Role::Row, ""), row[0], inside), self.widgets.len());
            row.iter().for_each(|cell| self.node(cell, in_row));
            let is_selected = row[0].states.has(State::Selected);
            if let Some(text) = self.widgets[first..].iter_mut().find(|widget| widget.role == Role::Text) {
                (text.role, text.selected, text.can) = (Role::Option, is_selected, Abilities::CLICK);
                text.disabled = !node.states.has(State::Sensitive);
                text.might = Abilities::DOUBLE_CLICK | Abilities::RIGHT_CLICK;
            }
        }
        self.last_text.clear();
    }
}

/// A widget that only holds others.
fn group(role: Role, name: &str) -> Widget {
    Widget::new(0, role, name, Abilities::empty())
}
