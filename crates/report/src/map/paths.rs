//! The fewest steps to each screen. They go by states, so that a form is filled before it is sent.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use statewalk_model::{Model, ScreenId, StateId};
use statewalk_ui::{Gesture, Path, Purpose, Step};

/// An address is the last resort.
const JUMP: usize = 20;

pub fn shortest_paths(model: &Model) -> HashMap<ScreenId, Path> {
    let mut came: HashMap<StateId, Option<(StateId, Option<&Step>)>> = HashMap::new();
    let mut arrivals = vec![None];
    let mut open: BinaryHeap<_> = model.starts.iter().map(|&start| Reverse((0, start, 0))).collect();
    let mut paths = HashMap::new();
    while let Some(Reverse((cost, state, arrival))) = open.pop() {
        if came.contains_key(&state) {
            continue;
        }
        came.insert(state, arrivals[arrival]);
        paths.entry(model.states[&state].screen).or_insert_with(|| {
            let back = std::iter::successors(came[&state], |(earlier, _)| came[earlier]);
            let mut path: Path = back.filter_map(|(_, step)| step.cloned()).collect();
            path.reverse();
            path.iter_mut().for_each(|step| model.generalise(step));
            path
        });
        for (&(_, to), transition) in &model.states[&state].transitions {
            let toll = match transition.step.gesture {
                _ if transition.purpose == Purpose::SignIn => 0,
                // Where these lead depends on the way there.
                Gesture::Back | Gesture::Reload => continue,
                Gesture::Home | Gesture::Open { .. } => JUMP,
                _ => 1,
            };
            open.push(Reverse((cost + toll, to, arrivals.len())));
            arrivals.push(Some((state, Some(&transition.step).filter(|_| toll > 0))));
        }
    }
    paths
}
