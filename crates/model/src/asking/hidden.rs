//! The values of queries about the items of closed menus.
//!
//! Opening and closing menus changes nothing, so an item is as it was seen in the same stretch of such steps. Failing
//! that, it is as it was after every other reset, or on every other visit to its state, if those agree.

use std::collections::HashMap;
use std::hash::Hash;

use super::walks::{Arrival, Walks};

/// For each visit, the values of the queries at these places.
pub fn readings(walks: &Walks, places: &[usize]) -> Vec<Vec<Option<bool>>> {
    let own: Vec<Vec<_>> = walks
        .visits
        .iter()
        .map(|visit| places.iter().map(|&place| visit.readings[place]).collect())
        .collect();
    if own.iter().flatten().all(Option::is_some) {
        return own;
    }
    let mut stretches: Vec<usize> = Vec::new();
    for (index, visit) in walks.visits.iter().enumerate() {
        stretches.push(match visit.arrival {
            Arrival::From(from, Some(way))
                if walks.ways[way].only_unfolds && walks.visits[from].screen == visit.screen =>
            {
                stretches[from]
            }
            _ => index,
        });
    }
    let mut filled = own.clone();
    fill(&mut filled, |visit| Some(stretches[visit]));
    fill(&mut filled, |visit| (walks.visits[stretches[visit]].arrival == Arrival::Start).then_some(()));
    fill(&mut filled, |visit| Some((walks.visits[visit].state, &own[visit])));
    filled
}

/// Gives a visit the value on which the others of its group agree.
fn fill<G: Eq + Hash>(readings: &mut [Vec<Option<bool>>], group: impl Fn(usize) -> Option<G>) {
    let mut agreed: HashMap<(G, usize), Option<bool>> = HashMap::new();
    for (visit, values) in readings.iter().enumerate() {
        for (query, &value) in values.iter().enumerate().filter(|(_, value)| value.is_some()) {
            let Some(group) = group(visit) else { break };
            agreed.entry((group, query)).or_insert(value).take_if(|known| Some(*known) != value);
        }
    }
    for (visit, values) in readings.iter_mut().enumerate() {
        for (query, value) in values.iter_mut().enumerate() {
            *value = value.or_else(|| *agreed.get(&(group(visit)?, query))?);
        }
    }
}
