//! Finds the screens, controls and transitions that differ between two runs. What only one run tried is left out.

mod evidence;

use std::collections::{BTreeMap, BTreeSet, HashMap};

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
        Self {
            log,
            samples: evidence::samples(log, changed_controls),
            graph: WeightedGraph::of(log),
            screens,
        }
    }

    fn has_seen(&self, screen: ScreenId, fact: FactId) -> bool {
        self.screens.get(&screen).is_some_and(|(_, facts)| facts.contains(&fact))
    }

    fn starts(&self) -> impl Iterator<Item = &'j ScreenSummary> + Clone {
        self.log.episodes.iter().filter(|episode| episode.is_from_reset).map(|episode| &*episode.start)
    }

    fn path_to(&self, state: StateId) -> Path {
        let starts = self.starts().take(1).map(|start| (start.state, 0, None));
        let mut search = self.graph.search(starts, |_, _| true);
        search.find(|&reached| reached == state);
        search.path_to(state).into_iter().map(|edge| edge.step.clone()).collect()
    }

    fn path_through(&self, sample: &StepSample<'_>) -> Path {
        [self.path_to(sample.from.state), vec![Step::clone(&sample.logged.step)]].concat()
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

struct DifferenceCollector<'m> {
    model: &'m Model,
    found: HashMap<DifferenceKey, Difference>,
}

/// The logs must come from [`Model::of_both`].
pub fn compare(model: &Model, logs: &[StepLog; 2]) -> RunComparison {
    let changed_controls = evidence::changed_controls(logs);
    let sides = logs.each_ref().map(|log| ComparedRun::new(log, &changed_controls));
    let mut collector = DifferenceCollector { model, found: HashMap::new() };
    for run in 0..2 {
        collector.add_starts(run, &sides[run], &sides[1 - run]);
        collector.add_fixed_facts(run, &sides[run], &sides[1 - run]);
        collector.add_effects(run, &sides[run], &sides[1 - run]);
    }
    let mut differences: Vec<_> = collector.found.into_values().collect();
    differences.sort_by_cached_key(|each| (each.subject, each.verb, each.screen.clone(), each.name.clone()));
    let tried = sides.each_ref().map(ComparedRun::tried);
    let only_in = |run: usize| {
        let events = tried[run].difference(&tried[1 - run]);
        let mut names: Vec<_> = events.map(|event| logs[run].events[event].to_string()).collect();
        names.sort();
        names
    };
    RunComparison {
        differences,
        compared: tried[0].intersection(&tried[1]).count(),
        not_compared: [0, 1].map(only_in),
    }
}

fn only_in_run(run: usize) -> DifferenceKind {
    if run == 0 { DifferenceKind::Removed } else { DifferenceKind::Added }
}

impl DifferenceCollector<'_> {
    fn name(&self, screen: ScreenId) -> String {
        one_line(&self.model.screens[&screen].name, 100)
    }

    /// Adds a difference, or returns the known one. Of several paths to it, the shortest is kept.
    fn note(&mut self, key: DifferenceKey, name: String, screen: ScreenId, path: Path) -> &mut Difference {
        let (subject, verb) = match key {
            DifferenceKey::Screen(_) => (DifferenceSubject::Screen, DifferenceKind::Changed),
            DifferenceKey::Control(_, verb) => (DifferenceSubject::Control, verb),
            DifferenceKey::Transition(_) => (DifferenceSubject::Transition, DifferenceKind::Changed),
        };
        let new = Difference {
            subject,
            verb,
            name,
            screen: self.name(screen),
            screen_id: screen,
            leads: [None; 2],
            only: Default::default(),
            path,
        };
        let known = self.found.entry(key).or_insert_with(|| new.clone());
        if new.path.len() < known.path.len() {
            (known.path, known.screen, known.screen_id) = (new.path, new.screen, screen);
        }
        known
    }

    fn add_screen_of_one_run(&mut self, run: usize, screen: ScreenId, path: Path) {
        self.note(DifferenceKey::Screen(screen), format!("\"{}\"", self.name(screen)), screen, path).verb =
            only_in_run(run);
    }

    /// Adds a fact that this run saw on a screen, and that the other run should have seen.
    fn add_fact(
        &mut self,
        run: usize,
        fact: &WidgetFact,
        other: &ComparedRun<'_>,
        screen: ScreenId,
        path: Path,
    ) {
        let widget = fact.presence();
        match (fact.flag, other.has_seen(screen, widget.id())) {
            (None, _) if fact.is_control => {
                self.note(
                    DifferenceKey::Control(fact.id(), only_in_run(run)),
                    fact.to_string(),
                    screen,
                    path,
                );
            }
            (None, _) => {
                let name = format!("\"{}\"", self.name(screen));
                tell(
                    &mut self.note(DifferenceKey::Screen(screen), name, screen, path).only[run],
                    format!("shows {fact}"),
                );
            }
            (Some(flag), true) => {
                let key = DifferenceKey::Control(widget.id(), DifferenceKind::Changed);
                tell(&mut self.note(key, widget.to_string(), screen, path).only[run], format!("is {flag}"));
            }
            (Some(_), false) => {}
        }
    }

    fn add_starts(&mut self, run: usize, side: &ComparedRun<'_>, other: &ComparedRun<'_>) {
        if let Some(start) = side.starts().next()
            && other.starts().next().is_some()
            && !other.screens.contains_key(&start.screen)
        {
            self.add_screen_of_one_run(run, start.screen, Path::new());
        }
    }

    /// Adds what a screen had at every visit in one run, and at none in the other.
    fn add_fixed_facts(&mut self, run: usize, side: &ComparedRun<'_>, other: &ComparedRun<'_>) {
        for (screen, facts) in side.log.fixed_facts() {
            let Some((their_visits, their_facts)) = other.screens.get(&screen) else { continue };
            let visits = &side.screens[&screen].0;
            let is_start = |side: &ComparedRun<'_>| {
                !side.log.keeps_data && side.starts().next().is_some_and(|start| start.screen == screen)
            };
            let is_sure = |fact: &WidgetFact| {
                let least = if fact.is_control { LEAST_VISITS } else { LEAST_VISITS_FOR_TEXT };
                (is_start(side) && is_start(other)) || visits.len().min(their_visits.len()) >= least
            };
            // An empty list and a full one have other controls.
            let has_like_data =
                their_visits.iter().any(|theirs| visits.iter().any(|ours| ours.rows() == theirs.rows()));
            for fact in facts.difference(their_facts).map(|fact| &side.log.facts[fact]) {
                if is_sure(fact) && has_like_data && !fact.is_data {
                    self.add_fact(run, fact, other, screen, side.path_to(visits[0].state));
                }
            }
        }
    }

    fn add_effects(&mut self, run: usize, side: &ComparedRun<'_>, other: &ComparedRun<'_>) {
        for (key, ours) in &side.samples {
            let Some(theirs) = other.samples.get(key) else { continue };
            let lost = evidence::lost(ours, theirs, |screen, fact| other.has_seen(screen, fact));
            let leads_elsewhere = |sample: &StepSample<'_>| {
                theirs.iter().all(|theirs| theirs.logged.to.screen != sample.logged.to.screen)
            };
            for (effect, sample) in lost {
                // If a step leads elsewhere, its other effects are not worth reporting.
                if matches!(effect, Effect::LeadsTo(_)) || !leads_elsewhere(&sample) {
                    self.add_effect(run, side, other, effect, &sample);
                }
            }
        }
    }

    fn add_effect(
        &mut self,
        run: usize,
        side: &ComparedRun<'_>,
        other: &ComparedRun<'_>,
        effect: Effect,
        sample: &StepSample<'_>,
    ) {
        let (path, screen, facts) = (side.path_through(sample), sample.logged.to.screen, &side.log.facts);
        match effect {
            Effect::Shows(fact) | Effect::Hides(fact) if facts[&fact].is_data => return,
            Effect::Shows(fact) if !other.has_seen(screen, fact) && facts[&fact].role != Role::Text => {
                return self.add_fact(run, &facts[&fact], other, screen, path);
            }
            // A missing widget is reported by itself, so its flags are not.
            Effect::Shows(fact) | Effect::Hides(fact)
                if facts[&fact].flag.is_some() && !other.has_seen(screen, facts[&fact].presence().id()) =>
            {
                return;
            }
            Effect::LeadsTo(to) if has_tried_every_entrance(to, side, other) => {
                self.add_screen_of_one_run(run, to, path.clone())
            }
            _ => {}
        }
        let said = effect.describe(facts, |screen| self.name(screen));
        let (event, from) = (sample.logged.event, sample.from.screen);
        let name = side.log.events[&event].to_string();
        let difference = self.note(DifferenceKey::Transition(event), name, from, path);
        tell(&mut difference.only[run], said);
        if let Effect::LeadsTo(to) = effect {
            difference.leads[run] = Some(to);
        }
    }
}

fn tell(told: &mut Vec<String>, said: String) {
    if !told.contains(&said) {
        told.push(said);
    }
}

/// Whether the other run never saw the screen, though it tried each event that led there from a screen that it knows.
fn has_tried_every_entrance(screen: ScreenId, side: &ComparedRun<'_>, other: &ComparedRun<'_>) -> bool {
    let tried = other.tried();
    let mut entrances = side.samples.iter().filter(|((from, _), samples)| {
        other.screens.contains_key(from) && samples.iter().any(|sample| sample.logged.to.screen == screen)
    });
    !other.screens.contains_key(&screen) && entrances.all(|((_, event), _)| tried.contains(event))
}
