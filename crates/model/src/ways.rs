//! The fewest steps that were seen to lead somewhere. A way is a proposal: only a replay can tell.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use statewalk_ui::{Path, Purpose, Step};

use crate::{ControlId, Model, State, StateId};

impl Model {
    pub fn shortest_path(&self, from: StateId, to: StateId) -> Option<Path> {
        self.ways(from, move |id, _| id == to).next()
    }

    /// The ways to the states in which the control can be used, shortest first.
    pub fn ways_to_control(&self, from: StateId, control: ControlId) -> impl Iterator<Item = Path> {
        self.ways(from, move |_, state| state.usable.binary_search(&control).is_ok())
    }

    fn ways(&self, from: StateId, is_goal: impl Fn(StateId, &State) -> bool) -> impl Iterator<Item = Path> {
        let mut came_by: HashMap<StateId, Option<(StateId, &Step)>> = HashMap::from([(from, None)]);
        let mut open = VecDeque::from([from]);
        std::iter::from_fn(move || {
            loop {
                let (&id, state) = self.states.get_key_value(&open.pop_front()?)?;
                for (&(_, next), transition) in &state.transitions {
                    // Where Back and a reload lead depends on the way there.
                    let is_sure = transition.purpose != Purpose::SignIn && !transition.step.gesture.is_jump();
                    if let (true, Entry::Vacant(entry)) = (is_sure, came_by.entry(next)) {
                        entry.insert(Some((id, &transition.step)));
                        open.push_back(next);
                    }
                }
                if is_goal(id, state) {
                    let backwards = std::iter::successors(came_by[&id], |(state, _)| came_by[state]);
                    let mut path: Path = backwards.map(|(_, step)| step.clone()).collect();
                    path.reverse();
                    return Some(path);
                }
            }
        })
    }
}
