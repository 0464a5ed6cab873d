//! Chooses what a test expects after each step: what the step changed, and what no earlier test has checked.
//!
//! Nothing is expected of noise, of dates and ids, or of what other tests have left on the server.

mod locators;
mod paging;
mod typed_words;
mod widget_groups;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use statewalk_model::criteria::AppModel;
use statewalk_model::{Effect, Episode, EventId, FactId, ObservedScreen, ScreenId, WidgetFact};
use statewalk_ui::text::{is_made_up, mask, tells_time, words};
use statewalk_ui::{Abilities, Expectation, Handle, Locator, Pattern, Role, WidgetFlag, heading, row_texts};

use widget_groups::WidgetGroups;

pub use locators::step_locator;
pub use paging::may_leave_page;
pub use typed_words::TypedWords;

/// How many expectations of each kind a step may have.
const MOST_SHOWN: usize = 12;
const MOST_GONE: usize = 5;
const MOST_CONDITIONS: usize = 10;
const MOST_ORDERED: usize = 4;

/// Makes the expectations of one suite.
pub struct ExpectationBuilder<'c> {
    app: &'c AppModel<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
    /// The texts that each event has shown without leaving its screen, such as error messages.
    messages: HashMap<(ScreenId, EventId), BTreeSet<FactId>>,
    /// The wordings that have been expected. Those of a header or menu count for every screen.
    checked: HashSet<(Option<ScreenId>, Role, String)>,
    conditions: HashSet<(ScreenId, Expectation)>,
    visited: HashSet<ScreenId>,
}

/// The screens around one step.
struct StepContext<'s> {
    words: &'s TypedWords,
    now: WidgetGroups<'s>,
    before: Option<WidgetGroups<'s>>,
    /// The same screen as the test last saw it.
    earlier: Option<WidgetGroups<'s>>,
    has_arrived: bool,
}

impl<'c> ExpectationBuilder<'c> {
    pub fn new(app: &'c AppModel<'c>) -> Self {
        let log = app.log;
        let mut messages = HashMap::<_, BTreeSet<_>>::new();
        for (from, logged) in log.transitions() {
            let brought = logged.effects.iter().filter_map(|effect| match effect {
                Effect::Shows(fact) if from.screen == logged.to.screen => Some(*fact),
                _ => None,
            });
            let texts = brought.filter(|fact| log.facts[fact].role == Role::Text && !log.facts[fact].is_data);
            messages.entry((from.screen, logged.event)).or_default().extend(texts);
        }
        Self {
            app,
            fixed: log.fixed_facts(),
            messages,
            checked: HashSet::new(),
            conditions: HashSet::new(),
            visited: HashSet::new(),
        }
    }

    /// Returns what to expect after an episode's first steps. `observations` has its start and each step's result.
    pub fn after(
        &mut self,
        observations: &[Arc<ObservedScreen>],
        episode: &Episode,
        words: &TypedWords,
    ) -> Vec<Expectation> {
        let Some((observed, past)) = observations.split_last() else { return Vec::new() };
        let groups = |observed| WidgetGroups::of(observed, words);
        let context = StepContext {
            words,
            now: groups(observed),
            before: past.last().map(|observed| groups(observed)),
            earlier: past
                .iter()
                .rfind(|earlier| earlier.screen == observed.screen)
                .map(|observed| groups(observed)),
            has_arrived: past.last().is_none_or(|before| before.screen != observed.screen),
        };
        let logged = past.len().checked_sub(1).map(|step| &episode.steps[step]);
        let event = logged.and_then(|logged| Some((logged.event, self.app.log.events.get(&logged.event)?)));
        let mut all = [
            self.shown(&context),
            self.gone(&context),
            conditions(&context, &mut self.conditions),
            lost_words(&context),
        ]
        .concat();
        let is_sent = event.is_some_and(|(_, event)| event.sends);
        let has = |effect| logged.is_some_and(|logged| logged.has(effect));
        let is_sifted =
            is_sent && !has(Effect::Writes) && (has(Effect::AddsRows) || has(Effect::RemovesRows));
        if has(Effect::Reorders) {
            all.extend(order(&context, false));
        } else if self.visited.insert(observed.screen) || is_sifted {
            all.extend(order(&context, true));
        }
        if let Some((event, _)) =
            event.filter(|(_, event)| !context.has_arrived && !event.is_edit() && (is_sent || all.is_empty()))
        {
            all.extend(self.unchanged(&context, event));
        }
        let place = (context.has_arrived || is_sent || all.is_empty()).then(|| place(observed)).flatten();
        let mut known = HashSet::new();
        let names_place = |each: &Expectation| match (each, &place) {
            (Expectation::Shows(shown), Some(Expectation::Screen(name) | Expectation::Dialog(name))) => {
                shown.role == Role::Heading && shown.name.as_ref() == Some(name)
            }
            _ => false,
        };
        all.retain(|each| !names_place(each) && known.insert(each.clone()));
        place.into_iter().chain(all).filter(|each| each.holds(&observed.snapshot)).collect()
    }

    fn is_fixed(&self, observed: &ObservedScreen, handle: Handle) -> bool {
        let fixed = self.fixed.get(&observed.screen);
        WidgetFact::of(observed, handle)
            .is_some_and(|fact| fixed.is_some_and(|fixed| fixed.contains(&fact.id())))
    }

    /// Whether it is in a header or footer, or some screen always shows it.
    fn is_standing(&self, observed: &ObservedScreen, handle: Handle) -> bool {
        let is_fixed = |fact: WidgetFact| self.fixed.values().any(|fixed| fixed.contains(&fact.id()));
        observed.snapshot.in_furniture(handle) || WidgetFact::of(observed, handle).is_some_and(is_fixed)
    }

    /// Where the server keeps data, what a screen shows on arrival may be another test's doing.
    fn is_ours(&self, context: &StepContext<'_>, groups: &WidgetGroups<'_>, handle: Handle) -> bool {
        let is_data = groups.observed.identity(handle).repeats;
        !context.words.keeps_data
            || context.words.has_own(&groups.widget(handle).name)
            || (!is_data && (!context.has_arrived || self.is_fixed(groups.observed, handle)))
    }

    fn shown(&mut self, context: &StepContext<'_>) -> Vec<Expectation> {
        let (now, observed) = (&context.now, context.now.observed);
        let key = |handle: Handle| {
            let (widget, screen) =
                (now.widget(handle), (!observed.snapshot.in_furniture(handle)).then_some(observed.screen));
            let is_made = words(&widget.name).any(is_made_up);
            (screen, widget.role, if is_made { mask(&widget.name) } else { widget.name.clone() })
        };
        let count_in = |groups: &Option<WidgetGroups<'_>>, locator: &Locator| {
            groups.as_ref().map(|groups| groups.handles(locator).len())
        };
        let is_news = |locator: &Locator, handles: &[Handle]| {
            let (widget, is_new) = (now.widget(handles[0]), !self.checked.contains(&key(handles[0])));
            let has_come = count_in(&context.before, locator) == Some(0);
            let tells_state = widget.name.contains(char::is_numeric) || !self.is_fixed(observed, handles[0]);
            let is_stamp =
                is_loose(locator) && self.is_standing(observed, handles[0]) && !widget.is_control();
            !is_stamp
                && self.is_ours(context, now, handles[0])
                && match count_in(&context.earlier, locator) {
                    Some(count) => count != handles.len() && (!context.has_arrived || is_new || has_come),
                    None => is_new || (has_come && tells_state && now.rank(handles[0], context.words) < 3),
                }
        };
        let chosen = now.chosen(context.words, MOST_SHOWN, is_news);
        self.checked.extend(chosen.iter().map(|(_, handles)| key(handles[0])));
        let expectation = |(locator, handles): &(Locator, Vec<Handle>)| {
            let counts = count_in(&context.earlier, locator).is_some_and(|count| count > 0)
                || (handles.len() > 1 && is_unnamed(locator));
            match counts {
                true if context.words.keeps_data => None,
                true => Some(Expectation::Count {
                    of: locator.clone(),
                    is: locator.candidates(&observed.snapshot).len(),
                }),
                false => (!is_unnamed(locator)).then(|| Expectation::Shows(locator.clone())),
            }
        };
        chosen.into_iter().filter_map(expectation).collect()
    }

    fn gone(&self, context: &StepContext<'_>) -> Vec<Expectation> {
        let Some(earlier) = &context.earlier else { return Vec::new() };
        let is_replaced = |locator: &Locator| {
            let masked =
                |locator: &Locator| (locator.role, locator.name.as_ref().map(|name| mask(name.text())));
            let is_own = locator.name.as_ref().is_some_and(|name| context.words.has_own(name.text()));
            !is_own && context.now.groups.iter().any(|(other, _)| masked(other) == masked(locator))
        };
        let has_gone = |locator: &Locator, handles: &[Handle]| {
            // A message may go by itself, at a time of its own.
            let is_message = earlier.observed.snapshot.enclosing(handles[0], Role::Alert).is_some();
            let is_old_news = context.has_arrived
                && earlier.observed.snapshot.in_furniture(handles[0])
                && context.before.as_ref().is_some_and(|before| {
                    before.observed.snapshot.modal().is_none() && before.handles(locator).is_empty()
                });
            context.now.handles(locator).is_empty()
                && !is_old_news
                && !is_message
                && !is_unnamed(locator)
                && !is_replaced(locator)
                && self.is_ours(context, earlier, handles[0])
        };
        let chosen = earlier.chosen(context.words, MOST_GONE, has_gone);
        chosen.into_iter().map(|(locator, _)| Expectation::Gone(locator.clone())).collect()
    }

    /// For a step that sent a form or did nothing, this expects its counts, its rows, and that no message showed.
    fn unchanged(&self, context: &StepContext<'_>, event: EventId) -> Vec<Expectation> {
        let (now, words) = (&context.now, context.words);
        let messages = self.messages.get(&(now.observed.screen, event)).into_iter().flatten();
        let absent = messages.map(|fact| Expectation::Gone(self.app.log.facts[fact].locator()));
        let absent = absent
            .filter(|each| each.holds(&now.observed.snapshot) && each.locator().is_some_and(has_wording));
        let is_count = |locator: &Locator, handles: &[Handle]| {
            !is_loose(locator) && now.rank(handles[0], words) <= 1 && self.is_ours(context, now, handles[0])
        };
        let counts = now
            .chosen(words, 2, is_count)
            .into_iter()
            .map(|(locator, _)| Expectation::Shows(locator.clone()));
        let in_rows = now.groups.iter().filter(|(_, handles)| {
            now.observed.identity(handles[0]).repeats
                && now.widget(handles[0]).is_control()
                && (handles.len() > 1 || now.widget(handles[0]).role != Role::Link)
                && !words.keeps_data
        });
        let rows = in_rows.max_by_key(|(_, handles)| handles.len()).map(|(locator, _)| Expectation::Count {
            of: locator.clone(),
            is: locator.candidates(&now.observed.snapshot).len(),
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

fn place(observed: &ObservedScreen) -> Option<Expectation> {
    let snapshot = &observed.snapshot;
    let name = snapshot.modal().map_or(observed.name(), |modal| &snapshot[modal].name);
    if !name.contains(char::is_alphabetic) || tells_time(name) {
        return None;
    }
    let pattern = Pattern::like(name);
    match snapshot.modal() {
        Some(_) => Some(Expectation::Dialog(pattern)),
        None => heading(snapshot, &pattern).map(|_| Expectation::Screen(pattern)),
    }
}

/// Expects the flags and values that have changed, or that a screen has when it opens.
fn conditions(context: &StepContext<'_>, checked: &mut HashSet<(ScreenId, Expectation)>) -> Vec<Expectation> {
    let (observed, words) = (context.now.observed, context.words);
    let identity = |observed: &ObservedScreen, handle| {
        (observed.identity(handle).control, observed.identity(handle).instance)
    };
    let earlier = context.earlier.iter().flat_map(|groups| {
        groups.observed.snapshot.top().map(|(handle, widget)| (identity(groups.observed, handle), widget))
    });
    let earlier: HashMap<_, _> = earlier.collect();
    let mut found = Vec::new();
    for (handle, widget) in
        observed.snapshot.top().filter(|(handle, widget)| widget.is_control() && !observed.is_noise(*handle))
    {
        let (old, is_data) = (earlier.get(&identity(observed, handle)), observed.identity(handle).repeats);
        let is_first = old.is_none()
            || (context.has_arrived && widget.role.is_field() && !observed.snapshot.in_furniture(handle));
        let is_doubtful = words.keeps_data && (context.has_arrived || old.is_none());
        let of = || step_locator(observed, handle, words);
        for (place, flag) in
            WidgetFlag::of(widget).into_iter().enumerate().filter_map(|(place, flag)| Some((place, flag?)))
        {
            let has_changed = old.is_some_and(|old| WidgetFlag::of(old)[place] != Some(flag));
            let is_telling = !flag.is_usual()
                && flag != WidgetFlag::Collapsed
                && !(is_data && flag == WidgetFlag::Unchecked);
            if !is_doubtful && (has_changed || (is_first && is_telling)) {
                found.push((!has_changed, handle, Some(flag)));
            }
        }
        let has_changed = old.is_some_and(|old| old.value != widget.value);
        let has_value = widget.can.intersects(Abilities::TYPE | Abilities::SELECT) && !widget.is_password();
        let is_telling = !widget.value.is_empty() || (old.is_some() && observed.snapshot.modal().is_some());
        if has_value
            && (has_changed || (is_first && is_telling))
            && (!is_doubtful || words.has_own(&widget.value))
        {
            found.push((!has_changed, handle, None));
        }
        // Rows that are only told apart by their place, or that the test has not made, are left alone.
        let is_own = || {
            row_texts(&observed.snapshot, handle)
                .chain([widget.name.as_str()])
                .any(|text| words.has_own(text))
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
    let expectation = |(is_unchanged, handle, flag): (bool, Handle, Option<WidgetFlag>)| {
        let (widget, of) = (&observed.snapshot[handle], step_locator(observed, handle, words));
        words.pattern(&widget.name)?;
        let expectation = match flag {
            Some(is) => Expectation::State { of, is },
            None => Expectation::Value { of, is: words.pattern(&widget.value)? },
        };
        // A second look at a form is there to see that nothing has changed.
        let is_repeat = !checked.insert((observed.screen, expectation.clone())) && context.earlier.is_none();
        (!is_unchanged || !is_repeat).then_some(expectation)
    };
    found.into_iter().filter_map(expectation).take(MOST_CONDITIONS).collect()
}

/// Expects that the typed words which the step has thrown away are nowhere.
fn lost_words(context: &StepContext<'_>) -> Vec<Expectation> {
    let (Some(before), Some(_)) = (&context.before, &context.earlier) else { return Vec::new() };
    let was_entered =
        |word: &&String| before.observed.snapshot.top().any(|(_, widget)| widget.value.contains(*word));
    context.words.own.iter().filter(was_entered).cloned().map(Expectation::Nowhere).collect()
}

/// Expects the order of rows, except those with made-up words, whose place changes from run to run. Unless a step has
/// sorted the rows, only `records` count, since the order of plain links or buttons is layout.
fn order(context: &StepContext<'_>, records: bool) -> Option<Expectation> {
    let (now, snapshot) = (&context.now, &context.now.observed.snapshot);
    let is_record = |handle: Handle| row_texts(snapshot, handle).nth(1).is_some();
    let mut rows = HashSet::new();
    let names = now.groups.iter().filter_map(|(_, handles)| {
        let name = &now.widget(handles[0]).name;
        let is_steady = !name.contains(char::is_numeric) && name.contains(char::is_alphabetic);
        let is_data = handles.len() == 1 && now.observed.identity(handles[0]).repeats;
        (is_steady
            && is_data
            && (!records || is_record(handles[0]))
            && rows.insert(snapshot.enclosing(handles[0], Role::Row)))
        .then(|| name.clone())
    });
    let names: Vec<_> = names.take(MOST_ORDERED).collect();
    (names.len() > 1 + usize::from(records) && !context.words.keeps_data).then_some(Expectation::Order(names))
}
