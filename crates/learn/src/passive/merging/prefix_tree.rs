//! Builds the prefix tree that the merging learners start from. Its nodes are numbered breadth first, in the order of
//! their letters. Each node but the root also stands for the edge that enters it.

use std::ops::Range;

use crate::automata::{Edge, State};
use crate::{AbstractTrace, Automaton, Letter, TraceSample};

pub struct PrefixTree {
    pub letters: Vec<Letter>,
    /// How many words pass each node.
    pub counts: Vec<u32>,
    /// The indices of the words. Those through one node stand together, and those that end there come first.
    order: Vec<u32>,
    /// Where each node's words start in `order`.
    offsets: Vec<u32>,
    /// Where each node's children start, and where the last one's end.
    starts: Vec<u32>,
}

impl PrefixTree {
    pub fn new(words: &[&[Letter]]) -> Self {
        let mut order: Vec<u32> = (0..words.len() as u32).collect();
        let (mut letters, mut counts, mut offsets) = (vec![Letter(0)], vec![words.len() as u32], vec![0]);
        let (mut starts, mut depth, mut level_end) = (Vec::new(), 0, 1);
        let mut keyed = Vec::new();
        while starts.len() < letters.len() {
            let node = starts.len();
            if node == level_end {
                (depth, level_end) = (depth + 1, letters.len());
            }
            starts.push(letters.len() as u32);
            let mut offset = offsets[node];
            let members = &mut order[offset as usize..][..counts[node] as usize];
            // Words lie far apart in memory, so each is read once.
            keyed.clear();
            keyed.extend(members.iter().map(|&word| (words[word as usize].get(depth).copied(), word)));
            keyed.sort_unstable_by_key(|&(letter, word)| {
                letter.map_or(0, |letter| u64::from(letter.0) + 1) << 32 | u64::from(word)
            });
            members.iter_mut().zip(&keyed).for_each(|(member, &(_, word))| *member = word);
            for group in keyed.chunk_by(|one, other| one.0 == other.0) {
                if let Some(letter) = group[0].0 {
                    letters.push(letter);
                    counts.push(group.len() as u32);
                    offsets.push(offset);
                }
                offset += group.len() as u32;
            }
        }
        starts.push(letters.len() as u32);
        Self { letters, counts, order, offsets, starts }
    }

    pub fn of(traces: &[&AbstractTrace]) -> Self {
        Self::new(&traces.iter().map(|trace| &trace.events[..]).collect::<Vec<_>>())
    }

    pub fn of_possible(sample: &TraceSample<'_>) -> Self {
        Self::of(&sample.possible().collect::<Vec<_>>())
    }

    pub fn len(&self) -> usize {
        self.letters.len()
    }

    pub fn children(&self, node: usize) -> Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// The indices of the words that pass a node or end there.
    pub fn passing(&self, node: usize) -> &[u32] {
        &self.order[self.offsets[node] as usize..][..self.counts[node] as usize]
    }

    pub fn ending(&self, node: usize) -> &[u32] {
        let first = self.children(node).next();
        let count = first.map_or(self.counts[node], |child| self.offsets[child] - self.offsets[node]);
        &self.passing(node)[..count as usize]
    }

    /// How many events lead to each node.
    pub fn depths(&self) -> Vec<u32> {
        let mut depths = vec![0; self.len()];
        for node in 0..self.len() {
            self.children(node).for_each(|child| depths[child] = depths[node] + 1);
        }
        depths
    }

    /// Whether each prefix of a word is a word too, because the user says so or because the sample lists them all.
    pub fn has_prefixes(&self, sample: &TraceSample<'_>) -> bool {
        sample.corpus.has_prefixes || (1..self.len()).all(|node| !self.ending(node).is_empty())
    }

    /// Makes one state of each class of nodes.
    pub fn quotient(&self, classes: &[u32], has_prefixes: bool) -> Automaton {
        let mut states = vec![State::default(); classes.iter().max().map_or(0, |&last| last as usize + 1)];
        let mut counts = rustc_hash::FxHashMap::<_, u64>::default();
        states[classes[0] as usize].is_initial = true;
        for (node, &class) in classes.iter().enumerate() {
            states[class as usize].is_final |= has_prefixes || !self.ending(node).is_empty();
            for child in self.children(node) {
                *counts.entry((class, self.letters[child], classes[child])).or_default() +=
                    u64::from(self.counts[child]);
            }
        }
        let edges = counts.into_iter().map(|((from, letter, to), count)| {
            let (from, to) = (from as usize, to as usize);
            Edge { from, letter, to, count, ..Edge::default() }
        });
        Automaton::new(states, edges.collect())
    }
}
