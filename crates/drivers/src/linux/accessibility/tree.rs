//! Reads the tree of what a program shows. All the calls that can be are in flight at once.
//!
//! A closed menu is never read, because what it says of its items is stale.

use std::cell::Cell;

use atspi_common::{Role, State};
use futures_util::future::{OptionFuture, join_all};
use futures_util::join;

use super::bus::{AccessibilityBus, AccessibleRef};
use crate::area::Area;

const MOST_NODES: usize = 2500;
const MOST_CHILDREN: usize = 100;
const DEEPEST: usize = 60;
const MOST_OPTIONS: i32 = 40;
const LONGEST_TEXT: i32 = 2000;
/// A list with more cells than this is sampled, at points down its visible part.
const MOST_CELLS: i32 = 48;
const SAMPLED_ROWS: i32 = 8;
const LABELLED_BY: u32 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct StateSet(u64);

impl StateSet {
    pub fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
    }
}

#[derive(Debug)]
pub struct AccessibleNode {
    pub object: AccessibleRef,
    pub role: Role,
    pub states: StateSet,
    pub area: Area,
    pub name: String,
    pub description: String,
    /// The text of the label that says that it is for this node.
    pub label: String,
    /// A field's content, or a combo box's choice.
    pub text: String,
    pub limits: Option<(f64, f64)>,
    pub options: Vec<String>,
    /// Whether it holds anything, shown or not.
    pub has_children: bool,
    /// Whether it is drawn in a popup of its own, though it stands in a window's tree.
    pub is_popover: bool,
    pub children: Vec<AccessibleNode>,
}

impl AccessibleNode {
    /// Itself and all that it holds, parents first.
    pub fn all(&self) -> Box<dyn Iterator<Item = &Self> + '_> {
        Box::new(std::iter::once(self).chain(self.children.iter().flat_map(Self::all)))
    }

    pub fn shift(&mut self, by: (i32, i32)) {
        self.area = self.area.moved(by);
        self.children.iter_mut().for_each(|child| child.shift(by));
    }
}

pub fn is_text(role: Role) -> bool {
    matches!(role, Role::Text | Role::Entry | Role::PasswordText | Role::SpinButton)
}

pub fn is_list(role: Role) -> bool {
    matches!(role, Role::List | Role::ListBox | Role::Table | Role::Tree | Role::TreeTable)
}

fn is_layout(role: Role) -> bool {
    use Role::{Filler, LayeredPane, Panel, RootPane, ScrollBar, ScrollPane, Separator, SplitPane, Viewport};
    let is_pane = matches!(role, LayeredPane | RootPane | ScrollPane | SplitPane);
    is_pane || matches!(role, Filler | Panel | ScrollBar | Separator | Viewport)
}

pub struct TreeReader<'b> {
    bus: &'b AccessibilityBus,
    /// GTK 4 says `visible` for `showing`, and knows places only within their window.
    pub is_gtk4: bool,
    left: Cell<usize>,
}

async fn only<T: Default>(is_wanted: bool, work: impl Future<Output = T>) -> T {
    OptionFuture::from(is_wanted.then_some(work)).await.unwrap_or_default()
}

impl<'b> TreeReader<'b> {
    pub async fn of(bus: &'b AccessibilityBus, application: &AccessibleRef) -> Self {
        let says = async |name| bus.get::<String>(application, "Application", name).await.unwrap_or_default();
        let (toolkit, version) = join!(says("ToolkitName"), says("Version"));
        let is_gtk4 = toolkit.eq_ignore_ascii_case("gtk") && !version.starts_with(['2', '3']);
        Self { bus, is_gtk4, left: Cell::new(MOST_NODES) }
    }

    pub async fn windows(&self, application: &AccessibleRef) -> Vec<AccessibleNode> {
        self.nodes(self.bus.children(application).await, Role::Application, 0).await
    }

    async fn nodes(&self, objects: Vec<AccessibleRef>, parent: Role, depth: usize) -> Vec<AccessibleNode> {
        let nodes = objects.into_iter().take(MOST_CHILDREN).map(|object| self.node(object, parent, depth));
        join_all(nodes.map(Box::pin)).await.into_iter().flatten().collect()
    }

    async fn basics(&self, object: &AccessibleRef) -> Option<(Role, StateSet)> {
        let (role, states) = join!(
            self.bus.call::<u32>(object, "Accessible", "GetRole", &()),
            self.bus.call::<Vec<u32>>(object, "Accessible", "GetState", &())
        );
        let states = states?.iter().take(2).rev().fold(0, |all, &half| all << 32 | u64::from(half));
        Some((Role::try_from(role?).unwrap_or(Role::Unknown), StateSet(states)))
    }

    async fn node(&self, object: AccessibleRef, parent: Role, depth: usize) -> Option<AccessibleNode> {
        if depth >= DEEPEST {
            return None;
        }
        self.left.set(self.left.get().checked_sub(1)?);
        let (role, states) = self.basics(&object).await?;
        let is_shown = states.has(if self.is_gtk4 { State::Visible } else { State::Showing });
        if !is_shown || role == Role::ToolTip {
            return None;
        }
        let is_named = !is_layout(role) || depth == 0;
        let is_field = is_text(role)
            || matches!(role, Role::ComboBox | Role::Slider | Role::CheckBox | Role::ToggleButton);
        let (area, name, description, label, text, limits) = join!(
            self.area(&object),
            only(is_named, self.bus.name(&object)),
            only(is_named && role != Role::Label, self.bus.get(&object, "Accessible", "Description")),
            only(is_field, self.label(&object)),
            only(is_text(role), self.text(&object)),
            only(matches!(role, Role::SpinButton | Role::Slider), self.limits(&object)),
        );
        let mut node = AccessibleNode {
            object,
            role,
            states,
            area,
            name,
            description: description.unwrap_or_default(),
            label: label.unwrap_or_default(),
            text: text.unwrap_or_default(),
            limits,
            options: Vec::new(),
            has_children: false,
            is_popover: false,
            children: Vec::new(),
        };
        let objects = self.inside(&node, parent).await;
        node.has_children = !objects.is_empty();
        if role == Role::ComboBox {
            self.choices(&mut node, &objects).await;
        }
        node.children = self.nodes(objects, role, depth + 1).await;
        Some(node)
    }

    async fn area(&self, object: &AccessibleRef) -> Area {
        let sides = self.bus.call(object, "Component", "GetExtents", &u32::from(self.is_gtk4)).await;
        sides.map(Area::new).unwrap_or_default()
    }

    async fn label(&self, object: &AccessibleRef) -> Option<String> {
        let relations: Vec<(u32, Vec<AccessibleRef>)> =
            self.bus.call(object, "Accessible", "GetRelationSet", &()).await?;
        let (_, labels) = relations.iter().find(|(kind, _)| *kind == LABELLED_BY)?;
        Some(self.bus.name(labels.first()?).await)
    }

    async fn text(&self, object: &AccessibleRef) -> Option<String> {
        let length: i32 =
            self.bus.get(object, "Text", "CharacterCount").await.filter(|&length| length > 0)?;
        self.bus.call(object, "Text", "GetText", &(0, length.min(LONGEST_TEXT))).await
    }

    async fn limits(&self, object: &AccessibleRef) -> Option<(f64, f64)> {
        let limit = |name| self.bus.get(object, "Value", name);
        let (least, most) = join!(limit("MinimumValue"), limit("MaximumValue"));
        least.zip(most).filter(|(least, most)| least < most)
    }

    async fn inside(&self, node: &AccessibleNode, parent: Role) -> Vec<AccessibleRef> {
        let is_closed = matches!(parent, Role::MenuBar | Role::Menu | Role::PopupMenu)
            && !node.states.has(State::Selected);
        match node.role {
            Role::Menu if is_closed => Vec::new(),
            Role::Text | Role::Entry | Role::PasswordText => Vec::new(),
            Role::ScrollBar | Role::Separator | Role::Slider => Vec::new(),
            role if is_list(role) && !self.is_gtk4 && self.count(&node.object).await > MOST_CELLS => {
                self.sample(node).await
            }
            _ => self.bus.children(&node.object).await,
        }
    }

    async fn count(&self, object: &AccessibleRef) -> i32 {
        self.bus.get(object, "Accessible", "ChildCount").await.unwrap_or(0)
    }

    async fn sample(&self, list: &AccessibleNode) -> Vec<AccessibleRef> {
        let Area { x, y, width, height } = list.area;
        let points = (0..SAMPLED_ROWS).map(|row| 36 + 24 * row).filter(|&down| down < height);
        let cells = points.map(async |down| {
            let point = (x + (width / 2).min(60), y + down, 0_u32);
            self.bus.call::<AccessibleRef>(&list.object, "Component", "GetAccessibleAtPoint", &point).await
        });
        let mut cells: Vec<AccessibleRef> = join_all(cells).await.into_iter().flatten().collect();
        cells.dedup();
        cells.retain(|cell| *cell != list.object && !cell.1.ends_with("/null"));
        cells
    }

    /// A combo box keeps its options in a closed menu or list, some levels down, and is mostly named after its choice.
    async fn choices(&self, combo: &mut AccessibleNode, children: &[AccessibleRef]) {
        let mut holder = children.first().cloned();
        for _ in 0..4 {
            let Some(object) = holder.take() else { break };
            if let Some((Role::Menu | Role::List, _)) = self.basics(&object).await {
                let options =
                    (0..self.count(&object).await.min(MOST_OPTIONS)).map(|index| self.option(&object, index));
                combo.options = join_all(options).await.into_iter().flatten().collect();
            } else {
                holder = self.bus.children(&object).await.into_iter().next();
            }
        }
        let chosen = self.bus.call(&combo.object, "Selection", "GetSelectedChild", &0);
        combo.text = match only(!combo.options.contains(&combo.name), chosen).await {
            Some(chosen) => self.bus.name(&chosen).await,
            None => combo.name.clone(),
        };
    }

    async fn option(&self, list: &AccessibleRef, index: i32) -> Option<String> {
        let option = self.bus.call(list, "Accessible", "GetChildAtIndex", &index).await?;
        let (basics, name) = join!(self.basics(&option), self.bus.name(&option));
        basics.filter(|&(role, states)| role != Role::Separator && states.has(State::Sensitive)).map(|_| name)
    }
}
