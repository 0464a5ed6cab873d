//! The finer things by which one state can be told into several, and the steps of a worker as samples of them.

use std::collections::HashMap;
use std::ops::Index;

use statewalk_ui::text::without_origin;
use statewalk_ui::{Cause, Digest, Record};

use crate::equivalence::{census, condition};
use crate::splits::{Sample, Stand};
use crate::{EventId, Route, Scene, ScreenId, StateId};

/// Of two that do equally well, the earlier is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    Route,
    /// The controls under a menu or a panel, which show again when it closes.
    Beneath,
    Wording,
    /// The controls by name, those of rows too.
    Controls,
    /// How many there are of each kind of control in each condition.
    Counts,
    Address,
    /// The screen before this one.
    LastScreen,
    /// The state before this one.
    LastState,
    LastEvent,
}

impl Aspect {
    pub const ALL: [Self; 9] = {
        use Aspect::*;
        [Route, Beneath, Wording, Controls, Counts, Address, LastScreen, LastState, LastEvent]
    };
    pub const HISTORY: [Self; 3] = [Self::LastScreen, Self::LastState, Self::LastEvent];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Aspects([Digest; Aspect::ALL.len()]);

impl Index<Aspect> for Aspects {
    type Output = Digest;

    fn index(&self, aspect: Aspect) -> &Digest {
        &self.0[aspect as usize]
    }
}

/// What splitting needs of one record, without its snapshot.
#[derive(Clone, Copy)]
pub(crate) struct Glimpse {
    worker: u16,
    arrival: Arrival,
    controls: Digest,
    aspects: Aspects,
}

#[derive(Clone, Copy)]
enum Arrival {
    Reset,
    Event(EventId),
    /// By Back, a reload or an address. The way there decides where these lead, so they split nothing.
    Jump,
    Wait,
}

impl Glimpse {
    pub fn of(record: &Record, before: Option<&Scene>, scene: &Scene) -> Self {
        let arrival = match (&record.cause, before) {
            (Cause::Act { action, .. }, _) if action.gesture.is_jump() => Arrival::Jump,
            (Cause::Act { action, class }, Some(before)) => Arrival::Event(before.event(action, *class)),
            (Cause::Wait, Some(_)) => Arrival::Wait,
            _ => Arrival::Reset,
        };
        let snapshot = &scene.snapshot;
        let controls = |covered: bool| {
            let all =
                snapshot.iter().filter(move |(_, widget)| widget.is_control() && widget.covered == covered);
            all.map(|(handle, widget)| (scene.identity(handle), widget))
        };
        let conditions =
            |covered| controls(covered).map(|(identity, widget)| identity.pattern.and(condition(widget)));
        let mut aspects = Aspects::default();
        for (aspect, digest) in [
            (Aspect::Route, Digest::of(&Route::of(&snapshot.url).to_string())),
            (Aspect::Beneath, census(conditions(true), 2)),
            (Aspect::Wording, scene.wording),
            (Aspect::Controls, census(controls(false).map(|(identity, _)| identity.control.0), 1)),
            (Aspect::Counts, census(conditions(false), u64::MAX)),
            (Aspect::Address, Digest::of(without_origin(&snapshot.url))),
        ] {
            aspects.0[aspect as usize] = digest;
        }
        let controls = census(controls(false).map(|(identity, _)| identity.pattern), 1);
        Self { worker: record.worker, arrival, controls, aspects }
    }
}

/// Follows each worker, to know its history.
#[derive(Default)]
pub(crate) struct Histories(HashMap<u16, (ScreenId, Stand)>);

impl Histories {
    /// Where the worker now stands, and the sample if a step led there.
    pub fn advance(
        &mut self,
        glimpse: &Glimpse,
        screen: ScreenId,
        state: StateId,
    ) -> (Stand, Option<Sample>) {
        let mut to = Stand { state, controls: glimpse.controls, aspects: glimpse.aspects };
        let before =
            self.0.get(&glimpse.worker).copied().filter(|_| !matches!(glimpse.arrival, Arrival::Reset));
        let event = if let Arrival::Event(event) = glimpse.arrival { Some(event) } else { None };
        if let Some((old_screen, from)) = before {
            for (aspect, new) in [
                (Aspect::LastScreen, (old_screen != screen).then_some(old_screen.0)),
                (Aspect::LastState, (from.state != state).then_some(from.state.0)),
                (Aspect::LastEvent, event.map(|event| event.0)),
            ] {
                to.aspects.0[aspect as usize] = new.unwrap_or(from.aspects[aspect]);
            }
        }
        self.0.insert(glimpse.worker, (screen, to));
        (to, before.zip(event).map(|((_, from), event)| Sample { from, event, to }))
    }
}
