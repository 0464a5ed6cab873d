//! Learns by sk-strings (Raman and Patrick, 1997), which merges two states if each has the likeliest strings of k
//! events of the other. Rare edges are then dropped as atypical (Ammons, Bodík and Larus, 2002).
//!
//! A string counts against a state only if the state was seen often enough to have shown it.

use super::prefix_tree::PrefixTree;
use super::red_blue::{MergeNode, RedBlueMerger};
use crate::automata::State;
use crate::{Automaton, Letter, TraceSample};

/// A string counts as missing if it was expected this many times and never came.
const EXPECTED: f64 = 3.0;

/// Events, whether the trace ends after them, and their probability.
type LikelyString = (Vec<Letter>, bool, f64);

struct StringProbabilities<'m> {
    merger: &'m RedBlueMerger,
    has_prefixes: bool,
}

pub fn learn(sample: &TraceSample<'_>, k: usize, share: f64, rare: f64) -> Automaton {
    let tree = PrefixTree::of_possible(sample);
    let (mut merger, has_prefixes) = (RedBlueMerger::new(&tree), tree.has_prefixes(sample));
    merger.merge_in_order(|merger, red, blue| {
        let reader = StringProbabilities { merger, has_prefixes };
        let has_all = |node, other, seen: f64| {
            let mut strings = reader.likeliest(other, k, share);
            strings.all(|string| seen * string.2 < EXPECTED || reader.has(node, &string))
        };
        has_all(red, blue, f64::MAX) && has_all(blue, red, reader.departures(blue))
    });
    let state = |cell: &MergeNode| State { is_final: has_prefixes || cell.ends > 0, ..State::default() };
    merger.automaton(state).stochastic(rare)
}

impl StringProbabilities<'_> {
    fn ends(&self, node: u32) -> u32 {
        if self.has_prefixes { 0 } else { self.merger.cells[node as usize].ends }
    }

    fn departures(&self, node: u32) -> f64 {
        let counts = self.merger.edges(node).map(|edge| self.merger.cells[edge as usize].count);
        f64::from(counts.sum::<u32>() + self.ends(node))
    }

    /// Yields the likeliest strings lazily, until they hold `share` of the probability.
    fn likeliest(&self, node: u32, k: usize, share: f64) -> impl Iterator<Item = LikelyString> {
        // The bits of positive floats sort as the floats do.
        let mut open = std::collections::BinaryHeap::from([(1_f64.to_bits(), Vec::new(), Some(node))]);
        let mut held = 0.0;
        std::iter::from_fn(move || {
            while held < share {
                let (bits, events, node) = open.pop()?;
                let (probability, all) =
                    (f64::from_bits(bits), node.map_or(0.0, |node| self.departures(node)));
                let is_whole = events.len() >= k || all == 0.0;
                let (Some(node), false) = (node, is_whole) else {
                    held += probability;
                    return Some((events, node.is_none(), probability));
                };
                let part = |count: u32| (probability * f64::from(count) / all).to_bits();
                for edge in self.merger.edges(node).map(|edge| &self.merger.cells[edge as usize]) {
                    open.push((part(edge.count), [&events[..], &[edge.letter]].concat(), Some(edge.target)));
                }
                if self.ends(node) > 0 {
                    open.push((part(self.ends(node)), events, None));
                }
            }
            None
        })
    }

    /// Past the point where all traces were cut off, anything may follow.
    fn has(&self, mut node: u32, (events, ends, _): &LikelyString) -> bool {
        for &letter in events {
            let Some(edge) = self.merger.edge(node, letter) else { return self.departures(node) == 0.0 };
            node = self.merger.cells[edge as usize].target;
        }
        !ends || self.ends(node) > 0
    }
}
