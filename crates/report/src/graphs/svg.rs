//! Draws a view as SVG with no other program. The dagre crate lays it out from left to right.

use askama::Template;
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};
use statewalk_model::{GraphView, ViewNode};

use super::{NodeShape, arrows, caption, plain, shape};

/// Laying out more takes minutes, and nobody could read the result.
const MOST_ARROWS: usize = 2000;
const MARGIN: f64 = 16.0;

struct SvgNode {
    shape: NodeShape,
    caption: String,
    /// The tooltip.
    note: String,
    is_filled: bool,
    /// The centre of the shape.
    at: (f64, f64),
    size: (f64, f64),
}

struct SvgEdge {
    path: String,
    class: String,
    label: String,
    label_at: (f64, f64),
    note: String,
}

#[derive(Template)]
#[template(path = "view.svg", escape = "html")]
struct SvgDrawing {
    size: (f64, f64),
    figures: Vec<SvgNode>,
    lines: Vec<SvgEdge>,
}

/// No font is at hand, so this errs on the wide side.
fn width_of(text: &str) -> f64 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 't' | 'f' | 'r' | ' ' | '.' | ',' | ':' | '"' => 4.5,
        'm' | 'w' | 'M' | 'W' => 11.5,
        _ if c >= '\u{2e80}' => 13.0,
        _ if c.is_uppercase() => 9.0,
        _ => 7.5,
    };
    text.chars().map(width).sum()
}

fn figure(view: &GraphView, node: &ViewNode) -> SvgNode {
    let (shape, caption) = (shape(view, node), caption(node));
    let size = match shape {
        NodeShape::Circle | NodeShape::Triangle => (width_of(&caption) + 26.0, 18.0),
        _ => (width_of(&caption) + 28.0, 32.0),
    };
    SvgNode {
        shape,
        caption,
        note: plain(&node.path.join(" > "), 400),
        is_filled: !node.enabled,
        at: (0.0, 0.0),
        size,
    }
}

/// Returns a curve that leaves and enters sideways, through the points that keep it clear of nodes.
fn curve(points: &[(f64, f64)]) -> String {
    let parts = points.windows(2).map(|pair| {
        let [(x0, y0), (x1, y1)] = [pair[0], pair[1]];
        let middle = f64::midpoint(x0, x1);
        format!("C{middle:.0} {y0:.0} {middle:.0} {y1:.0} {x1:.0} {y1:.0}")
    });
    points.iter().take(1).map(|(x, y)| format!("M{x:.0} {y:.0}")).chain(parts).collect()
}

fn route(from: &NodeLabel, to: &NodeLabel, points: &[Point]) -> String {
    let side = |node: &NodeLabel, towards: f64| {
        let x = node.x.unwrap_or_default();
        (x + (node.width / 2.0).copysign(towards - x), node.y.unwrap_or_default())
    };
    match points {
        [_, inner @ .., _] if !std::ptr::eq(from, to) && !inner.is_empty() => {
            let (start, end) = (side(from, inner[0].x), side(to, inner[inner.len() - 1].x));
            curve(
                &[start]
                    .into_iter()
                    .chain(inner.iter().map(|point| (point.x, point.y)))
                    .chain([end])
                    .collect::<Vec<_>>(),
            )
        }
        _ => {
            let (x, y) = (from.x.unwrap_or_default(), from.y.unwrap_or_default() + from.height / 2.0);
            format!("M{:.0} {y:.0}c0 18 20 18 20 0", x - 10.0)
        }
    }
}

/// Returns nothing if the view is too large.
pub fn svg(view: &GraphView) -> Option<String> {
    let arrows: Vec<_> = arrows(view).collect();
    if arrows.len() > MOST_ARROWS {
        return None;
    }
    let mut figures: Vec<SvgNode> = view.nodes.iter().map(|node| figure(view, node)).collect();
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (node, figure) in view.nodes.iter().zip(&figures) {
        graph.set_node(
            node.id.clone(),
            Some(NodeLabel { width: figure.size.0, height: figure.size.1, ..NodeLabel::default() }),
        );
    }
    let place = |id: &String| view.nodes.iter().position(|node| node.id == *id);
    let mut order: Vec<usize> = (0..arrows.len()).collect();
    order.sort_by_cached_key(|&number| (place(&arrows[number].edge.from), place(&arrows[number].edge.to)));
    for number in order {
        let arrow = &arrows[number];
        let (width, height) =
            if arrow.label.is_empty() { (0.0, 0.0) } else { (width_of(&arrow.label) * 0.85, 12.0) };
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(&arrow.edge.from, &arrow.edge.to, Some(label), Some(&number.to_string()));
    }
    let options = LayoutOptions {
        rankdir: RankDir::LR,
        nodesep: 10.0,
        edgesep: 6.0,
        ranksep: 70.0,
        marginx: MARGIN,
        marginy: MARGIN,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));
    for (node, figure) in view.nodes.iter().zip(&mut figures) {
        figure.at = graph.node(&node.id).and_then(|node| node.x.zip(node.y))?;
    }
    let mut corners: Vec<_> =
        figures.iter().map(|each| (each.at.0 + each.size.0 / 2.0, each.at.1 + each.size.1 / 2.0)).collect();
    let mut lines = Vec::new();
    for (number, arrow) in arrows.iter().enumerate() {
        let edge = arrow.edge;
        let (from, to, laid) = (
            graph.node(&edge.from)?,
            graph.node(&edge.to)?,
            graph.edge(&edge.from, &edge.to, Some(&number.to_string()))?,
        );
        let label_at = laid.x.zip(laid.y).unwrap_or_default();
        corners.extend(
            laid.points
                .iter()
                .map(|point| (point.x, point.y))
                .chain([(label_at.0 + laid.width / 2.0, label_at.1)]),
        );
        lines.push(SvgEdge {
            path: route(from, to, &laid.points),
            class: format!(
                "{} {}",
                if arrow.is_dashed { "dashed" } else { "solid" },
                edge.effect.as_deref().unwrap_or_default()
            ),
            label: arrow.label.clone(),
            label_at,
            note: edge
                .after
                .iter()
                .map(|steps| plain(&format!("After: {}", steps.join("; ")), 1000))
                .collect(),
        });
    }
    let (width, height) = corners
        .into_iter()
        .fold((0.0, 0.0), |(right, bottom): (f64, f64), (x, y)| (right.max(x), bottom.max(y)));
    Some(format!(
        "{}\n",
        SvgDrawing { size: ((width + MARGIN).ceil(), (height + MARGIN).ceil()), figures, lines }
    ))
}
