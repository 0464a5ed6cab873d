//! The model of a whole trace. Noise, screens and splits are each settled on all of it before the next.

use std::collections::{BTreeSet, HashMap};

use statewalk_ui::{Digest, Record, Snapshot};

use crate::aspects::{Glimpse, Histories};
use crate::equivalence::Classes;
use crate::graph::is_exploring;
use crate::screens::Screens;
use crate::splits::Splits;
use crate::{Abstraction, Model, Scene, ScreenId, StateId};

impl Model {
    pub fn rebuild<'a>(
        records: impl Iterator<Item = (&'a Record, Option<Snapshot>)> + Clone,
        abstraction: Abstraction,
    ) -> Self {
        let records = records.filter(|(record, _)| is_exploring(record));
        let mut model = Self::new(abstraction);
        let mut previous: HashMap<u16, Snapshot> = HashMap::new();
        for (record, snapshot) in records.clone() {
            let before = previous.remove(&record.worker);
            if let Some(after) = snapshot {
                model.noise.learn(before.as_ref(), record, &after);
                previous.insert(record.worker, after);
            }
        }
        model.settle_states(records.clone());
        for (record, snapshot) in records {
            model.fold(record, snapshot);
        }
        model.name_screens();
        model
    }

    fn settle_states<'a>(&mut self, records: impl Iterator<Item = (&'a Record, Option<Snapshot>)>) {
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
