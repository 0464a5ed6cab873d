//! Lists the smallest things that an app was seen to do. A step that shows none for the first time needs no test.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::criteria::AppModel;
use statewalk_model::{
    ControlId, Effect, Event, EventId, FactId, LoggedStep, ScreenId, ScreenSummary, StepLog,
};
use statewalk_ui::text::{may_be_id, quoting, words};
use statewalk_ui::{Action, Digest, Role, ValueClass};

use crate::goals::is_repeatable;

const SELDOM: f64 = 0.3;

/// A control and a gesture, with any value. Rows of all kinds share theirs, whatever was typed into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ControlGesture(EventId);

impl ControlGesture {
    pub fn of(event: &Event) -> Self {
        let control = match event.role() {
            Some(role) if event.is_data => ControlId(Digest::of(role.noun())),
            Some(_) if event.repeats => event.in_any_row,
            _ => event.control,
        };
        let action = Action { gesture: event.step.gesture.clone(), target: Some(control), onto: event.onto };
        Self(EventId::of(&action, ValueClass::Valid))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObservedBehaviour {
    Does(ControlGesture),
    Causes(ControlGesture, Effect),
    /// The gesture hides something. Any press closes an open menu, so it does not matter what is hidden.
    Hides(ControlGesture),
    /// The screen is part of this, since forms on several screens often share their button.
    Sends(ControlGesture, ScreenId),
    Visits(ScreenId),
    /// A screen shows something that it does not always show. For a header or menu, any screen will do.
    Shows(Option<ScreenId>, FactId),
}

/// The index of an episode, and of a step in it.
pub type StepPosition = (usize, usize);

pub struct BehaviourFinder<'c> {
    app: &'c AppModel<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
    /// Maps each fact that is not data to the fact that stands for its wording.
    wordings: BTreeMap<FactId, FactId>,
}

/// "Deleted Lunch" and "Deleted Review" are one wording, if Lunch and Review are the names of linked rows.
fn wordings(log: &StepLog) -> BTreeMap<FactId, FactId> {
    let things = log.facts.values().filter(|fact| fact.is_data && fact.role == Role::Link);
    let names: BTreeSet<_> = things.map(|fact| fact.name.as_str()).collect();
    let mut firsts = BTreeMap::new();
    let told = log.facts.iter().filter(|(_, fact)| !fact.is_data && !words(&fact.name).any(may_be_id));
    told.map(|(&id, fact)| {
        let wording = (fact.role == Role::Text).then(|| quoting(&fact.name, names.iter().copied())).flatten();
        (id, wording.map_or(id, |wording| *firsts.entry(wording).or_insert(id)))
    })
    .collect()
}

impl<'c> BehaviourFinder<'c> {
    pub fn new(app: &'c AppModel<'c>) -> Self {
        Self { app, fixed: app.log.fixed_facts(), wordings: wordings(app.log) }
    }

    fn wording(&self, fact: FactId) -> Option<FactId> {
        self.wordings.get(&fact).copied()
    }

    pub fn of_summary(&self, summary: &ScreenSummary) -> impl Iterator<Item = ObservedBehaviour> {
        let fixed = self.fixed.get(&summary.screen);
        let varies = move |fact: &FactId| fixed.is_some_and(|fixed| !fixed.contains(fact));
        let shown = summary.facts.iter().copied().filter(varies).filter_map(|fact| self.wording(fact));
        let screen = |fact: FactId| (!self.app.log.facts[&fact].is_furniture).then_some(summary.screen);
        shown
            .map(move |fact| ObservedBehaviour::Shows(screen(fact), fact))
            .chain([ObservedBehaviour::Visits(summary.screen)])
    }

    pub fn of_step(&self, from: &ScreenSummary, logged: &LoggedStep) -> Vec<ObservedBehaviour> {
        let old: BTreeSet<_> =
            if from.screen == logged.to.screen { self.of_summary(from).collect() } else { [].into() };
        let mut behaviours: Vec<_> =
            self.of_summary(&logged.to).filter(|behaviour| !old.contains(behaviour)).collect();
        let Some(event) = self.app.log.events.get(&logged.event).filter(|event| event.is_of_the_app()) else {
            return behaviours;
        };
        let (gesture, stays) = (ControlGesture::of(event), from.screen == logged.to.screen);
        behaviours.push(ObservedBehaviour::Does(gesture));
        behaviours.extend(logged.effects.iter().filter_map(|&effect| {
            match effect {
                Effect::Shows(_) if !stays => None,
                Effect::Shows(fact) => {
                    Some(ObservedBehaviour::Causes(gesture, Effect::Shows(self.wording(fact)?)))
                }
                Effect::Hides(_) => {
                    (stays && !event.is_furniture).then_some(ObservedBehaviour::Hides(gesture))
                }
                Effect::Writes => Some(ObservedBehaviour::Sends(gesture, from.screen)),
                // Leaving a dialog leads to whatever lies beneath.
                Effect::LeadsTo(_) if from.is_modal && !logged.to.is_modal && !logged.has(Effect::Writes) => {
                    None
                }
                Effect::ChangesNumber(_) if !stays && !logged.has(Effect::Writes) => None,
                _ => Some(ObservedBehaviour::Causes(gesture, effect)),
            }
        }));
        behaviours
    }

    /// Returns where each behaviour was seen. An effect that one gesture seldom has, and another often, is the other's.
    pub fn positions(&self) -> BTreeMap<ObservedBehaviour, Vec<StepPosition>> {
        let mut all = BTreeMap::<ObservedBehaviour, Vec<StepPosition>>::new();
        for (number, episode) in self.app.log.episodes.iter().enumerate() {
            for (step, (from, logged)) in
                episode.transitions().enumerate().filter(|(_, (_, logged))| is_repeatable(logged))
            {
                self.of_step(from, logged)
                    .into_iter()
                    .for_each(|behaviour| all.entry(behaviour).or_default().push((number, step)));
            }
        }
        let shares: BTreeMap<ObservedBehaviour, f64> = all
            .iter()
            .filter_map(|(&behaviour, seen)| match behaviour {
                ObservedBehaviour::Causes(gesture, _) | ObservedBehaviour::Hides(gesture) => {
                    Some((behaviour, seen.len() as f64 / all[&ObservedBehaviour::Does(gesture)].len() as f64))
                }
                _ => None,
            })
            .collect();
        let mut greatest = BTreeMap::<Effect, f64>::new();
        for (behaviour, &share) in &shares {
            if let ObservedBehaviour::Causes(_, effect) = behaviour {
                greatest.entry(*effect).and_modify(|most| *most = most.max(share)).or_insert(share);
            }
        }
        all.retain(|behaviour, _| match behaviour {
            ObservedBehaviour::Causes(_, Effect::LeadsTo(_)) => true,
            ObservedBehaviour::Causes(_, effect) => shares[behaviour] >= SELDOM.min(greatest[effect]),
            ObservedBehaviour::Hides(_) => shares[behaviour] >= SELDOM,
            _ => true,
        });
        all
    }

    pub fn describe(&self, behaviour: ObservedBehaviour, event: &Event) -> String {
        let (app, facts) = (self.app, &self.app.log.facts);
        let effect = match behaviour {
            ObservedBehaviour::Does(_) => return event.to_string(),
            ObservedBehaviour::Visits(screen) => return format!("The \"{}\" screen", app.name(screen)),
            ObservedBehaviour::Shows(None, fact) => return format!("The app shows {}", facts[&fact]),
            ObservedBehaviour::Shows(Some(screen), fact) => {
                return format!("\"{}\" shows {}", app.name(screen), facts[&fact]);
            }
            ObservedBehaviour::Hides(_) => "takes something away".to_owned(),
            ObservedBehaviour::Sends(_, screen) => format!("sends data from \"{}\"", app.name(screen)),
            ObservedBehaviour::Causes(_, effect) => {
                effect.describe(facts, |screen| app.name(screen).to_owned())
            }
        };
        format!("{event}, which {effect}")
    }
}
