//! What differs between two runs: screens, controls and transitions. What only one of them tried is not compared.

mod evidence;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use statewalk_ui::text::one_line;
use statewalk_ui::{Path, Role};

use crate::{Effect, EventId, Fact, FactId, Journal, Model, Roads, ScreenId, Stand, StateId};
use evidence::{Fixtures, Sample, Samples};

/// A control that a screen always had in this many episodes is missed when it never has in as many.
const LEAST_VISITS: usize = 3;
/// The same for a text, which more often tells of the way there.
const LEAST_VISITS_FOR_TEXT: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Subject {
    Screen,
    Control,
    Transition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Removed,
    Added,
    Changed,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub subject: Subject,
    pub verb: Verb,
    pub name: String,
    /// The screen on which it is.
    pub screen: String,
    pub screen_id: ScreenId,
    /// For a transition, the screen to which it leads in only the first run, and in only the second.
    pub leads: [Option<ScreenId>; 2],
    /// What only the first run saw of it, and what only the second saw.
    pub only: [Vec<String>; 2],
    /// The likeliest way to see it, by the model of the run that shows it.
    pub path: Path,
}

#[derive(Debug)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// How many events both runs tried.
    pub compared: usize,
    /// The events that only the first tried, and those that only the second tried.
    pub not_compared: [Vec<String>; 2],
}

impl Comparison {
    pub fn events(&self) -> usize {
        self.compared + self.not_compared.iter().map(Vec::len).sum::<usize>()
    }

    pub fn share(&self) -> f64 {
        self.compared as f64 / self.events().max(1) as f64
    }
}

/// One run, as the comparison reads it.
struct Side<'j> {
    journal: &'j Journal,
    samples: Samples<'j>,
    roads: Roads,
    /// For each screen, where each episode first met it, and every fact that ever held there.
    screens: BTreeMap<ScreenId, (Vec<&'j Stand>, BTreeSet<FactId>)>,
}

impl<'j> Side<'j> {
    fn new(journal: &'j Journal, fixtures: &Fixtures) -> Self {
        let mut screens = BTreeMap::<_, (Vec<_>, BTreeSet<_>)>::new();
        for episode in &journal.episodes {
            let mut met = BTreeSet::new();
            for steps in 0..=episode.len() {
                let stand = episode.stand(steps);
                let (visits, facts) = screens.entry(stand.screen).or_default();
                visits.extend(met.insert(stand.screen).then_some(stand));
                facts.extend(stand.facts.iter());
            }
        }
        Self { journal, samples: evidence::samples(journal, fixtures), roads: Roads::of(journal), screens }
    }

    fn has_seen(&self, screen: ScreenId, fact: FactId) -> bool {
        self.screens.get(&screen).is_some_and(|(_, facts)| facts.contains(&fact))
    }

    fn starts(&self) -> impl Iterator<Item = &'j Stand> + Clone {
        self.journal.episodes.iter().filter(|episode| episode.is_from_reset).map(|episode| &episode.start)
    }

    fn way_to(&self, state: StateId) -> Path {
        let starts = self.starts().take(1).map(|start| (start.state, 0, None));
        let mut search = self.roads.search(starts, |_, _| true);
        search.find(|(reached, _)| *reached == state);
        search.way_to(state).into_iter().map(|road| road.step.clone()).collect()
    }

    fn way_through(&self, sample: &Sample<'_>) -> Path {
        [self.way_to(sample.from.state), vec![sample.stride.step.clone()]].concat()
    }

    fn tried(&self) -> BTreeSet<EventId> {
        self.samples.keys().map(|&(_, event)| event).collect()
    }
}

/// What a difference is about. All that is found about one thing is told together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Screen(ScreenId),
    Control(FactId, Verb),
    Transition(EventId),
}

struct Findings<'m> {
    model: &'m Model,
    found: HashMap<Key, Difference>,
}

/// The journals must come from [`Model::of_both`].
pub fn compare(model: &Model, journals: &[Journal; 2]) -> Comparison {
    let fixtures = evidence::fixtures(journals);
    let sides = journals.each_ref().map(|journal| Side::new(journal, &fixtures));
    let mut findings = Findings { model, found: HashMap::new() };
    for run in 0..2 {
        findings.add_starts(run, &sides[run], &sides[1 - run]);
        findings.add_fixtures(run, &sides[run], &sides[1 - run]);
        findings.add_effects(run, &sides[run], &sides[1 - run]);
    }
    let mut differences: Vec<_> = findings.found.into_values().collect();
    differences.sort_by_cached_key(|each| (each.subject, each.verb, each.screen.clone(), each.name.clone()));
    let tried = sides.each_ref().map(Side::tried);
    let only_in = |run: usize| {
        let events = tried[run].difference(&tried[1 - run]);
        let mut names: Vec<_> = events.map(|event| journals[run].events[event].to_string()).collect();
        names.sort();
        names
    };
    Comparison {
        differences,
        compared: tried[0].intersection(&tried[1]).count(),
        not_compared: [0, 1].map(only_in),
    }
}

fn lone(run: usize) -> Verb {
    if run == 0 { Verb::Removed } else { Verb::Added }
}

impl Findings<'_> {
    fn name(&self, screen: ScreenId) -> String {
        one_line(&self.model.screens[&screen].name, 100)
    }

    /// Of several ways to see it, the shortest is kept.
    fn note(&mut self, key: Key, name: String, screen: ScreenId, path: Path) -> &mut Difference {
        let (subject, verb) = match key {
            Key::Screen(_) => (Subject::Screen, Verb::Changed),
            Key::Control(_, verb) => (Subject::Control, verb),
            Key::Transition(_) => (Subject::Transition, Verb::Changed),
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

    fn add_lone_screen(&mut self, run: usize, screen: ScreenId, path: Path) {
        self.note(Key::Screen(screen), format!("\"{}\"", self.name(screen)), screen, path).verb = lone(run);
    }

    /// A fact that this run saw on a screen, and the other should have seen.
    fn add_fact(&mut self, run: usize, fact: &Fact, other: &Side<'_>, screen: ScreenId, path: Path) {
        let widget = fact.presence();
        match (fact.flag, other.has_seen(screen, widget.id())) {
            (None, _) if fact.is_control => {
                self.note(Key::Control(fact.id(), lone(run)), fact.to_string(), screen, path);
            }
            (None, _) => {
                let name = format!("\"{}\"", self.name(screen));
                tell(
                    &mut self.note(Key::Screen(screen), name, screen, path).only[run],
                    format!("shows {fact}"),
                );
            }
            (Some(flag), true) => {
                let key = Key::Control(widget.id(), Verb::Changed);
                tell(&mut self.note(key, widget.to_string(), screen, path).only[run], format!("is {flag}"));
            }
            (Some(_), false) => {}
        }
    }

    fn add_starts(&mut self, run: usize, side: &Side<'_>, other: &Side<'_>) {
        if let Some(start) = side.starts().next()
            && other.starts().next().is_some()
            && !other.screens.contains_key(&start.screen)
        {
            self.add_lone_screen(run, start.screen, Path::new());
        }
    }

    /// What a screen has had at every visit, in one run, and at none in the other.
    fn add_fixtures(&mut self, run: usize, side: &Side<'_>, other: &Side<'_>) {
        for (screen, facts) in side.journal.fixed_facts() {
            let Some((their_visits, their_facts)) = other.screens.get(&screen) else { continue };
            let visits = &side.screens[&screen].0;
            let is_start = |side: &Side<'_>| {
                !side.journal.keeps_data && side.starts().next().is_some_and(|start| start.screen == screen)
            };
            let is_sure = |fact: &Fact| {
                let least = if fact.is_control { LEAST_VISITS } else { LEAST_VISITS_FOR_TEXT };
                (is_start(side) && is_start(other)) || visits.len().min(their_visits.len()) >= least
            };
            // An empty list and a full one have other controls.
            let has_like_data =
                their_visits.iter().any(|theirs| visits.iter().any(|ours| ours.rows() == theirs.rows()));
            for fact in facts.difference(their_facts).map(|fact| &side.journal.facts[fact]) {
                if is_sure(fact) && has_like_data && !fact.is_data {
                    self.add_fact(run, fact, other, screen, side.way_to(visits[0].state));
                }
            }
        }
    }

    fn add_effects(&mut self, run: usize, side: &Side<'_>, other: &Side<'_>) {
        for (key, ours) in &side.samples {
            let Some(theirs) = other.samples.get(key) else { continue };
            let lost = evidence::lost(ours, theirs, |screen, fact| other.has_seen(screen, fact));
            let leads_elsewhere = |sample: &Sample<'_>| {
                theirs.iter().all(|theirs| theirs.stride.to.screen != sample.stride.to.screen)
            };
            for (effect, sample) in lost {
                // Of a step that leads elsewhere, there is no more to say.
                if matches!(effect, Effect::Leads(_)) || !leads_elsewhere(&sample) {
                    self.add_effect(run, side, other, effect, &sample);
                }
            }
        }
    }

    fn add_effect(
        &mut self,
        run: usize,
        side: &Side<'_>,
        other: &Side<'_>,
        effect: Effect,
        sample: &Sample<'_>,
    ) {
        let (path, screen, facts) = (side.way_through(sample), sample.stride.to.screen, &side.journal.facts);
        match effect {
            Effect::Brings(fact) | Effect::Takes(fact) if facts[&fact].is_data => return,
            Effect::Brings(fact) if !other.has_seen(screen, fact) && facts[&fact].role != Role::Text => {
                return self.add_fact(run, &facts[&fact], other, screen, path);
            }
            // A widget that is not there has no flags, and is told of by itself.
            Effect::Brings(fact) | Effect::Takes(fact)
                if facts[&fact].flag.is_some() && !other.has_seen(screen, facts[&fact].presence().id()) =>
            {
                return;
            }
            Effect::Leads(to) if has_tried_every_way(to, side, other) => {
                self.add_lone_screen(run, to, path.clone())
            }
            _ => {}
        }
        let said = effect.describe(facts, |screen| self.name(screen));
        let (event, from) = (sample.stride.event, sample.from.screen);
        let name = side.journal.events[&event].to_string();
        let difference = self.note(Key::Transition(event), name, from, path);
        tell(&mut difference.only[run], said);
        if let Effect::Leads(to) = effect {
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
fn has_tried_every_way(screen: ScreenId, side: &Side<'_>, other: &Side<'_>) -> bool {
    let tried = other.tried();
    let mut ways = side.samples.iter().filter(|((from, _), samples)| {
        other.screens.contains_key(from) && samples.iter().any(|sample| sample.stride.to.screen == screen)
    });
    !other.screens.contains_key(&screen) && ways.all(|((_, event), _)| tried.contains(event))
}
