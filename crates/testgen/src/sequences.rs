//! A criterion's requirements as goals. The end of one sequence is used as the start of the next, where it fits.

use std::collections::{BTreeSet, HashMap, HashSet};

use statewalk_model::{Episode, EventId, StateId, Stride};

use crate::goals::{LONGEST_REPLAY, is_repeatable, run_up};
use crate::requirements::Item;
use crate::{Chart, Errand, Goals, Leg, Move, Requirements, Walk, Wish};

const MOST_TRIES: u8 = 2;

pub struct Sequences<'c> {
    chart: &'c Chart<'c>,
    requirements: Requirements<'c>,
    /// In order, so that those with one beginning stand together.
    paths: Vec<Vec<usize>>,
    is_met: Vec<bool>,
    tries: Vec<u8>,
    /// Those that are still worth an errand.
    open: BTreeSet<usize>,
    /// Whether an event that was never tried in a state is taken to lead anywhere.
    is_hopeful: bool,
    barren: HashSet<StateId>,
    examples: HashMap<EventId, &'c Stride>,
    traces: Vec<Vec<Option<usize>>>,
    replayed: usize,
}

impl<'c> Sequences<'c> {
    pub fn new(requirements: Requirements<'c>, chart: &'c Chart<'c>) -> Self {
        let mut paths: Vec<_> = requirements.paths.iter().collect();
        paths.sort_unstable();
        let episodes = &chart.journal.episodes;
        let strides = episodes.iter().flat_map(|episode| &episode.strides).rev();
        Self {
            chart,
            is_met: vec![false; paths.len()],
            tries: vec![0; paths.len()],
            open: (0..paths.len()).collect(),
            is_hopeful: false,
            barren: HashSet::new(),
            examples: strides.map(|stride| (stride.event, stride)).collect(),
            traces: episodes.iter().map(|episode| requirements.trace(&Walk::of(episode))).collect(),
            replayed: 0,
            paths,
            requirements,
        }
    }

    /// Whether the state graph lets these nodes be passed from a state.
    fn is_feasible(&self, state: StateId, nodes: &[usize]) -> bool {
        let Some((&node, rest)) = nodes.split_first() else { return true };
        let (chart, item) = (self.chart, self.requirements.items[node]);
        let event = match item {
            Item::Screen(screen) => return chart.screen(state) == Some(screen),
            Item::Transition(leg) => return leg.from == state,
            Item::Untried(from, _) => return from == state,
            Item::Event(event) | Item::Invocation(event) => event,
        };
        let mut ends = chart.roads.by(state, event).map(|road| (road.to, road.screen)).peekable();
        let is_plain = item == Item::Event(event);
        match ends.peek() {
            None => {
                (self.is_hopeful || (is_plain && rest.is_empty()))
                    && chart.journal.is_offered(state, &chart.journal.events[&event])
            }
            _ => ends.any(|(to, screen)| {
                (is_plain || chart.opens_dialog(Leg { from: state, event, to, screen }))
                    && self.is_feasible(to, rest)
            }),
        }
    }

    fn moves(&self, state: StateId, nodes: &[usize]) -> Vec<Move> {
        let wish = |event: EventId| {
            let here = self.chart.roads.by(state, event).next().map(|road| &road.step);
            let anywhere = self.examples.get(&event).map(|stride| &stride.step);
            let step = here.or(anywhere).unwrap_or(&self.chart.journal.events[&event].step).clone();
            Move::Do(Wish { event, step, ticks: None })
        };
        nodes.iter().filter_map(|&node| self.requirements.items[node].event()).map(wish).collect()
    }

    /// An open goal that begins with `start`, of whose nodes `done` have been passed.
    fn going_on(&self, state: StateId, start: &[usize], done: usize) -> Option<Errand> {
        let first = self.paths.partition_point(|path| &path[..] < start);
        let mut fitting = self.open.range(first..).take_while(|&&goal| self.paths[goal].starts_with(start));
        let &id = fitting.find(|&&goal| self.is_feasible(state, &self.paths[goal][done..]))?;
        Some(Errand { id, moves: self.moves(state, &self.paths[id][done..]) })
    }

    /// The shortest start of an episode after which all but the path's last node were passed, and that was on offer.
    fn replay_of(&self, id: usize) -> Option<Errand> {
        let (journal, path) = (self.chart.journal, &self.paths[id]);
        let (lead, last) = path.split_at(path.len() - 1);
        let episodes = journal.episodes.iter().zip(&self.traces).filter(|(episode, _)| episode.is_from_reset);
        let starts = episodes.filter_map(|(episode, trace)| {
            let done = (lead.len()..=episode.len()).find(|&done| {
                trace[done + 1 - lead.len()..=done].iter().copied().eq(lead.iter().map(|&node| Some(node)))
                    && self.is_feasible(episode.stand(done).state, last)
            })?;
            let steps =
                run_up(journal, episode, done - lead.len()).into_iter().chain(done - lead.len()..done);
            let strides: Vec<_> = steps.map(|step| &episode.strides[step]).collect();
            let is_fit =
                strides.len() <= LONGEST_REPLAY && strides.iter().all(|stride| is_repeatable(stride));
            is_fit.then_some((strides, episode.stand(done).state))
        });
        let (strides, state) = starts.min_by_key(|(strides, _)| strides.len())?;
        let moves = strides.into_iter().map(Wish::of).map(Move::Do).chain(self.moves(state, last));
        Some(Errand { id, moves: moves.collect() })
    }

    /// The nodes of the episode's last steps, back to one that is none.
    fn tail(&self, episode: &Episode) -> Vec<usize> {
        let trace = self.requirements.trace(&Walk::of(episode));
        let mut tail: Vec<_> =
            trace.into_iter().rev().map_while(|node| node).take(self.requirements.paths.length).collect();
        tail.reverse();
        tail
    }
}

impl Goals for Sequences<'_> {
    fn are_of_states(&self) -> bool {
        matches!(self.requirements.items.first(), Some(Item::Transition(_) | Item::Untried(..)))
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

    fn sequel(&mut self, episode: &Episode) -> Option<Errand> {
        let tail = self.tail(episode);
        let longest = tail.len().min(self.requirements.paths.length - 1);
        (1..=longest)
            .rev()
            .find_map(|done| self.going_on(episode.end().state, &tail[tail.len() - done..], done))
    }

    fn errand(&mut self, state: StateId) -> Option<Errand> {
        if self.barren.contains(&state) {
            return None;
        }
        let mut firsts = (0..self.requirements.items.len()).filter(|&node| self.is_feasible(state, &[node]));
        let errand = firsts.find_map(|node| self.going_on(state, &[node], 0));
        self.barren.extend(errand.is_none().then_some(state));
        errand
    }

    fn try_harder(&mut self) -> bool {
        self.barren.clear();
        !std::mem::replace(&mut self.is_hopeful, true)
    }

    fn replay(&mut self) -> Option<Errand> {
        let mut unmet = (self.replayed..self.paths.len()).filter(|&goal| !self.is_met[goal]);
        let errand = unmet.find_map(|goal| self.replay_of(goal));
        self.replayed = errand.as_ref().map_or(self.paths.len(), |errand| errand.id + 1);
        errand
    }

    fn close(&mut self, errand: &Errand, _whole: bool) -> Vec<usize> {
        self.tries[errand.id] += 1;
        if self.tries[errand.id] >= MOST_TRIES {
            self.open.remove(&errand.id);
        }
        Vec::new()
    }
}
