//! The smallest things that an app was seen to do. A step that shows none for the first time is not worth a test.

use std::collections::{BTreeMap, BTreeSet};

use statewalk_model::{Effect, Event, EventId, FactId, ScreenId, Stand, Stride};
use statewalk_ui::{Action, ValueClass};

use crate::Chart;

/// A control and a gesture, whatever the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Deed(EventId);

impl Deed {
    pub fn of(event: &Event) -> Self {
        let action =
            Action { gesture: event.step.gesture.clone(), target: Some(event.control), onto: event.onto };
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
    /// A screen shows something that it does not always show.
    Shows(ScreenId, FactId),
}

pub struct Marker<'c> {
    chart: &'c Chart<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
}

impl<'c> Marker<'c> {
    pub fn new(chart: &'c Chart<'c>) -> Self {
        Self { chart, fixed: chart.journal.fixed_facts() }
    }

    fn is_wording(&self, fact: FactId) -> bool {
        self.chart.journal.facts.get(&fact).is_some_and(|fact| !fact.is_data)
    }

    pub fn of_stand(&self, stand: &Stand) -> impl Iterator<Item = Mark> {
        let fixed = self.fixed.get(&stand.screen);
        let varies = move |fact: &FactId| fixed.is_some_and(|fixed| !fixed.contains(fact));
        let shown = stand.facts.iter().copied().filter(varies).filter(|&fact| self.is_wording(fact));
        shown.map(|fact| Mark::Shows(stand.screen, fact)).chain([Mark::Visits(stand.screen)])
    }

    pub fn of_step(&self, from: &Stand, stride: &Stride) -> Vec<Mark> {
        let mut marks: Vec<_> = self.of_stand(&stride.to).collect();
        marks.retain(|mark| match mark {
            Mark::Shows(_, fact) => from.screen != stride.to.screen || !from.has(*fact),
            _ => from.screen != stride.to.screen,
        });
        let Some(event) = self.chart.journal.events.get(&stride.event).filter(|event| event.is_of_the_app())
        else {
            return marks;
        };
        let (deed, stays) = (Deed::of(event), from.screen == stride.to.screen);
        marks.push(Mark::Does(deed));
        marks.extend(stride.effects.iter().filter_map(|&effect| match effect {
            Effect::Brings(fact) => (stays && self.is_wording(fact)).then_some(Mark::Causes(deed, effect)),
            Effect::Takes(_) => (stays && !event.is_furniture).then_some(Mark::Hides(deed)),
            Effect::Writes => Some(Mark::Sends(deed, from.screen)),
            // Leaving a dialog leads to whatever lies beneath.
            Effect::Leads(_) if from.is_modal && !stride.to.is_modal && !stride.has(Effect::Writes) => None,
            Effect::Recounts(_) if !stays && !stride.has(Effect::Writes) => None,
            _ => Some(Mark::Causes(deed, effect)),
        }));
        marks
    }

    pub fn describe(&self, mark: Mark, event: &Event) -> String {
        let (chart, facts) = (self.chart, &self.chart.journal.facts);
        let effect = match mark {
            Mark::Does(_) => return event.to_string(),
            Mark::Visits(screen) => return format!("The \"{}\" screen", chart.name(screen)),
            Mark::Shows(screen, fact) => return format!("\"{}\" shows {}", chart.name(screen), facts[&fact]),
            Mark::Hides(_) => "takes something away".to_owned(),
            Mark::Sends(_, screen) => format!("sends data from \"{}\"", chart.name(screen)),
            Mark::Causes(_, effect) => effect.describe(facts, |screen| chart.name(screen).to_owned()),
        };
        format!("{event}, which {effect}")
    }
}
