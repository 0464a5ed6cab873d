//! Draws graphs of a run for people and other programs, in one shape that every format can write.

mod flow;
mod regui;

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::Serialize;
use statewalk_ui::{Role, is_default};

use crate::log::LogDetails;
use crate::rebuild::TraceLines;
use crate::{AbstractionSettings, Model, ScreenSummary, StepLog};
use regui::ReguiViews;

pub use flow::{EventClass, EventFlowGraph, FlowComponent, FlowVertex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ViewName {
    Screens,
    States,
    Tree,
    Navigation,
    Windows,
    Disabled,
    Dependencies,
    EventFlow,
    Integration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NodeKind {
    Window,
    MenuItem,
    #[default]
    Control,
    Screen,
    State,
}

impl NodeKind {
    pub(crate) fn of_control(role: Option<Role>) -> Self {
        if role == Some(Role::MenuItem) { Self::MenuItem } else { Self::Control }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ViewNode {
    pub id: String,
    pub kind: NodeKind,
    pub name: String,
    pub path: Vec<String>,
    pub enabled: bool,
    pub modal: bool,
    /// For a control in one of ReGUI's views, its window.
    #[serde(skip_serializing_if = "is_default")]
    pub window: Option<String>,
    /// For an event that was tried, Memon's class of it.
    #[serde(skip_serializing_if = "is_default")]
    pub class: Option<String>,
    /// For an event, whether it is available when its window opens.
    #[serde(skip_serializing_if = "is_default")]
    pub first: Option<bool>,
    /// For a window, a screen or a state, whether it may have a way out that the run did not take.
    #[serde(skip)]
    pub is_unexplored: bool,
}

impl ViewNode {
    pub fn new(id: String, kind: NodeKind, name: &str) -> Self {
        let (name, path) = (name.to_owned(), vec![name.to_owned()]);
        Self { id, kind, name, path, enabled: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EdgeKind {
    Contains,
    GivesAccess,
    Updates,
    Follows,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct ViewEdge {
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
    pub effect: Option<String>,
    /// The step that goes along it.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// For a dependency, the fewest steps from the start that are known to show it.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<Vec<String>>,
    /// For a control that leads to a window, whether its own can then no longer be used.
    #[serde(skip_serializing_if = "is_default")]
    pub leaves: bool,
}

/// The fewest steps after which a dependency was seen.
pub struct DependencyPath {
    /// The dependency's edge, without its `after`.
    pub edge: ViewEdge,
    /// Each step comes after those that opened menus before it. The last is also followed by those that showed its effect.
    pub steps: Vec<Vec<statewalk_ui::Step>>,
    pub descriptions: Vec<String>,
}

impl DependencyPath {
    pub fn all<'a>(lines: impl TraceLines<'a>, abstraction: AbstractionSettings) -> Vec<Self> {
        let details = LogDetails { windows: true, ..LogDetails::default() };
        ReguiViews::of(&Model::with_details(lines, abstraction, details).1).dependency_paths()
    }
}

impl ViewEdge {
    pub fn new(from: String, kind: EdgeKind, to: String) -> Self {
        Self { from, to, kind, effect: None, name: String::new(), after: None, leaves: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiagramNotation {
    /// A window is drawn around what it contains.
    #[default]
    Nested,
    /// Each kind of element has a shape, and containing is an edge.
    Regui,
}

#[derive(Debug, Default, Serialize)]
pub struct GraphView {
    pub nodes: Vec<ViewNode>,
    pub edges: BTreeSet<ViewEdge>,
    #[serde(skip)]
    pub notation: DiagramNotation,
}

impl GraphView {
    /// Rebuilds as much of a run as this view needs, and draws it.
    pub fn of<'a>(name: ViewName, lines: impl TraceLines<'a>, abstraction: AbstractionSettings) -> Self {
        let has_flow = matches!(name, ViewName::EventFlow | ViewName::Integration);
        let events = has_flow || matches!(name, ViewName::Screens | ViewName::States);
        let details = LogDetails { events, windows: !events, ..LogDetails::default() };
        let (model, log) = Model::with_details(lines, abstraction, details);
        let flow = if has_flow { EventFlowGraph::of(&model, &log) } else { EventFlowGraph::default() };
        Self::of_log(name, &model, &log, &flow)
    }

    /// Draws a view of a log that has the details for it, as that of a [`RunAnalysis`](crate::RunAnalysis) has.
    pub fn of_log(name: ViewName, model: &Model, log: &StepLog, flow: &EventFlowGraph) -> Self {
        match name {
            ViewName::Screens => Self::map(model, log, NodeKind::Screen),
            ViewName::States => Self::map(model, log, NodeKind::State),
            ViewName::Tree => ReguiViews::of(log).tree(),
            ViewName::Navigation => ReguiViews::of(log).navigation(),
            ViewName::Windows => ReguiViews::of(log).windows(),
            ViewName::Disabled => ReguiViews::of(log).disabled(),
            ViewName::Dependencies => ReguiViews::of(log).dependencies(),
            ViewName::EventFlow => Self::event_flow(flow, log),
            ViewName::Integration => Self::integration(flow),
        }
    }

    /// Draws the navigation graph as in figure 18 of ReGUI's paper. A window leads to each control that opens another
    /// window, and straight to each window that it returns to. The main window comes first.
    pub fn navigation_machine<'a>(lines: impl TraceLines<'a>, abstraction: AbstractionSettings) -> Self {
        let details = LogDetails { windows: true, ..LogDetails::default() };
        ReguiViews::of(&Model::with_details(lines, abstraction, details).1).navigation_machine()
    }

    fn join(&mut self, from: String, kind: EdgeKind, to: String) {
        self.edges.insert(ViewEdge::new(from, kind, to));
    }

    fn map(model: &Model, log: &StepLog, kind: NodeKind) -> Self {
        let id = |summary: &ScreenSummary| match kind {
            NodeKind::Screen => format!("s{}", summary.screen.0),
            _ => format!("s{}", summary.state.0),
        };
        let (mut view, unexplored) = (Self::default(), log.with_untried_controls(id));
        for summary in log.summaries().unique_by(|summary| id(summary)) {
            let node = ViewNode::new(id(summary), kind, &model.screens[&summary.screen].name);
            view.nodes.push(ViewNode {
                modal: summary.is_modal,
                is_unexplored: unexplored.contains(&node.id),
                ..node
            });
        }
        for (from, logged) in log.transitions() {
            let (from, to, event) = (id(from), id(&logged.to), &log.events[&logged.event]);
            if event.is_of_the_app() && (from != to || kind == NodeKind::State) {
                let edge = ViewEdge::new(from, EdgeKind::GivesAccess, to);
                view.edges.insert(ViewEdge { name: event.to_string(), ..edge });
            }
        }
        view
    }

    fn windows(flow: &EventFlowGraph) -> Self {
        let nodes = flow.components.iter().enumerate().map(|(index, component)| ViewNode {
            modal: index != EventFlowGraph::MAIN,
            ..ViewNode::new(window_id(index), NodeKind::Window, &component.name)
        });
        Self { nodes: nodes.collect(), ..Self::default() }
    }

    fn integration(flow: &EventFlowGraph) -> Self {
        let mut view = Self::windows(flow);
        for (index, component) in flow.components.iter().enumerate() {
            for &child in &component.invokes {
                view.join(window_id(index), EdgeKind::GivesAccess, window_id(child));
            }
        }
        view
    }

    fn event_flow(flow: &EventFlowGraph, log: &StepLog) -> Self {
        let mut view = Self::windows(flow);
        let id = |index: usize| format!("e{}", flow.vertices[index].event.0);
        for (index, vertex) in flow.vertices.iter().enumerate() {
            let event = &log.events[&vertex.event];
            view.nodes.push(ViewNode {
                path: event.path.clone(),
                class: vertex.class.map(|class| class.to_string()),
                first: Some(flow.components[vertex.component].first.contains(&index)),
                ..ViewNode::new(id(index), NodeKind::of_control(event.role()), &event.to_string())
            });
            view.join(window_id(vertex.component), EdgeKind::Contains, id(index));
            vertex.follows.iter().for_each(|&next| view.join(id(index), EdgeKind::Follows, id(next)));
            for &child in &vertex.invokes {
                view.join(id(index), EdgeKind::GivesAccess, window_id(child));
            }
        }
        view
    }
}

fn window_id(component: usize) -> String {
    format!("w{component}")
}
