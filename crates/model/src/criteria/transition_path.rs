//! Turns an episode or a test into its path through the state graph, so that its coverage can be measured.

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Gesture, Locator, Step, Test, TestStep, ValueClass};

use crate::criteria::AppModel;
use crate::{Episode, Event, EventId, LoggedStep, ScreenId, ScreenSummary, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateTransition {
    pub from: StateId,
    pub event: EventId,
    pub to: StateId,
    /// The screen of `to`, which may be a state that the run never saw.
    pub screen: ScreenId,
}

impl StateTransition {
    pub fn of(from: &ScreenSummary, logged: &LoggedStep) -> Self {
        Self { from: from.state, event: logged.event, to: logged.to.state, screen: logged.to.screen }
    }

    /// Returns the text in which a test's step stores the transition.
    pub fn label(self, app: &AppModel<'_>) -> String {
        match app.screen(self.to) {
            Some(_) => format!("{} {}", self.event.0, self.to.0),
            None => format!("{} {} {}", self.event.0, self.to.0, self.screen.0),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct TransitionPath {
    pub start: Option<StateId>,
    /// A step that the model does not know has no transition.
    pub transitions: Vec<Option<StateTransition>>,
}

fn digest(text: &str) -> Option<Digest> {
    u64::from_str_radix(text, 16).ok().map(Digest)
}

impl TransitionPath {
    pub fn of(episode: &Episode) -> Self {
        let transitions = episode.transitions().map(|(from, logged)| Some(StateTransition::of(from, logged)));
        Self { start: Some(episode.start.state), transitions: transitions.collect() }
    }

    /// A step that says where it led is believed. For any other step, the model's likeliest outcome is taken.
    pub fn of_test(test: &Test, app: &AppModel<'_>) -> Self {
        let usual = app.log.episodes.iter().find(|episode| episode.is_from_reset);
        let start = digest(&test.model).map(StateId).or(usual.map(|episode| episode.start.state));
        let mut state = start;
        let transitions = test.steps.iter().map(|step| {
            let transition =
                state.and_then(|from| told(from, step, app).or_else(|| guessed(from, &step.step, app)));
            state = transition.map(|transition| transition.to).or(state);
            transition
        });
        Self { start, transitions: transitions.collect() }
    }
}

fn told(from: StateId, step: &TestStep, app: &AppModel<'_>) -> Option<StateTransition> {
    let mut ids = step.model.split(' ').map_while(digest);
    let (event, to) = (EventId(ids.next()?), StateId(ids.next()?));
    Some(StateTransition { from, event, to, screen: app.screen(to).or(ids.next().map(ScreenId))? })
}

fn guessed(from: StateId, step: &Step, app: &AppModel<'_>) -> Option<StateTransition> {
    let is_meant = |event: &Event| {
        let names = |locator: &Locator| (locator.role, locator.name.as_ref().map(|name| mask(name.text())));
        let types = |class| event.is_typing() && event.class == class;
        let has_gesture = match &step.gesture {
            Gesture::Type { text, .. } if text.is_empty() => types(ValueClass::Empty),
            Gesture::Type { .. } => types(ValueClass::Valid),
            gesture => *gesture == event.step.gesture,
        };
        has_gesture && event.step.target.as_ref().map(names) == step.target.as_ref().map(names)
    };
    let states = std::iter::once(from).chain(app.graph.states_of(app.screen(from)?));
    let mut likeliest = states.filter_map(|state| {
        let graph = app.graph.from(state).filter(|edge| is_meant(&app.log.events[&edge.event]));
        graph.min_by_key(|edge| app.graph.cost(state, edge))
    });
    likeliest.next().map(|edge| StateTransition { from, event: edge.event, to: edge.to, screen: edge.screen })
}
