//! Sets of equally long paths in a directed graph. They are counted without being listed, since there may be 10^20.

use num_bigint::BigUint;

/// The paths of `length` nodes along `next` that start in one family's `starts` and end in its `ends`.
pub struct Paths {
    /// For each node, those that follow it, in order.
    pub next: Vec<Vec<usize>>,
    pub length: usize,
    /// No two share a start.
    pub families: Vec<Family>,
}

pub struct Family {
    /// In order.
    pub starts: Vec<usize>,
    pub ends: Vec<bool>,
}

/// Given how many ways go on from each node, how many do with one more step before them.
pub fn one_longer(next: &[Vec<usize>], ways: &[BigUint]) -> Vec<BigUint> {
    next.iter().map(|nodes| nodes.iter().map(|&node| &ways[node]).sum()).collect()
}

impl Paths {
    /// Those that start and end anywhere.
    pub fn all(next: Vec<Vec<usize>>, length: usize) -> Self {
        Self::starting((0..next.len()).collect(), next, length)
    }

    pub fn starting(starts: Vec<usize>, next: Vec<Vec<usize>>, length: usize) -> Self {
        Self { families: vec![Family { starts, ends: vec![true; next.len()] }], next, length }
    }

    /// For each number of further steps, how many ways lead from each node to an end.
    fn ways(&self, family: &Family) -> impl Iterator<Item = Vec<BigUint>> {
        let ended: Vec<BigUint> = family.ends.iter().map(|&is_end| u8::from(is_end).into()).collect();
        std::iter::successors(Some(ended), |ways| Some(one_longer(&self.next, ways))).take(self.length)
    }

    pub fn count(&self) -> BigUint {
        let of_family = |family: &Family| -> BigUint {
            let ways = self.ways(family).last().unwrap_or_default();
            family.starts.iter().map(|&start| &ways[start]).sum()
        };
        self.families.iter().map(of_family).sum()
    }

    pub fn contains(&self, path: &[usize]) -> bool {
        let (Some(first), Some(&last)) = (path.first(), path.last()) else { return false };
        path.len() == self.length
            && path.windows(2).all(|pair| self.next[pair[0]].binary_search(&pair[1]).is_ok())
            && self
                .families
                .iter()
                .any(|family| family.ends[last] && family.starts.binary_search(first).is_ok())
    }

    /// Lists them lazily, and enters no branch that holds none.
    pub fn iter(&self) -> impl Iterator<Item = Vec<usize>> {
        self.families.iter().flat_map(move |family| {
            let ways: Vec<_> = self.ways(family).collect();
            let mut open: Vec<Vec<usize>> = family.starts.iter().rev().map(|&start| vec![start]).collect();
            std::iter::from_fn(move || {
                loop {
                    let path = open.pop()?;
                    let (last, left) = (path[path.len() - 1], self.length - path.len());
                    match left {
                        _ if ways[left][last] == BigUint::ZERO => {}
                        0 => return Some(path),
                        _ => open
                            .extend(self.next[last].iter().rev().map(|&node| [&path[..], &[node]].concat())),
                    }
                }
            })
        })
    }
}
