//! Treats a criterion's requirements as goals. Where it fits, the end of one sequence is the start of the next.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use statewalk_model::criteria::requirements::CoverageItem;
use statewalk_model::criteria::{AppModel, CoverageRequirements, StateTransition, TransitionPath};
use statewalk_model::{Episode, EventId, LoggedStep, StateId};

use crate::goals::{AttemptStep, GoalAttempt, is_repeatable, lead_up};
use crate::{PlannedStep, SuiteGoals};

const MOST_TRIES: u8 = 2;
/// No longer path from a reset is copied from an episode.
const LONGEST_REPLAY: usize = 40;

pub struct SequenceGoals<'c> {
    app: &'c AppModel<'c>,
    requirements: CoverageRequirements<'c>,
    /// The paths are sorted, so that those with the same beginning stand together.
    paths: Vec<Vec<usize>>,
    is_met: Vec<bool>,
    tries: Vec<u8>,
    /// The goals that are still worth an attempt.
    open: BTreeSet<usize>,
    /// Whether an event that was never tried in a state is taken to lead anywhere.
    is_hopeful: bool,
    exhausted: HashSet<StateId>,
    examples: HashMap<EventId, &'c LoggedStep>,
    traces: Vec<Vec<Option<usize>>>,
    replayed: usize,
}

impl<'c> SequenceGoals<'c> {
    pub fn new(requirements: CoverageRequirements<'c>, app: &'c AppModel<'c>) -> Self {
        let mut paths: Vec<_> = requirements.paths.iter().collect();
        paths.sort_unstable();
        let episodes = &app.log.episodes;
        let steps = episodes.iter().flat_map(|episode| &episode.steps).rev();
        Self {
            app,
            is_met: vec![false; paths.len()],
            tries: vec![0; paths.len()],
            open: (0..paths.len()).collect(),
            is_hopeful: false,
            exhausted: HashSet::new(),
            examples: steps.map(|logged| (logged.event, logged)).collect(),
            traces: episodes.iter().map(|episode| requirements.trace(&TransitionPath::of(episode))).collect(),
            replayed: 0,
            paths,
            requirements,
        }
    }

    /// Whether the state graph lets these nodes be passed from a state.
    fn is_feasible(&self, state: StateId, nodes: &[usize]) -> bool {
        let Some((&node, rest)) = nodes.split_first() else { return true };
        let (app, item) = (self.app, self.requirements.items[node]);
        let event = match item {
            CoverageItem::Screen(screen) => return app.screen(state) == Some(screen),
            CoverageItem::Transition(transition) => return transition.from == state,
            CoverageItem::Untried(from, _) => return from == state,
            CoverageItem::Event(event) | CoverageItem::Invocation(event) => event,
        };
        let mut ends = app.graph.by(state, event).map(|edge| (edge.to, edge.screen)).peekable();
        let is_plain = item == CoverageItem::Event(event);
        if ends.peek().is_none() {
            let may_try = self.is_hopeful || (is_plain && rest.is_empty());
            return may_try && app.log.is_offered(state, &app.log.events[&event]);
        }
        let fits =
            |to, screen| is_plain || app.opens_dialog(StateTransition { from: state, event, to, screen });
        ends.any(|(to, screen)| fits(to, screen) && self.is_feasible(to, rest))
    }

    fn moves(&self, state: StateId, nodes: &[usize]) -> Vec<AttemptStep> {
        let planned = |event: EventId| {
            let here = self.app.graph.by(state, event).next().map(|edge| &edge.step);
            let anywhere = self.examples.get(&event).map(|logged| &*logged.step);
            let step = here.or(anywhere).unwrap_or(&self.app.log.events[&event].step);
            AttemptStep::Do(PlannedStep::new(event, step))
        };
        nodes.iter().filter_map(|&node| self.requirements.items[node].event()).map(planned).collect()
    }

    /// Returns an attempt at an open goal that begins with `start`. Its first `done` nodes have been passed.
    fn continuation(&self, state: StateId, start: &[usize], done: usize) -> Option<GoalAttempt> {
        let first = self.paths.partition_point(|path| &path[..] < start);
        let mut fitting = self.open.range(first..).take_while(|&&goal| self.paths[goal].starts_with(start));
        let &id = fitting.find(|&&goal| self.is_feasible(state, &self.paths[goal][done..]))?;
        Some(GoalAttempt { id, moves: self.moves(state, &self.paths[id][done..]) })
    }

    /// Repeats the shortest start of an episode that passed all of the goal's nodes but the last, and offered that.
    fn replay_of(&self, id: usize) -> Option<GoalAttempt> {
        let (log, path) = (self.app.log, &self.paths[id]);
        let (lead, last) = path.split_at(path.len() - 1);
        let episodes = log.episodes.iter().zip(&self.traces).filter(|(episode, _)| episode.is_from_reset);
        let starts = episodes.filter_map(|(episode, trace)| {
            let done = (lead.len()..=episode.len()).find(|&done| {
                trace[done + 1 - lead.len()..=done].iter().copied().eq(lead.iter().map(|&node| Some(node)))
                    && self.is_feasible(episode.summary(done).state, last)
            })?;
            let steps = lead_up(log, episode, done - lead.len()).into_iter().chain(done - lead.len()..done);
            let steps: Vec<_> = steps.map(|step| &episode.steps[step]).collect();
            let is_fit = steps.len() <= LONGEST_REPLAY && steps.iter().all(|logged| is_repeatable(logged));
            is_fit.then_some((steps, episode.summary(done).state))
        });
        let (steps, state) = starts.min_by_key(|(steps, _)| steps.len())?;
        let repeated = steps.into_iter().map(PlannedStep::of).map(AttemptStep::Do);
        Some(GoalAttempt { id, moves: repeated.chain(self.moves(state, last)).collect() })
    }

    /// Returns the nodes of the episode's last steps, back to a step that has none.
    fn tail(&self, episode: &Episode) -> Vec<usize> {
        let trace = self.requirements.trace(&TransitionPath::of(episode));
        let last = trace.rsplit(Option::is_none).next().unwrap_or_default();
        last.iter().flatten().copied().tail(self.requirements.paths.length).collect()
    }
}

impl SuiteGoals for SequenceGoals<'_> {
    fn are_of_states(&self) -> bool {
        let first = self.requirements.items.first();
        matches!(first, Some(CoverageItem::Transition(_) | CoverageItem::Untried(..)))
    }

    fn count(&self) -> usize {
        self.paths.len()
    }

    fn describe(&self, goal: usize) -> String {
        self.requirements.describe(&self.paths[goal])
    }

    fn note(&mut self, episode: &Episode) -> Vec<usize> {
        let Ok(goal) = self.paths.binary_search(&self.tail(episode)) else { return Vec::new() };
        self.open.remove(&goal);
        if std::mem::replace(&mut self.is_met[goal], true) { Vec::new() } else { vec![goal] }
    }

    fn sequel(&mut self, episode: &Episode) -> Option<GoalAttempt> {
        let tail = self.tail(episode);
        let longest = tail.len().min(self.requirements.paths.length - 1);
        let end = episode.end().state;
        (1..=longest).rev().find_map(|done| self.continuation(end, &tail[tail.len() - done..], done))
    }

    fn attempt(&mut self, state: StateId) -> Option<GoalAttempt> {
        if self.exhausted.contains(&state) {
            return None;
        }
        let mut firsts = (0..self.requirements.items.len()).filter(|&node| self.is_feasible(state, &[node]));
        let attempt = firsts.find_map(|node| self.continuation(state, &[node], 0));
        if attempt.is_none() {
            self.exhausted.insert(state);
        }
        attempt
    }

    fn try_harder(&mut self) -> bool {
        self.exhausted.clear();
        !std::mem::replace(&mut self.is_hopeful, true)
    }

    fn replay(&mut self) -> Option<GoalAttempt> {
        let mut unmet = (self.replayed..self.paths.len()).filter(|&goal| !self.is_met[goal]);
        let attempt = unmet.find_map(|goal| self.replay_of(goal));
        self.replayed = attempt.as_ref().map_or(self.paths.len(), |attempt| attempt.id + 1);
        attempt
    }

    fn close(&mut self, attempt: &GoalAttempt, _whole: bool) -> Vec<usize> {
        self.tries[attempt.id] += 1;
        if self.tries[attempt.id] >= MOST_TRIES {
            self.open.remove(&attempt.id);
        }
        Vec::new()
    }
}
