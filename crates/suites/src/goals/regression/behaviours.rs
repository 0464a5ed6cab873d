//! Lists the smallest things that an app was seen to do. A step that shows none for the first time needs no test.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::criteria::AppModel;
use statewalk_model::{
    ControlId, Effect, Event, EventId, FactId, LoggedStep, ScreenId, ScreenSummary, StepLog,
};
use statewalk_ui::text::{may_be_id, quoting, words};
use statewalk_ui::{Action, Digest, Role, ValueClass};

use crate::goals::is_repeatable;
use ObservedBehaviour::{Causes, Does, Hides, Sends, Shows, Visits};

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
    let worded = told.map(|(&id, fact)| {
        let wording = if fact.role == Role::Text { quoting(&fact.name, names.iter().copied()) } else { None };
        (id, wording.map_or(id, |wording| *firsts.entry(wording).or_insert(id)))
    });
    worded.collect()
}

impl<'c> BehaviourFinder<'c> {
    pub fn new(app: &'c AppModel<'c>) -> Self {
        Self { app, fixed: app.log.fixed_facts(), wordings: wordings(app.log) }
    }

    pub fn of_summary(&self, summary: &ScreenSummary) -> impl Iterator<Item = ObservedBehaviour> {
        let fixed = self.fixed.get(&summary.screen);
        let varying =
            summary.facts.iter().filter(move |fact| fixed.is_some_and(|fixed| !fixed.contains(fact)));
        let shows = |&fact| Shows((!self.app.log.facts[&fact].is_furniture).then_some(summary.screen), fact);
        varying.filter_map(|fact| self.wordings.get(fact)).map(shows).chain([Visits(summary.screen)])
    }

    pub fn of_step(&self, from: &ScreenSummary, logged: &LoggedStep) -> Vec<ObservedBehaviour> {
        let (stays, writes) = (from.screen == logged.to.screen, logged.has(Effect::Writes));
        let old: BTreeSet<_> = if stays { self.of_summary(from).collect() } else { [].into() };
        let mut behaviours: Vec<_> = self.of_summary(&logged.to).filter(|each| !old.contains(each)).collect();
        let Some(event) = self.app.log.events.get(&logged.event).filter(|event| event.is_of_the_app()) else {
            return behaviours;
        };
        let gesture = ControlGesture::of(event);
        behaviours.push(Does(gesture));
        behaviours.extend(logged.effects.iter().filter_map(|&effect| match effect {
            Effect::Shows(_) if !stays => None,
            Effect::Shows(fact) => Some(Causes(gesture, Effect::Shows(*self.wordings.get(&fact)?))),
            Effect::Hides(_) => (stays && !event.is_furniture).then_some(Hides(gesture)),
            Effect::Writes => Some(Sends(gesture, from.screen)),
            // Leaving a dialog leads to whatever lies beneath.
            Effect::LeadsTo(_) if from.is_modal && !logged.to.is_modal && !writes => None,
            Effect::ChangesNumber(_) if !stays && !writes => None,
            _ => Some(Causes(gesture, effect)),
        }));
        behaviours
    }

    /// Returns where each behaviour was seen. An effect that one gesture seldom has, and another often, is the other's.
    pub fn positions(&self) -> BTreeMap<ObservedBehaviour, Vec<StepPosition>> {
        let mut all = BTreeMap::<ObservedBehaviour, Vec<StepPosition>>::new();
        for (number, episode) in self.app.log.episodes.iter().enumerate() {
            let steps = episode.transitions().enumerate();
            for (step, (from, logged)) in steps.filter(|(_, (_, logged))| is_repeatable(logged)) {
                for behaviour in self.of_step(from, logged) {
                    all.entry(behaviour).or_default().push((number, step));
                }
            }
        }
        let counts: BTreeMap<_, _> = all.iter().map(|(&each, seen)| (each, seen.len() as f64)).collect();
        let mut greatest = BTreeMap::<Effect, f64>::new();
        for (&behaviour, count) in &counts {
            if let Causes(gesture, effect) = behaviour {
                let most = greatest.entry(effect).or_default();
                *most = most.max(count / counts[&Does(gesture)]);
            }
        }
        all.retain(|behaviour, _| match *behaviour {
            Causes(_, Effect::LeadsTo(_)) => true,
            Causes(by, effect) => counts[behaviour] / counts[&Does(by)] >= SELDOM.min(greatest[&effect]),
            Hides(by) => counts[behaviour] / counts[&Does(by)] >= SELDOM,
            _ => true,
        });
        all
    }

    pub fn describe(&self, behaviour: ObservedBehaviour, event: &Event) -> String {
        let (app, facts) = (self.app, &self.app.log.facts);
        let effect = match behaviour {
            Does(_) => return event.to_string(),
            Visits(screen) => return format!("The \"{}\" screen", app.name(screen)),
            Shows(None, fact) => return format!("The app shows {}", facts[&fact]),
            Shows(Some(screen), fact) => return format!("\"{}\" shows {}", app.name(screen), facts[&fact]),
            Hides(_) => "takes something away".to_owned(),
            Sends(_, screen) => format!("sends data from \"{}\"", app.name(screen)),
            Causes(_, effect) => effect.describe(facts, |screen| app.name(screen).to_owned()),
        };
        format!("{event}, which {effect}")
    }
}
