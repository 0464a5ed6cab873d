//! Tells a change in the app from a mere difference between two explorations of it.
//!
//! What a step does may depend on history that no screen shows, so one unequal outcome proves little. An effect counts
//! as changed only if the other run never saw that event have it, though it tried the event:
//! - after the very same steps, or
//! - on a screen that looked the same and held the same values, if the event never did two things there, or
//! - so often that chance is no explanation.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture};

use crate::{Effect, EventId, FactId, LoggedStep, ScreenId, ScreenSummary, StateId, StepLog, target_label};

/// This chance of a false alarm is accepted for an effect that the screen before the step decides.
const STEADY_CHANCE: f64 = 0.06;
/// An effect that comes and goes on equal screens needs a far lower chance, as its samples are not independent.
const FLAKY_CHANCE: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct StepSample<'j> {
    pub from: &'j ScreenSummary,
    pub logged: &'j LoggedStep,
    /// All that could be seen of the step: the screen, its fields' values, and what was pressed or typed.
    appearance: Digest,
    /// The steps of its episode so far that may have changed the app. It is unknown if anything else may have.
    history: Option<Digest>,
}

impl StepSample<'_> {
    fn leads(&self) -> bool {
        self.from.screen != self.logged.to.screen
    }

    /// Leaves out what a screen shows on arrival, and what lay beneath a dialog. The step did not cause those.
    fn own_effects(&self) -> impl Iterator<Item = Effect> {
        let is_own = |effect: &Effect| match effect {
            Effect::LeadsTo(_) => !self.from.is_modal || self.logged.to.is_modal,
            Effect::Writes => true,
            _ => !self.leads(),
        };
        self.logged.effects.iter().copied().filter(is_own)
    }
}

/// A run's steps, by their screen and event.
pub type StepsByEvent<'j> = BTreeMap<(ScreenId, EventId), Vec<StepSample<'j>>>;

/// The controls that a screen always has in one of two runs, and never in the other.
pub type ChangedControls = BTreeMap<ScreenId, BTreeSet<FactId>>;

pub fn changed_controls(logs: &[StepLog; 2]) -> ChangedControls {
    let mut changed_controls = ChangedControls::new();
    for (ours, theirs) in [(&logs[0], &logs[1]), (&logs[1], &logs[0])] {
        let mut own = ours.fixed_facts();
        for summary in theirs.summaries() {
            own.entry(summary.screen).and_modify(|facts| facts.retain(|&fact| !summary.has(fact)));
        }
        for (screen, facts) in own {
            let is_changed = |fact: &FactId| {
                let fact = &ours.facts[fact];
                fact.is_control && !fact.repeats && !theirs.facts.contains_key(&fact.presence().id())
            };
            changed_controls.entry(screen).or_default().extend(facts.into_iter().filter(is_changed));
        }
    }
    changed_controls
}

/// A screen that has gained or lost one of the `changed_controls` still looks the same for its other steps.
pub fn samples<'j>(log: &'j StepLog, changed_controls: &ChangedControls) -> StepsByEvent<'j> {
    let mut samples = StepsByEvent::new();
    for episode in &log.episodes {
        let mut marks = (episode.is_from_reset && !log.keeps_data).then(Digest::default);
        for (from, logged) in episode.transitions() {
            let said = match &logged.step.gesture {
                Gesture::Type { text, .. } => mask(text),
                _ => logged.step.to_string(),
            };
            let history = marks.map(|marks| marks.and(logged.event.0).text(&said));
            if !log.only_looks(logged) {
                marks = history;
            }
            let changed = changed_controls.get(&from.screen).filter(|changed| !changed.is_empty());
            let facts =
                from.facts.iter().filter(|fact| changed.is_none_or(|changed| !changed.contains(fact)));
            let look = if changed.is_some() { Digest::default() } else { from.unsplit_state.0 };
            let appearance = facts.fold(look.and(from.values).text(&said), |all, fact| all.and(fact.0));
            if log.events[&logged.event].is_of_the_app() {
                let sample = StepSample { from, logged, appearance, history };
                samples.entry((from.screen, logged.event)).or_default().push(sample);
            }
        }
    }
    samples
}

/// Returns the effects that `ours` have and `theirs` have lost, each with a sample of ours that shows it. `is_known`
/// says whether their run ever saw a fact on a screen.
pub fn lost<'j>(
    ours: &[StepSample<'j>],
    theirs: &[StepSample<'j>],
    is_known: impl Fn(ScreenId, FactId) -> bool,
) -> Vec<(Effect, StepSample<'j>)> {
    let effects = |samples: &[StepSample<'j>]| -> BTreeSet<Effect> {
        samples.iter().flat_map(|sample| &sample.logged.effects).copied().collect()
    };
    let case = EventSamples { ours, theirs, is_erratic: is_erratic(ours) || is_erratic(theirs), is_known };
    let only_ours = &effects(ours) - &effects(theirs);
    only_ours.into_iter().filter_map(|effect| Some((effect, case.witness(effect)?))).collect()
}

/// Whether two steps that looked the same did different things.
fn is_erratic(samples: &[StepSample<'_>]) -> bool {
    let mut firsts = HashMap::new();
    samples.iter().any(|sample| {
        !firsts.entry(sample.appearance).or_insert(sample).own_effects().eq(sample.own_effects())
    })
}

/// Whether the effect could have been seen. A fact that already holds cannot appear.
fn is_possible(effect: Effect, sample: &StepSample<'_>) -> bool {
    let (from, to) = (sample.from, &sample.logged.to);
    sample.logged.has(effect)
        || match effect {
            Effect::Shows(fact) => !from.has(fact) && !to.has(fact),
            Effect::Hides(fact) => from.has(fact) && to.has(fact),
            _ => true,
        }
}

#[derive(Default)]
struct EffectCounts {
    /// These count our samples with the effect, all our samples, and all their samples.
    with: usize,
    ours: usize,
    theirs: usize,
}

impl EffectCounts {
    /// Returns the chance that every sample with the effect would be ours if the app had not changed.
    fn chance(&self) -> f64 {
        let each = |taken| (self.ours - taken) as f64 / (self.ours + self.theirs - taken) as f64;
        (0..self.with).map(each).product()
    }
}

/// The samples of one event on one screen, in both runs.
struct EventSamples<'c, 'j, K> {
    ours: &'c [StepSample<'j>],
    theirs: &'c [StepSample<'j>],
    is_erratic: bool,
    is_known: K,
}

impl<'j, K: Fn(ScreenId, FactId) -> bool> EventSamples<'_, 'j, K> {
    fn witness(&self, effect: Effect) -> Option<StepSample<'j>> {
        let [ours, theirs] = [self.ours, self.theirs]
            .map(|samples| samples.iter().filter(|sample| is_possible(effect, sample)).collect::<Vec<_>>());
        // What is typed into a field may decide what another control does, and the state does not record it.
        let is_of_rows = matches!(effect, Effect::AddsRows | Effect::RemovesRows | Effect::Reorders);
        let key =
            |sample: &StepSample<'_>| (sample.from.unsplit_state, is_of_rows.then_some(sample.from.values));
        let mut by_state = BTreeMap::<(StateId, Option<Digest>), EffectCounts>::new();
        for sample in &ours {
            let counts = by_state.entry(key(sample)).or_default();
            counts.ours += 1;
            counts.with += usize::from(sample.logged.has(effect));
        }
        theirs.iter().for_each(|sample| by_state.entry(key(sample)).or_default().theirs += 1);
        let is_flaky = by_state.values().any(|counts| (1..counts.ours).contains(&counts.with));
        let chance: f64 = by_state.values().map(EffectCounts::chance).product();

        let is_proof = |sample: &StepSample<'j>| {
            let is_own = sample.own_effects().any(|own| own == effect);
            let alike = theirs.iter().filter(|other| {
                other.appearance == sample.appearance
                    && (effect != Effect::Reorders || other.from.rows == sample.from.rows)
            });
            let is_twin =
                |other: &StepSample<'_>| sample.history.is_some() && other.history == sample.history;
            let after_same_steps = alike.clone().any(|other| is_twin(other))
                && ours.iter().all(|other| other.logged.has(effect) || !is_twin(other));
            let is_steady = !self.is_erratic && !matches!(effect, Effect::ChangesNumber(_));
            let is_contradicted = is_own && is_steady && alike.count() > 0;
            // A form may be refused for its values, but where an accepted form leads does not depend on them.
            let strays = |other: &StepSample<'_>| key(other) == key(sample) && !self.leads_to(other);
            let leads_elsewhere = is_own
                && matches!(effect, Effect::LeadsTo(_))
                && theirs.iter().any(|other| other.leads() && strays(other))
                && ours.iter().all(|other| other.logged.has(effect) || !other.leads());
            // One step that saves a setting decides all later samples, so their number proves nothing.
            let is_hidden_state = !is_own
                && match effect {
                    Effect::Shows(fact) => (self.is_known)(sample.logged.to.screen, fact),
                    _ => matches!(effect, Effect::LeadsTo(_)),
                };
            let borne = if is_flaky { FLAKY_CHANCE } else { STEADY_CHANCE };
            let is_no_chance = !is_hidden_state && chance <= borne && by_state[&key(sample)].theirs > 0;
            after_same_steps || is_contradicted || leads_elsewhere || is_no_chance
        };
        ours.iter().find(|sample| sample.logged.has(effect) && is_proof(sample)).map(|sample| **sample)
    }

    /// Whether one of our samples led where this one did, or was aimed at another thing.
    fn leads_to(&self, theirs: &StepSample<'_>) -> bool {
        self.ours.iter().any(|ours| {
            ours.logged.to.screen == theirs.logged.to.screen
                || target_label(&ours.logged.step) != target_label(&theirs.logged.step)
        })
    }
}
