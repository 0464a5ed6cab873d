//! What a suite is still to do, and where to go for it. Goals only propose: one is met when a step on the app meets it.

use std::collections::HashMap;

use num_bigint::BigUint;
use statewalk_model::{Episode, EventId, Journal, Road, Scene, ScreenId, StateId, Stride};
use statewalk_ui::Gesture;

use crate::regression::Behaviours;
use crate::sequences::Sequences;
use crate::{Chart, Criterion, Requirements, Wish, Words};

/// With this many requirements, a suite would take weeks to run.
pub const TOO_MANY: u32 = 1_000_000;
/// The longest way from a reset that is taken over from an episode.
pub(crate) const LONGEST_REPLAY: usize = 40;
/// A road is given up once it has been closed in this many tests.
const MOST_CLOSURES: u32 = 2;

#[derive(Clone, Debug)]
pub enum Move {
    Do(Wish),
    /// The first of these that can be done.
    OneOf(Vec<Wish>),
    /// A step in a form, which is left out if it is not needed or not possible.
    Prepare(Wish),
    /// Sees to it that a field is not as it was when its screen opened, by one of these edits of it.
    Change(Vec<Wish>),
    /// Goes back by any way.
    Return(ScreenId),
}

/// A few moves that should meet a goal.
#[derive(Clone, Debug)]
pub struct Errand {
    pub(crate) id: usize,
    pub moves: Vec<Move>,
}

/// Goals go by their numbers, from 0.
pub trait Goals {
    fn count(&self) -> usize;

    fn describe(&self, goal: usize) -> String;

    /// Whether they are paths of the state graph, and not of events.
    fn are_of_states(&self) -> bool {
        false
    }

    /// Returns the goals that the episode's last step, or its start, is the first to meet.
    fn note(&mut self, episode: &Episode) -> Vec<usize>;

    /// An errand that builds on the episode's last steps.
    fn sequel(&mut self, _episode: &Episode) -> Option<Errand> {
        None
    }

    /// An errand that starts in this state.
    fn errand(&mut self, state: StateId) -> Option<Errand>;

    /// Told once no errand can be reached. Returns whether there are now others, which are less promising.
    fn try_harder(&mut self) -> bool;

    /// The last resort: an errand that repeats an episode from its reset.
    fn replay(&mut self) -> Option<Errand>;

    /// Counts a try. Returns the goals that it meets merely by being `whole`.
    fn close(&mut self, errand: &Errand, whole: bool) -> Vec<usize>;
}

/// Those of a criterion, or else of a regression suite. The error is the number of requirements, if they are
/// [`TOO_MANY`].
pub fn goals<'c>(criterion: Option<Criterion>, chart: &'c Chart<'c>) -> Result<Box<dyn Goals + 'c>, BigUint> {
    let Some(criterion) = criterion else { return Ok(Box::new(Behaviours::new(chart))) };
    let requirements = Requirements::new(criterion, chart);
    match requirements.count() {
        count if count >= TOO_MANY.into() => Err(count),
        _ => Ok(Box::new(Sequences::new(requirements, chart))),
    }
}

/// The places in an episode of the steps that may have led up to step `end`: detours that only looked are cut.
pub(crate) fn run_up(journal: &Journal, episode: &Episode, end: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = Vec::new();
    for (index, stride) in episode.strides[..end].iter().enumerate() {
        kept.push(index);
        let looks = kept.iter().rev().take_while(|&&step| journal.only_looks(&episode.strides[step]));
        let detour = looks.filter(|&&step| episode.stand(step).look == stride.to.look).last().copied();
        kept.retain(|&step| detour.is_none_or(|start| step < start));
    }
    kept
}

/// Whether a test may take the step. Where Back leads depends on the detours that were cut.
pub(crate) fn is_repeatable(stride: &Stride) -> bool {
    !matches!(stride.step.gesture, Gesture::System { .. } | Gesture::Back)
}

/// Finds ways on the state graph, and learns which roads the app does not have after all.
pub struct Guide<'c> {
    chart: &'c Chart<'c>,
    closures: HashMap<(StateId, EventId), u32>,
    closed_now: Vec<(StateId, EventId)>,
    /// Whether goals lie in exact states. Another state's road reaches the same screen, but seldom the same state of it.
    is_exact: bool,
}

/// Each wish, after the state from which the model has it.
pub type Route = Vec<(StateId, Wish)>;

impl<'c> Guide<'c> {
    pub fn new(chart: &'c Chart<'c>, goals: &dyn Goals) -> Self {
        Self { is_exact: goals.are_of_states(), chart, closures: HashMap::new(), closed_now: Vec::new() }
    }

    pub fn start_test(&mut self) {
        self.closed_now.clear();
    }

    pub fn close(&mut self, state: StateId, event: EventId) {
        self.doubt(state, event);
        *self.closures.entry((state, event)).or_default() += 1;
    }

    /// Keeps off a road for the rest of this test.
    pub fn doubt(&mut self, state: StateId, event: EventId) {
        self.closed_now.push((state, event));
    }

    fn is_open(&self, state: StateId, road: &Road) -> bool {
        let key = (state, road.event);
        !self.closed_now.contains(&key) && self.closures.get(&key).is_none_or(|&count| count < MOST_CLOSURES)
    }

    /// The way to the nearest state for which `find` has something. From a state that the model has never left, it
    /// borrows the roads of the screen's other states.
    pub fn nearest<T>(
        &self,
        scene: &Scene,
        words: &Words,
        mut find: impl FnMut(StateId) -> Option<T>,
    ) -> Option<(Route, T)> {
        let (roads, here) = (&self.chart.roads, scene.state);
        let wish = |road: &Road| Wish { event: road.event, step: road.step.clone(), ticks: None };
        let mut is_possible = HashMap::new();
        let borrowed =
            roads.states_of(scene.screen).flat_map(|state| roads.from(state).map(move |road| (state, road)));
        let borrowed = borrowed.filter(|&(_, road)| {
            let event = &self.chart.journal.events[&road.event];
            (roads.from(here).next().is_none() || (road.screen != scene.screen && !self.is_exact))
                && self.is_open(here, road)
                && *is_possible
                    .entry(road.event)
                    .or_insert_with(|| wish(road).action(event, scene, words).is_some())
        });
        let borrowed = borrowed.map(|(state, road)| (road.to, 2 * roads.cost(state, road), Some(road)));
        let start: Vec<_> = std::iter::once((here, 0, None)).chain(borrowed).collect();
        let mut search = roads.search(start, |state, road| self.is_open(state, road));
        let (state, found) = search.find_map(|(state, _)| Some((state, find(state)?)))?;
        let way = search.way_to(state);
        let origins = std::iter::once(here).chain(way.iter().map(|road| road.to));
        Some((origins.zip(way.iter().map(|road| wish(road))).collect(), found))
    }
}
