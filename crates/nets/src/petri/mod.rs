//! Defines place/transition nets, and prepares their reachability graphs for the CTL checker.

mod atoms;
mod markings;

use itertools::Itertools;

pub use markings::{ReachabilityError, ReachabilityGraph};

/// A place, and the number of tokens that the arc moves.
pub type WeightedArc = (usize, u32);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PetriNet {
    pub places: Vec<Place>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub id: String,
    pub name: String,
    pub tokens: u32,
}

/// A place occurs at most once in `takes`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    pub id: String,
    pub name: String,
    pub takes: Vec<WeightedArc>,
    pub puts: Vec<WeightedArc>,
    /// The transition fires only if each of these places has fewer tokens than the weight.
    pub inhibitors: Vec<WeightedArc>,
    /// It fires only if no transition with a higher one is enabled.
    pub priority: u32,
}

impl PetriNet {
    /// Gives the nodes new ids, and merges the arcs between the same two nodes.
    #[must_use]
    pub fn numbered(mut self) -> Self {
        self.places.iter_mut().enumerate().for_each(|(number, place)| place.id = format!("p{number}"));
        for (number, transition) in self.transitions.iter_mut().enumerate() {
            transition.id = format!("t{number}");
            transition.merge_arcs();
        }
        self
    }

    /// The indices of the transitions that can fire.
    pub fn fireable(&self, marking: &[u32]) -> impl Iterator<Item = usize> {
        let preferred = self.transitions.iter().filter(|each| each.priority > 0 && each.is_enabled(marking));
        let highest = preferred.map(|each| each.priority).max().unwrap_or(0);
        self.transitions.iter().positions(move |each| each.priority == highest && each.is_enabled(marking))
    }

    /// Whether more tokens in the place may keep a transition from firing.
    fn may_block(&self, place: usize) -> bool {
        let lowest = self.transitions.iter().map(|transition| transition.priority).min();
        self.transitions.iter().any(|transition| {
            let preempting = transition.takes.iter().filter(|_| Some(transition.priority) > lowest);
            transition.inhibitors.iter().chain(preempting).any(|arc| arc.0 == place)
        })
    }

    /// Lists the places that hold tokens, as in `idle, 2 waiting`.
    pub fn describe(&self, marking: &[u32]) -> String {
        let marked = self.places.iter().zip(marking).filter(|(_, tokens)| **tokens > 0);
        let text = marked
            .map(|(place, tokens)| match tokens {
                1 => place.name.clone(),
                _ => format!("{tokens} {}", place.name),
            })
            .join(", ");
        if text.is_empty() { "no tokens".to_owned() } else { text }
    }
}

impl Transition {
    pub fn is_enabled(&self, marking: &[u32]) -> bool {
        self.takes.iter().all(|&(place, weight)| marking[place] >= weight)
            && self.inhibitors.iter().all(|&(place, weight)| marking[place] < weight)
    }

    /// Fails with a place whose count overflows.
    fn fire(&self, marking: &mut [u32]) -> Result<(), usize> {
        self.takes.iter().for_each(|&(place, weight)| marking[place] -= weight);
        for &(place, weight) in &self.puts {
            marking[place] = marking[place].checked_add(weight).ok_or(place)?;
        }
        Ok(())
    }

    pub(crate) fn merge_arcs(&mut self) {
        for weights in [&mut self.takes, &mut self.puts] {
            weights.sort_unstable();
            let groups = weights.chunk_by(|one, other| one.0 == other.0);
            *weights = groups
                .map(|same| (same[0].0, same.iter().map(|arc| arc.1).fold(0, u32::saturating_add)))
                .collect();
        }
    }
}
