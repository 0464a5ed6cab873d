//! Prepares the pages of the views. Each is a drawing, or an outline where a drawing would be too large to read.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use statewalk_model::{EdgeKind, EventFlowGraph, GraphView, NodeKind, ViewName};

use super::name;
use crate::{RunReport, dot, quoted, svg};

const MOST_DRAWN_EDGES: usize = 260;
const MOST_DOT_BYTES: usize = 250_000;
const MOST_ENTRIES: usize = 2000;

/// The CSS class of a symbol, and what the symbol means.
type LegendEntry = (&'static str, &'static str);

const WINDOWS: [LegendEntry; 2] = [("box", "window"), ("double", "modal window")];
const CONTROLS: [LegendEntry; 3] =
    [("circle", "menu item"), ("triangle", "other control"), ("filled", "disabled at the start")];

pub struct ViewPage {
    pub id: String,
    pub title: &'static str,
    pub purpose: &'static str,
    pub legend: Vec<LegendEntry>,
    /// The drawing and its DOT text are `data:` addresses.
    pub svg: Option<String>,
    pub dot: Option<String>,
    pub command: String,
    /// Each window, with what it holds or leads to, and how many more there are.
    pub outline: Vec<(String, Vec<String>, usize)>,
    pub size: (usize, usize),
}

fn about(view: ViewName) -> (&'static str, &'static str, Vec<LegendEntry>) {
    let regui = |lines: &[LegendEntry]| [&WINDOWS[..], &CONTROLS, lines].concat();
    let edges = [("solid", "holds"), ("dashed", "gives access to")];
    match view {
        ViewName::Tree => {
            ("Tree", "Every window, with its menus and controls.", regui(&[("solid", "holds")]))
        }
        ViewName::Navigation => {
            ("Navigation", "The windows, and the controls on the way to each.", regui(&edges))
        }
        ViewName::Windows => (
            "Windows",
            "Which window can be opened from which.",
            [&WINDOWS[..], &[("solid", "opens")]].concat(),
        ),
        ViewName::Disabled => {
            ("Disabled", "What is disabled at the start, and the way to it.", regui(&edges))
        }
        ViewName::Dependencies => {
            let lines = [
                ("solid", "holds"),
                ("dashed enables", "enables"),
                ("dashed disables", "disables"),
                ("dashed", "changes"),
            ];
            ("Dependencies", "What using one control does to another.", regui(&lines))
        }
        ViewName::EventFlow => {
            let marks = [
                ("oval", "event"),
                ("oval double", "on offer as its window opens"),
                ("solid", "may be followed by, or opens"),
            ];
            ("Event flow", "Which event can come right after which.", [&WINDOWS[..], &marks].concat())
        }
        _ => (
            "Integration",
            "Which modal window is opened from which.",
            [&WINDOWS[..], &[("solid", "opens")]].concat(),
        ),
    }
}

fn address(kind: &str, text: &str) -> String {
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(text))
}

fn outline(view: &GraphView) -> Vec<(String, Vec<String>, usize)> {
    let nodes: HashMap<_, _> = view.nodes.iter().map(|node| (&node.id, node)).collect();
    let (mut owners, mut leads) = (HashMap::new(), HashMap::<_, Vec<String>>::new());
    for edge in &view.edges {
        let to = name(&nodes[&edge.to].name);
        match edge.kind {
            EdgeKind::Contains => _ = owners.entry(&edge.to).or_insert(&edge.from),
            EdgeKind::GivesAccess if nodes[&edge.to].kind != NodeKind::Window => {}
            EdgeKind::Follows => {}
            _ => leads
                .entry(&edge.from)
                .or_default()
                .push(edge.effect.as_ref().map_or(to.clone(), |effect| format!("{to} ({effect})"))),
        }
    }
    let entry = |node: &statewalk_model::ViewNode| {
        let own = if node.first.is_some() { name(&node.name) } else { name(&node.path.join(" > ")) };
        let own = if node.enabled { own } else { own + " (disabled)" };
        leads.get(&node.id).map_or(own.clone(), |leads| super::said(&format!("{own} → {}", leads.join(", "))))
    };
    let windows: Vec<_> = view.nodes.iter().filter(|node| node.kind == NodeKind::Window).collect();
    let mut held = HashMap::<_, Vec<_>>::new();
    view.nodes.iter().for_each(|node| {
        held.entry(node.window.as_ref().or(owners.get(&node.id).copied())).or_default().push(node)
    });
    let most =
        if nodes.len() <= MOST_ENTRIES { MOST_ENTRIES } else { (MOST_ENTRIES / windows.len().max(1)).max(4) };
    let section = |window: &&statewalk_model::ViewNode| {
        let held = held.get(&Some(&window.id)).map_or(&[][..], Vec::as_slice);
        (
            entry(window),
            held.iter().take(most).map(|node| entry(node)).collect(),
            held.len().saturating_sub(most),
        )
    };
    windows.iter().map(section).collect()
}

impl ViewPage {
    pub fn all(report: &RunReport, flow: &EventFlowGraph) -> Vec<Self> {
        let page = |id: ViewName| {
            let view = GraphView::of_log(id, &report.analysis.model, &report.analysis.log, flow);
            let (title, purpose, legend) = about(id);
            let drawing =
                (view.edges.len().max(view.nodes.len()) <= MOST_DRAWN_EDGES).then(|| svg(&view)).flatten();
            Self {
                id: id.to_string(),
                title,
                purpose,
                legend,
                outline: if drawing.is_some() { Vec::new() } else { outline(&view) },
                svg: drawing.map(|svg| address("image/svg+xml", &svg)),
                dot: Some(dot(&view))
                    .filter(|dot| dot.len() <= MOST_DOT_BYTES)
                    .map(|dot| address("text/vnd.graphviz", &dot)),
                command: format!("statewalk export {} --view {id} --format graphml", quoted(&report.folder)),
                size: (view.nodes.len(), view.edges.len()),
            }
        };
        use ViewName::*;
        [Tree, Navigation, Windows, Disabled, Dependencies, EventFlow, Integration].map(page).into()
    }
}
