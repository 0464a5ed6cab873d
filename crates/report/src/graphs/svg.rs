//! Draws a view as SVG with no other program. The dagre crate lays it out from left to right.

use askama::Template;
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};
use itertools::{Itertools, chain};
use statewalk_model::{GraphView, ViewNode};

use super::{DrawnEdge, NodeShape, arrows, caption, plain, shape};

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
    let note = plain(&node.path.join(" > "), 400);
    SvgNode { shape, caption, note, is_filled: !node.enabled, at: (0.0, 0.0), size }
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
            let through = inner.iter().map(|point| (point.x, point.y));
            curve(&chain!([start], through, [end]).collect_vec())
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
        let (width, height) = figure.size;
        graph.set_node(node.id.clone(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    let place = |id: &String| view.nodes.iter().position(|node| node.id == *id);
    let ends = |(_, arrow): &(usize, &DrawnEdge<'_>)| (place(&arrow.edge.from), place(&arrow.edge.to));
    for (number, arrow) in arrows.iter().enumerate().sorted_by_cached_key(ends) {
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
    for (number, DrawnEdge { edge, label, is_dashed }) in arrows.into_iter().enumerate() {
        let laid = graph.edge(&edge.from, &edge.to, Some(&number.to_string()))?;
        let label_at = laid.x.zip(laid.y).unwrap_or_default();
        corners.extend(laid.points.iter().map(|point| (point.x, point.y)));
        corners.push((label_at.0 + laid.width / 2.0, label_at.1));
        let path = route(graph.node(&edge.from)?, graph.node(&edge.to)?, &laid.points);
        let stroke = if is_dashed { "dashed" } else { "solid" };
        let class = format!("{stroke} {}", edge.effect.as_deref().unwrap_or_default());
        let note = edge.after.iter().map(|steps| plain(&format!("After: {}", steps.join("; ")), 1000));
        lines.push(SvgEdge { path, class, label, label_at, note: note.collect() });
    }
    let width = corners.iter().map(|&(x, _)| x).fold(0.0, f64::max);
    let height = corners.iter().map(|&(_, y)| y).fold(0.0, f64::max);
    let size = ((width + MARGIN).ceil(), (height + MARGIN).ceil());
    Some(format!("{}\n", SvgDrawing { size, figures, lines }))
}
