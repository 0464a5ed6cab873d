//! Links the visits of a run to states, each to the visit from which a step led to it. Live checks add more.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use statewalk_diagnostic::Diagnostic;
use statewalk_ui::Digest;

use super::home::HomeTracker;
use super::query::Query;
use super::vocabulary::{DisabledControls, NameLookup};
use crate::{EventId, Model, ObservedScreen, ScreenId, StateId, StepLog, TakenStep, offers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum VisitArrival {
    Start,
    /// It came from a visit, by a step. Signing in again has no step.
    From(usize, Option<usize>),
    /// It came from a visit, by Back, a reload or an address.
    Jump(usize, usize),
    /// It came by a step that the app has since failed to repeat.
    Gap,
}

impl VisitArrival {
    /// Returns the visit before, and the step from it.
    pub fn source(self) -> Option<(usize, Option<usize>)> {
        match self {
            Self::From(from, taken) => Some((from, taken)),
            Self::Jump(from, taken) => Some((from, Some(taken))),
            Self::Start | Self::Gap => None,
        }
    }
}

/// The value of each query, where it has one.
pub(super) type QueryValues = Vec<Option<bool>>;

pub(crate) struct StateVisit {
    pub came_by: VisitArrival,
    pub state: StateId,
    pub screen: ScreenId,
    /// Tells apart the visits to a state that a spurious path has shown to differ.
    pub part: u32,
    pub readings: QueryValues,
    /// The number that each query compares.
    measures: Vec<i64>,
    home_tracker: HomeTracker,
    is_home: bool,
    address: Digest,
    is_modal: bool,
    pub is_file: bool,
    /// The offered events are sorted, and each says whether it is an exit.
    pub offers: Arc<[(EventId, bool)]>,
    /// The events that led to no state from here, each with whether it could be taken at all.
    pub dead_ends: Vec<(EventId, bool)>,
    /// Whether a step from here was once seen, and could not be repeated.
    pub is_erratic: bool,
}

impl StateVisit {
    /// Returns the measures of the queries with these indices.
    pub fn measures(&self, places: &[usize]) -> Vec<i64> {
        places.iter().map(|&place| self.measures.get(place).copied().unwrap_or(0)).collect()
    }
}

#[derive(Default)]
pub struct StateVisits {
    pub(super) queries: Vec<Query>,
    pub(super) all: Vec<StateVisit>,
    pub(super) taken_steps: Vec<TakenStep>,
    /// How many of the visits are the stored run's.
    pub(super) stored: usize,
    pub(super) parts: u32,
    pub(super) disabled_controls: DisabledControls,
    pub(super) screen_names: BTreeMap<ScreenId, String>,
    pub(super) lookups: Vec<NameLookup>,
    offer_lists: HashSet<Arc<[(EventId, bool)]>>,
}

/// One worker's position among the visits.
#[derive(Default)]
pub struct VisitCursor {
    visit: Option<usize>,
    /// Whether its last visit came from signing in, or from a reset.
    is_entering: bool,
}

impl VisitCursor {
    pub fn visit(&self) -> Option<usize> {
        self.visit
    }
}

impl StateVisits {
    pub fn new<'q>(queries: impl IntoIterator<Item = &'q Query>) -> Self {
        let mut visits = Self::default();
        queries.into_iter().for_each(|query| visits.add_query(query, None));
        visits
    }

    /// Adds a query that has this value in every visit so far.
    pub(super) fn add_query(&mut self, query: &Query, so_far: Option<bool>) {
        if !self.queries.iter().any(|known| known.asks_as(query)) {
            self.queries.push(query.clone());
            self.lookups.push(NameLookup::default());
            self.all.iter_mut().for_each(|visit| visit.readings.push(so_far));
        }
    }

    pub(super) fn index_of(&self, query: &Query) -> usize {
        self.queries.iter().position(|known| known.asks_as(query)).expect("every query was added")
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub(super) fn homes(&self) -> HashSet<ScreenId> {
        self.all.iter().filter(|visit| visit.is_home).map(|visit| visit.screen).collect()
    }

    /// Returns the error for a query that has matched nothing.
    pub fn fault(&self, query: &Query) -> Option<Diagnostic> {
        self.lookups[self.index_of(query)].fault(query)
    }

    /// Evaluates the queries on a screen. The visit is not linked to any other yet.
    pub(crate) fn read(&mut self, observed: &ObservedScreen) -> StateVisit {
        self.disabled_controls.see(observed);
        self.lookups.iter_mut().zip(&self.queries).for_each(|(lookup, query)| lookup.see(query, observed));
        self.screen_names.entry(observed.screen).or_insert_with(|| observed.name().to_owned());
        let offered = offers(observed).into_iter().map(|offer| (offer.event, offer.is_exit));
        let offered = offered.sorted_unstable().dedup().collect_vec();
        let offered = self.offer_lists.get(&offered[..]).cloned().unwrap_or_else(|| offered.into());
        self.offer_lists.insert(Arc::clone(&offered));
        StateVisit {
            came_by: VisitArrival::Gap,
            home_tracker: HomeTracker::Over,
            is_home: false,
            address: Digest::of(&observed.snapshot.url),
            is_modal: observed.snapshot.modal().is_some(),
            is_file: observed.is_file(),
            measures: self.queries.iter().map(|query| query.measure(observed)).collect(),
            state: observed.state,
            screen: observed.screen,
            part: 0,
            // Only the graph knows all starts, so it decides later what is home.
            readings: self.queries.iter().map(|query| query.read(observed, true)).collect(),
            offers: offered,
            dead_ends: Vec::new(),
            is_erratic: false,
        }
    }

    /// Takes over the visits of a stored run from its log, and links them. Later visits are live ones.
    pub(crate) fn load(&mut self, model: &Model, log: &mut StepLog) {
        let (mut cursors, mut numbers) = (HashMap::<u16, VisitCursor>::new(), HashMap::new());
        for entry in &mut log.entries {
            let (cursor, visit) =
                (cursors.entry(entry.worker).or_default(), entry.visit.take().map(|visit| *visit));
            match &entry.step {
                _ if entry.is_reset => self.link_start(cursor, visit),
                _ if entry.is_sign_in => self.link_sign_in(cursor, visit),
                Some(taken) => self.link_step(cursor, taken.event, visit, |steps| {
                    *numbers.entry(Arc::as_ptr(taken)).or_insert_with(|| {
                        model.generalise(Arc::make_mut(&mut steps.push_mut(TakenStep::clone(taken)).step));
                        steps.len() - 1
                    })
                }),
                None => self.replace(cursor, visit),
            }
        }
        self.screen_names.extend(model.screens.iter().map(|(&id, screen)| (id, screen.name.clone())));
        self.stored = self.all.len();
    }

    /// Adds the start of a live episode. In these four methods, no screen means that the app has hung or crashed.
    pub fn start(&mut self, cursor: &mut VisitCursor, observed: Option<Arc<ObservedScreen>>) {
        let visit = observed.map(|observed| self.read(&observed));
        self.link_start(cursor, visit);
    }

    pub fn step(
        &mut self,
        cursor: &mut VisitCursor,
        taken: TakenStep,
        observed: Option<Arc<ObservedScreen>>,
    ) {
        let visit = observed.map(|observed| self.read(&observed));
        self.link_step(cursor, taken.event, visit, |steps| {
            steps.push(taken);
            steps.len() - 1
        });
    }

    /// Adds what one step of signing in has led to.
    pub fn sign_in(&mut self, cursor: &mut VisitCursor, observed: Option<Arc<ObservedScreen>>) {
        let visit = observed.map(|observed| self.read(&observed));
        self.link_sign_in(cursor, visit);
    }

    /// Replaces the cursor's visit, since what shows after a wait is the doing of the last step.
    pub fn look_again(&mut self, cursor: &mut VisitCursor, observed: Option<Arc<ObservedScreen>>) {
        let visit = observed.map(|observed| self.read(&observed));
        self.replace(cursor, visit);
    }

    fn link_start(&mut self, cursor: &mut VisitCursor, visit: Option<StateVisit>) {
        *cursor = visit.map(|visit| self.push(visit, VisitArrival::Start)).unwrap_or_default();
    }

    /// `number` puts the step among the taken steps, and returns its index there.
    fn link_step(
        &mut self,
        cursor: &mut VisitCursor,
        event: EventId,
        visit: Option<StateVisit>,
        number: impl FnOnce(&mut Vec<TakenStep>) -> usize,
    ) {
        let Some(from) = std::mem::take(cursor).visit else { return };
        let Some(visit) = visit else { return self.all[from].dead_ends.push((event, true)) };
        let step = number(&mut self.taken_steps);
        let is_jump = self.taken_steps[step].step.gesture.is_jump();
        let came_by =
            if is_jump { VisitArrival::Jump(from, step) } else { VisitArrival::From(from, Some(step)) };
        *cursor = self.push(visit, came_by);
    }

    /// All the steps of one sign-in make one visit. Nothing else is ever tried on the form, so it offers nothing.
    fn link_sign_in(&mut self, cursor: &mut VisitCursor, visit: Option<StateVisit>) {
        match (cursor.visit, visit) {
            (Some(from), Some(visit)) if !cursor.is_entering => {
                self.all[from].offers = Arc::default();
                *cursor =
                    VisitCursor { is_entering: true, ..self.push(visit, VisitArrival::From(from, None)) };
            }
            (_, visit) => self.replace(cursor, visit),
        }
    }

    fn push(&mut self, visit: StateVisit, came_by: VisitArrival) -> VisitCursor {
        self.all.push(self.linked(visit, came_by));
        VisitCursor { visit: Some(self.all.len() - 1), is_entering: came_by == VisitArrival::Start }
    }

    fn replace(&mut self, cursor: &mut VisitCursor, visit: Option<StateVisit>) {
        let Some((index, visit)) = cursor.visit.zip(visit) else { return cursor.visit = None };
        let came_by = self.all[index].came_by;
        let is_away = came_by == VisitArrival::Start && !self.all[index].is_home;
        let visit = self.linked(visit, if is_away { VisitArrival::Gap } else { came_by });
        let dead_ends = std::mem::take(&mut self.all[index].dead_ends);
        self.all[index] = StateVisit { came_by, dead_ends, ..visit };
    }

    fn linked(&self, visit: StateVisit, came_by: VisitArrival) -> StateVisit {
        let mut home_tracker = match came_by {
            VisitArrival::Start => HomeTracker::Starting,
            VisitArrival::From(from, _) => self.all[from].home_tracker,
            VisitArrival::Jump(..) | VisitArrival::Gap => HomeTracker::Over,
        };
        let is_home = home_tracker.advance(visit.address, visit.is_modal);
        StateVisit { came_by, is_home, home_tracker, ..visit }
    }

    /// Makes the cursor's visit the start of its episode. Home stays what it was.
    pub fn start_here(&mut self, cursor: &VisitCursor) {
        let Some(here) = cursor.visit() else { return };
        let first = self.episode(here)[0];
        self.all[first].came_by = VisitArrival::Gap;
        self.all[here].came_by = VisitArrival::Start;
    }

    /// Returns the visits that led to this one, and then this one.
    pub(super) fn episode(&self, visit: usize) -> Vec<usize> {
        let earlier = |&visit: &usize| Some(self.all[visit].came_by.source()?.0);
        let mut all: Vec<_> = std::iter::successors(Some(visit), earlier).collect();
        all.reverse();
        all
    }

    /// Notes an offer that leads nowhere, as the app refuses it, or that may not be tried.
    pub fn pass_over(&mut self, cursor: &VisitCursor, event: EventId, was_tried: bool) {
        cursor.visit().into_iter().for_each(|visit| self.all[visit].dead_ends.push((event, was_tried)));
    }
}
