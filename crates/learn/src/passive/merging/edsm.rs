//! Learns by evidence-driven state merging (Lang, Pearlmutter and Price, 1998). The merge on which most examples agree
//! is made first, so that a wrong guess comes late, where it does least harm.

use rustc_hash::FxHashSet;

use super::red_blue::RedBlueMerger;
use crate::passive::LearnedModel;
use crate::{Result, TraceSample};

pub fn learn(sample: &TraceSample<'_>) -> Result<LearnedModel> {
    let mut merger = RedBlueMerger::of_examples(sample)?;
    // Merges only add to what is known, so two states that clash once always will.
    let mut clashes = FxHashSet::default();
    while let Some((red, blue)) = best_merge(&mut merger, &mut clashes) {
        merger.merge(red, blue);
    }
    Ok(merger.acceptor().into())
}

/// Finds the merge with the most evidence. Meanwhile, a blue state that fits no red one becomes red.
fn best_merge(merger: &mut RedBlueMerger, clashes: &mut FxHashSet<(u32, u32)>) -> Option<(u32, u32)> {
    // For each blue state: how many red states it was compared with, and its best evidence with that red state.
    let mut scores = std::collections::BTreeMap::<u32, (usize, Option<(u32, u32)>)>::new();
    loop {
        let blues: Vec<_> = merger.blues().collect();
        let unmergeable = blues.into_iter().find(|&blue| {
            let (tried, best) = scores.entry(blue).or_default();
            for index in std::mem::replace(tried, merger.reds.len())..merger.reds.len() {
                let red = merger.reds[index];
                if clashes.contains(&(red, blue)) {
                    continue;
                }
                match merger.evidence(red, blue) {
                    Some(score) if best.is_none_or(|(max, _)| score > max) => *best = Some((score, red)),
                    Some(_) => {}
                    None => drop(clashes.insert((red, blue))),
                }
            }
            best.is_none()
        });
        let Some(unmergeable) = unmergeable else { break };
        scores.remove(&unmergeable);
        merger.promote(unmergeable);
    }
    let merges = scores.into_iter().rev().filter_map(|(blue, (_, best))| Some((best?, blue)));
    merges.max_by_key(|&((evidence, _), _)| evidence).map(|((_, red), blue)| (red, blue))
}
