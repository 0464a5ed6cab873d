//! A run as episodes of events, with all that was on offer along the way.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use statewalk_ui::text::{is_made_up, mask, words};
use statewalk_ui::{
    Abilities, Action, Cause, Digest, Gesture, Purpose, Record, Reset, Role, Signal, ValueClass,
};

use crate::asking::{Offer, offers};
use crate::{
    ControlId, Effect, Episode, Event, EventId, Fact, FactId, Scene, ScreenId, Stand, StateId, Stride,
};

#[derive(Default)]
pub struct Journal {
    /// Signing in is no part of any.
    pub episodes: Vec<Episode>,
    /// Those that were tried, and those on offer that were not: each control's usual one, Enter in a field, and Escape.
    pub events: BTreeMap<EventId, Event>,
    pub facts: BTreeMap<FactId, Fact>,
    /// The widgets that could be used in each state, on any visit.
    pub offered: BTreeMap<StateId, BTreeSet<ControlId>>,
    /// The run's own screenshot of each screen.
    pub shots: BTreeMap<ScreenId, String>,
    /// Whether an episode met what an earlier one had left on the server.
    pub keeps_data: bool,
}

impl Journal {
    pub fn stands(&self) -> impl Iterator<Item = &Stand> {
        let of_episode =
            |episode| (0..=Episode::len(episode)).map(move |steps| Episode::stand(episode, steps));
        self.episodes.iter().flat_map(of_episode)
    }

    pub fn is_offered(&self, state: StateId, event: &Event) -> bool {
        let offered = self.offered.get(&state);
        [event.control]
            .iter()
            .chain(&event.onto)
            .all(|control| offered.is_some_and(|all| all.contains(control)))
    }

    /// Whether the step can have left no mark on the app: it followed a link, opened a menu, or was a vain guess.
    pub fn only_looks(&self, stride: &Stride) -> bool {
        let event = &self.events[&stride.event];
        let follows_link = event.role() == Some(Role::Link)
            && stride.effects.iter().any(|effect| matches!(effect, Effect::Leads(_)));
        let opens_menu = event.expands && event.role() == Some(Role::MenuItem);
        (follows_link || opens_menu || !event.is_real || event.step.gesture == Gesture::Hover)
            && !event.step.gesture.is_jump()
            && !stride.has(Effect::Writes)
    }

    /// For each screen, the facts that held whenever it was shown.
    pub fn fixed_facts(&self) -> BTreeMap<ScreenId, BTreeSet<FactId>> {
        let mut fixed = BTreeMap::<ScreenId, BTreeSet<FactId>>::new();
        for stand in self.stands() {
            fixed
                .entry(stand.screen)
                .and_modify(|facts| facts.retain(|&fact| stand.has(fact)))
                .or_insert_with(|| stand.facts.iter().copied().collect());
        }
        fixed
    }
}

/// One worker's episode so far.
struct Page {
    episode: Episode,
    scene: Arc<Scene>,
    /// The last step and its scene, in case a wait shows more of what it did.
    last: Option<(Arc<Scene>, Action, ValueClass)>,
    /// The made-up words that it has typed.
    words: HashSet<String>,
}

impl Page {
    fn new(scene: Arc<Scene>, is_from_reset: bool) -> Self {
        Self { episode: Episode::new(&scene, is_from_reset), scene, last: None, words: HashSet::new() }
    }
}

/// Writes a journal from records.
#[derive(Default)]
pub(crate) struct Scribe {
    journal: Journal,
    pages: BTreeMap<u16, Page>,
    /// Of a list's options and a slider's places, one is kept.
    on_offer: BTreeMap<EventId, Event>,
    controls: HashSet<ControlId>,
    /// The made-up words of all episodes.
    words: HashSet<String>,
    /// All that was typed, masked.
    typed: HashSet<String>,
    has_written: bool,
    restores_server: bool,
    /// Each set of controls that the start has had, by their exact names.
    starts: HashSet<Digest>,
}

impl Scribe {
    pub fn add(&mut self, record: &Record, scene: Option<Arc<Scene>>) {
        let page = self.pages.remove(&record.worker);
        let Some(scene) = scene else { return self.close(page) };
        record
            .shot
            .iter()
            .for_each(|shot| _ = self.journal.shots.entry(scene.screen).or_insert_with(|| shot.clone()));
        self.restores_server |= record.cause == Cause::Reset(Reset::Server);
        let page = match (&record.cause, page) {
            (Cause::Reset(_), page) | (_, page @ None) => {
                self.close(page);
                Page::new(scene, matches!(record.cause, Cause::Reset(_)))
            }
            (_, Some(page)) if record.purpose == Purpose::SignIn => {
                let is_from_reset = page.episode.is_from_reset && page.episode.is_empty();
                let words = page.words.clone();
                self.close(Some(page));
                Page { words, ..Page::new(scene, is_from_reset) }
            }
            (Cause::Wait, Some(page)) if page.last.is_none() => {
                Page { words: page.words, ..Page::new(scene, page.episode.is_from_reset) }
            }
            (_, Some(page)) => self.step(page, record, scene),
        };
        self.pages.insert(record.worker, page);
    }

    fn step(&mut self, mut page: Page, record: &Record, scene: Arc<Scene>) -> Page {
        let mut wrote = record.signals.iter().any(|signal| matches!(signal, Signal::Wrote { .. }));
        if let Cause::Act { action, class } = &record.cause {
            if page.episode.is_empty() {
                self.note_start(&page);
            }
            page.last = Some((Arc::clone(&page.scene), action.clone(), *class));
        } else {
            wrote |= page.episode.strides.pop().is_some_and(|stride| stride.has(Effect::Writes));
        }
        let (before, action, class) = page.last.as_ref().expect("a step has been taken");
        if let Gesture::Type { text, .. } = &action.gesture {
            page.words.extend(words(text).filter(|word| is_made_up(word)).map(str::to_owned));
            self.words.extend(page.words.iter().cloned());
            self.typed.insert(mask(text.trim()));
        }
        page.episode.push(before, action, *class, &scene, wrote);
        let stride = page.episode.strides.last().expect("one was just added");
        let event =
            self.journal.events.entry(stride.event).or_insert_with(|| Event::new(before, action, *class));
        event.is_tried = true;

        self.has_written |= wrote;
        self.note_scene(&scene, &page.words);
        Page { scene, ..page }
    }

    /// A start whose controls change after a write shows that the server keeps data.
    fn note_start(&mut self, page: &Page) {
        let scene = &page.scene;
        self.note_scene(scene, &page.words);
        if page.episode.is_from_reset {
            let told = scene.snapshot.usable().filter(|(handle, _)| Fact::of(scene, *handle).is_some());
            let controls = told.fold(Digest::default(), |all, (_, widget)| all.text(&widget.name));
            let is_new = self.starts.insert(controls) && self.starts.len() > 1;
            self.journal.keeps_data |= is_new && self.has_written;
        }
    }

    fn note_scene(&mut self, scene: &Scene, own_words: &HashSet<String>) {
        let (snapshot, journal) = (&scene.snapshot, &mut self.journal);
        let offered = journal.offered.entry(scene.state).or_default();
        let known = offered.len();
        for (handle, widget) in snapshot.top() {
            for fact in Fact::of(scene, handle).into_iter().flat_map(|fact| fact.with_flags(widget)) {
                journal.facts.entry(fact.id()).or_insert(fact);
            }
            let mut shown = words(&widget.name).chain(words(&widget.value));
            journal.keeps_data |= shown.any(|word| self.words.contains(word) && !own_words.contains(word));
            let control = scene.identity(handle).control;
            if widget.is_usable()
                && offered.insert(control)
                && let Some(gesture) = Event::usual_gesture(widget, &snapshot.url)
                && self.controls.insert(control)
            {
                let (action, class) = (Action::on(handle, gesture), ValueClass::Valid);
                self.on_offer.insert(Event::id(scene, &action, class), Event::new(scene, &action, class));
            }
        }
        if offered.len() > known {
            for Offer { action, class, .. } in offers(scene) {
                let is_due = match action.target {
                    Some(field) => {
                        action.gesture == Gesture::key("Enter")
                            && snapshot[field].can.contains(Abilities::TYPE)
                    }
                    None => action.gesture == snapshot.way_out(),
                };
                if is_due {
                    let event = || Event { is_real: true, ..Event::new(scene, &action, class) };
                    self.on_offer.entry(Event::id(scene, &action, class)).or_insert_with(event);
                }
            }
        }
    }

    fn close(&mut self, page: Option<Page>) {
        self.journal.episodes.extend(page.map(|page| page.episode).filter(|episode| !episode.is_empty()));
    }

    /// A press anywhere may close a menu or end an edit, which does not make the place a control.
    fn judge_guesses(&mut self) {
        let mut tallies = BTreeMap::<EventId, (usize, usize)>::new();
        for stride in self.journal.episodes.iter().flat_map(|episode| &episode.strides) {
            let is_aimed = stride.step.target.is_some();
            let acts = stride.effects.iter().any(|effect| !is_aimed || !matches!(effect, Effect::Takes(_)));
            let (acting, all) = tallies.entry(stride.event).or_default();
            (*acting, *all) = (*acting + usize::from(acts), *all + usize::from(is_aimed));
        }
        for (id, event) in &mut self.journal.events {
            event.is_real |= tallies.get(id).is_some_and(|&(acting, all)| 2 * acting > all);
        }
    }

    fn mark_data(&mut self) {
        let is_typed = |role: Role, name: &str| {
            !matches!(role, Role::Link | Role::Button) && !name.is_empty() && self.typed.contains(name)
        };
        for fact in self.journal.facts.values_mut() {
            fact.is_data |= fact.repeats && is_typed(fact.role, &fact.name);
        }
        for event in self.journal.events.values_mut().filter(|event| event.repeats) {
            let target =
                event.step.target.as_ref().and_then(|target| Some((target.role, target.name.as_ref()?)));
            event.is_data = target.is_some_and(|(role, name)| is_typed(role, name.text()));
        }
    }

    pub fn finish(mut self) -> Journal {
        for (_, page) in std::mem::take(&mut self.pages) {
            if page.episode.is_empty() && self.journal.episodes.is_empty() {
                self.note_start(&page);
                self.journal.episodes.push(page.episode);
            } else {
                self.close(Some(page));
            }
        }
        self.judge_guesses();
        let is_choice =
            |event: &Event| matches!(event.step.gesture, Gesture::Select { .. } | Gesture::Slide { .. });
        let chosen: HashSet<_> = self
            .journal
            .events
            .values()
            .filter(|event| is_choice(event))
            .map(|event| event.control)
            .collect();
        for (id, event) in std::mem::take(&mut self.on_offer) {
            if !is_choice(&event) || !chosen.contains(&event.control) {
                self.journal.events.entry(id).or_insert(event);
            }
        }
        self.mark_data();
        // With several workers, one meets the data of another even though the server is restored.
        self.journal.keeps_data &= !self.restores_server;
        self.journal
    }
}
