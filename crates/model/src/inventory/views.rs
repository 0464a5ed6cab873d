//! ReGUI's tree and its four graphs.

use std::collections::BTreeSet;

use super::{Inventory, Place};
use crate::{Edge, EdgeKind, Node, NodeKind, Notation, View};

impl Inventory {
    fn id(&self, place: Place) -> String {
        format!("n{}", self.elements[place].id)
    }

    fn edge(&self, from: Place, kind: EdgeKind, to: Place) -> Edge {
        Edge::new(self.id(from), kind, self.id(to))
    }

    fn is_disabled_at_start(&self, place: Place) -> bool {
        self.elements[place].at_start.is_some_and(|condition| condition.disabled)
    }

    fn is_window(&self, place: Place) -> bool {
        self.elements[place].kind == NodeKind::Window
    }

    /// The first window is in every view, even where nothing else is.
    fn view(&self, mut places: BTreeSet<Place>, edges: BTreeSet<Edge>) -> View {
        places.extend((!self.elements.is_empty()).then_some(0));
        View {
            nodes: places.into_iter().map(|place| self.node(place)).collect(),
            edges,
            notation: Notation::Regui,
        }
    }

    fn node(&self, place: Place) -> Node {
        let element = &self.elements[place];
        Node {
            id: self.id(place),
            kind: element.kind,
            name: element.name.clone(),
            path: element.path.clone(),
            enabled: !self.is_disabled_at_start(place),
            modal: element.is_modal,
            window: (!self.is_window(place)).then(|| self.id(element.window)),
            ..Node::default()
        }
    }

    /// The controls, each with all that leads to it from its window.
    fn with_ways(&self, controls: impl IntoIterator<Item = Place>) -> (BTreeSet<Place>, BTreeSet<Edge>) {
        let (mut places, mut edges) = (BTreeSet::new(), BTreeSet::new());
        let mut open: Vec<Place> = controls.into_iter().collect();
        while let Some(place) = open.pop() {
            let element = &self.elements[place];
            if places.insert(place) && !self.is_window(place) {
                edges.insert(match element.shown_by {
                    Some(shower) => self.edge(shower, EdgeKind::GivesAccess, place),
                    None => self.edge(element.window, EdgeKind::Contains, place),
                });
                open.extend([element.window].into_iter().chain(element.shown_by));
            }
        }
        (places, edges)
    }

    pub(crate) fn tree(&self) -> View {
        let controls = self.elements.iter().enumerate().filter(|(place, _)| !self.is_window(*place));
        let edges = controls.map(|(place, control)| {
            self.edge(
                control.shown_by.filter(|_| control.is_in_menu).unwrap_or(control.window),
                EdgeKind::Contains,
                place,
            )
        });
        self.view((0..self.elements.len()).collect(), edges.collect())
    }

    pub(crate) fn navigation(&self) -> View {
        let ends = self.accesses.keys().flat_map(|&(own, control, window)| [own, control, window]);
        let (places, mut edges) = self.with_ways(ends);
        for (&(own, control, window), access) in &self.accesses {
            let edge = self.edge(control, EdgeKind::GivesAccess, window);
            if ![true, false].iter().any(|&leaves| edges.contains(&Edge { leaves, ..edge.clone() })) {
                edges.insert(Edge { leaves: access.leaves, ..edge });
            }
            // A header's link stands on many pages.
            if own != self.elements[control].window && self.elements[control].shown_by.is_none() {
                edges.insert(self.edge(own, EdgeKind::Contains, control));
            }
        }
        self.view(places, edges)
    }

    /// The navigation graph as ReGUI's figure 18 has it: a window leads to each control that opens another, and straight
    /// back to a window that it returns to. The main window comes first.
    pub fn machine(&self) -> View {
        let windows =
            self.accesses.keys().map(|&(own, _, window)| (own, window)).chain(self.escapes.iter().copied());
        let places = windows.flat_map(|(from, to)| [from, to]).chain(self.main).collect();
        let escapes = self.escapes.iter().map(|&(from, to)| self.edge(from, EdgeKind::GivesAccess, to));
        let (mut view, main) = (self.view(places, escapes.collect()), self.main.map(|main| self.id(main)));
        let untried = self.exits.iter().filter(|&(_, was_tried)| !was_tried).map(|(&(window, _), _)| window);
        let unexplored: BTreeSet<_> =
            untried.chain(self.files.iter().copied()).map(|window| self.id(window)).collect();
        view.nodes.iter_mut().for_each(|node| node.is_unexplored = unexplored.contains(&node.id));
        view.nodes.sort_by_key(|node| Some(&node.id) != main.as_ref());
        for (&(own, control, window), access) in &self.accesses {
            let mut way = vec![self.id(own), self.id(window)];
            if access.opens {
                // Each window has its own "Back".
                let id = self.id(own) + &self.id(control);
                let is_new = view.nodes.last().is_none_or(|last| last.id != id);
                view.nodes.extend(is_new.then(|| Node { id: id.clone(), ..self.node(control) }));
                way.insert(1, id);
            }
            view.edges.extend(
                way.windows(2).map(|ends| Edge::new(ends[0].clone(), EdgeKind::GivesAccess, ends[1].clone())),
            );
        }
        view
    }

    pub(crate) fn windows(&self) -> View {
        let openings = self.accesses.iter().filter(|(_, access)| access.opens);
        let edges = openings.map(|(&(own, _, window), _)| self.edge(own, EdgeKind::GivesAccess, window));
        self.view((0..self.elements.len()).filter(|&place| self.is_window(place)).collect(), edges.collect())
    }

    pub(crate) fn disabled(&self) -> View {
        let (places, edges) =
            self.with_ways((0..self.elements.len()).filter(|&place| self.is_disabled_at_start(place)));
        self.view(places, edges)
    }

    pub(crate) fn dependencies(&self) -> View {
        let ends = self.dependencies.keys().flat_map(|&(source, target, _)| [source, target]);
        let controls = ends.clone().filter(|&place| !self.is_window(place));
        let holds = controls
            .clone()
            .map(|control| self.edge(self.elements[control].window, EdgeKind::Contains, control));
        let updates = self.dependencies.iter().map(|(&(source, target, effect), path)| Edge {
            effect: Some(effect.to_owned()),
            after: Some(path.clone()),
            ..self.edge(source, EdgeKind::Updates, target)
        });
        let places = ends.chain(controls.map(|control| self.elements[control].window));
        self.view(places.collect(), holds.chain(updates).collect())
    }
}
