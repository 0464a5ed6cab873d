//! ReGUI's tree and its four graphs, drawn from the window effects in the log.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use statewalk_ui::{Digest, Step};

use super::{DependencyPath, DiagramNotation, EdgeKind, GraphView, NodeKind, ViewEdge, ViewNode};
use crate::log::windows::{ControlDependency, ElementIndex, GuiElement, WindowAccess, WindowEffect};
use crate::{StepLog, TakenStep};

pub(super) struct ReguiViews<'l> {
    log: &'l StepLog,
    elements: &'l IndexMap<Digest, GuiElement>,
    /// Each comes with whether it ever opened a new window, and whether it left its own the first time.
    accesses: BTreeMap<WindowAccess, (bool, bool)>,
}

impl<'l> ReguiViews<'l> {
    pub fn of(log: &'l StepLog) -> Self {
        let mut accesses = BTreeMap::new();
        for effect in log.entries.iter().flat_map(|entry| &entry.window_effects) {
            if let WindowEffect::GivesAccess { access, opens, leaves } = *effect {
                accesses.entry(access).or_insert((opens, leaves)).0 |= opens;
            }
        }
        Self { log, elements: &log.elements.all, accesses }
    }

    fn id(&self, index: ElementIndex) -> String {
        format!("n{}", self.elements.keys()[index])
    }

    fn edge(&self, from: ElementIndex, kind: EdgeKind, to: ElementIndex) -> ViewEdge {
        ViewEdge::new(self.id(from), kind, self.id(to))
    }

    fn is_disabled_at_start(&self, index: ElementIndex) -> bool {
        self.elements[index].at_start.is_some_and(|state| state.disabled)
    }

    fn is_window(&self, index: ElementIndex) -> bool {
        self.elements[index].kind == NodeKind::Window
    }

    /// The first window is in every view, even where nothing else is.
    fn view(&self, mut indices: BTreeSet<ElementIndex>, edges: BTreeSet<ViewEdge>) -> GraphView {
        if !self.elements.is_empty() {
            indices.insert(0);
        }
        let nodes = indices.into_iter().map(|index| self.node(index)).collect();
        GraphView { nodes, edges, notation: DiagramNotation::Regui }
    }

    fn node(&self, index: ElementIndex) -> ViewNode {
        let element = &self.elements[index];
        ViewNode {
            path: element.path.clone(),
            enabled: !self.is_disabled_at_start(index),
            modal: element.is_modal,
            window: (!self.is_window(index)).then(|| self.id(element.window)),
            ..ViewNode::new(self.id(index), element.kind, &element.name)
        }
    }

    /// Returns the view of these elements, each with everything that leads to it from its window.
    fn with_paths(&self, mut open: Vec<ElementIndex>) -> GraphView {
        let (mut indices, mut edges) = (BTreeSet::new(), BTreeSet::new());
        while let Some(index) = open.pop() {
            let element = &self.elements[index];
            if indices.insert(index) && !self.is_window(index) {
                edges.insert(match element.shown_by {
                    Some(shower) => self.edge(shower, EdgeKind::GivesAccess, index),
                    None => self.edge(element.window, EdgeKind::Contains, index),
                });
                open.extend([element.window].into_iter().chain(element.shown_by));
            }
        }
        self.view(indices, edges)
    }

    pub fn tree(&self) -> GraphView {
        let controls = self.elements.values().enumerate().filter(|(index, _)| !self.is_window(*index));
        let edges = controls.map(|(index, control)| match control.shown_by {
            Some(opener) if control.is_in_menu => self.edge(opener, EdgeKind::Contains, index),
            _ => self.edge(control.window, EdgeKind::Contains, index),
        });
        self.view((0..self.elements.len()).collect(), edges.collect())
    }

    /// Marks the windows that offer a way out which was never tried, and those that show a file.
    fn mark_unexplored(&self, view: &mut GraphView) {
        let mut untried = self.log.elements.exits.clone();
        for entry in &self.log.entries {
            for effect in &entry.window_effects {
                if let (&WindowEffect::TakenIn(window), Some(step)) = (effect, &entry.step) {
                    untried.remove(&(window, step.event));
                }
            }
        }
        let unexplored = untried.iter().map(|(window, _)| window).chain(&self.log.elements.files);
        let unexplored: BTreeSet<_> = unexplored.map(|&window| self.id(window)).collect();
        view.nodes.iter_mut().for_each(|node| node.is_unexplored = unexplored.contains(&node.id));
    }

    pub fn navigation(&self) -> GraphView {
        let ends = self.accesses.keys().flat_map(|access| [access.from, access.control, access.to]);
        let mut view = self.with_paths(ends.collect());
        for (&WindowAccess { from, control, to }, &(_, leaves)) in &self.accesses {
            let edge = self.edge(control, EdgeKind::GivesAccess, to);
            if !view.edges.contains(&ViewEdge { leaves: !leaves, ..edge.clone() }) {
                view.edges.insert(ViewEdge { leaves, ..edge });
            }
            // A header's link stands on many pages.
            if from != self.elements[control].window && self.elements[control].shown_by.is_none() {
                view.edges.insert(self.edge(from, EdgeKind::Contains, control));
            }
        }
        self.mark_unexplored(&mut view);
        view
    }

    pub fn navigation_machine(&self) -> GraphView {
        let catalog = &self.log.elements;
        let effects = self.log.entries.iter().flat_map(|entry| &entry.window_effects);
        let escape = |effect: &WindowEffect| {
            if let WindowEffect::Escapes(from, to) = *effect { Some((from, to)) } else { None }
        };
        let escapes: BTreeSet<_> = effects.filter_map(escape).collect();
        let pairs =
            self.accesses.keys().map(|access| (access.from, access.to)).chain(escapes.iter().copied());
        let windows = pairs.flat_map(|(from, to)| [from, to]).chain(catalog.main).collect();
        let escapes = escapes.iter().map(|&(from, to)| self.edge(from, EdgeKind::GivesAccess, to));
        let (mut view, main) =
            (self.view(windows, escapes.collect()), catalog.main.map(|main| self.id(main)));
        self.mark_unexplored(&mut view);
        view.nodes.sort_by_key(|node| Some(&node.id) != main.as_ref());
        for (&WindowAccess { from, control, to }, &(opens, _)) in &self.accesses {
            let mut source = self.id(from);
            if opens {
                // Each window has its own "Back".
                let id = source.clone() + &self.id(control);
                if view.nodes.last().is_none_or(|last| last.id != id) {
                    view.nodes.push(ViewNode { id: id.clone(), ..self.node(control) });
                }
                view.join(std::mem::replace(&mut source, id.clone()), EdgeKind::GivesAccess, id);
            }
            view.join(source, EdgeKind::GivesAccess, self.id(to));
        }
        view
    }

    pub fn windows(&self) -> GraphView {
        let openings = self.accesses.iter().filter(|(_, (opens, _))| *opens);
        let edges = openings.map(|(access, _)| self.edge(access.from, EdgeKind::GivesAccess, access.to));
        self.view((0..self.elements.len()).filter(|&index| self.is_window(index)).collect(), edges.collect())
    }

    pub fn disabled(&self) -> GraphView {
        self.with_paths((0..self.elements.len()).filter(|&index| self.is_disabled_at_start(index)).collect())
    }

    /// Gives each dependency the fewest steps after which it was seen, and the first entry that shows it after so many.
    fn soonest(&self) -> BTreeMap<ControlDependency, (usize, usize)> {
        let mut soonest = BTreeMap::new();
        for (number, entry) in self.log.entries.iter().enumerate() {
            for effect in &entry.window_effects {
                if let WindowEffect::Updates(dependency, steps) = *effect {
                    let best = soonest.entry(dependency).or_insert((steps, number));
                    *best = (steps, number).min(*best);
                }
            }
        }
        soonest
    }

    pub fn dependency_paths(&self) -> Vec<DependencyPath> {
        let path = |((source, target, word), (count, last)): (ControlDependency, _)| {
            let mut steps = vec![Vec::new(); count];
            let mut left = count;
            for step in self.steps_back_from(last) {
                match (step.only_unfolds, left) {
                    (false, 0) => break,
                    (false, _) => left -= 1,
                    _ => {}
                }
                if let Some(group) = steps.get_mut(left.min(count.saturating_sub(1))) {
                    group.insert(0, Step::clone(&step.step));
                }
            }
            let edge =
                ViewEdge { effect: Some(word.to_owned()), ..self.edge(source, EdgeKind::Updates, target) };
            DependencyPath { edge, steps, descriptions: self.last_steps(last, count) }
        };
        self.soonest().into_iter().map(path).collect()
    }

    pub fn dependencies(&self) -> GraphView {
        let soonest = self.soonest();
        let (mut indices, mut edges) = (BTreeSet::new(), BTreeSet::new());
        for (&(source, target, word), &(steps, entry)) in &soonest {
            let after = match self.presses_of_switch((source, target, word), &soonest) {
                Some(presses) if presses < steps => vec![self.last_steps(entry, 1); presses].concat(),
                _ => self.last_steps(entry, steps),
            };
            let (effect, after) = (Some(word.to_owned()), Some(after));
            edges.insert(ViewEdge { effect, after, ..self.edge(source, EdgeKind::Updates, target) });
            for index in [source, target] {
                indices.extend([index, self.elements[index].window]);
                if !self.is_window(index) {
                    edges.insert(self.edge(self.elements[index].window, EdgeKind::Contains, index));
                }
            }
        }
        self.view(indices, edges)
    }

    /// A control is a switch for its target if it both enables and disables that, and nothing else does either. If it can be
    /// used at the start, one or two presses from there are enough.
    fn presses_of_switch<T>(
        &self,
        (source, target, word): ControlDependency,
        all: &BTreeMap<ControlDependency, T>,
    ) -> Option<usize> {
        let causes = all
            .keys()
            .filter(|(_, changed, how)| *changed == target && ["enables", "disables"].contains(how));
        let is_switch =
            causes.map(|&(cause, ..)| cause).eq([source; 2]) && ["enables", "disables"].contains(&word);
        let (source, target) = self.elements[source].at_start.zip(self.elements[target].at_start)?;
        (is_switch && !source.disabled).then_some(if target.disabled == (word == "enables") { 1 } else { 2 })
    }

    /// The steps of the worker that made an entry, from that entry back to its reset.
    fn steps_back_from(&self, last: usize) -> impl Iterator<Item = &TakenStep> {
        let entries = &self.log.entries[..=last];
        let own = entries.iter().rev().filter(move |entry| entry.worker == entries[last].worker);
        own.take_while(|entry| !entry.is_reset).filter_map(|entry| entry.step.as_deref())
    }

    /// Describes a worker's last steps up to an entry, without those that only opened menus.
    fn last_steps(&self, last: usize, count: usize) -> Vec<String> {
        let steps = self.steps_back_from(last).filter(|step| !step.only_unfolds);
        let mut path: Vec<_> = steps.take(count).map(TakenStep::describe).collect();
        path.reverse();
        path
    }
}
