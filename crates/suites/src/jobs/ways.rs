//! Knows from the run which controls lead from screen to screen, and which sort or filter a list.
//!
//! A way is chosen one link at a time, among those that the shown screen offers. So it does not matter if the screen
//! differs from those of the run, as it does with other data.

use std::collections::{HashMap, HashSet};
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use statewalk_model::records::own_words;
use statewalk_model::words::Labels;
use statewalk_model::{Effect, Episode, EventId, Model, ObservedScreen, Route, ScreenId, StepLog};
use statewalk_ui::text::{mask, one_line};
use statewalk_ui::{Gesture, Pattern, Role, Step};

use crate::PlannedStep;
use crate::expectations::turns_page;

/// A link in a row of the app's own data costs this much, since a fresh server may lack that row.
const ON_DATA: usize = 100;
/// One that names a record of the run's costs this much. A test can take it only for a record of its own.
const ON_RECORD: usize = 1000;
/// A menu was opened at most this many steps before its item was used.
const MOST_STEPS_BACK: usize = 6;
const MOST_ORDERS: usize = 2;
const MOST_FILTERS: usize = 3;

statewalk_engine::wording!(REMOVES = r"^(clear|delete|remove|archive)\b");

/// A control to use, and the one that brings it into sight if it is in a menu.
#[derive(Clone)]
pub struct MenuStep {
    pub opener: Option<PlannedStep>,
    pub step: PlannedStep,
}

pub struct ScreenLink {
    pub by: MenuStep,
    pub to: ScreenId,
    from: HashSet<ScreenId>,
    /// Whether it leads to the same page from wherever it is offered.
    is_steady: bool,
    is_furniture: bool,
    cost: usize,
}

/// Another order or a filter of a list.
#[derive(Clone)]
pub struct ListView {
    /// Without one, it is the header of the list's first column that sorts.
    pub by: Option<MenuStep>,
    pub reorders: bool,
    label: String,
    /// Whether the label is that of a column, and does not say what the control does.
    is_column: bool,
}

impl ListView {
    pub fn of_column(label: &str) -> Self {
        Self { by: None, reorders: true, label: one_line(label, 40), is_column: true }
    }

    /// The label of a control that takes rows away for good, as "Clear completed" does.
    pub fn removal(&self) -> Option<&str> {
        (!self.reorders && REMOVES.is_match(&self.label)).then_some(&self.label)
    }
}

impl fmt::Display for ListView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", if self.is_column { "sorting by" } else { "choosing" }, self.label)
    }
}

pub struct Ways {
    links: Vec<ScreenLink>,
    views: HashMap<ScreenId, IndexMap<String, ListView>>,
    /// The route of each screen that is no dialog.
    routes: HashMap<ScreenId, Route>,
    /// The address of each such screen, if opening one loses nothing, as it would with data in the page's memory.
    addresses: HashMap<ScreenId, String>,
    start: Option<ScreenId>,
    saved_forms: HashSet<ScreenId>,
}

impl Ways {
    pub fn new(model: &Model, log: &StepLog, keeps_data: bool) -> Self {
        let pages = model.screens.iter().filter(|(_, screen)| !screen.is_dialog);
        let has_server = log.transitions().any(|(_, logged)| logged.has(Effect::Writes));
        let addressed = pages
            .clone()
            .filter(|(_, screen)| has_server && !screen.is_popup && screen.address.starts_with('/'));
        let addresses = addressed.map(|(&id, screen)| (id, screen.address.clone())).collect();
        let routes = pages.map(|(&id, screen)| (id, screen.route.clone())).collect();
        let start = log.episodes.iter().find(|episode| episode.is_from_reset).map(|first| first.start.screen);
        let saving = log
            .transitions()
            .filter(|(_, logged)| log.events[&logged.event].sends && logged.has(Effect::Writes));
        let saved_forms = saving.map(|(from, _)| from.screen).collect();
        let mut ways =
            Self { links: Vec::new(), views: HashMap::new(), routes, addresses, start, saved_forms };
        let mut links = IndexMap::<(EventId, ScreenId), ScreenLink>::new();
        for episode in &log.episodes {
            for (index, (from, logged)) in episode.transitions().enumerate() {
                let event = &log.events[&logged.event];
                let is_choice = matches!(logged.step.gesture, Gesture::Click | Gesture::Select { .. });
                if !is_choice
                    || logged.has(Effect::Writes)
                    || event.sends
                    || event.role() == Some(Role::Backdrop)
                {
                    continue;
                }
                let by = MenuStep { opener: opener(log, episode, index), step: PlannedStep::of(logged) };
                let word_of = |screen| own_words(&model.screens.get(screen)?.address).next();
                let enters_record = word_of(&logged.to.screen).is_some() && word_of(&from.screen).is_none();
                let names_record = enters_record || own_words(&logged.step.to_string()).next().is_some();
                if !logged.changes_screen() {
                    let reorders = logged.has(Effect::Reorders);
                    if (reorders || logged.has(Effect::RemovesRows))
                        && !names_record
                        && !event.expands
                        && !event.is_data
                    {
                        ways.add_view(from.screen, by, reorders);
                    }
                    continue;
                }
                let has_id = ways.routes.get(&logged.to.screen).is_some_and(Route::has_id);
                // The form that changes a record may be one screen with the form that makes one.
                let opens_record = has_id && Labels::EDIT.are_in(target_name(&logged.step));
                if !event.is_edit() && !opens_record {
                    let is_on_data = keeps_data && event.repeats && has_id;
                    let cost = if names_record {
                        ON_RECORD
                    } else if is_on_data {
                        ON_DATA
                    } else {
                        1
                    };
                    let (to, is_steady) = (logged.to.screen, event.is_furniture);
                    let new = || ScreenLink {
                        by: by.clone(),
                        to,
                        from: HashSet::new(),
                        is_steady,
                        is_furniture: is_steady,
                        cost,
                    };
                    let link = links.entry((logged.event, to)).or_insert_with(new);
                    link.from.insert(from.screen);
                    link.by.opener = link.by.opener.take().or(by.opener);
                }
            }
        }
        ways.links = links.into_values().collect();
        ways.spread_steady_links(model, log);
        ways
    }

    fn add_view(&mut self, list: ScreenId, by: MenuStep, reorders: bool) {
        let step = &by.step.step;
        let name = target_name(step);
        let label = if let Gesture::Select { option } = &step.gesture { option } else { name };
        let label = one_line(mask(label).trim_matches(|c: char| !c.is_alphabetic()), 40);
        let is_column = reorders && !label.contains(' ');
        if label.chars().count() > 1 && !turns_page(name) {
            self.views.entry(list).or_default().entry(label.clone()).or_insert(ListView {
                by: Some(by),
                reorders,
                label,
                is_column,
            });
        }
    }

    /// A run tries a link of a menu on few of the screens that offer it.
    fn spread_steady_links(&mut self, model: &Model, log: &StepLog) {
        let ends = self.links.iter().map(|link| (link.by.step.event, link.to)).into_group_map();
        for link in &mut self.links {
            let is_same_page = |other: &ScreenId| match (self.routes.get(other), self.routes.get(&link.to)) {
                (Some(one), Some(other)) => one.has_same_path(other),
                _ => false,
            };
            let is_link = log.events[&link.by.step.event].role() == Some(Role::Link);
            link.is_steady |= is_link && ends[&link.by.step.event].iter().all(is_same_page);
            let first = &log.events[&link.by.opener.as_ref().unwrap_or(&link.by.step).event];
            let offering =
                model.states.iter().filter(|&(&id, _)| link.is_furniture && log.is_offered(id, first));
            link.from.extend(offering.map(|(_, state)| state.screen));
        }
    }

    /// What it costs to get from each screen to this one.
    fn costs_to(&self, goal: ScreenId) -> HashMap<ScreenId, usize> {
        let mut costs = HashMap::from([(goal, 0)]);
        let mut open = vec![goal];
        while let Some(screen) = open.pop() {
            for link in self.links.iter().filter(|link| link.to == screen) {
                let cost = costs[&screen] + link.cost + usize::from(link.by.opener.is_some());
                for &from in &link.from {
                    if costs.get(&from).is_none_or(|&known| cost < known) {
                        costs.insert(from, cost);
                        open.push(from);
                    }
                }
            }
        }
        costs
    }

    /// The fewest steps from any of the screens to the goal, on a way that needs no data.
    pub fn steps_between(&self, starts: &[ScreenId], goal: ScreenId) -> Option<usize> {
        let costs = self.costs_to(goal);
        starts.iter().filter_map(|start| costs.get(start).copied()).min().filter(|&cost| cost < ON_DATA)
    }

    /// Whether a way that needs no data leads there from the start.
    pub fn is_open(&self, screen: ScreenId) -> bool {
        if self.addresses.get(&screen).is_some_and(|address| own_words(address).next().is_some()) {
            return false;
        }
        self.address(screen, None).is_some() || self.steps_between(self.start.as_slice(), screen).is_some()
    }

    /// The made-up word in the screen's address, if no other id is in it.
    pub fn word_in_address(&self, screen: ScreenId) -> Option<&str> {
        let (path, fragment) = self.routes.get(&screen)?.segments();
        let ids = path.iter().chain(fragment).filter(|segment| segment.contains('*')).count();
        own_words(self.addresses.get(&screen)?).next().filter(|_| ids == 1)
    }

    /// An address that opens the screen. A record's name in it is replaced by `own`, which is that of the test's record.
    pub fn address(&self, screen: ScreenId, own: Option<&str>) -> Option<String> {
        let address = self.addresses.get(&screen).filter(|_| self.has_routes())?;
        if !self.routes[&screen].has_id() {
            return Some(address.clone());
        }
        let word = self.word_in_address(screen)?;
        let name = address.split(['/', '?', '#']).find(|segment| segment.contains(word))?;
        Some(address.replacen(name, own?, 1)).filter(|address| !address.contains(word))
    }

    /// In an app with one address for all screens, an address tells nothing.
    fn has_routes(&self) -> bool {
        self.routes.values().map(Route::segments).unique().nth(2).is_some()
    }

    /// Whether one of the screen's own controls leads to the other screen.
    pub fn leads(&self, from: ScreenId, to: ScreenId) -> bool {
        self.links.iter().any(|link| link.to == to && !link.is_furniture && link.from.contains(&from))
    }

    /// The links that may lead on from the screen towards the goal, the most promising first.
    pub fn towards(&self, here: ScreenId, goal: ScreenId) -> Vec<&ScreenLink> {
        let costs = self.costs_to(goal);
        let is_nearer = |link: &&ScreenLink| {
            costs.get(&link.to).is_some_and(|there| costs.get(&here).is_none_or(|here| there < here))
        };
        let usable = self.links.iter().filter(|link| link.is_steady || link.from.contains(&here));
        let rank = |link: &&ScreenLink| {
            (costs[&link.to] + usize::from(link.by.opener.is_some()), !link.from.contains(&here), link.cost)
        };
        usable.filter(is_nearer).sorted_by_key(rank).collect()
    }

    /// Other data may make another screen of a page, as a heading "No results" does.
    pub fn is_at(&self, now: &ObservedScreen, screen: ScreenId) -> bool {
        now.screen == screen
            || (now.snapshot.modal().is_none() && self.is_address_of(&now.snapshot.url, screen))
    }

    pub fn is_address_of(&self, address: &str, screen: ScreenId) -> bool {
        let fits = |route: &Route| {
            let other = Route::of(address);
            let has_key = |(key, _): &(String, String)| other.query().iter().any(|(own, _)| own == key);
            route.has_same_path(&other)
                && route.query().iter().filter(|(_, value)| !value.is_empty()).all(has_key)
        };
        self.routes.get(&screen).is_some_and(fits) && self.has_routes()
    }

    /// The first few orders, and the first few filters.
    pub fn views_of(&self, list: ScreenId) -> Vec<ListView> {
        let all = self.views.get(&list).into_iter().flat_map(IndexMap::values);
        let (orders, filters): (Vec<_>, Vec<_>) = all.cloned().partition(|view| view.reorders);
        orders.into_iter().take(MOST_ORDERS).chain(filters.into_iter().take(MOST_FILTERS)).collect()
    }

    pub fn has_saved_form(&self, screen: ScreenId) -> bool {
        self.saved_forms.contains(&screen)
    }
}

fn target_name(step: &Step) -> &str {
    step.target.as_ref().and_then(|target| target.name.as_ref()).map_or("", Pattern::text)
}

/// The step on the same screen that brought the control of this step into sight.
fn opener(log: &StepLog, episode: &Episode, index: usize) -> Option<PlannedStep> {
    let (event, screen) = (&log.events[&episode.steps[index].event], episode.summary(index).screen);
    let earlier = (0..index).rev().take(MOST_STEPS_BACK);
    let mut stay = earlier.take_while(|&step| episode.summary(step).screen == screen);
    let logged = &episode.steps[stay.find(|&step| !log.is_offered(episode.summary(step).state, event))?];
    let only_opens = matches!(logged.step.gesture, Gesture::Click | Gesture::Hover)
        && !logged.has(Effect::Writes)
        && !log.events[&logged.event].sends;
    only_opens.then(|| PlannedStep::of(logged))
}
