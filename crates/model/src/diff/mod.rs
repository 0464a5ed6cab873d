//! Finds the screens, controls and transitions that differ between two runs. What only one run tried is left out.

mod evidence;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use serde::Serialize;
use statewalk_ui::text::one_line;
use statewalk_ui::{Path, Role, Step};

use crate::{
    Effect, EventId, FactId, Model, ScreenId, ScreenSummary, StateId, StepLog, WeightedGraph, WidgetFact,
};
use evidence::{ChangedControls, StepSample, StepsByEvent};

/// A control counts as gone if a screen always had it in this many episodes, and then never in as many.
const LEAST_VISITS: usize = 3;
/// A text needs more episodes, since it more often depends on the path to the screen.
const LEAST_VISITS_FOR_TEXT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DifferenceSubject {
    Screen,
    Control,
    Transition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DifferenceKind {
    Removed,
    Added,
    Changed,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub subject: DifferenceSubject,
    pub verb: DifferenceKind,
    pub name: String,
    pub screen: String,
    pub screen_id: ScreenId,
    /// For a transition, the screen to which it leads in only the first run, and in only the second.
    pub leads: [Option<ScreenId>; 2],
    /// What only the first run saw of it, and what only the second saw.
    pub only: [Vec<String>; 2],
    /// The likeliest path that shows the difference, by the model of the run that has it.
    pub path: Path,
}

#[derive(Debug)]
pub struct RunComparison {
    pub differences: Vec<Difference>,
    /// How many events both runs tried.
    pub compared: usize,
    /// The events that only the first tried, and those that only the second tried.
    pub not_compared: [Vec<String>; 2],
}

impl RunComparison {
    pub fn events(&self) -> usize {
        self.compared + self.not_compared.iter().map(Vec::len).sum::<usize>()
    }

    pub fn share(&self) -> f64 {
        self.compared as f64 / self.events().max(1) as f64
    }
}

struct ComparedRun<'j> {
    log: &'j StepLog,
    samples: StepsByEvent<'j>,
    graph: WeightedGraph,
    /// For each screen, where each episode first met it, and every fact that ever held there.
    screens: BTreeMap<ScreenId, (Vec<&'j ScreenSummary>, BTreeSet<FactId>)>,
}

impl<'j> ComparedRun<'j> {
    fn new(log: &'j StepLog, changed_controls: &ChangedControls) -> Self {
        let mut screens = BTreeMap::<_, (Vec<_>, BTreeSet<_>)>::new();
        for episode in &log.episodes {
            let mut met = BTreeSet::new();
            for summary in episode.summaries() {
                let (visits, facts) = screens.entry(summary.screen).or_default();
                if met.insert(summary.screen) {
                    visits.push(summary);
                }
                facts.extend(summary.facts.iter());
            }
        }
        let samples = evidence::samples(log, changed_controls);
        Self { log, samples, graph: WeightedGraph::of(log), screens }
    }

    fn has_seen(&self, screen: ScreenId, fact: FactId) -> bool {
        self.screens.get(&screen).is_some_and(|(_, facts)| facts.contains(&fact))
    }

    fn start(&self) -> Option<&'j ScreenSummary> {
        self.log.episodes.iter().find(|episode| episode.is_from_reset).map(|episode| &*episode.start)
    }

    fn path_to(&self, state: StateId) -> Path {
        let mut search = self.graph.search(self.start().map(|start| (start.state, 0, None)), |_, _| true);
        search.find(|&reached| reached == state);
        search.path_to(state).into_iter().map(|edge| edge.step.clone()).collect()
    }

    fn tried(&self) -> BTreeSet<EventId> {
        self.samples.keys().map(|&(_, event)| event).collect()
    }
}

/// What a difference is about. Everything that is found about one thing is reported together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum DifferenceKey {
    Screen(ScreenId),
    Control(FactId, DifferenceKind),
    Transition(EventId),
}

/// Finds what one run has seen and the other has not.
struct DifferenceCollector<'c> {
    model: &'c Model,
    /// The number of our run, which is 0 or 1.
    run: usize,
    ours: &'c ComparedRun<'c>,
    theirs: &'c ComparedRun<'c>,
    found: &'c mut HashMap<DifferenceKey, Difference>,
}

/// The logs must come from [`Model::of_both`].
pub fn compare(model: &Model, logs: &[StepLog; 2]) -> RunComparison {
    let changed_controls = evidence::changed_controls(logs);
    let sides = logs.each_ref().map(|log| ComparedRun::new(log, &changed_controls));
    let mut found = HashMap::new();
    for run in 0..2 {
        let (ours, theirs) = (&sides[run], &sides[1 - run]);
        let mut collector = DifferenceCollector { model, run, ours, theirs, found: &mut found };
        collector.add_start();
        collector.add_fixed_facts();
        collector.add_effects();
    }
    let mut differences: Vec<_> = found.into_values().collect();
    differences.sort_by_cached_key(|each| (each.subject, each.verb, each.screen.clone(), each.name.clone()));
    let tried = sides.each_ref().map(ComparedRun::tried);
    let not_compared = [0, 1].map(|run| {
        let events = tried[run].difference(&tried[1 - run]);
        events.map(|event| logs[run].events[event].to_string()).sorted().collect()
    });
    RunComparison { differences, compared: tried[0].intersection(&tried[1]).count(), not_compared }
}

impl DifferenceCollector<'_> {
    fn name(&self, screen: ScreenId) -> String {
        one_line(&self.model.screens[&screen].name, 100)
    }

    /// Returns the verb for something that only our run has.
    fn verb(&self) -> DifferenceKind {
        if self.run == 0 { DifferenceKind::Removed } else { DifferenceKind::Added }
    }

    /// Adds a difference, or returns the known one. Of several paths to it, the shortest is kept.
    fn note(&mut self, key: DifferenceKey, name: String, screen_id: ScreenId, path: Path) -> &mut Difference {
        let (subject, verb) = match key {
            DifferenceKey::Screen(_) => (DifferenceSubject::Screen, DifferenceKind::Changed),
            DifferenceKey::Control(_, verb) => (DifferenceSubject::Control, verb),
            DifferenceKey::Transition(_) => (DifferenceSubject::Transition, DifferenceKind::Changed),
        };
        let (screen, (leads, only)) = (self.name(screen_id), Default::default());
        let new = Difference { subject, verb, name, screen, screen_id, leads, only, path };
        let known = self.found.entry(key).or_insert_with(|| new.clone());
        if new.path.len() < known.path.len() {
            (known.path, known.screen, known.screen_id) = (new.path, new.screen, screen_id);
        }
        known
    }

    fn note_screen(&mut self, screen: ScreenId, path: Path) -> &mut Difference {
        self.note(DifferenceKey::Screen(screen), format!("\"{}\"", self.name(screen)), screen, path)
    }

    /// Adds a fact that our run saw on a screen, and that the other run should have seen.
    fn add_fact(&mut self, fact: &WidgetFact, screen: ScreenId, path: Path) {
        let (run, widget) = (self.run, fact.presence());
        match fact.flag {
            None if fact.is_control => {
                self.note(DifferenceKey::Control(fact.id(), self.verb()), fact.to_string(), screen, path);
            }
            None => tell(&mut self.note_screen(screen, path).only[run], format!("shows {fact}")),
            Some(flag) if self.theirs.has_seen(screen, widget.id()) => {
                let key = DifferenceKey::Control(widget.id(), DifferenceKind::Changed);
                tell(&mut self.note(key, widget.to_string(), screen, path).only[run], format!("is {flag}"));
            }
            Some(_) => {}
        }
    }

    fn add_start(&mut self) {
        if let (Some(start), Some(_)) = (self.ours.start(), self.theirs.start())
            && !self.theirs.screens.contains_key(&start.screen)
        {
            self.note_screen(start.screen, Path::new()).verb = self.verb();
        }
    }

    /// Adds what a screen had at every visit in our run, and at none in the other.
    fn add_fixed_facts(&mut self) {
        let Self { ours, theirs, .. } = *self;
        for (screen, facts) in ours.log.fixed_facts() {
            let Some((their_visits, their_facts)) = theirs.screens.get(&screen) else { continue };
            let visits = &ours.screens[&screen].0;
            let is_start = |side: &ComparedRun<'_>| {
                !side.log.keeps_data && side.start().is_some_and(|start| start.screen == screen)
            };
            let is_sure = |fact: &WidgetFact| {
                let least = if fact.is_control { LEAST_VISITS } else { LEAST_VISITS_FOR_TEXT };
                (is_start(ours) && is_start(theirs)) || visits.len().min(their_visits.len()) >= least
            };
            // An empty list and a full one have other controls.
            let sizes: BTreeSet<_> = visits.iter().map(|visit| visit.rows.len()).collect();
            let has_like_data = their_visits.iter().any(|visit| sizes.contains(&visit.rows.len()));
            for fact in facts.difference(their_facts).map(|fact| &ours.log.facts[fact]) {
                if is_sure(fact) && has_like_data && !fact.is_data {
                    self.add_fact(fact, screen, ours.path_to(visits[0].state));
                }
            }
        }
    }

    fn add_effects(&mut self) {
        for (key, ours) in &self.ours.samples {
            let Some(theirs) = self.theirs.samples.get(key) else { continue };
            let lost = evidence::lost(ours, theirs, |screen, fact| self.theirs.has_seen(screen, fact));
            for (effect, sample) in lost {
                // If a step leads elsewhere, its other effects are not worth reporting.
                let leads_alike = |other: &StepSample<'_>| other.logged.to.screen == sample.logged.to.screen;
                if matches!(effect, Effect::LeadsTo(_)) || theirs.iter().any(leads_alike) {
                    self.add_effect(effect, &sample);
                }
            }
        }
    }

    fn add_effect(&mut self, effect: Effect, sample: &StepSample<'_>) {
        let Self { run, ours, theirs, .. } = *self;
        let (screen, facts) = (sample.logged.to.screen, &ours.log.facts);
        let path = [ours.path_to(sample.from.state), vec![Step::clone(&sample.logged.step)]].concat();
        let is_missing =
            |fact: &WidgetFact| fact.flag.is_some() && !theirs.has_seen(screen, fact.presence().id());
        match effect {
            Effect::Shows(fact) | Effect::Hides(fact) if facts[&fact].is_data => return,
            Effect::Shows(fact) if !theirs.has_seen(screen, fact) && facts[&fact].role != Role::Text => {
                return self.add_fact(&facts[&fact], screen, path);
            }
            // A missing widget is reported by itself, so its flags are not.
            Effect::Shows(fact) | Effect::Hides(fact) if is_missing(&facts[&fact]) => return,
            Effect::LeadsTo(to) if self.is_only_ours(to) => {
                self.note_screen(to, path.clone()).verb = self.verb()
            }
            _ => {}
        }
        let said = effect.describe(facts, |screen| self.name(screen));
        let (event, from) = (sample.logged.event, sample.from.screen);
        let name = ours.log.events[&event].to_string();
        let difference = self.note(DifferenceKey::Transition(event), name, from, path);
        tell(&mut difference.only[run], said);
        if let Effect::LeadsTo(to) = effect {
            difference.leads[run] = Some(to);
        }
    }

    /// Whether the other run never saw the screen, though it tried each event that led there from a screen that it knows.
    fn is_only_ours(&self, screen: ScreenId) -> bool {
        let (known, tried) = (&self.theirs.screens, self.theirs.tried());
        let mut entrances = self.ours.samples.iter().filter(|((from, _), samples)| {
            known.contains_key(from) && samples.iter().any(|sample| sample.logged.to.screen == screen)
        });
        !known.contains_key(&screen) && entrances.all(|((_, event), _)| tried.contains(event))
    }
}

fn tell(told: &mut Vec<String>, said: String) {
    if !told.contains(&said) {
        told.push(said);
    }
}
