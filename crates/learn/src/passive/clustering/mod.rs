//! Groups similar items by average linkage, for the two learners that cluster traces.

pub mod markov_clusters;
pub mod scenarios;

use kodama::{Method, linkage};

/// Comparing all pairs takes quadratic time, so only this many items are clustered. Each later item joins the nearest
/// of the largest groups.
const MAX_SEEDS: usize = 400;
const MAX_OFFERED: usize = 12;

/// `joins` is given the distances of all merges in rising order, and says how many to make. Each group lists its items
/// in order, and the groups are in the order of their first items.
pub fn groups(
    count: usize,
    distance: impl Fn(usize, usize) -> f64,
    joins: impl FnOnce(&[f64]) -> usize,
) -> Vec<Vec<usize>> {
    let seeds = count.min(MAX_SEEDS);
    let pairs = (0..seeds).flat_map(|one| (one + 1..seeds).map(move |other| (one, other)));
    let mut distances: Vec<_> = pairs.map(|(one, other)| distance(one, other)).collect();
    let tree = linkage(&mut distances, seeds, Method::Average);
    let heights: Vec<_> = tree.steps().iter().map(|step| step.dissimilarity).collect();
    let mut groups: Vec<_> = (0..seeds).map(|item| vec![item]).collect();
    for step in &tree.steps()[..joins(&heights)] {
        let mut joint =
            [step.cluster1, step.cluster2].map(|group| std::mem::take(&mut groups[group])).concat();
        joint.sort_unstable();
        groups.push(joint);
    }
    groups.retain(|group| !group.is_empty());
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), group[0]));
    for item in seeds..count {
        let offered = groups.iter_mut().take(MAX_OFFERED).map(|group| (distance(group[0], item), group));
        if let Some((_, group)) = offered.min_by(|one, other| one.0.total_cmp(&other.0)) {
            group.push(item);
        }
    }
    groups.sort();
    groups
}

/// Lists the distinct items, each with the indices at which it occurs. The most frequent come first.
pub fn variants<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, Vec<usize>)> {
    let mut indices = std::collections::BTreeMap::<T, Vec<usize>>::new();
    items.enumerate().for_each(|(index, item)| indices.entry(item).or_default().push(index));
    let mut variants: Vec<_> = indices.into_iter().collect();
    variants.sort_by_key(|(_, indices)| std::cmp::Reverse(indices.len()));
    variants
}
