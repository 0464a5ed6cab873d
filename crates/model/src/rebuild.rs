//! Builds the model of a whole trace. Noise, then screens, then splits are each settled on all of it.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;
use itertools::Itertools;
use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Snapshot, TraceEntry};

use crate::abstraction::features::{ObservedFeatures, WorkerHistories};
use crate::abstraction::names::name_screens;
use crate::abstraction::screens::ScreenGroups;
use crate::abstraction::splits::StateSplits;
use crate::graph::is_exploring;
use crate::log::{ForbiddenControls, LogBuilder, LogDetails};
use crate::moves::MoveHistory;
use crate::observation::noise::NoiseFilter;
use crate::queries::StateVisits;
use crate::{
    AbstractionSettings, ControlUsage, Model, ObservedScreen, Screen, ScreenId, SimilarityWeights, StateId,
    StepLog,
};

/// If two builds share less than this share of their ids and classes, those have been renamed.
const LEAST_SHARED_HINTS: f64 = 0.5;

/// The lines of a trace, each with what was shown after it.
pub trait TraceLines<'a>: Iterator<Item = (&'a TraceEntry, Option<Snapshot>)> + Clone {}

impl<'a, T: Iterator<Item = (&'a TraceEntry, Option<Snapshot>)> + Clone> TraceLines<'a> for T {}

fn explored<'a>(lines: impl TraceLines<'a>) -> impl TraceLines<'a> {
    lines.filter(|(line, _)| is_exploring(line))
}

fn noise_of<'a>(lines: impl TraceLines<'a>) -> NoiseFilter {
    let (mut noise, mut previous) = (NoiseFilter::default(), HashMap::new());
    for (line, snapshot) in explored(lines) {
        let before = previous.remove(&line.worker);
        if let Some(after) = snapshot {
            noise.learn(before.as_ref(), line, &after);
            previous.insert(line.worker, after);
        }
    }
    noise
}

/// Returns the ids and classes of the controls that have no name.
fn hints_of<'a>(lines: impl TraceLines<'a>) -> BTreeSet<String> {
    let mut hints = BTreeSet::new();
    for snapshot in explored(lines).filter_map(|(_, snapshot)| snapshot) {
        let unnamed = snapshot.usable().map(|(_, widget)| widget).filter(|widget| widget.name.is_empty());
        hints.extend(unnamed.filter(|widget| !widget.hint.is_empty()).map(|widget| mask(&widget.hint)));
    }
    hints
}

/// A run's model, with a log that has every detail, as its report needs them.
pub struct RunAnalysis {
    pub model: Model,
    pub log: StepLog,
    pub visits: StateVisits,
}

impl RunAnalysis {
    pub fn new<'a>(
        lines: impl TraceLines<'a>,
        abstraction: AbstractionSettings,
        mut visits: StateVisits,
        forbidden: ForbiddenControls<'_>,
    ) -> Self {
        let (controls, queries) = (Some(forbidden), Some(&mut visits));
        let details = LogDetails { events: true, windows: true, controls, queries, moves: None };
        let (model, log) = Model::with_details(lines, abstraction, details);
        Self { model, log, visits }
    }

    /// Returns the screens whose controls were all tried and led nowhere else. A link out of the app counts as an exit.
    pub fn screens_without_exit(&self) -> impl Iterator<Item = &Screen> {
        let leads_out = |control| self.log.controls[control].usage == ControlUsage::OutOfScope;
        let screens = self.visits.screens_without_exit().into_iter();
        screens
            .filter(move |screen| !self.log.controls_by_screen[screen].iter().any(leads_out))
            .map(|screen| &self.model.screens[&screen])
    }
}

impl Model {
    pub fn rebuild<'a>(lines: impl TraceLines<'a>, abstraction: AbstractionSettings) -> Self {
        let mut model = Self::settled(lines.clone(), noise_of(lines.clone()), abstraction);
        explored(lines).for_each(|(line, snapshot)| _ = model.fold(line, snapshot));
        name_screens(&mut model.screens);
        model
    }

    /// Rebuilds the model, with a log that has episodes, events and facts.
    pub fn with_log<'a>(lines: impl TraceLines<'a>, abstraction: AbstractionSettings) -> (Self, StepLog) {
        Self::with_details(lines, abstraction, LogDetails::of_events())
    }

    /// Does the same as [`Model::with_log`], and adds the whole run to the planner's history.
    pub fn with_move_history<'a>(
        lines: impl TraceLines<'a>,
        abstraction: AbstractionSettings,
        history: &mut MoveHistory,
    ) -> (Self, StepLog) {
        Self::with_details(lines, abstraction, LogDetails { moves: Some(history), ..LogDetails::of_events() })
    }

    /// Rebuilds the model, and evaluates the queries of `visits` wherever the run has been.
    pub fn with_visits<'a>(
        lines: impl TraceLines<'a>,
        abstraction: AbstractionSettings,
        mut visits: StateVisits,
    ) -> (Self, StateVisits) {
        let details = LogDetails { queries: Some(&mut visits), ..LogDetails::default() };
        (Self::with_details(lines, abstraction, details).0, visits)
    }

    pub(crate) fn with_details<'a>(
        lines: impl TraceLines<'a>,
        abstraction: AbstractionSettings,
        details: LogDetails<'_>,
    ) -> (Self, StepLog) {
        let mut model = Self::settled(lines.clone(), noise_of(lines.clone()), abstraction);
        let log = model.write_log(lines, details);
        (model, log)
    }

    /// Builds one model of two runs, so that an id means the same in both of their logs.
    pub fn of_both<'a>(runs: [impl TraceLines<'a>; 2], weights: SimilarityWeights) -> (Self, [StepLog; 2]) {
        let [mut noise, other] = runs.clone().map(noise_of);
        noise.join(other);
        let [ours, theirs] = runs.clone().map(hints_of);
        noise.hints_vary |= (ours.intersection(&theirs).count() as f64)
            < LEAST_SHARED_HINTS * ours.len().min(theirs.len()) as f64;
        let [first, second] = runs.clone();
        let abstraction = AbstractionSettings { weights, ..AbstractionSettings::default() };
        let mut model = Self::settled(first.chain(second), noise, abstraction);
        let logs = runs.map(|lines| model.write_log(lines, LogDetails::of_events()));
        (model, logs)
    }

    fn write_log<'a>(&mut self, lines: impl TraceLines<'a>, details: LogDetails<'_>) -> StepLog {
        let mut builder = LogBuilder::new(details, self.abstraction.never_restarts);
        for (line, snapshot) in explored(lines) {
            builder.add(line, self.fold(line, snapshot).map(|update| update.observed));
        }
        name_screens(&mut self.screens);
        builder.finish(self)
    }

    /// Returns a model whose screens, states and splits are final, and whose graph is still empty.
    fn settled<'a>(lines: impl TraceLines<'a>, noise: NoiseFilter, abstraction: AbstractionSettings) -> Self {
        let mut previous: HashMap<u16, ObservedScreen> = HashMap::new();
        let (mut looks, mut all_features) = (IndexSet::new(), Vec::new());
        for (line, snapshot) in explored(lines) {
            let before = previous.remove(&line.worker);
            let Some(snapshot) = snapshot else { continue };
            let mut number = 0;
            let observed = ObservedScreen::new(snapshot, &noise, abstraction.equivalence, |screen, state| {
                (number, _) = looks.insert_full((screen, state));
                (ScreenId(Digest::default()), StateId(Digest::default()))
            });
            all_features.push((ObservedFeatures::of(line, before.as_ref(), &observed), number));
            previous.insert(line.worker, observed);
        }
        let mut model = Self::new(abstraction);
        model.grouping = ScreenGroups::group(looks.iter().map(|(screen, _)| screen.clone()).collect());
        let placed =
            looks.into_iter().map(|(screen, state)| (model.grouping.place(screen), state)).collect_vec();
        // The classes are founded in sorted order, so that the order of the trace does not matter.
        for (screen, signature) in placed.iter().sorted() {
            model.classes.state(*screen, signature);
        }
        let mut histories = WorkerHistories::default();
        let samples = all_features.iter().filter_map(|(features, number)| {
            let (screen, signature) = &placed[*number];
            histories.advance(features, *screen, model.classes.state(*screen, signature)).1
        });
        model.splits = StateSplits::of(abstraction.equivalence, &samples.collect_vec());
        (model.noise, model.is_rebuilt) = (noise, true);
        model
    }
}
