//! Learns by k-tails (Biermann and Feldman, 1972), which merges states that the same sequences of up to k events
//! follow. Cook and Wolf (1998) go on to merge the states that one state reaches by the same event.

use rustc_hash::FxHashMap;

use super::prefix_tree::PrefixTree;
use crate::{Automaton, TraceSample};

pub fn learn(sample: &TraceSample<'_>, k: usize) -> Automaton {
    merged(&PrefixTree::of_possible(sample), sample, k).reduced(sample)
}

pub fn cook_wolf(sample: &TraceSample<'_>, k: usize) -> Automaton {
    folded(merged(&PrefixTree::of_possible(sample), sample, k)).reduced(sample)
}

/// A class is refined k times by the classes of its children, so no tail is ever written out.
pub fn merged(tree: &PrefixTree, sample: &TraceSample<'_>, k: usize) -> Automaton {
    let has_prefixes = tree.has_prefixes(sample);
    let ends: Vec<_> =
        (0..tree.len()).map(|node| u32::from(has_prefixes || !tree.ending(node).is_empty())).collect();
    let (mut classes, mut heights, mut key) = (ends.clone(), vec![0; tree.len()], Vec::new());
    let mut count = 0;
    for _ in 0..k {
        let mut numbers = FxHashMap::<Vec<u32>, u32>::default();
        // A node comes before its children, so it reads what they were in the round before.
        for node in 0..tree.len() {
            key.clear();
            key.push(ends[node]);
            key.extend(tree.children(node).flat_map(|child| [tree.letters[child].0, classes[child]]));
            let next = numbers.len() as u32;
            classes[node] =
                numbers.get(&key).copied().unwrap_or_else(|| *numbers.entry(key.clone()).or_insert(next));
            heights[node] = tree.children(node).map(|child| heights[child] + 1).max().unwrap_or(0);
        }
        if std::mem::replace(&mut count, numbers.len()) == count && !has_prefixes {
            break;
        }
    }
    if has_prefixes {
        // Where every trace was cut off within k events, the tails are unknown and not short.
        let cut_off = (0..tree.len()).filter(|&node| heights[node] < k);
        cut_off.zip(count.max(2) as u32..).for_each(|(node, class)| classes[node] = class);
    }
    tree.quotient(&classes, has_prefixes)
}

fn folded(automaton: Automaton) -> Automaton {
    fn root(parents: &mut [usize], mut state: usize) -> usize {
        while parents[state] != state {
            parents[state] = parents[parents[state]];
            state = parents[state];
        }
        state
    }
    let mut parents: Vec<_> = (0..automaton.states()).collect();
    let mut moves = vec![FxHashMap::default(); automaton.states()];
    let mut open: Vec<_> = automaton.edges.iter().map(|edge| (edge.from, edge.letter, edge.to)).collect();
    while let Some((from, letter, to)) = open.pop() {
        let other = *moves[root(&mut parents, from)].entry(letter).or_insert(to);
        let mut pair = [root(&mut parents, other), root(&mut parents, to)];
        pair.sort_by_key(|&state| moves[state].len());
        let [gone, kept] = pair;
        if gone != kept {
            parents[gone] = kept;
            open.extend(std::mem::take(&mut moves[gone]).into_iter().map(|(letter, to)| (kept, letter, to)));
        }
    }
    let classes: Vec<_> = (0..parents.len()).map(|state| root(&mut parents, state)).collect();
    automaton.quotient(&classes)
}
