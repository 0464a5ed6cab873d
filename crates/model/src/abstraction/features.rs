//! Measures the finer features by which a state can be split, and turns each step into a sample of them.

use std::collections::HashMap;
use std::ops::Index;

use statewalk_ui::text::without_origin;
use statewalk_ui::{Digest, ObservationCause, TraceEntry};

use crate::abstraction::equivalence::{condition, multiset_digest};
use crate::abstraction::splits::{TransitionSample, UnsplitState};
use crate::{EventId, ObservedScreen, Route, ScreenId, StateId};

/// Where two features split equally well, the earlier one is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SplitFeature {
    Route,
    /// The controls under a menu or a panel, which show again when it closes.
    Beneath,
    Wording,
    /// The controls by name, including those of rows.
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

impl SplitFeature {
    pub const ALL: [Self; 9] = {
        use SplitFeature::*;
        [Route, Beneath, Wording, Controls, Counts, Address, LastScreen, LastState, LastEvent]
    };
    pub const HISTORY: [Self; 3] = [Self::LastScreen, Self::LastState, Self::LastEvent];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FeatureValues([Digest; SplitFeature::ALL.len()]);

impl Index<SplitFeature> for FeatureValues {
    type Output = Digest;

    fn index(&self, feature: SplitFeature) -> &Digest {
        &self.0[feature as usize]
    }
}

/// What splitting needs to know of one trace line, without its snapshot.
#[derive(Clone, Copy)]
pub(crate) struct ObservedFeatures {
    worker: u16,
    arrival: ArrivalKind,
    controls: Digest,
    features: FeatureValues,
}

#[derive(Clone, Copy)]
enum ArrivalKind {
    Reset,
    Event(EventId),
    /// Back, a reload or an address. Where these lead depends on the path before them, so they split nothing.
    Jump,
    Wait,
}

impl ObservedFeatures {
    pub fn of(line: &TraceEntry, before: Option<&ObservedScreen>, observed: &ObservedScreen) -> Self {
        let arrival = match (&line.cause, before) {
            (ObservationCause::Act { action, .. }, _) if action.gesture.is_jump() => ArrivalKind::Jump,
            (ObservationCause::Act { action, class }, Some(before)) => {
                ArrivalKind::Event(before.event(action, *class))
            }
            (ObservationCause::Wait, Some(_)) => ArrivalKind::Wait,
            _ => ArrivalKind::Reset,
        };
        let snapshot = &observed.snapshot;
        let controls = |covered: bool| {
            let all =
                snapshot.iter().filter(move |(_, widget)| widget.is_control() && widget.covered == covered);
            all.map(|(handle, widget)| (observed.identity(handle), widget))
        };
        let conditions =
            |covered| controls(covered).map(|(identity, widget)| identity.pattern.and(condition(widget)));
        let mut features = FeatureValues::default();
        for (feature, digest) in [
            (SplitFeature::Route, Digest::of(&Route::of(&snapshot.url).to_string())),
            (SplitFeature::Beneath, multiset_digest(conditions(true), 2)),
            (SplitFeature::Wording, observed.wording),
            (
                SplitFeature::Controls,
                multiset_digest(controls(false).map(|(identity, _)| identity.control.0), 1),
            ),
            (SplitFeature::Counts, multiset_digest(conditions(false), u64::MAX)),
            (SplitFeature::Address, Digest::of(without_origin(&snapshot.url))),
        ] {
            features.0[feature as usize] = digest;
        }
        let controls = multiset_digest(controls(false).map(|(identity, _)| identity.pattern), 1);
        Self { worker: line.worker, arrival, controls, features }
    }
}

/// Remembers each worker's last screen, state and event.
#[derive(Default)]
pub(crate) struct WorkerHistories(HashMap<u16, (ScreenId, UnsplitState)>);

impl WorkerHistories {
    /// Returns the worker's new state, and a sample if a step led there.
    pub fn advance(
        &mut self,
        seen: &ObservedFeatures,
        screen: ScreenId,
        state: StateId,
    ) -> (UnsplitState, Option<TransitionSample>) {
        let mut to = UnsplitState { state, controls: seen.controls, features: seen.features };
        let is_reset = matches!(seen.arrival, ArrivalKind::Reset);
        let before = if is_reset { None } else { self.0.get(&seen.worker).copied() };
        let event = if let ArrivalKind::Event(event) = seen.arrival { Some(event) } else { None };
        if let Some((old_screen, from)) = before {
            for (feature, new) in [
                (SplitFeature::LastScreen, (old_screen != screen).then_some(old_screen.0)),
                (SplitFeature::LastState, (from.state != state).then_some(from.state.0)),
                (SplitFeature::LastEvent, event.map(|event| event.0)),
            ] {
                to.features.0[feature as usize] = new.unwrap_or(from.features[feature]);
            }
        }
        self.0.insert(seen.worker, (screen, to));
        (to, before.zip(event).map(|((_, from), event)| TransitionSample { from, event, to }))
    }
}
