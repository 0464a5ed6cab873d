//! The one shortest-path search, which is `pathfinding`'s Dijkstra with a stable order among ties.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::Hash;

use pathfinding::directed::dijkstra::dijkstra_reach;
use pathfinding::num_traits::Zero;

/// An edge that a search may follow.
pub struct SearchEdge<N, R, L> {
    pub to: N,
    pub cost: f64,
    /// Of two paths that cost the same, the one whose last edge has the lower rank comes first.
    pub rank: R,
    /// What [`ShortestPaths::path_to`] gives for this edge.
    pub label: Option<L>,
}

impl<N, R, L> SearchEdge<N, R, L> {
    /// Returns an edge by which the search starts at this node, for free.
    pub fn start(to: N, rank: R) -> Self {
        Self { to, cost: 0.0, rank, label: None }
    }
}

/// Yields the nodes that can be reached, the cheapest first. It searches only as far as it is asked to.
pub struct ShortestPaths<'s, N, L> {
    search: Box<dyn Iterator<Item = (N, Option<N>, Option<L>)> + 's>,
    /// The parent of each node that has been yielded, and the label of the edge from there.
    reached: HashMap<N, (Option<N>, Option<L>)>,
}

impl<'s, N: Copy + Eq + Hash + 's, L: Copy + 's> ShortestPaths<'s, N, L> {
    pub fn new<R: Copy + Ord + 's>(
        starts: impl IntoIterator<Item = SearchEdge<N, R, L>>,
        mut successors: impl FnMut(N) -> Vec<SearchEdge<N, R, L>> + 's,
    ) -> Self {
        // The library takes one start, so `None` stands for a node that leads to all of ours.
        let mut starts: Vec<_> = starts.into_iter().collect();
        let search = dijkstra_reach(&None, move |node: &Option<N>| {
            let edges = node.map_or_else(|| std::mem::take(&mut starts), &mut successors);
            edges.into_iter().map(|SearchEdge { to, cost, rank, label }| {
                (Some(to), PathCost { sum: cost, rank: Some(rank), label })
            })
        });
        let search = search.filter_map(|each| Some((each.node?, each.parent?, each.total_cost.label)));
        Self { search: Box::new(search), reached: HashMap::new() }
    }

    /// Returns the labels on the path to a node. The path is empty unless that node has been yielded.
    pub fn path_to(&self, node: N) -> Vec<L> {
        let edges =
            std::iter::successors(self.reached.get(&node), |(parent, _)| self.reached.get(&(*parent)?));
        let mut path: Vec<_> = edges.filter_map(|(_, label)| *label).collect();
        path.reverse();
        path
    }
}

impl<N: Copy + Eq + Hash, L> Iterator for ShortestPaths<'_, N, L> {
    type Item = N;

    fn next(&mut self) -> Option<N> {
        let (node, parent, label) = self.search.next()?;
        self.reached.insert(node, (parent, label));
        Some(node)
    }
}

/// The cost of a path, with the rank and the label of its last edge.
#[derive(Clone, Copy)]
struct PathCost<R, L> {
    sum: f64,
    rank: Option<R>,
    label: Option<L>,
}

impl<R, L> std::ops::Add for PathCost<R, L> {
    type Output = Self;

    fn add(self, edge: Self) -> Self {
        Self { sum: self.sum + edge.sum, ..edge }
    }
}

impl<R, L> Zero for PathCost<R, L> {
    fn zero() -> Self {
        Self { sum: 0.0, rank: None, label: None }
    }

    fn is_zero(&self) -> bool {
        self.rank.is_none()
    }
}

impl<R: Ord, L> Ord for PathCost<R, L> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sum.total_cmp(&other.sum).then_with(|| self.rank.cmp(&other.rank))
    }
}

impl<R: Ord, L> PartialOrd for PathCost<R, L> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<R: Ord, L> PartialEq for PathCost<R, L> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<R: Ord, L> Eq for PathCost<R, L> {}

#[cfg(test)]
mod tests {
    use super::{SearchEdge, ShortestPaths};

    #[test]
    fn ties_go_by_rank_and_a_cheaper_path_wins_over_a_shorter_one() {
        let edges = [('a', 'd', 5.0), ('a', 'c', 1.0), ('a', 'b', 1.0), ('c', 'd', 1.0), ('b', 'd', 1.0)];
        let mut search = ShortestPaths::new([SearchEdge::start('a', 'a')], |node| {
            let own = edges.iter().filter(|(from, ..)| *from == node);
            own.map(|&(from, to, cost)| SearchEdge { to, cost, rank: to, label: Some(from) }).collect()
        });
        assert_eq!(search.by_ref().collect::<String>(), "abcd");
        assert_eq!(search.path_to('d'), ['a', 'b']);
    }
}
