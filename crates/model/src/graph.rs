//! The graph of screens, states and transitions, and how records are folded into it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{
    Action, Cause, Gesture, Pattern, Purpose, Record, Role, Snapshot, Step, ValueClass, WindowKind,
};

use crate::aspects::{Glimpse, Histories};
use crate::equivalence::Classes;
use crate::noise::Noise;
use crate::outcome::{Condition, outcomes, visible};
use crate::screens::Screens;
use crate::splits::Splits;
use crate::{Abstraction, Accuracy, ControlId, EventId, Outcome, Property, Route, Scene, ScreenId, StateId};

#[derive(Debug)]
pub struct Screen {
    /// How many screens were seen before it.
    pub number: usize,
    pub name: String,
    /// What it was headed when it was first seen.
    pub(crate) titles: Vec<String>,
    pub route: Route,
    pub is_dialog: bool,
    /// Whether it was seen only in popups.
    pub is_popup: bool,
    pub shot: Option<String>,
}

#[derive(Debug)]
pub struct State {
    pub screen: ScreenId,
    /// The controls that could be used when it was first seen, in order. Many states share one list.
    pub usable: Arc<[ControlId]>,
    pub transitions: BTreeMap<(EventId, StateId), Transition>,
}

#[derive(Debug)]
pub struct Transition {
    /// The first step that made it.
    pub step: Step,
    pub purpose: Purpose,
    pub count: u32,
    pub outcomes: BTreeSet<Outcome>,
}

/// What one record did to the model.
pub struct Change {
    pub scene: Arc<Scene>,
    pub is_new_screen: bool,
    /// Whether the step only showed controls, as opening a menu does, or did nothing.
    pub only_reveals: bool,
    /// The controls that the last real step enabled, perhaps while they were hidden.
    pub enabled: Vec<ControlId>,
    /// The controls that were there before the step, and now have another value or tick.
    pub altered: Vec<ControlId>,
}

impl Change {
    fn to(scene: Arc<Scene>) -> Self {
        Self { scene, is_new_screen: false, only_reveals: false, enabled: Vec::new(), altered: Vec::new() }
    }
}

/// Where one worker stands.
#[derive(Default)]
struct Cursor {
    scene: Option<Arc<Scene>>,
    /// Each control as it was last seen in this episode. Any other is unknown.
    last_known: HashMap<ControlId, Condition>,
    last_real: Option<(StateId, EventId, StateId)>,
    last: Option<(Arc<Scene>, Action, ValueClass, Purpose)>,
}

#[derive(Default)]
pub struct Model {
    pub screens: BTreeMap<ScreenId, Screen>,
    pub states: BTreeMap<StateId, State>,
    /// Where resets led.
    pub starts: BTreeSet<StateId>,
    /// The steps taken to explore. Signing in, probing, replaying, and a hover that shows nothing are not counted.
    pub steps: usize,
    pub(crate) abstraction: Abstraction,
    pub(crate) noise: Noise,
    pub(crate) grouping: Screens,
    pub(crate) classes: Classes,
    pub(crate) splits: Splits,
    /// Whether the splits are final. Until they are, the graph does without them, and so stays in one piece.
    pub(crate) is_rebuilt: bool,
    histories: Histories,
    cursors: HashMap<u16, Cursor>,
    control_lists: HashSet<Arc<[ControlId]>>,
    /// For each role and masked name that stood alone on a screen: its first name, or none if it had several.
    names: HashMap<(Role, String), Option<String>>,
}

impl Model {
    pub fn new(abstraction: Abstraction) -> Self {
        Self { abstraction, splits: Splits::new(abstraction.equivalence), ..Self::default() }
    }

    /// Takes over what an earlier run has learned to be noise, so that controls keep their ids.
    pub fn inherit(&mut self, earlier: &Self) {
        self.noise = earlier.noise.clone();
    }

    pub fn accuracy(&self) -> Accuracy {
        self.splits.accuracy
    }

    fn scene(&mut self, snapshot: Snapshot) -> Scene {
        Scene::new(snapshot, &self.noise, self.abstraction.equivalence, |sketch, essence| {
            let screen = self.grouping.place(sketch);
            (screen, self.classes.state(screen, &essence))
        })
    }

    /// The scene, with its state as the splits have it.
    fn split_scene(&mut self, record: &Record, before: Option<&Scene>, snapshot: Snapshot) -> Scene {
        let mut scene = self.scene(snapshot);
        let (stand, sample) =
            self.histories.advance(&Glimpse::of(record, before, &scene), scene.screen, scene.state);
        if let Some(sample) = sample.filter(|_| !self.is_rebuilt) {
            self.splits.add(sample);
        }
        scene.part = self.splits.state(&stand);
        if self.is_rebuilt {
            scene.state = scene.part;
        }
        scene
    }

    /// Takes in a record as it happens. Replays teach it nothing: they would only repeat what it knows.
    /// A rebuilt model learns no more noise, so that its ids stay what they are.
    pub fn add(&mut self, record: &Record, snapshot: Option<Snapshot>) -> Option<Change> {
        if !is_exploring(record) {
            return Some(Change::to(Arc::new(self.scene(snapshot?))));
        }
        if let Some(after) = snapshot.as_ref().filter(|_| !self.is_rebuilt) {
            let before = self.cursors.get(&record.worker).and_then(|cursor| cursor.scene.as_ref());
            self.noise.learn(before.map(|scene| &scene.snapshot), record, after);
        }
        self.fold(record, snapshot)
    }

    pub(crate) fn fold(&mut self, record: &Record, snapshot: Option<Snapshot>) -> Option<Change> {
        let mut cursor = self.cursors.remove(&record.worker).unwrap_or_default();
        let is_step = record.purpose == Purpose::Explore && matches!(record.cause, Cause::Act { .. });
        self.steps += usize::from(is_step);
        let scene = Arc::new(self.split_scene(record, cursor.scene.as_deref(), snapshot?));
        let is_new_screen = self.visit(&scene, record.shot.as_ref());
        let mut change = Change { is_new_screen, ..Change::to(Arc::clone(&scene)) };
        match (&record.cause, cursor.scene.replace(Arc::clone(&scene))) {
            (Cause::Reset(_), _) => {
                self.starts.insert(scene.state);
                cursor = Cursor { scene: Some(Arc::clone(&scene)), ..Cursor::default() };
            }
            (Cause::Act { action, class }, Some(before)) => {
                cursor.last = Some((before, action.clone(), *class, record.purpose));
                let idle = self.connect(&mut cursor, &mut change);
                self.steps -= usize::from(is_step && idle && action.gesture == Gesture::Hover);
            }
            // What shows after a wait is the last step's doing.
            (Cause::Wait, Some(before)) if before.state != scene.state => {
                self.connect(&mut cursor, &mut change);
            }
            _ => {}
        }
        self.credit_hidden_changes(&mut cursor, &mut change);
        self.cursors.insert(record.worker, cursor);
        Some(change)
    }

    /// Returns whether the screen is new.
    fn visit(&mut self, scene: &Scene, shot: Option<&String>) -> bool {
        let (snapshot, number) = (&scene.snapshot, self.screens.len());
        self.states.entry(scene.state).or_insert_with(|| {
            let usable: BTreeSet<_> =
                snapshot.usable().map(|(handle, _)| scene.identity(handle).control).collect();
            let usable: Arc<[ControlId]> = usable.into_iter().collect();
            let usable = self.control_lists.get(&usable).cloned().unwrap_or(usable);
            self.control_lists.insert(Arc::clone(&usable));
            State { screen: scene.screen, usable, transitions: BTreeMap::new() }
        });
        let screen = self.screens.entry(scene.screen).or_insert_with(|| Screen {
            number,
            name: scene.name().to_owned(),
            titles: scene.titles().into_iter().map(str::to_owned).collect(),
            route: Route::of(&snapshot.url),
            is_dialog: snapshot.modal().is_some(),
            is_popup: snapshot.window == WindowKind::Popup,
            shot: None,
        });
        screen.is_popup &= snapshot.window == WindowKind::Popup;
        screen.shot = screen.shot.take().or_else(|| shot.cloned());
        self.learn_names(snapshot);
        self.screens.len() > number
    }

    fn learn_names(&mut self, snapshot: &Snapshot) {
        let mut alone: HashMap<(Role, String), Option<&String>> = HashMap::new();
        for (_, widget) in snapshot.usable().filter(|(_, widget)| widget.name.contains(char::is_numeric)) {
            alone
                .entry((widget.role, mask(&widget.name)))
                .and_modify(|name| *name = None)
                .or_insert(Some(&widget.name));
        }
        for (key, name) in alone.into_iter().filter_map(|(key, name)| Some((key, name?))) {
            self.names.entry(key).or_insert_with(|| Some(name.clone())).take_if(|first| first != name);
        }
    }

    /// Adds the transition of the cursor's last step. Returns whether that step did nothing.
    fn connect(&mut self, cursor: &mut Cursor, change: &mut Change) -> bool {
        let Some((before, action, class, purpose)) = &cursor.last else { return true };
        let (event, to) = (before.event(action, *class), change.scene.state);
        let outcomes = outcomes(before, &change.scene, &self.abstraction.weights);
        let idle = outcomes.contains(&Outcome::Skip);
        let reveals =
            |outcome: &Outcome| matches!(outcome, Outcome::Expansion | Outcome::Update(_, Property::Hidden));
        change.only_reveals =
            idle || (outcomes.contains(&Outcome::Expansion) && outcomes.iter().all(reveals));
        if !change.only_reveals {
            cursor.last_real = Some((before.state, event, to));
        }
        let from = self.states.get_mut(&before.state).expect("a cursor's state has been visited");
        let transition = from.transitions.entry((event, to)).or_insert_with(|| Transition {
            step: action.located(&before.snapshot),
            purpose: *purpose,
            count: 0,
            outcomes: BTreeSet::new(),
        });
        transition.count += 1;
        transition.outcomes.extend(outcomes);
        idle
    }

    /// Select All enables Cut, but that shows only when the menu next opens. The change is Select All's.
    fn credit_hidden_changes(&mut self, cursor: &mut Cursor, change: &mut Change) {
        let mut updates = Vec::new();
        for (control, handle) in visible(&change.scene) {
            let now = Condition::of(&change.scene.snapshot[handle]);
            let changes =
                cursor.last_known.insert(control, now).into_iter().flat_map(|old| old.changes_to(now));
            updates.extend(changes.map(|property| (control, property)));
        }
        let having = |wanted: &[Property]| {
            updates
                .iter()
                .filter(|(_, property)| wanted.contains(property))
                .map(|(control, _)| *control)
                .collect()
        };
        change.enabled = having(&[Property::Enabled(true)]);
        change.altered = having(&[Property::Value, Property::Checked]);
        let before = cursor.last.iter().flat_map(|(scene, ..)| &scene.identities);
        change.altered.retain(|&control| before.clone().any(|identity| identity.control == control));
        let real = cursor.last_real.filter(|_| change.only_reveals);
        if let Some(transition) =
            real.and_then(|(from, event, to)| self.states.get_mut(&from)?.transitions.get_mut(&(event, to)))
        {
            transition
                .outcomes
                .extend(updates.into_iter().map(|(control, property)| Outcome::Update(control, property)));
        }
    }

    /// Each transition, with the states that it joins.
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

pub(crate) fn is_exploring(record: &Record) -> bool {
    matches!(record.purpose, Purpose::Explore | Purpose::Probe | Purpose::SignIn)
}
