//! Writes a view as a Mermaid flowchart. Its triangles need Mermaid 11.3.

use statewalk_model::GraphView;

use super::{NodeShape, arrows, caption, contents, shape};

fn quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ,.-()".contains(c);
    let escaped: String =
        text.chars().map(|c| if is_plain(c) { c.into() } else { format!("#{};", c as u32) }).collect();
    format!("\"{}\"", if escaped.is_empty() { " " } else { &escaped })
}

pub fn mermaid(view: &GraphView) -> String {
    let mut lines = vec!["flowchart LR".to_owned()];
    for node in &view.nodes {
        let (id, held, caption) = (&node.id, contents(view, node), quoted(&caption(node)));
        lines.push(match shape(view, node) {
            _ if !held.is_empty() => format!("  subgraph {id}[{caption}]"),
            NodeShape::Box => format!("  {id}[{caption}]"),
            NodeShape::DoubleBox => format!("  {id}[[{caption}]]"),
            NodeShape::Oval | NodeShape::DoubleOval => format!("  {id}([{caption}])"),
            NodeShape::Circle => format!("  {id}(({caption}))"),
            NodeShape::Triangle => format!("  {id}@{{ shape: tri, label: {caption} }}"),
        });
        lines.extend(held.iter().map(|inner| format!("    {}", inner.id)));
        if !held.is_empty() {
            lines.push("  end".to_owned());
        }
        if !node.enabled {
            lines.push(format!("  style {id} fill:#444,color:#fff"));
        }
    }
    lines.extend(arrows(view).map(|arrow| {
        let line = if arrow.is_dashed { "-.->" } else { "-->" };
        let label =
            if arrow.label.is_empty() { String::new() } else { format!("|{}|", quoted(&arrow.label)) };
        format!("  {} {line}{label} {}", arrow.edge.from, arrow.edge.to)
    }));
    lines.join("\n") + "\n"
}
