//! Turns elements into a snapshot. Layouts vanish, and what takes a press is named by the text inside it, as a screen
//! reader has it. That is all there is to Compose, whose nodes are mostly plain views.

use statewalk_ui::text::one_line;
use statewalk_ui::{Abilities, Field, Role, Snapshot, Widget, WindowKind};

use super::element::{Area, Element};

const LONGEST_NAME: usize = 100;
const PASSWORD: &str = "••••••••";

/// The window that an app shows, as its device reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct AppWindow {
    pub url: String,
    pub title: String,
    pub kind: WindowKind,
    pub root: Element,
}

impl AppWindow {
    pub fn main(url: String, title: &str, root: Element) -> Self {
        Self { url, title: title.to_owned(), kind: WindowKind::Main, root }
    }
}

/// A snapshot, with the device's element for each of its widgets.
pub struct DeviceSnapshot {
    pub snapshot: Snapshot,
    /// For each widget its element, without children, and with only the area that can be seen.
    pub elements: Vec<Element>,
    /// Whether it shows a sign of work in progress.
    pub is_busy: bool,
}

#[derive(Default)]
struct SnapshotBuilder {
    widgets: Vec<Widget>,
    elements: Vec<Element>,
    is_busy: bool,
}

#[derive(Clone, Copy, Default)]
struct InheritedState {
    depth: u16,
    /// This is `None` where no area has been given.
    clip: Option<Area>,
    disabled: bool,
    /// Whether it is a row of a list that takes the presses for its rows, as a `ListView` does.
    is_pressed_by_list: bool,
    is_in_dialog: bool,
}

impl DeviceSnapshot {
    pub fn of(window: &AppWindow) -> Self {
        let mut builder = SnapshotBuilder::default();
        let root = passive(Role::Window, &window.title);
        let inside = builder.add(root, &window.root, InheritedState::default());
        builder.children(&window.root, inside);
        let SnapshotBuilder { mut widgets, elements, is_busy } = builder;
        if let Some(dialog) = widgets.iter().rposition(|widget| widget.modal) {
            let end = (dialog + 1..widgets.len()).find(|&next| widgets[next].depth <= widgets[dialog].depth);
            let end = end.unwrap_or(widgets.len());
            for (index, widget) in widgets.iter_mut().enumerate().skip(1) {
                // A menu that is open is a window of its own, which follows the dialog.
                let is_menu = matches!(widget.role, Role::Menu | Role::MenuItem);
                widget.covered = index < dialog || (index >= end && !is_menu);
            }
        }
        Self { snapshot: Snapshot::new(window.url.clone(), window.kind, widgets), elements, is_busy }
    }
}

/// A widget that takes no input.
fn passive(role: Role, name: &str) -> Widget {
    Widget::new(0, role, &one_line(name, LONGEST_NAME), Abilities::empty())
}

fn words_of(element: &Element) -> &str {
    let is_data = matches!(element.role(), Role::Textbox | Role::Slider);
    let is_named = element.takes_press.is_none() && !element.name.is_empty();
    if element.value.trim().is_empty() || is_data || is_named {
        element.name.trim()
    } else {
        element.value.trim()
    }
}

fn takes_press(element: &Element) -> bool {
    use Role::{Button, Checkbox, Link, MenuItem, Option, Radio, Tab};
    let by_role = matches!(element.role(), Button | Checkbox | Link | MenuItem | Option | Radio | Tab);
    element.takes_press.unwrap_or(by_role)
}

fn is_control(element: &Element) -> bool {
    let is_field = matches!(element.role(), Role::Textbox | Role::Slider);
    !element.hidden && (takes_press(element) || element.takes_long_press || is_field)
}

/// Collects the descendants that are shown, and are neither a control nor inside one.
fn plain_parts<'e>(element: &'e Element, parts: &mut Vec<&'e Element>) {
    for child in element.children.iter().filter(|child| !child.hidden && !is_control(child)) {
        parts.push(child);
        plain_parts(child, parts);
    }
}

impl SnapshotBuilder {
    /// Returns the state that its content inherits.
    fn add(&mut self, widget: Widget, element: &Element, inherited: InheritedState) -> InheritedState {
        let area = inherited.clip.map_or(element.area, |clip| element.area.within(clip));
        let disabled = widget.is_control() && (element.disabled || inherited.disabled);
        self.widgets.push(Widget { depth: inherited.depth, disabled, hint: element.id.clone(), ..widget });
        self.elements.push(Element {
            area,
            key: element.key.clone(),
            class: element.class.clone(),
            value: element.value.clone(),
            expanded: element.expanded,
            ..Element::default()
        });
        InheritedState { depth: inherited.depth + 1, ..inherited }
    }

    fn children(&mut self, element: &Element, inherited: InheritedState) {
        element.children.iter().for_each(|child| self.element(child, inherited));
    }

    fn element(&mut self, element: &Element, outer: InheritedState) {
        let (role, inherited) = (element.role(), InheritedState { is_pressed_by_list: false, ..outer });
        let is_clipped =
            !element.area.is_empty() && outer.clip.is_some_and(|clip| element.area.within(clip).is_empty());
        let is_inner_window = role == Role::Window && element.takes_press.is_some();
        match role {
            Role::Backdrop => {}
            // iOS calls many a container invisible, though what it holds is not.
            _ if element.hidden || is_clipped => self.children(element, inherited),
            Role::Alert => self.is_busy = true,
            _ if role == Role::Dialog || element.is_modal || is_inner_window => {
                self.dialog(element, inherited)
            }
            Role::Textbox | Role::Slider if !element.is_read_only => self.field(element, inherited),
            Role::List => self.list(element, inherited),
            Role::Menu | Role::Toolbar | Role::TabList | Role::Footer => {
                let inside = self.add(passive(role, ""), element, inherited);
                self.children(element, inside);
            }
            _ if element.scrolls && role != Role::Button => {
                let inside =
                    self.add(Widget::new(0, Role::Region, "", Abilities::SCROLL), element, inherited);
                self.children(element, clipped(inside, element));
            }
            _ if is_control(element) && role != Role::Textbox || outer.is_pressed_by_list => {
                self.control(element, outer)
            }
            _ => {
                let words = if role == Role::Textbox { element.value.trim() } else { words_of(element) };
                let is_leaf = element.children.is_empty() || matches!(role, Role::Text | Role::Image);
                if is_leaf && !words.is_empty() {
                    let role = if role == Role::Image { role } else { Role::Text };
                    self.add(passive(role, words), element, inherited);
                }
                let disables = element.disabled && role != Role::Window && element.takes_press.is_none();
                let disabled = inherited.disabled || disables;
                self.children(element, InheritedState { disabled, ..inherited });
            }
        }
    }

    fn dialog(&mut self, element: &Element, inherited: InheritedState) {
        let is_modal = element.is_modal || element.role() == Role::Dialog;
        if inherited.is_in_dialog && element.role() != Role::Window {
            return self.children(element, inherited);
        }
        let title =
            element.all().filter(|inner| !is_control(inner)).map(words_of).find(|words| !words.is_empty());
        let dialog = Widget { modal: is_modal, ..passive(Role::Dialog, title.unwrap_or_default()) };
        let inside = self.add(dialog, element, InheritedState { clip: None, ..inherited });
        self.children(element, InheritedState { disabled: false, is_in_dialog: true, ..inside });
    }

    fn list(&mut self, element: &Element, inherited: InheritedState) {
        let can = if element.scrolls { Abilities::SCROLL } else { Abilities::empty() };
        let inside = clipped(self.add(Widget::new(0, Role::List, "", can), element, inherited), element);
        for row in element.children.iter().filter(|row| !row.hidden && row.role() != Role::Backdrop) {
            let start = self.widgets.len();
            let in_row = self.add(passive(Role::Row, ""), row, inside);
            let takes_long_press = row.takes_long_press || element.takes_long_press;
            let row = &Element { takes_long_press, ..row.clone() };
            let is_pressed_by_list = element.takes_press == Some(true) || element.class.ends_with("ListView");
            self.element(row, InheritedState { is_pressed_by_list, ..in_row });
            if self.widgets.len() == start + 1 {
                self.widgets.pop();
                self.elements.pop();
            }
        }
    }

    fn field(&mut self, element: &Element, inherited: InheritedState) {
        let (role, mut parts) = (element.role(), Vec::new());
        plain_parts(element, &mut parts);
        let before = self.widgets.last().filter(|last| last.role == Role::Text && last.name.len() <= 40);
        let mut names = vec![element.name.as_str(), &element.placeholder];
        names.extend(parts.into_iter().map(words_of).chain(before.map(|last| last.name.as_str())));
        let name = names.into_iter().find(|name| !name.trim().is_empty() && *name != element.value);
        let kind = if element.is_password { "password" } else { "text" }.to_owned();
        let (key, placeholder) = (element.id.clone(), element.placeholder.clone());
        let field = Field { kind, key, placeholder, ..Field::default() };
        let can = if role == Role::Slider { Abilities::SLIDE } else { Abilities::TYPE | Abilities::ENTER };
        let is_masked = element.is_password && !element.value.is_empty();
        let name = one_line(name.unwrap_or_default(), LONGEST_NAME);
        let widget = Widget {
            value: if is_masked { PASSWORD.to_owned() } else { element.value.clone() },
            field: Some(Box::new(field)),
            ..Widget::new(0, role, name.trim_end_matches([':', ' ']), can)
        };
        self.add(widget, element, inherited);
        self.inner_controls(element, inherited);
    }

    fn control(&mut self, element: &Element, outer: InheritedState) {
        let (mut parts, inherited) = (vec![element], InheritedState { is_pressed_by_list: false, ..outer });
        plain_parts(element, &mut parts);
        let mut words = parts.iter().map(|part| words_of(part)).filter(|words| !words.is_empty());
        let (name, checked) = (words.next().unwrap_or_default(), parts.iter().find_map(|part| part.checked));
        // Compose tells a role by an empty child of the matching class.
        let mut roles = parts.iter().map(|part| part.role());
        let declared =
            roles.find(|role| matches!(role, Role::Button | Role::Checkbox | Role::Radio | Role::Tab));
        let role = match element.role() {
            role @ (Role::MenuItem | Role::Link | Role::Option) => role,
            _ => declared.unwrap_or(if checked.is_some() { Role::Checkbox } else { Role::Button }),
        };
        let mut can = Abilities::empty();
        can.set(Abilities::CLICK, takes_press(element) || outer.is_pressed_by_list);
        can.set(Abilities::LONG_PRESS, element.takes_long_press);
        let checked = checked.or((role == Role::Radio).then_some(element.selected));
        let widget = Widget::new(0, role, &one_line(name, LONGEST_NAME), can);
        let widget = Widget { checked, expanded: element.expanded, selected: element.selected, ..widget };
        let inside = self.add(widget, element, inherited);
        for words in words.filter(|words| *words != name) {
            self.add(passive(Role::Text, words), &Element::default(), inside);
        }
        self.inner_controls(element, inside);
    }

    fn inner_controls(&mut self, element: &Element, inherited: InheritedState) {
        for child in &element.children {
            if is_control(child) {
                self.element(child, inherited)
            } else {
                self.inner_controls(child, inherited)
            }
        }
    }
}

fn clipped(inherited: InheritedState, by: &Element) -> InheritedState {
    let clip = inherited.clip.map_or(by.area, |clip| by.area.within(clip));
    InheritedState { clip: Some(clip).filter(|clip| !clip.is_empty()), ..inherited }
}
