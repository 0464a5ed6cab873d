//! Makes the default goals, which are each [`ObservedBehaviour`] of the run and each [`FormCheck`].
//!
//! A behaviour is sought where it was seen. First only its step is repeated, with the edits of its form. Then the steps
//! that led up to it are, since it may depend on something that no screen shows, such as a clipboard. Last, the whole
//! episode is repeated from its reset.

mod behaviours;
mod form_checks;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use statewalk_model::criteria::AppModel;
use statewalk_model::{Episode, EventId, LoggedStep, ScreenSummary, StateId, target_label};
use statewalk_ui::ValueClass;

use crate::goals::{AttemptStep, GoalAttempt, is_repeatable, lead_up};
use crate::{PlannedStep, SuiteGoals};
use behaviours::{BehaviourFinder, ObservedBehaviour, StepPosition};
use form_checks::{FormCheck, form_checks, preparing_edits};

/// A behaviour is sought in at most this many states.
const MOST_PLACES: usize = 12;
const LEAD_UP: usize = 8;
const LONGEST_REPLAY: usize = 20;
/// A behaviour that was seen less often may have been an accident, and gets only one short attempt.
const LEAST_OCCURRENCES: usize = 2;

#[derive(Default)]
struct RegressionGoal {
    name: String,
    positions: Vec<StepPosition>,
    /// Whether the goal is to use a control or to visit a screen, which is never an accident.
    is_essential: bool,
    is_met: bool,
    tries: u8,
}

impl RegressionGoal {
    fn is_worth_more(&self) -> bool {
        !self.is_met && (self.is_essential || self.positions.len() >= LEAST_OCCURRENCES)
    }
}

#[derive(Default)]
struct GoalPlan {
    moves: Vec<AttemptStep>,
    goals: BTreeSet<usize>,
    /// A form check is met merely by taking all of its steps.
    is_form_check: bool,
    leaves_screen: bool,
    is_spent: bool,
}

pub struct RegressionGoals<'c> {
    app: &'c AppModel<'c>,
    finder: BehaviourFinder<'c>,
    goals: Vec<RegressionGoal>,
    numbers: HashMap<ObservedBehaviour, usize>,
    plans: Vec<GoalPlan>,
    plans_by_start: HashMap<StateId, Vec<usize>>,
    has_lead_ups: bool,
    replayed: usize,
}

impl<'c> RegressionGoals<'c> {
    pub fn new(app: &'c AppModel<'c>) -> Self {
        let (goals, numbers, plans, plans_by_start) = Default::default();
        let finder = BehaviourFinder::new(app);
        let mut all =
            Self { app, finder, goals, numbers, plans, plans_by_start, has_lead_ups: false, replayed: 0 };
        for (behaviour, positions) in all.finder.positions() {
            let (episode, step) = positions[0];
            let event = &app.log.events[&app.log.episodes[episode].steps[step].event];
            let name = all.finder.describe(behaviour, event);
            let is_essential = matches!(behaviour, ObservedBehaviour::Does(_) | ObservedBehaviour::Visits(_));
            all.numbers.insert(behaviour, all.goals.len());
            all.goals.push(RegressionGoal { name, positions, is_essential, ..RegressionGoal::default() });
        }
        all.plan_steps();
        for FormCheck { name, starts, moves } in form_checks(app) {
            let goals = BTreeSet::from([all.goals.len()]);
            all.goals.push(RegressionGoal { name, ..RegressionGoal::default() });
            all.add_plan(GoalPlan { moves, goals, is_form_check: true, ..GoalPlan::default() }, starts);
        }
        all
    }

    fn goals_of(&self, behaviours: Vec<ObservedBehaviour>) -> Vec<usize> {
        behaviours.iter().filter_map(|behaviour| self.numbers.get(behaviour).copied()).collect()
    }

    fn add_plan(&mut self, plan: GoalPlan, starts: impl IntoIterator<Item = StateId>) -> usize {
        for state in starts {
            self.plans_by_start.entry(state).or_default().push(self.plans.len());
        }
        self.plans.push(plan);
        self.plans.len() - 1
    }

    /// For each goal, this picks one step from each place where that step met the goal at least `share` of the time.
    /// Returns the goals that each picked step stands for.
    fn reliable<P: Ord>(
        &self,
        share: f64,
        place: impl Fn(&ScreenSummary) -> P,
    ) -> BTreeMap<StepPosition, BTreeSet<usize>> {
        let log = self.app.log;
        let key = |from: &ScreenSummary, logged: &LoggedStep| {
            (place(from), logged.event, target_label(&logged.step))
        };
        let mut uses = BTreeMap::<_, usize>::new();
        log.transitions().for_each(|(from, logged)| *uses.entry(key(from, logged)).or_default() += 1);
        let is_plain = |id: &EventId| log.events[id].class == ValueClass::Valid && log.events[id].is_real;
        let is_plainly_filled = |&&(episode, step): &&StepPosition| {
            preparing_edits(log, &log.episodes[episode], step).1.iter().all(|edit| is_plain(&edit.event))
        };
        let mut served = BTreeMap::<_, BTreeSet<_>>::new();
        for (number, goal) in self.goals.iter().enumerate() {
            let mut places = BTreeMap::<_, Vec<StepPosition>>::new();
            for &(episode, step) in &goal.positions {
                let (from, logged) =
                    (log.episodes[episode].summary(step), &log.episodes[episode].steps[step]);
                if !logged.step.gesture.is_jump() {
                    places.entry(key(from, logged)).or_default().push((episode, step));
                }
            }
            places.retain(|key, seen| seen.len() as f64 >= share * uses[key] as f64);
            let best = places.iter().sorted_by_key(|((_, id, _), seen)| Reverse((is_plain(id), seen.len())));
            for (_, seen) in best.take(MOST_PLACES) {
                let position = seen.iter().find(is_plainly_filled).unwrap_or(&seen[0]);
                served.entry(*position).or_default().insert(number);
            }
        }
        served
    }

    /// What a step did nearly every time is sought anywhere on its screen, and anything else only in its own state.
    fn plan_steps(&mut self) {
        let (app, log) = (self.app, self.app.log);
        let anywhere = self.reliable(0.9, |summary| summary.screen).into_iter().map(|each| (each, true));
        let in_place = self.reliable(0.5, |summary| summary.state).into_iter().map(|each| (each, false));
        for (((episode, step), goals), is_anywhere) in in_place.chain(anywhere) {
            let (episode, logged) = (&log.episodes[episode], &log.episodes[episode].steps[step]);
            let (start, edits) = preparing_edits(log, episode, step);
            let first = &log.events[&edits.first().map_or(logged.event, |edit| edit.event)];
            let offers_first = |&state: &StateId| is_anywhere && log.is_offered(state, first);
            let others = app.graph.states_of(episode.summary(step).screen).filter(offers_first);
            let starts: BTreeSet<_> = others.chain([episode.summary(start).state]).collect();
            let mut moves: Vec<_> = edits.into_iter().map(AttemptStep::Prepare).collect();
            moves.push(AttemptStep::Do(PlannedStep::of(logged)));
            let leaves_screen = episode.summary(step).screen != logged.to.screen;
            self.add_plan(GoalPlan { moves, goals, leaves_screen, ..GoalPlan::default() }, starts);
        }
    }

    /// Repeats a step with up to `most` steps before it. Returns the plan, and the index of its first step.
    fn repetition(&self, (episode, step): StepPosition, most: usize) -> Option<(GoalPlan, usize)> {
        let (log, episode) = (self.app.log, &self.app.log.episodes[episode]);
        let steps = lead_up(log, episode, step).into_iter().tail(most).chain([step]).collect_vec();
        let mut logged = steps.iter().map(|&step| &episode.steps[step]);
        let moves = logged.clone().map(PlannedStep::of).map(AttemptStep::Do).collect();
        let goals = self.goals_of(self.finder.of_step(episode.summary(step), &episode.steps[step]));
        let plan = GoalPlan {
            moves,
            goals: goals.into_iter().collect(),
            leaves_screen: true,
            ..GoalPlan::default()
        };
        logged.all(is_repeatable).then_some((plan, steps[0]))
    }

    fn open_goals(&self, plan: &GoalPlan) -> usize {
        let most_tries = if self.has_lead_ups { 1 } else { 3 };
        let goals = plan.goals.iter().map(|&goal| &self.goals[goal]);
        goals.filter(|goal| !plan.is_spent && !goal.is_met && goal.tries < most_tries).count()
    }

    fn meet(&mut self, goals: impl IntoIterator<Item = usize>) -> Vec<usize> {
        goals.into_iter().filter(|&goal| !std::mem::replace(&mut self.goals[goal].is_met, true)).collect()
    }
}

impl SuiteGoals for RegressionGoals<'_> {
    fn count(&self) -> usize {
        self.goals.len()
    }

    fn describe(&self, goal: usize) -> String {
        self.goals[goal].name.clone()
    }

    fn note(&mut self, episode: &Episode) -> Vec<usize> {
        let behaviours = match episode.transitions().last() {
            Some((from, logged)) => self.finder.of_step(from, logged),
            None => self.finder.of_summary(&episode.start).collect(),
        };
        self.meet(self.goals_of(behaviours))
    }

    /// A screen is finished before it is left.
    fn attempt(&mut self, state: StateId) -> Option<GoalAttempt> {
        let plans = self.plans_by_start.get(&state)?.iter().map(|&id| (id, &self.plans[id]));
        let open = plans.map(|(id, plan)| (id, plan, self.open_goals(plan))).filter(|&(.., open)| open > 0);
        let (id, plan, _) =
            open.max_by_key(|&(_, plan, open)| (!plan.leaves_screen, 100 * open / plan.moves.len().max(1)))?;
        Some(GoalAttempt { id, moves: plan.moves.clone() })
    }

    fn try_harder(&mut self) -> bool {
        if std::mem::replace(&mut self.has_lead_ups, true) {
            return false;
        }
        self.plans_by_start.clear();
        self.goals.iter_mut().for_each(|goal| goal.tries = 0);
        let unmet = self.goals.iter().filter(|goal| goal.is_worth_more());
        let positions: BTreeSet<_> =
            unmet.flat_map(|goal| goal.positions.iter().take(MOST_PLACES)).copied().collect();
        for position in positions {
            if let Some((plan, start)) = self.repetition(position, LEAD_UP) {
                self.add_plan(plan, [self.app.log.episodes[position.0].summary(start).state]);
            }
        }
        true
    }

    fn replay(&mut self) -> Option<GoalAttempt> {
        while let Some(goal) = self.goals.get(self.replayed) {
            self.replayed += 1;
            let positions = if goal.is_worth_more() { goal.positions.iter() } else { continue };
            let from_reset = positions.filter(|(episode, _)| self.app.log.episodes[*episode].is_from_reset);
            let plans =
                from_reset.take(MOST_PLACES).filter_map(|&position| self.repetition(position, usize::MAX));
            let shortest = plans.map(|(plan, _)| plan).min_by_key(|plan| plan.moves.len());
            if let Some(plan) = shortest.filter(|plan| plan.moves.len() <= LONGEST_REPLAY && goal.tries < 2) {
                plan.goals.iter().for_each(|&goal| self.goals[goal].tries = 2);
                return Some(GoalAttempt { moves: plan.moves.clone(), id: self.add_plan(plan, []) });
            }
        }
        None
    }

    fn close(&mut self, attempt: &GoalAttempt, whole: bool) -> Vec<usize> {
        let plan = &mut self.plans[attempt.id];
        plan.is_spent = whole || !plan.is_form_check;
        plan.goals.iter().for_each(|&goal| self.goals[goal].tries = self.goals[goal].tries.saturating_add(1));
        let met = if whole && plan.is_form_check { plan.goals.clone() } else { BTreeSet::new() };
        self.meet(met)
    }
}
