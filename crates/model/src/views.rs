//! Graphs of a run for people and other programs, in one shape that every format can write.

use std::collections::BTreeSet;

use serde::Serialize;
use statewalk_ui::{Role, is_default};

use crate::rebuild::Records;
use crate::{Abstraction, Flow, Journal, Model, Stand, Survey};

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

#[derive(Clone, Debug, Default, Serialize)]
pub struct Node {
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
    /// For a window of the navigation machine, whether it may have a way out that the run did not take.
    #[serde(skip)]
    pub is_unexplored: bool,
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
pub struct Edge {
    pub from: String,
    pub to: String,
    pub kind: EdgeKind,
    pub effect: Option<String>,
    /// The step that goes along it.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// For a dependency, the fewest steps from a reset after which it was seen.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<Vec<String>>,
    /// For a control that leads to a window, whether its own can then no longer be used.
    #[serde(skip_serializing_if = "is_default")]
    pub leaves: bool,
}

impl Edge {
    pub fn new(from: String, kind: EdgeKind, to: String) -> Self {
        Self { from, to, kind, effect: None, name: String::new(), after: None, leaves: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    /// A window is drawn around what it contains.
    #[default]
    Nested,
    /// Each kind of element has a shape, and containing is an edge.
    Regui,
}

#[derive(Debug, Default, Serialize)]
pub struct View {
    pub nodes: Vec<Node>,
    pub edges: BTreeSet<Edge>,
    #[serde(skip)]
    pub notation: Notation,
}

impl View {
    pub fn of<'a>(name: ViewName, records: impl Records<'a>, abstraction: Abstraction) -> Self {
        let inventory = || Model::inventory(records.clone(), abstraction);
        let of_journal = |draw: fn(&Model, &Journal) -> Self| {
            let (model, journal) = Model::with_journal(records.clone(), abstraction);
            draw(&model, &journal)
        };
        match name {
            ViewName::Screens => of_journal(|model, journal| {
                Self::map(model, journal, NodeKind::Screen, |stand| format!("s{}", stand.screen.0))
            }),
            ViewName::States => of_journal(|model, journal| {
                Self::map(model, journal, NodeKind::State, |stand| format!("s{}", stand.state.0))
            }),
            ViewName::Tree => inventory().tree(),
            ViewName::Navigation => inventory().navigation(),
            ViewName::Windows => inventory().windows(),
            ViewName::Disabled => inventory().disabled(),
            ViewName::Dependencies => inventory().dependencies(),
            ViewName::EventFlow => {
                of_journal(|model, journal| Self::event_flow(&Flow::of(model, journal), journal))
            }
            ViewName::Integration => {
                of_journal(|model, journal| Self::integration(&Flow::of(model, journal)))
            }
        }
    }

    /// Those of ReGUI and of Memon, from what has been drawn already.
    pub fn all(survey: &Survey, flow: &Flow) -> [(ViewName, Self); 7] {
        let inventory = &survey.inventory;
        [
            (ViewName::Tree, inventory.tree()),
            (ViewName::Navigation, inventory.navigation()),
            (ViewName::Windows, inventory.windows()),
            (ViewName::Disabled, inventory.disabled()),
            (ViewName::Dependencies, inventory.dependencies()),
            (ViewName::EventFlow, Self::event_flow(flow, &survey.journal)),
            (ViewName::Integration, Self::integration(flow)),
        ]
    }

    fn join(&mut self, from: String, kind: EdgeKind, to: String) {
        self.edges.insert(Edge::new(from, kind, to));
    }

    fn map(model: &Model, journal: &Journal, kind: NodeKind, id: impl Fn(&Stand) -> String) -> Self {
        let (mut view, mut known) = (Self::default(), BTreeSet::new());
        for stand in journal.stands().filter(|stand| known.insert(id(stand))) {
            let name = &model.screens[&stand.screen].name;
            view.nodes.push(Node { kind, modal: stand.is_modal, ..named(id(stand), name) });
        }
        for (from, stride) in journal.episodes.iter().flat_map(|episode| episode.steps()) {
            let (from, to, event) = (id(from), id(&stride.to), &journal.events[&stride.event]);
            if event.is_of_the_app() && (from != to || kind == NodeKind::State) {
                view.edges
                    .insert(Edge { name: event.to_string(), ..Edge::new(from, EdgeKind::GivesAccess, to) });
            }
        }
        view
    }

    fn windows(flow: &Flow) -> Self {
        let nodes = flow.components.iter().enumerate().map(|(index, component)| Node {
            kind: NodeKind::Window,
            modal: index != Flow::MAIN,
            ..named(window_id(index), &component.name)
        });
        Self { nodes: nodes.collect(), ..Self::default() }
    }

    fn integration(flow: &Flow) -> Self {
        let mut view = Self::windows(flow);
        for (index, component) in flow.components.iter().enumerate() {
            for &child in &component.invokes {
                view.join(window_id(index), EdgeKind::GivesAccess, window_id(child));
            }
        }
        view
    }

    fn event_flow(flow: &Flow, journal: &Journal) -> Self {
        let mut view = Self::windows(flow);
        let id = |index: usize| format!("e{}", flow.vertices[index].event.0);
        for (index, vertex) in flow.vertices.iter().enumerate() {
            let event = &journal.events[&vertex.event];
            view.nodes.push(Node {
                kind: if event.role() == Some(Role::MenuItem) {
                    NodeKind::MenuItem
                } else {
                    NodeKind::Control
                },
                path: event.path.clone(),
                class: vertex.class.map(|class| class.to_string()),
                first: Some(flow.components[vertex.component].first.contains(&index)),
                ..named(id(index), &event.to_string())
            });
            view.join(window_id(vertex.component), EdgeKind::Contains, id(index));
            vertex.follows.iter().for_each(|&next| view.join(id(index), EdgeKind::Follows, id(next)));
            vertex
                .invokes
                .iter()
                .for_each(|&child| view.join(id(index), EdgeKind::GivesAccess, window_id(child)));
        }
        view
    }
}

fn named(id: String, name: &str) -> Node {
    Node { id, name: name.to_owned(), path: vec![name.to_owned()], enabled: true, ..Node::default() }
}

fn window_id(component: usize) -> String {
    format!("w{component}")
}
