//! Turns a program's windows into one snapshot: the frame on top, its open menus, and the dialogs over it.

use std::collections::{HashMap, HashSet};

use atspi_common::{Role as Kind, State};
use statewalk_ui::text::words;
use statewalk_ui::{Abilities, Role, Snapshot, Widget, WindowKind};

use super::bus::Object;
use super::controls::{control, name_of};
use super::screen::Client;
use super::tree::{Node, is_list};
use super::windows::{Window, Windows, margin};
use crate::area::Area;

const MOST_ROWS: usize = 16;
/// More items than this with no line between them are a list to choose from, rather than commands.
const MOST_COMMANDS: usize = 12;

/// Where a widget is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    /// The part that can be seen.
    pub area: Area,
    pub window: u32,
    /// Whether it is in an open menu or list, which a press anywhere else would only close.
    pub is_in_popup: bool,
    pub has_focus: bool,
}

pub struct Sight {
    pub snapshot: Snapshot,
    /// One for each widget.
    pub spots: Vec<Spot>,
    /// The window that is in front.
    pub top: u32,
}

/// The address of each frame. A title changes with the document, so only the first counts.
#[derive(Default)]
pub struct Addresses(HashMap<Object, String>);

impl Addresses {
    fn of(&mut self, frame: &Window, is_alone: bool) -> &str {
        self.0.entry(frame.node.object.clone()).or_insert_with(|| {
            let title = words(&frame.client.title).filter(|word| word.chars().all(char::is_alphabetic));
            if is_alone { String::new() } else { format!("window/{}", title.collect::<Vec<_>>().join("-")) }
        })
    }
}

/// What a node takes over from those around it.
#[derive(Clone, Copy)]
struct Around {
    depth: u16,
    /// Its area is what is not scrolled out of sight.
    spot: Spot,
}

impl Around {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

struct Builder<'w> {
    widgets: Vec<Widget>,
    spots: Vec<Spot>,
    screen: Area,
    /// Swing lists an open menu's items twice: under their opener, and in the popup that draws them.
    drawn_in: HashMap<&'w Object, Area>,
    in_menus: HashSet<&'w Object>,
    /// The text before the node in hand, which names a field that has no name.
    last_text: String,
}

impl Sight {
    pub fn of(windows: &Windows, program: &str, screen: Area, addresses: &mut Addresses) -> Option<Self> {
        let frames = || windows.managed.iter().filter(|window| !window.is_dialog());
        let root = frames().next_back().or(windows.managed.first())?;
        let mut dialogs: Vec<&Window> = windows
            .managed
            .iter()
            .filter(|window| window.is_dialog() && window.client.id != root.client.id)
            .collect();
        dialogs.sort_by_key(|dialog| dialog.is_modal());
        let mut builder = Builder::new(windows, screen);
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
            top = if client.is_modal || !dialogs.iter().any(|dialog| dialog.is_modal()) {
                client.id
            } else {
                top
            };
        }
        let spot = Spot { area: screen, window: top, is_in_popup: true, has_focus: false };
        let depth = 1 + u16::from(dialogs.last().is_some_and(|dialog| dialog.is_modal()));
        windows.popups.iter().for_each(|popup| builder.children(popup, Around { depth, spot }));
        let address = addresses.of(root, frames().count() <= 1);
        let kind = if address.is_empty() { WindowKind::Main } else { WindowKind::Popup };
        let snapshot = Snapshot::new(Snapshot::desktop_url(program, address), kind, builder.widgets);
        Some(Self { snapshot, spots: builder.spots, top })
    }

    pub fn has_open_menu(&self) -> bool {
        self.snapshot
            .iter()
            .any(|(handle, widget)| widget.role == Role::MenuItem && self.spots[handle.0].is_in_popup)
    }
}

impl<'w> Builder<'w> {
    fn new(windows: &'w Windows, screen: Area) -> Self {
        let all =
            || windows.managed.iter().map(|window| &window.node).chain(&windows.popups).flat_map(Node::all);
        let of_openers = all()
            .filter(|node| node.role == Kind::MenuBar)
            .flat_map(Node::all)
            .filter(|node| node.role == Kind::Menu);
        let in_menus: HashSet<&Object> =
            of_openers.flat_map(|menu| &menu.children).map(|item| &item.object).collect();
        let popups = all().filter(|node| node.role == Kind::PopupMenu);
        let drawn_in =
            popups.filter_map(|popup| Some((&popup.children.first()?.object, popup.area))).collect();
        Self { widgets: Vec::new(), spots: Vec::new(), screen, drawn_in, in_menus, last_text: String::new() }
    }

    fn add(&mut self, widget: Widget, node: &Node, around: Around) {
        let area = node.area.within(around.spot.area);
        self.widgets.push(Widget { depth: around.depth, ..widget });
        self.spots.push(Spot { area, has_focus: node.states.has(State::Focused), ..around.spot });
    }

    /// Returns what lies around its content.
    fn open(&mut self, role: Role, name: &str, node: &Node, around: Around) -> Around {
        self.add(Widget::new(0, role, name, Abilities::empty()), node, around);
        around.deeper()
    }

    /// Returns what lies around its content.
    fn frame(&mut self, client: &Client, title: &str, role: Role, is_modal: bool) -> Around {
        let spot = Spot { area: client.area.within(self.screen), window: client.id, ..Spot::default() };
        let depth = u16::from(role == Role::Dialog);
        self.widgets.push(Widget {
            modal: depth > 0 && is_modal,
            ..Widget::new(depth, role, title.trim(), Abilities::empty())
        });
        self.spots.push(spot);
        self.last_text.clear();
        Around { depth: depth + 1, spot }
    }

    fn window(&mut self, window: &Window, role: Role) {
        let title =
            if window.client.title.trim().is_empty() { &window.node.name } else { &window.client.title };
        let inside = self.frame(&window.client, title, role, window.is_modal());
        self.children(&window.node, inside);
    }

    fn children(&mut self, node: &Node, around: Around) {
        node.children.iter().for_each(|child| self.node(child, around));
    }

    fn node(&mut self, node: &Node, around: Around) {
        match node.role {
            Kind::MenuBar => {
                let inside = self.open(Role::Menu, "", node, around);
                node.children.iter().for_each(|item| self.menu_item(item, (0, 0), inside));
            }
            Kind::Menu | Kind::PopupMenu => {
                if node.children.first().is_some_and(|first| !self.in_menus.contains(&first.object)) {
                    self.menu("", node, around);
                }
            }
            _ if node.is_popover => {
                let spot = Spot { area: node.area, is_in_popup: true, ..around.spot };
                let inside = self.open(Role::Menu, "", node, Around { spot, ..around });
                self.children(node, inside);
            }
            Kind::PageTabList => self.tabs(node, around),
            Kind::ScrollPane => self.scrolled(node, around),
            Kind::ToolBar | Kind::StatusBar | Kind::InfoBar | Kind::Notification => self.strip(node, around),
            kind if is_list(kind) => self.list(node, around),
            _ => match control(node, &self.last_text) {
                Some(widget) if !node.area.within(around.spot.area).is_empty() => {
                    self.last_text =
                        if widget.role == Role::Text { widget.name.clone() } else { String::new() };
                    self.add(widget, node, around);
                    // A popover hangs on its button.
                    node.all()
                        .find(|inner| inner.is_popover)
                        .into_iter()
                        .for_each(|popover| self.node(popover, around));
                }
                Some(_) => {}
                None => self.children(node, around),
            },
        }
    }

    fn strip(&mut self, node: &Node, around: Around) {
        let role = match node.role {
            Kind::ToolBar => Role::Toolbar,
            Kind::StatusBar => Role::Footer,
            _ => Role::Alert,
        };
        let inside = self.open(role, "", node, around);
        self.children(node, inside);
        self.last_text.clear();
    }

    fn menu(&mut self, name: &str, holder: &Node, around: Around) {
        let around = Around { spot: Spot { area: self.screen, is_in_popup: true, ..around.spot }, ..around };
        let inside = self.open(Role::Menu, name, holder, around);
        let shift = self.misplacement(&holder.children).unwrap_or_default();
        for run in holder.children.split(|item| item.role == Kind::Separator) {
            let is_long = run.iter().filter(|item| !item.area.is_empty()).count() > MOST_COMMANDS;
            let inside = if is_long { self.open(Role::List, "", holder, inside) } else { inside };
            run.iter().for_each(|item| self.menu_item(item, shift, inside));
        }
    }

    /// Swing counts an item's place from its opener, and not from its popup.
    fn misplacement(&self, items: &[Node]) -> Option<(i32, i32)> {
        let (first, last) = (items.first()?, items.last()?.area);
        let all = Area { height: last.y + last.height - first.area.y, ..first.area };
        self.drawn_in
            .get(&first.object)
            .filter(|_| self.in_menus.contains(&first.object))
            .map(|&popup| margin(all, popup))
    }

    fn menu_item(&mut self, item: &Node, shift: (i32, i32), around: Around) {
        let is_choice = matches!(
            item.role,
            Kind::CheckMenuItem | Kind::RadioMenuItem | Kind::CheckBox | Kind::RadioButton
        );
        if !is_choice && !matches!(item.role, Kind::Menu | Kind::MenuItem) {
            return match item.role {
                Kind::Panel | Kind::Filler | Kind::ScrollPane | Kind::Viewport => {
                    item.children.iter().for_each(|inner| self.menu_item(inner, shift, around));
                }
                _ => self.node(item, around),
            };
        }
        // Qt's hidden items have no size.
        if item.area.is_empty() {
            return;
        }
        // Qt and GTK 4 put a menu under the item, where the others put its items.
        let own = Some(item).filter(|item| item.role == Kind::Menu);
        let holder =
            own.or_else(|| item.all().find(|inner| matches!(inner.role, Kind::PopupMenu | Kind::Menu)));
        let holder = holder.filter(|holder| !holder.children.is_empty());
        let is_drawn_by_parts =
            item.children.iter().any(|part| !matches!(part.role, Kind::PopupMenu | Kind::Menu));
        let opens = own.is_some() || holder.is_some() || (item.has_children && !is_drawn_by_parts);
        let is_checked = item.states.has(State::Checked);
        let name = name_of(item);
        let widget = Widget {
            expanded: opens.then_some(holder.is_some()),
            checked: (!opens && (is_choice || is_checked || item.states.has(State::Checkable)))
                .then_some(is_checked),
            disabled: !item.states.has(State::Sensitive),
            ..Widget::new(around.depth, Role::MenuItem, &name, Abilities::CLICK)
        };
        self.widgets.push(widget);
        self.spots.push(Spot { area: item.area.moved(shift).within(self.screen), ..around.spot });
        holder.into_iter().for_each(|holder| self.menu(&name, holder, around));
    }

    /// A tab holds its page, which is content and no part of the row of tabs.
    fn tabs(&mut self, node: &Node, around: Around) {
        let (tabs, others): (Vec<&Node>, Vec<&Node>) =
            node.children.iter().partition(|child| child.role == Kind::PageTab);
        let inside = self.open(Role::TabList, "", node, around);
        for tab in tabs.iter().filter(|tab| !tab.area.within(around.spot.area).is_empty()) {
            // Qt names the row after its chosen tab.
            let has_state = tabs.iter().any(|tab| tab.states.has(State::Selected));
            let selected = if has_state { tab.states.has(State::Selected) } else { tab.name == node.name };
            let widget = Widget::new(0, Role::Tab, &name_of(tab), Abilities::CLICK);
            self.add(Widget { selected, disabled: !tab.states.has(State::Sensitive), ..widget }, tab, inside);
        }
        let pages = tabs
            .iter()
            .flat_map(|tab| tab.children.iter().filter(|page| page.area.within(tab.area) != page.area));
        pages.chain(others).for_each(|page| self.node(page, around));
    }

    fn scrolled(&mut self, node: &Node, mut around: Around) {
        let has_bar =
            node.children.iter().any(|bar| bar.role == Kind::ScrollBar && bar.area.height > bar.area.width);
        if has_bar && !node.children.iter().any(|child| child.role == Kind::Text) {
            self.add(Widget::new(0, Role::Region, "", Abilities::SCROLL), node, around);
            around = around.deeper();
        }
        around.spot.area = node.area.within(around.spot.area);
        self.children(node, around);
    }

    fn list(&mut self, node: &Node, mut around: Around) {
        around.spot.area = node.area.within(around.spot.area);
        let shown = node.children.iter().filter(|cell| !cell.area.within(around.spot.area).is_empty());
        let (heads, cells): (Vec<&Node>, Vec<&Node>) =
            shown.partition(|cell| matches!(cell.role, Kind::TableColumnHeader | Kind::ColumnHeader));
        heads.into_iter().for_each(|head| self.node(head, around));
        let inside = self.open(Role::List, "", node, around);
        for row in cells.chunk_by(|a, b| a.area.y == b.area.y).take(MOST_ROWS) {
            let (in_row, first) = (self.open(Role::Row, "", row[0], inside), self.widgets.len());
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
