//! Counts sets of equally long paths in a directed graph without listing them, since there may be 10^20.

use num_bigint::BigUint;

/// The paths of `length` nodes along `next` that start and end as one of the `endpoints` says.
pub struct PathSet {
    /// The sorted successors of each node.
    pub next: Vec<Vec<usize>>,
    pub length: usize,
    /// No two of these share a start.
    pub endpoints: Vec<PathEndpoints>,
}

pub struct PathEndpoints {
    /// The starts are sorted.
    pub starts: Vec<usize>,
    pub ends: Vec<bool>,
}

impl PathSet {
    /// Returns the paths that start and end anywhere.
    pub fn all(next: Vec<Vec<usize>>, length: usize) -> Self {
        Self::starting((0..next.len()).collect(), next, length)
    }

    pub fn starting(starts: Vec<usize>, next: Vec<Vec<usize>>, length: usize) -> Self {
        Self { endpoints: vec![PathEndpoints { starts, ends: vec![true; next.len()] }], next, length }
    }

    /// Yields, for each number of further steps, how many paths lead from each node to an end.
    fn counts(&self, endpoints: &PathEndpoints) -> impl Iterator<Item = Vec<BigUint>> {
        let ended: Vec<BigUint> = endpoints.ends.iter().map(|&is_end| u8::from(is_end).into()).collect();
        let longer = |counts: &Vec<BigUint>| {
            Some(self.next.iter().map(|nodes| nodes.iter().map(|&node| &counts[node]).sum()).collect())
        };
        std::iter::successors(Some(ended), longer).take(self.length)
    }

    /// Yields the number of paths between these endpoints for each length from 1.
    pub(super) fn totals(&self, endpoints: &PathEndpoints) -> impl Iterator<Item = BigUint> {
        self.counts(endpoints).map(|counts| endpoints.starts.iter().map(|&start| &counts[start]).sum())
    }

    pub fn count(&self) -> BigUint {
        self.endpoints.iter().filter_map(|endpoints| self.totals(endpoints).last()).sum()
    }

    pub fn contains(&self, path: &[usize]) -> bool {
        let (Some(first), Some(&last)) = (path.first(), path.last()) else { return false };
        path.len() == self.length
            && path.windows(2).all(|pair| self.next[pair[0]].binary_search(&pair[1]).is_ok())
            && self.endpoints.iter().any(|own| own.ends[last] && own.starts.binary_search(first).is_ok())
    }

    /// Lists the paths lazily, and enters no branch that has none.
    pub fn iter(&self) -> impl Iterator<Item = Vec<usize>> {
        self.endpoints.iter().flat_map(move |endpoints| {
            let counts: Vec<_> = self.counts(endpoints).collect();
            let mut open: Vec<Vec<usize>> = endpoints.starts.iter().rev().map(|&start| vec![start]).collect();
            std::iter::from_fn(move || {
                loop {
                    let path = open.pop()?;
                    let (last, left) = (path[path.len() - 1], self.length - path.len());
                    let longer = self.next[last].iter().rev().map(|&node| [&path[..], &[node]].concat());
                    match left {
                        _ if counts[left][last] == BigUint::ZERO => {}
                        0 => return Some(path),
                        _ => open.extend(longer),
                    }
                }
            })
        })
    }
}
