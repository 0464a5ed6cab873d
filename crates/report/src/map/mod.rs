//! Arranges the screens as a tree, in which a screen's parent is the one before it on the shortest path.
//!
//! Screens are referred to by number. A link that leads to one screen from many, as a menu bar's does, is *folded*. It
//! is drawn once if the tree needs it, and otherwise only for the selected screen.

mod layout;

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use statewalk_model::{
    Model, Screen, ScreenId, ScreenPath, SearchEdge, ShortestPaths, Transition, target_label,
};
use statewalk_ui::text::mask;
use statewalk_ui::{Step, StepPurpose, WAYS_OUT};

pub use layout::{CardPosition, MapLayout};

const LEAST_TO_FOLD: usize = 3;

pub struct ScreenEdge<'m> {
    pub from: usize,
    pub to: usize,
    /// The step of the shortest path, or else the one that was taken most often.
    pub step: &'m Step,
    pub is_sign_in: bool,
    /// Each step along this edge, with how often it was taken. The commonest is first.
    pub steps: Vec<(&'m Step, u32)>,
    pub is_folded: bool,
    /// Whether the shortest path to its end comes this way.
    is_on_path: bool,
}

impl ScreenEdge<'_> {
    /// The tree follows the shortest paths. Closing leads to whatever lay beneath, so of the other edges such a one joins
    /// the tree only if nothing else does.
    fn cost(&self) -> f64 {
        let name =
            self.step.target.as_ref().map(|target| target.name.as_ref().map_or("", |name| name.text()));
        match name.is_none_or(|name| WAYS_OUT.contains(&name.to_lowercase().as_str())) {
            _ if self.is_on_path => 0.01,
            true => 100.0,
            false => 1.0,
        }
    }
}

pub struct ScreenMap<'m> {
    pub screens: Vec<(ScreenId, &'m Screen)>,
    pub edges: Vec<ScreenEdge<'m>>,
    pub paths: HashMap<ScreenId, ScreenPath<'m>>,
    /// For each screen, the index of the edge from its parent. The start has none, nor has a screen reached by jumps.
    pub tree_edges: Vec<Option<usize>>,
}

impl<'m> ScreenMap<'m> {
    pub fn of(model: &'m Model) -> Self {
        let mut screens: Vec<_> = model.screens.iter().map(|(&id, screen)| (id, screen)).collect();
        screens.sort_by_key(|(_, screen)| screen.number);
        let paths = model.screen_paths();
        let edges = edges(model, &paths);
        let (mut tree_edges, is_placed) = (vec![None; screens.len()], vec![Cell::new(false); screens.len()]);
        let successors = |screen| {
            let own = edges.iter().enumerate().skip(edges.partition_point(|edge| edge.from < screen));
            let own =
                own.take_while(|(_, edge)| edge.from == screen).filter(|(_, edge)| !is_placed[edge.to].get());
            own.map(|(rank, edge)| SearchEdge { to: edge.to, cost: edge.cost(), rank, label: Some(rank) })
                .collect()
        };
        for root in (0..screens.len()).filter(|&root| !is_placed[root].get()) {
            let mut search = ShortestPaths::new([SearchEdge::start(root, 0)], successors);
            while let Some(screen) = search.next() {
                is_placed[screen].set(true);
                tree_edges[screen] = search.path_to(screen).pop();
            }
        }
        Self { screens, edges, paths, tree_edges }
    }

    pub fn parent(&self, screen: usize) -> Option<usize> {
        self.tree_edges[screen].map(|edge| self.edges[edge].from)
    }
}

/// Returns the edges, sorted by their ends.
fn edges<'m>(model: &'m Model, paths: &HashMap<ScreenId, ScreenPath<'m>>) -> Vec<ScreenEdge<'m>> {
    let mut taken = BTreeMap::<_, BTreeMap<_, (&Transition, u32)>>::new();
    let direct = model.transitions().filter(|(_, transition, _)| !transition.step.gesture.is_jump());
    for (from, transition, to) in direct {
        let ends = [from, to].map(|state| model.screens[&model.states[&state].screen].number);
        let steps = taken.entry(ends).or_default();
        steps.entry(mask(&transition.step.to_string())).or_insert((transition, 0)).1 += transition.count;
    }
    let mut last_steps = HashMap::new();
    for (to, path) in paths {
        if let Some((from, transition)) = path.last.filter(|(_, last)| !last.step.gesture.is_jump()) {
            let ends = [from, *to].map(|screen| model.screens[&screen].number);
            taken
                .entry(ends)
                .or_default()
                .entry(mask(&transition.step.to_string()))
                .or_insert((transition, 0));
            last_steps.insert(ends, transition);
        }
    }
    let edge = |([from, to], steps): ([usize; 2], BTreeMap<String, (&'m Transition, u32)>)| {
        let mut steps: Vec<_> = steps.into_values().collect();
        steps.sort_by_key(|&(_, count)| Reverse(count));
        let on_path = last_steps.get(&[from, to]).copied();
        let Transition { step, purpose, .. } = on_path.unwrap_or(steps[0].0);
        let is_sign_in = *purpose == StepPurpose::SignIn;
        let steps = steps.into_iter().map(|(transition, count)| (&transition.step, count)).collect();
        ScreenEdge { from, to, step, is_sign_in, steps, is_folded: false, is_on_path: on_path.is_some() }
    };
    let mut edges: Vec<_> = taken.into_iter().filter(|([from, to], _)| from != to).map(edge).collect();
    let sources = edges.iter().counts_by(|edge| (edge.to, target_label(edge.step)));
    for edge in &mut edges {
        edge.is_folded = sources[&(edge.to, target_label(edge.step))] >= LEAST_TO_FOLD;
    }
    edges
}
