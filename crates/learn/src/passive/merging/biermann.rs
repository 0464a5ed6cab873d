//! Learns by Biermann and Krishnaswamy's method (1976), as Shimba uses it. States with the same label are merged,
//! unless one event would then lead to two states. A state joins the first that it can, and no merge is undone, so the
//! machine may not be the smallest.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::prefix_tree::PrefixTree;
use super::red_blue::RedBlueMerger;
use crate::automata::State;
use crate::passive::markov;
use crate::traces::symbols::Symbol;
use crate::{AbstractTrace, Automaton, Letter, TraceSample};

pub fn learn(sample: &TraceSample<'_>) -> Automaton {
    let traces: Vec<_> = sample.possible().collect();
    if traces.iter().all(|trace| trace.states.is_empty() && trace.outputs.is_empty()) {
        return markov::chain(sample, 1);
    }
    let (words, events) = words(&traces);
    let tree = PrefixTree::new(&words.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let mut merger = RedBlueMerger::new(&tree);
    for (node, depth) in tree.depths().into_iter().enumerate() {
        merger.cells[node].mark = shared_label(&tree, &traces, node, depth as usize).unwrap_or_default();
    }
    merger.merge_in_order(|_, _, _| true);
    let has_prefixes = tree.has_prefixes(sample);
    let mut automaton = merger.automaton(|cell| State {
        name: sample.corpus.texts.text(cell.mark).to_owned(),
        is_final: has_prefixes || cell.ends > 0,
        ..State::default()
    });
    automaton.edges.iter_mut().for_each(|edge| edge.letter = events[edge.letter.index()]);
    Automaton::new(automaton.states, automaton.edges)
}

/// Returns the label of a node, or `None` if the traces disagree.
fn shared_label(tree: &PrefixTree, traces: &[&AbstractTrace], node: usize, depth: usize) -> Option<Symbol> {
    let labels = tree.passing(node).iter().map(|&word| traces[word as usize].state_after(depth));
    let mut known = labels.filter(|label| !label.is_blank());
    let first = known.next().unwrap_or_default();
    known.all(|other| other == first).then_some(first)
}

/// Rewrites the traces, and gives the event of each new letter. No split helps an event that led to two labels after
/// the very same events, so it gets a letter for each label and stays nondeterministic.
fn words(traces: &[&AbstractTrace]) -> (Vec<Vec<Letter>>, Vec<Letter>) {
    let tree = PrefixTree::of(traces);
    let clashes = tree.depths().into_iter().enumerate().skip(1);
    let clashes =
        clashes.filter(|&(node, depth)| shared_label(&tree, traces, node, depth as usize).is_none());
    let unsure: FxHashSet<_> = clashes.map(|(node, _)| tree.letters[node]).collect();
    let key = |trace: &AbstractTrace, index: usize| {
        let event = trace.events[index];
        (event, if unsure.contains(&event) { trace.state_after(index + 1) } else { Symbol::BLANK })
    };
    let all = traces.iter().flat_map(|trace| (0..trace.events.len()).map(|index| key(trace, index)));
    let keys = all.collect::<FxHashSet<_>>().into_iter().sorted_unstable().collect_vec();
    let letters: FxHashMap<_, _> = keys.iter().copied().zip((0..).map(Letter)).collect();
    let word =
        |trace: &&AbstractTrace| (0..trace.events.len()).map(|index| letters[&key(trace, index)]).collect();
    (traces.iter().map(word).collect(), keys.into_iter().map(|(event, _)| event).collect())
}
