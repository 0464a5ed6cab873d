//! Writes a view in Graphviz's DOT language.

use statewalk_model::{DiagramNotation, EdgeKind, GraphView};

use super::{NodeShape, arrows, caption, contents, shape};

fn escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub fn dot(view: &GraphView) -> String {
    let mut lines = vec!["digraph statewalk {".to_owned(), "  rankdir=LR;".to_owned()];
    for node in &view.nodes {
        // A circle or triangle around its label would be huge, so the label stands under it.
        let (above, look) = match shape(view, node) {
            NodeShape::Box => ("", "box"),
            NodeShape::DoubleBox => ("", "box, peripheries=2"),
            NodeShape::Oval => ("", "ellipse"),
            NodeShape::DoubleOval => ("", "ellipse, peripheries=2"),
            NodeShape::Circle => (r"\n\n", "circle, fixedsize=shape, width=0.2, height=0.2"),
            NodeShape::Triangle => (r"\n\n", "triangle, fixedsize=shape, width=0.25, height=0.25"),
        };
        let fill = if node.enabled { "" } else { ", style=filled, fillcolor=black" };
        let open = if node.is_unexplored { ", unexplored=true" } else { "" };
        let label = escaped(&caption(node));
        lines.push(format!("  {} [label=\"{above}{label}\", shape={look}{fill}{open}];", node.id));
        let held: String = contents(view, node).iter().map(|inner| format!(" {};", inner.id)).collect();
        if !held.is_empty() {
            lines.push(format!("  subgraph cluster_{0} {{ {0};{held} }}", node.id));
        }
    }
    for arrow in arrows(view) {
        let style = match arrow.edge.kind {
            _ if arrow.is_dashed => "dashed",
            EdgeKind::GivesAccess if view.notation == DiagramNotation::Nested => "bold",
            _ => "solid",
        };
        let (from, to) = (&arrow.edge.from, &arrow.edge.to);
        lines.push(format!("  {from} -> {to} [label=\"{}\", style={style}];", escaped(&arrow.label)));
    }
    lines.join("\n") + "\n}\n"
}
