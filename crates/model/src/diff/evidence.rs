//! Tells a change of the app from a difference between two explorations of it.
//!
//! What a step does may rest on history that no screen shows, so one unequal outcome proves nothing. An effect counts
//! as changed only if the other run never saw it of that event, and tried the event where it was due: after the very
//! same steps, or so often that chance is no explanation.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture};

use crate::{Effect, EventId, Journal, ScreenId, Stand, StateId, Stride};

/// The chance of a false alarm that is borne, for an effect that the screen before it decides.
const STEADY_CHANCE: f64 = 0.06;
/// The same for one that comes and goes on equal screens. Its samples are far from independent.
const FICKLE_CHANCE: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Sample<'j> {
    pub from: &'j Stand,
    pub stride: &'j Stride,
    /// The steps of its episode that may have left a mark, itself included, if nothing else may have.
    history: Option<Digest>,
}

/// A run's steps, by their screen and event.
pub type Samples<'j> = BTreeMap<(ScreenId, EventId), Vec<Sample<'j>>>;

pub fn samples(journal: &Journal) -> Samples<'_> {
    let mut samples = Samples::new();
    for episode in &journal.episodes {
        let mut marks = (episode.is_from_reset && !journal.keeps_data).then(Digest::default);
        for (from, stride) in episode.steps() {
            let said = match &stride.step.gesture {
                Gesture::Type { text, .. } => mask(text),
                _ => stride.step.to_string(),
            };
            let history = marks.map(|marks| marks.and(stride.event.0).text(&said));
            if !journal.only_looks(stride) {
                marks = history;
            }
            if journal.events[&stride.event].is_of_the_app() {
                samples.entry((from.screen, stride.event)).or_default().push(Sample {
                    from,
                    stride,
                    history,
                });
            }
        }
    }
    samples
}

/// The effects that `ours` have and `theirs` have lost, each with a sample of ours that shows it.
pub fn lost<'j>(ours: &[Sample<'j>], theirs: &[Sample<'j>]) -> Vec<(Effect, Sample<'j>)> {
    let effects = |samples: &[Sample<'j>]| -> BTreeSet<Effect> {
        samples.iter().flat_map(|sample| &sample.stride.effects).copied().collect()
    };
    let (our_effects, their_effects) = (effects(ours), effects(theirs));
    let only_ours = our_effects.difference(&their_effects);
    only_ours.filter_map(|&effect| Some((effect, witness(effect, ours, theirs)?))).collect()
}

/// Whether the effect could have shown: a fact that already holds cannot be brought.
fn is_possible(effect: Effect, sample: &Sample<'_>) -> bool {
    match effect {
        Effect::Brings(fact) => {
            !sample.from.has(fact) && !sample.stride.to.has(fact) || sample.stride.has(effect)
        }
        Effect::Takes(fact) => {
            sample.from.has(fact) && sample.stride.to.has(fact) || sample.stride.has(effect)
        }
        _ => true,
    }
}

#[derive(Default)]
struct Tally {
    /// Our samples with the effect, all of ours, and all of theirs.
    with: usize,
    ours: usize,
    theirs: usize,
}

impl Tally {
    /// The chance that every sample with the effect fell to us, were the app the same.
    fn chance(&self) -> f64 {
        (0..self.with)
            .map(|taken| (self.ours - taken) as f64 / (self.ours + self.theirs - taken) as f64)
            .product()
    }
}

fn witness<'j>(effect: Effect, ours: &[Sample<'j>], theirs: &[Sample<'j>]) -> Option<Sample<'j>> {
    let [ours, theirs] = [ours, theirs]
        .map(|samples| samples.iter().filter(|sample| is_possible(effect, sample)).collect::<Vec<_>>());
    let mut tallies = BTreeMap::<StateId, Tally>::new();
    for sample in &ours {
        let tally = tallies.entry(sample.from.look).or_default();
        tally.ours += 1;
        tally.with += usize::from(sample.stride.has(effect));
    }
    for sample in &theirs {
        tallies.entry(sample.from.look).or_default().theirs += 1;
    }
    let is_fickle = tallies.values().any(|tally| (1..tally.ours).contains(&tally.with));
    let chance: f64 = tallies.values().map(Tally::chance).product();
    let is_twin = |a: &Sample<'_>, b: &Sample<'_>| {
        a.history.is_some()
            && a.history == b.history
            && a.from.look == b.from.look
            && a.from.facts == b.from.facts
    };
    let shown =
        ours.iter().filter(|sample| sample.stride.has(effect) && tallies[&sample.from.look].theirs > 0);
    let has_twin = |sample: &&&Sample<'j>| {
        theirs.iter().any(|other| is_twin(sample, other))
            && ours.iter().all(|other| other.stride.has(effect) || !is_twin(sample, other))
    };
    let is_beyond_chance = chance <= if is_fickle { FICKLE_CHANCE } else { STEADY_CHANCE };
    shown.clone().find(has_twin).or(shown.clone().find(|_| is_beyond_chance)).map(|sample| **sample)
}
