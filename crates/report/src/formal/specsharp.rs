//! Writes the navigation view as a Spec# model, by ReGUI's rules. Each window is a namespace, each element a variable,
//! and each edge by which a control gives access to something an action.

use std::collections::{BTreeMap, HashMap, HashSet};

use statewalk_model::{EdgeKind, GraphView, NodeKind, ViewEdge, ViewNode};
use statewalk_ui::text::one_line;

const ENABLED: u8 = 1;
const DISABLED: u8 = 2;
const OUT_OF_REACH: u8 = 3;
const LONGEST_NAME: usize = 40;

/// Each identifier starts with a kind of element, and so is never a keyword.
fn unique(wanted: &str, used: &mut HashSet<String>) -> String {
    super::unique_name(wanted, |name| used.insert(name.to_owned()))
}

struct SpecSharpModel<'v> {
    view: &'v GraphView,
    nodes: HashMap<&'v str, &'v ViewNode>,
    variables: HashMap<&'v str, String>,
}

/// The new value of each element that changes.
type ElementValues<'v> = BTreeMap<&'v str, u8>;

fn window_of(node: &ViewNode) -> &str {
    node.window.as_ref().unwrap_or(&node.id)
}

impl<'v> SpecSharpModel<'v> {
    /// Returns the element's variable with a capital, which names its namespace or its action.
    fn title(&self, id: &str) -> String {
        self.variables[id][..1].to_uppercase() + &self.variables[id][1..]
    }

    fn held_by(&self, window: &str) -> impl Iterator<Item = &'v str> {
        let edges =
            self.view.edges.iter().filter(move |edge| edge.kind == EdgeKind::Contains && edge.from == window);
        edges.map(|edge| edge.to.as_str())
    }

    /// Returns the values of the element, and of everything in it if it is a window.
    fn shown(&self, id: &'v str) -> ElementValues<'v> {
        let value = |id: &'v str| (id, if self.nodes[id].enabled { ENABLED } else { DISABLED });
        self.held_by(id).chain([id]).map(value).collect()
    }

    fn effects(&self, edge: &'v ViewEdge) -> ElementValues<'v> {
        let own = window_of(self.nodes[edge.from.as_str()]);
        let held: HashSet<&str> = self.held_by(own).chain([own]).collect();
        let is_closed = |node: &&ViewNode| {
            let is_in_menu = node.kind == NodeKind::MenuItem && !held.contains(node.id.as_str());
            self.nodes[edge.to.as_str()].kind == NodeKind::Window
                && window_of(node) == own
                && (edge.leaves || is_in_menu)
        };
        let closed = self.view.nodes.iter().filter(is_closed).map(|node| (node.id.as_str(), OUT_OF_REACH));
        closed.chain(self.shown(&edge.to)).collect()
    }

    fn action(&self, name: &str, source: &ViewNode, needs: u8, values: &ElementValues<'_>) -> String {
        let changed = self.view.nodes.iter().filter_map(|node| Some((node, values.get(node.id.as_str())?)));
        let lines = changed.map(|(node, value)| {
            let (window, variable) = (window_of(node), &self.variables[node.id.as_str()]);
            let space = if window == window_of(source) { String::new() } else { self.title(window) + "." };
            format!("  {space}{variable} = {value};\n")
        });
        let (variable, body) = (&self.variables[source.id.as_str()], lines.collect::<String>());
        format!("\n[Action] void {name}()\n  requires {variable} == {needs};\n{{\n{body}}}\n")
    }

    fn actions(&self, control: &'v ViewNode, names: &mut HashSet<String>) -> String {
        let is_own = |edge: &&ViewEdge| edge.kind == EdgeKind::GivesAccess && edge.from == control.id;
        let edges: Vec<_> = self.view.edges.iter().filter(is_own).collect();
        let (own, mut text) = (self.title(&control.id), String::new());
        // The control was used, so something enables it. The navigation view does not say what.
        if !control.enabled {
            let name = unique(&format!("Enable{own}"), names);
            text += &self.action(&name, control, DISABLED, &[(control.id.as_str(), ENABLED)].into());
        }
        for &edge in &edges {
            let target = &self.variables[edge.to.as_str()];
            let name = if edges.len() == 1 { own.clone() } else { format!("{own}_to_{target}") };
            text += &self.action(&unique(&name, names), control, ENABLED, &self.effects(edge));
        }
        text
    }
}

pub fn specsharp(navigation: &GraphView) -> String {
    let mut names = HashSet::new();
    let variables = navigation.nodes.iter().map(|node| {
        let kind = match node.kind {
            NodeKind::Window => "window",
            NodeKind::MenuItem => "menu_item",
            _ => "control",
        };
        let label =
            node.name.chars().take(LONGEST_NAME).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let wanted = format!("{kind}{}", label.collect::<String>().trim_end_matches('_'));
        (node.id.as_str(), unique(&wanted, &mut names))
    });
    let nodes = navigation.nodes.iter().map(|node| (node.id.as_str(), node)).collect();
    let model = SpecSharpModel { view: navigation, nodes, variables: variables.collect() };
    let start = navigation.nodes.first().map(|main| model.shown(&main.id)).unwrap_or_default();
    let mut text =
        "// 1 is accessible and enabled, 2 is accessible and disabled, 3 is not accessible.\n".to_owned();
    for window in navigation.nodes.iter().filter(|node| node.kind == NodeKind::Window) {
        text += &format!("\nnamespace {};\n\n", model.title(&window.id));
        let own = || navigation.nodes.iter().filter(|node| window_of(node) == window.id);
        for node in own() {
            let (id, label) = (node.id.as_str(), one_line(&node.path.join(" > "), 100));
            let value = start.get(id).unwrap_or(&OUT_OF_REACH);
            text += &format!("var {} = {value}; // {id} {label}\n", model.variables[id]);
        }
        own().for_each(|control| text += &model.actions(control, &mut names));
    }
    text
}
