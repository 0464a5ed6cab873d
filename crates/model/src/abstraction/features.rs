//! Measures the finer features by which a state can be split, and turns each step into a sample of them.

use std::collections::HashMap;

use statewalk_ui::text::without_origin;
use statewalk_ui::{Digest, ObservationCause, TraceEntry};
use strum::VariantArray;

use crate::abstraction::equivalence::{condition, multiset_digest};
use crate::abstraction::splits::{TransitionSample, UnsplitState};
use crate::{EventId, ObservedScreen, Route, ScreenId, StateId};

/// Where two features split equally well, the earlier one is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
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
    pub const HISTORY: [Self; 3] = [Self::LastScreen, Self::LastState, Self::LastEvent];
}

/// The value of each feature, in the order of [`SplitFeature`].
pub(crate) type FeatureValues = [Digest; SplitFeature::VARIANTS.len()];

/// What splitting needs to know of one trace line, without its snapshot.
#[derive(Clone, Copy)]
pub(crate) struct ObservedFeatures {
    worker: u16,
    is_reset: bool,
    event: Option<EventId>,
    controls: Digest,
    features: FeatureValues,
}

impl ObservedFeatures {
    pub fn of(line: &TraceEntry, before: Option<&ObservedScreen>, observed: &ObservedScreen) -> Self {
        let (is_reset, event) = match (&line.cause, before) {
            // Where Back, a reload or an address leads depends on the path before it, so it splits nothing.
            (ObservationCause::Act { action, .. }, _) if action.gesture.is_jump() => (false, None),
            (ObservationCause::Act { action, class }, Some(before)) => {
                (false, Some(before.event(action, *class)))
            }
            (ObservationCause::Wait, Some(_)) => (false, None),
            _ => (true, None),
        };
        let snapshot = &observed.snapshot;
        let controls = |covered: bool| {
            let all =
                snapshot.iter().filter(move |(_, widget)| widget.is_control() && widget.covered == covered);
            all.map(|(handle, widget)| (observed.identity(handle), widget))
        };
        let conditions =
            |covered| controls(covered).map(|(identity, widget)| identity.pattern.and(condition(widget)));
        let named = controls(false).map(|(identity, _)| identity.control.0);
        let mut features = FeatureValues::default();
        for (feature, digest) in [
            (SplitFeature::Route, Route::of(&snapshot.url).digest()),
            (SplitFeature::Beneath, multiset_digest(conditions(true), 2)),
            (SplitFeature::Wording, observed.wording),
            (SplitFeature::Controls, multiset_digest(named, 1)),
            (SplitFeature::Counts, multiset_digest(conditions(false), u64::MAX)),
            (SplitFeature::Address, Digest::of(without_origin(&snapshot.url))),
        ] {
            features[feature as usize] = digest;
        }
        let controls = multiset_digest(controls(false).map(|(identity, _)| identity.pattern), 1);
        Self { worker: line.worker, is_reset, event, controls, features }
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
        let before = if seen.is_reset { None } else { self.0.get(&seen.worker).copied() };
        if let Some((old_screen, from)) = before {
            for (feature, new) in [
                (SplitFeature::LastScreen, (old_screen != screen).then_some(old_screen.0)),
                (SplitFeature::LastState, (from.state != state).then_some(from.state.0)),
                (SplitFeature::LastEvent, seen.event.map(|event| event.0)),
            ] {
                to.features[feature as usize] = new.unwrap_or(from.features[feature as usize]);
            }
        }
        self.0.insert(seen.worker, (screen, to));
        (to, before.zip(seen.event).map(|((_, from), event)| TransitionSample { from, event, to }))
    }
}
