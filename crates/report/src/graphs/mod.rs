//! Writes a view as a drawing or in a graph language. The ids are ours, and every text of the app is escaped.

mod dot;
mod mermaid;
mod svg;

use std::collections::HashSet;

use askama::Template;
use statewalk_model::{DiagramNotation, EdgeKind, GraphView, NodeKind, ViewEdge, ViewNode};
use statewalk_ui::text::one_line;

pub use dot::dot;
pub use mermaid::mermaid;
pub use svg::svg;

const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeShape {
    Box,
    DoubleBox,
    Circle,
    Triangle,
    /// An event is an oval, and a double one if its window offers it on opening.
    Oval,
    DoubleOval,
}

fn shape(view: &GraphView, node: &ViewNode) -> NodeShape {
    match (node.kind, view.notation) {
        (NodeKind::MenuItem, DiagramNotation::Regui) => NodeShape::Circle,
        (NodeKind::Control, DiagramNotation::Regui) => NodeShape::Triangle,
        (NodeKind::MenuItem | NodeKind::Control, _) if node.first == Some(true) => NodeShape::DoubleOval,
        (NodeKind::MenuItem | NodeKind::Control, _) => NodeShape::Oval,
        _ if node.modal => NodeShape::DoubleBox,
        _ => NodeShape::Box,
    }
}

/// XML has no way to write the two last characters of the basic plane.
fn plain(text: &str, limit: usize) -> String {
    one_line(text, limit).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn caption(node: &ViewNode) -> String {
    let name = plain(if node.name.trim().is_empty() { "Untitled" } else { &node.name }, LONGEST_LABEL);
    let class = node.class.as_ref().filter(|class| *class != "system-interaction");
    class.map_or(name.clone(), |class| format!("{name} ({class})"))
}

/// Returns the nodes that are drawn inside a window instead of being joined to it.
fn contents<'v>(view: &'v GraphView, window: &ViewNode) -> Vec<&'v ViewNode> {
    if view.notation != DiagramNotation::Nested || window.kind != NodeKind::Window {
        return Vec::new();
    }
    let edges = view.edges.iter().filter(|edge| edge.kind == EdgeKind::Contains && edge.from == window.id);
    let held: HashSet<_> = edges.map(|edge| &edge.to).collect();
    view.nodes.iter().filter(|node| held.contains(&node.id)).collect()
}

struct DrawnEdge<'v> {
    edge: &'v ViewEdge,
    label: String,
    is_dashed: bool,
}

/// In ReGUI's notation, an edge is dashed if it shows what a control does.
fn arrows(view: &GraphView) -> impl Iterator<Item = DrawnEdge<'_>> {
    let is_regui = view.notation == DiagramNotation::Regui;
    let windows: HashSet<_> =
        view.nodes.iter().filter(|node| node.kind == NodeKind::Window).map(|node| &node.id).collect();
    let drawn = view.edges.iter().filter(move |edge| is_regui || edge.kind != EdgeKind::Contains);
    drawn.map(move |edge| DrawnEdge {
        edge,
        label: plain(edge.effect.as_ref().unwrap_or(&edge.name), LONGEST_LABEL),
        is_dashed: is_regui && edge.kind != EdgeKind::Contains && !windows.contains(&edge.from),
    })
}

#[derive(Template)]
#[template(path = "view.graphml", escape = "html")]
struct GraphmlTemplate<'v> {
    view: &'v GraphView,
}

/// Writes a view as GraphML, with the keys of the JSON form.
pub fn graphml(view: &GraphView) -> String {
    format!("{}\n", GraphmlTemplate { view })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_label() {
        let node = ViewNode::new("s1".to_owned(), NodeKind::Screen, "a\"];\nb\\ <i>\u{ffff}");
        let view = GraphView { nodes: vec![node], ..GraphView::default() };
        assert!(dot(&view).contains(r#"s1 [label="a\"]; b\\ <i>�", shape"#));
        assert!(mermaid(&view).contains(r#"s1["a#34;#93;#59; b#92; #60;i#62;#65533;"]"#));
        for xml in [graphml(&view), svg(&view).unwrap()] {
            assert!(xml.contains("a&#34;]; b\\ &#60;i&#62;�<"), "{xml}");
        }
    }
}
