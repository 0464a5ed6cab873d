//! Finds one path by which an automaton accepts a trace. Following all paths at once is slow in a large automaton that
//! is far from deterministic. So this goes depth first, to the states with the most edges first.
//!
//! It runs for every trace of a log, so it reuses its buffers and hashes only dead ends. The `dfs` of `pathfinding`
//! would allocate a map for each trace, and hash every step.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::{Automaton, Letter};

pub struct AcceptingPathSearch<'a> {
    automaton: &'a Automaton,
    initial: Vec<usize>,
    /// The indices of the edges. Those of one state and letter are in the order in which they are tried.
    order: Vec<usize>,
    /// Pairs of a state and a position in the trace from which no path is accepted.
    dead: FxHashSet<(usize, usize)>,
    path: Vec<usize>,
    /// For each edge of the path and for the next one, the alternatives that are left to try.
    untried: Vec<Range<usize>>,
}

impl<'a> AcceptingPathSearch<'a> {
    pub fn new(automaton: &'a Automaton) -> Self {
        let mut order: Vec<_> = (0..automaton.edges.len()).collect();
        order.sort_by_key(|&index| {
            let edge = &automaton.edges[index];
            (edge.from, edge.letter, std::cmp::Reverse(automaton.leaving(edge.to).len()))
        });
        let (initial, dead) = (automaton.initial().collect(), FxHashSet::default());
        Self { automaton, initial, order, dead, path: Vec::new(), untried: Vec::new() }
    }

    /// Returns the indices of the path's edges. `admits` is given the index of an edge, and that of the event.
    pub fn find(&mut self, events: &[Letter], admits: impl Fn(usize, usize) -> bool) -> Option<&[usize]> {
        if !self.dead.is_empty() {
            self.dead = FxHashSet::default();
        }
        let is_found = (0..self.initial.len()).any(|start| self.search(self.initial[start], events, &admits));
        is_found.then_some(&self.path)
    }

    fn search(&mut self, start: usize, events: &[Letter], admits: &impl Fn(usize, usize) -> bool) -> bool {
        let automaton = self.automaton;
        self.path.clear();
        self.untried.clear();
        loop {
            let (index, state) =
                (self.path.len(), self.path.last().map_or(start, |&edge| automaton.edges[edge].to));
            if index == events.len() && automaton.states[state].is_final {
                return true;
            }
            if self.untried.len() == index {
                self.untried.push(events.get(index).map_or(0..0, |&letter| automaton.by(state, letter)));
            }
            let is_open = |&edge: &usize| {
                admits(edge, index) && !self.dead.contains(&(automaton.edges[edge].to, index + 1))
            };
            if let Some(edge) = self.untried[index].by_ref().map(|rank| self.order[rank]).find(is_open) {
                self.path.push(edge);
            } else if self.path.pop().is_some() {
                self.dead.insert((state, index));
                self.untried.pop();
            } else {
                return false;
            }
        }
    }
}
