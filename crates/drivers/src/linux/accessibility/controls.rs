//! Decides which widget a single node is, and what it is called.

use atspi_common::{Role as AtspiRole, State};
use statewalk_ui::text::one_line;
use statewalk_ui::{Abilities, Field, Role, Widget};

use super::tree::{AccessibleNode, is_text};

const LONGEST_NAME: usize = 200;
const PASSWORD: &str = "••••••••";

/// GTK 4 names a widget after its class where it has no name, and may say a name twice.
fn cleaned(text: &str) -> String {
    let text = one_line(text.trim(), LONGEST_NAME);
    let kind = ["Gtk", "Adw"].iter().find_map(|prefix| text.strip_prefix(prefix));
    let is_class =
        kind.is_some_and(|kind| kind.contains(char::is_lowercase) && kind.chars().all(char::is_alphabetic));
    match text.split_at_checked(text.len() / 2) {
        _ if is_class => String::new(),
        Some((first, second)) if second.strip_prefix(' ') == Some(first) => first.to_owned(),
        _ => text,
    }
}

fn first_of<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    texts.into_iter().map(cleaned).find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn name_of(node: &AccessibleNode) -> String {
    let labels = node.all().filter(|inner| inner.role == AtspiRole::Label).map(|label| label.name.as_str());
    first_of([node.name.as_str(), &node.label].into_iter().chain(labels).chain([node.description.as_str()]))
}

fn is_button(kind: AtspiRole) -> bool {
    matches!(kind, AtspiRole::Button | AtspiRole::ToggleButton | AtspiRole::PushButtonMenu)
}

/// Returns `None` for a node that only holds others. `before` is the text that comes right before it.
pub fn control(node: &AccessibleNode, before: &str) -> Option<Widget> {
    use AtspiRole::{Button, ColumnHeader, PushButtonMenu, TableColumnHeader};
    use AtspiRole::{Heading, Label, ListItem, Static, TableCell, TreeItem};
    let has = |state| node.states.has(state);
    let holds = |fits: fn(AtspiRole) -> bool| node.all().skip(1).any(|inner| fits(inner.role));
    let pressed = |role| Widget::new(0, role, &name_of(node), Abilities::CLICK);
    let widget = match node.role {
        kind if is_button(kind) && holds(is_button) => return None,
        AtspiRole::ComboBox if holds(is_text) => return None,
        AtspiRole::SpinButton if holds(|kind| kind == AtspiRole::Text) && node.text.is_empty() => {
            return None;
        }
        AtspiRole::ToggleButton => {
            Widget { checked: Some(has(State::Checked) || has(State::Pressed)), ..pressed(Role::Button) }
        }
        Button | PushButtonMenu | TableColumnHeader | ColumnHeader => pressed(Role::Button),
        AtspiRole::MenuItem => pressed(Role::MenuItem),
        AtspiRole::Link => pressed(Role::Link),
        AtspiRole::CheckBox => Widget { checked: Some(has(State::Checked)), ..pressed(Role::Checkbox) },
        AtspiRole::RadioButton => Widget { checked: Some(has(State::Checked)), ..pressed(Role::Radio) },
        AtspiRole::ComboBox if node.options.is_empty() => pressed(Role::Button),
        AtspiRole::ComboBox => field(node, before, Role::Select, Abilities::SELECT),
        AtspiRole::Slider => field(node, before, Role::Slider, Abilities::SLIDE),
        kind if is_text(kind) && (has(State::Editable) || kind == AtspiRole::SpinButton) => {
            text_field(node, before)
        }
        AtspiRole::Canvas | AtspiRole::DrawingArea => {
            Widget::new(0, Role::Canvas, &name_of(node), Abilities::CLICK | Abilities::DRAG)
        }
        AtspiRole::Text | AtspiRole::Entry => return text(&node.text),
        Label | Static | Heading | TableCell | ListItem | TreeItem if node.children.is_empty() => {
            return text(&node.name);
        }
        _ => return None,
    };
    Some(Widget { disabled: !has(State::Sensitive), ..widget })
}

fn text(text: &str) -> Option<Widget> {
    Some(Widget::new(0, Role::Text, &cleaned(text), Abilities::empty()))
        .filter(|widget| !widget.name.is_empty())
}

fn field(node: &AccessibleNode, before: &str, role: Role, can: Abilities) -> Widget {
    let own = if node.name == node.text { "" } else { &node.name };
    // The text before a box of several lines is seldom its label.
    let before = if node.states.has(State::MultiLine) || before.len() > 40 { "" } else { before };
    let name = first_of([&node.label, own, &node.description, before]);
    let (min, max) =
        node.limits.map(|(least, most)| (least.to_string(), most.to_string())).unwrap_or_default();
    Widget {
        value: node.text.clone(),
        field: Some(Box::new(Field { min, max, options: node.options.clone(), ..Field::default() })),
        ..Widget::new(0, role, name.trim_end_matches([':', ' ']), can)
    }
}

fn text_field(node: &AccessibleNode, before: &str) -> Widget {
    let mut widget = field(node, before, Role::Textbox, Abilities::TYPE | Abilities::ENTER);
    let kind = match node.role {
        AtspiRole::PasswordText => "password",
        AtspiRole::SpinButton => "number",
        _ if node.states.has(State::MultiLine) => "multiline",
        _ => "text",
    };
    widget.field.iter_mut().for_each(|field| kind.clone_into(&mut field.kind));
    match kind {
        "password" if !widget.value.is_empty() => PASSWORD.clone_into(&mut widget.value),
        "multiline" => widget.might = Abilities::RIGHT_CLICK,
        _ => {}
    }
    widget
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_loses_what_its_toolkit_adds() {
        let names = ["New      ", "4 4", "GtkMenuButton", "Gtk themes", "÷ ÷"].map(cleaned);
        assert_eq!(names, ["New", "4", "", "Gtk themes", "÷"]);
    }
}
