//! Every visit to a state, each after the one from which a step led to it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use statewalk_diagnostic::Fault;
use statewalk_ui::{Action, Cause, Purpose, Record, Step, ValueClass};

use super::home::Homecoming;
use super::offers::offers;
use super::query::Query;
use super::vocabulary::{Census, Search};
use crate::{ControlId, EventId, Model, Scene, ScreenId, StateId, only_unfolds};

/// A step as it was taken.
#[derive(Clone, Debug)]
pub struct Way {
    pub event: EventId,
    pub step: Step,
    pub class: ValueClass,
    /// For when the step's locators name data that is no longer there.
    pub controls: Action<ControlId>,
    pub(super) only_unfolds: bool,
}

impl Way {
    pub fn new(before: &Scene, action: &Action, class: ValueClass) -> Self {
        Self {
            event: before.event(action, class),
            step: action.located(&before.snapshot),
            class,
            controls: action.map(|&handle| before.identity(handle).control),
            only_unfolds: only_unfolds(&before.snapshot, action),
        }
    }

    /// With locators that have found the same widgets.
    pub fn told_as(self, step: Step) -> Self {
        Self { step, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    Start,
    /// From a visit, by a way. Signing in again has none, as it is no step.
    From(usize, Option<usize>),
    /// From a visit, by Back, a reload or an address.
    Jump(usize, usize),
    /// By a step that the app has since failed to repeat.
    Gap,
}

impl Arrival {
    /// The visit before, and the way from it.
    pub fn source(self) -> Option<(usize, Option<usize>)> {
        match self {
            Self::From(from, way) => Some((from, way)),
            Self::Jump(from, way) => Some((from, Some(way))),
            Self::Start | Self::Gap => None,
        }
    }
}

/// The value of each query, where it has one.
pub(super) type Readings = Vec<Option<bool>>;

pub(super) struct Visit {
    pub arrival: Arrival,
    pub state: StateId,
    pub screen: ScreenId,
    /// Tells apart the visits to a state that a spurious path has shown to differ.
    pub part: u32,
    pub readings: Readings,
    /// By query.
    measures: Vec<i64>,
    /// Where the episode's homecoming stands after it.
    homecoming: Homecoming,
    is_home: bool,
    pub is_file: bool,
    /// In order, each with whether it is an exit.
    pub offers: Arc<[(EventId, bool)]>,
    /// What was tried here and led to no state, each with whether it could be taken at all.
    pub dead_ends: Vec<(EventId, bool)>,
    /// Whether a step from here was once seen, and could not be repeated.
    pub is_erratic: bool,
}

impl Visit {
    /// Those of the queries at these places.
    pub fn measures(&self, places: &[usize]) -> Vec<i64> {
        places.iter().map(|&place| self.measures.get(place).copied().unwrap_or(0)).collect()
    }
}

#[derive(Default)]
pub struct Walks {
    pub(super) queries: Vec<Query>,
    pub(super) visits: Vec<Visit>,
    pub(super) ways: Vec<Way>,
    /// How many of the visits are the stored run's.
    pub(super) stored: usize,
    pub(super) parts: u32,
    pub(super) census: Census,
    pub(super) screen_names: BTreeMap<ScreenId, String>,
    searches: Vec<Search>,
    offer_lists: HashSet<Arc<[(EventId, bool)]>>,
    /// Equal stored steps are kept once.
    known_ways: HashMap<(EventId, Step, bool), usize>,
}

/// Where one worker stands.
#[derive(Default)]
pub struct Walker {
    here: Option<(usize, Arc<Scene>)>,
    /// Whether its last visit came of signing in, or of the reset before that.
    is_entering: bool,
}

impl Walker {
    pub fn visit(&self) -> Option<usize> {
        self.here.as_ref().map(|(visit, _)| *visit)
    }
}

impl Walks {
    pub fn new<'q>(queries: impl IntoIterator<Item = &'q Query>) -> Self {
        let mut walks = Self::default();
        queries.into_iter().for_each(|query| walks.ask(query, None));
        walks
    }

    /// Adds a query that has this value in every visit so far.
    pub(super) fn ask(&mut self, query: &Query, so_far: Option<bool>) {
        if self.queries.iter().all(|known| known.ask != query.ask) {
            self.queries.push(query.clone());
            self.searches.push(Search::default());
            self.visits.iter_mut().for_each(|visit| visit.readings.push(so_far));
        }
    }

    pub(super) fn place_of(&self, query: &Query) -> usize {
        self.queries
            .iter()
            .position(|known| known.ask == query.ask)
            .expect("the walks were told of every query")
    }

    pub fn is_empty(&self) -> bool {
        self.visits.is_empty()
    }

    pub(super) fn homes(&self) -> HashSet<ScreenId> {
        self.visits.iter().filter(|visit| visit.is_home).map(|visit| visit.screen).collect()
    }

    pub(super) fn has_found(&self, query: &Query) -> bool {
        self.searches[self.place_of(query)].has_found
    }

    /// What is wrong with a query that names nothing.
    pub fn fault(&self, query: &Query) -> Option<Fault> {
        self.searches[self.place_of(query)].fault(query)
    }

    fn visit(&mut self, scene: &Scene, arrival: Arrival) -> Visit {
        self.census.see(scene);
        self.searches.iter_mut().zip(&self.queries).for_each(|(search, query)| search.see(query, scene));
        self.screen_names.entry(scene.screen).or_insert_with(|| scene.name().to_owned());
        let mut offered: Vec<_> = offers(scene).iter().map(|offer| (offer.event, offer.is_exit)).collect();
        offered.sort_unstable();
        offered.dedup();
        let offered = self.offer_lists.get(&offered[..]).cloned().unwrap_or_else(|| offered.into());
        self.offer_lists.insert(Arc::clone(&offered));
        let mut homecoming = match arrival {
            Arrival::Start => Homecoming::Starting,
            Arrival::From(from, _) => self.visits[from].homecoming,
            Arrival::Jump(..) | Arrival::Gap => Homecoming::Over,
        };
        Visit {
            arrival,
            is_home: homecoming.is_home(scene),
            homecoming,
            is_file: scene.is_file(),
            measures: self.queries.iter().map(|query| query.measure(scene)).collect(),
            state: scene.state,
            screen: scene.screen,
            part: 0,
            // The graph knows all starts, and so says what is home.
            readings: self.queries.iter().map(|query| query.read(scene, true)).collect(),
            offers: offered,
            dead_ends: Vec::new(),
            is_erratic: false,
        }
    }

    fn arrive(&mut self, walker: &mut Walker, scene: Arc<Scene>, arrival: Arrival) {
        let visit = self.visit(&scene, arrival);
        self.visits.push(visit);
        *walker =
            Walker { here: Some((self.visits.len() - 1, scene)), is_entering: arrival == Arrival::Start };
    }

    /// With no scene, the app has hung or crashed.
    pub fn start(&mut self, walker: &mut Walker, scene: Option<Arc<Scene>>) {
        *walker = Walker::default();
        scene.into_iter().for_each(|scene| self.arrive(walker, scene, Arrival::Start));
    }

    pub fn step(&mut self, walker: &mut Walker, way: Way, scene: Option<Arc<Scene>>) {
        let Some(from) = std::mem::take(walker).visit() else { return };
        let Some(scene) = scene else { return self.visits[from].dead_ends.push((way.event, true)) };
        let arrival = if way.step.gesture.is_jump() {
            Arrival::Jump(from, self.ways.len())
        } else {
            Arrival::From(from, Some(self.ways.len()))
        };
        self.ways.push(way);
        self.arrive(walker, scene, arrival);
    }

    /// What shows later, with no step, is the last step's doing.
    pub fn look_again(&mut self, walker: &mut Walker, scene: Option<Arc<Scene>>) {
        walker.here = walker.visit().zip(scene);
        if let Some((index, scene)) = &walker.here {
            let arrival = self.visits[*index].arrival;
            let is_away = arrival == Arrival::Start && !self.visits[*index].is_home;
            let visit = self.visit(scene, if is_away { Arrival::Gap } else { arrival });
            let dead_ends = std::mem::take(&mut self.visits[*index].dead_ends);
            self.visits[*index] = Visit { arrival, dead_ends, ..visit };
        }
    }

    /// Takes where the walker stands for the start of its episode. Home stays what it was.
    pub fn start_here(&mut self, walker: &Walker) {
        let Some(here) = walker.visit() else { return };
        let first = self.episode(here)[0];
        self.visits[first].arrival = Arrival::Gap;
        self.visits[here].arrival = Arrival::Start;
    }

    /// The visits that led to one, with that last.
    pub(super) fn episode(&self, visit: usize) -> Vec<usize> {
        let earlier = |&visit: &usize| Some(self.visits[visit].arrival.source()?.0);
        let mut visits: Vec<_> = std::iter::successors(Some(visit), earlier).collect();
        visits.reverse();
        visits
    }

    /// Takes in what one step of signing in has led to. Nothing else is ever tried on the way in.
    pub fn sign_in(&mut self, walker: &mut Walker, scene: Option<Arc<Scene>>) {
        match (walker.visit(), scene) {
            (Some(from), Some(scene)) if !walker.is_entering => {
                self.visits[from].offers = Arc::default();
                self.arrive(walker, scene, Arrival::From(from, None));
                walker.is_entering = true;
            }
            (_, scene) => self.look_again(walker, scene),
        }
    }

    /// Notes an offer that leads nowhere, as the app refuses it, or that may not be tried.
    pub fn pass_over(&mut self, walker: &Walker, event: EventId, was_tried: bool) {
        walker.visit().into_iter().for_each(|visit| self.visits[visit].dead_ends.push((event, was_tried)));
    }

    pub(crate) fn record(&mut self, walker: &mut Walker, record: &Record, scene: Option<Arc<Scene>>) {
        match (&record.cause, walker.here.clone()) {
            (Cause::Reset(_), _) => self.start(walker, scene),
            _ if record.purpose == Purpose::SignIn => self.sign_in(walker, scene),
            (Cause::Act { action, class }, Some((_, before))) => {
                self.step(walker, Way::new(&before, action, *class), scene);
                walker.visit().into_iter().for_each(|visit| self.share_way(visit));
            }
            _ => self.look_again(walker, scene),
        }
    }

    fn share_way(&mut self, visit: usize) {
        let Arrival::From(from, Some(way)) = self.visits[visit].arrival else { return };
        let Way { event, step, only_unfolds, .. } = &self.ways[way];
        let key = (*event, step.clone(), *only_unfolds);
        let first = *self.known_ways.entry(key).or_insert(way);
        self.ways.truncate(way + usize::from(first == way));
        self.visits[visit].arrival = Arrival::From(from, Some(first));
    }

    /// Ends the stored run. Later visits are live ones.
    pub(crate) fn finish(&mut self, model: &Model) {
        self.ways.iter_mut().for_each(|way| model.generalise(&mut way.step));
        self.screen_names.extend(model.screens.iter().map(|(&id, screen)| (id, screen.name.clone())));
        (self.stored, self.known_ways) = (self.visits.len(), HashMap::new());
    }
}
