//! Looks for a word on which a hypothesis and the system differ.

use std::iter::repeat_n;

use itertools::{Itertools, iproduct};
use rand::RngExt;

use super::membership::MembershipOracle;
use super::{InputWord, MealyMachine, Result};

pub enum EquivalenceOracle<'m> {
    /// The Wp method (Fujiwara and others, 1991). It finds a difference if the system has at most `depth` states
    /// more than the hypothesis.
    Wp { depth: usize },
    /// Runs this many tests of the Wp method for each state and input, each with a random middle of any length.
    RandomWp { tests: usize, seed: u64 },
    /// Compares with the machine itself.
    Perfect(&'m MealyMachine),
}

impl EquivalenceOracle<'_> {
    pub(super) fn counterexample(
        &self,
        oracle: &mut MembershipOracle<'_>,
        hypothesis: &MealyMachine,
        round: usize,
    ) -> Result<Option<InputWord>> {
        match *self {
            Self::Wp { depth } => oracle.test(hypothesis, WpTests::new(hypothesis).all(depth)),
            Self::RandomWp { tests, seed } => {
                let seed = seed.wrapping_mul(1 << 20).wrapping_add(round as u64);
                oracle.test(hypothesis, WpTests::new(hypothesis).random(tests, seed))
            }
            Self::Perfect(target) => {
                let same = |ours, theirs| oracle.outputs.text(ours) == target.text(theirs);
                let word = hypothesis.difference(target, (0, 0), same);
                word.iter().try_for_each(|word| oracle.verify_filters_on(word))?;
                Ok(word)
            }
        }
    }
}

struct WpTests<'h> {
    hypothesis: &'h MealyMachine,
    access: Vec<InputWord>,
    /// Words that tell all states apart.
    separators: Vec<InputWord>,
    /// For each state, the indices of the separators that tell it from all other states.
    identifiers: Vec<Vec<usize>>,
}

impl<'h> WpTests<'h> {
    fn new(hypothesis: &'h MealyMachine) -> Self {
        let mut separators = Vec::<InputWord>::new();
        let mut identifiers = vec![Vec::new(); hypothesis.states()];
        for (one, chosen) in identifiers.iter_mut().enumerate() {
            for other in (0..hypothesis.states()).filter(|&other| other != one) {
                let tells = |word: &InputWord| !hypothesis.run(one, word).eq(hypothesis.run(other, word));
                if chosen.iter().any(|&index| tells(&separators[index])) {
                    continue;
                }
                chosen.extend(separators.iter().position(tells).or_else(|| {
                    separators.push(hypothesis.difference(hypothesis, (one, other), |a, b| a == b)?);
                    Some(separators.len() - 1)
                }));
            }
        }
        if separators.is_empty() {
            separators.push(InputWord::new());
        }
        identifiers.iter_mut().filter(|chosen| chosen.is_empty()).for_each(|chosen| chosen.push(0));
        Self { hypothesis, access: hypothesis.access(), separators, identifiers }
    }

    /// Lists every test. Those with a short middle come first, since most differences show early.
    fn all(&self, depth: usize) -> impl Iterator<Item = InputWord> {
        let of_length = |length| repeat_n(0..self.hypothesis.width(), length).multi_cartesian_product();
        iproduct!((1..=depth + 1).flat_map(of_length), &self.access).flat_map(move |(middle, access)| {
            let start = [&access[..], &middle].concat();
            let chosen = match middle.len() <= depth {
                true => (0..self.separators.len()).collect(),
                false => self.identifiers[self.hypothesis.state_after(&start)].clone(),
            };
            chosen.into_iter().map(move |separator| [&start[..], &self.separators[separator]].concat())
        })
    }

    fn random(&self, tests: usize, seed: u64) -> impl Iterator<Item = InputWord> {
        let (mut random, width) = (crate::random(seed), self.hypothesis.width());
        // A hypothesis of one or two states is the least reliable, so it gets as many tests as one of three.
        (0..tests.saturating_mul(self.access.len().max(3) * width)).map(move |_| {
            let mut word = self.access[random.random_range(..self.access.len())].clone();
            let min = word.len() + 2;
            while word.len() < min || random.random_bool(0.8) {
                // Hidden state is often a counter, which only a repeated input reveals.
                let input = match word.last() {
                    Some(&last) if random.random_bool(0.25) => last,
                    _ => random.random_range(..width),
                };
                word.push(input);
            }
            let chosen = &self.identifiers[self.hypothesis.state_after(&word)];
            let separator = match random.random_bool(0.5) {
                true => chosen[random.random_range(..chosen.len())],
                false => random.random_range(..self.separators.len()),
            };
            word.extend(&self.separators[separator]);
            word
        })
    }
}
