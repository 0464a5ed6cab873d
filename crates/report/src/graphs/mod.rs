//! A view as a drawing, or as the text of one. Ids are ours, and every text of the app's is escaped.

mod dot;
mod graphml;
mod mermaid;
mod svg;

use std::collections::HashSet;

use statewalk_model::{Edge, EdgeKind, Node, NodeKind, Notation, View};
use statewalk_ui::text::one_line;

pub use dot::dot;
pub use graphml::graphml;
pub use mermaid::mermaid;
pub use svg::svg;

const LONGEST_LABEL: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Box,
    DoubleBox,
    Circle,
    Triangle,
    /// An event, and one that its window offers as it opens.
    Oval,
    DoubleOval,
}

fn shape(view: &View, node: &Node) -> Shape {
    match (node.kind, view.notation) {
        (NodeKind::MenuItem, Notation::Regui) => Shape::Circle,
        (NodeKind::Control, Notation::Regui) => Shape::Triangle,
        (NodeKind::MenuItem | NodeKind::Control, _) if node.first == Some(true) => Shape::DoubleOval,
        (NodeKind::MenuItem | NodeKind::Control, _) => Shape::Oval,
        _ if node.modal => Shape::DoubleBox,
        _ => Shape::Box,
    }
}

/// XML has no way to write the two last characters of the basic plane.
fn plain(text: &str, limit: usize) -> String {
    one_line(text, limit).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn caption(node: &Node) -> String {
    let name = plain(if node.name.trim().is_empty() { "Untitled" } else { &node.name }, LONGEST_LABEL);
    node.class
        .as_ref()
        .filter(|class| *class != "system-interaction")
        .map_or(name.clone(), |class| format!("{name} ({class})"))
}

/// The nodes that are drawn inside a window, and not joined to it.
fn contents<'v>(view: &'v View, window: &Node) -> Vec<&'v Node> {
    let edges =
        view.edges.iter().filter(|_| view.notation == Notation::Nested && window.kind == NodeKind::Window);
    let held: HashSet<_> = edges
        .filter(|edge| edge.kind == EdgeKind::Contains && edge.from == window.id)
        .map(|edge| &edge.to)
        .collect();
    view.nodes.iter().filter(|node| held.contains(&node.id)).collect()
}

struct Arrow<'v> {
    edge: &'v Edge,
    label: String,
    is_dashed: bool,
}

/// What a control does is dashed, where the view tells that from what a window holds or leads to.
fn arrows(view: &View) -> impl Iterator<Item = Arrow<'_>> {
    let is_regui = view.notation == Notation::Regui;
    let windows: HashSet<_> =
        view.nodes.iter().filter(|node| node.kind == NodeKind::Window).map(|node| &node.id).collect();
    view.edges.iter().filter(move |edge| is_regui || edge.kind != EdgeKind::Contains).map(move |edge| Arrow {
        edge,
        label: plain(edge.effect.as_ref().unwrap_or(&edge.name), LONGEST_LABEL),
        is_dashed: is_regui && edge.kind != EdgeKind::Contains && !windows.contains(&edge.from),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_label() {
        let name = "a\"];\nb\\ <i>\u{ffff}".to_owned();
        let node =
            Node { id: "s1".to_owned(), kind: NodeKind::Screen, name, enabled: true, ..Node::default() };
        let view = View { nodes: vec![node], ..View::default() };
        assert!(dot(&view).contains(r#"s1 [label="a\"]; b\\ <i>�", shape"#));
        assert!(mermaid(&view).contains(r#"s1["a#34;#93;#59; b#92; #60;i#62;#65533;"]"#));
        for xml in [graphml(&view), svg(&view).unwrap()] {
            assert!(xml.contains("a&#34;]; b\\ &#60;i&#62;�<"), "{xml}");
        }
    }
}
