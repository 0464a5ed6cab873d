//! Random graphs and formulas.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use statewalk_ctl::*;

pub fn seeded() -> Config {
    Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Atom `n` holds in the states whose label has bit `n`.
#[derive(Clone, Debug)]
pub struct TestGraph {
    pub successors: Vec<Vec<StateIndex>>,
    pub labels: Vec<u8>,
    pub initial: Vec<usize>,
    pub fairness: Vec<u8>,
}

impl TestGraph {
    pub fn size(&self) -> usize {
        self.labels.len()
    }

    pub fn has(&self, state: usize, atom: u8) -> bool {
        self.labels[state] >> atom & 1 == 1
    }

    pub fn successors(&self, state: usize) -> Vec<usize> {
        let own: Vec<usize> = self.successors[state].iter().map(|&next| next as usize).collect();
        if own.is_empty() { vec![state] } else { own }
    }

    pub fn structure(&self, open: &[usize]) -> KripkeStructure {
        let edges: Vec<_> = (0..)
            .zip(&self.successors)
            .flat_map(|(from, all)| all.iter().map(move |&to| (from, to)))
            .collect();
        let among = |states: &[usize]| set_of(self.size(), |state| states.contains(&state));
        KripkeStructure::partial(self.size(), &edges, among(&self.initial), among(open))
    }

    pub fn labelled(&self, formula: &Formula<u8>) -> Formula<Proposition> {
        formula.map(&mut |&atom| {
            Proposition::new(format!("p{atom}"), set_of(self.size(), |state| self.has(state, atom)))
        })
    }

    pub fn check_with(&self, open: &[usize], formula: &Formula<u8>) -> CtlVerdict {
        let fairness: Vec<_> =
            self.fairness.iter().map(|&atom| self.labelled(&Formula::Atom(atom))).collect();
        self.structure(open).check(&self.labelled(formula), &fairness)
    }

    pub fn check(&self, formula: &Formula<u8>) -> CtlVerdict {
        self.check_with(&[], formula)
    }

    /// With state 0 initial.
    pub fn plain(successors: &[&[StateIndex]], labels: &[u8]) -> Self {
        let successors = successors.iter().map(|all| all.to_vec()).collect();
        Self { successors, labels: labels.to_vec(), initial: vec![0], fairness: Vec::new() }
    }
}

/// Its atoms are `p0` to `p7`.
pub fn formula(text: &str) -> Formula<u8> {
    Formula::of(&parse(text).unwrap(), &mut |leaf| {
        Ok(Formula::Atom(text[leaf.span.clone()][1..].parse().unwrap()))
    })
    .unwrap()
}

pub fn models() -> impl Strategy<Value = TestGraph> {
    use prop::collection::vec;
    (1..9_usize).prop_flat_map(|size| {
        let fairness = prop_oneof![Just(Vec::new()), vec(0..4_u8, 1..3)];
        (vec(vec(0..size as StateIndex, 0..4), size), vec(0..16_u8, size), vec(0..size, 1..3), fairness)
            .prop_map(|(successors, labels, initial, fairness)| TestGraph {
                successors,
                labels,
                initial,
                fairness,
            })
    })
}

pub fn bounds() -> impl Strategy<Value = Option<StepBounds>> + Clone {
    let span = prop_oneof![4 => 0..4_u64, 1 => 8..12_u64];
    prop::option::of((0..4_u64, span).prop_map(|(first, span)| StepBounds { first, last: first + span }))
}

pub fn formulas() -> impl Strategy<Value = Formula<u8>> {
    let leaf =
        prop_oneof![1 => any::<bool>().prop_map(Formula::Constant), 8 => (0..4_u8).prop_map(Formula::Atom)];
    leaf.prop_recursive(4, 12, 2, |inner| {
        let pair = || [inner.clone(), inner.clone()].prop_map(Box::new);
        let quantifier = || prop_oneof![Just(PathQuantifier::Exists), Just(PathQuantifier::ForAll)];
        let tense = prop_oneof![Just(TemporalOperator::Next), bounds().prop_map(TemporalOperator::Finally), bounds().prop_map(TemporalOperator::Globally)];
        prop_oneof![
            1 => inner.clone().prop_map(|inner| !inner),
            1 => pair().prop_map(|pair| Formula::All(pair.to_vec())),
            1 => pair().prop_map(|pair| Formula::Any(pair.to_vec())),
            1 => pair().prop_map(Formula::Implies),
            1 => pair().prop_map(Formula::Iff),
            6 => (quantifier(), tense, inner.clone()).prop_map(|(q, tense, inner)| Formula::Temporal(q, tense, Box::new(inner))),
            3 => (quantifier(), bounds(), pair()).prop_map(|(q, bounds, pair)| Formula::Until(q, bounds, pair)),
        ]
    })
}
