//! Finds a shortest path in a graph whose edges have labels.

use std::hash::Hash;

use itertools::Either;
use pathfinding::prelude::bfs;
use rustc_hash::FxHashSet;

/// Returns the labels of a shortest path whose last edge is wanted. `edges` gives each label with its target.
/// Among equally short paths, the earlier start and the earlier edge win.
pub fn shortest_path<N: Copy + Eq + Hash, I: Iterator<Item = (usize, N)>>(
    starts: &[N],
    edges: impl Fn(N) -> I,
    is_wanted: impl Fn(N, usize) -> bool,
) -> Option<Vec<usize>> {
    let wanted = |node| edges(node).map(|(label, _)| label).find(|&label| is_wanted(node, label));
    // `None` stands before the starts, since `bfs` would take several starts in the order of their hashes.
    let successors = |node: &Option<N>| match *node {
        None => Either::Left(starts.iter().copied().map(Some)),
        Some(node) => Either::Right(edges(node).map(|(_, to)| Some(to))),
    };
    let mut tested = FxHashSet::default();
    let is_goal = |node: &Option<N>| node.is_some_and(|node| tested.insert(node) && wanted(node).is_some());
    let nodes: Vec<N> = bfs(&None, successors, is_goal)?.into_iter().flatten().collect();
    let labels = nodes.windows(2).map(|pair| Some(edges(pair[0]).find(|(_, to)| *to == pair[1])?.0));
    labels.chain([wanted(*nodes.last()?)]).collect()
}
