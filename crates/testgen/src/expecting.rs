//! What a test expects after each step: what the step changed, and what a screen says that no earlier test has checked.
//!
//! Nothing is said of noise, of dates and ids, or of what other tests have left on the server.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use statewalk_model::{Effect, Episode, EventId, Fact, FactId, Scene, ScreenId};
use statewalk_ui::text::{is_made_up, mask, tells_time, words};
use statewalk_ui::{
    Abilities, Expectation, Flag, Handle, Locator, Pattern, Role, Widget, heading, row_texts,
};

use crate::{Chart, Words, naming};

/// How many expectations of each kind a step may have.
const MOST_SHOWN: usize = 12;
const MOST_GONE: usize = 5;
const MOST_CONDITIONS: usize = 10;
const MOST_ORDERED: usize = 4;
/// A screen's data and prose get this many expectations at a time, since they change more often than its controls.
const MOST_TEXTS: usize = 5;

/// Makes the expectations of one suite.
pub struct Expecter<'c> {
    chart: &'c Chart<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
    /// The texts that each event has brought up without leaving its screen, such as complaints.
    messages: HashMap<(ScreenId, EventId), BTreeSet<FactId>>,
    /// The wordings that have been expected. Those of a header or menu count for every screen.
    checked: HashSet<(Option<ScreenId>, Role, String)>,
    conditions: HashSet<(ScreenId, Expectation)>,
    visited: HashSet<ScreenId>,
}

/// The widgets of a scene that one locator names, in the order of the first of each.
struct Sight<'s> {
    scene: &'s Scene,
    groups: Vec<(Locator, Vec<Handle>)>,
    places: HashMap<Locator, usize>,
}

impl<'s> Sight<'s> {
    fn of(scene: &'s Scene, words: &Words) -> Self {
        let mut sight = Self { scene, groups: Vec::new(), places: HashMap::new() };
        for (handle, widget) in scene.snapshot.top().filter(|(handle, _)| Fact::of(scene, *handle).is_some())
        {
            let Some(name) = words.pattern(&widget.name) else { continue };
            // A button with no name is often one that shows only under the pointer.
            if widget.name.is_empty() && !widget.role.is_field() {
                continue;
            }
            let locator = Locator::new(widget.role, Some(name));
            let place = *sight.places.entry(locator.clone()).or_insert(sight.groups.len());
            if place == sight.groups.len() {
                sight.groups.push((locator, Vec::new()));
            }
            sight.groups[place].1.push(handle);
        }
        sight
    }

    fn handles(&self, locator: &Locator) -> &[Handle] {
        self.places.get(locator).map_or(&[], |&place| &self.groups[place].1)
    }

    fn widget(&self, handle: Handle) -> &'s Widget {
        &self.scene.snapshot[handle]
    }

    /// What a person would notice first comes first.
    fn rank(&self, handle: Handle, words: &Words) -> u8 {
        let (widget, snapshot) = (self.widget(handle), &self.scene.snapshot);
        match widget.role {
            _ if words.has_own(&widget.name) || snapshot.enclosing(handle, Role::Alert).is_some() => 0,
            _ if self.scene.identity(handle).repeats => 4,
            _ if widget.name.contains(char::is_numeric) => 1,
            _ if widget.is_control() || widget.role == Role::Heading => 2,
            _ => 3,
        }
    }

    /// At most `most` of the groups that `is_wanted`, the most noticeable ones.
    fn chosen(
        &self,
        words: &Words,
        most: usize,
        is_wanted: impl Fn(&Locator, &[Handle]) -> bool,
    ) -> Vec<&(Locator, Vec<Handle>)> {
        let mut wanted: Vec<_> =
            self.groups.iter().filter(|(locator, handles)| is_wanted(locator, handles)).collect();
        wanted.sort_by_key(|(_, handles)| self.rank(handles[0], words));
        // A row's box, its label and the row itself often go by one name.
        let mut names = HashSet::new();
        wanted.retain(|(locator, handles)| {
            !self.scene.identity(handles[0]).repeats || names.insert(&locator.name)
        });
        let mut texts = 0..MOST_TEXTS;
        wanted.retain(|(_, handles)| self.rank(handles[0], words) < 3 || texts.next().is_some());
        wanted.truncate(most);
        wanted
    }
}

/// One step, as it is judged.
struct Moment<'s> {
    words: &'s Words,
    now: Sight<'s>,
    before: Option<Sight<'s>>,
    /// The test's last sight of the same screen.
    earlier: Option<Sight<'s>>,
    has_arrived: bool,
}

impl<'c> Expecter<'c> {
    pub fn new(chart: &'c Chart<'c>) -> Self {
        let journal = chart.journal;
        let mut messages = HashMap::<_, BTreeSet<_>>::new();
        for (from, stride) in journal.episodes.iter().flat_map(Episode::steps) {
            let brought = stride.effects.iter().filter_map(|effect| match effect {
                Effect::Brings(fact) if from.screen == stride.to.screen => Some(*fact),
                _ => None,
            });
            let texts =
                brought.filter(|fact| journal.facts[fact].role == Role::Text && !journal.facts[fact].is_data);
            messages.entry((from.screen, stride.event)).or_default().extend(texts);
        }
        Self {
            chart,
            fixed: journal.fixed_facts(),
            messages,
            checked: HashSet::new(),
            conditions: HashSet::new(),
            visited: HashSet::new(),
        }
    }

    /// What to expect after an episode's first steps. `scenes` are those from its start to then.
    pub fn after(&mut self, scenes: &[Arc<Scene>], episode: &Episode, words: &Words) -> Vec<Expectation> {
        let Some((scene, past)) = scenes.split_last() else { return Vec::new() };
        let sight = |scene| Sight::of(scene, words);
        let moment = Moment {
            words,
            now: sight(scene),
            before: past.last().map(|scene| sight(scene)),
            earlier: past.iter().rfind(|earlier| earlier.screen == scene.screen).map(|scene| sight(scene)),
            has_arrived: past.last().is_none_or(|before| before.screen != scene.screen),
        };
        let stride = past.len().checked_sub(1).map(|step| &episode.strides[step]);
        let event =
            stride.and_then(|stride| Some((stride.event, self.chart.journal.events.get(&stride.event)?)));
        let mut all = [
            self.shown(&moment),
            self.gone(&moment),
            conditions(&moment, &mut self.conditions),
            lost_words(&moment),
        ]
        .concat();
        let is_sent = event.is_some_and(|(_, event)| event.sends);
        let has = |effect| stride.is_some_and(|stride| stride.has(effect));
        let is_sifted =
            is_sent && !has(Effect::Writes) && (has(Effect::AddsRows) || has(Effect::RemovesRows));
        if has(Effect::Reorders) {
            all.extend(order(&moment, false));
        } else if self.visited.insert(scene.screen) || is_sifted {
            all.extend(order(&moment, true));
        }
        if let Some((event, _)) =
            event.filter(|(_, event)| !moment.has_arrived && !event.is_edit() && (is_sent || all.is_empty()))
        {
            all.extend(self.unchanged(&moment, event));
        }
        let place = (moment.has_arrived || is_sent || all.is_empty()).then(|| place(scene)).flatten();
        let mut known = HashSet::new();
        let names_place = |each: &Expectation| match (each, &place) {
            (Expectation::Shows(shown), Some(Expectation::Screen(name) | Expectation::Dialog(name))) => {
                shown.role == Role::Heading && shown.name.as_ref() == Some(name)
            }
            _ => false,
        };
        all.retain(|each| !names_place(each) && known.insert(each.clone()));
        place.into_iter().chain(all).filter(|each| each.holds(&scene.snapshot)).collect()
    }

    fn is_fixed(&self, scene: &Scene, handle: Handle) -> bool {
        let fixed = self.fixed.get(&scene.screen);
        Fact::of(scene, handle).is_some_and(|fact| fixed.is_some_and(|fixed| fixed.contains(&fact.id())))
    }

    /// Whether it is in a header or footer, or some screen always shows it.
    fn is_standing(&self, scene: &Scene, handle: Handle) -> bool {
        let is_fixed = |fact: Fact| self.fixed.values().any(|fixed| fixed.contains(&fact.id()));
        scene.snapshot.in_furniture(handle) || Fact::of(scene, handle).is_some_and(is_fixed)
    }

    /// Where the server keeps data, what a screen shows on arrival may be another test's doing.
    fn is_ours(&self, moment: &Moment<'_>, sight: &Sight<'_>, handle: Handle) -> bool {
        let is_data = sight.scene.identity(handle).repeats;
        !moment.words.keeps_data
            || moment.words.has_own(&sight.widget(handle).name)
            || (!is_data && (!moment.has_arrived || self.is_fixed(sight.scene, handle)))
    }

    fn shown(&mut self, moment: &Moment<'_>) -> Vec<Expectation> {
        let (now, scene) = (&moment.now, moment.now.scene);
        let key = |handle: Handle| {
            let (widget, screen) =
                (now.widget(handle), (!scene.snapshot.in_furniture(handle)).then_some(scene.screen));
            let is_made = words(&widget.name).any(is_made_up);
            (screen, widget.role, if is_made { mask(&widget.name) } else { widget.name.clone() })
        };
        let count_in = |sight: &Option<Sight<'_>>, locator: &Locator| {
            sight.as_ref().map(|sight| sight.handles(locator).len())
        };
        let is_news = |locator: &Locator, handles: &[Handle]| {
            let (widget, is_new) = (now.widget(handles[0]), !self.checked.contains(&key(handles[0])));
            let has_come = count_in(&moment.before, locator) == Some(0);
            let tells_state = widget.name.contains(char::is_numeric) || !self.is_fixed(scene, handles[0]);
            let is_stamp = is_loose(locator) && self.is_standing(scene, handles[0]) && !widget.is_control();
            !is_stamp
                && self.is_ours(moment, now, handles[0])
                && match count_in(&moment.earlier, locator) {
                    Some(count) => count != handles.len() && (!moment.has_arrived || is_new || has_come),
                    None => is_new || (has_come && tells_state && now.rank(handles[0], moment.words) < 3),
                }
        };
        let chosen = now.chosen(moment.words, MOST_SHOWN, is_news);
        self.checked.extend(chosen.iter().map(|(_, handles)| key(handles[0])));
        let expectation = |(locator, handles): &(Locator, Vec<Handle>)| {
            let counts = count_in(&moment.earlier, locator).is_some_and(|count| count > 0)
                || (handles.len() > 1 && is_unnamed(locator));
            match counts {
                true if moment.words.keeps_data => None,
                true => Some(Expectation::Count {
                    of: locator.clone(),
                    is: locator.candidates(&scene.snapshot).len(),
                }),
                false => (!is_unnamed(locator)).then(|| Expectation::Shows(locator.clone())),
            }
        };
        chosen.into_iter().filter_map(expectation).collect()
    }

    fn gone(&self, moment: &Moment<'_>) -> Vec<Expectation> {
        let Some(earlier) = &moment.earlier else { return Vec::new() };
        let is_replaced = |locator: &Locator| {
            let masked =
                |locator: &Locator| (locator.role, locator.name.as_ref().map(|name| mask(name.text())));
            let is_own = locator.name.as_ref().is_some_and(|name| moment.words.has_own(name.text()));
            !is_own && moment.now.groups.iter().any(|(other, _)| masked(other) == masked(locator))
        };
        let has_gone = |locator: &Locator, handles: &[Handle]| {
            // A message may go by itself, at a time of its own.
            let is_message = earlier.scene.snapshot.enclosing(handles[0], Role::Alert).is_some();
            let is_old_news = moment.has_arrived
                && earlier.scene.snapshot.in_furniture(handles[0])
                && moment.before.as_ref().is_some_and(|before| {
                    before.scene.snapshot.modal().is_none() && before.handles(locator).is_empty()
                });
            moment.now.handles(locator).is_empty()
                && !is_old_news
                && !is_message
                && !is_unnamed(locator)
                && !is_replaced(locator)
                && self.is_ours(moment, earlier, handles[0])
        };
        let chosen = earlier.chosen(moment.words, MOST_GONE, has_gone);
        chosen.into_iter().map(|(locator, _)| Expectation::Gone(locator.clone())).collect()
    }

    /// For a step that sent a form or did nothing: its counts and rows, and the messages that it did not bring up.
    fn unchanged(&self, moment: &Moment<'_>, event: EventId) -> Vec<Expectation> {
        let (now, words) = (&moment.now, moment.words);
        let messages = self.messages.get(&(now.scene.screen, event)).into_iter().flatten();
        let absent = messages.map(|fact| Expectation::Gone(self.chart.journal.facts[fact].locator()));
        let absent =
            absent.filter(|each| each.holds(&now.scene.snapshot) && each.locator().is_some_and(has_wording));
        let is_count = |locator: &Locator, handles: &[Handle]| {
            !is_loose(locator) && now.rank(handles[0], words) <= 1 && self.is_ours(moment, now, handles[0])
        };
        let counts = now
            .chosen(words, 2, is_count)
            .into_iter()
            .map(|(locator, _)| Expectation::Shows(locator.clone()));
        let in_rows = now.groups.iter().filter(|(_, handles)| {
            now.scene.identity(handles[0]).repeats
                && now.widget(handles[0]).is_control()
                && (handles.len() > 1 || now.widget(handles[0]).role != Role::Link)
                && !words.keeps_data
        });
        let rows = in_rows.max_by_key(|(_, handles)| handles.len()).map(|(locator, _)| Expectation::Count {
            of: locator.clone(),
            is: locator.candidates(&now.scene.snapshot).len(),
        });
        absent.take(MOST_GONE).chain(counts).chain(rows).collect()
    }
}

fn is_unnamed(locator: &Locator) -> bool {
    locator.name.as_ref().is_none_or(|name| name.text().is_empty())
}

fn is_loose(locator: &Locator) -> bool {
    matches!(locator.name, Some(Pattern::Like { .. }))
}

fn has_wording(locator: &Locator) -> bool {
    locator.name.as_ref().is_some_and(|name| name.text().contains(char::is_alphabetic))
}

fn place(scene: &Scene) -> Option<Expectation> {
    let snapshot = &scene.snapshot;
    let name = snapshot.modal().map_or(scene.name(), |modal| &snapshot[modal].name);
    let pattern =
        Some(Pattern::like(name)).filter(|_| name.contains(char::is_alphabetic) && !tells_time(name))?;
    match snapshot.modal() {
        Some(_) => Some(Expectation::Dialog(pattern)),
        None => heading(snapshot, &pattern).map(|_| Expectation::Screen(pattern)),
    }
}

/// Flags and values that have changed, or that a screen has when it opens.
fn conditions(moment: &Moment<'_>, checked: &mut HashSet<(ScreenId, Expectation)>) -> Vec<Expectation> {
    let (scene, words) = (moment.now.scene, moment.words);
    let identity = |scene: &Scene, handle| (scene.identity(handle).control, scene.identity(handle).instance);
    let earlier = moment.earlier.iter().flat_map(|sight| {
        sight.scene.snapshot.top().map(|(handle, widget)| (identity(sight.scene, handle), widget))
    });
    let earlier: HashMap<_, _> = earlier.collect();
    let mut found = Vec::new();
    for (handle, widget) in
        scene.snapshot.top().filter(|(handle, widget)| widget.is_control() && !scene.is_noise(*handle))
    {
        let (old, is_data) = (earlier.get(&identity(scene, handle)), scene.identity(handle).repeats);
        let is_first = old.is_none()
            || (moment.has_arrived && widget.role.is_field() && !scene.snapshot.in_furniture(handle));
        let is_doubtful = words.keeps_data && (moment.has_arrived || old.is_none());
        let of = || naming::for_step(scene, handle, words);
        for (place, flag) in
            Flag::of(widget).into_iter().enumerate().filter_map(|(place, flag)| Some((place, flag?)))
        {
            let has_changed = old.is_some_and(|old| Flag::of(old)[place] != Some(flag));
            let is_telling =
                !flag.is_usual() && flag != Flag::Collapsed && !(is_data && flag == Flag::Unchecked);
            if !is_doubtful && (has_changed || (is_first && is_telling)) {
                found.push((!has_changed, handle, Some(flag)));
            }
        }
        let has_changed = old.is_some_and(|old| old.value != widget.value);
        let has_value = widget.can.intersects(Abilities::TYPE | Abilities::SELECT) && !widget.is_password();
        let is_telling = !widget.value.is_empty() || (old.is_some() && scene.snapshot.modal().is_some());
        if has_value
            && (has_changed || (is_first && is_telling))
            && (!is_doubtful || words.has_own(&widget.value))
        {
            found.push((!has_changed, handle, None));
        }
        // Rows that are only told apart by their place, or that the test has not made, are left alone.
        let is_own = || {
            row_texts(&scene.snapshot, handle).chain([widget.name.as_str()]).any(|text| words.has_own(text))
        };
        if is_data
            && found.last().is_some_and(|(_, last, _)| *last == handle)
            && words.keeps_data
            && (of().place.is_some() || (widget.role == Role::Checkbox && !is_own()))
        {
            found.retain(|(_, other, _)| *other != handle);
        }
    }
    found.sort();
    let expectation = |(is_unchanged, handle, flag): (bool, Handle, Option<Flag>)| {
        let (widget, of) = (&scene.snapshot[handle], naming::for_step(scene, handle, words));
        words.pattern(&widget.name)?;
        let expectation = match flag {
            Some(is) => Expectation::State { of, is },
            None => Expectation::Value { of, is: words.pattern(&widget.value)? },
        };
        // A second look at a form is there to see that nothing has changed.
        let is_repeat = !checked.insert((scene.screen, expectation.clone())) && moment.earlier.is_none();
        (!is_unchanged || !is_repeat).then_some(expectation)
    };
    found.into_iter().filter_map(expectation).take(MOST_CONDITIONS).collect()
}

/// The words that were typed, and that the step has thrown away.
fn lost_words(moment: &Moment<'_>) -> Vec<Expectation> {
    let (Some(before), Some(_)) = (&moment.before, &moment.earlier) else { return Vec::new() };
    let was_entered =
        |word: &&String| before.scene.snapshot.top().any(|(_, widget)| widget.value.contains(*word));
    moment.words.own.iter().filter(was_entered).cloned().map(Expectation::Nowhere).collect()
}

/// A made-up word is new in each run, and so is its place in a sorted list. Where no step has sorted the rows,
/// only `records` count, since the order of a mere list of links or buttons is layout.
fn order(moment: &Moment<'_>, records: bool) -> Option<Expectation> {
    let (now, snapshot) = (&moment.now, &moment.now.scene.snapshot);
    let is_record = |handle: Handle| row_texts(snapshot, handle).nth(1).is_some();
    let mut rows = HashSet::new();
    let names = now.groups.iter().filter_map(|(_, handles)| {
        let name = &now.widget(handles[0]).name;
        let is_steady = !name.contains(char::is_numeric) && name.contains(char::is_alphabetic);
        let is_data = handles.len() == 1 && now.scene.identity(handles[0]).repeats;
        (is_steady
            && is_data
            && (!records || is_record(handles[0]))
            && rows.insert(snapshot.enclosing(handles[0], Role::Row)))
        .then(|| name.clone())
    });
    let names: Vec<_> = names.take(MOST_ORDERED).collect();
    (names.len() > 1 + usize::from(records) && !moment.words.keeps_data).then_some(Expectation::Order(names))
}
