//! Finds the fewest steps to each screen. The search goes by states, so that a form is filled before it is sent.

use std::collections::HashMap;

use statewalk_model::{Model, ScreenId, SearchEdge, ShortestPaths, StateId};
use statewalk_ui::{Gesture, Path, StepPurpose};

/// Opening an address is the last resort.
const JUMP_COST: f64 = 20.0;

pub fn shortest_paths(model: &Model) -> HashMap<ScreenId, Path> {
    let successors = |state: StateId| {
        let edges = model.states[&state].transitions.iter().filter_map(|(&(_, to), transition)| {
            let (cost, label) = match transition.step.gesture {
                _ if transition.purpose == StepPurpose::SignIn => (0.0, None),
                // Where these lead depends on the path before them.
                Gesture::Back | Gesture::Reload => return None,
                Gesture::Home | Gesture::Open { .. } => (JUMP_COST, Some(&transition.step)),
                _ => (1.0, Some(&transition.step)),
            };
            Some(SearchEdge { to, cost, rank: to, label })
        });
        edges.collect()
    };
    let starts = model.starts.iter().map(|&start| SearchEdge::start(start, start));
    let (mut search, mut paths) = (ShortestPaths::new(starts, successors), HashMap::new());
    while let Some(state) = search.next() {
        paths.entry(model.states[&state].screen).or_insert_with(|| {
            let mut path: Path = search.path_to(state).into_iter().cloned().collect();
            path.iter_mut().for_each(|step| model.generalise(step));
            path
        });
    }
    paths
}
