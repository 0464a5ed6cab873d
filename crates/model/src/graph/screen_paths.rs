//! Finds the fewest steps to each screen.
//!
//! The search goes by states, so that a form is filled before it is sent. A run tries a control in few of the states that
//! offer it, so its own transitions would give the paths of the walk. The search therefore also takes a step in any state
//! that offers its control, if the step needs no entries and has always led to one screen.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use statewalk_ui::{Action, Gesture, Path, Role, Snapshot, Step, StepPurpose};

use super::{Model, SearchEdge, ShortestPaths, State, Transition};
use crate::records::own_words;
use crate::{ControlId, EventId, ObservedScreen, ScreenId, StateId};

/// Opening an address is the last resort.
const JUMP_COST: f64 = 20.0;
/// A form that an earlier visit has filled in is empty after a reset, so a path that fills it in is better.
const REMEMBERED_COST: f64 = 15.0;
/// Of two paths of one length, the one that was walked is taken.
const ASSUMED_COST: f64 = 1.01;

/// Where else a transition's step may be expected to do the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepScope {
    /// It may depend on what has been entered.
    State,
    Screen(ControlId),
    /// It follows a link, which has led to its own address. It holds wherever that link has the same address.
    App(ControlId),
}

impl StepScope {
    pub(super) fn of(before: &ObservedScreen, action: &Action, after: &Snapshot) -> Self {
        let (snapshot, Some(target)) = (&before.snapshot, action.target) else { return Self::State };
        let (widget, control) = (&snapshot[target], before.identity(target).control);
        let only_leads =
            matches!(widget.role, Role::Link | Role::MenuItem | Role::Tab) || snapshot.in_furniture(target);
        match action.gesture {
            Gesture::Click if widget.link == after.url && widget.link != snapshot.url => Self::App(control),
            Gesture::Click | Gesture::DoubleClick | Gesture::RightClick | Gesture::Hover
                if !widget.submits && !widget.role.is_field() && (only_leads || !has_entries(snapshot)) =>
            {
                Self::Screen(control)
            }
            _ => Self::State,
        }
    }
}

pub(super) fn has_entries(snapshot: &Snapshot) -> bool {
    let mut fields = snapshot.top().filter(|(_, other)| other.role.is_field());
    fields.any(|(_, field)| {
        field.checked == Some(true) || (field.role != Role::Select && !field.value.is_empty())
    })
}

pub struct ScreenPath<'m> {
    pub steps: Path,
    /// The screen before the last step, and that step's transition. The start has none.
    pub last: Option<(ScreenId, &'m Transition)>,
    /// Whether a step of it was taken only in another state.
    pub is_assumed: bool,
}

/// A transition, with the state that it leaves.
#[derive(Clone, Copy)]
struct KnownStep<'m> {
    from: &'m State,
    event: EventId,
    transition: &'m Transition,
    to: StateId,
}

/// The steps that hold beyond their state, by their screen and control. Those of the whole app have no screen.
type StepsByControl<'m> = HashMap<(Option<ScreenId>, ControlId), Vec<KnownStep<'m>>>;

impl Model {
    /// Returns the shortest path to each screen that has one.
    pub fn screen_paths(&self) -> HashMap<ScreenId, ScreenPath<'_>> {
        let general = self.general_steps();
        let way = |step: &KnownStep<'_>| (step.from.screen, step.event, self.states[&step.to].screen);
        let all = self.states.values().flat_map(steps_from);
        let to_empty_forms: HashSet<_> =
            all.filter(|step| !step.transition.opens_filled_form).map(|step| way(&step)).collect();
        let successors = |id: StateId| {
            let state = &self.states[&id];
            let walked = steps_from(state).filter_map(|step| Some((step, cost(step.transition)?, false)));
            let assumed = self.assumed_steps(state, &general).map(|step| (step, ASSUMED_COST, true));
            let edges =
                walked.chain(assumed).map(|(step @ KnownStep { transition, to, .. }, cost, is_assumed)| {
                    let is_remembered = transition.opens_filled_form && to_empty_forms.contains(&way(&step));
                    let cost = if is_remembered { cost + REMEMBERED_COST } else { cost };
                    SearchEdge { to, cost, rank: to, label: Some((state.screen, transition, is_assumed)) }
                });
            edges.collect()
        };
        let starts = self.starts.iter().map(|&start| SearchEdge::start(start, start));
        let (mut search, mut paths) = (ShortestPaths::new(starts, successors), HashMap::new());
        while let Some(state) = search.next() {
            paths.entry(self.states[&state].screen).or_insert_with(|| {
                let edges = search.path_to(state);
                let shown =
                    edges.iter().filter(|(_, transition, _)| transition.purpose != StepPurpose::SignIn);
                ScreenPath {
                    steps: shown.map(|(_, transition, _)| self.generalised(&transition.step)).collect(),
                    last: edges.last().map(|&(screen, transition, _)| (screen, transition)),
                    is_assumed: edges.iter().any(|&(.., is_assumed)| is_assumed),
                }
            });
        }
        paths
    }

    /// A record keeps the name that the run gave it, since a wildcard alone would tell a reader nothing.
    fn generalised(&self, step: &Step) -> Step {
        let mut step = step.clone();
        if own_words(&step.to_string()).next().is_none() {
            self.generalise(&mut step);
        }
        step
    }

    fn general_steps(&self) -> StepsByControl<'_> {
        let all = || self.states.values().flat_map(steps_from);
        let screen_of = |step: &KnownStep<'_>| self.states[&step.to].screen;
        let results = all().map(|step| ((step.from.screen, step.event), screen_of(&step))).into_group_map();
        let steady = all().filter(|step| results[&(step.from.screen, step.event)].iter().all_equal());
        let keyed = steady.filter_map(|step| match step.transition.scope {
            _ if step.transition.purpose == StepPurpose::SignIn => None,
            StepScope::State => None,
            StepScope::Screen(control) => Some(((Some(step.from.screen), control), step)),
            StepScope::App(control) => Some(((None, control), step)),
        });
        keyed.into_group_map()
    }

    /// For each event that the state offers and that was not tried there, its step from the state that is most like this one.
    fn assumed_steps<'m>(
        &self,
        state: &State,
        general: &StepsByControl<'m>,
    ) -> impl Iterator<Item = KnownStep<'m>> {
        let keys = state.usable.iter().flat_map(|&control| [(None, control), (Some(state.screen), control)]);
        let known = keys
            .filter_map(|key| general.get(&key))
            .flatten()
            .filter(|step| self.holds_on(step, state.screen));
        let untried = known.filter(|step| state.transitions.keys().all(|(event, _)| *event != step.event));
        let other_controls = |step: &KnownStep<'_>| {
            step.from.usable.iter().filter(|control| state.usable.binary_search(control).is_err()).count()
        };
        let ranked = untried.copied().sorted_by_cached_key(|step| (step.event, other_controls(step)));
        ranked.dedup_by(|one, other| one.event == other.event)
    }

    /// A link such as "History" is on many screens, and leads elsewhere from each.
    fn holds_on(&self, step: &KnownStep<'_>, screen: ScreenId) -> bool {
        let StepScope::App(control) = step.transition.scope else { return true };
        let address = |screen| self.screens[&screen].links.get(&control).copied().flatten();
        screen == step.from.screen
            || address(screen).is_some_and(|own| Some(own) == address(step.from.screen))
    }
}

fn steps_from(from: &State) -> impl Iterator<Item = KnownStep<'_>> {
    from.transitions.iter().map(move |(&(event, to), transition)| KnownStep { from, event, transition, to })
}

fn cost(transition: &Transition) -> Option<f64> {
    match transition.step.gesture {
        _ if transition.purpose == StepPurpose::SignIn => Some(0.0),
        // Where these lead depends on the path before them.
        Gesture::Back | Gesture::Reload => None,
        Gesture::Home | Gesture::Open { .. } => Some(JUMP_COST),
        _ => Some(1.0),
    }
}
