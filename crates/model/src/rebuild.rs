//! Builds the model of a whole trace. Noise, then screens, then splits are each settled on all of it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Snapshot, TraceEntry};

use crate::abstraction::equivalence::StateClasses;
use crate::abstraction::features::{ObservedFeatures, WorkerHistories};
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
        let unnamed =
            snapshot.usable().filter(|(_, widget)| widget.name.is_empty() && !widget.hint.is_empty());
        hints.extend(unnamed.map(|(_, widget)| mask(&widget.hint)));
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
        let details =
            LogDetails { events: true, windows: true, controls: Some(forbidden), queries: Some(&mut visits) };
        let (model, mut log) = Model::with_details(lines, abstraction, details);
        visits.load(&model, &mut log);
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
        model.add_all(lines, |_, _| {});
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
        let mut model = Self::settled(lines.clone(), noise_of(lines.clone()), abstraction);
        let mut builder = LogBuilder::new(LogDetails::of_events(), abstraction.never_restarts);
        let mut cursors = HashMap::new();
        model.add_all(lines, |line, observed| {
            let entry = builder.add(line, observed.clone());
            history.add_entry(cursors.entry(line.worker).or_default(), entry, line, observed);
        });
        (model, builder.finish())
    }

    /// Rebuilds the model, and evaluates the queries of `visits` wherever the run has been.
    pub fn with_visits<'a>(
        lines: impl TraceLines<'a>,
        abstraction: AbstractionSettings,
        mut visits: StateVisits,
    ) -> (Self, StateVisits) {
        let details = LogDetails { queries: Some(&mut visits), ..LogDetails::default() };
        let (model, mut log) = Self::with_details(lines, abstraction, details);
        visits.load(&model, &mut log);
        (model, visits)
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

    fn settled<'a>(lines: impl TraceLines<'a>, noise: NoiseFilter, abstraction: AbstractionSettings) -> Self {
        let mut model = Self::new(abstraction);
        model.noise = noise;
        model.settle_states(explored(lines));
        model
    }

    fn write_log<'a>(&mut self, lines: impl TraceLines<'a>, details: LogDetails<'_>) -> StepLog {
        let mut builder = LogBuilder::new(details, self.abstraction.never_restarts);
        self.add_all(lines, |line, observed| _ = builder.add(line, observed));
        builder.finish()
    }

    fn add_all<'a>(
        &mut self,
        lines: impl TraceLines<'a>,
        mut watch: impl FnMut(&TraceEntry, Option<Arc<ObservedScreen>>),
    ) {
        for (line, snapshot) in explored(lines) {
            watch(line, self.fold(line, snapshot).map(|change| change.observed));
        }
        self.name_screens();
    }

    fn settle_states<'a>(&mut self, lines: impl TraceLines<'a>) {
        let equivalence = self.abstraction.equivalence;
        let mut previous: HashMap<u16, ObservedScreen> = HashMap::new();
        let (mut looks, mut all_features) = (HashMap::new(), Vec::new());
        for (line, snapshot) in lines {
            let before = previous.remove(&line.worker);
            let Some(snapshot) = snapshot else { continue };
            let mut number = looks.len();
            let observed =
                ObservedScreen::new(snapshot, &self.noise, equivalence, |signature, state_signature| {
                    number = *looks.entry((signature, state_signature)).or_insert(number);
                    (ScreenId(Digest::default()), StateId(Digest::default()))
                });
            all_features.push((ObservedFeatures::of(line, before.as_ref(), &observed), number));
            previous.insert(line.worker, observed);
        }
        self.grouping = ScreenGroups::group(looks.keys().map(|(signature, _)| signature.clone()).collect());
        let placed: HashMap<usize, _> = looks
            .into_iter()
            .map(|((signature, state_signature), number)| {
                (number, (self.grouping.place(signature), state_signature))
            })
            .collect();
        self.classes = StateClasses::of(
            placed
                .values()
                .map(|(screen, state_signature)| (*screen, state_signature))
                .collect::<BTreeSet<_>>(),
        );
        let mut histories = WorkerHistories::default();
        let samples = all_features.iter().filter_map(|(features, number)| {
            let (screen, state_signature) = &placed[number];
            histories.advance(features, *screen, self.classes.state(*screen, state_signature)).1
        });
        self.splits = StateSplits::of(equivalence, &samples.collect::<Vec<_>>());
        self.is_rebuilt = true;
    }

    /// Names each screen by its first title that is not the site's own, and by the title that tells it from others.
    fn name_screens(&mut self) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for title in self.screens.values().flat_map(|screen| &screen.titles) {
            *uses.entry(title.clone()).or_default() += 1;
        }
        let site_wide = (self.screens.len() / 3).max(1);
        for screen in self.screens.values_mut() {
            let Some(telling) = screen.titles.iter().min_by_key(|title| uses[*title]) else { continue };
            screen.name = match screen.titles.iter().find(|title| uses[*title] <= site_wide) {
                Some(first) if first != telling => format!("{first} › {telling}"),
                _ => telling.clone(),
            };
        }
    }
}
