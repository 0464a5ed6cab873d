//! The smallest things that an app was seen to do. A step that shows none for the first time is not worth a test.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::{ControlId, Effect, Event, EventId, FactId, Journal, ScreenId, Stand, Stride};
use statewalk_ui::text::{may_be_id, quoting, words};
use statewalk_ui::{Action, Digest, Role, ValueClass};

use crate::Chart;
use crate::goals::is_repeatable;

const SELDOM: f64 = 0.3;

/// A control and a gesture, whatever the value. Rows of all kinds share their deeds, whatever was typed into them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deed(EventId);

impl Deed {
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
pub enum Mark {
    Does(Deed),
    Causes(Deed, Effect),
    /// It takes something away. Any press closes an open menu, so what goes is not told apart.
    Hides(Deed),
    /// Forms on several screens often share their button.
    Sends(Deed, ScreenId),
    Visits(ScreenId),
    /// A screen shows something that it does not always show. For a header or menu, any screen will do.
    Shows(Option<ScreenId>, FactId),
}

/// An episode, and the place of a step in it.
pub type Sighting = (usize, usize);

pub struct Marker<'c> {
    chart: &'c Chart<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
    /// Each fact that is wording, and the one that stands for it.
    wordings: BTreeMap<FactId, FactId>,
}

/// "Deleted Lunch" and "Deleted Review" are one wording, where those are the names of linked rows.
fn wordings(journal: &Journal) -> BTreeMap<FactId, FactId> {
    let things = journal.facts.values().filter(|fact| fact.is_data && fact.role == Role::Link);
    let names: BTreeSet<_> = things.map(|fact| fact.name.as_str()).collect();
    let mut firsts = BTreeMap::new();
    let told = journal.facts.iter().filter(|(_, fact)| !fact.is_data && !words(&fact.name).any(may_be_id));
    told.map(|(&id, fact)| {
        let wording = (fact.role == Role::Text).then(|| quoting(&fact.name, names.iter().copied())).flatten();
        (id, wording.map_or(id, |wording| *firsts.entry(wording).or_insert(id)))
    })
    .collect()
}

impl<'c> Marker<'c> {
    pub fn new(chart: &'c Chart<'c>) -> Self {
        Self { chart, fixed: chart.journal.fixed_facts(), wordings: wordings(chart.journal) }
    }

    fn wording(&self, fact: FactId) -> Option<FactId> {
        self.wordings.get(&fact).copied()
    }

    pub fn of_stand(&self, stand: &Stand) -> impl Iterator<Item = Mark> {
        let fixed = self.fixed.get(&stand.screen);
        let varies = move |fact: &FactId| fixed.is_some_and(|fixed| !fixed.contains(fact));
        let shown = stand.facts.iter().copied().filter(varies).filter_map(|fact| self.wording(fact));
        let screen = |fact: FactId| (!self.chart.journal.facts[&fact].is_furniture).then_some(stand.screen);
        shown.map(move |fact| Mark::Shows(screen(fact), fact)).chain([Mark::Visits(stand.screen)])
    }

    pub fn of_step(&self, from: &Stand, stride: &Stride) -> Vec<Mark> {
        let old: BTreeSet<_> = self.of_stand(from).filter(|_| from.screen == stride.to.screen).collect();
        let mut marks: Vec<_> = self.of_stand(&stride.to).filter(|mark| !old.contains(mark)).collect();
        let Some(event) = self.chart.journal.events.get(&stride.event).filter(|event| event.is_of_the_app())
        else {
            return marks;
        };
        let (deed, stays) = (Deed::of(event), from.screen == stride.to.screen);
        marks.push(Mark::Does(deed));
        marks.extend(stride.effects.iter().filter_map(|&effect| match effect {
            Effect::Brings(fact) => {
                self.wording(fact).filter(|_| stays).map(|fact| Mark::Causes(deed, Effect::Brings(fact)))
            }
            Effect::Takes(_) => (stays && !event.is_furniture).then_some(Mark::Hides(deed)),
            Effect::Writes => Some(Mark::Sends(deed, from.screen)),
            // Leaving a dialog leads to whatever lies beneath.
            Effect::Leads(_) if from.is_modal && !stride.to.is_modal && !stride.has(Effect::Writes) => None,
            Effect::Recounts(_) if !stays && !stride.has(Effect::Writes) => None,
            _ => Some(Mark::Causes(deed, effect)),
        }));
        marks
    }

    /// The marks of the run. An effect that a deed seldom has, and another has more often, is taken to be the other's.
    pub fn sightings(&self) -> BTreeMap<Mark, Vec<Sighting>> {
        let mut all = BTreeMap::<Mark, Vec<Sighting>>::new();
        for (number, episode) in self.chart.journal.episodes.iter().enumerate() {
            for (step, (from, stride)) in
                episode.steps().enumerate().filter(|(_, (_, stride))| is_repeatable(stride))
            {
                self.of_step(from, stride)
                    .into_iter()
                    .for_each(|mark| all.entry(mark).or_default().push((number, step)));
            }
        }
        let shares: BTreeMap<Mark, f64> = all
            .iter()
            .filter_map(|(&mark, seen)| match mark {
                Mark::Causes(deed, _) | Mark::Hides(deed) => {
                    Some((mark, seen.len() as f64 / all[&Mark::Does(deed)].len() as f64))
                }
                _ => None,
            })
            .collect();
        let mut greatest = BTreeMap::<Effect, f64>::new();
        for (mark, &share) in &shares {
            if let Mark::Causes(_, effect) = mark {
                greatest.entry(*effect).and_modify(|most| *most = most.max(share)).or_insert(share);
            }
        }
        all.retain(|mark, _| match mark {
            Mark::Causes(_, Effect::Leads(_)) => true,
            Mark::Causes(_, effect) => shares[mark] >= SELDOM.min(greatest[effect]),
            Mark::Hides(_) => shares[mark] >= SELDOM,
            _ => true,
        });
        all
    }

    pub fn describe(&self, mark: Mark, event: &Event) -> String {
        let (chart, facts) = (self.chart, &self.chart.journal.facts);
        let effect = match mark {
            Mark::Does(_) => return event.to_string(),
            Mark::Visits(screen) => return format!("The \"{}\" screen", chart.name(screen)),
            Mark::Shows(None, fact) => return format!("The app shows {}", facts[&fact]),
            Mark::Shows(Some(screen), fact) => {
                return format!("\"{}\" shows {}", chart.name(screen), facts[&fact]);
            }
            Mark::Hides(_) => "takes something away".to_owned(),
            Mark::Sends(_, screen) => format!("sends data from \"{}\"", chart.name(screen)),
            Mark::Causes(_, effect) => effect.describe(facts, |screen| chart.name(screen).to_owned()),
        };
        format!("{event}, which {effect}")
    }
}
