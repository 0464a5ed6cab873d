//! Grows a small decision tree over facts. It splits only where that shortens the description of the samples. So one
//! fact in a thousand that happens to fit a few samples is not taken for a condition.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

const MOST_DEPTH: usize = 4;
/// The prior of each outcome. It is small, since apps mostly do the same each time.
const PRIOR: f64 = 0.2;

pub struct TrainingSample<'r> {
    pub before: &'r FixedBitSet,
    pub outcome: usize,
    pub weight: usize,
}

/// Facts with their values, and the outcome where all of them hold.
pub type TreeBranch = (Vec<(usize, bool)>, usize);

/// `price` is what naming a fact costs, in bits, if it may be named. In a tie the higher outcome wins.
pub fn branches(samples: &[TrainingSample<'_>], price: &dyn Fn(usize) -> Option<f64>) -> Vec<TreeBranch> {
    let outcomes = samples.iter().map(|sample| sample.outcome + 1).max().unwrap_or(0);
    if samples.iter().all(|sample| sample.outcome + 1 == outcomes) {
        return samples.first().map(|sample| (Vec::new(), sample.outcome)).into_iter().collect();
    }
    let total: usize = samples.iter().map(|sample| sample.weight).sum();
    let rising = |base: f64| {
        let sums = (0..total)
            .scan(0.0, |sum, step| Some(*sum + (base + step as f64).log2()).inspect(|next| *sum = *next));
        [0.0].into_iter().chain(sums).collect()
    };
    let builder =
        TreeBuilder { outcomes, price, of_all: rising(PRIOR * outcomes as f64), of_one: rising(PRIOR) };
    builder.grow(samples.iter().collect(), 0)
}

struct TreeBuilder<'p> {
    outcomes: usize,
    price: &'p dyn Fn(usize) -> Option<f64>,
    /// The logarithms of rising factorials.
    of_all: Vec<f64>,
    of_one: Vec<f64>,
}

impl TreeBuilder<'_> {
    /// Returns the bits that these counts of outcomes take under a Dirichlet prior.
    fn length(&self, counts: impl Iterator<Item = usize> + Clone) -> f64 {
        self.of_all[counts.clone().sum::<usize>()] - counts.map(|count| self.of_one[count]).sum::<f64>()
    }

    fn grow(&self, samples: Vec<&TrainingSample<'_>>, depth: usize) -> Vec<TreeBranch> {
        let mut counts = vec![0; self.outcomes];
        samples.iter().for_each(|sample| counts[sample.outcome] += sample.weight);
        let leaf = vec![(Vec::new(), (0..self.outcomes).max_by_key(|&outcome| counts[outcome]).unwrap_or(0))];
        let is_mixed = counts.iter().filter(|&&count| count > 0).count() > 1;
        let split = if is_mixed && depth < MOST_DEPTH { self.best_split(&samples, &counts) } else { None };
        let Some(fact) = split else { return leaf };
        let (with, without) = samples.into_iter().partition(|sample| sample.before[fact]);
        let mut all = Vec::new();
        for (side, value) in [(with, true), (without, false)] {
            for (rest, outcome) in self.grow(side, depth + 1) {
                all.push(([vec![(fact, value)], rest].concat(), outcome));
            }
        }
        if all.iter().all(|(_, outcome)| *outcome == all[0].1) { vec![(Vec::new(), all[0].1)] } else { all }
    }

    fn best_split(&self, samples: &[&TrainingSample<'_>], counts: &[usize]) -> Option<usize> {
        let mut differing = BTreeMap::<usize, Vec<usize>>::new();
        for sample in samples {
            for fact in sample.before.symmetric_difference(samples[0].before) {
                differing.entry(fact).or_insert_with(|| vec![0; self.outcomes])[sample.outcome] +=
                    sample.weight;
            }
        }
        let lengths = differing.iter().filter_map(|(&fact, side)| {
            let other = counts.iter().zip(side).map(|(all, own)| all - own);
            Some((fact, self.length(side.iter().copied()) + self.length(other) + (self.price)(fact)?))
        });
        let (fact, length) = lengths.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (length < self.length(counts.iter().copied())).then_some(fact)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grown(rows: &[(usize, usize)], price: f64) -> Vec<TreeBranch> {
        let sets: Vec<_> =
            rows.iter().map(|&(bits, _)| FixedBitSet::with_capacity_and_blocks(8, [bits])).collect();
        let sample = |(before, &(_, outcome))| TrainingSample { before, outcome, weight: 1 };
        let samples: Vec<_> = sets.iter().zip(rows).map(sample).collect();
        branches(&samples, &|_| Some(price))
    }

    #[test]
    fn a_conjunction_is_found_among_facts_that_do_not_matter() {
        let rows: Vec<_> = (0..32).map(|bits| (bits, usize::from(bits & 0b1010 == 0b0010))).collect();
        let acting: Vec<_> = grown(&rows, 2.0).into_iter().filter(|(_, outcome)| *outcome == 1).collect();
        assert_eq!(acting, [(vec![(1, true), (3, false)], 1)]);
    }

    #[test]
    fn a_dear_fact_that_fits_two_samples_is_no_condition() {
        assert_eq!(grown(&[(1, 1), (0, 0)], 5.0), [(Vec::new(), 1)]);
        assert_eq!(grown(&[(1, 1), (0, 0)], 1.0).len(), 2);
    }
}
