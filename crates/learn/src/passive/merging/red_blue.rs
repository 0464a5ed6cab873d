//! Merges states in the red-blue framework (Lang, Pearlmutter and Price). Red states are settled. A blue state is the
//! root of a tree next to them, and is folded into a red one or becomes red. A failed fold is undone from a log.

use std::collections::BTreeMap;

use super::prefix_tree::PrefixTree;
use crate::automata::{Edge, State};
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Automaton, InputError, Letter, Result, TraceSample};

const NONE: u32 = u32::MAX;
/// The marks of an acceptor.
const ACCEPTS: Symbol = Symbol(1);
const REJECTS: Symbol = Symbol(2);

/// A node of the tree, and the edge that entered it there.
#[derive(Clone, Copy)]
pub struct MergeNode {
    /// What the node is known to be. Nodes with different marks are never merged, and a blank mark fits any.
    pub mark: Symbol,
    /// How many traces end at the node.
    pub ends: u32,
    first_edge: u32,
    pub letter: Letter,
    /// This is to the edge what the mark is to the node.
    output: Symbol,
    pub count: u32,
    pub target: u32,
    next_edge: u32,
}

#[derive(Default)]
pub struct RedBlueMerger {
    pub cells: Vec<MergeNode>,
    /// The red nodes, in the order in which they were settled.
    pub reds: Vec<u32>,
    is_red: Vec<bool>,
    /// For each blue node, the red one that leads to it. A blue node's edge has its own number.
    blues: BTreeMap<u32, u32>,
    log: Vec<(u32, MergeNode)>,
    /// The edges that the last fold moved, each with its new source.
    moved: Vec<(u32, u32)>,
    pairs: Vec<(u32, u32)>,
}

/// Returns the joint mark with 1 if both knew it and 0 if not, or `None` if the marks clash.
fn agree(one: Symbol, other: Symbol) -> Option<(Symbol, u32)> {
    match (one.is_blank(), other.is_blank()) {
        (false, false) => (one == other).then_some((one, 1)),
        _ => Some((one.max(other), 0)),
    }
}

impl RedBlueMerger {
    pub fn new(tree: &PrefixTree) -> Self {
        let cell = |node: usize| MergeNode {
            mark: Symbol::BLANK,
            ends: tree.ending(node).len() as u32,
            first_edge: tree.children(node).next().map_or(NONE, |child| child as u32),
            letter: tree.letters[node],
            output: Symbol::BLANK,
            count: tree.counts[node],
            target: node as u32,
            next_edge: node as u32 + 1,
        };
        let mut cells: Vec<_> = (0..tree.len()).map(cell).collect();
        let lasts = (0..tree.len()).filter_map(|node| tree.children(node).last());
        lasts.for_each(|last| cells[last].next_edge = NONE);
        let mut merger = Self { cells, is_red: vec![false; tree.len()], ..Self::default() };
        merger.promote(0);
        merger
    }

    /// Starts from the marks of an acceptor, and from the outputs of a Mealy machine if the traces have them.
    pub fn of_examples(sample: &TraceSample<'_>) -> Result<Self> {
        let corpus = sample.corpus;
        let traces: Vec<_> =
            sample.traces.iter().copied().filter(|trace| corpus.is_possible(trace).is_some()).collect();
        let is_possible = |trace: &AbstractTrace| corpus.is_possible(trace) == Some(true);
        let has_outputs = traces.iter().any(|trace| !trace.outputs.is_empty());
        let has_prefixes =
            corpus.has_prefixes || (has_outputs && traces.iter().all(|trace| is_possible(trace)));
        let tree = PrefixTree::of(&traces);
        let (mut merger, depths) = (Self::new(&tree), tree.depths());
        for (node, cell) in merger.cells.iter_mut().enumerate() {
            let depth = depths[node] as usize;
            let shared = |words: &[u32], value: &dyn Fn(&AbstractTrace) -> Symbol, clash: &str| {
                let mut known =
                    words.iter().map(|&word| traces[word as usize]).filter(|trace| !value(trace).is_blank());
                let Some(first) = known.next() else { return Ok(Symbol::BLANK) };
                let Some(other) = known.find(|other| value(other) != value(first)) else {
                    return Ok(value(first));
                };
                let both = format!("traces {} and {}", first.name, other.name);
                Err(InputError::new(format!("{both} have the same first {depth} events, {clash}")))
            };
            let mark = |trace: &AbstractTrace| match is_possible(trace) {
                true => ACCEPTS,
                false if trace.events.len() == depth => REJECTS,
                false => Symbol::BLANK,
            };
            let marked = if has_prefixes { tree.passing(node) } else { tree.ending(node) };
            cell.mark = shared(marked, &mark, "which only one of them calls possible")?;
            if has_outputs && node > 0 {
                let output = |trace: &AbstractTrace| trace.output(depth - 1);
                let clash = "but not the same last output; no deterministic machine has both, so try k-tails \
                             with --abstract outputs, or leave outputs out with --column output=";
                cell.output = shared(tree.passing(node), &output, clash)?;
            }
        }
        Ok(merger)
    }

    pub fn edges(&self, node: u32) -> impl Iterator<Item = u32> {
        let known = |edge: u32| (edge != NONE).then_some(edge);
        std::iter::successors(known(self.cells[node as usize].first_edge), move |&edge| {
            known(self.cells[edge as usize].next_edge)
        })
    }

    pub fn edge(&self, node: u32, letter: Letter) -> Option<u32> {
        self.edges(node).find(|&edge| self.cells[edge as usize].letter == letter)
    }

    /// Lists the blue nodes, with those nearest to the root first.
    pub fn blues(&self) -> impl Iterator<Item = u32> {
        self.blues.keys().copied()
    }

    pub fn promote(&mut self, blue: u32) {
        self.blues.remove(&blue);
        self.reds.push(blue);
        self.is_red[blue as usize] = true;
        let children: Vec<_> = self.edges(blue).collect();
        self.blues.extend(children.into_iter().map(|child| (child, blue)));
    }

    fn change(&mut self, index: u32) -> &mut MergeNode {
        self.log.push((index, self.cells[index as usize]));
        &mut self.cells[index as usize]
    }

    /// Returns the evidence: how many marks and outputs fell on equal ones.
    fn fold(&mut self, red: u32, blue: u32) -> Option<u32> {
        let mut evidence = 0;
        self.moved.clear();
        self.pairs.clear();
        self.pairs.push((red, blue));
        self.change(blue).target = red;
        while let Some((kept, gone)) = self.pairs.pop() {
            let node = self.cells[gone as usize];
            let (mark, matches) = agree(self.cells[kept as usize].mark, node.mark)?;
            let cell = self.change(kept);
            (cell.mark, cell.ends, evidence) = (mark, cell.ends + node.ends, evidence + matches);
            let mut edge = node.first_edge;
            while edge != NONE {
                let theirs = self.cells[edge as usize];
                if let Some(twin) = self.edge(kept, theirs.letter) {
                    let (output, matches) = agree(self.cells[twin as usize].output, theirs.output)?;
                    let cell = self.change(twin);
                    (cell.output, cell.count, evidence) =
                        (output, cell.count + theirs.count, evidence + matches);
                    let target = cell.target;
                    self.pairs.push((target, theirs.target));
                } else {
                    self.change(edge).next_edge = self.cells[kept as usize].first_edge;
                    self.cells[kept as usize].first_edge = edge;
                    self.moved.push((edge, kept));
                }
                edge = theirs.next_edge;
            }
        }
        Some(evidence)
    }

    fn undo(&mut self) {
        while let Some((index, cell)) = self.log.pop() {
            self.cells[index as usize] = cell;
        }
    }

    /// Returns the evidence for a merge without making it, or `None` if it is impossible.
    pub fn evidence(&mut self, red: u32, blue: u32) -> Option<u32> {
        let evidence = self.fold(red, blue);
        self.undo();
        evidence
    }

    pub fn merge(&mut self, red: u32, blue: u32) -> bool {
        if self.fold(red, blue).is_none() {
            self.undo();
            return false;
        }
        self.log.clear();
        self.blues.remove(&blue);
        self.blues.extend(self.moved.iter().filter(|&&(_, source)| self.is_red[source as usize]).copied());
        true
    }

    /// Merges each blue node, nearest the root first, into the first red one that `fits` and that it can join.
    pub fn merge_in_order(&mut self, fits: impl Fn(&Self, u32, u32) -> bool) {
        while let Some((&blue, _)) = self.blues.first_key_value() {
            let is_merged = (0..self.reds.len()).any(|index| {
                let red = self.reds[index];
                fits(self, red, blue) && self.merge(red, blue)
            });
            if !is_merged {
                self.promote(blue);
            }
        }
    }

    /// Builds the automaton. No blue node may be left.
    pub fn automaton(&self, state: impl Fn(&MergeNode) -> State) -> Automaton {
        let numbers: rustc_hash::FxHashMap<_, _> = self.reds.iter().copied().zip(0..).collect();
        let states =
            self.reds.iter().map(|&red| State { is_initial: red == 0, ..state(&self.cells[red as usize]) });
        let edges = self.reds.iter().flat_map(|red| {
            self.edges(*red).map(|edge| {
                let MergeNode { letter, output, count, target, .. } = self.cells[edge as usize];
                let (from, to) = (numbers[red], numbers[&target]);
                Edge { from, letter, to, output, count: count.into(), ..Edge::default() }
            })
        });
        Automaton::new(states.collect(), edges.collect())
    }

    pub fn acceptor(&self) -> Automaton {
        self.automaton(|cell| State { is_final: cell.mark == ACCEPTS, ..State::default() })
    }
}
