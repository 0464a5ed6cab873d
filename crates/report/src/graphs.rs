//! A view as DOT or Mermaid. Ids are ours, and every text of the app's is escaped.

use statewalk_model::{Edge, EdgeKind, Node, NodeKind, View};
use statewalk_ui::text::one_line;

const LONGEST_LABEL: usize = 80;

fn caption(node: &Node) -> String {
    let name = one_line(&node.name, LONGEST_LABEL);
    node.class
        .as_ref()
        .filter(|class| *class != "system-interaction")
        .map_or(name.clone(), |class| format!("{name} ({class})"))
}

/// The nodes that a window contains. They are drawn inside it, and not joined to it.
fn contents<'v>(view: &'v View, window: &Node) -> Vec<&'v Node> {
    let held = view.edges.iter().filter(|edge| edge.kind == EdgeKind::Contains && edge.from == window.id);
    let held: std::collections::HashSet<_> = held.map(|edge| &edge.to).collect();
    view.nodes.iter().filter(|node| held.contains(&node.id)).collect()
}

fn arrows(view: &View) -> impl Iterator<Item = &Edge> {
    view.edges.iter().filter(|edge| edge.kind != EdgeKind::Contains)
}

pub fn dot(view: &View) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;"));
    let mut lines = vec!["digraph statewalk {".to_owned(), "  rankdir=LR;".to_owned()];
    for node in &view.nodes {
        let shape =
            if matches!(node.kind, NodeKind::Control | NodeKind::MenuItem) { "ellipse" } else { "box" };
        let rims = if node.modal || node.first == Some(true) { 2 } else { 1 };
        lines.push(format!(
            "  {} [label={}, shape={shape}, peripheries={rims}];",
            node.id,
            quoted(&caption(node))
        ));
        let held: String = contents(view, node).iter().map(|inner| format!(" {};", inner.id)).collect();
        lines.extend((!held.is_empty()).then(|| format!("  subgraph cluster_{0} {{ {0};{held} }}", node.id)));
    }
    for edge in arrows(view) {
        let style = if edge.kind == EdgeKind::Follows { "solid" } else { "bold" };
        let label = quoted(&one_line(&edge.name, LONGEST_LABEL));
        lines.push(format!("  {} -> {} [label={label}, style={style}];", edge.from, edge.to));
    }
    lines.join("\n") + "\n}\n"
}

pub fn mermaid(view: &View) -> String {
    let quoted = |text: &str| {
        let is_plain = |c: char| c.is_alphanumeric() || " ,.-()".contains(c);
        let escaped: String =
            text.chars().map(|c| if is_plain(c) { c.into() } else { format!("#{};", c as u32) }).collect();
        format!("\"{}\"", if escaped.is_empty() { " " } else { &escaped })
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    for node in &view.nodes {
        let (held, caption) = (contents(view, node), quoted(&caption(node)));
        if held.is_empty() {
            lines.push(format!("  {}[{caption}]", node.id));
        } else {
            lines.push(format!("  subgraph {}[{caption}]", node.id));
            lines.extend(held.iter().map(|inner| format!("    {}", inner.id)).chain(["  end".to_owned()]));
        }
    }
    lines.extend(arrows(view).map(|edge| match edge.name.as_str() {
        "" => format!("  {} --> {}", edge.from, edge.to),
        name => format!("  {} -->|{}| {}", edge.from, quoted(&one_line(name, LONGEST_LABEL)), edge.to),
    }));
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_label() {
        let node = Node { id: "s1".to_owned(), name: "a\"];\nb\\ <i>".to_owned(), ..Node::default() };
        let view = View { nodes: vec![node], ..View::default() };
        assert!(dot(&view).contains(r#"s1 [label="a\"]; b\\ <i>", shape"#));
        assert!(mermaid(&view).contains(r#"s1["a#34;#93;#59; b#92; #60;i#62;"]"#));
    }
}
