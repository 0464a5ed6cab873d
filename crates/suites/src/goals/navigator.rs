//! Finds paths to the goals on the state graph, and learns which of its edges the app does not have after all.

use std::collections::HashMap;

use statewalk_model::criteria::AppModel;
use statewalk_model::{EventId, StateId, WeightedEdge};

use crate::{PlannedStep, SuiteGoals, TestDraft};

/// An edge is given up once it has failed in this many tests.
const MOST_CLOSURES: u32 = 2;

pub struct Navigator<'c> {
    app: &'c AppModel<'c>,
    closures: HashMap<(StateId, EventId), u32>,
    closed_now: Vec<(StateId, EventId)>,
    /// Whether goals lie in exact states. Another state's edge reaches the same screen, but seldom the same state.
    is_exact: bool,
}

/// Each step comes with the state in which the model expects it to be taken.
pub type PlannedPath = Vec<(StateId, PlannedStep)>;

impl<'c> Navigator<'c> {
    pub fn new(app: &'c AppModel<'c>, goals: &dyn SuiteGoals) -> Self {
        Self { is_exact: goals.are_of_states(), app, closures: HashMap::new(), closed_now: Vec::new() }
    }

    pub fn start_test(&mut self) {
        self.closed_now.clear();
    }

    pub fn close(&mut self, state: StateId, event: EventId) {
        self.doubt(state, event);
        *self.closures.entry((state, event)).or_default() += 1;
    }

    /// Avoids an edge for the rest of this test.
    pub fn doubt(&mut self, state: StateId, event: EventId) {
        self.closed_now.push((state, event));
    }

    fn is_open(&self, state: StateId, edge: &WeightedEdge) -> bool {
        let key = (state, edge.event);
        !self.closed_now.contains(&key) && self.closures.get(&key).is_none_or(|&count| count < MOST_CLOSURES)
    }

    /// Returns the path to the nearest state for which `find` has something. From a state that the run never left, it
    /// borrows the edges of the screen's other states.
    pub fn nearest<T>(
        &self,
        draft: &TestDraft,
        mut find: impl FnMut(StateId) -> Option<T>,
    ) -> Option<(PlannedPath, T)> {
        let (graph, observed) = (&self.app.graph, draft.observed()?);
        let (here, mut possible) = (observed.state, HashMap::new());
        let planned = |edge: &WeightedEdge| PlannedStep::new(edge.event, &edge.step);
        let (mut start, is_unexplored) = (vec![(here, 0, None)], graph.from(here).next().is_none());
        for state in graph.states_of(observed.screen) {
            for edge in graph.from(state) {
                let may_borrow = is_unexplored || (edge.screen != observed.screen && !self.is_exact);
                let fits = || draft.action(&planned(edge)).is_some();
                if may_borrow && self.is_open(here, edge) && *possible.entry(edge.event).or_insert_with(fits)
                {
                    start.push((edge.to, 2 * graph.cost(state, edge), Some(edge)));
                }
            }
        }
        let mut search = graph.search(start, |state, edge| self.is_open(state, edge));
        let (state, found) = search.find_map(|state| Some((state, find(state)?)))?;
        let path = search.path_to(state);
        let origins = std::iter::once(here).chain(path.iter().map(|edge| edge.to));
        Some((origins.zip(path.iter().map(|edge| planned(edge))).collect(), found))
    }
}
