//! A way through the state graph: what an episode or a test comes to, for measuring.

use statewalk_model::{Episode, Event, EventId, ScreenId, Stand, StateId, Stride};
use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture, Locator, Step, Test, TestStep, ValueClass};

use crate::Chart;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Leg {
    pub from: StateId,
    pub event: EventId,
    pub to: StateId,
    /// That of `to`, which may be a state that the run never saw.
    pub screen: ScreenId,
}

impl Leg {
    pub fn of(from: &Stand, stride: &Stride) -> Self {
        Self { from: from.state, event: stride.event, to: stride.to.state, screen: stride.to.screen }
    }

    /// As a test's step keeps it.
    pub fn label(self, chart: &Chart<'_>) -> String {
        match chart.screen(self.to) {
            Some(_) => format!("{} {}", self.event.0, self.to.0),
            None => format!("{} {} {}", self.event.0, self.to.0, self.screen.0),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Walk {
    pub start: Option<StateId>,
    /// Nothing for a step that the model does not know.
    pub legs: Vec<Option<Leg>>,
}

fn digest(text: &str) -> Option<Digest> {
    u64::from_str_radix(text, 16).ok().map(Digest)
}

impl Walk {
    pub fn of(episode: &Episode) -> Self {
        let legs = episode.steps().map(|(from, stride)| Some(Leg::of(from, stride)));
        Self { start: Some(episode.start.state), legs: legs.collect() }
    }

    /// A step that says where it led is believed. For any other, the model's likeliest outcome stands in.
    pub fn of_test(test: &Test, chart: &Chart<'_>) -> Self {
        let usual = chart.journal.episodes.iter().find(|episode| episode.is_from_reset);
        let start = digest(&test.model).map(StateId).or(usual.map(|episode| episode.start.state));
        let mut state = start;
        let legs = test.steps.iter().map(|step| {
            let leg =
                state.and_then(|from| told(from, step, chart).or_else(|| guessed(from, &step.step, chart)));
            state = leg.map(|leg| leg.to).or(state);
            leg
        });
        Self { start, legs: legs.collect() }
    }
}

fn told(from: StateId, step: &TestStep, chart: &Chart<'_>) -> Option<Leg> {
    let mut ids = step.model.split(' ').map_while(digest);
    let (event, to) = (EventId(ids.next()?), StateId(ids.next()?));
    Some(Leg { from, event, to, screen: chart.screen(to).or(ids.next().map(ScreenId))? })
}

fn guessed(from: StateId, step: &Step, chart: &Chart<'_>) -> Option<Leg> {
    let is_meant = |event: &Event| {
        let names = |locator: &Locator| (locator.role, locator.name.as_ref().map(|name| mask(name.text())));
        let has_gesture = match &step.gesture {
            Gesture::Type { text, .. } => {
                event.is_typing()
                    && event.class == if text.is_empty() { ValueClass::Empty } else { ValueClass::Valid }
            }
            gesture => *gesture == event.step.gesture,
        };
        has_gesture && event.step.target.as_ref().map(names) == step.target.as_ref().map(names)
    };
    let states = std::iter::once(from).chain(chart.roads.states_of(chart.screen(from)?));
    let mut likeliest = states.filter_map(|state| {
        let roads = chart.roads.from(state).filter(|road| is_meant(&chart.journal.events[&road.event]));
        roads.min_by_key(|road| chart.roads.cost(state, road))
    });
    likeliest.next().map(|road| Leg { from, event: road.event, to: road.to, screen: road.screen })
}
