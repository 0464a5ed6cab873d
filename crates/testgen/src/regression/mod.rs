//! The default goals: each [`Mark`] of the run, once, and the [`scripts`].
//!
//! A mark is sought where it was seen. First only the step is repeated, with its form; then the steps that led up to
//! it, since it may rest on something that no screen shows, such as a clipboard; and last the episode from its reset.

mod marks;
mod scripts;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_model::{Episode, EventId, Stand, StateId, Stride, label};
use statewalk_ui::ValueClass;

use crate::goals::{is_repeatable, run_up};
use crate::{Chart, Errand, Goals, Move, Wish};
use marks::{Mark, Marker, Sighting};

/// In how many states a mark is sought.
const MOST_PLACES: usize = 12;
const RUN_UP: usize = 8;
const LONGEST_REPLAY: usize = 20;
/// A mark that showed less often than this may have been an accident, and gets one short errand.
const LEAST_SIGHTINGS: usize = 2;

struct Goal {
    name: String,
    sightings: Vec<Sighting>,
    /// Whether it is to use a control or to visit a screen, which is never an accident.
    is_essential: bool,
    is_met: bool,
    tries: u8,
}

struct Plan {
    moves: Vec<Move>,
    goals: BTreeSet<usize>,
    /// Whether taking all of its moves meets its goal.
    is_script: bool,
    leaves_screen: bool,
    is_spent: bool,
}

pub struct Behaviours<'c> {
    chart: &'c Chart<'c>,
    marker: Marker<'c>,
    goals: Vec<Goal>,
    numbers: HashMap<Mark, usize>,
    plans: Vec<Plan>,
    anchors: HashMap<StateId, Vec<usize>>,
    has_run_ups: bool,
    replayed: usize,
}

impl<'c> Behaviours<'c> {
    pub fn new(chart: &'c Chart<'c>) -> Self {
        let (goals, numbers, plans, anchors) = Default::default();
        let marker = Marker::new(chart);
        let mut all = Self { chart, marker, goals, numbers, plans, anchors, has_run_ups: false, replayed: 0 };
        for (mark, sightings) in all.marker.sightings() {
            let (episode, step) = sightings[0];
            let event = &chart.journal.events[&chart.journal.episodes[episode].strides[step].event];
            let goal = all.add_goal(all.marker.describe(mark, event));
            all.goals[goal].sightings = sightings;
            all.goals[goal].is_essential = matches!(mark, Mark::Does(_) | Mark::Visits(_));
            all.numbers.insert(mark, goal);
        }
        all.plan_steps();
        for script in scripts::scripts(chart) {
            let goals = BTreeSet::from([all.add_goal(script.name)]);
            let plan =
                Plan { moves: script.moves, goals, is_script: true, leaves_screen: false, is_spent: false };
            all.add_plan(plan, script.starts);
        }
        all
    }

    fn add_goal(&mut self, name: String) -> usize {
        self.goals.push(Goal { name, sightings: Vec::new(), is_essential: false, is_met: false, tries: 0 });
        self.goals.len() - 1
    }

    fn add_plan(&mut self, plan: Plan, starts: impl IntoIterator<Item = StateId>) -> usize {
        starts.into_iter().for_each(|state| self.anchors.entry(state).or_default().push(self.plans.len()));
        self.plans.push(plan);
        self.plans.len() - 1
    }

    /// For each goal, a sighting from each place where its step showed it at least `share` of the time. Returns the
    /// goals that each of those sightings stands for.
    fn reliable<P: Ord>(
        &self,
        share: f64,
        place: impl Fn(&Stand) -> P,
    ) -> BTreeMap<Sighting, BTreeSet<usize>> {
        let journal = self.chart.journal;
        let key = |from: &Stand, stride: &Stride| (place(from), stride.event, label(&stride.step));
        let mut uses = BTreeMap::<_, usize>::new();
        for (from, stride) in journal.episodes.iter().flat_map(Episode::steps) {
            *uses.entry(key(from, stride)).or_default() += 1;
        }
        let mut served = BTreeMap::<_, BTreeSet<_>>::new();
        for (number, goal) in self.goals.iter().enumerate() {
            let mut places = BTreeMap::<_, Vec<Sighting>>::new();
            for &(episode, step) in &goal.sightings {
                let (from, stride) =
                    (journal.episodes[episode].stand(step), &journal.episodes[episode].strides[step]);
                if !stride.step.gesture.is_jump() {
                    places.entry(key(from, stride)).or_default().push((episode, step));
                }
            }
            let mut places: Vec<_> = places
                .into_iter()
                .filter(|(key, seen)| seen.len() as f64 >= share * uses[key] as f64)
                .collect();
            let is_plain = |event: &EventId| {
                journal.events[event].class == ValueClass::Valid && journal.events[event].is_real
            };
            places.sort_by_key(|((_, event, _), seen)| std::cmp::Reverse((is_plain(event), seen.len())));
            for (_, seen) in places.into_iter().take(MOST_PLACES) {
                let is_plainly_filled = |&&(episode, step): &&Sighting| {
                    let edits = scripts::recipe(journal, &journal.episodes[episode], step).1;
                    edits.iter().all(|wish| is_plain(&wish.event))
                };
                served
                    .entry(*seen.iter().find(is_plainly_filled).unwrap_or(&seen[0]))
                    .or_default()
                    .insert(number);
            }
        }
        served
    }

    /// What a step did nearly every time is sought anywhere on its screen, and anything else only in its own state.
    fn plan_steps(&mut self) {
        let (chart, journal) = (self.chart, self.chart.journal);
        let anywhere = self.reliable(0.9, |stand| stand.screen).into_iter().map(|each| (each, true));
        let in_place = self.reliable(0.5, |stand| stand.state).into_iter().map(|each| (each, false));
        for (((episode, step), goals), is_anywhere) in in_place.chain(anywhere) {
            let (episode, stride) = (&journal.episodes[episode], &journal.episodes[episode].strides[step]);
            let (start, edits) = scripts::recipe(journal, episode, step);
            let wishes: Vec<_> = edits.iter().map(|wish| wish.event).chain([stride.event]).collect();
            let offers_first =
                |&state: &StateId| is_anywhere && journal.is_offered(state, &journal.events[&wishes[0]]);
            let others = chart.roads.states_of(episode.stand(step).screen).filter(offers_first);
            let starts: BTreeSet<_> = others.chain([episode.stand(start).state]).collect();
            let moves = edits.into_iter().map(Move::Prepare).chain([Move::Do(Wish::of(stride))]).collect();
            let leaves_screen = episode.stand(step).screen != stride.to.screen;
            self.add_plan(Plan { moves, goals, is_script: false, leaves_screen, is_spent: false }, starts);
        }
    }

    /// Repeats up to `most` steps before a sighting, and that. Returns the plan, and the first step's place.
    fn repetition(&self, (episode, step): Sighting, most: usize) -> Option<(Plan, usize)> {
        let (journal, episode) = (self.chart.journal, &self.chart.journal.episodes[episode]);
        let before = run_up(journal, episode, step);
        let steps: Vec<_> =
            before[before.len().saturating_sub(most)..].iter().copied().chain([step]).collect();
        let strides = steps.iter().map(|&step| &episode.strides[step]);
        let marks = self.marker.of_step(episode.stand(step), &episode.strides[step]);
        let plan = Plan {
            moves: strides.clone().map(Wish::of).map(Move::Do).collect(),
            goals: marks.iter().filter_map(|mark| self.numbers.get(mark).copied()).collect(),
            is_script: false,
            leaves_screen: true,
            is_spent: false,
        };
        strides.into_iter().all(is_repeatable).then_some((plan, steps[0]))
    }

    fn is_worth_more(goal: &Goal) -> bool {
        !goal.is_met && (goal.is_essential || goal.sightings.len() >= LEAST_SIGHTINGS)
    }

    fn open_goals(&self, plan: &Plan) -> usize {
        let most_tries = if self.has_run_ups { 1 } else { 3 };
        let goals = plan.goals.iter().map(|&goal| &self.goals[goal]);
        goals.filter(|goal| !plan.is_spent && !goal.is_met && goal.tries < most_tries).count()
    }

    fn meet(&mut self, goals: impl IntoIterator<Item = usize>) -> Vec<usize> {
        goals.into_iter().filter(|&goal| !std::mem::replace(&mut self.goals[goal].is_met, true)).collect()
    }
}

impl Goals for Behaviours<'_> {
    fn count(&self) -> usize {
        self.goals.len()
    }

    fn describe(&self, goal: usize) -> String {
        self.goals[goal].name.clone()
    }

    fn note(&mut self, episode: &Episode) -> Vec<usize> {
        let marks = match episode.steps().last() {
            Some((from, stride)) => self.marker.of_step(from, stride),
            None => self.marker.of_stand(&episode.start).collect(),
        };
        let goals: Vec<_> = marks.iter().filter_map(|mark| self.numbers.get(mark).copied()).collect();
        self.meet(goals)
    }

    /// A screen is finished before it is left.
    fn errand(&mut self, state: StateId) -> Option<Errand> {
        let plans = self.anchors.get(&state)?.iter().map(|&id| (id, &self.plans[id]));
        let open = plans.map(|(id, plan)| (id, plan, self.open_goals(plan))).filter(|&(.., open)| open > 0);
        let (id, plan, _) =
            open.max_by_key(|&(_, plan, open)| (!plan.leaves_screen, 100 * open / plan.moves.len().max(1)))?;
        Some(Errand { id, moves: plan.moves.clone() })
    }

    fn try_harder(&mut self) -> bool {
        if std::mem::replace(&mut self.has_run_ups, true) {
            return false;
        }
        self.anchors.clear();
        self.goals.iter_mut().for_each(|goal| goal.tries = 0);
        let unmet = self.goals.iter().filter(|goal| Self::is_worth_more(goal));
        let sightings: BTreeSet<_> =
            unmet.flat_map(|goal| goal.sightings.iter().take(MOST_PLACES)).copied().collect();
        for sighting in sightings {
            if let Some((plan, start)) = self.repetition(sighting, RUN_UP) {
                self.add_plan(plan, [self.chart.journal.episodes[sighting.0].stand(start).state]);
            }
        }
        true
    }

    fn replay(&mut self) -> Option<Errand> {
        while let Some(goal) = self.goals.get(self.replayed) {
            self.replayed += 1;
            let sightings = goal.sightings.iter().filter(|_| Self::is_worth_more(goal));
            let from_reset =
                sightings.filter(|(episode, _)| self.chart.journal.episodes[*episode].is_from_reset);
            let plans =
                from_reset.take(MOST_PLACES).filter_map(|&sighting| self.repetition(sighting, usize::MAX));
            let shortest = plans.map(|(plan, _)| plan).min_by_key(|plan| plan.moves.len());
            if let Some(plan) = shortest.filter(|plan| plan.moves.len() <= LONGEST_REPLAY && goal.tries < 2) {
                plan.goals.iter().for_each(|&goal| self.goals[goal].tries = 2);
                return Some(Errand { moves: plan.moves.clone(), id: self.add_plan(plan, []) });
            }
        }
        None
    }

    fn close(&mut self, errand: &Errand, whole: bool) -> Vec<usize> {
        let plan = &mut self.plans[errand.id];
        plan.is_spent = whole || !plan.is_script;
        plan.goals.iter().for_each(|&goal| self.goals[goal].tries = self.goals[goal].tries.saturating_add(1));
        let met: Vec<_> = plan.goals.iter().copied().filter(|_| whole && plan.is_script).collect();
        self.meet(met)
    }
}
