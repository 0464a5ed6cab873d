//! The graph of screens, states and transitions, which grows by one trace line at a time.

pub mod changes;
mod screen_paths;
mod search;
mod weighted;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use statewalk_ui::text::{mask, without_origin};
use statewalk_ui::{
    Action, Digest, Gesture, ObservationCause, Path, Pattern, Role, Snapshot, Step, StepPurpose, TraceEntry,
    ValueClass, WindowKind,
};

use crate::abstraction::equivalence::StateClasses;
use crate::abstraction::features::{ObservedFeatures, WorkerHistories};
use crate::abstraction::screens::ScreenGroups;
use crate::abstraction::splits::StateSplits;
use crate::observation::noise::NoiseFilter;
use crate::records::{FinishedJob, Records};
use crate::{
    AbstractionSettings, ControlId, EventId, ObservedScreen, PredictionAccuracy, Route, ScreenId, StateId,
};
use changes::{ControlState, StepImpact, impact, visible};
use screen_paths::StepScope;

pub use screen_paths::ScreenPath;
pub use search::{SearchEdge, ShortestPaths};
pub use weighted::{WeightedEdge, WeightedGraph};

#[derive(Debug)]
pub struct Screen {
    /// How many screens were seen before it.
    pub number: usize,
    pub name: String,
    /// The titles that it had when it was first seen.
    pub(crate) titles: Vec<String>,
    /// The title of its window or its browser tab.
    pub(crate) page_title: String,
    pub route: Route,
    /// The address at which it was first seen, without the origin.
    pub address: String,
    pub is_dialog: bool,
    /// Whether it was seen only in popups.
    pub is_popup: bool,
    pub shot: Option<String>,
    /// Where each of its links has pointed, unless that has varied.
    links: HashMap<ControlId, Option<Digest>>,
}

#[derive(Debug)]
pub struct State {
    pub screen: ScreenId,
    /// The controls that could be used when it was first seen, sorted. Many states share one list.
    pub usable: Arc<[ControlId]>,
    pub transitions: BTreeMap<(EventId, StateId), Transition>,
}

#[derive(Debug)]
pub struct Transition {
    /// The first step that made it.
    pub step: Step,
    pub purpose: StepPurpose,
    pub count: u32,
    scope: StepScope,
    /// Whether it led to another screen, on which a field was filled in.
    opens_filled_form: bool,
}

/// What one trace line did to the model.
pub struct ModelUpdate {
    pub observed: Arc<ObservedScreen>,
    pub is_new_screen: bool,
    /// Whether the step only showed controls, as opening a menu does, or did nothing.
    pub only_reveals: bool,
    /// The controls that the last real step enabled, perhaps while they were hidden.
    pub enabled: Vec<ControlId>,
    /// The controls that were there before the step, and now have another value or tick.
    pub altered: Vec<ControlId>,
    pub finished_job: Option<FinishedJob>,
}

impl ModelUpdate {
    fn to(observed: Arc<ObservedScreen>) -> Self {
        let (is_new_screen, only_reveals, enabled, altered, finished_job) = Default::default();
        Self { observed, is_new_screen, only_reveals, enabled, altered, finished_job }
    }
}

#[derive(Default)]
struct WorkerPosition {
    observed: Option<Arc<ObservedScreen>>,
    /// Each control as it was last seen in this episode.
    last_known: HashMap<ControlId, ControlState>,
    last: Option<(Arc<ObservedScreen>, Action, ValueClass, StepPurpose)>,
}

impl WorkerPosition {
    /// Select All enables Cut, but that shows only when the menu next opens. So each control is compared with its last
    /// sighting in the episode, and not with the screen before.
    fn note_changed_controls(&mut self, update: &mut ModelUpdate) {
        let before = self.last.iter().flat_map(|(observed, ..)| &observed.identities);
        let was_there = |control| before.clone().any(|identity| identity.control == control);
        for (control, handle) in visible(&update.observed) {
            let now = ControlState::of(&update.observed.snapshot[handle]);
            let Some(old) = self.last_known.insert(control, now) else { continue };
            if old.disabled && !now.disabled {
                update.enabled.push(control);
            }
            if (old.value, old.checked) != (now.value, now.checked) && was_there(control) {
                update.altered.push(control);
            }
        }
    }
}

#[derive(Default)]
pub struct Model {
    pub screens: BTreeMap<ScreenId, Screen>,
    pub states: BTreeMap<StateId, State>,
    /// The states that resets led to.
    pub starts: BTreeSet<StateId>,
    /// The steps taken to explore. Signing in, probing, replaying, and a hover that shows nothing are not counted.
    pub steps: usize,
    pub records: Records,
    pub(crate) abstraction: AbstractionSettings,
    pub(crate) noise: NoiseFilter,
    pub(crate) grouping: ScreenGroups,
    pub(crate) classes: StateClasses,
    pub(crate) splits: StateSplits,
    /// Whether the splits are final. Until then the graph ignores them, and so stays in one piece.
    pub(crate) is_rebuilt: bool,
    histories: WorkerHistories,
    cursors: HashMap<u16, WorkerPosition>,
    control_lists: HashSet<Arc<[ControlId]>>,
    /// For each role and masked name that was unique on a screen, this has the exact name, unless that has varied.
    names: HashMap<(Role, String), Option<String>>,
}

impl Model {
    pub fn new(abstraction: AbstractionSettings) -> Self {
        Self { abstraction, splits: StateSplits::new(abstraction.equivalence), ..Self::default() }
    }

    /// Takes over what an earlier run has learned to be noise, so that controls keep their ids.
    pub fn inherit(&mut self, earlier: &Self) {
        self.noise = earlier.noise.clone();
    }

    pub fn accuracy(&self) -> PredictionAccuracy {
        self.splits.accuracy
    }

    fn observe(&mut self, snapshot: Snapshot) -> ObservedScreen {
        ObservedScreen::new(snapshot, &self.noise, self.abstraction.equivalence, |screen, state| {
            let screen = self.grouping.place(screen);
            (screen, self.classes.state(screen, &state))
        })
    }

    /// Applies the splits to the state of a screen that has just been read.
    fn split(&mut self, observed: &mut ObservedScreen, features: &ObservedFeatures) {
        let (unsplit, sample) = self.histories.advance(features, observed.screen, observed.state);
        if !self.is_rebuilt
            && let Some(sample) = sample
        {
            self.splits.add(sample);
        }
        observed.part = self.splits.state(&unsplit);
        if self.is_rebuilt {
            observed.state = observed.part;
        }
    }

    /// Adds a trace line while the app is being used. Replays teach the model nothing, since they repeat what it knows.
    /// A rebuilt model learns no more noise, so that its ids stay what they are.
    pub fn add(&mut self, line: &TraceEntry, snapshot: Option<Snapshot>) -> Option<ModelUpdate> {
        if !is_exploring(line) {
            return Some(ModelUpdate::to(Arc::new(self.observe(snapshot?))));
        }
        if !self.is_rebuilt
            && let Some(after) = &snapshot
        {
            let before = self.cursors.get(&line.worker).and_then(|cursor| cursor.observed.as_ref());
            self.noise.learn(before.map(|observed| &observed.snapshot), line, after);
        }
        let mut update = self.fold(line, snapshot)?;
        self.cursors.get_mut(&line.worker)?.note_changed_controls(&mut update);
        Some(update)
    }

    pub(crate) fn fold(&mut self, line: &TraceEntry, snapshot: Option<Snapshot>) -> Option<ModelUpdate> {
        let mut cursor = self.cursors.remove(&line.worker).unwrap_or_default();
        let is_step =
            line.purpose == StepPurpose::Explore && matches!(line.cause, ObservationCause::Act { .. });
        self.steps += usize::from(is_step);
        let mut observed = self.observe(snapshot?);
        let features = ObservedFeatures::of(line, cursor.observed.as_deref(), &observed);
        self.split(&mut observed, &features);
        let observed = Arc::new(observed);
        let is_new_screen = self.visit(&observed, line.shot.as_ref());
        let mut update = ModelUpdate { is_new_screen, ..ModelUpdate::to(Arc::clone(&observed)) };
        if line.purpose != StepPurpose::SignIn {
            update.finished_job = self.records.add(line, cursor.observed.as_ref(), &observed);
        }
        match (&line.cause, cursor.observed.replace(Arc::clone(&observed))) {
            (ObservationCause::Reset(_), _) => {
                self.starts.insert(observed.state);
                cursor = WorkerPosition { observed: Some(observed), ..WorkerPosition::default() };
            }
            (ObservationCause::Act { action, class }, Some(before)) => {
                cursor.last = Some((before, action.clone(), *class, line.purpose));
                let idle = self.connect(&cursor, &mut update);
                self.steps -= usize::from(is_step && idle && action.gesture == Gesture::Hover);
            }
            // What shows after a wait is the result of the last step.
            (ObservationCause::Wait, Some(before)) if before.state != observed.state => {
                self.connect(&cursor, &mut update);
            }
            _ => {}
        }
        self.cursors.insert(line.worker, cursor);
        Some(update)
    }

    /// Returns whether the screen is new.
    fn visit(&mut self, observed: &ObservedScreen, shot: Option<&String>) -> bool {
        let (snapshot, number) = (&observed.snapshot, self.screens.len());
        let is_new_state = !self.states.contains_key(&observed.state);
        self.states.entry(observed.state).or_insert_with(|| {
            let usable = snapshot.usable().map(|(handle, _)| observed.identity(handle).control);
            let usable: Arc<[ControlId]> = usable.sorted().dedup().collect();
            let usable = self.control_lists.get(&usable).cloned().unwrap_or(usable);
            self.control_lists.insert(Arc::clone(&usable));
            State { screen: observed.screen, usable, transitions: BTreeMap::new() }
        });
        let screen = self.screens.entry(observed.screen).or_insert_with(|| Screen {
            number,
            name: observed.name().to_owned(),
            titles: observed.titles().into_iter().map(str::to_owned).collect(),
            page_title: snapshot.title().to_owned(),
            route: Route::of(&snapshot.url),
            address: without_origin(&snapshot.url).to_owned(),
            is_dialog: snapshot.modal().is_some(),
            is_popup: snapshot.window == WindowKind::Popup,
            shot: None,
            links: HashMap::new(),
        });
        for (handle, widget) in snapshot.iter().filter(|(_, widget)| is_new_state && !widget.link.is_empty())
        {
            let address = Digest::of(&widget.link);
            screen
                .links
                .entry(observed.identity(handle).control)
                .or_insert(Some(address))
                .take_if(|it| *it != address);
        }
        screen.is_popup &= snapshot.window == WindowKind::Popup;
        screen.shot = screen.shot.take().or_else(|| shot.cloned());
        self.learn_names(snapshot);
        self.screens.len() > number
    }

    fn learn_names(&mut self, snapshot: &Snapshot) {
        let numbered = snapshot.usable().filter(|(_, widget)| widget.name.contains(char::is_numeric));
        let keyed = numbered.map(|(_, widget)| ((widget.role, mask(&widget.name)), &widget.name));
        for (key, names) in keyed.into_group_map() {
            if let [name] = names[..] {
                self.names.entry(key).or_insert_with(|| Some(name.clone())).take_if(|first| first != name);
            }
        }
    }

    /// Adds the transition of the cursor's last step. Returns whether that step did nothing.
    fn connect(&mut self, cursor: &WorkerPosition, update: &mut ModelUpdate) -> bool {
        let Some((before, action, class, purpose)) = &cursor.last else { return true };
        let from = self.states.get_mut(&before.state).expect("a cursor's state has been visited");
        let new = || Transition {
            step: action.located(&before.snapshot),
            purpose: *purpose,
            count: 0,
            scope: StepScope::of(before, action, &update.observed.snapshot),
            opens_filled_form: before.screen != update.observed.screen
                && screen_paths::has_entries(&update.observed.snapshot),
        };
        let key = (before.event(action, *class), update.observed.state);
        from.transitions.entry(key).or_insert_with(new).count += 1;
        let impact = impact(before, &update.observed, &self.abstraction.weights);
        update.only_reveals = impact != StepImpact::ChangesApp;
        impact == StepImpact::Nothing
    }

    /// Returns the fewest steps that were seen to lead from one state to another. Only a replay can confirm them.
    pub fn shortest_path(&self, from: StateId, to: StateId) -> Option<Path> {
        self.paths(from, move |state| state == to).next()
    }

    /// Returns a path to each state in which the control can be used, the shortest first.
    pub fn paths_to_control(&self, from: StateId, control: ControlId) -> impl Iterator<Item = Path> {
        self.paths(from, move |state| self.states[&state].usable.binary_search(&control).is_ok())
    }

    fn paths(&self, from: StateId, is_goal: impl Fn(StateId) -> bool) -> impl Iterator<Item = Path> {
        // Equally near states are visited in the order in which they were found.
        let mut ranks = 0..;
        let successors = move |state| {
            // Where Back and a reload lead depends on the path before them.
            let sure = self.states[&state].transitions.iter().filter(|(_, transition)| {
                transition.purpose != StepPurpose::SignIn && !transition.step.gesture.is_jump()
            });
            let edges = sure.map(|(&(_, to), transition)| (to, Some(&transition.step))).zip(&mut ranks);
            edges.map(|((to, label), rank)| SearchEdge { to, cost: 1.0, rank, label }).collect()
        };
        let start = self.states.get(&from).map(|_| SearchEdge::start(from, 0_usize));
        let mut search = ShortestPaths::new(start, successors);
        std::iter::from_fn(move || {
            let goal = search.find(|&state| is_goal(state))?;
            Some(search.path_to(goal).into_iter().cloned().collect())
        })
    }

    /// Returns each transition with the states that it joins.
    pub fn transitions(&self) -> impl Iterator<Item = (StateId, &Transition, StateId)> {
        self.states.iter().flat_map(|(&from, state)| {
            state.transitions.iter().map(move |(&(_, to), transition)| (from, transition, to))
        })
    }

    /// Puts wildcards into names whose numbers were seen to change, as in `Cart (*)`.
    pub fn generalise(&self, step: &mut Step) {
        for locator in step.target.iter_mut().chain(&mut step.onto) {
            let Some(Pattern::Exact(name)) = &locator.name else { continue };
            if self.names.get(&(locator.role, mask(name))) == Some(&None) {
                locator.name = Some(Pattern::like(name));
            }
        }
    }
}

pub(crate) fn is_exploring(line: &TraceEntry) -> bool {
    matches!(line.purpose, StepPurpose::Explore | StepPurpose::Probe | StepPurpose::SignIn)
}
