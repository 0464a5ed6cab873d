//! Prepares the pages of the views. Each is a drawing, or an outline where a drawing would be too large to read.

use std::collections::HashMap;

use itertools::Itertools;
use statewalk_model::{EdgeKind, EventFlowGraph, GraphView, NodeKind, ViewName, ViewNode};

use super::{address, name, said};
use crate::{RunReport, dot, quoted, svg};

const MOST_DRAWN_EDGES: usize = 260;
const MOST_DOT_BYTES: usize = 250_000;
const MOST_ENTRIES: usize = 2000;
/// How many of the things that an entry leads to are named.
const MOST_LEADS: usize = 8;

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

/// Returns the views that the report shows, each with its title, purpose and legend.
fn views() -> [(ViewName, &'static str, &'static str, Vec<LegendEntry>); 7] {
    use ViewName::{Dependencies, Disabled, EventFlow, Integration, Navigation, Tree, Windows};
    let windows = |lines: &[LegendEntry]| [&WINDOWS, lines].concat();
    let regui = |lines: &[LegendEntry]| [&WINDOWS[..], &CONTROLS, lines].concat();
    let (holds, opens) = (("solid", "holds"), ("solid", "opens"));
    let access = [holds, ("dashed", "gives access to")];
    let changes =
        [holds, ("dashed enables", "enables"), ("dashed disables", "disables"), ("dashed", "changes")];
    let flow = [
        ("oval", "event"),
        ("oval double", "on offer as its window opens"),
        ("solid", "may be followed by, or opens"),
    ];
    [
        (Tree, "Tree", "Every window, with its menus and controls.", regui(&[holds])),
        (Navigation, "Navigation", "The windows, and the controls on the way to each.", regui(&access)),
        (Windows, "Windows", "Which window can be opened from which.", windows(&[opens])),
        (Disabled, "Disabled", "What is disabled at the start, and the way to it.", regui(&access)),
        (Dependencies, "Dependencies", "What using one control does to another.", regui(&changes)),
        (EventFlow, "Event flow", "Which event can come right after which.", windows(&flow)),
        (Integration, "Integration", "Which modal window is opened from which.", windows(&[opens])),
    ]
}

fn outline(view: &GraphView) -> Vec<(String, Vec<String>, usize)> {
    let nodes: HashMap<_, _> = view.nodes.iter().map(|node| (&node.id, node)).collect();
    let (mut owners, mut leads) = (HashMap::new(), HashMap::<_, Vec<String>>::new());
    for edge in &view.edges {
        let to = name(&nodes[&edge.to].name);
        let lead = || edge.effect.as_ref().map_or(to.clone(), |effect| format!("{to} ({effect})"));
        match edge.kind {
            EdgeKind::Contains => _ = owners.entry(&edge.to).or_insert(&edge.from),
            EdgeKind::GivesAccess if nodes[&edge.to].kind != NodeKind::Window => {}
            _ => leads.entry(&edge.from).or_default().push(lead()),
        }
    }
    let entry = |node: &ViewNode| {
        let own = if node.first.is_some() { name(&node.name) } else { name(&node.path.join(" > ")) };
        let own = if node.enabled { own } else { own + " (disabled)" };
        let Some(leads) = leads.get(&node.id) else { return own };
        let listed = said(&format!("{own} → {}", leads.iter().take(MOST_LEADS).join(", ")));
        if leads.len() > MOST_LEADS {
            format!("{listed}, and {} more", leads.len() - MOST_LEADS)
        } else {
            listed
        }
    };
    let windows: Vec<_> = view.nodes.iter().filter(|node| node.kind == NodeKind::Window).collect();
    let held =
        view.nodes.iter().into_group_map_by(|node| node.window.as_ref().or(owners.get(&node.id).copied()));
    let most =
        if nodes.len() <= MOST_ENTRIES { MOST_ENTRIES } else { (MOST_ENTRIES / windows.len().max(1)).max(4) };
    let section = |window: &&ViewNode| {
        let held = held.get(&Some(&window.id)).map_or(&[][..], Vec::as_slice);
        let listed = held.iter().take(most).map(|node| entry(node)).collect();
        (entry(window), listed, held.len().saturating_sub(most))
    };
    windows.iter().map(section).collect()
}

impl ViewPage {
    pub fn all(report: &RunReport, flow: &EventFlowGraph) -> Vec<Self> {
        let pages = views().map(|(id, title, purpose, legend)| {
            let view = GraphView::of_log(id, &report.analysis.model, &report.analysis.log, flow);
            let dot = dot(&view);
            let drawing =
                (view.edges.len().max(view.nodes.len()) <= MOST_DRAWN_EDGES).then(|| svg(&view)).flatten();
            Self {
                id: id.to_string(),
                title,
                purpose,
                legend,
                outline: if drawing.is_some() { Vec::new() } else { outline(&view) },
                svg: drawing.map(|svg| address("image/svg+xml", &svg)),
                dot: (dot.len() <= MOST_DOT_BYTES).then(|| address("text/vnd.graphviz", &dot)),
                command: format!("statewalk export {} --view {id} --format graphml", quoted(&report.folder)),
                size: (view.nodes.len(), view.edges.len()),
            }
        });
        pages.into()
    }
}
