//! Evolves a beginner's detours from an expert's steps (Kasik and George, 1996).
//!
//! A genome says where to deviate, and each of its alleles says which offered event to take next. A beginner pokes
//! about in one window, so a step is rewarded if it stays in the window of the step before.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ALLELES: usize = 5;
const MUTATION: f64 = 0.2;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DetourGenome {
    /// Which of the expert's sessions it follows, and after how many of its steps it deviates.
    pub session: usize,
    pub deviation: usize,
    pub alleles: [u16; ALLELES],
}

/// What a detour did on the app.
#[derive(Clone, Copy, Debug, Default)]
pub struct DetourResult {
    pub steps_in_same_window: usize,
    /// Its distinct events that the expert never took.
    pub new_events: usize,
    /// Whether the rest of the expert's steps could still be taken.
    pub rejoined: bool,
}

impl DetourResult {
    pub fn reward(self) -> usize {
        2 * self.steps_in_same_window + self.new_events + 2 * ALLELES * usize::from(self.rejoined)
    }
}

pub struct DetourBreeder {
    random: Xoshiro256PlusPlus,
    /// The lengths of the expert's sessions. There must be at least one.
    lengths: Vec<usize>,
}

impl DetourBreeder {
    pub fn new(lengths: Vec<usize>, seed: u64) -> Self {
        Self { random: Xoshiro256PlusPlus::seed_from_u64(seed), lengths }
    }

    pub fn founder(&mut self) -> DetourGenome {
        let session = self.random.random_range(..self.lengths.len());
        let deviation = self.random.random_range(..self.lengths[session].max(1));
        DetourGenome { session, deviation, alleles: self.random.random() }
    }

    /// Picks two parents, each the better of two, and breeds them by crossover at one point and by mutation.
    pub fn child(&mut self, parents: &[(usize, DetourGenome)]) -> DetourGenome {
        let mut pick = || &parents[self.random.random_range(..parents.len())];
        let [(_, mother), (_, father)] = [pick().max(pick()), pick().max(pick())];
        let (mut child, stranger) = (mother.clone(), self.founder());
        let cut = self.random.random_range(1..ALLELES);
        child.alleles[cut..].copy_from_slice(&father.alleles[cut..]);
        for (own, other) in child.alleles.iter_mut().zip(stranger.alleles) {
            *own = if self.random.random_bool(MUTATION) { other } else { *own };
        }
        let moves_elsewhere = self.random.random_bool(MUTATION);
        if moves_elsewhere { DetourGenome { alleles: child.alleles, ..stranger } } else { child }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_generations_stay_in_their_window_more_than_the_first() {
        // One event in four stays, and the first that does not ends the detour.
        let rated = |genome: DetourGenome| {
            let steps_in_same_window = genome.alleles.iter().take_while(|&&allele| allele % 4 == 0).count();
            (DetourResult { steps_in_same_window, ..DetourResult::default() }.reward(), genome)
        };
        let total = |all: &[(usize, DetourGenome)]| all.iter().map(|(reward, _)| reward).sum::<usize>();
        let mut breeder = DetourBreeder::new(vec![6], 1);
        let first: Vec<_> = (0..60).map(|_| rated(breeder.founder())).collect();
        let last = (0..8)
            .fold(first.clone(), |parents, _| (0..60).map(|_| rated(breeder.child(&parents))).collect());
        assert!(total(&last) > 3 * total(&first), "{} after {}", total(&last), total(&first));
    }
}
