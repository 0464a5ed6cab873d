//! Builds the reachability graph of a net, breadth first. A marking takes about a byte for each place.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use statewalk_ctl::{KripkeStructure, StateIndex, StateSet, set_of};

use super::{PetriNet, Transition};

const MAX_BYTES: usize = 3 << 30;
/// This counts the edge in the graph and in its reverse.
const BYTES_OF_AN_EDGE: usize = 16;
const BYTES_OF_A_MARKING: usize = 48;

#[derive(Debug, PartialEq, Eq)]
pub enum ReachabilityError {
    /// After the transitions of `start`, those of `pump` can fire again and again, and each time add to the `places`.
    Unbounded {
        places: Vec<usize>,
        start: Vec<usize>,
        pump: Vec<usize>,
    },
    Overflow {
        place: usize,
    },
    TooLarge {
        markings: usize,
    },
}

#[derive(Default)]
struct PackedMarkings {
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl PackedMarkings {
    fn packed(&self, state: StateIndex) -> &[u8] {
        let start = (state as usize).checked_sub(1).map_or(0, |earlier| self.ends[earlier]);
        &self.bytes[start as usize..self.ends[state as usize] as usize]
    }

    fn unpack(&self, state: StateIndex, marking: &mut Vec<u32>) {
        marking.clear();
        let mut bytes = self.packed(state);
        if !bytes.contains(&u8::MAX) {
            return marking.extend(bytes.iter().map(|&count| u32::from(count)));
        }
        while let [byte, rest @ ..] = bytes {
            let (count, rest) = match (*byte, rest) {
                (u8::MAX, [a, b, c, d, rest @ ..]) => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
                _ => ((*byte).into(), rest),
            };
            marking.push(count);
            bytes = rest;
        }
    }
}

/// The byte 255 announces a count in four bytes.
fn pack(marking: &[u32], bytes: &mut Vec<u8>) {
    bytes.clear();
    if marking.iter().fold(0, |all, count| all | count) < u8::MAX.into() {
        return bytes.extend(marking.iter().map(|&count| count as u8));
    }
    for &count in marking {
        bytes.push(count.min(u8::MAX.into()) as u8);
        if count >= u8::MAX.into() {
            bytes.extend(count.to_le_bytes());
        }
    }
}

pub struct ReachabilityGraph<'n> {
    pub net: &'n PetriNet,
    pub structure: KripkeStructure,
    /// There is one edge for each transition that can fire in a marking.
    pub edges: usize,
    pub dead: StateSet,
    /// The most tokens that any one place ever holds.
    pub most_tokens: u32,
    markings: PackedMarkings,
}

struct MarkingSearch<'n> {
    net: &'n PetriNet,
    markings: PackedMarkings,
    table: HashTable<StateIndex>,
    hasher: DefaultHashBuilder,
    /// For each marking, its parent, and the total of tokens when its path was last tested for growth.
    origins: Vec<(StateIndex, u64)>,
    packed: Vec<u8>,
}

impl MarkingSearch<'_> {
    /// Returns the number of a marking, and whether it is new.
    fn number(&mut self, marking: &[u32]) -> (StateIndex, bool) {
        pack(marking, &mut self.packed);
        let (markings, hasher, packed) = (&self.markings, &self.hasher, &self.packed[..]);
        let is_same = |state: &StateIndex| markings.packed(*state) == packed;
        let hash = |state: &StateIndex| hasher.hash_one(markings.packed(*state));
        match self.table.entry(hasher.hash_one(packed), is_same, hash) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(free) => {
                let state = *free.insert(markings.ends.len() as StateIndex).get();
                self.markings.bytes.extend_from_slice(&self.packed);
                self.markings.ends.push(self.markings.bytes.len() as u32);
                (state, true)
            }
        }
    }

    /// Runs Karp and Miller's test wherever the total has grown by an eighth since the last test on that path. An
    /// unbounded net has an endless path of such markings, and by Dickson's lemma one covers an earlier one.
    fn check_bounded(&mut self, parent: StateIndex, marking: &[u32]) -> Result<(), ReachabilityError> {
        let (total, tested) = (total(marking), self.origins[parent as usize].1);
        let has_grown = total > tested + tested / 8;
        self.origins.push((parent, if has_grown { total } else { tested }));
        if !has_grown {
            return Ok(());
        }
        let last = self.origins.len() as StateIndex - 1;
        let mut path: Vec<_> =
            std::iter::successors(Some(last), |&state| (state > 0).then(|| self.origins[state as usize].0))
                .collect();
        path.reverse();
        let mut earlier = Vec::new();
        for (index, &state) in path.iter().enumerate().rev().skip(1) {
            self.markings.unpack(state, &mut earlier);
            let grown = (0..marking.len()).filter(|&place| marking[place] > earlier[place]);
            if marking.iter().zip(&earlier).all(|(now, then)| now >= then)
                && !grown.clone().any(|place| self.net.may_block(place))
            {
                let between = |pair: &[StateIndex]| between(self.net, &self.markings, pair[0], pair[1]);
                let [start, pump] = [&path[..=index], &path[index..]]
                    .map(|part| part.windows(2).filter_map(between).collect());
                return Err(ReachabilityError::Unbounded { places: grown.collect(), start, pump });
            }
        }
        Ok(())
    }
}

fn total(marking: &[u32]) -> u64 {
    marking.iter().map(|&count| u64::from(count)).sum()
}

fn between(net: &PetriNet, markings: &PackedMarkings, from: StateIndex, to: StateIndex) -> Option<usize> {
    let [mut before, mut after] = [Vec::new(), Vec::new()];
    markings.unpack(from, &mut before);
    markings.unpack(to, &mut after);
    net.fireable(&before).find(|&transition| {
        let mut next = before.clone();
        net.transitions[transition].fire(&mut next).is_ok() && next == after
    })
}

impl<'n> ReachabilityGraph<'n> {
    pub fn of(net: &'n PetriNet) -> Result<Self, ReachabilityError> {
        let mut marking: Vec<u32> = net.places.iter().map(|place| place.tokens).collect();
        let (markings, table, hasher, packed) = Default::default();
        let origins = vec![(0, total(&marking))];
        let mut search = MarkingSearch { net, markings, table, hasher, origins, packed };
        search.number(&marking);
        let (mut edges, mut dead, mut next, mut most_tokens) = (Vec::new(), Vec::new(), marking.clone(), 0);
        let mut state = 0;
        while (state as usize) < search.origins.len() {
            search.markings.unpack(state, &mut marking);
            most_tokens = marking.iter().copied().fold(most_tokens, u32::max);
            let known = edges.len();
            for transition in net.fireable(&marking).map(|index| &net.transitions[index]) {
                next.copy_from_slice(&marking);
                transition.fire(&mut next).map_err(|place| ReachabilityError::Overflow { place })?;
                let (target, is_new) = search.number(&next);
                if is_new {
                    search.check_bounded(state, &next)?;
                }
                edges.push((state, target));
                let markings = search.origins.len();
                let overhead = markings * BYTES_OF_A_MARKING + edges.len() * BYTES_OF_AN_EDGE;
                if search.markings.bytes.len() + overhead > MAX_BYTES {
                    return Err(ReachabilityError::TooLarge { markings });
                }
            }
            if edges.len() == known {
                dead.push(state as usize);
            }
            state += 1;
        }
        let (size, markings) = (state as usize, { search }.markings);
        let structure = KripkeStructure::new(size, &edges, set_of(size, |state| state == 0));
        let dead = set_of(size, |state| dead.binary_search(&state).is_ok());
        Ok(Self { net, structure, edges: edges.len(), dead, most_tokens, markings })
    }

    pub fn size(&self) -> usize {
        self.markings.ends.len()
    }

    pub fn marking(&self, state: StateIndex) -> Vec<u32> {
        let mut marking = Vec::new();
        self.markings.unpack(state, &mut marking);
        marking
    }

    pub fn transition(&self, from: StateIndex, to: StateIndex) -> Option<&'n Transition> {
        between(self.net, &self.markings, from, to).map(|index| &self.net.transitions[index])
    }

    pub(super) fn markings_where(&self, fits: impl Fn(&[u32]) -> bool) -> StateSet {
        let mut marking = Vec::new();
        set_of(self.size(), |state| {
            self.markings.unpack(state as StateIndex, &mut marking);
            fits(&marking)
        })
    }
}
