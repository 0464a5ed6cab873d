//! Works out the values of queries about the items of closed menus.
//!
//! Opening and closing menus changes nothing. So an item is as it was seen in the same stretch of such steps, or after
//! the same steps from another reset. Failing that, it is guessed to be as on the other visits to its state, if they
//! agree.

use std::collections::HashMap;
use std::hash::Hash;

use super::visits::{QueryValues, StateVisits, VisitArrival};
use crate::target_label;

fn own(visits: &StateVisits, places: &[usize]) -> Vec<QueryValues> {
    visits.all.iter().map(|visit| places.iter().map(|&place| visit.readings[place]).collect()).collect()
}

pub fn are_whole(readings: &[QueryValues]) -> bool {
    readings.iter().flatten().all(Option::is_some)
}

/// Returns for each visit the values of the queries with these indices, without any guess.
pub fn seen(visits: &StateVisits, places: &[usize]) -> Vec<QueryValues> {
    let mut readings = own(visits, places);
    if are_whole(&readings) {
        return readings;
    }
    // Each visit gets the first visit of its stretch, and the first of any stretch that the same steps led to.
    let (mut stretches, mut twins, mut firsts) = (Vec::<usize>::new(), Vec::<usize>::new(), HashMap::new());
    for (index, visit) in visits.all.iter().enumerate() {
        let source = visit.came_by.source();
        let taken = source.and_then(|(_, taken)| Some(&visits.taken_steps[taken?]));
        let only_unfolds = taken.is_some_and(|taken| taken.only_unfolds);
        let (stretch, twin) = match source {
            Some((from, _)) if only_unfolds && visits.all[from].screen == visit.screen => {
                (stretches[from], twins[from])
            }
            _ if visit.came_by == VisitArrival::Gap => (index, index),
            _ => {
                let step = taken.map(|taken| (taken.event, target_label(&taken.step)));
                let key = source.map(|(from, _)| (twins[from], step, visit.state));
                (index, *firsts.entry(key).or_insert(index))
            }
        };
        stretches.push(stretch);
        twins.push(twin);
    }
    fill(&mut readings, |visit| stretches[visit]);
    fill(&mut readings, |visit| twins[visit]);
    readings
}

/// Adds the guesses to what was [`seen`].
pub fn guessed(visits: &StateVisits, places: &[usize], mut readings: Vec<QueryValues>) -> Vec<QueryValues> {
    if !are_whole(&readings) {
        let own = own(visits, places);
        fill(&mut readings, |visit| (visits.all[visit].state, &own[visit]));
    }
    readings
}

/// Gives a visit the value on which the others of its group agree.
fn fill<G: Eq + Hash>(readings: &mut [QueryValues], group: impl Fn(usize) -> G) {
    let mut agreed: HashMap<(G, usize), Option<bool>> = HashMap::new();
    for (visit, values) in readings.iter().enumerate() {
        for (query, &value) in values.iter().enumerate().filter(|(_, value)| value.is_some()) {
            agreed.entry((group(visit), query)).or_insert(value).take_if(|known| Some(*known) != value);
        }
    }
    for (visit, values) in readings.iter_mut().enumerate() {
        for (query, value) in values.iter_mut().enumerate() {
            *value = value.or_else(|| *agreed.get(&(group(visit), query))?);
        }
    }
}
