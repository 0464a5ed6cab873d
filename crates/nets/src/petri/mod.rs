//! Place/transition nets, and CTL on their reachability graphs.

mod atoms;
mod markings;

pub use markings::{ReachabilityError, ReachabilityGraph};

/// A place, and how many of its tokens.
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

/// It names each place once at most in `takes`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    pub id: String,
    pub name: String,
    pub takes: Vec<WeightedArc>,
    pub puts: Vec<WeightedArc>,
    /// It fires only with fewer tokens there.
    pub inhibitors: Vec<WeightedArc>,
}

impl PetriNet {
    /// With ids of its own, and the arcs between two nodes as one.
    #[must_use]
    pub fn numbered(mut self) -> Self {
        self.places.iter_mut().enumerate().for_each(|(number, place)| place.id = format!("p{number}"));
        for (number, transition) in self.transitions.iter_mut().enumerate() {
            transition.id = format!("t{number}");
            transition.add_up();
        }
        self
    }

    /// Those that hold tokens, as `idle, 2 waiting`.
    pub fn describe(&self, marking: &[u32]) -> String {
        let marked = self.places.iter().zip(marking).filter(|(_, tokens)| **tokens > 0);
        let said =
            marked.map(
                |(place, &tokens)| {
                    if tokens == 1 { place.name.clone() } else { format!("{tokens} {}", place.name) }
                },
            );
        Some(said.collect::<Vec<_>>().join(", "))
            .filter(|all| !all.is_empty())
            .unwrap_or("no tokens".to_owned())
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

    pub(crate) fn add_up(&mut self) {
        for weights in [&mut self.takes, &mut self.puts] {
            weights.sort_unstable();
            weights.dedup_by(|next, kept| {
                (next.0 == kept.0).then(|| kept.1 = kept.1.saturating_add(next.1)).is_some()
            });
        }
    }
}
