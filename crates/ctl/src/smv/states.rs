//! Stores states, each packed into as few bits as its variables need.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::scopes::Variable;
use super::values::{Scalar, VariableDomain};
use crate::StateIndex;

/// Where a variable lies in a packed state. It holds the place of its value in its domain.
struct BitField {
    domain: VariableDomain,
    word: usize,
    shift: u32,
    mask: u64,
}

pub struct StateTable {
    fields: Vec<BitField>,
    states: IndexSet<Box<[u64]>, FxBuildHasher>,
    /// It saves an allocation for each state that is looked up.
    packed: Vec<u64>,
}

impl StateTable {
    pub fn new(variables: &[Variable]) -> Self {
        let (mut fields, mut word, mut shift) = (Vec::new(), 0, 0);
        for Variable { domain, .. } in variables {
            let bits = (u64::BITS - domain.last_index().leading_zeros()).max(1);
            if shift + bits > u64::BITS {
                (word, shift) = (word + 1, 0);
            }
            fields.push(BitField {
                domain: domain.clone(),
                word,
                shift,
                mask: u64::MAX >> (u64::BITS - bits),
            });
            shift += bits;
        }
        Self { fields, states: IndexSet::default(), packed: vec![0; word + 1] }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// The number of the state with these values. It is added if it is new.
    pub fn number(&mut self, values: &[Scalar]) -> StateIndex {
        self.packed.fill(0);
        for (field, &value) in self.fields.iter().zip(values) {
            let index = field.domain.index_of(value).expect("the solver keeps to the domains");
            self.packed[field.word] |= index << field.shift;
        }
        let known = self.states.get_index_of(&self.packed[..]);
        known.unwrap_or_else(|| self.states.insert_full(self.packed[..].into()).0) as StateIndex
    }

    pub fn value(&self, state: StateIndex, variable: usize) -> Scalar {
        let field = &self.fields[variable];
        let index = self.states[state as usize][field.word] >> field.shift & field.mask;
        field.domain.get(index).expect("it was packed from the domain")
    }

    pub fn values(&self, state: StateIndex) -> impl Iterator<Item = Scalar> {
        (0..self.fields.len()).map(move |variable| self.value(state, variable))
    }
}
