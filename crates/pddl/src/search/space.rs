//! Stores the states that a search has met, each with the step that led to it, and finds the operators of a state.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::{NoPlan, Plan, PlanningTask};

const MAX_BYTES: usize = 3 << 30;
/// The bytes of a state besides its bits: its parent, its entries in the table and in queues, and spare room.
const OVERHEAD: usize = 48;

pub struct SearchSpace {
    width: usize,
    words: Vec<u64>,
    /// For each state, the state and the operator that led to it.
    parents: Vec<(u32, u32)>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl SearchSpace {
    /// The start is state 0.
    pub fn new(start: &[u64]) -> Self {
        let (words, parents, table, hasher) = Default::default();
        let mut space = Self { width: start.len(), words, parents, table, hasher };
        space.add(start, 0, 0);
        space
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn state(&self, number: usize) -> &[u64] {
        &self.words[number * self.width..][..self.width]
    }

    /// Returns the state's number, and whether it is new.
    pub fn add(&mut self, state: &[u64], parent: usize, operator: usize) -> (usize, bool) {
        let stored = |number: &u32| &self.words[*number as usize * self.width..][..self.width];
        let hash = |state: &[u64]| self.hasher.hash_one(state);
        let is_same = |number: &u32| stored(number).iter().eq(state);
        match self.table.entry(hash(state), is_same, |number| hash(stored(number))) {
            Entry::Occupied(known) => (*known.get() as usize, false),
            Entry::Vacant(free) => {
                free.insert(self.parents.len() as u32);
                self.words.extend_from_slice(state);
                self.parents.push((parent as u32, operator as u32));
                (self.parents.len() - 1, true)
            }
        }
    }

    pub fn reroute(&mut self, number: usize, parent: usize, operator: usize) {
        self.parents[number] = (parent as u32, operator as u32);
    }

    pub fn plan_to(&self, mut number: usize) -> Plan {
        let mut plan = Plan::new();
        while number != 0 {
            let (parent, operator) = self.parents[number];
            plan.push(operator as usize);
            number = parent as usize;
        }
        plan.reverse();
        plan
    }

    pub fn check_limits(&self, is_late: &dyn Fn() -> bool) -> Result<(), NoPlan> {
        match self.len() {
            states if states * (8 * self.width + OVERHEAD) > MAX_BYTES => Err(NoPlan::OutOfMemory { states }),
            states if is_late() => Err(NoPlan::OutOfTime { states }),
            _ => Ok(()),
        }
    }
}

/// Files each operator under one fact that it needs, the one that the fewest others need.
pub struct SuccessorGenerator {
    by_fact: Vec<Vec<usize>>,
    unfiled: Vec<usize>,
}

impl SuccessorGenerator {
    pub fn new(task: &PlanningTask) -> Self {
        let needed = |index: usize| {
            let literals = task.operators[index].precondition.literals.iter();
            literals.filter(|lit| lit.value()).map(|lit| lit.fact() as usize)
        };
        let mut uses = vec![0; task.facts.len()];
        (0..task.operators.len()).flat_map(needed).for_each(|fact| uses[fact] += 1);
        let mut generator = Self { by_fact: vec![Vec::new(); uses.len()], unfiled: Vec::new() };
        for index in 0..task.operators.len() {
            let rarest = needed(index).min_by_key(|&fact| uses[fact]);
            rarest.map_or(&mut generator.unfiled, |fact| &mut generator.by_fact[fact]).push(index);
        }
        generator
    }

    pub fn allowed(&self, task: &PlanningTask, state: &[u64], found: &mut Vec<usize>) {
        found.clear();
        let is_allowed = |index: &&usize| task.operators[**index].precondition.holds(state);
        found.extend(self.unfiled.iter().filter(is_allowed));
        for (number, mut word) in state.iter().copied().enumerate() {
            while word != 0 {
                let fact = 64 * number + word.trailing_zeros() as usize;
                found.extend(self.by_fact[fact].iter().filter(is_allowed));
                word &= word - 1;
            }
        }
    }
}
