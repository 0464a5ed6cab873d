//! Probabilistic delta debugging: each step of a path has a chance of being needed, which every failed cut
//! raises, and the next cut is the one that is expected to save most.

use std::ops::Range;

/// The chance that a step is needed, far from the failure and right before it.
const FAR: f32 = 0.02;
const NEAR: f32 = 0.5;
/// Over this many steps back from the failure, the added chance falls by two thirds.
const REACH: f32 = 5.0;
/// A cut that is expected to save fewer steps than this is left to the exhaustive search.
const LEAST_GAIN: f32 = 0.25;

/// For each step of a path, the probability that the failure needs it.
pub struct StepProbabilities(Vec<f32>);

impl StepProbabilities {
    pub fn new(steps: usize) -> Self {
        Self((0..steps).rev().map(|back| FAR + NEAR * (-(back as f32) / REACH).exp()).collect())
    }

    /// The most promising run of steps that `can_go`. The last step always stays.
    pub fn best_cut(&self, can_go: impl Fn(&Range<usize>) -> bool) -> Option<Range<usize>> {
        let mut cuts = Vec::new();
        for start in 0..self.0.len() {
            let mut spare = 1.0;
            for end in start + 1..self.0.len() {
                spare *= 1.0 - self.0[end - 1];
                cuts.push((spare * (end - start) as f32, start..end));
            }
        }
        cuts.retain(|(gain, _)| *gain >= LEAST_GAIN);
        cuts.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        cuts.into_iter().map(|(_, cut)| cut).find(can_go)
    }

    /// At least one of these steps is needed.
    pub fn needed(&mut self, cut: Range<usize>) {
        let any = 1.0 - self.0[cut.clone()].iter().map(|chance| 1.0 - chance).product::<f32>();
        self.0[cut].iter_mut().for_each(|chance| *chance = (*chance / any).min(1.0));
    }

    /// The probabilities of the steps with these indices.
    pub fn only(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        Self(indices.into_iter().map(|index| self.0[index]).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_needed_steps_among_many_are_found_in_few_tries() {
        let needed = [7, 60, 61, 118, 119];
        let (mut path, mut probabilities, mut tries): (Vec<usize>, _, _) =
            ((0..120).collect(), StepProbabilities::new(120), 0);
        while let Some(cut) = probabilities.best_cut(|_| true) {
            tries += 1;
            if path[cut.clone()].iter().any(|step| needed.contains(step)) {
                probabilities.needed(cut);
            } else {
                probabilities = probabilities.only((0..path.len()).filter(|index| !cut.contains(index)));
                path.drain(cut);
            }
        }
        assert!(needed.iter().all(|step| path.contains(step)) && path.len() <= 7, "{path:?}");
        assert!(tries <= 40, "{tries} tries");
    }
}
