//! The model of a whole trace. Noise, screens and splits are each settled on all of it before the next.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use statewalk_ui::text::mask;
use statewalk_ui::{Digest, Record, Snapshot};

use crate::asking::Walks;
use crate::aspects::{Glimpse, Histories};
use crate::chronicle::Chronicle;
use crate::equivalence::Classes;
use crate::graph::is_exploring;
use crate::inventory::Clerk;
use crate::journal::Scribe;
use crate::noise::Noise;
use crate::screens::Screens;
use crate::splits::Splits;
use crate::{
    Abstraction, Forbidden, Inventory, Journal, Model, Scene, Screen, ScreenId, StateId, Tally, Usage,
    Weights,
};

/// Below this share of common ids and classes, two builds have renamed them.
const LEAST_SHARED_HINTS: f64 = 0.5;

/// Each record of a trace, with what was shown after it.
pub trait Records<'a>: Iterator<Item = (&'a Record, Option<Snapshot>)> + Clone {}

impl<'a, T: Iterator<Item = (&'a Record, Option<Snapshot>)> + Clone> Records<'a> for T {}

fn explored<'a>(records: impl Records<'a>) -> impl Records<'a> {
    records.filter(|(record, _)| is_exploring(record))
}

fn noise_of<'a>(records: impl Records<'a>) -> Noise {
    let (mut noise, mut previous) = (Noise::default(), HashMap::new());
    for (record, snapshot) in explored(records) {
        let before = previous.remove(&record.worker);
        if let Some(after) = snapshot {
            noise.learn(before.as_ref(), record, &after);
            previous.insert(record.worker, after);
        }
    }
    noise
}

/// The ids and classes of the controls that have no name.
fn hints_of<'a>(records: impl Records<'a>) -> BTreeSet<String> {
    let mut hints = BTreeSet::new();
    for snapshot in explored(records).filter_map(|(_, snapshot)| snapshot) {
        let unnamed =
            snapshot.usable().filter(|(_, widget)| widget.name.is_empty() && !widget.hint.is_empty());
        hints.extend(unnamed.map(|(_, widget)| mask(&widget.hint)));
    }
    hints
}

/// All that is drawn from a trace, in one pass.
pub struct Survey {
    pub model: Model,
    pub journal: Journal,
    pub inventory: Inventory,
    pub tally: Tally,
    pub walks: Walks,
}

impl Survey {
    /// The screens whose controls were all tried there, and led nowhere else. A link out of the app is never tried.
    pub fn screens_without_exit(&self) -> impl Iterator<Item = &Screen> {
        let leads_out = |control| self.tally.controls[control].usage == Usage::OutOfScope;
        let screens = self.walks.screens_without_exit().into_iter();
        screens
            .filter(move |screen| !self.tally.on_screen[screen].iter().any(leads_out))
            .map(|screen| &self.model.screens[&screen])
    }

    pub fn new<'a>(
        records: impl Records<'a>,
        abstraction: Abstraction,
        mut walks: Walks,
        forbidden: Forbidden<'_>,
    ) -> Self {
        let mut model = Model::settled(records.clone(), noise_of(records.clone()), abstraction);
        let (mut scribe, mut clerk) = (Scribe::default(), Clerk::new(abstraction.never_restarts));
        let (mut tally, mut walkers) = (Tally::default(), HashMap::new());
        model.take_in(records, |record, scene| {
            scribe.add(record, scene.clone());
            clerk.add(record, scene.clone());
            tally.add(record, scene.clone(), forbidden);
            walks.record(walkers.entry(record.worker).or_default(), record, scene);
        });
        walks.finish(&model);
        Self { model, journal: scribe.finish(), inventory: clerk.inventory, tally, walks }
    }
}

impl Model {
    pub fn rebuild<'a>(records: impl Records<'a>, abstraction: Abstraction) -> Self {
        let mut model = Self::settled(records.clone(), noise_of(records.clone()), abstraction);
        model.take_in(records, |_, _| {});
        model
    }

    pub fn with_journal<'a>(records: impl Records<'a>, abstraction: Abstraction) -> (Self, Journal) {
        let mut model = Self::settled(records.clone(), noise_of(records.clone()), abstraction);
        let journal = model.journal(records);
        (model, journal)
    }

    /// The chronicle is told the whole run.
    pub fn with_chronicle<'a>(
        records: impl Records<'a>,
        abstraction: Abstraction,
        chronicle: &mut Chronicle,
    ) -> (Self, Journal) {
        let mut model = Self::settled(records.clone(), noise_of(records.clone()), abstraction);
        let (mut scribe, mut pens) = (Scribe::default(), HashMap::new());
        model.take_in(records, |record, scene| {
            scribe.add(record, scene.clone());
            chronicle.record(pens.entry(record.worker).or_default(), record, scene);
        });
        (model, scribe.finish())
    }

    /// With the value of each query wherever the run has been.
    pub fn with_walks<'a>(
        records: impl Records<'a>,
        abstraction: Abstraction,
        mut walks: Walks,
    ) -> (Self, Walks) {
        let mut model = Self::settled(records.clone(), noise_of(records.clone()), abstraction);
        let mut walkers = HashMap::new();
        model.take_in(records, |record, scene| {
            walks.record(walkers.entry(record.worker).or_default(), record, scene)
        });
        walks.finish(&model);
        (model, walks)
    }

    pub fn inventory<'a>(records: impl Records<'a>, abstraction: Abstraction) -> Inventory {
        let mut clerk = Clerk::new(abstraction.never_restarts);
        Self::settled(records.clone(), noise_of(records.clone()), abstraction)
            .take_in(records, |record, scene| clerk.add(record, scene));
        clerk.inventory
    }

    /// One model of two runs, so that an id means the same in both of their journals.
    pub fn of_both<'a>(runs: [impl Records<'a>; 2], weights: Weights) -> (Self, [Journal; 2]) {
        let [mut noise, other] = runs.clone().map(noise_of);
        noise.join(other);
        let [ours, theirs] = runs.clone().map(hints_of);
        noise.hints_vary |= (ours.intersection(&theirs).count() as f64)
            < LEAST_SHARED_HINTS * ours.len().min(theirs.len()) as f64;
        let [first, second] = runs.clone();
        let abstraction = Abstraction { weights, ..Abstraction::default() };
        let mut model = Self::settled(first.chain(second), noise, abstraction);
        let journals = runs.map(|records| model.journal(records));
        (model, journals)
    }

    fn settled<'a>(records: impl Records<'a>, noise: Noise, abstraction: Abstraction) -> Self {
        let mut model = Self::new(abstraction);
        model.noise = noise;
        model.settle_states(explored(records));
        model
    }

    fn journal<'a>(&mut self, records: impl Records<'a>) -> Journal {
        let mut scribe = Scribe::default();
        self.take_in(records, |record, scene| scribe.add(record, scene));
        scribe.finish()
    }

    fn take_in<'a>(&mut self, records: impl Records<'a>, mut watch: impl FnMut(&Record, Option<Arc<Scene>>)) {
        for (record, snapshot) in explored(records) {
            watch(record, self.fold(record, snapshot).map(|change| change.scene));
        }
        self.name_screens();
    }

    fn settle_states<'a>(&mut self, records: impl Records<'a>) {
        let equivalence = self.abstraction.equivalence;
        let mut previous: HashMap<u16, Scene> = HashMap::new();
        let (mut looks, mut glimpses) = (HashMap::new(), Vec::new());
        for (record, snapshot) in records {
            let before = previous.remove(&record.worker);
            let Some(snapshot) = snapshot else { continue };
            let mut number = looks.len();
            let scene = Scene::new(snapshot, &self.noise, equivalence, |sketch, essence| {
                number = *looks.entry((sketch, essence)).or_insert(number);
                (ScreenId(Digest::default()), StateId(Digest::default()))
            });
            glimpses.push((Glimpse::of(record, before.as_ref(), &scene), number));
            previous.insert(record.worker, scene);
        }
        self.grouping = Screens::group(looks.keys().map(|(sketch, _)| sketch.clone()).collect());
        let placed: HashMap<usize, _> = looks
            .into_iter()
            .map(|((sketch, essence), number)| (number, (self.grouping.place(sketch), essence)))
            .collect();
        self.classes =
            Classes::of(placed.values().map(|(screen, essence)| (*screen, essence)).collect::<BTreeSet<_>>());
        let mut histories = Histories::default();
        let samples = glimpses.iter().filter_map(|(glimpse, number)| {
            let (screen, essence) = &placed[number];
            histories.advance(glimpse, *screen, self.classes.state(*screen, essence)).1
        });
        self.splits = Splits::of(equivalence, &samples.collect::<Vec<_>>());
        self.is_rebuilt = true;
    }

    /// Each screen takes its first title that is not the site's own name, and the one that tells it from others.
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
