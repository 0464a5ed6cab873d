//! Tells a change of the app from a difference between two explorations of it.
//!
//! What a step does may rest on history that no screen shows, so one unequal outcome proves little. An effect counts
//! as changed only if the other run never saw it of that event, and tried the event where it was due:
//! - after the very same steps, or
//! - on a screen that looked the same and held the same values, if the event never did two things there, or
//! - so often that chance is no explanation.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture};

use crate::{Effect, EventId, FactId, Journal, ScreenId, Stand, StateId, Stride, label};

/// The chance of a false alarm that is borne, for an effect that the screen before it decides.
const STEADY_CHANCE: f64 = 0.06;
/// The same for one that comes and goes on equal screens. Its samples are far from independent.
const FICKLE_CHANCE: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Sample<'j> {
    pub from: &'j Stand,
    pub stride: &'j Stride,
    /// All that could be seen of the step: the screen, its fields' values, and what was pressed or typed.
    sight: Digest,
    /// The steps of its episode that may have left a mark, itself included, if nothing else may have.
    history: Option<Digest>,
}

impl Sample<'_> {
    fn leads(&self) -> bool {
        self.from.screen != self.stride.to.screen
    }

    /// What a screen shows on arrival is no doing of the step's, and nor is what lay beneath a dialog.
    fn own_effects(&self) -> impl Iterator<Item = Effect> {
        let is_own = |effect: &Effect| match effect {
            Effect::Leads(_) => !self.from.is_modal || self.stride.to.is_modal,
            Effect::Writes => true,
            _ => !self.leads(),
        };
        self.stride.effects.iter().copied().filter(is_own)
    }
}

/// A run's steps, by their screen and event.
pub type Samples<'j> = BTreeMap<(ScreenId, EventId), Vec<Sample<'j>>>;

/// The controls that a screen always has in one of two runs, and never in the other.
pub type Fixtures = BTreeMap<ScreenId, BTreeSet<FactId>>;

pub fn fixtures(journals: &[Journal; 2]) -> Fixtures {
    let mut fixtures = Fixtures::new();
    for (ours, theirs) in [(&journals[0], &journals[1]), (&journals[1], &journals[0])] {
        let mut own = ours.fixed_facts();
        for stand in theirs.stands() {
            own.entry(stand.screen).and_modify(|facts| facts.retain(|&fact| !stand.has(fact)));
        }
        for (screen, facts) in own {
            let is_fixture = |fact: &FactId| {
                let fact = &ours.facts[fact];
                fact.is_control && !fact.repeats && !theirs.facts.contains_key(&fact.presence().id())
            };
            fixtures.entry(screen).or_default().extend(facts.into_iter().filter(is_fixture));
        }
    }
    fixtures
}

/// A screen that has gained or lost one of the `fixtures` still looks the same for its other steps.
pub fn samples<'j>(journal: &'j Journal, fixtures: &Fixtures) -> Samples<'j> {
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
            let changed = fixtures.get(&from.screen).filter(|changed| !changed.is_empty());
            let facts =
                from.facts.iter().filter(|fact| changed.is_none_or(|changed| !changed.contains(fact)));
            let look = if changed.is_some() { Digest::default() } else { from.look.0 };
            let sight = facts.fold(look.and(from.values).text(&said), |all, fact| all.and(fact.0));
            if journal.events[&stride.event].is_of_the_app() {
                samples.entry((from.screen, stride.event)).or_default().push(Sample {
                    from,
                    stride,
                    sight,
                    history,
                });
            }
        }
    }
    samples
}

/// The effects that `ours` have and `theirs` have lost, each with a sample of ours that shows it. `is_known` says
/// whether their run ever saw a fact on a screen.
pub fn lost<'j>(
    ours: &[Sample<'j>],
    theirs: &[Sample<'j>],
    is_known: impl Fn(ScreenId, FactId) -> bool,
) -> Vec<(Effect, Sample<'j>)> {
    let effects = |samples: &[Sample<'j>]| -> BTreeSet<Effect> {
        samples.iter().flat_map(|sample| &sample.stride.effects).copied().collect()
    };
    let case = Case { ours, theirs, is_erratic: is_erratic(ours) || is_erratic(theirs), is_known };
    let only_ours: Vec<_> = effects(ours).difference(&effects(theirs)).copied().collect();
    only_ours.into_iter().filter_map(|effect| Some((effect, case.witness(effect)?))).collect()
}

/// Whether two steps that looked the same did different things.
fn is_erratic(samples: &[Sample<'_>]) -> bool {
    let mut firsts = HashMap::new();
    samples
        .iter()
        .any(|sample| !firsts.entry(sample.sight).or_insert(sample).own_effects().eq(sample.own_effects()))
}

/// Whether the effect could have shown: a fact that already holds cannot be brought.
fn is_possible(effect: Effect, sample: &Sample<'_>) -> bool {
    let (from, to) = (sample.from, &sample.stride.to);
    sample.stride.has(effect)
        || match effect {
            Effect::Brings(fact) => !from.has(fact) && !to.has(fact),
            Effect::Takes(fact) => from.has(fact) && to.has(fact),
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
        let each = |taken| (self.ours - taken) as f64 / (self.ours + self.theirs - taken) as f64;
        (0..self.with).map(each).product()
    }
}

/// One event on one screen, in both runs.
struct Case<'c, 'j, K> {
    ours: &'c [Sample<'j>],
    theirs: &'c [Sample<'j>],
    is_erratic: bool,
    is_known: K,
}

impl<'j, K: Fn(ScreenId, FactId) -> bool> Case<'_, 'j, K> {
    fn witness(&self, effect: Effect) -> Option<Sample<'j>> {
        let [ours, theirs] = [self.ours, self.theirs]
            .map(|samples| samples.iter().filter(|sample| is_possible(effect, sample)).collect::<Vec<_>>());
        // What is typed into a field may decide what another control does, and a state does not tell.
        let is_of_rows = matches!(effect, Effect::AddsRows | Effect::RemovesRows | Effect::Reorders);
        let key = |sample: &Sample<'_>| (sample.from.look, is_of_rows.then_some(sample.from.values));
        let mut tallies = BTreeMap::<(StateId, Option<Digest>), Tally>::new();
        for sample in &ours {
            let tally = tallies.entry(key(sample)).or_default();
            tally.ours += 1;
            tally.with += usize::from(sample.stride.has(effect));
        }
        theirs.iter().for_each(|sample| tallies.entry(key(sample)).or_default().theirs += 1);
        let is_fickle = tallies.values().any(|tally| (1..tally.ours).contains(&tally.with));
        let chance: f64 = tallies.values().map(Tally::chance).product();

        let is_proof = |sample: &Sample<'j>| {
            let is_own = sample.own_effects().any(|own| own == effect);
            let alike = theirs.iter().filter(|other| {
                other.sight == sample.sight
                    && (effect != Effect::Reorders || other.from.rows == sample.from.rows)
            });
            let is_twin = |other: &Sample<'_>| sample.history.is_some() && other.history == sample.history;
            let after_same_steps = alike.clone().any(|other| is_twin(other))
                && ours.iter().all(|other| other.stride.has(effect) || !is_twin(other));
            let is_contradicted =
                is_own && !self.is_erratic && !matches!(effect, Effect::Recounts(_)) && alike.count() > 0;
            // A form may be refused for its values, but where it leads once it is taken does not hang on them.
            let leads_elsewhere = is_own
                && matches!(effect, Effect::Leads(_))
                && theirs
                    .iter()
                    .any(|other| other.leads() && key(other) == key(sample) && !self.leads_to(other))
                && ours.iter().all(|other| other.stride.has(effect) || !other.leads());
            // One step that saves a setting decides all later samples, so their number proves nothing.
            let is_hidden_state = !is_own
                && match effect {
                    Effect::Brings(fact) => (self.is_known)(sample.stride.to.screen, fact),
                    _ => matches!(effect, Effect::Leads(_)),
                };
            let borne = if is_fickle { FICKLE_CHANCE } else { STEADY_CHANCE };
            after_same_steps
                || is_contradicted
                || leads_elsewhere
                || (!is_hidden_state && chance <= borne && tallies[&key(sample)].theirs > 0)
        };
        ours.iter().find(|sample| sample.stride.has(effect) && is_proof(sample)).map(|sample| **sample)
    }

    /// Whether one of our samples led where this one did, or was aimed at another thing.
    fn leads_to(&self, theirs: &Sample<'_>) -> bool {
        self.ours.iter().any(|ours| {
            ours.stride.to.screen == theirs.stride.to.screen
                || label(&ours.stride.step) != label(&theirs.stride.step)
        })
    }
}
