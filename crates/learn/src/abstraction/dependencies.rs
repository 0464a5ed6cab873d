//! Filters a trace by dependencies (Ammons, Bodík and Larus, "Mining specifications"). An event depends on the last
//! earlier event that returned or used one of its arguments. This separates interleaved uses of two objects.

use std::collections::BTreeSet;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::calls::LoggedCall;

pub const DEFAULT_REACH: usize = 10;

pub fn scenarios<'l>(calls: &[LoggedCall<'l>], seed: &Regex, reach: usize) -> Vec<Vec<LoggedCall<'l>>> {
    let (mut before, mut after) = (vec![Vec::new(); calls.len()], vec![Vec::new(); calls.len()]);
    let mut last: FxHashMap<&str, usize> = FxHashMap::default();
    for (index, call) in calls.iter().enumerate() {
        for (_, value) in &call.arguments {
            if let Some(earlier) = last.insert(value, index).filter(|&earlier| earlier != index) {
                before[index].push(earlier);
                after[earlier].push(index);
            }
        }
        last.insert(&call.output, index);
    }
    let scenario = |seed: usize| {
        let kept: BTreeSet<_> =
            [&before, &after].into_iter().flat_map(|links| nearest(seed, links, reach)).collect();
        kept.into_iter().map(|index| calls[index].clone()).collect()
    };
    (0..calls.len()).filter(|&index| seed.is_match(&calls[index].name)).map(scenario).collect()
}

/// Returns the seed and the linked events nearest to it, so that none is skipped between two that are kept.
fn nearest(seed: usize, links: &[Vec<usize>], reach: usize) -> Vec<usize> {
    let (mut kept, mut open) = (Vec::new(), BTreeSet::from([(0, seed)]));
    while kept.len() <= reach
        && let Some((_, index)) = open.pop_first()
    {
        kept.push(index);
        open.extend(links[index].iter().map(|&next| (next.abs_diff(seed), next)));
    }
    kept
}
