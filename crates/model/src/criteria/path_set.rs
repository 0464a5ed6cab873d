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

/// Takes the number of paths from each node, and returns the number of paths that are one step longer.
pub fn one_longer(next: &[Vec<usize>], counts: &[BigUint]) -> Vec<BigUint> {
    next.iter().map(|nodes| nodes.iter().map(|&node| &counts[node]).sum()).collect()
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
        std::iter::successors(Some(ended), |counts| Some(one_longer(&self.next, counts))).take(self.length)
    }

    pub fn count(&self) -> BigUint {
        let count_between = |endpoints: &PathEndpoints| -> BigUint {
            let counts = self.counts(endpoints).last().unwrap_or_default();
            endpoints.starts.iter().map(|&start| &counts[start]).sum()
        };
        self.endpoints.iter().map(count_between).sum()
    }

    pub fn contains(&self, path: &[usize]) -> bool {
        let (Some(first), Some(&last)) = (path.first(), path.last()) else { return false };
        path.len() == self.length
            && path.windows(2).all(|pair| self.next[pair[0]].binary_search(&pair[1]).is_ok())
            && self
                .endpoints
                .iter()
                .any(|endpoints| endpoints.ends[last] && endpoints.starts.binary_search(first).is_ok())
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
                    match left {
                        _ if counts[left][last] == BigUint::ZERO => {}
                        0 => return Some(path),
                        _ => open
                            .extend(self.next[last].iter().rev().map(|&node| [&path[..], &[node]].concat())),
                    }
                }
            })
        })
    }
}
