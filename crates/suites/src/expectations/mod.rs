//! Chooses what a test expects after each step: what the step changed, and a little of a screen that it opened.
//!
//! Nothing is expected of noise, of dates and ids, of a page's furniture unless the step changed it, or of what other tests have left on the server.

mod first_sights;
mod locators;
mod paging;
mod typed_words;
mod widget_groups;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use statewalk_model::criteria::AppModel;
use statewalk_model::{Effect, Episode, EventId, FactId, ObservedScreen, ScreenId};
use statewalk_ui::text::{is_made_up, mask, tells_time, words};
use statewalk_ui::{Abilities, Expectation, Handle, Locator, Pattern, Role, WidgetFlag, row_texts};

use widget_groups::{WidgetGroup, WidgetGroups};

pub use first_sights::FirstSights;
pub use locators::step_locator;
pub use paging::{may_leave_page, turns_page};
pub use typed_words::TypedWords;

/// How many expectations of each kind a step may have.
const MOST_SHOWN: usize = 4;
const MOST_GONE: usize = 3;
const MOST_CONDITIONS: usize = 10;
const MOST_ORDERED: usize = 4;

/// Makes the expectations of one suite.
pub struct ExpectationBuilder<'c> {
    app: &'c AppModel<'c>,
    fixed: BTreeMap<ScreenId, BTreeSet<FactId>>,
    sights: FirstSights<'c>,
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
    before: WidgetGroups<'s>,
    /// The same screen as the test last saw it.
    earlier: Option<WidgetGroups<'s>>,
    has_arrived: bool,
    /// The step's event, and the screen on which it was taken.
    taken: (ScreenId, EventId),
}

impl<'c> ExpectationBuilder<'c> {
    pub fn new(app: &'c AppModel<'c>) -> Self {
        let log = app.log;
        let mut messages = HashMap::<_, BTreeSet<_>>::new();
        for (from, logged) in log.transitions().filter(|(from, logged)| from.screen == logged.to.screen) {
            for effect in &logged.effects {
                if let Effect::Shows(fact) = effect
                    && log.facts[fact].role == Role::Text
                    && !log.facts[fact].is_data
                {
                    messages.entry((from.screen, logged.event)).or_default().insert(*fact);
                }
            }
        }
        let (checked, conditions, visited) = Default::default();
        Self {
            app,
            fixed: log.fixed_facts(),
            sights: FirstSights::of(log),
            messages,
            checked,
            conditions,
            visited,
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
        let Some(last) = past.last() else { return Vec::from_iter(place(None, observed, words.keeps_data)) };
        let logged = &episode.steps[past.len() - 1];
        let earlier = past.iter().rfind(|earlier| earlier.screen == observed.screen);
        let context = StepContext {
            words,
            now: WidgetGroups::of(observed, words),
            before: WidgetGroups::of(last, words),
            earlier: earlier.map(|earlier| WidgetGroups::of(earlier, words)),
            has_arrived: last.screen != observed.screen,
            taken: (last.screen, logged.event),
        };
        let event = self.app.log.events.get(&logged.event).map(|event| (logged.event, event));
        let mut all = [self.shown(&context), self.gone(&context)].concat();
        all.extend(conditions(&context, &mut self.conditions));
        all.extend(lost_words(&context));
        let is_sent = event.is_some_and(|(_, event)| event.sends);
        let has = |effect| logged.has(effect);
        let is_sifted =
            is_sent && !has(Effect::Writes) && (has(Effect::AddsRows) || has(Effect::RemovesRows));
        if has(Effect::Reorders) || self.visited.insert(observed.screen) || is_sifted {
            all.extend(order(&context, !has(Effect::Reorders)));
        }
        let is_quiet = !context.has_arrived && (is_sent || all.is_empty());
        if let Some((event, _)) = event.filter(|(_, event)| is_quiet && !event.is_edit()) {
            all.extend(self.unchanged(&context, event));
        }
        let tells_place = context.has_arrived || is_sent || all.is_empty();
        let place = place(Some(last), observed, words.keeps_data).filter(|_| tells_place);
        if let Some(Expectation::Screen(name) | Expectation::Dialog(name)) = &place {
            let names_place =
                |shown: &Locator| shown.role == Role::Heading && shown.name.as_ref() == Some(name);
            all.retain(|each| !matches!(each, Expectation::Shows(shown) if names_place(shown)));
        }
        place.into_iter().chain(all).unique().filter(|each| each.holds(&observed.snapshot)).collect()
    }

    fn is_fixed(&self, screen: ScreenId, group: &WidgetGroup<'_>) -> bool {
        self.fixed.get(&screen).is_some_and(|fixed| fixed.contains(&group.fact))
    }

    /// Whether it is in a header or footer, or some screen always shows it.
    fn is_standing(&self, group: &WidgetGroup<'_>) -> bool {
        group.is_furniture() || self.fixed.values().any(|fixed| fixed.contains(&group.fact))
    }

    /// Where the server keeps data, what a screen shows on arrival may be another test's doing.
    fn is_ours(&self, context: &StepContext<'_>, group: &WidgetGroup<'_>) -> bool {
        let was_data = self.app.log.facts.get(&group.fact).is_some_and(|fact| fact.is_data);
        let is_lasting =
            || !was_data && self.sights.has(group.observed.screen, Some(context.taken), group.fact);
        !context.words.keeps_data
            || context.words.has_own(&group.widget.name)
            || (!group.is_data && !context.has_arrived && is_lasting())
    }

    fn shown(&mut self, context: &StepContext<'_>) -> Vec<Expectation> {
        let screen = context.now.observed.screen;
        let key = |group: &WidgetGroup<'_>| {
            let name = &group.widget.name;
            let wording = if words(name).any(is_made_up) { mask(name) } else { name.clone() };
            ((!group.is_furniture()).then_some(screen), group.widget.role, wording)
        };
        let count_earlier =
            |group: &WidgetGroup| context.earlier.as_ref().map(|earlier| earlier.count_of(group));
        let chosen = context.now.chosen(MOST_SHOWN, |group| {
            let is_new = !self.checked.contains(&key(group));
            let has_come = context.before.count_of(group) == 0;
            let tells_state = group.widget.name.contains(char::is_numeric) || !self.is_fixed(screen, group);
            let is_stamp = group.is_loose() && self.is_standing(group) && !group.widget.is_control();
            let is_news = match count_earlier(group) {
                Some(count) => count != group.count && (!context.has_arrived || is_new || has_come),
                None => is_new || (has_come && tells_state && group.rank < 3),
            };
            let is_counter = group.widget.name.contains(char::is_numeric);
            let is_caused = !group.is_furniture() || (has_come && (!context.has_arrived || is_counter));
            is_news && is_caused && !is_stamp && self.is_ours(context, group)
        });
        self.checked.extend(chosen.iter().map(|group| key(group)));
        let expectations = chosen.into_iter().filter_map(|group| {
            let was_there = count_earlier(group).is_some_and(|count| count > 0);
            match was_there || (group.count > 1 && group.is_unnamed()) {
                true => (!context.words.keeps_data).then(|| group.expect_count()),
                false => (!group.is_unnamed()).then(|| Expectation::Shows(group.locator())),
            }
        });
        expectations.collect()
    }

    fn gone(&self, context: &StepContext<'_>) -> Vec<Expectation> {
        let (before, Some(earlier)) = (&context.before, &context.earlier) else { return Vec::new() };
        let masked = |group: &WidgetGroup<'_>| (group.widget.role, mask(group.name.text()));
        let is_replaced = |group: &WidgetGroup<'_>| {
            !context.words.has_own(group.name.text())
                && context.now.iter().map(masked).contains(&masked(group))
        };
        let chosen = earlier.chosen(MOST_GONE, |group| {
            // A message may go by itself, at a time of its own.
            let is_message = earlier.observed.snapshot.enclosing(group.first, Role::Alert).is_some();
            let was_gone = before.observed.snapshot.modal().is_none() && before.count_of(group) == 0;
            let is_old_news = context.has_arrived && group.is_furniture() && was_gone;
            context.now.count_of(group) == 0
                && !(is_old_news || is_message || group.is_unnamed() || is_replaced(group))
                && self.is_ours(context, group)
        });
        chosen.into_iter().map(|group| Expectation::Gone(group.locator())).collect()
    }

    /// For a step that sent a form or did nothing, this expects its counts, its rows, and that no message showed.
    fn unchanged(&self, context: &StepContext<'_>, event: EventId) -> Vec<Expectation> {
        let now = &context.now;
        let messages = self.messages.get(&(now.observed.screen, event)).into_iter().flatten();
        let worded = messages.map(|fact| self.app.log.facts[fact].locator()).filter(has_wording);
        let absent = worded.map(Expectation::Gone).filter(|each| each.holds(&now.observed.snapshot));
        let counts =
            now.chosen(2, |group| !group.is_loose() && group.rank <= 1 && self.is_ours(context, group));
        let counts = counts.into_iter().map(|group| Expectation::Shows(group.locator()));
        let in_rows = now.iter().filter(|group| group.is_data && group.widget.is_control());
        let in_rows = in_rows.filter(|group| group.count > 1 || group.widget.role != Role::Link);
        let rows = if context.words.keeps_data { None } else { in_rows.max_by_key(|group| group.count) };
        absent.take(MOST_GONE).chain(counts).chain(rows.map(WidgetGroup::expect_count)).collect()
    }
}

fn has_wording(locator: &Locator) -> bool {
    locator.name.as_ref().is_some_and(|name| name.text().contains(char::is_alphabetic))
}

/// Says which dialog or screen is shown. Data may bring a heading or take it away, and seldom changes a title.
pub fn place(before: Option<&ObservedScreen>, now: &ObservedScreen, keeps_data: bool) -> Option<Expectation> {
    let snapshot = &now.snapshot;
    let is_wording = |name: &str| name.contains(char::is_alphabetic) && !tells_time(name);
    if let Some(name) = snapshot.modal().map(|modal| &snapshot[modal].name) {
        return is_wording(name).then(|| Expectation::Dialog(Pattern::like(name)));
    }
    let has_own_title = before.is_none_or(|before| before.snapshot.title() != snapshot.title());
    let title = (keeps_data && has_own_title).then(|| snapshot.title());
    let headings = snapshot.iter().filter(|(_, widget)| widget.role == Role::Heading && !keeps_data);
    let names = title.into_iter().chain([now.name()]).chain(headings.map(|(_, widget)| widget.name.as_str()));
    let steady = names.filter(|name| is_wording(name) && !words(name).any(is_made_up)).map(Pattern::like);
    let places = steady.filter(|name| is_wording(name.text())).map(Expectation::Screen);
    // What the last screen said too would not show that it has been left.
    let left = before.filter(|before| before.screen != now.screen);
    places
        .filter(|place| place.holds(snapshot))
        .find(|place| left.is_none_or(|left| !place.holds(&left.snapshot)))
}

/// Expects the flags and values that have changed, or that a screen has when it opens.
fn conditions(context: &StepContext<'_>, checked: &mut HashSet<(ScreenId, Expectation)>) -> Vec<Expectation> {
    let (observed, snapshot, words) = (context.now.observed, &context.now.observed.snapshot, context.words);
    let identity = |observed: &ObservedScreen, handle| {
        (observed.identity(handle).control, observed.identity(handle).instance)
    };
    let earlier = context.earlier.iter().flat_map(|groups| {
        groups.observed.snapshot.top().map(|(handle, widget)| (identity(groups.observed, handle), widget))
    });
    let (earlier, mut found) = (earlier.collect::<HashMap<_, _>>(), Vec::new());
    let controls =
        snapshot.top().filter(|(handle, widget)| widget.is_control() && !observed.is_noise(*handle));
    for (handle, widget) in controls {
        let (old, is_data) = (earlier.get(&identity(observed, handle)), observed.identity(handle).repeats);
        let is_first = old.is_none()
            || (context.has_arrived && widget.role.is_field() && !snapshot.in_furniture(handle));
        let is_doubtful = words.keeps_data && (context.has_arrived || old.is_none());
        let mut own = Vec::new();
        for flag in WidgetFlag::of(widget).into_iter().flatten() {
            let has_changed = old.is_some_and(|old| !WidgetFlag::of(old).contains(&Some(flag)));
            let is_plain = flag.is_usual()
                || flag == WidgetFlag::Collapsed
                || (is_data && flag == WidgetFlag::Unchecked);
            if !is_doubtful && (has_changed || (is_first && !is_plain)) {
                own.push((!has_changed, handle, Some(flag)));
            }
        }
        let has_changed = old.is_some_and(|old| old.value != widget.value);
        let has_value = widget.can.intersects(Abilities::TYPE | Abilities::SELECT) && !widget.is_password();
        let is_telling =
            is_first && (!widget.value.is_empty() || (old.is_some() && snapshot.modal().is_some()));
        if has_value && (has_changed || is_telling) && (!is_doubtful || words.has_own(&widget.value)) {
            own.push((!has_changed, handle, None));
        }
        // Rows that are only told apart by their place, or that the test has not made, are left alone.
        let is_made = || row_texts(snapshot, handle).chain([&*widget.name]).any(|text| words.has_own(text));
        let is_placed = || step_locator(observed, handle, words).place.is_some();
        let is_shared_row = is_data && words.keeps_data && !own.is_empty();
        if !(is_shared_row && (is_placed() || (widget.role == Role::Checkbox && !is_made()))) {
            found.extend(own);
        }
    }
    found.sort();
    let expectation = |(is_unchanged, handle, flag): (bool, Handle, Option<WidgetFlag>)| {
        let (widget, of) = (&snapshot[handle], step_locator(observed, handle, words));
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
    let (before, Some(_)) = (&context.before, &context.earlier) else { return Vec::new() };
    let was_entered =
        |word: &&String| before.observed.snapshot.top().any(|(_, widget)| widget.value.contains(*word));
    context.words.own.iter().filter(was_entered).cloned().map(Expectation::Nowhere).collect()
}

/// Expects the order of rows, except those with made-up words, whose place changes from run to run. Unless a step has
/// sorted the rows, only `records` count, since the order of plain links or buttons is layout.
fn order(context: &StepContext<'_>, records: bool) -> Option<Expectation> {
    let snapshot = &context.now.observed.snapshot;
    let is_steady = |name: &str| !name.contains(char::is_numeric) && name.contains(char::is_alphabetic);
    let data =
        context.now.iter().filter(|group| group.count == 1 && group.is_data && is_steady(&group.widget.name));
    let data = data.filter(|group| !records || row_texts(snapshot, group.first).nth(1).is_some());
    let one_of_each_row = data.unique_by(|group| snapshot.enclosing(group.first, Role::Row));
    let names = one_of_each_row.take(MOST_ORDERED).map(|group| group.widget.name.clone()).collect_vec();
    (names.len() > 1 + usize::from(records) && !context.words.keeps_data).then_some(Expectation::Order(names))
}
